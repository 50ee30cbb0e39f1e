//! PLY: vertices, faces, triangle strips and edges, or vertices alone as a point cloud.
//!
//! The loader crate refuses headers that real exporters write, checks no index, allocates by
//! unchecked counts and reads text as `f32`, so an adapter would be a second parser.

mod body;
mod color;
mod header;

use std::collections::HashMap;

use bsp_geom::{MaterialId, Precision};
use glam::DVec3;

use super::limits::Limit;
use super::paint::{Paint, Term};
use super::problem::Fault;
use super::reading::{Defect, Reading};
use super::rounding::Rounding;
use super::textures::{Map, Textures};
use super::{colors, text};
use crate::model::{Geometry, Model};
use crate::{Color, Material, Sampler};
use body::Body;
use color::ColorProperties;
use header::{Element, Encoding, Header, Scalar};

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
    /// For each face the number of its texture, or none. Strips, and faces without, have the first.
    face_textures: Vec<f64>,
    strips: Vec<Vec<u32>>,
    edges: Vec<[u32; 2]>,
    /// One per edge, or none.
    edge_colors: Vec<Color>,
}

pub(super) fn read(
    bytes: &[u8],
    textures: &mut Textures,
    reading: &mut Reading<'_>,
) -> Result<Model, Fault> {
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
        face_textures: Vec::new(),
        strips: Vec::new(),
        edges: Vec::new(),
        edge_colors: Vec::new(),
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
    ply.into_model(&header, textures, reading)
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
        let is_text = matches!(body, Body::Text { .. });
        let mut rounding = Rounding::default();
        body.rows(element, reading, |row, reading| {
            let place = DVec3::from(position.map(|it| row.scalar(it)));
            if is_text {
                rounding.note(place, position.map(|it| row.word(element, it)));
            }
            geometry.positions.push(place);
            if let Some(normal) = normal.map(|it| DVec3::from(it.map(|it| row.scalar(it)))) {
                if !normal.is_finite() {
                    let fault = || row.place(element, Fault::malformed("its normal is not finite"));
                    reading.tolerate(Defect::Normal, 1, fault);
                }
                geometry
                    .normals
                    .push(normal.normalize_or_zero().as_vec3().into());
            }
            geometry
                .uvs
                .extend(uv.map(|uv| top_down(uv.map(|it| row.scalar(it)))));
            geometry
                .colors
                .extend(color.as_ref().map(|color| color.read(row)));
            Ok(())
        })?;
        let is_float = |&property: &usize| element.properties[property].scalar == Scalar::Float;
        geometry.precision = if !is_text && position.iter().any(is_float) {
            Precision::Single
        } else {
            rounding.precision(&geometry.positions)
        };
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
        let texture = element.find(&["texnumber"], false);
        let color = ColorProperties::find(element);
        let as_declared = body.rows(element, reading, |row, reading| {
            let indices = row.list(indices);
            if indices.len() < 3 {
                let fault = || row.place(element, Fault::too_few(3, indices.len()));
                reading.tolerate(Defect::Face, 1, fault);
                return Ok(());
            }
            reading.spend(Limit::Primitives, indices.len() - 2)?;
            for &index in indices {
                self.corners.push(self.vertex(index)?);
            }
            self.face_ends.push(self.corners.len());
            self.face_textures.extend(texture.map(|it| row.scalar(it)));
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
                if strip.len() < 3 {
                    continue;
                }
                reading.spend(Limit::Primitives, strip.len() - 2)?;
                let strip: Vec<u32> = strip
                    .iter()
                    .map(|&index| self.vertex(index))
                    .collect::<Result<_, _>>()?;
                self.strips.push(strip);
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
        let color = ColorProperties::find(element);
        body.rows(element, reading, |row, _| {
            let [from, to] = ends.map(|end| self.vertex(row.scalar(end)));
            self.edges.push([from?, to?]);
            self.edge_colors
                .extend(color.as_ref().map(|color| color.read(row)));
            Ok(())
        })?;
        colors::repair(&mut self.edge_colors);
        Ok(())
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
        header: &Header,
        textures: &mut Textures,
        reading: &mut Reading<'_>,
    ) -> Result<Model, Fault> {
        let has_faces = !(self.face_ends.is_empty() && self.strips.is_empty());
        let has_colors = [&self.geometry.colors, &self.face_colors, &self.edge_colors]
            .iter()
            .any(|colors| !colors.is_empty());
        let has_uvs = !(self.corner_uvs.is_empty() && self.geometry.uvs.is_empty());
        let files = if has_uvs {
            &header.texture_files[..]
        } else {
            &[]
        };

        // Materials are made as they are needed: one for each texture, and one for all without.
        let mut model = Model::default();
        let (mut materials, mut is_textured) = (HashMap::new(), false);
        let mut material = |number: f64| {
            let number = Some(number as usize).filter(|&it| number >= 0.0 && it < files.len());
            if let Some(&known) = materials.get(&number) {
                return Ok(known);
            }
            reading.spend(Limit::Materials, 1)?;
            let image = number.map(|it| textures.images.file(&files[it], reading));
            let image = image.transpose()?.flatten();
            is_textured |= image.is_some();
            let paint = Paint::new(colors::plain(has_colors || image.is_some(), has_faces));
            let map = image.map(|image| Map {
                term: Term::Base,
                image,
                is_aligned: true,
            });
            let (maps, sampler) = (Vec::from_iter(map), Sampler::default());
            let id = textures.add_material(
                Material::default(),
                paint,
                maps,
                sampler,
                &mut model,
                reading,
            )?;
            materials.insert(number, id);
            Ok::<_, Fault>(id)
        };
        self.face_textures.resize(self.face_ends.len(), 0.0);
        let mut face_materials = Vec::new();
        for run in self.face_textures.chunk_by(|a, b| a == b) {
            face_materials.extend(std::iter::repeat_n(material(run[0])?, run.len()));
        }
        let shared = match face_materials[..] {
            [first, ..] if self.strips.is_empty() && self.edges.is_empty() => first,
            _ => material(0.0)?,
        };

        if !is_textured {
            (self.corner_uvs, self.geometry.uvs) = (Vec::new(), Vec::new());
        }
        if has_colors {
            // For the faces where only edges have colours, and the other way round.
            let plain = colors::plain(is_textured, self.face_colors.is_empty());
            self.geometry.colors.resize(self.vertex_count, plain);
        }
        self.add_edges(shared);
        for strip in &self.strips {
            self.geometry.strip(shared, strip);
        }
        self.add_faces(&face_materials);
        if self.geometry.primitives().len() == 0 {
            reading.spend(Limit::Primitives, self.vertex_count)?;
            for vertex in 0..self.vertex_count as u32 {
                self.geometry.point(shared, vertex);
            }
        }
        model.show(self.geometry);
        model.nodes[0].name = reading.file_stem();
        Ok(model)
    }

    /// An edge with a colour gets vertices of its own.
    fn add_edges(&mut self, material: MaterialId) {
        for (edge, mut ends) in self.edges.iter().copied().enumerate() {
            if let Some(&color) = self.edge_colors.get(edge) {
                for end in &mut ends {
                    *end = self.geometry.copy_vertex(*end);
                    self.geometry.colors[*end as usize] = color;
                }
            }
            self.geometry.polyline(material, &ends);
        }
    }

    /// So does a face with a colour or texture coordinates.
    fn add_faces(&mut self, materials: &[MaterialId]) {
        let geometry = &mut self.geometry;
        if !self.corner_uvs.is_empty() {
            geometry.uvs.resize(geometry.positions.len(), [0.0; 2]);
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
            geometry.polygon(materials[face], &self.corners[start..end]);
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
