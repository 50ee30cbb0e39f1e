//! Square cells over the picture, for finding what lies near a mark.

use std::ops::RangeInclusive;

use glam::DVec2;

use super::{Form, TOUCHING};

const SMALLEST_CELL: f64 = 3.0;
const MOST_CELLS_ACROSS: f64 = 512.0;

/// Numbers the cells. Those on the border also stand for everything beyond it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    side: f64,
    columns: usize,
    rows: usize,
}

impl Grid {
    /// Has about one cell for each of `count` things.
    pub(super) fn new(size: DVec2, count: usize) -> Self {
        let even_share = (size.element_product() / (count + 1) as f64).sqrt();
        let side = even_share
            .max(SMALLEST_CELL)
            .max(size.max_element() / MOST_CELLS_ACROSS);
        Self {
            side,
            columns: (size.x / side) as usize + 1,
            rows: (size.y / side) as usize + 1,
        }
    }

    pub(super) fn cell_count(self) -> usize {
        self.columns * self.rows
    }

    fn between(self, low: f64, high: f64, count: usize) -> RangeInclusive<usize> {
        let [low, high] = [low, high].map(|value| ((value / self.side) as usize).min(count - 1));
        low..=high
    }

    fn in_row(self, row: usize, left: f64, right: f64) -> impl Iterator<Item = usize> {
        (self.between(left, right, self.columns)).map(move |column| row * self.columns + column)
    }

    pub(super) fn under_box(self, min: DVec2, max: DVec2) -> impl Iterator<Item = usize> {
        (self.between(min.y, max.y, self.rows)).flat_map(move |row| self.in_row(row, min.x, max.x))
    }

    /// Follows a stroke row by row, so that a long diagonal does not claim its whole bounding box.
    pub(super) fn under_form(self, form: &Form) -> impl Iterator<Item = usize> + use<> {
        let [from, to] = form.centre_line().map(|end| end.position);
        let reach = form.reach() + TOUCHING;
        let rows = self.between(
            from.y.min(to.y) - reach,
            from.y.max(to.y) + reach,
            self.rows,
        );
        rows.flat_map(move |row| {
            let top = row as f64 * self.side;
            let x_at = |y: f64| {
                from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0)
            };
            let [a, b] = if from.y == to.y {
                [from.x, to.x]
            } else {
                [top - reach, top + self.side + reach].map(x_at)
            };
            self.in_row(row, a.min(b) - reach, a.max(b) + reach)
        })
    }
}
