//! The picture that an exact order must give, found by sorting the shapes at every sample.
//!
//! It shares the painter's projection, colours and sample positions, and which stretches of lines
//! opaque faces hide. It shares none of its order, scan conversion or blending.

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec2, DVec4};

use super::bands::{BAND_ROWS, for_each_band};
use super::brush::{Brush, premultiplied};
use super::context::Context;
use super::image::Image;
use super::marks::{self, blended_as_one};
use super::options::{RasterError, RasterOptions};
use super::scan::SAMPLE_OFFSET;
use super::shade::Shader;
use crate::painting::convex::{Polygon, area, bounds, sides};
use crate::painting::depth::{DepthPlane, lead};
use crate::painting::marks::{Footprint, Mark, Marks};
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
    let viewport = camera.viewport(options.width, options.height);
    let context = Context::new(drawing, &viewport, options);
    let marks = marks::of_picture(&context);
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
                *pixel = pixel_color(&context, &marks, near, [x, y]).to_rgba8();
            }
        }
    };
    let pixels = image.resize(options.width, options.height);
    for_each_band(pixels, options, || vec![Vec::new(); width], paint_band);
    Ok(image)
}

/// A shape on the picture.
struct Painted<'a> {
    bounds: [DVec2; 2],
    figure: Figure<'a>,
}

enum Figure<'a> {
    Polygon {
        shape: usize,
        /// Winding from the x axis towards the y axis.
        outline: Polygon,
        plane: DepthPlane,
        brush: Box<Brush>,
    },
    Mark(&'a Mark, Footprint),
}

/// Whether `point` is inside `outline`, or less than `slack` outside along each axis.
fn contains(outline: &[DVec2], point: DVec2, slack: f64) -> bool {
    sides(outline).all(|[from, to]| {
        // With the constant, an edge whose length is mere rounding excludes no point.
        (to - from).perp_dot(point - from) >= -slack * (to - from).abs().element_sum() - 1e-9
    })
}

/// The polygons, then the marks.
fn painted_shapes<'a>(context: &Context<'_>, marks: &'a Marks) -> Vec<Painted<'a>> {
    let mut painted_shapes = Vec::new();
    for shape in 0..context.drawing.len() {
        context.polygon_parts(shape, &mut Vec::new(), |corners, brush| {
            let mut outline: Polygon = corners.iter().map(|corner| corner.position).collect();
            if area(&outline) < 0.0 {
                outline.reverse();
            }
            painted_shapes.extend((area(&outline) > 0.0).then(|| Painted {
                bounds: bounds(outline.iter().copied()),
                figure: Figure::Polygon {
                    shape,
                    outline,
                    plane: DepthPlane::of_polygon(corners),
                    brush: Box::new(*brush),
                },
            }));
        });
    }
    painted_shapes.extend(marks.list.iter().enumerate().map(|(index, mark)| {
        let footprint = Footprint::of(&marks.list, index);
        Painted {
            bounds: footprint.bounds(),
            figure: Figure::Mark(mark, footprint),
        }
    }));
    painted_shapes
}

/// A shape in one pixel.
#[derive(Clone, Copy)]
struct Hit<'a> {
    figure: &'a Figure<'a>,
    /// Premultiplied.
    color: DVec4,
    nearness: f64,
    /// The polygons in front of this go over a mark.
    divider: Option<DepthPlane>,
}

fn pixel_color<'a>(
    context: &Context<'_>,
    marks: &Marks,
    near: impl Iterator<Item = &'a Painted<'a>>,
    pixel: [usize; 2],
) -> Color {
    let corner = DVec2::from(pixel.map(|index| index as f64));
    let (mut polygons, mut by_depth) = (Vec::new(), Vec::<Hit<'_>>::new());
    for Painted { figure, .. } in near {
        match figure {
            Figure::Polygon { outline, .. } if !contains(outline, corner + 0.5, 0.5) => {}
            Figure::Polygon { brush, .. } => polygons.push(Hit {
                figure,
                color: dispatch!(Level::new(), simd => color_at(simd, context, brush, pixel)),
                nearness: 0.0,
                divider: None,
            }),
            Figure::Mark(_, footprint)
                if footprint.local(corner + 0.5).y.abs() > footprint.reach + 1.0 => {}
            Figure::Mark(mark, footprint) => {
                let (share, picture) = (footprint.closest(corner + 0.5), &context.picture);
                let color = if mark.varies {
                    mark.color_at(corner + 0.5, picture)
                } else {
                    mark.color
                };
                let is_covered = mark.level > 0 && !mark.is_hidden();
                let hit = Hit {
                    figure,
                    color: widen(premultiplied(color)),
                    nearness: mark.at(share).z,
                    divider: is_covered
                        .then(|| marks.occluders.divider_by_depth(mark, share, picture))
                        .flatten(),
                };
                // It goes over the earlier marks that it touches.
                let is_over = |other: &Hit<'_>| {
                    lead(context.viewport, other.nearness, hit.nearness) > 1.0
                        && !matches!(other.figure, Figure::Mark(other, _) if mark.meets(other, context.viewport))
                };
                by_depth.insert(
                    by_depth.iter().position(is_over).unwrap_or(by_depth.len()),
                    hit,
                );
            }
        }
    }
    let across = context.samples_across();
    let (mut sum, mut stack) = (DVec4::ZERO, Vec::new());
    for sample in 0..across * across {
        let cell = DVec2::new((sample % across) as f64, (sample / across) as f64);
        let point = corner + (cell + SAMPLE_OFFSET) / across as f64;
        stack.clear();
        (polygons.iter().chain(&by_depth)).for_each(|hit| insert(context, *hit, point, &mut stack));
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

/// Puts a shape that holds `point` into `stack`, which runs from far to near. Marks come after the
/// polygons, and from far to near.
fn insert<'a>(context: &Context<'_>, mut hit: Hit<'a>, point: DVec2, stack: &mut Vec<Hit<'a>>) {
    let source = |hit: &Hit<'_>| match hit.figure {
        Figure::Polygon { shape, .. } => Some(context.drawing.shape(*shape).source),
        Figure::Mark(..) => None,
    };
    match hit.figure {
        Figure::Polygon { outline, plane, .. } if contains(outline, point, 0.0) => {
            hit.nearness = plane.at(point);
            let goes_over =
                |other: &Hit<'_>| match lead(context.viewport, other.nearness, hit.nearness) {
                    lead if lead.abs() <= COINCIDENT => source(other) > source(&hit),
                    lead => lead > 0.0,
                };
            stack.insert(stack.iter().position(goes_over).unwrap_or(stack.len()), hit);
        }
        Figure::Mark(mark, footprint) if footprint.holds(point) => {
            let covers = |other: &Hit<'_>| {
                source(other).is_some()
                    && hit.divider.is_some_and(|it| other.nearness > it.at(point))
            };
            let hides = |other: &Hit<'_>| source(other).is_none() || other.color.w > 0.9999;
            let place = match mark.is_hidden() {
                true => stack.iter().rposition(hides).map_or(0, |it| it + 1),
                false => stack.iter().position(covers).unwrap_or(stack.len()),
            };
            let mut in_its_layer = (0..place)
                .rev()
                .take_while(|&it| source(&stack[it]).is_none());
            let twin = in_its_layer.find(|&it| match stack[it].figure {
                Figure::Mark(other, _) => blended_as_one(mark, other),
                Figure::Polygon { .. } => false,
            });
            stack.insert(place, hit);
            if let Some(twin) = twin {
                stack.remove(twin);
            }
        }
        _ => {}
    }
}
