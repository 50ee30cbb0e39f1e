use bsp_geom::MAX_COORDINATE;

use crate::handle::Owner;

/// Why a call was refused. The scene is as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A transform is not valid.
    #[error(transparent)]
    Input(#[from] bsp_geom::Error),
    /// A handle names something that has been removed, or that is in another scene.
    #[error("the handle is stale: what it named was removed, or is in another scene")]
    StaleHandle,
    /// An object would be its own ancestor.
    #[error("the parent is the object itself or one of its descendants")]
    ParentCycle,
    /// A chain of parents would be longer than [`Scene::set_depth_limit`](crate::Scene::set_depth_limit) allows.
    #[error("objects would be nested deeper than the nesting limit of {0}")]
    DepthLimit(usize),
    /// A position is not finite, or something would be beyond [`MAX_COORDINATE`].
    #[error("a position is not finite, or is beyond the coordinate limit of {MAX_COORDINATE:e}")]
    OutOfRange,
    /// Exact order needs more cuts than [`Scene::set_fragment_limit`](crate::Scene::set_fragment_limit) allows.
    #[error(
        "ordering this frame needs more than the fragment limit of {0}: too many objects cross each other"
    )]
    FragmentLimit(usize),
    /// A frame needs more than [`Scene::set_memory_limit`](crate::Scene::set_memory_limit) allows.
    #[error("ordering this frame needs more than the memory limit of {0} bytes")]
    MemoryLimit(usize),
    /// An attribute is neither one value, nor one for each vertex of its owner.
    #[error("the attribute of {owner:?} has {values} values, but that has {vertices} vertices")]
    AttributeLength {
        /// Whose it is.
        owner: Owner,
        /// The number of values given.
        values: usize,
        /// The number of the owner's input positions.
        vertices: usize,
    },
}

/// A broken invariant, found by [`Scene::validate`](crate::Scene::validate). It is a fault of the
/// library: please report it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Defect {
    /// An object's parent, children or world transform disagree with the others'.
    #[error("library fault: {0:?} disagrees with its parent")]
    Hierarchy(Owner),
    /// The last frame lost or doubled some of an object or a particle.
    #[error("library fault: the frame's fragments of {0:?} do not add up to it")]
    Coverage(Owner),
}
