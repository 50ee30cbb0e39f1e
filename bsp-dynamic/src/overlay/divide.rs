//! Dividing items by one plane, and telling whether that keeps together what lies on each other.

use bsp_geom::Plane;
use bsp_tree::internals::{
    Claim, ConvexShape, Grazers, Margins, Part, RawTree, Side, Sides, Slab, Span, Vertex,
};

use super::batch::{Batch, ItemSet, MergeItem, Reference, Slice, split_at_node};
use super::classify::ClipPlane;
use super::clip::Clipper;
use crate::body::{Bodies, Body, BodyId};

/// The work of finding a fragment that grazes a plane, and of looking for what lies on it.
const WORK_PER_GRAZER: usize = 4;

/// A plane in the world to divide items by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Division {
    pub(super) slab: Slab,
    /// The body whose tree it is from, if any. That tree has already divided the body's item, with no cut.
    pub(super) plane_of: Option<BodyId>,
}

impl Division {
    pub(super) fn by(plane: Plane) -> Self {
        Self {
            slab: Slab::thin(plane),
            plane_of: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct ItemDivider {
    pub(super) clipper: Clipper,
    grazers: Grazers,
    pending: Vec<Reference>,
    ring: Vec<Vertex>,
}

impl ItemDivider {
    /// Fills the clipper's sides from the items of a batch from `start` on. Returns false if the plane
    /// would part things that lie on each other, or hold marks that only the builder can order.
    #[inline]
    pub(super) fn divide(
        &mut self,
        batch: &mut Batch,
        start: usize,
        division: &Division,
        bodies: &Bodies,
        margins: &Margins,
    ) -> bool {
        let plane = ClipPlane::new(&division.slab, margins);
        self.clipper.reset();
        for index in start..batch.items.len() {
            let item = batch.items[index];
            if Some(item.body) == division.plane_of {
                self.open(&item, &bodies[item.body], batch);
            } else {
                self.clipper.clip(&item, &plane, &bodies[item.body], batch);
            }
        }
        // A tie is parted only if one of the two grazes the plane without being on it. The item that was
        // opened may have such a fragment, since the clipper has not seen it.
        let grazed = self.clipper.grazed;
        if grazed.bounds.is_empty() || !grazed.any_is_off && division.plane_of.is_none() {
            return !grazed.holds_marks;
        }
        let sides = std::mem::take(&mut self.clipper.sides);
        let set = |items| ItemSet {
            items,
            batch,
            bodies,
        };
        let (back, on, front) = (set(&sides.back), set(&sides.on), set(&sides.front));
        let is_safe = self.is_safe(Sides { back, on, front }, division, margins);
        self.clipper.sides = sides;
        is_safe
    }

    /// Parts an item at its own plane.
    #[inline]
    fn open(&mut self, item: &MergeItem, body: &Body, batch: &mut Batch) {
        let Some(node) = item.node(&batch.references) else {
            return self.clipper.sides.on.push(*item);
        };
        let mut list = item.references;
        if list.len == 1 {
            let (only, first) = (batch.references[list.range()][0], batch.references.len());
            only.open_backwards(
                &body.tree,
                RawTree(&body.tree).boxes(),
                &mut batch.references,
            );
            batch.references[first..].reverse();
            list = Slice::new(first..batch.references.len());
        }
        let ranges = split_at_node(&batch.references[list.range()], node, &body.tree);
        for (range, part) in ranges.into_array().into_iter().zip(Part::ALL) {
            if !range.is_empty() {
                let first = list.start as usize;
                let references = Slice::new(first + range.start..first + range.end);
                (self.clipper.sides.of(part)).push(item.with_references(references));
            }
        }
    }

    /// Whether dividing into these sides keeps together all that lies on each other, and leaves no marks on
    /// the plane. It looks only around what the clipper has found grazing the plane.
    pub(super) fn is_safe(
        &mut self,
        sides: Sides<ItemSet<'_>>,
        division: &Division,
        margins: &Margins,
    ) -> bool {
        if self.clipper.grazed.holds_marks {
            return false;
        }
        self.grazers.clear();
        for (set, side) in [
            (sides.back, Side::Back),
            (sides.front, Side::Front),
            (sides.on, Side::On),
        ] {
            if side == Side::On && self.grazers.shapes().is_empty() {
                return true;
            }
            if !self.collect_grazers(set, side, division, margins) {
                return false;
            }
        }
        // What the slab would claim has been refused above.
        self.grazers.parted(false).is_none()
    }

    /// Adds the fragments on one side that graze the plane where the clipper found others. Returns false if
    /// a mark of another body enters the plane's slab, since only the builder can order marks in a slab.
    fn collect_grazers(
        &mut self,
        set: ItemSet<'_>,
        side: Side,
        division: &Division,
        margins: &Margins,
    ) -> bool {
        let (plane, slab) = (ClipPlane::new(&division.slab, margins), &division.slab);
        let around = (self.clipper.grazed.bounds).grown(2.0 * margins.widest.per_axis());
        for item in set.items.iter().filter(|item| !item.is_container()) {
            let body = &set.bodies[item.body];
            if !around.overlaps(&body.pose.bounds) {
                continue;
            }
            let (tree, origin) = (&body.tree, RawTree(&body.tree).origin());
            let around = around.transformed(&body.pose.to_local);
            let (local, box_test) = plane.inside(body, item);
            self.pending.clear();
            if !box_test.clears(&item.bounds) {
                (self.pending).extend_from_slice(&set.batch.references[item.references.range()]);
            }
            while let Some(reference) = self.pending.pop() {
                let bounds = &reference.bounds;
                if box_test.clears(bounds) || !around.overlaps(&bounds.unpack(origin)) {
                    continue;
                }
                if reference.branch.len() > 1 {
                    reference.open_backwards(tree, RawTree(tree).boxes(), &mut self.pending);
                    continue;
                }
                let shape = reference.shape(body, &plane.noise, &set.batch.corners, &mut self.ring);
                if slab.depth > 0.0
                    && Some(item.body) != division.plane_of
                    && !shape.is_polygon()
                    && slab.claim(shape.ends(), margins.widest) != Claim::Nothing
                {
                    return false;
                }
                if side == Side::On
                    || (plane.split).is_grazed_by(shape, Span::of_vertices(shape.ring, &local))
                {
                    let tag = self.grazers.shapes().len() as u32;
                    self.grazers.push(&plane.split, tag, side, shape);
                    self.clipper.work += WORK_PER_GRAZER;
                }
            }
        }
        true
    }
}
