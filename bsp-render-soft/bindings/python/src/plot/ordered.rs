//! A plot's tree, and its picture in one view.

use std::sync::{Arc, Mutex, PoisonError};

use bsp_geom::Aabb;
use bsp_geom::glam::{DMat4, DVec3};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{
    Camera, Color, Drawing, Material, MatrixCamera, Painter, PointStyle, RasterOptions, Vertex,
};
use bsp_tree::Tree;
use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::paths::Paths;
use super::steps::{Legend, steps};
use crate::arrays::{matrix, points, rows};
use crate::waiting::{value_error, wait_for};

/// matplotlib colours the markers. A figure needs only some colour that no line is likely to have,
/// since it does not trouble to order marks of one colour.
const MARKER_INK: Color = Color::rgb(0.004, 0.012, 0.008);

/// The fields of `bsp3d.matplotlib._content.Geometry`.
#[derive(FromPyObject)]
struct Geometry<'py> {
    vertices: PyReadonlyArray2<'py, f64>,
    codes: PyReadonlyArray1<'py, u8>,
    lengths: PyReadonlyArray1<'py, u32>,
    filled: PyReadonlyArray1<'py, bool>,
    stroked: PyReadonlyArray1<'py, bool>,
    markers: PyReadonlyArray2<'py, f64>,
}

/// The fields of `bsp3d.matplotlib._painter.Shot`. Lengths are in pixels.
#[derive(FromPyObject)]
struct Shot<'py> {
    matrix: [[f64; 4]; 4],
    limits: [[f64; 3]; 2],
    size: [u32; 2],
    fills: PyReadonlyArray2<'py, f64>,
    strokes: PyReadonlyArray2<'py, f64>,
    widths: PyReadonlyArray1<'py, f64>,
    lifts: PyReadonlyArray1<'py, f64>,
    pens: PyReadonlyArray1<'py, u32>,
    diameters: PyReadonlyArray1<'py, f64>,
    marker_lift: f64,
}

impl Shot<'_> {
    fn materials(&self, for_pixels: bool) -> PyResult<Vec<Material>> {
        let color = |color: [f64; 4]| Color::from(color.map(|channel| channel as f32));
        let fills = rows(&self.fills)?.into_iter().map(color);
        let mut materials: Vec<Material> = fills.map(Material::unlit).collect();
        let sizes = self.widths.as_slice()?.iter().zip(self.lifts.as_slice()?);
        for (stroke, (&width, &lift)) in rows(&self.strokes)?.into_iter().zip(sizes) {
            let (width, opacity) = if for_pixels {
                // A hairline would slip between the painter's samples, so it is made faint instead.
                (width.max(1.0), stroke[3] * width.min(1.0))
            } else {
                // matplotlib blends the line, and a figure gives caps only to opaque ones.
                (width, 1.0)
            };
            let mut material = Material::unlit(color(stroke).with_alpha(opacity as f32));
            (material.line_width, material.lift) = (width, lift);
            materials.push(material);
        }
        for &diameter in self.diameters.as_slice()? {
            let mut material = Material::unlit(MARKER_INK);
            material.point_style = PointStyle::Marker { diameter };
            material.lift = self.marker_lift;
            materials.push(material);
        }
        Ok(materials)
    }
}

#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Plot {
    tree: Tree,
    /// From the data's coordinates to the tree's.
    scale: DVec3,
    face_paths: Vec<usize>,
    markers: Vec<DVec3>,
    buffers: Arc<Mutex<(Drawing, Painter)>>,
}

#[pymethods]
impl Plot {
    #[new]
    fn new(py: Python<'_>, geometry: Geometry<'_>) -> PyResult<Self> {
        let paths = Paths {
            vertices: points(&geometry.vertices)?,
            codes: geometry.codes.to_vec()?,
            lengths: geometry.lengths.to_vec()?,
            filled: geometry.filled.to_vec()?,
            stroked: geometry.stroked.to_vec()?,
            markers: points(&geometry.markers)?,
        };
        wait_for(py, move |options| {
            let scale = paths.scale();
            let (mesh, face_paths) = paths.mesh(scale).map_err(value_error)?;
            let tree = Tree::with_options(mesh, &options).map_err(value_error)?;
            Ok(Self {
                tree,
                scale,
                face_paths,
                markers: paths.markers,
                buffers: Arc::default(),
            })
        })
    }

    /// The picture as runs of fills, groups, lines and markers, bottom first.
    fn steps<'py>(
        &self,
        py: Python<'py>,
        shot: Shot<'_>,
        for_svg: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let options = FigureOptions::new(shot.size[0], shot.size[1]);
        let figure = self.ordered(py, &shot, false, move |drawing, camera, _| {
            Figure::new(drawing, camera, &options).map_err(value_error)
        })?;
        let legend = Legend {
            fills: &rows(&shot.fills)?,
            strokes: &rows(&shot.strokes)?,
            pens: shot.pens.as_slice()?,
            face_paths: &self.face_paths,
            markers: &self.markers,
            matrix: matrix(shot.matrix),
        };
        steps(py, &figure, &legend, for_svg)
    }

    /// The picture as pixels, top row first. It has no dashes, caps or marker shapes.
    fn image<'py>(&self, py: Python<'py>, shot: Shot<'_>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let [width, height] = shot.size;
        let mut options = RasterOptions::new(width, height);
        options.background = Color::TRANSPARENT;
        // The renderer already holds a picture of this size.
        options.max_pixels = u64::MAX;
        let bytes = self.ordered(py, &shot, true, move |drawing, camera, painter| {
            let image = painter.paint(drawing, camera, &options);
            Ok(image.map_err(value_error)?.rgba().to_vec())
        })?;
        PyArray1::from_vec(py, bytes).reshape([height as usize, width as usize, 4])
    }
}

impl Plot {
    /// Orders the plot for a shot, and makes something of the drawing.
    fn ordered<T: Send + 'static>(
        &self,
        py: Python<'_>,
        shot: &Shot<'_>,
        for_pixels: bool,
        make: impl FnOnce(&Drawing, &Camera, &mut Painter) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let to_picture = matrix(shot.matrix) * DMat4::from_scale(self.scale.recip());
        let limits = Aabb::around(shot.limits.map(|corner| DVec3::from(corner) * self.scale));
        let lens = MatrixCamera::new(to_picture, limits, shot.size).map_err(value_error)?;
        let (tree, buffers) = (self.tree.clone(), Arc::clone(&self.buffers));
        let materials = shot.materials(for_pixels)?;
        wait_for(py, move |_| {
            // Taken out, since a call that Ctrl-C abandoned may still be at work.
            let lock = || buffers.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut drawing, mut painter) = std::mem::take(&mut *lock());
            drawing.clear();
            *drawing.materials_mut() = materials;
            for fragment in tree.back_to_front(lens.view()) {
                let corners = fragment.positions().map(Vertex::new);
                drawing.push(fragment.primitive().into(), fragment.material(), corners);
            }
            let camera = lens.adopt(&mut drawing);
            let made = make(&drawing, &camera, &mut painter);
            *lock() = (drawing, painter);
            made
        })
    }
}
