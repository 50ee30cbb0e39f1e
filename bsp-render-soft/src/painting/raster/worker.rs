//! Painting one band: its polygons, then its marks.

use std::ops::Range;

use fearless_simd::{f32x8, f32x16, prelude::*};
use glam::DVec2;

use super::bands::{BAND_ROWS, band_count};
use super::canvas::Canvas;
use super::context::Context;
use super::list::List;
use super::options::RasterOptions;
use super::scan::{Fixed, SAMPLES_ACROSS, Spans, columns_of, rows_of};
use super::shade::{LANES, Shader, in_group};
use super::veil::Veil;
use crate::ScreenPoint;
use crate::painting::marks::{DepthPlane, Mark, Marks};

/// All that is to be painted, sorted into bands.
pub(super) struct Banded<'a> {
    polygons: &'a [List],
    marks: &'a Marks,
    /// Outlines would take several times the memory of marks, so each band makes its own.
    marks_by_band: Vec<Vec<&'a Mark>>,
    overlay: List,
}

impl<'a> Banded<'a> {
    pub(super) fn new(context: &Context<'_>, polygons: &'a [List], marks: &'a Marks) -> Self {
        let mut marks_by_band = vec![Vec::new(); band_count(context.options)];
        for mark in marks.iter().filter(|mark| !mark.hidden) {
            let [first, last] = mark.form.bounds().map(|at| at.y as usize / BAND_ROWS);
            let bands = marks_by_band.iter_mut().take(last + 1).skip(first);
            bands.for_each(|band| band.push(mark));
        }
        Self {
            polygons,
            marks,
            marks_by_band,
            overlay: List::overlay(context),
        }
    }
}

/// One thread's buffers.
pub(super) struct Worker {
    width: usize,
    band: usize,
    canvas: Canvas,
    veil: Veil,
    spans: Spans,
}

impl Worker {
    pub(super) fn new(options: &RasterOptions) -> Self {
        let width = options.width as usize;
        Self {
            width,
            band: 0,
            canvas: Canvas::new(width),
            veil: Veil::new(width),
            spans: Spans::EMPTY,
        }
    }

    /// Paints one band into its `pixels`.
    #[inline(always)]
    pub(super) fn paint<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        banded: &Banded<'_>,
        band: usize,
        pixels: &mut [[u8; 4]],
    ) {
        self.band = band;
        self.canvas.clear(context.options.background);
        if context.options.antialias {
            self.paint_layers::<S, SAMPLES_ACROSS>(simd, context, banded);
        } else {
            self.paint_layers::<S, 1>(simd, context, banded);
        }
        self.canvas.finish(simd, pixels);
    }

    #[inline(always)]
    fn paint_layers<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        banded: &Banded<'_>,
    ) {
        for list in banded.polygons {
            self.paint_list::<S, ACROSS>(simd, context, list);
        }
        self.weave_veil::<S, ACROSS>(simd, context, banded);
        let (mut corners, mut outline) = (Vec::new(), Vec::new());
        for &mark in &banded.marks_by_band[self.band] {
            context.outline(&mark.form, &mut corners);
            outline.clear();
            outline.extend(corners.iter().map(|&corner| Fixed::new(corner, ACROSS)));
            let rows = rows_of(&outline, context.sample_rows());
            if !rows.is_empty() {
                let (brush, divider) = (context.mark_brush(mark), banded.marks.divider(mark));
                let shader = Shader::new(context, &brush);
                self.fill::<S, ACROSS>(simd, &outline, &rows, shader, divider.as_ref());
            }
        }
        self.paint_list::<S, ACROSS>(simd, context, &banded.overlay);
    }

    #[inline(always)]
    fn paint_list<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        list: &List,
    ) {
        for item in &list.bands[self.band] {
            let shader = list.shader(context, item);
            self.fill::<S, ACROSS>(simd, list.outline(item), &item.rows, shader, None);
        }
    }

    /// Fills an outline, as it looks through the polygons in front of `divider`.
    #[inline(always)]
    fn fill<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        outline: &[Fixed],
        rows: &Range<i32>,
        shader: Shader<'_>,
        divider: Option<&DepthPlane>,
    ) {
        for row in self.spans.mark::<ACROSS>(outline, rows, self.band) {
            let run = self.spans.take::<S, ACROSS>(simd, row, self.width);
            for group in run.touched.start / LANES..run.touched.end.div_ceil(LANES) {
                let (left, y) = (group * LANES, self.band * BAND_ROWS + row);
                let color = shader.colors(simd, [left, y]);
                let whole = in_group(&run.whole, left);
                if !whole.is_empty() {
                    let color = match divider {
                        Some(divider) => self.veil.tint_whole(simd, &whole, y, color, divider),
                        None => color,
                    };
                    self.canvas.blend_whole(simd, [left, row], &whole, color);
                }
                for x in in_group(&run.touched, left) {
                    if !whole.contains(&x) {
                        let mut color = splat_lane(simd, &color, x - left);
                        if let Some(divider) = divider {
                            color = self.veil.tint_samples(simd, [x, y], color, divider);
                        }
                        (self.canvas).blend_samples(simd, [x, row], run.samples(simd, x), color);
                    }
                }
            }
        }
    }

    /// Makes the veil for the band's marks that have covers.
    #[inline(always)]
    fn weave_veil<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        banded: &Banded<'_>,
    ) {
        self.veil.reset();
        let [top, bottom] = [self.band, self.band + 1].map(|band| (band * BAND_ROWS) as f64);
        for &mark in &banded.marks_by_band[self.band] {
            if let Some(divider) = banded.marks.divider(mark) {
                let (line, reach) = (mark.form.center_line(), mark.form.reach());
                let [left, right] = extent_between(&line, top - reach - 1.0, bottom + reach + 1.0);
                let min = DVec2::new(left - reach, top);
                (self.veil).want(&divider, min, DVec2::new(right + reach, bottom));
            }
        }
        if !self.veil.is_wanted() {
            return;
        }
        for list in banded.polygons.iter().rev() {
            for item in list.bands[self.band].iter().rev() {
                let (plane, columns) = (list.plane(item), columns_of(list.outline(item), ACROSS));
                if !self
                    .veil
                    .wants(plane, columns, top as usize..bottom as usize)
                {
                    continue;
                }
                let shader = list.shader(context, item);
                for row in (self.spans).mark::<ACROSS>(list.outline(item), &item.rows, self.band) {
                    let run = self.spans.take::<S, ACROSS>(simd, row, self.width);
                    let (touched, y) = (&run.touched, self.band * BAND_ROWS + row);
                    for group in touched.start / LANES..touched.end.div_ceil(LANES) {
                        let left = group * LANES;
                        if self.veil.wants(plane, in_group(touched, left), y..y + 1) {
                            let color = shader.colors(simd, [left, y]);
                            self.veil.gather(simd, &run, [left, y], color, plane);
                        }
                    }
                }
            }
        }
        self.veil.tabulate();
    }
}

/// Gives every sample the colour of one of several pixels.
#[inline(always)]
fn splat_lane<S: Simd>(simd: S, [r, g, b, a]: &[f32x8<S>; 4], lane: usize) -> [f32x16<S>; 4] {
    [
        f32x16::splat(simd, r[lane]),
        f32x16::splat(simd, g[lane]),
        f32x16::splat(simd, b[lane]),
        f32x16::splat(simd, a[lane]),
    ]
}

/// The least and greatest x of the part of a convex figure between two heights. They are infinite,
/// and the wrong way round, if there is none.
fn extent_between(corners: &[ScreenPoint], top: f64, bottom: f64) -> [f64; 2] {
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
