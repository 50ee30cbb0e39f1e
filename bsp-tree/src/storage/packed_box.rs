//! Boxes in `f32`, and a quick test of many against one plane.

use bsp_geom::glam::{DVec3, Vec3};
use bsp_geom::internals::Vertex;
use bsp_geom::{Aabb, Plane};

/// What rounding to `f32` may add to a distance, as a share of the terms in it.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// A box as `f32` offsets from its tree's origin, rounded outwards.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackedBox {
    /// The least offset on each axis.
    pub min: Vec3,
    /// The greatest.
    pub max: Vec3,
}

impl PackedBox {
    /// The origin for boxes within some bounds.
    pub(crate) fn origin_for(bounds: &Aabb) -> DVec3 {
        if bounds.is_empty() {
            DVec3::ZERO
        } else {
            bounds.center()
        }
    }

    /// The packed form of `bounds`.
    #[inline]
    pub fn new(bounds: &Aabb, origin: DVec3) -> Self {
        Self::rounded_out(
            (bounds.min - origin).as_vec3(),
            (bounds.max - origin).as_vec3(),
        )
    }

    /// The box around a shape.
    #[inline(always)]
    pub fn around(ring: &[Vertex], origin: DVec3) -> Self {
        // Most have three corners or four, in no pattern that a branch could learn.
        let (mut min, mut max) = (ring[0].position, ring[0].position);
        for corner in 1..ring.len().max(4) {
            let position = ring[corner.min(ring.len() - 1)].position;
            (min, max) = (min.min(position), max.max(position));
        }
        Self::new(&Aabb { min, max }, origin)
    }

    #[inline]
    pub(crate) fn rounded_out(min: Vec3, max: Vec3) -> Self {
        Self {
            min: min - min.abs() * f32::EPSILON,
            max: max + max.abs() * f32::EPSILON,
        }
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The box in its tree's space.
    #[inline]
    pub fn unpack(&self, origin: DVec3) -> Aabb {
        Aabb {
            min: origin + self.min.as_dvec3(),
            max: origin + self.max.as_dvec3(),
        }
    }
}

/// Tells which boxes keep clear of a plane, whatever the rounding.
#[derive(Clone, Copy, Debug)]
pub struct BoxTest {
    normal: Vec3,
    /// These two are doubled, since a box's corners are summed and not averaged.
    offset: f32,
    margin: f32,
}

impl BoxTest {
    /// For boxes inside `within`, which must keep `reach` away as the plane measures distance.
    #[inline]
    pub fn new(plane: &Plane, reach: f64, within: &PackedBox, origin: DVec3) -> Self {
        let scale = (plane.normal.abs().element_sum() + f64::MIN_POSITIVE).recip();
        let (normal, offset) = (
            (plane.normal * scale).as_vec3(),
            (plane.distance(origin) * scale) as f32,
        );
        let magnitude = within.min.abs().max(within.max.abs());
        let rounding = ROUNDING * (normal.abs().dot(magnitude) + offset.abs()) + f32::MIN_POSITIVE;
        Self {
            normal,
            offset: 2.0 * offset,
            margin: 2.0 * ((reach * scale) as f32 + rounding),
        }
    }

    /// Whether a box is clear of the plane, and if so, whether it is in front.
    #[inline(always)]
    pub fn test(&self, PackedBox { min, max }: &PackedBox) -> (bool, bool) {
        let middle = self.normal.dot(*min + *max) + self.offset;
        let radius = self.normal.abs().dot(*max - *min) + self.margin;
        (middle.abs() > radius, middle >= 0.0)
    }

    /// Whether a box is clear of the plane.
    #[inline(always)]
    pub fn clears(&self, bounds: &PackedBox) -> bool {
        self.test(bounds).0
    }
}
