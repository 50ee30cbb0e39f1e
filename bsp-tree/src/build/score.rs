//! Scoring candidate planes, eight at a time, in `f32`.
//!
//! Only separate multiplies, adds and square roots are used, which every instruction set rounds
//! alike, so the same plane wins everywhere.

use std::hint::select_unpredictable;

use bsp_geom::glam::{DVec3, Vec3};

use fearless_simd::{Level, Simd, dispatch, f32x8, i32x8, prelude::*};

use super::partition::Choice;
use super::piece::Piece;
use super::soup::{PieceId, Pieces};

pub(super) const LANES: usize = 8;
/// A plane that cuts nothing is good enough if neither side has more than this share.
const BALANCED: f32 = 0.67;

/// Scores planes against a sample of a node's pieces.
#[derive(Clone, Debug)]
pub(super) struct Scorer {
    simd: Level,
    favours_few_cuts: bool,
    /// Pieces padded to four corners or eight, so that the loops over them have no branches.
    small: Vec<[Vec3; 4]>,
    large: Vec<[Vec3; 8]>,
    frame: Frame,
    /// The pieces that each of the sample stands for.
    scale: f32,
    /// The cheapest plane since the sample was loaded, and its cost.
    best: (Option<Choice>, f32),
}

/// Eight planes, each as the slab that its margin makes.
struct Slabs<S: Simd> {
    normal: [f32x8<S>; 3],
    back: f32x8<S>,
    front: f32x8<S>,
}

/// How many pieces reach behind each plane, in front of it, and either.
struct Counts<S: Simd>([i32x8<S>; 3]);

/// What the sample's coordinates are relative to, and how far off they may be.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    origin: DVec3,
    error: Vec3,
}

impl Scorer {
    pub(super) fn new(simd: Level, favours_few_cuts: bool) -> Self {
        Self {
            simd,
            favours_few_cuts,
            small: Vec::new(),
            large: Vec::new(),
            frame: Frame::default(),
            scale: 1.0,
            best: (None, f32::INFINITY),
        }
    }

    /// The best plane that has been scored, if any divides the sample.
    pub(super) fn best(&self) -> Option<Choice> {
        self.best.0
    }

    /// Starts over, with a sample of `total` pieces.
    pub(super) fn load(&mut self, soup: &impl Pieces, sample: &[PieceId], total: usize) {
        let first = soup.piece(sample[0]);
        let (origin, tolerance) = (first.corner(0), first.tolerance());
        let mut reach = Vec3::ZERO;
        self.small.clear();
        self.large.clear();
        for &id in sample {
            let piece = soup.piece(id);
            let count = piece.corner_count();
            reach = reach.max(relative(piece, count - 1, origin).abs());
            if count <= 4 {
                let (mut corners, last) = ([Vec3::ZERO; 4], count - 1);
                for (i, corner) in corners.iter_mut().enumerate() {
                    *corner = relative(piece, i.min(last), origin);
                }
                self.small.push(corners);
            } else {
                self.large.push(std::array::from_fn(|i| {
                    relative(piece, i * count / 8, origin)
                }));
            }
        }
        self.frame = Frame {
            origin,
            error: tolerance.per_axis().as_vec3() + reach * (2.0 * f32::EPSILON),
        };
        self.scale = total as f32 / sample.len() as f32;
        self.best = (None, f32::INFINITY);
    }

    /// Tells whether any of the candidates leaves little to gain by trying more.
    pub(super) fn score(&mut self, candidates: &[Choice]) -> bool {
        dispatch!(self.simd, simd => {
            let mut is_enough = false;
            for choices in candidates.chunks(LANES) {
                is_enough |= self.score_lanes(simd, choices);
            }
            is_enough
        })
    }

    #[inline(always)]
    fn score_lanes<S: Simd>(&mut self, simd: S, choices: &[Choice]) -> bool {
        let slabs = Slabs::new(simd, self.frame, choices);
        let mut counts = Counts([i32x8::splat(simd, 0); 3]);
        for corners in &self.small {
            counts.add(&slabs, corners);
        }
        for corners in &self.large {
            counts.add(&slabs, corners);
        }
        let [back, front, off_plane] = counts.0;
        let (back, front, off_plane): (f32x8<S>, f32x8<S>, f32x8<S>) =
            (back.to_float(), front.to_float(), off_plane.to_float());
        let sampled = f32x8::splat(simd, (self.small.len() + self.large.len()) as f32);
        let costs = self.subtree_cost(back * self.scale)
            + self.subtree_cost(front * self.scale)
            + (sampled - off_plane) * self.scale;

        // Only a face's plane is sure to take something out of the set.
        let divides = back.max(front).simd_lt(sampled) & off_plane.simd_gt(0.0);
        let (divides, mut cheapest) = (divides.to_bitmask(), (LANES, self.best.1));
        for (lane, choice) in choices.iter().enumerate() {
            let counts = choice.owner.is_some() | (divides >> lane & 1 != 0);
            let is_better = counts & (costs[lane] < cheapest.1);
            cheapest = select_unpredictable(is_better, (lane, costs[lane]), cheapest);
        }
        if let Some(&choice) = choices.get(cheapest.0) {
            self.best = (Some(choice), cheapest.1);
        }
        let is_clean =
            (back + front).simd_le(off_plane) & back.max(front).simd_le(sampled * BALANCED);
        is_clean.to_bitmask() & divides != 0
    }

    /// The fragments to expect from `count` pieces: `count` to the power 1.15625, or else 1.125.
    #[inline(always)]
    fn subtree_cost<S: Simd>(&self, count: f32x8<S>) -> f32x8<S> {
        let eighth_root = count.sqrt().sqrt().sqrt();
        if self.favours_few_cuts {
            count * eighth_root
        } else {
            count * eighth_root * eighth_root.sqrt().sqrt()
        }
    }
}

#[inline(always)]
fn relative(piece: Piece<'_>, corner: usize, origin: DVec3) -> Vec3 {
    (piece.corner(corner) - origin).as_vec3()
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(simd: S, frame: Frame, choices: &[Choice]) -> Self {
        let mut rows = [[0.0; LANES]; 4];
        for (lane, Choice { plane, .. }) in choices.iter().enumerate() {
            // Normals come at any length, and must fit in `f32`.
            let scale = (plane.normal.abs().element_sum() + f64::MIN_POSITIVE).recip();
            let [x, y, z] = (plane.normal * scale).as_vec3().to_array();
            (rows[0][lane], rows[1][lane], rows[2][lane]) = (x, y, z);
            rows[3][lane] = (-plane.distance(frame.origin) * scale) as f32;
        }
        let (x, y, z) = (
            f32x8::load_array(simd, rows[0]),
            f32x8::load_array(simd, rows[1]),
            f32x8::load_array(simd, rows[2]),
        );
        let offset = f32x8::load_array(simd, rows[3]);
        let margin = x.abs() * frame.error.x + y.abs() * frame.error.y + z.abs() * frame.error.z;
        Self {
            normal: [x, y, z],
            back: offset - margin,
            front: offset + margin,
        }
    }

    #[inline(always)]
    fn height(&self, point: Vec3) -> f32x8<S> {
        self.normal[0] * point.x + self.normal[1] * point.y + self.normal[2] * point.z
    }
}

impl<S: Simd> Counts<S> {
    #[inline(always)]
    fn add<const N: usize>(&mut self, slabs: &Slabs<S>, corners: &[Vec3; N]) {
        let mut low = slabs.height(corners[0]);
        let mut high = low;
        for &corner in &corners[1..] {
            let height = slabs.height(corner);
            (low, high) = (low.min(height), high.max(height));
        }
        let (behind, in_front) = (low.simd_lt(slabs.back), high.simd_gt(slabs.front));
        // A true lane is -1.
        self.0[0] -= behind.to_vector();
        self.0[1] -= in_front.to_vector();
        self.0[2] -= (behind | in_front).to_vector();
    }
}
