//! Benchmarks and profiles.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use crate::shell::{Result, cargo, read, require, run, target_dir};

/// Builds the comparison program. It is run apart from cargo, so that paths in its arguments are
/// relative to the caller's folder.
fn build_comparison(profile: &str) -> Result<PathBuf> {
    run(cargo("build --package bsp-bench --bin compare --profile").arg(profile))?;
    let folder = target_dir().join(profile);
    Ok(folder.join(format!("compare{EXE_SUFFIX}")))
}

pub(crate) fn bench(arguments: &[String]) -> Result {
    run(Command::new(build_comparison("release")?).args(arguments))
}

pub(crate) fn profile(arguments: &[String]) -> Result {
    require(
        Command::new("perf").arg("--version"),
        "profiling needs Linux perf (Debian's package is linux-perf)",
    )?;
    let program = build_comparison("profiling")?;
    let samples = target_dir().join("perf.data");
    let mut record = Command::new("perf");
    record.args(["record", "--quiet", "--output"]).arg(&samples);
    run(record.arg(&program).arg("repeat").args(arguments))?;

    let mut report = Command::new("perf");
    report.args(["report", "--stdio", "--quiet", "--sort", "symbol"]);
    let hottest = read(
        report
            .args(["--percent-limit", "0.5", "--input"])
            .arg(&samples),
    )?;
    println!("{}", hottest.trim_end());
    // In a run of its own, so that perf does not see the cost of timing them.
    run(Command::new(program)
        .args(["repeat", "--spans"])
        .args(arguments))?;
    println!("For more: perf report --input {}", samples.display());
    Ok(())
}
