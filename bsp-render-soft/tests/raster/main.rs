//! Pictures from the raster painter, checked against known colours and the per-sample reference.

mod coverage;
mod invariance;
mod looks;
mod marks;
mod order;
mod scene;
