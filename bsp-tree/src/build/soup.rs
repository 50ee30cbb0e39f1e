//! Where the pieces of a build are kept.

use bsp_geom::glam::DVec3;
use bsp_geom::{ElementId, Mesh, Plane, Splitter, Tolerance, Vertex};

use super::piece::{Heritage, Piece};

/// Marks the id of a piece that a [`Soup`] holds. Any other id is that of a whole element.
const HELD: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// Brings into cache what a walk along `pieces` is about to read, from `position` on.
    #[inline(always)]
    fn look_ahead(&self, _pieces: &[PieceId], _position: usize) {}
    /// Cuts a piece that spans a plane into its back and front.
    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2];
    fn soup(&mut self) -> &mut Soup;
}

/// The vertices that cuts have made.
#[derive(Clone, Debug, Default)]
pub(super) struct Cuts {
    pub(super) positions: Vec<DVec3>,
    pub(super) sources: Vec<ElementId>,
}

#[derive(Clone, Copy, Debug)]
struct Held {
    start: u32,
    len: u32,
    heritage: Heritage,
}

/// Compact copies of pieces, for the lower parts of a tree, which read each of them often.
#[derive(Clone, Debug, Default)]
pub(super) struct Soup {
    pieces: Vec<Held>,
    vertices: Vec<Vertex>,
    splitter: Splitter,
    pub(super) cuts: Cuts,
    /// The vertex index of the first of `cuts`.
    first_cut: u32,
}

impl Soup {
    /// Empties it, and makes room for some pieces.
    pub(super) fn reset(&mut self, first_cut: u32, pieces: usize) {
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
        }
    }

    pub(super) fn add(
        &mut self,
        heritage: Heritage,
        ring: impl Iterator<Item = Vertex>,
    ) -> PieceId {
        push(&mut self.pieces, &mut self.vertices, heritage, ring)
    }

    /// Copies a piece from elsewhere.
    #[inline]
    pub(super) fn hold(&mut self, piece: Piece<'_>) -> PieceId {
        match piece {
            Piece::Whole { element, .. } => self.add(piece.heritage(), element.ring()),
            Piece::Held(&heritage, ring) => self.add(heritage, ring.iter().copied()),
        }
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

    fn cut(&mut self, id: PieceId, plane: &Plane, margin: f64) -> [PieceId; 2] {
        let Held {
            start,
            len,
            heritage,
        } = self.pieces[(id.0 - HELD) as usize];
        let ring = &self.vertices[start as usize..][..len as usize];

        let halves = self.splitter.cut(ring, plane, margin, |position| {
            self.cuts.positions.push(position);
            self.cuts.sources.push(heritage.source);
            self.first_cut + self.cuts.positions.len() as u32 - 1
        });
        halves.map(|half| {
            push(
                &mut self.pieces,
                &mut self.vertices,
                heritage,
                half.iter().copied(),
            )
        })
    }

    fn soup(&mut self) -> &mut Soup {
        self
    }
}

#[inline]
fn push(
    pieces: &mut Vec<Held>,
    vertices: &mut Vec<Vertex>,
    heritage: Heritage,
    ring: impl Iterator<Item = Vertex>,
) -> PieceId {
    let start = vertices.len() as u32;
    vertices.extend(ring);
    let len = vertices.len() as u32 - start;
    pieces.push(Held {
        start,
        len,
        heritage,
    });
    PieceId(HELD + pieces.len() as u32 - 1)
}

/// A mesh's elements where they are, and a soup of those that have been cut. The top of a tree
/// reads each element only a few times, so a copy of them all would cost more than it saved.
#[derive(Debug)]
pub(super) struct InPlace<'a> {
    mesh: &'a Mesh,
    /// What is added to the tolerance of a polygon, and to that of a mark.
    residues: [Tolerance; 2],
    pub(super) soup: Soup,
}

impl<'a> InPlace<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Self {
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        Self {
            mesh,
            residues: [widest.residue(), widest.least_for_marks()],
            soup: Soup::default(),
        }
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
    let element = mesh.element_at(id.0);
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
        if position.is_multiple_of(FETCHED_AT_ONCE) {
            for &id in pieces[position..].iter().take(FETCHED_AT_ONCE) {
                let piece = self.piece(id);
                piece
                    .corners()
                    .for_each(|corner| _ = std::hint::black_box(corner.x));
            }
        }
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
