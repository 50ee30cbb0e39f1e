//! Sorts translucent patches into layers, within which nothing overlaps.
//!
//! A layer can be painted without seams, but a surface that passes from one layer to another shows
//! a hairline there. So a surface goes whole into one layer where the order allows. A
//! [cycle](super::cycles) of surfaces is peeled: its nearest surface at every point, then its second nearest, and
//! so on. A surface then changes layer only beneath the outline of a nearer one, which hides the
//! hairline unless it is much fainter.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::cycles::{cycles, overlapping, surfaces};
use super::patches::Patch;
use super::peel::Cover;
use crate::painting::index::Index;
use crate::vector::page::Page;

/// The most layers that are peeled off a cycle before the rest are placed whole. See [`peels`].
const MOST_PEELS: u32 = 8;
/// Where so many thin things cross that peeling one layer off them would make more parts than this,
/// they are placed whole, since their file would take tens of megabytes.
const MOST_PEELED_PARTS: f64 = 60_000.0;

type Layers = Vec<Vec<Patch>>;

/// The layers, nearest first. Of two patches that overlap, the nearer is in an earlier one.
pub(super) fn layers(mut patches: Vec<Patch>, page: &Page<'_>) -> Layers {
    let _span = tracing::debug_span!("layers").entered();
    patches.reverse();
    if !patches.is_sorted_by_key(|patch| Reverse(patch.order)) {
        patches.sort_by_cached_key(|patch| Reverse(patch.order));
    }
    let cover = Cover::new(&patches);
    if cover.trial(&patches).remnants > MOST_PEELED_PARTS {
        return placed_whole(&patches, cover.index, page);
    }
    let (surfaces, peels) = (surfaces(&patches), peels(&patches, page));
    if surfaces.len() == 1 {
        return peeled(&cover, peels, page);
    }
    let (mut placed, mut layers) = (cover.index, Layers::new());
    for mut cycle in cycles(&patches, &surfaces, &mut placed) {
        cycle.sort_unstable();
        let first = first_free(&placed, &patches, &cycle, 0);
        let own: Vec<Patch> = cycle.iter().map(|&patch| patches[patch].clone()).collect();
        let own = match own.len() {
            1 => vec![own],
            _ => peeled(&Cover::new(&own), peels, page),
        };
        // Peeling spreads a face over layers. What lies behind it must go behind the last of them.
        let mut last = vec![first; cycle.len()];
        for (layer, number) in own.into_iter().zip(first..) {
            for face in layer.chunk_by(|a, b| a.order == b.order) {
                let start = cycle.partition_point(|&it| patches[it].order > face[0].order);
                let count =
                    cycle[start..].partition_point(|&it| patches[it].order == face[0].order);
                last[start..start + count].fill(number);
            }
            add(&mut layers, layer, number);
        }
        (cycle.iter().zip(last)).for_each(|(&patch, layer)| placed.set_key(patch, Some(layer)));
    }
    layers
}

fn opacity(patch: &Patch, page: &Page<'_>) -> f32 {
    page.ink(patch.opacity_of as usize).color().a
}

/// How many layers dim a hairline to under half of 1/255. At opacity `a` it has strength `a²/4`.
/// Four are always peeled, which is two closed surfaces.
fn peels(patches: &[Patch], page: &Page<'_>) -> u32 {
    let opacities = patches.iter().map(|patch| opacity(patch, page));
    let [least, greatest] = opacities.fold([1.0_f32, 0.0], |[a, b], it| [a.min(it), b.max(it)]);
    let dimmed = |layers: u32| greatest * greatest / 4.0 * (1.0 - least).powi(layers as i32);
    (4..MOST_PEELS)
        .find(|&layers| dimmed(layers) < 0.5 / 255.0)
        .unwrap_or(MOST_PEELS)
}

/// The layers of the patches of `cover`, which run from near to far, of which `peels` are peeled.
fn peeled(cover: &Cover<'_>, peels: u32, page: &Page<'_>) -> Layers {
    if peels == 0 {
        return placed_whole(cover.patches, cover.index.clone(), page);
    }
    let of = |patches: &[Patch], peels| match patches {
        [] => Layers::new(),
        _ => peeled(&Cover::new(patches), peels, page),
    };
    let faint = faint_groups(cover.patches, page);
    if faint.is_empty() {
        let top = cover.peel(cover.patches, page);
        return [top.seen]
            .into_iter()
            .chain(of(&top.covered, peels - 1))
            .collect();
    }
    let is_faint = |patch: &Patch| faint.contains(&page.facing_group(patch.opacity_of));
    let (faint, strong): (Vec<Patch>, Vec<Patch>) =
        cover.patches.iter().cloned().partition(is_faint);
    let cover = Cover::new(&strong);
    let (faint, strong) = (cover.peel(&faint, page), cover.peel(&strong, page));
    let mut rest = [strong.covered, faint.covered].concat();
    rest.sort_by_key(|patch| Reverse(patch.order));
    let over = of(&faint.seen, peels - 1).into_iter();
    over.chain([strong.seen])
        .chain(of(&rest, peels - 1))
        .collect()
}

/// The facing groups that are much fainter than the rest.
///
/// A surface changes layer under the outline of a nearer one, which masks the hairline. But an outline
/// of opacity `b` masks it only in surfaces of opacity up to about √b. So faint groups are left out of
/// the peeling and go between the layers of the others: then the hairline is in the faint group.
fn faint_groups(patches: &[Patch], page: &Page<'_>) -> HashSet<u32> {
    let opacity = |patch: &Patch| opacity(patch, page);
    let greatest = patches.iter().map(opacity).fold(0.0, f32::max);
    let is_faint = |patch: &&Patch| opacity(patch) < greatest * greatest.min(0.5);
    let group = |patch: &Patch| page.facing_group(patch.opacity_of);
    let mut faint: HashSet<u32> = patches.iter().filter(is_faint).map(group).collect();
    if !faint.is_empty() {
        (patches.iter().filter(|it| !is_faint(it))).for_each(|it| _ = faint.remove(&group(it)));
    }
    faint
}

/// The layers of `patches`, which run from near to far, with no patch cut. A group stays in its layer
/// until something over it is there too. `index` is theirs, with any keys.
fn placed_whole(patches: &[Patch], mut index: Index, page: &Page<'_>) -> Layers {
    (0..patches.len()).for_each(|patch| index.set_key(patch, None));
    let (mut layers, mut groups) = (Layers::new(), HashMap::new());
    for (number, patch) in patches.iter().enumerate() {
        let layer: &mut u32 = groups.entry(page.facing_group(patch.order)).or_default();
        *layer = first_free(&index, patches, &[number], *layer);
        index.set_key(number, Some(*layer));
        add(&mut layers, [patch.clone()], *layer);
    }
    layers
}

/// The first layer from `layer` on that is behind everything placed over the `chosen` patches.
/// `placed` is keyed by layer.
fn first_free(placed: &Index, patches: &[Patch], chosen: &[usize], mut layer: u32) -> u32 {
    for &patch in chosen {
        while let Some(other) = overlapping(placed, patches, patch, layer..u32::MAX) {
            layer = placed.key(other) + 1;
        }
    }
    layer
}

fn add(layers: &mut Layers, patches: impl IntoIterator<Item = Patch>, layer: u32) {
    let layer = layer as usize;
    if layers.len() <= layer {
        layers.resize_with(layer + 1, Vec::new);
    }
    layers[layer].extend(patches);
}
