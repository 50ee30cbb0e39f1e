//! The aquarium's loop of time, and the surface on which its boat rides.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::model::{Channel, Model, NodeId};

/// Seconds after which everything is back where it began.
pub(super) const PERIOD: f64 = 12.0;
const KEYS: u32 = 360;

pub(super) fn water_level(x: f64, z: f64) -> f64 {
    1.55 + 0.03 * (3.1 * x + 1.7 * z).sin() + 0.02 * (4.3 * z - 2.2 * x).cos()
}

/// Moves a node round a loop. `pose` takes an angle that makes one turn in the period.
pub(super) fn animate(model: &mut Model, node: NodeId, pose: impl Fn(f64) -> (DVec3, DQuat)) {
    let shares = (0..=KEYS).map(|key| f64::from(key) / f64::from(KEYS));
    let keys: Vec<_> = shares
        .map(|share| (share * PERIOD, pose(share * TAU)))
        .collect();
    model.animate(Channel::translation(
        node,
        keys.iter().map(|&(time, (at, _))| (time, at)),
    ));
    model.animate(Channel::rotation(
        node,
        keys.iter().map(|&(time, (_, turn))| (time, turn)),
    ));
}
