//! The one rule for what lies on what.
//!
//! Two shapes *lie on* each other if they overlap, and are within their two tolerances of each other
//! wherever they do. **No splitting plane may put them in different parts**, since the one that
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

use std::ops::Range;

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};
use smallvec::SmallVec;

use crate::blade::Blade;
use crate::mark::Mark;
use crate::plane::area_vector;
use crate::sort::SharedSort;
use crate::split::{Side, Span};
use crate::{Aabb, Kind, Plane, Tolerance};

/// Up to this many shapes are compared each with each.
const FEW: usize = 12;
/// A plane is fitted to at least this many shapes, each within so many bands of the first guess.
const FEWEST_TO_FIT: usize = 8;
const FIT_REACH: f64 = 8.0;

/// A shape that is on a [`Blade`] or grazes it.
#[derive(Clone, Debug)]
pub struct Grazer {
    /// The caller's name for it.
    pub tag: u32,
    /// The part that it goes to.
    pub side: Side,
    kind: Kind,
    corners: Range<usize>,
    tolerance: Tolerance,
    /// That of its source, if it is a polygon.
    plane: Plane,
    span: Span,
    /// The range of its two coordinates along the blade, and of its two slopes. Shapes that lie on
    /// each other overlap in all four.
    low: DVec4,
    high: DVec4,
}

/// The shapes that a plane may part from each other.
#[derive(Clone, Debug, Default)]
pub struct Grazers {
    shapes: Vec<Grazer>,
    corners: Vec<DVec3>,
    /// Which of the shapes' four ranges they are in the order of, if any.
    sorted_by: Option<usize>,
}

/// The two coordinates other than `axis`.
#[inline(always)]
fn flatten(vector: DVec3, axis: usize) -> DVec2 {
    match axis {
        0 => vector.yz(),
        1 => vector.zx(),
        _ => vector.xy(),
    }
}

/// The vector whose other coordinates are `flat`, and which is zero along `axis`.
fn unflatten(flat: DVec2, axis: usize) -> DVec3 {
    DVec3::AXES[(axis + 1) % 3] * flat.x + DVec3::AXES[(axis + 2) % 3] * flat.y
}

impl Grazers {
    /// Forgets the shapes, and keeps the buffers.
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.corners.clear();
    }

    /// The shapes, in no particular order.
    pub fn shapes(&self) -> &[Grazer] {
        &self.shapes
    }

    /// Adds a shape that goes to `side`. Its `plane` counts only if it is a polygon.
    #[inline(always)]
    pub fn push(
        &mut self,
        blade: &Blade,
        (tag, side): (u32, Side),
        (tolerance, plane): (Tolerance, Plane),
        corners: impl Iterator<Item = DVec3> + Clone,
    ) {
        let (start, axis) = (self.corners.len(), blade.axis());
        self.corners.extend(corners.clone());
        let bounds = Aabb::around(corners.clone()).grown(tolerance.per_axis());
        let (min, max) = (flatten(bounds.min, axis), flatten(bounds.max, axis));
        // Moving its corners up or down by `lift` changes its slopes by at most `doubt`.
        let lift = tolerance.along(plane.normal) / plane.normal[axis].abs();
        let area = area_vector(corners.clone())[axis].abs() / 2.0;
        let doubt = DVec2::new(max.y - min.y, max.x - min.x) * (lift / area);
        let slope = flatten(plane.normal, axis) / plane.normal[axis];
        let (least, most) = match slope + doubt {
            most if most.is_finite() => (slope - doubt, most),
            _ => (DVec2::NEG_INFINITY, DVec2::INFINITY),
        };
        self.sorted_by = None;
        self.shapes.push(Grazer {
            tag,
            side,
            kind: Kind::with_corners(self.corners.len() - start),
            corners: start..self.corners.len(),
            tolerance,
            plane,
            span: Span::of_points(corners, &blade.plane),
            low: (min, least).into(),
            high: (max, most).into(),
        });
    }

    /// Puts on the plane each shape that lies on one that is there, if it is within their two
    /// tolerances of the plane. A polygon moves at most `allowance` more than its own tolerance.
    pub fn settle(&mut self, blade: &Blade, allowance: Tolerance) {
        let normal = blade.plane.normal;
        let may_follow = |guest: &Grazer, host: &Grazer| {
            let lent = match guest.kind {
                Kind::Polygon => host.tolerance.min(allowance),
                _ => host.tolerance,
            };
            (host.side == Side::On && guest.side != Side::On && host.kind <= guest.kind)
                && guest.span.reach() <= (guest.tolerance + lent).along(normal)
        };
        let is_close = |shape: &Grazer| shape.side != Side::On && shape.span.reach() <= blade.band;
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) && self.shapes.iter().any(is_close) {
            self.find_pair(|a, b, corners| {
                if (may_follow(a, b) || may_follow(b, a)) && lie_on_each_other(a, b, corners, blade)
                {
                    (a.side, b.side, has_moved) = (Side::On, Side::On, true);
                }
                false
            });
        }
    }

    /// The tags of two shapes that lie on each other and would not stay together, if there are any.
    /// One is a polygon if that can be, since its plane is the likeliest to keep them all together.
    ///
    /// `has_slab` tells whether the plane already holds marks that are not among these shapes.
    pub fn parted(&mut self, blade: &Blade, has_slab: bool) -> Option<[u32; 2]> {
        let is_mark_on = |shape: &Grazer| shape.kind != Kind::Polygon && shape.side == Side::On;
        // A plane that holds marks has a slab, which takes the marks beside it as well.
        let has_slab = has_slab || self.shapes.iter().any(is_mark_on);
        let is_parted = |a: &Grazer, b: &Grazer, corners: &[DVec3]| {
            let stay_together = match (a.side, b.side) {
                (Side::On, Side::On) => true,
                (Side::Back, Side::Back) | (Side::Front, Side::Front) => {
                    !has_slab || a.kind.max(b.kind) == Kind::Polygon
                }
                _ => false,
            };
            !stay_together && lie_on_each_other(a, b, corners, blade)
        };
        let is_polygon = |shape: &Grazer| shape.kind == Kind::Polygon;
        let (has_polygon, mut two_marks) = (self.shapes.iter().any(is_polygon), None);
        let preferred = self.find_pair(|a, b, corners| {
            if !has_polygon || is_polygon(a) || is_polygon(b) {
                return is_parted(a, b, corners);
            }
            two_marks = two_marks.or_else(|| is_parted(a, b, corners).then_some([a.tag, b.tag]));
            false
        });
        preferred.or(two_marks)
    }

    /// The first pair that overlaps in place and slope, and that `is_wanted`.
    fn find_pair(
        &mut self,
        mut is_wanted: impl FnMut(&mut Grazer, &mut Grazer, &[DVec3]) -> bool,
    ) -> Option<[u32; 2]> {
        let count = self.shapes.len();
        let key = (count > FEW).then(|| self.sorted_by.unwrap_or_else(|| self.sort_for_sweeping()));
        self.sorted_by = key;
        // Starting in the middle finds a pair there, and a plane beside it then divides evenly.
        for first in (count / 2..count).chain(0..count / 2) {
            let (a, later) = self.shapes[first..].split_first_mut()?;
            let end = key.map(|key| (key, a.high[key]));
            for b in later {
                if end.is_some_and(|(key, end)| b.low[key] > end) {
                    break;
                }
                let overlap = (a.low.cmple(b.high) & b.low.cmple(a.high)).all();
                if overlap && is_wanted(a, b, &self.corners) {
                    return Some([a.tag, b.tag]);
                }
            }
        }
        None
    }

    /// Sorts by the one of the four ranges in which the shapes overlap least, and returns its index.
    fn sort_for_sweeping(&mut self) -> usize {
        let (mut low, mut high, mut sum) = (DVec4::INFINITY, DVec4::NEG_INFINITY, DVec4::ZERO);
        for shape in &self.shapes {
            let middle = (shape.low + shape.high) / 2.0;
            (low, high) = (low.min(middle), high.max(middle));
            sum += shape.high - shape.low;
        }
        let spread = ((high - low) / sum).map(|spread| if spread > 0.0 { spread } else { 0.0 });
        let key = spread.max_position();
        (self.shapes)
            .shared_sort_by(|a, b| a.low[key].total_cmp(&b.low[key]).then(a.tag.cmp(&b.tag)));
        key
    }

    /// The least-squares plane of the shapes that are almost on the blade, if it holds more of them
    /// than the blade does, `needed` included.
    ///
    /// Rounding tilts each face of a flat wall differently, so no face's own plane holds them all.
    pub fn fitted_plane(&self, blade: &Blade, needed: Option<u32>) -> Option<Plane> {
        if self.shapes.len() < FEWEST_TO_FIT {
            return None;
        }
        let is_member = |shape: &&Grazer| shape.span.reach() <= FIT_REACH * blade.band;
        let members = self.shapes.iter().filter(is_member);
        let held = members
            .clone()
            .filter(|shape| shape.side == Side::On)
            .count();
        if members.clone().count() < FEWEST_TO_FIT.max(held + 1) {
            return None;
        }
        let ring = |shape: &Grazer| self.corners[shape.corners.clone()].iter().copied();
        let (points, axis) = (members.clone().flat_map(ring), blade.axis());
        let (origin, count) = (points.clone().next()?, points.clone().count() as f64);
        let center = origin + points.clone().map(|point| point - origin).sum::<DVec3>() / count;
        let (mut squares, mut product, mut rises) = (DVec2::ZERO, 0.0, DVec2::ZERO);
        for point in points {
            let flat = flatten(point - center, axis);
            squares += flat * flat;
            product += flat.x * flat.y;
            rises += flat * blade.plane.normal.dot(point - center);
        }
        let tilt = DVec2::new(
            rises.x * squares.y - rises.y * product,
            rises.y * squares.x - rises.x * product,
        ) / (squares.x * squares.y - product * product);
        let plane = Plane::through(center, blade.plane.normal - unflatten(tilt, axis))?;
        // Things in one line leave it free to turn about them, into a plane that nobody chose.
        if !blade.is_shallow_to_face(plane.normal) {
            return None;
        }

        let holds = |shape: &&Grazer| {
            Span::of_points(ring(shape), &plane).reach() <= shape.tolerance.along(plane.normal)
        };
        let now_held = members.filter(holds);
        let keeps_needed = needed.is_none_or(|tag| now_held.clone().any(|shape| shape.tag == tag));
        (keeps_needed && now_held.count() > held).then_some(plane)
    }
}

fn lie_on_each_other(a: &Grazer, b: &Grazer, corners: &[DVec3], blade: &Blade) -> bool {
    let (host, guest) = if a.kind <= b.kind { (a, b) } else { (b, a) };
    let [host_ring, guest_ring] = [host, guest].map(|shape| &corners[shape.corners.clone()]);
    let tolerance = host.tolerance + guest.tolerance;
    if host.kind != Kind::Polygon {
        return marks_overlap(host_ring, guest_ring, tolerance);
    }
    let over = part_over(host_ring, guest_ring, tolerance, blade.axis());
    !over.is_empty()
        && Span::of_points(over, &host.plane).reach() <= tolerance.along(host.plane.normal)
}

/// The part of `guest` that is over the inside of a polygon, as seen along an axis.
fn part_over(
    polygon: &[DVec3],
    guest: &[DVec3],
    tolerance: Tolerance,
    axis: usize,
) -> SmallVec<[DVec3; 8]> {
    let turn = area_vector(polygon.iter().copied())[axis].signum();
    let slack = flatten(tolerance.per_axis(), axis);
    let ends = |corner: usize| {
        (
            polygon[corner.wrapping_sub(1).min(polygon.len() - 1)],
            polygon[corner],
        )
    };
    let edges = (0..polygon.len())
        .map(ends)
        .map(|(from, to)| (from, flatten(to - from, axis)));
    // An edge as short as the tolerance may point anywhere.
    let depths = edges
        .filter(|(_, edge)| !edge.abs().cmple(slack).all())
        .map(|(from, edge)| {
            let inwards = edge.perp() * turn;
            move |point: DVec3| inwards.dot(flatten(point - from, axis)) - slack.dot(inwards.abs())
        });
    // Most pairs are neighbours, and one edge shows that nothing is left.
    if (depths.clone()).any(|depth| guest.iter().all(|&corner| depth(corner) <= 0.0)) {
        return SmallVec::new();
    }
    depths.fold(SmallVec::from_slice(guest), |part, depth| {
        let mut inside = SmallVec::new();
        for (&start, &end) in part.iter().zip(part.iter().cycle().skip(1)) {
            let (before, after) = (depth(start), depth(end));
            if before > 0.0 {
                inside.push(start);
            }
            if (before > 0.0) != (after > 0.0) {
                inside.push(start.lerp(end, before / (before - after)));
            }
        }
        inside
    })
}

/// Whether two marks share more than an end of a segment.
fn marks_overlap(host: &[DVec3], guest: &[DVec3], tolerance: Tolerance) -> bool {
    let touches = |ends: &[DVec3], point: DVec3| {
        let mark = Mark {
            ends: [ends[0], ends[ends.len() - 1]],
            is_point: ends.len() == 1,
            tolerance,
        };
        mark.touches(point, Tolerance::default())
    };
    match (host, guest) {
        (&[start, end], &[point]) => {
            touches(host, point) && !touches(&[start], point) && !touches(&[end], point)
        }
        (_, &[point]) => touches(host, point),
        _ => {
            let on_host = guest.iter().filter(|&&end| touches(host, end));
            let mut shared = on_host.chain(host.iter().filter(|&&end| touches(guest, end)));
            (shared.next()).is_some_and(|&first| shared.any(|&other| !touches(&[first], other)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Precision;

    /// The plane that is fitted, from x = 0, to twelve points that rounding has scattered about it.
    fn fitted(z_of: impl Fn(f64) -> f64) -> Option<Plane> {
        let tolerance = Tolerance::of(&Aabb::around([DVec3::ZERO]), Precision::decimals(5));
        let blade = Blade::new(Plane::on_axis(0, 0.0), tolerance, Tolerance::default());
        let mut grazers = Grazers::default();
        for number in 0..12 {
            let step = f64::from(number % 3);
            let point = DVec3::new(3e-5 * step, number.into(), z_of(step));
            let side = if step == 0.0 { Side::On } else { Side::Front };
            grazers.push(
                &blade,
                (number, side),
                (tolerance, blade.plane),
                [point].into_iter(),
            );
        }
        grazers.fitted_plane(&blade, None)
    }

    #[test]
    fn a_fit_corrects_a_tilt_but_does_not_turn_about_things_in_line() {
        assert!(fitted(|step| step).is_some());
        assert_eq!(fitted(|step| 1e-5 * step), None);
    }

    #[test]
    fn a_parted_pair_has_a_polygon_in_it_if_any_has() {
        let at = |x: f64, y: f64| DVec3::new(x, y, 1e-5 * x);
        let face = [at(-1.0, -1.0), at(1.0, -1.0), at(0.0, 1.0)];
        let line = [at(-0.3, 0.0), at(0.3, 0.0)];
        let tolerance = Tolerance::of(&Aabb::around(face), Precision::decimals(6));
        let blade = Blade::new(Plane::on_axis(2, 0.0), tolerance, Tolerance::default());
        let plane = Plane::of_polygon(face.into_iter()).unwrap();
        let parted = |shapes: &[&[DVec3]]| {
            let mut grazers = Grazers::default();
            for (tag, shape) in (0..).zip(shapes) {
                let corners = shape.iter().copied();
                grazers.push(&blade, (tag, Side::Both), (tolerance, plane), corners);
            }
            grazers.parted(&blade, false)
        };
        assert_eq!(parted(&[&line, &line]), Some([0, 1]));
        assert_eq!(parted(&[&face, &line, &line]), Some([0, 1]));
        let elsewhere = face.map(|corner| corner + 5.0 * DVec3::Y);
        assert_eq!(parted(&[&elsewhere, &line, &line]), Some([1, 2]));
    }
}
