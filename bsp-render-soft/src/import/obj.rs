//! Wavefront OBJ.
//!
//! The loader crates read `f32`, fan concave faces, turn polylines into faces and give no line
//! numbers. Undoing all that would take more code than this reader does.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bsp_geom::{Kind, MaterialId};
use glam::DVec3;

use super::mtl::{self, Library, Map};
use super::problem::{Fault, quoted};
use super::reading::Reading;
use super::{Limit, colors, text};
use crate::model::{Geometry, Model};
use crate::{Color, Material};

const READ: &[&str] = &["v", "f", "vn", "vt", "l", "p", "usemtl", "mtllib"];
/// Statements that have no bearing on the picture.
const IGNORED: &[&str] = &[
    "o",
    "g",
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
type Corner = [u32; 3];

struct Element {
    kind: Kind,
    material: MaterialId,
    corners: Range<usize>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<DVec3>,
    /// The vertices that have colours, and those colours.
    colored: Vec<u32>,
    colors: Vec<Color>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    corners: Vec<Corner>,
    elements: Vec<Element>,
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

pub(super) fn read(bytes: &[u8], reading: &mut Reading<'_>) -> Result<Model, Fault> {
    // Decoding a large file that is not text is slow, and its first word tells.
    let start = text::decode(&bytes[..bytes.len().min(1024)]);
    if let Some((line, statement)) = text::statements(&start).next() {
        let word = text::first_word(&statement).0;
        if !may_be_keyword(word) {
            return Err(not_a_statement(word).at_line(line));
        }
    }
    let mut obj = Obj::default();
    // DOS tools end a file with Ctrl-Z.
    for (line, statement) in text::statements(text::decode(bytes).trim_end_matches('\x1a')) {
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
    if obj.elements.is_empty() {
        obj.make_point_cloud(reading)?;
    }
    obj.into_model(reading)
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
                let [u, v, _] = text::numbers(text::data(rest), 1)?.0;
                self.uvs.push([u as f32, v as f32]);
            }
            Some("vn") => {
                reading.allow(
                    Limit::Vertices,
                    self.normals.len().saturating_sub(self.positions.len()),
                )?;
                let normal = DVec3::from(text::numbers(text::data(rest), 3)?.0);
                self.normals
                    .push(normal.normalize_or_zero().as_vec3().into());
            }
            Some("f") => self.element(Kind::Polygon, line, rest, reading)?,
            Some("l") => self.element(Kind::Segment, line, rest, reading)?,
            Some("p") => self.element(Kind::Point, line, rest, reading)?,
            Some("usemtl") => self.material = Some(self.material_named(text::name(rest), reading)?),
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
        self.positions.push(DVec3::new(x, y, z));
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
        if corners.len() <= free {
            let (least, found) = (free + 1, corners.len());
            return Err(Fault::malformed(format_args!(
                "expected at least {least} vertices, but found {found}"
            )));
        }
        let material = self.current_material(reading)?;
        self.elements.push(Element {
            kind,
            material,
            corners,
        });
        Ok(())
    }

    fn corner(&mut self, line: usize, word: &str) -> Result<Corner, Fault> {
        let lengths = [self.positions.len(), self.uvs.len(), self.normals.len()];
        let mut corner = [ABSENT; 3];
        for (list, part) in word.splitn(3, '/').enumerate() {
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
                // An attribute that was stripped from the file altogether is no loss to the geometry.
                if list == 0 || length > 0 {
                    return Err(fault);
                }
                reading.warn(fault);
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
        self.elements.push(Element {
            kind: Kind::Point,
            material,
            corners: 0..count,
        });
        Ok(())
    }

    fn into_model(self, reading: &mut Reading<'_>) -> Result<Model, Fault> {
        let mut model = Model::default();
        let mut names: Vec<(&String, &MaterialId)> = self.materials.iter().collect();
        names.sort_by_key(|(_, id)| id.0);
        let has_faces = self.elements.iter().any(|it| it.kind == Kind::Polygon);
        let (mut maps, mut undefined) = (Vec::new(), Vec::new());
        for (name, &id) in names {
            let definition = self.library.get(name);
            let mut map = definition.and_then(|definition| definition.map.as_ref());
            if let Some(Map { file, sampler, .. }) = map {
                match reading.image_file(file)? {
                    Some(image) => reading.apply_texture(id, image, *sampler),
                    None => map = None,
                }
            }
            let tinted = map.is_some() || !self.colors.is_empty();
            let plain = colors::plain(tinted, has_faces);
            let mut material = definition.map_or(Material::new(plain), |it| it.material(plain));
            material.name.clone_from(name);
            if definition.is_none() && !name.is_empty() {
                undefined.push(quoted(name));
            } else if material.color.a == 0.0 {
                let fault = Fault::malformed("its d or Tr makes it invisible");
                reading.warn(fault.at(format_args!("material {}", quoted(name))));
            }
            model.add_material(material);
            maps.push(map);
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
        model.show(self.geometry(&maps));
        Ok(model)
    }

    /// Makes a vertex of each distinct corner. `maps` has each material's texture statement.
    fn geometry(&self, maps: &[Option<&Map>]) -> Geometry {
        let mut geometry = Geometry::new(&self.positions);
        if !self.colors.is_empty() {
            geometry.colors = vec![Color::WHITE; self.positions.len()];
            for (&vertex, &color) in self.colored.iter().zip(&self.colors) {
                geometry.colors[vertex as usize] = color;
            }
        }
        let textured = maps.iter().any(Option::is_some) && !self.uvs.is_empty();
        if textured {
            geometry.uvs = vec![[0.0; 2]; self.positions.len()];
        }
        if !self.normals.is_empty() {
            geometry.normals = vec![[0.0; 3]; self.positions.len()];
        }
        let mut claims = Claims {
            taken: vec![false; self.positions.len()],
            copies: HashMap::new(),
        };
        let mut vertices = Vec::new();
        for &Element {
            kind,
            material,
            ref corners,
        } in &self.elements
        {
            vertices.clear();
            vertices.extend(
                self.corners[corners.clone()]
                    .iter()
                    .map(|&[position, uv, normal]| {
                        let uv = maps[material.0 as usize].zip(self.uvs.get(uv as usize));
                        let uv = uv.map_or([0.0; 2], |(map, [u, v])| {
                            [
                                map.offset[0] + map.scale[0] * u,
                                1.0 - (map.offset[1] + map.scale[1] * v),
                            ]
                        });
                        let normal = self
                            .normals
                            .get(normal as usize)
                            .copied()
                            .unwrap_or_default();
                        claims.vertex(&mut geometry, position, uv, normal)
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
struct Claims {
    taken: Vec<bool>,
    copies: HashMap<(u32, [u32; 2], [u32; 3]), u32>,
}

impl Claims {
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
