//! Scoring planes against a sample, sixteen at a time, in `f32`.
//!
//! Only separate multiplies, adds, divisions and square roots are used, which every instruction set rounds alike,
//! so the same plane wins everywhere.

use bsp_geom::glam::Vec3;
use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*};

use super::sample::{FACING_SHIFT, Sample};

pub(super) const LANES: usize = 16;
/// A plane that cuts nothing is good enough if neither side has more than this share.
const BALANCED: f32 = 0.67;
/// In a tree for one view, what it costs that a side has polygons facing both ways.
const MIXTURE_COST: f32 = 2.0;

/// One bit for each lane.
pub(super) type LaneSet = u64;

/// Up to sixteen planes, each as a point of a sample and either a normal or two directions along it.
#[derive(Clone, Debug, Default)]
pub(super) struct CandidateLanes {
    points: [[f32; LANES]; 3],
    firsts: [[f32; LANES]; 3],
    seconds: [[f32; LANES]; 3],
    /// The lanes that are in use, those that have a normal, and those that are a face's own plane.
    used: LaneSet,
    with_normal: LaneSet,
    faces: LaneSet,
}

/// What scoring some candidates has shown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scores {
    /// The cheapest lane. Its cost is infinite if none divides the sample.
    pub(super) lane: usize,
    pub(super) cost: f32,
    /// The faces whose planes cut nothing.
    pub(super) clean_faces: LaneSet,
    /// Whether a plane cuts nothing and is well balanced, which leaves little to gain by trying more.
    pub(super) is_enough: bool,
}

impl CandidateLanes {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        (self.used, self.with_normal, self.faces) = (0, 0, 0);
    }

    #[inline(always)]
    pub(super) fn set_normal(&mut self, lane: usize, point: Vec3, normal: Vec3, is_face: bool) {
        set(&mut self.points, lane, point);
        set(&mut self.firsts, lane, normal);
        self.used |= 1 << lane;
        self.with_normal |= 1 << lane;
        self.faces |= LaneSet::from(is_face) << lane;
    }

    #[inline(always)]
    pub(super) fn set_directions(&mut self, lane: usize, point: Vec3, first: Vec3, second: Vec3) {
        set(&mut self.points, lane, point);
        set(&mut self.firsts, lane, first);
        set(&mut self.seconds, lane, second);
        self.used |= 1 << lane;
    }

    /// Scores them for a node of `total` pieces. `growth` is as in [`subtree_cost`].
    #[inline(always)]
    pub(super) fn score<S: Simd>(
        &self,
        simd: S,
        sample: &Sample,
        total: usize,
        growth: f32,
    ) -> Scores {
        let planes = PlaneLanes::new(simd, self, sample.error);
        let mut counts = SideCounts::new(simd);
        for member in &sample.members {
            match member.corners {
                ..=4 => counts.add(&planes, &member.points[..4], member.weight),
                _ => counts.add(&planes, &member.points, member.weight),
            }
        }
        let (back, front, cut) = (all(counts.back), all(counts.front), all(counts.cut));
        let (sampled, scale) = (sample.len() as f32, total as f32 / sample.len() as f32);
        let (off_plane, larger) = (back + front - cut, back.max(front));
        let mut costs = subtree_cost(back * scale, growth)
            + subtree_cost(front * scale, growth)
            + (-off_plane + sampled) * scale;
        if sample.view.is_some() {
            costs += (mixture(counts.back) + mixture(counts.front)) * (scale * MIXTURE_COST);
        }

        // Only a face's plane is sure to take something out of the set.
        let divides = (larger.simd_lt(sampled) & off_plane.simd_gt(0.0)).to_bitmask() & self.used;
        let costs = mask32x16::from_bitmask(simd, divides | self.faces)
            .select(costs, f32x16::splat(simd, f32::INFINITY));
        let (cost, clean) = (costs.reduce_min(), cut.simd_eq(0.0).to_bitmask());
        Scores {
            lane: costs.simd_eq(cost).to_bitmask().trailing_zeros() as usize,
            cost,
            clean_faces: clean & self.faces,
            is_enough: clean & divides & larger.simd_le(sampled * BALANCED).to_bitmask() != 0,
        }
    }
}

#[inline(always)]
fn set(rows: &mut [[f32; LANES]; 3], lane: usize, vector: Vec3) {
    let lane = lane % LANES;
    (rows[0][lane], rows[1][lane], rows[2][lane]) = (vector.x, vector.y, vector.z);
}

/// The fragments to expect from `count` pieces, if each level of their subtree adds about the share
/// `growth`. The larger that is, the more balance counts against cuts.
#[inline(always)]
fn subtree_cost<S: Simd>(count: f32x16<S>, growth: f32) -> f32x16<S> {
    // A float's bits are close to its logarithm, and a parabola makes up most of the difference.
    let bits: i32x16<S> = count.bitcast();
    let (whole, part): (f32x16<S>, f32x16<S>) = (bits.to_float(), (bits & 0x7f_ffff).to_float());
    let (rough, part) = (whole * (1.0 / 8_388_608.0), part * (1.0 / 8_388_608.0));
    let added = (rough - 127.0 + part * (-part + 1.0) * 0.346) * growth;
    count * (added * (added * 0.7 + 1.0) + 1.0)
}

type Vectors<S> = [f32x16<S>; 3];

/// Sixteen planes, each with the offsets that its margin reaches back and front.
struct PlaneLanes<S: Simd> {
    normal: Vectors<S>,
    back: f32x16<S>,
    front: f32x16<S>,
}

impl<S: Simd> PlaneLanes<S> {
    #[inline(always)]
    fn new(simd: S, candidates: &CandidateLanes, error: Vec3) -> Self {
        let (point, a, b) = (
            load(simd, &candidates.points),
            shortened(load(simd, &candidates.firsts)),
            shortened(load(simd, &candidates.seconds)),
        );
        let is_given = mask32x16::from_bitmask(simd, candidates.with_normal);
        let [x, y, z] = [
            is_given.select(a[0], a[1] * b[2] - a[2] * b[1]),
            is_given.select(a[1], a[2] * b[0] - a[0] * b[2]),
            is_given.select(a[2], a[0] * b[1] - a[1] * b[0]),
        ];
        let offset = x * point[0] + y * point[1] + z * point[2];
        let margin = x.abs() * error.x + y.abs() * error.y + z.abs() * error.z;
        Self {
            normal: [x, y, z],
            back: offset - margin,
            front: offset + margin,
        }
    }

    #[inline(always)]
    fn height(&self, point: Vec3) -> f32x16<S> {
        self.normal[0] * point.x + self.normal[1] * point.y + self.normal[2] * point.z
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[[f32; LANES]; 3]) -> Vectors<S> {
    [
        f32x16::load_array_ref(simd, &rows[0]),
        f32x16::load_array_ref(simd, &rows[1]),
        f32x16::load_array_ref(simd, &rows[2]),
    ]
}

/// Scales vectors to a length near one, so that their products stay within `f32`.
#[inline(always)]
fn shortened<S: Simd>([x, y, z]: Vectors<S>) -> Vectors<S> {
    let scale = f32x16::splat(x.simd, 1.0) / (x.abs() + y.abs() + z.abs() + f32::MIN_POSITIVE);
    [x * scale, y * scale, z * scale]
}

/// How many pieces reach behind each plane, in front of it, and both.
struct SideCounts<S: Simd> {
    back: i32x16<S>,
    front: i32x16<S>,
    cut: i32x16<S>,
}

impl<S: Simd> SideCounts<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let [back, front, cut] = [i32x16::splat(simd, 0); 3];
        Self { back, front, cut }
    }

    #[inline(always)]
    fn add(&mut self, planes: &PlaneLanes<S>, corners: &[Vec3], weight: i32) {
        let first = planes.height(corners[0]);
        let (mut low, mut high) = (first, first);
        let (mut behind, mut in_front) = (low.simd_lt(planes.back), high.simd_gt(planes.front));
        for &corner in &corners[1..] {
            let height = planes.height(corner);
            // WebAssembly's minimum and maximum take several instructions each, to handle NaN.
            if cfg!(target_arch = "wasm32") {
                behind |= height.simd_lt(planes.back);
                in_front |= height.simd_gt(planes.front);
            } else {
                (low, high) = (low.min(height), high.max(height));
                (behind, in_front) = (low.simd_lt(planes.back), high.simd_gt(planes.front));
            }
        }
        let [weight, none] = [i32x16::splat(low.simd, weight), i32x16::splat(low.simd, 0)];
        self.back += behind.select(weight, none);
        self.front += in_front.select(weight, none);
        self.cut += (behind & in_front).select(weight, none);
    }
}

/// The number of pieces in a count, whichever way they face.
#[inline(always)]
fn all<S: Simd>(count: i32x16<S>) -> f32x16<S> {
    (count & ((1 << FACING_SHIFT) - 1)).to_float()
}

/// How far some pieces are from all facing one way, as they must to be a sheet. It is zero if they do.
#[inline(always)]
fn mixture<S: Simd>(count: i32x16<S>) -> f32x16<S> {
    let facing: f32x16<S> = (count >> FACING_SHIFT).to_float();
    (facing.min(all(count) - facing) * all(count)).sqrt()
}
