//! Pictures of a mesh or a model file.

use std::path::PathBuf;
use std::sync::Arc;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, MaterialId};
use bsp_render_soft::model::{self, Geometry};
use bsp_render_soft::vector::{Figure, FigureOptions, Outline};
use bsp_render_soft::{
    Camera, CameraError, Color, Drawing, Framing, Image, Material, RasterOptions, Stage,
    StageOptions, import, paint,
};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{MeshArrays, Polygons, rows};
use crate::waiting::{value_error, wait_for};

#[pyclass(module = "bsp3d._native")]
pub(crate) struct Model {
    model: model::Model,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Model {
    /// There may be no face colour, one, or one for each face.
    #[new]
    fn new(
        mesh: MeshArrays<'_>,
        face_colors: PyReadonlyArray2<'_, f32>,
        vertex_colors: PyReadonlyArray2<'_, f32>,
    ) -> PyResult<Self> {
        let (polygons, mut model) = (Polygons::new(mesh)?, model::Model::default());
        let colors = rows::<_, 4>(&face_colors)?.into_iter();
        model
            .materials
            .extend(colors.map(|color| Material::new(color.into())));
        if model.materials.is_empty() {
            model.add_material(Material::default());
        }
        let mut geometry = Geometry::new(&polygons.positions);
        geometry.precision = polygons.precision;
        geometry.colors = rows::<_, 4>(&vertex_colors)?
            .into_iter()
            .map(Color::from)
            .collect();
        for (material, face) in (0..model.materials.len() as u32)
            .cycle()
            .zip(polygons.faces())
        {
            geometry.polygon(MaterialId(material), face);
        }
        model.show(geometry);
        Ok(Self {
            model,
            warnings: Vec::new(),
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        wait_for(py, move |_| {
            let imported = import::load(path, &import::Options::default()).map_err(value_error)?;
            Ok(Self {
                model: imported.model,
                warnings: imported.warnings.iter().map(ToString::to_string).collect(),
            })
        })
    }
}

/// The fields of `bsp3d._picture.Look`.
#[derive(FromPyObject)]
struct Look {
    size: [u32; 2],
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    up: [f64; 3],
    fov: f64,
    ortho: bool,
    opacity: f32,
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
            .background(self.look.background.into());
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
    /// Empties `model`.
    #[new]
    fn new(py: Python<'_>, model: &mut Model, look: Look) -> PyResult<Self> {
        let mut model = std::mem::take(&mut model.model);
        wait_for(py, move |build| {
            for material in &mut model.materials {
                material.opacity *= look.opacity;
                material.unlit |= !look.lit;
            }
            let (options, mut drawing) = (StageOptions::default().build(build), Drawing::default());
            let mut stage = Stage::new(vec![model], &options).map_err(value_error)?;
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
