//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress buffer views.

use std::borrow::Cow;

use meshoptimizer_rs::{Workspace, codec};

use super::buffers::{self, Buffers};
use super::grid::Grid;
use super::schema::{Meshopt, Root};
use crate::import::limits::Limit;
use crate::import::problem::{Fault, Within, quoted};
use crate::import::reading::Reading;

/// Decodes each compressed view into a buffer of its own, and points the view there.
pub(super) fn expand(
    root: &mut Root,
    buffers: &mut Buffers<'_>,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    // All sizes are counted before any is decoded.
    for (index, view) in root.buffer_views.iter().enumerate() {
        if let Some(Meshopt {
            count, byte_stride, ..
        }) = view.extensions.meshopt()
        {
            let bytes = count.saturating_mul(*byte_stride);
            reading
                .spend(Limit::FileBytes, bytes)
                .within("buffer view", index)?;
        }
    }
    for (index, view) in root.buffer_views.iter_mut().enumerate() {
        if let Some(compressed) = view.extensions.meshopt() {
            let (bytes, grid) = decode(compressed, buffers).within("buffer view", index)?;
            (view.buffer, view.byte_offset) = (Some(buffers.len()), 0);
            view.grid = grid;
            buffers.push(Cow::Owned(bytes));
        }
    }
    Ok(())
}

fn decode(compressed: &Meshopt, buffers: &Buffers<'_>) -> Result<(Vec<u8>, Grid), Fault> {
    let &Meshopt {
        buffer,
        byte_offset,
        byte_length,
        byte_stride: stride,
        count,
        ..
    } = compressed;
    let source = buffers::slice(buffers, buffer, byte_offset, byte_length)?;
    let unknown =
        |what, name| Fault::unsupported(format_args!("the meshopt {what} {}", quoted(name)));
    let corrupt = |error| Fault::malformed(format_args!("its meshopt data are corrupt: {error}"));
    let workspace = &mut Workspace::default();
    let mut bytes = match compressed.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, source, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, source, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, source, workspace),
        other => return Err(unknown("mode", other)),
    }
    .map_err(corrupt)?;
    let grid = match compressed.filter.as_deref() {
        Some("EXPONENTIAL") => exponential_grid(&bytes),
        _ => Grid::None,
    };
    match compressed.filter.as_deref() {
        None | Some("NONE") => Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        Some("QUATERNION") => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        Some("EXPONENTIAL") => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        Some("COLOR") => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        Some(other) => return Err(unknown("filter", other)),
    }
    .map_err(corrupt)?;
    Ok((bytes, grid))
}

/// Before that filter, each number is a mantissa of three bytes and an exponent of one.
fn exponential_grid(bytes: &[u8]) -> Grid {
    let numbers = bytes.chunks_exact(4).filter(|number| number[..3] != [0; 3]);
    let greatest = numbers.map(|number| number[3].cast_signed()).max();
    greatest.map_or(Grid::None, |it| Grid::Binary(2_f64.powi(it.into())))
}
