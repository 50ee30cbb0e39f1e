//! What every step of making a figure needs to know: the drawing, the options, and each shape's ink.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use bsp_geom::{Kind, MaterialId};

use super::digits::Digits;
use super::figure::{FigureWarning, Path};
use super::options::FigureOptions;
use crate::painting::parallel::map_range_in_parallel;
use crate::painting::picture::Picture;
use crate::painting::sets::{Sets, bond};
use crate::{Color, Drawing, Shading, Source, Viewport};

/// A colour at the precision that is written, so that shapes that look alike compare equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// A drawing as one figure sees it: how each shape looks, by its place there.
pub(super) struct Page<'a> {
    pub(super) drawing: &'a Drawing,
    pub(super) viewport: &'a Viewport,
    pub(super) options: &'a FigureOptions,
    pub(super) digits: Digits,
    pub(super) picture: Picture<'a>,
    /// The flat ink of each shape that is drawn, and whether its colour varies about that.
    inks: Vec<(Ink, bool)>,
    names: Vec<Option<Arc<str>>>,
    groups: OnceLock<Vec<u32>>,
}

impl<'a> Page<'a> {
    pub(super) fn new(
        drawing: &'a Drawing,
        viewport: &'a Viewport,
        options: &'a FigureOptions,
    ) -> Self {
        let camera = viewport.camera();
        let inks = map_range_in_parallel(drawing.len(), |index| {
            let shape = drawing.shape(index);
            let varies = options.shading == Shading::Smooth && !shape.has_one_color();
            (shape.flat_color(camera)).map_or_else(Default::default, |it| (Ink::new(it), varies))
        });
        let names = drawing.materials().iter().map(|it| it.name.as_str());
        Self {
            drawing,
            viewport,
            options,
            digits: Digits::for_size(options.width.max(options.height)),
            picture: Picture::new(drawing, viewport),
            inks,
            groups: OnceLock::new(),
            names: names
                .map(|it| (!it.is_empty()).then(|| it.into()))
                .collect(),
        }
    }

    /// Whether anything shows of a shape.
    pub(super) fn is_drawn(&self, shape: usize) -> bool {
        self.ink(shape).opacity > 0 || self.varies(shape)
    }

    pub(super) fn varies(&self, shape: usize) -> bool {
        self.inks[shape].1
    }

    /// A number that is equal for the polygons of one *facing group*: those that face the same way on the
    /// page, and are joined by the corners of the input.
    pub(super) fn facing_group(&self, shape: u32) -> u32 {
        self.groups.get_or_init(|| self.find_groups())[shape as usize]
    }

    fn find_groups(&self) -> Vec<u32> {
        let mut bonds = Vec::new();
        for (shape, number) in self.drawing.shapes().zip(0..) {
            let away = u64::from(shape.faces_away(self.viewport.camera()));
            let Source {
                object, primitive, ..
            } = shape.source;
            bonds.push((!(object << 33 | u64::from(primitive.0) << 1) ^ away, number));
            for [before, corner] in crate::painting::convex::sides(shape.vertices) {
                if before.original_edge && corner.original_edge {
                    bonds.push((bond(corner.position) ^ away, number));
                }
            }
        }
        Sets::of_bonds(self.drawing.len(), bonds)
    }

    /// Equal for the primitives of one part, and for all if the figure is not grouped by part.
    pub(super) fn part(&self, source: Source) -> u64 {
        if !self.options.by_part {
            return 0;
        }
        (self.drawing.part(source)).map_or(!source.object, |(number, _)| number as u64)
    }

    pub(super) fn part_name(&self, source: Source) -> Arc<str> {
        let unnamed = || format!("object {}", source.object).into();
        (self.drawing.part(source)).map_or_else(unnamed, |(_, name)| name.clone())
    }

    pub(super) fn ink(&self, shape: usize) -> Ink {
        self.inks[shape].0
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

    /// A warning for each textured material of the shapes that are painted flat.
    pub(super) fn warnings(&self) -> Vec<FigureWarning> {
        let textured: BTreeSet<&str> = (self.drawing.shapes())
            .filter(|shape| {
                self.options.shading == Shading::Flat && shape.material.texture.is_some()
            })
            .filter(|shape| !self.options.lines_only || shape.kind() != Kind::Polygon)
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
