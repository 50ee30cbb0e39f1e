//! Some of a node's pieces, copied as `f32` for scoring planes against.

use bsp_geom::View;
use bsp_geom::glam::{DVec3, Vec3};
use bsp_geom::internals::ConvexShape;

use crate::build::pieces::{PieceId, PieceStore};

/// Pieces are padded to one of these numbers of corners, so that the loops over them have no branches.
const SMALL: usize = 4;
const LARGE: usize = 8;
/// One sum counts two things: all members in the bits below this, and those that face the eye above.
pub(super) const FACING_SHIFT: u32 = 16;

/// A corner of one of a sample's members.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleCorner {
    pub(super) member: usize,
    corner: usize,
}

#[derive(Clone, Copy, Debug)]
struct Sampled {
    id: PieceId,
    first_point: u16,
    corners: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    members: Vec<Sampled>,
    /// The corners of small members from the start up, and of large ones from the end down.
    points: Vec<Vec3>,
    /// What each member adds to a count, at the place of its first point over `SMALL`.
    weights: Vec<i32>,
    small_end: usize,
    large_start: usize,
    /// What the points are relative to, and how far off they may be.
    pub(super) origin: DVec3,
    pub(super) error: Vec3,
    pub(super) view: Option<View>,
}

impl Sample {
    /// The most members that it may have.
    pub(super) const MOST: usize = (1 << 16) / LARGE;

    /// Starts over with some pieces, of which there is at least one. If the tree is for one view, it
    /// notes which of them face the eye.
    pub(super) fn load(&mut self, store: &impl PieceStore, pieces: &[PieceId], view: Option<View>) {
        let first = store.piece(pieces[0]);
        let (origin, room) = (first.corner(0), LARGE * pieces.len());
        if self.points.len() < room {
            self.points.resize(room, Vec3::ZERO);
            self.weights.resize(room / SMALL, 0);
        }
        let points = &mut self.points[..];
        let (mut small_end, mut large_start, mut reach) = (0, points.len(), Vec3::ZERO);
        self.members.clear();
        self.members.extend(pieces.iter().map(|&id| {
            let piece = store.piece(id);
            let (count, relative) = (
                piece.corners().len(),
                #[inline(always)]
                |corner| (piece.corner(corner) - origin).as_vec3(),
            );
            let last = relative(count - 1);
            reach = reach.max(last.abs());
            let first_point = if count <= SMALL {
                let corners = if count >= 3 {
                    [relative(0), relative(1), relative(2), last]
                } else {
                    [relative(0), last, last, last]
                };
                points[small_end..][..SMALL].copy_from_slice(&corners);
                small_end += SMALL;
                small_end - SMALL
            } else {
                large_start -= LARGE;
                for (slot, point) in points[large_start..][..LARGE].iter_mut().enumerate() {
                    *point = relative(corner_in(slot, count));
                }
                large_start
            };
            let faces_eye = view.is_some_and(|view| piece.facing(&view) < 0.0);
            self.weights[first_point / SMALL] = 1 + (i32::from(faces_eye) << FACING_SHIFT);
            Sampled {
                id,
                first_point: first_point as u16,
                corners: count.min(LARGE) as u16,
            }
        }));
        (self.small_end, self.large_start, self.origin) = (small_end, large_start, origin);
        self.view = view;
        self.error = first.tolerance().per_axis().as_vec3() + reach * (2.0 * f32::EPSILON);
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline(always)]
    pub(super) fn id(&self, member: usize) -> PieceId {
        self.members[member].id
    }

    /// The padded corners of each small member, and what it adds to a count.
    #[inline(always)]
    pub(super) fn small(&self) -> impl Iterator<Item = (&[Vec3; SMALL], &i32)> {
        (self.points[..self.small_end].as_chunks().0.iter()).zip(&self.weights)
    }

    /// The same for the large ones.
    #[inline(always)]
    pub(super) fn large(&self) -> impl Iterator<Item = (&[Vec3; LARGE], &i32)> {
        let weights = self.weights[self.large_start / SMALL..].as_chunks().0;
        let weights = weights
            .iter()
            .map(|[weight, _]: &[i32; LARGE / SMALL]| weight);
        (self.points[self.large_start..].as_chunks().0.iter()).zip(weights)
    }

    /// The corner that the lowest 21 of some random bits pick.
    #[inline(always)]
    pub(super) fn corner(&self, bits: u64) -> SampleCorner {
        let member = ((bits & 0x7fff) as usize * self.members.len()) >> 15;
        let corners = usize::from(self.members[member].corners);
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
        let last = usize::from(self.members[member].corners) - 1;
        SampleCorner {
            member,
            corner: corner.wrapping_sub(1).min(last),
        }
    }

    #[inline(always)]
    pub(super) fn point(&self, at: SampleCorner) -> Vec3 {
        self.points[usize::from(self.members[at.member].first_point) + at.corner]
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
    (slot * count.max(LARGE) / LARGE).min(count - 1)
}
