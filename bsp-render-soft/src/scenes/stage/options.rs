//! What a caller chooses about a stage, and what it is told.

use std::ops::AddAssign;

use bsp_tree::BuildOptions;

use crate::model::{Model, ModelError};
use crate::setters::setters;

/// How a [`Stage`](super::Stage) is built and played.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StageOptions {
    /// How its trees are built.
    pub build: BuildOptions,
    /// The most fragments that any tree or any frame may have, in place of the limits that they
    /// derive from their input.
    pub fragment_limit: Option<usize>,
    /// Whether segments and points go into the trees, so that [`StageFrame::frame`](super::StageFrame::frame)
    /// and the drawing have them in order. Off by default: a picture needs only their depths, and lines that
    /// cross often are costly to order.
    pub order_marks: bool,
    /// The moment to start at, in seconds.
    pub time: f64,
    /// Whether each animation starts over at its last key. By default it stops there.
    pub looping: bool,
    /// The name, or else the number from 0, of the one animation to play in the models that have it.
    /// Otherwise all of a model's animations play, or the first alone if any two share a target.
    pub animation: Option<String>,
}

setters!(StageOptions {
    build: BuildOptions,
    fragment_limit: impl Into<Option<usize>>,
    order_marks: bool,
    time: f64,
    looping: bool,
    animation: impl Into<Option<String>>,
});

impl StageOptions {
    /// How trees are built, within the fragment limit.
    pub(super) fn limited_build(&self) -> BuildOptions {
        match self.fragment_limit {
            Some(most) => self.build.clone().fragment_limit(most, 0),
            None => self.build.clone(),
        }
    }

    /// For each model, the place of the animation asked for.
    pub(super) fn choose_animations(
        &self,
        models: &[Model],
    ) -> Result<Vec<Option<usize>>, StageError> {
        let Some(name) = &self.animation else {
            return Ok(vec![None; models.len()]);
        };
        let choose = |model: &Model| {
            let named = model
                .animations
                .iter()
                .position(|animation| animation.name == *name);
            named.or(name
                .parse()
                .ok()
                .filter(|&number| number < model.animations.len()))
        };
        let chosen: Vec<_> = models.iter().map(choose).collect();
        if chosen.iter().any(Option::is_some) {
            return Ok(chosen);
        }
        let known = models
            .iter()
            .flat_map(|model| &model.animations)
            .map(|it| it.name.clone());
        Err(StageError::NoSuchAnimation {
            name: name.clone(),
            known: known.collect(),
        })
    }
}

pub(super) fn check_time(time: f64) -> Result<(), StageError> {
    if time.is_finite() {
        Ok(())
    } else {
        Err(StageError::Time(time))
    }
}

/// Why models were not staged, moved or ordered. Each is a fault of the input.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StageError {
    /// A model's parts do not fit together.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A geometry is out of range.
    #[error(transparent)]
    Geometry(#[from] bsp_geom::Error),
    /// A tree is past its limit, or its build was cancelled.
    #[error(transparent)]
    Tree(#[from] bsp_tree::Error),
    /// The scene refused a transform, or is past its limit.
    #[error(transparent)]
    Scene(#[from] bsp_dynamic::Error),
    /// The time is NaN or infinite.
    #[error("the time must be finite, not {0}")]
    Time(f64),
    /// No model has the animation asked for.
    #[error("there is no animation {name:?} among {known:?}")]
    NoSuchAnimation {
        /// What was asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
}

/// How many primitives there are. A polygon of n corners counts as n - 2 triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Those kept.
    pub triangles: usize,
    /// Those kept.
    pub segments: usize,
    /// Those kept, with particles.
    pub points: usize,
    /// Primitives of any kind that are not finite, or have no area or length.
    pub skipped: usize,
}

impl Counts {
    /// Triangles, segments and points together.
    pub fn kept(&self) -> usize {
        self.triangles + self.segments + self.points
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.triangles += other.triangles;
        self.segments += other.segments;
        self.points += other.points;
        self.skipped += other.skipped;
    }
}
