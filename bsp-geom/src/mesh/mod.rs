//! Validated input, reduced to convex parts.

mod arrangement;
mod bent;
mod builder;
mod element;
mod faces;
mod holes;
mod nonzero;
mod plain;
mod record;
mod storage;
mod take_marks;
mod triangulate;

pub use builder::MeshBuilder;
pub use element::{Element, RawElement};
pub use faces::DeformableFaces;
pub use record::{SkipReason, Skipped};
pub use storage::{Mesh, append_if};
