//! Vertices with their attributes, and the primitives that join them.

use bsp_geom::shapes::Shape;
use bsp_geom::{Kind, MaterialId, Position, Precision};
use glam::DVec3;

use crate::Color;

/// Polygons, segments and points over one list of vertices, in their own space.
///
/// Each attribute list is either empty or has one entry per position.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// Where the vertices are.
    pub positions: Vec<DVec3>,
    /// How finely the positions were stored, which sets the tolerance of the order.
    pub precision: Precision,
    /// Directions for smooth shading. A primitive with a zero normal is shaded flat.
    pub normals: Vec<[f32; 3]>,
    /// Colours that multiply the material's.
    pub colors: Vec<Color>,
    /// Texture coordinates, with (0, 0) at the image's top left corner.
    pub uvs: Vec<[f32; 2]>,
    /// Shapes that a node's weights blend in.
    pub morph_targets: Vec<MorphTarget>,
    /// The joints that move each vertex, where the node has a skin. Every set adds four.
    pub influences: Vec<Vec<Influence>>,
    records: Vec<Record>,
    corners: Vec<u32>,
    parts: Vec<(usize, String)>,
}

/// Offsets that are added to a geometry's vertices in proportion to a weight.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// One offset per position, or none.
    pub positions: Vec<[f32; 3]>,
    /// One offset per normal, or none.
    pub normals: Vec<[f32; 3]>,
}

/// Four joints of a skin, and how much each moves a vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influence {
    /// Indices into the skin's joints.
    pub joints: [u16; 4],
    /// Each joint's share. A vertex's shares are scaled to sum to one.
    pub weights: [f32; 4],
}

/// One polygon, segment or point of a [`Geometry`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive<'a> {
    /// What the number of vertices makes it.
    pub kind: Kind,
    /// One of the model's materials.
    pub material: MaterialId,
    /// Indices into the positions; counter-clockwise as seen from a polygon's front.
    pub vertices: &'a [u32],
}

#[derive(Clone, Copy, Debug)]
struct Record {
    /// Where its vertices end in `corners`, which is where the next record's begin.
    end: usize,
    material: MaterialId,
    kind: Kind,
}

impl Geometry {
    /// Starts with these vertices, at the precision of their type, and no primitive.
    pub fn new<P: Position>(positions: &[P]) -> Self {
        Self {
            positions: positions.iter().map(|p| p.to_dvec3()).collect(),
            precision: P::PRECISION,
            normals: Vec::new(),
            colors: Vec::new(),
            uvs: Vec::new(),
            morph_targets: Vec::new(),
            influences: Vec::new(),
            records: Vec::new(),
            corners: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// The triangles of a basic shape, in one material and shaded flat.
    pub fn from_shape(shape: &Shape, material: MaterialId) -> Self {
        let mut geometry = Self::new(&shape.positions);
        geometry.triangles(material, &shape.indices);
        geometry
    }

    /// A polygon's normal, twice as long as its area.
    pub(crate) fn area_vector(&self, vertices: &[u32]) -> DVec3 {
        bsp_geom::area_vector(vertices.iter().map(|&it| self.positions[it as usize]))
    }

    /// Adds a polygon, which may be concave or bent.
    pub fn polygon(&mut self, material: MaterialId, vertices: &[u32]) -> &mut Self {
        self.push(Kind::Polygon, material, vertices)
    }

    /// Adds a triangle for every three indices.
    pub fn triangles(&mut self, material: MaterialId, indices: &[u32]) -> &mut Self {
        for triangle in indices.chunks(3) {
            self.polygon(material, triangle);
        }
        self
    }

    /// Adds a triangle for each vertex after the second, all facing as the first does.
    pub fn strip(&mut self, material: MaterialId, vertices: &[u32]) -> &mut Self {
        for (index, next) in vertices.windows(3).enumerate() {
            let odd = index % 2;
            self.polygon(material, &[next[0], next[1 + odd], next[2 - odd]]);
        }
        self
    }

    /// Adds a segment between each vertex and the next.
    pub fn polyline(&mut self, material: MaterialId, vertices: &[u32]) -> &mut Self {
        for ends in vertices.windows(2) {
            self.push(Kind::Segment, material, ends);
        }
        self
    }

    /// Adds a point, which is drawn as the material's marker.
    pub fn point(&mut self, material: MaterialId, vertex: u32) -> &mut Self {
        self.push(Kind::Point, material, &[vertex])
    }

    /// Names the primitives that are added from now on, for output formats that have layers.
    pub fn start_part(&mut self, name: &str) -> &mut Self {
        let first = self.records.len();
        self.parts.pop_if(|empty| empty.0 == first);
        self.parts.push((first, name.to_owned()));
        self
    }

    /// Each named part's first primitive, in ascending order. A part ends where the next begins.
    pub fn parts(&self) -> &[(usize, String)] {
        &self.parts
    }

    /// Appends a vertex with all that `vertex` has.
    pub(crate) fn copy_vertex(&mut self, vertex: u32) -> u32 {
        fn copy<T: Copy>(list: &mut Vec<T>, vertex: u32) {
            list.extend(list.get(vertex as usize).copied());
        }
        copy(&mut self.positions, vertex);
        copy(&mut self.normals, vertex);
        copy(&mut self.colors, vertex);
        copy(&mut self.uvs, vertex);
        for target in &mut self.morph_targets {
            copy(&mut target.positions, vertex);
            copy(&mut target.normals, vertex);
        }
        for set in &mut self.influences {
            copy(set, vertex);
        }
        self.positions.len() as u32 - 1
    }

    /// The primitives in the order of adding, which settles ties between coincident ones.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'_>> {
        (0..self.records.len()).map(|index| self.primitive(index))
    }

    /// One of the [`primitives`](Self::primitives).
    ///
    /// # Panics
    /// If there are not that many.
    pub fn primitive(&self, index: usize) -> Primitive<'_> {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.records[before].end);
        let Record {
            end,
            material,
            kind,
        } = self.records[index];
        Primitive {
            kind,
            material,
            vertices: &self.corners[start..end],
        }
    }

    /// The vertices of all primitives, one primitive after another.
    pub(super) fn corners_mut(&mut self) -> &mut [u32] {
        &mut self.corners
    }

    /// Triangles, segments and points, a polygon of n corners counting n - 2.
    pub fn primitive_count(&self) -> usize {
        self.primitives().map(Primitive::count).sum()
    }

    /// A copy of its vertices alone.
    pub(super) fn without_primitives(&self) -> Self {
        Self {
            records: Vec::new(),
            corners: Vec::new(),
            parts: Vec::new(),
            ..self.clone()
        }
    }

    pub(super) fn push(&mut self, kind: Kind, material: MaterialId, vertices: &[u32]) -> &mut Self {
        self.corners.extend_from_slice(vertices);
        self.records.push(Record {
            end: self.corners.len(),
            material,
            kind,
        });
        self
    }
}

impl Primitive<'_> {
    /// What it adds to [`Geometry::primitive_count`].
    pub fn count(self) -> usize {
        self.vertices.len().saturating_sub(2).max(1)
    }
}
