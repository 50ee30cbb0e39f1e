//! Puts polygons, line segments and points in exact back-to-front order, for any view.
//!
//! Along every ray, a later fragment is never farther than an earlier one, so painting them in
//! order composites transparency correctly with no depth buffer. Primitives that cross, or overlap
//! in a cycle, are cut once, when the [`Tree`] is built.
//!
//! ```
//! use bsp_tree::{Tree, View};
//!
//! # let positions = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0],
//! #                  [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
//! # let indices = [3, 4, 5, 0, 1, 2];
//! let tree = Tree::from_triangles(&positions, &indices)?;
//! let vertex_buffer: Vec<[f32; 3]> = tree.vertex_buffer(); // upload once
//! let mut order = tree.order();
//! if order.update(View::eye([0.0, 0.0, 5.0])?) {
//!     assert_eq!(order.indices(), [0, 1, 2, 3, 4, 5]); // upload when it changes
//! }
//! # Ok::<(), bsp_tree::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | sort an index buffer, frame after frame | [`Tree::order`], [`Tree::interpolate`] |
//! | paint fragment by fragment, or cull | [`Tree::back_to_front`], [`Tree::front_to_back`] |
//! | give n-gons, lines, points or materials | [`MeshBuilder`], [`Tree::new`] |
//! | trade build time for fewer cuts, or set limits | [`BuildOptions`] |
//! | find what is under the pointer | [`Tree::pick`] |
//! | order walls in 2D | [`Tree2d`] |
//!
//! For moving objects, see the `bsp-dynamic` crate.

mod build;
#[cfg(feature = "check")]
mod check;
mod error;
mod fork;
mod fragment;
#[doc(hidden)]
pub mod internals;
mod order;
mod pick;
mod storage;
mod threads;
mod traversal;
mod tree;
mod tree_2d;
mod tree_build;
mod validate;

pub use bsp_geom as geom;
pub use bsp_geom::{
    Corner, Frustum, Kind, MaterialId, Mesh, MeshBuilder, PrimitiveId, Ray, View, Weights,
};

pub use build::BuildOptions;
pub use error::Error;
pub use fork::Fork;
pub use fragment::{Fragment, FragmentId};
pub use order::{Order, Run};
pub use pick::Hit;
pub use storage::branch::Branch;
pub use traversal::{Culling, Traversal};
pub use tree::{Stats, Tree};
pub use tree_2d::{Segment2d, Tree2d};
pub use tree_build::TreeBuild;
pub use validate::Defect;
