//! Bringing a scene up to date for a frame.

use bsp_geom::View;
use bsp_tree::internals::join;

use super::state::Scene;
use crate::error::Error;
use crate::overlay::Input;
use crate::storage::Buffers;
use crate::viewer::{Contents, Viewer};

/// A frame that touches fewer fragments than this is over before other threads could help.
const WORTH_THREADS: usize = 8192;
/// Following the eye costs about one in this many of what merging and drawing does.
const FOLLOWING_SHARE: usize = 32;
/// The buffers for fewer fragments than this are not worth giving back.
const WORTH_SHRINKING: usize = 4096;

impl Scene {
    /// Orders what has deformed, merges what has changed, and brings a viewer up to date: the one given, or else its own.
    pub(crate) fn update(&mut self, viewer: Option<&mut Viewer>, view: View) -> Result<(), Error> {
        let _span = tracing::debug_span!("frame").entered();
        self.order_deformed(view)?;
        let mut own = std::mem::take(&mut self.viewer);
        let viewer = viewer.unwrap_or(&mut own);
        let changed = (self.changed.list().iter()).filter_map(|&id| self.bodies.get(id));
        let touched = changed.map(|body| body.tree.root().len()).sum::<usize>()
            + self.fragments / FOLLOWING_SHARE
            + 8 * self.particles.slots.len();
        let in_parallel = touched >= WORTH_THREADS;
        let work = || {
            self.merge(in_parallel)?;
            viewer.update(
                &Contents {
                    in_parallel,
                    ..self.contents()
                },
                view,
                self.splicer,
            );
            self.pool.end_frame();
            Ok(())
        };
        // On one of the pool's threads, its loops start without a hand-over.
        let (outcome, ()) = join(in_parallel, work, || {});
        self.viewer = own;
        outcome
    }

    fn merge(&mut self, in_parallel: bool) -> Result<(), Error> {
        let is_busy = 2 * self.changed.list().len() >= self.handles.len().max(1);
        let input = Input {
            is_busy: std::mem::replace(&mut self.was_busy, is_busy) && is_busy,
            bodies: &self.bodies,
            changed: &self.changed,
            fragments: self.fragments,
            limit: self.limit.for_count(self.fragments),
            in_parallel,
        };
        self.overlay.update(&input, &mut self.pool)?;
        self.changed.truncate(0);

        let size = self.overlay.fragments + self.particles.slots.len();
        self.peak = self.peak.max(size);
        if 2 * size + WORTH_SHRINKING < self.peak {
            (self.peak, self.shrunk) = (size, self.pool.now());
            let blocks = (self.bodies.iter_mut().map(|body| &mut body.block))
                .chain(
                    self.particles
                        .slots
                        .values_mut()
                        .map(|particle| &mut particle.block),
                )
                .chain(self.overlay.regions_mut().map(|region| &mut region.block));
            self.pool.compact(blocks);
            (self.overlay.regions_mut())
                .for_each(|region| region.cell.first_vertex = region.block.start);
            self.buffers(&mut Buffers::new(true));
        }
        Ok(())
    }
}
