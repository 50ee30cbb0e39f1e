//! Joins polygons that do not overlap into the outline of their union.
//!
//! A region is a bag of directed edges, filled by the non-zero rule. Removing an edge together with
//! its reverse, or dividing one at a point on it, leaves the fill as it was. So whatever rounding
//! does, the worst result is an inner edge that stays.

use glam::DVec2;

use super::digits::{Digits, nearest};
use super::figure::Contour;
use super::straighten::straightened;
use crate::painting::convex;
use crate::painting::index::Index;

/// Regions are kept in units this much finer than the figure's coordinates.
const FINENESS: f64 = 32.0;
/// A corner within this many units of an edge lies on it.
const ON_EDGE: f64 = 2.0;

impl Digits {
    fn unit(self) -> f64 {
        (self.steps_per_pixel * FINENESS).recip()
    }

    fn corner(self, point: DVec2) -> GridPoint {
        let units = (point * (self.steps_per_pixel * FINENESS)).to_array();
        let [x, y] =
            units.map(|units| u64::from((nearest(units) as i32).cast_unsigned() ^ 1 << 31));
        GridPoint(x << 32 | y)
    }

    fn point(self, GridPoint(bits): GridPoint) -> DVec2 {
        let units = [bits >> 32, bits].map(|half| f64::from((half as u32 ^ 1 << 31).cast_signed()));
        DVec2::from(units) * self.unit()
    }
}

/// A point in whole units, packed so that corners sort by x and then by y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct GridPoint(u64);

/// An area of the page.
pub(super) struct Region {
    digits: Digits,
    edges: Vec<[GridPoint; 2]>,
}

impl Region {
    /// The union of polygons that do not overlap.
    pub(super) fn of_polygons<'a>(
        digits: Digits,
        polygons: impl Iterator<Item = &'a [DVec2]>,
    ) -> Self {
        let mut edges = Vec::new();
        for polygon in polygons {
            edges.extend(
                convex::sides(polygon).map(|[from, to]| [digits.corner(from), digits.corner(to)]),
            );
        }
        Self::joined(digits, edges)
    }

    /// The union of regions that do not overlap.
    pub(super) fn of_regions<'a>(
        digits: Digits,
        regions: impl ExactSizeIterator<Item = &'a Self>,
    ) -> Self {
        let several = regions.len() > 1;
        let edges = regions.flat_map(|region| &region.edges).copied().collect();
        match several {
            true => Self::joined(digits, edges),
            false => Self { digits, edges },
        }
    }

    /// The edges of `polygons` that are not inside their union, between their own unrounded corners.
    pub(super) fn exact_outline<'a>(
        digits: Digits,
        polygons: impl Iterator<Item = &'a [DVec2]> + Clone,
    ) -> Vec<[DVec2; 2]> {
        let edges = Self::of_polygons(digits, polygons.clone()).edges;
        let mut points: Vec<(GridPoint, DVec2)> =
            edges.iter().map(|it| (it[0], DVec2::ZERO)).collect();
        points.dedup_by_key(|it| it.0);
        let place =
            |points: &[(GridPoint, DVec2)], corner| points.binary_search_by_key(&corner, |it| it.0);
        for &point in polygons.flatten() {
            if let Ok(place) = place(&points, digits.corner(point)) {
                points[place].1 = point;
            }
        }
        let exact = |corner| place(&points, corner).map_or(digits.point(corner), |it| points[it].1);
        edges.into_iter().map(|edge| edge.map(exact)).collect()
    }

    fn joined(digits: Digits, edges: Vec<[GridPoint; 2]>) -> Self {
        let mut region = Self { digits, edges };
        region.cancel();
        if region.divide_at_junctions() {
            region.cancel();
        }
        region
    }

    /// Removes each edge that has a reverse, and sorts the rest.
    fn cancel(&mut self) {
        let undirected =
            |&[a, b]: &[GridPoint; 2]| u128::from(a.min(b).0) << 64 | u128::from(a.max(b).0);
        self.edges.sort_unstable_by_key(undirected);
        let mut kept: Vec<[GridPoint; 2]> = Vec::with_capacity(self.edges.len());
        for &[from, to] in self.edges.iter().filter(|[from, to]| from != to) {
            if kept.pop_if(|last| *last == [to, from]).is_none() {
                kept.push([from, to]);
            }
        }
        kept.sort_unstable_by_key(|&[from, to]| u128::from(from.0) << 64 | u128::from(to.0));
        self.edges = kept;
    }

    /// Divides edges at the corners that lie on them, where a face meets several shorter neighbours.
    /// Tells whether there were any.
    fn divide_at_junctions(&mut self) -> bool {
        let digits = self.digits;
        let mut corners: Vec<GridPoint> = self.edges.iter().map(|edge| edge[0]).collect();
        corners.dedup();
        let points: Vec<DVec2> = corners.iter().map(|&corner| digits.point(corner)).collect();
        let index = Index::new(points.len(), |i| (&points[i..=i], 0));
        let reach = ON_EDGE * digits.unit();
        let (count, mut junctions) = (self.edges.len(), Vec::new());
        for edge in 0..count {
            let [first, last] = self.edges[edge];
            let [from, to] = [first, last].map(|corner| digits.point(corner));
            let (along, length_squared) = (to - from, from.distance_squared(to));
            index.for_each(&convex::around([from, to], reach), 0..1, |item| {
                let offset = points[item] - from;
                let (share, aside) = (along.dot(offset), along.perp_dot(offset));
                if share > 0.0
                    && share < length_squared
                    && aside * aside <= reach * reach * length_squared
                {
                    junctions.push((share, corners[item]));
                }
            });
            junctions.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            for (_, corner) in junctions.drain(..).rev() {
                self.edges.push([corner, self.edges[edge][1]]);
                self.edges[edge][1] = corner;
            }
        }
        self.edges.len() > count
    }

    /// The length of the outline, in pixels.
    pub(super) fn perimeter(&self) -> f64 {
        let ends = self
            .edges
            .iter()
            .map(|edge| edge.map(|end| self.digits.point(end)));
        ends.map(|[from, to]| from.distance(to)).sum()
    }

    /// The outline as closed contours, rounded and without needless corners.
    pub(super) fn contours(&self) -> Vec<Contour> {
        // At the first edge out of each corner: the first one out of that corner not yet followed.
        let mut unused: Vec<usize> = (0..self.edges.len()).collect();
        let mut leave = |corner: GridPoint| {
            let first = self.edges.partition_point(|edge| edge[0] < corner);
            let edge = self
                .edges
                .get(*unused.get(first)?)
                .filter(|edge| edge[0] == corner)?;
            unused[first] += 1;
            Some(edge[1])
        };
        let (mut contours, mut ring) = (Vec::new(), Vec::new());
        // A ring starts at its least corner, which is never in the middle of a straight side.
        for &[start, _] in &self.edges {
            ring.clear();
            let mut corner = start;
            while let Some(next) = leave(corner) {
                ring.push(self.digits.point(corner));
                corner = next;
                if corner == start {
                    contours.extend(self.contour(&mut ring));
                    break;
                }
            }
        }
        contours
    }

    fn contour(&self, ring: &mut Vec<DVec2>) -> Option<Contour> {
        ring.push(ring[0]);
        let corners = straightened(ring, 2.0 * ON_EDGE * self.digits.unit());
        let mut points: Vec<[f64; 2]> = corners.map(|p| self.digits.round_point(p)).collect();
        points.dedup();
        if points.first() == points.last() {
            points.pop();
        }
        (points.len() >= 3).then_some(Contour {
            points,
            closed: true,
            start: 0.0,
        })
    }
}
