//! How finely a file's coordinates were rounded.
//!
//! They count as rounded to the step that the file shows, if the mesh spans [`LEAST_STEPS`] of them, and
//! otherwise as exact. Text shows its step by its last digit, if that is a hundredth or finer.

use bsp_geom::{Aabb, Precision};
use glam::DVec3;

/// A coarser tolerance would blur what a person can see, and such numbers are mostly meant as they are.
pub(super) const LEAST_STEPS: f64 = 200.0;
/// Whole numbers and tenths are what people type, and what voxels and height maps are made of.
const LEAST_PLACES: i32 = 2;
/// With this many digits, text loses nothing that matters of an `f64`.
const FULL_DIGITS: i32 = 16;
/// Numbers look computed, not typed, if those with this many places end in so many different ways.
const COMPUTED_PLACES: i32 = 3;
const COMPUTED_ENDINGS: u32 = 5;

/// Whether the diagonal of the mesh of these positions is at least so many steps long.
pub(super) fn spans(positions: &[DVec3], steps: f64, precision: Precision) -> bool {
    let bounds = Aabb::around(positions.iter().copied().filter(|it| it.is_finite()));
    let magnitude = (-bounds.min).max(bounds.max).max_element();
    steps * 2.0 * precision.rounding(magnitude) <= bounds.size().length()
}

/// How a number is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Numeral {
    /// From the first that is not zero to the last.
    digits: i32,
    /// Where the last is: -2 for hundredths.
    exponent: i32,
    /// How many zeros it ends in, and the digit before those.
    zeros: i32,
    ending: u8,
}

impl Numeral {
    fn of(word: &str) -> Option<Self> {
        let (mut numeral, mut is_after_point) = (Self::default(), false);
        for (at, byte) in word.bytes().enumerate().take(400) {
            match byte {
                b'0'..=b'9' => {
                    numeral.digits += i32::from(numeral.digits > 0 || byte != b'0');
                    numeral.exponent -= i32::from(is_after_point);
                    (numeral.zeros, numeral.ending) = match byte - b'0' {
                        0 => (numeral.zeros + 1, numeral.ending),
                        digit => (0, digit),
                    };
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

    fn without_zeros(self) -> Self {
        Self {
            digits: self.digits - self.zeros,
            exponent: self.exponent + self.zeros,
            zeros: 0,
            ..self
        }
    }
}

/// The longest of some numerals.
#[derive(Clone, Copy, Default)]
struct Longest {
    /// The most places of any.
    places: i32,
    /// The largest of those with the most digits.
    numeral: Numeral,
}

impl Longest {
    fn note(&mut self, numeral: Numeral) {
        self.places = self.places.max(-numeral.exponent);
        self.numeral = self.numeral.max(numeral);
    }
}

/// What the digits of a text file's positions say. A writer rounds every number alike, to so many
/// places (`%f`) or so many digits (`%g`, `%e`), so the longest numbers show how.
#[derive(Default)]
pub(super) struct Rounding {
    as_written: Longest,
    without_zeros: Longest,
    /// For each axis, a bit for each digit that ends a number of [`COMPUTED_PLACES`] or more.
    endings: [u16; 3],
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
        for (axis, word) in (0..3).zip(words) {
            let size = position[axis].abs();
            self.largest = self.largest.max(size);
            if size.fract() > 0.0
                && let Some(numeral) = Numeral::of(word)
            {
                let short = numeral.without_zeros();
                self.as_written.note(numeral);
                self.without_zeros.note(short);
                self.endings[axis] |= u16::from(-short.exponent >= COMPUTED_PLACES) << short.ending;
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
        let Longest { places, numeral } = match self.looks_computed() {
            true => self.without_zeros,
            false => self.as_written,
        };
        let (digits, exponent) = (numeral.digits, numeral.exponent);
        let by_places = i8::try_from(places).map_or(Precision::Double, Precision::decimals);
        let shown: &[Precision] = if digits >= FULL_DIGITS || places < LEAST_PLACES {
            &[Precision::Double]
        } else if -exponent < places {
            // The longest numbers stop short of the last place, so it is digits that were counted.
            &[by_places.max(Precision::digits(digits as i8)), by_places]
        } else {
            &[by_places]
        };
        let first_fine = |precisions: &[Precision]| {
            let mut all = precisions.iter().copied();
            all.find(|&it| spans(positions, LEAST_STEPS, it))
                .unwrap_or(Precision::Double)
        };
        first_fine(shown).max(first_fine(&[self.before_writing()]))
    }

    /// Computed numbers that all end in zeros were rounded, and then saved with more digits. Typed ones
    /// are exact to their last zero. Those end in few ways, or in many only along a stack's axis.
    fn looks_computed(&self) -> bool {
        // Eighths and sixteenths end in 5.
        let counts = self.endings.map(|it| (it & !(1 << 5)).count_ones());
        let total: u32 = counts.iter().sum();
        total >= COMPUTED_ENDINGS && !counts.contains(&total)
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
