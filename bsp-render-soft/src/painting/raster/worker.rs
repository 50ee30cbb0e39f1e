//! Painting one band: its polygons, then its marks.

use fearless_simd::{f32x8, f32x16, prelude::*};

use super::bands::{BAND_ROWS, band_count};
use super::canvas::Canvas;
use super::context::Context;
use super::list::List;
use super::marks::MarkPainter;
use super::options::RasterOptions;
use super::scan::{SAMPLES_ACROSS, Spans, columns_of};
use super::shade::{LANES, in_group};
use super::veil::Veil;
use crate::painting::marks::Marks;

/// All that is to be painted, sorted into bands.
pub(super) struct Banded<'a> {
    polygons: &'a [List],
    marks: &'a Marks,
    marks_by_band: Vec<Vec<u32>>,
    overlay: List,
}

impl<'a> Banded<'a> {
    pub(super) fn new(context: &Context<'_>, polygons: &'a [List], marks: &'a Marks) -> Self {
        let mut marks_by_band = vec![Vec::new(); band_count(context.options)];
        for (mark, index) in marks.list.iter().zip(0..) {
            let [from, to] = mark.ends.map(|end| end.y);
            let [first, last] = [from.min(to) - mark.half.y, from.max(to) + mark.half.y]
                .map(|y| y as usize / BAND_ROWS);
            let bands = marks_by_band.iter_mut().take(last + 1).skip(first);
            bands.for_each(|band| band.push(index));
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
    marks: MarkPainter,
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
            marks: MarkPainter::new(width),
            veil: Veil::new(width, options.antialias),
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
        self.veil.reset();
        let marks = &banded.marks_by_band[self.band];
        (self.marks).start(context, banded.marks, marks, self.band, &mut self.veil);
        if self.veil.is_wanted() {
            self.gather_veil::<S, ACROSS>(simd, context, banded);
        }
        (self.marks).paint(simd, context, banded.marks, &self.veil, &mut self.canvas);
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
            for row in (self.spans).mark::<ACROSS>(list.outline(item), &item.rows, self.band) {
                let run = self.spans.take::<S, ACROSS>(simd, row, self.width);
                for group in run.touched.start / LANES..run.touched.end.div_ceil(LANES) {
                    let (left, y) = (group * LANES, self.band * BAND_ROWS + row);
                    let color = shader.colors(simd, [left, y]);
                    let whole = in_group(&run.whole, left);
                    if !whole.is_empty() {
                        self.canvas.blend_whole(simd, [left, row], &whole, color);
                    }
                    for x in in_group(&run.touched, left) {
                        if !whole.contains(&x) {
                            let color = splat_lane(simd, &color, x - left);
                            (self.canvas).blend_samples(
                                simd,
                                [x, row],
                                run.samples(simd, x),
                                color,
                            );
                        }
                    }
                }
            }
        }
    }

    /// Gives the veil the polygons that may be over the band's marks.
    #[inline(always)]
    fn gather_veil<S: Simd, const ACROSS: usize>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        banded: &Banded<'_>,
    ) {
        let rows = self.band * BAND_ROWS..(self.band + 1) * BAND_ROWS;
        for list in banded.polygons.iter().rev() {
            for item in list.bands[self.band].iter().rev() {
                let (plane, columns) = (list.plane(item), columns_of(list.outline(item), ACROSS));
                if !self.veil.wants(plane, columns, rows.clone()) {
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
        self.veil.finish();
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
