//! Bringing an order up to date in place, after a small step of the eye.

use std::hint::black_box;

use bsp_geom::View;
use fearless_simd::Simd;

use super::Order;
use super::flips::{DueNodes, swap_sides};
use crate::storage::links::movements;
use crate::storage::parts::Sides;

impl Order {
    /// Tests the planes that are due, and flips those that the eye has crossed.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(&mut self, simd: S, view: &View, reached: f32) {
        let mut due = DueNodes::default();
        while let Some((crossed, _)) =
            (self.flips).test_batch(simd, &self.tree.layout().planes, view, reached, &mut due)
        {
            self.prefetch(crossed);
            for &node in crossed {
                self.flip(node as usize);
            }
        }
    }

    /// A flip is small, and would spend its time waiting for memory. These loads overlap.
    #[inline(always)]
    fn prefetch(&self, crossed: &[u32]) {
        let (nodes, mut sum) = (&self.tree.layout().nodes, 0);
        for node in crossed.iter().map(|&node| node as usize) {
            let start = self.flips.shifts[node].apply(nodes[node].start) as usize;
            sum ^= self.fragments[start].0 ^ self.indices[self.index_starts[start] as usize];
        }
        black_box(sum);
    }

    /// Swaps a node's back and front in place.
    #[inline(always)]
    fn flip(&mut self, node: usize) {
        let (start, sizes) = self.flips.flip(node, &self.tree.layout().nodes[node]);
        let on = start + sizes.back as usize;
        let front = on + sizes.on as usize;
        let end = front + sizes.front as usize;
        let index = |position: usize| self.index_starts[position];
        let changed = index(start) as usize..index(end) as usize;
        let index_sizes = Sides {
            back: index(on) - index(start),
            on: index(front) - index(on),
            front: index(end) - index(front),
        };
        let by = movements(index_sizes);
        for (side, by) in [
            (start..on, by.back),
            (on..front, by.on),
            (front..end, by.front),
        ] {
            for index_start in &mut self.index_starts[side] {
                *index_start = index_start.wrapping_add_signed(by);
            }
        }
        swap_sides(&mut self.fragments[start..], sizes);
        swap_sides(&mut self.index_starts[start..], sizes);
        swap_sides(&mut self.indices[changed.start..], index_sizes);
        self.changes.add(changed);
    }
}
