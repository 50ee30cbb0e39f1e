//! Development commands, run as `cargo xtask COMMAND`.

mod consumer;
mod corpus;
mod demo;
mod fuzz;
mod gpu_check;
mod js;
mod layers;
mod lint;
mod measure;
mod modules;
mod python;
mod refusals;
mod shell;
mod soak;

use std::process::ExitCode;

use clap::Parser;

use crate::shell::{Result, cargo, run};

/// Development commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test and every example in the documentation
    Test {
        /// Passed on to `cargo test`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Check layers, formatting, lints, each library without default features, and the documentation
    Lint {
        /// Also lint the fuzz targets and heavy examples, which are slow to build
        #[arg(long)]
        side_packages: bool,
    },
    /// Check only that no modules import each other, and that no crate uses one below it
    Layers,
    /// Measure the library beside its peers; `--help` lists the choices
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Repeat one benchmark and list the hottest functions and the time in each span; `--help` lists the choices
    #[command(disable_help_flag = true)]
    Profile {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Draw the aquarium with wgpu and compare it with the software reference
    GpuCheck {
        /// Where to save the frames
        folder: Option<std::path::PathBuf>,
    },
    /// Build the npm package, install it in an empty project, and lint and test it
    Js {
        #[command(subcommand)]
        action: Option<js::Action>,
    },
    /// Build the Python package, install it in a fresh environment, and lint and test it
    Python {
        /// Time it beside plain matplotlib and NumPy instead
        #[arg(long)]
        bench: bool,
    },
    /// Redraw every picture in docs/images
    Demo,
    /// Run one fuzz target, or each in turn
    Fuzz {
        target: Option<String>,
        /// How long to run each target
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
        seconds: u32,
    },
    /// Check many more random scenes and edits than the tests do
    Soak(soak::Soak),
    /// Check that huge and corrupt files are refused quickly, in bounded memory
    Refusals,
    /// Open every model in a folder, compare it with the folder's expected.tsv, and check its order
    Corpus { folder: std::path::PathBuf },
    /// Use each library from outside the workspace, from its package and from the last commit, and run the programs of 0.2.0
    Consumer,
}

fn perform(task: Task) -> Result {
    match task {
        Task::Test { arguments } => run(cargo("test --workspace --all-features").args(arguments)),
        Task::Lint { side_packages } => lint::lint(side_packages),
        Task::Layers => lint::layers(),
        Task::Bench { arguments } => measure::bench(&arguments),
        Task::Profile { arguments } => measure::profile(&arguments),
        Task::GpuCheck { folder } => gpu_check::gpu_check(folder.as_deref()),
        Task::Fuzz { target, seconds } => fuzz::fuzz(target.as_deref(), seconds),
        Task::Js { action } => js::js(action),
        Task::Python { bench: false } => python::check(),
        Task::Python { bench: true } => python::bench(),
        Task::Demo => demo::demo(),
        Task::Soak(soak) => soak.run(),
        Task::Corpus { folder } => corpus::corpus(&folder),
        Task::Refusals => refusals::refusals(),
        Task::Consumer => consumer::consumer(),
    }
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
