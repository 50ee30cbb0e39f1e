//! STL, binary and text. Facet normals are ignored: the winding says the same, and more reliably.
//!
//! The loader crates stop at the first solid, accept a truncated file, or refuse a nameless solid
//! and upper-case keywords, and none reads text as `f64`.

use bsp_geom::Position;

use super::problem::{Fault, quoted};
use super::reading::Reading;
use super::{Limit, text};
use crate::Material;
use crate::model::{Geometry, Model};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
/// The first word of each line of a facet.
const FACET: [&str; 7] = [
    "facet", "outer", "vertex", "vertex", "vertex", "endloop", "endfacet",
];

pub(super) fn read(bytes: &[u8], reading: &mut Reading<'_>) -> Result<Model, Fault> {
    // A binary header may begin with "solid" too. Its length tells, or if that is wrong, its zeros.
    let count = bytes
        .get(..HEADER_BYTES)
        .and_then(<[u8]>::last_chunk)
        .map(|&n| u32::from_le_bytes(n));
    let binary_length =
        count.map(|count| HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count));
    let start = text::decode(&bytes[..bytes.len().min(1024)]);
    match count {
        Some(count) if binary_length == Some(bytes.len() as u64) || start.contains('\0') => {
            binary(&bytes[HEADER_BYTES..], count as usize, reading)
        }
        None if start.contains('\0') => Err(Fault::malformed("it is truncated within its header")),
        _ => ascii(&text::decode(bytes), reading),
    }
}

fn binary(body: &[u8], count: usize, reading: &mut Reading<'_>) -> Result<Model, Fault> {
    let (facets, _padding) = body.as_chunks::<FACET_BYTES>();
    let held = facets.len();
    if held < count
        || body[count * FACET_BYTES..]
            .iter()
            .skip(FACET_BYTES - 1)
            .any(|&byte| byte != 0)
    {
        let verdict = if held < count {
            "it is truncated or not STL"
        } else {
            "its count is wrong"
        };
        let cause =
            format_args!("{verdict}: the header says {count} triangles, but it holds {held}");
        return Err(Fault::malformed(cause));
    }
    reading.spend(Limit::Primitives, count)?;
    let corners = facets[..count]
        .iter()
        .flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    let positions = corners.map(|corner| {
        let coordinates = corner.as_chunks::<4>().0;
        [0, 1, 2].map(|axis| f32::from_le_bytes(coordinates[axis]))
    });
    Ok(model(&positions.collect::<Vec<_>>()))
}

fn ascii(text: &str, reading: &mut Reading<'_>) -> Result<Model, Fault> {
    let mut positions: Vec<[f64; 3]> = Vec::new();
    // Within a solid: the place in `FACET` of the line that comes next.
    let mut step: Option<usize> = None;
    let mut last_line = None;
    for (line, statement) in text::lines(text) {
        last_line = Some(line);
        let (word, rest) = text::first_word(statement);
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        // Some exporters write "end solid", "end facet" and "end loop".
        let ends = |keyword: &str| {
            let spaced = keyword.strip_prefix("end").filter(|_| is("end"));
            is(keyword)
                || spaced.is_some_and(|what| text::first_word(rest).0.eq_ignore_ascii_case(what))
        };
        step = match step {
            None if is("solid") => Some(0),
            Some(0) if ends("endsolid") => None,
            Some(0) if is("color") => Some(0),
            Some(step) if ends(FACET[step]) => {
                match FACET[step] {
                    "facet" => reading.spend(Limit::Primitives, 1),
                    "vertex" => {
                        text::numbers(rest, 3).map(|(position, _)| positions.push(position))
                    }
                    _ => Ok(()),
                }
                .map_err(|fault| fault.at_line(line))?;
                Some((step + 1) % FACET.len())
            }
            _ => {
                let expected = step.map_or("solid", |step| FACET[step]);
                let cause = format_args!("expected \"{expected}\", but found {}", quoted(word));
                return Err(Fault::malformed(cause).at_line(line));
            }
        };
    }
    match (last_line, step) {
        (None, _) => Err(Fault::malformed("it is empty")),
        (Some(line), Some(_)) => {
            Err(Fault::malformed("it is truncated: \"endsolid\" is missing").at_line(line))
        }
        (Some(_), None) => Ok(model(&positions)),
    }
}

fn model(corners: &[impl Position]) -> Model {
    let mut model = Model::default();
    let material = model.add_material(Material::default());
    let mut geometry = Geometry::new(corners);
    for first in (0..corners.len() as u32).step_by(3) {
        geometry.polygon(material, &[first, first + 1, first + 2]);
    }
    model.show(geometry);
    model
}
