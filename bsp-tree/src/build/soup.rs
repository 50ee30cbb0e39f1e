use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Element, ElementId, Kind, Mark, Plane, Splitter, Tolerance, Vertex};

use crate::layout::NO_PLANE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PieceId(u32);

/// What is left of an element on its way down the tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    start: u32,
    len: u32,
    pub(super) tolerance: Tolerance,
    pub(super) source: ElementId,
    /// The source's plane. It means nothing for a segment or a point.
    pub(super) plane: Plane,
}

impl Piece {
    #[inline]
    pub(super) fn kind(&self) -> Kind {
        Kind::with_corners(self.len as usize)
    }

    #[inline]
    pub(super) fn is_polygon(&self) -> bool {
        self.len > 2
    }
}

/// The vertices that cuts have made.
#[derive(Debug, Default)]
pub(super) struct Cuts {
    pub(super) positions: Vec<DVec3>,
    pub(super) sources: Vec<ElementId>,
}

/// The pieces of one part of a build. Cutting a piece adds two, so that lists can hold plain ids.
#[derive(Debug, Default)]
pub(super) struct Soup {
    pieces: Vec<Piece>,
    vertices: Vec<Vertex>,
    splitter: Splitter,
    pub(super) cuts: Cuts,
    /// The vertex index of the first of `cuts`.
    first_cut: u32,
    /// Added to each piece's tolerance: see [`Tolerance::residue`].
    pub(super) residue: Tolerance,
}

impl Soup {
    /// Empties it, and makes room for some pieces.
    pub(super) fn reset(&mut self, first_cut: u32, pieces: usize) {
        self.pieces.clear();
        self.vertices.clear();
        self.pieces.reserve(pieces);
        self.vertices.reserve(4 * pieces);
        self.first_cut = first_cut;
    }

    /// The index that the next cut vertex will get.
    pub(super) fn next_index(&self) -> u32 {
        self.first_cut + self.cuts.positions.len() as u32
    }

    #[inline]
    pub(super) fn piece(&self, id: PieceId) -> &Piece {
        &self.pieces[id.0 as usize]
    }

    #[inline]
    pub(super) fn ring(&self, piece: &Piece) -> &[Vertex] {
        &self.vertices[piece.start as usize..][..piece.len as usize]
    }

    pub(super) fn bounds(&self, piece: &Piece) -> Aabb {
        Aabb::around(self.ring(piece).iter().map(|vertex| vertex.position))
    }

    pub(super) fn mark(&self, id: PieceId) -> Mark {
        let piece = self.piece(id);
        Mark::new(self.ring(piece), piece.tolerance)
    }

    /// Adds a piece of an element.
    pub(super) fn add(
        &mut self,
        source: Element<'_>,
        ring: impl Iterator<Item = Vertex>,
    ) -> PieceId {
        let (tolerance, plane) = (
            source.tolerance() + self.residue,
            source.plane().unwrap_or(NO_PLANE),
        );
        let like = Piece {
            start: 0,
            len: 0,
            tolerance,
            source: source.id(),
            plane,
        };
        push(&mut self.pieces, &mut self.vertices, &like, ring)
    }

    /// Copies a piece from another soup.
    pub(super) fn copy(&mut self, from: &Self, id: PieceId) -> PieceId {
        let piece = from.piece(id);
        push(
            &mut self.pieces,
            &mut self.vertices,
            piece,
            from.ring(piece).iter().copied(),
        )
    }

    /// Cuts a piece that spans a plane into its back and front.
    pub(super) fn cut(&mut self, id: PieceId, plane: &Plane) -> [PieceId; 2] {
        let piece = *self.piece(id);
        let ring = &self.vertices[piece.start as usize..][..piece.len as usize];
        let halves = self.splitter.cut(
            ring,
            plane,
            piece.tolerance.along(plane.normal),
            |position| {
                self.cuts.positions.push(position);
                self.cuts.sources.push(piece.source);
                self.first_cut + self.cuts.positions.len() as u32 - 1
            },
        );
        halves.map(|half| {
            push(
                &mut self.pieces,
                &mut self.vertices,
                &piece,
                half.iter().copied(),
            )
        })
    }
}

#[inline]
fn push(
    pieces: &mut Vec<Piece>,
    vertices: &mut Vec<Vertex>,
    like: &Piece,
    ring: impl Iterator<Item = Vertex>,
) -> PieceId {
    let start = vertices.len() as u32;
    vertices.extend(ring);
    pieces.push(Piece {
        start,
        len: vertices.len() as u32 - start,
        ..*like
    });
    PieceId(pieces.len() as u32 - 1)
}
