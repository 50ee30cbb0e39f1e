//! Paints one layer of faces without seams.
//!
//! Faces are divided into [`tiles`] of one colour or one gradient. Tiles of several colours go in a [`Group`], over their backing. Where faces of different
//! opacities adjoin, the group gets a mask that is painted in the same way.

mod backing;
mod gradients;
mod shader;
mod tiles;

pub(super) use tiles::of_colors as tiles_of_colors;

use super::figure::{Contour, Group, Item, Opacity, Path};
use super::page::{Ink, Page};
use super::visibility::Patch;
use crate::painting::parallel::both;
use backing::JoinedTiles;
use tiles::Tile;

/// The items that show the opaque `patches`, which must not overlap.
pub(super) fn opaque(patches: &[Patch], page: &Page<'_>) -> Vec<Item> {
    let parts = by_part(patches, page);
    if parts.len() < 2 {
        return parts
            .into_iter()
            .flat_map(|tiles| of_tiles(tiles, page))
            .collect();
    }
    // Each named part gets paths of its own, over one shared backing. That has strokes and no fills,
    // so that little is left of a part when someone hides its layer in an editor.
    let all = JoinedTiles::new(&parts.concat(), page);
    let joined: Vec<JoinedTiles> = parts.iter().map(|it| JoinedTiles::new(it, page)).collect();
    let backings = joined.iter().rev().flat_map(JoinedTiles::backing);
    let paths = backings.map(|path| Path { fill: None, ..path }).collect();
    let backing = group(all.outline(), Opacity::Even(1.0), paths);
    let parts = joined.into_iter().flat_map(JoinedTiles::into_paths);
    backing.into_iter().chain(parts.map(Item::Path)).collect()
}

/// The items that show one layer of translucent `patches`.
pub(super) fn translucent(patches: &[Patch], page: &Page<'_>) -> Vec<Item> {
    let parts = by_part(patches, page).into_iter();
    parts.flat_map(|tiles| of_tiles(tiles, page)).collect()
}

fn by_part<'a>(patches: &'a [Patch], page: &Page<'_>) -> Vec<Vec<Tile<'a>>> {
    let part = |patch: &&Patch| page.part(page.drawing.shape(patch.opacity_of as usize).source);
    let mut patches: Vec<(u64, &Patch)> = patches.iter().map(|it| (part(&it), it)).collect();
    patches.sort_by_key(|it| it.0);
    (patches.chunk_by(|a, b| a.0 == b.0))
        .map(|part| tiles::of_patches(part.iter().map(|it| it.1), page))
        .collect()
}

/// The items that show `tiles`, which must not overlap.
pub(super) fn of_tiles(mut tiles: Vec<Tile<'_>>, page: &Page<'_>) -> Vec<Item> {
    tiles.sort_by_key(|tile| tile.ink.opacity);
    // A tile whose opacity varies can adjoin any other.
    let any_fade = tiles.iter().any(Tile::fades);
    let spread = |channel: usize| {
        let levels = tiles.iter().map(|tile| tile.ink.rgb[channel]);
        levels.clone().max().unwrap_or(0) - levels.min().unwrap_or(0)
    };
    let contrast = f32::from(spread(0).max(spread(1)).max(spread(2))) / 255.0;
    let share_mask =
        |a: &Tile<'_>, b: &Tile<'_>| any_fade || share_a_mask([a.ink, b.ink], contrast);
    let mut items = Vec::new();
    for alike in tiles.chunk_by(share_mask) {
        paint_alike(alike, page, &mut items);
    }
    items
}

/// Whether tiles of two opacities, the lesser first, should be painted under one mask.
///
/// Either way their joint is slightly off. If they are painted apart, the error grows with the product
/// of the opacities. Under a mask it grows with their difference, times the `contrast` of the colours.
fn share_a_mask(inks: [Ink; 2], contrast: f32) -> bool {
    let [lesser, greater] = inks.map(|ink| ink.color().a);
    (greater - lesser) * contrast <= 2.0 * lesser * greater
}

/// Paints tiles of like opacities, by which they are sorted.
fn paint_alike(tiles: &[Tile<'_>], page: &Page<'_>, items: &mut Vec<Item>) {
    let same_opacity = |a: &Tile<'_>, b: &Tile<'_>| a.ink.opacity == b.ink.opacity;
    let any_fade = tiles.iter().any(Tile::fades);
    if any_fade || tiles.chunk_by(same_opacity).nth(1).is_some() {
        let solid = |rgb: fn(Ink) -> [u8; 3]| {
            let ink = |ink: Ink| Ink {
                opacity: Ink::SOLID,
                rgb: rgb(ink),
            };
            let tiles: Vec<Tile<'_>> = tiles.iter().map(|tile| tile.reinked(ink)).collect();
            JoinedTiles::new(&tiles, page)
        };
        let mask = solid(|ink| [ink.color().to_rgba8()[3]; 3]);
        if any_fade || mask.has_joints() {
            let unnamed = |path| Path { name: None, ..path };
            let mask = Opacity::Mask(mask.backed().into_iter().map(unnamed).collect());
            return items.extend(backed(solid(|ink| ink.rgb), mask));
        }
    }
    for alike in tiles.chunk_by(same_opacity) {
        let joined = JoinedTiles::new(alike, page);
        if joined.has_joints() || alike.iter().any(|tile| tile.gradient.is_some()) {
            items.extend(backed(joined, Opacity::Even(alike[0].ink.color().a)));
        } else {
            items.extend(joined.into_paths().map(Item::Path));
        }
    }
}

fn backed(joined: JoinedTiles, opacity: Opacity) -> Option<Item> {
    let (clip, backing) = both(|| joined.outline(), || joined.backing());
    group(clip, opacity, joined.over(backing))
}

fn group(clip: Vec<Contour>, opacity: Opacity, paths: Vec<Path>) -> Option<Item> {
    (!clip.is_empty()).then_some(Item::Group(Group {
        opacity,
        clip,
        paths,
    }))
}
