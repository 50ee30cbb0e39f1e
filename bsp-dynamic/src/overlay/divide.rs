//! Dividing items by one plane, and telling whether that keeps together what lies on each other.

use bsp_geom::internals::{Blade, Claim, Grazer, Grazers, Side, Slab, Span, Vertex};
use bsp_geom::{Aabb, Kind, Plane, Precision, Tolerance};
use bsp_tree::internals::{Margins, Nodes, Sieve};

use super::batch::{Batch, Item, Reference, Slice, split_at_node};
use super::clip::{BACK, Clipper, FRONT, Knife, MIDDLE};
use crate::body::{Bodies, Body, BodyId};

/// The tolerances that hold for some items, in the world.
pub(super) fn margins_of(items: &[Item], bodies: &Bodies) -> Margins {
    let (mut margins, mut bounds, mut finest) = (Margins::default(), Aabb::EMPTY, None);
    for item in items {
        let pose = &bodies[item.body].pose;
        margins.widest = margins.widest.max(pose.widest);
        margins.noise = margins.noise.max(pose.noise);
        finest = Some(finest.map_or(pose.widest, |finest| pose.widest.min(finest)));
        bounds = bounds.union(&item.world);
    }
    // The guarantee adds the whole scene's bound to that of each body.
    let shared = Tolerance::of(&bounds, Precision::Double);
    Margins {
        widest: margins.widest + margins.noise,
        allowance: finest.unwrap_or_default() + shared + shared,
        ..margins
    }
}

/// A plane in the world, and the body whose own it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Division {
    pub(super) slab: Slab,
    /// Its item is parted by its own tree's word, with no cut.
    pub(super) lender: Option<BodyId>,
}

impl Division {
    pub(super) fn free(plane: Plane) -> Self {
        Self {
            slab: Slab::thin(plane),
            lender: None,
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
pub(super) struct Divider {
    pub(super) clipper: Clipper,
    grazers: Grazers,
    pending: Vec<Reference>,
    ring: Vec<Vertex>,
}

impl Divider {
    /// Fills the clipper's parts from the items of a batch from `start` on. Returns false if the plane
    /// would part things that lie on each other, or hold marks that only the builder can order.
    #[inline]
    pub(super) fn divide(
        &mut self,
        (batch, start): (&mut Batch, usize),
        division: &Division,
        (bodies, margins): (&Bodies, &Margins),
    ) -> bool {
        let knife = division.knife(margins);
        self.clipper.reset();
        for index in start..batch.items.len() {
            let item = batch.items[index];
            if Some(item.body) == division.lender {
                self.open(&item, &bodies[item.body], batch);
            } else {
                self.clipper.clip(&item, &knife, &bodies[item.body], batch);
            }
        }
        let grazed = self.clipper.grazed;
        if grazed.bounds.is_empty() || !grazed.any_is_off && division.lender.is_none() {
            return !grazed.holds_marks;
        }
        let parts = std::mem::take(&mut self.clipper.parts);
        let is_safe = self.is_safe(
            parts.each_ref().map(|items| (&*batch, &items[..])),
            division,
            (bodies, margins),
        );
        self.clipper.parts = parts;
        is_safe
    }

    /// Parts an item at its own plane.
    #[inline]
    fn open(&mut self, item: &Item, body: &Body, batch: &mut Batch) {
        let Some(node) = item.node(&batch.references) else {
            return self.clipper.parts[MIDDLE].push(*item);
        };
        let mut list = item.references;
        if list.len == 1 {
            let (only, first) = (
                batch.references[list.start as usize],
                batch.references.len(),
            );
            only.open_backwards(
                (&body.tree, Nodes(&body.tree).boxes()),
                &mut batch.references,
            );
            batch.references[first..].reverse();
            list = Slice::new(first..batch.references.len());
        }
        let ranges = split_at_node(&batch.references[list.range()], node, &body.tree);
        for (range, part) in ranges.into_iter().zip([BACK, MIDDLE, MIDDLE, FRONT]) {
            if !range.is_empty() {
                let references = Slice {
                    start: list.start + range.start as u32,
                    len: range.len() as u32,
                };
                self.clipper.parts[part].push(item.with_references(references));
            }
        }
    }

    /// Whether some parts are sound around what the clipper has found grazing the plane.
    pub(super) fn is_safe(
        &mut self,
        parts: [(&Batch, &[Item]); 3],
        division: &Division,
        (bodies, margins): (&Bodies, &Margins),
    ) -> bool {
        if self.clipper.grazed.holds_marks {
            return false;
        }
        let knife = division.knife(margins);
        self.grazers.clear();
        for (part, side) in [(BACK, Side::Back), (FRONT, Side::Front), (MIDDLE, Side::On)] {
            if side == Side::On && self.grazers.shapes().is_empty() {
                return true;
            }
            let (batch, items) = parts[part];
            for item in items.iter().filter(|item| !item.is_ball()) {
                let slab = (Some(item.body) != division.lender).then_some(&division.slab);
                let search = (&knife, side, slab.filter(|slab| slab.depth > 0.0));
                if !self.collect_grazers((batch, item, &bodies[item.body]), search, margins) {
                    return false;
                }
            }
        }
        // What the slab would claim has been refused above.
        self.grazers.parted(false).is_none()
    }

    /// Adds an item's fragments that graze the plane where the clipper found others. Returns false if
    /// `slab` would claim one of its marks.
    fn collect_grazers(
        &mut self,
        (batch, item, body): (&Batch, &Item, &Body),
        (knife, side, slab): (&Knife, Side, Option<&Slab>),
        margins: &Margins,
    ) -> bool {
        let around = (self.clipper.grazed.bounds).grown(2.0 * margins.widest.per_axis());
        if !around.overlaps(&body.pose.bounds) {
            return true;
        }
        let (around, to_world) = (around.transformed(&body.pose.to_local), body.to_world());
        let (local, origin) = (
            knife.blade.plane.to_local(&to_world),
            Nodes(&body.tree).origin(),
        );
        let sieve = Sieve::new(&local, knife.reach(), &item.bounds, origin);
        self.pending.clear();
        if !sieve.clears(&item.bounds) {
            (self.pending).extend_from_slice(&batch.references[item.references.range()]);
        }
        while let Some(reference) = self.pending.pop() {
            if sieve.clears(&reference.bounds) || !around.overlaps(&reference.bounds.unpack(origin))
            {
                continue;
            }
            if reference.branch.len() > 1 {
                reference
                    .open_backwards((&body.tree, Nodes(&body.tree).boxes()), &mut self.pending);
                continue;
            }
            let ring = reference.corners(&body.tree, &batch.corners, &mut self.ring);
            let world = |corner: &Vertex| to_world.transform_point3(corner.position);
            let source = reference.source(&body.tree);
            if let Some(slab) = slab.filter(|_| source.kind() != Kind::Polygon)
                && slab.claim([&ring[0], &ring[ring.len() - 1]].map(world), margins.widest)
                    != Claim::Nothing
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
        true
    }
}
