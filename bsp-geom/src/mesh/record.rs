//! What a mesh keeps of each primitive, drawn or not.

use std::fmt;

use crate::id::{MaterialId, PrimitiveId};
use crate::precision::Precision;

/// A primitive that was left out of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Which one.
    pub primitive: PrimitiveId,
    /// Why.
    pub reason: SkipReason,
}

/// Why a primitive cannot be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// A coordinate is NaN or infinite.
    NonFinite,
    /// A polygon has no area, or a segment no length.
    Degenerate,
}

impl SkipReason {
    pub(super) fn of(is_finite: bool) -> Self {
        if is_finite {
            Self::Degenerate
        } else {
            Self::NonFinite
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NonFinite => "a coordinate is not finite",
            Self::Degenerate => "it has no area or length",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ElementRecord {
    /// Where its corners start in the mesh's; they end where the next record's start.
    pub(super) start: u32,
    pub(super) primitive: PrimitiveId,
    pub(super) material: MaterialId,
    /// Bit `i` is set if edge `i` of a triangle is a diagonal of its primitive.
    pub(super) diagonals: u8,
    /// Kept per element, since appending can mix them.
    pub(super) precision: Precision,
}

/// A triangle, a segment or a point, wherever its corners may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Simplex {
    /// The last is repeated if there are under three.
    pub(super) corners: [u32; 3],
    len: u8,
    pub(super) primitive: PrimitiveId,
    pub(super) material: MaterialId,
    /// As an [`ElementRecord`]'s.
    pub(super) diagonals: u8,
}

impl Simplex {
    /// The faces of a shape with at least one corner: itself, or the fan from its first corner.
    pub(super) fn fan(
        ring: &[u32],
        primitive: PrimitiveId,
        material: MaterialId,
        diagonals: u8,
    ) -> impl Iterator<Item = Self> {
        let last = ring.len() - 1;
        (1..last.max(2)).map(move |second| Self {
            corners: [0, second, second + 1].map(|corner| ring[corner.min(last)]),
            len: ring.len().min(3) as u8,
            primitive,
            material,
            diagonals: diagonals | u8::from(second > 1) | u8::from(second + 1 < last) << 2,
        })
    }

    pub(super) fn corners(&self) -> &[u32] {
        &self.corners[..usize::from(self.len)]
    }
}
