//! Splitting one body's piece by a plane, without touching its tree.
//!
//! The plane is taken into the body's space, so nothing is transformed. A subtree whose box is on
//! one side stays a reference, so only what is near the plane is visited.

use bsp_geom::glam::DVec3;
use bsp_geom::{
    Aabb, Claim, Element, ElementId, Plane, Side, Span, Splitter, Tolerance, Underlay, Vertex,
};

use super::blade::{self, Blade};
use super::divide::Workshop;
use super::slab;
use super::store::{Arena, BACK, Extent, FRONT, Fork, MARKS, OWN, Piece, Shape, Store};
use super::summary::Summary;
use crate::body::{Bodies, Body, BodyId};

/// What a clip is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Splitting a piece by the blade's plane.
    Split,
    /// Taking the marks that the blade's slab claims out of a piece that is already on this side.
    Comb(Side),
}

/// A fork whose parts are being clipped.
#[derive(Clone, Copy, Debug)]
struct Visit {
    whole: Piece,
    fork: Fork,
    /// The part that is next.
    part: usize,
    /// The cuts and the pieces on the plane that there were before it.
    disturbances: usize,
    halves: Halves,
}

/// What a fork's parts have left behind the plane, and in front.
#[derive(Clone, Copy, Debug)]
struct Halves {
    parts: [[Piece; 4]; 2],
    extents: [Extent; 2],
}

impl Halves {
    const EMPTY: Self = Self {
        parts: [[Piece::EMPTY; 4]; 2],
        extents: [Extent {
            bounds: Aabb::EMPTY,
            fragments: 0,
        }; 2],
    };

    #[inline(always)]
    fn put(&mut self, side: usize, part: usize, piece: Piece, extent: &Extent) {
        self.parts[side][part] = piece;
        self.extents[side].add(extent);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clipper {
    visits: Vec<Visit>,
    pub(super) cutter: Cutter,
}

/// Clips flat pieces.
#[derive(Clone, Debug, Default)]
pub(super) struct Cutter {
    pub(super) splitter: Splitter,
    ring: Vec<Vertex>,
    singles: Vec<Piece>,
    lists: [Vec<Piece>; 2],
    /// Flat pieces found on the plane.
    pub(super) on: Vec<Piece>,
    /// A blade that would have been better to use: see [`Blade::yield_to`].
    pub(super) better: Option<Blade>,
    /// In the world.
    pub(super) near_misses: Vec<Underlay>,
    pub(super) cuts: usize,
}

/// One clip in progress.
struct Clip<'a> {
    bodies: &'a Bodies,
    summary: &'a Summary,
    shared: &'a Arena,
    own: &'a mut Arena,
    id: BodyId,
    body: &'a Body,
    blade: &'a Blade,
    /// The blade in the body's space. Distances from it are in world units.
    plane: Plane,
    /// The margin that the body's transform and the blade's noise add to each element's.
    rounding: f64,
    /// Covers every margin that may apply.
    widest: f64,
    task: Task,
}

impl Clipper {
    /// Returns the back and front of a piece, and adds what is on the plane to the cutter's list.
    pub(super) fn clip(
        &mut self,
        piece: Piece,
        blade: &Blade,
        task: Task,
        shop: &mut Workshop<'_>,
    ) -> [(Piece, Extent); 2] {
        let (bodies, shared, own) = (shop.bodies, shop.shared, &mut *shop.own);
        let body = &bodies[piece.body];
        let plane = blade.plane.to_local(&body.to_world());
        let rounding = body.pose.rounding.along(blade.plane.normal) + blade.noise;
        let widest = body.pose.widest.along(plane.normal) + rounding + blade.widest() + blade.depth;
        let mut clip = Clip {
            bodies,
            summary: shop.summary,
            shared,
            own,
            id: piece.body,
            body,
            blade,
            plane,
            rounding,
            widest,
            task,
        };

        // The piece is the only part of a fork above it.
        let mut parts = [Piece::EMPTY; 4];
        parts[BACK] = piece;
        let mut entering = Some((
            piece,
            Fork {
                plane: None,
                depth: 0.0,
                parts,
            },
        ));
        loop {
            let disturbances = self.cutter.cuts + self.cutter.on.len();
            if let Some((whole, fork)) = entering.take() {
                self.visits.push(Visit {
                    whole,
                    fork,
                    part: BACK,
                    disturbances,
                    halves: Halves::EMPTY,
                });
            }
            let Some((visit, above)) = self.visits.split_last_mut() else {
                unreachable!("the first visit ends the clip")
            };
            while visit.part <= FRONT && entering.is_none() {
                let (part, next) = (visit.part, &visit.fork.parts[visit.part]);
                visit.part += 1;
                if !next.is_empty()
                    && !self
                        .cutter
                        .clip_unopened(&mut clip, next, part, &mut visit.halves)
                {
                    entering = clip.store().open(*next).map(|fork| (*next, fork));
                }
            }
            if entering.is_some() {
                continue;
            }
            let Some(parent) = above.last_mut() else {
                let halves =
                    [0, 1].map(|side| (visit.halves.parts[side][BACK], visit.halves.extents[side]));
                self.visits.clear();
                return halves;
            };
            let is_disturbed = visit.disturbances != self.cutter.cuts + self.cutter.on.len();
            for side in 0..2 {
                let piece = clip.rejoin(visit, side, is_disturbed);
                parent
                    .halves
                    .put(side, parent.part - 1, piece, &visit.halves.extents[side]);
            }
            self.visits.truncate(self.visits.len() - 1);
        }
    }
}

impl Cutter {
    /// Clips a piece into one part of `halves`, unless it has to be opened. Tells whether it did.
    #[inline(always)]
    fn clip_unopened(
        &mut self,
        clip: &mut Clip<'_>,
        piece: &Piece,
        part: usize,
        halves: &mut Halves,
    ) -> bool {
        let extent = match piece.shape {
            Shape::Branch(branch) if !branch.is_flat() => Extent {
                bounds: clip.body.tree.bounds(branch),
                fragments: branch.len() as u32,
            },
            Shape::Fork(id) => *clip.store().extent_of_fork(id),
            Shape::Branch(branch) if branch.len() > 1 => {
                self.clip_flat(clip, *piece, part, halves);
                return true;
            }
            Shape::List(_) => {
                self.clip_flat(clip, *piece, part, halves);
                return true;
            }
            _ => {
                self.clip_single(clip, piece, part, halves);
                return true;
            }
        };
        let side = Span::of_box(&extent.bounds, &clip.plane).clear_side(clip.widest);
        if side != Side::Both {
            let side = match clip.task {
                Task::Split => side,
                Task::Comb(beside) => beside,
            };
            halves.put(usize::from(side == Side::Front), part, *piece, &extent);
        }
        side != Side::Both
    }

    #[inline(never)]
    fn clip_flat(&mut self, clip: &mut Clip<'_>, flat: Piece, part: usize, halves: &mut Halves) {
        let first_on = self.on.len();
        self.singles.clear();
        clip.store()
            .singles(flat)
            .for_each(|single| self.singles.push(single));
        self.lists.iter_mut().for_each(Vec::clear);
        for index in 0..self.singles.len() {
            let single = self.singles[index];
            self.clip_single(clip, &single, part, halves);
            for (list, parts) in self.lists.iter_mut().zip(&mut halves.parts) {
                if !parts[part].is_empty() {
                    list.push(std::mem::replace(&mut parts[part], Piece::EMPTY));
                    join_last_two(list, 0);
                }
            }
            join_last_two(&mut self.on, first_on);
        }
        for (list, parts) in self.lists.iter().zip(&mut halves.parts) {
            parts[part] = clip.own.add_list(clip.id, list.iter().copied());
        }
    }

    #[inline(always)]
    fn clip_single(
        &mut self,
        clip: &mut Clip<'_>,
        single: &Piece,
        part: usize,
        halves: &mut Halves,
    ) {
        let tree = &clip.body.tree;
        let Measure {
            span,
            nearest,
            bounds,
        } = match single.shape {
            Shape::Branch(branch) => Measure::of(tree.points(branch), &clip.plane),
            Shape::Cut { ring, .. } => Measure::of(positions(clip.store().ring(ring)), &clip.plane),
            _ => return,
        };
        let mut side = span.clear_side(clip.widest);
        if let Task::Comb(beside) = clip.task {
            side = if clip.claims(single) {
                Side::On
            } else {
                beside
            };
        } else if side == Side::Both
            && let Some(source) = single.source(tree)
        {
            // Its own tolerance takes work to find, and counts only for what is near the plane.
            let mut margin = clip.widest;
            if nearest <= margin || span.reach() <= Tolerance::NEARLY * margin {
                margin = source.tolerance().along(clip.plane.normal) + clip.rounding;
                side = self.side(clip, single, source, span, &bounds, margin);
                if side != Side::On && nearest <= margin {
                    margin = clip.cutting_margin(source).min(margin);
                    side = span.side(margin);
                }
            }
            if side == Side::Both {
                return self.cut(clip, single, source.id(), margin, part, halves);
            }
        }
        match side {
            Side::On => self.on.push(*single),
            _ => halves.put(
                usize::from(side == Side::Front),
                part,
                *single,
                &Extent {
                    bounds,
                    fragments: 1,
                },
            ),
        }
    }

    fn cut(
        &mut self,
        clip: &mut Clip<'_>,
        single: &Piece,
        source: ElementId,
        margin: f64,
        part: usize,
        halves: &mut Halves,
    ) {
        self.cuts += 1;
        let ring = match single.shape {
            Shape::Cut { ring, .. } => clip.store().ring(ring),
            _ => {
                self.ring.clear();
                clip.store()
                    .corners(*single)
                    .for_each(|corner| self.ring.push(corner));
                &self.ring
            }
        };
        let rings = self
            .splitter
            .cut(ring, &clip.plane, margin, |_| Vertex::UNNUMBERED);
        for (side, ring) in rings.into_iter().enumerate() {
            let shape = Shape::Cut {
                source,
                ring: clip.own.add_ring(ring),
            };
            halves.put(
                side,
                part,
                Piece {
                    body: clip.id,
                    shape,
                },
                &Extent {
                    bounds: Aabb::around(positions(ring)),
                    fragments: 1,
                },
            );
        }
    }

    /// A fragment's side, allowing for its resting on the blade's polygons, or they on it.
    #[inline]
    fn side(
        &mut self,
        clip: &Clip<'_>,
        single: &Piece,
        source: Element<'_>,
        span: Span,
        bounds: &Aabb,
        margin: f64,
    ) -> Side {
        let (side, blade) = (span.side(margin), clip.blade);
        if side == Side::On || span.reach() > Tolerance::NEARLY * margin + blade.host_margin {
            return side;
        }
        let around = (bounds
            .grown(source.tolerance().per_axis())
            .transformed(&clip.body.to_world()))
        .grown(clip.body.pose.rounding.per_axis());
        if around.overlaps(&blade.host_bounds) {
            let rests = span.reach() <= margin + blade.host_margin;
            let bound = || clip.summary.bound_of(clip.body).along(blade.plane.normal);
            if rests && (source.plane().is_none() || span.reach() <= bound()) {
                return Side::On;
            }
            self.better = self.better.or_else(|| {
                (blade.yield_to(clip.id, clip.body, source)).or_else(|| {
                    blade
                        .yield_to_finer(clip.id, clip.body, source)
                        .filter(|_| rests)
                })
            });
        }
        if self.near_misses.len() < Underlay::MOST {
            let shape = match source.plane() {
                Some(plane) => Some(Underlay::Polygon(clip.body.plane_in_world(&plane), around)),
                None => blade::mark_of(*single, clip.store())
                    .filter(|mark| !mark.is_point)
                    .map(Underlay::Segment),
            };
            self.near_misses.extend(shape);
        }
        side
    }
}

impl Clip<'_> {
    #[inline]
    fn store(&self) -> Store<'_> {
        Store {
            bodies: self.bodies,
            shared: self.shared,
            own: self.own,
        }
    }

    #[cold]
    fn claims(&self, single: &Piece) -> bool {
        slab::claim(*single, &self.blade.slab(), self.store()) != Claim::Nothing
    }

    /// Corners within this of the plane need no cut, in a fragment that is not on it.
    #[cold]
    fn cutting_margin(&self, source: Element<'_>) -> f64 {
        let pose = &self.body.pose;
        let tolerance = source.tolerance() + pose.rounding.transformed(&pose.to_local);

        let noise = self.body.noise().along(self.blade.plane.normal) + self.blade.noise;
        tolerance
            .for_cutting(self.plane.normal, source.positions())
            .max(noise)
    }

    /// What a fork has left on one side.
    #[inline]
    fn rejoin(&mut self, visit: &Visit, side: usize, is_disturbed: bool) -> Piece {
        let Halves { parts, extents } = &visit.halves;
        let (parts, count) = (&parts[side], extents[side].fragments);
        if !is_disturbed && extents[1 - side].fragments == 0 {
            return visit.whole;
        }
        let mut left = [BACK, OWN, MARKS, FRONT]
            .into_iter()
            .filter(|&part| !parts[part].is_empty());
        match (left.next(), left.next()) {
            (None, _) => Piece::EMPTY,
            // Several fragments in one plane keep their fork, which knows that plane.
            (Some(only), None) if only != OWN || count == 1 => parts[only],
            _ => {
                let fork = Fork {
                    parts: *parts,
                    ..visit.fork
                };
                Piece {
                    body: self.id,
                    shape: Shape::Fork(self.own.add_fork(fork, extents[side])),
                }
            }
        }
    }
}

/// Where a fragment's corners are.
struct Measure {
    span: Span,
    /// The least distance of any of them from the plane.
    nearest: f64,
    bounds: Aabb,
}

impl Measure {
    #[inline(always)]
    fn of(points: impl Iterator<Item = DVec3>, plane: &Plane) -> Self {
        let (mut bounds, mut nearest) = (Aabb::EMPTY, f64::INFINITY);
        let points = points.inspect(|&point| {
            let distance = plane.distance(point).abs();
            nearest = if distance < nearest {
                distance
            } else {
                nearest
            };
            bounds = bounds.union(&Aabb::around([point]));
        });
        let span = Span::of_points(points, plane);
        Self {
            span,
            nearest,
            bounds,
        }
    }
}

fn positions(ring: &[Vertex]) -> impl Iterator<Item = DVec3> {
    ring.iter().map(|corner| corner.position)
}

/// Makes one reference of the last two pieces, if both are from `first` on and they are neighbours.
fn join_last_two(pieces: &mut Vec<Piece>, first: usize) {
    if let [.., earlier, later] = &mut pieces[first..]
        && let (Shape::Branch(a), Shape::Branch(b)) = (earlier.shape, later.shape)
        && let Some(joined) = a.join(b)
    {
        earlier.shape = Shape::Branch(joined);
        pieces.pop();
    }
}
