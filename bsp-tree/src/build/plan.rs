//! The top of a tree, as the steps that will write it once its jobs are done.

use std::ops::Range;

use bsp_geom::Mesh;
use bsp_geom::internals::Slab;

use super::job::{self, Context, Job, Subtree};
use super::sink::Sink;
use super::soup::{InPlace, PieceId, Pieces};
use crate::layout::{Layout, Renumbering, Writer};

enum Instruction {
    Open(Slab),
    EndPart,
    /// Some of [`Instructions::fragments`].
    Fragments(Range<usize>),
    Job(usize),
}

pub(super) struct Instructions<'a> {
    list: Vec<Instruction>,
    fragments: Vec<PieceId>,
    soup: InPlace<'a>,
}

/// Takes down the steps, and starts the jobs.
pub(super) struct Plan<'a, 's> {
    pub(super) steps: Instructions<'a>,
    mesh: &'a Mesh,
    job_size: usize,
    jobs: usize,
    start: &'s dyn Fn(Job<'a>),
}

impl<'a, 's> Plan<'a, 's> {
    pub(super) fn new(mesh: &'a Mesh, job_size: usize, start: &'s dyn Fn(Job<'a>)) -> Self {
        Self {
            steps: Instructions {
                list: Vec::new(),
                fragments: Vec::new(),
                soup: InPlace::new(mesh),
            },
            mesh,
            job_size,
            jobs: 0,
            start,
        }
    }
}

impl Sink for Plan<'_, '_> {
    fn open(&mut self, slab: Slab) {
        self.steps.list.push(Instruction::Open(slab));
    }

    fn end_part(&mut self) {
        self.steps.list.push(Instruction::EndPart);
    }

    fn fragments(&mut self, from: &impl Pieces, pieces: &[PieceId]) {
        let Instructions {
            list,
            fragments,
            soup,
        } = &mut self.steps;
        list.push(Instruction::Fragments(
            fragments.len()..fragments.len() + pieces.len(),
        ));
        fragments.extend(pieces.iter().map(|&id| soup.adopt(from, id)));
    }

    fn defer(&mut self, soup: &impl Pieces, pieces: &[PieceId], nesting: u8) -> bool {
        let fits = pieces.len() <= self.job_size;
        if fits {
            self.steps.list.push(Instruction::Job(self.jobs));
            (self.start)(Job::new(self.jobs, self.mesh, soup, pieces, nesting));
            self.jobs += 1;
        }
        fits
    }
}

impl Instructions<'_> {
    /// Writes the whole tree. Each job's cut vertices follow the top's and the earlier jobs'.
    pub(super) fn write(
        &self,
        context: &Context<'_>,
        top_cuts: usize,
        subtrees: &[Subtree],
    ) -> Layout {
        let _span = tracing::trace_span!("splice").entered();
        let mut writer = Writer::new(context.origin());
        let [nodes, fragments, indices] = self.sizes(subtrees);
        writer.reserve(nodes, fragments, indices);
        let mut next_cut = (context.mesh.all_positions().len() + top_cuts) as u32;
        for step in &self.list {
            match *step {
                Instruction::Open(slab) => writer.open(slab),
                Instruction::EndPart => writer.end_part(),
                Instruction::Fragments(ref range) => {
                    writer.fragments(&self.soup, &self.fragments[range.clone()])
                }
                Instruction::Job(job) => {
                    let Subtree {
                        layout,
                        bounds,
                        cuts,
                    } = &subtrees[job];
                    let renumbering = Renumbering {
                        from: job::FIRST_CUT,
                        to: next_cut,
                    };
                    writer.subtree(layout, layout.root(), bounds, renumbering);
                    next_cut += cuts.positions.len() as u32;
                }
            }
        }
        writer.finish().0
    }

    /// The numbers of nodes, fragments and indices that they write.
    fn sizes(&self, subtrees: &[Subtree]) -> [usize; 3] {
        let corners = self
            .fragments
            .iter()
            .map(|&id| self.soup.piece(id).corner_count());
        let indices = corners.map(|corners| {
            if corners < 3 {
                corners
            } else {
                3 * (corners - 2)
            }
        });
        let own = [0, self.fragments.len(), indices.sum()];
        self.list.iter().fold(own, |sizes, step| {
            let added = match *step {
                Instruction::Open(_) => [1, 0, 0],
                Instruction::EndPart | Instruction::Fragments(_) => [0; 3],
                Instruction::Job(job) => subtrees[job].layout.sizes(subtrees[job].layout.root()),
            };
            [0, 1, 2].map(|i| sizes[i] + added[i])
        })
    }
}
