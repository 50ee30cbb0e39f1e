//! Finds how deep each stretch of an edge lies.
//!
//! An edge spans fragments from all over the order, so only depth can place it. In a view along an
//! axis most edges run exactly along the borders of nearer faces, where rounding would decide
//! whether they show. So an edge is looked at from just left of it and from just right of it, and is
//! covered only as far as it is covered in both.

use std::cell::Cell;

use glam::{DVec2, DVec3};

use crate::ScreenPoint;
use crate::painting::convex::{self, narrow};
use crate::painting::index::{Index, key_of};
use crate::vector::faces::Patch;
use crate::vector::page::Page;
use crate::vector::stretches::{self, Stretch};
use crate::vector::trace::Depth;

/// The faces that can cover an edge.
pub(super) struct Sight<'a> {
    page: &'a Page<'a>,
    opaque: &'a [Patch],
    /// Keyed by the nearest corner of each face.
    opaque_index: Index,
    translucent: Vec<(u32, &'a Patch)>,
    /// Keyed by layer.
    translucent_index: Index,
    slack: f64,
}

impl<'a> Sight<'a> {
    pub(super) fn new(page: &'a Page<'a>, opaque: &'a [Patch], layers: &'a [Vec<Patch>]) -> Self {
        let translucent: Vec<(u32, &Patch)> = ((0..).zip(layers))
            .flat_map(|(layer, patches)| patches.iter().map(move |patch| (layer, patch)))
            .collect();
        let nearest = |patch: &Patch| {
            let corners = page.drawing.shape(patch.order as usize).vertices.iter();
            let depths = corners.map(|vertex| page.viewport.homogeneous(vertex.position).z);
            key_of(-depths.fold(f64::INFINITY, f64::min))
        };
        let keys: Vec<u32> = opaque.iter().map(nearest).collect();
        Self {
            page,
            opaque,
            opaque_index: Index::new(opaque.len(), |item| (&opaque[item].polygon, keys[item])),
            translucent_index: Index::new(translucent.len(), |item| {
                (&translucent[item].1.polygon, translucent[item].0)
            }),
            translucent,
            slack: page.slack,
        }
    }

    /// How many opaque faces [`depths`](Self::depths) looks at for one side of an edge.
    pub(super) fn work(&self, ends: [ScreenPoint; 2]) -> usize {
        let work = Cell::new(0);
        self.depths_beside(ends, DVec2::ZERO, &work);
        work.get()
    }

    /// The stretches of an edge, whose levels are [`Depth`]s. None if it is seen end-on.
    pub(super) fn depths(&self, ends: [ScreenPoint; 2]) -> Vec<Stretch> {
        let step = ends[1].position - ends[0].position;
        let length = step.length();
        if length < self.slack / 8.0 {
            return Vec::new();
        }
        let aside = step.perp() * (self.slack / length);
        let work = Cell::new(0);
        let left = self.depths_beside(ends, aside, &work);
        let depths = match left[..] {
            [Stretch { level: 0, .. }] => left,
            _ => stretches::lower(&left, &self.depths_beside(ends, -aside, &work)),
        };
        stretches::without_specks(&depths, 2.0 * self.slack / length)
    }

    fn depths_beside(
        &self,
        ends: [ScreenPoint; 2],
        aside: DVec2,
        work: &Cell<usize>,
    ) -> Vec<Stretch> {
        let viewport = self.page.viewport;
        let line = ends.map(|end| end.position + aside);
        let points = ends.map(|end| {
            let point = viewport.unproject(end.position, end.nearness);
            (point, viewport.pixels_per_unit(end.nearness))
        });
        let cover = |patch, level| Some(Stretch::new(self.covered(patch, line, points)?, level));
        let farthest = key_of(-viewport.depth(ends[0].nearness.min(ends[1].nearness)));
        let hidden = Depth::HIDDEN.0;

        let mut depths = vec![Stretch::new([0.0, 1.0], 0)];
        stretches::raise(
            &mut depths,
            (line, 0.0),
            &self.opaque_index,
            |level| farthest..if level == 0 { u32::MAX } else { 0 },
            |item| {
                work.set(work.get() + 1);
                cover(&self.opaque[item], hidden)
            },
        );
        stretches::raise(
            &mut depths,
            (line, 0.0),
            &self.translucent_index,
            |level| level..hidden,
            |item| cover(self.translucent[item].1, self.translucent[item].0 + 1),
        );
        depths
    }

    /// The shares of `line` that lie in `patch`, and where the edge is behind its face. `points` is
    /// the edge's ends in the world, each with the pixels that a unit spans there.
    fn covered(
        &self,
        patch: &Patch,
        line: [DVec2; 2],
        points: [(DVec3, f64); 2],
    ) -> Option<[f64; 2]> {
        let inside = convex::stretch_inside(&patch.polygon, line)?;
        let face = self.page.drawing.shape(patch.order as usize);
        let (normal, corner) = (face.normal(), face.vertices[0].position);
        let away = normal
            * normal
                .dot(self.page.viewport.camera().sight_to(corner))
                .signum();
        // In pixels, this distance is linear along the line on the page.
        let behind = points.map(|(point, scale)| (point - corner).dot(away) * scale);
        narrow(inside, behind.map(|pixels| pixels - self.slack))
    }
}
