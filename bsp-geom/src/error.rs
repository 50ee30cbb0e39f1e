use crate::id::PrimitiveId;
use crate::position::MAX_COORDINATE;

/// The most corners that one face may have, holes included. Triangulation is quadratic at worst.
pub const MAX_FACE_CORNERS: usize = 1 << 16;

/// Why input was refused. Each variant is a fault of the input, not of the library.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A primitive names a vertex that does not exist.
    #[error("{primitive} uses vertex {index}, but there are only {vertex_count} vertices")]
    IndexOutOfRange {
        /// The id that the primitive would have had.
        primitive: PrimitiveId,
        /// The offending index.
        index: u32,
        /// The number of positions given.
        vertex_count: usize,
    },
    /// A triangle list ends in the middle of a triangle.
    #[error("a triangle list needs three indices per triangle, but has {0}")]
    IncompleteTriangle(usize),
    /// A primitive reaches beyond [`MAX_COORDINATE`].
    #[error("{0} has a coordinate beyond the limit of {MAX_COORDINATE:e}")]
    CoordinateOutOfRange(PrimitiveId),
    /// A face has more than [`MAX_FACE_CORNERS`] corners.
    #[error("{0} has more corners than the limit of {MAX_FACE_CORNERS}")]
    TooManyCorners(PrimitiveId),
    /// A face crosses itself more than [`MAX_FACE_CORNERS`] times, or the faces so far have that
    /// many more crossings than the mesh has vertices.
    #[error(
        "{0} crosses itself too often: the limit is {MAX_FACE_CORNERS} times in a face, and in all that many more than there are vertices"
    )]
    TooManyCrossings(PrimitiveId),
    /// A deforming mesh was not given one position for each of its vertices.
    #[error("{given} positions were given, but the mesh has {expected} vertices")]
    PositionCount {
        /// The number of positions given.
        given: usize,
        /// The number of the mesh's input positions.
        expected: usize,
    },
    /// A mesh has outgrown its 32-bit indices.
    #[error("the mesh has more vertices or corners than the limit of 2^31")]
    MeshTooLarge,
    /// An eye or a ray's origin is NaN, infinite or beyond [`MAX_COORDINATE`].
    #[error("the eye or ray origin is not finite, or is beyond the limit of {MAX_COORDINATE:e}")]
    InvalidOrigin,
    /// A view's or a ray's direction is zero, NaN or infinite.
    #[error("the direction is zero or not finite")]
    InvalidDirection,
    /// A matrix holds NaN or infinity.
    #[error("the matrix is not finite")]
    NonFiniteMatrix,
    /// A transform's last row is not (0, 0, 0, 1).
    #[error("the transform is not affine: the last row of its column-major matrix must be 0 0 0 1")]
    NotAffine,
}
