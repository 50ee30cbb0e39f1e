//! The grid to which quantised positions were rounded, which sets the tolerance of their order.

use bsp_geom::{Aabb, Precision};
use glam::DVec3;

use crate::model::Geometry;

/// A file in which no mesh is this many steps across is taken as exact, as voxels are. A tolerance of
/// a step would blur what a person can see.
const LEAST_STEPS: f64 = 500.0;

/// What is known of the rounding of an accessor's numbers.
#[derive(Clone, Copy, Default)]
pub(super) enum Grid {
    /// They are ordinary floats.
    #[default]
    None,
    /// They are this far apart.
    Step(f64),
    /// They are multiples of powers of two, which differ from mesh to mesh and are at most this.
    #[cfg_attr(not(feature = "meshopt"), expect(dead_code))]
    Binary(f64),
}

impl Grid {
    /// The precision of `positions`, which are on this grid.
    pub(super) fn precision(self, positions: &[DVec3]) -> Precision {
        let step = match self {
            Self::None => 0.0,
            Self::Step(step) => step,
            Self::Binary(greatest) => {
                let step_along = |axis: usize| {
                    let steps = positions.iter().filter_map(|it| lowest_bit(it[axis]));
                    steps.reduce(f64::min).unwrap_or(0.0)
                };
                (0..3).map(step_along).fold(0.0, f64::max).min(greatest)
            }
        };
        Precision::step(step).max(Precision::Single)
    }
}

/// The greatest power of two that divides a number, unless that is zero or not finite.
fn lowest_bit(value: f64) -> Option<f64> {
    let zeros = value.to_bits().trailing_zeros().min(52) as i32;
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    value.is_normal().then(|| 2_f64.powi(exponent - 52 + zeros))
}

/// Takes a file's meshes as exact if their grids are too coarse to be mere rounding.
pub(super) fn trust_if_coarse(geometries: &mut [Geometry]) {
    let is_fine = |geometry: &Geometry| {
        let step = 2.0 * geometry.precision.rounding(0.0);
        let size = || Aabb::around(geometry.positions.iter().copied()).size();
        step > 0.0 && size().max_element() >= LEAST_STEPS * step
    };
    if !geometries.iter().any(is_fine) {
        (geometries.iter_mut()).for_each(|geometry| geometry.precision = Precision::Single);
    }
}
