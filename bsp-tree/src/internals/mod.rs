//! All that `bsp-dynamic` uses beyond the public API of this crate and of `bsp-geom`. It may change in any release.
//!
//! | a scene needs to | with |
//! |---|---|
//! | read a tree's nodes, boxes and indices where they are | [`RawTree`]; a node is a [`NodeKind`] and four [`Parts`] |
//! | divide fragments by the same rules as the builder | [`SplitPlane`], [`Grazers`], [`Cutter`]; [`BoxTest`] first |
//! | have loose pieces of several trees ordered | [`PieceBuilder`], which writes to a [`TreeSink`] |
//! | keep an index buffer of its own in order | [`OrderFollower`] |
//! | order a mesh that changes shape | [`Deformer`] |
//! | share work among threads, if the feature is on | [`join`], [`for_each`] |

mod deformer;
mod piece_builder;
mod raw_tree;

pub use bsp_geom::internals::{
    Claim, ConvexShape, Cutter, Grazers, Margins, Mark, RawElement, RayDepth, Side, Slab, Span,
    SplitPlane, Tiling, Vertex, greater, is_in_range, lesser, plane_rounding,
};

pub use crate::build::FragmentLimit;
pub use crate::order::{DueNodes, OrderFollower};
pub use crate::storage::layout::index_count;
pub use crate::storage::packed_box::{BoxTest, PackedBox};
pub use crate::storage::parts::{NodeKind, Part, Parts, Sides};
pub use crate::storage::writer::TreeSink;
pub use crate::threads::{for_each, join};
pub use deformer::{DeformedMesh, Deformer, Ordered};
pub use piece_builder::PieceBuilder;
pub use raw_tree::{BranchBoxes, RawTree, Shifts};
