//! The paths that the eye takes.

use bsp_geom::glam::DVec3;

use crate::{Random, Workload};

/// A full turn around the workload, half a degree at a step, from a little above it and one
/// diagonal away from its centre.
pub fn orbit(workload: &Workload) -> Vec<DVec3> {
    let direction = |step: u32| {
        let (sin, cos) = (20.1 + 0.5 * f64::from(step)).to_radians().sin_cos();
        DVec3::new(sin, 0.4, cos).normalize()
    };
    around(workload, (0..720).map(direction))
}

/// Eyes at the same distance as the orbit's, each in a random direction.
pub fn jumps(workload: &Workload) -> Vec<DVec3> {
    let mut random = Random::new(1);
    around(workload, (0..32).map(|_| random.direction()))
}

fn around(workload: &Workload, directions: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
    let (min, max) = workload.bounds();
    let eye = |direction| min.midpoint(max) + direction * min.distance(max);
    directions.map(eye).collect()
}
