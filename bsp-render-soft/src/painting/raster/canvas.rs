//! Blending outlines into a band of rows.
//!
//! Seamless anti-aliasing needs a colour for each sample, but only where an edge crosses a pixel.
//! So each pixel has a *coat*, one premultiplied colour that lies over its samples, if it has any.
//! An outline that covers the whole pixel blends into the coat alone, several pixels at a time.
//! One that covers a part first blends the coat into the samples and clears it, then blends those it covers.

use std::ops::Range;

use fearless_simd::{f32x8, f32x16, mask32x16, prelude::*, u32x8};

use super::bands::BAND_ROWS;
use super::brush::premultiplied;
use super::scan::{SAMPLES, sum};
use super::shade::{CENTERS, LANES};
use crate::Color;

const NO_SAMPLES: u32 = u32::MAX;

/// The channels of `LANES` neighbouring pixels.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Coats([[f32; LANES]; 4]);

/// The channels of one pixel's samples.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Samples([[f32; SAMPLES]; 4]);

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
}

impl Canvas {
    pub(super) fn new(width: usize) -> Self {
        let stride = width.next_multiple_of(LANES);
        Self {
            width,
            stride,
            coats: vec![Coats([[0.0; LANES]; 4]); BAND_ROWS * stride / LANES],
            places: vec![NO_SAMPLES; BAND_ROWS * stride],
            samples: Vec::new(),
            sampled: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self, background: Color) {
        let coats = Coats(premultiplied(background).map(|channel| [channel; LANES]));
        self.coats.fill(coats);
    }

    /// Blends the `whole` columns that are among the `LANES` pixels from column `left` of `row`.
    #[inline(always)]
    pub(super) fn blend_whole<S: Simd>(
        &mut self,
        simd: S,
        [left, row]: [usize; 2],
        whole: &Range<usize>,
        mut color: [f32x8<S>; 4],
    ) {
        if whole.start > left || left + LANES > whole.end {
            color = keep_columns(simd, color, left, whole);
        }
        let clear = f32x8::splat(simd, 1.0) - color[3];
        let coats = &mut self.coats[(row * self.stride + left) / LANES].0;
        for (coat, channel) in coats.iter_mut().zip(color) {
            (f32x8::load_array_ref(simd, coat) * clear + channel).store_array(coat);
        }
    }

    /// Writes the band into its `pixels`.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(&mut self, simd: S, pixels: &mut [[u8; 4]]) {
        self.average_samples(simd);
        self.write(simd, pixels);
    }

    /// Blends the `covered` samples of the pixel in column `x` of `row`.
    #[inline(always)]
    pub(super) fn blend_samples<S: Simd>(
        &mut self,
        simd: S,
        [x, row]: [usize; 2],
        covered: mask32x16<S>,
        color: [f32x16<S>; 4],
    ) {
        let pixel = row * self.stride + x;
        if self.places[pixel] == NO_SAMPLES {
            self.places[pixel] = self.samples.len() as u32;
            self.samples.push(Samples([[0.0; SAMPLES]; 4]));
            self.sampled.push(pixel as u32);
        }
        let samples = &mut self.samples[self.places[pixel] as usize].0;
        let (coats, lane) = (&mut self.coats[pixel / LANES].0, pixel % LANES);
        let (coat_clear, clear) = (1.0 - coats[3][lane], f32x16::splat(simd, 1.0) - color[3]);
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
                coat[lane] += sum(f32x16::load_array_ref(simd, channel)) * share;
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

/// Makes the pixels from column `left` transparent, except in `columns`.
#[inline(always)]
fn keep_columns<S: Simd>(
    simd: S,
    mut color: [f32x8<S>; 4],
    left: usize,
    columns: &Range<usize>,
) -> [f32x8<S>; 4] {
    let centers = f32x8::load_array(simd, CENTERS) + left as i32 as f32;
    let kept =
        centers.simd_gt(columns.start as i32 as f32) & centers.simd_lt(columns.end as i32 as f32);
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
