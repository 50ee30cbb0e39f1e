//! Classifying a body's fragments against a plane of the world.
//!
//! The rules are those of [`SplitPlane`], as for the builder. They are asked only about fragments that come
//! near the plane, since finding a tolerance in the world takes work.

use std::hint::select_unpredictable;

use bsp_geom::{Aabb, Plane, Tolerance};
use bsp_tree::internals::{
    BoxTest, ConvexShape, Margins, RawTree, Side, Slab, Span, SplitPlane, Vertex, greater, lesser,
};

use super::batch::MergeItem;
use super::body_fragment::BodyFragment;
use crate::body::Body;

/// What has been met near a plane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grazed {
    /// In the world, around every fragment that is on the plane or grazes it.
    pub(super) bounds: Aabb,
    /// Whether any of those is not on it.
    pub(super) any_is_off: bool,
    /// Whether a segment or point is on it.
    pub(super) holds_marks: bool,
}

/// A plane in the world that is about to divide some items.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClipPlane {
    pub(super) split: SplitPlane,
    pub(super) noise: Tolerance,
    has_slab: bool,
    /// Anything that keeps this far away is on its side, with nothing more to ask.
    pub(super) reach: f64,
}

impl ClipPlane {
    #[inline]
    pub(super) fn new(slab: &Slab, margins: &Margins) -> Self {
        let split = SplitPlane::new(slab.plane, margins.widest, margins.noise);
        Self {
            split,
            noise: margins.noise,
            has_slab: slab.depth > 0.0,
            reach: split.tie_band + slab.depth,
        }
    }

    /// The plane in a body's space, and a test of the boxes in one of its items.
    #[inline(always)]
    pub(super) fn inside(&self, body: &Body, item: &MergeItem) -> (Plane, BoxTest) {
        let local = self.split.plane.to_local(&body.to_world());
        let origin = RawTree(&body.tree).origin();
        (
            local,
            BoxTest::new(&local, self.reach, &item.bounds, origin),
        )
    }

    /// A fragment's side, and the margin to cut it with. `local` is the plane in its body's space.
    #[inline(always)]
    pub(super) fn side_of(
        &self,
        shape: BodyFragment<'_>,
        local: &Plane,
        grazed: &mut Grazed,
    ) -> (Side, f64) {
        let (mut min, mut max, mut nearest) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
        let mut visit = |corner: &Vertex| {
            let distance = local.distance(corner.position);
            (min, max) = (lesser(distance, min), greater(distance, max));
            nearest = lesser(distance.abs(), nearest);
        };
        // Most have three or four corners, in no pattern that a branch could learn, so the last may come twice.
        (0..4).for_each(|corner| visit(&shape.ring[corner.min(shape.ring.len() - 1)]));
        shape.ring.iter().skip(4).for_each(visit);
        // With no corner near the plane, no tolerance can matter.
        if nearest > self.reach {
            if (min < 0.0) == (max < 0.0) {
                let side = select_unpredictable(min < 0.0, Side::Back, Side::Front);
                return (side, 0.0);
            }
            if shape.is_polygon() && !self.split.is_shallow_to(shape) {
                return (Side::Both, 0.0);
            }
        }
        self.side_if_near(shape, Span { min, max }, grazed)
    }

    #[inline(never)]
    fn side_if_near(
        &self,
        shape: BodyFragment<'_>,
        span: Span,
        grazed: &mut Grazed,
    ) -> (Side, f64) {
        let (side, is_mark) = (self.split.side_of(shape, span), !shape.is_polygon());
        if side == Side::On || is_mark && self.has_slab || self.split.is_shallow_to(shape) {
            grazed.bounds = grazed.bounds.union(&shape.bounds());
            grazed.any_is_off |= side != Side::On;
            grazed.holds_marks |= side == Side::On && is_mark;
        }
        match side {
            Side::Both => (side, self.split.cutting_margin(shape)),
            _ => (side, 0.0),
        }
    }
}
