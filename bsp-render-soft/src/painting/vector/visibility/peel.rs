//! Parts polygons into what nearer ones cover and what they leave in sight.

use glam::DVec2;

use super::facing_groups::FacingGroups;
use super::patches::Patch;
use crate::painting::convex::{self, HalfPlane, MOST_CORNERS, Polygon, Split, center};
use crate::painting::index::Index;
use crate::painting::parallel::{both, joined, map_in_parallel};
use crate::vector::page::Page;

/// How many patches a thread takes at a time.
const BATCH: usize = 128;
/// How many patches a trial peels, to learn what peeling them all would take.
const TRIED: usize = 48;
/// A trial gives up on a patch after this many parts.
const MOST_TRIED_PARTS: usize = 256;
/// Where peeling would make this many parts for each patch, and this many in all, it pays to subtract
/// whole facing groups.
const GROUPS_PAY: [f64; 2] = [24.0, 50_000.0];

/// Patches that may cover others, indexed by their order.
pub(crate) struct Cover<'a> {
    pub(crate) patches: &'a [Patch],
    pub(crate) index: Index,
}

/// What [`Cover::peel`] makes of some patches.
#[derive(Default)]
pub(crate) struct Peeled {
    pub(crate) seen: Vec<Patch>,
    pub(crate) covered: Vec<Patch>,
}

/// A node in the tree of cuts made in one patch.
struct Remnant {
    polygon: Polygon,
    parent: Option<usize>,
    partly_seen: bool,
}

/// What peeling some patches would take, judged by a few of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trial {
    /// The parts that would be made on the way.
    parts: f64,
    /// The parts in sight of patches that are partly covered.
    pub(crate) remnants: f64,
}

/// The state of one thread's peeling.
struct Peeler<'a, 's> {
    cover: &'a Cover<'a>,
    groups: Option<&'a FacingGroups<'s>>,
    parts: Vec<Remnant>,
    /// The parts that are not yet known to be seen or covered.
    open: Vec<usize>,
    peeled: Peeled,
}

impl<'a> Cover<'a> {
    pub(crate) fn new(patches: &'a [Patch]) -> Self {
        let index = Index::new(patches.len(), |it| {
            (&patches[it].polygon, patches[it].order)
        });
        Self { patches, index }
    }

    /// Parts each of `patches` by what nearer patches of the cover hide, alone or together. One that
    /// is wholly seen or wholly covered stays whole.
    pub(crate) fn peel(&self, patches: &[Patch], page: &Page<'_>) -> Peeled {
        let least = (GROUPS_PAY[0] * patches.len() as f64).max(GROUPS_PAY[1]);
        let groups =
            (self.trial(patches).parts > least).then(|| FacingGroups::of(self.patches, page));
        let batches = map_in_parallel(&Vec::from_iter(patches.chunks(BATCH)), |batch| {
            let mut peeler = Peeler::new(self, groups.as_ref());
            batch.iter().for_each(|it| peeler.peel(it, usize::MAX));
            (peeler.peeled.seen, peeler.peeled.covered)
        });
        let (seen, covered) = batches.into_iter().unzip();
        let (seen, covered) = both(|| joined(seen), || joined(covered));
        Peeled { seen, covered }
    }

    /// Nothing is tried if the patches are few.
    pub(crate) fn trial(&self, patches: &[Patch]) -> Trial {
        let (mut trial, weight) = (Trial::default(), patches.len() as f64 / TRIED as f64);
        let mut peeler = Peeler::new(self, None);
        for number in (0..TRIED).filter(|_| patches.len() >= 4 * TRIED) {
            // Steps of the golden ratio fall in with no period of the input.
            let share = (number as f64 * 0.618_033_988_749_895).fract();
            peeler.peeled = Peeled::default();
            peeler.peel(
                &patches[(share * patches.len() as f64) as usize],
                MOST_TRIED_PARTS,
            );
            trial.parts += weight * peeler.parts.len() as f64;
            if peeler.parts.len() > 1 {
                trial.remnants += weight * peeler.peeled.seen.len() as f64;
            }
        }
        trial
    }

    /// A patch that is nearer than `order`, and overlaps `polygon` or holds it if it is a point.
    fn over(&self, polygon: &[DVec2], order: u32) -> Option<&'a Patch> {
        self.index.find(polygon, order + 1..u32::MAX, |item| {
            Some(&self.patches[item]).filter(|nearer| convex::overlap(&nearer.polygon, polygon))
        })
    }
}

impl<'a, 's> Peeler<'a, 's> {
    fn new(cover: &'a Cover<'a>, groups: Option<&'a FacingGroups<'s>>) -> Self {
        Self {
            cover,
            groups,
            parts: Vec::new(),
            open: Vec::new(),
            peeled: Peeled::default(),
        }
    }

    /// Adds the seen and the covered parts of `patch` to the result. It gives up at `most_parts`, which
    /// leaves a result that only a trial can use.
    fn peel(&mut self, patch: &Patch, most_parts: usize) {
        self.parts.clear();
        self.open.clear();
        let whole = self.add(patch.polygon.clone(), None);
        self.open.push(whole);
        while let Some(part) = self.open.pop().filter(|_| self.parts.len() < most_parts) {
            let polygon = &self.parts[part].polygon;
            // No sliver may be seen: later steps clip by its edges, which enclose nothing.
            if convex::is_sliver(polygon) {
                continue;
            }
            if polygon.len() > MOST_CORNERS {
                let halves = convex::halves(polygon).map(|half| self.add(half, Some(part)));
                self.open.extend(halves);
            } else if !self.subtract_any(part, patch.order) {
                (self.peeled.seen).push(patch.with_polygon(self.parts[part].polygon.clone()));
                let mut next = Some(part);
                while let Some(part) = next.filter(|&part| !self.parts[part].partly_seen) {
                    self.parts[part].partly_seen = true;
                    next = self.parts[part].parent;
                }
            }
        }
        // Report each covered part as high in the tree of cuts as possible. This undoes the cuts that
        // were made along the inner edges of a covering mesh.
        for part in self.parts.iter().filter(|part| !part.partly_seen) {
            let largest = part
                .parent
                .is_none_or(|parent| self.parts[parent].partly_seen);
            if largest && !convex::is_sliver(&part.polygon) {
                (self.peeled.covered).push(patch.with_polygon(part.polygon.clone()));
            }
        }
    }

    fn add(&mut self, polygon: Polygon, parent: Option<usize>) -> usize {
        self.parts.push(Remnant {
            polygon,
            parent,
            partly_seen: false,
        });
        self.parts.len() - 1
    }

    /// Cuts a nearer patch, or all of its group, out of a part, and leaves open what lies outside.
    /// Tells whether there was one.
    fn subtract_any(&mut self, mut part: usize, order: u32) -> bool {
        let polygon = &self.parts[part].polygon;
        // One over the centre is cheap to find, and tends to cover much. Among thin patches it is neither.
        let central = self
            .groups
            .is_none()
            .then(|| self.cover.over(&[center(polygon)], order));
        let Some(nearer) = central
            .flatten()
            .or_else(|| self.cover.over(polygon, order))
        else {
            return false;
        };
        if self.subtract_group(nearer, part, order) {
            return true;
        }
        // Cutting and finding use one test of sides. So the parts that are left cannot overlap `nearer`
        // again, and the peeling ends.
        for half in convex::half_planes(&nearer.polygon) {
            let Some(inside) = self.cut(part, half) else {
                break;
            };
            part = inside;
        }
        true
    }

    /// Cuts the group of `patch` out of a part, if it overlaps the part and is nearer wherever it does.
    fn subtract_group(&mut self, patch: &Patch, mut part: usize, order: u32) -> bool {
        let polygon = &self.parts[part].polygon;
        let Some(group) = self.groups.and_then(|groups| groups.around(patch)) else {
            return false;
        };
        let mut edge = group.edge_through(polygon);
        let inside =
            || convex::holds(&patch.polygon, center(polygon)) || group.holds(center(polygon));
        if !((edge.is_some() || inside()) && group.is_over(polygon, order)) {
            return false;
        }
        // A part just inside an edge of the outline, through which no other passes, is covered.
        while let Some(inside) = edge.and_then(|edge| self.cut(part, HalfPlane::of_edge(edge))) {
            (part, edge) = (inside, group.edge_through(&self.parts[inside].polygon));
            if edge.is_some() && self.parts[part].polygon.len() > MOST_CORNERS {
                self.open.push(part);
                break;
            }
        }
        true
    }

    /// Leaves open what lies outside `half`, and returns what lies inside.
    fn cut(&mut self, part: usize, half: HalfPlane) -> Option<usize> {
        match half.split(&self.parts[part].polygon) {
            Split::Inside => Some(part),
            Split::Outside => {
                self.open.push(part);
                None
            }
            Split::Across { inside, outside } => {
                let outside = self.add(outside, Some(part));
                self.open.push(outside);
                Some(self.add(inside, Some(part)))
            }
        }
    }
}
