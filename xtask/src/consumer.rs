//! Uses each library as a stranger would: alone, from outside the workspace.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::shell::{LIBRARIES, Result, cargo, read, root, run, target_dir};

/// The workspace has one version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The programs with this extension that the README and the guides of the last release show. These copies
/// must never be edited.
pub(crate) fn released_programs(extension: &str) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(root().join("xtask/consumers/0.2.0"))? {
        programs.push(entry?.path());
    }
    programs.retain(|path| path.extension().is_some_and(|it| it == extension));
    Ok(programs)
}

pub(crate) fn consumer() -> Result {
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();

    // A package asks the registry for `bsp-tree`, where that name is another crate's.
    let unpacked = unpack(scratch)?;
    let patch = |library| {
        format!(
            "{library} = {{ path = '{}' }}\n",
            unpacked(library).display()
        )
    };
    for (index, library) in LIBRARIES.into_iter().enumerate() {
        let patches: String = LIBRARIES[..=index].iter().copied().map(patch).collect();
        let dependency = format!("{library} = '={VERSION}'\n[patch.crates-io]\n{patches}");
        try_library(scratch, library, &dependency, &scratch.to_string_lossy())?;
    }

    let url = format!("file://{}", root().display());
    for library in LIBRARIES {
        let dependency = format!("{library} = {{ git = '{url}' }}");
        try_library(scratch, library, &dependency, "file://")?;
    }
    try_released_programs(scratch, &url)?;
    try_program(scratch, &url)?;
    println!(
        "Each library works from its package and from git, as do bsp-render and the programs of 0.2.0."
    );
    Ok(())
}

/// Cargo in `folder`, with one build folder for all the consumers.
fn cargo_in(folder: &Path, words: &str) -> Command {
    let mut command = cargo(words);
    command.current_dir(folder);
    command.env("CARGO_TARGET_DIR", target_dir().join("consumer"));
    command
}

/// Packages the libraries and unpacks them. Returns where each one is.
fn unpack(scratch: &Path) -> Result<impl Fn(&str) -> PathBuf> {
    let mut package = cargo("package --no-verify --allow-dirty");
    run(package.args(LIBRARIES.map(|library| format!("--package={library}"))))?;
    for library in LIBRARIES {
        let archive = target_dir().join(format!("package/{library}-{VERSION}.crate"));
        run(Command::new("tar")
            .current_dir(scratch)
            .arg("-xzf")
            .arg(archive))?;
    }
    Ok(move |library: &str| scratch.join(format!("{library}-{VERSION}")))
}

/// A package with these dependencies, and nothing in its `src`.
fn new_project(scratch: &Path, dependencies: &str) -> Result<TempDir> {
    let project = tempfile::tempdir_in(scratch)?;
    let package = "[package]\nname = 'consumer'\nedition = '2024'\n[profile.dev]\ndebug = false";
    let manifest = format!("{package}\n[dependencies]\n{dependencies}\n");
    fs::write(project.path().join("Cargo.toml"), manifest)?;
    fs::create_dir(project.path().join("src"))?;
    Ok(project)
}

/// Runs the Rust programs of the last release, with the dependencies that its README gives.
fn try_released_programs(scratch: &Path, url: &str) -> Result {
    let dependencies = LIBRARIES.map(|library| format!("{library} = {{ git = '{url}' }}\n"));
    let project = new_project(scratch, &dependencies.concat())?;
    let project = project.path();
    for program in released_programs("rs")? {
        fs::write(project.join("src/main.rs"), fs::read(&program)?)?;
        read(&mut cargo_in(project, "run --quiet"))
            .map_err(|error| format!("{}: {error}", program.display()))?;
    }
    for (file, start) in [("plot.svg", "<"), ("plot.pdf", "%PDF")] {
        if !fs::read(project.join(file))?.starts_with(start.as_bytes()) {
            return Err(format!("the program of the guide to figures wrote a wrong {file}").into());
        }
    }
    Ok(())
}

/// Runs the library's program from `xtask/consumers`, and checks that all our crates that it uses
/// came from `origin`.
fn try_library(scratch: &Path, library: &str, dependency: &str, origin: &str) -> Result {
    let project = new_project(scratch, dependency)?;
    let project = project.path();
    let program = root().join(format!("xtask/consumers/{library}.rs"));
    fs::copy(program, project.join("src/main.rs"))?;

    let packages = read(&mut cargo_in(project, "tree --prefix none"))?;
    let mut ours = packages.lines().filter(|line| line.starts_with("bsp-"));
    if let Some(stranger) = ours.find(|line| !line.contains(origin)) {
        return Err(format!("{library} uses {stranger}, which is not from {origin}").into());
    }
    run(&mut cargo_in(project, "run --quiet"))
}

/// Installs `bsp-render` from git, and draws a demo and a model from another folder.
fn try_program(scratch: &Path, url: &str) -> Result {
    let mut install = cargo_in(scratch, "install --debug bsp-render-soft --git");
    // Unoptimised, it shares the dependencies that the libraries' consumers have built.
    install.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    run(install.arg(url).arg("--root").arg(scratch))?;
    let model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    fs::write(scratch.join("model.obj"), model)?;
    for (input, output) in [("--demo=aquarium", "demo.png"), ("model.obj", "model.png")] {
        let mut render = Command::new(scratch.join(format!("bin/bsp-render{EXE_SUFFIX}")));
        run(render
            .current_dir(scratch)
            .args([input, "--check", "-o", output]))?;
        if !fs::read(scratch.join(output))?.starts_with(b"\x89PNG") {
            return Err(format!("the installed bsp-render did not write {output} as a PNG").into());
        }
    }
    Ok(())
}
