//! Depth measured in pixels, so that one tolerance suits a scene of any size.

use glam::{DVec2, DVec3};

use crate::{Projection, ScreenPoint, Viewport};

/// The steepest slope that counts as a tilt, in pixels of depth for each pixel across. Anything
/// steeper is nearly edge-on, and says little about the depths beside it.
pub(crate) const STEEPEST: f64 = 4.0;

/// How far the nearness `other` is in front of `nearness`, in pixels at that depth.
pub(crate) fn lead(viewport: &Viewport, other: f64, nearness: f64) -> f64 {
    (other - nearness) / one_pixel(viewport, nearness)
}

/// The nearness that is `pixels` in front of `nearness`.
pub(crate) fn raised(viewport: &Viewport, nearness: f64, pixels: f64) -> f64 {
    nearness + pixels * one_pixel(viewport, nearness)
}

/// The change in nearness that one pixel's depth makes.
pub(crate) fn one_pixel(viewport: &Viewport, nearness: f64) -> f64 {
    let depth = viewport.pixels_per_unit(nearness).recip();
    match viewport.camera().projection() {
        Projection::Orthographic { .. } => depth,
        _ => depth * nearness * nearness,
    }
}

/// A plane, as its nearness at each place on the picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthPlane {
    pub(crate) origin: DVec2,
    /// At the origin.
    pub(crate) nearness: f64,
    /// The gain in nearness for each pixel rightwards and downwards.
    pub(crate) slope: DVec2,
}

impl DepthPlane {
    /// The plane of a polygon that has some area on the picture.
    pub(crate) fn of_polygon(corners: &[ScreenPoint]) -> Self {
        let first = corners[0];
        let spoke = |corner: &ScreenPoint| {
            (corner.position - first.position).extend(corner.nearness - first.nearness)
        };
        let fan = (corners[1..].windows(2)).map(|pair| spoke(&pair[0]).cross(spoke(&pair[1])));
        let normal: DVec3 = fan.sum();
        Self {
            origin: first.position,
            nearness: first.nearness,
            slope: -normal.truncate() / normal.z,
        }
    }

    /// The least and the greatest nearness in a box.
    #[inline(always)]
    pub(crate) fn range(&self, min: DVec2, max: DVec2) -> [f64; 2] {
        let (middle, rise) = (
            self.at(min.midpoint(max)),
            self.slope.abs().dot(max - min) / 2.0,
        );
        [middle - rise, middle + rise]
    }

    /// The nearness at `position`.
    #[inline(always)]
    pub(crate) fn at(&self, position: DVec2) -> f64 {
        self.nearness + (position - self.origin).dot(self.slope)
    }
}
