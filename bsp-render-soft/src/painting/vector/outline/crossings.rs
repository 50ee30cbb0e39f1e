//! Finds the lines along which surfaces pass through each other.
//!
//! No order is right for two faces that cross, so one of them has been cut there, or has an edge
//! there. And one of them is painted after the other's fragment on one side of that line, and before
//! its fragments on the other. So only the faces between an edge's own in the order are looked at.

use std::ops::Range;

use bsp_geom::Aabb;
use glam::{DVec3, Vec3Swizzles};

use super::edges::{HalfEdge, HalfEdges, shared};
use crate::painting::convex::{self, narrow};
use crate::vector::page::Page;
use crate::vector::parallel::{joined, map_in_parallel};
use crate::{Shape, Source, Vertex};

/// Surfaces that meet at less than this sine, two degrees, lie on each other.
const GRAZING: f64 = 0.035;
/// How many boxes are under each larger one. It is a power of two.
const FAN_OUT: usize = 4;
/// How many edges a thread takes at a time.
const BATCH: usize = 1024;

/// The stretches of the cuts, and of the `smooth` edges, that lie on other faces.
pub(super) fn find(sides: &HalfEdges, smooth: &[HalfEdge], page: &Page<'_>) -> Vec<HalfEdge> {
    let (drawing, viewport) = (page.drawing, page.viewport);
    let boxes = Boxes::of(&sides.fragments, page);
    let along = |side: &HalfEdge, found: &mut Vec<HalfEdge>| {
        let end = match side.onward {
            Some(_) => side.orders[1],
            None => sides.next_across(side, page)?,
        };
        let between = side.orders[0] as usize + 1..end as usize;
        let in_view = (!between.is_empty()).then(|| viewport.clip_segment(side.ends, page.slack));
        let ends = in_view.flatten()?;
        let reach =
            page.slack / 4.0 / viewport.pixels_per_unit(ends[0].nearness.min(ends[1].nearness));
        boxes.visit(side.ends, 2.0 * reach, between, |order| {
            let face = drawing.shape(order);
            if let Some(ends) = crossing(side, &face, sides, reach) {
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

/// Boxes around the fragments, around runs of those in the order, around runs of runs, and so on.
/// A run of a tree's order is a cell of space, so they need no sorting.
struct Boxes {
    levels: Vec<Vec<Aabb>>,
}

impl Boxes {
    fn of(fragments: &[(Source, u32)], page: &Page<'_>) -> Self {
        let mut first = vec![Aabb::EMPTY; page.drawing.len()];
        for order in fragments.iter().map(|&(_, order)| order as usize) {
            first[order] = Aabb::around(
                page.drawing
                    .shape(order)
                    .vertices
                    .iter()
                    .map(|it| it.position),
            );
        }
        let above = |level: &Vec<Aabb>| {
            let around = |run: &[Aabb]| run.iter().fold(Aabb::EMPTY, |all, it| all.union(it));
            (level.len() > 1).then(|| level.chunks(FAN_OUT).map(around).collect())
        };
        Self {
            levels: std::iter::successors(Some(first), above).collect(),
        }
    }

    /// Visits the fragments among `orders` whose boxes come within `reach` of a segment.
    fn visit(
        &self,
        ends: [DVec3; 2],
        reach: f64,
        orders: Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        let around = Aabb::around(ends).grown(DVec3::splat(reach));
        let (middle, half) = (ends[0].midpoint(ends[1]), (ends[1] - ends[0]) / 2.0);
        let meets = |bounds: &Aabb| {
            // The axes that can part a segment from a box are the box's, and those across both.
            let (size, step) = (bounds.size() / 2.0 + reach, half.abs());
            let room = size.yzx() * step.zxy() + size.zxy() * step.yzx();
            (bounds.center() - middle)
                .cross(half)
                .abs()
                .cmple(room)
                .all()
        };
        // Each step passes over the largest box that starts at `order` and is missed.
        let (mut order, mut level) = (orders.start, 0);
        while order < orders.end {
            let bounds = &self.levels[level][order >> (level as u32 * FAN_OUT.ilog2())];
            if bounds.overlaps(&around) && meets(bounds) {
                if level > 0 {
                    level -= 1;
                    continue;
                }
                visit(order);
            }
            order += 1 << (level as u32 * FAN_OUT.ilog2());
            level =
                ((order.trailing_zeros() / FAN_OUT.ilog2()) as usize).min(self.levels.len() - 1);
        }
    }
}

/// The stretch of `side` that is within `reach` of `face`, unless the two are only neighbours.
fn crossing(
    side: &HalfEdge,
    face: &Shape<'_>,
    sides: &HalfEdges,
    reach: f64,
) -> Option<[DVec3; 2]> {
    let normal = face.area_vector().try_normalize()?;
    let heights = side
        .ends
        .map(|end| (end - face.vertices[0].position).dot(normal));
    if heights[0].min(heights[1]) > 2.0 * reach || heights[0].max(heights[1]) < -2.0 * reach {
        return None;
    }
    let mut own = [side.inward].into_iter().chain(side.onward);
    if face.source == side.source || own.any(|inward| normal.dot(inward).abs() < GRAZING) {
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
