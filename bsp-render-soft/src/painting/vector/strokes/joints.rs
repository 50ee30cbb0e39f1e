//! Chooses where two strokes of one polyline meet.
//!
//! They do not meet at a corner, where flat ends would leave a notch outside. Translucent ones also keep
//! clear of where the two sides overlap inside a corner, which would be painted twice.

use glam::DVec2;

use super::order::{Piece, are_in_line, continues};
use crate::painting::marks::Mark;

/// How many pixels past a corner a stroke must go to be drawn with a join there.
const LEAST_CLEARANCE: f64 = 1.0;

/// A place on a polyline.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) position: DVec2,
    /// Pixels from the polyline's start.
    pub(super) along: f64,
}

impl Place {
    pub(super) fn of_end(marks: &[Mark], piece: &Piece, end: usize) -> Self {
        let (mark, share) = (&marks[piece.mark as usize], piece.shares[end]);
        Self {
            position: mark.at(share).truncate(),
            along: mark.start + share * mark.length(),
        }
    }
}

/// A place on a straight side of a polyline.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    side_start: Place,
    side_length: f64,
    direction: DVec2,
    distance: f64,
}

impl Joint {
    /// The place so many pixels further on, but never past a corner.
    pub(super) fn moved(&self, pixels: f64) -> Place {
        let distance = (self.distance + pixels).min(self.side_length).max(0.0);
        Place {
            position: self.side_start.position + self.direction * distance,
            along: self.side_start.along + distance,
        }
    }
}

/// For each piece, where a stroke that starts with it meets the stroke before: the nearest place on the
/// same straight side that is clear of its corners.
pub(super) fn joints(marks: &[Mark], pieces: &[Piece]) -> Vec<Joint> {
    let mark = |piece: &Piece| &marks[piece.mark as usize];
    let clearance = |next: usize| match pieces.get(next.wrapping_sub(1)..=next) {
        Some([before, after]) if continues(marks, before, after) => {
            let [before, after] = [before, after].map(mark);
            let turn = before.direction().angle_to(after.direction());
            match after.is_opaque() {
                true => LEAST_CLEARANCE,
                false => (after.half.x * (turn / 2.0).tan().abs()).max(LEAST_CLEARANCE),
            }
        }
        _ => 0.0,
    };
    let mut joints = Vec::with_capacity(pieces.len());
    for side in pieces.chunk_by(|a, b| continues(marks, a, b) && are_in_line(marks, a, b)) {
        let from = Place::of_end(marks, &side[0], 0);
        let length = Place::of_end(marks, &side[side.len() - 1], 1).along - from.along;
        let [first, last] = [joints.len(), joints.len() + side.len()]
            .map(|corner| clearance(corner).min(length / 2.0));
        let direction = mark(&side[0]).direction();
        joints.extend(side.iter().map(|piece| {
            let distance = Place::of_end(marks, piece, 0).along - from.along;
            Joint {
                side_start: from,
                side_length: length,
                direction,
                distance: distance.max(first).min(length - last),
            }
        }));
    }
    joints
}
