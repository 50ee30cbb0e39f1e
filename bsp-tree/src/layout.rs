//! A tree as flat arrays, and the writer that fills them.
//!
//! Nodes are in pre-order. Fragments are in the order that an eye in front of every plane sees, so
//! each subtree is one range of nodes, one of fragments and one of indices. A subtree of a single
//! fragment has no node.

use std::ops::Range;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, ElementId, Plane};

use crate::branch::Branch;
use crate::packed_box::PackedBox;

/// Marks a node that has no plane, and so draws its parts in stored order in every view. Sheets, knots
/// and groups of segments have such nodes.
pub const NO_PLANE: Plane = Plane {
    normal: DVec3::ZERO,
    offset: 0.0,
};

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Node {
    /// The fragments at which its back, own, marks and front parts start, and the front ends.
    pub(crate) fragments: [u32; 5],
    /// The nodes at which its marks and front start, and the front ends. The back follows it.
    pub(crate) nodes: [u32; 3],
}

const _: () = assert!(
    size_of::<Node>() == 32,
    "two nodes should fill a cache line"
);

impl Node {
    /// The numbers of fragments behind, on and in front of the plane.
    #[inline]
    pub(crate) fn sizes(&self) -> [u32; 3] {
        let [back, own, _, front, end] = self.fragments;
        [own - back, front - own, end - front]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) nodes: Vec<Node>,
    /// One per node. They are kept apart, since ordering reads them alone.
    pub(crate) planes: Vec<Plane>,
    /// One per node, up to the last whose [`Slab`] has any. A tree of polygons has none.
    pub(crate) depths: Vec<f64>,
    /// One per node.
    pub(crate) boxes: Vec<PackedBox>,
    pub(crate) origin: DVec3,
    /// One per fragment.
    pub(crate) sources: Vec<ElementId>,
    /// Where each fragment's indices start, and then where the last one's end.
    pub(crate) index_starts: Vec<u32>,
    pub(crate) indices: Vec<u32>,
    /// As long as `indices`. A fragment's first entries tell which of its edges are original.
    pub(crate) original_edges: Vec<bool>,
}

impl Layout {
    pub(crate) fn new(origin: DVec3) -> Self {
        Self {
            nodes: Vec::new(),
            planes: Vec::new(),
            depths: Vec::new(),
            boxes: Vec::new(),
            origin,
            sources: Vec::new(),
            index_starts: vec![0],
            indices: Vec::new(),
            original_edges: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn root(&self) -> Branch {
        Branch::root(self.sources.len() as u32)
    }

    #[inline]
    pub(crate) fn slab(&self, node: usize) -> Slab {
        Slab {
            plane: self.planes[node],
            depth: self.depths.get(node).copied().unwrap_or(0.0),
        }
    }

    /// A node's back, own, marks and front.
    #[inline]
    pub(crate) fn parts(&self, node: usize) -> [Branch; 4] {
        let Node { fragments, nodes } = &self.nodes[node];
        Branch::parts_of((fragments, nodes), node as u32)
    }

    /// Measures the boxes again, from a new origin. It has no cuts, and `vertices` are its mesh's.
    pub(crate) fn refit(&mut self, vertices: &[DVec3], origin: DVec3, offsets: &mut Vec<Vec3A>) {
        self.origin = origin;
        offsets.clear();
        offsets.extend(vertices.iter().map(|&at| (at - origin).as_vec3a()));
        for node in (0..self.nodes.len()).rev() {
            let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            for part in self.parts(node) {
                if let Some(child) = part.node() {
                    min = min.min(self.boxes[child].min.into());
                    max = max.max(self.boxes[child].max.into());
                    continue;
                }
                for &index in &self.indices[self.index_range(part.fragment_range())] {
                    (min, max) = (
                        min.min(offsets[index as usize]),
                        max.max(offsets[index as usize]),
                    );
                }
            }
            self.boxes[node] = PackedBox::rounded_out(min.into(), max.into());
        }
    }

    /// Gives depths to the nodes that are added next.
    fn push_depths(&mut self, depths: &[f64]) {
        if !depths.is_empty() {
            self.depths.resize(self.nodes.len(), 0.0);
            self.depths.extend_from_slice(depths);
        }
    }

    #[inline]
    pub(crate) fn index_range(&self, fragments: Range<u32>) -> Range<usize> {
        self.index_starts[fragments.start as usize] as usize
            ..self.index_starts[fragments.end as usize] as usize
    }

    fn node_range(&self, branch: Branch) -> Range<usize> {
        branch
            .node()
            .map_or(0..0, |node| node..self.nodes[node].nodes[2] as usize)
    }

    /// The numbers of nodes, fragments and indices in a branch.
    pub(crate) fn sizes(&self, branch: Branch) -> [usize; 3] {
        [
            self.node_range(branch).len(),
            branch.len(),
            self.index_range(branch.fragment_range()).len(),
        ]
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.planes.capacity() * size_of::<Plane>()
            + self.depths.capacity() * size_of::<f64>()
            + self.boxes.capacity() * size_of::<PackedBox>()
            + (self.sources.capacity() + self.index_starts.capacity() + self.indices.capacity()) * 4
            + self.original_edges.capacity()
    }
}

/// Moves the vertex indices that start at `from`, so that they start at `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Renumbering {
    pub(crate) from: u32,
    pub(crate) to: u32,
}

impl Renumbering {
    #[inline]
    pub(crate) fn apply(self, index: u32) -> u32 {
        if index < self.from {
            index
        } else {
            index - self.from + self.to
        }
    }

    #[inline]
    pub(crate) fn move_vertex(self, vertex: Vertex) -> Vertex {
        Vertex {
            index: self.apply(vertex.index),
            ..vertex
        }
    }
}

#[derive(Debug)]
struct OpenNode {
    node: usize,
    parts_ended: usize,
    /// The bounds of what its parent held before it.
    outer_bounds: Aabb,
}

/// Writes a tree in drawing order: [`open`](Self::open) a node, then give its back, own, marks and
/// front parts, each followed by [`end_part`](Self::end_part).
#[derive(Debug)]
pub(crate) struct Writer {
    layout: Layout,
    open: Vec<OpenNode>,
    bounds: Aabb,
}

impl Writer {
    pub(crate) fn new(origin: DVec3) -> Self {
        Self {
            layout: Layout::new(origin),
            open: Vec::new(),
            bounds: Aabb::EMPTY,
        }
    }

    pub(crate) fn reserve(&mut self, nodes: usize, fragments: usize, indices: usize) {
        let layout = &mut self.layout;
        layout.nodes.reserve_exact(nodes);
        layout.planes.reserve_exact(nodes);
        layout.boxes.reserve_exact(nodes);
        layout.sources.reserve_exact(fragments);
        layout.index_starts.reserve_exact(fragments);
        layout.indices.reserve_exact(indices);
        layout.original_edges.reserve_exact(indices);
    }

    pub(crate) fn open(&mut self, Slab { plane, depth }: Slab) {
        let layout = &mut self.layout;
        if depth > 0.0 {
            layout.push_depths(&[depth]);
        }
        let outer_bounds = std::mem::take(&mut self.bounds);
        self.open.push(OpenNode {
            node: layout.nodes.len(),
            parts_ended: 0,
            outer_bounds,
        });
        layout.planes.push(plane);
        layout.nodes.push(Node {
            fragments: [layout.sources.len() as u32; 5],
            nodes: [0; 3],
        });
        layout.boxes.push(PackedBox::default());
    }

    #[inline]
    pub(crate) fn end_part(&mut self) {
        let layout = &mut self.layout;
        let open = self
            .open
            .last_mut()
            .expect("a part belongs to an open node");
        open.parts_ended += 1;
        let node_count = layout.nodes.len() as u32;
        let node = &mut layout.nodes[open.node];
        node.fragments[open.parts_ended] = layout.sources.len() as u32;
        node.nodes[open.parts_ended.saturating_sub(2)] = node_count;
        if open.parts_ended == 4 {
            layout.boxes[open.node] = PackedBox::new(&self.bounds, layout.origin);
            self.bounds = self.bounds.union(&open.outer_bounds);
            self.open.pop();
        }
    }

    #[inline]
    pub(crate) fn fragment(
        &mut self,
        source: ElementId,
        ring: impl ExactSizeIterator<Item = Vertex> + Clone,
    ) {
        let layout = &mut self.layout;
        let first = layout.indices.len();
        let count = ring.len().max((3 * ring.len()).saturating_sub(6));
        // Room for a whole number of triangles is made without a call, and the rest is cut off again.
        if count <= 6 {
            layout.indices.extend_from_slice(&[0; 6]);
            layout.original_edges.extend_from_slice(&[false; 6]);
        }
        layout.indices.resize(first + count, 0);
        layout.original_edges.resize(first + count, false);
        let (indices, edges) = (
            &mut layout.indices[first..],
            &mut layout.original_edges[first..],
        );
        let (mut bounds, mut last) = (self.bounds, 0);
        for (corner, vertex) in ring.enumerate() {
            if corner < 3 {
                indices[corner] = vertex.index;
            } else {
                let fan = [indices[0], last, vertex.index];
                indices[3 * corner - 6..][..3].copy_from_slice(&fan);
            }
            (last, edges[corner]) = (vertex.index, vertex.original_edge);
            bounds.min = bounds.min.min(vertex.position);
            bounds.max = bounds.max.max(vertex.position);
        }
        self.bounds = bounds;
        layout.sources.push(source);
        layout.index_starts.push(layout.indices.len() as u32);
    }

    /// Copies a subtree, which has these bounds, from a layout with the same origin.
    pub(crate) fn subtree(
        &mut self,
        from: &Layout,
        branch: Branch,
        bounds: &Aabb,
        vertices: Renumbering,
    ) {
        let layout = &mut self.layout;
        let (nodes, fragments) = (from.node_range(branch), branch.fragment_range());
        let indices = from.index_range(fragments.clone());
        let rebase = |from: usize, to: usize| move |at: u32| at - from as u32 + to as u32;
        let move_node = rebase(nodes.start, layout.nodes.len());
        let move_fragment = rebase(fragments.start as usize, layout.sources.len());
        let move_index = rebase(indices.start, layout.indices.len());

        let with_depths = nodes.start..nodes.end.min(from.depths.len());
        layout.push_depths(from.depths.get(with_depths).unwrap_or_default());
        layout
            .nodes
            .extend(from.nodes[nodes.clone()].iter().map(|node| Node {
                fragments: node.fragments.map(move_fragment),
                nodes: node.nodes.map(move_node),
            }));
        layout.planes.extend_from_slice(&from.planes[nodes.clone()]);
        layout.boxes.extend_from_slice(&from.boxes[nodes]);
        let fragments = fragments.start as usize..fragments.end as usize;
        layout
            .sources
            .extend_from_slice(&from.sources[fragments.clone()]);
        let index_ends = &from.index_starts[1..][fragments];
        layout
            .index_starts
            .extend(index_ends.iter().map(|&end| move_index(end)));
        layout.indices.extend(
            from.indices[indices.clone()]
                .iter()
                .map(|&i| vertices.apply(i)),
        );
        layout
            .original_edges
            .extend_from_slice(&from.original_edges[indices]);
        self.bounds = self.bounds.union(bounds);
    }

    /// The layout, and the bounds of all that it holds.
    pub(crate) fn finish(mut self) -> (Layout, Aabb) {
        self.layout.depths.shrink_to_fit();
        (self.layout, self.bounds)
    }
}
