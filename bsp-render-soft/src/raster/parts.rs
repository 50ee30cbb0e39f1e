//! Turning shapes into convex outlines on the picture, each with a brush.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use bsp_geom::Kind;
use glam::{DVec2, DVec3, Vec3, Vec4};

use super::brush::{Brush, Gradient};
use super::canvas::SAMPLES_ACROSS;
use super::{RasterOptions, Shading, debug};
use crate::convex::{Outline, bounds, carve};
use crate::marks::{Form, Mark, Marks};
use crate::shading::{Side, light_direction};
use crate::{Camera, Drawing, PointStyle, ScreenPoint, Shape, Vertex, Viewport};

/// How far a polygon that stands for a circle may stray from it, in pixels.
const ROUNDNESS: f64 = 0.02;

/// Everything that a picture is painted from.
#[derive(Debug)]
pub(super) struct Context<'a> {
    pub(super) drawing: &'a Drawing,
    pub(super) options: &'a RasterOptions,
    pub(super) viewport: Viewport,
    pub(super) light: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Figure<'a> {
    Polygon(&'a [DVec2]),
    Disc { centre: DVec2, radius: f64 },
}

/// The part of a mark that is painted just before the shape whose index is `slot`.
#[derive(Debug)]
pub(super) struct MarkPart {
    pub(super) slot: usize,
    pub(super) mark: usize,
    /// Empty for a whole disc.
    outline: Range<usize>,
}

/// The marks, each carved so that every part goes just before the first polygon that covers it.
/// No one slot need suit a whole mark: a cover of its left may precede what lies under its right.
#[derive(Debug)]
pub(super) struct MarkParts {
    pub(super) marks: Marks,
    parts: Vec<MarkPart>,
    corners: Vec<DVec2>,
}

impl MarkParts {
    /// The parts from `slot` on, in the order of painting.
    pub(super) fn starting_at(&self, slot: usize) -> &[MarkPart] {
        &self.parts[self.parts.partition_point(|part| part.slot < slot)..]
    }

    pub(super) fn figure(&self, part: &MarkPart) -> Figure<'_> {
        match self.marks[part.mark].form {
            Form::Disc { centre, radius } if part.outline.is_empty() => Figure::Disc {
                centre: centre.position,
                radius,
            },
            _ => Figure::Polygon(&self.corners[part.outline.clone()]),
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(drawing: &'a Drawing, camera: &Camera, options: &'a RasterOptions) -> Self {
        Self {
            drawing,
            options,
            viewport: camera.viewport(options.width, options.height),
            light: light_direction(camera),
        }
    }

    pub(super) fn samples_across(&self) -> usize {
        if self.options.antialias {
            SAMPLES_ACROSS
        } else {
            1
        }
    }

    /// Emits what is seen of shape `index` if it is a polygon: itself, or where its colour varies,
    /// the fan of triangles from its first corner. `corners` is scratch space.
    pub(super) fn polygon_parts(
        &self,
        index: usize,
        corners: &mut Vec<ScreenPoint>,
        mut emit: impl FnMut(&[ScreenPoint], &Brush),
    ) {
        let shape = self.drawing.shape(index);
        if shape.kind() != Kind::Polygon {
            return;
        }
        let Some(side) = shape.side(self.viewport.camera()) else {
            return;
        };
        let smooth = !shape.material.unlit && shape.vertices.iter().all(|v| v.normal != Vec3::ZERO);
        if let Some(brush) = self.solid_brush(index, &shape, side, smooth) {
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
        let centre = self.viewport.size() / 2.0;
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
                (DVec2::new(point.x, point.y) + centre * point.w).extend(point.w)
            });
            let brightness = (!smooth).then_some(side.brightness);
            let gradient = Gradient::new(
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

    /// The shape's brush, if it has one colour all over.
    fn solid_brush(
        &self,
        index: usize,
        shape: &Shape<'_>,
        side: Side,
        smooth: bool,
    ) -> Option<Brush> {
        if let Some(color) = debug::false_color(self, index) {
            let opacity = shape.flat_color_of(side).a;
            return Some(Brush::solid(color.lit(side.brightness).with_alpha(opacity)));
        }
        let tint = shape.vertices[0].color;
        let uniform = !smooth
            && shape.material.texture.is_none()
            && shape.vertices.iter().all(|vertex| vertex.color == tint);
        (uniform || self.options.shading == Shading::Flat)
            .then(|| Brush::solid(shape.flat_color_of(side)))
    }

    pub(super) fn mark_brush(&self, mark: &Mark) -> Brush {
        let shape = self.drawing.shape(mark.shape);
        let side = Side::unlit(shape.material);
        if let Some(brush) = self.solid_brush(mark.shape, &shape, side, false) {
            return brush;
        }
        let first = shape.vertices[0];
        let picture = |centre: ScreenPoint, half: DVec2| {
            let whole_texture = !matches!(shape.material.point_style, PointStyle::Marker { .. });
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|uv: [f32; 2]| {
                let offset = DVec2::from(uv.map(f64::from)) * 2.0 - 1.0;
                let uv = if whole_texture { uv } else { first.uv };
                (
                    (centre.position + offset * half).extend(1.0),
                    Vertex { uv, ..first },
                )
            })
        };
        let corners = match mark.form {
            Form::Disc { centre, radius } => picture(centre, DVec2::splat(radius)),
            Form::Rectangle { centre, half } => picture(centre, half),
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
        let near = mark.form.centre_line()[0].position;
        Brush::Varying(Gradient::new(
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

    /// The part of a mark's figure that is on the picture.
    pub(super) fn outline(&self, form: &Form) -> Option<Outline> {
        let mut outline = Outline::new();
        match *form {
            Form::Disc { centre, radius } => {
                push_arc(&mut outline, centre.position, DVec2::X * radius, TAU);
                outline.pop();
            }
            Form::Rectangle { centre, half } => {
                outline.extend(rectangle(centre.position - half, centre.position + half));
            }
            Form::Stroke { ends, width, round } => {
                let along = (ends[1].position - ends[0].position).normalize_or(DVec2::X);
                for ((end, round), sign) in ends.into_iter().zip(round).zip([0.5, -0.5]) {
                    let spoke = along.perp() * width * sign;
                    if round {
                        push_arc(&mut outline, end.position, spoke, PI);
                    } else {
                        outline.extend([end.position + spoke, end.position - spoke]);
                    }
                }
            }
        }
        let (size, [min, max]) = (self.viewport.size(), bounds(outline.iter().copied()));
        if min.cmpge(DVec2::ZERO).all() && max.cmple(size).all() {
            return Some(outline);
        }
        carve(&outline, &rectangle(DVec2::ZERO, size), &mut Vec::new())
    }

    /// Whether a mark is painted as a true disc, which needs no outline.
    pub(super) fn is_plain_disc(&self, marks: &Marks, mark: &Mark) -> bool {
        let small = self.viewport.size().max_element();
        matches!(mark.form, Form::Disc { radius, .. } if radius < small)
            && marks.covers(mark).is_empty()
    }

    pub(super) fn mark_parts(&self) -> MarkParts {
        let marks = Marks::settle(self.drawing, &self.viewport);
        let (mut parts, mut corners) = (Vec::new(), Vec::new());
        let (mut left, mut still_left, mut projected) = (Vec::new(), Vec::new(), Vec::new());
        let last_slot = self.drawing.len();
        for (index, mark) in marks.iter().enumerate().filter(|(_, mark)| !mark.hidden) {
            let mut emit = |slot: usize, outline: &[DVec2]| {
                corners.extend_from_slice(outline);
                parts.push(MarkPart {
                    slot,
                    mark: index,
                    outline: corners.len() - outline.len()..corners.len(),
                });
            };
            if self.is_plain_disc(&marks, mark) {
                emit(last_slot, &[]);
                continue;
            }
            left.extend(self.outline(&mark.form));
            for slot in marks.covers(mark).iter().map(|&cover| cover as usize) {
                if left.is_empty() {
                    break;
                }
                projected.clear();
                self.viewport
                    .clip_polygon(self.drawing.shape(slot).vertices, &mut projected);
                let window: Outline = projected.iter().map(|corner| corner.position).collect();
                let [min, max] = bounds(window.iter().copied());
                for outline in left.drain(..) {
                    let [low, high] = bounds(outline.iter().copied());
                    let near = low.cmplt(max).all() && min.cmplt(high).all();
                    match near
                        .then(|| carve(&outline, &window, &mut still_left))
                        .flatten()
                    {
                        Some(covered) => emit(slot, &covered),
                        None => still_left.push(outline),
                    }
                }
                std::mem::swap(&mut left, &mut still_left);
            }
            left.drain(..).for_each(|outline| emit(last_slot, &outline));
        }
        parts.sort_by_key(|part| part.slot);
        MarkParts {
            marks,
            parts,
            corners,
        }
    }
}

fn rectangle(min: DVec2, max: DVec2) -> [DVec2; 4] {
    [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)]
}

/// Appends the corners of an arc that turns `spoke` through `angle`, both ends included.
fn push_arc(outline: &mut Outline, centre: DVec2, mut spoke: DVec2, angle: f64) {
    let steps = (angle * (spoke.length() / (8.0 * ROUNDNESS)).sqrt()).clamp(4.0, 255.0) as u32 + 1;
    let turn = DVec2::from_angle(angle / f64::from(steps));
    for _ in 0..=steps {
        outline.push(centre + spoke);
        spoke = turn.rotate(spoke);
    }
}
