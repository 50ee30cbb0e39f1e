//! The painter: shapes are blended in the order given, and no depth is stored or compared.
//!
//! Batches of shapes are first projected into [`list`]s of convex outlines with their [`brush`]es.
//! Bands of rows are then painted independently: [`scan`] finds the samples inside each outline, and
//! the [`canvas`] blends them. Both steps run on threads, and neither depends on how many.

mod brush;
mod canvas;
mod debug;
mod image;
mod list;
mod options;
mod parts;
mod reference;
mod scan;
mod shade;

use fearless_simd::{Level, dispatch};
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::{Camera, Drawing};
use canvas::{BAND_ROWS, Canvas};
pub use image::Image;
use list::List;
pub use options::{DebugView, RasterError, RasterOptions, Shading};
use parts::Context;
pub use reference::reference_image;

/// How many shapes one thread projects at a time.
const BATCH: usize = 4096;

/// Paints a drawing in its order. To paint many, keep a [`Painter`].
///
/// # Errors
/// If the size in `options` is out of range.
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
    /// If the size in `options` is out of range.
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
        let context = Context::new(drawing, camera, options);
        let marks = context.mark_parts();

        // The slot after the last shape holds the marks that nothing covers.
        let slots = drawing.len() + 1;
        self.lists.resize_with(slots.div_ceil(BATCH), List::default);
        let project = |(batch, list): (usize, &mut List)| {
            list.fill(
                &context,
                batch * BATCH..slots.min((batch + 1) * BATCH),
                &marks,
            );
        };
        #[cfg(feature = "parallel")]
        self.lists.par_iter_mut().enumerate().for_each(project);
        #[cfg(not(feature = "parallel"))]
        self.lists.iter_mut().enumerate().for_each(project);

        let paint_band = |canvas: &mut Canvas, band: usize, pixels: &mut [[u8; 4]]| {
            dispatch!(level, simd => canvas.paint(simd, &context, &self.lists, band, pixels));
        };
        let pixels = self.image.resize(options.width, options.height);
        for_each_band(pixels, options, || Canvas::new(options), paint_band);
        Ok(&self.image)
    }
}

/// Hands each band of rows, with its number, to one of a few workers.
fn for_each_band<Worker>(
    pixels: &mut [[u8; 4]],
    options: &RasterOptions,
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, usize, &mut [[u8; 4]]) + Sync,
) {
    let bands = pixels
        .chunks_mut(BAND_ROWS * options.width as usize)
        .enumerate();
    #[cfg(feature = "parallel")]
    {
        // A queue gives one worker to a thread; rayon's own splitting would make one for each split.
        let queue = std::sync::Mutex::new(bands);
        let next = || queue.lock().ok()?.next();
        (0..rayon::current_num_threads())
            .into_par_iter()
            .for_each(|_| {
                let mut worker = None;
                while let Some((band, pixels)) = next() {
                    work(worker.get_or_insert_with(&new_worker), band, pixels);
                }
            });
    }
    #[cfg(not(feature = "parallel"))]
    {
        let mut worker = new_worker();
        bands.for_each(|(band, pixels)| work(&mut worker, band, pixels));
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
