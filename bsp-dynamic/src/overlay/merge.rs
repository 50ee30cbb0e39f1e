//! Merging items: dividing them by planes until each is alone.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bsp_geom::Sphere;
use bsp_tree::internals::{Margins, NodeKind, Part};

use super::batch::{Batch, MergeItem, count_fragments};
use super::body_fragment::{is_on_one_plane, starts_with_mark};
use super::choose::{DivisionChooser, halving_plane, largest_items_plane};
use super::cluster;
use super::divide::{Division, ItemDivider};
use super::items::RegionItems;
use super::merged_tree::{ClusterMember, LinkIndex, MergedTree};
use super::rebuild::Rebuilder;
use crate::body::{Bodies, BodyId, Changed};

/// Items are crowded if there are this many, and the best plane may cut this share of them.
const CROWDED_ITEMS: usize = 8;
const CROWDED_SHARE: f32 = 0.4;
/// Items with this few fragments on average gain nothing from their trees.
const SMALL_ITEM: usize = 32;
/// The most fragments of small items that go to the builder at once, so that building again stays quick.
const MOST_REBUILT: usize = 4096;
/// Up to this many fragments go to the builder sooner than planes through the middle are tried.
const FEW_FRAGMENTS: usize = 192;
/// How many of those planes are tried.
const HALVINGS: usize = 6;
/// A thread adds its cuts to the frame's count once it has made this many.
const CUTS_PER_COUNT: usize = 1024;

/// The work of some things, in the units of a [`TreeBuild`](bsp_tree::TreeBuild): a step, each item in it,
/// a proposal of the builder's, and each fragment that the builder orders.
const WORK_PER_STEP: usize = 2;
const WORK_PER_ITEM: usize = 2;
const WORK_PER_PROPOSAL: usize = 600;
const WORK_PER_REBUILT: usize = 16;

/// A unit of work adds far less memory than this, and a memory limit makes no round smaller than this.
const BYTES_PER_WORK: usize = 256;
const LEAST_ROUND_WORK: usize = 1 << 20;

/// The limit that a frame has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TooLarge {
    Cuts,
    Memory,
}

/// The cuts of one frame, on all threads.
#[derive(Debug)]
pub(crate) struct CutCount {
    spent: AtomicUsize,
    most: usize,
}

impl CutCount {
    pub(crate) fn up_to(most: usize) -> Self {
        let spent = AtomicUsize::new(0);
        Self { spent, most }
    }

    pub(super) fn spent(&self) -> usize {
        self.spent.load(Relaxed)
    }

    /// Once this has failed, it fails for every thread.
    pub(super) fn spend(&self, cuts: usize) -> Result<(), TooLarge> {
        let fits = self.spent.fetch_add(cuts, Relaxed) + cuts <= self.most;
        fits.then_some(()).ok_or(TooLarge::Cuts)
    }
}

/// What all the merges of one frame share.
pub(crate) struct MergeInput<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) changed: &'a Changed,
    pub(crate) cuts: CutCount,
    /// The most that the regions and the pool may hold.
    pub(crate) most_bytes: usize,
    /// No round of tasks starts once this much work is done.
    pub(crate) work_budget: usize,
    /// The most fragments of a region that is a leaf.
    pub(crate) leaf_size: usize,
    pub(crate) in_parallel: bool,
}

impl MergeInput<'_> {
    /// The most work to take on at once. Work and memory are counted only between rounds of tasks.
    pub(super) fn round_work(&self) -> usize {
        (self.work_budget).min((self.most_bytes / BYTES_PER_WORK).max(LEAST_ROUND_WORK))
    }
}

/// What to do next with some items.
pub(super) enum Step {
    /// They have been divided, and `divider.clipper.sides` holds what is on each side.
    Divided(Division),
    /// Their spheres order them. [`Merger::members`] holds those.
    Cluster,
    /// The builder is to order their fragments.
    Rebuild,
}

/// Items that are still to be merged into a slot: the last `len` of the scratch batch.
#[derive(Clone, Copy, Debug)]
struct PendingItems {
    len: usize,
    slot: LinkIndex,
    /// How many of each the batch had then. Any later ones belong to items that are done by its turn.
    references: usize,
    corners: usize,
}

/// One thread's buffers. The items that it is working on are the end of `scratch`, from some `start` on.
#[derive(Clone, Debug, Default)]
pub(super) struct Merger {
    pub(super) scratch: Batch,
    pub(super) divider: ItemDivider,
    pub(super) members: Vec<ClusterMember>,
    margins: Margins,
    chooser: DivisionChooser,
    rebuilder: Rebuilder,
    pending: Vec<PendingItems>,
    family: Vec<BodyId>,
    work: usize,
}

impl Merger {
    /// The work that it has done since its task [started](Self::start_task).
    pub(super) fn work(&self) -> usize {
        self.work + self.divider.clipper.work
    }

    pub(super) fn start_task(&mut self) {
        self.divider.clipper.vertices.reset(&mut []);
        (self.work, self.divider.clipper.work) = (1, 0);
    }

    /// Starts on the items of a region.
    pub(super) fn load(&mut self, items: &RegionItems) {
        self.scratch.items.clone_from(&items.batch.items);
        self.scratch.references.clone_from(&items.batch.references);
        self.scratch.corners.clone_from(&items.batch.corners);
        (self.divider.clipper.vertices).reset(&mut self.scratch.corners);
        self.margins = items.margins();
    }

    /// Finds what to do with some items. Every outcome gives a right order, since a plane that would not is
    /// refused by [`try_plane`](Self::try_plane). So this only takes the cheapest that works:
    ///
    /// 1. Whole bodies that are apart are ordered with no cut and no tree opened.
    /// 2. Crowded items would be cut again and again by each other's planes, so the builder helps.
    /// 3. Any others are divided by the best plane, or else by another.
    /// 4. The builder, which never fails, takes the rest.
    ///
    /// In the second case, the builder is given no more than `most_rebuilt` fragments.
    #[inline]
    pub(super) fn step(&mut self, start: usize, most_rebuilt: usize, bodies: &Bodies) -> Step {
        // A lone item comes here only if its own tree cannot order it. `try_plane` may have left it unmeasured.
        if let [only] = &mut self.scratch.items[start..] {
            only.measure(&self.scratch.references, &bodies[only.body]);
        }
        let set = self.scratch.set_from(start, bodies);
        let count = set.items.len();
        self.work += WORK_PER_STEP + WORK_PER_ITEM * count;

        // 1. A plane sees only a container's centre, so its sphere is the better way. Exact bodies prefer a
        // plane that leaves them all whole, since planes follow the eye without a sort.
        let has_container = set.items.iter().any(MergeItem::is_container);
        if has_container && cluster::gather(set, &mut self.members) {
            return Step::Cluster;
        }
        let best = self.chooser.choose(set, self.margins.widest);
        let is_flat = |id: BodyId| is_on_one_plane(&bodies[id].tree);
        let keeps_whole =
            best.is_some_and(|it| it.cut_share == 0.0 && it.division.plane_of.is_none_or(is_flat));
        if count > 1 && !has_container && !keeps_whole && cluster::gather(set, &mut self.members) {
            let between = cluster::clear_plane(&self.members);
            let step = between.and_then(|plane| self.try_plane(start, Division::by(plane), bodies));
            return step.unwrap_or(Step::Cluster);
        }

        // 2. Small items go to the builder whole, from a third of the usual crowding on. Larger ones keep their
        // trees, and the builder only proposes a plane for them.
        if count >= CROWDED_ITEMS {
            let crowding = best.map_or(1.0, |best| best.cut_share);
            let most = (SMALL_ITEM * count).min(MOST_REBUILT).min(most_rebuilt);
            if crowding > CROWDED_SHARE / 3.0 && count_fragments(set.items) <= most {
                return Step::Rebuild;
            }
            self.work += WORK_PER_PROPOSAL * usize::from(crowding > CROWDED_SHARE);
            if crowding > CROWDED_SHARE
                && let Some(plane) = self.rebuilder.propose(set, &self.margins)
                && let Some(step) = self.try_plane(start, Division::by(plane), bodies)
            {
                return step;
            }
        }

        // 3 and 4. A lone item that has no plane of its own has nothing to be parted from.
        let best = best.map(|best| best.division);
        if count == 1 && best.is_none() {
            return Step::Rebuild;
        }
        (best.and_then(|division| self.try_plane(start, division, bodies)))
            .or_else(|| self.try_other_planes(start, best, bodies))
            .unwrap_or(Step::Rebuild)
    }

    /// Tries the largest item's plane, unless that is the one that failed, and then planes through the middle.
    #[cold]
    fn try_other_planes(
        &mut self,
        start: usize,
        failed: Option<Division>,
        bodies: &Bodies,
    ) -> Option<Step> {
        if failed.is_some_and(|division| division.plane_of.is_none())
            && let Some(division) = largest_items_plane(self.scratch.set_from(start, bodies))
            && let Some(step) = self.try_plane(start, division, bodies)
        {
            return Some(step);
        }
        if count_fragments(&self.scratch.items[start..]) <= FEW_FRAGMENTS {
            return None;
        }
        (0..HALVINGS).find_map(|turn| {
            let plane = halving_plane(self.scratch.set_from(start, bodies), turn);
            self.try_plane(start, Division::by(plane), bodies)
        })
    }

    /// Divides by a plane, unless that is unsafe or leaves as much to do as before.
    #[inline]
    fn try_plane(&mut self, start: usize, division: Division, bodies: &Bodies) -> Option<Step> {
        if !(self.divider).divide(&mut self.scratch, start, &division, bodies, &self.margins) {
            return None;
        }
        // An item that is alone needs no more planes, and so no box.
        let (is_from_tree, sides) = (division.plane_of.is_some(), &mut self.divider.clipper.sides);
        for side in [&mut sides.back, &mut sides.front] {
            if !is_from_tree || side.len() > 1 {
                let references = &self.scratch.references;
                (side.iter_mut()).for_each(|item| item.measure(references, &bodies[item.body]));
            }
        }
        // A merge must end. A tree has only so many planes, and any other plane must leave each side with
        // fewer items, or with an eighth fewer fragments.
        let items = &self.scratch.items[start..];
        let is_smaller = |side: &[MergeItem]| {
            side.len() < items.len() || 8 * count_fragments(side) < 7 * count_fragments(items)
        };
        let shrinks_both = || is_smaller(&sides.back) && is_smaller(&sides.front);
        (is_from_tree || shrinks_both()).then_some(Step::Divided(division))
    }

    /// Merges all the items that it has loaded. Those that `are_coplanar` need no plane.
    pub(super) fn merge(
        &mut self,
        merged: &mut MergedTree,
        are_coplanar: bool,
        input: &MergeInput<'_>,
    ) -> Result<(), TooLarge> {
        let (bodies, mut cuts) = (input.bodies, 0);
        self.pending.clear();
        if are_coplanar {
            self.add_coplanar(0, merged, LinkIndex::ROOT, bodies);
        } else {
            self.schedule(0, merged, LinkIndex::ROOT, bodies);
        }
        while let Some(next) = self.pending.pop() {
            self.scratch.references.truncate(next.references);
            self.scratch.corners.truncate(next.corners);
            let start = self.scratch.items.len() - next.len;
            match self.step(start, MOST_REBUILT, bodies) {
                Step::Divided(division) => {
                    cuts += self.divider.clipper.cuts;
                    self.scratch.items.truncate(start);
                    let slots = merged.add_fork(next.slot, NodeKind::Split(division.slab));
                    (self.scratch.items).extend_from_slice(&self.divider.clipper.sides.on);
                    self.add_coplanar(start, merged, slots.own, bodies);
                    for part in [Part::Front, Part::Back] {
                        let start = self.scratch.items.len();
                        (self.scratch.items).extend_from_slice(self.divider.clipper.sides.of(part));
                        self.schedule(start, merged, slots[part], bodies);
                    }
                }
                Step::Cluster => {
                    self.scratch.items.truncate(start);
                    let first = merged.add_cluster(next.slot, &self.members);
                    for index in 0..self.members.len() {
                        let start = self.open_member(self.members[index], bodies);
                        self.schedule(start, merged, first.after(index), bodies);
                    }
                }
                Step::Rebuild => {
                    let left = input.cuts.most.saturating_sub(input.cuts.spent());
                    let set = self.scratch.set_from(start, bodies);
                    let vertices = &mut self.divider.clipper.vertices;
                    let made = self.rebuilder.build(set, merged, next.slot, vertices, left);
                    let made = made.unwrap_or(left + 1);
                    input.cuts.spend(made)?;
                    self.work += WORK_PER_REBUILT * (count_fragments(set.items) + made);
                    self.scratch.items.truncate(start);
                    while let Some((container, slot)) = self.rebuilder.containers.pop() {
                        self.scratch.push_placed(&bodies[container]);
                        self.schedule(self.scratch.items.len() - 1, merged, slot, bodies);
                    }
                }
            }
            if cuts > CUTS_PER_COUNT {
                input.cuts.spend(std::mem::take(&mut cuts))?;
            }
        }
        merged.finish();
        input.cuts.spend(cuts)
    }

    /// Orders the items that it has loaded as containers are ordered, with no cut. Tells whether that is exact.
    pub(super) fn place_as_points(
        &mut self,
        merged: &mut MergedTree,
        are_coplanar: bool,
        bodies: &Bodies,
    ) -> bool {
        let is_exact = are_coplanar || needs_no_merge(&self.scratch.items, bodies);
        if is_exact {
            self.add_coplanar(0, merged, LinkIndex::ROOT, bodies);
        } else {
            for index in (0..self.scratch.items.len()).rev() {
                if self.scratch.items[index].is_container() {
                    let container = self.scratch.items.swap_remove(index).body;
                    bodies.family(container, &mut self.family, |_| true);
                    (self.family.iter()).for_each(|&id| self.scratch.push_whole(&bodies[id]));
                }
            }
            let x = |item: &MergeItem| item.world.center().x;
            (self.scratch.items).sort_unstable_by(|a, b| x(a).total_cmp(&x(b)));
            self.members.clear();
            (self.members).extend(self.scratch.items.iter().map(|item| ClusterMember {
                body: item.body,
                is_container: true,
                sphere: Sphere {
                    center: item.world.center(),
                    radius: item.world.diagonal() / 2.0,
                },
            }));
            if !self.members.is_empty() {
                let first = merged.add_cluster(LinkIndex::ROOT, &self.members);
                self.emit(0, merged, first, bodies);
            }
        }
        merged.finish();
        is_exact
    }

    /// Leaves some items to be merged later, unless they are one item that its own tree orders.
    #[inline]
    fn schedule(
        &mut self,
        start: usize,
        merged: &mut MergedTree,
        slot: LinkIndex,
        bodies: &Bodies,
    ) {
        if needs_no_merge(&self.scratch.items[start..], bodies) {
            return self.emit(start, merged, slot, bodies);
        }
        self.pending.push(PendingItems {
            len: self.scratch.items.len() - start,
            slot,
            references: self.scratch.references.len(),
            corners: self.scratch.corners.len(),
        });
    }

    /// Adds the items of a cluster's member: its own tree and, for a container, its descendants.
    /// Returns where they start.
    pub(super) fn open_member(&mut self, member: ClusterMember, bodies: &Bodies) -> usize {
        let start = self.scratch.items.len();
        self.scratch.push_whole(&bodies[member.body]);
        if member.is_container {
            bodies.family(member.body, &mut self.family, |body| !body.is_container());
            (self.family[1..].iter()).for_each(|&inside| self.scratch.push_placed(&bodies[inside]));
        }
        if self.scratch.items.len() > start + 1 {
            // The region's margins cover the container, but not its descendants.
            let inside = self.scratch.set_from(start, bodies).margins();
            self.margins.widest = self.margins.widest.max(inside.widest);
            self.margins.noise = self.margins.noise.max(inside.noise);
        }
        start
    }

    /// Moves items that are on one plane into a slot, in the order of ties: polygons before marks, and
    /// then by the bodies' ranks.
    #[inline]
    fn add_coplanar(
        &mut self,
        start: usize,
        merged: &mut MergedTree,
        slot: LinkIndex,
        bodies: &Bodies,
    ) {
        let Batch {
            items, references, ..
        } = &mut self.scratch;
        items[start..].sort_unstable_by_key(|item| {
            let (body, first) = (&bodies[item.body], item.references.start as usize);
            (
                starts_with_mark(references[first].branch, &body.tree),
                body.rank,
            )
        });
        let first = merged.add_sequence(slot, items.len() - start);
        self.emit(start, merged, first, bodies);
    }

    /// Moves items into the merged tree as they are, one to each slot from the `first` on.
    #[inline]
    fn emit(&mut self, start: usize, merged: &mut MergedTree, first: LinkIndex, bodies: &Bodies) {
        let (scratch, vertices) = (&mut self.scratch, &mut self.divider.clipper.vertices);
        for (offset, item) in scratch.items[start..].iter().enumerate() {
            let list = &scratch.references[item.references.range()];
            let link = merged.add_list(&bodies[item.body], list, &scratch.corners, vertices);
            merged.set_link(first.after(offset), link);
        }
        scratch.items.truncate(start);
    }
}

/// Whether there is no item, or one that its own tree orders. A container's tree does not order what is inside it.
#[inline]
fn needs_no_merge(items: &[MergeItem], bodies: &Bodies) -> bool {
    match items {
        [only] => !only.is_container() && !bodies[only.body].pose.loses_thickness,
        _ => items.is_empty(),
    }
}
