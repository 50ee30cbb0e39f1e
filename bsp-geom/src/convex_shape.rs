//! What classifying against a plane needs to know of a shape.

use glam::DVec3;

use crate::split::Span;
use crate::{Aabb, Kind, Plane, Tolerance};

/// A flat convex polygon, a segment or a point, wherever its corners are kept.
///
/// Its tolerance and plane are those of the element that it was cut from, so cuts never tilt or blur it.
pub trait ConvexShape: Copy {
    /// In order around it.
    fn corners(self) -> impl ExactSizeIterator<Item = DVec3> + Clone;

    /// How far its corners may be from where they were meant.
    fn tolerance(self) -> Tolerance;

    /// Its plane, if it is a polygon.
    fn plane(self) -> Option<Plane>;

    /// A normal of any length, if it is a polygon.
    #[inline(always)]
    fn normal(self) -> Option<DVec3> {
        self.plane().map(|plane| plane.normal)
    }

    /// The range of its distances from a plane.
    #[inline(always)]
    fn span(self, plane: &Plane) -> Span {
        Span::of_points(self.corners(), plane)
    }

    /// Polygon, segment or point.
    #[inline(always)]
    fn kind(self) -> Kind {
        Kind::with_corners(self.corners().len())
    }

    /// Whether it has an area.
    #[inline(always)]
    fn is_polygon(self) -> bool {
        self.corners().len() > 2
    }

    /// The ends of a segment. Both are the same for a point.
    #[inline(always)]
    fn ends(self) -> [DVec3; 2] {
        let mut corners = self.corners();
        let start = corners.next().unwrap_or_default();
        [start, corners.next().unwrap_or(start)]
    }

    /// The box around it.
    #[inline]
    fn bounds(self) -> Aabb {
        Aabb::around(self.corners())
    }
}
