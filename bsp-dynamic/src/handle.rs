use std::sync::atomic::{AtomicU64, Ordering};

slotmap::new_key_type! {
    pub(crate) struct Key;
}

/// A serial number, which rises in order of adding. It is unique among all scenes, so no handle from one
/// fits another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rank(u64);

impl Rank {
    /// That of the static part.
    pub(crate) const FIRST: Self = Self(0);

    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Names a moving object. It goes stale when the object is removed, though its slot is reused.
///
/// Handles compare in the order that their objects were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub(crate) rank: Rank,
    pub(crate) key: Key,
}

/// Names a particle. It goes stale when the particle is removed, though its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleId {
    pub(crate) rank: Rank,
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

/// A small number for an [`Owner`], by which a shader looks up its transform or its material.
///
/// The static part has 0. The number of an owner that has been removed is given to a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OwnerIndex(pub u32);

/// Tells a scene from every other, its clones included.
#[derive(Debug)]
pub(crate) struct SceneId(pub(crate) Rank);

impl Default for SceneId {
    fn default() -> Self {
        Self(Rank::next())
    }
}

impl Clone for SceneId {
    fn clone(&self) -> Self {
        Self::default()
    }
}
