//! Wavefront MTL: the diffuse colour, the opacity and the diffuse texture of each material.

use std::collections::HashMap;

use super::problem::{Fault, quoted};
use super::reading::Reading;
use super::{Limit, text};
use crate::{Color, Material, Sampler, Wrap};

/// The materials of all of a model's libraries, by name. The first definition of a name counts.
pub(super) type Library = HashMap<String, Definition>;

#[derive(Default)]
pub(super) struct Definition {
    diffuse: Option<Color>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    pub(super) map: Option<Map>,
}

/// A `map_Kd` statement.
pub(super) struct Map {
    /// Relative to the model.
    pub(super) file: String,
    pub(super) sampler: Sampler,
    pub(super) offset: [f32; 2],
    pub(super) scale: [f32; 2],
}

impl Definition {
    /// The material without its texture. `plain` is its colour if it states none.
    pub(super) fn material(&self, plain: Color) -> Material {
        // Exporters disagree on `Tr`, but not on `d`.
        let opacity = self
            .dissolve
            .or(self.transparency.map(|tr| 1.0 - tr))
            .unwrap_or(1.0);
        Material::new(
            self.diffuse
                .unwrap_or(plain)
                .with_alpha(opacity.clamp(0.0, 1.0)),
        )
    }
}

/// Reads the libraries that one `mtllib` statement names.
pub(super) fn read_all(
    names: &str,
    library: &mut Library,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    // Spaces part names, yet exporters write names with spaces in them, bare, escaped or in quotes.
    let unescaped = names.replace("\\ ", " ");
    for name in split_after_extensions(&unescaped) {
        let bytes = reading
            .fetch(name)
            .map_err(|fault| fault.at("material library"));
        if let Some(bytes) = reading.optional(bytes)? {
            let path = reading
                .path
                .with_file_name("")
                .join(name.escape_debug().to_string());
            read(name, &bytes, library, reading).map_err(|fault| fault.in_file(&path))?;
        }
    }
    Ok(())
}

/// Parts a list of file names wherever a space follows `.mtl`.
fn split_after_extensions(names: &str) -> Vec<&str> {
    let lower = names.to_ascii_lowercase();
    let ends = lower
        .match_indices(".mtl")
        .map(|(at, extension)| at + extension.len());
    let ends =
        ends.filter(|&end| names[end..].starts_with(|c: char| c.is_whitespace() || c == '"'));
    let mut start = 0;
    let parts = ends
        .chain([names.len()])
        .map(|end| &names[std::mem::replace(&mut start, end)..end]);
    let parts = parts.map(|name| name.trim_matches(|c: char| c.is_whitespace() || c == '"'));
    parts.filter(|name| !name.is_empty()).collect()
}

fn read(
    name: &str,
    bytes: &[u8],
    library: &mut Library,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
    let mut definitions: Vec<(String, Definition)> = Vec::new();
    for (line, statement) in text::statements(&text::decode(bytes)) {
        let (word, rest) = text::first_word(&statement);
        let keyword = text::keyword(word, &["newmtl", "Kd", "d", "Tr", "map_Kd"]);
        if keyword == Some("newmtl") {
            reading.spend(Limit::Materials, 1)?;
            definitions.push((text::name(rest).to_owned(), Definition::default()));
        } else if let (Some(keyword), Some((_, definition))) = (keyword, definitions.last_mut()) {
            set(definition, keyword, rest, folder).map_err(|fault| fault.at_line(line))?;
        }
    }
    if definitions.is_empty() {
        reading.warn(Fault::malformed("it defines no material").at(quoted(name)));
    }
    for (name, definition) in definitions {
        if name.contains(char::REPLACEMENT_CHARACTER) && library.contains_key(&name) {
            let cause = "its name is not UTF-8, and cannot be told from another: save the OBJ and MTL as UTF-8";
            reading.warn(Fault::malformed(cause).at(format_args!("material {}", quoted(&name))));
        }
        library.entry(name).or_insert(definition);
    }
    Ok(())
}

fn set(definition: &mut Definition, keyword: &str, rest: &str, folder: &str) -> Result<(), Fault> {
    let data = text::data(rest);
    match keyword {
        "map_Kd" => definition.map = map(text::name(rest), folder)?,
        "Kd" if data.starts_with("spectral") || data.starts_with("xyz") => {}
        "Kd" => {
            let [r, g, b] = match finite::<4>(data)? {
                ([grey, ..], 1) => [grey; 3],
                (_, 2) => {
                    return Err(Fault::malformed(
                        "a colour has one number or three, not two",
                    ));
                }
                ([r, g, b, _], _) => [r, g, b],
            };
            definition.diffuse = Some(Color::rgb(r, g, b));
        }
        "d" => definition.dissolve = Some(finite::<1>(data.trim_start_matches("-halo"))?.0[0]),
        _ => definition.transparency = Some(finite::<3>(data)?.0[0]),
    }
    Ok(())
}

fn finite<const N: usize>(data: &str) -> Result<([f32; N], usize), Fault> {
    let (values, count) = text::numbers::<N>(data, 1)?;
    let values = values.map(|value| value as f32);
    if values.iter().all(|value| value.is_finite()) {
        Ok((values, count))
    } else {
        Err(Fault::malformed("a value is not finite"))
    }
}

/// Options come first, and whatever follows them is the file's name, spaces and all.
fn map(mut rest: &str, folder: &str) -> Result<Option<Map>, Fault> {
    let (mut offset, mut scale, mut sampler) = ([0.0; 2], [1.0; 2], Sampler::default());
    loop {
        let (option, after) = text::first_word(rest);
        rest = match option {
            "-o" => vector(after, &mut offset)?,
            "-s" => vector(after, &mut scale)?,
            "-t" | "-mm" => vector(after, &mut [0.0; 2])?,
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => {
                let (value, after) = text::first_word(after);
                if (option, value) == ("-clamp", "on") {
                    sampler.wrap = [Wrap::ClampToEdge; 2];
                }
                after
            }
            _ => break,
        };
    }
    let name = rest.trim_matches('"');
    let absolute = name.starts_with(['/', '\\']) || name.contains(':');
    let file = if absolute {
        name.to_owned()
    } else {
        format!("{folder}{name}")
    };
    Ok((!name.is_empty()).then_some(Map {
        file,
        sampler,
        offset,
        scale,
    }))
}

/// Takes up to three numbers, keeps the first two, and returns what follows.
fn vector<'a>(mut rest: &'a str, values: &mut [f32; 2]) -> Result<&'a str, Fault> {
    for index in 0..3 {
        let (word, after) = text::first_word(rest);
        if after.is_empty() || word.replace(',', ".").parse::<f64>().is_err() {
            break;
        }
        if let Some(value) = values.get_mut(index) {
            *value = finite::<1>(word)?.0[0];
        }
        rest = after;
    }
    Ok(rest)
}
