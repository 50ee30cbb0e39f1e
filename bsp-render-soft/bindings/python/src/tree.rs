//! A static tree and its order.

use std::iter::repeat_n;

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::{self, MeshArrays, Polygons, Table, table};
use crate::waiting::{value_error, wait_for};

#[pyclass(frozen, module = "bsp3d._native")]
pub(crate) struct Tree(pub(crate) bsp_tree::Tree);

#[pymethods]
impl Tree {
    #[new]
    fn new(py: Python<'_>, mesh: MeshArrays<'_>) -> PyResult<Self> {
        let polygons = Polygons::new(mesh)?;
        wait_for(py, move |options| {
            let mut mesh = polygons.builder();
            for face in polygons.faces() {
                mesh.polygon(face).map_err(value_error)?;
            }
            let tree = bsp_tree::Tree::with_options(mesh.build(), &options);
            tree.map(Self).map_err(value_error)
        })
    }

    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, f64>> {
        table(py, self.0.vertices().iter().map(|vertex| vertex.to_array()))
    }

    fn skipped<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        let skipped = self.0.mesh().skipped().iter();
        PyArray1::from_iter(py, skipped.map(|skipped| skipped.primitive.0))
    }

    fn interpolate<'py>(
        &self,
        py: Python<'py>,
        values: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<Table<'py, f64>> {
        let (width, values) = (values.shape()[1], values.as_array());
        let mixed = self.0.weights().flat_map(|weights| {
            // A value that has no share must not spread its NaN.
            let shares =
                (weights.vertices.into_iter().zip(weights.factors)).filter(|it| it.1 != 0.0);
            (0..width).map(move |column| {
                let part = |(vertex, share): (u32, f64)| values[[vertex as usize, column]] * share;
                shares.clone().map(part).sum::<f64>()
            })
        });
        PyArray1::from_iter(py, mixed).reshape([self.0.vertices().len(), width])
    }

    fn order(&self) -> Order {
        Order(self.0.order())
    }
}

#[pyclass(module = "bsp3d._native")]
pub(crate) struct Order(bsp_tree::Order);

#[pymethods]
impl Order {
    fn update(
        &mut self,
        py: Python<'_>,
        eye: Option<[f64; 3]>,
        direction: Option<[f64; 3]>,
    ) -> PyResult<bool> {
        let view = arrays::view(eye, direction)?;
        Ok(py.detach(|| self.0.update(view)))
    }

    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, u32>> {
        let indices = self.0.indices();
        PyArray1::from_slice(py, indices).reshape([indices.len() / 3, 3])
    }

    fn faces<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        let fragments = self.0.fragments();
        let faces = fragments.flat_map(|it| repeat_n(it.primitive().0, it.positions().len() - 2));
        PyArray1::from_iter(py, faces)
    }
}
