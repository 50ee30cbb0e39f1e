//! Merging items: dividing them by planes until each is alone.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bsp_geom::Kind;
use bsp_geom::internals::SharedSort;
use bsp_tree::internals::Margins;

use super::batch::{Batch, Item, count_fragments};
use super::cell::{Cell, LinkIndex, Member, Rule};
use super::choose::{self, Chooser};
use super::clip::{BACK, FRONT, MIDDLE};
use super::cluster;
use super::divide::{Divider, Division, margins_of};
use super::rebuild::Rebuilder;
use crate::body::{Bodies, BodyId};

/// Up to this many fragments go to the builder sooner than another plane is looked for.
const FEW_FRAGMENTS: usize = 192;
/// Items are a tangle if there are this many, and the best plane may cut this share of them.
const TANGLED_ITEMS: usize = 12;
const TANGLED_SHARE: f32 = 0.4;
/// Lists this short gain nothing from their trees. Many of them that overlap at all go to the builder,
/// as long as they make a cell that is quick to build again.
const TINY: usize = 16;
const MOST_REBUILT: usize = 4096;
/// How many planes through the middle are tried, before all goes to the builder.
const HALVINGS: usize = 6;

/// A frame has made more cuts than it may.
#[derive(Clone, Copy, Debug)]
pub(super) struct TooManyCuts;

/// The cuts of one frame, on all threads.
#[derive(Debug)]
pub(super) struct Budget {
    pub(super) cuts: AtomicUsize,
    pub(super) most: usize,
}

impl Budget {
    pub(super) fn spend(&self, cuts: usize) -> Result<(), TooManyCuts> {
        let fits = self.cuts.fetch_add(cuts, Relaxed) + cuts <= self.most;
        fits.then_some(()).ok_or(TooManyCuts)
    }
}

/// What to do next with some items.
pub(super) enum Step {
    /// The clipper holds their parts.
    Divided(Division),
    /// [`Merger::members`] holds them.
    Cluster,
    Rebuild,
}

/// Items to merge: the last `len` of the scratch batch.
#[derive(Clone, Copy, Debug)]
struct PendingItems {
    len: usize,
    slot: LinkIndex,
    /// How many references and corners there were when it was made. No task left needs newer ones.
    level: [usize; 2],
}

/// One thread's buffers.
#[derive(Clone, Debug, Default)]
pub(super) struct Merger {
    pub(super) scratch: Batch,
    pub(super) margins: Margins,
    pub(super) divider: Divider,
    pub(super) members: Vec<Member>,
    chooser: Chooser,
    rebuilder: Rebuilder,
    tasks: Vec<PendingItems>,
    family: Vec<BodyId>,
}

impl Merger {
    /// Starts on the items of a batch.
    pub(super) fn load(&mut self, batch: &Batch, bodies: &Bodies) {
        self.scratch.items.clone_from(&batch.items);
        self.scratch.references.clone_from(&batch.references);
        self.scratch.corners.clone_from(&batch.corners);
        self.margins = margins_of(&batch.items, bodies);
    }

    /// Finds what to do with the items from `start` on, of which there are some.
    #[inline]
    pub(super) fn step(&mut self, start: usize, bodies: &Bodies) -> Step {
        if let [only] = &mut self.scratch.items[start..] {
            only.measure(&self.scratch.references, &bodies[only.body]);
        }
        let items = &self.scratch.items[start..];
        if items.iter().all(Item::is_ball) && cluster::gather(items, bodies, &mut self.members) {
            return Step::Cluster;
        }
        let choice = (self.chooser).choose(items, (&self.scratch, bodies), self.margins.widest);
        let may_cut = choice.is_none_or(|choice| {
            choice.cut_share > 0.0
                || choice.division.lender.is_some()
                || items.iter().any(Item::is_ball)
        });
        if may_cut && items.len() > 1 && cluster::gather(items, bodies, &mut self.members) {
            let clear = cluster::clear_plane(&self.members).map(Division::free);
            return (clear.and_then(|division| self.attempt(start, division, bodies)))
                .unwrap_or(Step::Cluster);
        }
        let cut_share = choice.map_or(1.0, |choice| choice.cut_share);
        if items.len() >= TANGLED_ITEMS && cut_share > TANGLED_SHARE / 3.0 {
            let fragments = count_fragments(items);
            if fragments <= (TINY * items.len()).min(MOST_REBUILT) {
                return Step::Rebuild;
            }
        }
        if items.len() >= TANGLED_ITEMS && cut_share > TANGLED_SHARE {
            let proposed =
                (self.rebuilder).propose((items, &self.scratch), (bodies, &self.margins));
            if let Some(step) =
                proposed.and_then(|plane| self.attempt(start, Division::free(plane), bodies))
            {
                return step;
            }
        }
        if self.scratch.items.len() == start + 1 && choice.is_none() {
            return Step::Rebuild;
        }
        let chosen = choice.map(|choice| choice.division);
        (chosen.and_then(|division| self.attempt(start, division, bodies)))
            .or_else(|| self.detour(start, chosen, bodies))
            .unwrap_or(Step::Rebuild)
    }

    /// Looks for another plane than the one that failed, unless the builder is the quicker way.
    #[cold]
    fn detour(&mut self, start: usize, failed: Option<Division>, bodies: &Bodies) -> Option<Step> {
        if failed.is_some_and(|division| division.lender.is_none())
            && let Some(lent) =
                choose::lent_plane(&self.scratch.items[start..], &self.scratch, bodies)
            && let Some(step) = self.attempt(start, lent, bodies)
        {
            return Some(step);
        }
        let turns = if count_fragments(&self.scratch.items[start..]) > FEW_FRAGMENTS {
            HALVINGS
        } else {
            0
        };
        (0..turns).find_map(|turn| {
            let plane = choose::halving_plane(&self.scratch.items[start..], turn);
            self.attempt(start, Division::free(plane), bodies)
        })
    }

    /// Divides by a plane, unless that is unsafe or leaves as much to do as before.
    #[inline]
    fn attempt(&mut self, start: usize, division: Division, bodies: &Bodies) -> Option<Step> {
        if !(self.divider).divide(
            (&mut self.scratch, start),
            &division,
            (bodies, &self.margins),
        ) {
            return None;
        }
        // An item that is alone needs no more planes, and so no box.
        let is_lent = division.lender.is_some();
        for part in [BACK, FRONT] {
            if !is_lent || self.divider.clipper.parts[part].len() > 1 {
                self.divider.clipper.measure(part, &self.scratch, bodies);
            }
        }
        // A tree has only so many planes to lend, so only the others need show that a merge will end.
        let (items, parts) = (&self.scratch.items[start..], &self.divider.clipper.parts);
        let is_smaller = |side: &[Item]| {
            side.len() < items.len() || 8 * count_fragments(side) < 7 * count_fragments(items)
        };
        let makes_progress = is_lent || is_smaller(&parts[BACK]) && is_smaller(&parts[FRONT]);
        makes_progress.then_some(Step::Divided(division))
    }

    /// Merges all the items into a cell. If they `are_flat`, they are all on one plane.
    pub(super) fn merge(
        &mut self,
        cell: &mut Cell,
        are_flat: bool,
        (bodies, budget): (&Bodies, &Budget),
    ) -> Result<(), TooManyCuts> {
        self.tasks.clear();
        if are_flat {
            let Batch { items, .. } = &mut self.scratch;
            std::mem::swap(items, &mut self.divider.clipper.parts[MIDDLE]);
            self.pile(cell, LinkIndex::ROOT, bodies);
            std::mem::swap(
                &mut self.scratch.items,
                &mut self.divider.clipper.parts[MIDDLE],
            );
        } else {
            self.schedule(0, cell, LinkIndex::ROOT, bodies);
        }
        let mut cuts = 0;
        while let Some(PendingItems { len, slot, level }) = self.tasks.pop() {
            self.scratch.references.truncate(level[0]);
            self.scratch.corners.truncate(level[1]);
            let start = self.scratch.items.len() - len;
            // A lone item comes here only if it is a ball, or a blurred body for the builder.
            match self.step(start, bodies) {
                Step::Divided(division) => {
                    cuts += self.divider.clipper.cuts;
                    self.scratch.items.truncate(start);
                    let first = cell.add_node(slot, Rule::Plane(division.slab), 4);
                    self.pile(cell, first.after(1), bodies);
                    for (part, slot) in [(FRONT, first.after(3)), (BACK, first)] {
                        let start = self.scratch.items.len();
                        (self.scratch.items).extend_from_slice(&self.divider.clipper.parts[part]);
                        self.schedule(start, cell, slot, bodies);
                    }
                }
                Step::Cluster => {
                    self.scratch.items.truncate(start);
                    let first = cell.add_cluster(slot, &self.members);
                    for index in 0..self.members.len() {
                        self.schedule_member(self.members[index], cell, first.after(index), bodies);
                    }
                }
                Step::Rebuild => cuts += self.rebuild(start, (cell, slot), (bodies, budget))?,
            }
            if cuts > 1024 {
                budget.spend(std::mem::take(&mut cuts))?;
            }
        }
        cell.finish();
        budget.spend(cuts)
    }

    /// Gives the items from `start` on to the builder, and returns the number of cuts.
    fn rebuild(
        &mut self,
        start: usize,
        (cell, slot): (&mut Cell, LinkIndex),
        (bodies, budget): (&Bodies, &Budget),
    ) -> Result<usize, TooManyCuts> {
        let items = &self.scratch.items[start..];
        let (margins, left) = (
            margins_of(items, bodies),
            budget.most.saturating_sub(budget.cuts.load(Relaxed)),
        );
        if !(self.rebuilder).build(
            (items, &self.scratch),
            (cell, slot),
            (bodies, &margins),
            left,
        ) {
            return Err(TooManyCuts);
        }
        self.scratch.items.truncate(start);
        while let Some((ball, slot)) = self.rebuilder.balls.pop() {
            self.scratch.push_placed(ball, &bodies[ball]);
            self.schedule(self.scratch.items.len() - 1, cell, slot, bodies);
        }
        Ok(self.rebuilder.cuts)
    }

    /// Takes the items from `start` on as a task, unless there is nothing to merge.
    #[inline]
    fn schedule(&mut self, start: usize, cell: &mut Cell, slot: LinkIndex, bodies: &Bodies) {
        match self.scratch.items[start..] {
            [] => {}
            [only] if !only.is_ball() && !bodies[only.body].pose.is_blurred => {
                cell.add_item(slot, &only, &self.scratch, bodies);
                self.scratch.items.pop();
            }
            ref items => self.tasks.push(PendingItems {
                len: items.len(),
                slot,
                level: [self.scratch.references.len(), self.scratch.corners.len()],
            }),
        }
    }

    fn schedule_member(
        &mut self,
        member: Member,
        cell: &mut Cell,
        slot: LinkIndex,
        bodies: &Bodies,
    ) {
        let start = self.scratch.items.len();
        push_contents(member, (bodies, &mut self.family), &mut self.scratch);
        if self.scratch.items.len() > start + 1 {
            let inside = margins_of(&self.scratch.items[start..], bodies);
            self.margins.widest = self.margins.widest.max(inside.widest);
            self.margins.noise = self.margins.noise.max(inside.noise);
        }
        self.schedule(start, cell, slot, bodies);
    }

    /// Fills a batch with what a member of a cluster holds.
    pub(super) fn unpack(&mut self, member: Member, bodies: &Bodies, batch: &mut Batch) {
        batch.clear();
        push_contents(member, (bodies, &mut self.family), batch);
    }

    /// Puts the clipper's middle part in a slot: polygons in the order of their bodies, then marks.
    #[inline]
    fn pile(&mut self, cell: &mut Cell, mut slot: LinkIndex, bodies: &Bodies) {
        let (items, scratch) = (&mut self.divider.clipper.parts[MIDDLE], &self.scratch);
        if items.len() > 1 {
            items.shared_sort_by_key(|item| {
                let (body, first) = (
                    &bodies[item.body],
                    &scratch.references[item.references.start as usize],
                );
                let are_marks =
                    body.tree.has_marks() && first.source(&body.tree).kind() != Kind::Polygon;
                (are_marks, body.rank)
            });
            slot = cell.add_node(slot, Rule::Fixed, items.len());
        }
        for (offset, item) in items.iter().enumerate() {
            cell.add_item(slot.after(offset), item, scratch, bodies);
        }
    }
}

/// Adds a body's own tree and, if it is a ball, the descendants that it carries.
fn push_contents(member: Member, (bodies, family): (&Bodies, &mut Vec<BodyId>), batch: &mut Batch) {
    let id = member.body;
    batch.push_whole(id, &bodies[id]);
    if member.is_ball {
        bodies.family(id, family, |body| !body.is_point());
        (family[1..].iter()).for_each(|&carried| batch.push_placed(carried, &bodies[carried]));
    }
}
