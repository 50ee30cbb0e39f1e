//! The colours and names of a drawing's shapes, as a figure has them.

use std::collections::BTreeSet;
use std::sync::Arc;

use bsp_geom::{Kind, MaterialId};

use super::figure::{FigureWarning, Path};
use crate::{Color, Drawing, Source, Viewport};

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
    pub(super) drawing: &'a Drawing,
    pub(super) viewport: &'a Viewport,
    inks: Vec<Ink>,
    names: Vec<Option<Arc<str>>>,
}

impl<'a> Looks<'a> {
    pub(super) fn new(drawing: &'a Drawing, viewport: &'a Viewport) -> Self {
        let colors = drawing
            .shapes()
            .map(|shape| shape.flat_color(viewport.camera()));
        let names = drawing
            .materials()
            .iter()
            .map(|material| material.name.as_str());
        Self {
            drawing,
            viewport,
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

    pub(super) fn name(&self, material: MaterialId) -> Option<Arc<str>> {
        self.names.get(material.0 as usize)?.clone()
    }

    /// `path`, with what the shapes that it shows have in common, and their sources.
    pub(super) fn label(&self, path: Path, shapes: impl Iterator<Item = u32> + Clone) -> Path {
        let shapes = shapes.map(|shape| self.drawing.shape(shape as usize));
        let materials = shapes.clone().map(|shape| shape.material_id);
        let names = materials.clone().map(|id| self.names.get(id.0 as usize));
        Path {
            name: unanimous(names).flatten().cloned().flatten(),
            material: unanimous(materials),
            sources: sorted(shapes.map(|shape| shape.source)),
            ..path
        }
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

fn unanimous<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Each of `sources` once, in order.
pub(super) fn sorted(sources: impl Iterator<Item = Source>) -> Vec<Source> {
    let mut sources: Vec<Source> = sources.collect();
    sources.sort_unstable();
    sources.dedup();
    sources
}
