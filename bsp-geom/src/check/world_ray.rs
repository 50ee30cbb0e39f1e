//! Whether a ray meets a point or a segment exactly, judged on the coordinates as they were given.
//!
//! The checker's own space is as coarse as the whole scene, and there a ray that passes a small
//! thing closely would seem to meet it.

use glam::DVec3;

use super::order::magnitude;
use crate::View;

/// The rounding of a cut, a transform and the test itself, as a share of a coordinate.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// A ray in the world.
pub(super) struct WorldRay {
    through: DVec3,
    direction: DVec3,
    /// How far off those two may be, along each axis.
    through_error: DVec3,
    direction_error: DVec3,
}

fn error_of(points: &[DVec3]) -> DVec3 {
    magnitude(points.iter().copied()) * ROUNDING
}

impl WorldRay {
    /// The ray through a point that was mixed from these corners.
    pub(super) fn new(view: View, through: DVec3, corners: &[DVec3]) -> Self {
        let (direction, through_error) = (view.ray_direction(through), error_of(corners));
        let direction_error = match view.eye_point() {
            Some(eye) => through_error + error_of(&[eye]),
            None => error_of(&[direction]),
        };
        Self {
            through,
            direction,
            through_error,
            direction_error,
        }
    }

    pub(super) fn meets_point(&self, point: DVec3) -> bool {
        let is_level = |axis| self.meets(point, error_of(&[point]), axis, DVec3::ZERO);
        DVec3::AXES.into_iter().all(is_level)
    }

    /// Whether it is in one plane with the line through two points.
    pub(super) fn meets_line(&self, start: DVec3, end: DVec3) -> bool {
        let error = error_of(&[start, end]);
        self.meets(start, error, end - start, error)
    }

    /// Whether the volume that the ray spans with a line is zero, to first order in the errors.
    fn meets(&self, point: DVec3, point_error: DVec3, along: DVec3, along_error: DVec3) -> bool {
        let (offset, normal) = (point - self.through, along.cross(self.direction));
        let error = (point_error + self.through_error).dot(normal.abs())
            + along_error.dot(self.direction.cross(offset).abs())
            + self.direction_error.dot(offset.cross(along).abs());
        offset.dot(normal).abs() <= error
    }
}
