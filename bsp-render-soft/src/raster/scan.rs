//! Which samples a convex outline covers, in fixed point.
//!
//! **Fill rule.** A sample is inside if it is at or right of the left edge and left of the right
//! edge, in a row at or below the top and above the bottom. An edge's crossings are stepped in
//! integers from its upper end, whichever polygon it belongs to, so a shared edge is painted once.
//!
//! **T-junctions.** Where a cut ends on a neighbour's edge, the two sides are different edges that
//! differ by the rounding of the cut point. Coordinates keep 36 binary places so as to add nothing to
//! that, and the samples are nudged off the lines that round coordinates make, where a whole row of
//! them would otherwise tie with such an edge.

use std::ops::Range;

use glam::DVec2;

const PLACES: u32 = 36;
const ONE: i64 = 1 << PLACES;

/// Where a sample lies in its cell: next to the centre, in no simple ratio to it.
pub(super) const SAMPLE_OFFSET: DVec2 = DVec2::new(0.501_414_213_562, 0.500_869_604_401);

/// A position counted in samples, each of which lies at whole coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixed {
    x: i64,
    y: i64,
}

impl Fixed {
    /// The position must be within the picture or its margin.
    #[inline]
    pub(super) fn new(position: DVec2, samples_across: usize) -> Self {
        let scaled = (position * samples_across as f64 - SAMPLE_OFFSET) * ONE as f64;
        Self {
            x: scaled.x as i64,
            y: scaled.y as i64,
        }
    }

    /// The first row of samples at or below this position.
    #[inline(always)]
    pub(super) fn row(self) -> i32 {
        ceiling(self.y)
    }
}

#[inline(always)]
fn ceiling(value: i64) -> i32 {
    (value.wrapping_add(ONE - 1) >> PLACES) as i32
}

/// For each of `ROWS` rows of samples, the first column inside and the first one past the inside.
#[derive(Debug)]
pub(super) struct Spans<const ROWS: usize> {
    pub(super) starts: [i32; ROWS],
    pub(super) ends: [i32; ROWS],
}

impl<const ROWS: usize> Spans<ROWS> {
    /// Every row is empty.
    pub(super) const EMPTY: Self = Self {
        starts: [i32::MAX; ROWS],
        ends: [i32::MIN; ROWS],
    };

    /// Marks a convex polygon in `rows`, which must be empty and start with this table's first.
    /// Taking the least and greatest crossing needs no winding, and forgives rounding at corners.
    #[inline(always)]
    pub(super) fn polygon(&mut self, corners: &[Fixed], rows: Range<i32>) {
        let mut previous = corners[corners.len() - 1];
        for &corner in corners {
            let (top, bottom) = if previous.y < corner.y {
                (previous, corner)
            } else {
                (corner, previous)
            };
            previous = corner;
            let (first, past) = (top.row().max(rows.start), bottom.row().min(rows.end));
            if first >= past {
                continue;
            }
            let slope = (bottom.x - top.x) as f64 / (bottom.y - top.y) as f64;
            let drop = (i64::from(top.row()) << PLACES) - top.y;
            // The step can overflow only on an edge too flat to reach a second row.
            let step = (slope * ONE as f64) as i64;
            let mut x = top.x + (slope * drop as f64) as i64 + step * i64::from(first - top.row());
            for row in (first - rows.start) as usize..(past - rows.start) as usize {
                let column = ceiling(x);
                self.starts[row] = self.starts[row].min(column);
                self.ends[row] = self.ends[row].max(column);
                x = x.wrapping_add(step);
            }
        }
    }

    /// Marks the disc that has `top` as its topmost point and reaches down to `bottom`.
    #[inline(always)]
    pub(super) fn disc(&mut self, top: Fixed, bottom: Fixed, rows: Range<i32>) {
        for row in top.row().max(rows.start)..bottom.row().min(rows.end) {
            let y = i64::from(row) << PLACES;
            let half_chord = ((y - top.y) as f64 * (bottom.y - y) as f64).sqrt() as i64;
            self.starts[(row - rows.start) as usize] = ceiling(top.x - half_chord);
            self.ends[(row - rows.start) as usize] = ceiling(top.x + half_chord);
        }
    }

    /// The starts and ends of `N` rows from `first`, which are left empty for the next outline.
    #[inline(always)]
    pub(super) fn take<const N: usize>(&mut self, first: usize) -> [[i32; N]; 2] {
        let mut taken = [[i32::MAX; N], [i32::MIN; N]];
        taken[0].swap_with_slice(&mut self.starts[first..first + N]);
        taken[1].swap_with_slice(&mut self.ends[first..first + N]);
        taken
    }
}
