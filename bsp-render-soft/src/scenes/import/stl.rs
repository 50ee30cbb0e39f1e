//! STL, binary and text. Facet normals are ignored: the winding says the same, and more reliably.
//!
//! The loader crates stop at the first solid, accept a truncated file, or refuse a nameless solid
//! and upper-case keywords, and none reads text as `f64`.

use bsp_geom::MaterialId;
use glam::DVec3;

use super::limits::Limit;
use super::problem::{Fault, quoted};
use super::reading::{Defect, Reading};
use super::rounding::Rounding;
use super::text;
use crate::Material;
use crate::model::{Geometry, Model};

const MATERIAL: MaterialId = MaterialId(0);
const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8], reading: &mut Reading<'_>) -> Result<Model, Fault> {
    // A binary header may begin with "solid" too. Its length tells, or if that is wrong, its zeros.
    let count = bytes
        .get(..HEADER_BYTES)
        .and_then(<[u8]>::last_chunk)
        .map(|&n| u32::from_le_bytes(n));
    let binary_length =
        count.map(|count| HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count));
    let start = text::decode(&bytes[..bytes.len().min(1024)]);
    // Some text files pad their name with zeros, and then the next line tells.
    let second_line = text::lines(&start)
        .nth(1)
        .map(|it| text::first_word(it.1).0);
    let is_binary = start.contains('\0')
        && second_line.is_none_or(|word| text::keyword(word, &["facet", "endsolid"]).is_none());
    let geometry = match count {
        Some(count) if binary_length == Some(bytes.len() as u64) || is_binary => {
            binary(&bytes[HEADER_BYTES..], count as usize, reading)
        }
        None if is_binary => Err(Fault::malformed("it is truncated within its header")),
        _ => ascii(&text::decode(bytes), reading),
    }?;
    let mut model = Model::default();
    model.add_material(Material::default());
    model.show(geometry);
    model.nodes[0].name = reading.file_stem();
    Ok(model)
}

fn binary(body: &[u8], mut count: usize, reading: &mut Reading<'_>) -> Result<Geometry, Fault> {
    let (facets, padding) = body.as_chunks::<FACET_BYTES>();
    let held = facets.len();
    let wrong = |verdict: &str| {
        Fault::malformed(format_args!(
            "{verdict}: the header says {count} triangles, but it holds {held}"
        ))
    };
    match facets.get(count..) {
        None => return Err(wrong("it is truncated or not STL")),
        Some(more) if more.as_flattened().iter().all(|&byte| byte == 0) => {}
        // A writer that streams may never go back to fill in the count.
        Some(_) if count == 0 && padding.is_empty() => {
            reading.warn(wrong("its length is trusted"));
            count = held;
        }
        Some(_) => return Err(wrong("its count is wrong")),
    }
    reading.spend(Limit::Primitives, count)?;
    let corners = facets[..count]
        .iter()
        .flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    let positions = corners.map(|corner| {
        let coordinates = corner.as_chunks::<4>().0;
        [0, 1, 2].map(|axis| f32::from_le_bytes(coordinates[axis]))
    });
    let mut geometry = Geometry::new(&positions.collect::<Vec<_>>());
    for first in (0..3 * count as u32).step_by(3) {
        geometry.polygon(MATERIAL, &[first, first + 1, first + 2]);
    }
    Ok(geometry)
}

fn ascii(text: &str, reading: &mut Reading<'_>) -> Result<Geometry, Fault> {
    let mut words = Words {
        lines: text::lines(text),
        line: 0,
        rest: "",
    };
    if words.is_at_end() {
        return Err(Fault::malformed("it is empty"));
    }
    let mut solids = TextSolids {
        geometry: Geometry::new::<DVec3>(&[]),
        rounding: Rounding::default(),
        ring: Vec::new(),
    };
    while !words.is_at_end() {
        (solids.solid(&mut words, reading)).map_err(|fault| fault.at_line(words.line))?;
    }
    solids.geometry.precision = solids.rounding.precision(&solids.geometry.positions);
    Ok(solids.geometry)
}

/// What a text file has given so far.
struct TextSolids {
    geometry: Geometry,
    rounding: Rounding,
    ring: Vec<u32>,
}

impl TextSolids {
    fn solid<'a>(
        &mut self,
        words: &mut Words<'a, impl Iterator<Item = (usize, &'a str)>>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        words.expect("solid")?;
        let name = words.line_up_to("facet normal");
        self.geometry.start_part(name.trim_matches(['\0', ' ']));
        while !words.take("endsolid") {
            if words.take("color") {
                words.line_up_to("facet normal");
            } else {
                self.facet(words, reading)?;
            }
        }
        // Its name follows, and in a file of one line the next solid may too.
        if find(words.rest, "facet normal").is_some() {
            words.line_up_to("solid");
        } else {
            words.rest = "";
        }
        Ok(())
    }

    fn facet<'a>(
        &mut self,
        words: &mut Words<'a, impl Iterator<Item = (usize, &'a str)>>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        words.expect("facet")?;
        words.line_up_to("outer");
        words.expect("outer")?;
        words.take("loop");
        self.ring.clear();
        while words.take("vertex") {
            if self.ring.len() >= 2 {
                reading.spend(Limit::Primitives, 1)?;
            }
            reading.spend(Limit::Vertices, 1)?;
            let texts = [words.next()?, words.next()?, words.next()?];
            let [x, y, z] = texts.map(text::number);
            let position = DVec3::new(x?, y?, z?);
            self.rounding.note(position, texts);
            self.ring.push(self.geometry.positions.len() as u32);
            self.geometry.positions.push(position);
        }
        words.expect("endloop")?;
        match self.ring.len() {
            3.. => _ = self.geometry.polygon(MATERIAL, &self.ring),
            found => reading.tolerate(Defect::Face, 1, || {
                Fault::too_few(3, found).at_line(words.line)
            }),
        }
        words.expect("endfacet")
    }
}

/// The words of a text file. Line breaks matter only in that they end a name.
struct Words<'a, L> {
    lines: L,
    line: usize,
    /// What is left of that line.
    rest: &'a str,
}

impl<'a, L: Iterator<Item = (usize, &'a str)>> Words<'a, L> {
    fn is_at_end(&mut self) -> bool {
        if self.rest.is_empty()
            && let Some(next) = self.lines.next()
        {
            (self.line, self.rest) = next;
        }
        self.rest.is_empty()
    }

    fn next(&mut self) -> Result<&'a str, Fault> {
        if self.is_at_end() {
            return Err(Fault::malformed("it is truncated: \"endsolid\" is missing"));
        }
        let word;
        (word, self.rest) = text::first_word(self.rest);
        Ok(word)
    }

    /// Takes `keyword` if it comes next. Some exporters write "end solid", "end facet" and "end loop".
    fn take(&mut self, keyword: &str) -> bool {
        self.is_at_end();
        let after = after_word(self.rest, keyword).or_else(|| {
            let what = keyword.strip_prefix("end")?;
            after_word(after_word(self.rest, "end")?, what)
        });
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, keyword: &str) -> Result<(), Fault> {
        if self.take(keyword) {
            return Ok(());
        }
        let found = quoted(self.next()?);
        Err(Fault::malformed(format_args!(
            "expected \"{keyword}\", but found {found}"
        )))
    }

    /// Takes the rest of the line, or what comes before `phrase` in it.
    fn line_up_to(&mut self, phrase: &str) -> &'a str {
        let found = find(self.rest, phrase);
        let taken;
        (taken, self.rest) = self.rest.split_at(found.unwrap_or(self.rest.len()));
        taken
    }
}

/// Where an ASCII phrase first is, in any case.
fn find(text: &str, phrase: &str) -> Option<usize> {
    let mut windows = text.as_bytes().windows(phrase.len());
    windows.position(|it| it.eq_ignore_ascii_case(phrase.as_bytes()))
}

/// What follows `word`, if `text` begins with it in any case.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    let is_whole = rest.is_empty() || rest.starts_with(char::is_whitespace);
    (is_whole && start.eq_ignore_ascii_case(word)).then(|| rest.trim_start())
}
