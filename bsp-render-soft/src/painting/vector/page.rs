//! What every step of making a figure needs to know: the drawing, the options, and each shape's ink.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use bsp_geom::{Kind, MaterialId};

use super::digits::Digits;
use super::figure::{FigureWarning, Path};
use super::options::FigureOptions;
use super::parallel::map_range_in_parallel;
use crate::painting::sets::Sets;
use crate::{Color, Drawing, Shading, Source, Viewport};

/// For exact input, the longer side is this many [slacks](Page::slack) long.
const SLACKS_ACROSS: f64 = 40_000.0;
/// The greatest slack, in pixels, so that coarse input does not merge lines that are visibly apart.
const MOST_SLACK: f64 = 0.125;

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

/// A drawing as one figure sees it: how each shape looks, by its place there.
pub(super) struct Page<'a> {
    pub(super) drawing: &'a Drawing,
    pub(super) viewport: &'a Viewport,
    pub(super) options: &'a FigureOptions,
    pub(super) digits: Digits,
    /// How far apart two lines can be, in pixels, and still be one line that was rounded in two ways.
    pub(super) slack: f64,
    /// The flat ink of each shape that is drawn, and whether its colour varies about that.
    inks: Vec<(Ink, bool)>,
    names: Vec<Option<Arc<str>>>,
    panels: OnceLock<Vec<u32>>,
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
        let scale = (viewport.project(camera.target()))
            .map_or(0.0, |target| viewport.pixels_per_unit(target.nearness));
        let least = (viewport.size().max_element() / SLACKS_ACROSS).clamp(0.01, 0.05);
        Self {
            drawing,
            viewport,
            options,
            digits: Digits::for_size(options.width.max(options.height)),
            slack: (2.0 * drawing.rounding() * scale)
                .max(least)
                .min(MOST_SLACK),
            inks,
            panels: OnceLock::new(),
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

    /// A number that is equal for the polygons of one *panel*: those that face the same way on the
    /// page, and are joined by the corners of the input.
    pub(super) fn panel(&self, shape: u32) -> u32 {
        self.panels.get_or_init(|| self.find_panels())[shape as usize]
    }

    fn find_panels(&self) -> Vec<u32> {
        let mut bonds = Vec::new();
        for (shape, number) in self.drawing.shapes().zip(0..) {
            let away = u64::from(shape.faces_away(self.viewport.camera()));
            // Two bonds that collide only make one panel of two, which is slower but still correct.
            let mut bond = |words: [u64; 3]| {
                let mix = |hash: u64, word: u64| {
                    (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
                };
                bonds.push((words.into_iter().fold(away, mix), number));
            };
            bond([
                u64::MAX,
                shape.source.object,
                shape.source.primitive.0.into(),
            ]);
            for [before, corner] in crate::painting::convex::sides(shape.vertices) {
                if before.original_edge && corner.original_edge {
                    bond((corner.position + 0.0).to_array().map(f64::to_bits));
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
