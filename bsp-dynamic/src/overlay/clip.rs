//! Clipping an item by a plane, in one pass that opens only the references that straddle it.

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::Blade;
use bsp_geom::{Aabb, Plane, Side, Span, Splitter, Tolerance, Vertex};
use bsp_tree::internals::{Nodes, PackedBox};

use super::batch::{Batch, Form, Gap, Item, Reference, Slice};
use crate::body::Body;

/// What rounding to `f32` may add to a distance, as a share of the terms in it.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// The items that are behind a plane, on it and in front of it.
pub(super) type Parts = [Vec<Item>; 3];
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
    #[inline]
    pub(super) fn is_shallow_to(&self, ring: &[Vertex], body: &Body) -> bool {
        let edge = |corner: usize| ring[corner].position - ring[0].position;
        if ring.len() < 3 {
            return (self.blade).is_shallow_to_edge(body.to_world().matrix3 * edge(ring.len() - 1));
        }
        let normal = edge(ring.len() / 2).cross(edge(ring.len() - 1) - edge(ring.len() / 2 - 1));
        (self.blade).is_shallow_to_face(body.pose.to_local.matrix3.transpose() * normal)
    }
}

/// A knife's test of boxes, in `f32` and in one body's space.
#[derive(Clone, Copy)]
pub(super) struct Sieve {
    normal: Vec3A,
    /// These two are doubled, since a box's corners are summed and not averaged.
    offset: f32,
    margin: f32,
}

impl Sieve {
    /// For boxes within those of `item`. `local` measures distances in the world.
    #[inline]
    pub(super) fn new(local: &Plane, reach: f64, item: &Item, origin: DVec3) -> Self {
        let scale = (local.normal.abs().element_sum() + f64::MIN_POSITIVE).recip();
        let (normal, offset) = (
            (local.normal * scale).as_vec3a(),
            (local.distance(origin) * scale) as f32,
        );
        let magnitude = Vec3A::from(item.bounds.min)
            .abs()
            .max(Vec3A::from(item.bounds.max).abs());
        let rounding = ROUNDING * (normal.abs().dot(magnitude) + offset.abs()) + f32::MIN_POSITIVE;
        Self {
            normal,
            offset: 2.0 * offset,
            margin: 2.0 * ((reach * scale) as f32 + rounding),
        }
    }

    /// The part that a box is clearly in, if any.
    #[inline]
    pub(super) fn part_of(&self, bounds: &PackedBox) -> Option<usize> {
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let middle = self.normal.dot(min + max) + self.offset;
        let radius = self.normal.abs().dot(max - min) + self.margin;
        (middle.abs() > radius).then_some(if middle < 0.0 { BACK } else { FRONT })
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
    pub(super) parts: Parts,
    pub(super) grazed: Grazed,
    pub(super) cuts: usize,
    lists: [Vec<Reference>; 3],
    /// For each list, the least gap since its last reference.
    gaps: [u32; 3],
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

    /// Adds what is left of an item to each part. Their references and corners go into `batch`.
    #[inline]
    pub(super) fn clip(&mut self, item: &Item, knife: &Knife, body: &Body, batch: &mut Batch) {
        let plane = &knife.blade.plane;
        if item.form != Form::Clipped {
            let sphere = if item.is_ball() {
                body.ball()
            } else {
                body.pose.sphere
            };
            let distance = plane.distance(sphere.center);
            if item.is_ball() || distance.abs() > sphere.radius + knife.reach() {
                return self.parts[if distance < 0.0 { BACK } else { FRONT }].push(*item);
            }
        }
        let local = plane.to_local(&body.to_world());
        let sieve = Sieve::new(&local, knife.reach(), item, Nodes(&body.tree).origin());
        match sieve.part_of(&item.bounds) {
            Some(part) => self.parts[part].push(*item),
            None => self.clip_references(item, (knife, &local, &sieve), body, batch),
        }
    }

    fn clip_references(
        &mut self,
        item: &Item,
        (knife, local, sieve): (&Knife, &Plane, &Sieve),
        body: &Body,
        batch: &mut Batch,
    ) {
        self.lists.iter_mut().for_each(Vec::clear);
        self.gaps = [Gap::NONE.0; 3];
        for index in item.references.range() {
            let mut reference = batch.references[index];
            loop {
                self.gaps = self.gaps.map(|gap| gap.min(reference.gap.0));
                match sieve.part_of(&reference.bounds) {
                    Some(part) => self.keep(part, reference),
                    None if reference.branch.len() > 1 => {
                        reference.open_backwards(&body.tree, &mut self.pending);
                    }
                    None => self.clip_fragment(reference, (knife, local), body, &mut batch.corners),
                }
                let Some(next) = self.pending.pop() else {
                    break;
                };
                reference = next;
            }
        }
        let is_undivided = self.lists.iter().filter(|list| !list.is_empty()).count() == 1;
        for (list, part) in self.lists.iter().zip(&mut self.parts) {
            if list.is_empty() {
            } else if is_undivided {
                part.push(*item);
            } else {
                let references = Slice::append(&mut batch.references, list);
                part.push(item.narrowed(references, &batch.references, body));
            }
        }
    }

    #[inline]
    fn keep(&mut self, part: usize, reference: Reference) {
        let gap = Gap(std::mem::replace(&mut self.gaps[part], Gap::NONE.0));
        self.lists[part].push(Reference { gap, ..reference });
    }

    #[inline]
    fn clip_fragment(
        &mut self,
        reference: Reference,
        (knife, local): (&Knife, &Plane),
        body: &Body,
        corners: &mut Vec<Vertex>,
    ) {
        let ring = reference.corners(&body.tree, corners, &mut self.ring);
        let (span, nearest) = Span::and_nearest(ring, local);
        let (mut side, mut margin) = (span.side(0.0), 0.0);
        let is_near = nearest <= knife.reach();
        if is_near || side == Side::Both {
            let to_world = body.to_world();
            let world = ring
                .iter()
                .map(|corner| to_world.transform_point3(corner.position));
            if is_near {
                let tolerance = body.tolerance_of(reference.source(&body.tree)) + knife.noise;
                side = knife.blade.side(span, tolerance, world.clone());
                if side == Side::Both {
                    margin = knife.blade.cutting_margin(tolerance, world.clone());
                }
            }
            let may_enter_slab = ring.len() < 3 && knife.depth > 0.0;
            if side == Side::On || may_enter_slab || knife.is_shallow_to(ring, body) {
                self.grazed.bounds = self.grazed.bounds.union(&Aabb::around(world));
                self.grazed.any_is_off |= side != Side::On;
                self.grazed.holds_marks |= side == Side::On && ring.len() < 3;
            }
        }
        match side {
            Side::Back => self.keep(BACK, reference),
            Side::On => self.keep(MIDDLE, reference),
            Side::Front => self.keep(FRONT, reference),
            Side::Both => {
                let halves = self
                    .splitter
                    .cut(ring, local, margin, |_| Vertex::UNNUMBERED);
                let origin = Nodes(&body.tree).origin();
                let [back, front] = halves.map(|half| Reference {
                    bounds: PackedBox::new(&Aabb::around(half.iter().map(|c| c.position)), origin),
                    ring: Slice::append(corners, half),
                    ..reference
                });
                self.keep(BACK, back);
                self.keep(FRONT, front);
                self.cuts += 1;
            }
        }
    }
}
