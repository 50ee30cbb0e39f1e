//! A camera that another program gives as a matrix.

use bsp_geom::{Aabb, View};
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};

use crate::{Camera, CameraError, Drawing, Projection};

/// Any projection of space onto a picture, as a [`Camera`] and a change of coordinates.
///
/// A plot's axes can have very unequal scales, and a [`Camera`] cannot. So the scene is ordered in its
/// own coordinates, and the drawing is then moved into those of an ordinary camera.
///
/// ```
/// use bsp_geom::glam::{DMat4, DVec3};
/// use bsp_geom::{Aabb, MaterialId, PrimitiveId};
/// use bsp_render_soft::{Drawing, MatrixCamera, Vertex};
///
/// // Years run rightwards and rates upwards, on a picture of 400 by 300 pixels.
/// let bounds = Aabb::around([[2000.0, 0.0, 0.0], [2020.0, 0.03, 1e6]]);
/// let matrix = DMat4::from_scale(DVec3::new(20.0, -1e4, 1.0))
///     * DMat4::from_translation(DVec3::new(-2000.0, -0.03, 0.0));
/// let lens = MatrixCamera::new(matrix, bounds, [400, 300])?;
///
/// // With a tree: `drawing.push_tree(&tree, lens.view())`.
/// let mut drawing = Drawing::default();
/// drawing.push(PrimitiveId(0).into(), MaterialId(0), [Vertex::new([2005.0, 0.01, 7.0])]);
/// let camera = lens.adopt(&mut drawing);
///
/// let point = camera.viewport(400, 300).project(drawing.shape(0).vertices[0].position);
/// assert!(point.unwrap().position.distance([100.0, 200.0].into()) < 1e-6);
/// # Ok::<(), bsp_render_soft::CameraError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MatrixCamera {
    camera: Camera,
    to_camera: DAffine3,
    view: View,
}

impl MatrixCamera {
    /// `matrix` takes a point `(x, y, z, 1)` to `(u w, v w, d w, w)`, where `u` and `v` are pixels
    /// rightwards and downwards on a picture of `size`. The depth `d` grows with distance, at any
    /// scale, and is needed only for a parallel view.
    ///
    /// `bounds` is the box that the picture is about, such as the limits of a plot's axes. Its centre
    /// is in front of the eye, and it counts as about as deep as it is wide, which says how deep a
    /// pixel is.
    ///
    /// # Errors
    /// [`CameraError::NotFinite`] if a number is not finite, or the matrix flattens space.
    pub fn new(matrix: DMat4, bounds: Aabb, size: [u32; 2]) -> Result<Self, CameraError> {
        let (middle, half_size) = (bounds.center().extend(1.0), size.map(f64::from));
        let half_size = DVec2::from(half_size) / 2.0;
        let matrix = matrix * matrix.row(3).dot(middle).recip();
        // Pixels rightwards and upwards from the picture's centre, at the depth of the box's.
        let w = matrix.row(3);
        let right = matrix.row(0) - w * half_size.x;
        let up = w * half_size.y - matrix.row(1);
        let parallel = w.truncate() == DVec3::ZERO;
        let depth = if parallel { matrix.row(2) } else { w };

        let span = |row: DVec4| (row.truncate() * bounds.size()).length();
        let across = |row: DVec4| span(row - w * row.dot(middle));
        let scale = across(right).midpoint(across(up)) / span(depth);
        // A flat box that is seen face on says nothing about depth.
        let length = |row: DVec4| row.truncate().length();
        let scale = match scale.is_normal() {
            true => scale,
            false => length(right) / length(depth),
        };
        let rows = [right, up, -depth * scale];
        let [x, y, z] = rows.map(DVec4::truncate);
        let to_camera = DAffine3::from_mat3_translation(
            DMat3::from_cols(x, y, z).transpose(),
            rows.map(|row| row.w).into(),
        );
        let from_camera = to_camera.inverse();
        if !(to_camera.is_finite() && from_camera.is_finite()) {
            return Err(CameraError::NotFinite);
        }
        let (projection, view) = if parallel {
            let height = 2.0 * half_size.y;
            let direction = from_camera.transform_vector3(DVec3::NEG_Z);
            (
                Projection::Orthographic { height },
                View::direction(direction),
            )
        } else {
            let fov_degrees = 2.0 * half_size.y.atan2(scale).to_degrees();
            (
                Projection::Perspective { fov_degrees },
                View::eye(from_camera.translation),
            )
        };
        let distance = if parallel { half_size.y } else { scale };
        Ok(Self {
            camera: Camera::new(DVec3::ZERO, DVec3::NEG_Z * distance, DVec3::Y, projection)?,
            to_camera,
            view: view.map_err(|_| CameraError::NotFinite)?,
        })
    }

    /// The view for which a tree or a scene must be ordered, in its own coordinates.
    pub fn view(&self) -> View {
        self.view
    }

    /// Moves `drawing`, which was ordered for [`view`](Self::view), into the space of the camera
    /// that this returns. Call it once each time the drawing is filled. A unit there is a pixel at
    /// the centre of the bounds, which matters to points that are sized in world units.
    pub fn adopt(&self, drawing: &mut Drawing) -> Camera {
        drawing.transform(&self.to_camera);
        self.camera
    }
}
