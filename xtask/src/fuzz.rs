//! Runs the fuzz targets of every crate that has a `fuzz` package.

use crate::shell::{LIBRARIES, Result, cargo, read, require, root, run};

pub(crate) fn fuzz(only: Option<&str>, seconds: u32) -> Result {
    require(
        &mut cargo("+nightly --version"),
        "fuzzing needs nightly Rust: run `rustup toolchain install nightly`",
    )?;
    require(
        &mut cargo("fuzz --version"),
        "fuzzing needs cargo-fuzz: run `cargo install cargo-fuzz`",
    )?;

    let mut targets = Vec::new();
    for folder in LIBRARIES.map(|library| root().join(library)) {
        if folder.join("fuzz").is_dir() {
            let listed = read(cargo("fuzz list").current_dir(&folder))?;
            targets.extend(listed.lines().map(|name| (folder.clone(), name.to_owned())));
        }
    }
    if let Some(only) = only {
        let names: Vec<_> = targets.iter().map(|target| target.1.as_str()).collect();
        if !names.contains(&only) {
            return Err(format!("no fuzz target `{only}`; there are {}", names.join(", ")).into());
        }
        targets.retain(|target| target.1 == only);
    }

    for (folder, name) in targets {
        // The targets assert what safe code computes, so a sanitizer would only slow them.
        let mut command = cargo("+nightly fuzz run --sanitizer none");
        command.current_dir(folder).args([&name, "--"]);
        command.args(["-timeout=20", "-len_control=0", "-print_final_stats=1"]);
        run(command.arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}
