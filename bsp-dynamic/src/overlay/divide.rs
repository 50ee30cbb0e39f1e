//! Dividing items by one plane, and telling whether that keeps together what lies on each other.

use bsp_geom::internals::{Blade, Claim, Grazer, Grazers, Side, Slab, Span, Vertex};
use bsp_geom::{Kind, Plane};
use bsp_tree::internals::{Margins, Nodes, Sieve};

use super::batch::{Batch, ItemSet, MergeItem, Reference, Slice, split_at_node};
use super::clip::{BACK, Clipper, FRONT, Knife, MIDDLE};
use crate::body::{Bodies, Body, BodyId};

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

    #[inline]
    pub(super) fn knife(&self, margins: &Margins) -> Knife {
        Knife {
            blade: Blade::new(self.slab.plane, margins.widest, margins.noise),
            depth: self.slab.depth,
            noise: margins.noise,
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
    /// Fills the clipper's parts from the items of a batch from `start` on. Returns false if the plane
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
        let knife = division.knife(margins);
        self.clipper.reset();
        for index in start..batch.items.len() {
            let item = batch.items[index];
            if Some(item.body) == division.plane_of {
                self.open(&item, &bodies[item.body], batch);
            } else {
                self.clipper.clip(&item, &knife, &bodies[item.body], batch);
            }
        }
        let grazed = self.clipper.grazed;
        if grazed.bounds.is_empty() || !grazed.any_is_off && division.plane_of.is_none() {
            return !grazed.holds_marks;
        }
        let parts = std::mem::take(&mut self.clipper.parts);
        let sets = parts.each_ref().map(|items| ItemSet {
            items,
            batch,
            bodies,
        });
        let is_safe = self.is_safe(sets, division, margins);
        self.clipper.parts = parts;
        is_safe
    }

    /// Parts an item at its own plane.
    #[inline]
    fn open(&mut self, item: &MergeItem, body: &Body, batch: &mut Batch) {
        let Some(node) = item.node(&batch.references) else {
            return self.clipper.parts[MIDDLE].push(*item);
        };
        let mut list = item.references;
        if list.len == 1 {
            let (only, first) = (batch.references[list.range()][0], batch.references.len());
            only.open_backwards(&body.tree, Nodes(&body.tree).boxes(), &mut batch.references);
            batch.references[first..].reverse();
            list = Slice::new(first..batch.references.len());
        }
        let ranges = split_at_node(&batch.references[list.range()], node, &body.tree);
        for (range, part) in ranges.into_iter().zip([BACK, MIDDLE, MIDDLE, FRONT]) {
            if !range.is_empty() {
                let first = list.start as usize;
                let references = Slice::new(first + range.start..first + range.end);
                self.clipper.parts[part].push(item.with_references(references));
            }
        }
    }

    /// Whether dividing into these parts keeps together all that lies on each other, and leaves no marks on
    /// the plane. It looks only around what the clipper has found grazing the plane.
    pub(super) fn is_safe(
        &mut self,
        parts: [ItemSet<'_>; 3],
        division: &Division,
        margins: &Margins,
    ) -> bool {
        if self.clipper.grazed.holds_marks {
            return false;
        }
        self.grazers.clear();
        for (part, side) in [(BACK, Side::Back), (FRONT, Side::Front), (MIDDLE, Side::On)] {
            if side == Side::On && self.grazers.shapes().is_empty() {
                return true;
            }
            if !self.collect_grazers(parts[part], side, division, margins) {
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
        let (knife, slab) = (division.knife(margins), &division.slab);
        let around = (self.clipper.grazed.bounds).grown(2.0 * margins.widest.per_axis());
        for item in set.items.iter().filter(|item| !item.is_container()) {
            let body = &set.bodies[item.body];
            if !around.overlaps(&body.pose.bounds) {
                continue;
            }
            let (tree, to_world) = (&body.tree, body.to_world());
            let around = around.transformed(&body.pose.to_local);
            let (local, origin) = (slab.plane.to_local(&to_world), Nodes(tree).origin());
            let sieve = Sieve::new(&local, knife.reach(), &item.bounds, origin);
            self.pending.clear();
            if !sieve.clears(&item.bounds) {
                (self.pending).extend_from_slice(&set.batch.references[item.references.range()]);
            }
            while let Some(reference) = self.pending.pop() {
                let bounds = &reference.bounds;
                if sieve.clears(bounds) || !around.overlaps(&bounds.unpack(origin)) {
                    continue;
                }
                if reference.branch.len() > 1 {
                    reference.open_backwards(tree, Nodes(tree).boxes(), &mut self.pending);
                    continue;
                }
                let ring = reference.corners(tree, &set.batch.corners, &mut self.ring);
                let world = |corner: &Vertex| to_world.transform_point3(corner.position);
                let (source, ends) = (reference.source(tree), [&ring[0], &ring[ring.len() - 1]]);
                if slab.depth > 0.0
                    && Some(item.body) != division.plane_of
                    && source.kind() != Kind::Polygon
                    && slab.claim(ends.map(world), margins.widest) != Claim::Nothing
                {
                    return false;
                }
                let touches = knife.blade.touches(Span::of_vertices(ring, &local));
                if side == Side::On || touches && knife.is_shallow_to(ring, body) {
                    let (tolerance, plane) = body.tolerance_and_plane(source, knife.noise);
                    let grazer = Grazer {
                        tag: self.grazers.shapes().len() as u32,
                        side,
                        tolerance,
                        plane: (ring.len() > 2).then_some(plane),
                    };
                    (self.grazers).push(&knife.blade, grazer, ring.iter().map(world));
                }
            }
        }
        true
    }
}
