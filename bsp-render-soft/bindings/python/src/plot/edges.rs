//! The edges that two faces share. matplotlib strokes each twice, and often only to hide a seam.

use bsp_geom::glam::{DMat4, DVec2};
use rustc_hash::FxHashMap;

use super::paths::{Paths, Subpath};

/// The other face's copy of an edge.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    pub(super) subpath: u32,
    /// Whether it runs the same way.
    pub(super) parallel: bool,
}

/// For each corner, the twin of the side that starts there, among the paths that are `chosen`.
pub(super) fn twins(paths: &Paths, chosen: impl Fn(usize) -> bool) -> Vec<Option<Twin>> {
    let mut twins = vec![None; paths.positions.len()];
    let mut unpaired = FxHashMap::default();
    for (subpath, ring) in (0..).zip(&paths.subpaths).filter(|it| chosen(it.1.path)) {
        for side in ring.sides() {
            let Some(ends) = paths.segment(side) else {
                continue;
            };
            // Adding zero makes both zeros alike.
            let [from, to] = ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
            let (key, rising) = ([from.min(to), from.max(to)], from < to);
            match unpaired.remove(&key) {
                Some((other, corner, other_rising)) if other != subpath => {
                    let parallel = rising == other_rising;
                    let twin = |subpath| Some(Twin { subpath, parallel });
                    twins[corner as usize] = twin(subpath);
                    twins[side[0] as usize] = twin(other);
                }
                _ => _ = unpaired.insert(key, (subpath, side[0], rising)),
            }
        }
    }
    twins
}

/// Twice a ring's signed area in the picture.
pub(super) fn winding(paths: &Paths, ring: &Subpath, to_picture: &DMat4) -> f64 {
    let place = |corner: u32| to_picture.project_point3(paths.positions[corner as usize]);
    let origin = place(ring.corners.start);
    let spokes = ring.corners.clone().skip(1);
    let spokes = spokes.map(|corner| (place(corner) - origin).truncate());
    let swept = spokes.scan(DVec2::ZERO, |last, next| {
        Some(std::mem::replace(last, next).perp_dot(next))
    });
    swept.sum()
}

impl Twin {
    /// Whether faces of these windings lie on both sides of the edge, so that it is no silhouette.
    pub(super) fn is_between(self, [own, other]: [f64; 2]) -> bool {
        match self.parallel {
            true => own * other < 0.0,
            false => own * other > 0.0,
        }
    }
}
