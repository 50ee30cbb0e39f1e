//! Reading a tree's arrays, to combine it with others without copying it.

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::Vertex;
use bsp_geom::{Aabb, Kind, MaterialId, Plane, View, Weights};

use crate::storage::links::Shift;
use crate::storage::packed_box::PackedBox;
use crate::storage::parts::{NodeKind, Part, Parts};
use crate::{Branch, Fragment, Tree};

/// Scratch space for [`RawTree::write_triangles`].
#[derive(Clone, Debug, Default)]
pub struct Shifts(Vec<Shift>);

/// The boxes of a tree's nodes, and those of its fragments.
#[derive(Clone, Copy, Debug)]
pub struct BranchBoxes<'a>([&'a [PackedBox]; 2]);

impl BranchBoxes<'_> {
    /// A box around a branch that is not empty.
    #[inline(always)]
    pub fn of(&self, branch: Branch) -> PackedBox {
        let (range, is_leaf) = (branch.fragment_range(), branch.is_leaf());
        let index = select_unpredictable(is_leaf, range.start as usize, branch.node().unwrap_or(0));
        let boxes = self.0[usize::from(is_leaf)];
        let first = boxes[index];
        if is_leaf & (branch.len() > 1) {
            return (boxes[index + 1..range.end as usize].iter()).fold(first, PackedBox::union);
        }
        first
    }
}

/// A tree as it is stored. Its nodes go by the numbers that [`Branch::node`] gives. A node's number is
/// less than those of all below it.
#[derive(Clone, Copy, Debug)]
pub struct RawTree<'a>(pub &'a Tree);

impl<'a> RawTree<'a> {
    /// What the boxes are relative to.
    #[inline]
    pub fn origin(self) -> DVec3 {
        self.0.layout().origin
    }

    /// The kind and material of every fragment, if they all have the same.
    #[inline]
    pub fn only_style(self) -> Option<(Kind, MaterialId)> {
        self.0.data().summary.only_style
    }

    /// One of [`Tree::weights`].
    #[inline]
    pub fn weights(self, vertex: u32) -> Weights {
        self.0.data().weights(vertex)
    }

    /// What decides the order of a node's parts.
    #[inline]
    pub fn kind(self, node: usize) -> NodeKind {
        self.0.layout().kind(node)
    }

    /// Whether a node's front is drawn before its back.
    #[inline]
    pub fn is_flipped(self, node: usize, view: &View) -> bool {
        !view.is_in_front_of(&self.0.layout().planes[node])
    }

    /// The parts of a node.
    #[inline]
    pub fn parts(self, node: usize) -> Parts<Branch> {
        self.0.layout().parts(node)
    }

    /// The node that a leaf is a whole part of, and which part it is.
    #[inline]
    pub fn parent(leaf: Branch) -> Option<(usize, Part)> {
        leaf.parent()
    }

    /// The boxes of all branches.
    #[inline]
    pub fn boxes(self) -> BranchBoxes<'a> {
        let layout = self.0.layout();
        let fragments = self.0.data().fragment_boxes.get_or_init(|| {
            let pack =
                |it: Fragment<'_>| PackedBox::new(&Aabb::around(it.positions()), layout.origin);
            self.0.fragments(layout.root()).map(pack).collect()
        });
        BranchBoxes([&layout.boxes, fragments])
    }

    /// The indices of a branch's fragments, in stored order.
    #[inline]
    pub fn indices(self, branch: Branch) -> &'a [u32] {
        self.0.layout().indices_of(branch)
    }

    /// Those, and all that are stored after them.
    #[inline]
    pub fn indices_from(self, branch: Branch) -> &'a [u32] {
        let layout = self.0.layout();
        &layout.indices[layout.index_range(branch).start..]
    }

    /// The corners of a branch's first fragment, which it writes to `buffer`.
    #[inline(always)]
    pub fn ring(self, branch: Branch, buffer: &mut Vec<Vertex>) -> &[Vertex] {
        let data = self.0.data();
        let ring = data.layout.ring(branch.fragment_range().start);
        let vertex = |corner| ring.vertex(corner, |index| data.position(index));
        if buffer.len() < ring.len().max(4) {
            buffer.resize(ring.len().max(4), vertex(0));
        }
        // Most have three corners or four, in no pattern that a branch could learn.
        for (corner, slot) in buffer[..4].iter_mut().enumerate() {
            *slot = vertex(corner.min(ring.len() - 1));
        }
        (4..ring.len()).for_each(|corner| buffer[corner] = vertex(corner));
        &buffer[..ring.len()]
    }

    /// One corner of a fragment, which must have that many.
    #[inline]
    pub fn vertex(fragment: Fragment<'_>, corner: usize) -> Vertex {
        let ring = fragment.data.layout.ring(fragment.id.0);
        ring.vertex(corner, |index| fragment.data.position(index))
    }

    /// Fills `out` with the indices of the subtree at `root` from far to near, each raised by `base`. The
    /// tree must have polygons only. There is no branch to mispredict but the ends of two loops.
    #[inline]
    pub fn write_triangles(
        self,
        root: usize,
        view: &View,
        base: u32,
        shifts: &mut Shifts,
        out: &mut [u32],
    ) {
        let (layout, links) = (self.0.layout(), self.0.data().triangle_links());
        let (node, nodes) = (&layout.nodes[root], layout.node_range(root));
        if shifts.0.len() < nodes.len() {
            shifts.0.resize(nodes.len(), Shift::default());
        }
        let shifts = &mut shifts.0[..nodes.len()];
        let flip = |plane: &Plane| Shift::unmoved(!view.is_in_front_of(plane));
        shifts[0] = flip(&layout.planes[root]);
        let below = layout.planes[nodes.clone()].iter().zip(&links.nodes[nodes]);
        for (index, (plane, link)) in below.enumerate().skip(1) {
            let mut shift = flip(plane);
            shift.add(link.inherited(root, shifts));
            shifts[index] = shift;
        }
        let range = layout.index_range(Branch::leaf(node.start..node.ends.front));
        let links = &links.entries[range.start / 3..range.end / 3];
        let triangles = layout.indices[range].as_chunks::<3>().0;
        let out = out.as_chunks_mut().0;
        for (stored, (triangle, link)) in triangles.iter().zip(links).enumerate() {
            let place = link.inherited(root, shifts).apply(stored as u32);
            out[place as usize] = [triangle[0] + base, triangle[1] + base, triangle[2] + base];
        }
    }
}
