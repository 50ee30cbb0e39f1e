//! All that a matplotlib axes holds, as one picture.
//!
//! [`paths`] straightens matplotlib's paths, and [`surfaces`] keeps a tree of the filled ones, with
//! their [`edges`] and [`folds`]. A [`styled_view`] adds a view, styles, curves and markers, and
//! makes a drawing of it all. [`steps`], [`lines`] and [`marker_runs`] hand its figure back in runs
//! that a renderer can draw. For pixels, only what touches the [`footprint`] of matplotlib's own
//! marks needs a figure.

mod edges;
mod folds;
mod footprint;
mod lines;
mod marker_runs;
mod paths;
mod picture;
mod steps;
mod styled_view;
mod surfaces;

pub(crate) use lines::{Lines, Strokes};
pub(crate) use picture::Plot;
pub(crate) use steps::{Fills, Group, Markers, Stencil};
