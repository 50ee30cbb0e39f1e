//! Joins tiles by colour, and backs the joints between colours.
//!
//! Where two anti-aliased paths abut, each covers part of a pixel and the background shows between
//! them. Tiles of one colour therefore become one path. Those of several go over a backing in nearly
//! their own colours. The backing is painted in reverse order, so under a joint lies the colour that
//! is painted first, which is the one that gives the exact blend.

use glam::DVec2;

use super::tiles::Tile;
use crate::Color;
use crate::painting::convex;
use crate::painting::parallel::map_in_parallel;
use crate::vector::figure::{Cap, Contour, Gradient, Path, Stroke};
use crate::vector::page::{Ink, Page};
use crate::vector::region::Region;

/// The stroke that widens the backing, in pixels. Half of it spans half a pixel's diagonal.
const WIDENING: f64 = 1.5;
/// Colours that differ only in this many low bits share a backing, which keeps it small. A joint
/// shows at most a quarter of the difference.
const SHADE_BITS: u32 = 4;
/// Colours whose common border is shorter than this many pixels need no backing.
const SHORTEST_JOINT: f64 = 0.05;
/// A gradient across a polygon this many times as long needs more digits to keep its direction.
const NARROW: f64 = 8.0;

/// Tiles of nearly one colour, or one tile with a steep gradient.
struct Shade {
    /// One for each exact colour, and for each gradient.
    paths: Vec<Path>,
    /// The length of the paths' outlines together.
    perimeter: f64,
    region: Region,
    middle: Color,
    steep: Option<Gradient>,
}

/// Tiles of one opacity, joined by colour.
pub(super) struct JoinedTiles {
    shades: Vec<Shade>,
    whole: Region,
}

fn is_steep(tile: &Tile<'_>) -> bool {
    tile.gradient.as_deref().is_some_and(|(_, [a, b])| {
        (0..3).any(|channel| a.rgb[channel].abs_diff(b.rgb[channel]) >> SHADE_BITS > 0)
    })
}

impl JoinedTiles {
    /// `tiles` must not overlap.
    pub(super) fn new(tiles: &[Tile<'_>], page: &Page<'_>) -> Self {
        let shade = |tile: &Tile<'_>| (is_steep(tile), tile.ink.rgb.map(|it| it >> SHADE_BITS));
        let mut tiles: Vec<&Tile<'_>> = tiles.iter().collect();
        tiles.sort_by_cached_key(|tile| {
            let ((steep, [r, g, b]), [red, green, blue]) = (shade(tile), tile.ink.rgb);
            u64::from_be_bytes([
                steep.into(),
                r,
                g,
                b,
                tile.gradient.is_some().into(),
                red,
                green,
                blue,
            ])
        });
        let shades: Vec<_> =
            (tiles.chunk_by(|a, b| shade(a) == shade(b) && !is_steep(a))).collect();
        let shades = map_in_parallel(&shades, |tiles| Shade::new(tiles, page));
        let whole = Region::of_regions(page.digits, shades.iter().map(|shade| &shade.region));
        Self { shades, whole }
    }

    /// Whether tiles of different colours adjoin.
    pub(super) fn has_joints(&self) -> bool {
        let apart: f64 = self.shades.iter().map(|shade| shade.perimeter).sum();
        apart - self.whole.perimeter() >= 2.0 * SHORTEST_JOINT
    }

    /// The outline of all the tiles.
    pub(super) fn outline(&self) -> Vec<Contour> {
        self.whole.contours()
    }

    /// The tiles alone.
    pub(super) fn into_paths(self) -> impl Iterator<Item = Path> {
        self.shades.into_iter().flat_map(|shade| shade.paths)
    }

    /// The opaque paths that go under the tiles.
    pub(super) fn backing(&self) -> impl Iterator<Item = Path> + use<> {
        map_in_parallel(&self.shades, Shade::backing)
            .into_iter()
            .flatten()
            .rev()
    }

    /// The backing, and then the tiles made opaque.
    pub(super) fn backed(self) -> Vec<Path> {
        let backing = self.backing();
        self.over(backing)
    }

    /// As [`backed`](Self::backed), with the backing at hand.
    pub(super) fn over(self, backing: impl Iterator<Item = Path>) -> Vec<Path> {
        let solid = self.into_paths().map(|path| Path {
            fill: path.fill.map(|fill| fill.with_alpha(1.0)),
            gradient: path.gradient.map(solid),
            ..path
        });
        backing.chain(solid).collect()
    }
}

fn solid(gradient: Gradient) -> Gradient {
    Gradient {
        colors: gradient.colors.map(|color| color.with_alpha(1.0)),
        ..gradient
    }
}

impl Shade {
    fn new(tiles: &[&Tile<'_>], page: &Page<'_>) -> Self {
        let (mut paths, mut regions) = (Vec::new(), Vec::new());
        let is_flat = |tile: &Tile<'_>| tile.gradient.is_none();
        for alike in tiles.chunk_by(|a, b| a.ink == b.ink && is_flat(a) && is_flat(b)) {
            let region = Region::of_polygons(page.digits, alike.iter().map(|it| &it.polygon[..]));
            let path = filled(&region, alike[0].ink).map(|path| Path {
                gradient: gradient(alike[0], page),
                ..page.label(path, alike.iter().flat_map(|tile| tile.shows.clone()))
            });
            paths.extend(path);
            regions.push(region);
        }
        let middle = tiles[tiles.len() / 2];
        Self {
            paths,
            perimeter: regions.iter().map(Region::perimeter).sum(),
            region: Region::of_regions(page.digits, regions.iter()),
            middle: middle.ink.color().with_alpha(1.0),
            steep: gradient(middle, page).filter(|_| is_steep(middle)),
        }
    }

    fn backing(&self) -> Option<Path> {
        filled(&self.region, Ink::new(self.middle)).map(|path| Path {
            gradient: self.steep.map(solid),
            stroke: Some(Stroke {
                color: self.middle,
                width: WIDENING,
                cap: Cap::Butt,
                dash: None,
                dash_offset: 0.0,
            }),
            ..path
        })
    }
}

fn gradient(tile: &Tile<'_>, page: &Page<'_>) -> Option<Gradient> {
    let &(ends, inks) = tile.gradient.as_deref()?;
    let [min, max] = convex::bounds(tile.polygon.iter().copied());
    let digits = match min.distance(max) > NARROW * ends[0].distance(ends[1]) {
        true => page.digits.finer(),
        false => page.digits,
    };
    let ends = ends.map(|end: DVec2| digits.round_point(end));
    (ends[0] != ends[1]).then(|| Gradient {
        ends,
        colors: inks.map(Ink::color),
    })
}

/// The path that fills `region`, unless rounding leaves nothing of it.
fn filled(region: &Region, ink: Ink) -> Option<Path> {
    let contours = region.contours();
    (!contours.is_empty()).then(|| Path {
        fill: Some(ink.color()),
        ..Path::new(contours)
    })
}
