//! Choosing a plane for a node. Only the tree's quality depends on this, never its correctness.
//!
//! Planes are proposed ([`proposal`]), and each is scored ([`score`]) against a [`sample`] of the pieces.

mod proposal;
mod sample;
mod score;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{ConvexShape, Mark, Side};
use bsp_geom::{Aabb, Kind, Plane, View};
use fearless_simd::{Level, dispatch};

use super::classify::Candidate;
use super::options::{BuildOptions, Effort, Strategy};
use super::pieces::{Piece, PieceId, PieceStore};
use super::random::Random;
use proposal::Proposals;
use sample::Sample;
use score::{CandidateLanes, LANES, Scores};

/// In sets this small, looking for a face that cuts nothing is quicker than scoring.
const UNSCORED_UP_TO: usize = 3;
/// Among marks, this many planes of each sort are tried.
const TRIED_AMONG_MARKS: usize = 8;
/// In sets with marks that are this small, only the pieces' own planes are tried.
const OWN_PLANES_UP_TO: usize = 4;
/// A segment within this many tolerances of a guessed plane may well be on the fitted one.
const NEAR_A_GUESS: f64 = 16.0;

#[derive(Clone, Debug)]
pub(crate) struct PlaneChooser {
    strategy: Strategy,
    only_view: Option<View>,
    simd: Level,
    picked: Vec<PieceId>,
    sample: Sample,
    candidates: CandidateLanes,
    planes: Vec<Candidate>,
}

impl PlaneChooser {
    pub(super) fn new(options: &BuildOptions) -> Self {
        Self {
            strategy: options.strategy,
            only_view: options.only_view,
            simd: options.simd(),
            picked: Vec::new(),
            sample: Sample::default(),
            candidates: CandidateLanes::default(),
            planes: Vec::new(),
        }
    }

    /// A plane for some pieces, of which the first `polygons` are polygons and the rest are not.
    #[inline]
    pub(crate) fn choose(
        &mut self,
        store: &mut impl PieceStore,
        pieces: &[PieceId],
        polygons: usize,
    ) -> Option<Candidate> {
        let effort = match self.strategy {
            Strategy::Scored(effort) => effort,
            Strategy::Shuffled { seed } => return first_shuffled(store, &pieces[..polygons], seed),
        };
        if polygons == pieces.len()
            && polygons <= effort.small_set
            && let Some(face) = face_that_cuts_nothing(store, pieces)
        {
            return Some(Candidate::face(store, face));
        }
        let mut random = Random::for_node(store, pieces);
        let size = effort.sample_for(pieces.len());
        if pieces.len() <= size {
            self.sample.load(store, pieces, self.only_view);
        } else {
            let stratum = |i: usize| (i as u64 * pieces.len() as u64 / size as u64) as usize;
            let strata = (0..size).map(|i| &pieces[stratum(i)..stratum(i + 1)]);
            self.picked.clear();
            (self.picked).extend(strata.map(|stratum| *random.pick(stratum)));
            store.prefetch(&self.picked, 0);
            self.sample.load(store, &self.picked, self.only_view);
        }
        if polygons == pieces.len() {
            self.among_polygons(store, pieces.len(), &effort, random)
        } else {
            self.propose_around_marks(store, pieces, polygons, &mut random);
            self.best_of_planes(pieces.len(), &effort)
        }
    }

    /// Scores proposals until one leaves little to gain.
    fn among_polygons(
        &mut self,
        store: &mut impl PieceStore,
        total: usize,
        effort: &Effort,
        random: Random,
    ) -> Option<Candidate> {
        let (sample, candidates) = (&self.sample, &mut self.candidates);
        let proposals = Proposals::new(sample, total, effort, random);
        let mut best = (f32::INFINITY, None);
        for first in (0..proposals.len).step_by(LANES) {
            proposals.fill(store, first, candidates);
            let scores = scores_of(self.simd, candidates, sample, total, effort);
            if scores.cost < best.0 {
                best = (scores.cost, Some(first + scores.lane));
            }
            let has_clean_faces = total <= effort.small_set && scores.clean_faces != 0;
            if has_clean_faces {
                for member in first..total.min(first + LANES) {
                    let cuts_nothing = scores.clean_faces >> (member - first) & 1 != 0;
                    (store.copies_mut()).set_cuts_nothing(sample.id(member), cuts_nothing);
                }
            }
            if has_clean_faces || scores.is_enough && effort.stops_early {
                break;
            }
        }
        proposals.candidate(store, best.1?)
    }

    /// The best of `self.planes`, whose normals have unit length.
    fn best_of_planes(&mut self, total: usize, effort: &Effort) -> Option<Candidate> {
        let mut best = (f32::INFINITY, None);
        for candidates in self.planes.chunks(LANES) {
            self.candidates.clear();
            for (lane, Candidate { plane, face }) in candidates.iter().enumerate() {
                let point = plane.normal * -plane.distance(self.sample.origin);
                let (point, normal) = (point.as_vec3(), plane.normal.as_vec3());
                (self.candidates).set_normal(lane, point, normal, face.is_some());
            }
            let scores = scores_of(self.simd, &self.candidates, &self.sample, total, effort);
            if scores.cost < best.0 {
                best = (scores.cost, Some(candidates[scores.lane]));
            }
        }
        best.1
    }

    /// Fills `self.planes` for pieces of which some are marks: with the planes of faces, of segments, through
    /// corners and across axes.
    ///
    /// Only a face's own plane should hold a mark that lies on that face. Any other would cut the face right
    /// under the mark, and the nearer half would be drawn over the mark's edge. So the others are at odd places.
    fn propose_around_marks(
        &mut self,
        store: &impl PieceStore,
        pieces: &[PieceId],
        polygons: usize,
        random: &mut Random,
    ) {
        let ((polygons, marks), sample) = (pieces.split_at(polygons), &self.sample);
        self.planes.clear();
        if polygons.len() <= TRIED_AMONG_MARKS {
            (self.planes).extend(polygons.iter().map(|&face| Candidate::face(store, face)));
        } else {
            let faces = (0..TRIED_AMONG_MARKS).map(|_| *random.pick(polygons));
            (self.planes).extend(faces.map(|face| Candidate::face(store, face)));
        }
        // Segments come before points, and their planes are tried only where there are none.
        let has_points = (marks.last()).is_some_and(|&id| store.piece(id).kind() == Kind::Point);
        if polygons.is_empty() && !has_points {
            let members = (0..sample.len()).map(|member| store.piece(sample.id(member)));
            let among = Aabb::around(members.flat_map(Piece::corners));
            let planes = (0..TRIED_AMONG_MARKS.min(marks.len()))
                .map(|_| Mark::of(store.piece(*random.pick(marks))).plane(&among));
            self.planes.extend(planes.map(Candidate::free));
        }
        if pieces.len() <= OWN_PLANES_UP_TO {
            return;
        }
        // Where many faces meet, as at the tip of a cone, only a plane through that corner halves them.
        if polygons.len() > TRIED_AMONG_MARKS && !has_points {
            let planes = (0..TRIED_AMONG_MARKS)
                .filter_map(|_| through_corner(store.piece(*random.pick(polygons)), random));
            self.planes.extend(planes.map(Candidate::free));
        }
        // Each lies between the middle two of four random corners, or the outer two if those are level.
        for axis in (0..3).cycle().take(2 * TRIED_AMONG_MARKS) {
            let mut coordinates = [(); 4].map(|()| {
                sample.exact_point(store, sample.corner(random.below(1 << 21) as u64))[axis]
            });
            coordinates.sort_unstable_by(f64::total_cmp);
            let [lowest, low, high, highest] = coordinates;
            let (low, high) = if low < high {
                (low, high)
            } else {
                (lowest, highest)
            };
            if low < high {
                let offset = low + (high - low) * Mark::ODD_FRACTION;
                self.planes
                    .push(Candidate::free(Plane::on_axis(axis, offset)));
            }
        }
    }
}

/// A plane that divides the angle at one of a polygon's corners. It leans, since upright planes often hold edges.
fn through_corner(face: Piece<'_>, random: &mut Random) -> Option<Plane> {
    let count = face.corners().len();
    let first = random.below(count);
    let [before, corner, after] = [0, 1, 2].map(|step| face.corner((first + step) % count));
    let inwards = before.lerp(after, Mark::ODD_FRACTION) - corner;
    let upwards = face.normal()? * before.distance(after) + (after - before) * Mark::ODD_FRACTION;
    Plane::through(corner, inwards.cross(upwards))
}

fn scores_of(
    level: Level,
    candidates: &CandidateLanes,
    sample: &Sample,
    total: usize,
    effort: &Effort,
) -> Scores {
    dispatch!(level, simd => candidates.score(simd, sample, total, effort.growth))
}

/// The plane of the polygon that comes first in a shuffle, and so would have reached this node first.
fn first_shuffled(store: &impl PieceStore, polygons: &[PieceId], seed: u64) -> Option<Candidate> {
    let place = |id: &&PieceId| {
        Random(Random(seed).word(0) ^ store.piece(**id).source().index() as u64).word(0)
    };
    let first = polygons.iter().min_by_key(place);
    first.map(|&id| Candidate::face(store, id))
}

/// One of some polygons whose plane cuts none of the others, if that is known or quick to find.
///
/// Taking it costs no cut, and leaves one fewer to order. A face that cuts nothing in a set cuts nothing in
/// any part of that set, so scoring once serves the nodes below.
#[inline]
fn face_that_cuts_nothing(store: &impl PieceStore, polygons: &[PieceId]) -> Option<PieceId> {
    let cuts_nothing = |face: &PieceId| {
        let plane = Candidate::face(store, *face).plane;
        let mut others = polygons.iter().map(|&id| store.piece(id));
        others.all(|it| it.span(&plane).side(it.tolerance().along(plane.normal)) != Side::Both)
    };
    let mut faces = polygons.iter().copied();
    (faces.clone().find(|&id| store.copies().cuts_nothing(id)))
        .or_else(|| (polygons.len() <= UNSCORED_UP_TO).then(|| faces.find(cuts_nothing))?)
}

/// A plane that seems to hold most of some segments.
pub(super) fn common_plane(store: &impl PieceStore, segments: &[PieceId]) -> Option<Plane> {
    let mut random = Random::for_node(store, segments);
    let mut sample = || -> [Piece<'_>; 4] {
        std::array::from_fn(|place| match segments.len() {
            count @ ..=4 => store.piece(segments[place % count]),
            _ => store.piece(*random.pick(segments)),
        })
    };
    // Rounding tilts the plane of a large triangle least.
    let widest_plane = |sample: [Piece<'_>; 4]| {
        let ends = sample.iter().flat_map(|piece| piece.corners());
        let start = sample[0].corner(0);
        let longest = |a: &DVec3, b: &DVec3| a.length_squared().total_cmp(&b.length_squared());
        let edge = ends.clone().map(|end| end - start).max_by(longest)?;
        let normal = ends.map(|end| edge.cross(end - start)).max_by(longest)?;
        Plane::through(start, normal)
    };
    (0..if segments.len() > 4 { 2 } else { 1 }).find_map(|_| {
        let plane = widest_plane(sample())?;
        let is_near = |piece: &Piece<'_>| {
            piece.span(&plane).reach() <= NEAR_A_GUESS * piece.tolerance().along(plane.normal)
        };
        (sample().into_iter().filter(is_near).count() >= 3).then_some(plane)
    })
}
