//! Finding the planes that the eye has crossed, without testing them all.
//!
//! An odometer sums the length of the eye's path. Each plane has a deadline: the reading before which
//! the eye cannot have reached it. A step tests only the planes that are due.

use bsp_geom::{Plane, View};
use fearless_simd::Simd;

use super::deadline;
use crate::layout::Node;
use crate::links::{Ancestry, Shift, movements};

/// Past this odometer reading, `f32` deadlines grow too coarse to save tests.
const MAX_ODOMETER: f64 = 1024.0;
/// About how many planes are tested together.
const BATCH: usize = 256;
/// How many due nodes are listed at a time. Most blocks of deadlines have no more.
const LISTED: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// The length of the eye's path since the last fresh start, in multiples of `unit`.
    odometer: f64,
    /// Makes lengths fit in `f32`: the tree's size, or 1 for the angles of an orthographic view.
    unit: f64,
    /// Per node. Then a spare one, for the fragment of a tree that has no node.
    pub(super) shifts: Vec<Shift>,
    /// Per node.
    pub(super) deadlines: Vec<f32>,
}

/// A pass over the nodes that are due, a batch at a time.
#[derive(Clone, Debug)]
pub struct Sweep {
    next: usize,
    nodes: [u32; BATCH + 64 + LISTED],
    distances: [f64; BATCH + 64],
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            next: 0,
            nodes: [0; _],
            distances: [0.0; _],
        }
    }
}

/// The nodes that one batch found crossed, parents first, and the eye's least distance from any.
pub(super) struct Crossed<'a>(pub(super) &'a [u32], pub(super) f64);

impl Watch {
    /// Makes room for nodes, each of which may or may not be able to flip.
    pub(super) fn reset(&mut self, can_flip: impl Iterator<Item = bool>) {
        let first_deadline = |can_flip| if can_flip { 0.0 } else { deadline::NEVER };
        self.deadlines.clear();
        self.deadlines.extend(can_flip.map(first_deadline));
        self.shifts.clear();
        (self.shifts).resize(self.deadlines.len() + 1, Shift::default());
        (self.odometer, self.unit) = (0.0, 1.0);
    }

    /// Counts a step of the eye, and tells whether the deadlines are still of use.
    #[inline]
    pub(super) fn advance(&mut self, step: f64) -> bool {
        self.odometer += step / self.unit;
        self.odometer <= MAX_ODOMETER
    }

    /// Every plane that is within `margin` of the eye has a deadline no later than this.
    #[inline]
    pub(super) fn reached(&self, margin: f64) -> f32 {
        ((self.odometer + margin / self.unit) as f32).next_up()
    }

    /// Tests every plane of a tree of this size, and tells whether any node has flipped.
    #[inline(always)]
    pub(super) fn restart(
        &mut self,
        planes: &[Plane],
        links: &[Ancestry],
        view: &View,
        size: f64,
    ) -> bool {
        let is_measured = view.eye_point().is_some() && size.is_normal();
        (self.odometer, self.unit) = (0.0, if is_measured { size } else { 1.0 });
        let (per_unit, mut changes) = (self.unit.recip(), 0);
        for (plane, (shift, due)) in planes
            .iter()
            .zip(self.shifts.iter_mut().zip(&mut self.deadlines))
        {
            let (distance, can_flip) = (view.distance(plane), *due != deadline::NEVER);
            let is_flipped = can_flip & (distance < 0.0);
            changes |= u32::from(is_flipped != shift.is_flipped());
            *shift = Shift::unmoved(is_flipped);
            let next = deadline::after(0.0, distance * per_unit);
            *due = if can_flip { next } else { deadline::NEVER };
        }
        // Parents come first, so their shifts are final when their children read them.
        let shifts = &mut self.shifts[..=links.len()];
        for (index, link) in links.iter().enumerate() {
            let inherited = link.follow(shifts);
            shifts[index].add(inherited);
        }
        changes != 0
    }

    /// Tests the next batch of the planes that are due, or ends the sweep.
    #[inline(always)]
    pub(super) fn test_batch<'a, S: Simd>(
        &mut self,
        simd: S,
        (planes, view): (&[Plane], &View),
        reached: f32,
        sweep: &'a mut Sweep,
    ) -> Option<Crossed<'a>> {
        let Sweep {
            next,
            nodes,
            distances,
        } = sweep;
        if *next >= self.deadlines.len() {
            *next = 0;
            return None;
        }
        // The nodes are listed first and tested without branches, so that their loads overlap.
        let mut count = 0;
        while count < BATCH && *next < self.deadlines.len() {
            let mut bits = deadline::due_among(simd, &self.deadlines[*next..], reached);
            let end = count + bits.count_ones() as usize;
            loop {
                for slot in &mut nodes[count..][..LISTED] {
                    *slot = *next as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                count += LISTED;
                if count >= end {
                    break;
                }
            }
            (count, *next) = (end, *next + 64);
        }
        for (distance, &index) in distances.iter_mut().zip(&nodes[..count]) {
            *distance = view.distance(&planes[index as usize]);
        }
        let (odometer, per_unit) = (self.odometer, self.unit.recip());
        let deadlines = &mut self.deadlines[..planes.len()];
        let (shifts, mut crossings, mut least) = (&self.shifts[..planes.len()], 0, f64::INFINITY);
        for (turn, &distance) in distances[..count].iter().enumerate() {
            let index = nodes[turn] as usize;
            deadlines[index] = deadline::after(odometer, distance * per_unit);
            nodes[crossings] = index as u32;
            crossings += usize::from((distance < 0.0) != shifts[index].is_flipped());
            least = if distance.abs() < least {
                distance.abs()
            } else {
                least
            };
        }
        Some(Crossed(&nodes[..crossings], least))
    }

    /// Flips a node. Gives where it starts, and the sizes of its three parts in the order they had.
    #[inline(always)]
    pub(super) fn flip(&mut self, index: usize, node: &Node) -> (u32, [u32; 3]) {
        let [marks_node, front_node, end_node] = node.nodes.map(|node| node as usize);
        let mut sizes = node.sizes();
        let mut subtrees = [
            index + 1..marks_node,
            marks_node..front_node,
            front_node..end_node,
        ];
        if self.shifts[index].is_flipped() {
            sizes.swap(0, 2);
            subtrees.swap(0, 2);
        }
        self.shifts[index].flip();
        for (subtree, by) in subtrees.into_iter().zip(movements(sizes)) {
            (self.shifts[subtree].iter_mut()).for_each(|shift| shift.advance(by));
        }
        (self.shifts[index].apply(node.fragments[0]), sizes)
    }
}

/// Turns blocks `a b c` at the start of a slice into `c b a`.
#[inline(always)]
pub(super) fn swap_ends<T>(slice: &mut [T], sizes: [u32; 3]) {
    let [a, b, c] = sizes.map(|size| size as usize);
    let all = &mut slice[..a + b + c];
    all.reverse();
    all[..c].reverse();
    all[c..c + b].reverse();
    all[c + b..].reverse();
}
