use glam::{DAffine3, DVec3};

use crate::position::{is_in_range, unit};
use crate::{Error, Plane, Position};

/// All that order depends on: an eye point (perspective) or a direction (orthographic).
///
/// A view is always finite.
///
/// ```
/// use bsp_geom::{Plane, View};
///
/// let floor = Plane::on_axis(1, 0.0);
/// assert!(View::eye([0.0, 2.0, 0.0])?.is_in_front_of(&floor));
/// assert!(!View::direction([0.0, 1.0, 0.0])?.is_in_front_of(&floor));
/// assert!(View::eye([f32::NAN, 0.0, 0.0]).is_err());
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    // The eye in homogeneous coordinates: an orthographic one is at infinity, with `w` zero.
    xyz: DVec3,
    w: f64,
}

impl View {
    /// A perspective view from a point. Where the camera looks makes no difference to the order.
    ///
    /// # Errors
    /// [`Error::InvalidOrigin`].
    pub fn eye(eye: impl Position) -> Result<Self, Error> {
        let xyz = eye.to_dvec3();
        is_in_range(xyz)
            .then_some(Self { xyz, w: 1.0 })
            .ok_or(Error::InvalidOrigin)
    }

    /// An orthographic view, looking along `direction`.
    ///
    /// # Errors
    /// [`Error::InvalidDirection`].
    pub fn direction(direction: impl Position) -> Result<Self, Error> {
        let direction = unit(direction.to_dvec3()).ok_or(Error::InvalidDirection)?;
        Ok(Self {
            xyz: -direction,
            w: 0.0,
        })
    }

    /// The eye, unless the view is orthographic.
    #[inline]
    pub fn eye_point(&self) -> Option<DVec3> {
        (self.w != 0.0).then_some(self.xyz)
    }

    /// The direction of the ray that passes through `point`, not normalised.
    #[inline]
    pub fn ray_direction(&self, point: DVec3) -> DVec3 {
        point * self.w - self.xyz
    }

    /// The eye's signed distance from a plane. For an orthographic view it is the sine of the
    /// angle between them.
    #[inline]
    pub fn distance(&self, plane: &Plane) -> f64 {
        plane.normal.dot(self.xyz) - plane.offset * self.w
    }

    /// Whether the plane's front is the near side. An eye on the plane counts as in front.
    #[inline]
    pub fn is_in_front_of(&self, plane: &Plane) -> bool {
        self.distance(plane) >= 0.0
    }

    /// The most by which [`distance`](Self::distance) from a unit plane can differ between the two
    /// views, rounding included. It is infinite if only one of them is orthographic.
    #[inline]
    pub fn step_to(&self, other: &Self) -> f64 {
        if self.w != other.w {
            return f64::INFINITY;
        }
        let rounding = 16.0 * f64::EPSILON * (self.xyz.abs() + other.xyz.abs()).element_sum();
        self.xyz.distance(other.xyz) + rounding
    }

    /// A key that grows with distance along any one ray.
    #[inline]
    pub fn depth(&self, point: DVec3) -> f64 {
        match self.eye_point() {
            Some(eye) => point.distance_squared(eye),
            None => -point.dot(self.xyz),
        }
    }

    /// The same view in the space that an invertible transform maps to.
    #[inline]
    #[must_use]
    pub fn transformed(&self, affine: &DAffine3) -> Self {
        let xyz = affine.matrix3 * self.xyz + affine.translation * self.w;
        let xyz = if self.w == 0.0 {
            unit(xyz)
        } else {
            xyz.is_finite().then_some(xyz)
        };
        // Overflow needs an object so small that its order cannot be seen.
        Self {
            xyz: xyz.unwrap_or(self.xyz),
            w: self.w,
        }
    }
}
