//! The one rule for what lies on what.
//!
//! Two shapes *lie on* each other if they overlap, and are within their two tolerances of each other
//! wherever they do. They are then drawn in the order of their input, whatever their depths.
//!
//! [`ShapeRef::lies_on`] applies the rule to whole shapes, and [`RayDepth::covers`] along one ray.

use glam::{DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::convex_shape::ConvexShape;
use crate::mark::Mark;
use crate::plane::area_vector;
use crate::split::Span;
use crate::{Plane, Tolerance};

/// A convex polygon, a segment or a point, which may have been cut from a larger one.
#[derive(Clone, Copy, Debug)]
pub struct ShapeRef<'a> {
    /// In order around it.
    pub corners: &'a [DVec3],
    /// That of its source.
    pub tolerance: Tolerance,
    /// That of its source, if it is a polygon.
    pub plane: Option<Plane>,
}

impl ConvexShape for ShapeRef<'_> {
    fn corners(self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.corners.iter().copied()
    }

    fn tolerance(self) -> Tolerance {
        self.tolerance
    }

    fn plane(self) -> Option<Plane> {
        self.plane
    }
}

impl ShapeRef<'_> {
    /// Whether the two lie on each other. `direction` is any from which a polygon among them is
    /// seen well.
    pub fn lies_on(&self, other: &Self, direction: DVec3) -> bool {
        let (lower, upper) = if self.kind() <= other.kind() {
            (self, other)
        } else {
            (other, self)
        };
        let tolerance = lower.tolerance + upper.tolerance;
        let Some(plane) = lower.plane else {
            return marks_overlap(lower.corners, upper.corners, tolerance);
        };
        let over = lower.part_over(upper, direction);
        !over.is_empty() && Span::of_points(over, &plane).reach() <= tolerance.along(plane.normal)
    }

    /// Whether some of `other` is inside this polygon by more than their two tolerances, as seen
    /// along `direction`.
    pub fn overlaps(&self, other: &Self, direction: DVec3) -> bool {
        !self.part_over(other, direction).is_empty()
    }

    /// The part of `other` that it [`overlaps`](Self::overlaps).
    fn part_over(&self, other: &Self, direction: DVec3) -> SmallVec<[DVec3; 8]> {
        let (ring, tolerance) = (self.corners, self.tolerance + other.tolerance);
        let up = direction * area_vector(ring.iter().copied()).dot(direction).signum();
        // An edge as short as the tolerance may point anywhere. This is the most that `inwards` is then.
        let (reach, margin) = (up.abs(), tolerance.per_axis());
        let too_short = reach.yzx() * margin.zxy() + reach.zxy() * margin.yzx();
        let starts = ring.last().into_iter().chain(ring);
        let depths = starts.zip(ring).filter_map(|(&from, &to)| {
            let inwards = up.cross(to - from);
            let depth = move |point: DVec3| inwards.dot(point - from) - tolerance.along(inwards);
            (!inwards.abs().cmple(too_short).all()).then_some(depth)
        });
        // Most pairs are neighbours, and one edge shows that nothing is left.
        if (depths.clone()).any(|depth| other.corners.iter().all(|&corner| depth(corner) <= 0.0)) {
            return SmallVec::new();
        }
        depths.fold(SmallVec::from_slice(other.corners), |part, depth| {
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
}

/// Whether two marks share more than an end of a segment. If one is a point, it is `upper`.
fn marks_overlap(lower: &[DVec3], upper: &[DVec3], tolerance: Tolerance) -> bool {
    let touches = |ends: &[DVec3], point: DVec3| {
        let mark = Mark {
            ends: [ends[0], ends[ends.len() - 1]],
            is_point: ends.len() == 1,
            tolerance,
        };
        mark.touches(point, Tolerance::default())
    };
    match (lower, upper) {
        (&[start, end], &[point]) => {
            touches(lower, point) && !touches(&[start], point) && !touches(&[end], point)
        }
        (_, &[point]) => touches(lower, point),
        _ => {
            let on_lower = upper.iter().filter(|&&end| touches(lower, end));
            let mut shared = on_lower.chain(lower.iter().filter(|&&end| touches(upper, end)));
            (shared.next()).is_some_and(|&first| shared.any(|&other| !touches(&[first], other)))
        }
    }
}

/// How far along a ray something is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RayDepth {
    /// It grows away from the eye.
    pub distance: f64,
    /// How much its tolerance may change that.
    pub margin: f64,
}

impl RayDepth {
    /// That of a polygon in `plane`, which a ray along `direction` meets at `distance`.
    pub fn of_polygon(
        distance: f64,
        direction: DVec3,
        plane: &Plane,
        tolerance: Tolerance,
    ) -> Self {
        let margin = tolerance.along(plane.normal) / plane.normal.dot(direction).abs();
        Self { distance, margin }
    }

    /// Whether it is drawn over `other`: it is nearer, or they lie on each other and it `is_later`
    /// in the input.
    pub fn covers(self, other: Self, is_later: bool) -> bool {
        let margin = self.margin + other.margin;
        if is_later {
            self.distance <= other.distance + margin
        } else {
            self.distance < other.distance - margin
        }
    }
}
