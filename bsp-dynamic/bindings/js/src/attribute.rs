//! A vertex attribute whose item size is known only at run time.

use bsp_dynamic::geom::Weights;

/// Writes one vertex's value, of 1 to 4 numbers, from the values at the input's vertices.
pub(crate) fn interpolate(weights: &Weights, input: &[f32], value: &mut [f32]) {
    match value.len() {
        1 => value.copy_from_slice(&weights.interpolate::<1>(input.as_chunks().0)),
        2 => value.copy_from_slice(&weights.interpolate::<2>(input.as_chunks().0)),
        3 => value.copy_from_slice(&weights.interpolate::<3>(input.as_chunks().0)),
        _ => value.copy_from_slice(&weights.interpolate::<4>(input.as_chunks().0)),
    }
}
