//! The scratch structure that merges a scene's trees, and leaves them untouched.
//!
//! The [`top`] parts the scene into cells. Each cell's items are [`merge`]d by more planes, which
//! [`clip`] what they cross, until each item is alone. None of this depends on the view, so it is
//! kept wherever nothing has moved. Particles are [`locate`]d in it, and a walk then [`emit`]s runs.

mod audit;
mod blade;
mod budget;
mod choose;
mod clip;
mod cluster;
mod divide;
mod emit;
mod lane;
mod locate;
mod merge;
mod store;
mod top;

use bsp_geom::{Tolerance, View};
use bsp_tree::Order;

use crate::body::{Bodies, Body, BodyId, Changed};
use crate::particle::Particles;
use crate::{Error, threads};
use budget::Budget;
use emit::Scenery;
pub(crate) use emit::{CellRun, Loose, Origin, Output};
pub(crate) use lane::Drawn;
use lane::{LANES, Lane, MergedCell};
pub(crate) use locate::Address;
use locate::Entry;
pub(crate) use store::Store;
pub(crate) use top::CellId;
use top::{Link, Top, Update};

/// Particles that one thread locates at a time.
const PARTICLE_GRAIN: usize = 512;

/// What a frame had to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) reinserted: usize,
    pub(crate) merged_cells: usize,
    pub(crate) cuts: usize,
    pub(crate) located: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    top: Top,
    lanes: Box<[Lane; LANES]>,
    /// Counts from one.
    frame: u64,
    /// The view that the cells were last drawn for.
    view: Option<View>,
    /// Covers the tolerance of every body, in the world.
    widest: Tolerance,
    entries: Vec<Entry>,
    pending: Vec<Link>,
    /// From far to near.
    sequence: Vec<CellId>,
    pub(crate) work: Work,
}

impl Overlay {
    fn cell<'a>(&'a self, cell: CellId, bodies: &'a Bodies) -> (&'a MergedCell, Store<'a>) {
        let (lane, index) = cell.split();
        (
            &self.lanes[lane].cells[index],
            self.lanes[lane].store(bodies, &self.top),
        )
    }

    /// What each cell draws, from far to near.
    pub(crate) fn drawn_cells<'a>(
        &'a self,
        bodies: &'a Bodies,
    ) -> impl Iterator<Item = (&'a Drawn, &'a Output, Store<'a>)> + Clone {
        self.sequence.iter().map(move |&cell| {
            let (merged, store) = self.cell(cell, bodies);
            (&merged.drawn, &self.lanes[cell.split().0].output, store)
        })
    }

    pub(crate) fn view(&self) -> Option<View> {
        self.view
    }

    /// Brings the merge up to date, given that the scene has this many fragments uncut.
    pub(crate) fn merge(
        &mut self,
        bodies: &Bodies,
        changed: &Changed,
        fragments: usize,
        limit: usize,
        in_parallel: bool,
    ) -> Result<(), Error> {
        let _span = tracing::debug_span!("merge", changed = changed.list().len()).entered();
        self.frame += 1;
        self.work = Work::default();
        if changed.list().is_empty() && self.view.is_some() {
            return Ok(());
        }
        let budget = Budget::new(fragments, limit);
        let result = self.try_merge(
            Update {
                bodies,
                changed,
                budget: &budget,
                frame: self.frame,
            },
            in_parallel,
        );
        self.work.cuts = budget.fragments() - fragments;
        if result.is_err() {
            // Also gives back the memory that reaching the limit took.
            *self = Self {
                frame: self.frame,
                ..Self::default()
            };
        }
        result
    }

    fn try_merge(&mut self, update: Update<'_>, in_parallel: bool) -> Result<(), Error> {
        let Update {
            bodies,
            changed,
            budget,
            frame,
        } = update;
        self.work.reinserted = changed
            .list()
            .iter()
            .filter(|&&id| bodies[id].pose.shown && id != BodyId::STATIC)
            .count();
        if self.top.is_due_for_rebuild(bodies, changed) || !self.top.reinsert(update)? {
            self.lanes.iter_mut().for_each(|lane| lane.cells.clear());
            self.top.rebuild(update)?;
            self.widest = Tolerance::default();
            self.work.reinserted = bodies
                .iter()
                .skip(1)
                .filter(|(_, body)| body.pose.shown)
                .count();
            bodies.iter().for_each(|(_, body)| self.widen(body));
        } else {
            changed
                .list()
                .iter()
                .for_each(|&id| self.widen(&bodies[id]));
        }
        let top = &self.top;
        threads::for_each(
            &mut self.lanes[..],
            if in_parallel { 1 } else { LANES },
            |index, lane| {
                lane.merged = lane.merge(index, top, bodies, budget, frame);
            },
        );
        self.work.merged_cells = self
            .lanes
            .iter()
            .map(|lane| lane.merged.clone())
            .sum::<Result<_, _>>()?;
        Ok(())
    }

    fn widen(&mut self, body: &Body) {
        if body.pose.shown {
            self.widest = self.widest.max(body.pose.widest_in_world);
        }
    }

    /// Draws what has changed. The merge and the orders must be up to date.
    pub(crate) fn draw(
        &mut self,
        view: View,
        bodies: &Bodies,
        orders: &[Order],
        particles: &mut Particles,
        in_parallel: bool,
    ) {
        let _span = tracing::debug_span!("draw").entered();
        let moved = self.view.replace(view) != Some(view);
        if moved || self.work.merged_cells > 0 || particles.have_changed {
            self.place_particles(&view, moved, bodies, orders, particles);
            let scenery = Scenery {
                bodies,
                orders,
                view,
                entries: &self.entries,
                particles: particles.slots.as_slices(),
            };
            let top = &self.top;
            threads::for_each(
                &mut self.lanes[..],
                if in_parallel { 1 } else { LANES },
                |index, lane| lane.emit(index, top, &scenery, moved),
            );
            self.top
                .order_cells(&view, &mut self.pending, &mut self.sequence);
        }
    }

    fn find(&self, cell: CellId) -> Option<&MergedCell> {
        self.lanes[cell.split().0].cells.get(cell.split().1)
    }

    fn redraw(&mut self, cell: CellId) {
        if let Some(cell) = self.lanes[cell.split().0].cells.get_mut(cell.split().1) {
            cell.is_drawn = false;
        }
    }

    fn place_particles(
        &mut self,
        view: &View,
        moved: bool,
        bodies: &Bodies,
        orders: &[Order],
        particles: &mut Particles,
    ) {
        if std::mem::take(&mut particles.have_changed) {
            particles
                .vacated
                .drain(..)
                .for_each(|cell| self.redraw(cell));
        }
        let slots = particles.slots.as_mut_slices().1;
        threads::for_each(slots, PARTICLE_GRAIN, |_, particle| {
            let holds = |address: &Address| {
                !(address.is_tied && moved)
                    && self
                        .find(address.cell)
                        .is_some_and(|cell| cell.merged_in <= address.found_in)
            };
            if !particle.address.as_ref().is_some_and(holds) {
                particle.address =
                    Some(self.locate(particle.position, particle.tolerance(), view, bodies));
            }
        });
        self.entries.clear();
        for (particle, index) in slots.iter().zip(0..) {
            let Some(address) = &particle.address else {
                continue;
            };
            if address.found_in == self.frame {
                self.work.located += 1;
                self.redraw(address.cell);
            }
            self.entries
                .push(address.entry(index, particle.position, view, orders));
        }
        self.entries.sort_unstable_by(|a, b| {
            let rank = |entry: &Entry| slots[entry.particle as usize].rank;
            let by_place = (a.cell, a.site, a.position).cmp(&(b.cell, b.site, b.position));
            by_place
                .then(b.depth.total_cmp(&a.depth))
                .then_with(|| rank(a).cmp(&rank(b)))
        });
    }
}
