//! One convex part of space, which remembers its items so that it can be brought up to date alone.
//!
//! A large region takes one step of the merge, and hands the parts to its children. A small one is a
//! leaf, merged to the end. When a body changes, its items are taken out of the regions that it was in
//! and passed down the same planes again, and only the leaves that it left or entered are merged anew.
//!
//! Each level holds a copy of what it passes down, so leaves start large. They are divided further only
//! where a few things move among many that rest.
//!
//! A region that a frame's work budget does not reach is *unfinished*: a leaf whose items are placed as
//! points. A later frame goes on from there.

use bsp_geom::Aabb;
use bsp_tree::internals::{NodeKind, Part, Sides};

use super::classify::ClipPlane;
use super::cluster;
use super::divide::Division;
use super::items::RegionItems;
use super::merge::{MergeInput, Merger, Step, TooLarge};
use super::merged_tree::{LinkIndex, MergedTree, RegionId};
use crate::body::BodyId;
use crate::memory::{Buffer, Buffers};

/// A leaf that took more work than this is divided when a few of its items change.
const MOST_LEAF_WORK: f32 = 8192.0;
/// Copying a leaf and drawing it again count as this much work for each fragment, beside the merge.
const DRAWING_WORK: f32 = 8.0;
/// Only a tree that is a long chain takes a region to this depth, where it is a leaf.
const MOST_DEPTH: u8 = 48;
/// A leaf fits a budget if that has this much work for each fragment, and for each item after the second.
/// Few leaves take more.
const BUDGET_PER_FRAGMENT: usize = 48;
const BUDGET_PER_ITEM: usize = 1024;
/// None of those rules divides a region with this few fragments.
const LEAST_DIVIDED: usize = 16;
/// The usual work of merging a leaf for each fragment, and of dividing a region for each item.
const USUAL_WORK: usize = 8;

/// What must be done to a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Redo {
    #[default]
    Nothing,
    /// Its items differ only in those of the bodies that have changed.
    Changes,
    Everything,
}

/// What a parent keeps for one of the regions below it.
#[derive(Clone, Debug, Default)]
pub(super) struct ChildRegion {
    pub(super) region: Option<RegionId>,
    pub(super) items: RegionItems,
    /// Where the parent links to it.
    pub(super) slot: LinkIndex,
    pub(super) redo: Redo,
    /// Whether it is what lies on the parent's plane.
    pub(super) is_coplanar: bool,
    /// The member that it holds, if the parent is a cluster.
    member: Option<BodyId>,
}

/// Where a region is in the overlay.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lineage {
    /// Its parent, and which child of that it is, unless it is the root.
    pub(super) parent: Option<(RegionId, usize)>,
    pub(super) depth: u8,
}

/// How a region is to be brought up to date.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// Whether it is to be merged to the end, and have no regions below it.
    pub(super) is_leaf: bool,
    /// The most fragments that may be merged in one go.
    most_fragments: usize,
    pub(super) expected_work: usize,
}

#[derive(Clone, Copy, Debug, Default)]
enum Role {
    #[default]
    Leaf,
    Unfinished,
    Divided(KeptPlane),
    Cluster,
}

/// A region's plane, and the numbers of items and fragments that it was chosen for.
#[derive(Clone, Copy, Debug)]
struct KeptPlane {
    division: Division,
    items: usize,
    fragments: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    role: Role,
    pub(super) lineage: Lineage,
    /// All of it if it is a leaf, and otherwise the one node above its children.
    pub(crate) merged: MergedTree,
    /// A plane has three: behind, on and in front. Those from `child_count` on are kept only for their buffers.
    pub(super) children: Vec<ChildRegion>,
    pub(super) child_count: usize,
    /// Around a leaf's items, in the world.
    pub(crate) bounds: Aabb,
    /// Its share of the work that it, or an ancestor, took when last a leaf. Zero if that is not known.
    pub(super) work_per_fragment: f32,
}

impl Region {
    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self.role, Role::Leaf | Role::Unfinished)
    }

    pub(super) fn is_unfinished(&self) -> bool {
        matches!(self.role, Role::Unfinished)
    }

    /// Decides what to do with what its parent has `given` it.
    pub(super) fn plan(&mut self, given: &ChildRegion, input: &MergeInput<'_>) -> Plan {
        let (items, fragments) = (&given.items.batch.items, given.items.fragments);
        // Small leaves pay only where most of them are kept.
        if given.redo == Redo::Changes && 2 * given.items.arrivals().len() > items.len() {
            self.work_per_fragment = 0.0;
        }
        let for_items = BUDGET_PER_ITEM * items.len().saturating_sub(2);
        let most_fragments = ((MOST_LEAF_WORK / self.work_per_fragment) as usize)
            .min(input.leaf_size)
            .min(input.round_work().saturating_sub(for_items) / BUDGET_PER_FRAGMENT)
            .max(LEAST_DIVIDED);
        let is_leaf = given.is_coplanar
            || self.lineage.depth == 0 && items.len() == 1
            || self.lineage.depth >= MOST_DEPTH
            || fragments <= most_fragments;
        let expected_work = if is_leaf {
            fragments * (self.work_per_fragment as usize).max(USUAL_WORK) + for_items
        } else {
            items.len() * USUAL_WORK + given.items.batch.references.len()
        };
        Plan {
            is_leaf,
            most_fragments,
            expected_work,
        }
    }

    /// Brings it up to date with what its parent has `given` it, and tells each child what it must do.
    pub(super) fn update(
        &mut self,
        given: &ChildRegion,
        plan: Plan,
        input: &MergeInput<'_>,
        merger: &mut Merger,
    ) -> Result<(), TooLarge> {
        let (bodies, set) = (input.bodies, given.items.set(input.bodies));
        let role = self.role;
        match role {
            _ if plan.is_leaf || given.redo != Redo::Changes => {}
            Role::Divided(kept) if self.pass_down_changes(&given.items, kept, input, merger) => {
                return input.cuts.spend(merger.divider.clipper.cuts);
            }
            Role::Cluster if cluster::gather(set, &mut merger.members) => {
                self.become_cluster(Redo::Changes, input, merger);
                return Ok(());
            }
            _ => {}
        }
        merger.load(&given.items);
        self.merged.clear();
        match (!plan.is_leaf).then(|| merger.step(0, plan.most_fragments, bodies)) {
            Some(Step::Divided(division)) => {
                self.role = Role::Divided(KeptPlane {
                    division,
                    items: given.items.len(),
                    fragments: given.items.fragments,
                });
                let slots = (self.merged).add_fork(LinkIndex::ROOT, NodeKind::Split(division.slab));
                let (clipper, scratch) = (&mut merger.divider.clipper, &merger.scratch);
                let parts = [Part::Back, Part::Own, Part::Front];
                for (child, part) in self.set_child_count(parts.len()).iter_mut().zip(parts) {
                    (child.slot, child.is_coplanar) = (slots[part], part == Part::Own);
                    (child.redo, child.member) = (Redo::Everything, None);
                    child.items.clear();
                    child.items.add(clipper.sides.of(part), scratch, bodies);
                }
                input.cuts.spend(clipper.cuts)
            }
            Some(Step::Cluster) => {
                self.become_cluster(Redo::Everything, input, merger);
                Ok(())
            }
            Some(Step::Rebuild) | None => {
                (self.role, self.child_count, self.bounds) = (Role::Leaf, 0, set.bounds());
                merger.merge(&mut self.merged, given.is_coplanar, input)?;
                let work = merger.work() as f32 / given.items.fragments.max(1) as f32;
                self.work_per_fragment = work + DRAWING_WORK;
                Ok(())
            }
        }
    }

    /// Makes it a leaf with no merging. That leaves it unfinished, unless its items need none.
    pub(super) fn put_off(
        &mut self,
        given: &ChildRegion,
        input: &MergeInput<'_>,
        merger: &mut Merger,
    ) {
        (self.child_count, self.bounds) = (0, given.items.set(input.bodies).bounds());
        merger.load(&given.items);
        self.merged.clear();
        let is_exact = merger.place_as_points(&mut self.merged, given.is_coplanar, input.bodies);
        self.role = if is_exact {
            Role::Leaf
        } else {
            Role::Unfinished
        };
    }

    fn set_child_count(&mut self, count: usize) -> &mut [ChildRegion] {
        self.child_count = count;
        if self.children.len() < count {
            self.children.reserve_exact(count - self.children.len());
            self.children.resize_with(count, ChildRegion::default);
        }
        &mut self.children[..count]
    }

    /// Clips only the changed items by the plane that it has. Returns false if that plane should go.
    fn pass_down_changes(
        &mut self,
        items: &RegionItems,
        mut kept: KeptPlane,
        &MergeInput {
            bodies, changed, ..
        }: &MergeInput<'_>,
        merger: &mut Merger,
    ) -> bool {
        // A plane whose body has changed now cuts that body too, so it is given up sooner.
        let has_lost_body = (kept.division.plane_of.take_if(|it| changed.contains(*it))).is_some();
        // Choosing anew whenever a size has doubled or halved keeps the regions in balance.
        let is_alike = |now: usize, then: usize| now.max(then) <= 2 * now.min(then) + 4;
        if items.arrivals().len() * if has_lost_body { 4 } else { 2 } > items.len()
            || !is_alike(items.len(), kept.items)
            || !is_alike(items.fragments, kept.fragments)
        {
            return false;
        }
        self.role = Role::Divided(kept);

        let (margins, scratch) = (items.margins(), &mut merger.scratch);
        let plane = ClipPlane::new(&kept.division.slab, &margins);
        let clipper = &mut merger.divider.clipper;
        scratch.clear();
        clipper.reset();
        for item in items.arrivals() {
            scratch.adopt(item, &items.batch);
            let item = scratch.items[scratch.items.len() - 1];
            clipper.clip(&item, &plane, &bodies[item.body], scratch);
        }
        for (child, arrivals) in self.children.iter_mut().zip(clipper.sides.each_mut()) {
            child.redo = Redo::Nothing;
            if child.items.remove(changed) || !arrivals.is_empty() {
                child.redo = Redo::Changes;
                child.items.add(arrivals, scratch, bodies);
            }
        }
        let [back, on, front] = std::array::from_fn(|it| self.children[it].items.set(bodies));
        clipper.grazed.bounds.is_empty()
            || merger
                .divider
                .is_safe(Sides { back, on, front }, &kept.division, &margins)
    }

    /// Gives each of the merger's members a child. Children are in the order of their bodies, so if the
    /// members are the same as before, only those that have changed need be done again.
    fn become_cluster(&mut self, redo: Redo, input: &MergeInput<'_>, merger: &mut Merger) {
        self.role = Role::Cluster;
        self.merged.clear();
        let first = self.merged.add_cluster(LinkIndex::ROOT, &merger.members);
        let place = |children: &[ChildRegion], body| {
            children.binary_search_by_key(&Some(body), |it| it.member)
        };
        let (members, before) = (&mut merger.members, &self.children[..self.child_count]);
        let are_same = redo == Redo::Changes
            && before.len() == members.len()
            && members.iter().all(|it| place(before, it.body).is_ok());
        if !are_same {
            members.sort_unstable_by_key(|member| member.body);
            for (child, member) in self.set_child_count(members.len()).iter_mut().zip(members) {
                (child.member, child.is_coplanar) = (Some(member.body), false);
            }
        }
        let children = &mut self.children[..self.child_count];
        for (offset, &member) in self.merged.members.iter().enumerate() {
            let child = &mut children[place(children, member.body).expect("it has a child")];
            (child.slot, child.redo) = (first.after(offset), Redo::Nothing);
            if !are_same || input.changed.contains(member.body) {
                child.redo = Redo::Everything;
                child.items.clear();
                merger.scratch.clear();
                merger.open_member(member, input.bodies);
                (child.items).add(&merger.scratch.items, &merger.scratch, input.bodies);
            }
        }
    }

    /// Hands over the regions of the children that start over, or that it no longer has.
    pub(super) fn release_children(&mut self, released: &mut Vec<RegionId>) {
        for (index, child) in self.children.iter_mut().enumerate() {
            let goes = index >= self.child_count || child.redo == Redo::Everything;
            released.extend(child.region.take_if(|_| goes));
        }
    }

    /// Empties it for reuse, and hands over its children's regions.
    pub(super) fn retire(&mut self, released: &mut Vec<RegionId>) {
        (self.role, self.child_count) = (Role::Leaf, 0);
        self.merged.clear();
        self.release_children(released);
    }

    /// Gives back the room that it does not use. Its children must have been released.
    pub(super) fn give_back_memory(&mut self) {
        self.children.truncate(self.child_count);
        self.trim();
    }
}

impl Buffers for Region {
    fn for_each_buffer(&mut self, visit: &mut impl FnMut(&mut dyn Buffer)) {
        self.merged.for_each_buffer(visit);
        (self.children.iter_mut()).for_each(|child| child.items.for_each_buffer(visit));
        visit(&mut self.children);
    }
}
