//! The picture that every measurement takes.

use bsp_geom::Aabb;
use bsp_geom::glam::DVec3;
use bsp_render_soft::{Camera, Framing};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The side of every picture, in pixels.
pub(crate) const SIDE: u32 = 800;

pub(crate) fn camera(bounds: Aabb) -> Result<Camera> {
    let framing = Framing::default().direction(DVec3::new(-0.5, -0.4, -1.0));
    Ok(framing.fov_degrees(35.0).camera(bounds, 1.0)?)
}
