//! Finds the lines along which surfaces pass through each other.
//!
//! No order is right for two faces that cross, so one of them has been cut there, or has an edge
//! there. And one of them is painted after the other's fragment on one side of that line, and before
//! its fragments on the other. So only the faces between an edge's own in the order are looked at.

use glam::DVec3;

use super::boxes::Boxes;
use super::edges::{HalfEdge, HalfEdges, shared};
use crate::painting::convex::{self, narrow};
use crate::painting::parallel::{joined, map_in_parallel};
use crate::painting::picture::Picture;
use crate::{Shape, Vertex};

/// Surfaces that meet at less than this sine, two degrees, lie on each other.
pub(super) const GRAZING: f64 = 0.035;
/// How many edges a thread takes at a time.
const BATCH: usize = 1024;

/// The stretches of the cuts, and of the `smooth` edges, that lie on other faces. Surfaces that meet at
/// less than the sine `flattest` have no line there, as a bend so flat has no crease.
pub(super) fn find(
    sides: &HalfEdges,
    smooth: &[HalfEdge],
    boxes: &Boxes,
    flattest: f64,
    picture: &Picture<'_>,
) -> Vec<HalfEdge> {
    let (drawing, viewport) = (picture.drawing, picture.viewport);
    let along = |side: &HalfEdge, found: &mut Vec<HalfEdge>| {
        let end = match side.onward {
            Some(_) => side.orders[1],
            None => sides.next_across(side, picture)?,
        };
        let between = side.orders[0] as usize + 1..end as usize;
        let in_view =
            (!between.is_empty()).then(|| viewport.clip_segment(side.ends, picture.slack));
        let ends = in_view.flatten()?;
        let reach =
            picture.slack / 4.0 / viewport.pixels_per_unit(ends[0].nearness.min(ends[1].nearness));
        boxes.visit(side.ends, 2.0 * reach, between, |order| {
            let face = drawing.shape(order);
            if let Some(ends) = crossing(side, &face, sides, reach, flattest) {
                let mut stretch = *side;
                stretch.ends = ends;
                stretch.culled |= !face.material.double_sided && face.faces_away(viewport.camera());
                found.push(stretch);
            }
        });
        Some(())
    };
    let batches: Vec<&[HalfEdge]> = smooth
        .chunks(BATCH)
        .chain(sides.cuts.chunks(BATCH))
        .collect();
    joined(map_in_parallel(&batches, |batch| {
        let mut found = Vec::new();
        batch.iter().for_each(|side| _ = along(side, &mut found));
        found
    }))
}

/// The stretch of `side` that is within `reach` of `face`, unless the two are only neighbours, or
/// meet at less than the sine `flattest`.
fn crossing(
    side: &HalfEdge,
    face: &Shape<'_>,
    sides: &HalfEdges,
    reach: f64,
    flattest: f64,
) -> Option<[DVec3; 2]> {
    let normal = face.area_vector().try_normalize()?;
    let heights = side
        .ends
        .map(|end| (end - face.vertices[0].position).dot(normal));
    if heights[0].min(heights[1]) > 2.0 * reach || heights[0].max(heights[1]) < -2.0 * reach {
        return None;
    }
    let mut own = [side.inward].into_iter().chain(side.onward);
    if face.source == side.source || own.any(|inward| normal.dot(inward).abs() < flattest) {
        return None;
    }
    // This edge passes through the face, and does not run along it.
    if (heights[0] - heights[1]).abs() > side.ends[0].distance(side.ends[1]) * GRAZING + 4.0 * reach
    {
        return None;
    }
    let inset = |[from, to]: [Vertex; 2], point: DVec3| {
        let inward = normal.cross(to.position - from.position).try_normalize();
        inward.map_or(f64::MAX, |inward| (point - from.position).dot(inward))
    };
    let shares = convex::sides(face.vertices).try_fold([0.0, 1.0], |shares, edge| {
        narrow(shares, side.ends.map(|end| inset(edge, end) + reach))
    })?;
    let ends = shares.map(|share| side.ends[0] * (1.0 - share) + side.ends[1] * share);
    let height = |end: &DVec3| (*end - face.vertices[0].position).dot(normal).abs();
    if ends.iter().any(|end| height(end) > 2.0 * reach) {
        return None;
    }
    let crosses = match side.onward {
        // A cut that runs close by an edge of its own face touches the face across that edge.
        None => (sides.of_face(side.source)).all(|own| shared(ends, own, 4.0 * reach).is_none()),
        // An edge that leaves a corner of the face at a narrow angle stays within reach for a while.
        Some(_) => convex::sides(face.vertices).all(|edge| {
            !edge[0].original_edge
                || ends.iter().any(|&end| inset(edge, end) > 2.0 * reach)
                || shared(side.ends, edge.map(|it| it.position), reach / 16.0).is_some()
        }),
    };
    (crosses && ends[0].distance(ends[1]) > 4.0 * reach).then_some(ends)
}
