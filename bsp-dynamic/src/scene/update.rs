//! Bringing a scene up to date for a frame.

use std::mem;

use bsp_geom::View;
use bsp_tree::internals::join;

use super::state::Scene;
use crate::error::Error;
use crate::overlay::{CutCount, MergeInput, TooLarge};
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
/// A scene starts as about this many leaves, unless that makes them smaller than this.
const LEAVES: usize = 16;
const LEAST_LEAF: usize = 768;
/// While most bodies change no leaf is kept, so leaves only share the work among threads, and each level costs a copy.
const LEAVES_IF_MOST_CHANGE: usize = 8;
/// A cut takes at least this much memory, so a frame with too many is refused before it has made them all.
const LEAST_BYTES_PER_CUT: usize = 128;

impl Scene {
    /// Orders what has deformed, merges what has changed, and brings a viewer up to date: the one given, or else its own.
    pub(crate) fn update(&mut self, viewer: Option<&mut Viewer>, view: View) -> Result<(), Error> {
        let _span = tracing::debug_span!("frame").entered();
        let outcome = self.try_update(viewer, view);
        if outcome.is_err() {
            self.start_over();
        }
        outcome
    }

    fn try_update(&mut self, mut viewer: Option<&mut Viewer>, view: View) -> Result<(), Error> {
        self.order_deformed(view)?;
        let changed = (self.changed.list().iter()).filter_map(|&id| self.bodies.get(id));
        let units = changed.map(|body| body.tree.root().len()).sum::<usize>()
            + self.fragments / FOLLOWED_PER_UNIT
            + UNITS_PER_PARTICLE * self.particles.slots.len();
        let in_parallel = units >= WORTH_THREADS || !self.overlay.is_finished();
        let work = || {
            loop {
                let outcome = (self.merge(in_parallel))
                    .and_then(|()| self.draw(viewer.as_deref_mut(), view, in_parallel));
                // Planes that were kept may cut more than new ones, and buffers may have spare room.
                if outcome.is_ok() || !self.overlay.has_history {
                    return outcome;
                }
                self.start_over();
            }
        };
        // This moves the work to one of rayon's threads, where its parallel loops start without a hand-over.
        join(in_parallel, work, || {}).0
    }

    /// Brings the overlay up to date. It starts over if half of the scene has gone, to give back memory.
    fn merge(&mut self, in_parallel: bool) -> Result<(), Error> {
        let (limit, over_limit) = self.fragment_limit(self.fragments);
        let most_change = 2 * self.changed.list().len() > self.handles.len().max(2);
        let leaves = match self.overlay.root() {
            Some(_) if most_change => LEAVES_IF_MOST_CHANGE,
            _ => LEAVES,
        };
        let input = MergeInput {
            bodies: &self.bodies,
            changed: &self.changed,
            cuts: CutCount::up_to(limit.saturating_sub(self.fragments)),
            most_bytes: self.memory_limit,
            work_budget: self.work_budget.saturating_sub(self.deforming_work),
            leaf_size: (self.fragments / leaves).max(LEAST_LEAF),
            in_parallel,
        };
        match self.overlay.update(&input, &mut self.pool) {
            Ok(()) if self.overlay.fragments <= limit => self.changed.truncate(0),
            Ok(()) | Err(TooLarge::Cuts) => return Err(over_limit),
            Err(TooLarge::Memory) => return Err(Error::MemoryLimit(self.memory_limit)),
        }
        let size = self.overlay.fragments + self.particles.slots.len();
        if self.overlay.is_finished() && 2 * size + WORTH_SHRINKING < self.peak {
            self.start_over();
            return self.merge(in_parallel);
        }
        self.peak = self.peak.max(size);
        Ok(())
    }

    fn draw(
        &mut self,
        viewer: Option<&mut Viewer>,
        view: View,
        in_parallel: bool,
    ) -> Result<(), Error> {
        let mut own = mem::take(&mut self.viewer);
        (viewer.unwrap_or(&mut own)).update(self.contents(), view, in_parallel);
        self.viewer = own;
        self.pool.end_frame();
        if self.memory_limit < usize::MAX && self.memory() > self.memory_limit {
            return Err(Error::MemoryLimit(self.memory_limit));
        }
        Ok(())
    }

    /// The most fragments that `count` things may be cut into, and the error for more.
    pub(super) fn fragment_limit(&self, count: usize) -> (usize, Error) {
        let limit = self.limit.for_count(count);
        let in_memory = count.saturating_add(self.memory_limit / LEAST_BYTES_PER_CUT);
        if in_memory < limit {
            (in_memory, Error::MemoryLimit(self.memory_limit))
        } else {
            (limit, Error::FragmentLimit(limit))
        }
    }

    /// Drops all that earlier frames have left, and stores the vertices anew.
    pub(super) fn start_over(&mut self) {
        (self.overlay, self.viewer, self.peak) = Default::default();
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
