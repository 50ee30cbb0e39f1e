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
}
