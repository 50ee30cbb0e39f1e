use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec4, Mat4};

use crate::{Error, Precision};

/// An affine transform that remembers the precision it was given in.
///
/// It converts from glam's affine and 4×4 types, and from column-major arrays.
///
/// ```
/// use bsp_geom::{Transform, glam::{Mat4, Vec3}};
///
/// let columns: [[f32; 4]; 4] = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)).to_cols_array_2d();
/// assert!(Transform::from(columns).is_mirrored());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    affine: DAffine3,
    last_row: DVec4,
    precision: Precision,
}

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self = Self::new(DAffine3::IDENTITY, Precision::Double);

    /// A transform that was computed in `f64` from data of the given precision.
    pub const fn new(affine: DAffine3, precision: Precision) -> Self {
        Self {
            affine,
            last_row: DVec4::W,
            precision,
        }
    }

    /// The transform in `f64`.
    #[inline]
    pub fn affine(&self) -> DAffine3 {
        self.affine
    }

    /// The precision it was given in.
    #[inline]
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Checks that it is finite and affine.
    ///
    /// # Errors
    /// [`Error::NonFiniteMatrix`] or [`Error::NotAffine`].
    pub fn validate(&self) -> Result<(), Error> {
        if !self.affine.is_finite() || !self.last_row.is_finite() {
            Err(Error::NonFiniteMatrix)
        // Inverting an `f32` matrix leaves rounding in its last row.
        } else if !self.last_row.abs_diff_eq(DVec4::W, 1e-5) {
            Err(Error::NotAffine)
        } else {
            Ok(())
        }
    }

    /// The transform that applies `child` and then this one.
    #[must_use]
    pub fn compose(&self, child: &Self) -> Self {
        Self::new(
            self.affine * child.affine,
            self.precision.max(child.precision),
        )
    }

    /// Whether it turns counter-clockwise faces clockwise.
    pub fn is_mirrored(&self) -> bool {
        self.affine.matrix3.determinant() < 0.0
    }

    /// The inverse, or `None` if it flattens space, as a zero scale does.
    pub fn inverse(&self) -> Option<DAffine3> {
        let volume = |m: DMat3| m.x_axis.length() * m.y_axis.length() * m.z_axis.length();
        let matrix = self.affine.matrix3;
        // Measuring by rows or by columns lets any scale along the axes of either space pass.
        let noise = 64.0 * f64::EPSILON * volume(matrix).min(volume(matrix.transpose()));
        let determinant = matrix.determinant();
        (determinant.is_normal() && determinant.abs() > noise).then(|| self.affine.inverse())
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<DAffine3> for Transform {
    fn from(affine: DAffine3) -> Self {
        Self::new(affine, Precision::Double)
    }
}

impl From<Affine3A> for Transform {
    fn from(affine: Affine3A) -> Self {
        Self::new(affine.as_daffine3(), Precision::Single)
    }
}

impl From<DMat4> for Transform {
    fn from(matrix: DMat4) -> Self {
        Self {
            last_row: matrix.row(3),
            ..DAffine3::from_mat4(matrix).into()
        }
    }
}

impl From<Mat4> for Transform {
    fn from(matrix: Mat4) -> Self {
        Self {
            precision: Precision::Single,
            ..matrix.as_dmat4().into()
        }
    }
}

impl From<[[f64; 4]; 4]> for Transform {
    fn from(columns: [[f64; 4]; 4]) -> Self {
        DMat4::from_cols_array_2d(&columns).into()
    }
}

impl From<[[f32; 4]; 4]> for Transform {
    fn from(columns: [[f32; 4]; 4]) -> Self {
        Mat4::from_cols_array_2d(&columns).into()
    }
}
