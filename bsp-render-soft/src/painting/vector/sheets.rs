//! Surfaces that cover as a whole.
//!
//! A face behind a thousand thin strips of one surface would be cut a thousand times, only to be found
//! hidden. Within the outline of that surface nothing changes, so it is cut along the outline alone.

use std::sync::OnceLock;

use glam::DVec2;

use super::faces::Patch;
use super::looks::Looks;
use super::region::Region;
use crate::painting::convex;
use crate::painting::index::Index;

/// Fewer patches than this are as quick one by one.
const FEWEST_PATCHES: usize = 8;

/// Some patches, gathered by the [sheet](Looks::sheet) that their faces are in.
pub(super) struct Sheets<'a> {
    looks: &'a Looks<'a>,
    /// Sorted by sheet.
    sheets: Vec<(u32, Vec<&'a Patch>, OnDemand<'a>)>,
}

type OnDemand<'a> = OnceLock<Option<Sheet<'a>>>;

/// Patches with their outline. They may overlap each other.
pub(super) struct Sheet<'a> {
    patches: Vec<&'a Patch>,
    /// Keyed by order.
    index: Index,
    /// Each with the patches on its inner side.
    edges: Vec<[DVec2; 2]>,
    edge_index: Index,
}

impl<'a> Sheets<'a> {
    pub(super) fn of(patches: &'a [Patch], looks: &'a Looks<'a>) -> Self {
        let mut sorted: Vec<_> = patches
            .iter()
            .map(|it| (looks.sheet(it.order), it))
            .collect();
        sorted.sort_by_key(|it| it.0);
        let sheets = (sorted.chunk_by(|a, b| a.0 == b.0))
            .filter(|sheet| sheet.len() >= FEWEST_PATCHES)
            .map(|sheet| {
                (
                    sheet[0].0,
                    sheet.iter().map(|it| it.1).collect(),
                    OnceLock::new(),
                )
            });
        Self {
            looks,
            sheets: sheets.collect(),
        }
    }

    /// The sheet of one of the patches, if its outline is simpler than they are.
    pub(super) fn around(&self, patch: &Patch) -> Option<&Sheet<'a>> {
        let number = self.looks.sheet(patch.order);
        let (_, patches, sheet) =
            &self.sheets[self.sheets.binary_search_by_key(&number, |it| it.0).ok()?];
        let sheet = sheet.get_or_init(|| {
            let edges =
                Region::exact_outline(self.looks.digits, patches.iter().map(|it| &it.polygon[..]));
            (edges.len() <= 2 * patches.len()).then(|| Sheet {
                patches: patches.clone(),
                index: Index::new(patches.len(), |i| (&patches[i].polygon, patches[i].order)),
                edge_index: Index::new(edges.len(), |i| (&edges[i], 0)),
                edges,
            })
        });
        sheet.as_ref()
    }
}

impl Sheet<'_> {
    /// Whether all of it that overlaps `polygon` is nearer than `order`.
    pub(super) fn is_over(&self, polygon: &[DVec2], order: u32) -> bool {
        let overlaps =
            |item: usize| convex::overlap(&self.patches[item].polygon, polygon).then_some(());
        self.index.find(polygon, 0..order + 1, overlaps).is_none()
    }

    /// Whether `point` is inside one of its patches.
    pub(super) fn holds(&self, point: DVec2) -> bool {
        let holds = |item: usize| convex::holds(&self.patches[item].polygon, point).then_some(());
        self.index.find(&[point], 0..u32::MAX, holds).is_some()
    }

    /// An edge of its outline that passes through `polygon`.
    pub(super) fn edge_through(&self, polygon: &[DVec2]) -> Option<[DVec2; 2]> {
        self.edge_index.find(polygon, 0..1, |item| {
            // An edge that is too short to have a direction would cut nothing.
            let cuts = |edge: &[DVec2; 2]| convex::half_planes(edge).next().is_some();
            Some(self.edges[item]).filter(|edge| cuts(edge) && convex::overlap(edge, polygon))
        })
    }
}
