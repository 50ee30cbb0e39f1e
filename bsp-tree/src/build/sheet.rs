//! The stopping rule of a tree that serves one view.
//!
//! Some polygons are a *sheet* if no ray from the eye meets two of them. They then need no order. If
//! they all face the same way, the number of them that a ray meets is the number of times that their
//! outline winds around it. So only the outline has to be looked at: see [`OutlineTest`].

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, View};

use super::outline::OutlineTest;
use super::soup::{PieceId, Pieces};

/// Fewer polygons than this are ordered sooner than they are tested.
const FEWEST: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
struct EdgeStart {
    position: DVec3,
    /// The corner at the other end of the edge that starts here.
    next: u32,
    hash: u32,
}

/// The buffers of the test.
#[derive(Clone, Debug, Default)]
pub(super) struct SheetTest {
    corners: Vec<EdgeStart>,
    /// For each corner, whether its edge has been seen to have a twin that runs the other way.
    has_twin: Vec<bool>,
    /// For each hash, the last edge that had it and still has no twin.
    table: Vec<u32>,
    outline: OutlineTest,
}

impl SheetTest {
    /// Whether some pieces, sorted by kind, are sure to be a sheet.
    #[inline]
    pub(super) fn holds(&mut self, soup: &impl Pieces, pieces: &[PieceId], view: &View) -> bool {
        if pieces.len() < FEWEST || !soup.piece(pieces[pieces.len() - 1]).is_polygon() {
            return false;
        }
        let facing = |&id: &PieceId| soup.piece(id).facing(view);
        let sign = facing(&pieces[0]).signum();
        let agrees = |id: &PieceId| facing(id) * sign > 0.0;
        // Neighbours mostly agree, so a few from far apart find a fold sooner.
        let mut spread = pieces.iter().rev().step_by(pieces.len() / 16 + 1);
        if !(spread.all(agrees) && (pieces.len() < 16 || pieces.iter().all(agrees))) {
            return false;
        }
        self.load(soup, pieces);
        self.find_twins();
        let edges = (self.corners.iter().zip(&self.has_twin)).skip(1);
        let open = edges.filter(|(_, has_twin)| !**has_twin);
        let ends = open.map(|(from, _)| [from.position, self.corners[from.next as usize].position]);
        let bounds = Aabb::around(self.corners[1..].iter().map(|corner| corner.position));
        self.outline.covers_once(ends, &bounds, view)
    }

    #[inline]
    fn load(&mut self, soup: &impl Pieces, pieces: &[PieceId]) {
        // Entry 0 is what an empty slot of the table refers to. Its position matches nothing.
        self.corners.clear();
        self.corners.push(EdgeStart {
            position: DVec3::NAN,
            ..EdgeStart::default()
        });
        for &id in pieces {
            let first = self.corners.len() as u32;
            let corners = soup.piece(id).corners().zip(first + 1..);
            self.corners.extend(corners.map(|(position, next)| {
                let [x, y, z] = position.to_array().map(f64::to_bits);
                let mixed = x ^ y.rotate_left(21) ^ z.rotate_left(42);
                let hash = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
                EdgeStart {
                    position,
                    next,
                    hash: hash as u32,
                }
            }));
            let last = self.corners.len() - 1;
            self.corners[last].next = first;
        }
    }

    /// Pairs off nearly all the inner edges, with no branch to mispredict. Where hashes collide it misses a
    /// pair, which the outline then drops.
    fn find_twins(&mut self) {
        let (corners, slots) = (
            &self.corners[..],
            (2 * self.corners.len()).next_power_of_two(),
        );
        self.table.clear();
        self.table.resize(slots, 0);
        self.has_twin.clear();
        self.has_twin.resize(corners.len(), false);
        for (from, number) in corners.iter().zip(0..).skip(1) {
            let to = &corners[from.next as usize];
            let slot = &mut self.table[from.hash.wrapping_add(to.hash) as usize & (slots - 1)];
            let (other, other_end) = (&corners[*slot as usize], corners[*slot as usize].next);
            let is_twin = (other.position.cmpeq(to.position)
                & corners[other_end as usize].position.cmpeq(from.position))
            .all();
            self.has_twin[*slot as usize] = is_twin;
            self.has_twin[number as usize] = is_twin;
            *slot = select_unpredictable(is_twin, 0, number);
        }
    }
}
