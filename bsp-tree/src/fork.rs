//! Walking a tree node by node.

use bsp_geom::{Aabb, Plane};

use crate::fragment::{Fragment, FragmentId};
use crate::storage::branch::Branch;
use crate::tree::Tree;

/// A node, opened. It is drawn as the far side, `own`, `marks` and the near side, but an eye that is
/// within `depth` of the plane sees both sides behind `own` and `marks`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fork {
    /// What separates `back` from `front`.
    ///
    /// It is `None` where the order is `back`, `own`, `marks`, `front` in every view.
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
