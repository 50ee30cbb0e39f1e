//! The colour of an outline, as a function of position on the picture.

use glam::{DVec2, DVec3};

use crate::{Color, Vertex};

/// Colour (4), texture coordinates (2) and normal (3).
pub(super) const ATTRIBUTES: usize = 9;

#[derive(Clone, Copy, Debug)]
pub(super) enum Brush {
    /// Premultiplied.
    Solid([f32; 4]),
    Varying(Interpolator),
}

impl Brush {
    pub(super) fn solid(color: Color) -> Self {
        Self::Solid(premultiplied(color))
    }
}

pub(super) fn premultiplied(color: Color) -> [f32; 4] {
    let color = color.clamped();
    color.lit(color.a).to_array()
}

/// A triangle's attributes, interpolated in perspective.
///
/// The weights come from homogeneous coordinates, so corners behind the eye need no clipping.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interpolator {
    /// The shape, whose material supplies the texture and alpha mode.
    pub(super) shape: usize,
    /// A pixel near the painted outline. Measuring from it keeps `f32` precise.
    pub(super) origin: [f32; 2],
    /// Coefficients of x, y and 1 in the second corner's weight, the third's, and their divisor.
    pub(super) planes: [[f32; 3]; 3],
    /// For each attribute: its value at the first corner, and its changes to the other two.
    pub(super) attributes: [[f32; 3]; ATTRIBUTES],
    /// The flat brightness, or `None` to light by the interpolated normal.
    pub(super) brightness: Option<f32>,
}

impl Interpolator {
    /// `corners` are (x w, y w, w), with x and y in pixels from the picture's corner, and `near` is
    /// a point of the outline. The vertices' colours are multiplied by `color`.
    pub(super) fn new(
        shape: usize,
        corners: [DVec3; 3],
        vertices: [&Vertex; 3],
        near: DVec2,
        color: Color,
        brightness: Option<f32>,
    ) -> Self {
        let origin = DVec2::new(f64::from(near.x as i32), f64::from(near.y as i32));
        let [a, b, c] = corners.map(|corner| corner - (origin * corner.z).extend(0.0));
        let (second, third) = (c.cross(a), a.cross(b));
        let sum = b.cross(c) + second + third;
        // Any common factor cancels. This one brings a scene of any scale into the range of `f32`.
        let scale = sum.abs().max_element().recip();
        let values = vertices.map(|vertex| {
            let (Color { r, g, b, a }, [u, v]) = (vertex.color * color, vertex.uv);
            [
                r,
                g,
                b,
                a,
                u,
                v,
                vertex.normal.x,
                vertex.normal.y,
                vertex.normal.z,
            ]
        });
        Self {
            shape,
            origin: origin.as_vec2().to_array(),
            planes: [second, third, sum].map(|plane| (plane * scale).as_vec3().to_array()),
            attributes: std::array::from_fn(|index| {
                let [first, second, third] = [0, 1, 2].map(|corner| values[corner][index]);
                [first, second - first, third - first]
            }),
            brightness,
        }
    }
}
