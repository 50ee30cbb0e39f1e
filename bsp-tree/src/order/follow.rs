//! Bringing an order up to date in place, after a small step of the eye.

use std::hint::black_box;

use bsp_geom::View;
use fearless_simd::Simd;

use super::links::movements;
use super::{Order, deadline};

/// About how many planes are tested together.
const BATCH: usize = 256;
/// How many due nodes are listed at a time. Most blocks of deadlines have no more.
const LISTED: usize = 8;

impl Order {
    /// Tests the planes that are due. Parents come first, so their children have already moved.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(&mut self, simd: S, view: &View, reached: f32) {
        let (odometer, per_unit) = (self.odometer, self.unit.recip());
        let mut due = [0; BATCH + 64 + LISTED];
        let (mut distances, mut next) = ([0.0; BATCH + 64], [0.0; BATCH + 64]);
        let mut first = 0;
        while first < self.deadlines.len() {
            // The nodes are listed first and tested without branches, so that their loads overlap.
            let mut count = 0;
            while count < BATCH && first < self.deadlines.len() {
                let mut bits = deadline::due_among(simd, &self.deadlines[first..], reached);
                let end = count + bits.count_ones() as usize;
                loop {
                    for slot in &mut due[count..][..LISTED] {
                        *slot = first as u32 + bits.trailing_zeros();
                        bits &= bits.wrapping_sub(1);
                    }
                    count += LISTED;
                    if count >= end {
                        break;
                    }
                }
                (count, first) = (end, first + 64);
            }
            let planes = &self.tree.layout().planes[..];
            let deadlines = &mut self.deadlines[..planes.len()];
            let shifts = &self.shifts[..planes.len()];

            for (distance, &index) in distances.iter_mut().zip(&due[..count]) {
                *distance = view.distance(&planes[index as usize]);
            }

            for (next, distance) in next.iter_mut().zip(&distances[..count]) {
                *next = deadline::after(odometer, distance * per_unit);
            }
            let mut crossings = 0;
            for turn in 0..count {
                let index = due[turn] as usize;
                (deadlines[index], due[crossings]) = (next[turn], due[turn]);
                crossings += usize::from((distances[turn] < 0.0) != shifts[index].is_flipped());
            }
            self.flip_all(&due[..crossings]);
        }
    }

    #[inline(always)]
    fn flip_all(&mut self, crossed: &[u32]) {
        // A flip is small, and would spend its time waiting for memory. These loads overlap.
        let layout = self.tree.layout();
        let mut sum = 0_u32;
        for &index in crossed {
            let start = self.shifts[index as usize].apply(layout.nodes[index as usize].fragments[0])
                as usize;
            sum ^= self.fragments[start].0 ^ self.indices[self.index_starts[start] as usize];
        }
        black_box(sum);
        for &index in crossed {
            self.flip(index as usize);
        }
    }

    /// Swaps a node's two sides in place.
    #[inline(always)]
    fn flip(&mut self, index: usize) {
        let node = &self.tree.layout().nodes[index];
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

        let start = self.shifts[index].apply(node.fragments[0]);
        let [a, b, c] = sizes;
        let edges = [start, start + a, start + a + b, start + a + b + c].map(|at| at as usize);
        let index_edges = edges.map(|position| self.index_starts[position]);
        let index_sizes = [0, 1, 2].map(|part| index_edges[part + 1] - index_edges[part]);
        for (part, by) in movements(index_sizes).into_iter().enumerate() {
            for start in &mut self.index_starts[edges[part]..edges[part + 1]] {
                *start = start.wrapping_add_signed(by);
            }
        }
        let changed = index_edges[0] as usize..index_edges[3] as usize;
        swap_ends(&mut self.fragments[edges[0]..], sizes);
        swap_ends(&mut self.index_starts[edges[0]..], sizes);
        swap_ends(&mut self.indices[changed.start..], index_sizes);
        self.changes.add(changed);
    }
}

/// Turns blocks `a b c` at the start of a slice into `c b a`.
#[inline(always)]
fn swap_ends<T>(slice: &mut [T], sizes: [u32; 3]) {
    let [a, b, c] = sizes.map(|size| size as usize);
    let all = &mut slice[..a + b + c];
    all.reverse();
    all[..c].reverse();
    all[c..c + b].reverse();
    all[c + b..].reverse();
}
