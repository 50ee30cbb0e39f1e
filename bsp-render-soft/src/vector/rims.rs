//! Keeps the background from glowing where a translucent face passes behind an opaque one.
//!
//! Cut off at the opaque outline, both faces would cover a part of each pixel there, and leave a
//! hairline. So the translucent face goes on for a *rim*, which takes the opaque face's colour.
//! Over that face a rim changes nothing, and on the outline the blend is exact.

use super::faces::Patch;
use super::parallel::map_in_parallel;
use super::peel::{Cover, Peeled};
use crate::convex;

/// Opaque patches within this many pixels of what is seen of a translucent face make its rim.
const REACH: f64 = 1.0;

/// The rims of `translucent`, which was peeled against the faces of which `opaque` is seen.
pub(super) fn rims(translucent: &Peeled, opaque: &[Patch]) -> Vec<Patch> {
    if translucent.seen.is_empty() || translucent.covered.is_empty() {
        return Vec::new();
    }
    let (seen, opaque) = (Cover::new(&translucent.seen), Cover::new(opaque));
    let near_seen = |patch: &Patch| {
        let [min, max] = convex::bounds(patch.polygon.iter().copied());
        let surroundings = convex::rectangle(min - REACH, max + REACH);
        let touching =
            |item: usize| convex::overlap(&seen.patches[item].polygon, &surroundings).then_some(());
        (seen
            .index
            .find(&surroundings, patch.order..patch.order + 1, touching))
        .is_some()
    };
    let rims = map_in_parallel(&translucent.covered, |hidden| {
        let mut rim = Vec::new();
        if near_seen(hidden) {
            opaque
                .index
                .find(&hidden.polygon, hidden.order + 1..u32::MAX, |item| {
                    let nearer = &opaque.patches[item];
                    let common = convex::intersection(hidden.polygon.clone(), &nearer.polygon);
                    let patch = common.map(|polygon| Patch {
                        polygon,
                        order: hidden.order,
                        shows: nearer.order,
                    });
                    rim.extend(patch.filter(near_seen));
                    None::<()>
                });
        }
        rim
    });
    rims.into_iter().flatten().collect()
}
