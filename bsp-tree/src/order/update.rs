//! The two ways to bring an order up to date: afresh, or by following the eye.

use std::hint::select_unpredictable as select;

use bsp_geom::View;
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};

use super::Order;
use crate::FragmentId;
use crate::layout::Node;

/// Following the eye costs more than a fresh start once one plane in this many is due for a test.
const FOLLOW_BELOW_ONE_IN: usize = 4;
/// Past this odometer reading, `f32` deadlines grow too coarse to save tests.
const MAX_ODOMETER: f64 = 1024.0;
/// The indices of all but the rare fragment with more than six corners.
const COPY_WIDTH: usize = 12;
const LANES: usize = 16;
/// About how many planes are tested together.
const BATCH: usize = 128;

/// Tests a node's plane, and gives its next deadline too.
#[inline]
fn test(node: &Node, view: &View, odometer: f64, per_unit: f64) -> (bool, f32) {
    let distance = view.distance(&node.plane);
    // The factor outweighs the rounding to `f32`, so that a deadline is never late.
    let deadline = ((odometer + distance.abs() * per_unit) * (1.0 - 1e-6)) as f32;
    // A knot has no plane and is at distance zero, so it is always due and never flips.
    let can_flip = node.sizes()[0] + node.sizes()[2] > 0;
    (
        can_flip & (distance < 0.0),
        f32::from_bits(select(
            can_flip,
            deadline.to_bits(),
            f32::INFINITY.to_bits(),
        )),
    )
}

impl Order {
    /// Sorts for a view, and tells whether [`indices`](Self::indices) has changed. The first update
    /// always counts as a change.
    pub fn update(&mut self, view: View) -> bool {
        let _span = tracing::trace_span!("order").entered();
        self.changes.set_all(false);
        let Some(last) = self.view.replace(view) else {
            dispatch!(self.tree.0.simd, _ => self.start_afresh(&view, true));
            return true;
        };
        if last != view {
            self.odometer += last.step_to(&view) / self.unit;
            let reached = (self.odometer as f32).next_up();
            dispatch!(self.tree.0.simd, simd => {
                if self.odometer > MAX_ODOMETER || many_are_due(simd, &self.deadlines, reached) {
                    self.start_afresh(&view, false);
                } else {
                    self.follow(simd, &view, reached);
                }
            });
        }
        self.changes.any()
    }

    /// Forgets the last view, so that the next update starts afresh and counts as a change.
    pub fn reset(&mut self) {
        self.view = None;
    }

    #[inline(always)]
    fn start_afresh(&mut self, view: &View, is_first: bool) {
        let size = self.tree.sphere().radius;
        self.unit = if view.eye_point().is_some() && size.is_normal() {
            size
        } else {
            1.0
        };
        self.odometer = 0.0;
        if self.place_fragments(view) || is_first {
            self.write_indices();
            self.changes.set_all(true);
        }
    }

    /// Hands each node's children their positions, in one pass over the nodes as they are stored.
    /// Tells whether any node has flipped.
    #[inline(always)]
    fn place_fragments(&mut self, view: &View) -> bool {
        let nodes = &self.tree.layout().nodes[..];
        let (starts, order) = (&mut self.starts[..], &mut self.fragments[..]);
        let per_unit = self.unit.recip();
        let (spare, mut changed) = (order.len() - 1, false);
        let states = self.flipped.iter_mut().zip(&mut self.deadlines);
        for (index, (node, (was_flipped, deadline))) in nodes.iter().zip(states).enumerate() {
            let flipped;
            (flipped, *deadline) = test(node, view, 0.0, per_unit);
            changed |= flipped != std::mem::replace(was_flipped, flipped);

            let [back, middle, front] = node.sizes();
            let start = starts[index];
            let middle_start = start + select(flipped, front, back);
            let back_start = select(flipped, middle_start + middle, start);
            let front_start = select(flipped, start, middle_start + middle);

            // Every child is treated as both a node and a lone fragment, which is cheaper than a
            // branch that guesses wrong. What does not apply goes to a spare slot, or to one that a
            // later write fills.
            let [first, own, marks, marks_end, _] = node.fragments;
            starts[select(back > 1, index + 1, nodes.len())] = back_start;
            starts[select(front > 1, node.nodes[1] as usize, nodes.len())] = front_start;
            order[select(back > 0, back_start as usize, spare)] = FragmentId(first);
            order[select(front > 0, front_start as usize, spare)] = FragmentId(marks_end);
            order[select(middle > 0, middle_start as usize, spare)] = FragmentId(own);
            order[select(middle > 1, middle_start as usize + 1, spare)] = FragmentId(own + 1);
            if (middle > 2) | (marks_end - marks > 1) {
                let slots = &mut order[middle_start as usize..][..middle as usize];
                slots
                    .iter_mut()
                    .zip(own..)
                    .for_each(|(slot, id)| *slot = FragmentId(id));
                if marks_end - marks > 1 {
                    starts[node.nodes[0] as usize] = middle_start + (marks - own);
                }
            }
        }
        changed
    }

    #[inline(always)]
    fn write_indices(&mut self) {
        let layout = self.tree.layout();
        let (source, target) = (&layout.indices[..], &mut self.indices[..]);
        let mut at = 0;
        for (id, index_start) in self.fragments[..layout.sources.len()]
            .iter()
            .zip(&mut self.index_starts)
        {
            *index_start = at as u32;
            let range = layout.index_range(id.0..id.0 + 1);
            let len = range.end - range.start;
            // A copy of fixed size has no branches. The next fragment overwrites the excess.
            match (
                source[range.start..].first_chunk::<COPY_WIDTH>(),
                target[at..].first_chunk_mut(),
            ) {
                (Some(from), Some(to)) if len <= COPY_WIDTH => *to = *from,
                _ => target[at..at + len].copy_from_slice(&source[range]),
            }
            at += len;
        }
    }

    /// Tests the planes that are due. Parents come first, so their children have already moved.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, view: &View, reached: f32) {
        let per_unit = self.unit.recip();
        let mut due = [0; BATCH + 64];
        let mut firsts = (0..self.deadlines.len()).step_by(64).peekable();
        while firsts.peek().is_some() {
            // The nodes are listed first and tested without branches, so that their loads overlap.
            let mut count = 0;
            while count < BATCH
                && let Some(first) = firsts.next()
            {
                let mut bits = due_among(simd, &self.deadlines[first..], reached);
                let end = count + bits.count_ones() as usize;
                while count < end {
                    for slot in &mut due[count..][..4] {
                        *slot = first as u32 + bits.trailing_zeros();
                        bits &= bits.wrapping_sub(1);
                    }
                    count += 4;
                }
                count = end;
            }
            let (nodes, mut crossed) = (&self.tree.layout().nodes[..], 0);
            for turn in 0..count {
                let index = due[turn] as usize;
                let flipped;
                (flipped, self.deadlines[index]) =
                    test(&nodes[index], view, self.odometer, per_unit);
                due[crossed] = index as u32;
                crossed += usize::from(flipped != self.flipped[index]);
            }
            due[..crossed]
                .iter()
                .for_each(|&index| self.flip(index as usize));
        }
    }

    /// Swaps a node's two sides in place.
    fn flip(&mut self, index: usize) {
        let node = &self.tree.layout().nodes[index];
        let [marks_node, front_node, end_node] = node.nodes.map(|node| node as usize);
        let mut sizes = node.sizes().map(|size| size as usize);
        let mut subtrees = [
            index + 1..marks_node,
            marks_node..front_node,
            front_node..end_node,
        ];
        if self.flipped[index] {
            sizes.swap(0, 2);
            subtrees.swap(0, 2);
        }
        self.flipped[index] = !self.flipped[index];

        let start = self.starts[index] as usize;
        let [a, b, c] = sizes;
        let edges = [start, start + a, start + a + b, start + a + b + c];
        let index_edges = edges.map(|position| self.index_starts[position] as usize);
        let index_sizes = [0, 1, 2].map(|part| index_edges[part + 1] - index_edges[part]);
        for (part, subtree) in subtrees.into_iter().enumerate() {
            add(&mut self.starts[subtree], shift(sizes, part));
            add(
                &mut self.index_starts[edges[part]..edges[part + 1]],
                shift(index_sizes, part),
            );
        }
        swap_ends(&mut self.fragments[start..], sizes);
        swap_ends(&mut self.index_starts[start..], sizes);
        swap_ends(&mut self.indices[index_edges[0]..], index_sizes);
        self.changes.add(index_edges[0]..index_edges[3]);
    }
}

/// A bit for each of the first 64 deadlines that has been reached.
#[inline(always)]
fn due_among<S: Simd>(simd: S, deadlines: &[f32], reached: f32) -> u64 {
    let mut due = 0;
    if let Some(block) = deadlines.first_chunk::<64>() {
        for (i, lanes) in block.as_chunks::<LANES>().0.iter().enumerate() {
            due |= f32x16::load_array_ref(simd, lanes)
                .simd_le(reached)
                .to_bitmask()
                << (i * LANES);
        }
    } else {
        for (i, &deadline) in deadlines.iter().enumerate() {
            due |= u64::from(deadline <= reached) << i;
        }
    }
    due
}

/// Judges by a sample, since either answer gives the same order.
#[inline(always)]
fn many_are_due<S: Simd>(simd: S, deadlines: &[f32], reached: f32) -> bool {
    let (mut due, mut sampled) = (0, 0);
    for chunk in deadlines.chunks((deadlines.len() / 16).max(64)) {
        due += due_among(simd, chunk, reached).count_ones() as usize;
        sampled += chunk.len().min(64);
    }
    due * FOLLOW_BELOW_ONE_IN > sampled
}

/// How far one of three blocks moves when the outer two are swapped, modulo 2³².
fn shift([a, b, c]: [usize; 3], block: usize) -> u32 {
    [b + c, c.wrapping_sub(a), (a + b).wrapping_neg()][block] as u32
}

fn add(values: &mut [u32], shift: u32) {
    values
        .iter_mut()
        .for_each(|value| *value = value.wrapping_add(shift));
}

/// Turns blocks `a b c` at the start of a slice into `c b a`.
fn swap_ends<T>(slice: &mut [T], [a, b, c]: [usize; 3]) {
    slice[..a + b + c].rotate_left(a);
    slice[..b + c].rotate_left(b);
}
