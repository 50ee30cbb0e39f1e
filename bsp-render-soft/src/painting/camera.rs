//! Where a picture is taken from.

use bsp_geom::{Position, View};
use glam::DVec3;

/// The near plane's default distance, as a share of the target's. With no depth buffer it need only
/// keep clipped points off the eye, and the target may be far beyond what is close at hand.
const NEAR_SHARE: f64 = 1e-10;

/// How a camera maps the world onto its picture. The width follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays spread from the eye.
    Perspective {
        /// The angle from the picture's bottom edge to its top, between 0 and 180.
        fov_degrees: f64,
    },
    /// Rays run parallel, from the eye towards the target.
    Orthographic {
        /// The distance from the picture's bottom edge to its top, in world units.
        height: f64,
    },
}

/// Why some values do not describe a camera.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// A coordinate is NaN or infinite.
    #[error("the camera's eye, target and up direction must be finite")]
    NotFinite,
    /// There is no direction to look in.
    #[error("the camera's eye and target are the same point")]
    EyeAtTarget,
    /// The up direction has no length.
    #[error("the camera's up direction is zero")]
    ZeroUp,
    /// The field of view is out of range.
    #[error("the field of view must lie between 0 and 180 degrees, not {0}")]
    FieldOfView(f64),
    /// The orthographic height is out of range.
    #[error("the height of an orthographic view must be positive and finite, not {0}")]
    Height(f64),
    /// The near plane is out of range.
    #[error("the near plane must be at a finite distance, positive in perspective, not {0}")]
    Near(f64),
}

/// A valid camera: finite, with a direction and a field of view.
///
/// It holds no absolute length, so scaling or moving it with its scene leaves the picture the same.
/// There is no far plane. In perspective the near plane is at 10⁻¹⁰ of the target's
/// distance; an orthographic camera has none, and sees what is behind its eye too.
///
/// ```
/// use bsp_render_soft::{Camera, Projection};
///
/// let lens = Projection::Perspective { fov_degrees: 40.0 };
/// let camera = Camera::new([3.0, 2.0, 5.0], [0.0, 0.0, 0.0], [0.0, 1.0, 0.0], lens)?;
/// let center = camera.viewport(640, 480).project(camera.target()).unwrap();
/// assert!(center.position.distance([320.0, 240.0].into()) < 1e-9);
/// # Ok::<(), bsp_render_soft::CameraError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    eye: DVec3,
    target: DVec3,
    /// Right, up and forward.
    axes: [DVec3; 3],
    projection: Projection,
    near: f64,
    view: View,
}

impl Camera {
    /// Looks from `eye` at `target`. If `up` lies along the line of sight, an axis stands in for it.
    ///
    /// # Errors
    /// If a value is not finite or is out of range, or the eye is at the target.
    pub fn new(
        eye: impl Position,
        target: impl Position,
        up: impl Position,
        projection: Projection,
    ) -> Result<Self, CameraError> {
        let (eye, target, up) = (eye.to_dvec3(), target.to_dvec3(), up.to_dvec3());
        let sight = target - eye;
        if !(sight.length().is_finite() && up.is_finite()) {
            return Err(CameraError::NotFinite);
        }
        let forward = sight.try_normalize().ok_or(CameraError::EyeAtTarget)?;
        let up = up.try_normalize().ok_or(CameraError::ZeroUp)?;
        let right = [up, DVec3::Y, DVec3::Z * forward.y.signum()]
            .map(|up| forward.cross(up))
            .into_iter()
            .find(|right| right.length() > 1e-9)
            .map_or(DVec3::X, DVec3::normalize);
        let (view, near) = match projection {
            Projection::Perspective { fov_degrees: fov } if !(fov > 0.0 && fov < 180.0) => {
                return Err(CameraError::FieldOfView(fov));
            }
            Projection::Orthographic { height } if !(height > 0.0 && height.is_finite()) => {
                return Err(CameraError::Height(height));
            }
            Projection::Perspective { .. } => (View::eye(eye), sight.length() * NEAR_SHARE),
            Projection::Orthographic { .. } => (View::direction(sight), f64::NEG_INFINITY),
        };
        Ok(Self {
            eye,
            target,
            axes: [right, right.cross(forward), forward],
            projection,
            near,
            view: view.map_err(|_| CameraError::NotFinite)?,
        })
    }

    /// The same camera, blind to what is nearer than `near` along its line of sight.
    ///
    /// # Errors
    /// If `near` is not finite, or in perspective not positive.
    pub fn with_near(self, near: f64) -> Result<Self, CameraError> {
        let parallel = matches!(self.projection, Projection::Orthographic { .. });
        if near.is_finite() && (near > 0.0 || parallel) {
            Ok(Self { near, ..self })
        } else {
            Err(CameraError::Near(near))
        }
    }

    /// Where the camera stands.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The point in the middle of the picture.
    pub fn target(&self) -> DVec3 {
        self.target
    }

    /// Unit vectors to the picture's right, to its top, and along the line of sight.
    pub fn axes(&self) -> [DVec3; 3] {
        self.axes
    }

    /// The lens.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// The near plane's distance along the line of sight; minus infinity if there is none.
    pub fn near(&self) -> f64 {
        self.near
    }

    /// The view for which a tree or a scene must be ordered.
    pub fn view(&self) -> View {
        self.view
    }

    /// The direction, of any length, in which the camera sees `point`.
    pub(crate) fn sight_to(&self, point: DVec3) -> DVec3 {
        match self.projection {
            Projection::Perspective { .. } => point - self.eye,
            Projection::Orthographic { .. } => self.axes[2],
        }
    }
}

/// Half the picture's height at unit distance.
pub(crate) fn half_slope(fov_degrees: f64) -> f64 {
    (fov_degrees.to_radians() / 2.0).tan()
}
