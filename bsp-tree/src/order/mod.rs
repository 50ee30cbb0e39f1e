//! An index buffer that is kept in order as the view moves.

mod afresh;
mod changes;
mod deadline;
mod flips;
mod follow;
mod follower;
mod inside;

use std::fmt;
use std::ops::Range;

use bsp_geom::{Kind, MaterialId, View};
use fearless_simd::dispatch;

use crate::storage::parts::NodeKind;
use crate::{Fragment, FragmentId, Tree};
use changes::Changes;
pub use flips::DueNodes;
use flips::Flips;
pub use follower::OrderFollower;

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
    flips: Flips,
    deepest_slab: f64,
    /// Whether the eye is in some node's slab, so that flips alone do not give the order.
    is_inside: bool,

    /// Per position.
    fragments: Vec<FragmentId>,
    /// Per position, and one more.
    index_starts: Vec<u32>,
    indices: Vec<u32>,
    /// The number of indices of every fragment, if they all have the same.
    only_index_count: Option<u32>,
    changes: Changes,
}

impl Tree {
    /// A new order. Its buffers have their final size, but are not sorted until the first update.
    pub fn order(&self) -> Order {
        let layout = self.layout();
        // Made now, so that no update allocates.
        self.data().fragment_links();
        let mut flips = Flips::default();
        flips.reset(layout.nodes.iter().enumerate().map(|(number, node)| {
            node.sizes().back + node.sizes().front > 0 && layout.kind(number) != NodeKind::Fixed
        }));
        let mut counts = layout.index_starts.windows(2).map(|ends| ends[1] - ends[0]);
        let first_count = counts.next();
        Order {
            tree: Self::of(self.data().clone()),
            view: None,
            flips,
            deepest_slab: layout.depths.iter().copied().fold(0.0, f64::max),
            is_inside: false,
            fragments: (0..layout.sources.len() as u32).map(FragmentId).collect(),
            index_starts: layout.index_starts.clone(),
            indices: layout.indices.clone(),
            only_index_count: first_count.filter(|&first| counts.all(|count| count == first)),
            changes: Changes::new(layout.indices.len()),
        }
    }
}

impl Order {
    /// Sorts for a view, and tells whether [`indices`](Self::indices) has changed. The first update
    /// always counts as a change. It starts afresh while the eye is within tolerance of a plane
    /// that holds segments or points.
    pub fn update(&mut self, view: View) -> bool {
        let _span = tracing::trace_span!("order").entered();
        self.changes.set_all(false);
        let last = self.view.replace(view);
        if last != Some(view) {
            let is_near = last.is_some_and(|last| self.flips.advance(last.step_to(&view)));
            let reached = self.flips.reached(0.0);
            let was_inside = self.is_inside;
            dispatch!(self.tree.data().simd, simd => {
                if was_inside
                    || !is_near
                    || deadline::many_are_due(simd, &self.flips.deadlines, reached)
                {
                    self.start_afresh(&view, last.is_none());
                } else {
                    self.follow(simd, &view, reached);
                }
                self.is_inside = self.is_in_a_slab(simd, &view);
            });
            if was_inside || self.is_inside {
                self.sort_from_inside(&view);
            }
        }
        self.changes.any()
    }

    /// Forgets the last view, so that the next update starts afresh and counts as a change.
    pub fn reset(&mut self) {
        self.view = None;
    }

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
        self.fragments.iter().map(|&id| self.tree.fragment(id))
    }

    /// The fragment at a position in the order.
    ///
    /// # Panics
    /// If there are not that many.
    #[inline]
    pub fn fragment(&self, position: u32) -> Fragment<'_> {
        self.tree.fragment(self.fragments[position as usize])
    }

    /// The index buffer as draw calls, far to near.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let mut positions = 0..self.fragments.len() as u32;
        let style_at = |position: u32| {
            let fragment = self.fragment(position);
            (fragment.kind(), fragment.material())
        };
        std::iter::from_fn(move || {
            let start = positions.next()?;
            let (kind, material) = style_at(start);
            let end = match self.tree.data().summary.only_style {
                Some(_) => None,
                None => (positions.clone()).find(|&at| style_at(at) != (kind, material)),
            };
            let end = end.unwrap_or(positions.end);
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
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Order")
            .field("tree", &self.tree)
            .field("view", &self.view)
            .finish_non_exhaustive()
    }
}
