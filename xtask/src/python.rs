//! Builds and checks the Python package, as its users would install it.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::consumer::released_programs;
use crate::shell::{Result, root, run, target_dir};

/// The oldest matplotlib that the package supports: two minor releases before the newest.
const OLDEST_MATPLOTLIB: &str = "matplotlib==3.9.*";

/// Tests the wheel with the newest matplotlib and the oldest, runs the last release's examples, and lints the source.
pub(crate) fn check() -> Result {
    let environment = Environment::with_wheel("[test]")?;
    for tool in ["ruff check", "ruff format --check", "mypy"] {
        run(&mut environment.module(tool))?;
    }
    run(&mut environment.module("mypy.stubtest bsp3d._native"))?;
    run(&mut environment.module("pytest -q --numprocesses auto --maxprocesses 4"))?;
    let scratch = tempfile::tempdir()?;
    for program in released_programs("py")? {
        run(Command::new(&environment.0)
            .arg(program)
            .current_dir(&scratch))?;
    }
    run(environment.module("pip install -q").arg(OLDEST_MATPLOTLIB))?;
    run(&mut environment.module("pytest -q --numprocesses auto --maxprocesses 4"))
}

/// Times the matplotlib module, and then the calls over arrays.
pub(crate) fn bench() -> Result {
    let environment = Environment::with_wheel("[matplotlib]")?;
    run(&mut environment.module("examples.benchmark"))?;
    run(&mut environment.module("examples.benchmark_arrays"))
}

/// Runs one of the package's examples.
pub(crate) fn example(name: &str, arguments: &[&Path]) -> Result {
    let environment = Environment::with_wheel("[matplotlib]")?;
    run(environment
        .module(&format!("examples.{name}"))
        .args(arguments))
}

fn package() -> PathBuf {
    root().join("bsp-render-soft/bindings/python")
}

/// A virtual environment, by its interpreter.
struct Environment(PathBuf);

impl Environment {
    /// A fresh one, in which a fresh wheel is installed with some `extras`.
    fn with_wheel(extras: &str) -> Result<Self> {
        let folder = target_dir().join("python");
        let python = env::var_os("PYTHON").unwrap_or_else(|| "python3".into());
        run(Command::new(python)
            .args(["-m", "venv", "--clear"])
            .arg(&folder))?;
        let programs = if cfg!(windows) { "Scripts" } else { "bin" };
        let (environment, wheels) = (
            Self(folder.join(programs).join("python")),
            folder.join("wheels"),
        );
        let mut build = environment.module("pip wheel -q --no-deps . --wheel-dir");
        run(build.arg(&wheels).env("CARGO_TARGET_DIR", target_dir()))?;
        let built = fs::read_dir(&wheels)?.next().ok_or("pip built no wheel")?;
        let mut wheel = built?.path().into_os_string();
        wheel.push(extras);
        run(environment.module("pip install -q").arg(wheel))?;
        Ok(environment)
    }

    /// Runs a module in the package's folder, with `words` split at spaces.
    fn module(&self, words: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.current_dir(package()).arg("-m");
        command.args(words.split_whitespace());
        command
    }
}
