//! Reading a tree as `bsp-dynamic` does, to combine it with others without copying it.

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, Kind, MaterialId, Plane, View, Weights};

use crate::links::{Shift, TriangleLinks};
use crate::packed_box::PackedBox;
use crate::{Branch, Fragment, Tree};

/// Scratch space for [`Nodes::write_triangles`].
#[derive(Clone, Debug, Default)]
pub struct Shifts(Vec<Shift>);

/// The boxes of a tree's nodes, and those of its fragments.
#[derive(Clone, Copy, Debug)]
pub struct Boxes<'a>([&'a [PackedBox]; 2]);

impl Boxes<'_> {
    /// A box around a branch that is not empty.
    #[inline(always)]
    pub fn of(&self, branch: Branch) -> PackedBox {
        let (range, is_flat) = (branch.fragment_range(), branch.is_flat());
        let index = select_unpredictable(is_flat, range.start as usize, branch.node().unwrap_or(0));
        let boxes = self.0[usize::from(is_flat)];
        let first = boxes[index];
        if is_flat & (branch.len() > 1) {
            return boxes[index + 1..range.end as usize]
                .iter()
                .fold(first, PackedBox::union);
        }
        first
    }
}

/// A tree's nodes, by number.
#[derive(Clone, Copy, Debug)]
pub struct Nodes<'a>(pub &'a Tree);

impl<'a> Nodes<'a> {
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

    /// A node's plane. It has a zero normal if the node's parts never change places.
    #[inline]
    pub fn slab(self, node: u32) -> Slab {
        self.0.layout().slab(node as usize)
    }

    /// The same without its depth.
    #[inline]
    pub fn plane(self, node: u32) -> &'a Plane {
        &self.0.layout().planes[node as usize]
    }

    /// A node's back, own, marks and front.
    #[inline]
    pub fn parts(self, node: u32) -> [Branch; 4] {
        self.0.layout().parts(node as usize)
    }

    /// The boxes of all branches.
    #[inline]
    pub fn boxes(self) -> Boxes<'a> {
        let layout = self.0.layout();
        let fragments = self.0.data().fragment_boxes.get_or_init(|| {
            let around = |fragment: Fragment<'_>| Aabb::around(fragment.positions());
            let boxes = self.0.fragments(layout.root()).map(around);
            boxes
                .map(|bounds| PackedBox::new(&bounds, layout.origin))
                .collect()
        });
        Boxes([&layout.boxes, fragments])
    }

    /// The indices of a branch's fragments, in stored order.
    #[inline]
    pub fn indices(self, branch: Branch) -> &'a [u32] {
        let layout = self.0.layout();
        &layout.indices[layout.index_range(branch.fragment_range())]
    }

    /// Those, and all that are stored after them.
    #[inline]
    pub fn indices_from(self, branch: Branch) -> &'a [u32] {
        let layout = self.0.layout();
        &layout.indices[layout.index_range(branch.fragment_range()).start..]
    }

    /// Writes the corners of a branch's first fragment at the start of a buffer, which it may lengthen.
    #[inline(always)]
    pub fn ring(self, branch: Branch, buffer: &mut Vec<Vertex>) -> usize {
        let (layout, vertices) = (self.0.layout(), self.0.vertices());
        let first = branch.fragment_range().start;
        let range = layout.index_range(first..first + 1);
        let (indices, edges) = (
            &layout.indices[range.clone()],
            &layout.original_edges[range],
        );
        let count = indices.len().min(indices.len() / 3 + 2);
        // After the first triangle of the fan, each one ends with a new corner.
        let vertex = |corner: usize| {
            let index = indices[corner.max((3 * corner).saturating_sub(4))];
            Vertex {
                position: vertices[index as usize],
                index,
                original_edge: edges[corner],
            }
        };
        if buffer.len() < count.max(4) {
            buffer.resize(count.max(4), vertex(0));
        }
        // Most have three corners or four, in no pattern that a branch could learn.
        for (corner, slot) in buffer[..4].iter_mut().enumerate() {
            *slot = vertex(corner.min(count - 1));
        }
        (4..count).for_each(|corner| buffer[corner] = vertex(corner));
        count
    }

    /// Fills `out` with the indices of a subtree from far to near, each raised by `base`. The tree
    /// must have polygons only. There is no branch to mispredict but the ends of two loops.
    #[inline]
    pub fn write_triangles(
        self,
        (root, view): (u32, &View),
        base: u32,
        shifts: &mut Shifts,
        out: &mut [u32],
    ) {
        let (layout, first) = (self.0.layout(), root as usize);
        let links = (self.0.data().triangle_links).get_or_init(|| TriangleLinks::of(layout));
        let node = &layout.nodes[first];
        let nodes = first..node.nodes[2] as usize;
        if shifts.0.len() < nodes.len() {
            shifts.0.resize(nodes.len(), Shift::default());
        }
        let shifts = &mut shifts.0[..nodes.len()];
        let flip = |plane| Shift::unmoved(!view.is_in_front_of(plane));
        shifts[0] = flip(&layout.planes[first]);
        let below = layout.planes[nodes.clone()].iter().zip(&links.nodes[nodes]);
        for (index, (plane, link)) in below.enumerate().skip(1) {
            let mut shift = flip(plane);
            shift.add(link.follow_from(root, shifts));
            shifts[index] = shift;
        }
        let range = layout.index_range(node.fragments[0]..node.fragments[4]);
        let links = &links.triangles[range.start / 3..range.end / 3];
        let (triangles, out) = (
            layout.indices[range].as_chunks::<3>().0,
            out.as_chunks_mut().0,
        );
        for (stored, (triangle, link)) in triangles.iter().zip(links).enumerate() {
            let place = link.follow_from(root, shifts).apply(stored as u32);
            out[place as usize] = [triangle[0] + base, triangle[1] + base, triangle[2] + base];
        }
    }
}
