//! Projects a drawing's polygons onto the page.

use std::ops::Range;

use bsp_geom::Kind;
use glam::DVec2;

use super::page::Page;
use super::parallel::{joined, map_in_parallel, map_range_in_parallel};
use crate::ScreenPoint;
use crate::painting::convex::{self, MOST_CORNERS, Polygon};
use crate::painting::index::Index;

/// How many shapes a thread projects at a time.
const BATCH: usize = 2048;
/// The cosine of the widest angle between faces that lie in one plane: about a 40th of a degree.
const COPLANAR: f64 = 1.0 - 1e-7;

/// A convex part of a face, on the page.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub(super) polygon: Polygon,
    /// The face's place in the drawing: greater is nearer.
    pub(super) order: u32,
    /// The face whose colour it has, and the one whose opacity it has. Both are its own, unless it is
    /// a [rim](super::rims).
    pub(super) shows: u32,
    pub(super) opacity_of: u32,
    /// How many faces it shows, counting on from `shows`. See [`fused`].
    pub(super) count: u32,
}

impl Patch {
    pub(super) fn new(polygon: Polygon, order: u32) -> Self {
        Self {
            polygon,
            order,
            shows: order,
            opacity_of: order,
            count: 1,
        }
    }

    /// The index of `patches`, keyed by their order.
    pub(super) fn index(patches: &[Self]) -> Index {
        Index::new(patches.len(), |item| {
            (&patches[item].polygon, patches[item].order)
        })
    }

    /// The box around `patches`, and the sum of the widths and heights of their own boxes.
    pub(super) fn extents(patches: &[Self]) -> ([DVec2; 2], DVec2) {
        let (mut all, mut total) = ([DVec2::MAX, DVec2::MIN], DVec2::ZERO);
        for patch in patches {
            let [min, max] = convex::bounds(patch.polygon.iter().copied());
            (all, total) = ([all[0].min(min), all[1].max(max)], total + (max - min));
        }
        (all, total)
    }

    /// Whether `patches`, which are sorted by their order one way or the other, start with the nearest.
    pub(super) fn run_from_near(patches: &[Self]) -> bool {
        matches!(patches, [first, .., last] if first.order > last.order)
    }

    /// The places in the drawing of the faces that it is a part of.
    pub(super) fn faces(&self) -> Range<u32> {
        self.order
            ..self.order
                + if self.shows == self.order {
                    self.count
                } else {
                    1
                }
    }

    /// Another part of the same face.
    pub(super) fn with_polygon(&self, polygon: Polygon) -> Self {
        Self { polygon, ..*self }
    }
}

/// The polygons in view, each list far to near.
#[derive(Default)]
pub(super) struct Faces {
    pub(super) opaque: Vec<Patch>,
    pub(super) translucent: Vec<Patch>,
}

impl Faces {
    pub(super) fn project(page: &Page<'_>) -> Self {
        let _span = tracing::debug_span!("project").entered();
        let count = page.drawing.len();
        let batches = map_range_in_parallel(count.div_ceil(BATCH), |batch| {
            let (mut faces, mut corners) = (Self::default(), Vec::new());
            for order in batch * BATCH..count.min((batch + 1) * BATCH) {
                faces.add(order, page, &mut corners);
            }
            (faces.opaque, faces.translucent)
        });
        let (opaque, translucent) = batches.into_iter().unzip();
        Self {
            opaque: joined(opaque),
            translucent: joined(translucent),
        }
    }

    /// Adds the shape at `order`, if it is a polygon in view. `corners` is scratch space.
    fn add(&mut self, order: usize, page: &Page<'_>, corners: &mut Vec<ScreenPoint>) {
        let shape = page.drawing.shape(order);
        if shape.kind() != Kind::Polygon || !page.is_drawn(order) {
            return;
        }
        corners.clear();
        page.viewport.clip_polygon(shape.vertices, corners);
        let mut polygon: Polygon = corners.iter().map(|corner| corner.position).collect();
        let [min, max] = convex::bounds(polygon.iter().copied());
        if max.cmple(DVec2::ZERO).any() || min.cmpge(page.viewport.size()).any() {
            return;
        }
        if convex::area(&polygon) < 0.0 {
            polygon.reverse();
        }
        // The hull mends the dents that rounding leaves in a face seen edge-on.
        let corner = |k: usize| polygon[k % polygon.len()];
        let turns = |k: usize| (corner(k + 1) - corner(k)).perp_dot(corner(k + 2) - corner(k + 1));
        if polygon.len() > 4 || (polygon.len() == 4 && !(0..4).all(|k| turns(k) > 0.0)) {
            polygon = convex::hull(&mut polygon);
        }
        let patches = match shape.is_opaque() {
            true => &mut self.opaque,
            false => &mut self.translucent,
        };
        push_in_parts(Patch::new(polygon, order as u32), patches);
    }
}

/// Appends `patch` in parts that have few corners, unless it is a sliver.
fn push_in_parts(patch: Patch, patches: &mut Vec<Patch>) {
    if patch.polygon.len() > MOST_CORNERS {
        for half in convex::halves(&patch.polygon) {
            push_in_parts(patch.with_polygon(half), patches);
        }
    } else if !convex::is_sliver(&patch.polygon) {
        patches.push(patch);
    }
}

/// `patches`, which run from far to near, with those joined that follow each other in the drawing,
/// look alike, and together are flat and convex. The triangles of a flat face often do, and nothing can lie
/// between them.
pub(super) fn fused(patches: &[Patch], page: &Page<'_>) -> Vec<Patch> {
    let look = |patch: &Patch| {
        let (order, shape) = (
            patch.order as usize,
            page.drawing.shape(patch.order as usize),
        );
        (!page.varies(order)).then(|| (page.ink(order), shape.material_id, page.part(shape.source)))
    };
    let normal = |patch: &Patch| page.drawing.shape(patch.order as usize).normal();
    joined(map_in_parallel(
        &Vec::from_iter(patches.chunks(BATCH)),
        |batch| {
            let mut fused: Vec<Patch> = Vec::with_capacity(batch.len());
            for next in *batch {
                if let Some(last) = fused.last_mut()
                    && last.order + last.count == next.order
                    && look(last).is_some_and(|it| Some(it) == look(next))
                    && let Some(union) = convex::union(&last.polygon, &next.polygon)
                    && normal(last).dot(normal(next)).abs() > COPLANAR
                {
                    (last.polygon, last.count) = (union, last.count + 1);
                } else {
                    fused.push(next.clone());
                }
            }
            fused
        },
    ))
}
