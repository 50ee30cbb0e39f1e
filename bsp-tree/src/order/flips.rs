//! Finding the planes that the eye has crossed, without testing them all.
//!
//! The length of the eye's path is summed. Each plane has a *deadline*: the sum before which the eye
//! cannot have reached it. A step tests only the planes that are due.

use bsp_geom::internals::lesser;
use bsp_geom::{Plane, View};
use fearless_simd::Simd;

use super::deadline;
use crate::storage::links::{Links, Shift, movements};
use crate::storage::node::StoredNode;
use crate::storage::parts::Sides;

/// After a path this long, `f32` deadlines grow too coarse to save tests.
const LONGEST_PATH: f64 = 1024.0;
/// About how many planes are tested together.
const BATCH: usize = 256;
/// How many due nodes are listed at a time. Most blocks of deadlines have no more.
const LISTED: usize = 8;

/// Which nodes are flipped, how far that has moved each, and when each must next be tested.
#[derive(Clone, Debug, Default)]
pub(super) struct Flips {
    /// The length of the eye's path since the last restart, in multiples of `unit`.
    travelled: f64,
    /// Makes lengths fit in `f32`: the tree's size, or 1 for the angles of an orthographic view.
    unit: f64,
    /// Per node, and then the spare one that [`Links`] describes.
    pub(super) shifts: Vec<Shift>,
    /// Per node.
    pub(super) deadlines: Vec<f32>,
}

/// Scratch space for a pass over the nodes that are due, a batch at a time.
#[derive(Clone, Debug)]
pub struct DueNodes {
    /// The first node that the pass has not reached.
    next: usize,
    nodes: [u32; BATCH + 64 + LISTED],
    distances: [f64; BATCH + 64],
}

impl Default for DueNodes {
    fn default() -> Self {
        Self {
            next: 0,
            nodes: [0; _],
            distances: [0.0; _],
        }
    }
}

impl Flips {
    /// Makes room for nodes, each of which may or may not be able to flip.
    pub(super) fn reset(&mut self, can_flip: impl Iterator<Item = bool>) {
        let first_deadline = |can_flip| if can_flip { 0.0 } else { deadline::NEVER };
        self.deadlines.clear();
        self.deadlines.extend(can_flip.map(first_deadline));
        self.shifts.clear();
        (self.shifts).resize(self.deadlines.len() + 1, Shift::default());
        (self.travelled, self.unit) = (0.0, 1.0);
    }

    /// Counts a step of the eye, and tells whether the deadlines are still of use.
    #[inline]
    pub(super) fn advance(&mut self, step: f64) -> bool {
        self.travelled += step / self.unit;
        self.travelled <= LONGEST_PATH
    }

    /// Every plane that is within `margin` of the eye has a deadline no later than this.
    #[inline]
    pub(super) fn reached(&self, margin: f64) -> f32 {
        ((self.travelled + margin / self.unit) as f32).next_up()
    }

    /// Tests every plane of a tree of this size, and tells whether any node has flipped.
    #[inline(always)]
    pub(super) fn restart(
        &mut self,
        planes: &[Plane],
        links: &Links,
        view: &View,
        size: f64,
    ) -> bool {
        let is_measured = view.eye_point().is_some() && size.is_normal();
        (self.travelled, self.unit) = (0.0, if is_measured { size } else { 1.0 });
        let (per_unit, mut changes) = (self.unit.recip(), 0);
        let states = self.shifts.iter_mut().zip(&mut self.deadlines);
        for (plane, (shift, due)) in planes.iter().zip(states) {
            let (distance, can_flip) = (view.distance(plane), *due != deadline::NEVER);
            let is_flipped = can_flip & (distance < 0.0);
            changes |= u32::from(is_flipped != shift.is_flipped());
            *shift = Shift::unmoved(is_flipped);
            let next = deadline::after(0.0, distance * per_unit);
            *due = if can_flip { next } else { deadline::NEVER };
        }
        // Parents come first, so their shifts are final when their children read them.
        let shifts = &mut self.shifts[..=links.nodes.len()];
        for (node, link) in links.nodes.iter().enumerate() {
            let inherited = link.inherited(0, shifts);
            shifts[node].add(inherited);
        }
        changes != 0
    }

    /// Tests the next batch of the planes whose deadlines are `reached`, unless the pass is over. Returns
    /// the nodes that must flip, parents first, and the eye's least distance from a plane of the batch.
    #[inline(always)]
    pub(super) fn test_batch<'a, S: Simd>(
        &mut self,
        simd: S,
        planes: &[Plane],
        view: &View,
        reached: f32,
        due: &'a mut DueNodes,
    ) -> Option<(&'a [u32], f64)> {
        if due.next >= self.deadlines.len() {
            due.next = 0;
            return None;
        }
        // The nodes are listed first and tested without branches, so that their loads overlap.
        let mut count = 0;
        while count < BATCH && due.next < self.deadlines.len() {
            let mut bits = deadline::due_among(simd, &self.deadlines[due.next..], reached);
            let end = count + bits.count_ones() as usize;
            loop {
                for slot in &mut due.nodes[count..][..LISTED] {
                    *slot = due.next as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                count += LISTED;
                if count >= end {
                    break;
                }
            }
            (count, due.next) = (end, due.next + 64);
        }
        for (distance, &node) in due.distances.iter_mut().zip(&due.nodes[..count]) {
            *distance = view.distance(&planes[node as usize]);
        }
        let (travelled, per_unit) = (self.travelled, self.unit.recip());
        let deadlines = &mut self.deadlines[..planes.len()];
        let (shifts, mut crossed, mut least) = (&self.shifts[..planes.len()], 0, f64::INFINITY);
        for (place, &distance) in due.distances[..count].iter().enumerate() {
            let node = due.nodes[place] as usize;
            deadlines[node] = deadline::after(travelled, distance * per_unit);
            due.nodes[crossed] = node as u32;
            crossed += usize::from((distance < 0.0) != shifts[node].is_flipped());
            least = lesser(distance.abs(), least);
        }
        Some((&due.nodes[..crossed], least))
    }

    /// Flips a node. Returns where it starts, and the sizes of its sides as they stood in the list.
    #[inline(always)]
    pub(super) fn flip(&mut self, number: usize, node: &StoredNode) -> (usize, Sides<u32>) {
        let (mut sizes, mut below) = (node.sizes(), node.below(number));
        if self.shifts[number].is_flipped() {
            std::mem::swap(&mut sizes.back, &mut sizes.front);
            std::mem::swap(&mut below.back, &mut below.front);
        }
        self.shifts[number].flip();
        let by = movements(sizes);
        for (nodes, by) in [
            (below.back, by.back),
            (below.on, by.on),
            (below.front, by.front),
        ] {
            (self.shifts[nodes].iter_mut()).for_each(|shift| shift.advance(by));
        }
        (self.shifts[number].apply(node.start) as usize, sizes)
    }
}

/// Turns `back on front`, at the start of a slice, into `front on back`.
#[inline(always)]
pub(super) fn swap_sides<T>(slice: &mut [T], sizes: Sides<u32>) {
    let [back, on, front] = [sizes.back, sizes.on, sizes.front].map(|size| size as usize);
    let all = &mut slice[..back + on + front];
    all.reverse();
    all[..front].reverse();
    all[front..front + on].reverse();
    all[front + on..].reverse();
}
