//! A camera for a scene, from as much or as little as a user says about it.

use bsp_geom::Aabb;
use glam::{DQuat, DVec3};

use super::camera::{Camera, CameraError, Projection, half_slope};
use crate::setters::setters;

const FOV_DEGREES: f64 = 40.0;
/// How much of the picture's width or height a framed box takes.
const FRAMED_SHARE: f64 = 0.92;
/// From the front, a little to the right and above, where y is up.
const DIRECTION: DVec3 = DVec3::new(-0.45, -0.35, -1.0);

/// Choices about a camera. Those that are left open are made so that the whole scene shows.
///
/// ```
/// use bsp_geom::{Aabb, glam::DVec3};
/// use bsp_render_soft::Framing;
///
/// let scene = Aabb::around([DVec3::ZERO, DVec3::splat(2.0)]);
/// let camera = Framing::default().up(DVec3::Z).orthographic(true).camera(scene, 4.0 / 3.0)?;
/// assert_eq!(camera.target(), DVec3::ONE);
/// # Ok::<(), bsp_render_soft::CameraError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Framing {
    /// Where the camera stands. By default, just far enough away.
    pub eye: Option<DVec3>,
    /// What it looks at. By default, the scene's centre.
    pub target: Option<DVec3>,
    /// The way that it looks, where no `eye` decides that. By default it looks from the front, a
    /// little to the right and above.
    pub direction: Option<DVec3>,
    /// Along y by default.
    pub up: DVec3,
    /// The angle from the picture's bottom edge to its top, 40 by default. If it and `eye` are both
    /// given, an orthographic camera shows as much at the target as this angle would.
    pub fov_degrees: Option<f64>,
    /// Whether rays run parallel. Off by default.
    pub orthographic: bool,
    /// An axis through the target. The scene stays in the picture while the camera circles it.
    pub orbit_axis: Option<DVec3>,
}

impl Default for Framing {
    fn default() -> Self {
        Self {
            eye: None,
            target: None,
            direction: None,
            up: DVec3::Y,
            fov_degrees: None,
            orthographic: false,
            orbit_axis: None,
        }
    }
}

setters!(Framing {
    eye: impl Into<Option<DVec3>>,
    target: impl Into<Option<DVec3>>,
    direction: impl Into<Option<DVec3>>,
    up: DVec3,
    fov_degrees: impl Into<Option<f64>>,
    orthographic: bool,
    orbit_axis: impl Into<Option<DVec3>>,
});

impl Framing {
    /// The camera for a scene within `bounds`, and a picture `aspect` times as wide as it is high.
    ///
    /// # Errors
    /// As for [`Camera::new`].
    pub fn camera(&self, bounds: Aabb, aspect: f64) -> Result<Camera, CameraError> {
        let up = self.up.try_normalize().ok_or(CameraError::ZeroUp)?;
        let bounds = match bounds.is_empty() {
            true => Aabb::around([self.target.unwrap_or_default()]),
            false => bounds,
        };
        let target = self.target.unwrap_or(bounds.center());
        // An eye in the very middle of a room has nothing to aim at.
        let aimed = self
            .eye
            .filter(|&eye| eye != target || self.target.is_some());
        let direction = (aimed.map(|eye| target - eye).or(self.direction))
            .unwrap_or_else(|| DQuat::from_rotation_arc(DVec3::Y, up) * DIRECTION);
        let reach = (bounds.max - target).max(target - bounds.min);
        let fitted = self.fitted(Aabb::from_center(target, reach), direction, aspect)?;
        let Some(eye) = self.eye else {
            return Ok(fitted);
        };
        let target = aimed.map_or(eye + (target - fitted.eye()), |_| target);
        let lens = match self.fov_degrees {
            Some(fov) if self.orthographic => Projection::Orthographic {
                height: 2.0 * eye.distance(target) * half_slope(fov),
            },
            _ => fitted.projection(),
        };
        Camera::new(eye, target, self.up, lens)
    }

    /// Looks along `direction` from where `bounds` fits, all the way round any orbit.
    fn fitted(&self, bounds: Aabb, direction: DVec3, aspect: f64) -> Result<Camera, CameraError> {
        let lens = match self.orthographic {
            true => Projection::Orthographic { height: 1.0 },
            false => Projection::Perspective {
                fov_degrees: self.fov_degrees.unwrap_or(FOV_DEGREES),
            },
        };
        let first = fit(bounds, direction, self.up, lens, aspect)?;
        let Some(axis) = self.orbit_axis.and_then(DVec3::try_normalize) else {
            return Ok(first);
        };
        let distance = |camera: &Camera| camera.eye().distance(camera.target());
        let scope = |camera: &Camera| match camera.projection() {
            Projection::Orthographic { height } => height,
            Projection::Perspective { .. } => distance(camera),
        };
        let mut widest = first;
        // A box looks the same after half a turn.
        for degrees in (10..180).step_by(10).map(f64::from) {
            let turn = DQuat::from_axis_angle(axis, degrees.to_radians());
            let turned = fit(bounds, turn * direction, turn * self.up, lens, aspect)?;
            if scope(&turned) > scope(&widest) {
                widest = turned;
            }
        }
        let ([_, up, forward], target) = (first.axes(), first.target());
        Camera::new(
            target - forward * distance(&widest),
            target,
            up,
            widest.projection(),
        )
    }
}

/// Looks along `direction` at the centre of `bounds`, so that the box just fits a picture whose
/// width is `aspect` times its height. An orthographic projection's height is replaced.
/// A lone point is framed as if it had some size.
fn fit(
    bounds: Aabb,
    direction: DVec3,
    up: DVec3,
    projection: Projection,
    aspect: f64,
) -> Result<Camera, CameraError> {
    let axes = Camera::new(DVec3::ZERO, direction, up, projection)?.axes();
    let mut half = (bounds.max - bounds.min) / 2.0;
    let center = bounds.min + half;
    if half == DVec3::ZERO {
        half = DVec3::splat(center.length().max(1.0));
    }
    // For each corner: the half-height that it needs, and how far it stands towards the eye.
    let corners = (0..8).map(|bits| {
        let sign = DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        let [x, y, z] = axes.map(|axis| axis.dot(half * sign));
        ((x.abs() / aspect).max(y.abs()) / FRAMED_SHARE, -z)
    });
    let radius = half.length();
    let (distance, projection) = match projection {
        Projection::Perspective { fov_degrees } => {
            let slope = half_slope(fov_degrees);
            let distances = corners.map(|(reach, rise)| reach / slope + rise);
            (distances.fold(1.01 * radius, f64::max), projection)
        }
        Projection::Orthographic { .. } => {
            let reach = corners.fold(0.0, |most: f64, (reach, _)| most.max(reach));
            let height = 2.0 * if reach > 0.0 { reach } else { radius };
            (2.0 * radius, Projection::Orthographic { height })
        }
    };
    Camera::new(center - axes[2] * distance, center, axes[1], projection)
}
