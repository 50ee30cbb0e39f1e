//! The one lighting model, shared by every painter so that they show the same picture.

use bsp_geom::Kind;
use glam::{DVec3, Vec3, Vec4};

use crate::{AlphaMode, Camera, Color, Material, Shape, Texture, Vertex};

/// How colour varies across a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Vertex colours, textures and smooth normals are interpolated, in perspective.
    #[default]
    Smooth,
    /// Each shape has its [`flat_color`](crate::Shape::flat_color).
    Flat,
}

/// The brightness of a surface that faces straight away from the light.
pub(crate) const AMBIENT: f32 = 0.3;

/// The unit vector towards the light, which is far off, above and to the left of the camera.
/// It gives the three sides of a box unlike shades, in the default view and in an isometric one.
pub(crate) fn light_direction(camera: &Camera) -> Vec3 {
    let [right, up, forward] = camera.axes();
    (up * 0.6 - right * 0.25 - forward * 0.76).as_vec3()
}

/// The brightness of the visible side of a surface, at the given cosine to the light. The light
/// wraps round, so that shape shows on faces turned from it too.
fn brightness(cosine: f32) -> f32 {
    let exposure = cosine * 0.5 + 0.5;
    exposure * exposure * (1.0 - AMBIENT) + AMBIENT
}

/// The side of a shape that a camera sees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    /// The material's colour on this side.
    pub(crate) color: Color,
    /// A polygon's unit normal on this side.
    pub(crate) normal: Vec3,
    /// The brightness under flat shading.
    pub(crate) brightness: f32,
}

impl Side {
    pub(crate) fn unlit(material: &Material) -> Self {
        Self {
            color: material.color,
            normal: Vec3::ZERO,
            brightness: 1.0,
        }
    }
}

impl Shape<'_> {
    /// A polygon's unit normal, on its front. Zero if the shape has no area.
    pub(crate) fn normal(&self) -> DVec3 {
        let normal = self.area_vector().normalize_or_zero();
        if self.source.mirrored {
            -normal
        } else {
            normal
        }
    }

    /// Twice as long as a polygon's area, on the side from which its corners run anticlockwise.
    pub(crate) fn area_vector(&self) -> DVec3 {
        bsp_geom::area_vector(self.vertices.iter().map(|it| it.position))
    }

    /// Whether `camera` sees the back of a polygon.
    pub(crate) fn faces_away(&self, camera: &Camera) -> bool {
        self.is_back(self.normal(), camera)
    }

    fn is_back(&self, normal: DVec3, camera: &Camera) -> bool {
        normal.dot(camera.sight_to(self.vertices[0].position)) > 0.0
    }

    /// The one colour and opacity of the shape under flat shading, or `None` for the back of a
    /// single-sided polygon. Vertex colours and the texture count by their means.
    pub fn flat_color(&self, camera: &Camera) -> Option<Color> {
        self.side(camera).map(|side| self.flat_color_of(side))
    }

    /// Whether the shape, where it is drawn, wholly hides what is behind it. One with cut-outs or
    /// with any translucent spot does not.
    pub fn is_opaque(&self) -> bool {
        let material = self.material;
        let back = material.back_color.unwrap_or(material.color);
        let alphas = self.vertices.iter().map(|vertex| vertex.color.a);
        let least = material.color.a.min(back.a)
            * alphas.fold(1.0, f32::min)
            * material.texture.as_ref().map_or(1.0, Texture::least_alpha);
        // Interpolating an alpha of 1 across a cut can leave it a rounding error short.
        material.opacity_of(least) >= 1.0 - 1e-5
    }

    pub(crate) fn side(&self, camera: &Camera) -> Option<Side> {
        let material = self.material;
        let mut side = Side::unlit(material);
        if self.kind() == Kind::Polygon {
            let normal = self.normal();
            side.normal = normal.as_vec3();
            if self.is_back(normal, camera) {
                if !material.double_sided {
                    return None;
                }
                side.normal = -side.normal;
                side.color = material.back_color.unwrap_or(material.color);
            }
            if !material.unlit {
                side.brightness = brightness(side.normal.dot(light_direction(camera)));
            }
        }
        Some(side)
    }

    /// Whether it is lit by its vertices' normals.
    pub(crate) fn is_smooth(&self) -> bool {
        self.kind() == Kind::Polygon
            && !self.material.unlit
            && self.vertices.iter().all(|it| it.normal != Vec3::ZERO)
    }

    /// Whether its flat colour is its colour all over.
    pub(crate) fn has_one_color(&self) -> bool {
        let tint = self.vertices[0].color;
        !self.is_smooth()
            && self.material.texture.is_none()
            && self.vertices.iter().all(|vertex| vertex.color == tint)
    }

    /// The colour and opacity at one spot, where a pixel spans `footprint` of the texture. With a
    /// `light`, the spot is lit by its own normal. The raster painter does the same on vector lanes.
    pub(crate) fn color_at(
        &self,
        side: Side,
        spot: &Vertex,
        footprint: [[f32; 2]; 2],
        light: Option<Vec3>,
    ) -> Color {
        let texture = self.material.texture.as_ref();
        let texel = texture.map_or(Color::WHITE, |it| it.sample(spot.uv, footprint));
        let color = (side.color * spot.color * texel).clamped();
        let cosine = light.map(|light| spot.normal.normalize_or_zero().dot(light));
        let lit = color.lit(cosine.map_or(side.brightness, brightness));
        lit.with_alpha(self.material.opacity_of(color.a)).clamped()
    }

    pub(crate) fn flat_color_of(&self, side: Side) -> Color {
        let material = self.material;
        let tints = self.vertices.iter().map(|v| Vec4::from(v.color.to_array()));
        let tint = tints.sum::<Vec4>() / self.vertices.len() as f32;
        let color = side.color * Color::from(tint.to_array());
        let (color, opacity) = match (&material.texture, material.alpha_mode) {
            // A cut-out keeps about the share of the face that its mean alpha says.
            (Some(texture), AlphaMode::Mask { .. }) if !self.is_opaque() => {
                let mean = texture.mean_color();
                (color * mean, material.opacity_of(color.a) * mean.a)
            }
            (texture, _) => {
                let color = color * texture.as_ref().map_or(Color::WHITE, Texture::mean_color);
                (color, material.opacity_of(color.a))
            }
        };
        color.lit(side.brightness).with_alpha(opacity).clamped()
    }
}
