//! Reading the fragments of a body's tree.

use bsp_geom::glam::DVec3;
use bsp_geom::{Kind, Plane, Tolerance};
use bsp_tree::internals::{ConvexShape, Part, RawTree, Slab, Vertex};
use bsp_tree::{Branch, Fragment, Tree};

use crate::body::Body;

/// What is left of one fragment of a body, as a shape in the world.
#[derive(Clone, Copy)]
pub(crate) struct BodyFragment<'a> {
    pub(crate) body: &'a Body,
    pub(crate) fragment: Branch,
    /// In the body's space.
    pub(crate) ring: &'a [Vertex],
    /// Added to its tolerance, since a point at the origin has none.
    pub(crate) noise: &'a Tolerance,
}

impl ConvexShape for BodyFragment<'_> {
    #[inline(always)]
    fn corners(self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        (self.ring.iter()).map(|corner| self.body.to_world().transform_point3(corner.position))
    }

    #[inline]
    fn tolerance(self) -> Tolerance {
        let source = first_fragment(self.fragment, &self.body.tree).source();
        self.body.tolerance_of(source) + *self.noise
    }

    fn plane(self) -> Option<Plane> {
        let plane = first_fragment(self.fragment, &self.body.tree)
            .source()
            .plane()?;
        Some(self.body.plane_in_world(&plane))
    }

    /// From its own corners, which are at hand, and not from its source.
    #[inline(always)]
    fn normal(self) -> Option<DVec3> {
        if !self.is_polygon() {
            return None;
        }
        let (middle, last) = (self.ring.len() / 2, self.ring.len() - 1);
        let spoke = |corner: usize| self.ring[corner].position - self.ring[0].position;
        let normal = spoke(middle).cross(spoke(last) - spoke(middle - 1));
        Some(self.body.pose.to_local.matrix3.transpose() * normal)
    }
}

#[inline]
pub(crate) fn first_fragment(branch: Branch, tree: &Tree) -> Fragment<'_> {
    (tree.fragments(branch).next()).expect("a reference is never empty")
}

/// Whether the first fragment of a branch is a segment or a point.
#[inline]
pub(crate) fn starts_with_mark(branch: Branch, tree: &Tree) -> bool {
    tree.has_marks()
        && !branch.is_empty()
        && first_fragment(branch, tree).source().kind() != Kind::Polygon
}

/// Whether a tree's first plane holds all of it.
#[inline]
pub(crate) fn is_on_one_plane(tree: &Tree) -> bool {
    (tree.root().node()).is_none_or(|node| RawTree(tree).parts(node).own.len() == tree.root().len())
}

/// The plane that a leaf of polygons lies on, in its tree's space. Those of a sheet have none.
pub(crate) fn leaf_slab(branch: Branch, tree: &Tree) -> Option<Slab> {
    let plane = match RawTree::parent(branch) {
        // The node's plane may have been fitted to them all.
        Some((node, Part::Own)) if !starts_with_mark(branch, tree) => {
            RawTree(tree).kind(node).slab()?.plane
        }
        _ => first_fragment(branch, tree).source().plane()?,
    };
    Some(Slab::thin(plane))
}
