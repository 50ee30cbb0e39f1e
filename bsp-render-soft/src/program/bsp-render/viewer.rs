//! The live viewer.

use std::time::Instant;

use bsp_dynamic::Placement;
use bsp_render_soft::{
    Camera, CameraError, DebugView, Drawing, Painter, Projection, RasterOptions, Stage,
};
use glam::{DVec3, Vec2};
use minifb::{Key, KeyRepeat, MouseButton, MouseMode, Window, WindowOptions};

use crate::arguments::{Arguments, Containers};
use crate::failure::{Failure, Result, say};
use crate::output::raster_options;
use crate::rig::{Rig, orbited};
use crate::scene::{Inputs, stage_failure};

const KEYS: &str = "drag or arrows: orbit   wheel, + or -: zoom   space: pause   \
                    O: exact, point or centroid order   D: debug views   R: reset   Esc: quit";
const DEGREES_PER_PIXEL: f32 = 0.4;
const DEGREES_PER_KEY: f32 = 5.0;
const ZOOM_PER_STEP: f64 = 0.9;

#[derive(Clone, Copy, PartialEq)]
enum OrderMode {
    Exact,
    Point,
    Centroid,
}

/// All that the user steers. A picture is painted only when this has changed.
#[derive(Clone, Copy, PartialEq)]
struct Controls {
    time: f64,
    paused: bool,
    order: OrderMode,
    /// Degrees around the up axis, and above the starting place.
    turn: Vec2,
    zoom: f64,
    raster: RasterOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result {
    let raster = raster_options(arguments)?;
    let inputs = Inputs::load(arguments)?;
    let suggested = inputs.default_camera();
    let (mut stage, _) = inputs.stage(arguments)?;
    let rig = Rig::new(arguments, &stage, suggested)?;
    let options = WindowOptions {
        resize: true,
        ..WindowOptions::default()
    };
    let mut window = Window::new(
        "bsp-render",
        raster.width as usize,
        raster.height as usize,
        options,
    )
    .map_err(|error| {
        Failure::new(format_args!(
            "cannot open a window, which needs a display: {error}"
        ))
    })?;
    window.set_target_fps(60);
    say(KEYS);

    let order = if arguments.order.containers == Containers::Point {
        OrderMode::Point
    } else {
        OrderMode::Exact
    };
    let mut controls = Controls {
        time: arguments.motion.time,
        paused: false,
        order,
        turn: Vec2::ZERO,
        zoom: 1.0,
        raster,
    };
    let (mut drawing, mut painter, mut pixels) =
        (Drawing::default(), Painter::default(), Vec::new());
    let (mut shown, mut pointer, mut last_tick) = (None, None, Instant::now());
    while window.is_open() && !window.is_key_down(Key::Escape) && !window.is_key_down(Key::Q) {
        let start = Instant::now();
        let seconds = (start - std::mem::replace(&mut last_tick, start)).as_secs_f64();
        controls.steer(&window, &mut pointer, &mut stage);
        if !controls.paused {
            controls.time += if stage.duration() > 0.0 { seconds } else { 0.0 };
            controls.turn.x +=
                (arguments.motion.orbit * arguments.motion.fps * seconds % 360.0) as f32;
        }
        if shown.replace(controls) != Some(controls) {
            let failure = |error| stage_failure(error, arguments);
            stage.set_time(controls.time).map_err(failure)?;
            let (camera, axis) = rig.camera(&stage)?;
            let camera = controls.camera(&camera, axis)?;
            if controls.order == OrderMode::Centroid {
                stage.fill_by_centroid(camera.view(), &mut drawing);
            } else {
                stage
                    .order(camera.view())
                    .map_err(failure)?
                    .fill(&mut drawing);
            }
            let image = painter.paint(&drawing, &camera, &controls.raster)?;
            pixels.clear();
            pixels.extend(
                image
                    .pixels()
                    .iter()
                    .map(|&[r, g, b, _]| u32::from_be_bytes([0, r, g, b])),
            );
            window.set_title(&controls.title(drawing.len(), start.elapsed().as_secs_f64()));
        }
        window.update_with_buffer(
            &pixels,
            controls.raster.width as usize,
            controls.raster.height as usize,
        )?;
    }
    Ok(())
}

impl Controls {
    /// `pointer` is where the mouse was last, while its button is down.
    fn steer(&mut self, window: &Window, pointer: &mut Option<Vec2>, stage: &mut Stage) {
        let held = window
            .get_mouse_pos(MouseMode::Pass)
            .filter(|_| window.get_mouse_down(MouseButton::Left));
        let held = held.map(Vec2::from);
        if let (Some(from), Some(to)) = (std::mem::replace(pointer, held), held) {
            self.turn += (to - from) * Vec2::new(-DEGREES_PER_PIXEL, DEGREES_PER_PIXEL);
        }
        if let Some((_, steps)) = window.get_scroll_wheel().filter(|&(_, steps)| steps != 0.0) {
            self.zoom *= ZOOM_PER_STEP.powf(steps.signum().into());
        }
        for key in window.get_keys_pressed(KeyRepeat::Yes) {
            match key {
                Key::Left => self.turn.x += DEGREES_PER_KEY,
                Key::Right => self.turn.x -= DEGREES_PER_KEY,
                Key::Up => self.turn.y -= DEGREES_PER_KEY,
                Key::Down => self.turn.y += DEGREES_PER_KEY,
                Key::Equal | Key::NumPadPlus => self.zoom *= ZOOM_PER_STEP,
                Key::Minus | Key::NumPadMinus => self.zoom /= ZOOM_PER_STEP,
                Key::Space => self.paused = !self.paused,
                Key::R => (self.turn, self.zoom) = (Vec2::ZERO, 1.0),
                Key::D => self.raster.debug_view = next_debug_view(self.raster.debug_view),
                Key::O => {
                    self.order = self.order.next();
                    stage.set_placement(if self.order == OrderMode::Point {
                        Placement::Point
                    } else {
                        Placement::Exact
                    });
                }
                _ => {}
            }
        }
        self.zoom = self.zoom.clamp(1e-4, 1e4);
        let (width, height) = window.get_size();
        (self.raster.width, self.raster.height) = (width.max(1) as u32, height.max(1) as u32);
    }

    fn camera(&self, start: &Camera, axis: DVec3) -> Result<Camera, CameraError> {
        let raised = orbited(start, start.axes()[0], (-self.turn.y).into())?;
        let turned = orbited(&raised, axis, self.turn.x.into())?;
        let lens = match turned.projection() {
            Projection::Orthographic { height } => Projection::Orthographic {
                height: height * self.zoom,
            },
            perspective => perspective,
        };
        Camera::new(
            turned.target().lerp(turned.eye(), self.zoom),
            turned.target(),
            turned.axes()[1],
            lens,
        )
    }

    fn title(&self, fragments: usize, seconds: f64) -> String {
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
