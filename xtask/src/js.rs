//! Building, packing and testing the npm package.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::shell::{Result, cargo, read, require, root, run, target_dir};

const WASM: &str = "wasm32-unknown-unknown";

/// What to do with the package once it is built.
#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Only pack it into target/js
    Pack,
    /// Serve the demo page
    Demo,
    /// Time it beside a sort in JavaScript and beside native code
    Bench {
        /// A folder with the benchmark models as OBJ files; without it, generated ones stand in
        #[arg(long)]
        models: Option<PathBuf>,
    },
}

pub(crate) fn js(action: Option<Action>) -> Result {
    require(
        Command::new("node").arg("--version"),
        "the npm package needs Node.js 20.19 or later, with npm",
    )?;
    build()?;
    match action {
        None => check(),
        Some(Action::Pack) => pack().map(drop),
        Some(Action::Demo) => run(&mut npm(&package(), "run demo")),
        Some(Action::Bench { models }) => bench(models.as_deref()),
    }
}

fn package() -> PathBuf {
    root().join("bsp-dynamic/bindings/js")
}

fn output() -> PathBuf {
    target_dir().join("js")
}

fn npm(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    command
        .current_dir(folder)
        .args(["--no-audit", "--no-fund"]);
    command.args(words.split_whitespace());
    command
}

/// Cargo in the package, with a toolchain that has the WebAssembly target.
fn package_cargo(words: &str) -> Result<Command> {
    let libraries = read(Command::new("rustc").args(["--print=target-libdir", "--target", WASM]))?;
    let mut command = cargo(words);
    if !Path::new(libraries.trim()).is_dir() {
        let install = r#"source .ci/toolchain.sh && use_wasm_rust && printf %s "$PATH""#;
        let mut bash = Command::new("bash");
        command.env(
            "PATH",
            read(bash.current_dir(root()).args(["-c", install]))?,
        );
    }
    command.current_dir(package());
    command.env("CARGO_TARGET_DIR", output().join("build"));
    Ok(command)
}

fn build() -> Result {
    for generated in ["wasm", "dist"] {
        remove_folder(&package().join(generated))?;
    }
    let mut compile = package_cargo("build --release --target")?;
    // Optimising the module keeps only one core busy.
    side_by_side(compile.arg(WASM), || {
        run(&mut npm(&package(), "ci --prefer-offline"))?;
        run(&mut package_cargo("build --package bsp3d-glue")?)
    })?;
    let module = output().join(format!("build/{WASM}/release/bsp3d.wasm"));
    run(package_cargo("run --package bsp3d-glue")?.args([&module, &package().join("wasm")]))?;
    run(&mut npm(&package(), "run build"))
}

/// Runs a command during some other work, and waits for both.
fn side_by_side(command: &mut Command, work: impl FnOnce() -> Result) -> Result {
    thread::scope(|scope| {
        let running = scope.spawn(|| run(command).map_err(|error| error.to_string()));
        let outcome = work();
        running.join().expect("running a command does not panic")?;
        outcome
    })
}

/// Returns where the tarball is.
fn pack() -> Result<PathBuf> {
    for license in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(license), package().join(license))?;
    }
    let guide = root().join("docs/javascript.md");
    fs::copy(guide, package().join("README.md"))?;
    let name = read(npm(&package(), "pack --silent --pack-destination").arg(output()))?;
    let tarball = output().join(name.trim());
    println!("packed {}", tarball.display());
    Ok(tarball)
}

/// Lints the sources, and tests the tarball in a project that has only it and the tests' tools.
fn check() -> Result {
    let project = output().join("project");
    let mut clippy = package_cargo("clippy --target")?;
    side_by_side(clippy.args([WASM, "--", "-D", "warnings"]), || {
        side_by_side(&mut npm(&package(), "run lint"), install_chromium)?;
        install(&pack()?, &project)
    })?;
    run(&mut npm(&project, "test"))
}

/// Makes a new project of the tests, with the tarball installed.
fn install(tarball: &Path, project: &Path) -> Result {
    remove_folder(project)?;
    for entry in ["test", "demo", "package-lock.json"] {
        copy(&package().join(entry), &project.join(entry))?;
    }
    let ours: Value = serde_json::from_slice(&fs::read(package().join("package.json"))?)?;
    let manifest = json!({
        "type": "module",
        "scripts": ours["scripts"],
        "devDependencies": ours["devDependencies"],
    });
    fs::write(project.join("package.json"), manifest.to_string())?;
    run(npm(project, "install --prefer-offline").arg(tarball))
}

/// The tests look for it in the same places.
fn install_chromium() -> Result {
    let runs = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    if env::var_os("CHROMIUM").is_some() || names.iter().any(runs) {
        return Ok(());
    }
    let apt = |words: &[&str]| run(Command::new("apt-get").arg("-qq").args(words));
    apt(&["update"])
        .and_then(|()| apt(&["install", "--no-install-recommends", "chromium"]))
        .map_err(|cause| {
            format!("{cause}; the tests need Chromium on PATH, or its path in CHROMIUM").into()
        })
}

fn bench(models: Option<&Path>) -> Result {
    run(&mut package_cargo("build --release --example native")?)?;
    let mut node = Command::new("node");
    node.current_dir(package()).arg("bench/main.js");
    node.arg(output().join("build/release/examples/native"));
    run(node.args(models.map(path::absolute).transpose()?))
}

fn remove_folder(folder: &Path) -> Result {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result {
    if from.is_file() {
        fs::copy(from, to)?;
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}
