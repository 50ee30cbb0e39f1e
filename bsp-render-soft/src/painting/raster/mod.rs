//! The painter: polygons are blended in the order given, with no depth buffer.
//!
//! Batches of polygons are first projected into [`list`]s of convex outlines with their [`brush`]es.
//! [`bands`] of rows are then painted independently: [`scan`] finds the samples inside each outline,
//! and the [`canvas`] blends them. The [`marks`] come last, each tinted by the [`veil`] of
//! polygons in front of it. Both steps run on threads, and neither depends on how many.

mod bands;
mod brush;
mod canvas;
mod context;
mod debug;
mod image;
mod list;
mod marks;
mod options;
mod polygon;
mod reference;
mod scan;
mod shade;
mod veil;
mod worker;

use fearless_simd::{Level, dispatch};
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::{Camera, Drawing};
use bands::for_each_band;
use context::Context;
pub use image::Image;
use list::List;
pub use options::{DebugView, RasterError, RasterOptions};
pub use reference::reference_image;
use worker::{Banded, Worker};

/// How many shapes one thread projects at a time.
const BATCH: usize = 4096;

/// Paints a drawing in its order. To paint many, keep a [`Painter`].
///
/// # Errors
/// If an option is out of range.
pub fn paint(
    drawing: &Drawing,
    camera: &Camera,
    options: &RasterOptions,
) -> Result<Image, RasterError> {
    let mut painter = Painter::default();
    painter.paint(drawing, camera, options)?;
    Ok(painter.image)
}

/// Paints one picture after another, reusing its buffers.
///
/// The bytes painted do not depend on the number of threads or on the instruction set.
#[derive(Debug, Default)]
pub struct Painter {
    lists: Vec<List>,
    image: Image,
}

impl Painter {
    /// Paints a drawing in its order, over the last picture.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn paint(
        &mut self,
        drawing: &Drawing,
        camera: &Camera,
        options: &RasterOptions,
    ) -> Result<&Image, RasterError> {
        self.paint_with(Level::new(), drawing, camera, options)
    }

    fn paint_with(
        &mut self,
        level: Level,
        drawing: &Drawing,
        camera: &Camera,
        options: &RasterOptions,
    ) -> Result<&Image, RasterError> {
        options.validate()?;
        let _span = tracing::debug_span!("paint", shapes = drawing.len()).entered();
        let viewport = camera.viewport(options.width, options.height);
        let context = Context::new(drawing, &viewport, options);
        let marks = marks::of_picture(&context);
        let veiled = marks.list.iter().any(|mark| mark.level > 0);

        (self.lists).resize_with(drawing.len().div_ceil(BATCH), List::default);
        let project = |(batch, list): (usize, &mut List)| {
            let shapes = batch * BATCH..drawing.len().min((batch + 1) * BATCH);
            list.fill(&context, shapes, veiled);
        };
        #[cfg(feature = "parallel")]
        self.lists.par_iter_mut().enumerate().for_each(project);
        #[cfg(not(feature = "parallel"))]
        self.lists.iter_mut().enumerate().for_each(project);

        let banded = Banded::new(&context, &self.lists, &marks);
        let paint_band = |worker: &mut Worker, band: usize, pixels: &mut [[u8; 4]]| {
            dispatch!(level, simd => worker.paint(simd, &context, &banded, band, pixels));
        };
        let pixels = self.image.resize(options.width, options.height);
        for_each_band(pixels, options, || Worker::new(options), paint_band);
        Ok(&self.image)
    }
}

#[cfg(test)]
mod tests {
    use bsp_geom::{MaterialId, PrimitiveId};
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::{Color, Material, Projection, Texture, Vertex};

    /// Textured, tinted and smoothly lit triangles, some of which pass behind the eye.
    fn litter() -> Drawing {
        let texels: Vec<u8> = (0..256_u32).map(|index| (index * 97) as u8).collect();
        let mut material = Material::new(Color::WHITE);
        material.texture = Texture::new(8, 8, &texels).ok();
        let mut drawing = Drawing::new(vec![material]);
        for index in 0..60 {
            let vertices = [0, 1, 2].map(|corner| {
                let [x, y, z] =
                    [1.3, 2.9, 4.1].map(|rate| (rate * (index * 3 + corner) as f32).sin());
                Vertex {
                    color: Color::rgba(x.abs(), y.abs(), z.abs(), 0.6),
                    uv: [3.0 * x, y],
                    normal: Vec3::new(z, x, y),
                    ..Vertex::new(Vec3::new(x, y, 3.0 * z))
                }
            });
            drawing.push(PrimitiveId(index).into(), MaterialId(0), vertices);
        }
        drawing
    }

    #[test]
    fn every_instruction_set_paints_the_same_bytes() {
        let lens = Projection::Perspective { fov_degrees: 60.0 };
        let camera = Camera::new(DVec3::Z * 2.0, DVec3::ZERO, DVec3::Y, lens).unwrap();
        let (drawing, options) = (litter(), RasterOptions::new(123, 77));
        let [best, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let mut painter = Painter::default();
            painter
                .paint_with(level, &drawing, &camera, &options)
                .unwrap()
                .clone()
        });
        assert!(
            best.pixels()
                .iter()
                .filter(|pixel| **pixel != [255; 4])
                .count()
                > 4000
        );
        assert_eq!(best, baseline);
    }
}
