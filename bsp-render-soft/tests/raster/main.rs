//! Pictures from the raster painter, checked against known colours and the per-sample reference.

mod coverage;
mod invariance;
mod looks;
mod marks;
#[cfg(feature = "demo")]
mod moving;
mod order;
mod scene;
mod surfaces;
