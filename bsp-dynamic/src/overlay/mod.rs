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
mod nearby;
mod side;
mod slab;
mod store;
mod summary;
mod top;

use std::cmp::Ordering;

use bsp_geom::View;
use bsp_geom::glam::DVec3;
use bsp_tree::Order;

use crate::body::{Bodies, Body, Changed};
use crate::particle::Particles;
use crate::{Error, Owner, threads};
use budget::Budget;
use emit::Scenery;
pub(crate) use emit::{CellRun, Loose, Origin, Output};
pub(crate) use lane::Drawn;
use lane::{LANES, Lane, MergedCell};
pub(crate) use locate::Address;
use locate::Entry;
pub(crate) use store::Store;
use summary::Summary;
pub(crate) use top::CellId;
use top::{Link, Top, Update};

/// Particles that one thread locates at a time.
const PARTICLE_GRAIN: usize = 512;
/// A frame that touches fewer fragments than this is over before other threads could help.
const WORTH_THREADS: usize = 16_384;

/// What a frame is made from.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) changed: &'a Changed,
    pub(crate) view: View,
    /// The fragments of all the trees, and the most that the frame may have.
    pub(crate) fragments: usize,
    pub(crate) limit: usize,
}

impl Input<'_> {
    fn is_worth_threads(&self, has_moved: bool, particles: &Particles) -> bool {
        let changed = self
            .changed
            .list()
            .iter()
            .map(|&id| self.bodies[id].tree.root().len());
        let touched = if has_moved {
            self.fragments
        } else {
            changed.sum()
        };
        touched + 16 * particles.slots.len() >= WORTH_THREADS
    }

    /// Orders each body for the view as seen from its own space.
    fn sort(&self, orders: &mut [Order], in_parallel: bool) {
        let grain = if in_parallel {
            orders.len().div_ceil(32)
        } else {
            orders.len()
        };
        threads::for_each(orders, grain, |index, order| {
            let body = &self.bodies.0[index];
            if body.pose.shown {
                order.update(body.view_inside(&self.view));
            }
        });
    }
}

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
    /// The cuts made since the last fresh start.
    cuts: usize,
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

    /// Brings the overlay and the bodies' orders up to date, redoing only what has changed.
    pub(crate) fn update(
        &mut self,
        input: &Input<'_>,
        orders: &mut [Order],
        particles: &mut Particles,
    ) -> Result<(), Error> {
        let mut proven = self.cuts;
        loop {
            let is_fresh = self.top.is_due_for_rebuild(input.bodies, input.changed);
            let earlier_cuts = if is_fresh { 0 } else { self.cuts };
            let fragments = input.fragments + earlier_cuts;
            let budget = Budget::new(input.bodies, fragments, proven, input.limit);
            let result = self.update_within(&budget, input, orders, particles);
            self.cuts = budget.fragments() - input.fragments;
            self.work.cuts = self.cuts - earlier_cuts;
            match result {
                Ok(()) if !budget.is_only_counting() => return Ok(()),
                Ok(()) => proven = self.cuts,
                Err(_) => {}
            }
            // Also gives back the memory that reaching the limit took.
            *self = Self {
                frame: self.frame,
                ..Self::default()
            };
            // The caller has not seen what changed in them.
            orders.iter_mut().for_each(Order::reset);
            // Earlier cuts may be outdated, so only a fresh start can tell that there are too many.
            if result.is_err() && is_fresh {
                return result;
            }
        }
    }

    fn update_within(
        &mut self,
        budget: &Budget,
        input: &Input<'_>,
        orders: &mut [Order],
        particles: &mut Particles,
    ) -> Result<(), Error> {
        self.frame += 1;
        self.work = Work::default();
        let has_moved = self.view.replace(input.view) != Some(input.view);
        let in_parallel = input.is_worth_threads(has_moved, particles);
        threads::enter(in_parallel, || {
            let sort = || input.sort(orders, in_parallel);
            threads::join(in_parallel, || self.part_into_cells(input, budget), sort)?;
            if has_moved || !input.changed.list().is_empty() || particles.have_changed {
                self.draw(input, orders, particles, budget, has_moved, in_parallel)?;
            }
            Ok(())
        })
    }

    fn part_into_cells(&mut self, input: &Input<'_>, budget: &Budget) -> Result<(), Error> {
        let Input {
            bodies, changed, ..
        } = *input;
        let _span = tracing::debug_span!("partition", changed = changed.list().len()).entered();
        let update = Update {
            bodies,
            changed,
            budget,
            frame: self.frame,
        };
        if !changed.list().is_empty() || self.top.is_due_for_rebuild(bodies, changed) {
            self.top.summary = Summary::of(bodies);
        }
        let is_object = |body: &&Body| body.pose.shown && body.owner != Owner::Static;
        self.work.reinserted =
            if self.top.is_due_for_rebuild(bodies, changed) || !self.top.reinsert(update)? {
                self.lanes.iter_mut().for_each(|lane| lane.cells.clear());
                self.top.rebuild(update)?;
                bodies.0.iter().filter(is_object).count()
            } else {
                changed
                    .list()
                    .iter()
                    .map(|&id| &bodies[id])
                    .filter(is_object)
                    .count()
            };
        Ok(())
    }

    /// Merges and draws the cells that need it.
    fn draw(
        &mut self,
        input: &Input<'_>,
        orders: &[Order],
        particles: &mut Particles,
        budget: &Budget,
        has_moved: bool,
        in_parallel: bool,
    ) -> Result<(), Error> {
        let _span = tracing::debug_span!("merge and draw").entered();
        let Input { bodies, view, .. } = *input;
        let (top, frame, grain) = (&self.top, self.frame, if in_parallel { 1 } else { LANES });
        // With no particles to place in between, a lane is drawn while it is still in cache.
        let has_particles = !particles.slots.is_empty() || particles.have_changed;
        let scenery = Scenery {
            bodies,
            orders,
            view,
            entries: &[],
            particles: (&[], &[]),
        };
        threads::for_each(&mut self.lanes[..], grain, |index, lane| {
            lane.merged = lane.merge(index, top, bodies, budget, frame);
            if !has_particles && lane.merged.is_ok() && !budget.is_only_counting() {
                lane.emit(index, top, &scenery, has_moved);
            }
        });
        self.work.merged_cells = self
            .lanes
            .iter()
            .map(|lane| lane.merged.clone())
            .sum::<Result<_, _>>()?;
        if budget.is_only_counting() {
            return Ok(());
        }
        if has_particles {
            let is_stirred = has_moved || !input.changed.list().is_empty();
            self.place_particles(&view, is_stirred, bodies, orders, particles);
            let scenery = Scenery {
                entries: &self.entries,
                particles: particles.slots.as_slices(),
                ..scenery
            };
            threads::for_each(&mut self.lanes[..], grain, |index, lane| {
                lane.emit(index, &self.top, &scenery, has_moved)
            });
        }
        self.top
            .order_cells(&view, &mut self.pending, &mut self.sequence);
        Ok(())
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
        is_stirred: bool,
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
                !(address.is_tied && is_stirred)
                    && self
                        .find(address.cell)
                        .is_some_and(|cell| cell.merged_in <= address.found_in)
            };
            if !particle.address.as_ref().is_some_and(holds) {
                let found = self.locate(particle.position, particle.tolerance(), view, bodies);
                let left = particle.address.map(|address| address.cell);
                particle.address = Some(Address { left, ..found });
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
                address.left.into_iter().for_each(|cell| self.redraw(cell));
            }
            self.entries
                .push(address.entry(index, particle.position, view, orders));
        }
        self.entries.sort_unstable_by(|a, b| {
            let rank = |entry: &Entry| slots[entry.particle as usize].rank;
            // Each coordinate moves one way along a ray, even by too little to change a depth.
            let finer_depth = |entry: &Entry| {
                let point = slots[entry.particle as usize].position;
                let ray = view.ray_direction(point);
                DVec3::select(ray.cmpeq(DVec3::ZERO), DVec3::ZERO, point * ray.signum()).to_array()
            };
            let by_place = (a.cell, a.site, a.position).cmp(&(b.cell, b.site, b.position));
            by_place
                .then(b.depth.total_cmp(&a.depth))
                .then_with(|| {
                    finer_depth(b)
                        .partial_cmp(&finer_depth(a))
                        .unwrap_or(Ordering::Equal)
                })
                .then_with(|| rank(a).cmp(&rank(b)))
        });
    }
}
