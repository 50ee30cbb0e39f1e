//! Input as an application holds it, before any sorter has seen it.

use std::path::Path;

use bsp_geom::glam::{DAffine3, DVec3};
use bsp_geom::shapes::Shape;
use bsp_geom::{Mesh, MeshBuilder, Precision};

/// Indexed primitives that all have the same number of corners.
#[derive(Clone, Debug)]
pub struct Workload {
    /// What tables call it.
    pub name: String,
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// 1 for points, 2 for segments, 3 for triangles, 4 for quads.
    pub corners: usize,
    /// `corners` indices for each primitive.
    pub indices: Vec<u32>,
    precision: Precision,
}

impl Workload {
    /// No primitives yet.
    pub fn new(name: &str, corners: usize) -> Self {
        Self {
            name: name.to_owned(),
            positions: Vec::new(),
            corners,
            indices: Vec::new(),
            precision: Precision::Double,
        }
    }

    /// The triangles of a shape.
    pub fn from_shape(name: &str, shape: &Shape) -> Self {
        let mut workload = Self::new(name, 3);
        workload.append(&shape.positions, &shape.indices, DAffine3::IDENTITY);
        workload
    }

    /// The triangles of an OBJ file, named after it.
    pub fn from_obj(path: &Path) -> Result<Self, tobj::LoadError> {
        let mut workload = Self::new(&path.file_stem().unwrap_or_default().to_string_lossy(), 3);
        for part in Self::parts_of_obj(path)? {
            workload.append(&part.positions, &part.indices, DAffine3::IDENTITY);
        }
        Ok(workload)
    }

    /// The triangles of each object in an OBJ file. They are taken to have been `f32`, as CAD exports are.
    pub fn parts_of_obj(path: &Path) -> Result<Vec<Self>, tobj::LoadError> {
        let options = tobj::LoadOptions {
            triangulate: true,
            ignore_points: true,
            ignore_lines: true,
            ..Default::default()
        };
        let part = |tobj::Model { mesh, name }| Self {
            name,
            positions: mesh.positions.chunks(3).map(DVec3::from_slice).collect(),
            corners: 3,
            indices: mesh.indices,
            precision: Precision::Single,
        };
        let parts = tobj::load_obj(path, &options)?.0.into_iter().map(part);
        Ok(parts.filter(|part| part.count() > 0).collect())
    }

    /// Adds a transformed copy of indexed primitives.
    pub fn append(&mut self, positions: &[DVec3], indices: &[u32], transform: DAffine3) {
        let first = self.positions.len() as u32;
        self.indices
            .extend(indices.iter().map(|index| first + index));
        (self.positions).extend(positions.iter().map(|&p| transform.transform_point3(p)));
    }

    /// Adds one primitive with vertices of its own.
    pub fn push(&mut self, corners: &[DVec3]) {
        self.append(corners, &[0, 1, 2, 3][..self.corners], DAffine3::IDENTITY);
    }

    /// The number of primitives.
    pub fn count(&self) -> usize {
        self.indices.len() / self.corners
    }

    /// The number of triangles, a quad counting two.
    pub fn triangles(&self) -> usize {
        self.count() * self.corners.saturating_sub(2)
    }

    /// The corners of one primitive.
    pub fn primitive(&self, primitive: usize) -> impl Iterator<Item = DVec3> {
        let indices = &self.indices[primitive * self.corners..][..self.corners];
        indices.iter().map(|&index| self.positions[index as usize])
    }

    /// The least and the greatest corner of the bounding box.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        (self.positions.iter()).fold(empty, |(min, max), &p| (min.min(p), max.max(p)))
    }

    /// The library's form of the input.
    pub fn mesh(&self) -> Mesh {
        const IN_RANGE: &str = "a workload's indices are in range";
        let mut builder = MeshBuilder::with_precision(&self.positions, self.precision);
        if self.corners == 3 {
            builder.triangles(&self.indices).expect(IN_RANGE);
            return builder.build();
        }
        for primitive in self.indices.chunks(self.corners) {
            match *primitive {
                [point] => builder.point(point),
                [start, end] => builder.segment([start, end]),
                _ => builder.polygon(primitive),
            }
            .expect(IN_RANGE);
        }
        builder.build()
    }
}
