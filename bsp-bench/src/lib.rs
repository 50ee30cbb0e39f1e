//! Scenes to measure on, and the sorters that the library is measured against.
//!
//! `cargo xtask bench` prints the comparison; `cargo bench -p bsp-bench` runs the criterion
//! benchmarks.

pub mod assemblies;
mod cameras;
mod centroid;
mod deforming;
mod floor;
pub mod generated;
mod movers;
mod particles;
mod random;
mod scenes;
mod workload;

pub use cameras::{jumps, orbit};
pub use centroid::CentroidSort;
pub use deforming::Deforming;
pub use floor::CrossingFinder;
pub use movers::{Movers, PERIOD, frame_from};
pub use particles::Particles;
pub use random::Random;
pub use scenes::scenes;
pub use workload::Workload;
