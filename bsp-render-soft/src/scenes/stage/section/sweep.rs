//! Fills the area inside some borders with trapezoids, by sweeping a line upwards over it.
//!
//! The borders come as loose segments. They need not join exactly, nor run any one way, and those of
//! different solids may cross.

use std::collections::BTreeMap;

use glam::DVec2;
use smallvec::SmallVec;

use crate::painting::convex::Polygon;

/// A segment of the outline of a solid.
#[derive(Clone, Copy)]
pub(super) struct Border {
    pub(super) ends: [DVec2; 2],
    pub(super) solid: u32,
    /// What being inside that solid adds to a point's winding. Points that have any are filled.
    pub(super) winding: i32,
}

impl Border {
    fn at(&self, y: f64) -> DVec2 {
        let [low, high] = self.ends;
        let share = ((y - low.y) / (high.y - low.y)).clamp(0.0, 1.0);
        DVec2::new(low.x + (high.x - low.x) * share, y)
    }
}

#[derive(Default)]
pub(super) struct Fill {
    /// Convex, and anticlockwise.
    pub(super) polygons: Vec<Polygon>,
    /// Level lines across them.
    pub(super) hatching: Vec<[DVec2; 2]>,
}

impl Fill {
    /// Ends of borders that are within `crack` in height count as level. Hatch lines are `hatch` apart.
    pub(super) fn of(mut borders: Vec<Border>, crack: f64, hatch: Option<f64>) -> Self {
        (borders.iter_mut()).for_each(|it| it.ends.sort_by(|a, b| a.y.total_cmp(&b.y)));
        borders.sort_by(|a, b| a.ends[0].y.total_cmp(&b.ends[0].y));
        let mut levels: Vec<f64> = borders
            .iter()
            .flat_map(|it| it.ends)
            .map(|end| end.y)
            .collect();
        levels.sort_unstable_by(|a, b| b.total_cmp(a));
        levels.dedup_by(|lower, upper| *upper - *lower < 2.0 * crack);

        let (mut fill, mut active, mut waiting) = (Self::default(), Vec::new(), 0..borders.len());
        // The height at which each trapezoid began, by its left and right border.
        let mut open = BTreeMap::<[usize; 2], f64>::new();
        while let [.., top, bottom] = levels[..] {
            let middle = bottom.midpoint(top);
            while waiting
                .clone()
                .next()
                .is_some_and(|next| borders[next].ends[0].y < middle)
            {
                active.extend(waiting.next());
            }
            active.retain(|&border| borders[border].ends[1].y > bottom);
            let mut row = active.clone();
            row.retain(|&it| borders[it].ends[0].y < middle && middle <= borders[it].ends[1].y);
            row.sort_by(|&a, &b| borders[a].at(middle).x.total_cmp(&borders[b].at(middle).x));
            let crossing =
                |pair: &[usize]| crossing([0, 1].map(|k| &borders[pair[k]]), [bottom, top], crack);
            if let Some(level) = row.windows(2).find_map(crossing) {
                levels.insert(levels.len() - 1, level);
                continue;
            }
            let spans = spans(&row, &borders);
            if let Some(spacing) = hatch {
                let numbers =
                    (bottom / spacing - 0.5).ceil() as i64..(top / spacing - 0.5).ceil() as i64;
                for y in numbers.map(|number| (number as f64 + 0.5) * spacing) {
                    let lines = spans.iter().map(|span| span.map(|it| borders[it].at(y)));
                    fill.hatching
                        .extend(lines.filter(|[from, to]| to.x - from.x > crack));
                }
            }
            let begun = |span| (span, open.remove(&span).unwrap_or(bottom));
            let still_open = spans.into_iter().map(begun).collect();
            fill.close(std::mem::replace(&mut open, still_open), bottom, &borders);
            levels.pop();
        }
        fill.close(open, levels.pop().unwrap_or_default(), &borders);
        fill
    }

    fn close(&mut self, trapezoids: BTreeMap<[usize; 2], f64>, top: f64, borders: &[Border]) {
        for ([left, right], bottom) in trapezoids {
            let [[a, b], [d, c]] = [bottom, top].map(|y| [left, right].map(|it| borders[it].at(y)));
            let corners = [(a, true), (b, b.x > a.x), (c, true), (d, c.x > d.x)];
            let polygon: Polygon = corners.iter().filter(|it| it.1).map(|it| it.0).collect();
            self.polygons.extend((polygon.len() > 2).then_some(polygon));
        }
    }
}

/// The height at which two borders cross, if that is well between two others.
fn crossing([left, right]: [&Border; 2], [bottom, top]: [f64; 2], crack: f64) -> Option<f64> {
    let [below, above] = [bottom, top].map(|y| right.at(y).x - left.at(y).x);
    let level = bottom + (top - bottom) * below / (below - above);
    (below.min(above) < -crack && bottom + crack < level && level < top - crack).then_some(level)
}

/// The left and the right border of each filled stretch of a row of borders.
fn spans(row: &[usize], borders: &[Border]) -> Vec<[usize; 2]> {
    let (mut spans, mut inside) = (Vec::new(), SmallVec::<[u32; 8]>::new());
    let (mut winding, mut left) = (0, None);
    for &border in row {
        let Border {
            solid,
            winding: own,
            ..
        } = borders[border];
        match inside.iter().position(|&other| other == solid) {
            Some(place) => {
                inside.swap_remove(place);
                winding -= own;
            }
            None => {
                inside.push(solid);
                winding += own;
            }
        }
        match winding {
            0 => spans.extend(left.take().map(|left| [left, border])),
            _ => left = left.or(Some(border)),
        }
    }
    spans
}
