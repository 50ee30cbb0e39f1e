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
mod setting;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;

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
