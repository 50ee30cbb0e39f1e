//! Draws the aquarium on a GPU with depth testing off, and compares it with the software reference.
//!
//! Run `cargo xtask gpu-check [FOLDER]`; with a folder, the frames are saved in it. [`tank`] is the
//! part to read: it turns a scene's frame into one draw call.

mod gpu;
mod tank;

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bsp_dynamic::Placement;
use bsp_render_soft::{Demo, Drawing, RasterOptions, Stage, StageOptions, reference_image};

use gpu::Gpu;
use tank::Tank;

const SIZE: [u32; 2] = [960, 600];
const FRAMES: u32 = 10;
/// How far a channel may be from the reference, out of 255.
const TOLERANCE: u8 = 3;
/// The share of each frame's pixels that must be that close.
const REQUIRED: f64 = 0.995;

fn main() -> ExitCode {
    match check(std::env::args_os().nth(1).map(PathBuf::from).as_deref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn check(folder: Option<&Path>) -> Result<(), Box<dyn Error>> {
    if let Some(folder) = folder {
        fs::create_dir_all(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    }
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))
        .map_err(|_| "there is no GPU adapter, so nothing was checked; Debian's mesa-vulkan-drivers provides one in software")?;
    println!("adapter: {}", adapter.get_info().name);
    let (model, camera) = (Demo::Aquarium.model(), Demo::Aquarium.camera());
    let gpu = Gpu::new(&adapter, &model.materials, SIZE)?;
    let mut exact = Tank::new(&model, Placement::Exact)?;
    // The same comparison must fail for a wrong order, or passing it would show nothing.
    let mut as_points = Tank::new(&model, Placement::Point)?;

    let mut stage = Stage::new(
        vec![model.clone()],
        &StageOptions::default().order_marks(true),
    )?;
    let (mut drawing, mut options) = (Drawing::default(), RasterOptions::new(SIZE[0], SIZE[1]));
    options.antialias = false;
    let (mut worst, mut worst_as_points) = (1.0_f64, 1.0_f64);
    println!("frame   kB sent  pixels within {TOLERANCE}/255  with point containers");
    for frame in 0..FRAMES {
        let time = stage.duration() * f64::from(frame) / f64::from(FRAMES);
        stage.set_time(time)?;
        stage.order(camera.view())?.fill(&mut drawing);
        let reference = reference_image(&drawing, &camera, &options)?;

        let picture = exact.draw(&gpu, &camera, time)?;
        let share = agreement(&picture.rgba, reference.pixels());
        let share_as_points = agreement(
            &as_points.draw(&gpu, &camera, time)?.rgba,
            reference.pixels(),
        );
        println!(
            "{frame:5}  {:8}  {:18.3}%  {:20.3}%",
            picture.uploaded_bytes / 1000,
            100.0 * share,
            100.0 * share_as_points
        );
        (worst, worst_as_points) = (worst.min(share), worst_as_points.min(share_as_points));
        if let Some(folder) = folder {
            let path = folder.join(format!("aquarium-{frame}.png"));
            save(&path, &picture.rgba).map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
    }
    if worst < REQUIRED {
        return Err(format!(
            "a frame has under {}% of its pixels right",
            100.0 * REQUIRED
        )
        .into());
    }
    if worst_as_points >= REQUIRED {
        return Err(
            "point containers passed too, so the comparison does not test the order".into(),
        );
    }
    Ok(())
}

fn agreement(rgba: &[u8], reference: &[[u8; 4]]) -> f64 {
    let close = |(found, expected): &(&[u8], &[u8; 4])| {
        found
            .iter()
            .zip(*expected)
            .all(|(a, b)| a.abs_diff(*b) <= TOLERANCE)
    };
    rgba.chunks(4).zip(reference).filter(close).count() as f64 / reference.len() as f64
}

fn save(path: &Path, rgba: &[u8]) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(File::create(path)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    Ok(writer.finish()?)
}
