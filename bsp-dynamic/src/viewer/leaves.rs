//! Giving each leaf of the overlay its range of the index buffer, and keeping that range in order.

use std::ops::Range;

use bsp_tree::internals::{DueNodes, Shifts, join};

use super::contents::ViewerUpdate;
use super::draw::draw;
use super::follow::LeafFollower;
use crate::memory::{Spares, bytes_of, resize};
use crate::overlay::merged_tree::RegionId;
use crate::overlay::walk::{SceneBranch, Walk};

/// A thread takes at least this many indices at a time.
const GRAIN: usize = 1 << 14;

/// What a viewer keeps for one leaf.
#[derive(Clone, Debug, Default)]
struct ViewedLeaf {
    /// Where its indices were when it was last shown.
    range: Range<usize>,
    follower: LeafFollower,
    /// What that frame changed, counted from its start.
    changed: Vec<Range<usize>>,
}

/// A leaf that has been taken out, so that a thread can work on it.
#[derive(Clone, Debug)]
struct LeafTask {
    id: RegionId,
    leaf: Box<ViewedLeaf>,
    /// Whether the buffer holds it in order for the last view.
    is_kept: bool,
    has_moved: bool,
}

impl LeafTask {
    /// Puts its indices in order for the new view.
    fn run(
        &mut self,
        update: &ViewerUpdate<'_>,
        shifts: &mut Shifts,
        due: &mut DueNodes,
        indices: &mut [u32],
    ) {
        let (follower, changed) = (&mut self.leaf.follower, &mut self.leaf.changed);
        changed.clear();
        if indices.is_empty() {
            return;
        }
        let is_in_order = self.is_kept
            && (update.view == update.last_view
                || follower.follow(update, self.id, due, indices, changed));
        if !is_in_order {
            follower.note_drawn(!self.is_kept);
            draw(update.contents.tree, self.id, update.view, shifts, indices);
        }
        if !is_in_order || self.has_moved {
            changed.clear();
            changed.push(0..indices.len());
        }
        changed.sort_unstable_by_key(|range| range.start);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Leaves {
    pub(super) indices: Vec<u32>,
    /// By region.
    leaves: Vec<Option<Box<ViewedLeaf>>>,
    tasks: Vec<LeafTask>,
    /// Ranges that are kept, and where they now start.
    moves: Vec<(Range<usize>, usize)>,
    /// Holds those ranges while they pass each other.
    stash: Vec<u32>,
    spares: Spares<(Shifts, DueNodes)>,
}

impl Leaves {
    /// Where a leaf's indices start.
    pub(super) fn start_of(&self, id: RegionId) -> u32 {
        (self.leaves[id.0 as usize].as_ref()).map_or(0, |leaf| leaf.range.start as u32)
    }

    /// Puts the buffer in order, and notes the ranges that it changes.
    pub(super) fn update(&mut self, update: &ViewerUpdate<'_>, changed: &mut Vec<Range<usize>>) {
        let len = self.assign_ranges(update);
        self.move_kept_ranges(len);
        let work = |tasks: &mut [LeafTask], mut indices: &mut [u32]| {
            self.spares.with(|(shifts, due)| {
                for task in tasks {
                    let own = indices.split_off_mut(..task.leaf.range.len());
                    task.run(update, shifts, due, own.expect("ranges tile the buffer"));
                }
            });
        };
        let (tasks, indices) = (&mut self.tasks, &mut self.indices);
        share_out(tasks, indices, update.in_parallel, &work);
        for LeafTask { id, leaf, .. } in tasks.drain(..) {
            let start = leaf.range.start;
            changed.extend((leaf.changed.iter()).map(|it| start + it.start..start + it.end));
            self.leaves[id.0 as usize] = Some(leaf);
        }
    }

    /// Makes a task of each leaf, from far to near, and returns the buffer's new length.
    fn assign_ranges(&mut self, update: &ViewerUpdate<'_>) -> usize {
        let (tree, overlay) = (update.contents.tree, update.contents.tree.overlay);
        self.leaves.resize_with(overlay.region_count(), || None);
        self.moves.clear();
        let (mut walk, mut end) = (Walk::new(tree, update.view, tree.root()), 0);
        let is_leaf = |it: &SceneBranch<'_>| matches!(*it, SceneBranch::Region(id) if overlay.region(id).is_leaf());
        while let Some(SceneBranch::Region(id)) = walk.next(is_leaf) {
            let merged = &overlay.region(id).merged;
            let mut leaf = self.leaves[id.0 as usize].take().unwrap_or_default();
            let range = end..end + merged.index_count(merged.root()) as usize;
            let is_kept = !overlay.has_changed(id, update.last_frame);
            let has_moved = is_kept && leaf.range != range;
            match self.moves.last_mut() {
                _ if !has_moved => {}
                Some((from, to)) if from.end == leaf.range.start && *to + from.len() == end => {
                    from.end = leaf.range.end;
                }
                _ => self.moves.push((leaf.range.clone(), end)),
            }
            (end, leaf.range) = (range.end, range);
            self.tasks.push(LeafTask {
                id,
                leaf,
                is_kept,
                has_moved,
            });
        }
        end
    }

    /// Brings the buffer to its new length, with what is kept in its new places.
    fn move_kept_ranges(&mut self, len: usize) {
        let (indices, moves, stash) = (&mut self.indices, &self.moves, &mut self.stash);
        resize(indices, len.max(indices.len()));
        if moves.is_sorted_by_key(|(from, _)| from.start) {
            // None overtakes another, so each can move once those in its way have.
            let down = moves.iter().filter(|(from, to)| *to < from.start);
            let up = moves.iter().rev().filter(|(from, to)| *to > from.start);
            (down.chain(up)).for_each(|(from, to)| indices.copy_within(from.clone(), *to));
        } else {
            stash.clear();
            (moves.iter()).for_each(|(from, _)| stash.extend_from_slice(&indices[from.clone()]));
            for (from, to) in moves.iter().rev() {
                let start = stash.len() - from.len();
                indices[*to..][..from.len()].copy_from_slice(&stash[start..]);
                stash.truncate(start);
            }
        }
        indices.truncate(len);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let of_leaf =
            |it: &ViewedLeaf| size_of_val(it) + it.follower.heap_bytes() + bytes_of(&it.changed);
        let leaves: usize = self.leaves.iter().flatten().map(|it| of_leaf(it)).sum();
        let scratch = bytes_of(&self.tasks) + bytes_of(&self.moves) + bytes_of(&self.stash);
        leaves + scratch + bytes_of(&self.indices) + bytes_of(&self.leaves)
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
