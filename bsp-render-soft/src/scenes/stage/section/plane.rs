//! The cutting plane: what it keeps of a shape, and coordinates within it.

use bsp_geom::{Aabb, Kind, Plane};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::painting::convex;
use crate::{Shape, Vertex};

/// The share of a scene's size that rounding may leave between things that are meant to meet.
const TOLERANCE: f64 = 2e-6;
/// The share of a scene's size that an exporter may leave between the parts of one solid.
const SEAM: f64 = 1e-3;

pub(super) struct CuttingPlane {
    pub(super) plane: Plane,
    /// Points this near each other are meant to be one.
    pub(super) tolerance: f64,
    /// Parts whose borders come this near each other may bound one solid.
    pub(super) seam: f64,
    origin: DVec3,
    /// Anticlockwise from the front. The first follows one of the world's axes as nearly as it can.
    axes: [DVec3; 2],
}

impl CuttingPlane {
    /// `plane` has a unit normal. The scene has `bounds`, and its coordinates have `rounding`.
    pub(super) fn new(mut plane: Plane, bounds: &Aabb, rounding: f64) -> Self {
        let least = TOLERANCE * bounds.diagonal();
        let tolerance = least.max(2.0 * rounding);
        // Sections are often taken exactly through corners and along faces. The plane is moved
        // slightly, so that no corner is on it. A whole step of rounding would put it on the next ones.
        plane.offset -= least.max(rounding * plane.normal.abs().element_sum());
        let (normal, center) = (plane.normal, bounds.center());
        let across = (DVec3::AXES[normal.abs().min_position()].reject_from(normal)).normalize();
        Self {
            plane,
            tolerance,
            seam: tolerance.max(SEAM * bounds.diagonal()),
            origin: center - normal * plane.distance(center),
            axes: [across, normal.cross(across)],
        }
    }

    pub(super) fn to_world(&self, point: DVec2) -> DVec3 {
        self.origin + self.axes[0] * point.x + self.axes[1] * point.y
    }

    fn keeps(&self, point: DVec3) -> bool {
        self.plane.distance(point) < 0.0
    }

    /// The share of the way from a point that is kept to one that is not, at which the plane is.
    /// It is always measured from the kept end, so that neighbours agree.
    fn share(&self, kept: DVec3, lost: DVec3) -> f64 {
        let [kept, lost] = [kept, lost].map(|point| self.plane.distance(point));
        kept / (kept - lost)
    }

    /// The corners of what is left of a shape. A polygon's new edge is original if it `is_outlined`.
    pub(super) fn clip(&self, shape: &Shape<'_>, is_outlined: bool) -> SmallVec<[Vertex; 8]> {
        let between = |kept: &Vertex, lost: &Vertex, original_edge| Vertex {
            original_edge,
            ..kept.mixed([(lost, self.share(kept.position, lost.position))])
        };
        let mut corners = SmallVec::new();
        for [from, to] in convex::sides(shape.vertices) {
            match (self.keeps(from.position), self.keeps(to.position)) {
                (true, true) => corners.push(from),
                (true, false) => corners.extend([from, between(&from, &to, is_outlined)]),
                (false, true) => corners.push(between(&to, &from, from.original_edge)),
                (false, false) => {}
            }
        }
        // A segment's ring crosses the plane there and back.
        if shape.kind() == Kind::Segment {
            corners.truncate(2);
        }
        corners
    }

    /// Where a convex polygon crosses the plane, with the polygon's back on the left.
    pub(super) fn crossing(&self, ring: &[DVec3]) -> Option<[DVec2; 2]> {
        let between = |kept: DVec3, lost: DVec3| {
            let point = kept - self.origin + (lost - kept) * self.share(kept, lost);
            DVec2::from(self.axes.map(|axis| axis.dot(point)))
        };
        let enters = |&[from, to]: &[DVec3; 2]| !self.keeps(from) && self.keeps(to);
        let [lost, kept] = convex::sides(ring).find(enters)?;
        let [last, next] = convex::sides(ring).find(|&[from, to]| enters(&[to, from]))?;
        Some([between(kept, lost), between(last, next)]).filter(|[start, end]| start != end)
    }
}
