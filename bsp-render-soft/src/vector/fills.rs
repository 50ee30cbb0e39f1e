//! Paints one layer of faces without seams.
//!
//! Where two anti-aliased paths abut, each covers part of a pixel and the background shows between
//! them. Faces of one colour therefore become one path. Faces of several go in a [`Group`], over a
//! backing in nearly their own colours. The backing is painted in reverse order, so under a joint
//! lies the colour that is painted first, which is the one that gives the exact blend.

use super::faces::{Ink, Looks};
use super::figure::{Cap, Group, Item, Path, Stroke};
use super::map_in_parallel;
use super::peel::Piece;
use super::region::{Grid, Region};

/// The stroke that widens the backing, in pixels. Half of it spans half a pixel's diagonal.
const WIDENING: f64 = 1.5;
/// Colours that differ only in this many low bits share a backing, which keeps it small. A joint
/// shows at most a quarter of the difference.
const SHADE_BITS: u32 = 4;
/// Colours whose common border is shorter than this many pixels need no backing.
const SHORTEST_JOINT: f64 = 0.05;

/// A piece with what it is sorted by.
#[derive(Clone, Copy)]
struct Inked<'a> {
    ink: Ink,
    piece: &'a Piece,
}

impl Inked<'_> {
    fn shade(&self) -> [u8; 3] {
        self.ink.rgb.map(|channel| channel >> SHADE_BITS)
    }
}

/// The faces of nearly one colour.
struct Shade {
    /// One for each exact colour.
    paths: Vec<Path>,
    /// The length of the paths' outlines together.
    perimeter: f64,
    region: Region,
    middle_ink: Ink,
}

/// Appends the items that show `pieces`, which must not overlap.
pub(super) fn paint_layer(pieces: &[Piece], looks: &Looks<'_>, grid: Grid, items: &mut Vec<Item>) {
    let inked = |piece| Inked {
        piece,
        ink: looks.ink(piece.order as usize),
    };
    let mut pieces: Vec<Inked<'_>> = pieces.iter().map(inked).collect();
    pieces.sort_by_cached_key(|piece| (piece.ink.opacity, piece.shade(), piece.ink.rgb));
    for alike in pieces.chunk_by(|a, b| a.ink.opacity == b.ink.opacity) {
        let shades: Vec<_> = alike.chunk_by(|a, b| a.shade() == b.shade()).collect();
        let shades = map_in_parallel(&shades, |pieces| Shade::new(pieces, looks, grid));
        let whole = Region::of_regions(grid, shades.iter().map(|shade| &shade.region));
        let perimeter: f64 = shades.iter().map(|shade| shade.perimeter).sum();
        if perimeter - whole.perimeter() < 2.0 * SHORTEST_JOINT {
            items.extend(
                shades
                    .into_iter()
                    .flat_map(|shade| shade.paths)
                    .map(Item::Path),
            );
        } else {
            items.extend(group(shades, &whole, alike[0].ink).map(Item::Group));
        }
    }
}

fn group(shades: Vec<Shade>, whole: &Region, ink: Ink) -> Option<Group> {
    let backings = map_in_parallel(&shades, Shade::backing);
    let exact = shades.into_iter().flat_map(|shade| shade.paths);
    let solid = exact.map(|path| Path {
        fill: path.fill.map(|fill| fill.with_alpha(1.0)),
        ..path
    });
    let group = Group {
        opacity: ink.color().a,
        clip: whole.contours(),
        paths: backings.into_iter().flatten().rev().chain(solid).collect(),
    };
    (!group.clip.is_empty()).then_some(group)
}

impl Shade {
    fn new(pieces: &[Inked<'_>], looks: &Looks<'_>, grid: Grid) -> Self {
        let (mut paths, mut regions) = (Vec::new(), Vec::new());
        for alike in pieces.chunk_by(|a, b| a.ink == b.ink) {
            let region = Region::of_polygons(grid, alike.iter().map(|p| &p.piece.polygon[..]));
            let name = looks.name(alike.iter().map(|p| p.piece.order as usize));
            paths.extend(filled(&region, alike[0].ink).map(|path| Path { name, ..path }));
            regions.push(region);
        }
        Self {
            paths,
            perimeter: regions.iter().map(Region::perimeter).sum(),
            region: Region::of_regions(grid, regions.iter()),
            middle_ink: pieces[pieces.len() / 2].ink,
        }
    }

    fn backing(&self) -> Option<Path> {
        let ink = Ink {
            opacity: Ink::SOLID,
            ..self.middle_ink
        };
        filled(&self.region, ink).map(|path| Path {
            stroke: Some(Stroke {
                color: ink.color(),
                width: WIDENING,
                cap: Cap::Butt,
                dash: None,
                dash_offset: 0.0,
            }),
            ..path
        })
    }
}

/// The path that fills `region`, unless rounding leaves nothing of it.
pub(super) fn filled(region: &Region, ink: Ink) -> Option<Path> {
    let contours = region.contours();
    (!contours.is_empty()).then(|| Path {
        contours,
        fill: Some(ink.color()),
        stroke: None,
        name: None,
    })
}
