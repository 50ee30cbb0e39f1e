//! What the polygons in front of a mark do to its colour.
//!
//! Those polygons add some colour `F` and let a share `T` through. A mark of premultiplied colour
//! `c` and opacity `a`, put between them and a backdrop `B`, gives
//!
//! ```text
//! F + T (c + (1 - a) B)  =  (a F + T c) + (1 - a) (F + T B)
//! ```
//!
//! The last bracket is the picture without the mark. So a mark is painted over the finished
//! polygons, in the colour `a F + T c`, and costs only the pixels that it covers. For each pixel
//! that needs it, the veil tabulates `F` and `T` against depth.

use std::ops::Range;

use fearless_simd::{f32x8, f32x16, mask32x16, prelude::*};
use glam::{DVec2, Vec2, Vec4};

use super::bands::BAND_ROWS;
use super::scan::{RowSpan, SAMPLES, SAMPLES_ACROSS, sum};
use super::shade::{LANES, in_group};
use crate::painting::marks::DepthPlane;

/// What is behind polygons that let less than this through changes no byte.
const DARK: f32 = 1.0 / 2048.0;

/// A polygon in one pixel.
#[derive(Clone, Copy, Default)]
struct Film {
    /// In the middle of the samples that it covers.
    nearness: f64,
    /// Its plane: the nearness at the pixel's corner, and the slope.
    at_corner: f64,
    slope: Vec2,
    pixel: u32,
    /// A bit for each sample that it covers.
    samples: u16,
    /// Premultiplied.
    color: [f32; 4],
    /// The premultiplied colour that reaches the eye from it; once sorted, from the nearer films too.
    light: [f32; 4],
}

/// The veil of one band.
pub(super) struct Veil {
    /// Pixels from one row to the next.
    stride: usize,
    /// For each run of `LANES` pixels, the least nearness of a polygon that can be over a mark.
    floors: Vec<f64>,
    /// For each sample, the share that the polygons so far let through.
    clear: Vec<[f32; SAMPLES]>,
    gathered: Vec<Film>,
    /// By pixel, then near to far.
    films: Vec<Film>,
    /// Where each pixel's films start, and the last one's end.
    starts: Vec<u32>,
}

impl Veil {
    pub(super) fn new(width: usize) -> Self {
        Self {
            stride: width.next_multiple_of(LANES),
            floors: Vec::new(),
            clear: Vec::new(),
            gathered: Vec::new(),
            films: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// Starts on a new band, where nothing is wanted yet.
    pub(super) fn reset(&mut self) {
        self.floors.clear();
        self.gathered.clear();
    }

    /// Asks for the polygons in front of `divider`, in the box of the band from `min` to `max`.
    pub(super) fn want(&mut self, divider: &DepthPlane, min: DVec2, max: DVec2) {
        self.floors.resize(self.stride / LANES, f64::INFINITY);
        self.clear.resize(self.stride * BAND_ROWS, [1.0; SAMPLES]);
        let floor = divider.range(min, max)[0];
        let groups = self.floors.iter_mut().enumerate();
        for (group, own) in (groups.take(max.x as usize / LANES + 1)).skip(min.x as usize / LANES) {
            if *own == f64::INFINITY {
                for row in self.clear.chunks_mut(self.stride) {
                    row[group * LANES..][..LANES].fill([1.0; SAMPLES]);
                }
            }
            *own = own.min(floor);
        }
    }

    pub(super) fn is_wanted(&self) -> bool {
        !self.floors.is_empty()
    }

    /// Whether any mark needs to know about `plane` in some columns and rows of pixels.
    #[inline(always)]
    pub(super) fn wants(
        &self,
        plane: &DepthPlane,
        columns: Range<usize>,
        rows: Range<usize>,
    ) -> bool {
        let groups = self
            .floors
            .iter()
            .take(columns.end.div_ceil(LANES))
            .skip(columns.start / LANES);
        let corner = |x: usize, y: usize| DVec2::new(x as f64, y as f64);
        let floor = groups.fold(f64::INFINITY, |least, &floor| least.min(floor));
        floor < f64::INFINITY
            && plane.range(
                corner(columns.start, rows.start),
                corner(columns.end, rows.end),
            )[1] > floor
    }

    /// Adds the part of a run that is in the `LANES` pixels from column `left` of the row at `y`.
    /// Polygons come from front to back.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(
        &mut self,
        simd: S,
        run: &RowSpan<S>,
        [left, y]: [usize; 2],
        color: [f32x8<S>; 4],
        plane: &DepthPlane,
    ) {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        for x in in_group(&run.touched, left) {
            // A plane that is nearly edge-on has a sensible depth only inside its polygon.
            let (covered, within) = if run.whole.contains(&x) {
                (one, DVec2::splat(0.5))
            } else {
                let covered = run.samples(simd, x).select(one, zero);
                (covered, centroid(simd, covered))
            };
            let (pixel, lane) = (y % BAND_ROWS * self.stride + x, x - left);
            let clear = f32x16::load_array_ref(simd, &self.clear[pixel]);
            let (seen, opacity) = (clear * covered, color[3][lane]);
            let share = sum(seen) / SAMPLES as f32;
            if share > DARK && opacity > 0.0 {
                (clear - seen * opacity).store_array(&mut self.clear[pixel]);
                let color = Vec4::new(color[0][lane], color[1][lane], color[2][lane], opacity);
                let corner = DVec2::new(x as f64, y as f64);
                self.gathered.push(Film {
                    at_corner: plane.at(corner),
                    slope: plane.slope.as_vec2(),
                    nearness: plane.at(corner + within),
                    pixel: pixel as u32,
                    samples: covered.simd_gt(zero).to_bitmask() as u16,
                    color: color.into(),
                    light: (color * share).into(),
                });
            }
        }
    }

    /// Makes each pixel's table from what has been gathered.
    pub(super) fn tabulate(&mut self) {
        self.starts.clear();
        self.starts.resize(self.stride * BAND_ROWS + 1, 0);
        for film in &self.gathered {
            self.starts[film.pixel as usize] += 1;
        }
        for pixel in 1..self.starts.len() {
            self.starts[pixel] += self.starts[pixel - 1];
        }
        self.films.resize(self.gathered.len(), Film::default());
        for film in self.gathered.iter().rev() {
            let start = &mut self.starts[film.pixel as usize];
            *start -= 1;
            self.films[*start as usize] = *film;
        }
        for films in self.films.chunk_by_mut(|a, b| a.pixel == b.pixel) {
            films.sort_by(|a, b| b.nearness.total_cmp(&a.nearness));
            let mut total = Vec4::ZERO;
            for film in films {
                total += Vec4::from(film.light);
                film.light = total.into();
            }
        }
    }

    /// The films of the pixel in column `x` of the row at `y`, near to far.
    #[inline(always)]
    fn films(&self, [x, y]: [usize; 2]) -> &[Film] {
        let pixel = y % BAND_ROWS * self.stride + x;
        &self.films[self.starts[pixel] as usize..self.starts[pixel + 1] as usize]
    }

    /// A mark's colour at each sample of a pixel on its edge, as it looks through the polygons in
    /// front of `divider`. The table has only the pixel's mean, which is wrong where two edges meet.
    #[inline(always)]
    pub(super) fn tint_samples<S: Simd>(
        &self,
        simd: S,
        at: [usize; 2],
        mut color: [f32x16<S>; 4],
        divider: &DepthPlane,
    ) -> [f32x16<S>; 4] {
        let opacity = color[3];
        let at_corner = divider.at(DVec2::from(at.map(|index| index as f64)));
        let [across, down] = places(simd);
        for film in self.films(at).iter().rev() {
            let slope = film.slope - divider.slope.as_vec2();
            let lead = across * slope.x + down * slope.y + (film.at_corner - at_corner) as f32;
            let covered = mask32x16::from_bitmask(simd, film.samples.into()) & lead.simd_gt(0.0);
            for (channel, own) in color[..3].iter_mut().zip(film.color) {
                let tinted = *channel * (1.0 - film.color[3]) + opacity * own;
                *channel = covered.select(tinted, *channel);
            }
        }
        color
    }

    /// A mark's colours in some `columns` of one group of lanes in the row at `y`, as they look
    /// through the polygons in front of `divider`.
    #[inline(always)]
    pub(super) fn tint_whole<S: Simd>(
        &self,
        simd: S,
        columns: &Range<usize>,
        y: usize,
        mut color: [f32x8<S>; 4],
        divider: &DepthPlane,
    ) -> [f32x8<S>; 4] {
        let mut light = [[0.0; LANES]; 4];
        for x in columns.clone() {
            let (films, nearness) = (
                self.films([x, y]),
                divider.at(DVec2::new(x as f64, y as f64) + 0.5),
            );
            if let Some(film) =
                films[..films.partition_point(|film| film.nearness > nearness)].last()
            {
                for (channel, value) in light.iter_mut().zip(film.light) {
                    channel[x % LANES] = value;
                }
            }
        }
        let clear = f32x8::splat(simd, 1.0) - f32x8::load_array(simd, light[3]);
        let opacity = color[3];
        for (channel, light) in color[..3].iter_mut().zip(light) {
            *channel = *channel * clear + f32x8::load_array(simd, light) * opacity;
        }
        color
    }
}

/// How far across and down its pixel each sample is.
#[inline(always)]
fn places<S: Simd>(simd: S) -> [f32x16<S>; 2] {
    const PLACES: [[f32; SAMPLES]; 2] = {
        let (mut places, mut sample) = ([[0.0; SAMPLES]; 2], 0);
        while sample < SAMPLES {
            places[0][sample] = ((sample % SAMPLES_ACROSS) as f32 + 0.5) / SAMPLES_ACROSS as f32;
            places[1][sample] = ((sample / SAMPLES_ACROSS) as f32 + 0.5) / SAMPLES_ACROSS as f32;
            sample += 1;
        }
        places
    };
    [
        f32x16::load_array(simd, PLACES[0]),
        f32x16::load_array(simd, PLACES[1]),
    ]
}

/// The mean position, within a pixel, of the samples at which `covered` is 1.
#[inline(always)]
fn centroid<S: Simd>(simd: S, covered: f32x16<S>) -> DVec2 {
    let [across, down] = places(simd);
    (Vec2::new(sum(covered * across), sum(covered * down)) / sum(covered)).as_dvec2()
}
