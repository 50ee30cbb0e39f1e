//! Bringing all the regions up to date, a level at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use bsp_tree::internals::for_each;

use super::merge::{MergeInput, Merger, TooManyCuts};
use super::merged_tree::{MergedLink, MergedTree, RegionId};
use super::region::{ChildRegion, Redo, Region};
use crate::memory::{Spares, bytes_of};
use crate::pool::{FrameNumber, Pool};

/// The regions of one level are shared among threads in about this many lots.
const LOTS: usize = 128;

/// What the last update had to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MergeStats {
    pub(crate) reinserted_objects: usize,
    pub(crate) merged_regions: usize,
    pub(crate) cuts: usize,
}

/// A region that has been taken out of the overlay, so that a thread can work on it.
#[derive(Clone, Debug)]
struct RegionTask {
    id: RegionId,
    region: Box<Region>,
    /// Its parent, and which child of that it is, unless it is the root.
    parent: Option<(RegionId, usize)>,
    depth: u8,
    is_leaf: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// Holds every body that is in no container.
    root: ChildRegion,
    /// One is missing only while it is a task. Those that are vacant are empty leaves.
    regions: Vec<Option<Box<Region>>>,
    /// The least is used first, so that a scene in motion keeps to the same few regions, and their buffers.
    vacant: BinaryHeap<Reverse<u32>>,
    waiting: Vec<RegionTask>,
    running: Vec<RegionTask>,
    /// Regions that have lost their parent, and are about to become vacant.
    released: Vec<RegionId>,
    mergers: Spares<Merger>,
    /// Those of all regions.
    pub(crate) fragments: usize,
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

    /// Merges again wherever a body has changed, and puts the new vertices in the pool. After an error, the
    /// overlay is half made and must be dropped.
    pub(crate) fn update(
        &mut self,
        input: &MergeInput<'_>,
        pool: &mut Pool,
    ) -> Result<(), TooManyCuts> {
        let (changed, batch) = (input.changed, &mut self.root.batch);
        let _span = tracing::debug_span!("merge", changed = changed.list().len()).entered();
        let has_lost = !changed.list().is_empty() && batch.remove(|body| changed.contains(body));
        let kept = batch.items.len();
        let bodies = changed.list().iter().filter_map(|&id| input.bodies.get(id));
        (bodies.filter(|body| !body.pose.in_container)).for_each(|body| batch.push_placed(body));
        let arrivals = &batch.items[kept..];
        self.stats = MergeStats::default();
        self.stats.reinserted_objects = arrivals.iter().filter(|it| !it.body.is_static()).count();
        self.root.redo = match self.root.region {
            None => Redo::Everything,
            Some(_) if has_lost || !arrivals.is_empty() => Redo::Changes,
            Some(_) => return Ok(()),
        };
        let root = self.root.region.unwrap_or_else(|| self.vacant_region());
        self.root.region = Some(root);
        self.add_task(root, None, 0, self.root.is_leaf(0, input));

        let mut tasks = mem::take(&mut self.running);
        while !self.waiting.is_empty() {
            // Leaves are most of the work, and are shared out best all at once, so they wait until last.
            tasks.extend(self.waiting.extract_if(.., |task| !task.is_leaf));
            if tasks.is_empty() {
                tasks.append(&mut self.waiting);
            }
            self.run(&mut tasks, input)?;
            (tasks.iter_mut()).for_each(|task| task.region.release_children(&mut self.released));
            self.retire_released(pool);
            (tasks.drain(..)).for_each(|task| self.finish(task, input, pool));
        }
        (self.running, self.last_merged) = (tasks, pool.now());
        self.stats.cuts = input.budget.spent();
        Ok(())
    }

    fn vacant_region(&mut self) -> RegionId {
        let Reverse(id) = self.vacant.pop().unwrap_or_else(|| {
            self.regions.push(Some(Box::default()));
            Reverse(self.regions.len() as u32 - 1)
        });
        RegionId(id)
    }

    fn add_task(
        &mut self,
        id: RegionId,
        parent: Option<(RegionId, usize)>,
        depth: u8,
        is_leaf: bool,
    ) {
        let region = self.regions[id.0 as usize]
            .take()
            .expect("it has one parent");
        self.fragments -= region.merged.fragments;
        self.waiting.push(RegionTask {
            id,
            region,
            parent,
            depth,
            is_leaf,
        });
    }

    fn run(&self, tasks: &mut [RegionTask], input: &MergeInput<'_>) -> Result<(), TooManyCuts> {
        let lots = if input.in_parallel { LOTS } else { 1 };
        for_each(tasks, tasks.len() / lots + 1, &|tasks| {
            self.mergers.with(|merger| {
                // The budget remembers a failure, so each thread need only stop.
                _ = tasks.iter_mut().try_for_each(|task| {
                    let given = (task.parent)
                        .map_or(&self.root, |(id, child)| &self.region(id).children[child]);
                    input.budget.spend(0)?;
                    task.region.update(given, task.is_leaf, input, merger)
                });
            });
        });
        input.budget.spend(0)
    }

    /// Puts a region back, and makes tasks of the children that have something to do.
    fn finish(&mut self, task: RegionTask, input: &MergeInput<'_>, pool: &mut Pool) {
        let (mut region, depth) = (task.region, task.depth + 1);
        for (index, child) in region.children[..region.child_count].iter_mut().enumerate() {
            let id = *child.region.get_or_insert_with(|| self.vacant_region());
            region.merged.set_link(child.slot, MergedLink::Region(id));
            if child.redo != Redo::Nothing {
                self.add_task(
                    id,
                    Some((task.id, index)),
                    depth,
                    child.is_leaf(depth, input),
                );
            }
        }
        region.merged.store_vertices(pool);
        self.fragments += region.merged.fragments;
        self.stats.merged_regions += usize::from(region.merged.fragments > 0);
        self.regions[task.id.0 as usize] = Some(region);
    }

    fn retire_released(&mut self, pool: &mut Pool) {
        while let Some(id) = self.released.pop() {
            let region = self.regions[id.0 as usize].as_mut().expect("it is no task");
            self.fragments -= region.merged.fragments;
            region.retire(&mut self.released);
            region.merged.store_vertices(pool);
            self.vacant.push(Reverse(id.0));
        }
    }

    pub(crate) fn heap_bytes(&mut self) -> usize {
        let scratch = self.mergers.iter_mut().map(|it| it.scratch.heap_bytes());
        let regions = self.regions.iter().flatten().map(|it| it.heap_bytes());
        self.root.batch.heap_bytes()
            + bytes_of(&self.regions)
            + scratch.chain(regions).sum::<usize>()
    }
}
