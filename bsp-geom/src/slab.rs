//! The thickness that a splitting plane has for segments and points.

use glam::DVec3;

use crate::split::Span;
use crate::{Aabb, Plane, Tolerance, View};

/// A splitting plane, and the space around it that belongs to the marks on it.
///
/// A mark within tolerance of a plane is on it, so that it is drawn after what it lies on. But a
/// ray along the plane can meet marks at any of those distances, and their tolerances differ. So a
/// plane that holds marks takes *every* mark out to one depth, and its faces then part marks exactly.
///
/// ```
/// use bsp_geom::{Plane, View};
/// use bsp_geom::internals::{Slab};
///
/// let slab = Slab { plane: Plane::on_axis(2, 0.0), depth: 1e-7 };
/// let parts = ["back", "own", "marks", "front"];
/// let order = |z| View::eye([0.0, 0.0, z]).map(|view| slab.arrange(parts, &view));
/// assert_eq!(order(-1.0)?, ["front", "own", "marks", "back"]);
/// assert_eq!(order(1e-8)?, ["back", "front", "own", "marks"]);
/// # Ok::<(), bsp_geom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slab {
    /// Its middle.
    pub plane: Plane,
    /// How far it reaches on each side. It is zero for a plane that holds no marks.
    pub depth: f64,
}

/// How much of a mark a [`Slab`] takes from one of its sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// None of it.
    Nothing,
    /// All of it.
    Whole,
    /// What is behind a face of the slab.
    Part {
        /// The plane to cut by.
        face: Plane,
        /// The margin to cut with.
        margin: f64,
    },
}

impl Slab {
    /// A slab inside this many others should claim nothing. Three leave only a point between them,
    /// and claims could bring the same marks together for ever.
    pub const MOST_NESTED: u8 = 4;

    /// The slab of a plane that holds no marks.
    #[inline]
    pub fn thin(plane: Plane) -> Self {
        Self { plane, depth: 0.0 }
    }

    /// The depth that holds marks out to `reach`, and all that `noise` could put beside them. It
    /// is never zero.
    #[inline]
    pub fn depth_for(reach: f64, noise: f64) -> f64 {
        (reach.max(noise) + 2.0 * noise).max(f64::MIN_POSITIVE)
    }

    /// Whether the eye is inside it. That of an orthographic view never is.
    #[inline]
    pub fn holds(&self, view: &View) -> bool {
        self.depth > 0.0
            && (view.eye_point()).is_some_and(|eye| self.plane.distance(eye).abs() < self.depth)
    }

    /// A node's back, own, marks and front, from far to near. An eye inside it sees both sides
    /// through it.
    #[inline]
    pub fn arrange<T>(&self, [back, own, marks, front]: [T; 4], view: &View) -> [T; 4] {
        let (far, near) = if view.is_in_front_of(&self.plane) {
            (back, front)
        } else {
            (front, back)
        };
        if self.holds(view) {
            [far, near, own, marks]
        } else {
            [far, own, marks, near]
        }
    }

    /// What it takes of the mark with these ends, which is not cut by its plane.
    ///
    /// A segment that enters for only a few of the whole mesh's `tolerance` is left as it is, so
    /// only those that graze the plane are cut.
    pub fn claim(&self, ends: [DVec3; 2], tolerance: Tolerance) -> Claim {
        let across = Span::of_points(ends, &self.plane);
        let outwards = (across.min + across.max).signum();
        let face = Plane {
            normal: self.plane.normal * outwards,
            offset: self.plane.offset * outwards + self.depth,
        };
        let span = Span::of_points(ends, &face);
        if span.min >= 0.0 {
            return Claim::Nothing;
        }
        let margin = Tolerance::of_arithmetic(&Aabb::around(ends)).along(face.normal) / 4.0;
        let twice = tolerance + tolerance;
        let mut negligible = twice.for_cutting(face.normal, ends.into_iter());
        // One that runs along the plane lines up with its marks, however little of it later cuts leave.
        if negligible * Tolerance::NEARLY < twice.along(face.normal) {
            negligible /= Tolerance::NEARLY;
        }
        if span.max <= margin {
            Claim::Whole
        } else if -span.min > negligible.max(margin) {
            Claim::Part { face, margin }
        } else {
            Claim::Nothing
        }
    }
}
