//! Bringing an order up to date in place, after a small step of the eye.

use std::hint::black_box;

use bsp_geom::View;
use fearless_simd::Simd;

use super::Order;
use super::watch::{Crossed, Sweep, swap_ends};
use crate::links::movements;

impl Order {
    /// Tests the planes that are due. Parents come first, so their children have already moved.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(&mut self, simd: S, view: &View, reached: f32) {
        let mut sweep = Sweep::default();
        while let Some(Crossed(crossed, _)) = (self.watch).test_batch(
            simd,
            (&self.tree.layout().planes, view),
            reached,
            &mut sweep,
        ) {
            self.flip_all(crossed);
        }
    }

    #[inline(always)]
    fn flip_all(&mut self, crossed: &[u32]) {
        // A flip is small, and would spend its time waiting for memory. These loads overlap.
        let layout = self.tree.layout();
        let mut sum = 0_u32;
        for &index in crossed {
            let start = self.watch.shifts[index as usize]
                .apply(layout.nodes[index as usize].fragments[0]) as usize;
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
        let (start, sizes) = self.watch.flip(index, &self.tree.layout().nodes[index]);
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
