//! Splitting one body's piece by a plane, without touching its tree.
//!
//! The plane is taken into the body's space, so nothing is transformed. A subtree whose box is on
//! one side stays a reference, so only what is near the plane is visited.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Element, Plane, Side, Span, Splitter, Tolerance, Vertex};

use super::blade::Blade;
use super::store::{Arena, BACK, Extent, FRONT, Fork, MARKS, OWN, Piece, Shape, Store};
use crate::body::{Bodies, Body, BodyId};

/// The back and the front of something.
type Halves = [Piece; 2];

/// A fork whose parts are being clipped.
#[derive(Clone, Copy, Debug)]
struct Visit {
    whole: Piece,
    fork: Fork,
    /// The part that is next.
    part: usize,
    halves: [[Piece; 4]; 2],
    extents: [Extent; 2],
    /// Whether anything has been cut or found on the plane.
    disturbed: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clipper {
    visits: Vec<Visit>,
    splitter: Splitter,
    ring: Vec<Vertex>,
    singles: Vec<Piece>,
    lists: [Vec<Piece>; 2],
    /// Flat pieces found on the plane.
    pub(super) on: Vec<Piece>,
    /// A blade that would have been better to use: see [`Blade::yield_to`].
    pub(super) better: Option<Blade>,
    pub(super) cuts: usize,
}

/// One clip in progress.
struct Clip<'a> {
    bodies: &'a Bodies,
    shared: &'a Arena,
    own: &'a mut Arena,
    id: BodyId,
    body: &'a Body,
    blade: &'a Blade,
    /// The blade in the body's space. Distances from it are in world units.
    plane: Plane,
    /// The margin that the body's transform adds to each element's.
    rounding: f64,
    /// Covers every margin that may apply.
    widest: f64,
}

impl Clipper {
    /// Returns the back and front of a piece, and adds what is on the plane to `self.on`.
    pub(super) fn clip(
        &mut self,
        piece: Piece,
        blade: &Blade,
        bodies: &Bodies,
        shared: &Arena,
        own: &mut Arena,
    ) -> (Halves, [Extent; 2]) {
        let body = &bodies[piece.body];
        let plane = blade.plane.to_local(&body.to_world());
        let rounding = body.pose.rounding.along(blade.plane.normal);
        let widest = body.pose.widest.along(plane.normal) + rounding + blade.host_margin;
        let mut clip = Clip {
            bodies,
            shared,
            own,
            id: piece.body,
            body,
            blade,
            plane,
            rounding,
            widest,
        };

        let mut extents = [Extent::default(); 2];
        if let Some(halves) = self.enter(&mut clip, piece, &mut extents) {
            return (halves, extents);
        }
        loop {
            let depth = self.visits.len() - 1;
            let Visit { part, ref fork, .. } = self.visits[depth];
            let halves = if part <= FRONT {
                let next = fork.parts[part];
                if next.is_empty() {
                    self.visits[depth].part += 1;
                    continue;
                }
                let (on, cuts) = (self.on.len(), self.cuts);
                extents = self.visits[depth].extents;
                let Some(halves) = self.enter(&mut clip, next, &mut extents) else {
                    continue;
                };
                self.visits[depth].extents = extents;
                self.visits[depth].disturbed |= (on, cuts) != (self.on.len(), self.cuts);
                halves
            } else {
                let visit = &self.visits[depth];
                let (halves, disturbed) =
                    ([0, 1].map(|side| clip.rejoin(visit, side)), visit.disturbed);
                extents = visit.extents;
                self.visits.pop();
                let Some(parent) = self.visits.last_mut() else {
                    return (halves, extents);
                };
                parent.extents[0].add(&extents[0]);
                parent.extents[1].add(&extents[1]);
                parent.disturbed |= disturbed;
                halves
            };
            let top = self.visits.len() - 1;
            let visit = &mut self.visits[top];
            (visit.halves[0][visit.part], visit.halves[1][visit.part]) = (halves[0], halves[1]);
            visit.part += 1;
        }
    }

    /// Clips a piece and adds its halves to `extents`, or else starts a visit to it.
    #[inline]
    fn enter(
        &mut self,
        clip: &mut Clip<'_>,
        piece: Piece,
        extents: &mut [Extent; 2],
    ) -> Option<Halves> {
        let store = clip.store();
        let extent = match piece.shape {
            Shape::Branch(branch) if !branch.is_flat() => Extent {
                bounds: clip.body.tree.bounds(branch),
                fragments: branch.len() as u32,
            },
            Shape::Fork(id) => store.fork(id).1,
            Shape::Branch(branch) if branch.len() > 1 => {
                return Some(self.clip_flat(clip, piece, extents));
            }
            Shape::List(_) => return Some(self.clip_flat(clip, piece, extents)),
            _ => return Some(self.clip_single(clip, piece, extents)),
        };
        match Span::of_box(&extent.bounds, &clip.plane).clear_side(clip.widest) {
            Side::Both => {
                self.visits.push(Visit {
                    whole: piece,
                    fork: store.open(piece)?,
                    part: BACK,
                    halves: [[Piece::EMPTY; 4]; 2],
                    extents: [Extent::default(); 2],
                    disturbed: false,
                });
                None
            }
            side => Some(put(piece, &extent, side, extents)),
        }
    }

    fn clip_flat(&mut self, clip: &mut Clip<'_>, flat: Piece, extents: &mut [Extent; 2]) -> Halves {
        let first_on = self.on.len();
        self.singles.clear();
        self.singles.extend(clip.store().singles(flat));
        self.lists.iter_mut().for_each(Vec::clear);
        for index in 0..self.singles.len() {
            let halves = self.clip_single(clip, self.singles[index], extents);
            for (list, half) in self
                .lists
                .iter_mut()
                .zip(halves)
                .filter(|(_, half)| !half.is_empty())
            {
                list.push(half);
                join_last_two(list, 0);
            }
            join_last_two(&mut self.on, first_on);
        }
        [0, 1].map(|side| clip.own.add_list(clip.id, self.lists[side].iter().copied()))
    }

    #[inline]
    fn clip_single(
        &mut self,
        clip: &mut Clip<'_>,
        single: Piece,
        extents: &mut [Extent; 2],
    ) -> Halves {
        let tree = &clip.body.tree;
        let (span, bounds) = match single.shape {
            Shape::Branch(branch) => measure(tree.points(branch), &clip.plane),
            Shape::Cut { ring, .. } => measure(
                clip.store().ring(ring).iter().map(|corner| corner.position),
                &clip.plane,
            ),
            _ => return [Piece::EMPTY; 2],
        };
        let extent = Extent {
            bounds,
            fragments: 1,
        };
        if let side @ (Side::Back | Side::Front) = span.clear_side(clip.widest) {
            return put(single, &extent, side, extents);
        }
        let Some(source) = single.source(tree) else {
            return [Piece::EMPTY; 2];
        };
        let margin = source.tolerance().along(clip.plane.normal) + clip.rounding;
        match self.side(clip, source, span, &bounds, margin) {
            Side::On => {
                self.on.push(single);
                [Piece::EMPTY; 2]
            }
            Side::Both => {
                self.cuts += 1;
                self.ring.clear();
                clip.store()
                    .corners(single)
                    .for_each(|corner| self.ring.push(corner));
                let rings = self
                    .splitter
                    .cut(&self.ring, &clip.plane, margin, |_| Vertex::UNNUMBERED);
                [0, 1].map(|side| {
                    let bounds = Aabb::around(rings[side].iter().map(|corner| corner.position));
                    extents[side].add(&Extent {
                        bounds,
                        fragments: 1,
                    });
                    Piece {
                        body: clip.id,
                        shape: Shape::Cut {
                            source: source.id(),
                            ring: clip.own.add_ring(rings[side]),
                        },
                    }
                })
            }
            side => put(single, &extent, side, extents),
        }
    }

    /// A fragment's side, allowing for its resting on the blade's polygons, or they on it.
    #[inline]
    fn side(
        &mut self,
        clip: &Clip<'_>,
        source: Element<'_>,
        span: Span,
        bounds: &Aabb,
        margin: f64,
    ) -> Side {
        let (side, blade) = (span.side(margin), clip.blade);
        if side == Side::On || span.reach() > Tolerance::NEARLY * margin + blade.host_margin {
            return side;
        }
        let around = bounds
            .grown(source.tolerance().per_axis())
            .transformed(&clip.body.to_world());
        if !around
            .grown(clip.body.pose.rounding.per_axis())
            .overlaps(&blade.host_bounds)
        {
            return side;
        }
        if span.reach() <= margin + blade.host_margin {
            return Side::On;
        }
        self.better = self.better.or_else(|| blade.yield_to(clip.body, source));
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

    /// What a fork has left on one side.
    #[inline]
    fn rejoin(&mut self, visit: &Visit, side: usize) -> Piece {
        let (parts, count) = (&visit.halves[side], visit.extents[side].fragments);
        if !visit.disturbed && visit.extents[1 - side].fragments == 0 {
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
                    plane: visit.fork.plane,
                    parts: *parts,
                };
                Piece {
                    body: self.id,
                    shape: Shape::Fork(self.own.add_fork(fork, visit.extents[side])),
                }
            }
        }
    }
}

#[inline]
fn measure(points: impl Iterator<Item = DVec3> + Clone, plane: &Plane) -> (Span, Aabb) {
    (Span::of_points(points.clone(), plane), Aabb::around(points))
}

/// Puts a whole piece behind or in front.
#[inline]
fn put(piece: Piece, extent: &Extent, side: Side, extents: &mut [Extent; 2]) -> Halves {
    let index = usize::from(side == Side::Front);
    extents[index].add(extent);
    let mut halves = [Piece::EMPTY; 2];
    halves[index] = piece;
    halves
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
