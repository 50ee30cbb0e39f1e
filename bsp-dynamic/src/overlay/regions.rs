//! Bringing the regions up to date, a level at a time, for as long as the work budget lasts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::mem;

use bsp_tree::internals::for_each;

use super::merge::{MergeInput, Merger, TooLarge};
use super::merged_tree::{MergedLink, MergedTree, RegionId};
use super::region::{ChildRegion, Lineage, Plan, Redo, Region};
use crate::body::BodyId;
use crate::memory::{Buffers, Spares, bytes_of};
use crate::pool::{FrameNumber, Pool};

/// The tasks of one round are shared among threads in about this many lots.
const LOTS: usize = 128;
/// Regions keep the room that they do not use while they hold less than this together, so that the frames
/// of a small scene allocate nothing.
const KEPT_BYTES: usize = 8 << 20;

/// What the last update had to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MergeStats {
    pub(crate) reinserted_objects: usize,
    pub(crate) merged_regions: usize,
    pub(crate) cuts: usize,
    pub(crate) work: usize,
}

/// A region that has been taken out of the overlay, so that a thread can work on it.
#[derive(Clone, Debug)]
struct RegionTask {
    id: RegionId,
    region: Box<Region>,
    plan: Plan,
    /// The work that it took.
    work: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// Holds every body that is in no container.
    root: ChildRegion,
    /// One is missing only while it is a task. Those that are vacant are empty leaves.
    regions: Vec<Option<Box<Region>>>,
    /// The least is used first, so that a scene in motion keeps to the same few regions, and their buffers.
    vacant: BinaryHeap<Reverse<u32>>,
    unfinished: BTreeSet<RegionId>,
    /// Leaves are most of the work, and are shared out best all at once, so they wait for the others.
    waiting: VecDeque<RegionTask>,
    waiting_leaves: VecDeque<RegionTask>,
    round: Vec<RegionTask>,
    /// Regions that have lost their parent, and are about to become vacant.
    released: Vec<RegionId>,
    /// Those that have become vacant in this update.
    vacated: Vec<RegionId>,
    mergers: Spares<Merger>,
    /// The fragments and the bytes of all regions but the tasks.
    pub(crate) fragments: usize,
    bytes: usize,
    /// The bytes of the root's items and of the mergers.
    other_bytes: usize,
    /// Whether it has taken in changes. A new overlay might then need fewer cuts, and less memory.
    pub(crate) has_history: bool,
    pub(crate) stats: MergeStats,
    pub(crate) last_merged: FrameNumber,
}

impl Overlay {
    /// The region of all space, once there has been an update.
    pub(crate) fn root(&self) -> Option<RegionId> {
        self.root.region
    }

    #[inline]
    pub(crate) fn region(&self, id: RegionId) -> &Region {
        (self.regions[id.0 as usize].as_ref()).expect("a parent is done before its children start")
    }

    pub(crate) fn merged_trees(&self) -> impl Iterator<Item = &MergedTree> {
        self.regions.iter().flatten().map(|region| &region.merged)
    }

    /// Whether a region has been merged anew or emptied after a frame.
    pub(crate) fn has_changed(&self, id: RegionId, since: FrameNumber) -> bool {
        self.region(id).merged.block.written > since
    }

    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// The bodies that have an item in an unfinished region, with repeats.
    pub(crate) fn unfinished_bodies(&self) -> impl Iterator<Item = BodyId> {
        let lists = (self.unfinished.iter()).flat_map(|&id| &self.region(id).merged.lists);
        lists.map(|list| list.body)
    }

    /// Merges again wherever a body has changed, then goes on with what is unfinished, and puts the new
    /// vertices in the pool. After an error, the overlay is half made and must be dropped.
    pub(crate) fn update(
        &mut self,
        input: &MergeInput<'_>,
        pool: &mut Pool,
    ) -> Result<(), TooLarge> {
        let _span = tracing::debug_span!("merge", changed = input.changed.list().len()).entered();
        self.stats = MergeStats::default();
        self.take_in_changes(input);
        // The first round is always run, so that every frame gets somewhere.
        while self.pick_round(input) {
            self.run_round(input, pool, |region, given, plan, merger| {
                region.update(given, plan, input, merger)
            })?;
            if self.stats.work >= input.work_budget {
                break;
            }
        }
        self.round.extend(self.waiting.drain(..));
        self.round.extend(self.waiting_leaves.drain(..));
        if !self.round.is_empty() {
            self.run_round(input, pool, |region, given, _, merger| {
                region.put_off(given, input, merger);
                Ok(())
            })?;
        }
        while let Some(id) = self.vacated.pop() {
            if self.bytes > KEPT_BYTES {
                let region = self.take(id);
                self.put_back(id, region, true);
            }
        }
        self.stats.cuts = input.cuts.spent();
        Ok(())
    }

    /// Gives the root the bodies that have changed, and a task if that makes a difference.
    fn take_in_changes(&mut self, input: &MergeInput<'_>) {
        let (changed, items) = (input.changed, &mut self.root.items);
        if changed.list().is_empty() {
            return;
        }
        let has_lost = items.remove(changed);
        let bodies = changed.list().iter().filter_map(|&id| input.bodies.get(id));
        for body in bodies.filter(|body| !body.pose.in_container) {
            items.batch.push_placed(body);
        }
        items.settle(input.bodies);
        let arrivals = items.arrivals();
        self.stats.reinserted_objects = arrivals.iter().filter(|it| !it.body.is_static()).count();
        self.root.redo = match self.root.region {
            None => Redo::Everything,
            Some(_) if has_lost || !arrivals.is_empty() => Redo::Changes,
            Some(_) => return,
        };
        self.has_history = self.root.region.is_some();
        let root = (self.root.region).unwrap_or_else(|| self.new_region(Lineage::default(), 0.0));
        self.root.region = Some(root);
        self.add_task(root, input);
    }

    /// Picks tasks that are expected to take half of the work that is left, and tells whether there are any.
    /// The choice depends on counts alone, so it is the same for any number of threads.
    fn pick_round(&mut self, input: &MergeInput<'_>) -> bool {
        let room = (input.work_budget.saturating_sub(self.stats.work) / 2).min(input.round_work());
        // Until all changes are through, a task may yet release an unfinished region.
        let resumes = self.waiting.is_empty() && self.waiting_leaves.is_empty();
        let mut expected = 0;
        while expected <= room {
            if resumes && let Some(&id) = self.unfinished.last() {
                self.add_task(id, input);
            }
            let leaf = || self.waiting_leaves.pop_front();
            let Some(task) = self.waiting.pop_front().or_else(leaf) else {
                break;
            };
            expected += task.plan.expected_work;
            self.round.push(task);
        }
        !self.round.is_empty()
    }

    fn run_round(
        &mut self,
        input: &MergeInput<'_>,
        pool: &mut Pool,
        run: impl Fn(&mut Region, &ChildRegion, Plan, &mut Merger) -> Result<(), TooLarge> + Sync,
    ) -> Result<(), TooLarge> {
        let mut round = mem::take(&mut self.round);
        let grain = round.len() / if input.in_parallel { LOTS } else { 1 } + 1;
        for_each(&mut round, grain, &|tasks| {
            self.mergers.with(|merger| {
                // The count of cuts remembers a failure, so each thread need only stop.
                _ = tasks.iter_mut().try_for_each(|task| {
                    input.cuts.spend(0)?;
                    let given = self.given_to(&task.region);
                    merger.start_task();
                    run(&mut task.region, given, task.plan, merger)?;
                    task.work = merger.work();
                    Ok::<(), TooLarge>(())
                });
            });
        });
        input.cuts.spend(0)?;
        (round.iter_mut()).for_each(|task| task.region.release_children(&mut self.released));
        self.retire_released(input, pool);
        (round.drain(..)).for_each(|task| self.finish(task, input, pool));
        (self.round, self.last_merged) = (round, pool.now());

        let scratch = self.mergers.iter_mut().map(|it| it.scratch.heap_bytes());
        self.other_bytes = scratch.sum::<usize>() + self.root.items.heap_bytes();
        // The mergers are left out, since their number depends on the threads.
        let fits = self.bytes + pool.heap_bytes() <= input.most_bytes;
        fits.then_some(()).ok_or(TooLarge::Memory)
    }

    fn given_to(&self, region: &Region) -> &ChildRegion {
        (region.lineage.parent).map_or(&self.root, |(id, child)| &self.region(id).children[child])
    }

    fn new_region(&mut self, lineage: Lineage, work_per_fragment: f32) -> RegionId {
        let Reverse(id) = self.vacant.pop().unwrap_or_else(|| {
            self.regions.push(Some(Box::default()));
            Reverse(self.regions.len() as u32 - 1)
        });
        let region = self.region_mut(RegionId(id));
        (region.lineage, region.work_per_fragment) = (lineage, work_per_fragment);
        RegionId(id)
    }

    fn region_mut(&mut self, id: RegionId) -> &mut Region {
        self.regions[id.0 as usize].as_mut().expect("it is no task")
    }

    /// Takes a region out of the overlay, and out of its totals.
    fn take(&mut self, id: RegionId) -> Box<Region> {
        let mut region = (self.regions[id.0 as usize].take()).expect("it is no task");
        self.fragments -= region.merged.fragments;
        self.bytes -= region.heap_bytes();
        if region.is_unfinished() {
            self.unfinished.remove(&id);
        }
        region
    }

    fn put_back(&mut self, id: RegionId, mut region: Box<Region>, gives_back_memory: bool) {
        if gives_back_memory {
            region.give_back_memory();
        }
        self.fragments += region.merged.fragments;
        self.bytes += region.heap_bytes();
        if region.is_unfinished() {
            self.unfinished.insert(id);
        }
        self.regions[id.0 as usize] = Some(region);
    }

    fn add_task(&mut self, id: RegionId, input: &MergeInput<'_>) {
        let mut region = self.take(id);
        let given = self.given_to(&region);
        let plan = region.plan(given, input);
        let queue = if plan.is_leaf {
            &mut self.waiting_leaves
        } else {
            &mut self.waiting
        };
        queue.push_back(RegionTask {
            id,
            region,
            plan,
            work: 0,
        });
    }

    /// Puts a region back, and makes tasks of the children that have something to do.
    fn finish(&mut self, mut task: RegionTask, input: &MergeInput<'_>, pool: &mut Pool) {
        let region = &mut *task.region;
        self.stats.work += task.work;
        self.stats.merged_regions += usize::from(region.merged.fragments > 0);
        region.merged.store_vertices(input.bodies, pool);
        let count = region.child_count;
        // Cuts make more fragments, but leave the same work to share among them.
        let divided = region.children[..count].iter().map(|it| it.items.fragments);
        let growth = divided.sum::<usize>() as f32 / self.given_to(region).items.fragments as f32;
        let work_per_fragment = region.work_per_fragment / growth.max(1.0);
        for (index, child) in region.children[..count].iter_mut().enumerate() {
            let lineage = Lineage {
                parent: Some((task.id, index)),
                depth: region.lineage.depth + 1,
            };
            // Most planes have nothing on them. An empty side still needs a region, for particles.
            if !child.is_coplanar || child.region.is_some() || child.items.len() > 0 {
                let new = || self.new_region(lineage, work_per_fragment);
                let id = *child.region.get_or_insert_with(new);
                region.merged.set_link(child.slot, MergedLink::Region(id));
            }
        }
        self.put_back(task.id, task.region, self.bytes > KEPT_BYTES);
        for index in 0..count {
            let child = &self.region(task.id).children[index];
            if let Some(id) = child.region.filter(|_| child.redo != Redo::Nothing) {
                self.add_task(id, input);
            }
        }
    }

    fn retire_released(&mut self, input: &MergeInput<'_>, pool: &mut Pool) {
        while let Some(id) = self.released.pop() {
            let mut region = self.take(id);
            region.retire(&mut self.released);
            region.merged.store_vertices(input.bodies, pool);
            self.put_back(id, region, false);
            self.vacant.push(Reverse(id.0));
            self.vacated.push(id);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let regions = bytes_of(&self.regions) + self.regions.len() * size_of::<Region>();
        self.bytes + self.other_bytes + regions
    }
}
