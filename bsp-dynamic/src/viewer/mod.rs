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

use crate::handle::{Rank, SceneId};
use crate::memory::bytes_of;
use crate::pool::FrameNumber;
pub(crate) use contents::SceneContents;
use contents::ViewerUpdate;
use leaves::Leaves;
use splice::{PlacedParticle, Splice};

/// Changed ranges that are closer than this are uploaded quicker as one.
const LEAST_GAP: usize = 32;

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
    last: Option<LastFrame>,
    /// The frame before the last, since which changes are reported.
    pub(crate) since: FrameNumber,
    leaves: Leaves,
    splice: Splice,
    pub(crate) changed_indices: Vec<Range<usize>>,
    pub(crate) changed_vertices: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(crate) struct LastFrame {
    scene: Rank,
    pub(crate) number: FrameNumber,
    pub(crate) view: View,
}

impl Viewer {
    pub(crate) fn indices(&self) -> &[u32] {
        self.splice.indices().unwrap_or(&self.leaves.indices)
    }

    /// The particles, far to near.
    pub(crate) fn particles(&self) -> &[PlacedParticle] {
        &self.splice.placed
    }

    pub(crate) fn located_particles(&self) -> usize {
        self.splice.located
    }

    pub(crate) fn last_frame_of(&self, scene: &SceneId) -> Option<LastFrame> {
        self.last.filter(|last| last.scene == scene.0)
    }

    pub(crate) fn update(&mut self, contents: SceneContents<'_>, view: View, in_parallel: bool) {
        let _span = tracing::debug_span!("draw").entered();
        let (scene, pool) = (contents.scene, contents.pool);
        let last = (self.last_frame_of(scene)).filter(|last| last.number >= pool.cleared);
        if last.is_none() {
            *self = Self::default();
        }
        self.last = Some(LastFrame {
            scene: scene.0,
            number: pool.now(),
            view,
        });
        self.since = last.map_or(FrameNumber::default(), |last| last.number);
        let update = ViewerUpdate {
            contents,
            view,
            last_view: last.map_or(view, |last| last.view),
            last_frame: self.since,
            in_parallel,
        };
        self.changed_indices.clear();
        if update.moves_bodies() {
            self.leaves.update(&update, &mut self.changed_indices);
        }
        (self.splice).update(&update, &self.leaves, &mut self.changed_indices);
        join_ranges(&mut self.changed_indices);

        self.changed_vertices.clear();
        if pool.last_written > self.since {
            let blocks = (contents.bodies_written(self.since).map(|it| &it.block))
                .chain(contents.particles.slots.values().map(|it| &it.block))
                .chain(contents.tree.overlay.merged_trees().map(|it| &it.block));
            let written = blocks.filter(|it| it.written > self.since && !it.range().is_empty());
            self.changed_vertices.extend(written.map(|it| it.range()));
            self.changed_vertices.sort_unstable_by_key(|it| it.start);
            join_ranges(&mut self.changed_vertices);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let ranges = bytes_of(&self.changed_indices) + bytes_of(&self.changed_vertices);
        self.leaves.heap_bytes() + self.splice.heap_bytes() + ranges
    }
}

/// Joins ranges that overlap or nearly touch. They are sorted by their starts.
fn join_ranges(ranges: &mut Vec<Range<usize>>) {
    ranges.dedup_by(|next, kept| {
        let is_near = next.start <= kept.end + LEAST_GAP;
        if is_near {
            kept.end = kept.end.max(next.end);
        }
        is_near
    });
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.last.map(|last| last.view);
        f.debug_struct("Viewer")
            .field("view", &view)
            .finish_non_exhaustive()
    }
}
