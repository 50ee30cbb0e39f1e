//! A level full of drifting particles.

use std::f64::consts::TAU;

use bsp_dynamic::{Frame, ParticleId, Scene};
use bsp_geom::glam::DVec3;
use bsp_tree::Tree;

use crate::{PERIOD, Random, Workload, frame_from, orbit};

/// Particles that each swing about a random place in a level's box, seen by an orbiting eye.
#[derive(Debug)]
pub struct Particles {
    scene: Scene,
    /// Each one's handle, home and swing.
    particles: Vec<(ParticleId, DVec3, DVec3)>,
    eyes: Vec<DVec3>,
    frame: usize,
}

impl Particles {
    /// Scatters `count` of them.
    pub fn new(level: &Workload, count: usize) -> Self {
        let mut scene = Scene::new(Tree::new(level.mesh()).expect("within the limits"));
        let ((min, max), mut random) = (level.bounds(), Random::new(8));
        let scatter = |_| {
            let home = random.point(min, max);
            let id = scene.add_particle(home).expect("a finite position");
            (id, home, random.direction() * min.distance(max) / 100.0)
        };
        Self {
            particles: (0..count).map(scatter).collect(),
            scene,
            eyes: orbit(level),
            frame: 0,
        }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.particles.len()
    }

    /// Moves them all and orders the next frame.
    pub fn step(&mut self) -> Frame<'_> {
        self.frame += 1;
        let phase = (TAU * (self.frame % PERIOD) as f64 / PERIOD as f64).sin();
        for &(id, home, swing) in &self.particles {
            (self.scene.move_particle(id, home + swing * phase)).expect("a live handle");
        }
        frame_from(&mut self.scene, self.eyes[self.frame % self.eyes.len()])
    }
}
