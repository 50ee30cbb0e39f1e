//! Seeded random numbers, so that every run measures the same scenes.

use bsp_geom::glam::{DQuat, DVec3};

/// A seeded source of points, directions and rotations.
#[derive(Clone, Debug)]
pub struct Random(fastrand::Rng);

impl Random {
    /// Starts the sequence of this seed.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A point of the box between two corners.
    pub fn point(&mut self, min: DVec3, max: DVec3) -> DVec3 {
        min + (max - min) * DVec3::new(self.0.f64(), self.0.f64(), self.0.f64())
    }

    /// A unit vector.
    pub fn direction(&mut self) -> DVec3 {
        loop {
            let point = self.point(DVec3::NEG_ONE, DVec3::ONE);
            if (0.01..=1.0).contains(&point.length_squared()) {
                return point.normalize();
            }
        }
    }

    /// A rotation.
    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_axis_angle(self.direction(), self.0.f64() * std::f64::consts::TAU)
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }
}
