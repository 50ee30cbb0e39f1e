//! A convex polygon on the picture, and the questions that a mark asks of it.

use glam::DVec2;

use super::depth::DepthPlane;
use super::form::closest;
use crate::ScreenPoint;
use crate::painting::convex::{SHORTEST_EDGE, narrow, sides};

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
    /// A point on each edge, its inward normal, and about the length of that, without a square root.
    #[inline]
    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2, f64)> {
        sides(self.corners).filter_map(|[from, to]| {
            let step = to.position - from.position;
            let length = step.abs().element_sum();
            (length > SHORTEST_EDGE).then(|| (from.position, step.perp() * self.winding, length))
        })
    }

    /// The shares of `line` that lie in the facet once it has grown by about `slack` on every side.
    pub(super) fn stretch(&self, line: [DVec2; 2], slack: f64) -> Option<[f64; 2]> {
        let mut shares = [0.0, 1.0];
        let mut keep_inside = |origin: DVec2, inward: DVec2, length: f64| {
            shares = narrow(
                shares,
                line.map(|end| (end - origin).dot(inward) + slack * length),
            )?;
            Some(())
        };
        for (origin, inward, length) in self.sides() {
            keep_inside(origin, inward, length)?;
        }
        // Growing a sharp corner would make a long spike.
        let ([min, max], x, y) = (self.bounds, DVec2::X, DVec2::Y);
        for (origin, inward) in [(min, x), (min, y), (max, -x), (max, -y)] {
            keep_inside(origin, inward, 1.0)?;
        }
        Some(shares)
    }

    /// Whether `position` is more than about `margin` inside every edge.
    pub(super) fn holds(&self, position: DVec2, margin: f64) -> bool {
        let mut sides = self.sides().peekable();
        sides.peek().is_some()
            && sides
                .all(|(origin, inward, length)| (position - origin).dot(inward) > margin * length)
    }

    /// The nearness of the facet's point that is closest to `position` on the picture. On an edge it
    /// is the edge's own, which neighbours share though rounding gives them different planes.
    pub(super) fn nearness_near(&self, position: DVec2) -> f64 {
        if self.holds(position, CRACK) {
            return self.plane.at(position);
        }
        let gap = |point: &ScreenPoint| point.position.distance_squared(position);
        let on_edges = sides(self.corners).map(|edge| closest(edge, position));
        let best = on_edges.min_by(|a, b| gap(a).total_cmp(&gap(b)));
        best.unwrap_or(self.corners[0]).nearness
    }
}
