//! Facing groups: connected faces that all turn one side to the camera, and that can cover as a whole.
//!
//! A face behind a thousand thin strips of one group would be cut a thousand times, only to be found
//! hidden. Within the outline of that group nothing changes, so it is cut along the outline alone.

use std::sync::OnceLock;

use glam::DVec2;

use super::patches::Patch;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::vector::page::Page;
use crate::vector::region::Region;

/// Fewer patches than this are as quick one by one.
const FEWEST_PATCHES: usize = 8;

/// Some patches, gathered by the [facing group](Page::facing_group) that their faces are in.
pub(super) struct FacingGroups<'a> {
    page: &'a Page<'a>,
    /// Sorted by group.
    groups: Vec<(u32, Vec<&'a Patch>, OnDemand<'a>)>,
}

type OnDemand<'a> = OnceLock<Option<FacingGroup<'a>>>;

/// Patches with their outline. They may overlap each other.
pub(super) struct FacingGroup<'a> {
    patches: Vec<&'a Patch>,
    /// Keyed by order.
    index: Index,
    /// Each with the patches on its inner side.
    edges: Vec<[DVec2; 2]>,
    edge_index: Index,
}

impl<'a> FacingGroups<'a> {
    pub(super) fn of(patches: &'a [Patch], page: &'a Page<'a>) -> Self {
        let mut sorted: Vec<_> = patches
            .iter()
            .map(|it| (page.facing_group(it.order), it))
            .collect();
        sorted.sort_by_key(|it| it.0);
        let groups = (sorted.chunk_by(|a, b| a.0 == b.0))
            .filter(|group| group.len() >= FEWEST_PATCHES)
            .map(|group| {
                (
                    group[0].0,
                    group.iter().map(|it| it.1).collect(),
                    OnceLock::new(),
                )
            });
        Self {
            page,
            groups: groups.collect(),
        }
    }

    /// The group of one of the patches, if its outline is simpler than they are.
    pub(super) fn around(&self, patch: &Patch) -> Option<&FacingGroup<'a>> {
        let number = self.page.facing_group(patch.order);
        let (_, patches, group) =
            &self.groups[self.groups.binary_search_by_key(&number, |it| it.0).ok()?];
        let group = group.get_or_init(|| {
            let edges =
                Region::exact_outline(self.page.digits, patches.iter().map(|it| &it.polygon[..]));
            (edges.len() <= 2 * patches.len()).then(|| FacingGroup {
                patches: patches.clone(),
                index: Index::new(patches.len(), |i| (&patches[i].polygon, patches[i].order)),
                edge_index: Index::new(edges.len(), |i| (&edges[i], 0)),
                edges,
            })
        });
        group.as_ref()
    }
}

impl FacingGroup<'_> {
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
