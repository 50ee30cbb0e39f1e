//! One step of a merge: dividing some items by a plane.

use bsp_geom::{Aabb, Kind, Plane, Side, Tolerance};

use super::blade::{self, Blade};
use super::choose;
use super::clip::{Clipper, Task};
use super::store::{Arena, BACK, Extent, FRONT, Fork, Item, MARKS, OWN, Piece, Store};
use super::summary::Summary;
use crate::body::Bodies;

/// What a merge reads, and the arena that it adds to.
pub(super) struct Workshop<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) shared: &'a Arena,
    pub(super) own: &'a mut Arena,
    pub(super) summary: &'a Summary,
}

impl Workshop<'_> {
    #[inline]
    pub(super) fn store(&self) -> Store<'_> {
        Store {
            bodies: self.bodies,
            shared: self.shared,
            own: self.own,
        }
    }

    /// The item for a part of another item.
    #[inline]
    pub(super) fn part_of(&self, whole: &Item, piece: Piece, extent: &Extent) -> Item {
        let body = &self.bodies[piece.body];
        let bounds = body
            .bounds_in_world(&extent.bounds)
            .intersection(&whole.bounds);
        // Rounding can leave a sliver outside the box that its whole was trimmed to.
        let bounds = Aabb {
            min: bounds.min.min(bounds.max),
            max: bounds.max.max(bounds.min),
        };
        Item {
            piece,
            bounds,
            weight: (extent.fragments as f32).sqrt(),
        }
    }

    #[inline]
    pub(super) fn measured_part_of(&self, whole: &Item, piece: Piece) -> Option<Item> {
        (!piece.is_empty()).then(|| self.part_of(whole, piece, &self.store().extent(piece)))
    }

    /// Appends each fragment of a flat piece as an item.
    fn scatter(&self, whole: &Item, flat: Piece, items: &mut Vec<Item>) {
        items.extend(
            self.store()
                .singles(flat)
                .filter_map(|single| self.measured_part_of(whole, single)),
        );
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Divider {
    pub(super) clipper: Clipper,
    pub(super) back: Vec<Item>,
    /// Flat pieces of polygons, and items of segments and points.
    pub(super) on: Vec<Item>,
    pub(super) front: Vec<Item>,
}

impl Divider {
    /// The number of fragments cut since the last call.
    pub(super) fn take_cuts(&mut self) -> usize {
        std::mem::take(&mut self.clipper.cutter.cuts)
    }

    /// Chooses a plane for the items from `start` on, which are not all balls, and divides them by
    /// it. Where the largest is a knot, it is taken apart instead and there is no plane.
    pub(super) fn divide(
        &mut self,
        shop: &mut Workshop<'_>,
        items: &mut Vec<Item>,
        start: usize,
    ) -> Option<Blade> {
        let largest = choose::largest(&items[start..], shop.bodies)?;
        let big = items[start + largest];
        let fork = match shop.store().open(big.piece) {
            Some(fork) if fork.plane.is_some() => {
                let slab = shop.bodies[big.piece.body].slab_in_world(&fork.slab()?);
                Fork {
                    plane: Some(slab.plane),
                    depth: slab.depth,
                    ..fork
                }
            }
            Some(knot) => {
                items.remove(start + largest);
                items.extend(shop.measured_part_of(&big, knot.parts[BACK]));
                shop.scatter(&big, knot.parts[OWN], items);
                return None;
            }
            None => {
                let among = items[start..]
                    .iter()
                    .fold(Aabb::EMPTY, |among, item| among.union(&item.bounds));
                let tolerances = items[start..]
                    .iter()
                    .map(|item| shop.bodies[item.piece.body].pose.widest_in_world);
                let padding = tolerances.fold(Tolerance::default(), Tolerance::max);
                let plane = blade::plane_of(big.piece, &among, padding, shop.store());
                Fork {
                    plane,
                    depth: 0.0,
                    parts: [Piece::EMPTY, big.piece, Piece::EMPTY, Piece::EMPTY],
                }
            }
        };
        let (items, plane) = (&items[start..], fork.plane?);
        if let Some(axis) = choose::better_than_opening(items, largest, &plane, shop.bodies) {
            let mut blade = Blade::free(axis);
            self.partition(shop, items, &blade, None);
            // A plane that meets only the padding of a box parts nothing.
            if !self.back.is_empty() && !self.front.is_empty() {
                self.deepen_slab(shop, &mut blade);
                self.fill_slab(shop, &blade);
                self.trim_bounds(&axis, shop.bodies);
                return Some(blade);
            }
        }
        let mut blade = Blade::lent_by(
            &shop.bodies[big.piece.body],
            plane,
            fork.parts[OWN],
            shop.store(),
        );
        let mut opened = Some((largest, &fork));
        while let Some(better) = self.partition(shop, items, &blade, opened) {
            (blade, opened) = (better, None);
        }
        if opened.is_some() && !fork.parts[MARKS].is_empty() {
            blade.depth = fork.depth;
        }
        self.deepen_slab(shop, &mut blade);
        self.fill_slab(shop, &blade);
        Some(blade)
    }

    /// Fills the three lists. One item may be `opened`, if the blade is that fork's plane. Returns a
    /// blade that would have been better, if there is one.
    pub(super) fn partition(
        &mut self,
        shop: &mut Workshop<'_>,
        items: &[Item],
        blade: &Blade,
        opened: Option<(usize, &Fork)>,
    ) -> Option<Blade> {
        self.back.clear();
        self.on.clear();
        self.front.clear();
        for (index, item) in items.iter().enumerate() {
            if let Some((_, fork)) = opened.filter(|&(opened, _)| opened == index) {
                self.back
                    .extend(shop.measured_part_of(item, fork.parts[BACK]));
                self.put_on_plane(shop, item, fork.parts[OWN]);
                self.on
                    .extend(shop.measured_part_of(item, fork.parts[MARKS]));
                self.front
                    .extend(shop.measured_part_of(item, fork.parts[FRONT]));
                continue;
            }
            let side = if item.is_ball() {
                if blade.plane.distance(item.bounds.min) < 0.0 {
                    Side::Back
                } else {
                    Side::Front
                }
            } else {
                shop.bodies[item.piece.body].clear_side(&item.bounds, &blade.plane, blade.widest())
            };
            match side {
                Side::Back => self.back.push(*item),
                Side::Front => self.front.push(*item),
                _ => self.clip(shop, item, blade),
            }
        }
        // A mark that lends its plane stays on it, or the same step would be taken for ever.
        let is_of_marks =
            |(_, fork): (usize, &Fork)| shop.store().kind(fork.parts[OWN]) > Some(Kind::Polygon);
        if !self.clipper.cutter.near_misses.is_empty() && !opened.is_some_and(is_of_marks) {
            self.keep_marks_with_their_underlays(shop, &blade.plane);
        }
        self.clipper.cutter.near_misses.clear();
        self.clipper.cutter.better.take()
    }

    fn clip(&mut self, shop: &mut Workshop<'_>, item: &Item, blade: &Blade) {
        let halves = self.clipper.clip(item.piece, blade, Task::Split, shop);
        for (side, list) in [&mut self.back, &mut self.front].into_iter().enumerate() {
            let (piece, extent) = &halves[side];
            if !piece.is_empty() {
                list.push(shop.part_of(item, *piece, extent));
            }
        }
        self.take_from_clipper(shop, item);
    }

    /// Puts on the plane what the clipper found there in an item.
    pub(super) fn take_from_clipper(&mut self, shop: &Workshop<'_>, item: &Item) {
        for index in 0..self.clipper.cutter.on.len() {
            self.put_on_plane(shop, item, self.clipper.cutter.on[index]);
        }
        self.clipper.cutter.on.clear();
    }

    fn put_on_plane(&mut self, shop: &Workshop<'_>, whole: &Item, flat: Piece) {
        match shop.store().kind(flat) {
            // Polygons are only sorted from here on, so they need no measuring.
            Some(Kind::Polygon) => self.on.push(Item {
                piece: flat,
                ..*whole
            }),
            Some(_) => shop.scatter(whole, flat, &mut self.on),
            None => {}
        }
    }

    /// Ends the boxes at an axis plane. A turned body's box is loose, and would reach across it.
    fn trim_bounds(&mut self, plane: &Plane, bodies: &Bodies) {
        let axis = plane.normal.max_position();
        // A corner may overhang by one tolerance, and a box includes another.
        let overhang = |item: &Item| {
            let body = &bodies[item.piece.body];
            2.0 * body.pose.widest_in_world.per_axis()[axis]
        };
        for item in &mut self.back {
            item.bounds.max[axis] = item.bounds.max[axis].min(plane.offset + overhang(item));
        }
        for item in &mut self.front {
            item.bounds.min[axis] = item.bounds.min[axis].max(plane.offset - overhang(item));
        }
    }
}
