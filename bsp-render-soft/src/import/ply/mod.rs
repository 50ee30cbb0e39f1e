//! PLY: vertices, faces, triangle strips and edges, or vertices alone as a point cloud.
//!
//! The loader crate refuses headers that real exporters write, checks no index, allocates by
//! unchecked counts and reads text as `f32`, so an adapter would be a second parser.

mod body;
mod header;

use bsp_geom::{Kind, MaterialId, Precision};
use glam::DVec3;

use super::problem::Fault;
use super::reading::Reading;
use super::{Limit, colors, text};
use crate::model::{Geometry, Model};
use crate::{Color, Material, Sampler};
use body::{Body, Row};
use header::{Element, Encoding, Header, Scalar};

const MATERIAL: MaterialId = MaterialId(0);
const INDEX_LISTS: &[&str] = &["vertex_indices", "vertex_index"];

struct Ply {
    geometry: Geometry,
    /// As declared, since faces may come before vertices.
    vertex_count: usize,
    /// One per face, or none.
    face_colors: Vec<Color>,
    /// One per corner of a face, or none.
    corner_uvs: Vec<[f32; 2]>,
    /// The faces' corners, and where each face ends among them.
    corners: Vec<u32>,
    face_ends: Vec<usize>,
}

pub(super) fn read(bytes: &[u8], reading: &mut Reading<'_>) -> Result<Model, Fault> {
    let header = Header::parse(bytes)?;
    let decoded = (header.encoding == Encoding::Ascii).then(|| text::decode(bytes));
    let mut body = match &decoded {
        Some(text) => Body::text(&header, text),
        None => Body::binary(&header, bytes),
    };
    header
        .elements
        .iter()
        .try_for_each(|element| body.check_room(element))?;
    let mut vertex_elements = header
        .elements
        .iter()
        .filter(|element| element.name == "vertex");
    let (Some(vertices), None) = (vertex_elements.next(), vertex_elements.next()) else {
        return Err(Fault::malformed(
            "the header must declare one \"vertex\" element",
        ));
    };
    reading.spend(Limit::Vertices, vertices.count)?;
    let mut ply = Ply {
        geometry: Geometry::new::<DVec3>(&[]),
        vertex_count: vertices.count,
        face_colors: Vec::new(),
        corner_uvs: Vec::new(),
        corners: Vec::new(),
        face_ends: Vec::new(),
    };
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => ply.vertices(element, &mut body, reading),
            _ if element.count == 0 => Ok(()),
            "face" => ply.faces(element, &mut body, reading),
            "tristrips" => ply.strips(element, &mut body, reading),
            "edge" => ply.edges(element, &mut body, reading),
            _ => body.rows(element, reading, |_, _| Ok(())).map(drop),
        }?;
    }
    body.finish()?;
    ply.into_model(header.texture_file.as_deref(), reading)
}

impl Ply {
    fn vertices(
        &mut self,
        element: &Element,
        body: &mut Body<'_>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        let position = element
            .find_all([&["x"], &["y"], &["z"]])
            .ok_or_else(|| lacks(element, "x, y and z"))?;
        let normal = element.find_all([
            &["nx", "normal_x"],
            &["ny", "normal_y"],
            &["nz", "normal_z"],
        ]);
        let uv = element.find_all([&["s", "u", "texture_u"], &["t", "v", "texture_v"]]);
        let color = ColorProperties::find(element);
        let geometry = &mut self.geometry;
        let is_float = |&property: &usize| element.properties[property].scalar == Scalar::Float;
        if matches!(body, Body::Binary { .. }) && position.iter().any(is_float) {
            geometry.precision = Precision::Single;
        }
        body.rows(element, reading, |row, _| {
            geometry
                .positions
                .push(position.map(|it| row.scalar(it)).into());
            geometry.normals.extend(normal.map(|normal| -> [f32; 3] {
                DVec3::from(normal.map(|it| row.scalar(it)))
                    .normalize_or_zero()
                    .as_vec3()
                    .into()
            }));
            geometry
                .uvs
                .extend(uv.map(|uv| top_down(uv.map(|it| row.scalar(it)))));
            geometry
                .colors
                .extend(color.as_ref().map(|color| color.read(row)));
            Ok(())
        })?;
        colors::repair(&mut geometry.colors);
        Ok(())
    }

    fn faces(
        &mut self,
        element: &Element,
        body: &mut Body<'_>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        reading.allow(Limit::Primitives, element.count)?;
        let indices = element
            .find(INDEX_LISTS, true)
            .ok_or_else(|| lacks(element, INDEX_LISTS[0]))?;
        let uvs = element.find(&["texcoord"], true);
        let color = ColorProperties::find(element);
        let as_declared = body.rows(element, reading, |row, reading| {
            let indices = row.list(indices);
            if indices.len() < 3 {
                return Err(Fault::malformed(format_args!(
                    "expected at least 3 vertices, but found {}",
                    indices.len()
                )));
            }
            reading.spend(Limit::Primitives, indices.len() - 2)?;
            for &index in indices {
                self.corners.push(self.vertex(index)?);
            }
            self.face_ends.push(self.corners.len());
            self.face_colors
                .extend(color.as_ref().map(|color| color.read(row)));
            if let Some(uvs) = uvs {
                self.corner_uvs
                    .extend(row.list(uvs).as_chunks().0.iter().copied().map(top_down));
                self.corner_uvs.resize(self.corners.len(), [0.0; 2]);
            }
            Ok(())
        })?;
        if !as_declared {
            // What stands in the colours' place may be something else.
            self.face_colors.clear();
        }
        colors::repair(&mut self.face_colors);
        Ok(())
    }

    fn strips(
        &mut self,
        element: &Element,
        body: &mut Body<'_>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        let indices = element
            .find(INDEX_LISTS, true)
            .ok_or_else(|| lacks(element, INDEX_LISTS[0]))?;
        body.rows(element, reading, |row, reading| {
            for strip in row.list(indices).split(|&index| index == -1.0) {
                reading.spend(Limit::Primitives, strip.len().saturating_sub(2))?;
                let strip: Vec<u32> = strip
                    .iter()
                    .map(|&index| self.vertex(index))
                    .collect::<Result<_, _>>()?;
                self.geometry.strip(MATERIAL, &strip);
            }
            Ok(())
        })
        .map(drop)
    }

    fn edges(
        &mut self,
        element: &Element,
        body: &mut Body<'_>,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        reading.spend(Limit::Primitives, element.count)?;
        let ends = element
            .find_all([&["vertex1"], &["vertex2"]])
            .ok_or_else(|| lacks(element, "vertex1 and vertex2"))?;
        body.rows(element, reading, |row, _| {
            let [from, to] = ends.map(|end| self.vertex(row.scalar(end)));
            self.geometry.polyline(MATERIAL, &[from?, to?]);
            Ok(())
        })
        .map(drop)
    }

    fn vertex(&self, index: f64) -> Result<u32, Fault> {
        let count = self.vertex_count;
        if index as u32 as f64 == index && (index as usize) < count {
            return Ok(index as u32);
        }
        Err(Fault::malformed(format_args!(
            "vertex index {index} is out of range: the file has {count} vertices"
        )))
    }

    fn into_model(
        mut self,
        texture_file: Option<&str>,
        reading: &mut Reading<'_>,
    ) -> Result<Model, Fault> {
        let has_uvs = !(self.corner_uvs.is_empty() && self.geometry.uvs.is_empty());
        let image = match texture_file.filter(|_| has_uvs) {
            Some(name) => reading.image_file(name)?,
            None => None,
        };
        match image {
            Some(image) => reading.apply_texture(MATERIAL, image, Sampler::default()),
            None => (self.corner_uvs, self.geometry.uvs) = (Vec::new(), Vec::new()),
        }
        self.add_faces();
        let mut geometry = self.geometry;
        if geometry.primitives().len() == 0 {
            reading.spend(Limit::Primitives, self.vertex_count)?;
            for vertex in 0..self.vertex_count as u32 {
                geometry.point(MATERIAL, vertex);
            }
        }
        let mut model = Model::default();
        let tinted = image.is_some() || !geometry.colors.is_empty();
        let has_faces = geometry.primitives().any(|it| it.kind == Kind::Polygon);
        model.add_material(Material::new(colors::plain(tinted, has_faces)));
        model.show(geometry);
        Ok(model)
    }

    /// A face with a colour or texture coordinates of its own gets vertices of its own.
    fn add_faces(&mut self) {
        let geometry = &mut self.geometry;
        if !self.face_colors.is_empty() {
            geometry.colors.resize(self.vertex_count, Color::WHITE);
        }
        if !self.corner_uvs.is_empty() {
            geometry.uvs.resize(self.vertex_count, [0.0; 2]);
        }
        let mut start = 0;
        for (face, &end) in self.face_ends.iter().enumerate() {
            for corner in start..end {
                let (color, uv) = (self.face_colors.get(face), self.corner_uvs.get(corner));
                if color.is_some() || uv.is_some() {
                    let copy = geometry.copy_vertex(self.corners[corner]);
                    self.corners[corner] = copy;
                    color
                        .into_iter()
                        .for_each(|&color| geometry.colors[copy as usize] = color);
                    uv.into_iter()
                        .for_each(|&uv| geometry.uvs[copy as usize] = uv);
                }
            }
            geometry.polygon(MATERIAL, &self.corners[start..end]);
            start = end;
        }
    }
}

fn lacks(element: &Element, what: &str) -> Fault {
    Fault::malformed(format_args!(
        "the element \"{}\" lacks {what}",
        element.name
    ))
}

fn top_down([u, v]: [f64; 2]) -> [f32; 2] {
    [u as f32, (1.0 - v) as f32]
}

/// For red, green, blue and alpha: the property, and its value at full strength.
struct ColorProperties([Option<(usize, f64)>; 4]);

impl ColorProperties {
    fn find(element: &Element) -> Option<Self> {
        let names = [
            ["red", "diffuse_red", "r"],
            ["green", "diffuse_green", "g"],
            ["blue", "diffuse_blue", "b"],
            ["alpha", "diffuse_alpha", "a"],
        ];
        let channels = names.map(|names| {
            let property = element.find(&names, false)?;
            let full = match element.properties[property].scalar {
                Scalar::Float | Scalar::Double => 1.0,
                Scalar::Unsigned(2) => 65535.0,
                _ => 255.0,
            };
            Some((property, full))
        });
        channels[..3]
            .iter()
            .all(Option::is_some)
            .then_some(Self(channels))
    }

    fn read(&self, row: &Row) -> Color {
        self.0
            .map(|channel| channel.map_or(1.0, |(it, full)| (row.scalar(it) / full) as f32))
            .into()
    }
}
