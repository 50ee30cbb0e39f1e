//! The names of the parts of a mesh.

use std::fmt;

/// A polygon, segment or point as the caller gave it. Ids count up from zero in input order, and
/// skipped primitives keep theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrimitiveId(pub u32);

impl fmt::Display for PrimitiveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "primitive {}", self.0)
    }
}

/// The caller's name for what a primitive is drawn with. Runs of indices never mix materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

/// An [`Element`](crate::Element)'s place in its mesh. Ids follow input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementId(pub(crate) u32);

impl ElementId {
    /// The id with this [`index`](Self::index).
    #[inline]
    pub fn from_index(index: u32) -> Self {
        Self(index)
    }

    /// A number below the mesh's element count, for keeping data per element.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
