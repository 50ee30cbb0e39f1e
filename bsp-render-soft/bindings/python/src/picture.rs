//! Pictures of models.

use std::sync::Arc;

use bsp_geom::Aabb;
use bsp_geom::glam::DVec3;
use bsp_render_soft::vector::{Figure, FigureOptions, Outline};
use bsp_render_soft::{
    Camera, CameraError, Color, Drawing, Framing, Image, RasterOptions, Stage, StageOptions, paint,
};
use pyo3::prelude::*;

use crate::model::Model;
use crate::waiting::{value_error, wait_for};

/// The fields of `bsp3d._picture.Look`.
#[derive(FromPyObject)]
struct Look {
    size: [u32; 2],
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    up: [f64; 3],
    fov: f64,
    ortho: bool,
    lit: bool,
    background: [f32; 4],
    outline: bool,
}

impl Look {
    fn camera(&self, bounds: Aabb) -> Result<Camera, CameraError> {
        Framing::default()
            .eye(self.eye.map(DVec3::from))
            .target(self.target.map(DVec3::from))
            .up(self.up.into())
            .fov_degrees((!self.ortho).then_some(self.fov))
            .orthographic(self.ortho)
            .camera(bounds, f64::from(self.size[0]) / f64::from(self.size[1]))
    }
}

struct Ordered {
    drawing: Drawing,
    camera: Camera,
    look: Look,
}

impl Ordered {
    fn image(&self) -> PyResult<Image> {
        let options = RasterOptions::new(self.look.size[0], self.look.size[1])
            .background(self.look.background.into())
            .outline(self.look.outline.then(Outline::default));
        paint(&self.drawing, &self.camera, &options).map_err(value_error)
    }

    fn figure(&self) -> PyResult<Figure> {
        let options = FigureOptions::new(self.look.size[0], self.look.size[1])
            .background(Some(Color::from(self.look.background)).filter(|color| color.a > 0.0))
            .outline(self.look.outline.then(Outline::default));
        Figure::new(&self.drawing, &self.camera, &options).map_err(value_error)
    }
}

#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Picture(Arc<Ordered>);

#[pymethods]
impl Picture {
    /// Empties the `models`.
    #[new]
    fn new(py: Python<'_>, models: Vec<PyRefMut<'_, Model>>, look: Look) -> PyResult<Self> {
        let taken = models
            .into_iter()
            .map(|mut it| std::mem::take(&mut it.model));
        let mut models: Vec<_> = taken.collect();
        wait_for(py, move |build| {
            for material in models.iter_mut().flat_map(|it| &mut it.materials) {
                material.unlit |= !look.lit;
            }
            let (options, mut drawing) = (StageOptions::default().build(build), Drawing::default());
            let mut stage = Stage::new(models, &options).map_err(value_error)?;
            let camera = look.camera(stage.bounds()).map_err(value_error)?;
            stage
                .order(camera.view())
                .map_err(value_error)?
                .fill(&mut drawing);
            Ok(Self(Arc::new(Ordered {
                drawing,
                camera,
                look,
            })))
        })
    }

    fn png(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let ordered = Arc::clone(&self.0);
        wait_for(py, move |_| {
            encode_png(&ordered.image()?).map_err(value_error)
        })
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        let ordered = Arc::clone(&self.0);
        wait_for(py, move |_| Ok(ordered.figure()?.to_svg()))
    }

    fn pdf(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let ordered = Arc::clone(&self.0);
        wait_for(py, move |_| Ok(ordered.figure()?.to_pdf()))
    }
}

fn encode_png(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.rgba())?;
    writer.finish()?;
    Ok(bytes)
}
