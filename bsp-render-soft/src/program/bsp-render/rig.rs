//! The camera that the options ask for, frame by frame.

use bsp_geom::Aabb;
use bsp_render_soft::{Camera, CameraError, Projection, Stage};
use glam::{DQuat, DVec3};

use crate::arguments::{Arguments, ViewArguments};
use crate::failure::{Failure, Result};

const FOV_DEGREES: f64 = 40.0;
/// From the front, a little to the right and above, where y is up.
const SIGHT: DVec3 = DVec3::new(-0.45, -0.35, -1.0);

pub(crate) struct Rig {
    mount: Mount,
    /// The middle of the scene.
    centre: DVec3,
}

enum Mount {
    /// A camera, and the direction of the axis that it orbits.
    Fixed(Camera, DVec3),
    /// A place among the stage's cameras.
    Carried(usize),
}

impl Rig {
    pub(crate) fn new(
        arguments: &Arguments,
        stage: &Stage,
        suggested: Option<Camera>,
    ) -> Result<Self> {
        let (view, bounds) = (&arguments.view, stage.bounds());
        let centre = if bounds.is_empty() {
            DVec3::ZERO
        } else {
            bounds.center()
        };
        let Some(name) = &view.camera else {
            let [width, height] = arguments.look.size.pixels.map(f64::from);
            let up = view.up.unwrap_or(DVec3::Y);
            let shot = Shot {
                view,
                bounds,
                centre,
                up,
                aspect: width / height,
                height: (view.scale)
                    .map(|scale| arguments.look.size.height_in_millimeters() / scale),
                orbits: arguments.motion.orbit != 0.0,
            };
            let camera = shot.camera(suggested).map_err(Failure::usage)?;
            return Ok(Self {
                mount: Mount::Fixed(camera, up.normalize()),
                centre,
            });
        };
        let names: Vec<&str> = stage.camera_names().collect();
        let index = names.iter().position(|other| other == name);
        let index = index.or(name.parse().ok().filter(|&number| number < names.len()));
        let unknown =
            || Failure::usage(format_args!("there is no camera {name:?} among {names:?}"));
        Ok(Self {
            mount: Mount::Carried(index.ok_or_else(unknown)?),
            centre,
        })
    }

    /// The middle of the scene.
    pub(crate) fn center(&self) -> DVec3 {
        self.centre
    }

    /// The camera at the stage's present time, and the direction of the axis that it orbits.
    pub(crate) fn camera(&self, stage: &Stage) -> Result<(Camera, DVec3)> {
        let index = match self.mount {
            Mount::Fixed(camera, axis) => return Ok((camera, axis)),
            Mount::Carried(index) => index,
        };
        let camera = stage
            .camera(index)
            .ok_or_else(|| Failure::new("the camera's node has a zero scale"))?;
        // A file's camera has a direction but no target, so it gets one abreast of the scene's middle.
        let ([_, up, forward], eye) = (camera.axes(), camera.eye());
        let distance = forward
            .dot(self.centre - eye)
            .max(camera.target().distance(eye));
        Ok((moved(&camera, eye, eye + forward * distance, up)?, up))
    }
}

/// The camera turned about its target.
pub(crate) fn orbited(camera: &Camera, axis: DVec3, degrees: f64) -> Result<Camera, CameraError> {
    if degrees == 0.0 {
        return Ok(*camera);
    }
    let (turn, target) = (
        DQuat::from_axis_angle(axis, degrees.to_radians()),
        camera.target(),
    );
    moved(
        camera,
        target + turn * (camera.eye() - target),
        target,
        turn * camera.axes()[1],
    )
}

/// The same lens and near plane, if it has one, in another place.
fn moved(camera: &Camera, eye: DVec3, target: DVec3, up: DVec3) -> Result<Camera, CameraError> {
    let moved = Camera::new(eye, target, up, camera.projection())?;
    if camera.near().is_finite() {
        moved.with_near(camera.near())
    } else {
        Ok(moved)
    }
}

/// What a fixed camera is worked out from.
struct Shot<'a> {
    view: &'a ViewArguments,
    bounds: Aabb,
    centre: DVec3,
    up: DVec3,
    aspect: f64,
    /// How many units the picture is high, if it is drawn to scale.
    height: Option<f64>,
    orbits: bool,
}

impl Shot<'_> {
    fn camera(&self, suggested: Option<Camera>) -> Result<Camera, CameraError> {
        let camera = self.unscaled(suggested)?;
        let Some(height) = self.height else {
            return Ok(camera);
        };
        let lens = Projection::Orthographic { height };
        Camera::new(camera.eye(), camera.target(), camera.axes()[1], lens)
    }

    fn unscaled(&self, suggested: Option<Camera>) -> Result<Camera, CameraError> {
        let ViewArguments {
            eye,
            target,
            up,
            fov,
            ortho,
            view,
            ..
        } = *self.view;
        let unit_up = self.up.try_normalize().ok_or(CameraError::ZeroUp)?;
        let suggested = suggested.filter(|_| eye.is_none() && up.is_none());
        let aim = target.unwrap_or(self.centre);
        if let Some(view) = view {
            let [sight, top] = view.axes(unit_up);
            let lens = match fov.filter(|_| !ortho) {
                Some(fov_degrees) => Projection::Perspective { fov_degrees },
                None => Projection::Orthographic { height: 1.0 },
            };
            return self.framing(aim, [sight, top], lens);
        }
        let sight = match (eye, suggested) {
            // An eye in the very middle of a room has nothing to aim at.
            (Some(eye), _) if eye != aim || target.is_some() => aim - eye,
            (_, Some(camera)) => camera.axes()[2],
            _ => DQuat::from_rotation_arc(DVec3::Y, unit_up) * SIGHT,
        };
        let perspective = Projection::Perspective {
            fov_degrees: fov.unwrap_or(FOV_DEGREES),
        };
        let lens = if ortho {
            Projection::Orthographic { height: 1.0 }
        } else {
            perspective
        };
        let framed = self.framing(aim, [sight, self.up], lens)?;
        let Some(eye) = eye else {
            return Ok(suggested
                .filter(|_| target.is_none() && fov.is_none() && !ortho)
                .unwrap_or(framed));
        };
        let aim = if eye == aim {
            eye + (aim - framed.eye())
        } else {
            aim
        };
        let lens = match fov {
            // It shows as much at the target as the perspective view would.
            Some(fov) if ortho => Projection::Orthographic {
                height: 2.0 * eye.distance(aim) * (fov.to_radians() / 2.0).tan(),
            },
            _ => framed.projection(),
        };
        Camera::new(eye, aim, self.up, lens)
    }

    /// Looks at `aim` from where the whole scene fits, all the way round if the camera orbits.
    fn framing(
        &self,
        aim: DVec3,
        [sight, top]: [DVec3; 2],
        lens: Projection,
    ) -> Result<Camera, CameraError> {
        let reach = if self.bounds.is_empty() {
            DVec3::ZERO
        } else {
            (self.bounds.max - aim).max(aim - self.bounds.min)
        };
        let bounds = Aabb::from_center(aim, reach);
        let scope = |camera: &Camera| match camera.projection() {
            Projection::Orthographic { height } => height,
            Projection::Perspective { .. } => camera.eye().distance(camera.target()),
        };
        let axis = self.up.normalize();
        let mut widest = Camera::framing(bounds, sight, top, lens, self.aspect)?;
        // A box looks the same after half a turn.
        for degrees in (10..180).step_by(10).filter(|_| self.orbits).map(f64::from) {
            let turn = DQuat::from_axis_angle(axis, degrees.to_radians());
            let camera = Camera::framing(bounds, turn * sight, turn * top, lens, self.aspect)?;
            if scope(&camera) > scope(&widest) {
                widest = orbited(&camera, axis, -degrees)?;
            }
        }
        Ok(widest)
    }
}
