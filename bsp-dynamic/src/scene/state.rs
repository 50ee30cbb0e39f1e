//! A scene's contents.

use std::collections::BTreeMap;
use std::fmt;

use bsp_geom::{Transform, View};
use bsp_tree::Tree;
use bsp_tree::internals::{Deformer, FragmentLimit};
use slotmap::SlotMap;

use crate::body::{Bodies, Body, BodyId, Changed};
use crate::handle::{Key, Owner, SceneId};
use crate::memory::bytes_of;
use crate::overlay::Overlay;
use crate::overlay::walk::SceneTree;
use crate::particle::ParticleSet;
use crate::pool::Pool;
use crate::slots::Slots;
use crate::viewer::{SceneContents, Viewer};

/// What a scene keeps for an object that has been deformed. Its body's tree is right for the last view only.
#[derive(Clone, Debug)]
pub(super) struct DeformedObject {
    /// The tree that it was given.
    pub(super) given: Tree,
    pub(super) deformer: Deformer,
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
    pub(crate) particles: ParticleSet,
    /// Who has each [`OwnerIndex`](crate::OwnerIndex).
    pub(super) owners: Slots<Owner>,
    pub(super) deformed: BTreeMap<BodyId, DeformedObject>,
    pub(super) changed: Changed,
    pub(crate) overlay: Overlay,
    pub(crate) pool: Pool,
    pub(crate) viewer: Viewer,
    /// The fragments of all the trees, each instance counted.
    pub(super) fragments: usize,
    /// The most fragments and particles that a frame has had since it last gave back memory.
    pub(super) peak: usize,
    pub(super) limit: FragmentLimit,
    /// These two are `usize::MAX` if there is none.
    pub(super) memory_limit: usize,
    pub(super) work_budget: usize,
    /// What the last frame spent on deformed bodies, and those that it left in an earlier order.
    pub(crate) deforming_work: usize,
    pub(crate) unordered: Vec<BodyId>,
    pub(super) depth_limit: usize,
    /// Scratch space for [`Bodies::family`].
    pub(super) family: Vec<BodyId>,
}

impl Scene {
    /// A scene around a static tree. [`Scene::default`] has none.
    pub fn new(static_tree: Tree) -> Self {
        let mut scene = Self {
            id: SceneId::default(),
            handles: SlotMap::with_key(),
            bodies: Bodies::new(Body::new(Tree::default(), Transform::IDENTITY)),
            particles: ParticleSet::default(),
            owners: Slots::new(Owner::Static),
            deformed: BTreeMap::new(),
            changed: Changed::default(),
            overlay: Overlay::default(),
            pool: Pool::default(),
            viewer: Viewer::default(),
            fragments: 0,
            peak: 0,
            limit: FragmentLimit::default(),
            memory_limit: usize::MAX,
            work_budget: usize::MAX,
            deforming_work: 0,
            unordered: Vec::new(),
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
        self.limit.least = least;
        self.limit.each = per_fragment;
    }

    /// Refuses a frame after which [`memory`](Self::memory) would be over `bytes`. By default there is no limit.
    ///
    /// The frame is stopped as it grows, but may hold about ten megabytes more for a moment, so leave a margin.
    pub fn set_memory_limit(&mut self, bytes: Option<usize>) {
        self.memory_limit = bytes.unwrap_or(usize::MAX);
    }

    /// Limits the [work](crate::Frame::work) of each frame, at the price of a rougher order while things move.
    /// By default there is no budget, and every frame is exact. Changing it costs nothing.
    ///
    /// Where the work runs out, objects are placed as points and deforming ones keep an earlier order.
    /// [`Frame::unguaranteed`](crate::Frame::unguaranteed) names them. Once they rest, further frames
    /// make them exact, a part at a time. A frame may overrun by its last round of merges, and always runs at least one.
    ///
    /// ```
    /// # use bsp_dynamic::geom::{glam::DAffine3, shapes};
    /// # use bsp_dynamic::{Scene, Tree, View};
    /// let ring = shapes::torus(2.0, 0.5, 32, 16);
    /// let ring = Tree::from_triangles(&ring.positions, &ring.indices)?;
    /// let (mut scene, view) = (Scene::new(ring.clone()), View::eye([5.0, 1.0, 2.0])?);
    /// let crossing = scene.add(ring, DAffine3::from_rotation_x(1.0))?;
    /// scene.set_work_budget(Some(1000));
    /// assert!(scene.frame(view)?.unguaranteed().eq([crossing]));
    /// while !scene.frame(view)?.is_finished() {}
    /// assert_eq!(scene.frame(view)?.unguaranteed().count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_work_budget(&mut self, work: Option<usize>) {
        self.work_budget = work.map_or(usize::MAX, |work| work.max(1));
    }

    /// Refuses, from now on, chains of more than `limit` nested objects. The default is 1,024.
    pub fn set_depth_limit(&mut self, limit: usize) {
        self.depth_limit = limit;
    }

    /// The bytes that it holds in order to make frames, which leaves out its trees and other cameras'
    /// viewers. It gives back what it does not use once half of what it had to order has gone.
    pub fn memory(&self) -> usize {
        let buffers = self.overlay.heap_bytes() + self.pool.heap_bytes() + self.viewer.heap_bytes();
        buffers + bytes_of(&self.bodies.values)
    }

    /// The view of its own last frame, if nothing has changed since.
    pub(crate) fn current_view(&self) -> Option<View> {
        let last = self.viewer.last_frame_of(&self.id)?;
        let last_change = self.overlay.last_merged.max(self.particles.edited);
        (self.changed.list().is_empty() && last_change <= last.number).then_some(last.view)
    }

    pub(crate) fn contents(&self) -> SceneContents<'_> {
        SceneContents {
            scene: &self.id,
            tree: SceneTree {
                overlay: &self.overlay,
                bodies: &self.bodies,
            },
            particles: &self.particles,
            pool: &self.pool,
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
