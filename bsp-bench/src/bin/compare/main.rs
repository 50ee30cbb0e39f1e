//! Prints the library beside its peers, as Markdown tables.

mod costs;
mod deforming;
mod inserting;
mod memory;
mod models;
mod moving;
mod options;
mod peers;
mod repeat;
mod scale;
mod sorter;
mod spans;
mod table;
mod timing;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use bsp_bench::{Workload, generated};
use clap::Parser;

use options::{Options, Result, Section, insist};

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
    // Making them takes long enough to show in the profile of something else.
    if options.wants("voxels") {
        models.push(generated::voxels(100_000));
    }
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
        Some(Section::Costs { frames }) => costs::run(options, frames)?,
        Some(Section::Deforming) => deforming::run(&models, options)?,
        Some(Section::Inserting) => inserting::run(options)?,
        Some(Section::Scale { from }) => scale::run(from as usize, options)?,
        Some(Section::FirstBuild { .. }) => unreachable!("it needs no models, and has returned"),
        Some(Section::Repeat {
            work,
            seconds,
            spans,
        }) => repeat::run(work, repeat::Plan { seconds, spans }, &models, options),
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
