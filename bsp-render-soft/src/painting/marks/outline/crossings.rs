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
use crate::painting::parallel::{joined, map_in_parallel};
use crate::painting::picture::Picture;
use crate::painting::sets::{Sets, bond};
use crate::{Shape, Source, Vertex};

/// Surfaces that meet at less than this sine, two degrees, lie on each other.
const GRAZING: f64 = 0.035;
/// How many boxes are under each larger one. It is a power of two.
const FAN_OUT: usize = 4;
/// How many edges a thread takes at a time.
const BATCH: usize = 1024;

/// A border that passes through other faces more often than this, and at every fourth edge, is a seam.
const MOST_PASSES: usize = 4;

pub(super) struct Crossings<'a> {
    sides: &'a HalfEdges,
    picture: &'a Picture<'a>,
    boxes: Boxes,
    /// Surfaces that meet at less than this sine have no line there, as a bend so flat has no crease.
    flattest: f64,
}

impl<'a> Crossings<'a> {
    pub(super) fn new(sides: &'a HalfEdges, picture: &'a Picture<'a>, crease_degrees: f64) -> Self {
        Self {
            sides,
            picture,
            boxes: Boxes::of(&sides.fragments, picture),
            flattest: crease_degrees.min(90.0).to_radians().sin().max(GRAZING),
        }
    }

    /// `borders`, less those that weave in and out of another surface at a flat angle. The two surfaces
    /// then go on into each other but for their facets, as a rod does into a ball of its own radius.
    pub(super) fn without_seams(&self, borders: Vec<HalfEdge>) -> impl Iterator<Item = HalfEdge> {
        let drawing = self.picture.drawing;
        let passes = map_in_parallel(&borders, |border| {
            let (own, mut passes) = (drawing.shape(border.shape as usize).normal(), 0);
            self.boxes
                .visit(border.ends, 0.0, 0..drawing.len(), |order| {
                    let face = drawing.shape(order);
                    let is_flat = face.normal().cross(own).length() < self.flattest;
                    passes +=
                        usize::from(is_flat && passes_through(border.ends, &face, self.picture));
                });
            passes
        });
        let ends = (borders.iter().zip(0..))
            .flat_map(|(it, number)| it.ends.map(|end| (bond(end), number)));
        let loops = Sets::of_bonds(borders.len(), ends.collect());
        let mut counts = vec![[0; 2]; borders.len()];
        for (&first, passes) in loops.iter().zip(passes) {
            let [edges, all_passes] = &mut counts[first as usize];
            (*edges, *all_passes) = (*edges + 1, *all_passes + passes);
        }
        borders
            .into_iter()
            .zip(loops)
            .filter_map(move |(border, first)| {
                let [edges, passes] = counts[first as usize];
                (passes <= MOST_PASSES.max(edges / 4)).then_some(border)
            })
    }

    /// The stretches of the cuts, and of the `smooth` edges, that lie on other faces.
    pub(super) fn lines(&self, smooth: &[HalfEdge]) -> Vec<HalfEdge> {
        let Self {
            sides,
            picture,
            ref boxes,
            flattest,
        } = *self;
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
            let reach = picture.slack
                / 4.0
                / viewport.pixels_per_unit(ends[0].nearness.min(ends[1].nearness));
            boxes.visit(side.ends, 2.0 * reach, between, |order| {
                let face = drawing.shape(order);
                if let Some(ends) = crossing(side, &face, sides, reach, flattest) {
                    let mut stretch = *side;
                    stretch.ends = ends;
                    stretch.culled |=
                        !face.material.double_sided && face.faces_away(viewport.camera());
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
}

/// Whether a segment goes from one side of a face to the other, by more than rounding could.
fn passes_through(ends: [DVec3; 2], face: &Shape<'_>, picture: &Picture<'_>) -> bool {
    let (normal, corner) = (
        face.area_vector().normalize_or_zero(),
        face.vertices[0].position,
    );
    let [from, to] = ends.map(|end| (end - corner).dot(normal));
    let point = ends[0].lerp(ends[1], from / (from - to));
    let is_inside = |[a, b]: [Vertex; 2]| {
        normal
            .cross(b.position - a.position)
            .dot(point - a.position)
            >= 0.0
    };
    let rounding = 4.0 * picture.drawing.rounding() + 1e-6 * ends[0].distance(ends[1]);
    from.min(to) < -rounding
        && from.max(to) > rounding
        && convex::sides(face.vertices).all(is_inside)
}

/// Boxes around the fragments, around runs of those in the order, around runs of runs, and so on.
/// A run of a tree's order is a cell of space, so they need no sorting.
struct Boxes {
    levels: Vec<Vec<Aabb>>,
}

impl Boxes {
    fn of(fragments: &[(Source, u32)], picture: &Picture<'_>) -> Self {
        let mut first = vec![Aabb::EMPTY; picture.drawing.len()];
        for order in fragments.iter().map(|&(_, order)| order as usize) {
            first[order] = Aabb::around(
                picture
                    .drawing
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
