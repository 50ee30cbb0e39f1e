//! The one tolerance policy. Every side test in the workspace takes its margin from here.

use std::ops::Add;

use glam::{DAffine3, DVec3};

use crate::plane::area_vector;
use crate::{Aabb, Precision};

/// Share of a primitive's size. It is the same for both precisions, because `f64` input has often
/// passed through `f32`.
const OF_SIZE: f64 = 1.0 / (1_u64 << 22) as f64;
/// Share of an `f64` coordinate: its rounding, and that of our own arithmetic.
const OF_DOUBLE: f64 = 1.0 / (1_u64 << 48) as f64;

/// Share of a mesh's tolerance: the rounding of `f64` at some thousands of times the mesh's size.
const OF_MESH_FOR_MARKS: f64 = 1.0 / (1_u64 << 16) as f64;

/// How far, along each axis, a primitive's corners may be from where their author meant them.
///
/// It is `2^-22 × size`, and twice the input's [rounding](Precision::rounding), which is at least
/// `2^-48 × magnitude`.
/// Both terms belong to the primitive, not the scene, so a far-off triangle does not blur close
/// layers. Both are per axis, so scaling an axis changes no decision.
///
/// A corner within tolerance of a plane is *on* it, and may end up on either side. A primitive that
/// rests on a polygon may use that polygon's tolerance as well as its own. So orders are exact for
/// a scene in which each corner has moved by at most two tolerances, and nothing is promised about
/// gaps smaller than that.
///
/// ```
/// use bsp_geom::{Aabb, Precision, Tolerance, glam::DVec3};
///
/// let tile = Aabb::around([[1000.0, 0.0, 0.0], [1001.0, 1.0, 0.0]]);
/// let tolerance = Tolerance::of(&tile, Precision::Single);
/// assert!(tolerance.along(DVec3::X) > 1e-4);
/// assert_eq!(tolerance.along(DVec3::Z), 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance(DVec3);

impl Tolerance {
    /// What is within this many tolerances of a small polygon's plane may be meant to lie in it:
    /// rounding tilts that plane, and the error grows with distance.
    pub(crate) const NEARLY: f64 = 4096.0;

    /// The tolerance of a primitive with these bounds, which also covers all primitives inside.
    #[inline]
    pub fn of(bounds: &Aabb, precision: Precision) -> Self {
        Self::of_size(bounds) + Self::of_rounding(bounds, precision)
    }

    /// The part that comes from the size of `bounds`.
    #[inline]
    pub(crate) fn of_size(bounds: &Aabb) -> Self {
        Self(bounds.size() * OF_SIZE)
    }

    /// The share of [`of`](Self::of) that comes from rounding coordinates as large as those in `bounds`.
    #[inline]
    pub fn of_rounding(bounds: &Aabb, precision: Precision) -> Self {
        let magnitude = (-bounds.min).max(bounds.max).max(DVec3::ZERO);
        let (least, share) = precision.error_terms();
        Self((magnitude * (2.0 * share).max(OF_DOUBLE)).max(DVec3::splat(2.0 * least)))
    }

    /// The margin for distances from a plane with this normal.
    #[inline]
    pub fn along(&self, normal: DVec3) -> f64 {
        self.0.dot(normal.abs())
    }

    /// The margin for cutting a polygon or segment that is not on the plane: at most
    /// [`along`](Self::along), and less the more nearly the two are parallel.
    ///
    /// At a shallow angle, a corner within tolerance of the plane may be far from where the plane
    /// crosses. Cutting there would part the shape from others that lie on it. So this allows only
    /// for movement within the shape.
    pub(crate) fn for_cutting(
        &self,
        normal: DVec3,
        mut corners: impl ExactSizeIterator<Item = DVec3>,
    ) -> f64 {
        let within = if corners.len() > 2 {
            // Adding a multiple of the polygon's own normal to `normal` changes no distance along the polygon.
            // The multiple that gives the least margin is one of the three that make a component zero.
            let own = area_vector(corners);
            let left = (normal / own)
                .to_array()
                .map(|share| self.along(normal - own * share));
            left.into_iter().fold(f64::INFINITY, f64::min)
        } else {
            let edge = corners
                .next()
                .zip(corners.next())
                .map_or(DVec3::ZERO, |(a, b)| b - a);
            let shares = (self.0 / edge.abs()).to_array();
            shares.into_iter().fold(f64::INFINITY, f64::min) * normal.dot(edge).abs()
        };
        // An axis that the shape has no part in gave NaN, which `min` passes over.
        (2.0 * within).min(self.along(normal))
    }

    /// The margins along x, y and z.
    #[inline]
    pub fn per_axis(&self) -> DVec3 {
        self.0
    }

    /// What our own arithmetic may add to the distances of things within these bounds.
    #[inline]
    pub fn of_arithmetic(bounds: &Aabb) -> Self {
        Self::of_rounding(bounds, Precision::Double)
    }

    /// A tolerance that covers both.
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// A tolerance that both cover.
    #[inline]
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// A tolerance that covers this one after a transform.
    #[inline]
    #[must_use]
    pub fn transformed(&self, affine: &DAffine3) -> Self {
        Self(affine.matrix3.abs() * self.0)
    }
}

impl Add for Tolerance {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The rounding in planes that were computed from things of this tolerance. A point at the origin has no
/// tolerance of its own, and needs this much to be on such a plane.
#[inline]
pub fn plane_rounding(of_things: Tolerance) -> Tolerance {
    Tolerance(of_things.0 * (4.0 * OF_DOUBLE / OF_SIZE))
}

/// The least tolerance of a segment or point, in a mesh of this tolerance. Two marks that are any closer
/// could be rounded into line when the mesh is moved, so no plane may be put between them.
#[inline]
pub fn least_for_marks(of_mesh: Tolerance) -> Tolerance {
    Tolerance(of_mesh.0 * OF_MESH_FOR_MARKS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_for_cutting_shrinks_at_a_shallow_angle() {
        let ends = [DVec3::new(0.0, 0.0, 1.0), DVec3::new(1.0, 0.0, 1.001)];
        let tolerance = Tolerance::of(&Aabb::around(ends), Precision::Single);
        let margin = |normal| tolerance.for_cutting(normal, ends.into_iter());
        assert_eq!(margin(DVec3::X), tolerance.along(DVec3::X));
        assert!(margin(DVec3::Z) < tolerance.along(DVec3::Z) / 100.0);
    }
}
