use std::fmt;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::Vertex;
use bsp_geom::{Corner, Element, Kind, MaterialId, PrimitiveId, Weights};

use crate::branch::Branch;
use crate::data::Data;

/// A [`Fragment`]'s place in its tree. An insertion renumbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FragmentId(pub(crate) u32);

impl FragmentId {
    /// A number below the tree's fragment count, for keeping data per fragment.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A convex piece of a polygon, a piece of a segment, or a point.
///
/// The fragments of a primitive tile it, and keep its winding.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub(crate) data: &'a Data,
    pub(crate) id: FragmentId,
}

impl<'a> Fragment<'a> {
    /// Its place in the tree.
    #[inline]
    pub fn id(&self) -> FragmentId {
        self.id
    }

    /// The convex part of the mesh that it was cut from.
    #[inline]
    pub fn source(&self) -> Element<'a> {
        (self.data.mesh).element(self.data.layout.sources[self.id.index()])
    }

    /// The input primitive that it was cut from.
    #[inline]
    pub fn primitive(&self) -> PrimitiveId {
        self.source().primitive()
    }

    /// That primitive's material.
    #[inline]
    pub fn material(&self) -> MaterialId {
        self.source().material()
    }

    /// Polygon, segment or point.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::with_corners(self.indices().len())
    }

    /// The indices into [`Tree::vertices`](crate::Tree::vertices) that draw it: triangles, a line or a point.
    #[inline]
    pub fn indices(&self) -> &'a [u32] {
        let layout = &self.data.layout;
        &layout.indices[layout.index_range(self.id.0..self.id.0 + 1)]
    }

    /// Its corners, with their indices into [`Tree::vertices`](crate::Tree::vertices).
    #[doc(hidden)]
    #[inline]
    pub fn ring(
        &self,
    ) -> impl ExactSizeIterator<Item = Vertex> + DoubleEndedIterator + Clone + use<'a> {
        let (this, indices) = (*self, self.indices().len());
        (0..if indices < 3 {
            indices
        } else {
            indices / 3 + 2
        })
            .map(move |corner| this.vertex(corner))
    }

    /// One corner of its [`ring`](Self::ring).
    ///
    /// # Panics
    /// If it has not that many.
    #[doc(hidden)]
    #[inline]
    pub fn vertex(&self, corner: usize) -> Vertex {
        let layout = &self.data.layout;
        // After the first triangle of the fan, each one ends with a new corner.
        let index = self.indices()[if corner < 3 { corner } else { 3 * corner - 4 }];
        let original_edge =
            layout.original_edges[layout.index_starts[self.id.index()] as usize + corner];
        Vertex {
            position: self.data.vertices[index as usize],
            index,
            original_edge,
        }
    }

    /// Where its corners are.
    #[inline]
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a> {
        self.ring().map(|vertex| vertex.position)
    }

    /// Its corners, with the weights that interpolate the source's attributes.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Corner> + Clone + use<'a> {
        let source = self.source();
        self.ring().map(move |vertex| source.corner(vertex))
    }
}

impl fmt::Debug for Fragment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fragment")
            .field("primitive", &self.primitive())
            .field("positions", &self.positions().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

impl Data {
    /// How one of the vertices mixes those of the input.
    #[inline]
    pub(crate) fn weights(&self, vertex: u32) -> Weights {
        match (vertex as usize).checked_sub(self.mesh.all_positions().len()) {
            None => self.mesh.weights(vertex),
            Some(cut) => {
                (self.mesh.element(self.cut_sources[cut])).weights(self.vertices[vertex as usize])
            }
        }
    }

    #[inline]
    pub(crate) fn fragments(
        &self,
        branch: Branch,
    ) -> impl ExactSizeIterator<Item = Fragment<'_>> + DoubleEndedIterator + Clone {
        (branch.fragment_range()).map(|index| Fragment {
            data: self,
            id: FragmentId(index),
        })
    }
}
