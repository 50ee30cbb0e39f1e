use glam::DVec3;

use crate::{Element, Mesh, Transform};

/// Names a mesh that was added to a [`Checker`](super::Checker).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub(super) usize);

#[derive(Clone, Debug)]
pub(super) struct CheckedMesh<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) transform: Transform,
}

impl CheckedMesh<'_> {
    pub(super) fn world_corners(&self, element: Element<'_>) -> impl Iterator<Item = DVec3> {
        let affine = self.transform.affine();
        element.positions().map(move |p| affine.transform_point3(p))
    }
}
