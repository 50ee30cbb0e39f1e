//! A ray-cast judge of order and coverage, for any sorter's output.
//!
//! It shares no logic with splitting or with the tolerance policy, and derives its own bound.
//!
//! ```
//! use bsp_geom::check::Checker;
//! use bsp_geom::{Mesh, View};
//!
//! let pane = |z| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
//! let mesh = Mesh::from_triangles(&[pane(0.0), pane(1.0)].concat(), &[0, 1, 2, 3, 4, 5])?;
//!
//! let mut checker = Checker::new();
//! let source = checker.add(&mesh);
//! let as_listed = || mesh.elements().map(|part| (source, part.primitive(), part.positions()));
//! assert!(checker.check(View::eye([0.2, 0.2, 5.0])?, as_listed()).passed());
//! assert!(checker.check(View::eye([0.2, 0.2, -5.0])?, as_listed()).wrong > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What counts as wrong
//!
//! The order must be exact for a scene whose coordinates are each moved by at most 2⁻²¹ of the extent
//! along that axis, and four times their [rounding](crate::Precision::rounding) or 2⁻⁴⁶ of their magnitude.
//!
//! The bound is taken in each mesh's own space and carried through its transform. Unless the scene
//! is one untransformed mesh, the same bound for the whole scene in world space is added, with the
//! precision of the transform.
//!
//! - **Order.** Two fragments are out of order if they stay so under every such movement: the ray
//!   is clear of their boundaries, and the depths at which it can meet them do not overlap. Rays go
//!   through the inside of polygons, through points, through points along segments, and through
//!   the apparent crossings of segments. A point that lines up exactly with another mark goes by
//!   depth too. Two segments that lie in one plane with the eye are not judged against each other,
//!   nor against points where they are not by depth.
//! - **Ties.** Fragments that coincide go polygons, lines, points; then in the order in which their
//!   sources were added; then by primitive. They coincide if they do so exactly, or if one is a
//!   polygon and only the input's rounding parts their primitives. That second kind is judged 32
//!   bounds inside both fragments, and not where a third surface comes within the bound without
//!   lying on both.
//! - **Coverage.** Every fragment lies on its primitive, and a primitive's fragments add up to it
//!   in size and winding, within the bound.
//!
//! Order and ties are sampled by rays. Coverage is checked for every primitive. A check in which no
//! ray clearly meets a fragment [has judged nothing](Report::judged_nothing), and does not pass unless
//! the scene is empty.

mod bvh;
mod checker;
mod coverage;
mod crossings;
mod order;
mod rays;
mod report;
mod source;
mod space;
mod ties;
mod world_ray;

pub use checker::Checker;
pub use report::{Culprit, Fault, Report};
pub use source::SourceId;
