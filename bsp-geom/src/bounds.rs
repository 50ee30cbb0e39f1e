use glam::{DAffine3, DVec3};

use crate::Position;

/// An axis-aligned bounding box.
///
/// ```
/// let bounds = bsp_geom::Aabb::around([[0.0, 0.0, 0.0], [2.0, 4.0, -4.0]]);
/// assert_eq!(bounds.center().to_array(), [1.0, 2.0, -2.0]);
/// assert_eq!(bounds.diagonal(), 6.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The least coordinate on each axis.
    pub min: DVec3,
    /// The greatest coordinate on each axis.
    pub max: DVec3,
}

impl Aabb {
    /// Holds nothing, and is the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The smallest box that holds all the points.
    #[inline]
    pub fn around<P: Position>(points: impl IntoIterator<Item = P>) -> Self {
        let Self { mut min, mut max } = Self::EMPTY;
        for point in points {
            (min, max) = (min.min(point.to_dvec3()), max.max(point.to_dvec3()));
        }
        Self { min, max }
    }

    /// The box that reaches `half_size` from `center` along each axis.
    #[inline]
    pub fn from_center(center: DVec3, half_size: DVec3) -> Self {
        Self {
            min: center - half_size,
            max: center + half_size,
        }
    }

    /// Whether it holds no point at all. A flat box is not empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The space that both hold.
    #[inline]
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// The box with each face moved outwards by that axis's margin.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: DVec3) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// Whether they share a point. Touching counts.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        !self.intersection(other).is_empty()
    }

    /// The middle of a box that is not empty.
    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The edge lengths, which are zero for an empty box.
    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The distance between opposite corners.
    #[inline]
    pub fn diagonal(&self) -> f64 {
        self.size().length()
    }

    /// The smallest box around this one after a transform.
    #[inline]
    #[must_use]
    pub fn transformed(&self, affine: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let half_size = affine.matrix3.abs() * (self.size() * 0.5);
        Self::from_center(affine.transform_point3(self.center()), half_size)
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: DVec3,
    /// Its radius, which is zero for a point.
    pub radius: f64,
}

impl Sphere {
    /// The smallest sphere about the centre of the points' box that holds them all.
    pub fn around<P: Position>(points: impl Iterator<Item = P> + Clone) -> Self {
        Self::within(&Aabb::around(points.clone()), points)
    }

    /// The same, for points whose box is known.
    pub(crate) fn within<P: Position>(bounds: &Aabb, points: impl Iterator<Item = P>) -> Self {
        if bounds.is_empty() {
            return Self::default();
        }
        let center = bounds.center();
        let squared = points.map(|point| point.to_dvec3().distance_squared(center));
        Self {
            center,
            radius: squared
                .fold(0.0, |most, next| if next > most { next } else { most })
                .sqrt(),
        }
    }

    /// A sphere around this one after a transform: tight, unless the transform shears.
    #[must_use]
    pub fn transformed(&self, affine: &DAffine3) -> Self {
        // Gershgorin's bound on the largest eigenvalue of MᵀM.
        let gram = (affine.matrix3.transpose() * affine.matrix3).abs();
        let stretch = (gram * DVec3::ONE).max_element().sqrt();
        Self {
            center: affine.transform_point3(self.center),
            radius: self.radius * stretch,
        }
    }

    /// Whether they share a point. Touching counts.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        self.center.distance_squared(other.center) <= reach * reach
    }
}
