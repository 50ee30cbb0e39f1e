use std::hint::{black_box, select_unpredictable};

use bsp_geom::internals::{ConvexShape, least_for_marks, plane_rounding};
use bsp_geom::{Element, ElementId, Mesh, Plane, Tolerance};

use super::buffer::{PieceBuffer, PieceId, PieceStore};
use super::piece::{Inherited, Piece};
use crate::storage::packed_box::PackedBox;

/// A mesh's elements where they are, and copies of only those that have been cut.
#[derive(Debug)]
pub(crate) struct MeshPieces<'a> {
    mesh: &'a Mesh,
    /// What is added to the tolerance of a polygon, and to that of a mark.
    extras: [Tolerance; 2],
    /// One for each element, if it is to be divided.
    boxes: Vec<PackedBox>,
    pub(crate) copies: PieceBuffer,
}

impl<'a> MeshPieces<'a> {
    pub(crate) fn new(mesh: &'a Mesh) -> Self {
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        Self {
            mesh,
            extras: [plane_rounding(widest), least_for_marks(widest)],
            boxes: Vec::new(),
            copies: PieceBuffer::default(),
        }
    }

    /// The same, ready to be divided.
    pub(crate) fn with_boxes(mesh: &'a Mesh) -> Self {
        let mut this = Self::new(mesh);
        (this.copies).reset(mesh.all_positions().len() as u32, 0, &mesh.bounds());
        let around = |element: Element<'_>| PackedBox::new(&element.bounds(), this.copies.origin);
        this.boxes = mesh.elements().map(around).collect();
        this
    }

    /// The mesh's elements from `first` on, in the order that the builder needs.
    pub(crate) fn by_kind(&self, first: usize) -> Vec<PieceId> {
        let elements = self.mesh.elements().skip(first);
        let mut pieces = Vec::from_iter(elements.clone().map(PieceId::whole));
        if !elements.map(|element| element.kind()).is_sorted() {
            pieces.sort_by_key(|&id| self.piece(id).kind());
        }
        pieces
    }

    /// What the pieces of an element keep of it.
    pub(crate) fn inherited(&self, source: ElementId) -> Inherited {
        let piece = self.piece(PieceId::whole(self.mesh.element(source)));
        Inherited {
            source,
            material: piece.material(),
            tolerance: piece.tolerance(),
            plane: piece.plane(),
        }
    }

    /// Takes in a piece from another store of the same mesh, and gives its id here.
    pub(crate) fn adopt(&mut self, from: &MeshPieces<'_>, id: PieceId) -> PieceId {
        if id.is_whole() {
            id
        } else {
            self.copies.copy(from.piece(id))
        }
    }
}

#[inline(always)]
fn whole<'a>(mesh: &'a Mesh, id: PieceId, extras: &'a [Tolerance; 2]) -> Piece<'a> {
    let element = mesh.element(ElementId::from_index(id.index() as u32));
    let corners = element.vertices();
    Piece::Whole {
        element,
        corners,
        positions: mesh.all_positions(),
        extra: &extras[usize::from(corners.len() < 3)],
    }
}

impl PieceStore for MeshPieces<'_> {
    #[inline(always)]
    fn piece(&self, id: PieceId) -> Piece<'_> {
        if id.is_whole() {
            whole(self.mesh, id, &self.extras)
        } else {
            self.copies.piece(id)
        }
    }

    #[inline(always)]
    fn packed_bounds(&self, id: PieceId) -> &PackedBox {
        &select_unpredictable(id.is_whole(), &self.boxes[..], &self.copies.boxes[..])[id.index()]
    }

    fn cut(&mut self, mut id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2] {
        if id.is_whole() {
            id = self.copies.copy(whole(self.mesh, id, &self.extras));
        }
        self.copies.cut(id, plane, margin)
    }

    fn copies(&self) -> &PieceBuffer {
        &self.copies
    }

    fn copies_mut(&mut self) -> &mut PieceBuffer {
        &mut self.copies
    }

    /// A large mesh is not in cache. A loop with nothing to decide lets its misses overlap.
    #[inline(always)]
    fn prefetch(&self, pieces: &[PieceId], position: usize) {
        const FETCHED_AT_ONCE: usize = 512;
        const FITS_IN_CACHE: usize = 1 << 15;
        if position.is_multiple_of(FETCHED_AT_ONCE) && self.mesh.elements().len() > FITS_IN_CACHE {
            for &id in pieces[position..].iter().take(FETCHED_AT_ONCE) {
                (self.piece(id).corners()).for_each(|corner| _ = black_box(corner.x));
            }
        }
    }
}
