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
//! that needs it, the veil lists the polygons that may be in front of a mark.

use std::ops::Range;

use fearless_simd::{f32x8, f32x16, mask32x16, prelude::*};
use glam::{DVec2, Vec2};

use super::bands::BAND_ROWS;
use super::scan::{RowSpan, SAMPLES, sample_places};
use super::shade::{LANES, in_group};
use crate::painting::depth::DepthPlane;

/// What is behind something that lets less than this through changes no byte.
pub(super) const DARK: f32 = 1.0 / 2048.0;

/// A polygon in one pixel.
#[derive(Clone, Copy, Default)]
struct Film {
    /// Its plane: the nearness at the pixel's corner, and the slope.
    at_corner: f64,
    slope: Vec2,
    pixel: u32,
    /// A bit for each sample that it covers.
    samples: u16,
    /// Premultiplied.
    color: [f32; 4],
}

/// The veil of one band.
pub(super) struct Veil {
    /// Pixels from one row to the next.
    stride: usize,
    antialias: bool,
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
    pub(super) fn new(width: usize, antialias: bool) -> Self {
        Self {
            stride: width.next_multiple_of(LANES),
            antialias,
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

    /// Asks for the polygons that are nearer than `floor`, in some columns of the band.
    pub(super) fn want(&mut self, columns: Range<usize>, floor: f64) {
        self.floors.resize(self.stride / LANES, f64::INFINITY);
        self.clear.resize(self.stride * BAND_ROWS, [1.0; SAMPLES]);
        let groups = self.floors.iter_mut().enumerate();
        for (group, own) in (groups.take(columns.end.div_ceil(LANES))).skip(columns.start / LANES) {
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
        for x in in_group(&run.touched, left) {
            let covered = match run.whole.contains(&x) {
                true => mask32x16::splat(simd, true),
                false => run.samples(simd, x),
            };
            let (pixel, lane) = (y % BAND_ROWS * self.stride + x, x - left);
            let (clear, opacity) = (
                f32x16::load_array_ref(simd, &self.clear[pixel]),
                color[3][lane],
            );
            let samples = (covered & clear.simd_gt(DARK)).to_bitmask() as u16;
            if samples != 0 && opacity > 0.0 {
                (covered.select(clear * (1.0 - opacity), clear))
                    .store_array(&mut self.clear[pixel]);
                self.gathered.push(Film {
                    at_corner: plane.at(DVec2::new(x as f64, y as f64)),
                    slope: plane.slope.as_vec2(),
                    pixel: pixel as u32,
                    samples,
                    color: [color[0][lane], color[1][lane], color[2][lane], opacity],
                });
            }
        }
    }

    /// Sorts what has been gathered by pixel.
    pub(super) fn finish(&mut self) {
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
    }

    /// Turns a mark's premultiplied `color` at each sample of a pixel into what it looks like through
    /// the polygons in front of `divider`. Returns how many of those reach the pixel. A hidden line
    /// has no divider: it goes over the opaque polygon, and under the translucent ones before that.
    #[inline(always)]
    pub(super) fn tint<S: Simd>(
        &self,
        simd: S,
        [x, y]: [usize; 2],
        color: &mut [f32x16<S>; 3],
        opacity: f32,
        divider: Option<DepthPlane>,
    ) -> usize {
        let (pixel, mut count) = (y % BAND_ROWS * self.stride + x, 0);
        let corner = DVec2::new(x as f64, y as f64);
        let [across, down] = sample_places(self.antialias);
        let [across, down] = [
            f32x16::load_array_ref(simd, across),
            f32x16::load_array_ref(simd, down),
        ];
        for film in self.films[self.starts[pixel] as usize..self.starts[pixel + 1] as usize]
            .iter()
            .rev()
        {
            let is_over = match divider {
                Some(divider) => {
                    let slope = film.slope - divider.slope.as_vec2();
                    let lead = (film.at_corner - divider.at(corner)) as f32;
                    (across * slope.x + down * slope.y + lead).simd_gt(0.0)
                }
                None => mask32x16::splat(simd, 1.0 - film.color[3] > DARK),
            };
            let covered = mask32x16::from_bitmask(simd, film.samples.into()) & is_over;
            count += usize::from(covered.to_bitmask() != 0);
            for (channel, own) in color.iter_mut().zip(film.color) {
                *channel =
                    covered.select(*channel * (1.0 - film.color[3]) + opacity * own, *channel);
            }
        }
        count
    }
}
