//! Keeps a splitting plane from parting shapes that [lie on](crate::contact) each other. The one that
//! belongs on top would then be drawn underneath from one side.
//!
//! A steep plane cuts both in the same place. So only the shapes that *graze* a plane are at risk:
//! those that touch it at a shallow angle. Whoever splits by a plane collects these in [`Grazers`],
//! and looks for another plane if it [parts](Grazers::parted) any two.
//!
//! ```text
//!          poster  ______...---        On its own, the poster is on the plane, within tolerance.
//!   - - - - - -_..---'- - - - - -      The wall is not, so it is cut, and from above its right half
//!     wall _.-'                        would be drawn over the poster.
//! ```

use std::ops::ControlFlow;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::convex_shape::ConvexShape;
use crate::pair_search::{PairSearch, flatten};
use crate::split::Side;
use crate::split_plane::SplitPlane;
use crate::{Kind, Plane, Tolerance};

/// A plane is fitted to at least this many shapes, each within so many tie bands of the first guess.
const FEWEST_TO_FIT: usize = 8;
const FIT_REACH: f64 = 8.0;

/// A shape that is on a [`SplitPlane`] or grazes it.
#[derive(Clone, Copy, Debug)]
pub struct Grazer {
    /// The caller's name for it.
    pub tag: u32,
    /// The side that it goes to.
    pub side: Side,
    is_mark: bool,
    /// How far it gets from the plane.
    reach: f64,
}

/// The shapes that a plane may part from each other.
#[derive(Clone, Debug, Default)]
pub struct Grazers {
    shapes: Vec<Grazer>,
    search: PairSearch,
}

impl Grazers {
    /// Forgets the shapes, and keeps the buffers.
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.search.clear();
    }

    /// The shapes, in the order that they were added.
    pub fn shapes(&self) -> &[Grazer] {
        &self.shapes
    }

    /// Adds a shape that goes to `side`.
    #[inline(always)]
    pub fn push(&mut self, split: &SplitPlane, tag: u32, side: Side, shape: impl ConvexShape) {
        self.search.push(split.axis(), shape);
        let stored = self.search.shape(self.shapes.len());
        self.shapes.push(Grazer {
            tag,
            side,
            is_mark: !stored.is_polygon(),
            reach: stored.span(&split.plane).reach(),
        });
    }

    /// The numbers of the shapes that pass a test.
    fn select(&self, is_wanted: impl Fn(&Grazer) -> bool) -> Vec<usize> {
        (0..self.shapes.len())
            .filter(|&shape| is_wanted(&self.shapes[shape]))
            .collect()
    }

    /// Puts on the plane each shape that lies on one that is there, if it is within their two
    /// tolerances of the plane. A polygon moves at most `allowance` more than its own tolerance.
    pub fn settle(&mut self, split: &SplitPlane, allowance: Tolerance) {
        let mut near = self.select(|it| it.side != Side::On && it.reach <= split.tie_band);
        if near.is_empty() {
            return;
        }
        // Each round looks for what lies on the shapes that the last one put there.
        let mut arrived = self.select(|it| it.side == Side::On);
        while !arrived.is_empty() {
            let (on_plane, search) = (std::mem::take(&mut arrived), &self.search);
            _ = search.visit_pairs([&on_plane, &near], &mut |on, off| {
                let [lower, upper] = [on, off].map(|shape| search.shape(shape));
                let extra = match upper.kind() {
                    Kind::Polygon => lower.tolerance.min(allowance),
                    _ => lower.tolerance,
                };
                if (self.shapes[off].side != Side::On && lower.kind() <= upper.kind())
                    && self.shapes[off].reach <= (upper.tolerance + extra).along(split.plane.normal)
                    && search.lie_on_each_other(on, off)
                {
                    self.shapes[off].side = Side::On;
                    arrived.push(off);
                }
                ControlFlow::<()>::Continue(())
            });
            near.retain(|&shape| self.shapes[shape].side != Side::On);
        }
    }

    /// The tags of two shapes that lie on each other and would not stay together, if there are any.
    /// One is a polygon if that can be, since its plane is the likeliest to keep them all together.
    ///
    /// `has_slab` tells whether the plane already holds marks that are not among these shapes.
    pub fn parted(&self, has_slab: bool) -> Option<[u32; 2]> {
        // A plane that holds marks has a slab, which may take a part of any mark beside it.
        let is_mark_on = |shape: &Grazer| shape.is_mark && shape.side == Side::On;
        let has_slab = has_slab || self.shapes.iter().any(is_mark_on);
        let side = |number: usize| match self.shapes[number] {
            shape if has_slab && shape.is_mark && shape.side != Side::On => Side::Both,
            shape => shape.side,
        };
        // Groups of one side each, with the polygons before the marks.
        let group = |&number: &usize| (self.shapes[number].is_mark, side(number) as u8);
        let mut all = SmallVec::<[usize; 16]>::from_iter(0..self.shapes.len());
        all.sort_by_key(group);
        let groups =
            SmallVec::<[&[usize]; 8]>::from_iter(all.chunk_by(|a, b| group(a) == group(b)));
        let mut stop_at_contact = |a, b| match self.search.lie_on_each_other(a, b) {
            true => ControlFlow::Break([a, b].map(|shape| self.shapes[shape].tag)),
            false => ControlFlow::Continue(()),
        };
        for (place, first) in groups.iter().enumerate() {
            for second in &groups[place..] {
                let stay_together =
                    side(first[0]) == side(second[0]) && side(first[0]) != Side::Both;
                if !stay_together
                    && let ControlFlow::Break(pair) = self
                        .search
                        .visit_pairs([first, second], &mut stop_at_contact)
                {
                    return Some(pair);
                }
            }
        }
        None
    }

    /// The least-squares plane of the shapes that are almost on the plane, if it holds more of them
    /// than the plane does, `needed` included.
    ///
    /// Rounding tilts each face of a flat wall differently, so no face's own plane holds them all.
    pub fn fitted_plane(&self, split: &SplitPlane, needed: Option<u32>) -> Option<Plane> {
        if self.shapes.len() < FEWEST_TO_FIT {
            return None;
        }
        let members = (0..self.shapes.len())
            .filter(|&shape| self.shapes[shape].reach <= FIT_REACH * split.tie_band);
        let is_held = |&shape: &usize| self.shapes[shape].side == Side::On;
        let held = members.clone().filter(is_held).count();
        if members.clone().count() < FEWEST_TO_FIT.max(held + 1) {
            return None;
        }
        let points = (members.clone()).flat_map(|it| self.search.shape(it).corners());
        let axis = split.axis();
        let (origin, count) = (points.clone().next()?, points.clone().count() as f64);
        let center = origin + points.clone().map(|point| point - origin).sum::<DVec3>() / count;
        let (mut squares, mut product, mut rises) = (DVec2::ZERO, 0.0, DVec2::ZERO);
        for point in points {
            let flat = flatten(point - center, axis);
            squares += flat * flat;
            product += flat.x * flat.y;
            rises += flat * split.plane.normal.dot(point - center);
        }
        let tilt = DVec2::new(
            rises.x * squares.y - rises.y * product,
            rises.y * squares.x - rises.x * product,
        ) / (squares.x * squares.y - product * product);
        let tilt = DVec3::AXES[(axis + 1) % 3] * tilt.x + DVec3::AXES[(axis + 2) % 3] * tilt.y;
        let plane = Plane::through(center, split.plane.normal - tilt)?;
        // Things in one line leave it free to turn about them, into a plane that nobody chose.
        if !split.is_shallow_to_face(plane.normal) {
            return None;
        }

        let holds = |&shape: &usize| {
            let shape = self.search.shape(shape);
            shape.span(&plane).reach() <= shape.tolerance.along(plane.normal)
        };
        let now_held = members.filter(holds);
        let keeps_needed =
            needed.is_none_or(|tag| now_held.clone().any(|it| self.shapes[it].tag == tag));
        (keeps_needed && now_held.count() > held).then_some(plane)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contact::ShapeRef;
    use crate::{Aabb, Precision};

    /// The plane that is fitted, from x = 0, to twelve points that rounding has scattered about it.
    fn fitted(z_of: impl Fn(f64) -> f64) -> Option<Plane> {
        let tolerance = Tolerance::of(&Aabb::around([DVec3::ZERO]), Precision::decimals(5));
        let split = SplitPlane::new(Plane::on_axis(0, 0.0), tolerance, Tolerance::default());
        let mut grazers = Grazers::default();
        for number in 0..12 {
            let step = f64::from(number % 3);
            let point = DVec3::new(3e-5 * step, number.into(), z_of(step));
            let side = if step == 0.0 { Side::On } else { Side::Front };
            let shape = ShapeRef {
                corners: &[point],
                tolerance,
                plane: None,
            };
            grazers.push(&split, number, side, shape);
        }
        grazers.fitted_plane(&split, None)
    }

    #[test]
    fn a_fit_corrects_a_tilt_but_does_not_turn_about_things_in_line() {
        assert!(fitted(|step| step).is_some());
        assert_eq!(fitted(|step| 1e-5 * step), None);
    }

    /// Comparing each with each would take 10¹⁰ steps.
    #[test]
    fn shapes_that_stay_together_are_not_compared() {
        let tolerance = Tolerance::of(&Aabb::around([DVec3::ONE]), Precision::Single);
        let split = SplitPlane::new(Plane::on_axis(2, 0.0), tolerance, Tolerance::default());
        let mut grazers = Grazers::default();
        for tag in 0..200_000 {
            let (side, slope) = [(Side::On, 0.0), (Side::Front, 0.01)][tag as usize % 2];
            let corners = [DVec3::ZERO, DVec3::new(1.0, 0.0, slope), DVec3::Y];
            let plane = Plane::of_polygon(corners.into_iter());
            let shape = ShapeRef {
                corners: &corners,
                tolerance,
                plane,
            };
            grazers.push(&split, tag, side, shape);
        }
        grazers.settle(&split, tolerance);
        assert_eq!(grazers.parted(false), None);
    }

    #[test]
    fn a_parted_pair_has_a_polygon_in_it_if_any_has() {
        let at = |x: f64, y: f64| DVec3::new(x, y, 1e-5 * x);
        let face = [at(-1.0, -1.0), at(1.0, -1.0), at(0.0, 1.0)];
        let line = [at(-0.3, 0.0), at(0.3, 0.0)];
        let tolerance = Tolerance::of(&Aabb::around(face), Precision::decimals(6));
        let split = SplitPlane::new(Plane::on_axis(2, 0.0), tolerance, Tolerance::default());
        let plane = Plane::of_polygon(face.into_iter()).unwrap();
        let parted = |shapes: &[&[DVec3]]| {
            let mut grazers = Grazers::default();
            for (tag, &corners) in (0..).zip(shapes) {
                let (side, plane) = (Side::Both, (corners.len() > 2).then_some(plane));
                let shape = ShapeRef {
                    corners,
                    tolerance,
                    plane,
                };
                grazers.push(&split, tag, side, shape);
            }
            grazers.parted(false).map(|[a, b]| [a.min(b), a.max(b)])
        };
        assert_eq!(parted(&[&line, &line]), Some([0, 1]));
        assert_eq!(parted(&[&face, &line, &line]), Some([0, 1]));
        let elsewhere = face.map(|corner| corner + 5.0 * DVec3::Y);
        assert_eq!(parted(&[&elsewhere, &line, &line]), Some([1, 2]));
    }
}
