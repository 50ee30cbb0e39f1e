//! Runs `bsp-render` on every model in a folder, and compares it with the folder's `expected.tsv`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::DVec3;

use crate::shell::{Result, build_renderer, target_dir};

/// The share by which an area may be off. The table takes bent faces as flat.
const AREA_WITHIN: f64 = 0.02;
/// What the refusal of a file may say: that a number is not one.
const FAIR_REFUSALS: [(&str, &str); 1] = [("number_formats.obj", "is not a number")];
const MODEL_EXTENSIONS: [&str; 5] = ["obj", "stl", "ply", "gltf", "glb"];

/// A row of the table.
struct Expected {
    file: String,
    triangles: u64,
    area: Option<f64>,
}

pub(crate) fn corpus(folder: &Path) -> Result {
    let table = read_table(&folder.join("expected.tsv"))?;
    if table.is_empty() {
        return Err(format!("expected.tsv in {} lists no file", folder.display()).into());
    }
    build_renderer()?;
    let scratch = tempfile::tempdir()?;

    let mut failed = 0;
    for expected in &table {
        match examine(
            &folder.join(&expected.file),
            expected,
            &scratch.path().join("order.obj"),
        ) {
            Ok(summary) => println!("ok      {}: {summary}", expected.file),
            Err(error) => {
                println!("FAILED  {}: {error}", expected.file);
                failed += 1;
            }
        }
    }
    for path in models_in(folder)? {
        if !table
            .iter()
            .any(|expected| folder.join(&expected.file) == path)
        {
            println!("FAILED  {}: it is not in expected.tsv", path.display());
            failed += 1;
        }
    }
    if failed > 0 {
        return Err(format!("{failed} files failed").into());
    }
    println!("all {} files are as expected", table.len());
    Ok(())
}

fn read_table(path: &Path) -> Result<Vec<Expected>> {
    let text = fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let row = |line: &str| {
        let mut fields = line.split('\t');
        let (file, triangles) = (fields.next()?.to_owned(), fields.next()?.parse().ok()?);
        let area = fields
            .next()
            .filter(|area| !area.is_empty())
            .map(str::parse)
            .transpose()
            .ok()?;
        Some(Expected {
            file,
            triangles,
            area,
        })
    };
    let rows = (1..)
        .zip(text.lines())
        .skip(1)
        .filter(|(_, line)| !line.trim().is_empty());
    let malformed = |number| {
        format!(
            "{}: line {number}: expected a file, a count and an area",
            path.display()
        )
    };
    rows.map(|(number, line)| row(line).ok_or_else(|| malformed(number).into()))
        .collect()
}

fn models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut models, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            let extension = path.extension().unwrap_or_default();
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else if MODEL_EXTENSIONS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
            {
                models.push(path);
            }
        }
    }
    Ok(models)
}

/// Checks the count, the area, and the order from outside, from inside and in parallel.
fn examine(model: &Path, expected: &Expected, order: &Path) -> Result<String> {
    let stats = match render(model, &["--stats", "-o", &order.to_string_lossy()]) {
        Ok(stats) => stats,
        Err(error) => {
            let message = error.to_string();
            let fair = FAIR_REFUSALS
                .iter()
                .find(|(file, cause)| expected.file.contains(file) && message.contains(cause));
            return fair
                .map(|(_, cause)| format!("refused: {cause}"))
                .ok_or(error);
        }
    };
    let stats: serde_json::Value = serde_json::from_str(&stats)?;
    let figure = |name: &str| stats[name].as_f64().ok_or(format!("--stats lacks {name}"));
    let (kept, skipped) = (figure("triangles")?, figure("skipped")?);
    if kept + skipped != expected.triangles as f64 {
        return Err(format!(
            "{kept} triangles kept and {skipped} skipped, not {}",
            expected.triangles
        )
        .into());
    }
    let (area, low, high) = measure(&fs::read_to_string(order)?)?;
    if let Some(expected) = expected
        .area
        .filter(|expected| (area - expected).abs() > AREA_WITHIN * expected)
    {
        return Err(format!("the area is {area}, not {expected}").into());
    }

    let duration = figure("duration")?;
    let motion = if duration > 0.0 {
        format!("--frames 5 --fps {}", 4.5 / duration)
    } else {
        String::new()
    };
    let words = |point: DVec3| format!("{},{},{}", point.x, point.y, point.z);
    // A flat model's box is given depth, since an eye in its plane would see nothing to judge.
    let size = (high - low).max(DVec3::splat(0.1 * high.distance(low)));
    let inside = words(low + size * DVec3::new(0.45, 0.55, 0.6));
    let behind = words(low - size * DVec3::new(0.3, 0.1, 0.7));
    for view in [
        String::new(),
        format!("--eye {inside}"),
        format!("--ortho --eye {behind}"),
    ] {
        let arguments = format!("--check {view} {motion}");
        render(model, &arguments.split_whitespace().collect::<Vec<_>>())
            .map_err(|error| format!("{arguments}: {error}"))?;
    }
    Ok(format!(
        "{kept} triangles, {skipped} skipped, {} fragments",
        figure("fragments")?
    ))
}

/// Returns standard output, or else the last line of standard error.
fn render(model: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(target_dir().join("release/bsp-render"))
        .arg(model)
        .args(arguments)
        .output()?;
    if output.status.success() {
        return Ok(String::from_utf8(output.stdout)?);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    Err(format!(
        "{} ({})",
        errors.lines().last().unwrap_or_default(),
        output.status
    )
    .into())
}

/// The area of an ordered OBJ's faces, and the corners of the box around its vertices.
fn measure(obj: &str) -> Result<(f64, DVec3, DVec3)> {
    let (mut vertices, mut area) = (Vec::new(), 0.0);
    for line in obj.lines() {
        let mut words = line.split(' ');
        match words.next() {
            Some("v") => vertices.push(DVec3::from_slice(
                &words
                    .map(str::parse)
                    .collect::<std::result::Result<Vec<_>, _>>()?,
            )),
            Some("f") => {
                let ring = words
                    .map(|word| Ok(vertices[word.parse::<usize>()? - 1]))
                    .collect::<Result<Vec<DVec3>>>()?;
                let fan = ring
                    .windows(2)
                    .map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0]));
                area += fan.sum::<DVec3>().length() / 2.0;
            }
            _ => {}
        }
    }
    let corner =
        |pick: fn(DVec3, DVec3) -> DVec3| vertices.iter().copied().reduce(pick).unwrap_or_default();
    Ok((area, corner(DVec3::min), corner(DVec3::max)))
}
