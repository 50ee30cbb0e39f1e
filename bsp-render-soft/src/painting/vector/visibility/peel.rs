//! Parts polygons into what nearer ones cover and what they leave in sight.

use glam::DVec2;

use super::coverage::Coverage;
use super::glimpse::Glimpse;
use super::panels::Panels;
use super::patches::Patch;
use crate::painting::convex::{self, HalfPlane, MOST_CORNERS, Polygon, Split, center};
use crate::painting::index::Index;
use crate::painting::parallel::{both, joined, map_in_parallel};
use crate::vector::page::Page;

/// How many patches a thread takes at a time.
const BATCH: usize = 128;
/// A cover peels its own patches in this many waves, from near to far. A patch that the earlier waves
/// are known to cover wholly needs no search.
const WAVES: usize = 32;
/// Past this many parts of one patch, it pays to choose what to subtract next.
const MANY_PARTS: usize = 40;
/// How many patches a trial peels, to learn what peeling them all would take.
const TRIED: usize = 48;
/// A trial gives up on a patch after this many parts.
const MOST_TRIED_PARTS: usize = 256;
/// Where peeling would make this many parts for each patch, and this many in all, it pays to subtract
/// whole panels.
const PANELS_PAY: [f64; 2] = [24.0, 50_000.0];

/// Patches that may cover others, indexed by their order.
pub(crate) struct Cover<'a> {
    pub(crate) patches: &'a [Patch],
    pub(crate) index: Index,
    glimpse: Glimpse,
}

/// What [`Cover::peel`] makes of some patches.
#[derive(Default)]
pub(crate) struct Peeled {
    pub(crate) seen: Vec<Patch>,
    pub(crate) covered: Vec<Patch>,
}

impl Peeled {
    fn of_batches(batches: Vec<Self>) -> Self {
        let (seen, covered) = batches.into_iter().map(|it| (it.seen, it.covered)).unzip();
        let (seen, covered) = both(|| joined(seen), || joined(covered));
        Self { seen, covered }
    }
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
    pub(crate) shreds: f64,
}

/// The state of one thread's peeling.
struct Peeler<'a, 's> {
    cover: &'a Cover<'a>,
    panels: Option<&'a Panels<'s>>,
    /// What is known to be covered by patches that are nearer than all that it peels.
    coverage: Option<&'a Coverage>,
    parts: Vec<Remnant>,
    /// The parts that are not yet known to be seen or covered.
    open: Vec<usize>,
    peeled: Peeled,
}

impl<'a> Cover<'a> {
    /// `patches` are sorted by their order, one way or the other.
    pub(crate) fn new(patches: &'a [Patch]) -> Self {
        let (index, glimpse) = both(|| Patch::index(patches), || Glimpse::of(patches));
        Self {
            patches,
            index,
            glimpse,
        }
    }

    /// Parts each of `patches` by what nearer patches of the cover hide, alone or together. One that
    /// is wholly seen or wholly covered stays whole.
    pub(crate) fn peel(&self, patches: &[Patch], page: &Page<'_>) -> Peeled {
        let panels = self.panels_for(patches, page);
        Peeled::of_batches(self.peel_batches(patches, panels.as_ref(), None))
    }

    /// As [`peel`](Self::peel) for the cover's own patches, but quicker where many are hidden.
    pub(crate) fn peel_itself(&self, page: &Page<'_>) -> Peeled {
        let _span = tracing::debug_span!("peel", patches = self.patches.len()).entered();
        if self.patches.len() < 4 * BATCH {
            return self.peel(self.patches, page);
        }
        let (panels, mut coverage) = both(
            || self.panels_for(self.patches, page),
            || Coverage::around(self.patches),
        );
        let mut waves: Vec<_> = (self.patches.chunks(self.patches.len().div_ceil(WAVES)))
            .map(|wave| (wave, Vec::new()))
            .collect();
        let mut near_first: Vec<_> = waves.iter_mut().collect();
        if !Patch::run_from_near(self.patches) {
            near_first.reverse();
        }
        for (wave, peeled) in near_first {
            *peeled = self.peel_batches(wave, panels.as_ref(), Some(&coverage));
            coverage.add(
                peeled
                    .iter()
                    .flat_map(|it| &it.seen)
                    .map(|it| &it.polygon[..]),
            );
        }
        Peeled::of_batches(waves.into_iter().flat_map(|wave| wave.1).collect())
    }

    /// The cover's panels, if they would speed the peeling of `patches`.
    fn panels_for<'s>(&'s self, patches: &[Patch], page: &'s Page<'s>) -> Option<Panels<'s>> {
        let least = (PANELS_PAY[0] * patches.len() as f64).max(PANELS_PAY[1]);
        (self.trial(patches).parts > least).then(|| Panels::of(self.patches, page))
    }

    fn peel_batches(
        &self,
        patches: &[Patch],
        panels: Option<&Panels<'_>>,
        coverage: Option<&Coverage>,
    ) -> Vec<Peeled> {
        map_in_parallel(&Vec::from_iter(patches.chunks(BATCH)), |batch| {
            let mut peeler = Peeler::new(self, panels, coverage);
            batch
                .iter()
                .for_each(|patch| peeler.peel(patch, usize::MAX));
            peeler.peeled
        })
    }

    /// Nothing is tried if the patches are few.
    pub(crate) fn trial(&self, patches: &[Patch]) -> Trial {
        let (mut trial, weight) = (Trial::default(), patches.len() as f64 / TRIED as f64);
        let mut peeler = Peeler::new(self, None, None);
        for number in (0..TRIED).filter(|_| patches.len() >= 4 * TRIED) {
            // Steps of the golden ratio fall in with no period of the input.
            let share = (number as f64 * 0.618_033_988_749_895).fract();
            peeler.peeled = Peeled::default();
            peeler.peel(
                &patches[(share * patches.len() as f64) as usize],
                MOST_TRIED_PARTS,
            );
            let parts = peeler.parts.len();
            trial.parts += weight * parts as f64;
            trial.shreds += weight
                * if parts > 1 {
                    peeler.peeled.seen.len()
                } else {
                    0
                } as f64;
        }
        trial
    }

    /// A patch that is nearer than `order`, and close by `point`.
    fn guess(&self, point: DVec2, order: u32) -> Option<&Patch> {
        Some(&self.patches[self.glimpse.at(point)?]).filter(|guess| guess.order > order)
    }

    /// A nearer patch that overlaps `polygon`.
    fn overlapping(&self, polygon: &Polygon, order: u32) -> Option<&Patch> {
        let center = center(polygon);
        // One over the centre is much cheaper to find than any, and tends to cover more.
        let is_central = |it: &&Patch| convex::holds(&it.polygon, center);
        let central = self.guess(center, order).and_then(|guess| {
            let is_large = 2.0 * convex::area(&guess.polygon) > convex::area(polygon);
            if is_large && (is_central(&guess) || convex::overlap(&guess.polygon, polygon)) {
                return Some(guess);
            }
            (self.index).find(&[center], order + 1..u32::MAX, |item| {
                Some(&self.patches[item]).filter(is_central)
            })
        });
        central.or_else(|| self.any_between(polygon, order, u32::MAX))
    }

    /// A patch that overlaps `polygon`, and lies between two places in the order.
    fn any_between(&self, polygon: &Polygon, after: u32, before: u32) -> Option<&Patch> {
        self.index.find(polygon, after + 1..before, |item| {
            Some(&self.patches[item]).filter(|nearer| convex::overlap(&nearer.polygon, polygon))
        })
    }

    /// `any` or the patch that is next in front of `polygon`, whichever covers more of it.
    ///
    /// In a leaning stack of cards, the next card covers most. Subtracting a random one instead leaves
    /// two more parts each time, and the work grows with the height of the stack.
    fn better(&self, any: &'a Patch, polygon: &Polygon, order: u32) -> &Patch {
        let farther = |patch: &&Patch| self.any_between(polygon, order, patch.order);
        let next = std::iter::successors(Some(any), farther)
            .last()
            .unwrap_or(any);
        let [by_any, by_next] = [any, next].map(|patch| {
            let common = convex::intersection(polygon.clone(), &patch.polygon);
            common.map_or(0.0, |common| convex::area(&common))
        });
        if by_next > by_any { next } else { any }
    }
}

impl<'a, 's> Peeler<'a, 's> {
    fn new(
        cover: &'a Cover<'a>,
        panels: Option<&'a Panels<'s>>,
        coverage: Option<&'a Coverage>,
    ) -> Self {
        Self {
            cover,
            panels,
            coverage,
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
            if convex::is_sliver(polygon) || self.coverage.is_some_and(|it| it.hides(polygon)) {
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

    /// Cuts a nearer patch, or all of its panel, out of a part, and leaves open what lies outside.
    /// Tells whether there was one.
    fn subtract_any(&mut self, mut part: usize, order: u32) -> bool {
        let guess = self
            .panels
            .and_then(|_| self.cover.guess(center(&self.parts[part].polygon), order));
        if guess.is_some_and(|guess| self.subtract_panel(guess, part, order)) {
            return true;
        }
        let polygon = &self.parts[part].polygon;
        // Among thin patches, the one over the centre is slow to find and covers no more than any.
        let nearer = match self.panels {
            Some(_) => self.cover.any_between(polygon, order, u32::MAX),
            None => self.cover.overlapping(polygon, order),
        };
        let Some(mut nearer) = nearer else {
            return false;
        };
        if self.subtract_panel(nearer, part, order) {
            return true;
        }
        if self.parts.len() > MANY_PARTS {
            nearer = self.cover.better(nearer, &self.parts[part].polygon, order);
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

    /// Cuts the panel of `patch` out of a part, if it overlaps the part and is nearer wherever it does.
    fn subtract_panel(&mut self, patch: &Patch, mut part: usize, order: u32) -> bool {
        let polygon = &self.parts[part].polygon;
        let Some(panel) = self.panels.and_then(|panels| panels.around(patch)) else {
            return false;
        };
        let mut edge = panel.edge_through(polygon);
        let inside =
            || convex::holds(&patch.polygon, center(polygon)) || panel.holds(center(polygon));
        if !((edge.is_some() || inside()) && panel.is_over(polygon, order)) {
            return false;
        }
        // A part just inside an edge of the outline, through which no other passes, is covered.
        while let Some(inside) = edge.and_then(|edge| self.cut(part, HalfPlane::of_edge(edge))) {
            (part, edge) = (inside, panel.edge_through(&self.parts[inside].polygon));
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
