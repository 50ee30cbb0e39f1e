//! Blending outlines into a band of rows.
//!
//! Seamless anti-aliasing needs a colour for each sample, but only where an edge crosses a pixel.
//! So each pixel has a *coat*, one premultiplied colour that lies over its samples, if it has any.
//! An outline that covers the whole pixel blends into the coat alone, several pixels at a time.
//! One that covers a part first presses the coat into the samples, then blends those it covers.

use std::ops::Range;

use fearless_simd::{f32x8, f32x16, i32x4, i32x16, prelude::*, u32x8};

use super::RasterOptions;
use super::brush::{Gradient, premultiplied};
use super::list::{Ink, Item, List};
use super::parts::Context;
use super::scan::Spans;
use super::shade::{CENTRES, LANES, shade};
use crate::Material;

pub(super) const BAND_ROWS: usize = 8;
/// Samples along a pixel's side, with anti-aliasing.
pub(super) const SAMPLES_ACROSS: usize = 4;
const SAMPLES: usize = SAMPLES_ACROSS * SAMPLES_ACROSS;
const NO_SAMPLES: u32 = u32::MAX;

/// The channels of `LANES` neighbouring pixels.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Coats([[f32; LANES]; 4]);

/// The channels of one pixel's samples.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Samples([[f32; SAMPLES]; 4]);

#[derive(Clone, Copy)]
enum Source<'a> {
    Solid([f32; 4]),
    Gradient(&'a Gradient, &'a Material),
}

pub(super) struct Canvas {
    width: usize,
    /// Pixels from one row to the next: the width, in whole groups of lanes.
    stride: usize,
    coats: Vec<Coats>,
    /// For each pixel, its place in `samples`.
    places: Vec<u32>,
    samples: Vec<Samples>,
    /// For each entry of `samples`, its pixel.
    sampled: Vec<u32>,
    spans: Spans<{ BAND_ROWS * SAMPLES_ACROSS }>,
}

impl Canvas {
    pub(super) fn new(options: &RasterOptions) -> Self {
        let width = options.width as usize;
        let stride = width.next_multiple_of(LANES);
        Self {
            width,
            stride,
            coats: vec![Coats([[0.0; LANES]; 4]); BAND_ROWS * stride / LANES],
            places: vec![NO_SAMPLES; BAND_ROWS * stride],
            samples: Vec::new(),
            sampled: Vec::new(),
            spans: Spans::EMPTY,
        }
    }

    /// Paints the items of one band into its `pixels`.
    #[inline(always)]
    pub(super) fn paint<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        lists: &[List],
        band: usize,
        pixels: &mut [[u8; 4]],
    ) {
        let background = premultiplied(context.options.background);
        self.coats
            .fill(Coats(background.map(|channel| [channel; LANES])));
        for list in lists {
            for item in &list.bands[band] {
                if context.options.antialias {
                    self.fill::<S, SAMPLES_ACROSS>(simd, context, list, item, band);
                } else {
                    self.fill::<S, 1>(simd, context, list, item, band);
                }
            }
        }
        self.average_samples(simd);
        self.write(simd, pixels);
    }

    #[inline(always)]
    fn fill<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        list: &List,
        item: &Item,
        band: usize,
    ) {
        let top = (band * BAND_ROWS * ACROSS) as i32;
        let rows = top..item.rows.end.min(top + (BAND_ROWS * ACROSS) as i32);
        match list.points[item.points.start as usize..item.points.end as usize] {
            [north, south] => self.spans.disc(north, south, rows.clone()),
            ref corners => self.spans.polygon(corners, rows.clone()),
        }
        let source = match item.ink {
            Ink::Solid(color) => Source::Solid(color),
            Ink::Gradient(index) => {
                let gradient = &list.gradients[index as usize];
                Source::Gradient(gradient, context.drawing.shape(gradient.shape).material)
            }
        };
        let first = (item.rows.start - top).max(0) as usize / ACROSS;
        for row in first..((rows.end - top) as usize).div_ceil(ACROSS) {
            let [starts, ends] = self.spans.take::<ACROSS>(row * ACROSS);
            let (touched, whole) = pixel_ranges(starts, ends, self.width);
            let limits = [spread(simd, starts), spread(simd, ends)];
            for group in touched.start / LANES..touched.end.div_ceil(LANES) {
                let (left, right) = (group * LANES, (group + 1) * LANES);
                let color = match source {
                    Source::Solid(color) => splat_channels(simd, color),
                    Source::Gradient(gradient, material) => {
                        let at = [left, band * BAND_ROWS + row];
                        shade(simd, gradient, material, context.light, at)
                    }
                };
                let pixel = row * self.stride + left;
                if whole.start <= left && right <= whole.end {
                    self.blend_coats(simd, pixel, color);
                    continue;
                }
                if whole.start.max(left) < whole.end.min(right) {
                    self.blend_coats(simd, pixel, keep_columns(simd, color, left, &whole));
                }
                for x in touched.start.max(left)..touched.end.min(right) {
                    if !whole.contains(&x) {
                        let lane = x - left;
                        let color = [
                            color[0][lane],
                            color[1][lane],
                            color[2][lane],
                            color[3][lane],
                        ];
                        self.blend_samples(simd, pixel + lane, x, limits, color);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn blend_coats<S: Simd>(&mut self, simd: S, pixel: usize, color: [f32x8<S>; 4]) {
        let clear = f32x8::splat(simd, 1.0) - color[3];
        for (coat, channel) in self.coats[pixel / LANES].0.iter_mut().zip(color) {
            (f32x8::load_array_ref(simd, coat) * clear + channel).store_array(coat);
        }
    }

    /// Blends the samples of the pixel in column `x` that lie between their rows' `limits`.
    #[inline(always)]
    fn blend_samples<S: Simd>(
        &mut self,
        simd: S,
        pixel: usize,
        x: usize,
        [starts, ends]: [i32x16<S>; 2],
        color: [f32; 4],
    ) {
        let within_pixel = i32x16::block_splat(i32x4::load_array(simd, [0, 1, 2, 3]));
        let columns = within_pixel + (x * SAMPLES_ACROSS) as i32;
        let covered = columns.simd_ge(starts) & columns.simd_lt(ends);
        if self.places[pixel] == NO_SAMPLES {
            self.places[pixel] = self.samples.len() as u32;
            self.samples.push(Samples([[0.0; SAMPLES]; 4]));
            self.sampled.push(pixel as u32);
        }
        let samples = &mut self.samples[self.places[pixel] as usize].0;
        let (coats, lane) = (&mut self.coats[pixel / LANES].0, pixel % LANES);
        let (coat_clear, clear) = (1.0 - coats[3][lane], 1.0 - color[3]);
        for channel in 0..4 {
            let coat = std::mem::take(&mut coats[channel][lane]);
            let under = f32x16::load_array_ref(simd, &samples[channel]) * coat_clear + coat;
            let blended = covered.select(under * clear + color[channel], under);
            blended.store_array(&mut samples[channel]);
        }
    }

    /// Puts the mean of each pixel's samples under its coat, and forgets the samples.
    #[inline(always)]
    fn average_samples<S: Simd>(&mut self, simd: S) {
        for (samples, &pixel) in self.samples.iter().zip(&self.sampled) {
            let pixel = pixel as usize;
            let (coats, lane) = (&mut self.coats[pixel / LANES].0, pixel % LANES);
            let share = (1.0 - coats[3][lane]) / SAMPLES as f32;
            for (coat, channel) in coats.iter_mut().zip(&samples.0) {
                // Summed in a fixed order, so that every instruction set rounds alike.
                let (low, high) = f32x16::load_array_ref(simd, channel).split();
                let (low, high) = (low + high).split();
                let [a, b, c, d] = (low + high).to_array();
                coat[lane] += ((a + c) + (b + d)) * share;
            }
            self.places[pixel] = NO_SAMPLES;
        }
        self.samples.clear();
        self.sampled.clear();
    }

    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, pixels: &mut [[u8; 4]]) {
        let rows = pixels
            .chunks_mut(self.width)
            .zip(self.coats.chunks(self.stride / LANES));
        for (row, coats) in rows {
            let (groups, rest) = row.as_chunks_mut::<LANES>();
            for (group, coats) in groups.iter_mut().zip(coats) {
                *group = to_bytes(simd, coats);
            }
            if let Some(coats) = coats.get(groups.len()) {
                rest.copy_from_slice(&to_bytes(simd, coats)[..rest.len()]);
            }
        }
    }
}

/// The pixels that some of a row's spans of samples reach, and those that all of them cover.
#[inline(always)]
fn pixel_ranges<const ACROSS: usize>(
    starts: [i32; ACROSS],
    ends: [i32; ACROSS],
    width: usize,
) -> (Range<usize>, Range<usize>) {
    let clamp = |column: i32| column.max(0).min((width * ACROSS) as i32) as usize;
    let (mut first, mut last) = ([i32::MAX, i32::MIN], [i32::MAX, i32::MIN]);
    for (start, end) in starts.into_iter().zip(ends) {
        first = [first[0].min(start), first[1].max(start)];
        last = [last[0].min(end), last[1].max(end)];
    }
    (
        clamp(first[0]) / ACROSS..clamp(last[1]).div_ceil(ACROSS),
        clamp(first[1]).div_ceil(ACROSS)..clamp(last[0]) / ACROSS,
    )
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

#[inline(always)]
fn splat_channels<S: Simd>(simd: S, [r, g, b, a]: [f32; 4]) -> [f32x8<S>; 4] {
    [
        f32x8::splat(simd, r),
        f32x8::splat(simd, g),
        f32x8::splat(simd, b),
        f32x8::splat(simd, a),
    ]
}

/// Makes the pixels from column `left` transparent, except in `columns`.
#[inline(always)]
fn keep_columns<S: Simd>(
    simd: S,
    mut color: [f32x8<S>; 4],
    left: usize,
    columns: &Range<usize>,
) -> [f32x8<S>; 4] {
    let centres = f32x8::load_array(simd, CENTRES) + left as i32 as f32;
    let kept =
        centres.simd_gt(columns.start as i32 as f32) & centres.simd_lt(columns.end as i32 as f32);
    for channel in &mut color {
        *channel = kept.select(*channel, f32x8::splat(simd, 0.0));
    }
    color
}

#[inline(always)]
fn to_bytes<S: Simd>(simd: S, Coats(channels): &Coats) -> [[u8; 4]; LANES] {
    let alpha = f32x8::load_array_ref(simd, &channels[3]);
    let unpremultiply = f32x8::splat(simd, 255.0) / alpha.max(1e-6);
    let mut packed: u32x8<S> = (alpha * 255.0 + 0.5).to_int();
    for channel in channels[..3].iter().rev() {
        let value = (f32x8::load_array_ref(simd, channel) * unpremultiply).min(255.0) + 0.5;
        packed = (packed << 8) | value.to_int::<u32x8<S>>();
    }
    packed.to_array().map(u32::to_le_bytes)
}
