//! A mark whose covers are known.

use std::ops::Range;

use super::form::Form;

/// A point, or a stretch of a segment that the same polygons cover.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    /// Its index in the drawing.
    pub(crate) shape: usize,
    pub(crate) form: Form,
    /// Whether it is left out because an opaque polygon hides its centre. Marks sized in world
    /// units never are: they can be large, and show past the polygon's edge.
    pub(crate) hidden: bool,
    /// How many pixels nearer than its centre it counts as being.
    pub(super) lift: f32,
    /// The occluder of its farthest cover.
    pub(super) farthest_cover: Option<u32>,
    /// Its part of the list of all covers.
    pub(super) covers: Range<usize>,
}
