use glam::DVec3;
use smallvec::SmallVec;

use crate::plane::area_vector;
use crate::{Plane, Side, Span, Splitter, Tolerance};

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

/// A flat convex polygon, a segment or a point, with the tolerance of its source.
///
/// It comes from [`Element::to_convex`](crate::Element::to_convex), and so is finite and valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Convex {
    pub(crate) vertices: SmallVec<[Vertex; 4]>,
    pub(crate) tolerance: Tolerance,
}

/// Where a [`Convex`] lies with respect to a plane.
#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "boxing would allocate at each cut"
)]
pub enum Split {
    /// No corner is in front.
    Back,
    /// Every corner is on the plane.
    On,
    /// No corner is behind.
    Front,
    /// It spans the plane, and these two parts tile it.
    Both {
        /// The part behind.
        back: Convex,
        /// The part in front.
        front: Convex,
    },
}

impl Convex {
    /// Its corners, in the source's winding.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Polygon, segment or point.
    pub fn kind(&self) -> Kind {
        Kind::with_corners(self.vertices.len())
    }

    /// Its area, which is zero unless it is a polygon.
    pub fn area(&self) -> f64 {
        area_vector(self.vertices.iter().map(|vertex| vertex.position)).length() / 2.0
    }

    /// Classifies it, and cuts it if it spans the plane. [`Splitter`] does so in reused buffers.
    pub fn split(&self, plane: &Plane) -> Split {
        let margin = self.tolerance.along(plane.normal);
        match Span::of_vertices(&self.vertices, plane).side(margin) {
            Side::Back => Split::Back,
            Side::On => Split::On,
            Side::Front => Split::Front,
            Side::Both => {
                let mut splitter = Splitter::default();
                let halves = splitter.cut(&self.vertices, plane, margin, |_| Vertex::UNNUMBERED);
                let [back, front] = halves.map(|half| Self {
                    vertices: half.into(),
                    tolerance: self.tolerance,
                });
                Split::Both { back, front }
            }
        }
    }
}
