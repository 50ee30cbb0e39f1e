//! The builder's own loop, for pieces that come from several trees and no mesh.

use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, ElementId, MaterialId, Plane, Tolerance};

use super::budget::Budget;
use super::divide::Divider;
use super::options::BuildOptions;
use super::partition::Margins;
use super::piece::Heritage;
use super::sink::Sink;
use super::soup::{PieceId, Pieces, Soup};
use crate::Error;

/// Where a [`Workshop`] sends a tree. A node is opened, and then come its back, own, marks and front.
pub trait Listener {
    /// Starts a node. A plane with a zero normal means that its parts never change places.
    fn open(&mut self, slab: Slab);
    /// Ends a part of the last node that is still open.
    fn end_part(&mut self);
    /// A fragment of the piece that was added as this number. New corners have [`Workshop::FIRST_CUT`]
    /// or more as their index.
    fn fragment(&mut self, piece: usize, ring: impl ExactSizeIterator<Item = Vertex>);
}

struct Relay<'a, L>(&'a mut L);

impl<L: Listener> Sink for Relay<'_, L> {
    fn open(&mut self, slab: Slab) {
        self.0.open(slab);
    }

    fn end_part(&mut self) {
        self.0.end_part();
    }

    fn fragments(&mut self, soup: &impl Pieces, pieces: &[PieceId]) {
        for piece in pieces.iter().map(|&id| soup.piece(id)) {
            self.0
                .fragment(piece.source().index(), piece.held_ring().iter().copied());
        }
    }
}

/// Builds small trees one after another, in buffers that it keeps.
#[derive(Clone, Debug)]
pub struct Workshop {
    divider: Divider<Soup>,
    pieces: Vec<PieceId>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self {
            divider: Divider::new(
                &BuildOptions::default(),
                Margins::default(),
                Soup::default(),
            ),
            pieces: Vec::new(),
        }
    }
}

impl Workshop {
    /// The index of the first corner that a cut makes.
    pub const FIRST_CUT: u32 = 1 << 31;

    /// Starts on other pieces, which are within `bounds`.
    pub fn reset(&mut self, margins: Margins, bounds: &Aabb) {
        self.pieces.clear();
        self.divider.soup.reset(Self::FIRST_CUT, 0, bounds);
        self.divider.partition.margins = margins;
    }

    /// Adds a piece with the tolerance and, for a polygon, the plane of its source. Polygons must come
    /// first and points last, and within a kind those that belong underneath first.
    pub fn add(
        &mut self,
        (tolerance, plane): (Tolerance, Plane),
        ring: impl Iterator<Item = Vertex>,
    ) {
        let heritage = Heritage {
            source: ElementId::from_index(self.pieces.len() as u32),
            material: MaterialId::default(),
            tolerance,
            plane,
        };
        self.pieces.push(self.divider.soup.add(heritage, ring));
    }

    /// The plane that the builder would divide the pieces by.
    pub fn propose(&mut self) -> Option<Plane> {
        let Divider { soup, chooser, .. } = &mut self.divider;
        let polygons = (self.pieces).partition_point(|&id| soup.piece(id).is_polygon());
        Some(chooser.choose(soup, &self.pieces, polygons)?.plane)
    }

    /// Builds the tree of the pieces.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`], if that takes more than `most_cuts`.
    pub fn build(&mut self, most_cuts: usize, listener: &mut impl Listener) -> Result<(), Error> {
        let count = self.pieces.len();
        let options = BuildOptions::default().fragment_limit(count + most_cuts, 0);
        let (budget, pieces) = (
            Budget::new(&options, count, count, 0),
            self.pieces.drain(..),
        );
        (self.divider).run(pieces, 0, &budget, &mut Relay(listener))
    }
}
