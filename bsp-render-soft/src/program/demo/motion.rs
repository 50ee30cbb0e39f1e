//! The aquarium's loop of time, and its water's surface.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use crate::model::{Channel, Model, NodeId};

/// Seconds after which everything is back where it began.
pub(super) const PERIOD: f64 = 12.0;
const KEYS: u32 = 360;

/// Half the water's extent along x and along z.
pub(super) const HALF: [f64; 2] = [2.0, 1.1];
/// Standing waves, which are nil at the glass: how many humps each has along x and along z, and how
/// often it swings in a period.
const WAVES: [([f64; 2], f64); 2] = [([5.0, 2.0], 4.0), ([3.0, 3.0], 5.0)];
const WAVE_HEIGHT: f64 = 0.03;

/// The height of each standing wave at its greatest swing.
pub(super) fn waves(x: f64, z: f64) -> [f64; 2] {
    let along = |humps: f64, share: f64| (humps * PI * (share + 1.0) / 2.0).sin();
    WAVES
        .map(|(humps, _)| WAVE_HEIGHT * along(humps[0], x / HALF[0]) * along(humps[1], z / HALF[1]))
}

/// How far each wave has swung, from -1 to 1, at an angle that makes one turn in the period.
fn swings(angle: f64) -> [f64; 2] {
    WAVES.map(|(_, rate)| (rate * angle).sin())
}

/// The water's surface at such an angle.
pub(super) fn surface_level(x: f64, z: f64, angle: f64) -> f64 {
    let ([first, second], [by_first, by_second]) = (waves(x, z), swings(angle));
    water_level(x, z) + first * by_first + second * by_second
}

/// Swings the morph targets of a node, which are the [`waves`].
pub(super) fn ripple(model: &mut Model, node: NodeId) {
    let shares = (0..=KEYS).map(|key| f64::from(key) / f64::from(KEYS));
    model.animate(Channel::weights(
        node,
        shares.map(|share| (share * PERIOD, swings(share * TAU))),
    ));
}

/// The water's surface without its standing waves.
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
