use std::sync::atomic::{AtomicU32, Ordering};

slotmap::new_key_type! {
    pub(crate) struct Key;
}

/// Tells scenes apart, so that a handle from one is stale in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SceneTag(u32);

impl SceneTag {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Names a moving object. It goes stale when the object is removed, though its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub(crate) scene: SceneTag,
    pub(crate) key: Key,
}

/// Names a particle. It goes stale when the particle is removed, though its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleId {
    pub(crate) scene: SceneTag,
    pub(crate) key: Key,
}

/// What a fragment belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// The scene's static tree.
    Static,
    /// A moving object.
    Object(ObjectId),
    /// A particle.
    Particle(ParticleId),
}
