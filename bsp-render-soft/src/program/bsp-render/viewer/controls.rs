//! What the user steers in the viewer, and the camera that comes of it.

use bsp_render_soft::{Camera, CameraError, DebugView, Projection, RasterOptions};
use glam::{DVec2, DVec3};
use minifb::Key;

use super::keyboard::Press;
use crate::measures::rounded;
use crate::rig::orbited;

const DEGREES_PER_PIXEL: f64 = 0.4;
/// An arrow key does what a drag of this many pixels would.
const PIXELS_PER_KEY: f64 = 12.5;
const ZOOM_PER_STEP: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OrderMode {
    Exact,
    Point,
    Centroid,
}

/// A picture is painted only when this has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Controls {
    pub(super) time: f64,
    pub(super) paused: bool,
    pub(super) order: OrderMode,
    /// Degrees around the up axis, and above the starting place.
    pub(super) turn: DVec2,
    zoom: f64,
    /// How far the target has been moved.
    pan: DVec3,
    pub(super) raster: RasterOptions,
}

impl Controls {
    pub(super) fn new(time: f64, order: OrderMode, raster: RasterOptions) -> Self {
        Self {
            time,
            paused: false,
            order,
            turn: DVec2::ZERO,
            zoom: 1.0,
            pan: DVec3::ZERO,
            raster,
        }
    }

    /// Follows the mouse over so many pixels, to the right and down. `camera` is the present one.
    pub(super) fn drag(&mut self, pixels: DVec2, pans: bool, camera: &Camera) {
        if pans {
            let ([right, up, _], step) = (
                camera.axes(),
                height_at_target(camera) / f64::from(self.raster.height),
            );
            self.pan += (up * pixels.y - right * pixels.x) * step;
        } else {
            self.turn += pixels * DVec2::new(-DEGREES_PER_PIXEL, DEGREES_PER_PIXEL);
        }
    }

    pub(super) fn zoom_in(&mut self, steps: f64) {
        self.zoom = (self.zoom * ZOOM_PER_STEP.powf(steps)).clamp(1e-4, 1e4);
    }

    pub(super) fn press(&mut self, press: Press, camera: &Camera) {
        let mut arrow = |way: DVec2| self.drag(way * PIXELS_PER_KEY, press.with_shift, camera);
        match press.key {
            Key::Left => arrow(DVec2::NEG_X),
            Key::Right => arrow(DVec2::X),
            Key::Up => arrow(DVec2::NEG_Y),
            Key::Down => arrow(DVec2::Y),
            Key::Equal | Key::NumPadPlus => self.zoom_in(1.0),
            Key::Minus | Key::NumPadMinus => self.zoom_in(-1.0),
            _ if press.is_repeat => {}
            Key::Space => self.paused = !self.paused,
            Key::R => (self.turn, self.zoom, self.pan) = (DVec2::ZERO, 1.0, DVec3::ZERO),
            Key::D => self.raster.debug_view = next_debug_view(self.raster.debug_view),
            Key::O => self.order = self.order.next(),
            _ => {}
        }
    }

    pub(super) fn camera(&self, start: &Camera, axis: DVec3) -> Result<Camera, CameraError> {
        let raised = orbited(start, start.axes()[0], -self.turn.y)?;
        let turned = orbited(&raised, axis, self.turn.x)?;
        let lens = match turned.projection() {
            Projection::Orthographic { height } => Projection::Orthographic {
                height: height * self.zoom,
            },
            perspective => perspective,
        };
        let eye = turned.target().lerp(turned.eye(), self.zoom);
        Camera::new(
            eye + self.pan,
            turned.target() + self.pan,
            turned.axes()[1],
            lens,
        )
    }

    /// The options that give a figure of what this camera shows.
    pub(super) fn as_options(&self, camera: &Camera, axis: DVec3) -> String {
        let distance = camera.eye().distance(camera.target());
        // Far from the origin, it takes more digits to tell the eye from the target.
        let reach = camera.eye().abs().max_element() / distance;
        let digits = 6 + reach.max(1.0).log10().min(11.0) as usize;
        let vector = |vector: DVec3, size: f64, digits| {
            let tidy = |it: f64| {
                if it.abs() < 1e-9 * size {
                    0.0
                } else {
                    rounded(it, digits)
                }
            };
            vector.to_array().map(|it| tidy(it).to_string()).join(",")
        };
        let [eye, target] = [camera.eye(), camera.target()].map(|it| vector(it, distance, digits));
        // The axis serves `--orbit` too, but would turn over a view from beyond a pole.
        let top = camera.axes()[1];
        let up = vector(if top.dot(axis) > 0.01 { axis } else { top }, 1.0, 6);
        let fov = rounded(
            2.0 * (height_at_target(camera) / distance / 2.0)
                .atan()
                .to_degrees(),
            6,
        );
        let RasterOptions { width, height, .. } = self.raster;
        let mut options =
            format!("--eye {eye} --target {target} --up {up} --fov {fov} --size {width}x{height}");
        if let Projection::Orthographic { .. } = camera.projection() {
            options += " --ortho";
        }
        if self.time != 0.0 {
            options += &format!(" --time {:.3} --loop", self.time);
        }
        options
    }

    pub(super) fn title(&self, fragments: usize, seconds: f64) -> String {
        let order = match self.order {
            OrderMode::Exact => "exact",
            OrderMode::Point => "point",
            OrderMode::Centroid => "centroid",
        };
        let paused = if self.paused { ", paused" } else { "" };
        format!(
            "bsp-render: {order} order, {fragments} fragments, {:.1} ms a frame{paused}",
            seconds * 1e3
        )
    }
}

/// How much of the world there is between the picture's bottom and its top.
fn height_at_target(camera: &Camera) -> f64 {
    match camera.projection() {
        Projection::Orthographic { height } => height,
        Projection::Perspective { fov_degrees } => {
            2.0 * camera.eye().distance(camera.target()) * (fov_degrees / 2.0).to_radians().tan()
        }
    }
}

impl OrderMode {
    fn next(self) -> Self {
        match self {
            Self::Exact => Self::Point,
            Self::Point => Self::Centroid,
            Self::Centroid => Self::Exact,
        }
    }
}

fn next_debug_view(view: Option<DebugView>) -> Option<DebugView> {
    match view {
        None => Some(DebugView::Fragments),
        Some(DebugView::Fragments) => Some(DebugView::Order),
        Some(DebugView::Order) => Some(DebugView::Cuts),
        Some(DebugView::Cuts) => Some(DebugView::Containers),
        Some(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use bsp_geom::Aabb;
    use clap::Parser;
    use glam::dvec3;
    use minifb::InputCallback;

    use super::*;
    use crate::arguments::Arguments;
    use crate::rig::fixed_camera;
    use crate::viewer::keyboard::Keyboard;

    const LENSES: [Projection; 2] = [
        Projection::Perspective { fov_degrees: 30.0 },
        Projection::Orthographic { height: 3.0 },
    ];

    fn controls() -> Controls {
        Controls::new(0.0, OrderMode::Exact, RasterOptions::new(300, 200))
    }

    fn camera(target: DVec3, lens: Projection) -> Camera {
        Camera::new(target + dvec3(1.0, 2.0, 5.0), target, DVec3::Y, lens).unwrap()
    }

    fn on_screen(camera: &Camera, point: DVec3) -> DVec2 {
        camera.viewport(300, 200).project(point).unwrap().position
    }

    /// The controls after these events, which all came within one frame.
    fn after(events: &[(Key, bool)]) -> Controls {
        let (mut keyboard, mut controls) = (Keyboard::default(), controls());
        for &(key, is_down) in events {
            keyboard.set_key_state(key, is_down);
        }
        for press in keyboard.take_presses() {
            controls.press(press, &camera(DVec3::ZERO, LENSES[0]));
        }
        controls
    }

    #[test]
    fn each_tap_counts_and_a_held_key_repeats_a_move_but_not_a_toggle() {
        assert_eq!(
            after(&[(Key::O, true), (Key::O, false)].repeat(2)).order,
            OrderMode::Centroid
        );
        assert_eq!(after(&[(Key::O, true); 5]).order, OrderMode::Point);
        assert!(after(&[(Key::Space, true); 2]).paused);
        assert_eq!(after(&[(Key::Left, true); 3]).turn.x, 15.0);
        let panned = after(&[
            (Key::LeftShift, true),
            (Key::Left, true),
            (Key::LeftShift, false),
        ]);
        assert!(panned.turn == DVec2::ZERO && panned.pan != DVec3::ZERO);
    }

    #[test]
    fn the_target_follows_the_mouse_when_panning() {
        for lens in LENSES {
            let (start, mut controls) = (camera(DVec3::ZERO, lens), controls());
            controls.zoom_in(3.0);
            controls.turn.x = 40.0;
            let before = controls.camera(&start, DVec3::Y).unwrap();
            controls.drag(DVec2::new(30.0, -20.0), true, &before);
            let found = on_screen(&controls.camera(&start, DVec3::Y).unwrap(), DVec3::ZERO);
            assert!(found.distance(DVec2::new(180.0, 80.0)) < 1e-9, "{found}");
        }
    }

    #[test]
    fn the_printed_options_give_the_same_view() {
        for (lens, target) in LENSES
            .into_iter()
            .zip([dvec3(-512_345.6, 5_412_345.7, 1.0), DVec3::ZERO])
        {
            let seen = camera(target, lens);
            let call = format!(
                "bsp-render a.obj {}",
                controls().as_options(&seen, DVec3::Y)
            );
            let arguments = Arguments::parse_from(call.split(' '));
            let made = fixed_camera(&arguments, Aabb::around([target]), None).unwrap();
            let point = target + DVec3::ONE;
            assert!(
                on_screen(&seen, point).distance(on_screen(&made, point)) < 0.01,
                "{call}"
            );
        }
    }
}
