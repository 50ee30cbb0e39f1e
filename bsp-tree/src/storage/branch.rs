//! Parts of a tree by reference, for code that combines trees without copying them.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::node::StoredNode;
use super::parts::{Part, Parts};

/// Set in the tag of a leaf. The other bits are its parent and its part there, which fit since a
/// tree has under 2²⁹ nodes.
const LEAF: u32 = 1 << 31;
/// The tag of a leaf whose parent is not known.
const LONE_LEAF: u32 = u32::MAX;

/// A part of a [`Tree`](crate::Tree) whose fragments stay together in every order.
///
/// It is a subtree, or a *leaf*: fragments whose order never changes. It may be empty, as the default
/// is. It means nothing to any other tree, or after an insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    start: u32,
    end: u32,
    /// The number of its node, or else [`LEAF`] and more.
    tag: u32,
}

impl Default for Branch {
    #[inline]
    fn default() -> Self {
        Self::leaf(0..0)
    }
}

impl Branch {
    #[inline]
    pub(crate) fn leaf(Range { start, end }: Range<u32>) -> Self {
        let tag = LONE_LEAF;
        Self { start, end, tag }
    }

    #[inline]
    pub(crate) fn root(len: u32) -> Self {
        Self::leaf(0..len).or_subtree(0)
    }

    /// The subtree at `node`, unless it has too few fragments to have a node.
    #[inline(always)]
    fn or_subtree(self, node: usize) -> Self {
        let tag = select_unpredictable(self.len() > 1, node as u32, self.tag);
        Self { tag, ..self }
    }

    #[inline(always)]
    pub(crate) fn parts_of(node: &StoredNode, number: usize) -> Parts<Self> {
        let (ranges, below) = (node.ranges(), node.below(number));
        let leaf = |part: Part| Self {
            tag: LEAF | (number as u32) << 2 | part as u32,
            ..Self::leaf(ranges[part].clone())
        };
        Parts {
            back: leaf(Part::Back).or_subtree(below.back.start),
            own: leaf(Part::Own),
            marks: leaf(Part::Marks).or_subtree(below.on.start),
            front: leaf(Part::Front).or_subtree(below.front.start),
        }
    }

    /// The node that a leaf is in, and the part that it is there.
    #[inline]
    pub(crate) fn parent(&self) -> Option<(usize, Part)> {
        let place = (self.tag - LEAF) as usize;
        (self.tag != LONE_LEAF).then_some((place >> 2, Part::ALL[place & 3]))
    }

    /// The number of its fragments.
    #[inline]
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether it has no fragments.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// Whether it is a leaf, so that [`Tree::fork`](crate::Tree::fork) has nothing to open.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.tag & LEAF != 0
    }

    /// Unless it is a leaf, a number below the tree's node count, for keeping data per node.
    #[inline]
    pub fn node(&self) -> Option<usize> {
        (!self.is_leaf()).then_some(self.tag as usize)
    }

    /// The [indices](crate::FragmentId::index) of its fragments.
    #[inline]
    pub fn fragment_range(&self) -> Range<u32> {
        self.start..self.end
    }

    /// A leaf of just the fragment that is `offset` after its first.
    #[inline]
    #[must_use]
    pub fn fragment(&self, offset: u32) -> Self {
        Self::leaf(self.start + offset..self.start + offset + 1)
    }
}
