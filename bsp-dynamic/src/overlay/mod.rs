//! The structure that merges a scene's trees, and leaves them untouched.
//!
//! It is a tree of [`region`]s, each of which holds a [`merged_tree`]. None of it depends on the view.
//!
//! | module | job |
//! |---|---|
//! | [`batch`] | what is left of a body, as a flat list of references into its tree |
//! | [`choose`], [`divide`], [`clip`], [`classify`] | one step: pick a plane, and part the lists by it |
//! | [`cluster`] | whole bodies that need no plane |
//! | [`rebuild`] | the builder's turn, where no plane of the merge will do |
//! | [`merge`] | steps until each list is alone |
//! | [`regions`] | merging again only where something has changed, within the work budget |
//! | [`items`] | the lists that a region keeps |
//! | [`walk`] | reading the result as one tree, for a view |
//!
//! # Invariants
//!
//! - The lists of one body, over all regions, hold each part of each of its fragments once.
//! - A list is in the order that its tree stores fragments in.
//! - Every list is on its side of every plane above it, within its tolerance, and no plane parts two
//!   things that lie on each other unless the builder found no way around it.
//! - A region's children hold exactly its own items, divided.

mod audit;
pub(crate) mod batch;
pub(crate) mod body_fragment;
mod choose;
mod classify;
mod clip;
mod cluster;
mod divide;
mod items;
mod merge;
pub(crate) mod merged_tree;
mod rebuild;
mod region;
mod regions;
pub(crate) mod walk;

pub(crate) use audit::is_guaranteed;
pub(crate) use merge::{CutCount, MergeInput, TooLarge};
pub(crate) use regions::Overlay;
