//! Levels with copies of one model moving through them.

use std::f64::consts::TAU;

use bsp_dynamic::{ObjectId, Placement, Scene};
use bsp_geom::glam::{DAffine3, DQuat, DVec3};
use bsp_geom::shapes;
use bsp_tree::Tree;

use crate::{Random, Workload, generated};

/// Motion repeats after this many frames.
pub const PERIOD: usize = 30;

/// A level, a model, and where each copy of the model is in each frame.
///
/// Every copy tumbles and circles a random place, so that it has a new pose in every frame.
#[derive(Clone, Debug)]
pub struct Movers {
    /// What tables call it.
    pub name: &'static str,
    /// The static part.
    pub level: Workload,
    /// The model that moves.
    pub model: Workload,
    poses: Vec<Vec<DAffine3>>,
}

impl Movers {
    /// *Herd*, *swarm*, *crowd* and *apart*, from `models` named dungeon, spot and
    /// CornellBox-Water, or from generated stand-ins for those that are missing.
    pub fn all(models: &[Workload]) -> [Self; 4] {
        let named = |name| models.iter().find(|model| model.name == name).cloned();
        let dungeon = named("dungeon").unwrap_or_else(generated::level);
        let water = named("CornellBox-Water").unwrap_or_else(generated::pool);
        let spot = named("spot").unwrap_or_else(|| generated::blob(5856));
        let ball = Workload::from_shape("ball", &shapes::sphere(1.0, 16, 8));
        [
            Self::scattered("herd", dungeon.clone(), spot.clone(), 100, 0.04),
            Self::scattered("swarm", dungeon, ball.clone(), 1000, 0.015),
            Self::scattered("crowd", water, spot, 10, 0.2),
            Self::apart(ball),
        ]
    }

    /// `count` copies anywhere in the level's box, each `size` of its diagonal across.
    fn scattered(
        name: &'static str,
        level: Workload,
        model: Workload,
        count: usize,
        size: f64,
    ) -> Self {
        let (min, max) = level.bounds();
        let mut random = Random::new(4);
        let homes = (0..count).map(|_| random.point(min, max)).collect();
        Self::new(name, level, model, homes, size * min.distance(max))
    }

    /// 1,000 copies above a floor, none of which comes near another or near the floor.
    fn apart(model: Workload) -> Self {
        let floor = shapes::height_field([20.0; 2], [1; 2], |_, _| 0.0);
        let level = Workload::from_shape("floor", &floor);
        let mut random = Random::new(5);
        let cell = |i: u32| DVec3::from([i % 10, i / 100, i / 10 % 10].map(f64::from)) * 4.0;
        let corner = DVec3::new(-18.0, 3.0, -18.0);
        let homes = (0..1000).map(|i| cell(i) + random.point(corner, corner + 1.0));
        Self::new("apart", level, model, homes.collect(), 1.0)
    }

    fn new(
        name: &'static str,
        level: Workload,
        model: Workload,
        homes: Vec<DVec3>,
        diagonal: f64,
    ) -> Self {
        let (min, max) = model.bounds();
        let fit = DAffine3::from_scale(DVec3::splat(diagonal / min.distance(max)))
            * DAffine3::from_translation(-min.midpoint(max));
        let mut random = Random::new(6);
        let mut poses = vec![Vec::new(); PERIOD];
        for home in homes {
            let (start, axis) = (random.rotation(), random.direction());
            for (frame, poses) in poses.iter_mut().enumerate() {
                let angle = TAU * frame as f64 / PERIOD as f64;
                let circling = start * DVec3::new(angle.sin(), 0.0, angle.cos()) * diagonal / 4.0;
                let rotation = DQuat::from_axis_angle(axis, angle) * start;
                poses.push(DAffine3::from_rotation_translation(rotation, home + circling) * fit);
            }
        }
        Self {
            name,
            level,
            model,
            poses,
        }
    }

    /// The transform of every copy in one frame.
    pub fn poses(&self, frame: usize) -> &[DAffine3] {
        &self.poses[frame % PERIOD]
    }

    /// The level, then every copy in world space.
    pub fn flattened(&self, frame: usize) -> Workload {
        let mut all = self.level.clone();
        for &pose in self.poses(frame) {
            all.append(&self.model.positions, &self.model.indices, pose);
        }
        all
    }

    /// The scene at frame 0, and the handles of the copies.
    pub fn scene(&self, placement: Placement) -> (Scene, Vec<ObjectId>) {
        let build = |workload: &Workload| Tree::new(workload.mesh()).expect("within the limits");
        let (mut scene, model) = (Scene::new(build(&self.level)), build(&self.model));
        let add = |&pose: &DAffine3| {
            let object = scene.add(model.clone(), pose).expect("a finite pose");
            (scene.set_placement(object, placement)).expect("a live handle");
            object
        };
        let objects = self.poses(0).iter().map(add).collect();
        (scene, objects)
    }

    /// Moves `objects`, which are the first copies or all of them, to their poses in `frame`.
    pub fn advance(&self, scene: &mut Scene, objects: &[ObjectId], frame: usize) {
        for (&object, &pose) in objects.iter().zip(self.poses(frame)) {
            scene.set_transform(object, pose).expect("a live handle");
        }
    }
}
