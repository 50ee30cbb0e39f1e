//! The colours and tracings of the debug views.

use std::f64::consts::TAU;
use std::hash::{DefaultHasher, Hash, Hasher};

use bsp_geom::{Kind, Sphere};
use glam::{DVec2, DVec3};

use super::DebugView;
use super::parts::Context;
use crate::convex::{Outline, SHORTEST_EDGE, doubled_area, split};
use crate::marks::Form;
use crate::{Camera, Color, Projection};

const CUT_COLOR: Color = Color::rgb(0.9, 0.0, 0.1);
const CONTAINER_COLOR: Color = Color::rgb(0.9, 0.1, 0.8);
/// In pixels.
const TRACE_WIDTH: f64 = 1.2;
const CIRCLE_STEPS: u32 = 64;

/// The colour that replaces the material's on shape `index`, in a view that does so.
pub(super) fn false_color(context: &Context<'_>, index: usize) -> Option<Color> {
    match context.options.debug_view? {
        DebugView::Fragments => {
            let (shape, mut hasher) = (context.drawing.shape(index), DefaultHasher::new());
            shape.source.hash(&mut hasher);
            // Rounded distances between corners tell fragments apart, and survive a rigid motion.
            let from_first = |to: DVec3| to.distance(shape.vertices[0].position) as f32;
            for vertex in shape.vertices {
                (from_first(vertex.position).to_bits() >> 16).hash(&mut hasher);
            }
            Some(rainbow(f32::from(hasher.finish() as u16) / 65536.0))
        }
        DebugView::Order => {
            let progress = index as f32 / (context.drawing.len() - 1).max(1) as f32;
            Some(rainbow((1.0 - progress) * 2.0 / 3.0))
        }
        DebugView::Cuts | DebugView::Containers => None,
    }
}

/// Red at 0, green at a third, blue at two thirds.
fn rainbow(hue: f32) -> Color {
    let [r, g, b] = [0.0, 4.0, 2.0].map(|phase: f32| {
        let level = ((hue * 6.0 + phase) % 6.0 - 3.0).abs() - 1.0;
        0.2 + 0.8 * level.clamp(0.0, 1.0)
    });
    Color::rgb(r, g, b)
}

/// Traces the inner half of each cut edge of shape `index`, which no neighbour can paint over.
pub(super) fn trace_cuts(
    context: &Context<'_>,
    index: usize,
    trace: &mut impl FnMut(&[DVec2], Color),
) {
    let shape = context.drawing.shape(index);
    if shape.kind() != Kind::Polygon || shape.side(context.viewport.camera()).is_none() {
        return;
    }
    let mut corners = Vec::new();
    context.viewport.clip_polygon(shape.vertices, &mut corners);
    let outline: Outline = corners.iter().map(|corner| corner.position).collect();
    let winding = doubled_area(outline.iter().copied()).signum();
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let edge = to.position - from.position;
        if !from.original_edge && edge.length() > SHORTEST_EDGE {
            let inward = edge.perp().normalize() * winding;
            let [rim, _] = split(&outline, |at| {
                TRACE_WIDTH / 2.0 - inward.dot(at - from.position)
            });
            trace(&rim, CUT_COLOR);
        }
    }
}

pub(super) fn trace_containers(context: &Context<'_>, trace: &mut impl FnMut(&[DVec2], Color)) {
    let camera = context.viewport.camera();
    for circle in
        (context.drawing.containers().iter()).filter_map(|sphere| silhouette(sphere, camera))
    {
        for step in 0..CIRCLE_STEPS {
            let ends = [step, step + 1]
                .map(|step| circle(TAU * f64::from(step) / f64::from(CIRCLE_STEPS)));
            let stroke = context
                .viewport
                .clip_segment(ends, TRACE_WIDTH)
                .map(|ends| Form::Stroke {
                    ends,
                    width: TRACE_WIDTH,
                    round: [true; 2],
                });
            if let Some(outline) = stroke.and_then(|stroke| context.outline(&stroke)) {
                trace(&outline, CONTAINER_COLOR);
            }
        }
    }
}

/// The circle along which rays touch `sphere`, as a function of angle. `None` from inside.
fn silhouette(sphere: &Sphere, camera: &Camera) -> Option<impl Fn(f64) -> DVec3 + use<>> {
    let sight = camera.sight_to(sphere.center);
    let sine = match camera.projection() {
        Projection::Perspective { .. } => sphere.radius / sight.length(),
        Projection::Orthographic { .. } => 0.0,
    };
    let (u, v) = sight
        .try_normalize()
        .filter(|_| sine < 1.0)?
        .any_orthonormal_pair();
    let centre = sphere.center - sight * sine * sine;
    let radius = sphere.radius * (1.0 - sine * sine).sqrt();
    Some(move |angle: f64| centre + (u * angle.cos() + v * angle.sin()) * radius)
}
