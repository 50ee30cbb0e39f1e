//! Where wide lines, markers and billboards go among the polygons, and among themselves.
//!
//! An order is exact only for a mark's centre, yet the mark has width. Painted in its turn, a marker
//! on a surface is eaten by the fragments beside it, and one under a surface shows through those that
//! came earlier. So the centre decides for the whole width: a mark goes under its *covers*, the
//! polygons that hide its centre, and over what is behind them.
//!
//! [`form`] projects the marks, [`occluders`] finds the covers along each, [`settled`] divides
//! lines where their covers change, [`contest`] finds where their order among themselves shows, and
//! [`stack`] sorts them.

mod contest;
mod depth;
mod facet;
mod form;
mod mark;
mod occluders;
mod settled;
mod stack;

pub(crate) use depth::{DepthPlane, lead};
pub(crate) use form::Form;
pub(crate) use mark::Mark;
pub(crate) use settled::Marks;
