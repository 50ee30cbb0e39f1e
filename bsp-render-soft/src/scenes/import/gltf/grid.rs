//! The grid to which quantised positions were rounded, which sets the tolerance of their order.

use std::collections::HashSet;

use bsp_geom::{Aabb, Precision};
use glam::DVec3;

use crate::import::rounding::{LEAST_STEPS, spans};
use crate::model::Geometry;

/// A mesh that shares its grid with a large one need span only this many steps.
const LEAST_STEPS_IF_SHARED: f64 = 20.0;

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
    /// They may be on a grid that divides the longest side of their box evenly, as Draco's does.
    #[cfg_attr(not(feature = "draco"), expect(dead_code))]
    Unstated,
}

impl Grid {
    /// The precision of `positions`, which are on this grid.
    pub(super) fn precision(self, positions: &[DVec3]) -> Precision {
        let step = match self {
            Self::None => 0.0,
            Self::Step(step) => step,
            Self::Unstated => common_step(positions).unwrap_or(0.0),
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

/// Takes a mesh as plain floats if its grid is too coarse to be mere rounding.
///
/// A packer may put a whole scene on one grid, and the small meshes are then rounded like the large.
pub(super) fn drop_coarse_grids(geometries: &mut [Geometry]) {
    let step = |mesh: &Geometry| mesh.precision.rounding(0.0).to_bits();
    let is_large = |mesh: &&Geometry| spans(&mesh.positions, LEAST_STEPS, mesh.precision);
    let fine: HashSet<_> = geometries.iter().filter(is_large).map(step).collect();
    for mesh in geometries {
        if !(fine.contains(&step(mesh))
            && spans(&mesh.positions, LEAST_STEPS_IF_SHARED, mesh.precision))
        {
            mesh.precision = Precision::Single;
        }
    }
}

/// The step of a grid that all the positions are on, as nearly as `f32` can be.
///
/// Draco divides the longest side into 2ⁿ − 1 steps, so those counts are tried first: a few positions
/// would fit others by chance. A mesh has another count if it shares its grid with the whole scene.
fn common_step(positions: &[DVec3]) -> Option<f64> {
    let bounds = Aabb::around(positions.iter().copied());
    let side = bounds.size().max_element();
    let magnitude = (-bounds.min).max(bounds.max).max_element().max(0.0);
    let noise = 2.0 * f64::from(f32::EPSILON) * (magnitude + side);
    let fits = |&step: &f64| {
        // Fewer are quicker, and enough: each that is not on the grid fits half the time at most.
        let mut sample = positions.iter().step_by(positions.len() / 1024 + 1);
        sample.all(|&position| {
            let offset = position - bounds.min;
            offset.abs_diff_eq((offset / step).round() * step, noise)
        })
    };
    let steps = |count: u32| Some(side / f64::from(count)).filter(|&step| step > 4.0 * noise);
    let mut whole_grids = (1..24).map(|bits| (1 << bits) - 1).map_while(steps);
    let step = (whole_grids.find(fits)).or_else(|| (1..1 << 16).map_while(steps).find(fits));
    // The corners of a square or a cube are on every grid, and say nothing of the one that was used.
    step.filter(|step| LEAST_STEPS_IF_SHARED * step <= side)
}

/// The greatest power of two that divides a number, unless that is zero or not finite.
fn lowest_bit(value: f64) -> Option<f64> {
    let zeros = value.to_bits().trailing_zeros().min(52) as i32;
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    value.is_normal().then(|| 2_f64.powi(exponent - 52 + zeros))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// Positions up to `most` steps from a corner, worked out in `f32` as Draco does.
    fn decoded(count: u32, most: u32, step: f32, corner: Vec3) -> Vec<DVec3> {
        let scattered = (2..count).map(|i| [7919, 104_729, 1_299_709].map(|it| it * i % most));
        let steps = scattered.chain([[0; 3], [most, 0, 0]]);
        Vec::from_iter(
            steps.map(|it| (Vec3::from(it.map(|it| it as f32)) * step + corner).as_dvec3()),
        )
    }

    #[test]
    fn the_step_is_found_from_few_positions_or_many_on_a_grid_of_their_own_or_a_shared_one() {
        for most in [1023, 2047, 16383, 65535, 700, 12_345] {
            for (count, corner) in [(4, Vec3::ZERO), (1000, Vec3::new(-1.5, 2.0, 0.1))] {
                let step = 3.3 / most as f32;
                let found = common_step(&decoded(count, most, step, corner)).unwrap();
                assert!(
                    (found / f64::from(step) - 1.0).abs() < 1e-5,
                    "{most} {count}"
                );
            }
        }
    }

    #[test]
    fn the_side_of_a_square_or_of_its_tiles_is_no_step() {
        for tiles in [1, 3, 15] {
            let corners = (0..=tiles).map(|i| DVec3::new(i.into(), (tiles - i).into(), 0.3));
            assert_eq!(common_step(&Vec::from_iter(corners)), None, "{tiles}");
        }
    }

    #[test]
    fn plain_floats_have_no_step() {
        let floats = (0..99).map(|i| Vec3::new(1.0, 2.1, 3.7).map(|it| (it * i as f32).sin()));
        assert_eq!(common_step(&Vec::from_iter(floats.map(DVec3::from))), None);
        assert_eq!(common_step(&[DVec3::ONE]), None);
        assert_eq!(common_step(&[]), None);
    }
}
