//! The first layer: a [`Drawing`](drawing::Drawing) and a camera become pixels or vector paths.
//! It knows nothing of models, files or time.

// What a caller describes.
pub(crate) mod camera;
pub(crate) mod color;
pub(crate) mod drawing;
pub(crate) mod framing;
pub(crate) mod material;
pub(crate) mod matrix_camera;
pub(crate) mod texture;
pub(crate) mod viewport;

// The two painters.
pub(crate) mod raster;
pub mod vector;

// What they share.
pub(crate) mod convex;
mod depth;
mod index;
mod marks;
mod parallel;
mod picture;
pub(crate) mod sets;
pub(crate) mod shading;
