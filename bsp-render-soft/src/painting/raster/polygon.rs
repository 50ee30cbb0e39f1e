//! Turning polygons into convex outlines on the picture, each with a brush.

use bsp_geom::Kind;
use glam::{DVec2, Vec3};

use super::brush::{Brush, Interpolator};
use super::context::Context;
use crate::{ScreenPoint, Vertex};

impl Context<'_> {
    /// Emits what is seen of shape `index` if it is a polygon: itself, or where its colour varies,
    /// the fan of triangles from its first corner. `corners` is scratch space.
    pub(super) fn polygon_parts(
        &self,
        index: usize,
        corners: &mut Vec<ScreenPoint>,
        mut emit: impl FnMut(&[ScreenPoint], &Brush),
    ) {
        let shape = self.drawing.shape(index);
        if shape.kind() != Kind::Polygon || self.options.lines_only {
            return;
        }
        let Some(side) = shape.side(self.viewport.camera()) else {
            return;
        };
        if let Some(brush) = self.solid_brush(index, &shape, side) {
            corners.clear();
            self.viewport.clip_polygon(shape.vertices, corners);
            if !corners.is_empty() {
                emit(corners, &brush);
            }
            return;
        }
        // Smooth normals are turned to the visible side, whichever way the source has them.
        let normals = shape.vertices.iter().map(|vertex| vertex.normal);
        let outwards = normals.sum::<Vec3>().dot(side.normal).signum();
        let center = self.viewport.size() / 2.0;
        for pair in shape.vertices[1..].windows(2) {
            let triangle = [shape.vertices[0], pair[0], pair[1]].map(|vertex| Vertex {
                normal: vertex.normal * outwards,
                ..vertex
            });
            corners.clear();
            self.viewport.clip_polygon(&triangle, corners);
            let Some(near) = corners.first() else {
                continue;
            };
            let lifted = triangle.each_ref().map(|vertex| {
                let point = self.viewport.homogeneous(vertex.position);
                (DVec2::new(point.x, point.y) + center * point.w).extend(point.w)
            });
            let brightness = (!shape.is_smooth()).then_some(side.brightness);
            let gradient = Interpolator::new(
                index,
                lifted,
                triangle.each_ref(),
                near.position,
                side.color,
                brightness,
            );
            emit(corners, &Brush::Varying(gradient));
        }
    }
}
