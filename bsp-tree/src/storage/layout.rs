//! A tree as flat arrays.
//!
//! Nodes are in pre-order. Fragments are in *stored order*, the one that an eye in front of every plane
//! sees. So each subtree is one range of nodes, one of fragments and one of indices. A subtree of a
//! single fragment has no node.

use std::ops::Range;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, ElementId, Plane};

use super::branch::Branch;
use super::node::StoredNode;
use super::packed_box::PackedBox;
use super::parts::{NodeKind, Parts};

/// What is stored as the plane of a [`NodeKind::Fixed`]. Every eye is in front of it, so a loop that
/// tests all the planes needs no other case.
pub(super) const NEVER_BEHIND: Plane = Plane {
    normal: DVec3::ZERO,
    offset: 0.0,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) nodes: Vec<StoredNode>,
    /// One per node. They are kept apart, since ordering reads them alone.
    pub(crate) planes: Vec<Plane>,
    /// One per node, up to the last whose [`Slab`] has any. A tree of polygons has none.
    pub(crate) depths: Vec<f64>,
    /// One per node.
    pub(crate) boxes: Vec<PackedBox>,
    /// What the boxes are relative to.
    pub(crate) origin: DVec3,
    /// One per fragment.
    pub(crate) sources: Vec<ElementId>,
    /// Where each fragment's indices start, and then where the last one's end.
    pub(crate) index_starts: Vec<u32>,
    /// For each fragment a triangle fan as a list, or the corners of a segment or a point.
    pub(crate) indices: Vec<u32>,
    /// As long as `indices`. A fragment's first entries tell which of its edges are original.
    pub(crate) original_edges: Vec<bool>,
}

/// The number of indices that draw a shape with this many corners.
#[inline(always)]
pub fn index_count(corners: usize) -> usize {
    corners.max((3 * corners).saturating_sub(6))
}

impl Layout {
    #[inline]
    pub(crate) fn root(&self) -> Branch {
        Branch::root(self.sources.len() as u32)
    }

    #[inline(always)]
    pub(crate) fn kind(&self, node: usize) -> NodeKind {
        let plane = self.planes[node];
        if plane.normal == NEVER_BEHIND.normal {
            return NodeKind::Fixed;
        }
        let depth = self.depths.get(node).copied().unwrap_or(0.0);
        NodeKind::Split(Slab { plane, depth })
    }

    #[inline(always)]
    pub(crate) fn parts(&self, node: usize) -> Parts<Branch> {
        Branch::parts_of(&self.nodes[node], node)
    }

    /// A node and all those below it.
    #[inline]
    pub(crate) fn node_range(&self, node: usize) -> Range<usize> {
        node..self.nodes[node].node_ends.front as usize
    }

    #[inline]
    pub(crate) fn index_range(&self, branch: Branch) -> Range<usize> {
        let Range { start, end } = branch.fragment_range();
        self.index_starts[start as usize] as usize..self.index_starts[end as usize] as usize
    }

    #[inline]
    pub(crate) fn indices_of(&self, branch: Branch) -> &[u32] {
        &self.indices[self.index_range(branch)]
    }

    #[inline(always)]
    pub(crate) fn ring(&self, fragment: u32) -> StoredRing<'_> {
        let range = self.index_range(Branch::leaf(fragment..fragment + 1));
        StoredRing {
            indices: &self.indices[range.clone()],
            original_edges: &self.original_edges[range],
        }
    }

    /// A box around a branch. It is stored for a subtree, and measured for a leaf.
    #[inline]
    pub(crate) fn bounds(&self, branch: Branch, position: impl Fn(u32) -> DVec3) -> Aabb {
        match branch.node() {
            Some(node) => self.boxes[node].unpack(self.origin),
            None => Aabb::around(self.indices_of(branch).iter().map(|&index| position(index))),
        }
    }

    /// Measures the boxes again, for vertices that have moved. `offsets` is scratch space.
    pub(crate) fn refit(&mut self, vertices: &[DVec3], origin: DVec3, offsets: &mut Vec<Vec3A>) {
        self.origin = origin;
        offsets.clear();
        offsets.extend(vertices.iter().map(|&at| (at - origin).as_vec3a()));
        for node in (0..self.nodes.len()).rev() {
            let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            for part in self.parts(node).into_array() {
                if let Some(child) = part.node() {
                    min = min.min(self.boxes[child].min.into());
                    max = max.max(self.boxes[child].max.into());
                    continue;
                }
                for &index in self.indices_of(part) {
                    min = min.min(offsets[index as usize]);
                    max = max.max(offsets[index as usize]);
                }
            }
            self.boxes[node] = PackedBox::rounded_out(min.into(), max.into());
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<StoredNode>()
            + self.planes.capacity() * size_of::<Plane>()
            + self.depths.capacity() * size_of::<f64>()
            + self.boxes.capacity() * size_of::<PackedBox>()
            + (self.sources.capacity() + self.index_starts.capacity() + self.indices.capacity()) * 4
            + self.original_edges.capacity()
    }
}

/// Reads the corners of one fragment back from its indices.
#[derive(Clone, Copy)]
pub(crate) struct StoredRing<'a> {
    indices: &'a [u32],
    original_edges: &'a [bool],
}

impl StoredRing<'_> {
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.indices.len().min(self.indices.len() / 3 + 2)
    }

    #[inline(always)]
    pub(crate) fn vertex(self, corner: usize, position: impl Fn(u32) -> DVec3) -> Vertex {
        // After the first triangle of the fan, each one ends with a new corner.
        let index = self.indices[corner.max((3 * corner).saturating_sub(4))];
        Vertex {
            position: position(index),
            index,
            original_edge: self.original_edges[corner],
        }
    }
}
