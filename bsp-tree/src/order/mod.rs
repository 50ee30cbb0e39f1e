//! An index buffer that is kept in order as the view moves.

mod afresh;
mod changes;
mod deadline;
mod follow;
mod inside;
mod skeleton;
mod watch;

use std::fmt;
use std::ops::Range;

use bsp_geom::{Kind, MaterialId, View};
use fearless_simd::dispatch;

use crate::layout::NO_PLANE;
use crate::{Fragment, FragmentId, Tree};
use changes::Changes;
pub use skeleton::Skeleton;
pub use watch::Sweep;
use watch::Watch;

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
    watch: Watch,
    /// Whether the eye is in some node's slab, so that flips alone do not give the order.
    is_inside: bool,

    /// Per position.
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
        // Made now, so that no update allocates.
        self.data().links();
        let mut watch = Watch::default();
        watch.reset(
            layout
                .nodes
                .iter()
                .zip(&layout.planes)
                .map(|(node, plane)| {
                    let [back, _, front] = node.sizes();
                    back + front > 0 && *plane != NO_PLANE
                }),
        );
        Order {
            tree: Self::of(self.data().clone()),
            view: None,
            watch,
            is_inside: false,
            fragments: (0..layout.sources.len() as u32).map(FragmentId).collect(),
            index_starts: layout.index_starts.clone(),
            indices: layout.indices.clone(),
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
            let is_near = last.is_some_and(|last| self.watch.advance(last.step_to(&view)));
            let reached = self.watch.reached(0.0);
            let was_inside = self.is_inside;
            dispatch!(self.tree.data().simd, simd => {
                if was_inside
                    || !is_near
                    || deadline::many_are_due(simd, &self.watch.deadlines, reached)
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
            let ((kind, material), end) = match self.tree.data().summary.only_style {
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
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Order")
            .field("tree", &self.tree)
            .field("view", &self.view)
            .finish_non_exhaustive()
    }
}
