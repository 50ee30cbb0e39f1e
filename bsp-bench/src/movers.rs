//! A level with objects that move through it.

use bsp_dynamic::{Frame, ObjectId, Placement, Scene, View};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_tree::Tree;

use crate::Workload;

/// Motion repeats after this many frames.
pub const PERIOD: usize = 30;

/// A level, some models, and where each copy of a model is in each frame.
#[derive(Clone, Debug)]
pub struct Movers {
    /// What tables call it.
    pub name: &'static str,
    /// The static part.
    pub level: Workload,
    /// What the objects are copies of.
    pub models: Vec<Workload>,
    /// Which model each object is.
    pub copies: Vec<usize>,
    poses: Vec<Vec<DAffine3>>,
}

impl Movers {
    /// A level with no objects yet.
    pub(crate) fn new(name: &'static str, level: Workload) -> Self {
        Self {
            name,
            level,
            models: Vec::new(),
            copies: Vec::new(),
            poses: vec![Vec::new(); PERIOD],
        }
    }

    /// Adds a copy of the last model, whose pose is a function of an angle that goes once round.
    pub(crate) fn add(&mut self, pose: impl Fn(f64) -> DAffine3) {
        self.copies.push(self.models.len() - 1);
        for (frame, poses) in self.poses.iter_mut().enumerate() {
            poses.push(pose(std::f64::consts::TAU * frame as f64 / PERIOD as f64));
        }
    }

    /// The transform of every object in one frame.
    pub fn poses(&self, frame: usize) -> &[DAffine3] {
        &self.poses[frame % PERIOD]
    }

    /// Whether any object ever moves.
    pub fn has_motion(&self) -> bool {
        self.poses(0) != self.poses(1)
    }

    /// The level, then every object in world space.
    pub fn flattened(&self, frame: usize) -> Workload {
        let mut all = self.level.clone();
        for (&model, &pose) in self.copies.iter().zip(self.poses(frame)) {
            all.append(
                &self.models[model].positions,
                &self.models[model].indices,
                pose,
            );
        }
        all
    }

    /// The scene at frame 0, and the handles of its objects.
    pub fn scene(&self, placement: Placement) -> (Scene, Vec<ObjectId>) {
        let build = |workload: &Workload| Tree::new(workload.mesh()).expect("within the limits");
        let (mut scene, trees) = (
            Scene::new(build(&self.level)),
            Vec::from_iter(self.models.iter().map(build)),
        );
        let add = |(&model, &pose): (&usize, &DAffine3)| {
            let object = scene
                .add(trees[model].clone(), pose)
                .expect("a finite pose");
            (scene.set_placement(object, placement)).expect("a live handle");
            object
        };
        let objects = self.copies.iter().zip(self.poses(0)).map(add).collect();
        (scene, objects)
    }

    /// Moves `objects`, which are the first ones or all of them, to their poses in `frame`.
    pub fn advance(&self, scene: &mut Scene, objects: &[ObjectId], frame: usize) {
        for (&object, &pose) in objects.iter().zip(self.poses(frame)) {
            scene.set_transform(object, pose).expect("a live handle");
        }
    }
}

/// A scene's frame from an eye. Its indices and vertices are then ready to upload.
pub fn frame_from(scene: &mut Scene, eye: DVec3) -> Frame<'_> {
    let view = View::eye(eye).expect("a finite eye");
    scene.frame(view).expect("within the limits")
}
