//! Bringing a scene up to date for a frame.

use std::mem;

use bsp_geom::View;
use bsp_tree::internals::join;

use super::state::Scene;
use crate::error::Error;
use crate::overlay::{CutBudget, MergeInput, Overlay};
use crate::pool::Block;
use crate::viewer::Viewer;

/// A frame that does less work than this is over before other threads could help. The unit is the work
/// of merging and drawing one fragment.
const WORTH_THREADS: usize = 8192;
/// One unit of work follows the eye for this many fragments, and placing a particle takes this many units.
const FOLLOWED_PER_UNIT: usize = 32;
const UNITS_PER_PARTICLE: usize = 8;
/// The buffers for fewer fragments than this are not worth giving back.
const WORTH_SHRINKING: usize = 4096;
/// Where most bodies change in every frame, no region is kept, so a few are enough to share among threads.
const LEAVES_IF_MOST_CHANGE: usize = 4;

impl Scene {
    /// Orders what has deformed, merges what has changed, and brings a viewer up to date: the one given, or else its own.
    pub(crate) fn update(&mut self, viewer: Option<&mut Viewer>, view: View) -> Result<(), Error> {
        let _span = tracing::debug_span!("frame").entered();
        self.order_deformed(view)?;
        let mut own = mem::take(&mut self.viewer);
        let viewer = viewer.unwrap_or(&mut own);
        let changed = (self.changed.list().iter()).filter_map(|&id| self.bodies.get(id));
        let units = changed.map(|body| body.tree.root().len()).sum::<usize>()
            + self.fragments / FOLLOWED_PER_UNIT
            + UNITS_PER_PARTICLE * self.particles.slots.len();
        let in_parallel = units >= WORTH_THREADS;
        let work = || {
            self.merge(in_parallel)?;
            viewer.update(self.contents(), view, in_parallel);
            self.pool.end_frame();
            Ok(())
        };
        // This moves the work to one of rayon's threads, where its parallel loops start without a hand-over.
        let (outcome, ()) = join(in_parallel, work, || {});
        self.viewer = own;
        outcome
    }

    /// Brings the overlay up to date. It starts over if that needs too many cuts, since planes that were
    /// kept may cut more than new ones, and if half of the scene has gone, to give back memory.
    fn merge(&mut self, in_parallel: bool) -> Result<(), Error> {
        let has_most_changed = 2 * self.changed.list().len() >= self.handles.len().max(1);
        let most_change =
            mem::replace(&mut self.had_most_changed, has_most_changed) && has_most_changed;
        let limit = self.limit.for_count(self.fragments);
        loop {
            let is_afresh = self.overlay.root().is_none();
            let input = MergeInput {
                bodies: &self.bodies,
                changed: &self.changed,
                budget: CutBudget::new(limit.saturating_sub(self.fragments)),
                changing_leaf_size: self.fragments / LEAVES_IF_MOST_CHANGE
                    * usize::from(most_change),
                in_parallel,
            };
            let fits = self.overlay.update(&input, &mut self.pool).is_ok()
                && self.overlay.fragments <= limit;
            let size = self.overlay.fragments + self.particles.slots.len();
            if fits && 2 * size + WORTH_SHRINKING >= self.peak {
                self.peak = self.peak.max(size);
                self.changed.truncate(0);
                return Ok(());
            }
            self.start_over();
            if is_afresh && !fits {
                return Err(Error::FragmentLimit(limit));
            }
        }
    }

    /// Drops all that earlier frames have left, and stores the vertices anew.
    pub(super) fn start_over(&mut self) {
        (self.overlay, self.peak) = (Overlay::default(), 0);
        self.pool.clear();
        for body in self.bodies.iter_mut() {
            body.block = Block::default();
            body.store_vertices(&mut self.pool);
            self.changed.add(body.id);
        }
        (self.particles.slots.values_mut()).for_each(|particle| particle.block = Block::default());
        self.store_all_particles();
    }
}
