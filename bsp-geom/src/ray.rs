use glam::{DAffine3, DVec3};

use crate::position::{is_in_range, unit};
use crate::{Aabb, Element, Error, Position};

/// A half-line, for picking.
///
/// ```
/// use bsp_geom::{Mesh, Ray};
///
/// let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
/// let mesh = Mesh::from_triangles(&positions, &[0, 1, 2])?;
/// let ray = Ray::new([1.0, 1.0, 3.0], [0.0, 0.0, -10.0])?;
/// assert_eq!(mesh.elements().find_map(|element| ray.hit(element)), Some(3.0));
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

impl Ray {
    /// A ray whose direction is normalised, so that hits are given as distances.
    ///
    /// # Errors
    /// [`Error::InvalidOrigin`] or [`Error::InvalidDirection`].
    pub fn new(origin: impl Position, direction: impl Position) -> Result<Self, Error> {
        let origin = origin.to_dvec3();
        if !is_in_range(origin) {
            return Err(Error::InvalidOrigin);
        }
        let direction = unit(direction.to_dvec3()).ok_or(Error::InvalidDirection)?;
        Ok(Self { origin, direction })
    }

    /// Where it starts.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The step that one unit of distance takes.
    pub fn direction(&self) -> DVec3 {
        self.direction
    }

    /// The point at a distance along it.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in another space. Distances keep their values, so hits can be compared.
    #[must_use]
    pub fn transformed(&self, affine: &DAffine3) -> Self {
        Self {
            origin: affine.transform_point3(self.origin),
            direction: affine.transform_vector3(self.direction),
        }
    }

    /// A distance no greater than that of any point of the ray in the box, or `None` on a miss.
    pub fn enter(&self, bounds: &Aabb) -> Option<f64> {
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let near = bounds.min[axis] - self.origin[axis];
            let far = bounds.max[axis] - self.origin[axis];
            let step = self.direction[axis];
            if step != 0.0 {
                enter = enter.max((near / step).min(far / step));
                leave = leave.min((near / step).max(far / step));
            } else if near > 0.0 || far < 0.0 {
                return None;
            }
        }
        let enter = enter * (1.0 - 16.0 * f64::EPSILON);
        (enter <= leave && !bounds.is_empty()).then_some(enter)
    }

    /// The distance at which it meets a polygon, from either side. Segments and points have no
    /// area, and are never hit.
    ///
    /// A ray cannot slip between polygons that share an edge: both compute the same number for it.
    pub fn hit(&self, element: Element<'_>) -> Option<f64> {
        let plane = element.plane()?;
        let spokes = element.positions().map(|corner| corner - self.origin);
        let mut previous = spokes.clone().next_back()?;
        let (mut left, mut right) = (false, false);
        for spoke in spokes {
            // Crossing the edge, not two long spokes, keeps small far polygons accurate.
            let turn = (previous + spoke)
                .cross(spoke - previous)
                .dot(self.direction);
            left |= turn > 0.0;
            right |= turn < 0.0;
            previous = spoke;
        }
        let distance = -plane.distance(self.origin) / plane.normal.dot(self.direction);
        (left != right && distance >= 0.0 && distance.is_finite()).then_some(distance)
    }
}
