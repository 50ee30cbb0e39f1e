//! Divides a face's edges wherever they meet, so that they touch only at their ends.
//!
//! The face is put on an integer grid of 2³⁰ steps each way, where every side test is exact. A step
//! is far inside the face's tolerance. Crossings are rounded to the grid by *snap rounding*: each
//! edge is bent through every node whose cell it passes, which can make no new crossing.

use std::ops::RangeInclusive;

use glam::DVec2;

/// The steps of the grid across the face. Products of two differences fit in an `i64`.
const STEPS: f64 = (1_u64 << 30) as f64;

/// A point of the grid. The derived order is that of a sweep from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LatticePoint([i64; 2]);

impl LatticePoint {
    fn to(self, other: Self) -> [i64; 2] {
        [0, 1].map(|axis| other.0[axis] - self.0[axis])
    }

    /// Positive if the way through `via` to `end` turns left.
    pub(super) fn turn(self, via: Self, end: Self) -> i64 {
        let (a, b) = (self.to(via), self.to(end));
        a[0] * b[1] - a[1] * b[0]
    }

    /// Grows as `point` gets farther along the way to `end`.
    fn progress(self, point: Self, end: Self) -> i64 {
        let (a, b) = (self.to(point), self.to(end));
        a[0] * b[0] + a[1] * b[1]
    }
}

/// What a hole adds to a winding number: more than the outline, which adds one a turn, can undo.
pub(super) const HOLE: i64 = 1 << 32;

/// A stretch of the face's rings.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// In the order of the sweep.
    pub(super) ends: [LatticePoint; 2],
    /// The winding number just above it, less that just below.
    pub(super) winding: i64,
}

impl Edge {
    fn new([from, to]: [LatticePoint; 2], winding: i64) -> Self {
        Self {
            ends: [from.min(to), from.max(to)],
            winding: if from < to { winding } else { -winding },
        }
    }

    /// Positive if `point` is above it.
    pub(super) fn side(&self, point: LatticePoint) -> i64 {
        self.ends[0].turn(self.ends[1], point)
    }

    fn heights(&self) -> RangeInclusive<i64> {
        let [a, b] = self.ends.map(|end| end.0[1]);
        a.min(b)..=a.max(b)
    }

    /// The point nearest to where the two cross, if they do so between their ends.
    fn crossing(&self, other: &Self) -> Option<LatticePoint> {
        let straddles = |[a, b]: [i64; 2]| a.signum() * b.signum() < 0;
        let sides = self.ends.map(|point| other.side(point));
        (straddles(sides) && straddles(other.ends.map(|point| self.side(point)))).then(|| {
            let [before, after] = sides.map(|side| i128::from(side.abs()));
            LatticePoint([0, 1].map(|axis| {
                let [start, end] = self.ends.map(|point| i128::from(point.0[axis]));
                let (sum, whole) = (start * after + end * before, before + after);
                ((2 * sum + whole) / (2 * whole)) as i64
            }))
        })
    }

    /// Whether it passes through what rounds to a point in its box. Halves round up, so of that
    /// cell's corners only the lower left counts.
    fn passes(&self, point: LatticePoint) -> bool {
        let ([run, rise], side) = (self.ends[0].to(self.ends[1]), 2 * self.side(point));
        side.abs() < run.abs() + rise.abs() || side == run - rise
    }
}

/// Where an end of an [`Edge`] came from.
#[derive(Clone, Copy, Debug)]
pub(super) enum NodeSource {
    /// One of the face's corners.
    Corner(u32),
    /// A share of the way from one corner to another.
    Crossing([u32; 2], f64),
}

/// The edges meet in more places than were allowed.
#[derive(Debug)]
pub(super) struct TooManyCrossings;

/// One face at a time, in buffers that are kept.
#[derive(Default)]
pub(super) struct Arrangement {
    /// Sorted, one for each point.
    pub(super) nodes: Vec<(LatticePoint, NodeSource)>,
    /// Sorted by their ends.
    pub(super) edges: Vec<Edge>,
    corners: Vec<LatticePoint>,
    /// The edges before they are divided, sorted, with the corners that each joins.
    whole: Vec<(Edge, [u32; 2])>,
}

impl Arrangement {
    /// Arranges an outline and its holes, and says whether any ring meets itself or another.
    pub(super) fn load(
        &mut self,
        corners: &[DVec2],
        ring_ends: &[u32],
        max_crossings: usize,
    ) -> Result<bool, TooManyCrossings> {
        self.put_on_grid(corners, ring_ends);
        self.add_crossings(max_crossings)?;
        // Corners come first, and so are kept in place of crossings.
        self.nodes.sort_by_key(|node| node.0);
        self.nodes.dedup_by_key(|node| node.0);
        // A crossing divides two edges, but any number of edges may run along a row of corners.
        self.divide(4 * (corners.len() + max_crossings))?;
        if self.nodes.len() == corners.len() && self.edges.len() == corners.len() {
            return Ok(false);
        }
        self.edges.sort_unstable_by_key(|edge| edge.ends);
        self.edges.dedup_by(|repeat, kept| {
            let is_repeat = repeat.ends == kept.ends;
            if is_repeat {
                kept.winding += repeat.winding;
            }
            is_repeat
        });
        Ok(true)
    }

    fn put_on_grid(&mut self, corners: &[DVec2], ring_ends: &[u32]) {
        let low = corners.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let size = corners.iter().copied().fold(low, DVec2::max) - low;
        let point = |&at: &DVec2| {
            let steps = (at - low) / size * STEPS + 0.5;
            LatticePoint([steps.x as i64, steps.y as i64])
        };
        self.corners.clear();
        self.corners.extend(corners.iter().map(point));
        self.nodes.clear();
        self.nodes.extend(
            self.corners
                .iter()
                .copied()
                .zip((0..).map(NodeSource::Corner)),
        );
        self.whole.clear();
        let mut start = 0;
        for &end in ring_ends {
            let ends = |pair: [u32; 2]| pair.map(|corner| self.corners[corner as usize]);
            let pairs = (start..end).map(|i| [i, if i + 1 < end { i + 1 } else { start }]);
            let winding = if start == 0 {
                1
            } else {
                // Holes all count the same way round, so that two which overlap do not cancel.
                let fan = pairs.clone().map(ends);
                let area = fan.map(|[a, b]| i128::from(LatticePoint([0, 0]).turn(a, b)));
                if area.sum::<i128>() < 0 { -HOLE } else { HOLE }
            };
            self.whole
                .extend(pairs.map(|pair| (Edge::new(ends(pair), winding), pair)));
            start = end;
        }
        self.whole
            .sort_unstable_by_key(|&(edge, pair)| (edge.ends, pair));
    }

    fn add_crossings(&mut self, most: usize) -> Result<(), TooManyCrossings> {
        for (index, &(edge, pair)) in self.whole.iter().enumerate() {
            let later = self.whole[index + 1..].iter().map(|it| &it.0);
            let beside = later.take_while(|other| other.ends[0] < edge.ends[1]);
            let [first, last] = pair.map(|corner| self.corners[corner as usize]);
            for point in beside.filter_map(|other| edge.crossing(other)) {
                let share = first.progress(point, last) as f64 / first.progress(last, last) as f64;
                self.nodes.push((point, NodeSource::Crossing(pair, share)));
            }
            if self.nodes.len() - self.corners.len() > most {
                return Err(TooManyCrossings);
            }
        }
        Ok(())
    }

    fn divide(&mut self, most: usize) -> Result<(), TooManyCrossings> {
        self.edges.clear();
        let mut route = Vec::new();
        for (edge, _) in &self.whole {
            let ([start, end], heights) = (edge.ends, edge.heights());
            let first = self.nodes.partition_point(|node| node.0.0[0] < start.0[0]);
            let points = self.nodes[first..].iter().map(|node| node.0);
            let beside = points.take_while(|point| point.0[0] <= end.0[0]);
            route.clear();
            route.extend(
                beside.filter(|&point| heights.contains(&point.0[1]) && edge.passes(point)),
            );
            route.sort_unstable_by_key(|&point| start.progress(point, end));
            let stretches = route
                .windows(2)
                .map(|it| Edge::new([it[0], it[1]], edge.winding));
            self.edges.extend(stretches);
            if self.edges.len() > most {
                return Err(TooManyCrossings);
            }
        }
        Ok(())
    }
}
