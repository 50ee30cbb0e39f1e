//! An index buffer that is kept in order as the view moves.

mod changes;
mod update;

use std::fmt;
use std::ops::Range;

use bsp_geom::{Kind, MaterialId, View};

use crate::branch::Slot;
use crate::layout::NO_PLANE;
use crate::{Branch, Fragment, FragmentId, Tree};
use changes::Changes;

/// Consecutive indices that one draw call can draw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Whether they are a triangle list, a line list or a point list.
    pub kind: Kind,
    /// The material of them all.
    pub material: MaterialId,
    /// Where they are in [`Order::indices`].
    pub indices: Range<u32>,
    /// Their fragments' positions in the order.
    pub fragments: Range<u32>,
}

/// A tree's fragments from far to near, as an index buffer.
///
/// [`update`](Self::update) starts from the last view: it tests only the planes that the eye can
/// have reached, and moves only what lies on those that it crossed. The result is always the one
/// that starting afresh would give, and nothing is allocated after the order is made.
///
/// ```
/// # use bsp_tree::{Tree, View};
/// # let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0],
/// #                  [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
/// # let tree = Tree::from_triangles(&positions, &[0, 1, 2, 3, 4, 5])?;
/// let mut order = tree.order();
/// assert!(order.update(View::eye([0.0, 0.0, 5.0])?));
/// assert!(!order.update(View::eye([1.0, 0.0, 5.0])?));
/// assert!(order.update(View::eye([1.0, 0.0, -5.0])?));
/// assert_eq!(order.indices(), [3, 4, 5, 0, 1, 2]);
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone)]
pub struct Order {
    tree: Tree,
    view: Option<View>,
    /// The length of the eye's path since the last fresh start, in multiples of `unit`.
    odometer: f64,
    /// Makes lengths fit in `f32`: the tree's size, or 1 for the angles of an orthographic view.
    unit: f64,

    /// Per node: whether the eye is behind its plane, so that its front is drawn first.
    flipped: Vec<bool>,
    /// Per node: the odometer reading up to which the eye cannot have crossed its plane.
    deadlines: Vec<f32>,
    /// Per node: the position at which its subtree starts. Then a spare slot.
    starts: Vec<u32>,

    /// Per position. Then a spare slot.
    fragments: Vec<FragmentId>,
    /// Per position, and one more.
    index_starts: Vec<u32>,
    indices: Vec<u32>,
    changes: Changes,
}

impl Tree {
    /// A new order. Its buffers have their final size, but are not sorted until the first update.
    pub fn order(&self) -> Order {
        let layout = self.layout();
        Order {
            tree: self.clone(),
            view: None,
            odometer: 0.0,
            unit: 1.0,
            flipped: vec![false; layout.nodes.len()],
            deadlines: vec![0.0; layout.nodes.len()],
            starts: vec![0; layout.nodes.len() + 1],
            fragments: (0..=layout.sources.len() as u32).map(FragmentId).collect(),
            index_starts: layout.index_starts.clone(),
            indices: layout.indices.clone(),
            changes: Changes::new(layout.indices.len()),
        }
    }
}

impl Order {
    /// The tree that it orders.
    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Indices into [`Tree::vertices`], far to near.
    ///
    /// For a tree of polygons this is a triangle list. If it has segments or points, or several
    /// materials, draw it by [`runs`](Self::runs).
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The parts of [`indices`](Self::indices) that the last update may have changed, for a partial
    /// upload. They ascend and do not touch, and there are at most 512.
    pub fn changed_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.changes.ranges()
    }

    /// The fragments, far to near.
    pub fn fragments(
        &self,
    ) -> impl ExactSizeIterator<Item = Fragment<'_>> + DoubleEndedIterator + Clone {
        self.sorted().iter().map(|&id| self.tree.fragment(id))
    }

    #[inline]
    fn sorted(&self) -> &[FragmentId] {
        &self.fragments[..self.fragments.len() - 1]
    }

    /// The fragment at a position in the order.
    ///
    /// # Panics
    /// If there are not that many.
    #[inline]
    pub fn fragment(&self, position: u32) -> Fragment<'_> {
        self.tree.fragment(self.sorted()[position as usize])
    }

    /// The index buffer as draw calls, far to near.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.runs_in(0..self.sorted().len() as u32)
    }

    /// The draw calls for the fragments at some positions.
    ///
    /// # Panics
    /// If there are not that many.
    #[inline]
    pub fn runs_in(&self, mut positions: Range<u32>) -> impl Iterator<Item = Run> {
        let style_at = |position: u32| {
            let fragment = self.fragment(position);
            (fragment.kind(), fragment.material())
        };
        std::iter::from_fn(move || {
            let start = positions.next()?;
            let ((kind, material), end) = match self.tree.0.only_style {
                Some(style) => (style, positions.end),
                None => {
                    let style = style_at(start);
                    (
                        style,
                        positions
                            .clone()
                            .find(|&at| style_at(at) != style)
                            .unwrap_or(positions.end),
                    )
                }
            };
            positions.start = end;
            let indices = self.index_starts[start as usize]..self.index_starts[end as usize];
            Some(Run {
                kind,
                material,
                indices,
                fragments: start..end,
            })
        })
    }

    /// The positions that a branch of this tree has in the order, in constant time.
    #[inline]
    pub fn place(&self, branch: Branch) -> Range<u32> {
        let fragments = branch.fragment_range();
        let Some(((parent, slot), view)) = branch.parent().zip(self.view.as_ref()) else {
            return fragments;
        };
        let node = &self.tree.layout().nodes[parent];
        let [back, middle, front] = node.sizes();
        // `flipped` is not kept up for a node without children.
        let offset = match (view.is_in_front_of(&node.plane), slot) {
            (true, _) => fragments.start - node.fragments[0],
            (false, Slot::Front) => fragments.start - node.fragments[3],
            (false, Slot::Middle) => fragments.start - node.fragments[0] - back + front,
            (false, Slot::Back) => fragments.start - node.fragments[0] + front + middle,
        };
        let start = self.starts[parent] + offset;
        start..start + branch.len() as u32
    }

    /// How far the eye can move from the last view, in any direction, with no change of order. For
    /// an orthographic view it is the distance that the unit direction can move.
    ///
    /// It tests every plane. It is zero before the first update.
    pub fn clearance(&self) -> f64 {
        let Some(view) = self.view else { return 0.0 };
        let nodes = self
            .tree
            .layout()
            .nodes
            .iter()
            .filter(|node| node.sizes()[0] + node.sizes()[2] > 0 && node.plane != NO_PLANE);
        nodes
            .map(|node| view.distance(&node.plane).abs())
            .fold(f64::INFINITY, f64::min)
    }
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Order")
            .field("tree", &self.tree)
            .field("view", &self.view)
            .finish_non_exhaustive()
    }
}
