//! Where the pieces of a build are kept.

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Splitter, Vertex};
use bsp_geom::{Aabb, Element, ElementId, Mesh, Plane, Tolerance};

use super::piece::{Heritage, Piece};
use crate::data::Cuts;
use crate::packed_box::{PackedBox, Sieve};

/// Marks the id of a piece that a [`Soup`] holds. Any other id is that of a whole element.
const HELD: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PieceId(u32);

impl PieceId {
    pub(super) fn whole(element: ElementId) -> Self {
        Self(element.index() as u32)
    }

    fn is_whole(self) -> bool {
        self.0 & HELD == 0
    }
}

/// Pieces by id. Cutting one adds two, so that lists can hold plain ids.
pub(super) trait Pieces {
    fn piece(&self, id: PieceId) -> Piece<'_>;
    /// A box around a piece, for a [`sieve`](Self::sieve).
    fn packed_bounds(&self, id: PieceId) -> &PackedBox;
    /// Tells which pieces keep `reach` away from a plane.
    fn sieve(&self, plane: &Plane, reach: f64) -> Sieve;
    /// Brings into cache what a walk along `pieces` is about to read, from `position` on.
    #[inline(always)]
    fn look_ahead(&self, _pieces: &[PieceId], _position: usize) {}
    /// Whether a polygon's plane is known to cut none of the pieces that it is among.
    #[inline(always)]
    fn is_free(&self, _id: PieceId) -> bool {
        false
    }
    /// Notes that, if there is a place for it.
    #[inline(always)]
    fn set_free(&mut self, _id: PieceId, _is_free: bool) {}
    /// Cuts a piece that spans a plane into its back and front.
    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2];
    fn soup(&mut self) -> &mut Soup;
}

#[derive(Clone, Copy, Debug)]
struct Held {
    start: u32,
    len: u32,
    heritage: Heritage,
    is_free: bool,
}

/// Compact copies of pieces, for the lower parts of a tree, which read each of them often.
#[derive(Clone, Debug, Default)]
pub(super) struct Soup {
    pieces: Vec<Held>,
    /// One for each piece. They are kept apart, since most tests read them alone.
    boxes: Vec<PackedBox>,
    /// What the boxes are relative to, and a box around them all.
    origin: DVec3,
    whole: PackedBox,
    vertices: Vec<Vertex>,
    splitter: Splitter,
    pub(super) cuts: Cuts,
    /// The vertex index of the first of `cuts`.
    first_cut: u32,
}

impl Soup {
    /// Empties it, and makes room for some pieces, which will be within `bounds`.
    pub(super) fn reset(&mut self, first_cut: u32, pieces: usize, bounds: &Aabb) {
        self.origin = origin_of(bounds);
        self.whole = PackedBox::new(bounds, self.origin);
        self.boxes.clear();
        self.boxes.reserve(pieces);
        self.pieces.clear();
        self.vertices.clear();
        self.cuts.positions.clear();
        self.cuts.sources.clear();
        self.pieces.reserve(pieces);
        self.vertices.reserve(4 * pieces);
        self.first_cut = first_cut;
    }

    pub(super) fn len(&self) -> usize {
        self.pieces.len()
    }

    /// Drops the pieces that were added since it had this many. Their cuts stay.
    #[inline]
    pub(super) fn truncate(&mut self, len: usize) {
        if let Some(first) = self.pieces.get(len) {
            self.vertices.truncate(first.start as usize);
            self.pieces.truncate(len);
            self.boxes.truncate(len);
        }
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        heritage: Heritage,
        ring: impl Iterator<Item = Vertex>,
    ) -> PieceId {
        let start = self.vertices.len();
        self.vertices.extend(ring);
        let bounds = PackedBox::around(&self.vertices[start..], self.origin);
        self.finish(heritage, bounds, start)
    }

    /// Makes a piece of the vertices from `start` on.
    #[inline(always)]
    fn finish(&mut self, heritage: Heritage, bounds: PackedBox, start: usize) -> PieceId {
        self.boxes.push(bounds);
        self.pieces.push(Held {
            start: start as u32,
            len: (self.vertices.len() - start) as u32,
            heritage,
            is_free: false,
        });
        PieceId(HELD + self.pieces.len() as u32 - 1)
    }

    /// Copies a piece from elsewhere.
    #[inline]
    pub(super) fn hold(&mut self, piece: Piece<'_>) -> PieceId {
        match piece {
            // With the count known, the loops over a triangle's corners are unrolled.
            Piece::Whole {
                element,
                corners: &[a, b, c],
                positions,
                residue,
            } => {
                let [a, b, c] = [
                    &positions[a as usize],
                    &positions[b as usize],
                    &positions[c as usize],
                ];
                self.hold_whole(element, [a, b, c].into_iter().copied(), residue)
            }
            Piece::Whole {
                element, residue, ..
            } => self.hold_whole(element, element.positions(), residue),
            Piece::Held(&heritage, ring) => self.add(heritage, ring.iter().copied()),
        }
    }

    #[inline(always)]
    fn hold_whole(
        &mut self,
        element: Element<'_>,
        corners: impl Iterator<Item = DVec3> + Clone,
        residue: &Tolerance,
    ) -> PieceId {
        let (start, bounds) = (self.vertices.len(), Aabb::around(corners.clone()));
        let heritage = Heritage::of(element, (corners, &bounds), residue);
        self.vertices.extend(element.ring());
        self.finish(heritage, PackedBox::new(&bounds, self.origin), start)
    }
}

/// What the boxes of things within some bounds are relative to.
pub(super) fn origin_of(bounds: &Aabb) -> DVec3 {
    if bounds.is_empty() {
        DVec3::ZERO
    } else {
        bounds.center()
    }
}

impl Pieces for Soup {
    #[inline(always)]
    fn piece(&self, id: PieceId) -> Piece<'_> {
        let held = &self.pieces[(id.0 - HELD) as usize];
        Piece::Held(
            &held.heritage,
            &self.vertices[held.start as usize..][..held.len as usize],
        )
    }

    #[inline(always)]
    fn packed_bounds(&self, id: PieceId) -> &PackedBox {
        &self.boxes[(id.0 - HELD) as usize]
    }

    #[inline]
    fn sieve(&self, plane: &Plane, reach: f64) -> Sieve {
        Sieve::new(plane, reach, &self.whole, self.origin)
    }

    #[inline(always)]
    fn is_free(&self, id: PieceId) -> bool {
        self.pieces[(id.0 - HELD) as usize].is_free
    }

    #[inline(always)]
    fn set_free(&mut self, id: PieceId, is_free: bool) {
        self.pieces[(id.0 - HELD) as usize].is_free = is_free;
    }

    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2] {
        let Held {
            start,
            len,
            heritage,
            ..
        } = self.pieces[(id.0 - HELD) as usize];
        let ring = &self.vertices[start as usize..][..len as usize];

        let halves = self.splitter.cut(ring, plane, margin, |position| {
            self.cuts.positions.push(position);
            self.cuts.sources.push(heritage.source);
            self.first_cut + self.cuts.positions.len() as u32 - 1
        });
        let (first, mut start) = (self.pieces.len() as u32, self.vertices.len() as u32);
        for half in halves {
            self.vertices.extend_from_slice(half);
            self.boxes.push(PackedBox::around(half, self.origin));
            let len = half.len() as u32;
            self.pieces.push(Held {
                start,
                len,
                heritage,
                is_free: false,
            });
            start += len;
        }
        [PieceId(HELD + first), PieceId(HELD + first + 1)]
    }

    fn soup(&mut self) -> &mut Soup {
        self
    }
}

/// A mesh's elements where they are, and a soup of those that have been cut. The top of a tree
/// reads each element only a few times, so a copy of them all would cost more than it saved.
#[derive(Debug)]
pub(super) struct InPlace<'a> {
    mesh: &'a Mesh,
    /// What is added to the tolerance of a polygon, and to that of a mark.
    residues: [Tolerance; 2],
    /// One for each element, if it is to be divided.
    boxes: Vec<PackedBox>,
    pub(super) soup: Soup,
}

impl<'a> InPlace<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Self {
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        Self {
            mesh,
            residues: [widest.residue(), widest.least_for_marks()],
            boxes: Vec::new(),
            soup: Soup::default(),
        }
    }

    /// The same, ready to be divided.
    pub(super) fn with_boxes(mesh: &'a Mesh) -> Self {
        let mut this = Self::new(mesh);
        this.soup
            .reset(mesh.all_positions().len() as u32, 0, &mesh.bounds());
        let origin = this.soup.origin;
        let around = |element: Element<'_>| PackedBox::new(&element.bounds(), origin);
        this.boxes = mesh.elements().map(around).collect();
        this
    }

    /// Takes in a piece from elsewhere, and gives its id here.
    pub(super) fn adopt(&mut self, from: &impl Pieces, id: PieceId) -> PieceId {
        if id.is_whole() {
            id
        } else {
            self.soup.hold(from.piece(id))
        }
    }
}

#[inline(always)]
fn whole<'a>(mesh: &'a Mesh, id: PieceId, residues: &'a [Tolerance; 2]) -> Piece<'a> {
    let element = mesh.element(ElementId::from_index(id.0));
    let corners = element.vertices();
    Piece::Whole {
        element,
        corners,
        positions: mesh.all_positions(),
        residue: &residues[usize::from(corners.len() < 3)],
    }
}

impl Pieces for InPlace<'_> {
    /// A large mesh is not in cache. A loop with nothing to decide lets its misses overlap.
    #[inline(always)]
    fn look_ahead(&self, pieces: &[PieceId], position: usize) {
        const FETCHED_AT_ONCE: usize = 512;
        const FITS_IN_CACHE: usize = 1 << 15;
        if position.is_multiple_of(FETCHED_AT_ONCE) && self.mesh.elements().len() > FITS_IN_CACHE {
            for &id in pieces[position..].iter().take(FETCHED_AT_ONCE) {
                let piece = self.piece(id);
                piece
                    .corners()
                    .for_each(|corner| _ = std::hint::black_box(corner.x));
            }
        }
    }

    #[inline(always)]
    fn packed_bounds(&self, id: PieceId) -> &PackedBox {
        let boxes = select_unpredictable(id.is_whole(), &self.boxes[..], &self.soup.boxes[..]);
        &boxes[(id.0 & !HELD) as usize]
    }

    #[inline]
    fn sieve(&self, plane: &Plane, reach: f64) -> Sieve {
        self.soup.sieve(plane, reach)
    }

    #[inline(always)]
    fn piece(&self, id: PieceId) -> Piece<'_> {
        if id.is_whole() {
            whole(self.mesh, id, &self.residues)
        } else {
            self.soup.piece(id)
        }
    }

    fn cut(&mut self, mut id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2] {
        if id.is_whole() {
            id = self.soup.hold(whole(self.mesh, id, &self.residues));
        }
        self.soup.cut(id, plane, margin)
    }

    fn soup(&mut self) -> &mut Soup {
        &mut self.soup
    }
}
