use std::ops::Range;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{ConvexShape, Cutter, RawElement, Vertex};
use bsp_geom::{Aabb, Element, Plane, Tolerance};

use super::piece::{Inherited, Piece};
use crate::storage::data::Cuts;
use crate::storage::packed_box::{BoxTest, PackedBox};
use crate::storage::writer::TreeSink;

/// Set in the id of a piece that is in a [`PieceBuffer`]. Any other id is that of a whole element.
const COPIED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceId(u32);

impl PieceId {
    pub(crate) fn whole(element: Element<'_>) -> Self {
        Self(element.id().index() as u32)
    }

    #[inline(always)]
    pub(super) fn is_whole(self) -> bool {
        self.0 & COPIED == 0
    }

    /// Its place in its mesh or in its buffer.
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        (self.0 & !COPIED) as usize
    }
}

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

#[derive(Clone, Copy, Debug)]
struct CopiedPiece {
    /// Where its corners are among the buffer's vertices.
    start: u32,
    len: u32,
    inherited: Inherited,
    cuts_nothing: bool,
}

/// Compact copies of pieces.
#[derive(Clone, Debug, Default)]
pub(crate) struct PieceBuffer {
    pieces: Vec<CopiedPiece>,
    /// One for each piece. They are kept apart, since most tests read them alone.
    pub(super) boxes: Vec<PackedBox>,
    /// What the boxes are relative to, and a box around them all.
    pub(crate) origin: DVec3,
    whole: PackedBox,
    vertices: Vec<Vertex>,
    cutter: Cutter,
    pub(crate) cuts: Cuts,
    /// The vertex index of the first of `cuts`.
    first_cut: u32,
}

impl PieceBuffer {
    /// Empties it, and makes room for some pieces, which will be within `bounds`.
    pub(crate) fn reset(&mut self, first_cut: u32, pieces: usize, bounds: &Aabb) {
        (self.origin, self.first_cut) = (PackedBox::origin_for(bounds), first_cut);
        self.whole = PackedBox::new(bounds, self.origin);
        self.truncate(0);
        self.cuts.positions.clear();
        self.cuts.sources.clear();
        self.boxes.reserve(pieces);
        self.pieces.reserve(pieces);
        self.vertices.reserve(4 * pieces);
    }

    pub(crate) fn len(&self) -> usize {
        self.pieces.len()
    }

    /// Drops the pieces that were added since it had this many. Their cuts stay.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        if let Some(first) = self.pieces.get(len) {
            self.vertices.truncate(first.start as usize);
            self.pieces.truncate(len);
            self.boxes.truncate(len);
        }
    }

    /// Tells which pieces' boxes keep `reach` away from a plane.
    #[inline]
    pub(crate) fn box_test(&self, plane: &Plane, reach: f64) -> BoxTest {
        BoxTest::new(plane, reach, &self.whole, self.origin)
    }

    /// Whether a polygon's plane is known to cut none of the pieces that it is among.
    #[inline(always)]
    pub(crate) fn cuts_nothing(&self, id: PieceId) -> bool {
        !id.is_whole() && self.pieces[id.index()].cuts_nothing
    }

    #[inline(always)]
    pub(crate) fn set_cuts_nothing(&mut self, id: PieceId, cuts_nothing: bool) {
        if !id.is_whole() {
            self.pieces[id.index()].cuts_nothing = cuts_nothing;
        }
    }

    #[inline]
    pub(crate) fn add(
        &mut self,
        inherited: Inherited,
        ring: impl Iterator<Item = Vertex>,
    ) -> PieceId {
        let start = self.vertices.len();
        self.vertices.extend(ring);
        (self.boxes).push(PackedBox::around(&self.vertices[start..], self.origin));
        push(&mut self.pieces, inherited, start..self.vertices.len())
    }

    /// Copies some pieces from another store, and gives their ids here.
    pub(crate) fn copy_all(&mut self, from: &impl PieceStore, pieces: &[PieceId]) -> Vec<PieceId> {
        let copies = pieces.iter().enumerate().map(|(position, &id)| {
            from.prefetch(pieces, position);
            self.copy(from.piece(id))
        });
        copies.collect()
    }

    /// Copies one. An element is read once, and its box, tolerance and plane are found from the copy.
    #[inline]
    pub(super) fn copy(&mut self, piece: Piece<'_>) -> PieceId {
        let (element, extra) = match piece {
            Piece::Copied(&inherited, ring) => return self.add(inherited, ring.iter().copied()),
            Piece::Whole { element, extra, .. } => (element, extra),
        };
        let start = self.vertices.len();
        self.vertices.extend(RawElement(element).ring());
        let corners = self.vertices[start..].iter().map(|vertex| vertex.position);
        let bounds = Aabb::around(corners.clone());
        let inherited = Inherited {
            source: element.id(),
            material: element.material(),
            tolerance: Tolerance::of(&bounds, element.precision()) + *extra,
            plane: Plane::of_polygon(corners),
        };
        self.boxes.push(PackedBox::new(&bounds, self.origin));
        push(&mut self.pieces, inherited, start..self.vertices.len())
    }
}

impl PieceStore for PieceBuffer {
    #[inline(always)]
    fn piece(&self, id: PieceId) -> Piece<'_> {
        let copy = &self.pieces[id.index()];
        let ring = &self.vertices[copy.start as usize..][..copy.len as usize];
        Piece::Copied(&copy.inherited, ring)
    }

    #[inline(always)]
    fn packed_bounds(&self, id: PieceId) -> &PackedBox {
        &self.boxes[id.index()]
    }

    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2] {
        let whole = self.pieces[id.index()];
        let ring = &self.vertices[whole.start as usize..][..whole.len as usize];
        let halves = self.cutter.cut(ring, plane, margin, |position| {
            self.cuts.positions.push(position);
            self.cuts.sources.push(whole.inherited.source);
            self.first_cut + self.cuts.positions.len() as u32 - 1
        });
        let mut ids = [PieceId::default(); 2];
        for (id, half) in ids.iter_mut().zip(halves) {
            let start = self.vertices.len();
            self.vertices.extend_from_slice(half);
            self.boxes.push(PackedBox::around(half, self.origin));
            *id = push(&mut self.pieces, whole.inherited, start..start + half.len());
        }
        ids
    }

    fn copies(&self) -> &PieceBuffer {
        self
    }

    fn copies_mut(&mut self) -> &mut PieceBuffer {
        self
    }
}

#[inline(always)]
fn push(pieces: &mut Vec<CopiedPiece>, inherited: Inherited, ring: Range<usize>) -> PieceId {
    pieces.push(CopiedPiece {
        start: ring.start as u32,
        len: ring.len() as u32,
        inherited,
        cuts_nothing: false,
    });
    PieceId(COPIED + pieces.len() as u32 - 1)
}
