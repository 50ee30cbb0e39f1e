use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Element, Frustum, View};

use crate::{Branch, Fragment, FragmentId, Tree};

/// What to leave out of an order. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Culling {
    back_faces: bool,
    frustum: Option<Frustum>,
}

impl Culling {
    /// Also leaves out polygons whose corners run clockwise as seen.
    #[must_use]
    pub fn back_faces(self) -> Self {
        Self {
            back_faces: true,
            ..self
        }
    }

    /// Also leaves out what is certainly outside a frustum. Nothing is clipped.
    #[must_use]
    pub fn outside(self, frustum: Frustum) -> Self {
        Self {
            frustum: Some(frustum),
            ..self
        }
    }

    /// The frustum, if one is set.
    pub fn frustum(&self) -> Option<&Frustum> {
        self.frustum.as_ref()
    }

    /// Whether it leaves out a piece of `source` that has these corners.
    pub fn drops(
        &self,
        source: Element<'_>,
        corners: impl Iterator<Item = DVec3>,
        view: &View,
    ) -> bool {
        let faces_away = |plane| !view.is_in_front_of(&plane);
        let is_outside = |frustum: Frustum| frustum.excludes(&Aabb::around(corners));
        self.back_faces && source.plane().is_some_and(faces_away)
            || self.frustum.is_some_and(is_outside)
    }
}

/// Fragments in order, found as they are asked for, so that stopping early saves the rest.
///
/// ```
/// # use bsp_tree::{Culling, Tree, View};
/// # let corners = bsp_tree::geom::glam::DVec3::AXES;
/// # let tree = Tree::from_triangles(&corners, &[0, 1, 2, 2, 1, 0])?;
/// let view = View::eye([2.0, 2.0, 2.0])?;
/// let mut facing = tree.front_to_back(view).culling(Culling::default().back_faces());
/// assert_eq!(facing.next().unwrap().primitive().0, 0);
/// assert!(facing.next().is_none());
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Traversal<'a> {
    tree: &'a Tree,
    view: View,
    near_first: bool,
    culling: Culling,
    /// The last is next.
    pending: Vec<Branch>,
    current: Range<u32>,
}

impl Tree {
    /// The fragments from far to near, for painting.
    ///
    /// Primitives that coincide come in one order from both sides: polygons, then segments, then
    /// points, and within a kind in input order.
    pub fn back_to_front(&self, view: View) -> Traversal<'_> {
        Traversal {
            tree: self,
            view,
            near_first: false,
            culling: Culling::default(),
            pending: vec![self.root()],
            current: 0..0,
        }
    }

    /// The exact reverse of [`back_to_front`](Self::back_to_front).
    pub fn front_to_back(&self, view: View) -> Traversal<'_> {
        Traversal {
            near_first: true,
            ..self.back_to_front(view)
        }
    }
}

impl<'a> Traversal<'a> {
    /// Sets what to leave out. Whole subtrees outside a frustum are passed over unopened.
    #[must_use]
    pub fn culling(self, culling: Culling) -> Self {
        Self { culling, ..self }
    }

    /// The next fragment, passing over the subtrees that `skip` picks.
    pub(crate) fn next_skipping(&mut self, skip: impl Fn(Branch) -> bool) -> Option<Fragment<'a>> {
        loop {
            let next = if self.near_first {
                self.current.next_back()
            } else {
                self.current.next()
            };
            if let Some(index) = next {
                return Some(self.tree.fragment(FragmentId(index)));
            }
            let branch = self.pending.pop()?;
            let Some(node) = branch.node() else {
                self.current = branch.fragment_range();
                continue;
            };
            if skip(branch) {
                continue;
            }
            let layout = self.tree.layout();
            let mut parts = (layout.kind(node)).far_to_near(layout.parts(node), &self.view);
            if !self.near_first {
                parts.reverse();
            }
            self.pending
                .extend(parts.into_iter().filter(|part| !part.is_empty()));
        }
    }
}

impl<'a> Iterator for Traversal<'a> {
    type Item = Fragment<'a>;

    fn next(&mut self) -> Option<Fragment<'a>> {
        let (tree, culling) = (self.tree, self.culling);
        let is_outside =
            |branch| (culling.frustum()).is_some_and(|it| it.excludes(&tree.bounds(branch)));
        loop {
            let fragment = self.next_skipping(is_outside)?;
            if !culling.drops(fragment.source(), fragment.positions(), &self.view) {
                return Some(fragment);
            }
        }
    }
}

impl std::iter::FusedIterator for Traversal<'_> {}
