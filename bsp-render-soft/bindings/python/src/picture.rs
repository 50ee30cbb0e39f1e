//! Pictures of a mesh or a model file.

use std::path::PathBuf;
use std::sync::Arc;

use bsp_geom::glam::{DQuat, DVec3};
use bsp_geom::{Aabb, MaterialId};
use bsp_render_soft::model::{self, Geometry};
use bsp_render_soft::vector::{Edges, Figure, FigureOptions, Outline};
use bsp_render_soft::{
    Camera, CameraError, Color, Drawing, Image, Material, Projection, RasterOptions, Stage,
    StageOptions, import, paint,
};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{MeshArrays, Polygons, rows};
use crate::waiting::{value_error, wait_for};

/// From the front, a little to the right and above, where y is up.
const SIGHT: DVec3 = DVec3::new(-0.45, -0.35, -1.0);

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
        let bounds = if bounds.is_empty() {
            Aabb::around([DVec3::ZERO])
        } else {
            bounds
        };
        let up = DVec3::from(self.up)
            .try_normalize()
            .ok_or(CameraError::ZeroUp)?;
        let target = self.target.map_or(bounds.center(), DVec3::from);
        let sight = match self.eye {
            Some(eye) => target - DVec3::from(eye),
            None => DQuat::from_rotation_arc(DVec3::Y, up) * SIGHT,
        };
        let lens = match self.ortho {
            true => Projection::Orthographic { height: 1.0 },
            false => Projection::Perspective {
                fov_degrees: self.fov,
            },
        };
        let around = Aabb::from_center(target, (bounds.max - target).max(target - bounds.min));
        let aspect = f64::from(self.size[0]) / f64::from(self.size[1]);
        let framed = Camera::framing(around, sight, up, lens, aspect)?;
        (self.eye).map_or(Ok(framed), |eye| {
            Camera::new(eye, target, up, framed.projection())
        })
    }
}

struct Ordered {
    drawing: Drawing,
    camera: Camera,
    look: Look,
}

impl Ordered {
    fn image(&self) -> PyResult<Image> {
        let mut options = RasterOptions::new(self.look.size[0], self.look.size[1]);
        options.background = self.look.background.into();
        paint(&self.drawing, &self.camera, &options).map_err(value_error)
    }

    fn figure(&self) -> PyResult<Figure> {
        let mut options = FigureOptions::new(self.look.size[0], self.look.size[1]);
        options.background = Some(Color::from(self.look.background)).filter(|color| color.a > 0.0);
        options.outline = self.look.outline.then(|| Outline::new(Edges::default()));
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
            let (mut options, mut drawing) = (StageOptions::default(), Drawing::default());
            options.build = build;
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
