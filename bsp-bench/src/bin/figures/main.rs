//! Measures vector figures of the models named on the command line: how closely the SVG matches the
//! PNG, how large it is, and with the `gl2ps` feature how it compares with that library.
//!
//! ```sh
//! cargo run --release -p bsp-bench --features gl2ps --bin figures -- speed MODEL.obj...
//! cargo run --release -p bsp-bench --features figures --bin figures -- likeness MODEL...
//! ```
//!
//! gl2ps takes minutes and gigabytes on some models, such as CornellBox-Water.

#[cfg(feature = "gl2ps")]
mod gl2ps;
mod likeness;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;

use bsp_geom::Aabb;
use bsp_render_soft::{Camera, Projection};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The side of every picture, in pixels.
const SIDE: u32 = 800;

fn camera(bounds: Aabb) -> Result<Camera> {
    let lens = Projection::Perspective { fov_degrees: 35.0 };
    Ok(Camera::framing(
        bounds,
        [-0.5, -0.4, -1.0],
        [0.0, 1.0, 0.0],
        lens,
        1.0,
    )?)
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let measure = arguments.next().unwrap_or_default();
    let models: Vec<PathBuf> = arguments.map(PathBuf::from).collect();
    let result = match measure.to_str() {
        Some("speed") => speed::report(&models),
        Some("likeness") => likeness::report(&models),
        _ => Err("usage: figures speed MODEL.obj... | figures likeness MODEL...".into()),
    };
    if let Err(error) = &result {
        eprintln!("error: {error}");
    }
    ExitCode::from(u8::from(result.is_err()))
}
