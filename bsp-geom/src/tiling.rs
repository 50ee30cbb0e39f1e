use glam::DVec3;

use crate::plane::area_vector;
use crate::{Element, Kind, Tolerance};

/// Adds up the pieces of an [`Element`], for validators to tell whether any is lost or doubled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tiling {
    sum: DVec3,
    pieces: u32,
}

impl Tiling {
    /// Adds the piece with these corners.
    pub fn add(&mut self, corners: impl ExactSizeIterator<Item = DVec3>) {
        self.sum += measure(corners);
        self.pieces += 1;
    }

    /// The number of pieces added.
    pub fn pieces(&self) -> u32 {
        self.pieces
    }

    /// Whether the pieces have the element's area or length, to within its tolerance and `noise`.
    pub fn adds_up_to(&self, element: Element<'_>, noise: Tolerance) -> bool {
        let error =
            8.0 * (element.tolerance() + noise).per_axis().length() * f64::from(self.pieces).sqrt();
        let allowed = match element.kind() {
            Kind::Polygon => error * element.bounds().diagonal(),
            Kind::Segment => error,
            Kind::Point => 0.0,
        };
        self.pieces > 0 && self.sum.distance(measure(element.positions())) <= allowed
    }
}

/// A vector that adds up over pieces: twice the area, the run of a segment, or one for a point.
fn measure(corners: impl ExactSizeIterator<Item = DVec3>) -> DVec3 {
    match Kind::with_corners(corners.len()) {
        Kind::Polygon => area_vector(corners),
        Kind::Segment => corners.fold(DVec3::ZERO, |start, end| end - start),
        Kind::Point => DVec3::ONE,
    }
}
