//! Projects a drawing's segments and points.

use glam::{DVec2, DVec3};

use super::mark::{Form, Mark};
use super::nodes::Nodes;
use super::options::MarkOptions;
use crate::painting::depth::{one_pixel, raised};
use crate::painting::picture::Picture;
use crate::painting::shading::Side;
use crate::{PointStyle, ScreenPoint, Shading, Shape};

/// How far past the picture a polyline is measured, in pixels.
const MEASURED_MARGIN: f64 = 1e6;

/// The places in the drawing of the shapes that have so many vertices, in input order.
fn with_vertices(count: usize, picture: &Picture<'_>) -> Vec<u32> {
    let shape = |index: u32| picture.drawing.shape(index as usize);
    let all = 0..picture.drawing.len() as u32;
    let mut found = Vec::from_iter(all.filter(|&index| shape(index).vertices.len() == count));
    found.sort_by_key(|&index| shape(index).source);
    found
}

/// The points in view, from far to near.
pub(super) fn points(picture: &Picture<'_>, options: &MarkOptions) -> Vec<Mark> {
    let all = with_vertices(1, picture).into_iter();
    let points = all.filter_map(|index| point(index, picture, options));
    let mut points = Vec::from_iter(points.filter(|point| is_drawn(point, picture)));
    points.sort_by_cached_key(|point| ordered_bits(point.ends[0].z));
    points
}

/// Appends the segments in view, in input order.
pub(super) fn append_lines(
    picture: &Picture<'_>,
    options: &MarkOptions,
    nodes: &Nodes<'_>,
    marks: &mut Vec<Mark>,
) {
    let shape = |index: u32| picture.drawing.shape(index as usize);
    let mut segments = with_vertices(2, picture);
    marks.reserve(segments.len());
    // A tree may have cut a segment, and listed its fragments in any order.
    let by_source = segments.chunk_by_mut(|&a, &b| shape(a).source == shape(b).source);
    for fragments in by_source.filter(|it| it.len() > 1) {
        let [origin, end] = ends(&shape(fragments[0]));
        let progress = |index: u32| (ends(&shape(index))[0] - origin).dot(end - origin);
        fragments.sort_by(|&a, &b| progress(a).total_cmp(&progress(b)));
    }

    // A segment continues a polyline if it has its material, and starts where the last one ends.
    let (mut polyline, mut start, mut last_end) = (0, 0.0, None);
    let mut merged = Merged::default();
    for index in segments {
        let (segment, viewport) = (shape(index), picture.viewport);
        let [from, to] =
            ends(&segment).map(|end| Some((segment.source.object, segment.material_id, end)));
        if std::mem::replace(&mut last_end, to) != from {
            (polyline, start) = (index, 0.0);
        }
        let Some(whole) = viewport.clip_segment(ends(&segment), MEASURED_MARGIN) else {
            continue;
        };
        let [from, to] = whole.map(|end| end.position);
        let before = start;
        start += from.distance(to);
        let width = segment.material.line_width;
        let seen = match from.min(to).cmpge(DVec2::ZERO).all()
            && from.max(to).cmple(viewport.size()).all()
        {
            true => Some(whole),
            false => viewport.clip_segment(ends(&segment), width),
        };
        let Some(seen) = seen else {
            continue;
        };
        let ends = seen.map(|end| lifted(end, lift(&segment, options), picture));

        if let Some(last) = marks.last_mut()
            && (last.form, last.polyline, last.shape + last.count) == (Form::Line, polyline, index)
            && !last.varies
            && (segment.vertices.iter()).all(|end| end.color == shape(last.shape).vertices[0].color)
            && nodes.at(ends[0]).is_none()
            && merged.extend(last, ends, picture.slack)
        {
            continue;
        }
        let scale = DVec3::ONE.with_z(one_pixel(viewport, ends[0].z).recip());
        merged = Merged {
            scale,
            length: ((ends[1] - ends[0]) * scale).length(),
        };
        let line = Mark {
            polyline,
            start: before + from.distance(seen[0].position),
            ..painted(index, Form::Line, ends, width, picture, options)
        };
        marks.extend(is_drawn(&line, picture).then_some(line));
    }
}

/// The fine segments of a curve that one mark stands for, since together they are straight.
#[derive(Default)]
struct Merged {
    /// Turns a step in x, y and nearness into pixels.
    scale: DVec3,
    length: f64,
}

impl Merged {
    /// Takes the next segment into `mark`, if all stay within `slack` of it. A path of length `l` between
    /// ends that are `c` apart stays within `√(l² - c²) / 2` of the line between them.
    fn extend(&mut self, mark: &mut Mark, [from, to]: [DVec3; 2], slack: f64) -> bool {
        let [step, chord] = [from, mark.ends[0]].map(|start| ((to - start) * self.scale).length());
        let length = self.length + step;
        let fits = mark.ends[1] == from && length * length - chord * chord <= 4.0 * slack * slack;
        if fits {
            (self.length, mark.ends[1], mark.count) = (length, to, mark.count + 1);
        }
        fits
    }
}

fn ends(segment: &Shape<'_>) -> [DVec3; 2] {
    [0, 1].map(|end| segment.vertices[end].position)
}

fn lift(shape: &Shape<'_>, options: &MarkOptions) -> f64 {
    options.lift + shape.material.lift.max(0.0)
}

fn lifted(point: ScreenPoint, pixels: f64, picture: &Picture<'_>) -> DVec3 {
    (point.position).extend(raised(picture.viewport, point.nearness, pixels))
}

/// An integer that rises with `value`.
fn ordered_bits(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits().cast_signed();
    bits ^ ((bits >> 63) & i64::MAX)
}

/// A mark in the colour of the shape at `index`.
fn painted(
    index: u32,
    form: Form,
    ends: [DVec3; 2],
    width: f64,
    picture: &Picture<'_>,
    options: &MarkOptions,
) -> Mark {
    let shape = picture.drawing.shape(index as usize);
    let color = shape.flat_color_of(Side::unlit(shape.material));
    Mark {
        varies: options.shading == Shading::Smooth && !shape.has_one_color(),
        ..Mark::line(index, form, ends, width, color)
    }
}

fn point(index: u32, picture: &Picture<'_>, options: &MarkOptions) -> Option<Mark> {
    let shape = picture.drawing.shape(index as usize);
    let center = picture.viewport.project(shape.vertices[0].position)?;
    let unit = picture.viewport.pixels_per_unit(center.nearness);
    let (form, size, lift) = match shape.material.point_style {
        // A marker stands for a ball, whose front is nearer than its centre.
        PointStyle::Marker { diameter } => (
            Form::Marker,
            DVec2::splat(diameter),
            lift(&shape, options) + diameter / 2.0,
        ),
        PointStyle::Disc { diameter } => (Form::Disc, DVec2::splat(diameter * unit), 0.0),
        PointStyle::Billboard { width, height } => {
            (Form::Billboard, DVec2::new(width, height) * unit, 0.0)
        }
    };
    let mut point = Mark {
        half: size / 2.0,
        round: [form != Form::Billboard; 2],
        polyline: index,
        ..painted(
            index,
            form,
            [lifted(center, lift, picture); 2],
            0.0,
            picture,
            options,
        )
    };
    if point.varies && form == Form::Marker {
        (point.color, point.varies) = (point.color_at(center.position, picture), false);
    }
    Some(point)
}

/// Whether a mark has a size and a colour, and reaches into the picture.
fn is_drawn(mark: &Mark, picture: &Picture<'_>) -> bool {
    let [from, to] = mark.positions();
    (mark.color.a > 0.0 || mark.varies)
        && mark.ends.iter().all(|end| end.is_finite())
        && mark.half.is_finite()
        && mark.half.cmpgt(DVec2::ZERO).all()
        && (from.max(to) + mark.half).cmpgt(DVec2::ZERO).all()
        && (from.min(to) - mark.half)
            .cmplt(picture.viewport.size())
            .all()
}
