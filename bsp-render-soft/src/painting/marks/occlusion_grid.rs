//! Tells, exactly and with no search, that a line is well behind opaque faces.
//!
//! A line behind a thousand thin strips would be tested against each. But faces cover a cell of a grid
//! evenly, and so wholly, just if their areas in it add up to a whole multiple of its own. (The grid is
//! set at odd places, so that no border of theirs gives such a sum by chance.) Those areas are summed edge
//! by edge, as a font's are, so nothing depends on how the faces meet.

use glam::{DVec2, DVec3};

use super::mark::HIDDEN;
use super::stretches::{self, Stretch, Stretches};
use crate::painting::convex::{self, Polygon};
use crate::painting::depth::DepthPlane;

/// The width and height of a face's box are together at most about this many cells, on average.
const CELLS_ALONG_A_FACE: f64 = 160.0;
/// How near to a whole number a sum of areas must be, in cells.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Cell {
    /// The area of the faces so far, in cells. It is infinite once they cover this one.
    area: f64,
    /// What is farther than this is behind all of those.
    floor: f64,
}

pub(super) struct OcclusionGrid {
    origin: DVec2,
    /// Of a cell, in pixels.
    side: f64,
    columns: usize,
    cells: Vec<Cell>,
    /// Scratch space: how much more of each cell of a row a face covers than of the one on its left.
    steps: Vec<f64>,
}

impl OcclusionGrid {
    /// A grid that suits `polygons`, none of which is in it yet.
    pub(super) fn around<'a>(polygons: impl Iterator<Item = &'a [DVec2]>) -> Self {
        let ([mut min, mut max], mut extents, mut count) = (convex::bounds([]), 0.0, 1.0);
        for polygon in polygons {
            let [low, high] = convex::bounds(polygon.iter().copied());
            (min, max) = (min.min(low), max.max(high));
            (extents, count) = (extents + (high - low).element_sum(), count + 1.0);
        }
        let size = (max - min).max(DVec2::ONE);
        let side = (size.element_product() / count)
            .sqrt()
            .max(size.max_element() / count);
        let side = side.max(extents / (CELLS_ALONG_A_FACE * count)) * 1.003_141_592_653_589;
        let [columns, rows] = (size / side).to_array().map(|cells| cells as usize + 3);
        let open = Cell {
            area: 0.0,
            floor: f64::INFINITY,
        };
        Self {
            origin: min - side * DVec2::new(0.618_033_988_749_895, 0.754_877_666_246_693),
            side,
            columns,
            cells: vec![open; columns * rows],
            steps: vec![0.0; columns + 1],
        }
    }

    fn units(&self, point: DVec2) -> DVec2 {
        (point - self.origin) * self.side.recip()
    }

    /// Adds one of the polygons, best from near to far. `floor` gives a nearness that is behind the
    /// polygon within a box.
    pub(super) fn add(&mut self, polygon: &[DVec2], floor: impl Fn(DVec2, DVec2) -> f64) {
        let corners: Polygon = polygon.iter().map(|&it| self.units(it)).collect();
        let [min, max] = convex::bounds(corners.iter().copied());
        for row in min.y as usize..max.y as usize + 1 {
            let (mut first, mut last) = (usize::MAX, 0);
            for edge in convex::sides(&corners) {
                if let Some([left, right]) = self.add_edge(edge, row as f64) {
                    (first, last) = (first.min(left), last.max(right));
                }
            }
            let mut covered = 0.0;
            for column in first..last + 1 {
                covered += std::mem::take(&mut self.steps[column]);
                let corner = self.origin + DVec2::new(column as f64, row as f64) * self.side;
                let cell = &mut self.cells[row * self.columns + column];
                if cell.area.is_finite() {
                    cell.area += covered;
                    cell.floor = cell.floor.min(floor(corner, corner + self.side));
                    let whole = f64::from((cell.area + 0.5) as u32);
                    if whole > 0.0 && (cell.area - whole).abs() < ROUNDING {
                        cell.area = f64::INFINITY;
                    }
                }
            }
            self.steps[last + 1] = 0.0;
        }
    }

    /// Notes the area to the right of an edge, within the row from `top`. Returns the columns that it crosses.
    fn add_edge(&mut self, [from, to]: [DVec2; 2], top: f64) -> Option<[usize; 2]> {
        let [start, end] = [from.y, to.y].map(|y| y.clamp(top, top + 1.0));
        // An edge that runs upwards has the inside on its right.
        let height = Some(start - end).filter(|&height| height != 0.0)?;
        let [a, b] =
            [start, end].map(|y| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)));
        let (left, right) = if a < b { (a, b) } else { (b, a) };
        let (first, last) = (left as usize, right as usize);
        for column in first..last + 1 {
            let (start, end) = (left.max(column as f64), right.min((column + 1) as f64));
            let share = if first == last {
                1.0
            } else {
                (end - start) / (right - left)
            };
            let spilt = height * share * (start.midpoint(end) - column as f64);
            self.steps[column] += height * share - spilt;
            self.steps[column + 1] += spilt;
        }
        Some([first, last])
    }

    /// Whether all that is in a box, and no nearer than `nearness`, is hidden.
    fn hides(&self, [min, max]: [DVec2; 2], nearness: f64) -> bool {
        let (min, max) = (self.units(min), self.units(max));
        let columns = min.x as usize..max.x as usize + 1;
        let in_row = |row: usize| {
            let cells = self.cells.get(row.saturating_mul(self.columns)..);
            let cells = cells.and_then(|cells| cells.get(columns.clone()));
            cells.is_some_and(|it| {
                it.iter()
                    .all(|it| it.area.is_infinite() && it.floor > nearness)
            })
        };
        max.cmplt(DVec2::new(self.columns as f64, 1e9)).all()
            && (min.y as usize..max.y as usize + 1).all(in_row)
    }

    /// A line, with [`HIDDEN`] where that is certain of it and of all within `reach` pixels.
    pub(super) fn stretches(&self, [from, to]: [DVec3; 2], reach: f64) -> Stretches {
        let steps = (to - from).truncate().abs().max_element() / self.side.max(2.0 * reach);
        let count = steps.min(self.cells.len() as f64) as u32 + 1;
        let mut stretches = Stretches::new();
        for step in 0..count {
            let shares = [step, step + 1].map(|step| f64::from(step) / f64::from(count));
            let [a, b] = shares.map(|share| from.lerp(to, share));
            let bounds = [a.min(b).truncate() - reach, a.max(b).truncate() + reach];
            let level = if self.hides(bounds, a.z.max(b.z)) {
                HIDDEN
            } else {
                0
            };
            stretches::append(&mut stretches, Stretch::new(shares, level));
        }
        stretches
    }

    /// The parts of a polygon in a plane that may not be hidden. It is cut across its length.
    pub(super) fn trim<'a>(
        &self,
        polygon: &'a Polygon,
        plane: &DepthPlane,
    ) -> impl Iterator<Item = Polygon> + use<'a> {
        let along = convex::longest_side(polygon).normalize_or(DVec2::X);
        let [[start, end], [left, right]] =
            [along, along.perp()].map(|it| convex::extent(polygon, it));
        let reach = (right - left) / 2.0;
        let axis = [start, end].map(|it| along * it + along.perp() * (left + reach));
        let rise = plane.slope.dot(along.perp()).abs() * reach;
        let stretches = self.stretches(axis.map(|it| it.extend(plane.at(it) + rise)), reach);
        stretches
            .into_iter()
            .filter(|it| it.level == 0)
            .filter_map(move |it| {
                if it.to - it.from == 1.0 {
                    return Some(polygon.clone());
                }
                let [from, to] = [it.from, it.to].map(|share| start + (end - start) * share);
                let [rest, _] = convex::split(polygon, |point| point.dot(along) - from);
                let [part, _] = convex::split(&rest, |point| to - point.dot(along));
                (!convex::is_sliver(&part)).then_some(part)
            })
    }
}
