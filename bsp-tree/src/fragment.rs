use std::fmt;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{RawElement, Vertex};
use bsp_geom::{Corner, Element, Kind, MaterialId, PrimitiveId};

use crate::storage::branch::Branch;
use crate::storage::data::TreeData;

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
    pub(crate) data: &'a TreeData,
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
        (self.data.layout).indices_of(Branch::leaf(self.id.0..self.id.0 + 1))
    }

    #[inline]
    fn ring(&self) -> impl ExactSizeIterator<Item = Vertex> + Clone + use<'a> {
        let (data, ring) = (self.data, self.data.layout.ring(self.id.0));
        (0..ring.len()).map(move |corner| ring.vertex(corner, |index| data.position(index)))
    }

    /// Where its corners are.
    #[inline]
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a> {
        self.ring().map(|vertex| vertex.position)
    }

    /// Its corners, with the weights that interpolate the source's attributes.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Corner> + Clone + use<'a> {
        let source = RawElement(self.source());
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
