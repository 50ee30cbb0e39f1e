use glam::{DMat3, DVec3};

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
        /// The step of a grid, as the upper half of an `f32`'s bits. It is 0 for no grid.
        step: u16,
        /// Whether the numbers have also been through `f32`.
        is_single: bool,
    },
}

const ANY: i8 = i8::MAX;

/// The share of a step by which a level polygon may be off. Two such shares are under one step, even
/// after [`Precision::step`] has rounded them up a few times.
const OF_STEP_IF_LEVEL: f64 = 0.48;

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

#[inline]
fn half_step(step: u16) -> f64 {
    0.5 * f64::from(f32::from_bits(u32::from(step) << 16))
}

impl Precision {
    /// Rounded to so many places after the point, as by `%.6f`. With -1, to tens.
    pub const fn decimals(places: i8) -> Self {
        Self::Decimal {
            places,
            digits: ANY,
            step: 0,
            is_single: false,
        }
    }

    /// Rounded to so many significant digits, as by `%.6g`.
    pub const fn digits(digits: i8) -> Self {
        Self::Decimal {
            places: ANY,
            step: 0,
            digits: if digits < 1 { 1 } else { digits },
            is_single: false,
        }
    }

    /// Rounded to a grid, as quantised positions are. The step is taken up to 1% larger.
    ///
    /// ```
    /// use bsp_geom::Precision;
    ///
    /// assert_eq!(Precision::step(0.75).rounding(1.0), 0.375);
    /// assert_eq!(Precision::step(0.0), Precision::Double);
    /// ```
    pub fn step(step: f64) -> Self {
        let step = if step > 0.0 { step.min(1e38) } else { 0.0 };
        let grid = Self::Decimal {
            places: ANY,
            digits: ANY,
            step: (step as f32).to_bits().div_ceil(1 << 16) as u16,
            is_single: false,
        };
        grid.max(Self::Double)
    }

    /// The finer precision of a polygon with these corners, if it is level: square to an axis.
    /// `placement` is what has been done to it since it was rounded.
    ///
    /// Rounding keeps order along each axis, so level polygons that are a step apart were never in one
    /// plane. Their tolerance is therefore just under half a step. It is not zero, since polygons from
    /// different grids may have been.
    ///
    /// ```
    /// use bsp_geom::{Precision, glam::{DMat3, dvec3}};
    ///
    /// let level = |z| {
    ///     let corners = [dvec3(0.0, 0.0, 0.25), dvec3(1.0, 0.0, 0.25), dvec3(0.0, 1.0, z)];
    ///     Precision::decimals(2).of_level_polygon(corners.into_iter(), &DMat3::IDENTITY)
    /// };
    /// assert!(level(0.25).is_some_and(|it| it.rounding(1.0) < 0.0025));
    /// assert_eq!(level(0.26), None);
    /// ```
    pub fn of_level_polygon(
        self,
        mut corners: impl Iterator<Item = DVec3> + Clone,
        placement: &DMat3,
    ) -> Option<Self> {
        let (places, digits, step, is_single) = self.parts();
        let first = corners.next()?;
        let axis = (0..3).find(|&axis| corners.clone().all(|it| it[axis] == first[axis]))?;
        // A unit in the last significant digit is at least this.
        let of_digits = half_unit(digits) * first[axis].abs();
        let own_step = 2.0 * half_unit(places).max(half_step(step)).max(of_digits);
        // A tolerance adds up over the axes that the placed normal has a part in.
        let stretch = placement.inverse().row(axis).abs().element_sum();
        let float = if is_single {
            Self::Single
        } else {
            Self::Double
        };
        Some(Self::step(OF_STEP_IF_LEVEL * own_step / stretch).max(float))
    }

    /// A precision that covers both.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        let (a, b) = (self.parts(), other.parts());
        match (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3 || b.3) {
            (ANY, ANY, 0, false) => Self::Double,
            (ANY, ANY, 0, true) => Self::Single,
            (places, digits, step, is_single) => Self::Decimal {
                places,
                digits,
                step,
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
        let (places, digits, step, is_single) = self.parts();
        let of_float = if is_single {
            f64::from(f32::EPSILON)
        } else {
            f64::EPSILON
        };
        let of_digits = 10.0 * half_unit(digits);
        (
            half_unit(places).max(half_step(step)),
            of_digits.max(of_float / 2.0),
        )
    }

    #[inline]
    fn parts(self) -> (i8, i8, u16, bool) {
        match self {
            Self::Double => (ANY, ANY, 0, false),
            Self::Single => (ANY, ANY, 0, true),
            Self::Decimal {
                places,
                digits,
                step,
                is_single,
            } => (places, digits, step, is_single),
        }
    }
}
