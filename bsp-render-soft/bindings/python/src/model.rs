//! One thing to draw: arrays, or a model file.

use std::path::PathBuf;

use bsp_geom::MaterialId;
use bsp_render_soft::model::{self, Geometry};
use bsp_render_soft::{Color, Material, PointStyle, Texture, import};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{MeshArrays, Polygons, rows};
use crate::waiting::{value_error, wait_for};

/// Lines and points that were sampled from a surface's formula would dip under its facets.
const LIFT: f64 = 2.0;

// The values of `bsp3d._cells.Kind`, but for that of polygons.
const POINTS: u8 = 1;
const POLYLINE: u8 = 2;
const STRIP: u8 = 3;

/// The fields of `bsp3d._things.Paint`.
#[derive(FromPyObject)]
struct Paint<'py> {
    cell_colors: PyReadonlyArray2<'py, f32>,
    vertex_colors: PyReadonlyArray2<'py, f32>,
    ramp: Vec<u8>,
    shares: PyReadonlyArray1<'py, f32>,
    width: f64,
    size: f64,
}

#[pyclass(module = "bsp3d._native")]
pub(crate) struct Model {
    pub(crate) model: model::Model,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        cells: MeshArrays<'_>,
        kinds: PyReadonlyArray1<'_, u8>,
        paint: Paint<'_>,
    ) -> PyResult<Self> {
        let (cells, mut model) = (Polygons::new(cells)?, model::Model::default());
        let mut geometry = Geometry::new(&cells.positions);
        geometry.precision = cells.precision;
        geometry.colors = Vec::from_iter(
            rows::<_, 4>(&paint.vertex_colors)?
                .into_iter()
                .map(Color::from),
        );

        let mut material = Material::default();
        (material.line_width, material.lift) = (paint.width, LIFT);
        material.point_style = PointStyle::Marker {
            diameter: paint.size,
        };
        if !paint.ramp.is_empty() {
            let steps = paint.ramp.len() as u32 / 4;
            material.texture = Some(Texture::new(steps, 1, &paint.ramp).map_err(value_error)?);
            // From the middle of the first texel to that of the last.
            let uv = |share: &f32| [(0.5 + share * (steps - 1) as f32) / steps as f32, 0.5];
            geometry.uvs = paint.shares.as_slice()?.iter().map(uv).collect();
        }
        for color in rows::<_, 4>(&paint.cell_colors)? {
            material.color = color.into();
            model.add_material(material.clone());
        }

        let materials = (0..model.materials.len() as u32).map(MaterialId).cycle();
        for ((material, &kind), corners) in materials.zip(kinds.as_slice()?).zip(cells.faces()) {
            match kind {
                POINTS => corners
                    .iter()
                    .for_each(|&it| _ = geometry.point(material, it)),
                POLYLINE => _ = geometry.polyline(material, corners),
                STRIP => _ = geometry.strip(material, corners),
                _ => _ = geometry.polygon(material, corners),
            }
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

    /// Gives it one colour, in place of all that it had.
    fn recolor(&mut self, color: [f32; 4]) {
        for material in &mut self.model.materials {
            (material.color, material.back_color) = (color.into(), None);
            (material.texture, material.alpha_mode) = (None, Default::default());
        }
        (self.model.geometries.iter_mut()).for_each(|geometry| geometry.colors.clear());
    }

    /// Scales its opacity.
    fn fade(&mut self, opacity: f32) {
        (self.model.materials.iter_mut()).for_each(|material| material.opacity *= opacity);
    }
}
