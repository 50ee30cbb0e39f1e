use bsp_geom::internals::Slab;

use super::piece::Piece;
use super::soup::{PieceId, Pieces};
use crate::layout::{NO_PLANE, Writer};

/// Pieces that need no order are grouped by up to this many, so that each group has a box.
const GROUP: usize = 24;

/// Where a [`Divider`](super::divide::Divider) sends a tree, in the order that a [`Writer`] takes it.
pub(super) trait Sink {
    fn open(&mut self, slab: Slab);
    fn end_part(&mut self);
    fn fragments(&mut self, soup: &impl Pieces, pieces: &[PieceId]);

    /// Offers a set of pieces, inside so many slabs, to be divided later. Tells whether it was taken.
    fn defer(&mut self, _soup: &impl Pieces, _pieces: &[PieceId], _nesting: u8) -> bool {
        false
    }

    /// Takes two or more pieces that need no order among themselves, and keeps them in the one that
    /// they have. Its nodes have no planes.
    fn unordered(&mut self, soup: &impl Pieces, pieces: &[PieceId]) {
        self.open(Slab::thin(NO_PLANE));
        if pieces.len() <= GROUP {
            self.end_part();
            self.fragments(soup, pieces);
            (0..3).for_each(|_| self.end_part());
        } else {
            let (back, front) = pieces.split_at(pieces.len() / 2);
            self.unordered(soup, back);
            (0..3).for_each(|_| self.end_part());
            self.unordered(soup, front);
            self.end_part();
        }
    }
}

impl Sink for Writer {
    #[inline]
    fn open(&mut self, slab: Slab) {
        self.open(slab);
    }

    #[inline]
    fn end_part(&mut self) {
        self.end_part();
    }

    #[inline]
    fn fragments(&mut self, soup: &impl Pieces, pieces: &[PieceId]) {
        for (position, &id) in pieces.iter().enumerate() {
            soup.look_ahead(pieces, position);
            match soup.piece(id) {
                Piece::Whole { element, .. } => self.fragment(element.id(), element.ring()),
                Piece::Held(heritage, ring) => self.fragment(heritage.source, ring.iter().copied()),
            }
        }
    }
}
