use std::fmt;

use glam::DVec3;

use super::record::ElementRecord;
use super::storage::Mesh;
use crate::id::{ElementId, MaterialId, PrimitiveId};
use crate::vertex::Vertex;
use crate::weights::Fan;
use crate::{Aabb, Corner, Kind, Plane, Precision, Tolerance, Weights};

/// A convex part of a primitive: all of it, unless it had to be triangulated.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) id: ElementId,
}

impl Mesh {
    /// The convex parts of the primitives that were kept, in input order.
    pub fn elements(
        &self,
    ) -> impl ExactSizeIterator<Item = Element<'_>> + DoubleEndedIterator + Clone {
        (0..self.records.len() as u32).map(|index| self.element(ElementId(index)))
    }

    /// The convex parts of one primitive.
    #[cfg(feature = "check")]
    pub(crate) fn elements_of(&self, primitive: PrimitiveId) -> impl Iterator<Item = Element<'_>> {
        let first = self.records.partition_point(|it| it.primitive < primitive);
        let later = (first..self.records.len()).map(|index| self.element(ElementId(index as u32)));
        later.take_while(move |it| it.primitive() == primitive)
    }

    /// One convex part.
    ///
    /// # Panics
    /// The element's methods do, if `id` is from a larger mesh.
    #[inline]
    pub fn element(&self, id: ElementId) -> Element<'_> {
        Element { mesh: self, id }
    }
}

impl<'a> Element<'a> {
    #[inline]
    fn record(&self) -> &'a ElementRecord {
        &self.mesh.records[self.id.0 as usize]
    }

    /// Its place in the mesh.
    #[inline]
    pub fn id(&self) -> ElementId {
        self.id
    }

    /// The primitive that it is part of.
    #[inline]
    pub fn primitive(&self) -> PrimitiveId {
        self.record().primitive
    }

    /// That primitive's material.
    #[inline]
    pub fn material(&self) -> MaterialId {
        self.record().material
    }

    /// Polygon, segment or point.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::with_corners(self.vertices().len())
    }

    /// Its corners, as indices into [`Mesh::all_positions`].
    #[inline(always)]
    pub fn vertices(&self) -> &'a [u32] {
        let next = self.mesh.records.get(self.id.0 as usize + 1);
        let end = next.map_or(self.mesh.corners.len(), |next| next.start as usize);
        &self.mesh.corners[self.record().start as usize..end]
    }

    /// Where its corners are.
    #[inline]
    pub fn positions(
        &self,
    ) -> impl ExactSizeIterator<Item = DVec3> + DoubleEndedIterator + Clone + use<'a> {
        let positions = self.mesh.all_positions();
        self.vertices()
            .iter()
            .map(move |&index| positions[index as usize])
    }

    /// Its corners, with the weights of the input's vertices.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Corner> + Clone + use<'a> {
        let raw = RawElement(*self);
        raw.ring().map(move |vertex| raw.corner(vertex))
    }

    /// Its plane, if it is a polygon. Fragments inherit it, so that cuts never tilt them.
    #[inline]
    pub fn plane(&self) -> Option<Plane> {
        Plane::of_polygon(self.positions())
    }

    /// The box around it.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.positions())
    }

    /// How finely its corners were stored.
    #[inline]
    pub fn precision(&self) -> Precision {
        self.record().precision
    }

    /// Its tolerance, which its fragments inherit.
    #[inline(always)]
    pub fn tolerance(&self) -> Tolerance {
        Tolerance::of(&self.bounds(), self.precision())
    }

    /// The weights of a point on it.
    ///
    /// A polygon is interpolated over the triangle fan from its first corner.
    pub fn weights(&self, point: DVec3) -> Weights {
        RawElement(*self).weigher()(point)
    }

    /// Restates the weights of `point` without the corners that were added at crossings.
    fn in_input(&self, weights: Weights, point: DVec3) -> Weights {
        let inputs = self.mesh.positions();
        if weights
            .vertices
            .iter()
            .all(|&index| (index as usize) < inputs.len())
        {
            return weights;
        }
        // The point is among these six or fewer, and so in a triangle of three of them.
        let mut sources = weights
            .vertices
            .map(|index| self.mesh.weights(index).vertices)
            .concat();
        sources.sort_unstable();
        sources.dedup();
        let error = |weights: &Weights| weights.offset(inputs, point).length_squared();
        let mut candidates = Vec::new();
        for (i, &a) in sources.iter().enumerate() {
            for (j, &b) in sources[..i].iter().enumerate() {
                // Segments serve where three are too nearly in line to have an area.
                candidates.push(Weights::on_segment([a, b], inputs, point));
                let triangles = sources[..j].iter().map(|&c| [a, b, c]);
                candidates.extend(triangles.map(|it| Fan::new(&it, inputs).weights(point)));
            }
        }
        let best = candidates
            .into_iter()
            .min_by(|a, b| error(a).total_cmp(&error(b)));
        best.expect("a crossing mixes two vertices")
    }
}

/// An element as those who cut it need it.
#[derive(Clone, Copy, Debug)]
pub struct RawElement<'a>(pub Element<'a>);

impl<'a> RawElement<'a> {
    /// Its corners, ready for cutting.
    #[inline]
    pub fn ring(self) -> impl ExactSizeIterator<Item = Vertex> + Clone + use<'a> {
        let (positions, diagonals) = (self.0.mesh.all_positions(), self.0.record().diagonals);
        self.0
            .vertices()
            .iter()
            .enumerate()
            .map(move |(edge, &index)| Vertex {
                position: positions[index as usize],
                index,
                original_edge: edge >= 3 || diagonals & (1 << edge) == 0,
            })
    }

    /// [`Element::weights`] for several points, which then share some of the work.
    #[inline(always)]
    pub fn weigher(self) -> impl Fn(DVec3) -> Weights + Copy + use<'a> {
        let (ring, positions) = (self.0.vertices(), self.0.mesh.all_positions());
        let fan = Fan::new(ring, positions);
        let has_crossings = positions.len() > self.0.mesh.positions().len();
        #[inline(always)]
        move |point| match *ring {
            [only] => Weights::of_vertex(only),
            [start, end] => Weights::on_segment([start, end], positions, point),
            _ if has_crossings => self.0.in_input(fan.weights(point), point),
            _ => fan.weights(point),
        }
    }

    /// Describes a vertex of one of its fragments. Indices past the mesh's positions are cuts.
    #[inline]
    pub fn corner(self, vertex: Vertex) -> Corner {
        let weights = if (vertex.index as usize) < self.0.mesh.positions.len() {
            self.0.mesh.weights(vertex.index)
        } else {
            self.0.weights(vertex.position)
        };
        Corner {
            position: vertex.position,
            weights,
            original_edge: vertex.original_edge,
        }
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Element")
            .field("primitive", &self.primitive())
            .field("vertices", &self.vertices())
            .finish_non_exhaustive()
    }
}
