//! Whether the input meant two things to coincide, judged from its coordinates and their rounding.

use glam::{DAffine3, DVec3};

use super::order::{JudgedFragment, JudgedOrder, area_vector, edges, magnitude, span};
use super::source::CheckedMesh;
use super::space::RADIUS;

/// Where two things only nearly coincide, a plane cuts them a little apart. So their order is
/// judged this far inside their fragments, in units of the bound.
const CLEARANCE: f64 = 16.0 * RADIUS;

/// Whether the fragment of lower dimension, or the smaller one, lies in the other's span, to the
/// last bits of its coordinates.
pub(super) fn coincide_exactly(a: &[DVec3], b: &[DVec3]) -> bool {
    let size = |corners: &[DVec3]| match *corners {
        [_] => (0, 0.0),
        [start, end] => (1, start.distance(end)),
        _ => (2, area_vector(corners).length()),
    };
    let (large, small) = if size(a) >= size(b) { (a, b) } else { (b, a) };
    let magnitude = magnitude(a.iter().chain(b).copied());
    let is_level = |normal: DVec3| {
        let (low, high) = span(small, large[0], normal);
        high.max(-low) <= 4.0 * f64::EPSILON * magnitude.dot(normal.abs())
    };
    match *large {
        [_] => DVec3::AXES.into_iter().all(is_level),
        [start, end] => (DVec3::AXES.iter()).all(|axis| is_level(axis.cross(end - start))),
        _ => is_level(area_vector(large)),
    }
}

/// How far a point is inside a fragment, as seen square on.
fn depth_inside(corners: &[DVec3], point: DVec3) -> f64 {
    match *corners {
        [_] => f64::INFINITY,
        [start, end] => point.distance(start).min(point.distance(end)),
        _ => {
            let normal = area_vector(corners);
            let inside = |(from, to): (DVec3, DVec3)| {
                let inwards = normal.cross(to - from).try_normalize()?;
                Some(inwards.dot(point - from))
            };
            edges(corners)
                .filter_map(inside)
                .fold(f64::INFINITY, f64::min)
        }
    }
}

pub(super) fn is_well_inside(fragment: JudgedFragment<'_>, point: DVec3) -> bool {
    depth_inside(fragment.corners, point) > CLEARANCE
}

/// The element that a fragment came from, in the checker's space.
pub(super) struct Original {
    corners: Vec<DVec3>,
    /// How far storing it may have moved each corner, along each of its mesh's axes.
    stored: [DVec3; 3],
    /// The same for storing its transform, which moves alike all that has that transform.
    moved: DVec3,
    transform: DAffine3,
}

impl Original {
    pub(super) fn of(fragment: JudgedFragment<'_>, order: &JudgedOrder<'_>) -> Option<Self> {
        let source @ CheckedMesh { transform, .. } = &order.sources[fragment.name.source.0];
        let middle = fragment.corners.iter().sum::<DVec3>() / fragment.corners.len() as f64;
        // The elements of a folded face are over each other, so the middle may be over several.
        let height = |corners: &[DVec3]| {
            let normal = area_vector(corners).normalize_or_zero();
            normal.dot(middle - corners[0]).abs()
        };
        let (corners, element) = (order.elements_of(fragment.name))
            .map(|element| (order.corners_of(fragment.name, element), element))
            .filter(|(corners, _)| depth_inside(corners, middle) >= 0.0)
            .min_by(|a, b| height(&a.0).total_cmp(&height(&b.0)))?;
        let (own, linear) = (magnitude(element.positions()), transform.affine().matrix3);
        let stored = |axis: usize| linear.col(axis) * element.precision().rounding(own[axis]);
        let moved = (linear.abs() * own + magnitude(source.world_corners(element)))
            .map(|along| transform.precision().rounding(along));
        Some(Self {
            corners,
            stored: [0, 1, 2].map(|axis| order.space.vector(stored(axis))),
            moved: order.space.vector(moved),
            transform: transform.affine(),
        })
    }

    /// How far rounding may have moved it from the other, along a direction.
    fn rounding_beside(&self, other: &Self, normal: DVec3) -> f64 {
        let stored: f64 = self
            .stored
            .iter()
            .map(|error| error.dot(normal).abs())
            .sum();
        stored + self.moved.dot(normal.abs()) * f64::from(self.transform != other.transform)
    }

    /// Whether one is a polygon, and only rounding parts the other from it wherever they overlap.
    pub(super) fn was_meant_to_lie_on(&self, other: &Self) -> bool {
        let (lower, upper) = if self.corners.len() > 2 {
            (self, other)
        } else {
            (other, self)
        };
        let Some(normal) = area_vector(&lower.corners).try_normalize() else {
            return false;
        };
        let mut over = upper.corners.clone();
        for (from, to) in edges(&lower.corners) {
            over = clip(&over, from, normal.cross(to - from));
        }
        let middle = lower.corners.iter().sum::<DVec3>() / lower.corners.len() as f64;
        let (low, high) = span(&over, middle, normal);
        !over.is_empty()
            && high.max(-low)
                <= lower.rounding_beside(upper, normal) + upper.rounding_beside(lower, normal)
            && (upper.corners.len() < 3 || lower.is_parallel_to(upper, normal))
    }

    /// Two polygons at an angle are close where they overlap only a little, without lying on each other.
    fn is_parallel_to(&self, other: &Self, normal: DVec3) -> bool {
        let hinge = normal.cross(area_vector(&other.corners).normalize_or_zero());
        let tilt = |polygon: &Self, other: &Self| {
            let (low, high) = span(&polygon.corners, polygon.corners[0], hinge);
            let area = area_vector(&polygon.corners).length() / 2.0;
            polygon.rounding_beside(other, normal) * (high - low) / area
        };
        hinge.length_squared() <= tilt(self, other) + tilt(other, self)
    }
}

/// The part of a convex shape that is on the side of `origin` that `inwards` points to.
fn clip(corners: &[DVec3], origin: DVec3, inwards: DVec3) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (from, to) in edges(corners) {
        let [before, after] = [from, to].map(|corner| inwards.dot(corner - origin));
        kept.extend((before >= 0.0).then_some(from));
        kept.extend((before * after < 0.0).then(|| from.lerp(to, before / (before - after))));
    }
    kept
}
