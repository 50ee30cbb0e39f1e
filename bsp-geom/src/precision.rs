/// How finely coordinates were stored, which tells how far they may be from what was meant.
///
/// A mesh takes it from the type of its positions. State another with
/// [`MeshBuilder::with_precision`](crate::MeshBuilder::with_precision) for numbers that were rounded
/// before they got that type, as text is.
///
/// ```
/// use bsp_geom::Precision;
///
/// assert_eq!(Precision::decimals(3).rounding(250.0), 0.0005); // printed with %.3f
/// assert_eq!(Precision::digits(3).rounding(100.0), 0.5); // printed with %.3g
/// assert_eq!(Precision::Double.max(Precision::Single), Precision::Single);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `f64`.
    #[default]
    Double,
    /// `f32`.
    Single,
    /// Text or quantised numbers: see [`decimals`](Self::decimals), [`digits`](Self::digits) and [`step`](Self::step).
    #[non_exhaustive]
    Decimal {
        /// Places after the point, or `i8::MAX` for any number.
        places: i8,
        /// Significant digits, or `i8::MAX` for any number.
        digits: i8,
        /// Binary places after the point, or `i8::MAX` for any number.
        bits: i8,
        /// Whether the numbers have also been through `f32`.
        is_single: bool,
    },
}

const ANY: i8 = i8::MAX;

/// Half a unit in each decimal place, from the 128th before the point. The last is for [`ANY`].
static HALF_UNITS: [f64; 256] = {
    let (mut table, mut power, mut step) = ([0.0; 256], 1.0, 0);
    while step < 127 {
        (table[128 - step], table[128 + step]) = (0.5 * power, 0.5 / power);
        (power, step) = (power * 10.0, step + 1);
    }
    (table[0], table[1]) = (table[2], table[2]);
    table
};

#[inline]
fn half_unit(place: i8) -> f64 {
    HALF_UNITS[(i16::from(place) + 128) as usize]
}

impl Precision {
    /// Rounded to so many places after the point, as by `%.6f`. With -1, to tens.
    pub const fn decimals(places: i8) -> Self {
        Self::Decimal {
            places,
            digits: ANY,
            bits: ANY,
            is_single: false,
        }
    }

    /// Rounded to so many significant digits, as by `%.6g`.
    pub const fn digits(digits: i8) -> Self {
        Self::Decimal {
            places: ANY,
            bits: ANY,
            digits: if digits < 1 { 1 } else { digits },
            is_single: false,
        }
    }

    /// Rounded to a grid, as quantised positions are. The step is taken as the next power of two.
    ///
    /// ```
    /// use bsp_geom::Precision;
    ///
    /// assert_eq!(Precision::step(0.2).rounding(1.0), 0.125);
    /// assert_eq!(Precision::step(0.0), Precision::Double);
    /// ```
    pub fn step(step: f64) -> Self {
        let bits = if step > 0.0 {
            (-step.log2()).floor() as i8
        } else {
            ANY
        };
        let grid = Self::Decimal {
            places: ANY,
            digits: ANY,
            bits,
            is_single: false,
        };
        grid.max(Self::Double)
    }

    /// A precision that covers both.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        let (a, b) = (self.parts(), other.parts());
        match (a.0.min(b.0), a.1.min(b.1), a.2.min(b.2), a.3 || b.3) {
            (ANY, ANY, ANY, false) => Self::Double,
            (ANY, ANY, ANY, true) => Self::Single,
            (places, digits, bits, is_single) => Self::Decimal {
                places,
                digits,
                bits,
                is_single,
            },
        }
    }

    /// The most by which storing can have changed a coordinate of this magnitude.
    #[inline]
    pub fn rounding(self, magnitude: f64) -> f64 {
        let (least, share) = self.error_terms();
        least.max(share * magnitude)
    }

    /// The rounding is the greater of the first, and the second times the magnitude.
    #[inline]
    pub(crate) fn error_terms(self) -> (f64, f64) {
        let (places, digits, bits, is_single) = self.parts();
        let of_float = if is_single {
            f64::from(f32::EPSILON)
        } else {
            f64::EPSILON
        };
        let of_digits = 10.0 * half_unit(digits);
        // Two to the power of `-bits - 1`.
        let of_bits = if bits == ANY {
            0.0
        } else {
            f64::from_bits(((1022 - i64::from(bits)) as u64) << 52)
        };
        (
            half_unit(places).max(of_bits),
            of_digits.max(of_float / 2.0),
        )
    }

    #[inline]
    fn parts(self) -> (i8, i8, i8, bool) {
        match self {
            Self::Double => (ANY, ANY, ANY, false),
            Self::Single => (ANY, ANY, ANY, true),
            Self::Decimal {
                places,
                digits,
                bits,
                is_single,
            } => (places, digits, bits, is_single),
        }
    }
}
