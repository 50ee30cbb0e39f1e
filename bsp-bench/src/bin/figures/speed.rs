//! The time from a loaded mesh to a written SVG, and the size of that file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use bsp_bench::Workload;
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Drawing};
use bsp_tree::Tree;

use crate::setting::{Result, SIDE, camera};

const RUNS: usize = 3;

pub(crate) fn report(models: &[PathBuf]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("figure.svg");
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("| model | exporter | ms | kB | time over ours | size over ours |");
    println!("|---|---|---|---|---|---|");
    for model in models {
        let workload = Workload::from_obj(model)?;
        let camera = camera(workload.mesh().bounds())?;
        let ours = || measure(&file, || write_svg(&workload, &camera, &file));
        let [our_time, our_size] = ours()?;
        let row = |exporter: &str, [time, size]: [f64; 2]| {
            let (name, slower, larger) = (&workload.name, time / our_time, size / our_size);
            println!("| {name} | {exporter} | {time:.1} | {size:.0} | {slower:.1} | {larger:.1} |");
        };
        row("ours", [our_time, our_size]);
        row("ours, one thread", one_thread.install(ours)?);
        #[cfg(feature = "gl2ps")]
        {
            // Projecting and shading, which OpenGL would do for gl2ps, are not charged to it.
            let mut feedback = crate::gl2ps::Feedback::new(&workload, &camera.viewport(SIDE, SIDE));
            for (name, best_root) in [("gl2ps", false), ("gl2ps, best root", true)] {
                row(
                    name,
                    measure(&file, || Ok(feedback.write_svg(&file, best_root)?))?,
                );
            }
        }
    }
    Ok(())
}

fn write_svg(workload: &Workload, camera: &Camera, file: &Path) -> Result<()> {
    let mut drawing = Drawing::default();
    drawing.push_tree(&Tree::new(workload.mesh())?, camera.view());
    let figure = Figure::new(&drawing, camera, &FigureOptions::new(SIDE, SIDE))?;
    Ok(fs::write(file, figure.to_svg())?)
}

/// The median milliseconds that `write` takes, and the kilobytes that it leaves in `file`.
fn measure(file: &Path, mut write: impl FnMut() -> Result<()>) -> Result<[f64; 2]> {
    let mut times = [0.0; RUNS];
    for time in &mut times {
        let start = Instant::now();
        write()?;
        *time = start.elapsed().as_secs_f64() * 1e3;
    }
    times.sort_by(f64::total_cmp);
    Ok([times[RUNS / 2], fs::metadata(file)?.len() as f64 / 1e3])
}
