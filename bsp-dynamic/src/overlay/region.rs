//! One convex part of space, which remembers its items so that it can be brought up to date alone.
//!
//! A large region takes one step of the merge, and hands the parts to its children. A small one is a
//! leaf, merged to the end. When a body changes, its items are taken out of the regions that it was in
//! and passed down the same planes again, and only the leaves that it left or entered are merged anew.

use bsp_geom::Aabb;
use bsp_tree::internals::{NodeKind, Part, Sides};

use super::batch::{Batch, MergeItem, count_fragments};
use super::classify::ClipPlane;
use super::cluster;
use super::divide::Division;
use super::merge::{MergeInput, Merger, Step, TooManyCuts};
use super::merged_tree::{LinkIndex, MergedTree, RegionId};
use crate::body::BodyId;
use crate::memory::bytes_of;

/// A region is a leaf with this few fragments, or with few items and not many more.
const FEW_FRAGMENTS: usize = 768;
const FEW_ITEMS: usize = 4;
const MOST_FRAGMENTS: usize = 4096;
/// Or at this depth, which only a tree that is a long chain reaches.
const MOST_DEPTH: u8 = 48;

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
    pub(super) batch: Batch,
    /// Where the parent links to it.
    pub(super) slot: LinkIndex,
    pub(super) redo: Redo,
    /// Whether it is what lies on the parent's plane.
    is_coplanar: bool,
    /// The member that it holds, if the parent is a cluster.
    member: Option<BodyId>,
}

impl ChildRegion {
    /// Whether it is to be merged to the end, and have no regions below it.
    pub(super) fn is_leaf(&self, depth: u8, input: &MergeInput<'_>) -> bool {
        let (items, fragments) = (&self.batch.items, count_fragments(&self.batch.items));
        let changed = items.iter().filter(|it| input.changed.contains(it.body));
        self.is_coplanar
            || depth == 0 && items.len() == 1
            || depth >= MOST_DEPTH
            || fragments <= FEW_FRAGMENTS
            || fragments <= MOST_FRAGMENTS && items.len() <= FEW_ITEMS
            || fragments <= input.changing_leaf_size && 2 * changed.count() >= items.len()
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Role {
    #[default]
    Leaf,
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
    /// All of it if it is a leaf, and otherwise the one node above its children.
    pub(crate) merged: MergedTree,
    /// A plane has three: behind, on and in front. Those from `child_count` on are kept only for their buffers.
    pub(super) children: Vec<ChildRegion>,
    pub(super) child_count: usize,
    /// Around a leaf's items, in the world.
    pub(crate) bounds: Aabb,
}

impl Region {
    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self.role, Role::Leaf)
    }

    /// Brings it up to date with what its parent has `given` it, and tells each child what it must do.
    pub(super) fn update(
        &mut self,
        given: &ChildRegion,
        is_leaf: bool,
        input: &MergeInput<'_>,
        merger: &mut Merger,
    ) -> Result<(), TooManyCuts> {
        let (bodies, set) = (input.bodies, given.batch.set_from(0, input.bodies));
        let role = self.role;
        match role {
            _ if is_leaf || given.redo != Redo::Changes => {}
            Role::Divided(kept) if self.pass_down_changes(&given.batch, kept, input, merger) => {
                return input.budget.spend(merger.divider.clipper.cuts);
            }
            Role::Cluster if cluster::gather(set, &mut merger.members) => {
                self.become_cluster(Redo::Changes, input, merger);
                return Ok(());
            }
            _ => {}
        }
        merger.load(&given.batch, bodies);
        self.merged.clear();
        match (!is_leaf).then(|| merger.step(0, bodies)) {
            Some(Step::Divided(division)) => {
                let (items, fragments) = (set.items.len(), count_fragments(set.items));
                self.role = Role::Divided(KeptPlane {
                    division,
                    items,
                    fragments,
                });
                let slots = (self.merged).add_fork(LinkIndex::ROOT, NodeKind::Split(division.slab));
                let (clipper, scratch) = (&mut merger.divider.clipper, &merger.scratch);
                let parts = [Part::Back, Part::Own, Part::Front];
                for (child, part) in self.set_child_count(parts.len()).iter_mut().zip(parts) {
                    (child.slot, child.is_coplanar) = (slots[part], part == Part::Own);
                    (child.redo, child.member) = (Redo::Everything, None);
                    child.batch.clear();
                    let items = clipper.sides.of(part);
                    scratch.measure(items, bodies);
                    (items.iter()).for_each(|item| child.batch.adopt(item, scratch));
                }
                input.budget.spend(clipper.cuts)
            }
            Some(Step::Cluster) => {
                self.become_cluster(Redo::Everything, input, merger);
                Ok(())
            }
            Some(Step::Rebuild) | None => {
                (self.role, self.child_count, self.bounds) = (Role::Leaf, 0, set.bounds());
                merger.merge(&mut self.merged, given.is_coplanar, input)
            }
        }
    }

    fn set_child_count(&mut self, count: usize) -> &mut [ChildRegion] {
        self.child_count = count;
        if self.children.len() < count {
            self.children.resize_with(count, ChildRegion::default);
        }
        &mut self.children[..count]
    }

    /// Clips only the changed items by the plane that it has. Returns false if that plane should go.
    fn pass_down_changes(
        &mut self,
        batch: &Batch,
        mut kept: KeptPlane,
        &MergeInput {
            bodies, changed, ..
        }: &MergeInput<'_>,
        merger: &mut Merger,
    ) -> bool {
        let is_changed = |item: &&MergeItem| changed.contains(item.body);
        let (count, moved) = (
            batch.items.len(),
            batch.items.iter().filter(is_changed).count(),
        );
        // A plane whose body has changed now cuts that body too, so it is given up sooner.
        let has_lost_body = (kept.division.plane_of.take_if(|it| changed.contains(*it))).is_some();
        // Choosing anew whenever a size has doubled or halved keeps the regions in balance.
        let is_alike = |now: usize, then: usize| now.max(then) <= 2 * now.min(then) + FEW_ITEMS;
        if moved * if has_lost_body { 4 } else { 2 } > count
            || !is_alike(count, kept.items)
            || !is_alike(count_fragments(&batch.items), kept.fragments)
        {
            return false;
        }
        self.role = Role::Divided(kept);

        let (margins, scratch) = (batch.set_from(0, bodies).margins(), &mut merger.scratch);
        let plane = ClipPlane::new(&kept.division.slab, &margins);
        let clipper = &mut merger.divider.clipper;
        scratch.clear();
        clipper.reset();
        for item in batch.items.iter().filter(is_changed) {
            scratch.adopt(item, batch);
            let item = scratch.items[scratch.items.len() - 1];
            clipper.clip(&item, &plane, &bodies[item.body], scratch);
        }
        for (child, arrivals) in self.children.iter_mut().zip(clipper.sides.each_mut()) {
            scratch.measure(arrivals, bodies);
            child.redo = Redo::Nothing;
            if child.batch.remove(|body| changed.contains(body)) || !arrivals.is_empty() {
                child.redo = Redo::Changes;
            }
            (arrivals.iter()).for_each(|item| child.batch.adopt(item, scratch));
        }
        let [back, on, front] =
            std::array::from_fn(|it| self.children[it].batch.set_from(0, bodies));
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
                child.batch.clear();
                merger.scratch.clear();
                merger.open_member(member, input.bodies);
                (merger.scratch.items.iter()).for_each(|it| child.batch.adopt(it, &merger.scratch));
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

    pub(super) fn heap_bytes(&self) -> usize {
        let batches: usize = self.children.iter().map(|it| it.batch.heap_bytes()).sum();
        size_of::<Self>() + self.merged.heap_bytes() + bytes_of(&self.children) + batches
    }
}
