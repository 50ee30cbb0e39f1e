//! Between NumPy's tables and Rust's rows.

use bsp_geom::glam::{DMat4, DVec3};
use bsp_geom::{MeshBuilder, Precision, View};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::waiting::value_error;

pub(crate) type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// The rows of a contiguous table of `N` columns.
pub(crate) fn rows<T: Element + Copy, const N: usize>(
    table: &PyReadonlyArray2<'_, T>,
) -> PyResult<Vec<[T; N]>> {
    Ok(table.as_slice()?.as_chunks().0.to_vec())
}

pub(crate) fn points(table: &PyReadonlyArray2<'_, f64>) -> PyResult<Vec<DVec3>> {
    Ok(rows(table)?.into_iter().map(DVec3::from_array).collect())
}

pub(crate) fn table<T: Element, const N: usize>(
    py: Python<'_>,
    rows: impl IntoIterator<Item = [T; N]>,
) -> PyResult<Table<'_, T>> {
    let values = rows.into_iter().collect::<Vec<_>>().into_flattened();
    let count = values.len() / N;
    PyArray1::from_vec(py, values).reshape([count, N])
}

/// NumPy's matrices are lists of rows.
pub(crate) fn matrix(rows: [[f64; 4]; 4]) -> DMat4 {
    DMat4::from_cols_array_2d(&rows).transpose()
}

pub(crate) fn view(eye: Option<[f64; 3]>, direction: Option<[f64; 3]>) -> PyResult<View> {
    match (eye, direction) {
        (Some(eye), None) => View::eye(eye).map_err(value_error),
        (None, Some(direction)) => View::direction(direction).map_err(value_error),
        _ => Err(value_error("give either an eye or a direction")),
    }
}

/// Polygons over shared vertices, as `bsp3d._arrays.mesh` gives them.
#[derive(FromPyObject)]
pub(crate) struct MeshArrays<'py>(
    PyReadonlyArray2<'py, f64>,
    bool,
    numpy::PyReadonlyArray1<'py, u32>,
    numpy::PyReadonlyArray1<'py, u32>,
);

/// A copy of [`MeshArrays`] that another thread can have.
pub(crate) struct Polygons {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) precision: Precision,
    corners: Vec<u32>,
    /// Where each face starts in `corners`, and the last one ends.
    starts: Vec<u32>,
}

impl Polygons {
    pub(crate) fn new(
        MeshArrays(vertices, single, corners, starts): MeshArrays<'_>,
    ) -> PyResult<Self> {
        Ok(Self {
            positions: points(&vertices)?,
            precision: if single {
                Precision::Single
            } else {
                Precision::Double
            },
            corners: corners.to_vec()?,
            starts: starts.to_vec()?,
        })
    }

    pub(crate) fn faces(&self) -> impl Iterator<Item = &[u32]> {
        (self.starts.windows(2)).map(|span| &self.corners[span[0] as usize..span[1] as usize])
    }

    pub(crate) fn builder(&self) -> MeshBuilder {
        MeshBuilder::with_precision(&self.positions, self.precision)
    }
}
