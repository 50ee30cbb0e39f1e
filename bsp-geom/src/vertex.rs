use glam::DVec3;

/// A corner of a shape that is being cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub position: DVec3,
    /// Its place in a vertex buffer, or [`Vertex::UNNUMBERED`].
    pub index: u32,
    /// Whether the edge to the next corner is part of the source's outline.
    pub original_edge: bool,
}

impl Vertex {
    /// The index of a vertex that a cut made and that no buffer holds.
    pub const UNNUMBERED: u32 = u32::MAX;

    /// Appends the indices that draw a shape with these corners: a triangle fan as a list, or the
    /// corners themselves for a segment or a point.
    #[inline]
    pub fn push_draw_indices(mut corners: impl ExactSizeIterator<Item = u32>, out: &mut Vec<u32>) {
        let is_polygon = corners.len() > 2;
        if is_polygon && let (Some(first), Some(mut last)) = (corners.next(), corners.next()) {
            for corner in corners {
                out.extend_from_slice(&[first, last, corner]);
                last = corner;
            }
        } else {
            out.extend(corners);
        }
    }
}
