//! Walking a merged cell from far to near, and writing its runs.

use std::ops::Range;

use bsp_geom::{ElementId, Kind, MaterialId, Vertex, View};
use bsp_tree::{Branch, Order};

use super::cluster;
use super::lane::Drawn;
use super::locate::{Entry, Site};
use super::store::{Piece, Shape, Slice, Store};
use super::top::CellId;
use crate::body::{Bodies, BodyId};
use crate::handle::{Key, Rank};
use crate::particle::Particle;

/// After a cut fragment, up to this many whole ones join its run rather than start their own.
const COPIED_UP_TO: usize = 8;

/// A draw call, with ranges that are relative to its cell if it is of loose fragments.
#[derive(Clone, Debug)]
pub(crate) struct CellRun {
    pub(crate) body: BodyId,
    pub(crate) origin: Origin,
    pub(crate) kind: Kind,
    pub(crate) material: MaterialId,
    /// Positions in the body's order, or in [`Output::loose`].
    pub(crate) fragments: Range<u32>,
    pub(crate) indices: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Order,
    Cuts,
    Particles,
}

impl CellRun {
    /// Extends it by the next run, if one draw call can draw both.
    #[inline]
    pub(crate) fn absorb(&mut self, next: &Self) -> bool {
        let key = |run: &Self| (run.body, run.origin, run.kind, run.material);
        let follows = key(self) == key(next) && self.indices.end == next.indices.start;
        if follows {
            (self.fragments.end, self.indices.end) = (next.fragments.end, next.indices.end);
        }
        follows
    }
}

/// A fragment that is not drawn from a body's order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Loose {
    Cut {
        body: BodyId,
        source: ElementId,
        ring: Slice,
    },
    /// One of a few that are copied from a body's order, to save a draw call.
    Whole {
        body: BodyId,
        position: u32,
    },
    Particle(Key),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Output {
    pub(crate) runs: Vec<CellRun>,
    pub(crate) loose: Vec<Loose>,
    /// For the loose fragments, whose corners are numbered in turn from each cell's first.
    pub(crate) indices: Vec<u32>,
}

impl Output {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.loose.clear();
        self.indices.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.runs.len() + self.loose.len()
    }
}

/// What drawing reads, beside the overlay.
pub(super) struct Scenery<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) orders: &'a [Order],
    pub(super) view: View,
    /// Sorted.
    pub(super) entries: &'a [Entry],
    pub(super) particles: (&'a [Key], &'a [Particle]),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Emitter {
    pending: Vec<(Piece, Site)>,
    by_power: Vec<(f64, Rank, u32)>,
}

/// One cell being drawn.
struct Pen<'a> {
    scenery: &'a Scenery<'a>,
    output: &'a mut Output,
    drawn: Drawn,
}

impl Emitter {
    pub(super) fn emit(
        &mut self,
        root: Piece,
        cell: CellId,
        store: Store<'_>,
        scenery: &Scenery<'_>,
        output: &mut Output,
    ) -> Drawn {
        let entries = equal_range(scenery.entries, cell, |entry| entry.cell);
        let starts = |len: usize| len..len;
        let drawn = Drawn {
            runs: starts(output.runs.len()),
            loose: starts(output.loose.len()),
            indices: starts(output.indices.len()),
            vertices: 0,
            fragments: 0,
        };
        let mut pen = Pen {
            scenery,
            output,
            drawn,
        };
        let mut local = (BodyId::STATIC, scenery.view);
        self.pending.push((root, Site::ROOT));
        while let Some((piece, site)) = self.pending.pop() {
            match piece.shape {
                Shape::Fork(id) => {
                    if piece.body != local.0 {
                        local = (
                            piece.body,
                            store.bodies[piece.body].view_inside(&scenery.view),
                        );
                    }
                    let fork = store.fork(id);
                    for part in fork.near_to_far(&local.1) {
                        if !entries.is_empty() || !fork.parts[part].is_empty() {
                            self.pending.push((fork.parts[part], Site::part(id, part)));
                        }
                    }
                }
                Shape::List(list) => store
                    .list(list)
                    .iter()
                    .for_each(|&flat| pen.leaf(flat, &[], store)),
                Shape::Cluster(cluster) => self.open_cluster(cluster, store, &scenery.view),
                _ => pen.leaf(piece, equal_range(entries, site, |entry| entry.site), store),
            }
        }
        let Pen {
            output, mut drawn, ..
        } = pen;
        (drawn.runs.end, drawn.loose.end, drawn.indices.end) =
            (output.runs.len(), output.loose.len(), output.indices.len());
        drawn
    }

    fn open_cluster(&mut self, cluster: Slice, store: Store<'_>, view: &View) {
        let members = store.members(cluster);
        self.by_power.clear();
        let keyed = cluster::distances(members, view).zip(members).zip(0..);
        self.by_power.extend(
            keyed.map(|((power, member), index)| (power, store.bodies[member.body].rank, index)),
        );
        // Nearest first, as the stack reverses them.
        self.by_power
            .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        let contents = self.by_power.iter().map(|&(_, _, index)| {
            (
                members[index as usize].content,
                Site::member(cluster.start + index),
            )
        });
        self.pending.extend(contents);
    }
}

impl Pen<'_> {
    /// Draws a piece that the overlay does not divide, with the particles that are in it.
    #[inline]
    fn leaf(&mut self, piece: Piece, entries: &[Entry], store: Store<'_>) {
        match piece.shape {
            Shape::Branch(branch) => self.branch(piece.body, branch, entries),
            Shape::Cut { source, ring } => {
                let (before, after) =
                    entries.split_at(entries.partition_point(|entry| entry.position == 0));
                before.iter().for_each(|entry| self.particle(entry));
                let material = store.bodies[piece.body]
                    .tree
                    .mesh()
                    .element(source)
                    .material();
                self.loose(
                    Loose::Cut {
                        body: piece.body,
                        source,
                        ring,
                    },
                    ring.len,
                    material,
                );
                after.iter().for_each(|entry| self.particle(entry));
            }
            _ => entries.iter().for_each(|entry| self.particle(entry)),
        }
    }

    #[inline]
    fn branch(&mut self, body: BodyId, branch: Branch, entries: &[Entry]) {
        let Range { mut start, end } = self.scenery.orders[body.0 as usize].place(branch);
        for entry in entries {
            self.ordered(body, start..entry.position);
            self.particle(entry);
            start = entry.position;
        }
        self.ordered(body, start..end);
    }

    #[inline]
    fn ordered(&mut self, body: BodyId, positions: Range<u32>) {
        let order = &self.scenery.orders[body.0 as usize];
        let last = self.output.runs[self.drawn.runs.start..].last();
        let is_copied = positions.len() <= COPIED_UP_TO
            && last.is_some_and(|last| (last.body, last.origin) == (body, Origin::Cuts));
        for run in order.runs_in(positions) {
            if is_copied {
                for position in run.fragments {
                    let corners = order.fragment(position).ring().len() as u32;
                    self.loose(Loose::Whole { body, position }, corners, run.material);
                }
                continue;
            }
            let bsp_tree::Run {
                kind,
                material,
                fragments,
                indices,
                ..
            } = run;
            self.push(CellRun {
                body,
                origin: Origin::Order,
                kind,
                material,
                fragments,
                indices,
            });
        }
    }

    fn particle(&mut self, entry: &Entry) {
        let (keys, particles) = self.scenery.particles;
        let index = entry.particle as usize;
        self.loose(Loose::Particle(keys[index]), 1, particles[index].material);
    }

    #[inline]
    fn loose(&mut self, loose: Loose, corners: u32, material: MaterialId) {
        let (body, origin) = match loose {
            Loose::Cut { body, .. } | Loose::Whole { body, .. } => (body, Origin::Cuts),
            Loose::Particle(_) => (BodyId::STATIC, Origin::Particles),
        };
        let Self { output, drawn, .. } = self;
        let position = (output.loose.len() - drawn.loose.start) as u32;
        let first_index = (output.indices.len() - drawn.indices.start) as u32;
        output.loose.push(loose);
        Vertex::push_draw_indices(
            drawn.vertices..drawn.vertices + corners,
            &mut output.indices,
        );
        drawn.vertices += corners;
        let indices = first_index..(output.indices.len() - drawn.indices.start) as u32;
        let kind = Kind::with_corners(corners as usize);
        self.push(CellRun {
            body,
            origin,
            kind,
            material,
            fragments: position..position + 1,
            indices,
        });
    }

    #[inline]
    fn push(&mut self, run: CellRun) {
        self.drawn.fragments += run.fragments.len();
        if !self.output.runs[self.drawn.runs.start..]
            .last_mut()
            .is_some_and(|last| last.absorb(&run))
        {
            self.output.runs.push(run);
        }
    }
}

/// The entries whose key, by which they are sorted, is `wanted`.
#[inline]
fn equal_range<K: Ord>(entries: &[Entry], wanted: K, key: impl Fn(&Entry) -> K) -> &[Entry] {
    let rest = &entries[entries.partition_point(|entry| key(entry) < wanted)..];
    &rest[..rest.partition_point(|entry| key(entry) == wanted)]
}
