//! Bringing all the regions up to date, a level at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicUsize;

use bsp_tree::internals::for_each;

use super::cell::RegionId;
use super::merge::{Budget, Merger, TooManyCuts};
use super::region::{Child, Redo, Region, Setting};
use crate::body::{Bodies, Changed};
use crate::error::Error;
use crate::pool::{Clock, Pool};
use crate::storage::{Buffers, Spares};

const LEAVES_IN_A_BUSY_SCENE: usize = 4;

/// What a frame is made from.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) changed: &'a Changed,
    /// The fragments of all the trees, and the most that the frame may have.
    pub(crate) fragments: usize,
    pub(crate) limit: usize,
    /// Whether most bodies have changed, and had in the last frame too.
    pub(crate) is_busy: bool,
    pub(crate) in_parallel: bool,
}

impl Input<'_> {
    fn makes_leaf(&self, child: &Child, depth: u8) -> bool {
        child.is_leaf(
            depth,
            self.changed,
            self.fragments / LEAVES_IN_A_BUSY_SCENE * usize::from(self.is_busy),
        )
    }
}

/// What the last update had to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) reinserted: usize,
    pub(crate) merged: usize,
    pub(crate) cuts: usize,
}

/// A region that has been taken out of the overlay, so that a thread can work on it.
#[derive(Clone, Debug)]
struct RegionTask {
    id: RegionId,
    region: Box<Region>,
    /// The region and the child that hold its items, unless it is the root.
    parent: Option<(RegionId, usize)>,
    depth: u8,
    is_leaf: bool,
    outcome: Result<(), TooManyCuts>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// Every body that no other carries.
    root: Child,
    /// One is missing only while it is a task.
    regions: Vec<Option<Box<Region>>>,
    /// The least is used first, so that a scene in motion keeps to the same few regions, and their buffers.
    vacant: BinaryHeap<Reverse<u32>>,
    /// The regions of one level, those of the next, and the leaves, which wait until last.
    tasks: [Vec<RegionTask>; 3],
    released: Vec<RegionId>,
    mergers: Spares<Merger>,
    /// Those of all cells.
    pub(crate) fragments: usize,
    pub(crate) work: Work,
    pub(crate) last_merged: Clock,
}

impl Overlay {
    /// The region of all space, once there has been a frame.
    pub(crate) fn root(&self) -> Option<RegionId> {
        self.root.region
    }

    #[inline]
    pub(crate) fn region(&self, id: RegionId) -> &Region {
        region(&self.regions, id)
    }

    /// Every region, by its id. Those that are not in use are empty leaves.
    pub(crate) fn regions(&self) -> impl Iterator<Item = &Region> {
        self.regions.iter().flatten().map(Box::as_ref)
    }

    pub(crate) fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        self.regions.iter_mut().flatten().map(Box::as_mut)
    }

    /// Whether a region is in use as a leaf, and has been since a frame.
    pub(crate) fn is_unchanged_leaf(&self, id: RegionId, since: Clock) -> bool {
        let region = self.regions.get(id.0 as usize).and_then(Option::as_deref);
        region
            .is_some_and(|region| region.is_leaf() && region.is_in_use() && region.merged <= since)
    }

    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// Merges again wherever a body has changed, and puts the new vertices in the pool.
    pub(crate) fn update(&mut self, input: &Input<'_>, pool: &mut Pool) -> Result<(), Error> {
        let _span = tracing::debug_span!("merge", changed = input.changed.list().len()).entered();
        let (batch, was_built) = (&mut self.root.batch, self.root.region.is_some());
        let has_lost =
            !input.changed.list().is_empty() && batch.remove(|body| input.changed.contains(body));
        let kept = batch.items.len();
        let changed = (input.changed.list().iter()).filter_map(|&id| input.bodies.get(id));
        for body in changed.filter(|body| !body.pose.carried) {
            batch.push_placed(body.id, body);
        }
        let arrivals = &batch.items[kept..];
        self.work = Work {
            reinserted: arrivals
                .iter()
                .filter(|item| !item.body.is_static())
                .count(),
            ..Work::default()
        };
        self.root.redo = match (was_built, has_lost || !arrivals.is_empty()) {
            (false, _) => Redo::Everything,
            (true, true) => Redo::Changes,
            (true, false) => Redo::Nothing,
        };
        loop {
            if self.run(input, pool).is_ok() && self.fragments <= input.limit {
                return Ok(());
            }
            // This also gives back the memory that reaching the limit took.
            self.regions_mut()
                .for_each(|region| pool.free(&mut region.block));
            let mut root = std::mem::take(&mut self.root);
            let was_afresh =
                std::mem::replace(&mut root.redo, Redo::Everything) == Redo::Everything;
            root.region = None;
            *self = Self {
                root,
                ..Self::default()
            };
            // Planes that were kept may cut more than new ones, so only a fresh start can refuse.
            if was_afresh {
                return Err(Error::FragmentLimit(input.limit));
            }
        }
    }

    fn run(&mut self, input: &Input<'_>, pool: &mut Pool) -> Result<(), TooManyCuts> {
        let budget = Budget {
            cuts: AtomicUsize::new(0),
            most: input.limit.saturating_sub(input.fragments),
        };
        let setting = Setting {
            bodies: input.bodies,
            changed: input.changed,
            budget: &budget,
        };
        let [mut level, mut next, mut leaves] = std::mem::take(&mut self.tasks);
        if self.root.redo != Redo::Nothing {
            let id = self
                .root
                .region
                .unwrap_or_else(|| new_region(&mut self.regions, &mut self.vacant));
            self.root.region = Some(id);
            level.push(RegionTask::new(
                id,
                None,
                0,
                input.makes_leaf(&self.root, 0),
                &mut self.regions,
            ));
        }
        while !(level.is_empty() && leaves.is_empty()) {
            // Leaves are most of the work, and are shared out best all at once.
            let tasks = if level.is_empty() {
                &mut leaves
            } else {
                &mut level
            };
            let grain = if input.in_parallel {
                tasks.len() / 128 + 1
            } else {
                usize::MAX
            };
            self.fragments -= tasks
                .iter()
                .map(|task| task.region.cell.fragments)
                .sum::<usize>();
            for_each(tasks, grain, &|tasks| {
                self.mergers.with(|merger| {
                    for task in tasks {
                        let input = task.parent.map_or(&self.root, |(parent, child)| {
                            &region(&self.regions, parent).children[child]
                        });
                        task.outcome = (budget.spend(0)).and_then(|()| {
                            task.region.update((input, task.is_leaf), setting, merger)
                        });
                    }
                });
            });
            let outcome = tasks.iter().try_for_each(|task| task.outcome);
            tasks
                .iter_mut()
                .for_each(|task| task.region.release_children(&mut self.released));
            self.retire_released(pool);
            tasks
                .drain(..)
                .for_each(|task| self.finish(task, input, pool, &mut next));
            if outcome.is_err() {
                // Each has a block to give back.
                for RegionTask { id, region, .. } in next.into_iter().chain(leaves) {
                    self.regions[id.0 as usize] = Some(region);
                }
                return outcome;
            }
            (next.drain(..)).for_each(|task| {
                if task.is_leaf {
                    &mut leaves
                } else {
                    &mut level
                }
                .push(task)
            });
        }
        self.tasks = [level, next, leaves];
        self.work.cuts = budget.cuts.into_inner();
        Ok(())
    }

    /// Puts a region back, and makes tasks of the children that have something to do.
    fn finish(
        &mut self,
        RegionTask {
            id,
            mut region,
            depth,
            ..
        }: RegionTask,
        input: &Input<'_>,
        pool: &mut Pool,
        next: &mut Vec<RegionTask>,
    ) {
        let Self {
            regions, vacant, ..
        } = self;
        region.link_children(|| new_region(regions, vacant));
        for (index, child) in region.children[..region.child_count].iter().enumerate() {
            if let Some(child_id) = child.region.filter(|_| child.redo != Redo::Nothing) {
                next.push(RegionTask::new(
                    child_id,
                    Some((id, index)),
                    depth + 1,
                    input.makes_leaf(child, depth + 1),
                    regions,
                ));
            }
        }
        (region.merged, self.last_merged) = (pool.now(), pool.now());
        region.store_vertices(pool);
        self.fragments += region.cell.fragments;
        self.work.merged += usize::from(region.cell.fragments > 0);
        regions[id.0 as usize] = Some(region);
    }

    fn retire_released(&mut self, pool: &mut Pool) {
        while let Some(id) = self.released.pop() {
            let region = self.regions[id.0 as usize]
                .as_mut()
                .expect("a released region is no task");
            self.fragments -= region.cell.fragments;
            region.retire(&mut self.released);
            region.store_vertices(pool);
            self.vacant.push(Reverse(id.0));
        }
    }

    pub(crate) fn buffers(&mut self, buffers: &mut Buffers) {
        if buffers.is_shrinking() {
            (self.mergers, self.tasks) = Default::default();
        }
        self.root.batch.buffers(buffers);
        self.mergers
            .iter_mut()
            .for_each(|merger| merger.scratch.buffers(buffers));
        buffers
            .add(&mut self.regions)
            .add_bytes(self.regions.len() * size_of::<Region>());
        self.regions_mut()
            .for_each(|region| region.buffers(buffers));
    }
}

impl RegionTask {
    fn new(
        id: RegionId,
        parent: Option<(RegionId, usize)>,
        depth: u8,
        is_leaf: bool,
        regions: &mut [Option<Box<Region>>],
    ) -> Self {
        Self {
            id,
            region: regions[id.0 as usize]
                .take()
                .expect("a region has one parent"),
            parent,
            depth,
            is_leaf,
            outcome: Ok(()),
        }
    }
}

#[inline]
fn region(regions: &[Option<Box<Region>>], id: RegionId) -> &Region {
    regions[id.0 as usize]
        .as_ref()
        .expect("a parent is finished before its children start")
}

fn new_region(
    regions: &mut Vec<Option<Box<Region>>>,
    vacant: &mut BinaryHeap<Reverse<u32>>,
) -> RegionId {
    let Reverse(id) = vacant.pop().unwrap_or_else(|| {
        regions.push(Some(Box::default()));
        Reverse(regions.len() as u32 - 1)
    });
    RegionId(id)
}
