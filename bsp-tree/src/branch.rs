//! Parts of a tree by reference, for code that combines trees without copying them.

use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Plane, Slab, View};

use crate::layout::{NO_PLANE, Node};
use crate::{Fragment, FragmentId, Tree};

/// Marks the tag of a flat branch.
const FLAT: u32 = 1 << 31;
/// The tag of a tree that has no node.
const FLAT_ROOT: u32 = u32::MAX;

/// Which part of its parent a branch is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slot {
    Back,
    Middle,
    Front,
}

impl Slot {
    /// The tag of a flat branch here. A tree has under 2²⁹ nodes.
    #[inline]
    fn of(self, parent: u32) -> u32 {
        FLAT | parent << 2 | self as u32
    }
}

/// A part of a [`Tree`] whose fragments stay together in every order.
///
/// It is a subtree, or a *flat* branch: a few fragments in one plane whose order never changes. It
/// may be empty, and then still has a [place](crate::Order::place) in an order. It means nothing to
/// any other tree, or after an insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    start: u32,
    end: u32,
    /// The index of its node, or if it is flat, its parent and its slot there.
    tag: u32,
}

impl Branch {
    /// A branch of any tree, with no fragments.
    pub const EMPTY: Self = Self {
        start: 0,
        end: 0,
        tag: FLAT_ROOT,
    };

    #[inline]
    pub(crate) fn root(len: u32) -> Self {
        Self::subtree(0..len, 0, FLAT_ROOT)
    }

    #[inline]
    fn subtree(Range { start, end }: Range<u32>, node: u32, flat_tag: u32) -> Self {
        let tag = std::hint::select_unpredictable(end - start > 1, node, flat_tag);
        Self { start, end, tag }
    }

    /// The number of its fragments.
    #[inline]
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether it has no fragments.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// Whether it is flat, so that [`Tree::fork`] has nothing to open.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.tag & FLAT != 0
    }

    /// The fragment that is stored so many after its first, with no memory of its parent.
    #[inline]
    #[must_use]
    pub fn fragment(&self, offset: u32) -> Self {
        Self {
            start: self.start + offset,
            end: self.start + offset + 1,
            tag: FLAT_ROOT,
        }
    }

    #[inline]
    pub(crate) fn parts_of(node: &Node, index: u32) -> [Self; 4] {
        let [back, own, marks, front, end] = node.fragments;
        [
            Self::subtree(back..own, index + 1, Slot::Back.of(index)),
            Self {
                start: own,
                end: marks,
                tag: Slot::Middle.of(index),
            },
            Self::subtree(marks..front, node.nodes[0], Slot::Middle.of(index)),
            Self::subtree(front..end, node.nodes[1], Slot::Front.of(index)),
        ]
    }

    /// The number of its node, unless it is flat.
    #[inline]
    pub fn node(&self) -> Option<usize> {
        (!self.is_flat()).then_some(self.tag as usize)
    }

    /// The node that a flat branch is in, and 0, 1 or 2 for behind, on or in front of its plane.
    #[inline]
    pub fn parent(&self) -> Option<(usize, usize)> {
        let place = (self.tag - FLAT) as usize;
        (self.tag != FLAT_ROOT).then_some((place >> 2, place & 3))
    }

    /// Where its fragments are stored.
    #[inline]
    pub fn fragment_range(&self) -> Range<u32> {
        self.start..self.end
    }
}

/// A node, opened. It is drawn as the far side, `own`, `marks` and the near side, unless the eye is
/// inside its slab: see [`parts_in_order`](Self::parts_in_order).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fork {
    /// What separates `back` from `front`.
    ///
    /// It is `None` at a knot, where `own` holds points and `back` the segments that meet there.
    /// Then `back` is the far side in every view.
    pub plane: Option<Plane>,
    /// How far from the plane `marks` may be: see [`Slab`].
    pub depth: f64,
    /// What is behind the plane.
    pub back: Branch,
    /// A flat branch on the plane: polygons, or else segments and points that coincide.
    pub own: Branch,
    /// The other segments and points on the plane.
    pub marks: Branch,
    /// What is in front of the plane.
    pub front: Branch,
}

impl Fork {
    #[inline]
    fn of(node: &Node, Slab { plane, depth }: Slab, index: u32) -> Self {
        let [back, own, marks, front] = Branch::parts_of(node, index);
        Self {
            plane: (plane.normal != NO_PLANE.normal).then_some(plane),
            depth,
            back,
            own,
            marks,
            front,
        }
    }

    /// Its back, own, marks and front, in that order.
    #[inline]
    pub fn parts(&self) -> [Branch; 4] {
        [self.back, self.own, self.marks, self.front]
    }

    /// Its parts from far to near.
    #[inline]
    pub fn parts_in_order(&self, view: &View) -> [Branch; 4] {
        let slab = Slab {
            plane: self.plane.unwrap_or(NO_PLANE),
            depth: self.depth,
        };
        slab.arrange(self.parts(), view)
    }
}

/// Walking the structure.
///
/// ```
/// # use bsp_tree::Tree;
/// # let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let tree = Tree::from_triangles(&positions, &[0, 1, 2, 0, 1, 3])?;
/// let fork = tree.fork(tree.root()).unwrap();
/// assert_eq!(fork.own.len(), 1);
/// assert_eq!(fork.back.len() + fork.front.len(), 1);
/// # Ok::<(), bsp_tree::Error>(())
/// ```
impl Tree {
    /// The whole tree.
    #[inline]
    pub fn root(&self) -> Branch {
        self.layout().root()
    }

    /// Opens a branch, unless it is flat.
    #[inline]
    pub fn fork(&self, branch: Branch) -> Option<Fork> {
        branch.node().map(|node| self.fork_at(node))
    }

    #[inline]
    pub(crate) fn fork_at(&self, node: usize) -> Fork {
        let layout = self.layout();
        Fork::of(&layout.nodes[node], layout.slab(node), node as u32)
    }

    /// A box around a branch. It is stored for a subtree, and measured for a flat branch.
    #[inline]
    pub fn bounds(&self, branch: Branch) -> Aabb {
        let layout = self.layout();
        match branch.node() {
            Some(node) => layout.boxes[node].unpack(layout.origin),
            None => Aabb::around(self.points(branch)),
        }
    }

    /// The corners of a branch's fragments, some of them more than once.
    #[inline]
    pub fn points(&self, branch: Branch) -> impl Iterator<Item = DVec3> + Clone {
        let (layout, vertices) = (self.layout(), self.vertices());
        let indices = &layout.indices[layout.index_range(branch.fragment_range())];
        indices.iter().map(move |&index| vertices[index as usize])
    }

    /// A branch's fragments. Those of a flat branch come in drawing order.
    #[inline]
    pub fn fragments(
        &self,
        branch: Branch,
    ) -> impl ExactSizeIterator<Item = Fragment<'_>> + DoubleEndedIterator + Clone {
        branch
            .fragment_range()
            .map(|index| self.fragment(FragmentId(index)))
    }
}
