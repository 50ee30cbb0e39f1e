use glam::DVec3;

use super::record::{ElementRecord, Simplex, Skipped};
use crate::bounds::Aabb;
use crate::error::Error;
use crate::id::PrimitiveId;
use crate::precision::Precision;
use crate::weights::Weights;

/// Leaves room in a `u32` for the vertices that cuts add.
pub(super) const MAX_LEN: usize = 1 << 31;

/// Polygons, segments and points over one list of positions. [`MeshBuilder`](crate::MeshBuilder) makes any mix of them.
///
/// Every [`Element`](crate::Element) is finite, convex, flat to within its tolerance and not degenerate. Positions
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
    pub(super) positions: Vec<DVec3>,
    /// The corners that were added where faces cross themselves, as mixes of the input's.
    pub(super) crossings: Vec<Weights>,
    pub(super) corners: Vec<u32>,
    pub(super) records: Vec<ElementRecord>,
    pub(super) skipped: Vec<Skipped>,
    /// The faces that cannot be drawn at these positions, but might be at others.
    pub(super) left_out: Vec<Simplex>,
    pub(super) primitive_count: u32,
    pub(super) bounds: Aabb,
    pub(super) precision: Precision,
}

/// How long a mesh's lists were, so that what has been added since can be taken off.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    positions: usize,
    crossings: usize,
    corners: usize,
    pub(super) records: usize,
    skipped: usize,
    pub(super) left_out: usize,
}

impl Mesh {
    /// The input positions.
    #[inline]
    pub fn positions(&self) -> &[DVec3] {
        &self.positions[..self.positions.len() - self.crossings.len()]
    }

    /// What [`Element::vertices`](crate::Element::vertices) refer to: the input positions, and then the corners that were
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
            let left_out = self.left_out.iter_mut().flat_map(|face| &mut face.corners);
            let moved = (self.corners.iter_mut().chain(left_out)).filter(|it| **it >= first_vertex);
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
            .extend(other.records.iter().map(|record| ElementRecord {
                start: record.start + first_corner,
                primitive: renumber(record.primitive),
                ..*record
            }));
        self.skipped
            .extend(other.skipped.iter().map(|skip| Skipped {
                primitive: renumber(skip.primitive),
                ..*skip
            }));
        self.left_out
            .extend(other.left_out.iter().copied().map(|mut face| {
                face.corners = face.corners.map(|index| index + first_vertex);
                face.primitive = renumber(face.primitive);
                face
            }));
        self.primitive_count += other.primitive_count;
        self.bounds = self.bounds.union(&other.bounds);
        self.precision = self.precision.max(other.precision);
        Ok(())
    }

    #[inline]
    pub(super) fn lengths(&self) -> Lengths {
        Lengths {
            positions: self.positions.len(),
            crossings: self.crossings.len(),
            corners: self.corners.len(),
            records: self.records.len(),
            skipped: self.skipped.len(),
            left_out: self.left_out.len(),
        }
    }

    pub(super) fn truncate(&mut self, lengths: Lengths) {
        self.positions.truncate(lengths.positions);
        self.crossings.truncate(lengths.crossings);
        self.corners.truncate(lengths.corners);
        self.records.truncate(lengths.records);
        self.skipped.truncate(lengths.skipped);
        self.left_out.truncate(lengths.left_out);
    }

    /// The largest of the counts that must fit in a `u32`.
    pub(super) fn len(&self) -> usize {
        self.positions
            .len()
            .max(self.corners.len())
            .max(self.primitive_count())
    }
}

/// Appends `other` to a mesh, and takes it off again unless `accept` succeeds on the result.
pub fn append_if<T, E: From<Error>>(
    mesh: &mut Mesh,
    other: &Mesh,
    accept: impl FnOnce(&Mesh) -> Result<T, E>,
) -> Result<T, E> {
    // Appending moves crossings. Everything else only grows, and can be cut back.
    let copy = (!mesh.crossings.is_empty()).then(|| mesh.clone());
    let (lengths, primitive_count) = (mesh.lengths(), mesh.primitive_count);
    let (bounds, precision) = (mesh.bounds, mesh.precision);
    mesh.append(other)?;
    accept(mesh).inspect_err(|_| match copy {
        Some(copy) => *mesh = copy,
        None => {
            mesh.truncate(lengths);
            mesh.primitive_count = primitive_count;
            (mesh.bounds, mesh.precision) = (bounds, precision);
        }
    })
}
