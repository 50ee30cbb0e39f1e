//! The colour of a shape, as a function of position on the page.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use crate::painting::shading::{Side, light_direction};
use crate::{Shape, Vertex, Viewport};

/// Interpolates a shape's attributes in perspective, over the fan from its first corner.
pub(super) struct Shader<'a> {
    shape: Shape<'a>,
    side: Side,
    /// The direction of the light, reversed if the smooth normals are on the unseen side.
    light: Option<Vec3>,
    /// A point near the shape. Measuring from it keeps the digits of a small one.
    origin: DVec2,
    /// Each corner as (x w, y w, w), which needs no clipping behind the eye.
    corners: SmallVec<[(DVec3, Vertex); 4]>,
    /// The sign of the way that they wind.
    winding: f64,
}

impl<'a> Shader<'a> {
    /// That of a polygon, unless the camera sees a back that is not drawn.
    pub(super) fn of_polygon(shape: Shape<'a>, viewport: &Viewport, origin: DVec2) -> Option<Self> {
        let side = shape.side(viewport.camera())?;
        let lift = |vertex: &Vertex| {
            let point = viewport.homogeneous(vertex.position);
            let shift = viewport.size() / 2.0 - origin;
            (
                (DVec2::new(point.x, point.y) + shift * point.w).extend(point.w),
                *vertex,
            )
        };
        let corners: SmallVec<[_; 4]> = shape.vertices.iter().map(lift).collect();
        let fan = corners[1..]
            .windows(2)
            .map(|pair| pair[0].0.cross(pair[1].0));
        let normals = shape.vertices.iter().map(|vertex| vertex.normal);
        let outwards = normals.sum::<Vec3>().dot(side.normal).signum();
        Some(Self {
            shape,
            side,
            light: (shape.is_smooth()).then(|| light_direction(viewport.camera()) * outwards),
            origin,
            winding: fan.sum::<DVec3>().dot(corners[0].0).signum(),
            corners,
        })
    }

    /// Whether the colour can change between points at which it is the same.
    pub(super) fn is_textured(&self) -> bool {
        self.shape.material.texture.is_some()
    }

    /// Red, green, blue and opacity.
    pub(super) fn at(&self, position: DVec2) -> Vec4 {
        let point = (position - self.origin).extend(1.0);
        let (first, spokes) = (&self.corners[0], &self.corners[1..]);
        let is_passed =
            |spoke: &(DVec3, Vertex)| first.0.cross(spoke.0).dot(point) * self.winding > 0.0;
        let number = spokes[1..spokes.len() - 1].partition_point(is_passed);
        let [a, b, c] = [first, &spokes[number], &spokes[number + 1]];
        let planes = [b.0.cross(c.0), c.0.cross(a.0), a.0.cross(b.0)];
        let vertex = |point: DVec3| {
            let weights = planes.map(|plane| plane.dot(point));
            let sum: f64 = weights.iter().sum();
            // A triangle of the fan has no area where three corners are in line.
            let share = |k: usize| {
                Some(weights[k] / sum)
                    .filter(|it| it.is_finite())
                    .unwrap_or(0.0)
            };
            a.1.mixed([(&b.1, share(1)), (&c.1, share(2))])
        };
        let here = vertex(point);
        let footprint = match self.is_textured() {
            true => [DVec3::X, DVec3::Y]
                .map(|step| {
                    (Vec2::from(vertex(point + step / 64.0).uv) - Vec2::from(here.uv)) * 64.0
                })
                .map(Into::into),
            false => [[0.0; 2]; 2],
        };
        let color = self.shape.color_at(self.side, &here, footprint, self.light);
        color.to_array().into()
    }
}
