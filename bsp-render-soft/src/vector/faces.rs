//! Projects a drawing's polygons onto the page.

use bsp_geom::Kind;
use glam::DVec2;

use super::looks::Looks;
use crate::convex::{self, MOST_CORNERS, Polygon};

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
}

impl Patch {
    pub(super) fn new(polygon: Polygon, order: u32) -> Self {
        Self {
            polygon,
            order,
            shows: order,
            opacity_of: order,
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
    pub(super) fn project(looks: &Looks<'_>) -> Self {
        let viewport = looks.viewport;
        let mut faces = Self::default();
        let (mut corners, mut parts) = (Vec::new(), Vec::new());
        for (order, shape) in looks.drawing.shapes().enumerate() {
            if shape.kind() != Kind::Polygon || !looks.is_drawn(order) {
                continue;
            }
            corners.clear();
            viewport.clip_polygon(shape.vertices, &mut corners);
            let mut points: Polygon = corners.iter().map(|corner| corner.position).collect();
            let [min, max] = convex::bounds(points.iter().copied());
            if max.cmple(DVec2::ZERO).any() || min.cmpge(viewport.size()).any() {
                continue;
            }
            let patches = match shape.is_opaque() {
                true => &mut faces.opaque,
                false => &mut faces.translucent,
            };
            // The hull mends the winding, and the dents that rounding leaves in a face seen edge-on.
            parts.push(convex::hull(&mut points));
            while let Some(polygon) = parts.pop() {
                if polygon.len() > MOST_CORNERS {
                    parts.extend(convex::halves(&polygon));
                } else if !convex::is_sliver(&polygon) {
                    patches.push(Patch::new(polygon, order as u32));
                }
            }
        }
        faces
    }
}
