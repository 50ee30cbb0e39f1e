use bsp_geom::Plane;
use bsp_geom::internals::{ConvexShape, RawElement};

use super::buffer::{PieceBuffer, PieceId};
use super::piece::Piece;
use crate::storage::packed_box::PackedBox;
use crate::storage::writer::TreeSink;

/// Pieces by id. Cutting one adds two, so that lists can hold plain ids.
pub(crate) trait PieceStore {
    fn piece(&self, id: PieceId) -> Piece<'_>;
    /// A box around a piece, relative to the origin of the copies.
    fn packed_bounds(&self, id: PieceId) -> &PackedBox;
    /// Cuts a piece that spans a plane into its back and front.
    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2];
    fn copies(&self) -> &PieceBuffer;
    fn copies_mut(&mut self) -> &mut PieceBuffer;

    /// Brings into cache what a walk along `pieces` is about to read, from `position` on.
    #[inline(always)]
    fn prefetch(&self, _pieces: &[PieceId], _position: usize) {}

    /// How many of some pieces, which are sorted by kind, are polygons.
    #[inline]
    fn count_polygons(&self, pieces: &[PieceId]) -> usize {
        let is_polygon = |id: &PieceId| self.piece(*id).is_polygon();
        if pieces.last().is_none_or(is_polygon) {
            return pieces.len();
        }
        pieces.partition_point(is_polygon)
    }

    /// Makes fragments of some pieces.
    #[inline]
    fn write(&self, pieces: &[PieceId], sink: &mut impl TreeSink) {
        for (position, &id) in pieces.iter().enumerate() {
            self.prefetch(pieces, position);
            match self.piece(id) {
                Piece::Whole { element, .. } => {
                    sink.fragment(element.id(), RawElement(element).ring())
                }
                Piece::Copied(inherited, ring) => {
                    sink.fragment(inherited.source, ring.iter().copied())
                }
            }
        }
    }
}
