//! The geometry under exact back-to-front ordering: planes, convex shapes, bounds and views, and
//! one [`Tolerance`] policy for deciding which side of a plane something is on.
//!
//! Input enters as a [`Mesh`], which validates it and reduces it to convex parts. All arithmetic
//! is `f64`, but the input's [`Precision`] is remembered, so there is no epsilon to tune.
//!
//! ```
//! use bsp_geom::{Mesh, Plane, Split};
//!
//! let positions = [[0.0_f32, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
//! let mesh = Mesh::from_triangles(&positions, &[0, 1, 2])?;
//! let triangle = mesh.elements().next().unwrap().to_convex();
//! let wall = Plane::through([2.0, 0.0, 0.0], [1.0, 0.0, 0.0]).unwrap();
//!
//! let Split::Both { back, front } = triangle.split(&wall) else { unreachable!() };
//! assert_eq!((back.area(), front.area()), (3.0, 1.0));
//! # Ok::<(), bsp_geom::Error>(())
//! ```

mod bounds;
#[cfg(feature = "check")]
pub mod check;
mod contact;
mod convex;
mod convex_shape;
mod error;
mod frustum;
mod grazers;
mod id;
mod kind;
mod mark;
mod mesh;
mod pair_search;
mod plane;
mod position;
mod precision;
mod ray;
pub mod shapes;
mod slab;
mod split;
mod split_plane;
mod tiling;
mod tolerance;
mod transform;
mod vertex;
mod view;
mod weights;

pub use glam;

pub use bounds::{Aabb, Sphere};
pub use convex::{Convex, Split};
pub use error::{Error, MAX_FACE_CORNERS};
pub use frustum::Frustum;
pub use id::{ElementId, MaterialId, PrimitiveId};
pub use kind::Kind;
pub use mesh::{Element, Mesh, MeshBuilder, SkipReason, Skipped};
pub use plane::{Plane, area_vector};
pub use position::{MAX_COORDINATE, Position};
pub use precision::Precision;
pub use ray::Ray;
pub use tolerance::Tolerance;
pub use transform::Transform;
pub use view::View;
pub use weights::{Corner, Weights};

/// The policy for sides, ties and cuts, for the crates that build on this one. It may change in any release.
///
/// To divide some shapes by a plane:
///
/// 1. Make each a [`ConvexShape`](internals::ConvexShape), and ask a [`SplitPlane`](internals::SplitPlane) for its side.
/// 2. Give those that graze the plane to [`Grazers`](internals::Grazers). If it would part a tie, choose another.
/// 3. Cut those on both sides with a [`Cutter`](internals::Cutter).
/// 4. If the plane holds marks, move into its [`Slab`](internals::Slab) the others that it claims.
///
/// [`DeformableFaces`](internals::DeformableFaces) gives a mesh's faces new positions.
#[doc(hidden)]
pub mod internals {
    pub use crate::contact::{RayDepth, ShapeRef};
    pub use crate::convex_shape::ConvexShape;
    pub use crate::grazers::{Grazer, Grazers};
    pub use crate::mark::{Mark, MarkSplit};
    pub use crate::mesh::{DeformableFaces, RawElement, append_if};
    pub use crate::pair_search::PairSearch;
    pub use crate::position::is_in_range;
    pub use crate::slab::{Claim, Slab};
    pub use crate::split::{Cutter, Side, Span, greater, lesser};
    pub use crate::split_plane::{Margins, SplitPlane};
    pub use crate::tiling::Tiling;
    pub use crate::tolerance::{least_for_marks, plane_rounding};
    pub use crate::vertex::Vertex;
}
