//! Exact back-to-front order for scenes with moving objects.
//!
//! Each object has a [`Tree`], built once in its own space and shared between instances. Where
//! objects meet, a [`Scene`] cuts just the geometry near the contact, in a scratch overlay that it
//! keeps until something there moves. The order is as exact as if the whole scene were rebuilt.
//!
//! ```
//! use bsp_dynamic::geom::{glam::{DAffine3, DVec3}, shapes};
//! use bsp_dynamic::{Owner, Scene, Tree, View};
//!
//! let water = shapes::height_field([10.0, 10.0], [1, 1], |_, _| 0.0);
//! let hull = shapes::cuboid([1.0, 1.0, 1.0]);
//! let mut scene = Scene::new(Tree::from_triangles(&water.positions, &water.indices)?);
//! let hull = Tree::from_triangles(&hull.positions, &hull.indices)?;
//! let boat = scene.add(hull, DAffine3::IDENTITY)?;
//!
//! scene.set_transform(boat, DAffine3::from_translation(DVec3::new(0.0, 0.25, 0.0)))?;
//! let frame = scene.frame(View::eye([0.0, 6.0, 6.0])?)?;
//! let mut owners: Vec<Owner> = frame.fragments().map(|fragment| fragment.owner()).collect();
//! owners.dedup();
//! // The keel, then the water, then the rest of the boat.
//! assert_eq!(owners, [Owner::Object(boat), Owner::Static, Owner::Object(boat)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Frame`] gives the order as fragments for a painter, or as one index buffer for a GPU.

mod body;
#[cfg(feature = "check")]
mod check;
mod error;
mod fragment;
mod frame;
mod handle;
mod memory;
mod order;
mod overlay;
mod particle;
mod pool;
mod scene;
mod slots;
mod sources;
mod validate;
mod viewer;

pub use bsp_geom as geom;
pub use bsp_geom::{Frustum, Kind, MaterialId, PrimitiveId, Ray, Transform, View};
pub use bsp_tree as tree;
pub use bsp_tree::{Culling, Tree};

pub use body::Placement;
pub use error::{Defect, Error};
pub use fragment::Fragment;
pub use frame::{Frame, FrameStats};
pub use handle::{ObjectId, Owner, OwnerIndex, ParticleId};
pub use order::Run;
pub use particle::ParticleShape;
pub use scene::{Hit, Scene};
pub use sources::VertexSource;
pub use viewer::Viewer;

/// Runs the examples of the README, which packaging moves, and of the workspace's guides.
#[cfg(doctest)]
mod guides {
    #[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
    struct Readme;

    #[doc = include_str!("../../docs/gpu.md")]
    struct GpuGuide;

    #[doc = include_str!("../../docs/moving-objects.md")]
    struct MovingObjects;
}
