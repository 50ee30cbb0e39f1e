//! The stopping rule of a tree that serves one view.
//!
//! Some polygons are a *sheet* if no ray from the eye meets two of them. They then need no order. If
//! they all face the same way, the number of them that a ray meets is the number of times that their
//! [`boundary`] winds around it. So only the boundary has to be looked at, which [`winding`] does.

pub(crate) mod boundary;
mod winding;

use bsp_geom::View;
use bsp_geom::internals::ConvexShape;

use super::pieces::{PieceId, PieceStore};
use boundary::SheetBoundary;
use winding::WindingTest;

/// Fewer pieces than this are ordered sooner than they are tested.
const FEWEST: usize = 4;
/// How many polygons from far apart are looked at first. Neighbours mostly face the same way.
const SPREAD: usize = 16;

/// The buffers of the test.
#[derive(Clone, Debug, Default)]
pub(crate) struct SheetTest {
    boundary: SheetBoundary,
    winding: WindingTest,
}

impl SheetTest {
    /// Whether some polygons, of which there is at least one, are sure to be a sheet. The sign of
    /// `facing` tells which side of one is seen. `find_boundary` is called only if it is needed.
    #[inline]
    pub(crate) fn holds<T>(
        &mut self,
        polygons: &[T],
        view: &View,
        facing: impl Fn(&T) -> f64,
        find_boundary: impl FnOnce(&mut SheetBoundary),
    ) -> bool {
        let sign = facing(&polygons[0]).signum();
        let agrees = |polygon: &T| facing(polygon) * sign > 0.0;
        let mut spread = polygons.iter().rev().step_by(polygons.len() / SPREAD + 1);
        if !(spread.all(agrees) && (polygons.len() < SPREAD || polygons.iter().all(agrees))) {
            return false;
        }
        find_boundary(&mut self.boundary);
        (self.winding).is_at_most_one(&self.boundary.edges, &self.boundary.bounds, view)
    }

    /// The same for some pieces, which are sorted by kind.
    #[inline]
    pub(super) fn holds_for(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        view: &View,
    ) -> bool {
        let facing = |&id: &PieceId| store.piece(id).facing(view);
        pieces.len() >= FEWEST
            && store.piece(pieces[pieces.len() - 1]).is_polygon()
            && self.holds(pieces, view, facing, |boundary| {
                boundary.find(store, pieces)
            })
    }
}
