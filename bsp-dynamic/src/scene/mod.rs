//! A scene's contents, and how they become a frame.

mod objects;
mod particles;
mod query;
mod validate;

use std::fmt;

use bsp_geom::{Transform, View};
use bsp_tree::{Order, Tree};
use slotmap::SlotMap;

use crate::body::{Bodies, Body, BodyId, Changed};
use crate::handle::{Key, Rank};
use crate::overlay::{Input, Overlay};
use crate::particle::Particles;
use crate::{Error, Frame, Owner};
pub use query::Hit;

/// Keeps the overlay's entries within `u32`.
const MAX_FRAGMENTS: usize = 1 << 27;

/// A static tree, moving objects and particles, in exact order from any view.
///
/// Edits take effect at once, and a call that returns an error changes nothing. The work of
/// ordering waits for [`frame`](Self::frame), and follows what has changed since the last one.
///
/// Primitives that coincide are drawn as polygons, then segments, then points. Within a kind the
/// static part comes first, then objects in the order that they were added, then particles. Only
/// another surface that passes within tolerance of them, without lying on them, can part them.
///
/// Handles are valid in the scene that gave them, and in clones made since.
#[derive(Clone)]
pub struct Scene {
    handles: SlotMap<Key, BodyId>,
    pub(crate) bodies: Bodies,
    /// One per body, in the body's space.
    pub(crate) orders: Vec<Order>,
    vacant: Vec<BodyId>,
    pub(crate) particles: Particles,

    changed: Changed,
    pub(crate) overlay: Overlay,
    /// The fragments of all the trees, each instance counted.
    fragments: usize,
    least_limit: usize,
    limit_per_fragment: usize,
    depth_limit: usize,
    family: Vec<BodyId>,
}

impl Scene {
    /// A scene around a static tree. [`Scene::default`] has none.
    pub fn new(static_tree: Tree) -> Self {
        let nothing = Tree::default();
        let mut scene = Self {
            handles: SlotMap::with_key(),
            orders: vec![nothing.order()],
            bodies: Bodies(vec![Body::new(
                nothing,
                Owner::Static,
                Rank::FIRST,
                Transform::IDENTITY,
            )]),
            vacant: Vec::new(),
            particles: Particles::default(),

            changed: Changed::default(),
            overlay: Overlay::default(),
            fragments: 0,
            least_limit: 1_000_000,
            limit_per_fragment: 16,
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
    /// that the trees have. The default is the larger of a million and 16 each.
    ///
    /// After a million cuts, a frame is refused at once if a sample of the scene needs more than
    /// twice its share, and four more fragments for each polygon. Otherwise the rest are counted
    /// before any more are kept, unless the last frame had at least half as many.
    pub fn set_fragment_limit(&mut self, least: usize, per_fragment: usize) {
        (self.least_limit, self.limit_per_fragment) = (least, per_fragment);
    }

    /// Refuses, from now on, chains of more than `limit` nested objects. The default is 1,024.
    pub fn set_depth_limit(&mut self, limit: usize) {
        self.depth_limit = limit;
    }

    /// Puts everything in order for a view.
    ///
    /// Only what has changed is merged again. A change of view merges nothing, bar a very thin
    /// object with segments or points that comes to be seen edge-on.
    ///
    /// Buffers are kept, so a scene that has seen its busiest frame allocates no more, though rayon's
    /// queue takes a block for about every 60 calls from outside its pool, and a frame of over a
    /// million cuts takes a [sample](Self::set_fragment_limit).
    ///
    /// # Errors
    /// [`Error::FragmentLimit`]. The scene's contents are unchanged, and can be edited and tried again.
    pub fn frame(&mut self, view: View) -> Result<Frame<'_>, Error> {
        let _span = tracing::debug_span!("frame").entered();
        for (body, id) in self.bodies.0.iter_mut().zip(0..) {
            if body.is_loose != body.is_collapsed_in(&view) {
                body.is_loose = !body.is_loose;
                self.changed.add(BodyId(id));
            }
        }
        let (bodies, changed, fragments) = (&self.bodies, &self.changed, self.fragments);
        let limit = self
            .least_limit
            .max(fragments.saturating_mul(self.limit_per_fragment));
        let input = Input {
            bodies,
            changed,
            view,
            fragments,
            limit: limit.min(fragments + MAX_FRAGMENTS),
        };
        self.overlay
            .update(&input, &mut self.orders, &mut self.particles)?;
        self.changed.clear();
        Ok(Frame::new(self, view))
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
