//! Checks that dependencies run one way: between crates, and between the modules of each.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::modules::Modules;
use crate::shell::{LIBRARIES, Result, cargo, read, root};

/// Checks every target of every package in the workspaces with these manifests.
pub(crate) fn check(manifests: &[PathBuf]) -> Result {
    let mut faults = Vec::new();
    for manifest in manifests {
        let mut command = cargo("metadata --no-deps --format-version 1 --manifest-path");
        let metadata: Value = serde_json::from_str(&read(command.arg(manifest))?)?;
        for package in members(&metadata["packages"]) {
            faults.extend(faults_of(package, root())?);
        }
    }
    if !faults.is_empty() {
        return Err(format!("dependencies must run one way:\n{}", faults.join("\n")).into());
    }
    Ok(())
}

/// `package` is as `cargo metadata` describes it.
fn faults_of(package: &Value, root: &Path) -> Result<Vec<String>> {
    let manifest = path(&package["manifest_path"]).ok_or("cargo named no manifest")?;
    let mut faults = Vec::new();
    let mut used: Vec<PathBuf> = members(&package["dependencies"])
        .filter_map(|dependency| path(&dependency["path"]))
        .collect();
    for target in members(&package["targets"]).filter_map(|it| path(&it["src_path"])) {
        let modules = Modules::read(&target)?;
        for circle in modules.circles() {
            faults.push(format!(
                "{}: a circle of imports: {circle}",
                target.display()
            ));
        }
        used.extend(modules.files);
    }
    let below = (used.iter()).filter(|used| level(used, root) > level(&manifest, root));
    faults.extend(below.map(|used| {
        let (user, used) = (manifest.display(), used.display());
        format!("{user}: uses {used}, which is in a crate below it")
    }));
    Ok(faults)
}

/// The place, from the top, of the crate whose folder holds `path`. The tools are below them all.
fn level(path: &Path, root: &Path) -> usize {
    let holds = |library: &&str| path.starts_with(root.join(library));
    LIBRARIES.iter().position(holds).unwrap_or(LIBRARIES.len())
}

fn members(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn path(text: &Value) -> Option<PathBuf> {
    text.as_str().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    /// The faults of an example of `bsp-render-soft` with this code and this dependency.
    fn faults(code: &str, dependency: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (file, text) in [("bsp-render-soft/a.rs", code), ("bsp-bench/b.rs", "")] {
            fs::create_dir(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
        let package = json!({
            "manifest_path": root.join("bsp-render-soft/Cargo.toml"),
            "dependencies": [{ "name": "glam" }, { "path": root.join(dependency) }],
            "targets": [{ "src_path": root.join("bsp-render-soft/a.rs") }],
        });
        faults_of(&package, &root).unwrap()
    }

    #[test]
    fn a_crate_may_use_only_those_above_it() {
        assert!(faults("", "bsp-tree").is_empty());
        assert!(faults("", "bsp-bench")[0].contains("below it"));
        let borrowed = r#"#[path = "../bsp-bench/b.rs"] mod b;"#;
        assert!(faults(borrowed, "bsp-tree")[0].contains("below it"));
    }

    #[test]
    fn a_circle_is_a_fault() {
        let circle = "mod a { use super::b::B; } mod b { use super::a::A; }";
        assert!(faults(circle, "bsp-tree")[0].contains("a -> b (B) -> a (A)"));
    }
}
