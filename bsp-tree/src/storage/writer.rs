//! The one way to write a tree, and the writer of flat arrays.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, ElementId};

use super::branch::Branch;
use super::layout::{Layout, NEVER_BEHIND, index_count};
use super::node::OpenNodes;
use super::packed_box::PackedBox;
use super::parts::{NodeKind, Parts};

/// Takes a tree in stored order: a node is opened, and then each of its four [`Parts`] is given and
/// ended, even if it is empty. A part holds one node, or any number of fragments.
pub trait TreeSink {
    /// Starts a node in the current part.
    fn open(&mut self, kind: NodeKind);
    /// Ends a part of the lowest node that is still open. Ending its front closes it.
    fn end_part(&mut self);
    /// Adds a fragment to the current part.
    fn fragment(&mut self, source: ElementId, ring: impl ExactSizeIterator<Item = Vertex>);
}

/// Moves the vertex indices that start at `from`, so that they start at `to`. The default moves none.
#[derive(Clone, Copy, Debug, Default)]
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
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LayoutWriter {
    layout: Layout,
    open: OpenNodes,
    /// Around what the lowest open node holds so far, and the same for each node above it.
    bounds: Aabb,
    outer_bounds: Vec<Aabb>,
}

impl LayoutWriter {
    /// The boxes will be relative to `origin`.
    pub(crate) fn new(origin: DVec3) -> Self {
        let mut writer = Self::default();
        (writer.layout.origin, writer.layout.index_starts) = (origin, vec![0]);
        writer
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

    pub(crate) fn fragment_count(&self) -> u32 {
        self.layout.sources.len() as u32
    }

    /// Writes any tree, from `root` down. `write` either writes a part itself, or returns its node.
    pub(crate) fn write_tree<T>(
        &mut self,
        root: T,
        mut write: impl FnMut(&mut Self, T) -> Option<(NodeKind, Parts<T>)>,
    ) {
        // The last is next, and `None` ends a part.
        let mut pending = vec![Some(root)];
        while let Some(next) = pending.pop() {
            let Some(part) = next else {
                self.end_part();
                continue;
            };
            if let Some((kind, parts)) = write(self, part) {
                self.open(kind);
                let last_first = parts.into_array().into_iter().rev();
                pending.extend(last_first.flat_map(|part| [None, Some(part)]));
            }
        }
    }

    /// Copies a branch from a layout with the same origin. `position` takes the vertices' new numbers.
    pub(crate) fn copy(
        &mut self,
        from: &Layout,
        branch: Branch,
        by: Renumbering,
        position: impl Fn(u32) -> DVec3,
    ) {
        let (indices, fragments) = (from.index_range(branch), branch.fragment_range());
        let fragments = fragments.start as usize..fragments.end as usize;
        let nodes = branch.node().map_or(0..0, |node| from.node_range(node));
        let with_depths = nodes.start..nodes.end.min(from.depths.len());
        self.push_depths(from.depths.get(with_depths).unwrap_or_default());
        self.bounds = (self.bounds).union(&from.bounds(branch, |it| position(by.apply(it))));

        let to = &mut self.layout;
        let rebase = |from: usize, to: usize| move |at: u32| at - from as u32 + to as u32;
        let move_node = rebase(nodes.start, to.nodes.len());
        let move_fragment = rebase(fragments.start, to.sources.len());
        let move_index = rebase(indices.start, to.indices.len());
        to.nodes
            .extend(from.nodes[nodes.clone()].iter().map(|node| {
                let mut node = node.with_places(move_fragment);
                for end in node.node_ends.each_mut() {
                    *end = move_node(*end);
                }
                node
            }));
        to.planes.extend(&from.planes[nodes.clone()]);
        to.boxes.extend(&from.boxes[nodes]);
        to.sources.extend(&from.sources[fragments.clone()]);
        let index_ends = from.index_starts[1..][fragments].iter().copied();
        to.index_starts.extend(index_ends.map(move_index));
        let vertices = from.indices[indices.clone()].iter();
        to.indices.extend(vertices.map(|&index| by.apply(index)));
        to.original_edges.extend(&from.original_edges[indices]);
    }

    /// Gives depths to the nodes that are added next.
    fn push_depths(&mut self, depths: &[f64]) {
        if !depths.is_empty() {
            self.layout.depths.resize(self.layout.nodes.len(), 0.0);
            self.layout.depths.extend(depths);
        }
    }

    pub(crate) fn finish(mut self) -> Layout {
        self.layout.depths.shrink_to_fit();
        self.layout
    }
}

impl TreeSink for LayoutWriter {
    #[inline]
    fn open(&mut self, kind: NodeKind) {
        let Slab { plane, depth } = kind.slab().unwrap_or(Slab::thin(NEVER_BEHIND));
        if depth > 0.0 {
            self.push_depths(&[depth]);
        }
        let start = self.fragment_count();
        self.open.open(&mut self.layout.nodes, start);
        self.layout.planes.push(plane);
        self.layout.boxes.push(PackedBox::default());
        self.outer_bounds.push(std::mem::take(&mut self.bounds));
    }

    #[inline]
    fn end_part(&mut self) {
        let end = self.fragment_count();
        if let Some(node) = self.open.end_part(&mut self.layout.nodes, end) {
            self.layout.boxes[node] = PackedBox::new(&self.bounds, self.layout.origin);
            let outer = self.outer_bounds.pop().unwrap_or_default();
            self.bounds = self.bounds.union(&outer);
        }
    }

    #[inline]
    fn fragment(&mut self, source: ElementId, ring: impl ExactSizeIterator<Item = Vertex>) {
        let layout = &mut self.layout;
        let (first, count) = (layout.indices.len(), index_count(ring.len()));
        // Growing by a fixed amount and shrinking again is quicker than growing by `count`.
        if count <= 6 {
            layout.indices.extend_from_slice(&[0; 6]);
            layout.original_edges.extend_from_slice(&[false; 6]);
        }
        layout.indices.resize(first + count, 0);
        layout.original_edges.resize(first + count, false);
        let indices = &mut layout.indices[first..];
        let edges = &mut layout.original_edges[first..];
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
}
