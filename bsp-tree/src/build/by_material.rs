//! Grouping coplanar polygons by material, to save draw calls.

use std::ops::ControlFlow;

use bsp_geom::MaterialId;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::{PairSearch, SplitPlane};

use super::pieces::{PieceId, PieceStore};

/// Grouping is given up after this many tests per polygon, as on a deep pile.
const TESTS_PER_POLYGON: usize = 256;

/// Reorders polygons in one plane, which come in input order, but never two that overlap.
pub(super) fn group_by_material(
    store: &impl PieceStore,
    split: &SplitPlane,
    polygons: &mut [PieceId],
) {
    let material = |id: &PieceId| store.piece(*id).material();
    if polygons.len() < 3 || polygons.iter().map(material).is_sorted() {
        return;
    }
    let Some(overlaps) = overlaps(store, split, polygons) else {
        return;
    };
    // They are drawn in passes. A polygon's pass is the number of changes of material under it.
    let mut keyed: Vec<(u32, MaterialId, PieceId)> =
        polygons.iter().map(|id| (0, material(id), *id)).collect();
    for [lower, upper] in overlaps {
        let pass = keyed[lower].0 + u32::from(keyed[lower].1 != keyed[upper].1);
        keyed[upper].0 = keyed[upper].0.max(pass);
    }
    keyed.sort_by_key(|&(pass, material, _)| (pass, material));
    for (slot, (.., id)) in polygons.iter_mut().zip(keyed) {
        *slot = id;
    }
}

/// The places of each two polygons that overlap, sorted and with the lower first.
fn overlaps(
    store: &impl PieceStore,
    split: &SplitPlane,
    polygons: &[PieceId],
) -> Option<Vec<[usize; 2]>> {
    let mut search = PairSearch::default();
    for &id in polygons {
        search.push(split.axis(), store.piece(id));
    }
    // Unlike the normal, an axis gives the same margins however the scene is scaled.
    let direction = DVec3::AXES[split.axis()];
    let all = Vec::from_iter(0..polygons.len());
    let (mut overlaps, mut tests) = (Vec::new(), 0..TESTS_PER_POLYGON * polygons.len());
    let outcome = search.visit_pairs([&all, &all], &mut |lower, upper| {
        if lower < upper
            && search
                .shape(lower)
                .overlaps(&search.shape(upper), direction)
        {
            overlaps.push([lower, upper]);
        }
        tests
            .next()
            .map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    });
    overlaps.sort_unstable();
    outcome.is_continue().then_some(overlaps)
}
