use crate::handle::SceneId;
use crate::overlay::walk::Merged;
use crate::particle::Particles;
use crate::pool::{Clock, Pool};

/// What a viewer looks at.
#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub(crate) scene: &'a SceneId,
    pub(crate) merged: Merged<'a>,
    pub(crate) particles: &'a Particles,
    pub(crate) pool: &'a Pool,
    /// When the scene last gave back memory.
    pub(crate) shrunk: Clock,
    pub(crate) in_parallel: bool,
}
