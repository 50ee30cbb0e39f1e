//! All that a matplotlib axes holds, as one tree.
//!
//! [`paths`] makes a mesh of matplotlib's paths, [`ordered`] keeps its tree and draws it in a view,
//! and [`steps`] hands the resulting figure back in runs that a renderer can draw.

mod ordered;
mod paths;
mod rings;
mod steps;

pub(crate) use ordered::Plot;
pub(crate) use steps::{Fills, Group, Lines, Markers};
