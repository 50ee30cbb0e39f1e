//! Paints marks over the finished polygons, in their order by depth at each pixel.
//!
//! A band is taken tile by tile. Each mark leaves a *fragment* in the pixels that it reaches: its depth
//! there and the samples that it covers. A pixel's fragments are then sorted and blended. So marks cost
//! what they cover, however often they cross.

use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::DVec2;

use super::bands::BAND_ROWS;
use super::brush::premultiplied;
use super::canvas::Canvas;
use super::context::Context;
use super::scan::{SAMPLES, SAMPLES_ACROSS, sample_places};
use super::veil::{DARK, Veil};
use crate::painting::depth::{STEEPEST, one_pixel};
use crate::painting::marks::{Dash, Footprint, Form, Mark, Marks};

const TILE_COLUMNS: usize = 64;
/// The most fragments under a pixel's nearest that are asked whether they touch it. The rest go by depth.
const MOST_TOUCHING: usize = 32;
/// A narrower line could pass between the samples, so it is painted this wide, and fainter.
const THINNEST: f64 = 1.0 / SAMPLES_ACROSS as f64;
const ALL_SAMPLES: u16 = u16::MAX;

/// The marks of a picture, as they are painted: with their dashes cut, and in a debug view's colours.
pub(super) fn of_picture(context: &Context<'_>) -> Marks {
    let options = context.options.for_marks();
    let mut marks = Marks::new(
        &context.picture,
        &options,
        options.lines_only.then_some(&[]),
    );
    if marks.list.iter().any(|mark| mark.dash(&options).is_some()) {
        let mut dashed = Vec::new();
        for mark in &marks.list {
            match mark.dash(&options) {
                Some(dash) => dashed.extend(dashes(mark, dash)),
                None => dashed.push(*mark),
            }
        }
        marks.list = dashed;
    }
    for mark in &mut marks.list {
        if mark.form != Form::Outline
            && let Some(color) = context.false_color(mark.shape as usize)
        {
            (mark.color, mark.varies) = (color.with_alpha(mark.color.a), false);
        }
        if mark.is_line() && 2.0 * mark.half.x < THINNEST {
            mark.color.a *= (2.0 * mark.half.x / THINNEST) as f32;
            (mark.half, mark.varies) = (DVec2::splat(THINNEST / 2.0), false);
        }
    }
    marks
}

fn dashes(line: &Mark, dash: Dash) -> impl Iterator<Item = Mark> {
    let (period, length) = (dash.on + dash.off, line.length());
    let starts = (0..).map(move |number| f64::from(number) * period - line.start % period);
    starts
        .take_while(move |&start| start < length)
        .filter_map(move |start| {
            let shares = [start, start + dash.on].map(|it| (it / length).clamp(0.0, 1.0));
            (shares[0] < shares[1]).then(|| Mark {
                round: [false; 2],
                ..line.part(shares, false)
            })
        })
}

/// Whether two marks are blended once where they overlap: neighbours on a polyline, its stretches of one
/// colour, and all outlines.
pub(super) fn blended_as_one(a: &Mark, b: &Mark) -> bool {
    let is_outline = |mark: &Mark| mark.form == Form::Outline;
    let related = a.polyline == b.polyline || (is_outline(a) && is_outline(b));
    let alike = || a.color == b.color || a.color.to_rgba8() == b.color.to_rgba8();
    related && (alike() || a.is_continued_by(b) || b.is_continued_by(a))
}

/// A mark in one pixel.
#[derive(Clone, Copy)]
struct Fragment {
    nearness: f64,
    /// Its mark's place among the tile's.
    entry: u32,
    /// A bit for each sample that it covers.
    samples: u16,
}

#[derive(Clone, Default)]
struct Pixel {
    fragments: Vec<Fragment>,
    /// Opaque marks hide all that is farther than this.
    floor: f64,
    /// The samples that opaque marks have covered since the floor last rose, and the farthest of those marks.
    covered: u16,
    next_floor: f64,
}

impl Pixel {
    fn clear(&mut self) {
        self.fragments.clear();
        (self.floor, self.covered, self.next_floor) = (f64::MIN, 0, f64::MAX);
    }

    /// Notes that an opaque mark hides what is farther than `nearness` at some samples.
    #[inline(always)]
    fn cover(&mut self, samples: u16, nearness: f64) {
        if samples & !self.covered != 0 {
            self.covered |= samples;
            self.next_floor = self.next_floor.min(nearness);
        }
        if self.covered == ALL_SAMPLES {
            self.floor = self.floor.max(self.next_floor);
            (self.covered, self.next_floor) = (0, f64::MAX);
        }
    }
}

/// One of a tile's marks.
struct Entry {
    mark: u32,
    /// Premultiplied.
    color: [f32; 4],
    /// The first of the entries that are blended as one with it.
    leader: u32,
    /// For a leader: the samples that those have painted, and where. That is a pixel, and a number of
    /// polygons in front, since a polyline shows again behind each.
    painted: u16,
    painted_at: (usize, usize),
}

/// One thread's buffers.
pub(super) struct MarkPainter {
    /// For each tile of the band, its marks, with those first that go on top where they touch.
    tiles: Vec<Vec<u32>>,
    entries: Vec<Entry>,
    /// Whether they differ in colour, so that it shows which is on top where they touch.
    has_colors: bool,
    pixels: Vec<Pixel>,
    /// The top left pixel of the tile.
    corner: [usize; 2],
}

impl MarkPainter {
    pub(super) fn new(width: usize) -> Self {
        let mut pixels = vec![Pixel::default(); TILE_COLUMNS * BAND_ROWS];
        pixels.iter_mut().for_each(Pixel::clear);
        Self {
            tiles: vec![Vec::new(); width.div_ceil(TILE_COLUMNS)],
            entries: Vec::new(),
            has_colors: false,
            pixels,
            corner: [0; 2],
        }
    }

    /// Starts on a band, which the marks at `indices` may reach, and tells the veil where they need it.
    pub(super) fn start(
        &mut self,
        context: &Context<'_>,
        marks: &Marks,
        indices: &[u32],
        band: usize,
        veil: &mut Veil,
    ) {
        self.corner[1] = band * BAND_ROWS;
        let top = self.corner[1] as f64;
        for &index in indices.iter().rev() {
            let mark = &marks.list[index as usize];
            let footprint = Footprint::of(&marks.list, index as usize);
            let [left, right] = footprint.columns(top, top + BAND_ROWS as f64);
            let [first, last] = [left, right].map(|x| x as u32 as usize);
            let tiles = self.tiles.iter_mut().take(last / TILE_COLUMNS + 1);
            tiles
                .skip(first / TILE_COLUMNS)
                .for_each(|tile| tile.push(index));
            if mark.is_hidden() {
                veil.want(first..last + 1, f64::MIN);
            } else if mark.level > 0 {
                // Its divider is nearer than it is, and tilts no more than this.
                let [from, to] = mark.ends.map(|end| end.z);
                let tilt = STEEPEST
                    * (mark.half.length() + 1.0)
                    * one_pixel(context.viewport, from.max(to));
                veil.want(first..last + 1, from.min(to) - tilt);
            }
        }
    }

    /// Paints the band's marks.
    #[inline(always)]
    pub(super) fn paint<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        marks: &Marks,
        veil: &Veil,
        canvas: &mut Canvas,
    ) {
        for tile in 0..self.tiles.len() {
            if self.tiles[tile].is_empty() {
                continue;
            }
            self.corner[0] = tile * TILE_COLUMNS;
            self.entries.clear();
            for place in 0..self.tiles[tile].len() {
                self.add(simd, context, marks, self.tiles[tile][place]);
            }
            self.tiles[tile].clear();
            self.has_colors = self
                .entries
                .iter()
                .any(|it| it.color != self.entries[0].color);
            for pixel in 0..self.pixels.len() {
                if !self.pixels[pixel].fragments.is_empty() {
                    let color = self.blend(simd, context, marks, veil, pixel);
                    let at = [self.corner[0] + pixel % TILE_COLUMNS, pixel / TILE_COLUMNS];
                    canvas.blend_samples(simd, at, mask32x16::splat(simd, true), color);
                    self.pixels[pixel].clear();
                }
            }
        }
    }

    /// Leaves a mark's fragments in the tile.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, context: &Context<'_>, marks: &Marks, index: u32) {
        let (mark, entry) = (&marks.list[index as usize], self.entries.len() as u32);
        let last = self.entries.last();
        let last = last.filter(|it| blended_as_one(&marks.list[it.mark as usize], mark));
        self.entries.push(Entry {
            mark: index,
            color: premultiplied(mark.color),
            leader: last.map_or(entry, |last| last.leader),
            painted: 0,
            painted_at: (usize::MAX, 0),
        });
        let footprint = Footprint::of(&marks.list, index as usize);
        let samples = SampledFootprint::new(simd, &footprint, context.options.antialias);
        let is_opaque = mark.is_opaque() && !mark.varies;
        let rise = (mark.ends[1].z - mark.ends[0].z) / footprint.length.max(1e-9);
        let [left, top] = self.corner;
        let [right, bottom] = [
            (left + TILE_COLUMNS).min(context.options.width as usize),
            top + BAND_ROWS,
        ];
        let [first, last] = footprint.bounds().map(|corner| corner.y as u32 as usize);
        for y in first.max(top)..(last + 1).min(bottom) {
            let row = f64::from(y as u32);
            let [first, last] = footprint.columns(row, row + 1.0).map(|x| x as u32 as usize);
            for x in first.max(left)..(last + 1).min(right) {
                let local = footprint.local(DVec2::new(f64::from(x as u32), row) + 0.5);
                let along = if local.x > 0.0 { local.x } else { 0.0 };
                let along = if along < footprint.length {
                    along
                } else {
                    footprint.length
                };
                let nearness = mark.ends[0].z + rise * along;
                let pixel = &mut self.pixels[(y - top) * TILE_COLUMNS + x - left];
                if nearness < pixel.floor {
                    continue;
                }
                let samples = samples.held(local);
                if samples != 0 {
                    pixel.fragments.push(Fragment {
                        nearness,
                        entry,
                        samples,
                    });
                    if is_opaque {
                        // The marks still to come go under this one, even where they touch it.
                        pixel.cover(samples, nearness);
                    }
                }
            }
        }
    }

    /// The premultiplied colour of a pixel's sorted fragments together, at each sample.
    #[inline(always)]
    fn blend<S: Simd>(
        &mut self,
        simd: S,
        context: &Context<'_>,
        marks: &Marks,
        veil: &Veil,
        pixel: usize,
    ) -> [f32x16<S>; 4] {
        let at = [
            self.corner[0] + pixel % TILE_COLUMNS,
            self.corner[1] + pixel / TILE_COLUMNS,
        ];
        let center = DVec2::new(at[0] as f64, at[1] as f64) + 0.5;
        let zero = f32x16::splat(simd, 0.0);
        let (mut light, mut clear, mut open) = ([zero; 3], f32x16::splat(simd, 1.0), ALL_SAMPLES);
        let fragments = &mut self.pixels[pixel].fragments;
        fragments.sort_unstable_by(|a, b| {
            (b.nearness.total_cmp(&a.nearness)).then(a.entry.cmp(&b.entry))
        });
        for place in 0..fragments.len() {
            if self.has_colors {
                let top = topmost(&fragments[place..], &self.entries, marks, context);
                fragments[place..=place + top].rotate_right(1);
            }
            let fragment = fragments[place];
            if fragment.samples & open == 0 {
                continue;
            }
            let entry = &self.entries[fragment.entry as usize];
            let (mark, mut polygons) = (&marks.list[entry.mark as usize], 0);
            let [r, g, b, opacity] = match mark.varies {
                true => premultiplied(mark.color_at(center, &context.picture)),
                false => entry.color,
            };
            let mut color = [zero + r, zero + g, zero + b];
            if mark.level > 0 {
                let divider = marks.occluders.at_level(mark.level).map(|cover| {
                    let share = Footprint::of(&marks.list, entry.mark as usize).closest(center);
                    cover.divider(mark.at(share), context.viewport)
                });
                polygons = veil.tint(simd, at, &mut color, opacity, divider);
            }
            let leader = entry.leader as usize;
            let leader = &mut self.entries[leader];
            if std::mem::replace(&mut leader.painted_at, (pixel, polygons)) != (pixel, polygons) {
                leader.painted = 0;
            }
            let fresh = fragment.samples & !leader.painted;
            leader.painted |= fresh;
            let seen = mask32x16::from_bitmask(simd, fresh.into()).select(clear, zero);
            for channel in 0..3 {
                light[channel] += seen * color[channel];
            }
            clear -= seen * opacity;
            open = clear.simd_gt(DARK).to_bitmask() as u16;
            if open == 0 {
                break;
            }
        }
        [
            light[0],
            light[1],
            light[2],
            f32x16::splat(simd, 1.0) - clear,
        ]
    }
}

/// Which of some fragments, sorted from near to far, is on top. Of marks that touch, the later is.
#[inline(always)]
fn topmost(
    fragments: &[Fragment],
    entries: &[Entry],
    marks: &Marks,
    context: &Context<'_>,
) -> usize {
    let entry = |fragment: &Fragment| &entries[fragment.entry as usize];
    let mark = |fragment: &Fragment| &marks.list[entry(fragment).mark as usize];
    let (nearest, mut top) = (&fragments[0], 0);
    let pixel = one_pixel(context.viewport, nearest.nearness);
    let floor = nearest.nearness - pixel * STEEPEST * (2.0 * mark(nearest).half.x + 2.0);
    let close = fragments
        .iter()
        .take(MOST_TOUCHING)
        .take_while(|it| it.nearness >= floor);
    for (place, other) in close.enumerate().skip(1) {
        let own = &fragments[top];
        if other.entry < own.entry
            && (other.nearness >= nearest.nearness - pixel
                || (entry(other).color != entry(own).color
                    && mark(other).meets(mark(own), context.viewport)))
        {
            top = place;
        }
    }
    top
}

/// A [`Footprint`] that is asked about all the samples of a pixel at once.
struct SampledFootprint<'a, S: Simd> {
    footprint: &'a Footprint,
    /// How far along it and across it each sample is from the pixel's centre.
    offsets: [f32x16<S>; 2],
}

impl<'a, S: Simd> SampledFootprint<'a, S> {
    #[inline(always)]
    fn new(simd: S, footprint: &'a Footprint, antialias: bool) -> Self {
        let [x, y]: [[f32; SAMPLES]; 2] = *sample_places(antialias);
        let [x, y] = [
            f32x16::load_array(simd, x) - 0.5,
            f32x16::load_array(simd, y) - 0.5,
        ];
        let direction = footprint.direction.as_vec2();
        Self {
            footprint,
            offsets: [
                x * direction.x + y * direction.y,
                y * direction.x - x * direction.y,
            ],
        }
    }

    /// A bit for each sample that it [holds](Footprint::holds), in the pixel whose centre is at `local`.
    #[inline(always)]
    fn held(&self, local: DVec2) -> u16 {
        let Footprint {
            length,
            reach,
            round_start,
            onward,
            ..
        } = *self.footprint;
        let across = self.offsets[1] + local.y as f32;
        let (aside, reach) = (across * across, (reach * reach) as f32);
        let mut held = aside.simd_le(reach);
        if local.x < 1.0 || local.x > length - 1.0 {
            let along = self.offsets[0] + local.x as f32;
            let past = self.offsets[0] + (local.x - length) as f32;
            let in_start = (along * along + aside).simd_le(if round_start { reach } else { -1.0 });
            let in_end = (past * past + aside).simd_le(reach)
                & (past * onward.x as f32 + across * onward.y as f32).simd_lt(0.0);
            held &= (along.simd_ge(0.0) | in_start) & (past.simd_lt(0.0) | in_end);
        }
        held.to_bitmask() as u16
    }
}
