//! The workspace, and running other programs in it.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The published crates, each depending only on those before it.
pub(crate) const LIBRARIES: [&str; 4] = ["bsp-geom", "bsp-tree", "bsp-dynamic", "bsp-render-soft"];

/// The root of the workspace.
pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask lies inside the workspace")
}

/// The folder in which cargo builds the workspace.
pub(crate) fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Cargo in the root of the workspace, with `words` split at spaces as its first arguments.
pub(crate) fn cargo(words: &str) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(root()).args(words.split_whitespace());
    command
}

/// Builds the release `bsp-render`, in [`target_dir`].
pub(crate) fn build_renderer() -> Result {
    run(&mut cargo(
        "build --release --package bsp-render-soft --bin bsp-render",
    ))
}

/// Shows a command and runs it to its end.
pub(crate) fn run(command: &mut Command) -> Result {
    execute(command.stdout(Stdio::inherit())).map(drop)
}

/// Shows a command, runs it and returns its standard output.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    execute(command.stdout(Stdio::piped()))
}

fn execute(command: &mut Command) -> Result<String> {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    let line = words.join(" ");
    eprintln!("$ {line}");
    let output = (command.stderr(Stdio::inherit()).output())
        .map_err(|cause| format!("cannot start `{line}`: {cause}"))?;
    if !output.status.success() {
        return Err(format!("`{line}` failed ({})", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Fails with `advice` unless `probe` succeeds.
pub(crate) fn require(probe: &mut Command, advice: &str) -> Result {
    match probe.output() {
        Ok(output) if output.status.success() => Ok(()),
        _ => Err(advice.into()),
    }
}
