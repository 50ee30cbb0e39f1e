//! A convex polygon on the picture, and the questions that a mark asks of it.

use glam::DVec2;

use super::depth::DepthPlane;
use super::form::closest;
use crate::ScreenPoint;
use crate::convex::{SHORTEST_EDGE, narrow};

/// The widest gap that rounding leaves between neighbouring polygons, in pixels.
pub(super) const CRACK: f64 = 6e-4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Facet<'a> {
    pub(super) corners: &'a [ScreenPoint],
    pub(super) bounds: [DVec2; 2],
    /// 1 or -1: the sign that makes an edge's perpendicular point inwards.
    pub(super) winding: f64,
    pub(super) plane: DepthPlane,
}

impl Facet<'_> {
    fn edges(&self) -> impl Iterator<Item = [ScreenPoint; 2]> {
        let next = self.corners[1..].iter().chain(&self.corners[..1]);
        self.corners.iter().zip(next).map(|(&from, &to)| [from, to])
    }

    /// A point on each edge, with its inward unit normal.
    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.edges().filter_map(|[from, to]| {
            let step = to.position - from.position;
            let length = step.length();
            (length > SHORTEST_EDGE).then(|| (from.position, step.perp() * (self.winding / length)))
        })
    }

    /// The shares of `line` that lie in the facet once it has grown by `slack` on every side.
    pub(super) fn stretch(&self, line: [DVec2; 2], slack: f64) -> Option<[f64; 2]> {
        let [min, max] = self.bounds;
        let (x, y) = (DVec2::X, DVec2::Y);
        let mut sides = [(min, x), (min, y), (max, -x), (max, -y)]
            .into_iter()
            .chain(self.sides());
        sides.try_fold([0.0, 1.0], |shares, (origin, inward)| {
            narrow(shares, line.map(|end| (end - origin).dot(inward) + slack))
        })
    }

    /// Whether `position` is more than `margin` inside every edge.
    pub(super) fn holds(&self, position: DVec2, margin: f64) -> bool {
        let insets = (self.sides()).map(|(origin, inward)| (position - origin).dot(inward));
        insets.reduce(f64::min).is_some_and(|least| least > margin)
    }

    /// The nearness of the facet's point that is closest to `position` on the picture. On an edge it
    /// is the edge's own, which neighbours share though rounding gives them different planes.
    pub(super) fn nearness_near(&self, position: DVec2) -> f64 {
        if self.holds(position, CRACK) {
            return self.plane.at(position);
        }
        let gap = |point: &ScreenPoint| point.position.distance_squared(position);
        let on_edges = self.edges().map(|edge| closest(edge, position));
        let best = on_edges.min_by(|a, b| gap(a).total_cmp(&gap(b)));
        best.unwrap_or(self.corners[0]).nearness
    }
}
