//! Keeping any index buffer in order, given only the planes that order it.

use std::ops::Range;

use bsp_geom::{Plane, View};
use fearless_simd::{Level, dispatch};

use super::watch::{Crossed, Sweep, Watch, swap_ends};
use crate::layout::Node;
use crate::links::{Ancestry, movements};

/// The planes of a tree, and how many indices are on each side of them. The indices are the caller's.
///
/// Write it in stored order: [`open`](Self::open) a node, then give its back, middle and front, each
/// followed by [`end_part`](Self::end_part).
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    /// They count indices where a tree's count fragments.
    nodes: Vec<Node>,
    planes: Vec<Plane>,
    /// Each node's parent, and which part of that it is in.
    places: Vec<Option<(u32, u8)>>,
    links: Vec<Ancestry>,
    /// The nodes that are being written, and how many parts of each have ended.
    open: Vec<(u32, u8)>,
    len: u32,
    watch: Watch,
}

impl Skeleton {
    /// Empties it, and keeps its buffers.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.planes.clear();
        self.places.clear();
        self.links.clear();
        self.open.clear();
        self.len = 0;
    }

    /// Starts a node, whose plane has a unit normal.
    #[inline]
    pub fn open(&mut self, plane: Plane) {
        self.places.push(self.open.last().copied());
        self.open.push((self.nodes.len() as u32, 0));
        self.planes.push(plane);
        self.nodes.push(Node {
            fragments: [self.len; 5],
            nodes: [0; 3],
        });
    }

    /// Adds indices whose order never changes.
    #[inline]
    pub fn add(&mut self, indices: u32) {
        self.len += indices;
    }

    /// Ends a part of the last node that is still open.
    #[inline]
    pub fn end_part(&mut self) {
        let (node_count, len) = (self.nodes.len() as u32, self.len);
        let (node, ended) = self
            .open
            .last_mut()
            .expect("a part belongs to an open node");
        let node = &mut self.nodes[*node as usize];
        node.nodes[usize::from(*ended)] = node_count;
        node.fragments[[1, 3, 4][usize::from(*ended)]] = len;
        *ended += 1;
        if *ended == 3 {
            self.open.pop();
        }
    }

    /// Takes the buffer to be in order for `view`. `size` is about that of the geometry. Returns the
    /// eye's least distance from a plane.
    pub fn start(&mut self, view: &View, size: f64) -> f64 {
        if self.links.len() < self.nodes.len() || self.nodes.is_empty() {
            let link = |place: &Option<(u32, u8)>| {
                place.map(|(parent, part)| {
                    let by = movements(self.nodes[parent as usize].sizes());
                    Ancestry::new(parent, by[usize::from(part)])
                })
            };
            // Several nodes may have no parent. They read the spare shift, which never moves.
            let none = Ancestry::new(self.nodes.len() as u32, 0);
            (self.links).extend(self.places.iter().map(|place| link(place).unwrap_or(none)));
            self.watch.reset(self.nodes.iter().map(|_| true));
        }
        self.watch.restart(&self.planes, &self.links, view, size);
        let distances = self.planes.iter().map(|plane| view.distance(plane).abs());
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Re-orders `indices` after a step of the eye, and notes the ranges that have changed.
    ///
    /// If the eye is within `margin` of a plane, or has come too far since the start, it gives up and
    /// returns false. The indices are then in no particular order.
    pub fn follow(
        &mut self,
        (view, step, margin): (&View, f64, f64),
        (simd, sweep): (Level, &mut Sweep),
        indices: &mut [u32],
        changed: &mut Vec<Range<usize>>,
    ) -> bool {
        if !self.watch.advance(step) {
            return false;
        }
        let (reached, mut is_clear) = (self.watch.reached(margin), true);
        dispatch!(simd, simd => {
            while let Some(Crossed(crossed, least)) =
                self.watch.test_batch(simd, (&self.planes, view), reached, sweep)
            {
                is_clear &= least > margin;
                for &index in crossed {
                    let (start, sizes) = self.watch.flip(index as usize, &self.nodes[index as usize]);
                    swap_ends(&mut indices[start as usize..], sizes);
                    changed.push(start as usize..(start + sizes.iter().sum::<u32>()) as usize);
                }
            }
        });
        is_clear
    }

    /// The memory that it holds.
    pub fn heap_bytes(&self) -> usize {
        let each =
            size_of::<(Node, Plane)>() + size_of::<(Option<(u32, u8)>, Ancestry, [u32; 2])>();
        self.nodes.capacity() * each
    }
}
