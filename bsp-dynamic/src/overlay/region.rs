//! One convex part of space, which remembers its items so that it can be brought up to date alone.
//!
//! A large region takes one step of the merge, and hands the parts to its children. A small one is a
//! leaf, merged to the end. When a body changes, its items are taken out of the regions that it was in
//! and passed down the same planes again, and only the leaves that it left or entered are merged anew.

use bsp_geom::Aabb;
use bsp_geom::internals::SharedSort;

use super::batch::{Batch, Item, count_fragments};
use super::cell::{Cell, Link, LinkIndex, RegionId, Rule};
use super::clip::MIDDLE;
use super::cluster;
use super::divide::{Division, margins_of};
use super::merge::{Budget, Merger, Step, TooManyCuts};
use crate::body::{Bodies, BodyId, Changed};
use crate::pool::{Block, Clock, Pool};
use crate::storage::Buffers;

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

#[derive(Clone, Debug, Default)]
pub(super) struct Child {
    pub(super) region: Option<RegionId>,
    pub(super) batch: Batch,
    /// Where its parent links to it.
    pub(super) slot: LinkIndex,
    pub(super) redo: Redo,
    /// Whether it is what lies on its parent's plane.
    pub(super) is_flat: bool,
    /// The member that it holds, if its parent is a cluster.
    member: Option<BodyId>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Role {
    #[default]
    Leaf,
    /// With the number of items and of fragments that the plane was chosen for.
    Divided(Division, [usize; 2]),
    Cluster,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    role: Role,
    /// All of it if it is a leaf, and otherwise the one node above its children.
    pub(crate) cell: Cell,
    /// Those from `child_count` on are kept only for their buffers.
    pub(super) children: Vec<Child>,
    pub(super) child_count: usize,
    /// Around a leaf's items, in the world.
    pub(crate) bounds: Aabb,
    /// Its cell's new vertices.
    pub(crate) block: Block,
    /// When its cell was last made.
    pub(crate) merged: Clock,
}

/// What every region of a frame is made from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) changed: &'a Changed,
    pub(super) budget: &'a Budget,
}

impl Child {
    /// Where most items have changed, regions will not be kept. They then need only be enough to share
    /// among threads, so they may have `busy_size` fragments.
    pub(super) fn is_leaf(&self, depth: u8, changed: &Changed, busy_size: usize) -> bool {
        let (items, fragments) = (&self.batch.items, count_fragments(&self.batch.items));
        let most = if items.len() <= FEW_ITEMS {
            MOST_FRAGMENTS
        } else {
            FEW_FRAGMENTS
        };
        let is_busy = || {
            2 * items
                .iter()
                .filter(|item| changed.contains(item.body))
                .count()
                >= items.len()
        };
        let is_all_alone = depth == 0 && items.len() == 1;
        self.is_flat
            || is_all_alone
            || fragments <= most
            || fragments <= busy_size && is_busy()
            || depth >= MOST_DEPTH
    }
}

impl Region {
    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self.role, Role::Leaf)
    }

    /// Brings it up to date with its items, and tells each child what it must do.
    pub(super) fn update(
        &mut self,
        (input, is_leaf): (&Child, bool),
        setting: Setting<'_>,
        merger: &mut Merger,
    ) -> Result<(), TooManyCuts> {
        let Setting { bodies, budget, .. } = setting;
        let keeps_role = input.redo == Redo::Changes && !is_leaf;
        let role = self.role;
        match role {
            Role::Divided(division, sizes)
                if keeps_role
                    && self.pass_down_changes(&input.batch, (division, sizes), setting, merger) =>
            {
                return budget.spend(merger.divider.clipper.cuts);
            }
            Role::Cluster
                if keeps_role
                    && cluster::gather(&input.batch.items, bodies, &mut merger.members) =>
            {
                self.become_cluster(true, setting, merger);
                return Ok(());
            }
            _ => {}
        }
        merger.load(&input.batch, bodies);
        self.cell.clear();
        match (!is_leaf).then(|| merger.step(0, bodies)) {
            Some(Step::Divided(division)) => {
                let sizes = [input.batch.items.len(), count_fragments(&input.batch.items)];
                self.role = Role::Divided(division, sizes);
                let first = self
                    .cell
                    .add_node(LinkIndex::ROOT, Rule::Plane(division.slab), 4);
                for (part, child) in self.set_child_count(3).iter_mut().enumerate() {
                    (child.slot, child.is_flat) = (first.after([0, 1, 3][part]), part == MIDDLE);
                    (child.redo, child.member) = (Redo::Everything, None);
                    child.batch.clear();
                    merger
                        .divider
                        .clipper
                        .measure(part, &merger.scratch, bodies);
                    let items = &merger.divider.clipper.parts[part];
                    items
                        .iter()
                        .for_each(|item| child.batch.adopt(item, &merger.scratch));
                }
                budget.spend(merger.divider.clipper.cuts)
            }
            Some(Step::Cluster) => {
                self.become_cluster(false, setting, merger);
                Ok(())
            }
            Some(Step::Rebuild) | None => {
                (self.role, self.child_count) = (Role::Leaf, 0);
                self.bounds = (input.batch.items.iter())
                    .fold(Aabb::EMPTY, |all, item| all.union(&item.world));
                merger.merge(&mut self.cell, input.is_flat, (bodies, budget))
            }
        }
    }

    fn set_child_count(&mut self, count: usize) -> &mut [Child] {
        self.child_count = count;
        if self.children.len() < count {
            self.children.resize_with(count, Child::default);
        }
        &mut self.children[..count]
    }

    /// Clips only the changed items by the plane that it has. Returns false if that plane should go.
    fn pass_down_changes(
        &mut self,
        input: &Batch,
        (mut division, sizes): (Division, [usize; 2]),
        Setting {
            bodies, changed, ..
        }: Setting<'_>,
        merger: &mut Merger,
    ) -> bool {
        let is_changed = |item: &&Item| changed.contains(item.body);
        let (count, moved) = (
            input.items.len(),
            input.items.iter().filter(is_changed).count(),
        );
        let has_lost_lender = division
            .lender
            .take_if(|lender| changed.contains(*lender))
            .is_some();
        // Choosing anew whenever a size has doubled or halved keeps the regions in balance.
        let is_alike =
            |now: usize, then: usize| now <= 2 * then + FEW_ITEMS && then <= 2 * now + FEW_ITEMS;
        if moved * if has_lost_lender { 4 } else { 2 } > count
            || !is_alike(count, sizes[0])
            || !is_alike(count_fragments(&input.items), sizes[1])
        {
            return false;
        }
        self.role = Role::Divided(division, sizes);

        let (margins, scratch) = (margins_of(&input.items, bodies), &mut merger.scratch);
        let (knife, clipper) = (division.knife(&margins), &mut merger.divider.clipper);
        scratch.clear();
        clipper.reset();
        for item in input.items.iter().filter(is_changed) {
            scratch.adopt(item, input);
            let item = scratch.items[scratch.items.len() - 1];
            clipper.clip(&item, &knife, &bodies[item.body], scratch);
        }
        (0..3).for_each(|part| clipper.measure(part, scratch, bodies));
        for (child, arrivals) in self.children.iter_mut().zip(&clipper.parts) {
            let has_lost = child.batch.remove(|body| changed.contains(body));
            arrivals
                .iter()
                .for_each(|item| child.batch.adopt(item, scratch));
            child.redo = if has_lost || !arrivals.is_empty() {
                Redo::Changes
            } else {
                Redo::Nothing
            };
        }
        let parts = [0, 1, 2]
            .map(|part| &self.children[part].batch)
            .map(|batch| (batch, &batch.items[..]));
        clipper.grazed.bounds.is_empty()
            || merger.divider.is_safe(parts, &division, (bodies, &margins))
    }

    /// Gives each of the merger's members a child. Children are in the order of their bodies, so if
    /// the members are the same as before, those that have not changed `may_stay` as they are.
    fn become_cluster(
        &mut self,
        may_stay: bool,
        Setting {
            bodies, changed, ..
        }: Setting<'_>,
        merger: &mut Merger,
    ) {
        self.role = Role::Cluster;
        self.cell.clear();
        let first = self.cell.add_cluster(LinkIndex::ROOT, &merger.members);
        let place = |children: &[Child], body| {
            children.binary_search_by_key(&Some(body), |child| child.member)
        };
        let (members, before) = (&self.cell.members, &self.children[..self.child_count]);
        let stay = may_stay
            && before.len() == members.len()
            && members
                .iter()
                .all(|member| place(before, member.body).is_ok());
        if !stay {
            merger.members.shared_sort_by_key(|member| member.body);
            for (child, member) in self
                .set_child_count(merger.members.len())
                .iter_mut()
                .zip(&merger.members)
            {
                (child.member, child.is_flat) = (Some(member.body), false);
            }
        }
        let children = &mut self.children[..self.child_count];
        for (offset, member) in self.cell.members.iter().enumerate() {
            let child =
                &mut children[place(children, member.body).expect("each member has a child")];
            (child.slot, child.redo) = (first.after(offset), Redo::Nothing);
            if !stay || changed.contains(member.body) {
                child.redo = Redo::Everything;
                merger.unpack(*member, bodies, &mut child.batch);
            }
        }
    }

    /// Copies its cell's new vertices into the pool.
    pub(super) fn store_vertices(&mut self, pool: &mut Pool) {
        // The next merge here will make about as many.
        let count = self.cell.new_positions.len();
        let (positions, owners) = pool.write(&mut self.block, count, count.div_ceil(4));
        positions.copy_from_slice(&self.cell.new_positions);
        owners.copy_from_slice(&self.cell.new_owners);
        self.cell.first_vertex = self.block.start;
    }

    /// Hands over the regions of the children that start over, or that it no longer has.
    pub(super) fn release_children(&mut self, released: &mut Vec<RegionId>) {
        for (index, child) in self.children.iter_mut().enumerate() {
            let goes = index >= self.child_count || child.redo == Redo::Everything;
            released.extend(child.region.take_if(|_| goes));
        }
    }

    pub(super) fn link_children(&mut self, mut take: impl FnMut() -> RegionId) {
        for child in &mut self.children[..self.child_count] {
            let region = *child.region.get_or_insert_with(&mut take);
            self.cell.links[child.slot.0 as usize] = Link::Region(region);
        }
    }

    /// Empties it for reuse, and hands over its children's regions.
    pub(super) fn retire(&mut self, released: &mut Vec<RegionId>) {
        (self.role, self.child_count, self.merged) = (Role::Leaf, 0, Clock::default());
        self.cell.clear();
        self.release_children(released);
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.merged > Clock::default()
    }

    pub(super) fn buffers(&mut self, buffers: &mut Buffers) {
        self.cell.buffers(buffers);
        if buffers.is_shrinking() {
            self.children.truncate(self.child_count);
        }
        buffers.add(&mut self.children);
        self.children
            .iter_mut()
            .for_each(|child| child.batch.buffers(buffers));
    }
}
