//! A scene's contents.

use std::fmt;

use bsp_geom::{Transform, View};
use bsp_tree::Tree;
use bsp_tree::internals::{Deformer, FragmentLimit};
use slotmap::SlotMap;

use crate::body::{Bodies, Body, BodyId, Changed};
use crate::handle::{Key, Owner, SceneId};
use crate::overlay::Overlay;
use crate::overlay::walk::Merged;
use crate::particle::Particles;
use crate::pool::{Clock, Pool};
use crate::slots::Slots;
use crate::storage::Buffers;
use crate::viewer::{Contents, Splicer, Viewer};

/// What a scene keeps for an object that has been deformed. Its body's tree is right for the last view only.
#[derive(Clone, Debug)]
pub(super) struct Deformation {
    /// The tree that it was given.
    pub(super) given: Tree,
    pub(super) deformer: Deformer,
}

/// By body. A map would add 3 kB to a compressed WebAssembly module.
#[derive(Clone, Debug, Default)]
pub(super) struct Deformations(Vec<Option<Box<Deformation>>>);

impl Deformations {
    pub(super) fn get(&self, id: BodyId) -> Option<&Deformation> {
        self.0.get(id.0 as usize)?.as_deref()
    }

    pub(super) fn insert(&mut self, id: BodyId, deformation: Box<Deformation>) {
        let place = id.0 as usize;
        self.0.resize_with(self.0.len().max(place + 1), || None);
        self.0[place] = Some(deformation);
    }

    pub(super) fn remove(&mut self, id: BodyId) -> Option<Box<Deformation>> {
        self.0.get_mut(id.0 as usize)?.take()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (BodyId, &mut Deformation)> {
        let places = (0..).map(BodyId).zip(&mut self.0);
        places.filter_map(|(id, deformation)| Some((id, deformation.as_deref_mut()?)))
    }
}

/// A static tree, moving objects and particles, in exact order from any view.
///
/// Edits take effect at once, and a call that returns an error changes nothing. The work of
/// ordering waits for [`frame`](Self::frame), and follows what has changed since the last one.
///
/// Primitives that coincide are drawn as polygons, then segments, then points. Within a kind the
/// static part comes first, then objects in the order that they were added, then particles.
///
/// Handles are valid in the scene that gave them, and in clones made since.
#[derive(Clone)]
pub struct Scene {
    pub(super) id: SceneId,
    pub(super) handles: SlotMap<Key, BodyId>,
    pub(crate) bodies: Bodies,
    pub(crate) particles: Particles,
    /// Who has each [`OwnerIndex`](crate::OwnerIndex).
    pub(super) owners: Slots<Owner>,

    pub(super) deformations: Deformations,

    pub(super) changed: Changed,
    pub(crate) overlay: Overlay,
    pub(crate) pool: Pool,
    pub(crate) viewer: Viewer,
    /// The fragments of all the trees, each instance counted.
    pub(super) fragments: usize,
    /// The most fragments and particles since it last gave back memory, and when that was.
    pub(super) peak: usize,
    pub(super) shrunk: Clock,
    /// Whether most bodies had changed in the last frame.
    pub(super) was_busy: bool,
    /// There is one once a particle has been added.
    pub(super) splicer: Option<Splicer>,
    pub(super) limit: FragmentLimit,
    pub(super) depth_limit: usize,
    pub(super) family: Vec<BodyId>,
}

impl Scene {
    /// A scene around a static tree. [`Scene::default`] has none.
    pub fn new(static_tree: Tree) -> Self {
        let mut scene = Self {
            id: SceneId::default(),
            handles: SlotMap::with_key(),
            bodies: Bodies::new(Body::new(Tree::default(), Transform::IDENTITY)),
            particles: Particles::default(),
            owners: Slots::new(Owner::Static),

            deformations: Deformations::default(),
            changed: Changed::default(),
            overlay: Overlay::default(),
            pool: Pool::default(),
            viewer: Viewer::default(),
            fragments: 0,
            peak: 0,
            was_busy: false,
            splicer: None,
            shrunk: Clock::default(),
            limit: FragmentLimit::default(),
            depth_limit: 1024,
            family: Vec::new(),
        };
        scene.set_static_tree(static_tree);
        scene
    }

    /// The part that never moves.
    pub fn static_tree(&self) -> &Tree {
        &self.bodies[BodyId::STATIC].tree
    }

    /// Replaces the part that never moves.
    pub fn set_static_tree(&mut self, tree: Tree) {
        self.swap_tree(BodyId::STATIC, tree)
            .expect("a tree's own coordinates are in range");
    }

    /// Refuses a frame that needs more fragments than both `least` and `per_fragment` for each
    /// that the trees have. The default is the larger of five million and 8 each.
    pub fn set_fragment_limit(&mut self, least: usize, per_fragment: usize) {
        self.limit = FragmentLimit {
            least,
            each: per_fragment,
        };
    }

    /// Refuses, from now on, chains of more than `limit` nested objects. The default is 1,024.
    pub fn set_depth_limit(&mut self, limit: usize) {
        self.depth_limit = limit;
    }

    /// The bytes that it holds in order to make frames, which leaves out its trees and other cameras'
    /// viewers. It gives back what it does not use once half of what it had to order has gone.
    pub fn memory(&mut self) -> usize {
        let mut buffers = Buffers::new(false);
        self.buffers(&mut buffers);
        self.viewer.buffers(&mut buffers);
        buffers.bytes
    }

    pub(super) fn buffers(&mut self, buffers: &mut Buffers) {
        self.overlay.buffers(buffers);
        self.pool.buffers(buffers);
        buffers.add(&mut self.bodies.values);
    }

    /// The view of its own last frame, if nothing has changed since.
    pub(crate) fn current_view(&self) -> Option<View> {
        let (seen, view) = self.viewer.last_of(&self.id)?;
        let last_change = self.overlay.last_merged.max(self.particles.edited);
        (self.changed.list().is_empty() && last_change <= seen).then_some(view)
    }

    pub(crate) fn contents(&self) -> Contents<'_> {
        Contents {
            scene: &self.id,
            merged: Merged {
                overlay: &self.overlay,
                bodies: &self.bodies,
            },
            particles: &self.particles,
            pool: &self.pool,
            shrunk: self.shrunk,
            in_parallel: false,
        }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new(Tree::default())
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("static_tree", self.static_tree())
            .field("objects", &self.handles.len())
            .field("particles", &self.particles.slots.len())
            .finish_non_exhaustive()
    }
}
