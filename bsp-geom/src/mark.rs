//! Planes for segments and points, which have none of their own.
//!
//! An eye in a splitting plane sees what lies in that plane edge-on, in no useful order. People
//! line their views up with their data, so these planes are put where no data or view would be: at
//! irrational fractions and angles.

use glam::DVec3;

use crate::convex_shape::ConvexShape;
use crate::position::unit;
use crate::split::{Side, Span};
use crate::{Aabb, Kind, Plane, Tolerance};

const ODD_DIRECTIONS: [DVec3; 2] = [
    DVec3::new(
        0.549_700_477_901_970_3,
        0.671_043_606_703_789_2,
        0.819_172_513_396_164_5,
    ),
    DVec3::new(
        -0.754_877_666_246_692_7,
        0.569_840_290_998_053_2,
        0.139_680_581_996_106_5,
    ),
];

/// This many of the segments that meet at a point are compared with the rest, which keeps the work linear.
const TRIED_AT_A_JUNCTION: usize = 16;

/// A segment or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// Its ends, which are equal for a point.
    pub ends: [DVec3; 2],
    /// Whether it is a point. A transform may round a segment's ends together too.
    pub is_point: bool,
    /// The tolerance of its source.
    pub tolerance: Tolerance,
}

/// How to put a set of [`Mark`]s in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkSplit {
    /// Split them by this plane. They do not all lie on it.
    Plane(Plane),
    /// The points coincide and every segment touches them, so the points go after the segments.
    Junction,
    /// They coincide where they overlap, and are drawn as given. They lie on this plane.
    Coincident(Plane),
}

impl Mark {
    /// The fraction of a gap at which to put a plane, so that it meets no regular grid.
    pub const ODD_FRACTION: f64 = 0.437_016_024_448_821;

    /// The mark that a segment or a point is.
    #[inline]
    pub fn of(shape: impl ConvexShape) -> Self {
        Self {
            ends: shape.ends(),
            is_point: shape.kind() == Kind::Point,
            tolerance: shape.tolerance(),
        }
    }

    /// A plane that holds it, at an angle that is odd among things with these bounds.
    ///
    /// The angle follows the bounds' proportions, so that it stays odd when an axis is scaled.
    pub fn plane(&self, among: &Aabb) -> Plane {
        let [start, end] = self.ends;
        let (size, own) = (among.size(), self.tolerance.per_axis());
        let is_flat = size.cmple(4.0 * own);
        // The angle is taken where each axis has the same tolerance. Otherwise the plane would get a wide
        // margin from an axis that is short but coarsely rounded.
        let grain = (Tolerance::of_size(among) + self.tolerance).per_axis();
        let coarsest = grain.max_element();
        let scale = DVec3::select(is_flat, DVec3::ONE, grain / coarsest);
        let along = unit((end - start) / scale).unwrap_or(DVec3::X);
        let [a, b] = ODD_DIRECTIONS.map(|odd| odd.cross(along));
        let odd = if a.length_squared() > b.length_squared() {
            a
        } else {
            b
        };
        let normal = if self.is_point {
            ODD_DIRECTIONS[0]
        } else {
            odd
        };
        let normal = unit(normal / scale).unwrap_or(DVec3::X);
        Plane {
            normal,
            offset: normal.dot(start),
        }
    }

    /// Whether `point`, which has the given tolerance, lies on it.
    pub fn touches(&self, point: DVec3, tolerance: Tolerance) -> bool {
        let margin = (self.tolerance + tolerance).per_axis();
        let along = self.ends[1] - self.ends[0];
        let beside = |axis: DVec3| {
            let normal = along.cross(axis);
            normal.dot(point - self.ends[0]).abs() <= margin.dot(normal.abs())
        };
        Aabb::around(self.ends)
            .grown(margin)
            .overlaps(&Aabb::around([point]))
            && DVec3::AXES.into_iter().all(beside)
    }

    /// Whether it shares a point with another mark, within the tolerance of both.
    pub fn meets(&self, other: &Self) -> bool {
        let margin = self.tolerance + other.tolerance;
        let [own, others] = [self, other].map(|mark| mark.ends[1] - mark.ends[0]);
        let across = own.cross(others);
        // Two convex shapes are apart only if some plane along them parts them.
        let along_each = DVec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, axis.cross(own), axis.cross(others)]);
        along_each.chain([across]).all(|normal| {
            let plane = Plane {
                normal,
                offset: normal.dot(self.ends[0]),
            };
            let [a, b] = [self, other].map(|mark| Span::of_points(mark.ends, &plane));
            (a.min - b.max).max(b.min - a.max) <= margin.along(normal)
        })
    }

    fn side(&self, plane: &Plane) -> Side {
        Span::of_points(self.ends, plane).side(self.tolerance.along(plane.normal))
    }

    /// Whether it is a segment that is nearly on a plane, but not on it.
    fn grazes(&self, plane: &Plane) -> bool {
        let reach = Span::of_points(self.ends, plane).reach();
        let margin = self.tolerance.along(plane.normal);
        !self.is_point && margin < reach && reach <= Tolerance::NEARLY * margin
    }

    /// Decides the next step in ordering some marks. Following the steps always ends.
    ///
    /// Points are parted from each other first, and then from the segments that do not touch them,
    /// so that a point is drawn after every segment that it lies on. The search for a segment that
    /// gives its plane starts at the mark `first`: pass a number that changes from step to step.
    ///
    /// # Panics
    /// If there are no marks.
    pub fn split(marks: &[Self], first: usize) -> MarkSplit {
        let points = marks.iter().filter(|mark| mark.is_point);
        if let Some(plane) = between_points(points.clone()) {
            return MarkSplit::Plane(plane);
        }
        let bounds = Aabb::around(marks.iter().flat_map(|mark| mark.ends));
        let point = points.clone().next();
        let (early, late) = marks.split_at(first % marks.len());
        let segments = late.iter().chain(early).filter(|mark| !mark.is_point);
        // A segment's plane will do if it really holds the segment, and the segment does not touch the point.
        let is_free = |segment: &&Self| {
            point.is_none_or(|point| !segment.touches(point.ends[0], point.tolerance))
                && segment.side(&segment.plane(&bounds)) == Side::On
        };
        // A junction draws its point after all of its segments, each whole. If one of them nearly runs
        // along another, they may have to be cut against each other, so they are divided first.
        let is_grazed = |segment: &&Self| {
            let plane = segment.plane(&bounds);
            segment.side(&plane) == Side::On && marks.iter().any(|mark| mark.grazes(&plane))
        };
        let grazed = || segments.clone().take(TRIED_AT_A_JUNCTION).find(is_grazed);
        let Some(segment) = segments.clone().find(is_free).or_else(grazed) else {
            let is_junction = point.is_some() && segments.clone().count() > 1;
            let coincident =
                MarkSplit::Coincident(segments.clone().next().unwrap_or(&marks[0]).plane(&bounds));
            return if is_junction {
                MarkSplit::Junction
            } else {
                coincident
            };
        };
        let plane = segment.plane(&bounds);
        if marks.iter().any(|mark| mark.side(&plane) != Side::On) {
            return MarkSplit::Plane(plane);
        }
        // All are on one line. Seen end-on, those that do not overlap still go by depth.
        let across = Plane::through(segment.ends[0], segment.ends[1] - segment.ends[0]);
        let between = across.and_then(|across| between(marks.iter(), across.normal));
        between.map_or(MarkSplit::Coincident(plane), MarkSplit::Plane)
    }
}

/// An axis plane with points on both sides, unless they all coincide.
fn between_points<'a>(points: impl Iterator<Item = &'a Mark> + Clone) -> Option<Plane> {
    let size = Aabb::around(points.clone().map(|point| point.ends[0])).size();
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
    axes.into_iter()
        .find_map(|axis| between(points.clone(), DVec3::AXES[axis]))
}

/// A plane with this normal that has whole marks on both sides, if there is one.
fn between<'a>(marks: impl Iterator<Item = &'a Mark> + Clone, normal: DVec3) -> Option<Plane> {
    let mut plane = Plane {
        normal,
        offset: 0.0,
    };
    // The gap runs from the first place that a mark is behind to the last that one is in front of.
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for mark in marks.clone() {
        let span = Span::of_points(mark.ends, &plane);
        let margin = mark.tolerance.along(normal);
        low = low.min((span.max - margin).max(span.min + margin));
        high = high.max((span.min + margin).min(span.max - margin));
    }
    plane.offset = low + (high - low) * Mark::ODD_FRACTION;
    let has = |side| marks.clone().any(|mark| mark.side(&plane) == side);
    (has(Side::Back) && has(Side::Front)).then_some(plane)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Precision;

    #[test]
    fn segments_at_a_point_are_a_junction_unless_one_grazes_the_other_s_plane() {
        let tolerance = Tolerance::of(&Aabb::around([DVec3::ZERO, DVec3::ONE]), Precision::Single);
        let from_origin = |end: DVec3| Mark {
            ends: [DVec3::ZERO, end],
            is_point: end == DVec3::ZERO,
            tolerance,
        };
        let split = |gap: f64| {
            let ends = [DVec3::ONE, DVec3::ONE + DVec3::Y * gap, DVec3::ZERO];
            Mark::split(&ends.map(from_origin), 0)
        };
        assert!(matches!(split(0.1), MarkSplit::Junction));
        assert!(matches!(split(3e-6), MarkSplit::Plane(_)));
    }
}
