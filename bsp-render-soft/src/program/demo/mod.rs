//! Scenes made in code, each of which a sort by centroids draws wrongly.

mod aquarium;
mod boat;
mod fish;
mod gearbox;
mod motion;
mod shapes;
mod still;

use std::fmt;

use glam::DVec3;

use crate::model::Model;
use crate::{Camera, Projection};

/// A built-in scene.
///
/// ```
/// use bsp_render_soft::Demo;
///
/// let model = Demo::named("aquarium").unwrap().model();
/// assert_eq!(model.animations[0].duration(), 12.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Demo {
    /// A glass box holding a cylinder, all in one mesh.
    Glass,
    /// Panes that cross, beside planks that overlap in a cycle.
    Panes,
    /// Fish and bubbles in a tank of rippling water, and a boat that floats half under water and carries a crate.
    /// It loops every 12 seconds.
    Aquarium,
    /// Two gears on their shafts in an opaque housing, as named parts.
    Gearbox,
}

impl Demo {
    /// Every demo.
    pub const ALL: &[Self] = &[Self::Glass, Self::Panes, Self::Aquarium, Self::Gearbox];

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glass => "glass",
            Self::Panes => "panes",
            Self::Aquarium => "aquarium",
            Self::Gearbox => "gearbox",
        }
    }

    /// The demo with the given [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|demo| demo.name() == name)
    }

    /// A view that shows it well.
    pub fn camera(self) -> Camera {
        let (eye, target) = match self {
            Self::Glass => ([3.9, 3.0, 5.6], [0.0, -0.1, 0.0]),
            Self::Panes => ([2.5, 5.0, 20.0], [0.0, 0.0, 0.0]),
            Self::Aquarium => ([2.9, 4.1, 7.0], [0.06, 1.0, 0.0]),
            Self::Gearbox => ([144.0, 92.0, 242.0], [-2.0, -17.0, 0.0]),
        };
        let lens = Projection::Perspective { fov_degrees: 30.0 };
        Camera::new(eye, target, DVec3::Y, lens).expect("the demos' cameras are valid")
    }

    /// Builds the scene, with its camera as the default one.
    pub fn model(self) -> Model {
        let mut model = match self {
            Self::Glass => still::glass(),
            Self::Panes => still::panes(),
            Self::Aquarium => aquarium::aquarium(),
            Self::Gearbox => gearbox::gearbox(),
        };
        model.default_camera = Some(self.camera());
        model
    }
}

impl fmt::Display for Demo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
