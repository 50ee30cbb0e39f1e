//! A splitting plane, and which side of it each shape is on by itself.

use glam::DVec3;

use crate::split::{Side, Span};
use crate::{Plane, Tolerance};

/// A plane is shallow to a shape that rises less than one in this many. At any steeper angle, things
/// that lie on each other are cut within a few dozen tolerances of the same place.
const SHALLOW: f64 = 16.0;
/// A shape, what lies on it and the plane's slab may each be off by a tolerance or two.
const BAND: f64 = 4.0;

/// A plane that is about to divide some shapes.
#[derive(Clone, Copy, Debug)]
pub struct Blade {
    /// The plane itself.
    pub plane: Plane,
    /// Things that lie on each other can be parted only this near the plane.
    pub band: f64,
    /// What our own arithmetic may add to a distance.
    pub noise: f64,
    /// Angles are measured where the tolerance is the same along each axis, so that scaling an axis
    /// changes none. These are the units of that space, and the plane's normal there.
    units: DVec3,
    normal_in_units: DVec3,
}

impl Blade {
    /// `widest` covers the tolerance of every shape, and `noise` the rounding in every distance.
    #[inline]
    pub fn new(plane: Plane, widest: Tolerance, noise: Tolerance) -> Self {
        let units = widest.per_axis() * widest.per_axis().max_element().recip();
        let units = DVec3::select(units.cmpgt(DVec3::ZERO), units, DVec3::ONE);
        Self {
            plane,
            band: BAND * widest.along(plane.normal),
            noise: noise.along(plane.normal),
            units,
            normal_in_units: plane.normal * units,
        }
    }

    /// Whether a shape with this span comes within the band.
    #[inline]
    pub fn touches(&self, span: Span) -> bool {
        (span.min <= self.band) & (span.max >= -self.band)
    }

    /// Whether it is nearly parallel to a polygon with this normal, of any length. It is to a zero one.
    #[inline]
    pub fn is_shallow_to_face(&self, normal: DVec3) -> bool {
        let normal = normal * self.units;
        let along = normal.dot(self.normal_in_units);
        let squared_cosine = 1.0 - 1.0 / (SHALLOW * SHALLOW);
        along * along
            >= normal.length_squared() * (self.normal_in_units.length_squared() * squared_cosine)
    }

    /// Whether it is nearly parallel to a segment that runs along `edge`. It is to a point.
    #[inline]
    pub fn is_shallow_to_edge(&self, edge: DVec3) -> bool {
        let edge = edge / self.units;
        let rise = SHALLOW * edge.dot(self.normal_in_units);
        rise * rise <= edge.length_squared() * self.normal_in_units.length_squared()
    }

    /// The axis that it faces most squarely.
    #[inline]
    pub fn axis(&self) -> usize {
        self.normal_in_units.abs().max_position()
    }

    /// A plane through an edge that lies in this one, and steep to it, with `inside` behind it. It
    /// leans off the upright by the slope `lean`, since upright planes often hold walls.
    pub fn fence(&self, [from, to]: [DVec3; 2], inside: DVec3, lean: f64) -> Option<Plane> {
        let across = ((to - from) / self.units).cross(self.normal_in_units);
        let normal =
            (across.try_normalize()? + self.normal_in_units.try_normalize()? * lean) / self.units;
        // The lean has no say in which way is out: in a sliver, height would outweigh width.
        let outwards = across.dot((from - inside) / self.units).signum();
        Plane::through(from, normal * outwards)
    }

    /// The side of a shape with this span, whose tolerance along the normal is `margin`. Its
    /// [`cutting_margin`](Self::cutting_margin) takes work to find, and is seldom asked for.
    #[inline(always)]
    pub fn side(&self, span: Span, margin: f64, cutting_margin: impl FnOnce() -> f64) -> Side {
        let side = span.side(margin);
        let overhang = if -span.min < span.max {
            -span.min
        } else {
            span.max
        };
        if (overhang > self.noise) & (overhang <= margin) & (side != Side::On) {
            span.side(cutting_margin())
        } else {
            side
        }
    }

    /// Corners within this of the plane need no cut, in a shape that is not on it.
    #[inline]
    pub fn cutting_margin(
        &self,
        tolerance: Tolerance,
        corners: impl ExactSizeIterator<Item = DVec3> + Clone,
    ) -> f64 {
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
    fn a_fence_faces_away_from_a_sliver_that_is_as_narrow_as_it_is_out_of_level() {
        let edge = [dvec3(0.0, 0.0, -1e-6), dvec3(1.0, 0.0, 1e-6)];
        let widest = Tolerance::of(&Aabb::around(edge), Precision::decimals(6));
        let blade = Blade::new(Plane::on_axis(2, 0.0), widest, Tolerance::default());
        for lean in [0.4, -0.4] {
            let fence = blade.fence(edge, dvec3(0.7, 1e-7, 3e-7), lean).unwrap();
            assert!(fence.distance(dvec3(0.5, -1.0, 0.0)) > 0.5, "{lean}");
        }
    }
}
