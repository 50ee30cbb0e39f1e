//! What every step of painting needs to know.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec3, Vec3};

use super::brush::Brush;
use super::options::{DebugView, RasterOptions};
use super::scan::SAMPLES_ACROSS;
use crate::painting::picture::Picture;
use crate::painting::shading::{Side, light_direction};
use crate::{Color, Drawing, Shading, Shape, Viewport};

/// Everything that a picture is painted from.
#[derive(Debug)]
pub(super) struct Context<'a> {
    pub(super) drawing: &'a Drawing,
    pub(super) options: &'a RasterOptions,
    pub(super) viewport: &'a Viewport,
    pub(super) picture: Picture<'a>,
    pub(super) light: Vec3,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        drawing: &'a Drawing,
        viewport: &'a Viewport,
        options: &'a RasterOptions,
    ) -> Self {
        Self {
            drawing,
            options,
            viewport,
            picture: Picture::new(drawing, viewport),
            light: light_direction(viewport.camera()),
        }
    }

    pub(super) fn samples_across(&self) -> usize {
        if self.options.antialias {
            SAMPLES_ACROSS
        } else {
            1
        }
    }

    pub(super) fn sample_rows(&self) -> i32 {
        self.options.height as i32 * self.samples_across() as i32
    }

    /// The shape's brush, if it has one colour all over.
    pub(super) fn solid_brush(&self, index: usize, shape: &Shape<'_>, side: Side) -> Option<Brush> {
        if let Some(color) = self.false_color(index) {
            let opacity = shape.flat_color_of(side).a;
            return Some(Brush::solid(color.lit(side.brightness).with_alpha(opacity)));
        }
        (shape.has_one_color() || self.options.shading == Shading::Flat)
            .then(|| Brush::solid(shape.flat_color_of(side)))
    }

    /// The colour that replaces the material's on shape `index`, in a view that does so.
    pub(super) fn false_color(&self, index: usize) -> Option<Color> {
        match self.options.debug_view? {
            DebugView::Fragments => {
                let (shape, mut hasher) = (self.drawing.shape(index), DefaultHasher::new());
                shape.source.hash(&mut hasher);
                // Rounded distances between corners tell fragments apart, and survive a rigid motion.
                let from_first = |to: DVec3| to.distance(shape.vertices[0].position) as f32;
                for vertex in shape.vertices {
                    (from_first(vertex.position).to_bits() >> 16).hash(&mut hasher);
                }
                Some(rainbow(f32::from(hasher.finish() as u16) / 65536.0))
            }
            DebugView::Order => {
                let progress = index as f32 / (self.drawing.len() - 1).max(1) as f32;
                Some(rainbow((1.0 - progress) * 2.0 / 3.0))
            }
            DebugView::Cuts | DebugView::Containers => None,
        }
    }
}

/// Red at 0, green at a third, blue at two thirds.
fn rainbow(hue: f32) -> Color {
    let [r, g, b] = [0.0, 4.0, 2.0].map(|phase: f32| {
        let level = ((hue * 6.0 + phase) % 6.0 - 3.0).abs() - 1.0;
        0.2 + 0.8 * level.clamp(0.0, 1.0)
    });
    Color::rgb(r, g, b)
}
