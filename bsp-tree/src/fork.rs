//! Walking a tree node by node.

use bsp_geom::internals::Slab;
use bsp_geom::{Aabb, Plane, View};

use crate::fragment::{Fragment, FragmentId};
use crate::storage::branch::Branch;
use crate::storage::parts::{NodeKind, Parts};
use crate::tree::Tree;

/// A node, opened. It is drawn as the far side, `own`, `marks` and the near side, unless the eye is
/// inside its slab: see [`parts_in_order`](Self::parts_in_order).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fork {
    /// What separates `back` from `front`.
    ///
    /// It is `None` where the parts have one order in every view, that of [`parts`](Self::parts).
    pub plane: Option<Plane>,
    /// How far from the plane `marks` may be.
    pub depth: f64,
    /// What is behind the plane.
    pub back: Branch,
    /// A leaf on the plane: polygons, or else segments and points that coincide.
    pub own: Branch,
    /// The other segments and points on the plane.
    pub marks: Branch,
    /// What is in front of the plane.
    pub front: Branch,
}

impl Fork {
    /// Its back, own, marks and front, in that order.
    #[inline]
    pub fn parts(&self) -> [Branch; 4] {
        [self.back, self.own, self.marks, self.front]
    }

    /// Its parts from far to near.
    #[inline]
    pub fn parts_in_order(&self, view: &View) -> [Branch; 4] {
        let (depth, parts) = (self.depth, self.parts());
        let split = |plane| NodeKind::Split(Slab { plane, depth });
        let kind = self.plane.map_or(NodeKind::Fixed, split);
        kind.far_to_near(Parts::from_fn(|part| parts[part as usize]), view)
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

    /// Opens a branch, unless it is a leaf.
    #[inline]
    pub fn fork(&self, branch: Branch) -> Option<Fork> {
        let (layout, node) = (self.layout(), branch.node()?);
        let (slab, parts) = (layout.kind(node).slab(), layout.parts(node));
        Some(Fork {
            plane: slab.map(|slab| slab.plane),
            depth: slab.map_or(0.0, |slab| slab.depth),
            back: parts.back,
            own: parts.own,
            marks: parts.marks,
            front: parts.front,
        })
    }

    /// A box around a branch. It is stored for a subtree, and measured for a leaf.
    #[inline]
    pub fn bounds(&self, branch: Branch) -> Aabb {
        let data = self.data();
        data.layout.bounds(branch, |vertex| data.position(vertex))
    }

    /// A branch's fragments. Those of a leaf come in drawing order.
    #[inline]
    pub fn fragments(
        &self,
        branch: Branch,
    ) -> impl ExactSizeIterator<Item = Fragment<'_>> + DoubleEndedIterator + Clone {
        (branch.fragment_range()).map(|index| self.fragment(FragmentId(index)))
    }

    /// One fragment.
    ///
    /// # Panics
    /// The fragment's methods do, if `id` is from a larger tree.
    #[inline]
    pub fn fragment(&self, id: FragmentId) -> Fragment<'_> {
        Fragment {
            data: self.data(),
            id,
        }
    }
}
