//! When a plane must next be tested, as a length of the eye's path.

use fearless_simd::{Simd, f32x16, prelude::*};

/// The deadline of a node whose order is the same from both sides.
pub(super) const NEVER: f32 = f32::INFINITY;

/// Following the eye costs more than a fresh start once one plane in this many is due for a test.
const FOLLOW_BELOW_ONE_IN: usize = 12;
const LANES: usize = 16;

/// The path length before which the eye cannot reach a plane at this signed distance.
#[inline(always)]
pub(super) fn after(travelled: f64, distance: f64) -> f32 {
    // The factor outweighs the rounding to `f32`, so that a deadline is never late.
    let deadline = ((travelled + distance.abs()) * (1.0 - 1e-6)) as f32;
    if deadline < f32::MAX {
        deadline
    } else {
        f32::MAX
    }
}

/// A bit for each of the first 64 deadlines that has been reached.
#[inline(always)]
pub(super) fn due_among<S: Simd>(simd: S, deadlines: &[f32], reached: f32) -> u64 {
    let mut due = 0;
    if let Some(block) = deadlines.first_chunk::<64>() {
        for (i, lanes) in block.as_chunks::<LANES>().0.iter().enumerate() {
            due |= f32x16::load_array_ref(simd, lanes)
                .simd_le(reached)
                .to_bitmask()
                << (i * LANES);
        }
    } else {
        for (i, &deadline) in deadlines.iter().enumerate() {
            due |= u64::from(deadline <= reached) << i;
        }
    }
    due
}

/// Judges by a sample, since either answer gives the same order.
#[inline(always)]
pub(super) fn many_are_due<S: Simd>(simd: S, deadlines: &[f32], reached: f32) -> bool {
    let (mut due, mut sampled) = (0, 0);
    for chunk in deadlines.chunks((deadlines.len() / 16).max(64)) {
        due += due_among(simd, chunk, reached).count_ones() as usize;
        sampled += chunk.len().min(64);
    }
    due * FOLLOW_BELOW_ONE_IN > sampled
}
