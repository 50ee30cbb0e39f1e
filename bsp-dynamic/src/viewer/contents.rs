use bsp_geom::View;

use crate::body::Body;
use crate::handle::SceneId;
use crate::overlay::walk::SceneTree;
use crate::particle::ParticleSet;
use crate::pool::{FrameNumber, Pool};

/// What a viewer looks at.
#[derive(Clone, Copy)]
pub(crate) struct SceneContents<'a> {
    pub(crate) scene: &'a SceneId,
    pub(crate) tree: SceneTree<'a>,
    pub(crate) particles: &'a ParticleSet,
    pub(crate) pool: &'a Pool,
}

impl<'a> SceneContents<'a> {
    /// The bodies whose own vertices have been written after a frame. Moving writes none.
    pub(crate) fn bodies_written(self, since: FrameNumber) -> impl Iterator<Item = &'a Body> {
        let any = (self.pool.last_body_written > since).then(|| self.tree.bodies.iter());
        (any.into_iter().flatten()).filter(move |body| body.block.written > since)
    }
}

/// What a viewer is to show, and what it showed last.
pub(super) struct ViewerUpdate<'a> {
    pub(super) contents: SceneContents<'a>,
    pub(super) view: View,
    /// In a first frame, these are the new view and frame zero, which is before every change.
    pub(super) last_view: View,
    pub(super) last_frame: FrameNumber,
    pub(super) in_parallel: bool,
}

impl ViewerUpdate<'_> {
    /// Whether the bodies' fragments, or their order, may differ from the last frame's.
    pub(super) fn moves_bodies(&self) -> bool {
        self.view != self.last_view || self.contents.tree.overlay.last_merged > self.last_frame
    }
}
