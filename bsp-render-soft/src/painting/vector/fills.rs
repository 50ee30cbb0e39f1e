//! Paints one layer of faces without seams.
//!
//! Faces of several colours go in a [`Group`], over their backing. Where faces of different
//! opacities adjoin, the group gets a mask that is painted in the same way.

use super::faces::Patch;
use super::figure::{Contour, Group, Item, Opacity, Path};
use super::looks::{Ink, Looks};
use super::mosaic::Mosaic;
use super::parallel::both;
use super::tiles::{self, Tile};

/// Appends the items that show the opaque `patches`, which must not overlap.
pub(super) fn paint_opaque(patches: &[Patch], looks: &Looks<'_>, items: &mut Vec<Item>) {
    let parts = by_part(patches, looks);
    if parts.len() < 2 {
        return parts
            .into_iter()
            .for_each(|tiles| paint_tiles(tiles, looks, items));
    }
    // Parts are painted apart, over one backing. It lies only under the joints, so that little of a
    // part stays when an editor hides that part.
    let all = Mosaic::new(&parts.concat(), looks);
    let mosaics: Vec<Mosaic> = parts.iter().map(|it| Mosaic::new(it, looks)).collect();
    let backings = mosaics.iter().rev().flat_map(Mosaic::backing);
    let paths = backings.map(|path| Path { fill: None, ..path }).collect();
    items.extend(group(all.outline(), Opacity::Even(1.0), paths));
    items.extend(
        mosaics
            .into_iter()
            .flat_map(Mosaic::into_paths)
            .map(Item::Path),
    );
}

/// Appends the items that show one layer of translucent `patches`.
pub(super) fn paint_translucent(patches: &[Patch], looks: &Looks<'_>, items: &mut Vec<Item>) {
    for tiles in by_part(patches, looks) {
        paint_tiles(tiles, looks, items);
    }
}

fn by_part<'a>(patches: &'a [Patch], looks: &Looks<'_>) -> Vec<Vec<Tile<'a>>> {
    let part = |patch: &&Patch| looks.part(looks.drawing.shape(patch.opacity_of as usize).source);
    let mut patches: Vec<(u64, &Patch)> = patches.iter().map(|it| (part(&it), it)).collect();
    patches.sort_by_key(|it| it.0);
    (patches.chunk_by(|a, b| a.0 == b.0))
        .map(|part| tiles::of_patches(part.iter().map(|it| it.1), looks))
        .collect()
}

/// Appends the items that show `tiles`, which must not overlap.
pub(super) fn paint_tiles(mut tiles: Vec<Tile<'_>>, looks: &Looks<'_>, items: &mut Vec<Item>) {
    tiles.sort_by_key(|tile| tile.ink.opacity);
    // A tile whose opacity varies can adjoin any other.
    let any_fade = tiles.iter().any(Tile::fades);
    let spread = |channel: usize| {
        let levels = tiles.iter().map(|tile| tile.ink.rgb[channel]);
        levels.clone().max().unwrap_or(0) - levels.min().unwrap_or(0)
    };
    let contrast = f32::from(spread(0).max(spread(1)).max(spread(2))) / 255.0;
    let are_kin = |a: &Tile<'_>, b: &Tile<'_>| any_fade || share_a_mask([a.ink, b.ink], contrast);
    for kin in tiles.chunk_by(are_kin) {
        paint_kin(kin, looks, items);
    }
}

/// Whether two opacities, the lesser first, do better under one mask than apart. Apart, a joint
/// errs by their product; under a mask, by their difference times the `contrast` of their colours.
fn share_a_mask(inks: [Ink; 2], contrast: f32) -> bool {
    let [lesser, greater] = inks.map(|ink| ink.color().a);
    (greater - lesser) * contrast <= 2.0 * lesser * greater
}

/// Paints tiles of like opacities, by which they are sorted.
fn paint_kin(tiles: &[Tile<'_>], looks: &Looks<'_>, items: &mut Vec<Item>) {
    let same_opacity = |a: &Tile<'_>, b: &Tile<'_>| a.ink.opacity == b.ink.opacity;
    let any_fade = tiles.iter().any(Tile::fades);
    if any_fade || tiles.chunk_by(same_opacity).nth(1).is_some() {
        let solid = |rgb: fn(Ink) -> [u8; 3]| {
            let ink = |ink: Ink| Ink {
                opacity: Ink::SOLID,
                rgb: rgb(ink),
            };
            let tiles: Vec<Tile<'_>> = tiles.iter().map(|tile| tile.reinked(ink)).collect();
            Mosaic::new(&tiles, looks)
        };
        let mask = solid(|ink| [ink.color().to_rgba8()[3]; 3]);
        if any_fade || mask.has_joints() {
            let unnamed = |path| Path { name: None, ..path };
            let mask = Opacity::Mask(mask.backed().into_iter().map(unnamed).collect());
            return items.extend(backed(solid(|ink| ink.rgb), mask));
        }
    }
    for alike in tiles.chunk_by(same_opacity) {
        let mosaic = Mosaic::new(alike, looks);
        if mosaic.has_joints() || alike.iter().any(|tile| tile.gradient.is_some()) {
            items.extend(backed(mosaic, Opacity::Even(alike[0].ink.color().a)));
        } else {
            items.extend(mosaic.into_paths().map(Item::Path));
        }
    }
}

fn backed(mosaic: Mosaic, opacity: Opacity) -> Option<Item> {
    let (clip, backing) = both(|| mosaic.outline(), || mosaic.backing());
    group(clip, opacity, mosaic.over(backing))
}

fn group(clip: Vec<Contour>, opacity: Opacity, paths: Vec<Path>) -> Option<Item> {
    (!clip.is_empty()).then_some(Item::Group(Group {
        opacity,
        clip,
        paths,
    }))
}
