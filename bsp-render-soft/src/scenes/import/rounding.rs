//! How finely a text file's coordinates were rounded, told from their digits.
//!
//! A writer rounds every number alike, to so many places (`%f`) or so many digits (`%g`, `%e`), so
//! the longest numbers show the rule. Trailing zeros are never counted, since some writers strip
//! them. Short numbers such as `0.25` or `1000.001` may be exact, and are no evidence of rounding.

use bsp_geom::Precision;
use glam::DVec3;

/// A number with this many digits other than zero looks computed, not typed.
const BUSY_DIGITS: u32 = 4;
/// From this many places on, one such number of five digits is evidence enough.
const FINE_PLACES: i32 = 5;
/// With fewer places, a wrong guess would blur what a person can see. It takes about this many
/// different numbers, on two axes or more.
const MANY: u32 = 6;
/// Rounding to fewer places than this is not told from an exact grid, unless numbers have six digits.
const LEAST_PLACES: i32 = 3;
/// With this many digits, text loses nothing that matters of an `f64`.
const FULL_DIGITS: i32 = 16;
/// Once there is evidence, a sample of the positions is enough, and costs next to nothing.
const ALL_OF_THE_FIRST: usize = 256;
const THEN_EVERY: usize = 16;

/// The digits of one number, from its first to its last that is not zero.
#[derive(Clone, Copy)]
struct Numeral {
    count: i32,
    /// How far after the point the last is.
    places: i32,
    nonzero: u32,
    last: u8,
}

impl Numeral {
    fn of(word: &str) -> Option<Self> {
        let (mut first, mut last, mut point) = (None, (0, 0), None);
        let (mut index, mut nonzero, mut exponent) = (0, 0, 0);
        for (at, byte) in word.bytes().enumerate().take(400) {
            match byte {
                b'0' => index += 1,
                b'1'..=b'9' => {
                    first.get_or_insert(index);
                    (index, nonzero) = (index + 1, nonzero + 1);
                    last = (index, byte);
                }
                b'.' => point = Some(index),
                b'e' | b'E' => {
                    exponent = word[at + 1..].parse::<i16>().ok()?.into();
                    break;
                }
                _ => {}
            }
        }
        Some(Self {
            count: last.0 - first?,
            places: last.0 - point.unwrap_or(index) - exponent,
            nonzero,
            last: last.1,
        })
    }
}

/// What the positions so far say.
#[derive(Default)]
pub(super) struct Rounding {
    positions: usize,
    /// Whether there is evidence enough that the numbers are not exact.
    is_rounded: bool,
    /// The most places of any number.
    places: i32,
    /// The most digits of any number, and the fewest places among numbers that have that many.
    digits: (i32, i32),
    /// The most places, and the most digits, of a number that looks computed.
    busiest: (i32, i32),
    /// For each axis, a bit for each such number, by a hash. Halves and quarters have none.
    variety: [u64; 3],
    largest: f64,
    /// Whether some number is not the nearest, at its length, to any `f32`.
    rules_out_single: bool,
    /// The largest number that has more digits than an `f32` holds, and yet spells one.
    largest_single: f64,
}

impl Rounding {
    /// Takes note of a position. `words` gives the text of its coordinates, and is not always called.
    #[inline]
    pub(super) fn note<'a, W: IntoIterator<Item = &'a str>>(
        &mut self,
        position: DVec3,
        words: impl FnOnce() -> W,
    ) {
        self.positions += 1;
        if self.positions < ALL_OF_THE_FIRST
            || self.positions.is_multiple_of(THEN_EVERY)
            || (!self.is_rounded && position.as_vec3().as_dvec3() != position)
        {
            for ((word, value), axis) in words().into_iter().zip(position.to_array()).zip(0..) {
                if let Some(digits) = Numeral::of(word).filter(|_| value.is_finite()) {
                    self.note_number(value.abs(), digits, axis);
                }
            }
        }
    }

    fn note_number(&mut self, size: f64, digits: Numeral, axis: usize) {
        let Numeral { count, places, .. } = digits;
        self.largest = self.largest.max(size);
        self.places = self.places.max(places);
        if (count, -places) > (self.digits.0, -self.digits.1) {
            self.digits = (count, places);
        }
        let is_busy = digits.nonzero >= BUSY_DIGITS && places > 0;
        if is_busy {
            self.busiest = (self.busiest.0.max(places), self.busiest.1.max(count));
            let hash = size.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
            self.variety[axis] |= u64::from(digits.last != b'5') << hash;
            self.is_rounded =
                self.is_rounded || (places >= FINE_PLACES && count >= 5) || self.has_many();
        }
        if !self.rules_out_single {
            let (single, unit) = (size as f32, 0.1_f64.powi(places));
            let off = (f64::from(single) - size).abs();
            self.rules_out_single = off > 0.501 * unit + size * f64::EPSILON;
            // A short number that is an `f32` exactly, such as 1234.125, is so by chance.
            let outdoes_single = unit < f64::from(single.next_up() - single);
            if is_busy && outdoes_single && (off > 0.0 || count >= 12) {
                self.largest_single = self.largest_single.max(size);
            }
        }
    }

    fn has_many(&self) -> bool {
        let (places, digits) = self.busiest;
        let axes = self.variety.iter().filter(|&&it| it != 0).count();
        let variety: u32 = self.variety.iter().map(|it| it.count_ones()).sum();
        axes >= 2 && variety >= MANY && (places >= LEAST_PLACES || (places >= 2 && digits >= 6))
    }

    pub(super) fn precision(&self) -> Precision {
        if self.is_rounded {
            self.of_text().max(self.of_source())
        } else {
            Precision::Double
        }
    }

    fn of_text(&self) -> Precision {
        let (digits, places_of_longest) = self.digits;
        let by_places = decimals(self.places);
        if digits >= FULL_DIGITS {
            Precision::Double
        } else if places_of_longest < self.places && digits == self.busiest.1 && digits >= 5 {
            // The longest numbers stop short of the last place, so it is digits that were counted.
            by_places.max(Precision::digits(digits as i8))
        } else {
            by_places
        }
    }

    /// The rounding that the numbers had before they were written.
    fn of_source(&self) -> Precision {
        if self.rules_out_single || self.largest_single == 0.0 {
            Precision::Double
        } else if self.largest <= 16.0 * self.largest_single {
            Precision::Single
        } else {
            // Far larger numbers are short, as on a survey's grid with `f32` heights, and so exact.
            decimals(
                -(self.largest_single * f64::from(f32::EPSILON))
                    .log10()
                    .ceil() as i32,
            )
        }
    }
}

fn decimals(places: i32) -> Precision {
    i8::try_from(places).map_or(Precision::Double, Precision::decimals)
}
