//! How the planes that the eye is behind move things from where they are stored.
//!
//! Fragments are stored in the order that an eye in front of every plane sees. An eye behind a
//! plane swaps that node's sides, which moves each of its parts by a fixed amount. So a thing's
//! position is its stored one, plus those amounts over its flipped ancestors.

use crate::layout::{Layout, Node};

/// How far a node is from where it is stored, and in the lowest bit, whether it is flipped.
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

    /// The shift of a part that has moved so far within this node. It is not flipped.
    #[inline]
    pub(crate) fn of_part(self, positions: i32) -> Self {
        Self((self.0 & !1) + 2 * positions)
    }

    /// The position of what is stored at `stored`.
    #[inline]
    pub(crate) fn apply(self, stored: u32) -> u32 {
        stored.wrapping_add_signed(self.0 >> 1)
    }
}

/// Ties a node or a fragment to the node that it is directly in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ancestry {
    parent: u32,
    /// Added to the shift of a flipped parent. It is odd, which clears the parent's flip.
    step: i32,
}

impl Ancestry {
    /// Leaves the root where it is.
    pub(crate) const ROOT: Self = Self::new(0, 0);

    pub(crate) const fn new(parent: u32, movement: i32) -> Self {
        Self {
            parent,
            step: 2 * movement - 1,
        }
    }

    /// The shift that it inherits, which is not flipped.
    #[inline]
    pub(crate) fn follow(self, shifts: &[Shift]) -> Shift {
        self.follow_from(0, shifts)
    }

    /// The same, where `shifts` start at the node `first`.
    #[inline]
    pub(crate) fn follow_from(self, first: u32, shifts: &[Shift]) -> Shift {
        let Shift(parent) = shifts[(self.parent - first) as usize];
        Shift(parent + (self.step & -(parent & 1)))
    }
}

/// How far a node's back, middle and front move when it flips.
#[inline]
pub(crate) fn movements([back, middle, front]: [u32; 3]) -> [i32; 3] {
    let [back, middle, front] = [back as i32, middle as i32, front as i32];
    [middle + front, front - back, -(back + middle)]
}

/// A link for each node, and one for each fragment.
#[derive(Clone, Debug)]
pub(crate) struct Links {
    pub(crate) nodes: Vec<Ancestry>,
    pub(crate) fragments: Vec<Ancestry>,
    /// The number of indices of every fragment, if they all have the same.
    pub(crate) only_index_count: Option<u32>,
    /// The greatest depth of any node's slab.
    pub(crate) deepest: f64,
}

impl Links {
    pub(crate) fn of(layout: &Layout) -> Self {
        let mut counts = layout.index_starts.windows(2).map(|ends| ends[1] - ends[0]);
        let mut links = Self {
            only_index_count: counts
                .next()
                .filter(|&first| counts.all(|count| count == first)),
            deepest: layout.depths.iter().copied().fold(0.0, f64::max),
            nodes: vec![Ancestry::ROOT; layout.nodes.len()],
            fragments: vec![Ancestry::ROOT; layout.sources.len()],
        };
        for (node, index) in layout.nodes.iter().zip(0..) {
            links.link_parts(node, index);
        }
        links
    }

    fn link_parts(&mut self, node: &Node, index: u32) {
        let [back, middle, front] = movements(node.sizes()).map(|by| Ancestry::new(index, by));
        let starts = node.fragments.map(|start| start as usize);
        self.fragments[starts[1]..starts[2]].fill(middle);
        for (part, child, link) in [
            (0, index + 1, back),
            (2, node.nodes[0], middle),
            (3, node.nodes[1], front),
        ] {
            match starts[part + 1] - starts[part] {
                0 => {}
                1 => self.fragments[starts[part]] = link,
                _ => self.nodes[child as usize] = link,
            }
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.fragments[..])
    }
}

/// As the links of an [`Order`](crate::Order), but counting triangles, which all have one size.
#[derive(Clone, Debug)]
pub(crate) struct TriangleLinks {
    pub(crate) nodes: Vec<Ancestry>,
    pub(crate) triangles: Vec<Ancestry>,
}

impl TriangleLinks {
    pub(crate) fn of(layout: &Layout) -> Self {
        let mut nodes = vec![Ancestry::ROOT; layout.nodes.len()];
        let mut triangles = vec![Ancestry::ROOT; layout.indices.len() / 3];
        for (node, index) in layout.nodes.iter().zip(0..) {
            let starts = node
                .fragments
                .map(|at| layout.index_starts[at as usize] / 3);
            let edges = [starts[0], starts[1], starts[3], starts[4]];
            let by = movements([0, 1, 2].map(|part| edges[part + 1] - edges[part]));
            let children = [index + 1..node.nodes[0], 0..0, node.nodes[1]..node.nodes[2]];
            for (part, child) in children.into_iter().enumerate() {
                let link = Ancestry::new(index, by[part]);
                if child.is_empty() {
                    triangles[edges[part] as usize..edges[part + 1] as usize].fill(link);
                } else {
                    nodes[child.start as usize] = link;
                }
            }
        }
        Self { nodes, triangles }
    }
}
