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
use crate::painting::index::Index;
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

/// A loop of fewer edges than this is no seam.
const FEWEST_IN_A_SEAM: usize = 8;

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

    /// `features` and `crossings`, less the seams where one surface goes on as another, as a rod does into a ball of its
    /// own radius. A seam is a loop of borders or creases of which most weave in and out of the other's
    /// facets. Where the crease turns towards the eye, as at the end of a pin in its hole, it stays.
    pub(super) fn without_seams(
        &self,
        features: Vec<HalfEdge>,
        crossings: Vec<HalfEdge>,
    ) -> Vec<HalfEdge> {
        let is_bent = |edge: &HalfEdge| {
            let onward = edge.onward.unwrap_or(edge.inward);
            edge.inward.dot(onward) > 0.0 || edge.inward.cross(onward).length() > self.flattest
        };
        let (bent, mut kept): (Vec<_>, Vec<_>) = features.into_iter().partition(is_bent);
        let weaves = map_in_parallel(&bent, |edge| {
            self.any_alongside(edge, 0.0, |face, _| {
                passes_through(edge.ends, face, self.picture)
            })
        });
        let ends =
            (bent.iter().zip(0..)).flat_map(|(it, number)| it.ends.map(|end| (bond(end), number)));
        let loops = Sets::of_bonds(bent.len(), ends.collect());
        let (mut edges, mut weaving) = (vec![0; bent.len()], vec![0; bent.len()]);
        for (&first, weaves) in loops.iter().zip(weaves) {
            edges[first as usize] += 1;
            weaving[first as usize] += usize::from(weaves);
        }
        let (mut seams, reach) = (Vec::new(), |edge: &HalfEdge| {
            edge.ends[0].distance(edge.ends[1]) / 8.0
        });
        for (edge, first) in bent
            .into_iter()
            .zip(loops.into_iter().map(|it| it as usize))
        {
            let sight = self.picture.viewport.camera().sight_to(edge.ends[0]);
            let turns_away = |face: &Shape<'_>, other: DVec3| {
                face.normal().dot(other) * face.normal().dot(sight).signum() > -self.flattest
            };
            let is_seam = edges[first] >= FEWEST_IN_A_SEAM
                && 2 * weaving[first] >= edges[first]
                && self.any_alongside(&edge, reach(&edge), turns_away);
            if is_seam { &mut seams } else { &mut kept }.push(edge);
        }
        // The end of the rod crosses the ball, just beside the seam.
        let area = |edge: &HalfEdge, reach: f64| {
            let ends = self.picture.viewport.clip_segment(edge.ends, 0.0)?;
            Some(convex::around(
                ends.map(|end| end.position),
                reach * self.picture.viewport.pixels_per_unit(ends[0].nearness),
            ))
        };
        let seams = Vec::from_iter(
            seams
                .iter()
                .filter_map(|seam| Some((seam, area(seam, reach(seam))?))),
        );
        let index = Index::new(seams.len(), |item| (&seams[item].1, 0));
        kept.extend(crossings.into_iter().filter(|line| {
            let beside = |item: usize| {
                let [from, to] = seams[item].0.ends;
                let distance = |end: DVec3| {
                    from.lerp(
                        to,
                        ((end - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0),
                    )
                    .distance(end)
                };
                line.ends
                    .iter()
                    .all(|&end| distance(end) < reach(seams[item].0))
                    .then_some(())
            };
            area(line, 0.0)
                .and_then(|area| index.find(&area, 0..1, beside))
                .is_none()
        }));
        kept
    }

    /// Whether `test` holds for a face within about `reach` of an edge, that is nearly
    /// parallel to one of the edge's own. It is also given the way into the edge's other face.
    fn any_alongside(
        &self,
        edge: &HalfEdge,
        reach: f64,
        test: impl Fn(&Shape<'_>, DVec3) -> bool,
    ) -> bool {
        let (drawing, along) = (
            self.picture.drawing,
            (edge.ends[1] - edge.ends[0]).normalize_or_zero(),
        );
        let (onward, mut found) = (edge.onward.unwrap_or(edge.inward), false);
        self.boxes
            .visit(edge.ends, reach, 0..drawing.len(), |order| {
                let face = drawing.shape(order);
                // The edge's own faces, and their neighbours, have a corner at one of its ends.
                if !found
                    && !face
                        .vertices
                        .iter()
                        .any(|it| edge.ends.contains(&it.position))
                {
                    let is_parallel =
                        |own: DVec3| face.normal().cross(along.cross(own)).length() < self.flattest;
                    let faces = [[edge.inward, onward], [onward, edge.inward]];
                    found = faces
                        .into_iter()
                        .any(|[own, other]| is_parallel(own) && test(&face, other));
                }
            });
        found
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
