//! Parts of a tree by reference, for code that combines trees without copying them.

use std::ops::Range;

/// Marks the tag of a flat branch.
const FLAT: u32 = 1 << 31;
/// The tag of a tree that has no node.
const FLAT_ROOT: u32 = u32::MAX;

/// Which part of its parent a branch is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Third {
    Back,
    Middle,
    Front,
}

impl Third {
    /// The tag of a flat branch here. A tree has under 2²⁹ nodes.
    #[inline]
    fn of(self, parent: u32) -> u32 {
        FLAT | parent << 2 | self as u32
    }
}

/// A part of a [`Tree`](crate::Tree) whose fragments stay together in every order.
///
/// It is a subtree, or a *flat* branch: a few fragments in one plane whose order never changes. It
/// may be empty. It means nothing to any other tree, or after an insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    start: u32,
    end: u32,
    /// The index of its node, or if it is flat, its parent and its slot there.
    tag: u32,
}

impl Branch {
    /// A branch of any tree, with no fragments.
    #[doc(hidden)]
    pub const EMPTY: Self = Self {
        start: 0,
        end: 0,
        tag: FLAT_ROOT,
    };

    #[inline]
    pub(crate) fn root(len: u32) -> Self {
        Self::subtree(0..len, 0, FLAT_ROOT)
    }

    #[inline]
    fn subtree(Range { start, end }: Range<u32>, node: u32, flat_tag: u32) -> Self {
        let tag = std::hint::select_unpredictable(end - start > 1, node, flat_tag);
        Self { start, end, tag }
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

    /// Whether it is flat, so that [`Tree::fork`](crate::Tree::fork) has nothing to open.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.tag & FLAT != 0
    }

    /// The fragment that is stored so many after its first, with no memory of its parent.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    pub fn fragment(&self, offset: u32) -> Self {
        Self {
            start: self.start + offset,
            end: self.start + offset + 1,
            tag: FLAT_ROOT,
        }
    }

    #[inline]
    pub(crate) fn parts_of((fragments, nodes): (&[u32; 5], &[u32; 3]), index: u32) -> [Self; 4] {
        let [back, own, marks, front, end] = *fragments;
        [
            Self::subtree(back..own, index + 1, Third::Back.of(index)),
            Self {
                start: own,
                end: marks,
                tag: Third::Middle.of(index),
            },
            Self::subtree(marks..front, nodes[0], Third::Middle.of(index)),
            Self::subtree(front..end, nodes[1], Third::Front.of(index)),
        ]
    }

    /// The number of its node, unless it is flat.
    #[doc(hidden)]
    #[inline]
    pub fn node(&self) -> Option<usize> {
        (!self.is_flat()).then_some(self.tag as usize)
    }

    /// The node that a flat branch is in, and 0, 1 or 2 for behind, on or in front of its plane.
    #[doc(hidden)]
    #[inline]
    pub fn parent(&self) -> Option<(usize, usize)> {
        let place = (self.tag - FLAT) as usize;
        (self.tag != FLAT_ROOT).then_some((place >> 2, place & 3))
    }

    /// Where its fragments are stored.
    #[doc(hidden)]
    #[inline]
    pub fn fragment_range(&self) -> Range<u32> {
        self.start..self.end
    }
}
