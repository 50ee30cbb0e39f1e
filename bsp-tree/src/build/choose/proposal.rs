//! The planes that are tried for a node of polygons.
//!
//! They are numbered, and each follows from its number alone, its *turn*.
//! So all are scored in `f32`, and only the winner is made in `f64`.

use bsp_geom::Plane;
use bsp_geom::glam::Vec3;
use bsp_geom::internals::ConvexShape;

use super::sample::{Sample, SampleCorner};
use super::score::{CandidateLanes, LANES};
use crate::build::classify::Candidate;
use crate::build::options::Effort;
use crate::build::pieces::PieceStore;
use crate::build::random::Random;

/// In smaller sets than this, planes along edges do better than axis planes.
const AXES_ABOVE: usize = 32;

/// Faces come first, then axis planes, then planes along edges. These are the turns at which each ends.
pub(super) struct Proposals<'a> {
    sample: &'a Sample,
    random: Random,
    faces: usize,
    axes: usize,
    pub(super) len: usize,
}

/// A plane along an edge, which spares the polygons on both sides of it. It passes through some other
/// corner, or else stands upright on the edge's polygon.
struct AlongEdge {
    from: SampleCorner,
    to: SampleCorner,
    through: Option<SampleCorner>,
}

impl<'a> Proposals<'a> {
    pub(super) fn new(sample: &'a Sample, total: usize, effort: &Effort, random: Random) -> Self {
        let count = sample.len();
        let len = effort.candidates_for(total).next_multiple_of(LANES);
        let faces = if count <= effort.small_set {
            count
        } else {
            (len / 8).min(count)
        };
        Self {
            sample,
            random,
            faces,
            axes: faces + if count > AXES_ABOVE { len / 4 } else { 0 },
            len,
        }
    }

    /// Fills the lanes with the turns from `first` on.
    #[inline(always)]
    pub(super) fn fill(
        &self,
        store: &impl PieceStore,
        first: usize,
        candidates: &mut CandidateLanes,
    ) {
        let (sample, end) = (self.sample, first + LANES);
        let normal_of = |member| {
            store
                .piece(sample.id(member))
                .normal()
                .unwrap_or_default()
                .as_vec3()
        };
        candidates.clear();
        for turn in first..self.faces.min(end) {
            let face = self.face(turn);
            let point = sample.point(Sample::start_of(face));
            candidates.set_normal(turn - first, point, normal_of(face), true);
        }
        for turn in self.faces.max(first)..self.axes.min(end) {
            let (axis, at) = self.across_axis(turn);
            candidates.set_normal(turn - first, sample.point(at), Vec3::AXES[axis], false);
        }
        for turn in self.axes.max(first)..end {
            let AlongEdge { from, to, through } = self.along_edge(turn);
            let start = sample.point(from);
            let lean = match through {
                Some(through) => sample.point(through) - start,
                None => normal_of(from.member),
            };
            candidates.set_directions(turn - first, start, sample.point(to) - start, lean);
        }
    }

    /// The plane of one turn.
    #[inline]
    pub(super) fn candidate(&self, store: &impl PieceStore, turn: usize) -> Option<Candidate> {
        let sample = self.sample;
        if turn < self.faces {
            return Some(Candidate::face(store, sample.id(self.face(turn))));
        }
        if turn < self.axes {
            let (axis, at) = self.across_axis(turn);
            let offset = sample.exact_point(store, at)[axis];
            return Some(Candidate::free(Plane::on_axis(axis, offset)));
        }
        let AlongEdge { from, to, through } = self.along_edge(turn);
        let start = sample.exact_point(store, from);
        let lean = match through {
            Some(through) => sample.exact_point(store, through) - start,
            None => store.piece(sample.id(from.member)).normal()?,
        };
        Plane::through(start, (sample.exact_point(store, to) - start).cross(lean))
            .map(Candidate::free)
    }

    /// Each member in turn if there are turns enough for all, and otherwise any one.
    #[inline(always)]
    fn face(&self, turn: usize) -> usize {
        if self.sample.len() <= self.faces {
            turn
        } else {
            self.sample.corner(self.random.word(turn)).member
        }
    }

    /// An axis, and a corner near the median along it.
    #[inline(always)]
    fn across_axis(&self, turn: usize) -> (usize, SampleCorner) {
        let (axis, word) = (turn % 3, self.random.word(turn));
        let corners = [0, 21, 42].map(|shift| self.sample.corner(word >> shift));
        let [a, b, c] = corners.map(|at| self.sample.point(at)[axis]);
        let (is_b, is_c) = ((a < b) == (b < c), (a < c) != (b < c));
        (
            axis,
            corners[usize::from(is_b) + 2 * usize::from(!is_b & is_c)],
        )
    }

    #[inline(always)]
    fn along_edge(&self, turn: usize) -> AlongEdge {
        let word = self.random.word(turn);
        let from = self.sample.corner(word);
        AlongEdge {
            from,
            to: self.sample.before(from),
            through: (!turn.is_multiple_of(4)).then(|| self.sample.corner(word >> 32)),
        }
    }
}
