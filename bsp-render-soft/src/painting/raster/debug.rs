//! The tracings of the debug views.

use std::f64::consts::TAU;

use bsp_geom::{Kind, Sphere};
use glam::{DVec2, DVec3};

use super::context::Context;
use crate::painting::convex::{Polygon, SHORTEST_EDGE, around, doubled_area, split};
use crate::{Camera, Color, Projection, ScreenPoint};

const CUT_COLOR: Color = Color::rgb(0.9, 0.0, 0.1);
const CONTAINER_COLOR: Color = Color::rgb(0.9, 0.1, 0.8);
/// In pixels.
const TRACE_WIDTH: f64 = 1.2;
const CIRCLE_STEPS: u32 = 64;

/// Traces the inner half of each cut edge of shape `index`, which no neighbour can paint over.
pub(super) fn trace_cuts(
    context: &Context<'_>,
    index: usize,
    mut trace: impl FnMut(&[DVec2], Color, &[ScreenPoint]),
) {
    let shape = context.drawing.shape(index);
    if shape.kind() != Kind::Polygon || shape.side(context.viewport.camera()).is_none() {
        return;
    }
    let mut corners = Vec::new();
    context.viewport.clip_polygon(shape.vertices, &mut corners);
    let outline: Polygon = corners.iter().map(|corner| corner.position).collect();
    let winding = doubled_area(outline.iter().copied()).signum();
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let edge = to.position - from.position;
        if !from.original_edge && edge.length() > SHORTEST_EDGE {
            let inward = edge.perp().normalize() * winding;
            let [rim, _] = split(&outline, |at| {
                TRACE_WIDTH / 2.0 - inward.dot(at - from.position)
            });
            trace(&rim, CUT_COLOR, &corners);
        }
    }
}

pub(super) fn trace_containers(context: &Context<'_>, mut trace: impl FnMut(&[DVec2], Color)) {
    let camera = context.viewport.camera();
    for circle in
        (context.drawing.containers().iter()).filter_map(|sphere| silhouette(sphere, camera))
    {
        for step in 0..CIRCLE_STEPS {
            let ends = [step, step + 1]
                .map(|step| circle(TAU * f64::from(step) / f64::from(CIRCLE_STEPS)));
            if let Some(ends) = context.viewport.clip_segment(ends, TRACE_WIDTH) {
                trace(
                    &around(ends.map(|end| end.position), TRACE_WIDTH / 2.0),
                    CONTAINER_COLOR,
                );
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
    let center = sphere.center - sight * sine * sine;
    let radius = sphere.radius * (1.0 - sine * sine).sqrt();
    Some(move |angle: f64| center + (u * angle.cos() + v * angle.sin()) * radius)
}
