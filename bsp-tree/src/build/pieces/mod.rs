//! What is being divided. A *piece* is what cuts have left of an element, on its way to being a fragment.
//!
//! The top of a tree reads each element only a few times, and so reads it from the mesh: [`MeshPieces`].
//! Lower down each is read often, and a compact copy pays: [`PieceBuffer`].

mod buffer;
mod in_mesh;
mod piece;

pub(crate) use buffer::{PieceBuffer, PieceId, PieceStore};
pub(crate) use in_mesh::MeshPieces;
pub(crate) use piece::{Inherited, Piece};
