//! How the planes that the eye is behind move things from where they are stored.
//!
//! A node is *flipped* while the eye is behind its plane. Its back and front then change places, which
//! moves each of its sides by a fixed amount. So a thing's position is its stored one, plus those
//! amounts over its flipped ancestors: its *shift*.

use std::ops::Range;

use super::node::StoredNode;
use super::parts::Sides;

/// Twice a node's shift, and in the lowest bit, whether it is flipped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shift(i32);

impl Shift {
    #[inline]
    pub(crate) fn unmoved(is_flipped: bool) -> Self {
        Self(is_flipped.into())
    }

    #[inline]
    pub(crate) fn is_flipped(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline]
    pub(crate) fn flip(&mut self) {
        self.0 ^= 1;
    }

    #[inline]
    pub(crate) fn advance(&mut self, positions: i32) {
        self.0 += 2 * positions;
    }

    /// Adds the movement of a shift that is not flipped.
    #[inline]
    pub(crate) fn add(&mut self, other: Self) {
        self.0 += other.0;
    }

    /// The position of what is stored at `stored`.
    #[inline]
    pub(crate) fn apply(self, stored: u32) -> u32 {
        stored.wrapping_add_signed(self.0 >> 1)
    }
}

/// How far each side moves when back and front change places.
#[inline]
pub(crate) fn movements(Sides { back, on, front }: Sides<u32>) -> Sides<i32> {
    Sides {
        back: (on + front) as i32,
        on: front as i32 - back as i32,
        front: -((back + on) as i32),
    }
}

/// Ties something to the node that it is directly in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParentLink {
    parent: u32,
    /// Added to the [`Shift`] of a flipped parent. It is odd, which clears the parent's flip.
    step: i32,
}

impl ParentLink {
    fn new(parent: usize, movement: i32) -> Self {
        Self {
            parent: parent as u32,
            step: 2 * movement - 1,
        }
    }

    /// The shift that it inherits, which is not flipped. `shifts` start at the node `first`.
    #[inline]
    pub(crate) fn inherited(self, first: usize, shifts: &[Shift]) -> Shift {
        let Shift(parent) = shifts[self.parent as usize - first];
        Shift(parent + (self.step & -(parent & 1)))
    }
}

/// A link for each node, and for each entry of the list that they order.
///
/// What has no parent is linked to a spare [`Shift`] after the last node's, which never moves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    pub(crate) nodes: Vec<ParentLink>,
    pub(crate) entries: Vec<ParentLink>,
}

impl Links {
    /// Links the nodes, and a list of so many `entries`, which is zero if only the nodes are wanted. `place`
    /// turns a position that a node stores, such as a fragment's, into one in that list.
    #[inline]
    pub(crate) fn set(&mut self, nodes: &[StoredNode], entries: usize, place: impl Fn(u32) -> u32) {
        let no_parent = ParentLink::new(nodes.len(), 0);
        self.nodes.clear();
        self.nodes.resize(nodes.len(), no_parent);
        self.entries.clear();
        self.entries.resize(entries, no_parent);
        for (number, node) in nodes.iter().enumerate() {
            let node = node.with_places(&place);
            let (by, below, ranges) = (movements(node.sizes()), node.below(number), node.ranges());
            let link = |movement| ParentLink::new(number, movement);
            self.link_part(nodes, link(by.back), below.back, ranges.back);
            self.link_part(nodes, link(by.on), 0..0, ranges.own);
            self.link_part(nodes, link(by.on), below.on, ranges.marks);
            self.link_part(nodes, link(by.front), below.front, ranges.front);
        }
    }

    /// Links the nodes that are directly in a part, or its entries if it has no nodes.
    #[inline(always)]
    fn link_part(
        &mut self,
        nodes: &[StoredNode],
        link: ParentLink,
        mut below: Range<usize>,
        entries: Range<u32>,
    ) {
        if below.is_empty() && !self.entries.is_empty() {
            self.entries[entries.start as usize..entries.end as usize].fill(link);
        }
        // Each child is followed by its descendants, and then by the next child.
        while !below.is_empty() {
            self.nodes[below.start] = link;
            below.start = nodes[below.start].node_ends.front as usize;
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        (self.nodes.capacity() + self.entries.capacity()) * size_of::<ParentLink>()
    }
}
