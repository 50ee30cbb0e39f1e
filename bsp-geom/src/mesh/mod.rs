//! Validated input, reduced to convex parts.

mod arrangement;
mod builder;
mod element;
mod nonzero;
mod plain;
mod triangulate;

use std::fmt;

use glam::DVec3;

pub use builder::MeshBuilder;
pub use element::Element;

use crate::{Aabb, Error, Position, Precision, Weights};

/// The most corners that one face may have, holes included. Triangulation is quadratic at worst.
pub const MAX_FACE_CORNERS: usize = 1 << 16;

/// Leaves room in a `u32` for the vertices that cuts add.
const MAX_LEN: usize = 1 << 31;

/// A polygon, segment or point as the caller gave it. Ids count up from zero in input order, and
/// skipped primitives keep theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrimitiveId(pub u32);

impl fmt::Display for PrimitiveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "primitive {}", self.0)
    }
}

/// The caller's name for what a primitive is drawn with. Runs of indices never mix materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

/// An [`Element`]'s place in its mesh. Ids follow input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementId(u32);

impl ElementId {
    /// The id with this [`index`](Self::index).
    #[inline]
    pub fn from_index(index: u32) -> Self {
        Self(index)
    }

    /// A number below the mesh's element count, for keeping data per element.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A primitive that was left out of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Which one.
    pub primitive: PrimitiveId,
    /// Why.
    pub reason: SkipReason,
}

/// Why a primitive cannot be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// A coordinate is NaN or infinite.
    NonFinite,
    /// A polygon has no area, or a segment no length.
    Degenerate,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NonFinite => "a coordinate is not finite",
            Self::Degenerate => "it has no area or length",
        })
    }
}

#[derive(Clone, Copy, Debug)]
struct Record {
    /// Where its corners start in [`Mesh::corners`]; they end where the next record's start.
    start: u32,
    primitive: PrimitiveId,
    material: MaterialId,
    /// Bit `i` is set if edge `i` of a triangle is a diagonal of its primitive.
    diagonals: u8,
    /// Kept per element, since [`Mesh::append`] can mix them.
    precision: Precision,
}

/// Polygons, segments and points over one list of positions. [`MeshBuilder`] makes any mix of them.
///
/// Every [`Element`] is finite, convex, flat to within its tolerance and not degenerate. Positions
/// are kept as given, bit for bit, whether or not anything uses them.
///
/// ```
/// use bsp_geom::{Mesh, PrimitiveId};
///
/// let positions = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = Mesh::from_triangles(&positions, &[0, 1, 2, 0, 1, 1])?;
/// assert_eq!(mesh.elements().len(), 1);
/// assert_eq!(mesh.skipped()[0].primitive, PrimitiveId(1));
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The input's, and then one for each of `crossings`.
    positions: Vec<DVec3>,
    /// The corners that were added where faces cross themselves, as mixes of the input's.
    crossings: Vec<Weights>,
    corners: Vec<u32>,
    records: Vec<Record>,
    skipped: Vec<Skipped>,
    primitive_count: u32,
    bounds: Aabb,
    precision: Precision,
}

impl Mesh {
    /// The mesh of an indexed triangle list.
    ///
    /// # Errors
    /// As [`MeshBuilder::triangles`].
    pub fn from_triangles<P: Position>(positions: &[P], indices: &[u32]) -> Result<Self, Error> {
        let mut builder = MeshBuilder::new(positions);
        builder.triangles(indices)?;
        Ok(builder.build())
    }

    /// The input positions.
    #[inline]
    pub fn positions(&self) -> &[DVec3] {
        &self.positions[..self.positions.len() - self.crossings.len()]
    }

    /// What [`Element::vertices`] refer to: the input positions, and then the corners that were
    /// added where faces cross themselves.
    #[inline]
    pub fn all_positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// How one of [`all_positions`](Self::all_positions) mixes the input's.
    ///
    /// # Panics
    /// If there are not that many.
    #[inline]
    pub fn weights(&self, vertex: u32) -> Weights {
        match (vertex as usize).checked_sub(self.positions().len()) {
            None => Weights::of_vertex(vertex),
            Some(crossing) => self.crossings[crossing],
        }
    }

    /// The convex parts of the primitives that were kept, in input order.
    pub fn elements(
        &self,
    ) -> impl ExactSizeIterator<Item = Element<'_>> + DoubleEndedIterator + Clone {
        (0..self.records.len() as u32).map(|index| self.element(ElementId(index)))
    }

    /// One convex part.
    ///
    /// # Panics
    /// The element's methods do, if `id` is from a larger mesh.
    #[inline]
    pub fn element(&self, id: ElementId) -> Element<'_> {
        Element { mesh: self, id }
    }

    /// The convex part whose [`ElementId::index`] is `index`.
    ///
    /// # Panics
    /// The element's methods do, if there are not that many.
    #[inline]
    pub fn element_at(&self, index: u32) -> Element<'_> {
        self.element(ElementId(index))
    }

    /// The primitives that were left out, in input order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The number of primitives given, kept or not.
    pub fn primitive_count(&self) -> usize {
        self.primitive_count as usize
    }

    /// The box around the elements.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The coarsest precision of any of its input.
    #[inline]
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Adds another mesh, whose vertex indices and primitive ids then follow this one's. The corners
    /// at this one's crossings move up, to follow all of the other's positions.
    ///
    /// # Errors
    /// [`Error::MeshTooLarge`], and then nothing has changed.
    pub fn append(&mut self, other: &Self) -> Result<(), Error> {
        if self.len() + other.len() > MAX_LEN {
            return Err(Error::MeshTooLarge);
        }
        let (first_vertex, first_corner) =
            (self.positions().len() as u32, self.corners.len() as u32);
        let first_primitive = self.primitive_count;
        let renumber = |primitive: PrimitiveId| PrimitiveId(primitive.0 + first_primitive);
        if !self.crossings.is_empty() {
            let moved = self.corners.iter_mut().filter(|it| **it >= first_vertex);
            moved.for_each(|index| *index += other.positions.len() as u32);
        }
        let place = first_vertex as usize;
        self.positions
            .splice(place..place, other.positions.iter().copied());
        let crossings = other.crossings.iter().map(|&weights| Weights {
            vertices: weights.vertices.map(|index| index + first_vertex),
            ..weights
        });
        self.crossings.splice(..0, crossings);
        self.corners
            .extend(other.corners.iter().map(|index| index + first_vertex));
        self.records
            .extend(other.records.iter().map(|record| Record {
                start: record.start + first_corner,
                primitive: renumber(record.primitive),
                ..*record
            }));
        self.skipped
            .extend(other.skipped.iter().map(|skip| Skipped {
                primitive: renumber(skip.primitive),
                ..*skip
            }));
        self.primitive_count += other.primitive_count;
        self.bounds = self.bounds.union(&other.bounds);
        self.precision = self.precision.max(other.precision);
        Ok(())
    }

    /// The largest of the counts that must fit in a `u32`.
    fn len(&self) -> usize {
        self.positions
            .len()
            .max(self.corners.len())
            .max(self.primitive_count())
    }
}
