//! Parts polygons into what nearer ones cover and what they leave in sight.

use glam::DVec2;

use super::faces::Patch;
use super::parallel::map_in_parallel;
use crate::convex::{self, MOST_CORNERS, Polygon, Split};
use crate::index::Index;

/// How many patches a thread takes at a time.
const BATCH: usize = 512;
/// Past this many parts of one patch, it pays to choose what to subtract next.
const MANY_PARTS: usize = 40;

/// Patches that may cover others, indexed by their order.
pub(super) struct Cover<'a> {
    pub(super) patches: &'a [Patch],
    pub(super) index: Index,
}

/// What [`Cover::peel`] makes of some patches.
#[derive(Default)]
pub(super) struct Peeled {
    pub(super) seen: Vec<Patch>,
    pub(super) covered: Vec<Patch>,
}

/// A node in the tree of cuts made in one patch.
struct Remnant {
    polygon: Polygon,
    parent: Option<usize>,
    partly_seen: bool,
}

impl<'a> Cover<'a> {
    pub(super) fn new(patches: &'a [Patch]) -> Self {
        let index = Index::new(patches.len(), |i| (&patches[i].polygon, patches[i].order));
        Self { patches, index }
    }

    /// Parts each of `patches` by what nearer patches of the cover hide, alone or together. One that
    /// is wholly seen or wholly covered stays whole.
    pub(super) fn peel(&self, patches: &[Patch]) -> Peeled {
        let batches: Vec<&[Patch]> = patches.chunks(BATCH).collect();
        let batches = map_in_parallel(&batches, |batch| {
            let (mut peeled, mut parts, mut open) = (Peeled::default(), Vec::new(), Vec::new());
            for patch in *batch {
                self.peel_one(patch, &mut parts, &mut open, &mut peeled);
            }
            peeled
        });
        let mut all = Peeled::default();
        for batch in batches {
            all.seen.extend(batch.seen);
            all.covered.extend(batch.covered);
        }
        all
    }

    fn peel_one(
        &self,
        patch: &Patch,
        parts: &mut Vec<Remnant>,
        open: &mut Vec<usize>,
        out: &mut Peeled,
    ) {
        let order = patch.order;
        open.push(add(parts, patch.polygon.clone(), None));
        while let Some(part) = open.pop() {
            let polygon = &parts[part].polygon;
            if polygon.len() > MOST_CORNERS {
                open.extend(convex::halves(polygon).map(|half| add(parts, half, Some(part))));
            } else if let Some(nearer) = self.overlapping(polygon, order, parts.len() > MANY_PARTS)
            {
                subtract(nearer, part, parts, open);
            } else {
                out.seen.push(patch.with_polygon(polygon.clone()));
                let mut next = Some(part);
                while let Some(part) = next.filter(|&part| !parts[part].partly_seen) {
                    parts[part].partly_seen = true;
                    next = parts[part].parent;
                }
            }
        }
        // The largest parts with nothing in sight: this undoes cuts along a covering mesh's inner edges.
        for part in parts.iter().filter(|part| !part.partly_seen) {
            let largest = part.parent.is_none_or(|parent| parts[parent].partly_seen);
            if largest && !convex::is_sliver(&part.polygon) {
                out.covered.push(patch.with_polygon(part.polygon.clone()));
            }
        }
        parts.clear();
    }

    /// A nearer patch that overlaps `polygon`. Any will do, but in a leaning stack each one leaves
    /// two parts open, unless it is the very next. So if `choosy`, that one is weighed against it.
    fn overlapping(&self, polygon: &Polygon, order: u32, choosy: bool) -> Option<&Polygon> {
        let before = |end: u32| {
            self.index.find(polygon, order + 1..end, |item| {
                Some(&self.patches[item]).filter(|nearer| convex::overlap(&nearer.polygon, polygon))
            })
        };
        // One over the centre is much cheaper to find, and tends to cover more.
        let centre = [polygon.iter().sum::<DVec2>() / polygon.len() as f64];
        let central = self.index.find(&centre, order + 1..u32::MAX, |item| {
            let nearer = &self.patches[item];
            let apart = convex::half_planes(&nearer.polygon).any(|half| half.excludes(&centre));
            (!apart && convex::overlap(&nearer.polygon, polygon)).then_some(nearer)
        });
        let any = central.or_else(|| before(u32::MAX))?;
        if !choosy {
            return Some(&any.polygon);
        }
        let next = std::iter::successors(Some(any), |patch| before(patch.order)).last()?;
        let [by_any, by_next] = [any, next].map(|patch| {
            let common = convex::intersection(polygon.clone(), &patch.polygon);
            common.map_or(0.0, |common| convex::area(&common))
        });
        Some(&if by_next > by_any { next } else { any }.polygon)
    }
}

fn add(parts: &mut Vec<Remnant>, polygon: Polygon, parent: Option<usize>) -> usize {
    parts.push(Remnant {
        polygon,
        parent,
        partly_seen: false,
    });
    parts.len() - 1
}

/// Cuts `nearer` out of a part, and leaves open what lies outside it. Each such part lies beyond an
/// edge of `nearer` by the very test that [`convex::overlap`] makes, so the two never meet again.
fn subtract(nearer: &Polygon, mut part: usize, parts: &mut Vec<Remnant>, open: &mut Vec<usize>) {
    for half in convex::half_planes(nearer) {
        match half.split(&parts[part].polygon) {
            Split::Inside => {}
            Split::Outside => return open.push(part),
            Split::Across { inside, outside } => {
                let in_sight = !convex::is_sliver(&outside);
                let outside = add(parts, outside, Some(part));
                open.extend(in_sight.then_some(outside));
                part = add(parts, inside, Some(part));
            }
        }
    }
}
