//! The order itself, as OBJ: a line for each fragment, far to near.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bsp_geom::Kind;
use bsp_render_soft::{Color, Drawing, Material};

use super::files::PendingFiles;
use crate::failure::{Failure, Result};

/// The first line of a library, by which a later run knows that it may replace it.
const SIGNATURE: &str = "# Written by bsp-render.\n";

pub(super) fn library_path(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    path.with_file_name(one_statement(&stem) + ".mtl")
}

/// The user named the OBJ but not its library, so a library of their own is left alone.
pub(super) fn check_replaceable(library: &Path) -> Result {
    let mut start = [0; SIGNATURE.len()];
    match File::open(library).and_then(|mut file| file.read_exact(&mut start)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(()) if start == SIGNATURE.as_bytes() => Ok(()),
        _ => Err(Failure::new(
            "the output's materials would replace this file: choose another name",
        )
        .about(library)),
    }
}

pub(super) fn write(path: &Path, drawing: &Drawing, files: &mut PendingFiles) -> Result {
    let (library, names) = (library_path(path), names(drawing.materials()));
    write_library(files.create(&library)?, drawing.materials(), &names)?;
    let mut file = files.create(path)?;
    writeln!(file, "# Fragments from far to near.")?;
    writeln!(
        file,
        "mtllib {}",
        library.file_name().unwrap_or_default().display()
    )?;
    Ok(write_fragments(file, drawing, &names)?)
}

fn write_fragments(mut file: impl Write, drawing: &Drawing, names: &[String]) -> io::Result<()> {
    let mut numbers = HashMap::new();
    let mut corners = Vec::new();
    for vertex in drawing.shapes().flat_map(|shape| shape.vertices) {
        let (next, [x, y, z]) = (numbers.len() + 1, vertex.position.to_array());
        let number = *numbers.entry([x, y, z].map(f64::to_bits)).or_insert(next);
        if number == next {
            writeln!(file, "v {x:?} {y:?} {z:?}")?;
        }
        corners.push(number);
    }
    let (mut material, mut rest) = (None, &mut corners[..]);
    for shape in drawing.shapes() {
        if material.replace(shape.material_id) != Some(shape.material_id) {
            writeln!(file, "usemtl {}", names[shape.material_id.0 as usize])?;
        }
        let ring;
        (ring, rest) = rest.split_at_mut(shape.vertices.len());
        let keyword = match shape.kind() {
            Kind::Polygon => "f",
            Kind::Segment => "l",
            Kind::Point => "p",
        };
        if shape.source.mirrored && shape.kind() == Kind::Polygon {
            ring[1..].reverse();
        }
        write!(file, "{keyword}")?;
        ring.iter()
            .try_for_each(|number| write!(file, " {number}"))?;
        writeln!(file)?;
    }
    file.flush()
}

fn write_library(mut file: impl Write, materials: &[Material], names: &[String]) -> io::Result<()> {
    write!(file, "{SIGNATURE}")?;
    for (material, name) in materials.iter().zip(names) {
        let Color { r, g, b, a } = material.color
            * material
                .texture
                .as_ref()
                .map_or(Color::WHITE, |it| it.mean_color());
        let opacity = material.opacity_of(a);
        writeln!(file, "\nnewmtl {name}\nKd {r} {g} {b}\nd {opacity}")?;
    }
    file.flush()
}

/// A different name for each material: its own wherever that can be.
fn names(materials: &[Material]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, material): (usize, &Material)| {
        let mut name = one_statement(&material.name);
        if name.is_empty() {
            name.push_str("default");
        }
        while !taken.insert(name.clone()) {
            name = format!("{name}.{index}");
        }
        name
    };
    materials.iter().enumerate().map(name).collect()
}

/// Text that cannot end its line, continue it or turn into a comment.
fn one_statement(text: &str) -> String {
    let text = text.trim();
    let harmless = |(at, character): (usize, char)| match character {
        ' ' => ' ',
        // As in `Material #25`, which readers know.
        '#' if text[at + 1..].starts_with(|next: char| next.is_ascii_digit()) => '#',
        _ if character.is_control() || character.is_whitespace() || "#\\".contains(character) => {
            '_'
        }
        _ => character,
    };
    text.char_indices().map(harmless).collect()
}
