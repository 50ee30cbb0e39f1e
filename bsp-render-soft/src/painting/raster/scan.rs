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

use fearless_simd::{f32x16, i32x4, i32x16, mask32x16, prelude::*};
use glam::DVec2;

use super::bands::BAND_ROWS;

/// Samples along a pixel's side, with anti-aliasing.
pub(super) const SAMPLES_ACROSS: usize = 4;
pub(super) const SAMPLES: usize = SAMPLES_ACROSS * SAMPLES_ACROSS;

const PLACES: u32 = 36;
const ONE: i64 = 1 << PLACES;

/// Where a sample lies in its cell: next to the centre, in no simple ratio to it.
pub(super) const SAMPLE_OFFSET: DVec2 = DVec2::new(0.501_414_213_562, 0.500_869_604_401);

/// How far across and down its pixel each sample is. Without anti-aliasing, all are at one place.
pub(super) fn sample_places(antialias: bool) -> &'static [[f32; SAMPLES]; 2] {
    const fn places(across: usize) -> [[f32; SAMPLES]; 2] {
        let (mut places, mut sample) = ([[0.0; SAMPLES]; 2], 0);
        while sample < SAMPLES {
            let (column, row) = (sample % across, sample / SAMPLES_ACROSS % across);
            places[0][sample] = ((column as f64 + SAMPLE_OFFSET.x) / across as f64) as f32;
            places[1][sample] = ((row as f64 + SAMPLE_OFFSET.y) / across as f64) as f32;
            sample += 1;
        }
        places
    }
    static PLACES: [[[f32; SAMPLES]; 2]; 2] = [places(1), places(SAMPLES_ACROSS)];
    &PLACES[usize::from(antialias)]
}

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
    fn row(self) -> i32 {
        last_cover(self.y)
    }
}

#[inline(always)]
fn last_cover(value: i64) -> i32 {
    (value.wrapping_add(ONE - 1) >> PLACES) as i32
}

/// The rows of samples that an outline crosses, in a picture that has `height` of them.
pub(super) fn rows_of(outline: &[Fixed], height: i32) -> Range<i32> {
    let rows = outline.iter().map(|point| point.row());
    let (top, bottom) = rows.fold((i32::MAX, i32::MIN), |(top, bottom), row| {
        (top.min(row), bottom.max(row))
    });
    top.max(0)..bottom.min(height)
}

/// Columns of pixels that hold a polygon.
#[inline(always)]
pub(super) fn columns_of(corners: &[Fixed], samples_across: usize) -> Range<usize> {
    let columns = corners
        .iter()
        .map(|corner| last_cover(corner.x).max(0) as usize / samples_across);
    let (first, last) = columns.fold((usize::MAX, 0), |(first, last), x| {
        (first.min(x), last.max(x))
    });
    first..last + 1
}

const ROWS: usize = BAND_ROWS * SAMPLES_ACROSS;

/// For each row of samples in a band, the first column inside and the first one past the inside.
#[derive(Debug)]
pub(super) struct Spans {
    starts: [i32; ROWS],
    ends: [i32; ROWS],
}

impl Spans {
    /// Every row is empty.
    pub(super) const EMPTY: Self = Self {
        starts: [i32::MAX; ROWS],
        ends: [i32::MIN; ROWS],
    };

    /// Marks a convex polygon, which crosses `rows` of samples.
    /// Returns the band's rows of pixels that must then be [taken](Self::take).
    #[inline(always)]
    pub(super) fn mark<const ACROSS: usize>(
        &mut self,
        outline: &[Fixed],
        rows: &Range<i32>,
        band: usize,
    ) -> Range<usize> {
        let top = (band * BAND_ROWS * ACROSS) as i32;
        let bottom = rows.end.clamp(top, top + (BAND_ROWS * ACROSS) as i32);
        self.polygon(outline, top..bottom);
        (rows.start - top).max(0) as usize / ACROSS..((bottom - top) as usize).div_ceil(ACROSS)
    }

    /// Marks a convex polygon in `rows`, which must be empty and start with this table's first.
    /// Taking the least and greatest crossing needs no winding, and forgives rounding at corners.
    #[inline(always)]
    fn polygon(&mut self, corners: &[Fixed], rows: Range<i32>) {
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
                let column = last_cover(x);
                self.starts[row] = self.starts[row].min(column);
                self.ends[row] = self.ends[row].max(column);
                x = x.wrapping_add(step);
            }
        }
    }

    /// What is marked in a row of `width` pixels, which is left empty for the next outline.
    #[inline(always)]
    pub(super) fn take<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        row: usize,
        width: usize,
    ) -> RowSpan<S> {
        let (mut starts, mut ends) = ([i32::MAX; ACROSS], [i32::MIN; ACROSS]);
        starts.swap_with_slice(&mut self.starts[row * ACROSS..(row + 1) * ACROSS]);
        ends.swap_with_slice(&mut self.ends[row * ACROSS..(row + 1) * ACROSS]);
        let clamp = |column: i32| column.max(0).min((width * ACROSS) as i32) as usize;
        let (mut first, mut last) = ([i32::MAX, i32::MIN], [i32::MAX, i32::MIN]);
        for (start, end) in starts.into_iter().zip(ends) {
            first = [first[0].min(start), first[1].max(start)];
            last = [last[0].min(end), last[1].max(end)];
        }
        RowSpan {
            touched: clamp(first[0]) / ACROSS..clamp(last[1]).div_ceil(ACROSS),
            whole: clamp(first[1]).div_ceil(ACROSS)..clamp(last[0]) / ACROSS,
            starts: spread(simd, starts),
            ends: spread(simd, ends),
        }
    }
}

/// The part of an outline in one row of pixels.
pub(super) struct RowSpan<S: Simd> {
    /// The pixels that it may reach.
    pub(super) touched: Range<usize>,
    /// The pixels that it covers.
    pub(super) whole: Range<usize>,
    starts: i32x16<S>,
    ends: i32x16<S>,
}

impl<S: Simd> RowSpan<S> {
    /// Which samples it covers in the pixel in column `x`, which is touched but not whole. Only
    /// anti-aliasing has such pixels.
    #[inline(always)]
    pub(super) fn samples(&self, simd: S, x: usize) -> mask32x16<S> {
        let within_pixel = i32x16::block_splat(i32x4::load_array(simd, [0, 1, 2, 3]));
        let columns = within_pixel + (x * SAMPLES_ACROSS) as i32;
        columns.simd_ge(self.starts) & columns.simd_lt(self.ends)
    }
}

/// Gives each of a pixel's samples the value of its row.
#[inline(always)]
fn spread<S: Simd, const ACROSS: usize>(simd: S, rows: [i32; ACROSS]) -> i32x16<S> {
    let mut lanes = [0; SAMPLES];
    for (sample, lane) in lanes.iter_mut().enumerate() {
        *lane = rows[sample * ACROSS / SAMPLES];
    }
    i32x16::load_array(simd, lanes)
}

/// The sum over a pixel's samples, in a fixed order, so that every instruction set rounds alike.
#[inline(always)]
pub(super) fn sum<S: Simd>(samples: f32x16<S>) -> f32 {
    let (low, high) = samples.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}
