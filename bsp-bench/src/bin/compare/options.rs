//! The command line, and the checks that it asks for.

use std::error::Error;
use std::path::PathBuf;

use bsp_geom::check::Report;
use clap::{Parser, Subcommand};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Measures the library beside its peers. With no section, runs `models` and `moving`.
///
/// Fails if one of our orders is wrong. A missed goal is shown, and is no failure.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
pub(crate) struct Options {
    #[command(subcommand)]
    pub(crate) section: Option<Section>,
    /// Use the OBJ files in this folder instead of generated models
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) models: Option<PathBuf>,
    /// Use the objects of this OBJ file as the parts of the assembly in `costs`
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) assembly: Option<PathBuf>,
    /// Only the models, scenes or shapes whose names contain one of these words
    #[arg(long, global = true, value_name = "WORD,...", value_delimiter = ',')]
    pub(crate) only: Vec<String>,
    /// Leave out the slow rivals: the other BSP crates, other presets and full rebuilds
    #[arg(long, global = true)]
    pub(crate) no_peers: bool,
    /// Cast no rays
    #[arg(long, global = true)]
    pub(crate) no_check: bool,
    /// Print only the public bsp-tree's row for this model
    #[arg(long, global = true, hide = true)]
    pub(crate) public_bsp_tree: Option<String>,
}

#[derive(Subcommand)]
pub(crate) enum Section {
    /// Static models: build, order, re-order, fragments and memory
    Models,
    /// Moving objects and particles: scenes that tumble, float, fit together or touch
    Moving {
        /// How many frames of each scene to check
        #[arg(long, default_value_t = 3)]
        checked_frames: usize,
    },
    /// What a scene costs: an assembly's `memory`, `one` mover among many, and frames within a `budget`
    Costs {
        /// How many frames the assembly explodes and closes for
        #[arg(long, default_value_t = 1000)]
        frames: usize,
    },
    /// Meshes that change shape in every frame: waves, with and without objects afloat, and a twisting solid
    Deforming,
    /// Cubes that are inserted one by one, beside one build
    Inserting,
    /// How build time and memory grow when the input is ten times as large
    Scale {
        /// The smaller number of primitives
        #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(100..))]
        from: u32,
    },
    /// Print the milliseconds that this process takes for its first build of a scalable shape
    #[command(hide = true)]
    FirstBuild { shape: usize, count: usize },
    /// Repeat one piece of work for a profiler, on the first model or scene that --only allows
    Repeat {
        work: Work,
        #[arg(long, default_value_t = 5)]
        seconds: u64,
        /// Print the time in each tracing span, which adds a little to the time
        #[arg(long)]
        spans: bool,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Work {
    /// Build a model or a scalable shape with the default preset
    Build,
    /// The same with the best preset
    BuildBest,
    /// Order it from scratch
    Afresh,
    /// Re-order it during an orbit
    Orbit,
    /// Re-order it for an eye that jumps
    Jumps,
    /// Play a moving scene, such as herd or regatta
    Frame,
    /// The same with point containers
    FramePoint,
    /// The same with ten objects moving and the eye still
    FrameTen,
    /// The same with only the eye moving
    FrameEye,
    /// Play a deforming scene, such as grazing or twist
    Deform,
    /// Play 100,000 particles
    Particles,
}

impl Options {
    pub(crate) fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|word| name.contains(word))
    }

    /// The sum of the reports on `views`, unless checks are off.
    pub(crate) fn check<V>(
        &self,
        views: impl IntoIterator<Item = V>,
        check: impl FnMut(V) -> Report,
    ) -> Option<Report> {
        (!self.no_check).then(|| {
            let mut sum = Report::default();
            views.into_iter().map(check).for_each(|one| sum.absorb(one));
            sum
        })
    }
}

/// Fails on a fault in one of our own orders.
pub(crate) fn insist(name: &str, report: Option<&Report>) -> Result {
    match report {
        Some(report) if !report.passed() => Err(format!("{name} is wrong: {report}").into()),
        _ => Ok(()),
    }
}
