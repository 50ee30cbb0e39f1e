//! The shape of a tree: nodes in pre-order, each of which divides a range of some list.
//!
//! That list holds fragments in a tree, and indices in an [`OrderFollower`](crate::order::OrderFollower).

use std::ops::Range;

use super::parts::{Part, Parts, Sides};

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct StoredNode {
    /// Where it starts in the list, and where each of its parts ends.
    pub(crate) start: u32,
    pub(crate) ends: Parts<u32>,
    /// Where the nodes below it end, for each side. Those behind it start at the next node.
    pub(crate) node_ends: Sides<u32>,
}

const _: () = assert!(
    size_of::<StoredNode>() == 32,
    "two should fill a cache line"
);

impl StoredNode {
    #[inline(always)]
    pub(crate) fn ranges(&self) -> Parts<Range<u32>> {
        Parts {
            back: self.start..self.ends.back,
            own: self.ends.back..self.ends.own,
            marks: self.ends.own..self.ends.marks,
            front: self.ends.marks..self.ends.front,
        }
    }

    /// How much of the list is on each side.
    #[inline(always)]
    pub(crate) fn sizes(&self) -> Sides<u32> {
        Sides {
            back: self.ends.back - self.start,
            on: self.ends.marks - self.ends.back,
            front: self.ends.front - self.ends.marks,
        }
    }

    /// The nodes on each side, given its own number.
    #[inline(always)]
    pub(crate) fn below(&self, number: usize) -> Sides<Range<usize>> {
        let Sides { back, on, front } = self.node_ends;
        Sides {
            back: number + 1..back as usize,
            on: back as usize..on as usize,
            front: on as usize..front as usize,
        }
    }

    /// The same node over another list.
    #[inline(always)]
    pub(crate) fn with_places(&self, place: impl Fn(u32) -> u32) -> Self {
        Self {
            start: place(self.start),
            ends: Parts::from_fn(|part| place(self.ends[part])),
            ..*self
        }
    }
}

/// The nodes that are being written, from the root down, and the part that each has reached.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpenNodes(Vec<(usize, Part)>);

impl OpenNodes {
    /// Adds a node that starts where the list now ends.
    #[inline]
    pub(crate) fn open(&mut self, nodes: &mut Vec<StoredNode>, list_len: u32) {
        self.0.push((nodes.len(), Part::Back));
        nodes.push(StoredNode {
            start: list_len,
            ..StoredNode::default()
        });
    }

    /// Ends a part of the lowest node, and returns that node if it is now complete.
    #[inline]
    pub(crate) fn end_part(&mut self, nodes: &mut [StoredNode], list_len: u32) -> Option<usize> {
        let node_count = nodes.len() as u32;
        let (node, part) = self.0.last_mut().expect("a part belongs to an open node");
        nodes[*node].ends[*part] = list_len;
        *nodes[*node].node_ends.of(*part) = node_count;
        if let Some(next) = part.next() {
            *part = next;
            return None;
        }
        self.0.pop().map(|(node, _)| node)
    }
}
