use glam::DMat4;

use crate::split::Span;
use crate::{Aabb, Error, Plane};

/// The volume that a camera sees: the space in front of six planes.
///
/// ```
/// use bsp_geom::{Aabb, Frustum, glam::Mat4};
///
/// let unit_cube = Frustum::from_matrix(Mat4::IDENTITY.to_cols_array_2d())?;
/// assert!(unit_cube.excludes(&Aabb::around([[2.0, 0.0, 0.0], [3.0, 1.0, 1.0]])));
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    planes: [Plane; 6],
}

impl Frustum {
    /// The space in front of all the planes.
    pub fn from_planes(planes: [Plane; 6]) -> Self {
        Self { planes }
    }

    /// The volume that a column-major world-to-clip matrix shows.
    ///
    /// Depth is taken to run from -1 to 1, which includes all that the other conventions show.
    ///
    /// # Errors
    /// [`Error::NonFiniteMatrix`].
    pub fn from_matrix<T: Into<f64>>(columns: [[T; 4]; 4]) -> Result<Self, Error> {
        let matrix = DMat4::from_cols_array_2d(&columns.map(|column| column.map(T::into)));
        if !matrix.is_finite() {
            return Err(Error::NonFiniteMatrix);
        }
        Ok(Self::from_planes(std::array::from_fn(|face| {
            let row = matrix.row(3) + matrix.row(face / 2) * [1.0, -1.0][face % 2];
            Plane {
                normal: row.truncate(),
                offset: -row.w,
            }
        })))
    }

    /// Whether the box is certainly out of sight. One just off an edge may not be noticed.
    #[inline]
    pub fn excludes(&self, bounds: &Aabb) -> bool {
        self.planes
            .iter()
            .any(|plane| Span::of_box(bounds, plane).max < 0.0)
    }
}
