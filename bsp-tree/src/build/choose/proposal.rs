//! The planes that are tried for a node of polygons.
//!
//! They are numbered, and each follows from its number alone.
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

/// Faces come first, then axis planes, then planes along edges. These are the numbers at which each ends.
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

    /// Fills the lanes with the proposals from `first` on.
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
        for number in first..self.faces.min(end) {
            let face = self.face(number);
            let point = sample.point(Sample::start_of(face));
            candidates.set_normal(number - first, point, normal_of(face), true);
        }
        for number in self.faces.max(first)..self.axes.min(end) {
            let (axis, at) = self.across_axis(number);
            candidates.set_normal(number - first, sample.point(at), Vec3::AXES[axis], false);
        }
        for number in self.axes.max(first)..end {
            let AlongEdge { from, to, through } = self.along_edge(number);
            let start = sample.point(from);
            let lean = match through {
                Some(through) => sample.point(through) - start,
                None => normal_of(from.member),
            };
            candidates.set_directions(number - first, start, sample.point(to) - start, lean);
        }
    }

    /// The plane that has a number.
    #[inline]
    pub(super) fn candidate(&self, store: &impl PieceStore, number: usize) -> Option<Candidate> {
        let sample = self.sample;
        if number < self.faces {
            return Some(Candidate::face(store, sample.id(self.face(number))));
        }
        if number < self.axes {
            let (axis, at) = self.across_axis(number);
            let offset = sample.exact_point(store, at)[axis];
            return Some(Candidate::free(Plane::on_axis(axis, offset)));
        }
        let AlongEdge { from, to, through } = self.along_edge(number);
        let start = sample.exact_point(store, from);
        let lean = match through {
            Some(through) => sample.exact_point(store, through) - start,
            None => store.piece(sample.id(from.member)).normal()?,
        };
        Plane::through(start, (sample.exact_point(store, to) - start).cross(lean))
            .map(Candidate::free)
    }

    /// Each member in turn if there are proposals enough for all, and otherwise any one.
    #[inline(always)]
    fn face(&self, number: usize) -> usize {
        if self.sample.len() <= self.faces {
            number
        } else {
            self.sample.corner(self.random.word(number)).member
        }
    }

    /// An axis, and a corner near the median along it.
    #[inline(always)]
    fn across_axis(&self, number: usize) -> (usize, SampleCorner) {
        let (axis, word) = (number % 3, self.random.word(number));
        let corners = [0, 21, 42].map(|shift| self.sample.corner(word >> shift));
        let [a, b, c] = corners.map(|at| self.sample.point(at)[axis]);
        let (is_b, is_c) = ((a < b) == (b < c), (a < c) != (b < c));
        (
            axis,
            corners[usize::from(is_b) + 2 * usize::from(!is_b & is_c)],
        )
    }

    #[inline(always)]
    fn along_edge(&self, number: usize) -> AlongEdge {
        let word = self.random.word(number);
        let from = self.sample.corner(word);
        AlongEdge {
            from,
            to: self.sample.before(from),
            through: (!number.is_multiple_of(4)).then(|| self.sample.corner(word >> 32)),
        }
    }
}
