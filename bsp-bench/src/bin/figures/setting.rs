//! The picture that every measurement takes.

use bsp_geom::Aabb;
use bsp_render_soft::{Camera, Projection};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The side of every picture, in pixels.
pub(crate) const SIDE: u32 = 800;

pub(crate) fn camera(bounds: Aabb) -> Result<Camera> {
    let lens = Projection::Perspective { fov_degrees: 35.0 };
    Ok(Camera::framing(
        bounds,
        [-0.5, -0.4, -1.0],
        [0.0, 1.0, 0.0],
        lens,
        1.0,
    )?)
}
