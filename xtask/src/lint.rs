//! Formatting, lints, features and documentation.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::layers;
use crate::shell::{LIBRARIES, Result, cargo, root, run};

/// A longer source file has more than one job.
const MAX_FILE_LINES: usize = 600;

pub(crate) fn lint(side_packages: bool) -> Result {
    let files = files_under(root())?;
    check_file_lengths(&files)?;
    check_hidden_items(&files)?;
    layers()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(
        "clippy --workspace --all-targets --all-features -- -D warnings",
    ))?;
    for library in LIBRARIES {
        let mut clippy = cargo("clippy --no-default-features --package");
        run(clippy.args([library, "--", "-D", "warnings"]))?;
    }
    // Each of the renderer's layers must build without the next.
    for feature in ["stage", "import", "demo"] {
        let mut clippy = cargo("clippy --no-default-features --package bsp-render-soft --features");
        run(clippy.args([feature, "--", "-D", "warnings"]))?;
    }
    let mut doc = cargo("doc --workspace --lib --no-deps --all-features");
    run(doc.env("RUSTDOCFLAGS", "-D warnings"))?;

    for manifest in files.iter().filter(|file| is_side_manifest(file)) {
        run(cargo("fmt --check --manifest-path").arg(manifest))?;
        if side_packages {
            let mut clippy = cargo("clippy --all-targets --target-dir target --manifest-path");
            run(clippy.arg(manifest).args(["--", "-D", "warnings"]))?;
        }
    }
    Ok(())
}

pub(crate) fn layers() -> Result {
    let mut manifests = files_under(root())?;
    manifests.retain(|file| is_side_manifest(file));
    manifests.push(root().join("Cargo.toml"));
    layers::check(&manifests)
}

/// Whether this is the manifest of a package inside a crate, such as its fuzz targets.
fn is_side_manifest(file: &Path) -> bool {
    file.ends_with("Cargo.toml") && file.components().count() > root().components().count() + 2
}

fn check_file_lengths(files: &[PathBuf]) -> Result {
    let is_source = |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "rs");
    for file in files.iter().filter(is_source) {
        let lines = fs::read_to_string(file)?.lines().count();
        if lines > MAX_FILE_LINES {
            let name = file.display();
            return Err(format!("{name} has {lines} lines; the limit is {MAX_FILE_LINES}").into());
        }
    }
    Ok(())
}

/// A crate's one `internals` module lists all that it hides from its API reference.
fn check_hidden_items(files: &[PathBuf]) -> Result {
    let in_library = |file: &&PathBuf| {
        let is_in = |library: &&str| file.starts_with(root().join(library).join("src"));
        LIBRARIES.iter().any(is_in) && file.extension().is_some_and(|it| it == "rs")
    };
    for file in files.iter().filter(in_library) {
        let text = fs::read_to_string(file)?;
        let mut hidden = text.split("#[doc(hidden)]").skip(1);
        if hidden.any(|item| !item.trim_start().starts_with("pub mod internals")) {
            return Err(format!("{} hides an item outside `internals`", file.display()).into());
        }
    }
    Ok(())
}

/// Every file under `folder`, bar build output, installed packages and hidden folders.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_path_buf()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if !entry.file_type()?.is_dir() {
                files.push(entry.path());
            } else if name != "target"
                && name != "node_modules"
                && !name.to_string_lossy().starts_with('.')
            {
                pending.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}
