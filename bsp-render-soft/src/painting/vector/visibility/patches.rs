//! Projects a drawing's polygons onto the page.

use glam::DVec2;

use crate::painting::convex::{self, Polygon};
use crate::painting::parallel::{joined, map_range_in_parallel};
use crate::painting::viewport::POLYGON_MARGIN;
use crate::vector::page::Page;

/// How many shapes a thread projects at a time.
const BATCH: usize = 2048;
/// The cosine of the widest angle between faces that lie in one plane. Across a picture, they
/// then part by less than a line on them could tell.
const COPLANAR: f64 = 1.0 - 1e-10;

/// A convex part of a face, on the page.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) polygon: Polygon,
    /// The face's place in the drawing: greater is nearer.
    pub(crate) order: u32,
    /// The face whose colour it has, and the one whose opacity it has. Both are its own, unless it is
    /// a [rim](super::rims).
    pub(crate) shows: u32,
    pub(crate) opacity_of: u32,
    /// How many faces it shows, counting on from `shows`. See [`push_fused`].
    pub(crate) count: u32,
}

impl Patch {
    pub(crate) fn new(polygon: Polygon, order: u32) -> Self {
        Self {
            polygon,
            order,
            shows: order,
            opacity_of: order,
            count: 1,
        }
    }

    /// Another part of the same face.
    pub(crate) fn with_polygon(&self, polygon: Polygon) -> Self {
        Self { polygon, ..*self }
    }
}

/// The opaque and the translucent polygons in view, each from far to near.
pub(super) fn project(page: &Page<'_>) -> [Vec<Patch>; 2] {
    let _span = tracing::debug_span!("project").entered();
    let count = page.drawing.len();
    let batches = map_range_in_parallel(count.div_ceil(BATCH), |batch| {
        let (mut patches, mut corners) = ([Vec::new(), Vec::new()], Vec::new());
        for order in (batch * BATCH..count.min((batch + 1) * BATCH)).filter(|&it| page.is_drawn(it))
        {
            page.picture
                .project(order, POLYGON_MARGIN, &mut corners, |polygon| {
                    let [min, max] = convex::bounds(polygon.iter().copied());
                    if max.cmpgt(DVec2::ZERO).all() && min.cmplt(page.viewport.size()).all() {
                        let is_translucent = !page.drawing.shape(order).is_opaque();
                        push_fused(
                            Patch::new(polygon, order as u32),
                            &mut patches[usize::from(is_translucent)],
                            page,
                        );
                    }
                });
        }
        patches.into()
    });
    let (opaque, translucent) = batches.into_iter().unzip();
    [opaque, translucent].map(joined)
}

/// Appends `next`, or joins it to the last patch if they follow each other in the drawing, look alike,
/// and together are flat and convex. The triangles of a flat face often do, and nothing can lie between them.
fn push_fused(next: Patch, patches: &mut Vec<Patch>, page: &Page<'_>) {
    let shape = |patch: &Patch| page.drawing.shape(patch.order as usize);
    let look = |patch: &Patch| {
        let (order, shape) = (patch.order as usize, shape(patch));
        (!page.varies(order)).then(|| (page.ink(order), shape.material_id, page.part(shape.source)))
    };
    if let Some(last) = patches.last_mut()
        && last.order + last.count == next.order
        && look(last).is_some_and(|it| Some(it) == look(&next))
        && let Some(union) = convex::union(&last.polygon, &next.polygon)
        && shape(last).normal().dot(shape(&next).normal()).abs() > COPLANAR
    {
        (last.polygon, last.count) = (union, last.count + 1);
    } else {
        patches.push(next);
    }
}
