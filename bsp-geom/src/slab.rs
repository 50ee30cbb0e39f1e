//! The thickness that a splitting plane has for segments and points.

use glam::DVec3;

use crate::split::Span;
use crate::{Aabb, Plane, Tolerance, View};

/// A splitting plane, and the space around it that belongs to the marks on it.
///
/// A mark within tolerance of a plane is on it, so that it is drawn after what it lies on. But a
/// ray along the plane can meet marks at any of those distances, and their tolerances differ. So a
/// plane that holds marks takes *every* mark out to one depth, and its faces then part marks exactly.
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
    /// A slab inside this many others claims nothing, so that every build ends. Claiming can put back
    /// together the marks that its plane has just parted. And nothing is lost by stopping: what is inside
    /// three slabs that cross is all at one point, within tolerance.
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
        // A segment that runs almost along the plane is in line with the slab's marks over a long stretch,
        // so much less of it is negligible.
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
