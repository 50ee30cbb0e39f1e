//! The picture that an exact order must give, found by sorting the shapes at every sample.
//!
//! It shares the painter's projection, colours and sample positions. It shares none of its order,
//! scan conversion or blending.

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec2, DVec4};

use super::bands::{BAND_ROWS, for_each_band};
use super::brush::{Brush, premultiplied};
use super::context::Context;
use super::image::Image;
use super::options::{RasterError, RasterOptions};
use super::scan::SAMPLE_OFFSET;
use super::shade::Shader;
use crate::painting::convex::{Polygon, bounds, doubled_area};
use crate::painting::marks::{DepthPlane, Marks, lead};
use crate::{Camera, Color, Drawing};

/// Polygons closer in depth than this, in pixels at that depth, coincide and go by source.
const COINCIDENT: f64 = 0.002;

/// Paints a drawing whatever its order, by sorting the polygons at each sample by depth.
///
/// It is slow, and is meant for checking: [`paint`](crate::paint) gives the same picture to within
/// 1/255, bar pixels on an edge, just when the order is right. Polygons that coincide go by their
/// [`Source`](crate::Source). A line or point goes over the polygons that do not hide its centre.
/// The debug views that trace outlines are not drawn.
///
/// # Errors
/// If an option is out of range.
pub fn reference_image(
    drawing: &Drawing,
    camera: &Camera,
    options: &RasterOptions,
) -> Result<Image, RasterError> {
    options.validate()?;
    let context = Context::new(drawing, camera, options);
    let marks = Marks::settle_by_depth(drawing, &context.viewport, options.lift);
    let painted_shapes = painted_shapes(&context, &marks);
    let (mut image, width) = (Image::default(), options.width as usize);
    let paint_band = |in_column: &mut Vec<Vec<usize>>, band: usize, pixels: &mut [[u8; 4]]| {
        for (y, row) in (band * BAND_ROWS..).zip(pixels.chunks_mut(width)) {
            for (index, painted) in painted_shapes.iter().enumerate() {
                let [min, max] = painted.bounds;
                if min.y <= (y + 1) as f64 && max.y >= y as f64 {
                    let columns = in_column.iter_mut().take(max.x as usize + 1);
                    columns
                        .skip(min.x as usize)
                        .for_each(|column| column.push(index));
                }
            }
            for (x, pixel) in row.iter_mut().enumerate() {
                let near = in_column[x].drain(..).map(|index| &painted_shapes[index]);
                *pixel = pixel_color(&context, near, [x, y]).to_rgba8();
            }
        }
    };
    let pixels = image.resize(options.width, options.height);
    for_each_band(pixels, options, || vec![Vec::new(); width], paint_band);
    Ok(image)
}

/// What decides a shape's place at a sample.
enum Place {
    Polygon {
        shape: usize,
        plane: DepthPlane,
    },
    /// The polygons in front of the plane, if there is one, go over it.
    Mark(Option<DepthPlane>),
}

enum Area {
    /// Winding from the x axis towards the y axis.
    Polygon(Polygon),
    Disc {
        center: DVec2,
        radius: f64,
    },
}

impl Area {
    fn polygon(mut outline: Polygon) -> Option<Self> {
        let area = doubled_area(outline.iter().copied());
        if area < 0.0 {
            outline.reverse();
        }
        (area != 0.0).then_some(Self::Polygon(outline))
    }

    fn bounds(&self) -> [DVec2; 2] {
        match self {
            Self::Polygon(outline) => bounds(outline.iter().copied()),
            Self::Disc { center, radius } => [center - radius, center + radius],
        }
    }

    /// Whether `point` is inside, or less than `slack` outside along each axis.
    fn contains(&self, point: DVec2, slack: f64) -> bool {
        match self {
            Self::Polygon(outline) => {
                let mut edges = outline.iter().zip(outline.iter().cycle().skip(1));
                edges.all(|(&from, &to)| {
                    let edge = to - from;
                    // With the constant, an edge whose length is mere rounding excludes no point.
                    edge.perp_dot(point - from) >= -slack * edge.abs().element_sum() - 1e-9
                })
            }
            Self::Disc { center, radius } => point.distance(*center) <= radius + 2.0 * slack,
        }
    }
}

struct Painted {
    area: Area,
    bounds: [DVec2; 2],
    brush: Brush,
    place: Place,
}

/// The polygons, then the marks in their order among themselves.
fn painted_shapes(context: &Context<'_>, marks: &Marks) -> Vec<Painted> {
    let mut painted_shapes = Vec::new();
    let mut add = |area: Option<Area>, brush: Brush, place: Place| {
        painted_shapes.extend(area.map(|area| Painted {
            bounds: area.bounds(),
            area,
            brush,
            place,
        }));
    };
    for shape in 0..context.drawing.len() {
        context.polygon_parts(shape, &mut Vec::new(), |corners, brush| {
            let area = Area::polygon(corners.iter().map(|corner| corner.position).collect());
            let plane = DepthPlane::of_polygon(corners);
            add(area, *brush, Place::Polygon { shape, plane });
        });
    }
    let mut outline = Vec::new();
    for mark in marks.iter().filter(|mark| !mark.hidden) {
        context.outline(&mark.form, &mut outline);
        let area = match outline[..] {
            [top, bottom] => Some(Area::Disc {
                center: top.midpoint(bottom),
                radius: (bottom.y - top.y) / 2.0,
            }),
            _ => Area::polygon(Polygon::from_slice(&outline)),
        };
        let place = Place::Mark(marks.divider(mark));
        add(area, context.mark_brush(mark), place);
    }
    painted_shapes
}

fn pixel_color<'a>(
    context: &Context<'_>,
    near: impl Iterator<Item = &'a Painted>,
    pixel: [usize; 2],
) -> Color {
    let corner = DVec2::from(pixel.map(|index| index as f64));
    let painted_shapes: Vec<(&Painted, DVec4)> = near
        .filter(|painted| painted.area.contains(corner + 0.5, 0.5))
        .map(|painted| {
            (
                painted,
                dispatch!(Level::new(), simd => color_at(simd, context, &painted.brush, pixel)),
            )
        })
        .collect();
    let across = context.samples_across();
    let (mut sum, mut stack) = (DVec4::ZERO, Vec::new());
    for sample in 0..across * across {
        let cell = DVec2::new((sample % across) as f64, (sample / across) as f64);
        sort_painted(
            context,
            &painted_shapes,
            corner + (cell + SAMPLE_OFFSET) / across as f64,
            &mut stack,
        );
        let background = widen(premultiplied(context.options.background));
        sum += (stack.iter()).fold(background, |under, hit| {
            hit.color + under * (1.0 - hit.color.w)
        });
    }
    let alpha = sum.w / (across * across) as f64;
    Color::from((sum / sum.w).as_vec4().to_array())
        .with_alpha(alpha as f32)
        .clamped()
}

fn widen(color: [f32; 4]) -> DVec4 {
    color.map(f64::from).into()
}

#[inline(always)]
fn color_at<S: Simd>(simd: S, context: &Context<'_>, brush: &Brush, pixel: [usize; 2]) -> DVec4 {
    let colors = Shader::new(context, brush).colors(simd, pixel);
    widen(colors.map(|channel| channel[0]))
}

/// A shape at a sample.
struct Hit {
    /// The shape and its nearness; `None` for a mark.
    polygon: Option<(usize, f64)>,
    color: DVec4,
}

/// Fills `stack` with the shapes that hold `point`, far to near.
fn sort_painted(
    context: &Context<'_>,
    painted_shapes: &[(&Painted, DVec4)],
    point: DVec2,
    stack: &mut Vec<Hit>,
) {
    let hits = painted_shapes
        .iter()
        .filter(|(painted, _)| painted.area.contains(point, 0.0));
    stack.clear();
    for &(painted, color) in hits {
        let (polygon, place) = match &painted.place {
            Place::Polygon { shape, plane } => {
                let nearness = plane.at(point);
                let source = |shape: usize| context.drawing.shape(shape).source;
                let goes_over = |(other, its_nearness): (usize, f64)| match lead(
                    &context.viewport,
                    its_nearness,
                    nearness,
                ) {
                    lead if lead.abs() <= COINCIDENT => source(other) > source(*shape),
                    lead => lead > 0.0,
                };
                let place = stack
                    .iter()
                    .position(|hit| hit.polygon.is_some_and(goes_over));
                (Some((*shape, nearness)), place)
            }
            Place::Mark(divider) => {
                let covers = |(_, nearness): (usize, f64)| {
                    divider.is_some_and(|divider| nearness > divider.at(point))
                };
                (
                    None,
                    stack.iter().position(|hit| hit.polygon.is_some_and(covers)),
                )
            }
        };
        stack.insert(place.unwrap_or(stack.len()), Hit { polygon, color });
    }
}
