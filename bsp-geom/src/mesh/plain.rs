//! Quick tests that pass the faces that most meshes are made of. Any doubt is left to the full ones.

use glam::DVec3;

use crate::{Aabb, Plane, Precision, Tolerance};

/// Whether two vectors span an area that is far above rounding. `normal` is their cross product.
#[inline]
fn span_an_area(a: DVec3, b: DVec3, normal: DVec3) -> bool {
    let size = a.length_squared() + b.length_squared();
    normal.length_squared() > 1e-6 * size * size + f64::MIN_POSITIVE
}

/// Whether a triangle has an area, and so a plane.
#[inline(always)]
pub(super) fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    #[cold]
    fn has_plane(corners: [DVec3; 3]) -> bool {
        Plane::of_polygon(corners.into_iter()).is_some()
    }
    span_an_area(b - a, c - a, (b - a).cross(c - a)) || has_plane([a, b, c])
}

/// Whether it is clearly flat and convex.
#[inline]
pub(super) fn is_plain_quad(corners: [DVec3; 4], precision: Precision) -> bool {
    let [a, b, c, d] = corners;
    let normal = (c - a).cross(d - b);
    // In a convex quad the diagonals cross inside both. These are the shares of each up to there.
    let crosses_inside = |diagonal: DVec3| {
        let share = (b - a).cross(diagonal).dot(normal);
        (share > 1e-3 * normal.length_squared()) & (share < 0.999 * normal.length_squared())
    };
    let tolerance = Tolerance::of(&Aabb::around(corners), precision);
    span_an_area(c - a, d - b, normal)
        && crosses_inside(c - a)
        && crosses_inside(d - b)
        && 2.0 * normal.dot(b - a).abs() <= tolerance.along(normal)
}
