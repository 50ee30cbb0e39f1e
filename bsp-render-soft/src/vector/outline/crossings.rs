//! Finds the lines along which surfaces pass through each other.
//!
//! No order is right for two faces that cross, so one of them has been cut there, or has an edge
//! there. And one of them is painted after the other's fragment on one side of that line, and before
//! its fragment on the other. So only the faces between an edge's own in the order are looked at.

use glam::DVec3;

use super::edges::{HalfEdge, HalfEdges, shared};
use crate::convex::{self, Polygon, narrow};
use crate::index::Index;
use crate::vector::looks::Looks;
use crate::vector::parallel::map_in_parallel;
use crate::{Shape, Vertex};

/// Surfaces that meet at less than this sine, two degrees, lie on each other.
const GRAZING: f64 = 0.035;

/// The stretches of the cuts, and of the `smooth` edges, that lie on other faces.
pub(super) fn find(sides: &HalfEdges, smooth: &[HalfEdge], looks: &Looks<'_>) -> Vec<HalfEdge> {
    let (drawing, viewport) = (looks.drawing, looks.viewport);
    let (mut faces, mut corners) = (Vec::<(Polygon, u32)>::new(), Vec::new());
    for &order in &sides.fragments {
        corners.clear();
        viewport.clip_polygon(drawing.shape(order as usize).vertices, &mut corners);
        let polygon = corners.iter().map(|corner| corner.position).collect();
        faces.extend((!corners.is_empty()).then_some((polygon, order)));
    }
    let index = Index::new(faces.len(), |item| (&faces[item].0, faces[item].1));
    let parted: Vec<&HalfEdge> = (smooth.iter().chain(&sides.cuts))
        .filter(|side| side.orders[1] - side.orders[0] > 1)
        .collect();
    let slack = looks.slack;
    let found = map_in_parallel(&parted, |side| {
        let mut found = Vec::new();
        let ends = viewport.clip_segment(side.ends, slack)?;
        let scale = viewport.pixels_per_unit(ends[0].nearness.min(ends[1].nearness));
        let around = convex::around(ends.map(|end| end.position), slack);
        index.find(&around, side.orders[0] + 1..side.orders[1], |item| {
            let face = drawing.shape(faces[item].1 as usize);
            let crossing = crossing(side, &face, sides, slack / scale / 4.0);
            found.extend(crossing.map(|ends| {
                let mut stretch = **side;
                stretch.ends = ends;
                stretch.culled |= !face.material.double_sided && face.faces_away(viewport.camera());
                stretch
            }));
            None::<()>
        });
        Some(found)
    });
    found.into_iter().flatten().flatten().collect()
}

/// The stretch of `side` that is within `reach` of `face`, unless the two are only neighbours.
fn crossing(
    side: &HalfEdge,
    face: &Shape<'_>,
    sides: &HalfEdges,
    reach: f64,
) -> Option<[DVec3; 2]> {
    let normal = face.area_vector().try_normalize()?;
    let mut own = [side.inward].into_iter().chain(side.onward);
    if face.source == side.source || own.any(|inward| normal.dot(inward).abs() < GRAZING) {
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
