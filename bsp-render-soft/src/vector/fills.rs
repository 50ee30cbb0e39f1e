//! Paints one layer of faces without seams.
//!
//! Where two anti-aliased paths abut, each covers part of a pixel and the background shows between
//! them. Faces of one colour therefore become one path. Faces of several go in a [`Group`], over a
//! backing in nearly their own colours. The backing is painted in reverse order, so under a joint
//! lies the colour that is painted first, which is the one that gives the exact blend.
//! Where faces of different opacities adjoin, the group gets a mask that is painted in the same way.

use super::digits::Digits;
use super::faces::Patch;
use super::figure::{Cap, Group, Item, Opacity, Path, Stroke};
use super::looks::{Ink, Looks};
use super::parallel::map_in_parallel;
use super::region::Region;

/// The stroke that widens the backing, in pixels. Half of it spans half a pixel's diagonal.
const WIDENING: f64 = 1.5;
/// Colours that differ only in this many low bits share a backing, which keeps it small. A joint
/// shows at most a quarter of the difference.
const SHADE_BITS: u32 = 4;
/// Colours whose common border is shorter than this many pixels need no backing.
const SHORTEST_JOINT: f64 = 0.05;

/// A patch with what it is sorted by.
#[derive(Clone, Copy)]
struct Inked<'a> {
    ink: Ink,
    patch: &'a Patch,
}

impl<'a> Inked<'a> {
    fn new(patch: &'a Patch, looks: &Looks<'_>) -> Self {
        let ink = Ink {
            rgb: looks.ink(patch.shows as usize).rgb,
            ..looks.ink(patch.order as usize)
        };
        Self { ink, patch }
    }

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

/// Faces of one opacity, joined by colour.
struct Mosaic {
    shades: Vec<Shade>,
    whole: Region,
}

impl Mosaic {
    fn new(mut patches: Vec<Inked<'_>>, looks: &Looks<'_>, digits: Digits) -> Self {
        patches.sort_by_cached_key(|patch| (patch.shade(), patch.ink.rgb));
        let shades: Vec<_> = patches.chunk_by(|a, b| a.shade() == b.shade()).collect();
        let shades = map_in_parallel(&shades, |patches| Shade::new(patches, looks, digits));
        let whole = Region::of_regions(digits, shades.iter().map(|shade| &shade.region));
        Self { shades, whole }
    }

    /// Whether faces of different colours adjoin.
    fn has_joints(&self) -> bool {
        let apart: f64 = self.shades.iter().map(|shade| shade.perimeter).sum();
        apart - self.whole.perimeter() >= 2.0 * SHORTEST_JOINT
    }

    /// The backing, and then the faces made opaque.
    fn backed(self) -> Vec<Path> {
        let backings = map_in_parallel(&self.shades, Shade::backing);
        let exact = self.shades.into_iter().flat_map(|shade| shade.paths);
        let solid = exact.map(|path| Path {
            fill: path.fill.map(|fill| fill.with_alpha(1.0)),
            ..path
        });
        backings.into_iter().flatten().rev().chain(solid).collect()
    }

    fn into_group(self, opacity: Opacity) -> Option<Item> {
        let clip = self.whole.contours();
        (!clip.is_empty()).then(|| {
            Item::Group(Group {
                opacity,
                clip,
                paths: self.backed(),
            })
        })
    }
}

/// Appends the items that show `patches`, which must not overlap.
pub(super) fn paint_layer(
    patches: &[Patch],
    looks: &Looks<'_>,
    digits: Digits,
    items: &mut Vec<Item>,
) {
    let inked = |patch| Inked::new(patch, looks);
    let mut patches: Vec<Inked<'_>> = patches.iter().map(inked).collect();
    patches.sort_by_key(|patch| patch.ink.opacity);
    for kin in patches.chunk_by(|a, b| share_a_mask([a, b].map(|patch| patch.ink.color().a))) {
        paint_kin(kin, looks, digits, items);
    }
}

/// Whether two opacities, the lesser first, do better under one mask than apart. Apart, a joint
/// errs by their product; under a mask, by their difference, though only where the colours differ too.
fn share_a_mask([lesser, greater]: [f32; 2]) -> bool {
    greater - lesser <= 2.0 * lesser * greater
}

/// Paints patches of like opacities, by which they are sorted.
fn paint_kin(patches: &[Inked<'_>], looks: &Looks<'_>, digits: Digits, items: &mut Vec<Item>) {
    let same_opacity = |a: &Inked<'_>, b: &Inked<'_>| a.ink.opacity == b.ink.opacity;
    if patches.chunk_by(same_opacity).nth(1).is_some() {
        let solid = |rgb: fn(Ink) -> [u8; 3]| {
            let reinked = |&Inked { patch, ink }| Inked {
                patch,
                ink: Ink {
                    opacity: Ink::SOLID,
                    rgb: rgb(ink),
                },
            };
            Mosaic::new(patches.iter().map(reinked).collect(), looks, digits)
        };
        let mask = solid(|ink| [ink.color().to_rgba8()[3]; 3]);
        if mask.has_joints() {
            let unnamed = mask
                .backed()
                .into_iter()
                .map(|path| Path { name: None, ..path });
            return items.extend(solid(|ink| ink.rgb).into_group(Opacity::Mask(unnamed.collect())));
        }
    }
    for alike in patches.chunk_by(same_opacity) {
        let mosaic = Mosaic::new(alike.to_vec(), looks, digits);
        if mosaic.has_joints() {
            items.extend(mosaic.into_group(Opacity::Even(alike[0].ink.color().a)));
        } else {
            items.extend(
                mosaic
                    .shades
                    .into_iter()
                    .flat_map(|shade| shade.paths)
                    .map(Item::Path),
            );
        }
    }
}

impl Shade {
    fn new(patches: &[Inked<'_>], looks: &Looks<'_>, digits: Digits) -> Self {
        let (mut paths, mut regions) = (Vec::new(), Vec::new());
        for alike in patches.chunk_by(|a, b| a.ink == b.ink) {
            let region = Region::of_polygons(digits, alike.iter().map(|p| &p.patch.polygon[..]));
            let shapes = alike.iter().map(|it| it.patch.shows);
            paths.extend(filled(&region, alike[0].ink).map(|path| looks.label(path, shapes)));
            regions.push(region);
        }
        Self {
            paths,
            perimeter: regions.iter().map(Region::perimeter).sum(),
            region: Region::of_regions(digits, regions.iter()),
            middle_ink: patches[patches.len() / 2].ink,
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
        fill: Some(ink.color()),
        ..Path::new(contours)
    })
}
