/// What a primitive is. Coincident primitives are drawn in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A surface, with three corners or more.
    Polygon,
    /// A line between two corners.
    Segment,
    /// A single corner.
    Point,
}

impl Kind {
    /// The kind of a shape that has this many corners, or this many draw indices.
    #[inline]
    pub fn with_corners(count: usize) -> Self {
        match count {
            1 => Self::Point,
            2 => Self::Segment,
            _ => Self::Polygon,
        }
    }
}
