//! Runs the fuzz targets of every crate that has a `fuzz` package, under libFuzzer.
//!
//! The targets assert what safe code computes, so they need no sanitizer, and so no nightly compiler.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::shell::{LIBRARIES, Result, cargo, read, root, run, target_dir};

/// Has the compiler count the branches and comparisons that guide libFuzzer.
const INSTRUMENTED: &str = "--cfg fuzzing -Cdebug-assertions -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub(crate) fn fuzz(only: Option<&str>, seconds: u32) -> Result {
    let mut targets = targets()?;
    if let Some(only) = only {
        let names: Vec<_> = targets.iter().map(|target| target.1.as_str()).collect();
        if !names.contains(&only) {
            return Err(format!("no fuzz target `{only}`; there are {}", names.join(", ")).into());
        }
        targets.retain(|target| target.1 == only);
    }

    // Naming the machine keeps the flags away from build scripts.
    let host = read(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let (host, folder) = (host.trim(), target_dir().join("fuzz"));
    for (manifest, name) in targets {
        let mut build = cargo("build --release --manifest-path");
        build.arg(manifest).args(["--bin", &name, "--target", host]);
        run((build.env("RUSTFLAGS", INSTRUMENTED)).env("CARGO_TARGET_DIR", &folder))?;

        // A run starts from the inputs that earlier ones kept, and leaves a failing one beside them.
        let kept = folder.join("inputs").join(&name);
        fs::create_dir_all(&kept)?;
        let mut fuzzer = Command::new(folder.join(host).join("release").join(&name));
        fuzzer
            .arg(&kept)
            .args(["-timeout=20", "-len_control=0", "-print_final_stats=1"]);
        fuzzer.arg(format!("-artifact_prefix={}-", kept.display()));
        run(fuzzer.arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}

/// The manifest and the name of each.
fn targets() -> Result<Vec<(PathBuf, String)>> {
    let manifests = LIBRARIES.map(|library| root().join(library).join("fuzz/Cargo.toml"));
    let mut targets = Vec::new();
    for manifest in manifests.into_iter().filter(|manifest| manifest.exists()) {
        let mut metadata = cargo("metadata --no-deps --format-version 1 --manifest-path");
        let metadata: Value = serde_json::from_str(&read(metadata.arg(&manifest))?)?;
        let all = metadata["packages"][0]["targets"]
            .as_array()
            .into_iter()
            .flatten();
        let programs = all.filter(|target| target["kind"][0] == "bin");
        let names = programs.filter_map(|target| target["name"].as_str());
        targets.extend(names.map(|name| (manifest.clone(), name.to_owned())));
    }
    Ok(targets)
}
