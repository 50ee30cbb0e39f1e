//! Keeping any index buffer in order, given only the planes that order it.

use std::ops::Range;

use bsp_geom::{Plane, View};
use fearless_simd::{Level, dispatch};

use super::flips::{DueNodes, Flips, swap_sides};
use crate::storage::links::Links;
use crate::storage::node::{OpenNodes, StoredNode};

/// Follows the eye as an [`Order`](crate::Order) does, in an index buffer that is the caller's.
///
/// It is written as a [`TreeSink`](crate::storage::writer::TreeSink) is, but with numbers of indices
/// in place of fragments. A part may hold any mix of those and nodes.
#[derive(Clone, Debug, Default)]
pub struct OrderFollower {
    nodes: Vec<StoredNode>,
    planes: Vec<Plane>,
    open: OpenNodes,
    index_count: u32,
    /// Made by the first start.
    links: Links,
    flips: Flips,
}

impl OrderFollower {
    /// Empties it, and keeps its buffers. Every node must have been closed.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.planes.clear();
        self.links.nodes.clear();
        self.index_count = 0;
    }

    /// Starts a node, whose plane has a unit normal.
    #[inline]
    pub fn open(&mut self, plane: Plane) {
        self.open.open(&mut self.nodes, self.index_count);
        self.planes.push(plane);
    }

    /// Adds indices whose order never changes.
    #[inline]
    pub fn add(&mut self, indices: u32) {
        self.index_count += indices;
    }

    /// Ends a part of the lowest node that is still open.
    #[inline]
    pub fn end_part(&mut self) {
        self.open.end_part(&mut self.nodes, self.index_count);
    }

    /// Takes the buffer to be in order for `view`. `size` is about that of the geometry. Returns the
    /// eye's least distance from a plane.
    pub fn start(&mut self, view: &View, size: f64) -> f64 {
        if self.links.nodes.is_empty() {
            self.links.set(&self.nodes, 0, |index| index);
            self.flips.reset(self.nodes.iter().map(|_| true));
        }
        self.flips.restart(&self.planes, &self.links, view, size);
        let distances = self.planes.iter().map(|plane| view.distance(plane).abs());
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Re-orders `indices` after the eye has made a `step` to `view`, and notes the ranges that change.
    ///
    /// If the eye is within `margin` of a plane, or has come too far since the start, it gives up and
    /// returns false. The indices are then in no particular order.
    pub fn follow(
        &mut self,
        view: &View,
        step: f64,
        margin: f64,
        due: &mut DueNodes,
        indices: &mut [u32],
        changed: &mut Vec<Range<usize>>,
    ) -> bool {
        if !self.flips.advance(step) {
            return false;
        }
        let (reached, mut is_clear) = (self.flips.reached(margin), true);
        dispatch!(Level::new(), simd => {
            while let Some((crossed, least)) =
                self.flips.test_batch(simd, &self.planes, view, reached, due)
            {
                is_clear &= least > margin;
                for &node in crossed {
                    let (start, sizes) = self.flips.flip(node as usize, &self.nodes[node as usize]);
                    swap_sides(&mut indices[start..], sizes);
                    changed.push(start..start + (sizes.back + sizes.on + sizes.front) as usize);
                }
            }
        });
        is_clear
    }

    /// The memory that it holds.
    pub fn heap_bytes(&self) -> usize {
        let each = size_of::<StoredNode>() + size_of::<Plane>() + size_of::<(i32, f32)>();
        self.nodes.capacity() * each + self.links.heap_bytes()
    }
}
