//! Prints the library beside its peers, as Markdown tables.

mod memory;
mod models;
mod moving;
mod peers;
mod repeat;
mod scale;
mod sorter;
mod table;
mod timing;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bsp_bench::{Workload, generated};
use bsp_geom::check::Report;
use clap::{Parser, Subcommand};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Measures the library beside its peers. With no section, runs `models` and `moving`.
///
/// Fails if one of our orders is wrong. A missed goal is shown, and is no failure.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    #[command(subcommand)]
    section: Option<Section>,
    /// Use the OBJ files in this folder instead of generated models
    #[arg(long, global = true, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Only the models, scenes or shapes whose names contain one of these words
    #[arg(long, global = true, value_name = "WORD,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out the slow rivals: the other BSP crates, other presets and full rebuilds
    #[arg(long, global = true)]
    no_peers: bool,
    /// Cast no rays
    #[arg(long, global = true)]
    no_check: bool,
    /// Print only the public bsp-tree's row for this model
    #[arg(long, global = true, hide = true)]
    public_bsp_tree: Option<String>,
}

#[derive(Subcommand)]
enum Section {
    /// Static models: build, order, re-order, fragments and memory
    Models,
    /// Moving objects and particles: scenes that tumble, float, fit together or touch
    Moving {
        /// How many frames of each scene to check
        #[arg(long, default_value_t = 3)]
        checked_frames: usize,
    },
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
        work: repeat::Work,
        #[arg(long, default_value_t = 5)]
        seconds: u64,
    },
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|word| name.contains(word))
    }

    /// The sum of the reports on `views`, unless checks are off.
    fn check<V>(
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
fn insist(name: &str, report: Option<&Report>) -> Result {
    match report {
        Some(report) if !report.passed() => Err(format!("{name} is wrong: {report}").into()),
        _ => Ok(()),
    }
}

fn load(folder: &Path) -> Result<Vec<Workload>> {
    let named = |path: &Path, cause: &dyn Error| format!("{}: {cause}", path.display());
    let mut models = Vec::new();
    for entry in fs::read_dir(folder).map_err(|cause| named(folder, &cause))? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("obj"))
        {
            models.push(Workload::from_obj(&path).map_err(|cause| named(&path, &cause))?);
        }
    }
    models.retain(|model| model.count() > 0);
    if models.is_empty() {
        return Err(format!("{} holds no OBJ file with faces", folder.display()).into());
    }
    models.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(models)
}

fn run(options: &Options) -> Result {
    if let Some(Section::FirstBuild { shape, count }) = options.section {
        return scale::print_first_build(shape, count);
    }
    let mut models = match &options.models {
        Some(folder) => load(folder)?,
        None => vec![
            generated::blob(70_000),
            generated::level(),
            generated::pool(),
        ],
    };
    models.push(generated::voxels(100_000));
    if let Some(name) = &options.public_bsp_tree {
        let model = (models.iter().find(|model| model.name == *name)).ok_or("no such model")?;
        println!("{}", peers::public_bsp_tree(model, options).cells(model));
        return Ok(());
    }

    println!("Threads: {}", rayon::current_num_threads());
    let measured = match options.section {
        None => models::run(&models, options)? + moving::run(&models, options, 3)?,
        Some(Section::Models) => models::run(&models, options)?,
        Some(Section::Moving { checked_frames }) => moving::run(&models, options, checked_frames)?,
        Some(Section::Scale { from }) => scale::run(from as usize, options)?,
        Some(Section::FirstBuild { .. }) => unreachable!("it needs no models, and has returned"),
        Some(Section::Repeat { work, seconds }) => repeat::run(work, seconds, &models, options),
    };
    if measured == 0 {
        return Err(format!("nothing here has {:?} in its name", options.only).into());
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
