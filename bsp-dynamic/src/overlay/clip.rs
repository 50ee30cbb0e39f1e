//! Clipping an item by a plane, in one pass that opens only the references that straddle it.

use std::hint::select_unpredictable;

use bsp_geom::internals::{Blade, Side, Span, Splitter, Vertex};
use bsp_geom::{Aabb, Plane, Tolerance};
use bsp_tree::Tree;
use bsp_tree::internals::{Nodes, PackedBox, Sieve};

use super::batch::{Batch, MergeItem, Portion, Reference, Separator, Slice};
use crate::body::{Bodies, Body};

/// The items that are behind a plane, on it and in front of it.
pub(super) type DividedItems = [Vec<MergeItem>; 3];
pub(super) const BACK: usize = 0;
pub(super) const MIDDLE: usize = 1;
pub(super) const FRONT: usize = 2;

/// A plane to clip by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knife {
    pub(super) blade: Blade,
    /// That of its slab.
    pub(super) depth: f64,
    /// Covers the rounding in every distance. A point at the origin has no other tolerance.
    pub(super) noise: Tolerance,
}

impl Knife {
    /// Anything that keeps this far away is on its side, with nothing more to ask.
    #[inline]
    pub(super) fn reach(&self) -> f64 {
        self.blade.band + self.depth
    }

    /// Whether a fragment with these corners, in a body's space, is nearly parallel to it.
    #[inline(always)]
    pub(super) fn is_shallow_to(&self, ring: &[Vertex], body: &Body) -> bool {
        let edge = |corner: usize| ring[corner].position - ring[0].position;
        if ring.len() < 3 {
            return (self.blade).is_shallow_to_edge(body.to_world().matrix3 * edge(ring.len() - 1));
        }
        let normal = edge(ring.len() / 2).cross(edge(ring.len() - 1) - edge(ring.len() / 2 - 1));
        (self.blade).is_shallow_to_face(body.pose.to_local.matrix3.transpose() * normal)
    }
}

/// What clipping has met near the plane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grazed {
    /// In the world, around every fragment that is on the plane or grazes it.
    pub(super) bounds: Aabb,
    /// Whether any of those is not on it.
    pub(super) any_is_off: bool,
    /// Whether a segment or point is on it.
    pub(super) holds_marks: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clipper {
    pub(super) parts: DividedItems,
    pub(super) grazed: Grazed,
    pub(super) cuts: usize,
    lists: [Vec<Reference>; 3],
    pending: Vec<Reference>,
    ring: Vec<Vertex>,
    splitter: Splitter,
}

impl Clipper {
    /// Starts on another plane.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.parts.iter_mut().for_each(Vec::clear);
        (self.grazed, self.cuts) = (Grazed::default(), 0);
    }

    #[inline]
    pub(super) fn measure(&mut self, part: usize, batch: &Batch, bodies: &Bodies) {
        for item in &mut self.parts[part] {
            item.measure(&batch.references, &bodies[item.body]);
        }
    }

    /// Adds what is left of an item to each part. Their references and corners go into `batch`.
    #[inline]
    pub(super) fn clip(&mut self, item: &MergeItem, knife: &Knife, body: &Body, batch: &mut Batch) {
        let plane = &knife.blade.plane;
        if item.portion != Portion::Clipped {
            let sphere = body.sphere(item.is_container());
            let distance = plane.distance(sphere.center);
            if item.is_container() || distance.abs() > sphere.radius + knife.reach() {
                return self.parts[if distance < 0.0 { BACK } else { FRONT }].push(*item);
            }
        }
        let local = plane.to_local(&body.to_world());
        let origin = Nodes(&body.tree).origin();
        let sieve = Sieve::new(&local, knife.reach(), &item.bounds, origin);
        if let (true, is_in_front) = sieve.test(&item.bounds) {
            return self.parts[FRONT * usize::from(is_in_front)].push(*item);
        }
        // Boxes keep what is clear of the plane. Anything else is opened, down to single fragments.
        self.lists.iter_mut().for_each(Vec::clear);
        let (tree, boxes) = (&body.tree, Nodes(&body.tree).boxes());
        let mut lists = SortedReferences {
            lists: &mut self.lists,
            separators: [Separator::NONE; 3],
        };
        let mut rest = batch.references[item.references.range()].iter();
        while let Some(reference) = self.pending.pop().or_else(|| rest.next().copied()) {
            lists.pass(reference.separator);
            if let (true, is_in_front) = sieve.test(&reference.bounds) {
                lists.keep_beside(is_in_front, reference);
                continue;
            }
            if reference.branch.len() > 1 {
                reference.open_backwards(tree, boxes, &mut self.pending);
                continue;
            }
            let ring = reference.corners(tree, &batch.corners, &mut self.ring);
            let (side, margin) = side_of(&reference, ring, knife, &local, body, &mut self.grazed);
            match side {
                Side::On => lists.keep(MIDDLE, reference),
                Side::Back | Side::Front => lists.keep_beside(side == Side::Front, reference),
                Side::Both => {
                    let [back, front] =
                        (self.splitter).cut(ring, &local, margin, |_| Vertex::UNNUMBERED);
                    lists.keep(BACK, half_of(&reference, back, tree, &mut batch.corners));
                    lists.keep(FRONT, half_of(&reference, front, tree, &mut batch.corners));
                    self.cuts += 1;
                }
            }
        }
        let is_undivided = self.lists.iter().filter(|list| !list.is_empty()).count() == 1;
        let parts = self.lists.iter().zip(&mut self.parts);
        for (list, part) in parts.filter(|(list, _)| !list.is_empty()) {
            part.push(if is_undivided {
                *item
            } else {
                item.with_references(Slice::append(&mut batch.references, list))
            });
        }
    }
}

/// The references of each part, as they are sorted out.
struct SortedReferences<'a> {
    lists: &'a mut [Vec<Reference>; 3],
    /// For each, the least separator since its last reference.
    separators: [Separator; 3],
}

impl SortedReferences<'_> {
    #[inline(always)]
    fn pass(&mut self, separator: Separator) {
        (self.separators.iter_mut()).for_each(|least| *least = separator.min(*least));
    }

    /// The same as `keep`, with no branch to mispredict.
    #[inline(always)]
    fn keep_beside(&mut self, is_in_front: bool, mut reference: Reference) {
        let [back, _, front] = &mut self.separators;
        reference.separator = select_unpredictable(is_in_front, *front, *back);
        *back = select_unpredictable(is_in_front, *back, Separator::NONE);
        *front = select_unpredictable(is_in_front, Separator::NONE, *front);
        self.lists[FRONT * usize::from(is_in_front)].push(reference);
    }

    #[inline(always)]
    fn keep(&mut self, part: usize, mut reference: Reference) {
        reference.separator = std::mem::replace(&mut self.separators[part], Separator::NONE);
        self.lists[part].push(reference);
    }
}

/// A fragment's side, and the margin to cut it with. If it grazes the plane, that is noted.
#[inline(always)]
fn side_of(
    reference: &Reference,
    ring: &[Vertex],
    knife: &Knife,
    local: &Plane,
    body: &Body,
    grazed: &mut Grazed,
) -> (Side, f64) {
    let (mut min, mut max, mut nearest) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
    // Most shapes have three or four corners, in no pattern that a branch could learn, so the last may come twice.
    let mut visit = |corner: &Vertex| {
        let distance = local.distance(corner.position);
        let away = distance.abs();
        min = if distance < min { distance } else { min };
        max = if distance > max { distance } else { max };
        nearest = if away < nearest { away } else { nearest };
    };
    (0..4).for_each(|corner| visit(&ring[corner.min(ring.len() - 1)]));
    ring.iter().skip(4).for_each(visit);
    if nearest > knife.reach() {
        if (min < 0.0) == (max < 0.0) {
            let side = select_unpredictable(min < 0.0, Side::Back, Side::Front);
            return (side, 0.0);
        }
        if ring.len() > 2 && !knife.is_shallow_to(ring, body) {
            return (Side::Both, 0.0);
        }
    }
    side_near_plane(reference, ring, Span { min, max }, knife, body, grazed)
}

#[inline(never)]
fn side_near_plane(
    reference: &Reference,
    ring: &[Vertex],
    span: Span,
    knife: &Knife,
    body: &Body,
    grazed: &mut Grazed,
) -> (Side, f64) {
    let to_world = body.to_world();
    let world = ring.iter().map(|it| to_world.transform_point3(it.position));
    let tolerance = body.tolerance_of(reference.source(&body.tree)) + knife.noise;
    let cutting_margin = || knife.blade.cutting_margin(tolerance, world.clone());
    let margin = tolerance.along(knife.blade.plane.normal);
    let side = knife.blade.side(span, margin, cutting_margin);
    let may_enter_slab = ring.len() < 3 && knife.depth > 0.0;
    if side == Side::On || may_enter_slab || knife.is_shallow_to(ring, body) {
        grazed.bounds = grazed.bounds.union(&Aabb::around(world.clone()));
        grazed.any_is_off |= side != Side::On;
        grazed.holds_marks |= side == Side::On && ring.len() < 3;
    }
    match side {
        Side::Both => (side, cutting_margin()),
        _ => (side, 0.0),
    }
}

#[inline(always)]
fn half_of(
    whole: &Reference,
    ring: &[Vertex],
    tree: &Tree,
    corners: &mut Vec<Vertex>,
) -> Reference {
    Reference {
        bounds: PackedBox::around(ring, Nodes(tree).origin()),
        ring: Slice::append(corners, ring),
        ..*whole
    }
}
