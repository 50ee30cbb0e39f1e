//! Proposing planes for a node. Only the tree's quality depends on this, never its correctness.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Kind, Mark, Plane};
use fearless_simd::Level;

use super::options::{Effort, Strategy};
use super::partition::Choice;
use super::piece::Piece;
use super::score::{LANES, Scorer};
use super::soup::{PieceId, Pieces};

/// In sets this small, one of the polygons' own planes is nearly always the best.
const FACES_ONLY_UP_TO: usize = 3;
/// In smaller sets than this, planes along edges do better than axis planes.
const AXES_ABOVE: usize = 32;
/// A segment within this many tolerances of a guessed plane may well be on the fitted one.
const NEAR_A_GUESS: f64 = 16.0;

/// SplitMix64 (Steele, Lea and Flood), seeded from a node's contents so that the choice does not
/// depend on which thread makes it.
#[derive(Debug)]
pub(super) struct Random(u64);

impl Random {
    pub(super) fn for_node(soup: &impl Pieces, pieces: &[PieceId]) -> Self {
        Self((soup.piece(pieces[0]).source().index() as u64) << 32 | pieces.len() as u64)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        (((self.next() >> 32) * bound as u64) >> 32) as usize
    }

    pub(super) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Chooser {
    strategy: Strategy,
    scorer: Scorer,
    sample: Vec<PieceId>,
    candidates: Vec<Choice>,
}

impl Chooser {
    pub(super) fn new(strategy: Strategy, simd: Level) -> Self {
        Self {
            strategy,
            scorer: Scorer::new(
                simd,
                matches!(strategy, Strategy::Scored(effort) if effort.favours_few_cuts),
            ),
            sample: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// A plane for some pieces, of which the first `polygons` are polygons and the rest are not.
    pub(super) fn choose(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        polygons: usize,
    ) -> Option<Choice> {
        let effort = match self.strategy {
            Strategy::Scored(effort) => effort,
            Strategy::Shuffled { seed } => {
                // The polygon that comes first in the shuffle would have reached this node first.
                let turn = |id: &&PieceId| {
                    Random(Random(seed).next() ^ soup.piece(**id).source().index() as u64).next()
                };
                return pieces[..polygons]
                    .iter()
                    .min_by_key(turn)
                    .map(|&id| Choice::face(soup, id));
            }
        };
        let mut random = Random::for_node(soup, pieces);
        self.sample.clear();
        if pieces.len() <= effort.sample {
            self.sample.extend_from_slice(pieces);
        } else {
            let stratum =
                |i: usize| (i as u64 * pieces.len() as u64 / effort.sample as u64) as usize;
            let strata = (0..effort.sample).map(|i| &pieces[stratum(i)..stratum(i + 1)]);
            self.sample
                .extend(strata.map(|stratum| *random.pick(stratum)));
        }
        self.scorer.load(soup, &self.sample, pieces.len());
        self.candidates.clear();
        if polygons == pieces.len() {
            self.try_for_polygons(soup, effort, &mut random);
        } else {
            self.propose_around_marks(soup, pieces, polygons, &mut random);
            self.scorer.score(&self.candidates);
        }
        let Choice { plane, owner } = self.scorer.best()?;
        owner.map_or_else(
            || plane.normalized().map(Choice::free),
            |_| Some(Choice { plane, owner }),
        )
    }

    /// Tries faces, then axis planes, then planes along edges, until one leaves little to gain.
    fn try_for_polygons(&mut self, soup: &impl Pieces, effort: Effort, random: &mut Random) {
        let (sample, count) = (&self.sample[..], self.sample.len());
        let wanted = if count <= FACES_ONLY_UP_TO {
            count
        } else {
            (count * effort.candidates_per_piece)
                .next_multiple_of(LANES)
                .min(effort.candidates)
        };
        let faces = if count <= LANES {
            count
        } else {
            (wanted / 8).min(count)
        };
        let axes = if count > AXES_ABOVE { wanted / 4 } else { 0 };
        for first in (0..wanted).step_by(LANES) {
            self.candidates.clear();
            for turn in first..wanted.min(first + LANES) {
                self.candidates.push(if turn < faces {
                    face_plane(soup, sample, turn, faces, random)
                } else if turn < faces + axes {
                    Choice::free(axis_plane(soup, sample, turn % 3, random))
                } else {
                    Choice::free(edge_plane(soup, sample, turn % 4 == 0, random))
                });
            }
            if self.scorer.score(&self.candidates) && !effort.favours_few_cuts {
                break;
            }
        }
    }

    /// Proposes no plane through a vertex, which a segment or a point might lie in.
    fn propose_around_marks(
        &mut self,
        soup: &impl Pieces,
        pieces: &[PieceId],
        polygons: usize,
        random: &mut Random,
    ) {
        let (polygons, marks) = pieces.split_at(polygons);
        let turns = 0..LANES.min(polygons.len());
        self.candidates
            .extend(turns.map(|turn| face_plane(soup, polygons, turn, LANES, random)));
        // Segments come before points, and lend their planes only where there are none.
        let has_points = marks
            .last()
            .is_some_and(|&id| soup.piece(id).kind() == Kind::Point);
        if polygons.is_empty() && !has_points {
            let among = Aabb::around(self.sample.iter().flat_map(|&id| soup.piece(id).corners()));
            let planes = (0..LANES.min(marks.len()))
                .map(|_| soup.piece(*random.pick(marks)).mark().plane(&among));
            self.candidates.extend(planes.map(Choice::free));
        }
        for axis in (0..3)
            .cycle()
            .take(if pieces.len() > 4 { 2 * LANES } else { 0 })
        {
            let mut coordinates =
                [(); 4].map(|()| corner(soup.piece(*random.pick(&self.sample)), random)[axis]);
            coordinates.sort_unstable_by(f64::total_cmp);
            let [lowest, low, high, highest] = coordinates;
            let (low, high) = if low < high {
                (low, high)
            } else {
                (lowest, highest)
            };
            if low < high {
                let offset = low + (high - low) * Mark::ODD_FRACTION;
                self.candidates
                    .push(Choice::free(Plane::on_axis(axis, offset)));
            }
        }
    }
}

/// A plane that seems to hold most of some segments.
pub(super) fn common_plane(soup: &impl Pieces, segments: &[PieceId]) -> Option<Plane> {
    let mut random = Random::for_node(soup, segments);
    let mut sample = || -> [Piece<'_>; 4] {
        std::array::from_fn(|turn| match segments.len() {
            count @ ..=4 => soup.piece(segments[turn % count]),
            _ => soup.piece(*random.pick(segments)),
        })
    };
    // Rounding tilts the plane of a large triangle least.
    let widest_plane = |sample: [Piece<'_>; 4]| {
        let (ends, start) = (
            sample.iter().flat_map(|piece| piece.corners()),
            sample[0].corner(0),
        );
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

/// Each polygon's plane in turn if there are `turns` enough for all, and otherwise any one's.
#[inline]
fn face_plane(
    soup: &impl Pieces,
    polygons: &[PieceId],
    turn: usize,
    turns: usize,
    random: &mut Random,
) -> Choice {
    let face = if polygons.len() <= turns {
        polygons[turn]
    } else {
        *random.pick(polygons)
    };
    Choice::face(soup, face)
}

/// A plane through a corner near the median.
#[inline]
fn axis_plane(soup: &impl Pieces, sample: &[PieceId], axis: usize, random: &mut Random) -> Plane {
    let mut coordinate = || corner(soup.piece(*random.pick(sample)), random)[axis];
    let (a, b, c) = (coordinate(), coordinate(), coordinate());
    Plane::on_axis(axis, a.max(b).min(c).max(a.min(b)))
}

/// A plane along an edge, which spares the polygons on both sides of it. It is `upright` on the
/// edge's polygon, or else passes through some other corner. Its normal has any length.
#[inline]
fn edge_plane(soup: &impl Pieces, sample: &[PieceId], upright: bool, random: &mut Random) -> Plane {
    let piece = soup.piece(*random.pick(sample));
    let first = random.below(piece.corner_count());
    let previous = first.checked_sub(1).unwrap_or(piece.corner_count() - 1);
    let (from, to) = (piece.corner(first), piece.corner(previous));
    let lean = if upright {
        piece.plane().normal
    } else {
        corner(soup.piece(*random.pick(sample)), random) - from
    };
    let normal = (to - from).cross(lean);
    Plane {
        normal,
        offset: normal.dot(from),
    }
}

#[inline(always)]
fn corner(piece: Piece<'_>, random: &mut Random) -> DVec3 {
    piece.corner(random.below(piece.corner_count()))
}
