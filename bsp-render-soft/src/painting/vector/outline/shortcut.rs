//! Finds where an edge is hidden without looking at each of the faces that hide it.
//!
//! A long edge may pass behind thousands of thin faces, as in a finely divided cylinder. But where
//! all that is seen comes after the edge's own faces in the order, the edge is hidden. That can
//! change only at a patch that is no later than those faces, or at the silhouette of the whole scene.

use glam::DVec2;

use crate::painting::convex;
use crate::painting::index::Index;
use crate::vector::faces::Patch;
use crate::vector::page::Page;
use crate::vector::region::Region;
use crate::vector::stretches::{self, Stretch};
use crate::vector::trace::Depth;

pub(super) struct Shortcut<'a> {
    /// What is seen of the opaque faces.
    seen: &'a [Patch],
    by_order: Index,
    silhouette: Vec<[DVec2; 2]>,
    silhouette_index: Index,
    slack: f64,
}

impl<'a> Shortcut<'a> {
    pub(super) fn new(seen: &'a [Patch], page: &Page<'_>) -> Self {
        let silhouette = Region::exact_outline(page.digits, seen.iter().map(|it| &it.polygon[..]));
        Self {
            seen,
            by_order: Patch::index(seen),
            silhouette_index: Index::new(silhouette.len(), |item| (&silhouette[item], 0)),
            silhouette,
            slack: page.slack,
        }
    }

    /// Tiles `line` with stretches that are surely hidden, and stretches at level 0 that may be. `last`
    /// is the last place in the drawing of the fragments that have the edge.
    pub(super) fn depths(&self, line: [DVec2; 2], last: u32) -> Vec<Stretch> {
        let doubt =
            |polygon: &[DVec2]| Some(Stretch::new(convex::stretch_inside(polygon, line)?, 1));
        let unless_doubted = |end: u32| move |level| 0..if level == 0 { end } else { 0 };
        let mut doubts = vec![Stretch::new([0.0, 1.0], 0)];
        let earlier = |item: usize| doubt(&self.seen[item].polygon);
        stretches::raise(
            &mut doubts,
            (line, 0.0),
            &self.by_order,
            unless_doubted(last + 1),
            earlier,
        );
        let border = |item: usize| doubt(&convex::around(self.silhouette[item], self.slack / 2.0));
        stretches::raise(
            &mut doubts,
            (line, self.slack),
            &self.silhouette_index,
            unless_doubted(1),
            border,
        );

        let mut depths = Vec::new();
        for Stretch { from, to, level } in doubts {
            let middle = stretches::along(line, from.midpoint(to));
            let holds = |item: usize| convex::holds(&self.seen[item].polygon, middle).then_some(());
            let is_hidden =
                level == 0 && self.by_order.find(&[middle], 0..u32::MAX, holds).is_some();
            stretches::append(
                &mut depths,
                Stretch::new([from, to], if is_hidden { Depth::HIDDEN.0 } else { 0 }),
            );
        }
        depths
    }
}
