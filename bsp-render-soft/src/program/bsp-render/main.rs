//! `bsp-render`: draws models in exact back-to-front order. See `docs/command-line.md`.

mod arguments;
mod failure;
mod film;
mod measures;
mod output;
mod parts;
mod rig;
mod scene;
#[cfg(feature = "window")]
mod viewer;
mod views;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::fmt::format::FmtSpan;

use arguments::Arguments;
use failure::{Failure, Result};

fn main() -> ExitCode {
    run(&with_dpi_applied(Arguments::parse())).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Gives a picture in pixels the size that `--dpi` asks for. Other output has no use for it.
fn with_dpi_applied(mut arguments: Arguments) -> Arguments {
    let has_pixels = arguments.window || arguments.output.as_deref().is_some_and(output::is_raster);
    let look = &mut arguments.look;
    look.dpi = look.dpi.filter(|_| has_pixels);
    if look.dpi.is_some() {
        look.size = look.size.magnified(look.magnification());
    }
    arguments
}

fn run(arguments: &Arguments) -> Result {
    if arguments.verbose {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_span_events(FmtSpan::CLOSE)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_level(false)
            .with_target(false)
            .with_writer(std::io::stderr)
            .log_internal_errors(false)
            .init();
    }
    #[cfg(feature = "parallel")]
    if let Some(threads) = arguments.order.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    if arguments.parts.list_parts {
        return scene::list_parts(arguments);
    }
    if !arguments.window {
        return film::run(arguments);
    }
    #[cfg(feature = "window")]
    return viewer::run(arguments);
    #[cfg(not(feature = "window"))]
    Err(Failure::usage(
        "this bsp-render has no viewer: build or install it with `--features window`",
    ))
}
