use glam::{DVec3, Vec3, Vec3A};

use crate::Precision;

/// The largest magnitude that a coordinate may have, so that products of several stay finite.
pub const MAX_COORDINATE: f64 = 1e30;

/// A point or direction in any of the forms that callers have.
///
/// Vectors of another glam version, or of another library, go in as arrays.
pub trait Position: Copy {
    /// How finely this type stores a coordinate.
    const PRECISION: Precision;

    /// Widens to `f64`, exactly.
    fn to_dvec3(self) -> DVec3;
}

macro_rules! positions {
    ($($type:ty, $precision:ident, $widen:expr;)*) => {$(
        impl Position for $type {
            const PRECISION: Precision = Precision::$precision;

            #[inline]
            fn to_dvec3(self) -> DVec3 {
                $widen(self)
            }
        }
    )*};
}

positions! {
    [f32; 3], Single, |array| Vec3::from_array(array).as_dvec3();
    Vec3, Single, Vec3::as_dvec3;
    Vec3A, Single, Vec3A::as_dvec3;
    [f64; 3], Double, DVec3::from_array;
    DVec3, Double, std::convert::identity;
}

/// Whether no coordinate is NaN or beyond [`MAX_COORDINATE`].
#[inline]
pub fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}

/// Normalises a vector whose squared length may overflow or underflow.
#[inline]
pub(crate) fn unit(vector: DVec3) -> Option<DVec3> {
    let squared = vector.length_squared();
    if squared.is_normal() {
        Some(vector / squared.sqrt())
    } else {
        (vector / vector.abs().max_element()).try_normalize()
    }
}
