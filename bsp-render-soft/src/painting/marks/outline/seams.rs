//! Finds the seams where one surface goes on as another, as a rod does into a ball of its own radius.
//!
//! The two are divided differently, so the rod's rim weaves in and out of the ball's facets, and would
//! show as a row of dashes. A seam is a loop of borders or creases of which most do that.

use glam::DVec3;

use super::boxes::Boxes;
use super::edges::HalfEdge;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::parallel::map_in_parallel;
use crate::painting::picture::Picture;
use crate::painting::sets::{Sets, bond};
use crate::{Shape, Vertex};

/// A loop of fewer edges than this is no seam.
const FEWEST_EDGES: usize = 8;
/// What is within this share of an edge's length of it may be off only by the facets.
const REACH: f64 = 0.125;

pub(super) struct SeamFinder<'a> {
    pub(super) boxes: &'a Boxes,
    /// The sine of the widest angle at which one surface goes on as another.
    pub(super) flattest: f64,
    pub(super) picture: &'a Picture<'a>,
}

impl SeamFinder<'_> {
    /// `features` and `crossings`, less the seams and the crossings beside them.
    pub(super) fn remove(
        &self,
        features: Vec<HalfEdge>,
        mut crossings: Vec<HalfEdge>,
    ) -> Vec<HalfEdge> {
        let is_bent = |edge: &HalfEdge| {
            let [inward, onward] = faces(edge);
            inward.dot(onward) > 0.0 || inward.cross(onward).length() > self.flattest
        };
        let (mut bent, silhouettes): (Vec<_>, Vec<_>) = features.into_iter().partition(is_bent);
        let ends = (bent.iter().zip(0..)).flat_map(|(it, k)| it.ends.map(|end| (bond(end), k)));
        let loops = Sets::of_bonds(bent.len(), ends.collect());
        let (mut edges, mut weaving) = (vec![0; bent.len()], vec![0; bent.len()]);
        for (&first, weaves) in loops
            .iter()
            .zip(map_in_parallel(&bent, |it| self.weaves(it)))
        {
            edges[first as usize] += 1;
            weaving[first as usize] += usize::from(weaves);
        }
        let is_seam = |it: usize| edges[it] >= FEWEST_EDGES && 2 * weaving[it] >= edges[it];
        let mut in_seam = loops.iter().map(|&first| is_seam(first as usize));
        let seams = bent.extract_if(.., |it| in_seam.next() == Some(true) && self.turns_away(it));

        // The end of the rod crosses the ball, just beside the seam.
        let seams = Vec::from_iter(seams.filter_map(|it| Some((it.ends, self.area(it.ends)?))));
        let index = Index::new(seams.len(), |item| (&seams[item].1, 0));
        crossings.retain(|line| {
            let beside = |item: usize| {
                let [from, to] = seams[item].0;
                let share = |end: DVec3| (end - from).dot(to - from) / from.distance_squared(to);
                let gap = |end| from.lerp(to, share(end).clamp(0.0, 1.0)).distance(end);
                (gap(line.ends[0]).max(gap(line.ends[1])) < REACH * from.distance(to)).then_some(())
            };
            (self.area(line.ends)).is_none_or(|area| index.find(&area, 0..1, beside).is_none())
        });
        [silhouettes, bent, crossings].concat()
    }

    /// What is within reach of an edge, on the picture.
    fn area(&self, ends: [DVec3; 2]) -> Option<[glam::DVec2; 4]> {
        let [from, to] = self.picture.viewport.clip_segment(ends, 0.0)?;
        let length =
            ends[0].distance(ends[1]) * self.picture.viewport.pixels_per_unit(from.nearness);
        Some(convex::around([from.position, to.position], REACH * length))
    }

    /// Whether an edge goes from one side of a face to the other.
    fn weaves(&self, edge: &HalfEdge) -> bool {
        self.any_alongside(edge, 0.0, |face, [from, to], _| {
            let point = edge.ends[0].lerp(edge.ends[1], from / (from - to));
            let is_inside = |[a, b]: [Vertex; 2]| {
                let inward = face.area_vector().cross(b.position - a.position);
                inward.dot(point - a.position) >= 0.0
            };
            from.min(to) < -self.rounding(edge)
                && from.max(to) > self.rounding(edge)
                && convex::sides(face.vertices).all(is_inside)
        })
    }

    /// Whether a crease turns behind the other surface. At the end of a pin in its hole, it does not.
    fn turns_away(&self, edge: &HalfEdge) -> bool {
        let [from, to] = edge.ends;
        let sight = self.picture.viewport.camera().sight_to(from);
        self.any_alongside(edge, REACH * from.distance(to), |face, _, other| {
            face.normal().dot(other) * face.normal().dot(sight).signum() > -self.flattest
        })
    }

    fn rounding(&self, edge: &HalfEdge) -> f64 {
        4.0 * self.picture.drawing.rounding() + 1e-6 * edge.ends[0].distance(edge.ends[1])
    }

    /// Whether `test` holds for a face within about `reach` of an edge that is nearly parallel to one of
    /// the edge's own. It is also given the edge's heights over that face, and the way into its other face.
    fn any_alongside(
        &self,
        edge: &HalfEdge,
        reach: f64,
        test: impl Fn(&Shape<'_>, [f64; 2], DVec3) -> bool,
    ) -> bool {
        let (drawing, [inward, onward]) = (self.picture.drawing, faces(edge));
        let (along, mut found) = ((edge.ends[1] - edge.ends[0]).normalize_or_zero(), false);
        (self.boxes).visit(edge.ends, reach, 0..drawing.len(), |order| {
            let face = drawing.shape(order);
            let (normal, corner) = (face.normal(), face.vertices[0].position);
            let heights = edge.ends.map(|end| (end - corner).dot(normal));
            let is_own = heights.iter().all(|it| it.abs() <= self.rounding(edge));
            for [own, other] in [[inward, onward], [onward, inward]] {
                let is_parallel = normal.cross(along.cross(own)).length() < self.flattest;
                found |= is_parallel && !is_own && test(&face, heights, other);
            }
        });
        found
    }
}

/// The ways into an edge's two faces. A border has its one twice.
fn faces(edge: &HalfEdge) -> [DVec3; 2] {
    [edge.inward, edge.onward.unwrap_or(edge.inward)]
}
