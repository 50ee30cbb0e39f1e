//! An ordered scene with its looks: the one input of every painter.

use std::ops::Range;
use std::sync::Arc;

use bsp_dynamic::{Frame, Owner};
use bsp_geom::{Corner, Element, Kind, MaterialId, Mesh, PrimitiveId, Sphere, View};
use bsp_tree::Tree;
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use crate::{Color, Material};

/// A corner of a polygon, an end of a segment, or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// In world space.
    pub position: DVec3,
    /// Multiplies the material's colour.
    pub color: Color,
    /// Texture coordinates.
    pub uv: [f32; 2],
    /// The smooth normal in world space, or zero for the polygon's own. Interpolate it across a cut
    /// without normalising it, or the cut will show.
    pub normal: Vec3,
    /// Whether a polygon's edge to its next corner comes from its source, not from a cut.
    pub original_edge: bool,
}

impl Vertex {
    /// A white vertex with no smooth normal, which starts an original edge.
    pub fn new(position: impl Into<DVec3>) -> Self {
        Self {
            position: position.into(),
            color: Color::WHITE,
            uv: [0.0; 2],
            normal: Vec3::ZERO,
            original_edge: true,
        }
    }

    /// This vertex, moved by a share of the way to each of `others`.
    pub(crate) fn mixed<const N: usize>(&self, others: [(&Self, f64); N]) -> Self {
        let color = |vertex: &Self| Vec4::from(vertex.color.to_array());
        let (mut mixed, mut tint, mut uv) = (*self, color(self), Vec2::from(self.uv));
        for (other, share) in others {
            mixed.position += (other.position - self.position) * share;
            mixed.normal += (other.normal - self.normal) * share as f32;
            tint += (color(other) - color(self)) * share as f32;
            uv += (Vec2::from(other.uv) - Vec2::from(self.uv)) * share as f32;
        }
        (mixed.color, mixed.uv) = (tint.to_array().into(), uv.into());
        mixed
    }
}

impl From<Corner> for Vertex {
    /// A white vertex. The corner's weights give any other attribute.
    fn from(corner: Corner) -> Self {
        Self {
            original_edge: corner.original_edge,
            ..Self::new(corner.position)
        }
    }
}

/// The primitive that a shape is a part of. All parts of one primitive have equal sources.
///
/// Sources compare by object and then by primitive, which decides between marks that coincide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    /// Tells objects and instances apart: 0 for static geometry, then rising in order of adding.
    pub object: u64,
    /// The primitive within that object.
    pub primitive: PrimitiveId,
    /// Whether the object's transform mirrors it, so that its polygons' fronts wind clockwise.
    pub mirrored: bool,
}

impl From<PrimitiveId> for Source {
    /// A primitive of the static geometry.
    fn from(primitive: PrimitiveId) -> Self {
        Self {
            object: 0,
            primitive,
            mirrored: false,
        }
    }
}

/// A convex polygon, a segment or a point of a [`Drawing`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shape<'a> {
    /// What it is a part of.
    pub source: Source,
    /// The material's place in the drawing's table.
    pub material_id: MaterialId,
    /// Its look.
    pub material: &'a Material,
    /// One for a point, two for a segment, more for a polygon.
    pub vertices: &'a [Vertex],
    /// How far storing may have moved its corners along each axis, where that is known.
    pub(crate) rounding: Option<Vec3>,
}

impl Shape<'_> {
    /// What the number of vertices makes it.
    pub fn kind(&self) -> Kind {
        match self.vertices.len() {
            1 => Kind::Point,
            2 => Kind::Segment,
            _ => Kind::Polygon,
        }
    }
}

/// How far storing may have moved an element that `world` places. Its tolerance is twice that.
pub(crate) fn rounding_of(element: &Element<'_>, world: &DAffine3) -> Option<Vec3> {
    Some((element.tolerance().transformed(world).per_axis() / 2.0).as_vec3())
}

#[derive(Clone, Debug)]
struct Entry {
    source: Source,
    material: MaterialId,
    vertices: Range<usize>,
    rounding: Option<Vec3>,
}

/// World-space shapes in the order of painting, far to near, with a table of materials.
///
/// Keep one and [`clear`](Self::clear) it between frames to reuse its buffers.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    materials: Vec<Material>,
    fallback: Material,
    entries: Vec<Entry>,
    vertices: Vec<Vertex>,
    containers: Vec<Sphere>,
    /// The first primitive of each named part, in order.
    parts: Arc<Vec<(Source, Arc<str>)>>,
    /// The most by which storing has changed a coordinate, where that is known.
    rounding: f64,
}

impl Drawing {
    /// An empty drawing whose material ids index `materials`. An id past the end of the table
    /// gets [`Material::default`].
    pub fn new(materials: Vec<Material>) -> Self {
        Self {
            materials,
            ..Self::default()
        }
    }

    /// The table of materials.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The table of materials, to change or extend.
    pub fn materials_mut(&mut self) -> &mut Vec<Material> {
        &mut self.materials
    }

    /// Removes the shapes, the names of parts and the container spheres, and keeps the materials.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.vertices.clear();
        self.containers.clear();
        self.parts = Arc::default();
        self.rounding = 0.0;
    }

    /// Makes room for just a frame's fragments, where growing by halves could take twice the memory.
    #[cfg(feature = "stage")]
    pub(crate) fn reserve_for(&mut self, frame: &Frame<'_>) {
        let fragments = frame.stats().fragments;
        let corners = frame.indices().len() / 3 + 2 * fragments;
        // A little more, so that the next frame of an animation fits too.
        let room = |needed: usize, held: usize| {
            if needed > held {
                needed + needed / 64
            } else {
                0
            }
        };
        self.entries
            .reserve_exact(room(fragments, self.entries.capacity()));
        self.vertices
            .reserve_exact(room(corners, self.vertices.capacity()));
    }

    /// Adds a shape in front of those so far: a point for one vertex, a segment for two, and a flat
    /// convex polygon for more. No vertices add nothing.
    ///
    /// Only polygons need be in order. Segments and points go by their depth wherever they stand.
    pub fn push(
        &mut self,
        source: Source,
        material: MaterialId,
        vertices: impl IntoIterator<Item = Vertex>,
    ) {
        self.push_rounded(source, material, vertices, None);
    }

    /// As [`push`](Self::push), for a shape whose [rounding](rounding_of) is known.
    pub(crate) fn push_rounded(
        &mut self,
        source: Source,
        material: MaterialId,
        vertices: impl IntoIterator<Item = Vertex>,
        rounding: Option<Vec3>,
    ) {
        let start = self.vertices.len();
        self.vertices.extend(vertices);
        let vertices = start..self.vertices.len();
        if !vertices.is_empty() {
            self.entries.push(Entry {
                source,
                material,
                vertices,
                rounding,
            });
        }
    }

    /// Adds a tree's fragments in their order from `view`, coloured by their materials alone.
    /// For vertex attributes, [`push`](Self::push) each fragment instead.
    pub fn push_tree(&mut self, tree: &Tree, view: View) {
        self.note_rounding(tree.mesh(), &DAffine3::IDENTITY);
        for fragment in tree.back_to_front(view) {
            let vertices = fragment.corners().map(Vertex::from);
            let rounding = rounding_of(&fragment.source(), &DAffine3::IDENTITY);
            self.push_rounded(
                fragment.primitive().into(),
                fragment.material(),
                vertices,
                rounding,
            );
        }
    }

    /// Adds a mesh's segments and points, coloured by their materials alone. A picture needs no
    /// order for them, so it is far quicker to keep them out of the tree.
    ///
    /// ```
    /// use bsp_geom::{MeshBuilder, View};
    /// use bsp_render_soft::Drawing;
    /// use bsp_tree::Tree;
    ///
    /// let mut builder = MeshBuilder::new(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]);
    /// builder.polygon(&[0, 1, 2])?;
    /// builder.segment([0, 2])?;
    /// let mut mesh = builder.build();
    /// let marks = mesh.take_marks();
    ///
    /// let mut drawing = Drawing::default();
    /// drawing.push_tree(&Tree::new(mesh)?, View::eye([0.0, 0.0, 5.0])?);
    /// drawing.push_marks(&marks);
    /// assert_eq!(drawing.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn push_marks(&mut self, mesh: &Mesh) {
        self.note_rounding(mesh, &DAffine3::IDENTITY);
        for mark in mesh.elements().filter(|it| it.kind() != Kind::Polygon) {
            let (vertices, rounding) = (
                mark.positions().map(Vertex::new),
                rounding_of(&mark, &DAffine3::IDENTITY),
            );
            self.push_rounded(mark.primitive().into(), mark.material(), vertices, rounding);
        }
    }

    /// Adds a frame's fragments in its order, coloured by their materials alone, and its objects'
    /// bounding spheres. Objects, then particles, are numbered in the order of their handles.
    pub fn push_frame(&mut self, frame: &Frame<'_>) {
        let scene = frame.scene();
        self.note_rounding(scene.static_tree().mesh(), &DAffine3::IDENTITY);
        let particles = scene.particles().map(|(id, _)| Owner::Particle(id));
        let mut movers: Vec<Owner> = scene
            .objects()
            .map(Owner::Object)
            .chain(particles)
            .collect();
        movers.sort_unstable();
        for fragment in frame.fragments() {
            let place = movers.binary_search(&fragment.owner());
            let source = Source {
                object: place.map_or(0, |index| index as u64 + 1),
                primitive: fragment.primitive(),
                mirrored: fragment.is_mirrored(),
            };
            let world = match fragment.owner() {
                Owner::Object(object) => scene.world_transform(object).ok(),
                _ => None,
            };
            let world = world.map_or(DAffine3::IDENTITY, |world| world.affine());
            let rounding = fragment.source().and_then(|it| rounding_of(&it, &world));
            let vertices = fragment.corners().map(Vertex::from);
            self.push_rounded(source, fragment.material(), vertices, rounding);
        }
        let shown = scene
            .objects()
            .filter(|&object| scene.is_shown(object).unwrap_or(false));
        self.containers
            .extend(shown.filter_map(|object| scene.sphere(object).ok()));
    }

    /// Names the part that the primitives of an object belong to, from `first` up to the next that
    /// starts a part. A figure can be [grouped by part](crate::vector::FigureOptions::by_part).
    pub fn name_part(&mut self, first: Source, name: impl Into<Arc<str>>) {
        let first = Source {
            mirrored: false,
            ..first
        };
        let place = self.parts.partition_point(|part| part.0 <= first);
        Arc::make_mut(&mut self.parts).insert(place, (first, name.into()));
    }

    /// Replaces the names of parts with a sorted table, which is not copied.
    #[cfg(feature = "stage")]
    pub(crate) fn share_parts(&mut self, parts: &Arc<Vec<(Source, Arc<str>)>>) {
        self.parts.clone_from(parts);
    }

    /// The number and the name of the part that a primitive belongs to.
    pub(crate) fn part(&self, source: Source) -> Option<(usize, &Arc<str>)> {
        let number = (self.parts.partition_point(|part| part.0 <= source)).checked_sub(1)?;
        let (first, name) = &self.parts[number];
        (first.object == source.object).then_some((number, name))
    }

    /// Notes that shapes come from `mesh`, which is placed by `world`.
    pub(crate) fn note_rounding(&mut self, mesh: &Mesh, world: &DAffine3) {
        let bounds = mesh.bounds();
        let magnitude = (-bounds.min).max(bounds.max).max_element().max(0.0);
        let scale = (world.matrix3.abs() * DVec3::ONE).max_element();
        self.rounding = (self.rounding).max(scale * mesh.precision().rounding(magnitude));
    }

    pub(crate) fn rounding(&self) -> f64 {
        self.rounding
    }

    /// Takes the shapes into another space, in which their fronts are still their fronts.
    pub(crate) fn transform(&mut self, affine: &DAffine3) {
        // One length cannot stand for the rounding along axes of unequal scales.
        self.rounding = 0.0;
        let normals = affine.matrix3.inverse().transpose();
        for vertex in &mut self.vertices {
            vertex.position = affine.transform_point3(vertex.position);
            let direction = (normals * vertex.normal.as_dvec3()).normalize_or_zero();
            vertex.normal = direction.as_vec3() * vertex.normal.length();
        }
        for entry in &mut self.entries {
            entry.rounding = entry
                .rounding
                .map(|it| (affine.matrix3.abs() * it.as_dvec3()).as_vec3());
            entry.source.mirrored ^= affine.matrix3.determinant() < 0.0;
        }
        for sphere in &mut self.containers {
            *sphere = sphere.transformed(affine);
        }
    }

    /// Notes a moving object's bounding sphere, which only a debug view shows.
    pub fn push_container(&mut self, sphere: Sphere) {
        self.containers.push(sphere);
    }

    /// The spheres given to [`push_container`](Self::push_container).
    pub fn containers(&self) -> &[Sphere] {
        &self.containers
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is no shape.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The shape that is painted `index`-th.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    pub fn shape(&self, index: usize) -> Shape<'_> {
        let entry = &self.entries[index];
        let material = self.materials.get(entry.material.0 as usize);
        Shape {
            source: entry.source,
            material_id: entry.material,
            material: material.unwrap_or(&self.fallback),
            vertices: &self.vertices[entry.vertices.clone()],
            rounding: entry.rounding,
        }
    }

    /// The shapes, far to near.
    pub fn shapes(&self) -> impl DoubleEndedIterator<Item = Shape<'_>> + ExactSizeIterator {
        (0..self.len()).map(|index| self.shape(index))
    }
}
