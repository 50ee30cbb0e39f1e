//! The part of dividing that only segments and points need: settling which of them a plane holds.

use bsp_geom::{Claim, Kind, Plane, Side, Slab, Span, Vertex};
use smallvec::SmallVec;

use super::blade::{self, Blade};
use super::clip::Task;
use super::divide::{Divider, Workshop};
use super::store::{Item, Piece, Shape, Store};

/// Rounds an `f64` towards zero, by less than a fifth.
const THREE_SIGNIFICANT_BITS: u64 = !0 << 50;

/// What a world slab takes of one fragment beside it. Any face is in the body's space.
pub(super) fn claim(single: Piece, slab: &Slab, store: Store<'_>) -> Claim {
    if store.kind(single) == Some(Kind::Polygon) {
        return Claim::Nothing;
    }
    let body = &store.bodies[single.body];
    let plane = slab.plane.to_local(&body.to_world());
    let mut corners = store.corners(single).map(|corner| corner.position);
    corners.next().map_or(Claim::Nothing, |start| {
        let ends = [start, corners.next().unwrap_or(start)];
        Slab { plane, ..*slab }.claim(ends, body.pose.widest)
    })
}

impl Divider {
    /// Moves off the plane the marks that lie on something that has just missed it.
    pub(super) fn keep_marks_with_their_underlays(
        &mut self,
        shop: &mut Workshop<'_>,
        plane: &Plane,
    ) {
        let mut on = std::mem::take(&mut self.on);
        on.retain(|item| {
            let misses = &self.clipper.cutter.near_misses;
            let leaves = blade::mark_of(item.piece, shop.store())
                .is_some_and(|mark| misses.iter().any(|miss| mark.follows(miss, plane)));
            if !leaves {
                return true;
            }
            let body = &shop.bodies[item.piece.body];
            let (local, noise) = (
                plane.to_local(&body.to_world()),
                body.noise().along(plane.normal),
            );
            let corners = shop
                .store()
                .corners(item.piece)
                .map(|corner| corner.position);
            match Span::of_points(corners, &local).side(noise) {
                Side::On => return true,
                Side::Back => self.back.push(*item),
                Side::Front => self.front.push(*item),
                Side::Both => {
                    let [back, front] = self.cut_segment(shop, item, &local, noise);
                    self.back.push(back);
                    self.front.push(front);
                }
            }
            false
        });
        self.on = on;
    }

    /// Deepens the blade's slab to hold the marks on its plane, as far as every body's bound allows.
    pub(super) fn deepen_slab(&self, shop: &Workshop<'_>, blade: &mut Blade) {
        let plane = blade.plane;
        for item in &self.on {
            if let Some(mark) = blade::mark_of(item.piece, shop.store()) {
                let reach = Span::of_points(mark.ends, &plane).reach();
                let noise =
                    (shop.bodies[item.piece.body].noise().along(plane.normal)).max(blade.noise);
                if reach + noise >= blade.depth {
                    blade.depth = Slab::depth_for(reach, noise);
                }
            }
        }
        // The bound follows the scene's size, and each change of depth merges everything again.
        let bound = shop.summary.least_bound().along(plane.normal);
        let steady = f64::from_bits(bound.to_bits() & THREE_SIGNIFICANT_BITS);
        blade.depth = blade.depth.min(Slab::depth_for(steady, 0.0));
    }

    /// Moves into the blade's slab what it claims from the items beside it.
    pub(super) fn fill_slab(&mut self, shop: &mut Workshop<'_>, blade: &Blade) {
        if blade.depth == 0.0 {
            return;
        }
        for side in [Side::Back, Side::Front] {
            // What is left of a cut segment joins the list, and needs no second look.
            for index in (0..self.beside(side).len()).rev() {
                let item = self.beside(side)[index];
                let body = &shop.bodies[item.piece.body];
                if body.tree.has_marks()
                    && !item.is_ball()
                    && body.clear_side(&item.bounds, &blade.plane, blade.depth) == Side::Both
                {
                    self.comb(shop, blade, side, index);
                }
            }
        }
    }

    fn beside(&mut self, side: Side) -> &mut Vec<Item> {
        match side {
            Side::Back => &mut self.back,
            _ => &mut self.front,
        }
    }

    /// Takes what the slab claims from one item of a side.
    fn comb(&mut self, shop: &mut Workshop<'_>, blade: &Blade, side: Side, index: usize) {
        let item = self.beside(side)[index];
        let halves = self.clipper.clip(item.piece, blade, Task::Comb(side), shop);
        if self.clipper.cutter.on.is_empty() {
            return;
        }
        let rest = shop.measured_part_of(&item, halves[usize::from(side == Side::Front)].0);
        match rest {
            Some(rest) => self.beside(side)[index] = rest,
            None => _ = self.beside(side).swap_remove(index),
        }
        let first = self.on.len();
        self.take_from_clipper(shop, &item);
        for index in first..self.on.len() {
            let mark = self.on[index];
            if let Claim::Part { face, margin } = claim(mark.piece, &blade.slab(), shop.store()) {
                let [inside, outside] = self.cut_segment(shop, &mark, &face, margin);
                self.on[index] = inside;
                self.beside(side).push(outside);
            }
        }
    }

    /// The back and front of a segment that spans a plane in its body's space.
    fn cut_segment(
        &mut self,
        shop: &mut Workshop<'_>,
        segment: &Item,
        plane: &Plane,
        margin: f64,
    ) -> [Item; 2] {
        let Piece { body, .. } = segment.piece;
        let source = (segment.piece.source(&shop.bodies[body].tree))
            .expect("a segment has a source")
            .id();
        let ends: SmallVec<[Vertex; 2]> = shop.store().corners(segment.piece).collect();
        let cutter = &mut self.clipper.cutter;
        cutter.cuts += 1;
        let halves = cutter
            .splitter
            .cut(&ends, plane, margin, |_| Vertex::UNNUMBERED);
        halves.map(|half| {
            let ring = shop.own.add_ring(half);
            let piece = Piece {
                body,
                shape: Shape::Cut { source, ring },
            };
            shop.part_of(segment, piece, &shop.store().extent(piece))
        })
    }
}
