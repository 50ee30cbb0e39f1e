//! Turning marks into convex outlines on the picture, each with a brush.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec4};

use super::brush::{Brush, Interpolator};
use super::context::Context;
use crate::painting::convex::{Polygon, bounds, rectangle, split};
use crate::painting::marks::{Form, Mark};
use crate::painting::shading::Side;
use crate::{PointStyle, ScreenPoint, Shape, Vertex};

/// How far a polygon that stands for a circle may stray from it, in pixels.
const ROUNDNESS: f64 = 0.02;

impl Context<'_> {
    pub(super) fn mark_brush(&self, mark: &Mark) -> Brush {
        let shape = self.drawing.shape(mark.shape);
        let side = Side::unlit(shape.material);
        if let Some(brush) = self.solid_brush(mark.shape, &shape, side, false) {
            return brush;
        }
        let first = shape.vertices[0];
        let picture = |center: ScreenPoint, half: DVec2| {
            let whole_texture = !matches!(shape.material.point_style, PointStyle::Marker { .. });
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|uv: [f32; 2]| {
                let offset = DVec2::from(uv.map(f64::from)) * 2.0 - 1.0;
                let uv = if whole_texture { uv } else { first.uv };
                (
                    (center.position + offset * half).extend(1.0),
                    Vertex { uv, ..first },
                )
            })
        };
        let corners = match mark.form {
            Form::Disc { center, radius } => picture(center, DVec2::splat(radius)),
            Form::Rectangle { center, half } => picture(center, half),
            Form::Stroke { ends, .. } if ends[0].position == ends[1].position => {
                return Brush::solid(shape.flat_color_of(side));
            }
            Form::Stroke {
                ends: [from, to], ..
            } => {
                let beside = from.position + (to.position - from.position).perp();
                [(from, from.position), (to, to.position), (from, beside)].map(|(end, position)| {
                    let w = self.viewport.pixels_per_unit(end.nearness).recip();
                    (
                        position.extend(1.0) * w,
                        self.vertex_on_segment(&shape, end),
                    )
                })
            }
        };
        let lifted: [DVec3; 3] = corners.map(|(corner, _)| corner);
        let vertices = corners.each_ref().map(|(_, vertex)| vertex);
        let near = mark.form.center_line()[0].position;
        Brush::Varying(Interpolator::new(
            mark.shape,
            lifted,
            vertices,
            near,
            side.color,
            Some(1.0),
        ))
    }

    /// The colour and texture coordinates where a stretch of a segment ends.
    fn vertex_on_segment(&self, segment: &Shape<'_>, end: ScreenPoint) -> Vertex {
        let (from, to) = (segment.vertices[0], segment.vertices[1]);
        let position = self.viewport.unproject(end.position, end.nearness);
        let step = to.position - from.position;
        let share = ((position - from.position).dot(step) / step.length_squared()) as f32;
        let [start, finish] = [from, to].map(|vertex| Vec4::from(vertex.color.to_array()));
        Vertex {
            color: (start + (finish - start) * share).to_array().into(),
            uv: [0, 1].map(|axis| from.uv[axis] + (to.uv[axis] - from.uv[axis]) * share),
            ..Vertex::new(position)
        }
    }

    /// Replaces `outline` with the corners of the part of a form that is on the picture, or with a
    /// disc's top and bottom.
    pub(super) fn outline(&self, form: &Form, outline: &mut Vec<DVec2>) {
        let size = self.viewport.size();
        outline.clear();
        match *form {
            Form::Disc { center, radius } if radius < size.max_element() => {
                return outline.extend([-radius, radius].map(|dy| center.position + DVec2::Y * dy));
            }
            Form::Disc { center, radius } => {
                push_arc(outline, center.position, DVec2::X * radius, TAU);
                outline.pop();
            }
            Form::Rectangle { center, half } => {
                outline.extend(rectangle(center.position - half, center.position + half));
            }
            Form::Stroke { ends, width, round } => {
                let along = (ends[1].position - ends[0].position).normalize_or(DVec2::X);
                for ((end, round), sign) in ends.into_iter().zip(round).zip([0.5, -0.5]) {
                    let spoke = along.perp() * width * sign;
                    if round {
                        push_arc(outline, end.position, spoke, PI);
                    } else {
                        outline.extend([end.position + spoke, end.position - spoke]);
                    }
                }
            }
        }
        let [min, max] = bounds(outline.iter().copied());
        if min.cmplt(DVec2::ZERO).any() || max.cmpgt(size).any() {
            let sides = [
                (DVec2::ZERO, DVec2::X),
                (DVec2::ZERO, DVec2::Y),
                (size, DVec2::NEG_X),
                (size, DVec2::NEG_Y),
            ];
            let mut kept = Polygon::from_slice(outline);
            for (origin, inward) in sides {
                [kept, _] = split(&kept, |corner| inward.dot(corner - origin));
            }
            outline.clear();
            outline.extend(kept);
        }
    }
}

/// Appends the corners of an arc that turns `spoke` through `angle`, both ends included.
fn push_arc(outline: &mut Vec<DVec2>, center: DVec2, mut spoke: DVec2, angle: f64) {
    let steps = (angle * (spoke.length() / (8.0 * ROUNDNESS)).sqrt()).clamp(4.0, 255.0) as u32 + 1;
    let turn = DVec2::from_angle(angle / f64::from(steps));
    for _ in 0..=steps {
        outline.push(center + spoke);
        spoke = turn.rotate(spoke);
    }
}
