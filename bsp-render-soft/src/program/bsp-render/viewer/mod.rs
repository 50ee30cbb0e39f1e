//! The live viewer.

mod controls;
mod keyboard;

use std::io::{self, Write};
use std::time::Instant;

use bsp_dynamic::Placement;
use bsp_render_soft::{Camera, Drawing, Painter};
use glam::{DVec2, Vec2};
use minifb::{Key, MouseButton, MouseMode, Window, WindowOptions};

use crate::arguments::{Arguments, Containers};
use crate::failure::{Failure, Result, say};
use crate::output::raster_options;
use crate::rig::Rig;
use crate::scene::{Inputs, stage_failure};
use controls::{Controls, OrderMode};
use keyboard::Keyboard;

const KEYS: &str = "\
drag or arrows: orbit   the same with shift, or right drag: pan   wheel, + or -: zoom   R: reset
P: print the camera as options   space: pause   O: exact, point or centroid order   D: debug views   Esc: quit";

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
    let keyboard = Keyboard::default();
    window.set_input_callback(Box::new(keyboard.clone()));
    say(KEYS);

    let order = if arguments.order.containers == Containers::Point {
        OrderMode::Point
    } else {
        OrderMode::Exact
    };
    let mut controls = Controls::new(arguments.motion.time, order, raster);
    let (mut drawing, mut painter, mut pixels) =
        (Drawing::default(), Painter::default(), Vec::new());
    let (mut shown, mut pointer, mut last_tick) = (None, None, Instant::now());
    while window.is_open() {
        let start = Instant::now();
        let seconds = (start - std::mem::replace(&mut last_tick, start)).as_secs_f64();
        let (mounted, axis) = rig.camera(&stage)?;
        for press in keyboard.take_presses() {
            let camera = controls.camera(&mounted, axis)?;
            match press.key {
                Key::Escape | Key::Q => return Ok(()),
                Key::P if !press.is_repeat => {
                    _ = writeln!(io::stdout(), "{}", controls.as_options(&camera, axis))
                }
                _ => controls.press(press, &camera),
            }
        }
        if !window.is_active() {
            keyboard.release_all();
        }
        let camera = controls.camera(&mounted, axis)?;
        follow_mouse(&mut controls, &window, &keyboard, &mut pointer, &camera);
        let (width, height) = window.get_size();
        (controls.raster.width, controls.raster.height) =
            (width.max(1) as u32, height.max(1) as u32);
        if !controls.paused {
            controls.time += if stage.duration() > 0.0 { seconds } else { 0.0 };
            controls.turn.x += arguments.motion.orbit * arguments.motion.fps * seconds % 360.0;
        }
        let before = shown.replace(controls);
        if before != Some(controls) {
            if before.is_some_and(|before| before.order != controls.order) {
                stage.set_placement(match controls.order {
                    OrderMode::Point => Placement::Point,
                    OrderMode::Exact | OrderMode::Centroid => Placement::Exact,
                });
            }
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

/// `pointer` is where the mouse was last, while a button is down.
fn follow_mouse(
    controls: &mut Controls,
    window: &Window,
    keyboard: &Keyboard,
    pointer: &mut Option<DVec2>,
    camera: &Camera,
) {
    let [left, middle, right] = [MouseButton::Left, MouseButton::Middle, MouseButton::Right]
        .map(|it| window.get_mouse_down(it));
    let held = (window.get_mouse_pos(MouseMode::Pass)).filter(|_| left || middle || right);
    let held = held.map(|it| Vec2::from(it).as_dvec2());
    if let (Some(from), Some(to)) = (std::mem::replace(pointer, held), held) {
        controls.drag(to - from, !left || keyboard.has_shift(), camera);
    }
    if let Some((_, steps)) = window.get_scroll_wheel().filter(|&(_, steps)| steps != 0.0) {
        controls.zoom_in(steps.signum().into());
    }
}
