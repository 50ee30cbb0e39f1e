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

/// A primitive has from 1 to 3 `corners`. `materials` is empty, or has one number for each primitive.
pub(crate) fn mesh(
    positions: &[f64],
    is_single: bool,
    indices: &[u32],
    corners: usize,
    materials: &[u32],
) -> Result<Mesh, JsError> {
    let precision = if is_single {
        Precision::Single
    } else {
        Precision::Double
    };
    let mut builder = MeshBuilder::with_precision(positions.as_chunks::<3>().0, precision);
    for (number, primitive) in indices.chunks(corners).enumerate() {
        builder.set_material(MaterialId(materials.get(number).copied().unwrap_or(0)));
        match *primitive {
            [point] => builder.point(point).map(drop),
            [from, to] => builder.segment([from, to]).map(drop),
            _ => builder.triangles(primitive),
        }?;
    }
    Ok(builder.build())
}
