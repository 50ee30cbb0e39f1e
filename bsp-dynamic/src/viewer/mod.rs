//! What one camera keeps from frame to frame: its index buffer, and what it takes to patch that.
//!
//! The overlay's leaves are put in order, and each has one range of the buffer. A leaf that has been
//! merged anew is [`draw`]n. Any other is kept, or [`follow`]s the eye by swaps in place. Particles are
//! then [`locate`]d, and spliced in.

mod contents;
mod draw;
mod follow;
mod leaves;
mod locate;
mod particle_ray;
mod splice;

use std::fmt;
use std::ops::Range;

use bsp_geom::View;
use bsp_geom::internals::SharedSort;

use crate::handle::SceneId;
use crate::overlay::walk::Merged;
use crate::pool::{Block, Clock};
use crate::storage::Buffers;
pub(crate) use contents::Contents;
use leaves::Leaves;
use splice::Splice;
pub(crate) use splice::{Entry, Splicer};

/// Changed ranges that are closer than this are uploaded quicker as one.
const NEAR: usize = 32;

/// One camera's order of a scene. Give each further camera its own, through
/// [`Scene::frame_for`](crate::Scene::frame_for), so that each is told what has changed since *its*
/// last frame.
///
/// A new one, or one that last saw another scene, finds that everything has changed.
///
/// ```
/// # use bsp_dynamic::geom::shapes;
/// # use bsp_dynamic::{Scene, Tree, View, Viewer};
/// # let cube = shapes::cuboid([1.0; 3]);
/// let mut scene = Scene::new(Tree::from_triangles(&cube.positions, &cube.indices)?);
/// let (ahead, behind) = (View::eye([0.0, 0.0, 5.0])?, View::eye([0.0, 0.0, -5.0])?);
/// let mut mirror = Viewer::default();
/// scene.frame(ahead)?;
/// assert!(!scene.frame_for(&mut mirror, behind)?.changed_indices().is_empty());
/// assert!(scene.frame(ahead)?.changed_indices().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Viewer {
    /// The scene, frame and view that it last saw.
    last: Option<(u64, Clock, View)>,
    /// The frame before that.
    pub(crate) since: Clock,
    leaves: Leaves,
    splice: Splice,
    pub(crate) changed_indices: Vec<Range<usize>>,
    pub(crate) changed_vertices: Vec<Range<usize>>,
}

impl Viewer {
    pub(crate) fn indices(&self) -> &[u32] {
        self.splice.indices().unwrap_or(&self.leaves.indices)
    }

    /// The particles, far to near.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.splice.entries
    }

    pub(crate) fn located_particles(&self) -> usize {
        self.splice.located
    }

    /// The frame and view that it last saw of a scene.
    pub(crate) fn last_of(&self, scene: &SceneId) -> Option<(Clock, View)> {
        let (id, clock, view) = self.last?;
        (id == scene.number()).then_some((clock, view))
    }

    pub(crate) fn update(&mut self, contents: &Contents<'_>, view: View, splicer: Option<Splicer>) {
        let _span = tracing::debug_span!("draw").entered();
        let last = self
            .last_of(contents.scene)
            .filter(|&(seen, _)| seen >= contents.pool.compacted);
        if last.is_none() {
            *self = Self::default();
        }
        self.last = Some((contents.scene.number(), contents.pool.now(), view));
        self.since = last.map_or(Clock::default(), |(seen, _)| seen);
        self.changed_indices.clear();
        let has_changed = (self.leaves).update(contents, (view, last), &mut self.changed_indices);
        if let Some(Splicer(update)) = splicer {
            let (leaves, changed) = ((&self.leaves, has_changed), &mut self.changed_indices);
            update(&mut self.splice, contents, (view, last), leaves, changed);
        }
        join_ranges(&mut self.changed_indices);

        self.changed_vertices.clear();
        if contents.pool.last_written > self.since {
            let Merged { overlay, bodies } = contents.merged;
            let blocks = (bodies.iter().map(|body| &body.block))
                .chain(
                    contents
                        .particles
                        .slots
                        .values()
                        .map(|particle| &particle.block),
                )
                .chain(overlay.regions().map(|region| &region.block));
            let written = blocks
                .filter(|block| block.written > self.since)
                .map(Block::range);
            self.changed_vertices
                .extend(written.filter(|range| !range.is_empty()));
            self.changed_vertices
                .shared_sort_by_key(|range| range.start);
            join_ranges(&mut self.changed_vertices);
        }
        if contents.shrunk > self.since {
            self.buffers(&mut Buffers::new(true));
        }
    }

    pub(crate) fn buffers(&mut self, buffers: &mut Buffers) {
        self.leaves.buffers(buffers);
        self.splice.buffers(buffers);
        buffers
            .add(&mut self.changed_indices)
            .add(&mut self.changed_vertices);
    }
}

/// Joins ranges that overlap or nearly touch. They are sorted by their starts.
fn join_ranges(ranges: &mut Vec<Range<usize>>) {
    ranges.dedup_by(|next, kept| {
        let is_near = next.start <= kept.end + NEAR;
        if is_near {
            kept.end = kept.end.max(next.end);
        }
        is_near
    });
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.last.map(|(.., view)| view);
        f.debug_struct("Viewer")
            .field("view", &view)
            .finish_non_exhaustive()
    }
}
