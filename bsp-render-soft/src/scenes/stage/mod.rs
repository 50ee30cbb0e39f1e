//! Models as one scene that plays over time.

mod deform;
mod fill;
mod occupant;
mod options;
mod playback;
mod roster;
mod section;
mod staged;
mod surface;

use bsp_dynamic::{Owner, Placement, Scene};
use bsp_geom::{Aabb, Mesh, SkipReason, View};
use glam::DAffine3;

pub use fill::StageFrame;
pub use options::{Counts, StageError, StageOptions};
pub use section::{Section, SectionReport};

use crate::model::Model;
use crate::{Camera, Drawing, Source};
use occupant::{DressedTree, Occupant, Substance};
use roster::Roster;
use staged::StagedModel;
use surface::Surface;

/// Any number of [`Model`]s in one [`Scene`], which is updated from moment to moment.
///
/// What never moves goes into one static tree. A node that moves is a container, and shares its
/// geometry's tree with the other instances. A skinned or morphing one is [deformed](Scene::deform)
/// whenever its shape changes. Segments and points stay out of the trees, unless
/// [`StageOptions::order_marks`] asks for them.
///
/// ```
/// use bsp_geom::{View, glam::DVec3, shapes};
/// use bsp_render_soft::model::{Channel, Geometry, Model};
/// use bsp_render_soft::{Drawing, Material, Stage, StageOptions};
///
/// let mut model = Model::default();
/// let gray = model.add_material(Material::default());
/// let cube = model.show(Geometry::from_shape(&shapes::cuboid(DVec3::ONE), gray));
/// model.animate(Channel::translation(cube, [(0.0, DVec3::ZERO), (1.0, DVec3::X)]));
///
/// let mut stage = Stage::new(vec![model], &StageOptions::default())?;
/// let mut drawing = Drawing::default();
/// stage.set_time(0.5)?;
/// stage.order(View::eye([0.0, 0.0, 5.0])?)?.fill(&mut drawing);
/// assert_eq!(drawing.len(), 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Stage {
    scene: Scene,
    models: Vec<StagedModel>,
    roster: Roster,
}

impl Stage {
    /// Builds the trees, and sets the time to [`StageOptions::time`].
    ///
    /// # Errors
    /// If a model is not valid, the animation asked for is in none of them, or a tree is past a limit.
    pub fn new(models: Vec<Model>, options: &StageOptions) -> Result<Self, StageError> {
        let _span = tracing::info_span!("stage").entered();
        options::check_time(options.time)?;
        let chosen = options.choose_animations(&models)?;
        let mut roster = Roster::default();
        let (mut mesh, mut surface) = (Mesh::default(), Surface::default());
        let mut staged = Vec::new();
        for (model, chosen) in models.into_iter().zip(chosen) {
            model.validate()?;
            let first_material = roster.materials.len() as u32;
            roster.materials.extend_from_slice(&model.materials);
            let model = StagedModel::new(model, first_material, chosen, options);
            model.bake(&mut mesh, &mut surface, &mut roster)?;
            staged.push(model);
        }
        let body = DressedTree::build(mesh, surface, options)?;
        let mut scene = Scene::new(body.tree.clone());
        // The models have their depth already, and a file's is limited when it is read.
        scene.set_depth_limit(usize::MAX);
        if let Some(most) = options.fragment_limit {
            scene.set_fragment_limit(most, 0);
        }
        roster.add(Occupant::new(
            Owner::Static,
            Substance::Tree(body),
            DAffine3::IDENTITY,
        ));
        for model in &mut staged {
            model.enter(&mut scene, &mut roster, options)?;
        }
        Ok(Self {
            scene,
            models: staged,
            roster,
        })
    }

    /// Moves everything to where it is at `time`, in seconds. Only what has changed is touched.
    ///
    /// # Errors
    /// If the time or a transform is not finite, or a deformed geometry is out of range. What could
    /// not be moved stays as it was.
    pub fn set_time(&mut self, time: f64) -> Result<(), StageError> {
        options::check_time(time)?;
        (self.models.iter_mut())
            .try_for_each(|model| model.seek(time, &mut self.scene, &mut self.roster.occupants))
    }

    /// Sets how every moving object is placed among the others. It starts as [`Placement::Exact`].
    pub fn set_placement(&mut self, placement: Placement) {
        for model in &self.models {
            model.set_placement(placement, &mut self.scene, &self.roster.occupants);
        }
    }

    /// Orders the scene for a view.
    ///
    /// # Errors
    /// If ordering the moving objects needs more fragments than the scene's limit.
    pub fn order(&mut self, view: View) -> Result<StageFrame<'_>, StageError> {
        Ok(StageFrame {
            frame: self.scene.frame(view)?,
            roster: &self.roster,
        })
    }

    /// Fills `drawing` as most renderers would: whole primitives, sorted by the depth of their
    /// centroids. That order is often wrong, and is here to compare with.
    pub fn fill_by_centroid(&self, view: View, drawing: &mut Drawing) {
        self.roster.fill_by_centroid(&self.scene, view, drawing);
    }

    /// How much the scene holds, each instance counted. What deforms counts in its first shape.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.roster
            .occupants
            .iter()
            .for_each(|occupant| counts += occupant.counts());
        counts
    }

    /// The primitives that are left out, as a drawing would have named them. In the static geometry,
    /// which is object 0, they are numbered through the models and their nodes in order.
    pub fn skipped(&self) -> impl Iterator<Item = (Source, SkipReason)> {
        self.roster
            .occupants
            .iter()
            .zip(0..)
            .flat_map(|(occupant, object)| {
                let skipped = match &occupant.substance {
                    Substance::Tree(body) => body.tree.mesh().skipped(),
                    Substance::Particle(_) => &[],
                };
                skipped.iter().map(move |it| {
                    (
                        Source {
                            object,
                            ..it.primitive.into()
                        },
                        it.reason,
                    )
                })
            })
    }

    /// The time of the last key that plays, or zero if nothing moves.
    pub fn duration(&self) -> f64 {
        self.models
            .iter()
            .map(StagedModel::duration)
            .fold(0.0, f64::max)
    }

    /// A box around everything, at moments spread over the whole animation. It is for framing:
    /// between those moments something may reach a little outside.
    pub fn bounds(&self) -> Aabb {
        let moving = self.models.iter().map(StagedModel::swept_bounds);
        moving.fold(self.roster.occupants[0].local_bounds(), |all, bounds| {
            all.union(&bounds)
        })
    }

    /// The names of the cameras that the models' nodes carry.
    pub fn camera_names(&self) -> impl Iterator<Item = &str> {
        self.models
            .iter()
            .flat_map(|it| &it.model.cameras)
            .map(|camera| camera.name.as_str())
    }

    /// The camera at `index` among [`camera_names`](Self::camera_names), where it is at this moment.
    /// `None` if there is none, or its node is scaled to nothing.
    pub fn camera(&self, index: usize) -> Option<Camera> {
        let mut cameras = self
            .models
            .iter()
            .flat_map(|it| it.model.cameras.iter().map(move |camera| (it, camera)));
        let (model, camera) = cameras.nth(index)?;
        model.world_camera(camera)
    }
}
