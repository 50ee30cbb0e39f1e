//! `bsp-render`: draws models in exact back-to-front order. See `docs/command-line.md`.

mod arguments;
mod failure;
mod film;
mod output;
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
    run(&Arguments::parse()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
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
