//! The camera that the options ask for, frame by frame.

use bsp_geom::Aabb;
use bsp_render_soft::{Camera, CameraError, Framing, Projection, Stage};
use glam::{DQuat, DVec3};

use crate::arguments::Arguments;
use crate::failure::{Failure, Result};

pub(crate) struct Rig {
    mount: Mount,
    /// The middle of the scene.
    center: DVec3,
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
        let center = if bounds.is_empty() {
            DVec3::ZERO
        } else {
            bounds.center()
        };
        let Some(name) = &view.camera else {
            let camera = fixed_camera(arguments, bounds, suggested).map_err(Failure::usage)?;
            let up = view.up.unwrap_or(DVec3::Y);
            return Ok(Self {
                mount: Mount::Fixed(camera, up.normalize()),
                center,
            });
        };
        let names: Vec<&str> = stage.camera_names().collect();
        let index = names.iter().position(|other| other == name);
        let index = index.or(name.parse().ok().filter(|&number| number < names.len()));
        let unknown =
            || Failure::usage(format_args!("there is no camera {name:?} among {names:?}"));
        Ok(Self {
            mount: Mount::Carried(index.ok_or_else(unknown)?),
            center,
        })
    }

    /// The middle of the scene.
    pub(crate) fn center(&self) -> DVec3 {
        self.center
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
            .dot(self.center - eye)
            .max(camera.target().distance(eye));
        Ok((moved(&camera, eye, eye + forward * distance, up)?, up))
    }
}

/// `suggested` is the model's own camera, which serves as far as the options leave it alone.
pub(crate) fn fixed_camera(
    arguments: &Arguments,
    bounds: Aabb,
    suggested: Option<Camera>,
) -> Result<Camera, CameraError> {
    let (view, size) = (&arguments.view, arguments.look.size);
    let up = view.up.unwrap_or(DVec3::Y);
    let mut framing = Framing::default()
        .eye(view.eye)
        .target(view.target)
        .up(up)
        .fov_degrees(view.fov)
        .orthographic(view.ortho)
        .orbit_axis((arguments.motion.orbit != 0.0).then_some(up));
    let suggested = suggested.filter(|_| view.view.is_none() && view.eye.or(view.up).is_none());
    if let Some(side) = view.view {
        let [direction, top] = side.axes(up.try_normalize().ok_or(CameraError::ZeroUp)?);
        framing =
            (framing.direction(direction).up(top)).orthographic(view.ortho || view.fov.is_none());
    } else if let Some(camera) = suggested {
        framing = framing.direction(camera.axes()[2]);
    }
    let camera = match suggested {
        Some(camera) if view.target.is_none() && view.fov.is_none() && !view.ortho => camera,
        _ => framing.camera(
            bounds,
            f64::from(size.pixels[0]) / f64::from(size.pixels[1]),
        )?,
    };
    let Some(scale) = view.scale else {
        return Ok(camera);
    };
    let height = size.paper()[1] / scale;
    Camera::new(
        camera.eye(),
        camera.target(),
        camera.axes()[1],
        Projection::Orthographic { height },
    )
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
