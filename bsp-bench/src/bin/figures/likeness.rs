//! How far resvg's picture of each SVG is from our own raster picture.

#[path = "../../../../bsp-render-soft/tests/vector/likeness.rs"]
mod difference;

use std::path::PathBuf;

use bsp_render_soft::{Demo, Drawing, Shading, Stage, StageOptions, import};

use crate::setting::{Result, SIDE, camera};
use difference::Difference;

/// Fails if a smooth figure is off by a mean of more than 2/255, or a flat one by more than 1/255, or
/// by more than 16/255 in 0.5% of its pixels.
pub(crate) fn report(files: &[PathBuf]) -> Result<()> {
    let mut models = Vec::from_iter(
        Demo::ALL
            .iter()
            .map(|demo| (demo.to_string(), demo.model())),
    );
    for file in files {
        let name = file.file_stem().unwrap_or_default().display().to_string();
        models.push((name, import::load(file, &import::Options::default())?.model));
    }
    println!(
        "| model | opacity | mean difference, in 255ths | pixels off by more than 16 | worst seam |"
    );
    println!("|---|---|---|---|---|");
    let mut all_small = true;
    for (name, model) in models {
        let own_camera = model.default_camera;
        let mut stage = Stage::new(vec![model], &StageOptions::default())?;
        let camera = own_camera.map_or_else(|| camera(stage.bounds()), Ok)?;
        let mut drawing = Drawing::default();
        stage.order(camera.view())?.fill(&mut drawing);
        for opacity in [1.0, 0.5] {
            for material in drawing.materials_mut() {
                material.opacity = opacity;
            }
            let difference = Difference::of(&drawing, &camera, SIDE);
            let Difference {
                mean,
                percent_off,
                seam,
            } = difference;
            println!("| {name} | {opacity} | {mean:.3} | {percent_off:.3}% | {seam} |");
            all_small &= mean <= 2.0
                && Difference::shaded(&drawing, &camera, SIDE, Shading::Flat).is_small();
        }
    }
    match all_small {
        true => Ok(()),
        false => Err("an SVG is too far from its raster picture".into()),
    }
}
