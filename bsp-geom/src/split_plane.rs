//! The one way to classify a shape against a splitting plane, for building, inserting and merging.

use glam::DVec3;

use crate::convex_shape::ConvexShape;
use crate::split::{Side, Span, lesser};
use crate::{Mesh, Plane, Tolerance};

/// A plane is shallow to a shape that rises less than one in this many. At any steeper angle, things
/// that lie on each other are cut within a few dozen tolerances of the same place.
const SHALLOW: f64 = 16.0;
/// A shape, what lies on it and the plane's slab may each be off by a tolerance or two.
const TIE_BAND: f64 = 4.0;

/// The tolerances that hold for all the shapes that are being divided.
#[derive(Clone, Copy, Debug, Default)]
pub struct Margins {
    /// Covers the tolerance of every shape.
    pub widest: Tolerance,
    /// Covers the rounding in every distance.
    pub noise: Tolerance,
    /// How much farther than its own tolerance the guarantee lets every shape move.
    pub allowance: Tolerance,
}

impl Margins {
    /// Those for the elements of a mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        Self {
            widest,
            noise: Tolerance::of_arithmetic(&mesh.bounds()),
            allowance: widest + widest,
        }
    }
}

/// A plane that is about to divide some shapes.
#[derive(Clone, Copy, Debug)]
pub struct SplitPlane {
    /// The plane itself.
    pub plane: Plane,
    /// Things that lie on each other can be parted only this near the plane.
    pub tie_band: f64,
    /// What our own arithmetic may add to a distance.
    pub noise: f64,
    /// Angles are measured where the tolerance is the same along each axis, so that scaling an axis
    /// changes none. These are the units of that space, and the plane's normal there.
    units: DVec3,
    normal_in_units: DVec3,
}

impl SplitPlane {
    /// `widest` and `noise` are as in [`Margins`].
    #[inline]
    pub fn new(plane: Plane, widest: Tolerance, noise: Tolerance) -> Self {
        let units = widest.per_axis() * widest.per_axis().max_element().recip();
        let units = DVec3::select(units.cmpgt(DVec3::ZERO), units, DVec3::ONE);
        Self {
            plane,
            tie_band: TIE_BAND * widest.along(plane.normal),
            noise: noise.along(plane.normal),
            units,
            normal_in_units: plane.normal * units,
        }
    }

    /// Whether a shape with this span comes within the tie band.
    #[inline]
    pub fn touches(&self, span: Span) -> bool {
        (span.min <= self.tie_band) & (span.max >= -self.tie_band)
    }

    /// Whether it is nearly parallel to a polygon with this normal, of any length. It is to a zero one.
    #[inline]
    pub(crate) fn is_shallow_to_face(&self, normal: DVec3) -> bool {
        let normal = normal * self.units;
        let along = normal.dot(self.normal_in_units);
        let squared_cosine = 1.0 - 1.0 / (SHALLOW * SHALLOW);
        along * along
            >= normal.length_squared() * (self.normal_in_units.length_squared() * squared_cosine)
    }

    /// Whether it is nearly parallel to a shape. It is to a point.
    #[inline(always)]
    pub fn is_shallow_to(&self, shape: impl ConvexShape) -> bool {
        if let Some(normal) = shape.normal() {
            return self.is_shallow_to_face(normal);
        }
        let [start, end] = shape.ends();
        let edge = (end - start) / self.units;
        let rise = SHALLOW * edge.dot(self.normal_in_units);
        rise * rise <= edge.length_squared() * self.normal_in_units.length_squared()
    }

    /// Whether a shape with this span touches it at a shallow angle.
    #[inline(always)]
    pub fn is_grazed_by(&self, shape: impl ConvexShape, span: Span) -> bool {
        self.touches(span) & self.is_shallow_to(shape)
    }

    /// The axis that it faces most squarely.
    #[inline]
    pub fn axis(&self) -> usize {
        self.normal_in_units.abs().max_position()
    }

    /// A plane through an edge that lies in this one, and steep to it, with `inside` behind it. It
    /// leans off the upright by the slope `lean`, since upright planes often hold walls.
    pub fn steep_plane_through(
        &self,
        [from, to]: [DVec3; 2],
        inside: DVec3,
        lean: f64,
    ) -> Option<Plane> {
        let across = ((to - from) / self.units).cross(self.normal_in_units);
        let normal =
            (across.try_normalize()? + self.normal_in_units.try_normalize()? * lean) / self.units;
        // The lean has no say in which way is out: in a sliver, height would outweigh width.
        let outwards = across.dot((from - inside) / self.units).signum();
        Plane::through(from, normal * outwards)
    }

    /// The side that a shape with this span is on by itself.
    ///
    /// It is on the plane if all of it is within tolerance. Otherwise a corner that reaches just over the
    /// plane needs no cut if it is within the [`cutting_margin`](Self::cutting_margin), which may be less.
    #[inline(always)]
    pub fn side_of(&self, shape: impl ConvexShape, span: Span) -> Side {
        let margin = shape.tolerance().along(self.plane.normal);
        let (side, overhang) = (span.side(margin), lesser(-span.min, span.max));
        if (overhang > self.noise) & (overhang <= margin) & (side != Side::On) {
            span.side(self.cutting_margin(shape))
        } else {
            side
        }
    }

    /// Corners within this of the plane need no cut, in a shape that is not on it.
    #[inline]
    pub fn cutting_margin(&self, shape: impl ConvexShape) -> f64 {
        let (tolerance, corners) = (shape.tolerance(), shape.corners());
        let margin = tolerance.along(self.plane.normal);
        let is_in_doubt = corners.clone().fold(false, |any, corner| {
            let distance = self.plane.distance(corner).abs();
            any | (distance > self.noise) & (distance <= margin)
        });
        if is_in_doubt {
            let within = tolerance.for_cutting(self.plane.normal, corners);
            within.max(self.noise).min(margin)
        } else {
            margin.min(self.noise)
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::{Aabb, Precision};

    #[test]
    fn a_steep_plane_faces_away_from_a_sliver_that_is_as_narrow_as_it_is_out_of_level() {
        let edge = [dvec3(0.0, 0.0, -1e-6), dvec3(1.0, 0.0, 1e-6)];
        let widest = Tolerance::of(&Aabb::around(edge), Precision::decimals(6));
        let split = SplitPlane::new(Plane::on_axis(2, 0.0), widest, Tolerance::default());
        for lean in [0.4, -0.4] {
            let plane = split
                .steep_plane_through(edge, dvec3(0.7, 1e-7, 3e-7), lean)
                .unwrap();
            assert!(plane.distance(dvec3(0.5, -1.0, 0.0)) > 0.5, "{lean}");
        }
    }
}
