//! Meshes that change shape in every frame.

use std::f64::consts::TAU;

use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes;

use crate::movers::{Movers, PERIOD};
use crate::scenes::{named, scattered};
use crate::{Random, Workload, generated};

/// A mesh, its positions in each frame, and what else is in its scene.
#[derive(Clone, Debug)]
pub struct Deforming {
    /// What tables call it.
    pub name: &'static str,
    /// The mesh at rest.
    pub rest: Workload,
    /// Rigid objects, if there are any. They have no level.
    pub movers: Movers,
    positions: Vec<Vec<[f32; 3]>>,
    /// How far from the vertical axis the eye circles, and how high.
    orbit: [f64; 2],
}

impl Deforming {
    /// The scenes whose names are `wanted`. They use the model named spot, or a stand-in.
    pub fn scenes(models: &[Workload], wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let spot = named(models, "spot", || generated::blob(5856));
        let grid = shapes::height_field([0.5; 2], [100; 2], |_, _| 0.0);
        let water = Workload::from_shape("water", &grid);
        let waves = |at: DVec3, phase: f64| {
            at.with_y(0.012 * (23.0 * at.x + phase).sin() * (17.0 * at.z + phase).cos())
        };
        let (min, max) = spot.bounds();
        let twist = |at: DVec3, phase: f64| {
            let at = (at - min.midpoint(max)) / min.distance(max);
            DQuat::from_rotation_y(2.0 * phase.sin() * at.y) * at
        };
        let names = ["above", "grazing", "afloat", "twist"].into_iter();
        let scene = |name| match name {
            "above" => Self::new(name, &water, waves, [0.5, 1.5]),
            "grazing" => Self::new(name, &water, waves, [1.2, 0.1]),
            "afloat" => {
                let mut movers = scattered(name, water.clone(), spot.clone(), 12, 0.2);
                movers.level = Workload::new("nothing", 3);
                Self {
                    movers,
                    ..Self::new(name, &water, waves, [1.2, 0.8])
                }
            }
            _ => Self::new(name, &spot, twist, [1.2, 0.8]),
        };
        names.filter(|name| wanted(name)).map(scene).collect()
    }

    /// 600 cards of hair, which hang from a head, cross each other and sway.
    pub fn hair() -> Self {
        let (mut cards, mut random) = (Workload::new("hair", 3), Random::new(11));
        let mut card = shapes::height_field([0.02, 0.15], [1, 6], |_, z| -2.0 * z * z);
        (card.positions.iter_mut()).for_each(|at| *at = dvec3(at.x, at.z - 0.15, at.y));
        for _ in 0..600 {
            let root = random.direction() * 0.12;
            let turn = DQuat::from_rotation_y(root.x.atan2(root.z))
                * DQuat::from_scaled_axis(random.direction() * 0.5);
            let pose = DAffine3::from_rotation_translation(turn, root.with_y(root.y.abs()));
            cards.append(&card.positions, &card.indices, pose);
        }
        let sway = |at: DVec3, phase: f64| DQuat::from_rotation_z(phase.sin() * (at.y - 0.12)) * at;
        Self::new("600 hair cards", &cards, sway, [1.2, 0.3])
    }

    fn new(
        name: &'static str,
        rest: &Workload,
        bend: impl Fn(DVec3, f64) -> DVec3,
        orbit: [f64; 2],
    ) -> Self {
        let in_frame = |frame: usize| {
            let phase = TAU * frame as f64 / PERIOD as f64;
            let bent = rest.positions.iter().map(|&at| bend(at, phase));
            bent.map(|at| at.as_vec3().to_array()).collect()
        };
        Self {
            name,
            rest: rest.clone(),
            movers: Movers::new(name, Workload::new("nothing", 3)),
            positions: (0..PERIOD).map(in_frame).collect(),
            orbit,
        }
    }

    /// The mesh's positions in one frame.
    pub fn positions(&self, frame: usize) -> &[[f32; 3]] {
        &self.positions[frame % PERIOD]
    }

    /// The eye, which goes round by half a degree in each frame.
    pub fn eye(&self, frame: usize) -> DVec3 {
        let (sin, cos) = (20.1 + 0.5 * frame as f64).to_radians().sin_cos();
        dvec3(self.orbit[0] * cos, self.orbit[1], self.orbit[0] * sin)
    }
}
