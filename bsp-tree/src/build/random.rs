use super::pieces::{PieceId, PieceStore};

/// SplitMix64 (Steele, Lea and Flood), seeded from a node's contents so that the choice of plane does not
/// depend on which thread makes it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Random(pub(super) u64);

impl Random {
    pub(super) fn for_node(store: &impl PieceStore, pieces: &[PieceId]) -> Self {
        Self((store.piece(pieces[0]).source().index() as u64) << 32 | pieces.len() as u64)
    }

    /// The word that comes after `skipped` others. It leaves them all to be drawn.
    #[inline(always)]
    pub(super) fn word(self, skipped: usize) -> u64 {
        let state = (self.0).wrapping_add(Self::STEP.wrapping_mul(skipped as u64 + 1));
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    #[inline]
    pub(super) fn below(&mut self, bound: usize) -> usize {
        let word = self.word(0);
        self.0 = self.0.wrapping_add(Self::STEP);
        (((word >> 32) * bound as u64) >> 32) as usize
    }

    #[inline]
    pub(super) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
}
