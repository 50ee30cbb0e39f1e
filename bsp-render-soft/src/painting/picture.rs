//! A drawing as one camera sees it, at one size.

use bsp_geom::Kind;
use glam::DVec2;

use super::convex::{self, MOST_CORNERS, Polygon};
use crate::{Drawing, ScreenPoint, Viewport};

/// For exact input, the longer side is this many [slacks](Picture::slack) long.
const SLACKS_ACROSS: f64 = 40_000.0;
/// The greatest slack, in pixels, so that coarse input does not merge lines that are visibly apart.
const MOST_SLACK: f64 = 0.125;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Picture<'a> {
    pub(crate) drawing: &'a Drawing,
    pub(crate) viewport: &'a Viewport,
    /// How far apart two lines can be, in pixels, and still be one line that was rounded in two ways.
    pub(crate) slack: f64,
}

impl<'a> Picture<'a> {
    pub(crate) fn new(drawing: &'a Drawing, viewport: &'a Viewport) -> Self {
        let scale = (viewport.project(viewport.camera().target()))
            .map_or(0.0, |target| viewport.pixels_per_unit(target.nearness));
        let least = (viewport.size().max_element() / SLACKS_ACROSS).clamp(0.01, 0.05);
        Self {
            drawing,
            viewport,
            slack: (2.0 * drawing.rounding() * scale)
                .max(least)
                .min(MOST_SLACK),
        }
    }

    /// If the shape at `index` is a polygon, emits what is within `margin` pixels of the picture, in
    /// parts that have few corners. `corners` is scratch space.
    pub(crate) fn project(
        &self,
        index: usize,
        margin: f64,
        corners: &mut Vec<ScreenPoint>,
        mut emit: impl FnMut(Polygon),
    ) {
        let shape = self.drawing.shape(index);
        if shape.kind() != Kind::Polygon {
            return;
        }
        corners.clear();
        (self.viewport).clip_polygon_within(shape.vertices, margin, corners);
        let mut polygon: Polygon = corners.iter().map(|corner| corner.position).collect();
        if convex::area(&polygon) < 0.0 {
            polygon.reverse();
        }
        // The hull mends the dents that rounding leaves in a face seen edge-on.
        let corner = |k: usize| -> DVec2 { polygon[k % polygon.len()] };
        let turns = |k: usize| (corner(k + 1) - corner(k)).perp_dot(corner(k + 2) - corner(k + 1));
        if polygon.len() > 4 || (polygon.len() == 4 && !(0..4).all(|k| turns(k) > 0.0)) {
            polygon = convex::hull(&mut polygon);
        }
        emit_in_parts(polygon, &mut emit);
    }
}

fn emit_in_parts(polygon: Polygon, emit: &mut impl FnMut(Polygon)) {
    if polygon.len() > MOST_CORNERS {
        for half in convex::halves(&polygon) {
            emit_in_parts(half, emit);
        }
    } else if !convex::is_sliver(&polygon) {
        emit(polygon);
    }
}
