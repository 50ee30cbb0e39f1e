//! The builder's own loop, for pieces that come from several trees and no mesh.

use bsp_geom::internals::{Margins, Vertex};
use bsp_geom::{Aabb, ElementId, MaterialId, Plane, Tolerance};

use crate::Error;
use crate::build::BuildOptions;
use crate::build::divide::TreeBuilder;
use crate::build::pieces::{Inherited, PieceBuffer, PieceId, PieceStore};
use crate::build::progress::BuildProgress;
use crate::storage::writer::TreeSink;

/// Builds small trees one after another, in buffers that it keeps.
#[derive(Clone, Debug)]
pub struct PieceBuilder {
    builder: TreeBuilder<PieceBuffer>,
    pieces: Vec<PieceId>,
}

impl Default for PieceBuilder {
    fn default() -> Self {
        let options = BuildOptions::default();
        Self {
            builder: TreeBuilder::new(&options, Margins::default(), PieceBuffer::default()),
            pieces: Vec::new(),
        }
    }
}

impl PieceBuilder {
    /// Starts on other pieces, which are within `bounds`.
    pub fn reset(&mut self, margins: Margins, bounds: &Aabb) {
        self.pieces.clear();
        self.builder.store.reset(1 << 31, 0, bounds);
        self.builder.classifier.margins = margins;
    }

    /// Adds a piece with the tolerance and, for a polygon, the plane of its source. Polygons must come
    /// first and points last, and within a kind those that belong underneath first.
    pub fn add(
        &mut self,
        tolerance: Tolerance,
        plane: Option<Plane>,
        ring: impl Iterator<Item = Vertex>,
    ) {
        let inherited = Inherited {
            source: ElementId::from_index(self.pieces.len() as u32),
            material: MaterialId::default(),
            tolerance,
            plane,
        };
        self.pieces.push(self.builder.store.add(inherited, ring));
    }

    /// The plane that the builder would divide the pieces by.
    pub fn propose(&mut self) -> Option<Plane> {
        let TreeBuilder { store, chooser, .. } = &mut self.builder;
        let polygons = store.count_polygons(&self.pieces);
        Some(chooser.choose(store, &self.pieces, polygons)?.plane)
    }

    /// Writes the tree of the pieces. A fragment's source is the number of its piece, in the order of
    /// adding. The corners that cuts make have indices from 2³¹ up.
    ///
    /// # Errors
    /// [`Error::FragmentLimit`], if that takes more than `most_cuts`.
    pub fn build(&mut self, most_cuts: usize, sink: &mut impl TreeSink) -> Result<(), Error> {
        let count = self.pieces.len();
        let options = BuildOptions::default().fragment_limit(count + most_cuts, 0);
        let progress = BuildProgress::new(&options, count, count, 0);
        (self.builder).run_or_defer(self.pieces.drain(..), 0, &progress, sink, |_, _, _, _| {
            false
        })
    }
}
