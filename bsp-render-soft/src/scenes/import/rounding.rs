//! How finely a file's coordinates were rounded.
//!
//! They count as rounded to the step that the file shows, if the mesh spans [`LEAST_STEPS`] of them, and
//! otherwise as exact. Text shows its step by its last digit, if that is a hundredth or finer.

use bsp_geom::{Aabb, Precision};
use glam::DVec3;

/// A coarser tolerance would blur what a person can see, and such numbers are mostly meant as they are.
const LEAST_STEPS: f64 = 200.0;
/// Whole numbers and tenths are what people type, and what voxels and height maps are made of.
const LEAST_PLACES: i32 = 2;
/// With this many digits, text loses nothing that matters of an `f64`.
const FULL_DIGITS: i32 = 16;

/// The first of `precisions` whose steps are small beside the mesh of these positions.
pub(super) fn first_fine(precisions: &[Precision], positions: &[DVec3]) -> Option<Precision> {
    let bounds = Aabb::around(positions.iter().copied().filter(|it| it.is_finite()));
    let (magnitude, span) = ((-bounds.min).max(bounds.max), bounds.size());
    let is_fine = |precision: &Precision| {
        let step = 2.0 * precision.rounding(magnitude.max_element());
        LEAST_STEPS * step <= span.length()
    };
    precisions.iter().copied().find(is_fine)
}

/// How a number is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Numeral {
    /// From the first that is not zero to the last.
    digits: i32,
    /// Where the last is: -2 for hundredths.
    exponent: i32,
}

impl Numeral {
    fn of(word: &str) -> Option<Self> {
        let (mut numeral, mut is_after_point) = (Self::default(), false);
        for (at, byte) in word.bytes().enumerate().take(400) {
            match byte {
                b'0'..=b'9' => {
                    numeral.digits += i32::from(numeral.digits > 0 || byte != b'0');
                    numeral.exponent -= i32::from(is_after_point);
                }
                b'.' => is_after_point = true,
                b'e' | b'E' => {
                    numeral.exponent += i32::from(word[at + 1..].parse::<i16>().ok()?);
                    break;
                }
                _ => {}
            }
        }
        Some(numeral)
    }
}

/// What the digits of a text file's positions say. A writer rounds every number alike, to so many
/// places (`%f`) or so many digits (`%g`, `%e`), so the longest numbers show how.
#[derive(Default)]
pub(super) struct Rounding {
    /// The most places of any number.
    places: i32,
    /// The largest of the numbers with the most digits.
    longest: Numeral,
    largest: f64,
    /// Whether some number is not the nearest, at its length, to any `f32`.
    rules_out_single: bool,
    /// The largest number that has more digits than an `f32` holds, and yet spells one.
    largest_single: f64,
}

impl Rounding {
    /// Takes note of a position, and of the text of its coordinates.
    #[inline]
    pub(super) fn note<'a>(&mut self, position: DVec3, words: impl IntoIterator<Item = &'a str>) {
        for (size, word) in position.abs().to_array().into_iter().zip(words) {
            self.largest = self.largest.max(size);
            if size.fract() > 0.0
                && let Some(numeral) = Numeral::of(word)
            {
                self.places = self.places.max(-numeral.exponent);
                self.longest = self.longest.max(numeral);
                if !self.rules_out_single {
                    self.compare_with_single(size, numeral);
                }
            }
        }
    }

    fn compare_with_single(&mut self, size: f64, numeral: Numeral) {
        let (single, unit) = (size as f32, 10_f64.powi(numeral.exponent));
        let off = (f64::from(single) - size).abs();
        self.rules_out_single = off > 0.501 * unit + size * f64::EPSILON;
        // A short number that is an `f32` exactly, such as 1234.125000, is so by chance.
        let outdoes_single = unit < f64::from(single.next_up() - single);
        if outdoes_single && (off > 0.0 || single.to_bits().trailing_zeros() < 4) {
            self.largest_single = self.largest_single.max(size);
        }
    }

    /// The precision of the positions that were noted.
    pub(super) fn precision(&self, positions: &[DVec3]) -> Precision {
        let Numeral { digits, exponent } = self.longest;
        let by_places = i8::try_from(self.places).map_or(Precision::Double, Precision::decimals);
        let shown: &[Precision] = if digits >= FULL_DIGITS || self.places < LEAST_PLACES {
            &[Precision::Double]
        } else if -exponent < self.places {
            // The longest numbers stop short of the last place, so it is digits that were counted.
            &[by_places.max(Precision::digits(digits as i8)), by_places]
        } else {
            &[by_places]
        };
        let fine = |precisions| first_fine(precisions, positions).unwrap_or(Precision::Double);
        fine(shown).max(fine(&[self.before_writing()]))
    }

    /// The rounding that the numbers had before they were written.
    fn before_writing(&self) -> Precision {
        if self.rules_out_single || self.largest_single == 0.0 {
            Precision::Double
        } else if self.largest <= 16.0 * self.largest_single {
            Precision::Single
        } else {
            // Far larger numbers are short, as on a survey's grid with `f32` heights, and so exact.
            Precision::step(self.largest_single * f64::from(f32::EPSILON))
        }
    }
}
