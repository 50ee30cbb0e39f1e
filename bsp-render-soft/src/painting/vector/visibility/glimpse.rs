//! A coarse picture of which patch is nearest, as a first guess that spares most searches.

use glam::DVec2;

use super::patches::Patch;
use crate::painting::convex;

/// The picture has at most this many cells for each patch.
const CELLS_PER_PATCH: f64 = 32.0;
/// Painting it fills about this many cells and rows for each patch, however deep the patches lie.
const WORK_PER_PATCH: [f64; 2] = [96.0, 8.0];
const NOTHING: u32 = u32::MAX;

/// The nearest patch at the centre of each square cell.
pub(super) struct Glimpse {
    origin: DVec2,
    cells_per_pixel: f64,
    columns: usize,
    cells: Vec<u32>,
    /// Scratch space: the first and last column of each row of a polygon.
    spans: Vec<[u32; 2]>,
}

impl Glimpse {
    pub(super) fn of(patches: &[Patch]) -> Self {
        let (all, total) = Patch::extents(patches);
        let work = total.with_x(patches.iter().map(|it| convex::area(&it.polygon)).sum());
        let (count, size) = (
            patches.len().max(1) as f64,
            (all[1] - all[0]).max(DVec2::ONE),
        );
        let work = work / DVec2::from(WORK_PER_PATCH) / count;
        let side =
            (size.max_element() / (CELLS_PER_PATCH * count).sqrt()).max(work.x.sqrt().max(work.y));
        let [columns, rows] = (size / side).to_array().map(|cells| cells as usize + 2);
        let mut glimpse = Self {
            origin: all[0] - side / 2.0,
            cells_per_pixel: side.recip(),
            columns,
            cells: vec![NOTHING; columns * rows],
            spans: Vec::new(),
        };
        let numbered = patches.iter().zip(0..patches.len() as u32);
        let paint = |(patch, number): (&Patch, u32)| glimpse.paint(&patch.polygon, number);
        match Patch::run_from_near(patches) {
            true => numbered.rev().for_each(paint),
            false => numbered.for_each(paint),
        }
        glimpse
    }

    fn paint(&mut self, polygon: &[DVec2], number: u32) {
        // In these units the centre of cell `k` is at `k + 1`, so the next cell's number is the floor.
        let units = |point: DVec2| (point - self.origin) * self.cells_per_pixel + 0.5;
        let rows = convex::bounds(polygon.iter().copied()).map(|corner| units(corner).y as i32);
        self.spans.clear();
        self.spans.resize((rows[1] - rows[0]) as usize, [0; 2]);
        for (from, to) in convex::sides(polygon).map(|[from, to]| (units(from), units(to))) {
            // An edge that runs downwards is on the right.
            let is_right = from.y < to.y;
            let [top, bottom] = if is_right { [from, to] } else { [to, from] };
            let slope = (bottom.x - top.x) / (bottom.y - top.y);
            for row in top.y as i32..bottom.y as i32 {
                let x = top.x + slope * (f64::from(row + 1) - top.y);
                self.spans[(row - rows[0]) as usize][usize::from(is_right)] = x as u32;
            }
        }
        for (row, span) in (rows[0] as usize..).zip(&self.spans) {
            let (left, right) = (
                row * self.columns + span[0] as usize,
                row * self.columns + span[1] as usize,
            );
            (self.cells.get_mut(left..right).unwrap_or_default()).fill(number);
        }
    }

    /// The number of the nearest patch close by `point`.
    pub(super) fn at(&self, point: DVec2) -> Option<usize> {
        let cell = (point - self.origin) * self.cells_per_pixel;
        let [column, row] = [cell.x as usize, cell.y as usize];
        let number = *self
            .cells
            .get(row.checked_mul(self.columns)?.checked_add(column)?)?;
        (number != NOTHING).then_some(number as usize)
    }
}
