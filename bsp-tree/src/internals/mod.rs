//! What `bsp-dynamic` needs in order to combine trees. It may change in any release.

mod deformer;
mod piece_builder;
mod raw_tree;

pub use crate::build::FragmentLimit;
pub use crate::order::{DueNodes, OrderFollower};
pub use crate::storage::layout::index_count;
pub use crate::storage::packed_box::{BoxTest, PackedBox};
pub use crate::storage::parts::{NodeKind, Part, Parts, Sides};
pub use crate::storage::writer::TreeSink;
pub use crate::threads::{for_each, join};
pub use deformer::{DeformedMesh, Deformer};
pub use piece_builder::PieceBuilder;
pub use raw_tree::{BranchBoxes, RawTree, Shifts};
