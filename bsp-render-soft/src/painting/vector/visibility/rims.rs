//! Keeps the background from glowing where a translucent face meets an opaque one.
//!
//! Along their border each covers only a part of a pixel, and the background shows as a hairline. So
//! the translucent face is extended over the opaque one by a *rim*, in the opaque face's own colour.
//! The rim cannot be seen there, and the pixels on the border are now covered wholly.

use super::patches::Patch;
use super::peel::{Cover, Peeled};
use crate::painting::convex;
use crate::painting::parallel::map_in_parallel;
use crate::vector::page::Page;

/// Opaque patches within this many pixels of what is seen of a translucent face make its rim.
const REACH: f64 = 1.0;

/// The rims of `translucent`, which was peeled against the faces of which `opaque` is seen.
pub(super) fn rims(translucent: &Peeled, opaque: &[Patch], page: &Page<'_>) -> Vec<Patch> {
    if translucent.seen.is_empty() || opaque.is_empty() {
        return Vec::new();
    }
    let (seen, opaque) = (Cover::new(&translucent.seen), Cover::new(opaque));
    let behind = map_in_parallel(&translucent.covered, |it| behind(it, &seen, &opaque));
    let mut has_rim = vec![false; opaque.patches.len()];
    (behind.iter().flatten()).for_each(|&(item, _)| has_rim[item] = true);
    let others: Vec<&Patch> = (opaque.patches.iter().zip(has_rim))
        .filter_map(|(patch, has_rim)| (!has_rim).then_some(patch))
        .collect();
    let beside = map_in_parallel(&others, |patch| beside(patch, &seen, page));
    let behind = behind.into_iter().flatten().map(|(_, rim)| rim);
    behind.chain(beside.into_iter().flatten()).collect()
}

/// The rim of a face that passes behind opaque ones, where it is `hidden`. Each patch comes with the
/// number of the opaque one that it lies on.
fn behind(hidden: &Patch, seen: &Cover<'_>, opaque: &Cover<'_>) -> Vec<(usize, Patch)> {
    let near_seen = |patch: &Patch| {
        let [min, max] = convex::bounds(patch.polygon.iter().copied());
        let around = convex::rectangle(min - REACH, max + REACH);
        let touches =
            |item: usize| convex::overlap(&seen.patches[item].polygon, &around).then_some(());
        (seen
            .index
            .find(&around, patch.order..patch.order + 1, touches))
        .is_some()
    };
    let mut rim = Vec::new();
    if near_seen(hidden) {
        opaque
            .index
            .for_each(&hidden.polygon, hidden.order + 1..u32::MAX, |item| {
                let nearer = &opaque.patches[item];
                let common = convex::intersection(hidden.polygon.clone(), &nearer.polygon);
                let patch = common.map(|polygon| Patch {
                    shows: nearer.order,
                    count: nearer.count,
                    ..hidden.with_polygon(polygon)
                });
                rim.extend(patch.filter(near_seen).map(|patch| (item, patch)));
            });
    }
    rim
}

/// An opaque patch as the rim of a translucent face that ends at one of its edges. The rim keeps the
/// opaque face's place in the order, so that it goes under all that is seen over that face.
fn beside(opaque: &Patch, seen: &Cover<'_>, page: &Page<'_>) -> Option<Patch> {
    let neighbor = convex::sides(&opaque.polygon).find_map(|[from, to]| {
        let outside =
            from.midpoint(to) - (to - from).normalize_or_zero().perp() * page.picture.slack;
        seen.index.find(&[outside], 0..u32::MAX, |item| {
            let other = &seen.patches[item];
            let adjoins = convex::holds(&other.polygon, outside)
                && !convex::overlap(&other.polygon, &opaque.polygon);
            adjoins.then_some(other.order)
        })
    })?;
    Some(Patch {
        opacity_of: neighbor,
        ..opaque.clone()
    })
}
