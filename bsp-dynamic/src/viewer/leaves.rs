//! Giving each leaf of the overlay its range of the index buffer, and keeping that range in order.

use std::ops::Range;

use bsp_geom::View;
use bsp_geom::internals::SharedSort;
use bsp_tree::internals::{Shifts, Sweep, join};

use super::contents::Contents;
use super::draw::draw;
use super::follow::Follower;
use crate::overlay::cell::RegionId;
use crate::overlay::walk::{Part, Walk};
use crate::pool::Clock;
use crate::storage::{Buffers, Spares};

/// A thread takes at least this many indices at a time.
const GRAIN: usize = 1 << 14;

#[derive(Clone, Debug, Default)]
struct Leaf {
    /// Where its indices are, if the last frame showed it.
    range: Range<usize>,
    shown: Clock,
    follower: Follower,
    /// What the last frame changed, counted from its start.
    changed: Vec<Range<usize>>,
}

/// A leaf that has been taken out, so that a thread can work on it.
#[derive(Clone, Debug)]
struct LeafTask {
    id: RegionId,
    leaf: Box<Leaf>,
    /// Whether the buffer holds it in order for the last view.
    is_kept: bool,
    has_moved: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Leaves {
    pub(super) indices: Vec<u32>,
    /// The last frame that it laid out.
    shown: Option<Clock>,
    /// By region.
    leaves: Vec<Option<Box<Leaf>>>,
    tasks: Vec<LeafTask>,
    /// Ranges that are kept, and where they now start.
    moves: Vec<(Range<usize>, usize)>,
    stash: Vec<u32>,
    spares: Spares<(Shifts, Sweep)>,
}

impl Leaves {
    /// Where a leaf's indices start.
    pub(super) fn start_of(&self, id: RegionId) -> u32 {
        self.leaves[id.0 as usize]
            .as_ref()
            .map_or(0, |leaf| leaf.range.start as u32)
    }

    /// Notes the ranges that it changes, and tells whether the view or any leaf has changed.
    pub(super) fn update(
        &mut self,
        contents: &Contents<'_>,
        (view, last): (View, Option<(Clock, View)>),
        changed: &mut Vec<Range<usize>>,
    ) -> bool {
        let (overlay, now) = (contents.merged.overlay, contents.pool.now());
        if last.is_some_and(|(seen, last_view)| last_view == view && overlay.last_merged <= seen) {
            return false;
        }
        let shown = self.shown.replace(now);
        self.leaves.resize_with(overlay.region_count(), || None);
        self.moves.clear();
        let (mut walk, mut end) = (Walk::new(contents.merged, view, contents.merged.root()), 0);
        let is_leaf =
            |part: &Part<'_>| matches!(*part, Part::Region(id) if overlay.region(id).is_leaf());
        while let Some(Part::Region(id)) = walk.next_part(is_leaf) {
            let (region, mut leaf) = (
                overlay.region(id),
                self.leaves[id.0 as usize].take().unwrap_or_default(),
            );
            let range = end..end + region.cell.index_count(region.cell.root()) as usize;
            let is_kept = shown == Some(leaf.shown) && region.merged <= leaf.shown;
            let has_moved = is_kept && leaf.range != range;
            match self.moves.last_mut() {
                _ if !is_kept => {}
                Some((from, to)) if from.end == leaf.range.start && *to + from.len() == end => {
                    from.end = leaf.range.end
                }
                _ => self.moves.push((leaf.range.clone(), end)),
            }
            (end, leaf.range, leaf.shown) = (range.end, range, now);
            self.tasks.push(LeafTask {
                id,
                leaf,
                is_kept,
                has_moved,
            });
        }
        self.move_kept_ranges(end);

        let last_view = last.map_or(view, |(_, last_view)| last_view);
        let work = |tasks: &mut [LeafTask], mut indices: &mut [u32]| {
            self.spares.with(|(shifts, sweep)| {
                for LeafTask {
                    id, leaf, is_kept, ..
                } in tasks
                {
                    let own = indices
                        .split_off_mut(..leaf.range.len())
                        .expect("the ranges tile the buffer");
                    leaf.changed.clear();
                    let is_in_order = *is_kept
                        && (view == last_view
                            || (leaf.follower).follow(
                                (contents.merged, *id),
                                [last_view, view],
                                sweep,
                                (own, &mut leaf.changed),
                            ));
                    if !is_in_order && !own.is_empty() {
                        leaf.follower.lose(!*is_kept);
                        leaf.changed.clear();
                        leaf.changed.push(0..own.len());
                        draw(contents.merged, *id, view, shifts, own);
                    }
                }
            });
        };
        share_out(
            &mut self.tasks,
            &mut self.indices,
            contents.in_parallel,
            &work,
        );

        for LeafTask {
            id,
            mut leaf,
            has_moved,
            ..
        } in self.tasks.drain(..)
        {
            let start = leaf.range.start;
            if has_moved && !leaf.range.is_empty() {
                changed.push(leaf.range.clone());
            } else {
                leaf.changed.shared_sort_by_key(|range| range.start);
                changed.extend(
                    leaf.changed
                        .iter()
                        .map(|range| start + range.start..start + range.end),
                );
            }
            self.leaves[id.0 as usize] = Some(leaf);
        }
        true
    }

    /// Brings the buffer to its new length, with what is kept in its new places.
    fn move_kept_ranges(&mut self, len: usize) {
        let Self {
            indices,
            moves,
            stash,
            ..
        } = self;
        moves.retain(|(from, to)| from.start != *to);
        indices.resize(len.max(indices.len()), 0);
        if moves.is_sorted_by_key(|(from, _)| from.start) {
            // None overtakes another, so each can move once those in its way have.
            let down = moves.iter().filter(|(from, to)| *to < from.start);
            let up = moves.iter().rev().filter(|(from, to)| *to > from.start);
            down.chain(up)
                .for_each(|(from, to)| indices.copy_within(from.clone(), *to));
        } else {
            stash.clear();
            moves
                .iter()
                .for_each(|(from, _)| stash.extend_from_slice(&indices[from.clone()]));
            let mut rest = &stash[..];
            for (from, to) in moves.iter() {
                let (first, others) = rest.split_at(from.len());
                indices[*to..][..first.len()].copy_from_slice(first);
                rest = others;
            }
        }
        indices.truncate(len);
    }

    pub(super) fn buffers(&mut self, buffers: &mut Buffers) {
        if buffers.is_shrinking() {
            (self.spares, self.stash) = Default::default();
        }
        for slot in &mut self.leaves {
            slot.take_if(|leaf| buffers.is_shrinking() && Some(leaf.shown) != self.shown);
            if let Some(leaf) = slot {
                leaf.follower.buffers(buffers);
                buffers.add(&mut leaf.changed).add_bytes(size_of::<Leaf>());
            }
        }
        buffers
            .add(&mut self.indices)
            .add(&mut self.leaves)
            .add(&mut self.tasks);
        buffers.add(&mut self.moves).add(&mut self.stash);
    }
}

/// Calls `work` with some tasks and their indices at a time.
fn share_out(
    tasks: &mut [LeafTask],
    indices: &mut [u32],
    in_parallel: bool,
    work: &(impl Fn(&mut [LeafTask], &mut [u32]) + Sync),
) {
    if !in_parallel || tasks.len() < 2 || indices.len() < GRAIN {
        return work(tasks, indices);
    }
    let (first, second) = tasks.split_at_mut(tasks.len() / 2);
    let (low, high) = indices.split_at_mut(second[0].leaf.range.start - first[0].leaf.range.start);
    join(
        true,
        || share_out(first, low, true, work),
        || share_out(second, high, true, work),
    );
}
