//! Projects a drawing's polygons onto the page, and gives its shapes their inks.

use std::collections::BTreeSet;
use std::sync::Arc;

use bsp_geom::Kind;
use glam::DVec2;

use super::FigureWarning;
use super::peel::Patch;
use crate::convex::{self, MOST_CORNERS, Polygon};
use crate::{Color, Drawing, Viewport};

/// A colour at the precision that is written, so that shapes that look alike compare equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ink {
    /// In thousandths. Zero for a shape that is not drawn.
    pub(super) opacity: u16,
    pub(super) rgb: [u8; 3],
}

impl Ink {
    pub(super) const SOLID: u16 = 1000;

    pub(super) fn new(color: Color) -> Self {
        let color = color.clamped();
        let [r, g, b, _] = color.to_rgba8();
        Self {
            opacity: (color.a * f32::from(Self::SOLID) + 0.5) as u16,
            rgb: [r, g, b],
        }
    }

    pub(super) fn color(self) -> Color {
        let [r, g, b] = self.rgb;
        Color::from_rgba8([r, g, b, 0]).with_alpha(f32::from(self.opacity) / f32::from(Self::SOLID))
    }
}

/// How each shape of a drawing looks, by its place there.
pub(super) struct Looks<'a> {
    drawing: &'a Drawing,
    inks: Vec<Ink>,
    names: Vec<Option<Arc<str>>>,
}

impl<'a> Looks<'a> {
    pub(super) fn new(drawing: &'a Drawing, viewport: &Viewport) -> Self {
        let colors = drawing
            .shapes()
            .map(|shape| shape.flat_color(viewport.camera()));
        let names = drawing
            .materials()
            .iter()
            .map(|material| material.name.as_str());
        Self {
            drawing,
            inks: colors
                .map(|color| color.map(Ink::new).unwrap_or_default())
                .collect(),
            names: names
                .map(|name| (!name.is_empty()).then(|| name.into()))
                .collect(),
        }
    }

    pub(super) fn ink(&self, shape: usize) -> Ink {
        self.inks[shape]
    }

    /// The name of the shapes' material, if they agree on one.
    pub(super) fn name(&self, shapes: impl IntoIterator<Item = usize>) -> Option<Arc<str>> {
        let name = |shape| {
            self.names
                .get(self.drawing.shape(shape).material_id.0 as usize)
        };
        let mut names = shapes.into_iter().map(name);
        let first = names.next()??.as_ref()?;
        (names.all(|name| name.is_some_and(|name| name.as_ref() == Some(first))))
            .then(|| first.clone())
    }

    /// A warning for each textured material of the shapes that are painted.
    pub(super) fn warnings(&self, lines_only: bool) -> Vec<FigureWarning> {
        let textured: BTreeSet<&str> = (self.drawing.shapes())
            .filter(|shape| shape.material.texture.is_some())
            .filter(|shape| !lines_only || shape.kind() != Kind::Polygon)
            .map(|shape| shape.material.name.as_str())
            .collect();
        let warning = |name: &str| FigureWarning::FlatTexture {
            material: name.to_owned(),
        };
        textured.into_iter().map(warning).collect()
    }
}

/// The polygons in view, each list far to near.
#[derive(Default)]
pub(super) struct Faces {
    pub(super) opaque: Vec<Patch>,
    pub(super) translucent: Vec<Patch>,
}

impl Faces {
    pub(super) fn project(looks: &Looks<'_>, viewport: &Viewport) -> Self {
        let mut faces = Self::default();
        let (mut corners, mut parts) = (Vec::new(), Vec::new());
        for (order, shape) in looks.drawing.shapes().enumerate() {
            if shape.kind() != Kind::Polygon || looks.ink(order).opacity == 0 {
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
