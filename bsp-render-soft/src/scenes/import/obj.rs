//! Wavefront OBJ.
//!
//! The loader crates read `f32`, fan concave faces, turn polylines into faces and give no line
//! numbers. Undoing all that would take more code than this reader does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bsp_geom::{Kind, MaterialId};
use glam::DVec3;

use super::limits::Limit;
use super::mtl::{self, Definition, Library, UvTransform};
use super::paint::Term;
use super::problem::{Fault, quoted};
use super::reading::{Defect, Reading};
use super::rounding::Rounding;
use super::textures::{Map, Textures};
use super::{colors, text};
use crate::model::{Geometry, Model};
use crate::{Color, Material, Sampler};

const READ: &[&str] = &["v", "f", "vn", "vt", "l", "p", "usemtl", "mtllib", "o", "g"];
/// Statements that have no bearing on the picture.
const IGNORED: &[&str] = &[
    "s",
    "mg",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "maplib",
    "usemap",
    "shadow_obj",
    "trace_obj",
];
const FREE_FORM: &[&str] = &[
    "vp", "cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm", "trim", "hole", "scrv",
    "sp", "end", "con", "ctech", "stech",
];
/// What the three indices of a corner count.
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const ABSENT: u32 = u32::MAX;

/// Indices from zero into the positions, texture coordinates and normals.
type CornerIndices = [u32; 3];

struct Statement {
    kind: Kind,
    material: MaterialId,
    corners: Range<usize>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<DVec3>,
    rounding: Rounding,
    /// The vertices that have colours, and those colours.
    colored: Vec<u32>,
    colors: Vec<Color>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    corners: Vec<CornerIndices>,
    elements: Vec<Statement>,
    /// Whether it has any, if only a defective one. Without, it is a point cloud.
    has_element: bool,
    /// The first element of each object or group, and its name.
    parts: Vec<(usize, String)>,
    /// Whether this is the last statement and has no line ending, so that a defect means truncation.
    may_be_cut: bool,
    /// For each list, the length that the corners need and the line that needs it. A face may come
    /// before its vertices, so this is checked at the end.
    needed: [(usize, usize); 3],
    /// The names in use, each with its id. The nameless material is the default one.
    materials: HashMap<String, MaterialId>,
    material: Option<MaterialId>,
    libraries_seen: HashSet<String>,
    library: Library,
    first_unread: Option<Fault>,
}

pub(super) fn read(
    bytes: &[u8],
    textures: &mut Textures,
    reading: &mut Reading<'_>,
) -> Result<Model, Fault> {
    // Decoding a large file that is not text is slow, and its first word tells.
    let start = text::decode(&bytes[..bytes.len().min(1024)]);
    if let Some((line, statement)) = text::statements(&start).next() {
        let word = text::first_word(&statement).0;
        if !may_be_keyword(word) {
            return Err(not_a_statement(word).at_line(line));
        }
    }
    let mut obj = Obj::default();
    let decoded = text::decode(bytes);
    let is_open = !decoded
        .trim_end_matches([' ', '\t'])
        .ends_with(['\n', '\r']);
    let mut statements = text::statements(&decoded).peekable();
    while let Some((line, statement)) = statements.next() {
        obj.may_be_cut = is_open && statements.peek().is_none();
        obj.statement(line, &statement, reading)
            .map_err(|fault| fault.at_line(line))?;
    }
    match obj.first_unread.take() {
        Some(fault) if obj.positions.is_empty() => return Err(fault),
        Some(fault) => reading.warn(fault),
        None => {}
    }
    obj.check_indices(reading)?;
    colors::repair(&mut obj.colors);
    if !obj.has_element {
        obj.make_point_cloud(reading)?;
    }
    obj.into_model(textures, reading)
}

fn may_be_keyword(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn not_a_statement(word: &str) -> Fault {
    Fault::malformed(format_args!("{} is not an OBJ statement", quoted(word)))
}

impl Obj {
    fn statement(
        &mut self,
        line: usize,
        statement: &str,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        let (word, rest) = text::first_word(statement);
        match text::keyword(word, READ) {
            Some("v") => self.vertex(text::data(rest), reading)?,
            Some("vt") => {
                reading.allow(
                    Limit::Vertices,
                    self.uvs.len().saturating_sub(self.positions.len()),
                )?;
                let [u, v, _] =
                    self.attribute(Defect::TextureCoordinate, line, rest, 1, reading)?;
                self.uvs.push([u as f32, v as f32]);
            }
            Some("vn") => {
                reading.allow(
                    Limit::Vertices,
                    self.normals.len().saturating_sub(self.positions.len()),
                )?;
                let normal = DVec3::from(self.attribute(Defect::Normal, line, rest, 3, reading)?);
                self.normals
                    .push(normal.normalize_or_zero().as_vec3().into());
            }
            Some("f") => self.element(Kind::Polygon, line, rest, reading)?,
            Some("l") => self.element(Kind::Segment, line, rest, reading)?,
            Some("p") => self.element(Kind::Point, line, rest, reading)?,
            Some("usemtl") => self.material = Some(self.material_named(text::name(rest), reading)?),
            Some("o" | "g") => {
                let (first, name) = (self.elements.len(), text::name(rest));
                // An object's name is not lost to the nameless group that often follows it.
                if !matches!(name, "" | "default")
                    || self.parts.last().is_none_or(|it| it.0 < first)
                {
                    self.parts.pop_if(|empty| empty.0 == first);
                    self.parts.push((first, name.to_owned()));
                }
            }
            Some(_) => {
                let names = text::name(rest);
                if self.libraries_seen.insert(names.to_owned()) {
                    mtl::read_all(names, &mut self.library, reading)?;
                }
            }
            None if text::keyword(word, IGNORED).is_some() => {}
            None => self.pass_over(line, word)?,
        }
        Ok(())
    }

    /// Notes the first statement that is not read. What cannot even be a keyword means damage.
    fn pass_over(&mut self, line: usize, word: &str) -> Result<(), Fault> {
        if !may_be_keyword(word) {
            return Err(not_a_statement(word));
        }
        self.first_unread
            .get_or_insert_with(|| match text::keyword(word, FREE_FORM) {
                Some(_) => Fault::unsupported("free-form geometry").at_line(line),
                None => not_a_statement(word).at_line(line),
            });
        Ok(())
    }

    fn vertex(&mut self, data: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
        reading.spend(Limit::Vertices, 1)?;
        // A fourth number alone is a weight for curves, and does not divide the others.
        let ([x, y, z, r, g, b, a], count) = text::numbers(data, 3)?;
        if count >= 6 {
            let alpha = if count == 7 { a } else { 1.0 };
            self.colored.push(self.positions.len() as u32);
            self.colors
                .push([r, g, b, alpha].map(|value| value as f32).into());
        }
        let position = DVec3::new(x, y, z);
        self.rounding.note(position, data.split_whitespace());
        self.positions.push(position);
        Ok(())
    }

    /// A normal or texture coordinate, or zeros in place of one that cannot be read.
    fn attribute(
        &self,
        defect: Defect,
        line: usize,
        rest: &str,
        least: usize,
        reading: &mut Reading<'_>,
    ) -> Result<[f64; 3], Fault> {
        let fault = match text::numbers(text::data(rest), least) {
            Ok((values, _)) if DVec3::from(values).is_finite() => return Ok(values),
            Ok(_) => Fault::malformed("a value is not finite"),
            Err(fault) => fault,
        };
        self.tolerate(defect, line, fault, reading)?;
        Ok([0.0; 3])
    }

    fn tolerate(
        &self,
        defect: Defect,
        line: usize,
        fault: Fault,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        if self.may_be_cut {
            return Err(fault.so("the file ends here, and may be truncated"));
        }
        reading.tolerate(defect, 1, || fault.at_line(line));
        Ok(())
    }

    fn element(
        &mut self,
        kind: Kind,
        line: usize,
        rest: &str,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        let start = self.corners.len();
        let free = match kind {
            Kind::Polygon => 2,
            Kind::Segment => 1,
            Kind::Point => 0,
        };
        for word in text::data(rest).split_whitespace() {
            if self.corners.len() - start >= free {
                reading.spend(Limit::Primitives, 1)?;
            }
            let corner = self.corner(line, word)?;
            self.corners.push(corner);
        }
        let corners = start..self.corners.len();
        self.has_element = true;
        if corners.len() <= free {
            self.corners.truncate(start);
            return self.tolerate(
                Defect::Face,
                line,
                Fault::too_few(free + 1, corners.len()),
                reading,
            );
        }
        let material = self.current_material(reading)?;
        self.elements.push(Statement {
            kind,
            material,
            corners,
        });
        Ok(())
    }

    fn corner(&mut self, line: usize, word: &str) -> Result<CornerIndices, Fault> {
        let lengths = [self.positions.len(), self.uvs.len(), self.normals.len()];
        let mut corner = [ABSENT; 3];
        // On words this short, an array of one is a much quicker pattern than a `char`.
        for (list, part) in word.splitn(3, ['/']).enumerate() {
            // Some exporters write 0 for an attribute that they leave out.
            if list > 0 && matches!(part, "" | "0") {
                continue;
            }
            let fault = |why: &str| {
                Fault::malformed(format_args!("{} index {} {why}", LISTS[list], quoted(part)))
            };
            let number: i64 = part.parse().map_err(|_| fault("is not a whole number"))?;
            let index = if number < 0 {
                lengths[list] as i64 + number
            } else {
                number - 1
            };
            corner[list] = match i32::try_from(index) {
                Ok(index @ 0..) => index as u32,
                _ if number == 0 => return Err(fault("is out of range: indices start at 1")),
                _ => return Err(fault("is out of range")),
            };
            if index as usize >= self.needed[list].0 {
                self.needed[list] = (index as usize + 1, line);
            }
        }
        Ok(corner)
    }

    fn current_material(&mut self, reading: &mut Reading<'_>) -> Result<MaterialId, Fault> {
        if let Some(material) = self.material {
            return Ok(material);
        }
        let default = self.material_named("", reading)?;
        Ok(*self.material.insert(default))
    }

    fn material_named(&mut self, name: &str, reading: &Reading<'_>) -> Result<MaterialId, Fault> {
        if let Some(&id) = self.materials.get(name) {
            return Ok(id);
        }
        reading.allow(
            Limit::Materials,
            self.materials.len().saturating_sub(self.library.len()),
        )?;
        let id = MaterialId(self.materials.len() as u32);
        self.materials.insert(name.to_owned(), id);
        Ok(id)
    }

    fn check_indices(&self, reading: &mut Reading<'_>) -> Result<(), Fault> {
        let lengths = [self.positions.len(), self.uvs.len(), self.normals.len()];
        for (list, (needed, line)) in self.needed.into_iter().enumerate() {
            let (name, length) = (LISTS[list], lengths[list]);
            if needed > length {
                let cause =
                    format_args!("{name} index {needed} is out of range: the file has {length}");
                let fault = Fault::malformed(cause).at_line(line);
                // If a vertex is missing, any number of faces may be joining the wrong ones.
                let defect = match list {
                    0 => return Err(fault),
                    1 => Defect::TextureCoordinate,
                    _ => Defect::Normal,
                };
                let indices = self.corners.iter().map(|corner| corner[list]);
                let missing = indices.filter(|&it| it != ABSENT && it as usize >= length);
                reading.tolerate(defect, missing.count().max(1), || fault);
            }
        }
        Ok(())
    }

    fn make_point_cloud(&mut self, reading: &mut Reading<'_>) -> Result<(), Fault> {
        let count = self.positions.len();
        reading.spend(Limit::Primitives, count)?;
        self.corners
            .extend((0..count as u32).map(|vertex| [vertex, ABSENT, ABSENT]));
        let material = self.current_material(reading)?;
        self.elements.push(Statement {
            kind: Kind::Point,
            material,
            corners: 0..count,
        });
        Ok(())
    }

    fn into_model(
        mut self,
        textures: &mut Textures,
        reading: &mut Reading<'_>,
    ) -> Result<Model, Fault> {
        self.check_library(reading)?;
        let mut model = Model::default();
        let mut names: Vec<(&String, &MaterialId)> = self.materials.iter().collect();
        names.sort_by_key(|(_, id)| id.0);
        let has_faces = self.elements.iter().any(|it| it.kind == Kind::Polygon);
        let (mut placements, mut undefined) = (Vec::new(), Vec::new());
        let blank = Definition::default();
        for (name, _) in names {
            let definition = self.library.get(name).unwrap_or_else(|| {
                undefined.extend((!name.is_empty()).then(|| quoted(name)));
                &blank
            });
            let (mut maps, mut first) = (Vec::new(), None);
            for (term, statement) in definition.maps() {
                if let Some(image) = textures.images.file(&statement.file, reading)? {
                    let is_aligned =
                        first.get_or_insert(statement).placement == statement.placement;
                    maps.push(Map {
                        term,
                        image,
                        is_aligned,
                    });
                }
            }
            let is_mapped = |term| maps.iter().any(|map| map.term == term);
            let tinted = is_mapped(Term::Base) || !self.colors.is_empty();
            let paint = definition.paint(colors::plain(tinted, has_faces), is_mapped);
            if paint[Term::Base].w == 0.0 {
                let fault = Fault::malformed("its d makes it invisible");
                reading.warn(fault.at(format_args!("material {}", quoted(name))));
            }
            let material = Material {
                name: name.clone(),
                ..Material::default()
            };
            let sampler = first.map_or_else(Sampler::default, |it| it.sampler);
            textures.add_material(material, paint, maps, sampler, &mut model, reading)?;
            placements.push(first.map(|it| it.placement));
        }
        if !undefined.is_empty() {
            let more = if undefined.len() > 5 {
                " and others"
            } else {
                ""
            };
            let names = undefined[..undefined.len().min(5)].join(", ");
            reading.warn(Fault::malformed(format_args!(
                "no material library defines {names}{more}"
            )));
        }
        model.show(self.geometry(&placements));
        model.nodes[0].name = reading.file_stem();
        Ok(model)
    }

    /// Refuses a faulty material that is used, and counts those that are not.
    fn check_library(&mut self, reading: &mut Reading<'_>) -> Result<(), Fault> {
        let mut faults: Vec<_> = (self.library.iter_mut())
            .filter_map(|(name, definition)| Some((name, definition.fault.take()?)))
            .collect();
        faults.sort_by_key(|it| it.0);
        for (name, fault) in faults {
            if self.materials.contains_key(name) {
                return Err(fault);
            }
            reading.tolerate(Defect::Material, 1, || fault);
        }
        Ok(())
    }

    /// Makes a vertex of each distinct corner. `placements` has one entry for each material.
    fn geometry(&self, placements: &[Option<UvTransform>]) -> Geometry {
        let mut geometry = Geometry::new(&self.positions);
        geometry.precision = self.rounding.precision(&self.positions);
        if !self.colors.is_empty() {
            geometry.colors = vec![Color::WHITE; self.positions.len()];
            for (&vertex, &color) in self.colored.iter().zip(&self.colors) {
                geometry.colors[vertex as usize] = color;
            }
        }
        let textured = placements.iter().any(Option::is_some) && !self.uvs.is_empty();
        if textured {
            geometry.uvs = vec![[0.0; 2]; self.positions.len()];
        }
        if !self.normals.is_empty() {
            geometry.normals = vec![[0.0; 3]; self.positions.len()];
        }
        let mut first_uses = FirstUses {
            taken: vec![false; self.positions.len()],
            copies: HashMap::new(),
        };
        let mut vertices = Vec::new();
        let mut parts = self.parts.iter().peekable();
        for (
            index,
            &Statement {
                kind,
                material,
                ref corners,
            },
        ) in self.elements.iter().enumerate()
        {
            if let Some((_, name)) = parts.next_if(|part| part.0 == index) {
                geometry.start_part(name);
            }
            vertices.clear();
            vertices.extend(
                self.corners[corners.clone()]
                    .iter()
                    .map(|&[position, uv, normal]| {
                        let uv = placements[material.0 as usize].zip(self.uvs.get(uv as usize));
                        let uv = uv.map_or([0.0; 2], |(placement, &uv)| placement.apply(uv));
                        let normal = self
                            .normals
                            .get(normal as usize)
                            .copied()
                            .unwrap_or_default();
                        first_uses.vertex(&mut geometry, position, uv, normal)
                    }),
            );
            match kind {
                Kind::Polygon => geometry.polygon(material, &vertices),
                Kind::Segment => geometry.polyline(material, &vertices),
                Kind::Point => vertices
                    .iter()
                    .fold(&mut geometry, |it, &v| it.point(material, v)),
            };
        }
        geometry
    }
}

/// The first corner to use a position takes its vertex. One with other attributes gets a copy.
struct FirstUses {
    taken: Vec<bool>,
    copies: HashMap<(u32, [u32; 2], [u32; 3]), u32>,
}

impl FirstUses {
    fn vertex(
        &mut self,
        geometry: &mut Geometry,
        position: u32,
        uv: [f32; 2],
        normal: [f32; 3],
    ) -> u32 {
        let index = position as usize;
        let (own_uv, own_normal) = (geometry.uvs.get_mut(index), geometry.normals.get_mut(index));
        if !std::mem::replace(&mut self.taken[index], true) {
            own_uv.into_iter().for_each(|own| *own = uv);
            own_normal.into_iter().for_each(|own| *own = normal);
            return position;
        }
        if own_uv.is_none_or(|own| *own == uv) && own_normal.is_none_or(|own| *own == normal) {
            return position;
        }
        let key = (position, uv.map(f32::to_bits), normal.map(f32::to_bits));
        *self.copies.entry(key).or_insert_with(|| {
            let copy = geometry.copy_vertex(position);
            geometry
                .uvs
                .last_mut()
                .into_iter()
                .for_each(|own| *own = uv);
            geometry
                .normals
                .last_mut()
                .into_iter()
                .for_each(|own| *own = normal);
            copy
        })
    }
}
