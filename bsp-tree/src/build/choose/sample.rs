//! Some of a node's pieces, copied as `f32` for scoring planes against.

use bsp_geom::View;
use bsp_geom::glam::{DVec3, Vec3};
use bsp_geom::internals::ConvexShape;

use crate::build::pieces::{PieceId, PieceStore};

/// Of a piece with more corners than this, only so many are kept.
const MOST_CORNERS: usize = 8;
/// One sum counts two things: all members in the bits below this, and those that face the eye above.
pub(super) const FACING_SHIFT: u32 = 16;

/// A corner of one of a sample's members.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleCorner {
    pub(super) member: usize,
    corner: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sampled {
    id: PieceId,
    /// The last is repeated, so that a loop over them can have a fixed length.
    pub(super) points: [Vec3; MOST_CORNERS],
    pub(super) corners: usize,
    /// What it adds to a count.
    pub(super) weight: i32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    pub(super) members: Vec<Sampled>,
    /// What the points are relative to, and how far off they may be.
    pub(super) origin: DVec3,
    pub(super) error: Vec3,
    pub(super) view: Option<View>,
}

impl Sample {
    /// Starts over with some pieces, of which there is at least one. If the tree is for one view, it
    /// notes which of them face the eye.
    pub(super) fn load(&mut self, store: &impl PieceStore, pieces: &[PieceId], view: Option<View>) {
        let first = store.piece(pieces[0]);
        let (origin, mut reach) = (first.corner(0), Vec3::ZERO);
        self.members.clear();
        self.members.extend(pieces.iter().map(|&id| {
            let piece = store.piece(id);
            let count = piece.corners().len();
            let relative = |corner| (piece.corner(corner) - origin).as_vec3();
            let (corners, last) = (count.min(MOST_CORNERS), relative(count - 1));
            let mut points = [last; MOST_CORNERS];
            if count <= 4 {
                // Most have three corners or four, in no pattern that a branch could learn.
                points[..3].copy_from_slice(&[
                    relative(0),
                    relative(1.min(count - 1)),
                    relative(2.min(count - 1)),
                ]);
            } else {
                points = std::array::from_fn(|slot| relative(corner_in(slot, count)));
            }
            reach = reach.max(last.abs());
            let faces_eye = view.is_some_and(|view| piece.facing(&view) < 0.0);
            let weight = 1 + (i32::from(faces_eye) << FACING_SHIFT);
            Sampled {
                id,
                points,
                corners,
                weight,
            }
        }));
        (self.origin, self.view) = (origin, view);
        self.error = first.tolerance().per_axis().as_vec3() + reach * (2.0 * f32::EPSILON);
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline(always)]
    pub(super) fn id(&self, member: usize) -> PieceId {
        self.members[member].id
    }

    /// The corner that the lowest 21 of some random bits pick.
    #[inline(always)]
    pub(super) fn corner(&self, bits: u64) -> SampleCorner {
        let member = ((bits & 0x7fff) as usize * self.members.len()) >> 15;
        let corners = self.members[member].corners;
        SampleCorner {
            member,
            corner: ((bits >> 15 & 0x3f) as usize * corners) >> 6,
        }
    }

    /// A member's first corner.
    #[inline(always)]
    pub(super) fn start_of(member: usize) -> SampleCorner {
        SampleCorner { member, corner: 0 }
    }

    /// The other end of the edge that ends at a corner.
    #[inline(always)]
    pub(super) fn before(&self, SampleCorner { member, corner }: SampleCorner) -> SampleCorner {
        let last = self.members[member].corners - 1;
        SampleCorner {
            member,
            corner: corner.wrapping_sub(1).min(last),
        }
    }

    #[inline(always)]
    pub(super) fn point(&self, at: SampleCorner) -> Vec3 {
        self.members[at.member].points[at.corner]
    }

    /// Where a corner really is.
    #[inline]
    pub(super) fn exact_point(&self, store: &impl PieceStore, at: SampleCorner) -> DVec3 {
        let piece = store.piece(self.id(at.member));
        piece.corner(corner_in(at.corner, piece.corners().len()))
    }
}

/// Which of a piece's `count` corners is kept in a slot. Of very many, they are spread evenly.
#[inline(always)]
fn corner_in(slot: usize, count: usize) -> usize {
    (slot * count.max(MOST_CORNERS) / MOST_CORNERS).min(count - 1)
}
