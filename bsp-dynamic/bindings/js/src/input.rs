//! Flat arrays of numbers as the library's types.

use bsp_dynamic::geom::Precision;
use bsp_dynamic::geom::glam::{DMat4, DVec3};
use bsp_dynamic::tree::{Mesh, MeshBuilder};
use bsp_dynamic::{MaterialId, Transform, View};
use wasm_bindgen::JsError;

pub(crate) fn view(x: f64, y: f64, z: f64, is_direction: bool) -> Result<View, JsError> {
    let vector = DVec3::new(x, y, z);
    Ok(if is_direction {
        View::direction(vector)?
    } else {
        View::eye(vector)?
    })
}

/// From 16 numbers in column-major order.
pub(crate) fn transform(matrix: &[f64], is_single: bool) -> Transform {
    let matrix = DMat4::from_cols_slice(matrix);
    if is_single {
        matrix.as_mat4().into()
    } else {
        matrix.into()
    }
}

/// `materials` is empty, or has one number for each triangle.
pub(crate) fn mesh(
    positions: &[f64],
    is_single: bool,
    indices: &[u32],
    materials: &[u32],
) -> Result<Mesh, JsError> {
    let precision = if is_single {
        Precision::Single
    } else {
        Precision::Double
    };
    let mut builder = MeshBuilder::with_precision(positions.as_chunks::<3>().0, precision);
    let mut rest = indices;
    for stretch in materials.chunk_by(|a, b| a == b) {
        let (triangles, after) = rest.split_at(3 * stretch.len());
        builder.set_material(MaterialId(stretch[0]));
        builder.triangles(triangles)?;
        rest = after;
    }
    builder.triangles(rest)?;
    Ok(builder.build())
}
