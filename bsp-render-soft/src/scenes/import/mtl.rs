//! Wavefront MTL: what each material says of its colour and opacity, and what exporters mean by it.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec3, Vec4};

use super::limits::Limit;
use super::paint::{Paint, Term, is_black};
use super::problem::{Fault, quoted};
use super::reading::{Defect, Reading};
use super::text;
use crate::{Color, Sampler, Wrap};

const READ: &[&str] = &[
    "newmtl", "Kd", "d", "Tr", "map_Kd", "Ke", "Ks", "Tf", "illum", "map_Ke", "map_d",
];
/// A material cannot be used with one of these unread. The others only refine its look.
const ESSENTIAL: &[&str] = &["Kd", "d", "Tr", "map_Kd"];
/// The colour of glass and water that state none.
const GLASS: Vec3 = Vec3::new(0.45, 0.7, 0.85);

/// The materials of all of a model's libraries, by name. The first definition of a name counts.
pub(super) type Library = HashMap<String, Definition>;

#[derive(Default)]
pub(super) struct Definition {
    diffuse: Option<Vec3>,
    specular: Vec3,
    emission: Vec3,
    filter: Option<Vec3>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    illumination: u8,
    /// For the diffuse colour, the emission and the opacity.
    maps: [Option<MapStatement>; 3],
    /// What is wrong with an essential statement. It matters only if the material is used.
    pub(super) fault: Option<Fault>,
}

/// A statement such as `map_Kd`.
pub(super) struct MapStatement {
    /// Relative to the model.
    pub(super) file: String,
    pub(super) sampler: Sampler,
    pub(super) placement: UvTransform,
}

/// Where a map lies: texture coordinates are scaled, and then offset.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvTransform {
    offset: [f32; 2],
    scale: [f32; 2],
}

impl UvTransform {
    /// From the file's coordinates, which start at the bottom left, to the image's.
    pub(super) fn apply(self, uv: [f32; 2]) -> [f32; 2] {
        let [u, v] = [0, 1].map(|axis| self.offset[axis] + self.scale[axis] * uv[axis]);
        [u, 1.0 - v]
    }
}

impl Definition {
    /// Its maps, with the term that each multiplies.
    pub(super) fn maps(&self) -> impl Iterator<Item = (Term, &MapStatement)> {
        let [diffuse, glow, cutout] = self.maps.each_ref().map(Option::as_ref);
        // Naming the diffuse image again says only that its alpha counts, as it does anyway.
        let cutout = cutout.filter(|it| diffuse.is_none_or(|diffuse| diffuse.file != it.file));
        let terms = [
            (Term::Base, diffuse),
            (Term::Glow, glow),
            (Term::Cutout, cutout),
        ];
        terms
            .into_iter()
            .filter_map(|(term, map)| Some((term, map?)))
    }

    /// `plain` is its colour if it states none, and `is_mapped` tells which maps were found.
    pub(super) fn paint(&self, plain: Color, is_mapped: impl Fn(Term) -> bool) -> Paint {
        // Maya and others write a zero where a map gives the colour.
        let diffuse = (self.diffuse).filter(|&it| it != Vec3::ZERO || self.maps[0].is_none());
        let mut glow = match self.emission {
            Vec3::ZERO if is_mapped(Term::Glow) => Vec3::ONE,
            _ if self.maps[1].is_some() && !is_mapped(Term::Glow) => Vec3::ZERO,
            emission => emission,
        };
        let mut color = match diffuse {
            Some(color) => color,
            None if glow != Vec3::ZERO && !is_mapped(Term::Base) => Vec3::ZERO,
            None => Vec3::from_slice(&plain.to_array()),
        };
        // As in the OpenGL of this format's day, a diffuse map colours the emission too.
        if is_mapped(Term::Base) && !is_mapped(Term::Glow) {
            (color, glow) = (color.max(glow.min(Vec3::ONE)), Vec3::ZERO);
        }
        // Exporters disagree on `Tr`, but not on `d`. Scanners' tools write `Tr 1` for opaque, and
        // nobody saves what is meant to be invisible.
        let by_transparency = self.transparency.filter(|&tr| tr < 1.0).map(|tr| 1.0 - tr);
        let mut alpha = (self.dissolve.or(by_transparency)).map_or(1.0, |it| it.clamp(0.0, 1.0));

        let mut paint = Paint::new(plain);
        let filter = self.filter.filter(|it| it.max_element() > 0.0);
        match self.illumination {
            6 | 7 if alpha == 0.0 || alpha == 1.0 => {
                (alpha, paint[Term::Transmission]) = (1.0, Vec4::ONE);
                if is_black(color) && !is_mapped(Term::Base) {
                    color = GLASS * filter.map_or(Vec3::ONE, |it| it / it.max_element());
                }
            }
            // Maya writes this model for everything, and its opacity as the filter.
            4 if self.dissolve.is_none() && self.transparency.is_none() => {
                let opacity = filter.map_or(1.0, |it| it.element_sum() / 3.0);
                paint[Term::Transmission] = Vec4::splat(1.0 - opacity);
            }
            3 | 5 | 8 => paint[Term::Shine] = self.specular.min(Vec3::ONE).extend(1.0),
            _ => {}
        }
        (paint[Term::Base], paint[Term::Glow]) = (color.extend(alpha), glow.extend(1.0));
        paint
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
            read(name, &path, &bytes, library, reading).map_err(|fault| fault.in_file(&path))?;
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
    path: &Path,
    bytes: &[u8],
    library: &mut Library,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
    let mut definitions: Vec<(String, Definition)> = Vec::new();
    for (line, statement) in text::statements(&text::decode(bytes)) {
        let (word, rest) = text::first_word(&statement);
        let keyword = text::keyword(word, READ);
        if keyword == Some("newmtl") {
            reading.spend(Limit::Materials, 1)?;
            definitions.push((text::name(rest).to_owned(), Definition::default()));
        } else if let (Some(keyword), Some((_, definition))) = (keyword, definitions.last_mut()) {
            let Err(fault) = set(definition, keyword, rest, folder) else {
                continue;
            };
            let fault = Fault::from(fault.at_line(line).in_file(path));
            if ESSENTIAL.contains(&keyword) {
                definition.fault.get_or_insert(fault);
            } else {
                reading.tolerate(Defect::MaterialStatement, 1, || fault);
            }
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
        "map_Kd" => definition.maps[0] = map(text::name(rest), folder)?,
        "map_Ke" => definition.maps[1] = map(text::name(rest), folder)?,
        "map_d" => definition.maps[2] = map(text::name(rest), folder)?,
        "Kd" | "Ks" | "Ke" | "Tf" if data.starts_with("spectral") || data.starts_with("xyz") => {}
        "Kd" => definition.diffuse = Some(color(data)?),
        "Ks" => definition.specular = color(data)?,
        "Ke" => definition.emission = color(data)?.clamp(Vec3::ZERO, Vec3::splat(1e6)),
        "Tf" => definition.filter = Some(color(data)?),
        "illum" => definition.illumination = finite::<1>(data)?.0[0] as u8,
        "d" => definition.dissolve = Some(finite::<1>(data.trim_start_matches("-halo"))?.0[0]),
        _ => definition.transparency = Some(finite::<3>(data)?.0[0]),
    }
    Ok(())
}

fn color(data: &str) -> Result<Vec3, Fault> {
    match finite::<4>(data)? {
        ([gray, ..], 1) => Ok(Vec3::splat(gray)),
        (_, 2) => Err(Fault::malformed(
            "a colour has one number or three, not two",
        )),
        ([r, g, b, _], _) => Ok(Vec3::new(r, g, b)),
    }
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
fn map(mut rest: &str, folder: &str) -> Result<Option<MapStatement>, Fault> {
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
    Ok((!name.is_empty()).then_some(MapStatement {
        file,
        sampler,
        placement: UvTransform { offset, scale },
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
