//! Tells, exactly and in constant time, that a patch lies deep within what others cover.
//!
//! Polygons that do not overlap cover a square wholly just if their areas in it add up to its own.
//! Those areas are summed edge by edge, as a font's are, so nothing depends on how the polygons meet.

use glam::DVec2;

use super::patches::Patch;
use crate::painting::convex;

/// There are about this many squares for each patch.
const SQUARES_PER_PATCH: f64 = 1.5;
/// The border of a patch passes through about this many of them at most.
const SQUARES_PER_BORDER: f64 = 32.0;
/// An opening of this many square pixels is far too small to be written.
const NEGLIGIBLE_AREA: f64 = 1e-6;

pub(super) struct Coverage {
    origin: DVec2,
    squares_per_pixel: f64,
    columns: usize,
    /// For each square, how much more of it is covered than of the one on its left.
    steps: Vec<f64>,
    /// For each square, how many are not wholly covered among those up to its row and its column.
    /// The first row and column lie outside all patches.
    open: Vec<u32>,
}

impl Coverage {
    /// Nothing is covered yet, in an area that holds `patches`.
    pub(super) fn around(patches: &[Patch]) -> Self {
        let ([min, max], total) = Patch::extents(patches);
        let (count, size) = (patches.len().max(1) as f64, (max - min).max(DVec2::ONE));
        let even = (size.element_product() / (SQUARES_PER_PATCH * count)).sqrt();
        let side = (even.max(size.max_element() / count))
            .max(2.0 * total.element_sum() / (SQUARES_PER_BORDER * count));
        let [columns, rows] = (size / side).to_array().map(|squares| squares as usize + 4);
        let mut coverage = Self {
            origin: min - 1.5 * side,
            squares_per_pixel: side.recip(),
            columns,
            steps: vec![0.0; columns * rows],
            open: vec![0; columns * rows],
        };
        coverage.add([].into_iter());
        coverage
    }

    /// Covers `polygons`, which overlap neither each other nor those added before.
    pub(super) fn add<'a>(&mut self, polygons: impl Iterator<Item = &'a [DVec2]>) {
        for [from, to] in polygons.flat_map(convex::sides) {
            let (from, to) = (self.units(from), self.units(to));
            // An edge that runs upwards has the inside on its right.
            match from.y > to.y {
                true => self.add_edge(to, from, 1.0),
                false => self.add_edge(from, to, -1.0),
            }
        }
        let full = 1.0 - NEGLIGIBLE_AREA * self.squares_per_pixel.powi(2);
        for start in (self.columns..self.steps.len()).step_by(self.columns) {
            let (above, row) = self.open[start - self.columns..].split_at_mut(self.columns);
            let (mut covered, mut open) = (0.0, 0);
            for ((step, above), own) in self.steps[start..].iter().zip(above).zip(row) {
                covered += step;
                open += u32::from(covered < full);
                *own = *above + open;
            }
        }
    }

    /// Whether every square under the box of `polygon` is wholly covered. It lies in one of the patches.
    pub(super) fn hides(&self, polygon: &[DVec2]) -> bool {
        let [min, max] = convex::bounds(polygon.iter().copied());
        let (before, last) = (self.units(min) - 1.0, self.units(max));
        let open = |x: f64, y: f64| self.open[y as usize * self.columns + x as usize];
        open(last.x, last.y) + open(before.x, before.y)
            == open(before.x, last.y) + open(last.x, before.y)
    }

    fn units(&self, point: DVec2) -> DVec2 {
        (point - self.origin) * self.squares_per_pixel
    }

    /// Adds `sign` times the area to the right of an edge, square by square.
    fn add_edge(&mut self, top: DVec2, bottom: DVec2, sign: f64) {
        let (mut from, mut row) = (top, top.y as usize);
        while from.y < bottom.y {
            let next = (row + 1) as f64;
            let to = match next < bottom.y {
                true => top
                    .lerp(bottom, (next - top.y) / (bottom.y - top.y))
                    .with_y(next),
                false => bottom,
            };
            let (left, right) = (from.x.min(to.x), from.x.max(to.x));
            let (first, last) = (left as usize, right as usize);
            for column in first..last + 1 {
                let (start, end) = (left.max(column as f64), right.min((column + 1) as f64));
                let share = if first == last {
                    1.0
                } else {
                    (end - start) / (right - left)
                };
                let height = sign * (to.y - from.y) * share;
                let spilt = height * ((start + end) / 2.0 - column as f64);
                self.steps[row * self.columns + column] += height - spilt;
                self.steps[row * self.columns + column + 1] += spilt;
            }
            (from, row) = (to, row + 1);
        }
    }
}
