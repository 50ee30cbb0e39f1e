//! Square cells over the picture, for finding what lies near a mark.

use std::ops::RangeInclusive;

use glam::DVec2;

use crate::ScreenPoint;

const MOST_CELLS_ACROSS: f64 = 512.0;

/// Numbers the cells. Those on the border also stand for everything beyond it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    cells_per_pixel: f64,
    columns: usize,
    rows: usize,
}

impl Grid {
    /// Cells are `side` pixels wide, or wider in a very large picture.
    pub(super) fn new(size: DVec2, side: f64) -> Self {
        let cells_per_pixel = side.max(size.max_element() / MOST_CELLS_ACROSS).recip();
        Self {
            cells_per_pixel,
            columns: (size.x * cells_per_pixel) as usize + 1,
            rows: (size.y * cells_per_pixel) as usize + 1,
        }
    }

    pub(super) fn cell_count(self) -> usize {
        self.columns * self.rows
    }

    fn between(self, [low, high]: [f64; 2], count: usize) -> RangeInclusive<usize> {
        let cell = |value: f64| ((value * self.cells_per_pixel) as usize).min(count - 1);
        cell(low)..=cell(high)
    }

    /// The cells within `reach` of a point, a line or a convex polygon. It is followed row by row,
    /// so that a long diagonal does not claim its whole bounding box.
    pub(super) fn under(self, corners: &[ScreenPoint], reach: f64) -> impl Iterator<Item = usize> {
        let [min, max] =
            crate::painting::convex::bounds(corners.iter().map(|corner| corner.position));
        let rows = self.between([min.y - reach, max.y + reach], self.rows);
        let (first, last) = (*rows.start(), *rows.end());
        rows.flat_map(move |row| {
            let [left, right] = if last - first < 2 {
                [min.x, max.x]
            } else {
                let [top, bottom] = [row, row + 1].map(|row| row as f64 / self.cells_per_pixel);
                let top = if row == first { min.y } else { top - reach };
                let bottom = if row == last { max.y } else { bottom + reach };
                extent_between(corners, top, bottom)
            };
            let columns = self.between([left - reach, right + reach], self.columns);
            row * self.columns + columns.start()..row * self.columns + columns.end() + 1
        })
    }
}

/// The least and greatest x of the part of a convex figure between two heights. They are infinite,
/// and the wrong way round, if there is none.
pub(crate) fn extent_between(corners: &[ScreenPoint], top: f64, bottom: f64) -> [f64; 2] {
    let mut extent = [f64::INFINITY, f64::NEG_INFINITY];
    let mut from = corners[corners.len() - 1].position;
    for to in corners.iter().map(|corner| corner.position) {
        if from.y.max(to.y) >= top && from.y.min(to.y) <= bottom {
            for end in [from, to] {
                let overshoot = end.y - end.y.max(top).min(bottom);
                let x = match overshoot {
                    0.0 => end.x,
                    _ => end.x - overshoot * (to.x - from.x) / (to.y - from.y),
                };
                extent = [extent[0].min(x), extent[1].max(x)];
            }
        }
        from = to;
    }
    extent
}
