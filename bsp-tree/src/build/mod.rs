//! Building a tree, or adding to one.
//!
//! The top of the tree is divided first, down to sets small enough to stay in cache. These jobs run
//! in parallel, and are then spliced in. How the work is divided depends on the input alone.

mod batch;
mod budget;
mod choose;
mod divide;
mod options;
mod partition;
mod score;
mod soup;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Mesh, Plane, Tolerance};
use fearless_simd::Level;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::layout::{Layout, Renumbering, Writer};
use crate::{Branch, Error, Tree};
use budget::Budget;
use divide::{Divider, Sink};
pub use options::BuildOptions;
use options::Strategy;
use soup::{Cuts, PieceId, Soup};

/// What every part of a build reads.
struct Context<'a> {
    /// All the input, the earlier tree's included.
    mesh: &'a Mesh,
    /// The tree that is being added to.
    earlier: &'a Tree,
    /// Moves that tree's cut vertices behind the new input.
    earlier_cuts: Renumbering,
    origin: DVec3,
    strategy: Strategy,
    simd: Level,
    budget: Budget<'a>,
}

/// The tree of `mesh`, whose first elements are those of `earlier`.
pub(crate) fn extend(earlier: &Tree, mesh: Mesh, options: &BuildOptions) -> Result<Tree, Error> {
    let (elements, earlier_elements) = (mesh.elements().len(), earlier.mesh().elements().len());
    let _span = tracing::debug_span!("build", elements).entered();
    let (added, kept) = (elements - earlier_elements, earlier.root().len());
    let (inputs, earlier_inputs) = (mesh.positions().len(), earlier.mesh().positions().len());
    let context = Context {
        mesh: &mesh,
        earlier,
        earlier_cuts: Renumbering {
            first: earlier_inputs as u32,
            shift: (inputs - earlier_inputs) as u32,
        },
        origin: if kept > 0 || added == 0 {
            earlier.layout().origin
        } else {
            mesh.bounds().center()
        },
        strategy: options.strategy,
        simd: if options.detect_simd {
            Level::new()
        } else {
            Level::baseline()
        },
        budget: Budget::new(options, elements, kept + added, kept),
    };

    let mut plan = Plan {
        steps: Vec::new(),
        jobs: Vec::new(),
        job_size: (added / 24).clamp(256, 1 << 15),
    };
    let mut top = Divider::new(&context);
    top.soup.residue = Tolerance::of(&mesh.bounds(), mesh.precision()).residue();
    top.soup.reset(
        (inputs + earlier.0.cut_sources.len()) as u32,
        added + added / 4,
    );
    let new_elements = mesh.elements().skip(earlier_elements);
    let mut pieces: Vec<_> = new_elements
        .map(|element| top.soup.add(element, element.ring()))
        .collect();
    pieces.sort_by_key(|&id| top.soup.piece(id).kind());
    tracing::trace_span!("top").in_scope(|| top.run(pieces, Some(earlier.root()), &mut plan))?;

    let subtrees = run_jobs(&context, &top.soup, &plan.jobs)?;
    let layout = splice(&context, &top.soup, &plan.steps, &subtrees);
    let cuts =
        || std::iter::once(&top.soup.cuts).chain(subtrees.iter().map(|subtree| &subtree.cuts));
    let earlier_vertices = &earlier.vertices()[earlier_inputs..];
    let vertices: Vec<_> = [mesh.positions(), earlier_vertices]
        .into_iter()
        .chain(cuts().map(|cuts| &cuts.positions[..]))
        .collect();
    let sources: Vec<_> = [&earlier.0.cut_sources[..]]
        .into_iter()
        .chain(cuts().map(|cuts| &cuts.sources[..]))
        .collect();
    let (vertices, sources, simd) = (vertices.concat(), sources.concat(), context.simd);
    Ok(Tree::assemble(mesh, layout, vertices, sources, simd))
}

/// The top of a tree, as the steps that will write it.
struct Plan {
    steps: Vec<Step>,
    jobs: Vec<Vec<PieceId>>,
    job_size: usize,
}

enum Step {
    Open(Plane),
    EndPart,
    Fragment(PieceId),
    Keep(Branch),
    Job(usize),
}

impl Sink for Plan {
    fn open(&mut self, plane: Plane) {
        self.steps.push(Step::Open(plane));
    }

    fn end_part(&mut self) {
        self.steps.push(Step::EndPart);
    }

    fn fragment(&mut self, _: &Soup, piece: PieceId) {
        self.steps.push(Step::Fragment(piece));
    }

    fn keep(&mut self, branch: Branch) {
        self.steps.push(Step::Keep(branch));
    }

    fn defer(&mut self, pieces: &[PieceId]) -> bool {
        let fits = pieces.len() <= self.job_size;
        if fits {
            self.steps.push(Step::Job(self.jobs.len()));
            self.jobs.push(pieces.to_vec());
        }
        fits
    }
}

impl Sink for Writer {
    fn open(&mut self, plane: Plane) {
        self.open(plane);
    }

    fn end_part(&mut self) {
        self.end_part();
    }

    fn fragment(&mut self, soup: &Soup, piece: PieceId) {
        let piece = soup.piece(piece);
        self.fragment(piece.source, soup.ring(piece));
    }

    fn keep(&mut self, _: Branch) {
        unreachable!("a job holds nothing of the earlier tree");
    }

    fn defer(&mut self, _: &[PieceId]) -> bool {
        false
    }
}

/// A finished job.
struct Subtree {
    layout: Layout,
    bounds: Aabb,
    cuts: Cuts,
}

fn run_jobs(
    context: &Context<'_>,
    top: &Soup,
    jobs: &[Vec<PieceId>],
) -> Result<Vec<Subtree>, Error> {
    let _span = tracing::trace_span!("subtrees", jobs = jobs.len()).entered();
    let run = |divider: &mut Divider<'_>, job: &Vec<PieceId>| {
        divider.soup.reset(top.next_index(), 3 * job.len());
        let pieces = job.iter().map(|&id| divider.soup.copy(top, id)).collect();
        let mut writer = Writer::new(context.origin);
        writer.reserve(job.len() * 3 / 2, job.len() * 2, job.len() * 9);
        divider.run(pieces, None, &mut writer)?;
        let (layout, bounds) = writer.finish();
        Ok(Subtree {
            layout,
            bounds,
            cuts: std::mem::take(&mut divider.soup.cuts),
        })
    };
    #[cfg(feature = "parallel")]
    if jobs.len() > 1 {
        return jobs
            .par_iter()
            .map_init(|| Divider::new(context), run)
            .collect();
    }
    let mut divider = Divider::new(context);
    jobs.iter().map(|job| run(&mut divider, job)).collect()
}

fn splice(context: &Context<'_>, top: &Soup, steps: &[Step], subtrees: &[Subtree]) -> Layout {
    let _span = tracing::trace_span!("splice").entered();
    let earlier = context.earlier;
    let mut sizes = [0; 3];
    for step in steps {
        let added = match *step {
            Step::Open(_) => [1, 0, 0],
            Step::EndPart => [0; 3],
            Step::Fragment(id) => [0, 1, draw_index_count(top.ring(top.piece(id)).len())],
            Step::Keep(branch) => earlier.layout().sizes(branch),
            Step::Job(job) => subtrees[job].layout.sizes(subtrees[job].layout.root()),
        };
        sizes = [0, 1, 2].map(|i| sizes[i] + added[i]);
    }

    let mut writer = Writer::new(context.origin);
    writer.reserve(sizes[0], sizes[1], sizes[2]);
    let mut job_cuts = Renumbering {
        first: top.next_index(),
        shift: 0,
    };
    for step in steps {
        match *step {
            Step::Open(plane) => writer.open(plane),
            Step::EndPart => writer.end_part(),
            Step::Fragment(id) => Sink::fragment(&mut writer, top, id),
            Step::Keep(branch) => writer.subtree(
                earlier.layout(),
                branch,
                &earlier.bounds(branch),
                context.earlier_cuts,
            ),
            Step::Job(job) => {
                let Subtree {
                    layout,
                    bounds,
                    cuts,
                } = &subtrees[job];
                writer.subtree(layout, layout.root(), bounds, job_cuts);
                job_cuts.shift += cuts.positions.len() as u32;
            }
        }
    }
    writer.finish().0
}

fn draw_index_count(corners: usize) -> usize {
    if corners < 3 {
        corners
    } else {
        3 * (corners - 2)
    }
}
