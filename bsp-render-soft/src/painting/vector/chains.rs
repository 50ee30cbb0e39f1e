//! Joins lines that meet end to end.

use glam::DVec2;

use crate::painting::convex;
use crate::painting::index::Index;

/// One end of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub(super) point: DVec2,
    /// The direction in which the line leaves it.
    pub(super) inward: DVec2,
}

impl End {
    /// The ends of a straight line.
    pub(super) fn of_segment([from, to]: [DVec2; 2]) -> [Self; 2] {
        [(from, to), (to, from)].map(|(point, other)| Self {
            point,
            inward: other - point,
        })
    }
}

/// A line's place in a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) line: usize,
    pub(super) reversed: bool,
}

#[derive(Debug)]
pub(super) struct Chain {
    pub(super) links: Vec<Link>,
    /// Whether the last link joins the first.
    pub(super) closed: bool,
}

/// Puts each line in one chain. Ends join if they are within `reach`, and where several meet, a
/// chain goes on as straight as it can.
pub(super) fn chains(lines: &[[End; 2]], reach: f64) -> Vec<Chain> {
    // End `k` of line `n` is numbered `2n + k`.
    let ends = lines.as_flattened();
    let mut partners = vec![None; ends.len()];
    pair_coincident(ends, reach / 16.0, &mut partners);
    pair_nearest(ends, reach, &mut partners);

    let mut used = vec![false; lines.len()];
    let free_ends = (0..ends.len()).filter(|&end| partners[end].is_none());
    let mut chains = Vec::new();
    for start in free_ends.chain((0..ends.len()).step_by(2)) {
        let (mut links, mut entry) = (Vec::new(), Some(start));
        while let Some(end) = entry.filter(|end| !std::mem::replace(&mut used[end / 2], true)) {
            links.push(Link {
                line: end / 2,
                reversed: end % 2 == 1,
            });
            entry = partners[end ^ 1];
        }
        let closed = entry.is_some();
        chains.extend((!links.is_empty()).then_some(Chain { links, closed }));
    }
    chains
}

/// Pairs the ends that fall in one square of the given side.
fn pair_coincident(ends: &[End], side: f64, partners: &mut [Option<usize>]) {
    /// Past this many ends at one point, as in a fan, opposite ones are paired without a search.
    const SEARCHED: usize = 8;
    let square = |end: usize| {
        (ends[end].point / side)
            .round()
            .to_array()
            .map(|x| x as i64)
    };
    let mut sorted: Vec<_> = (0..ends.len()).map(|end| (square(end), end)).collect();
    sorted.sort_unstable();
    let direction = |end: usize| ends[end].inward.normalize_or_zero();
    let mut meeting = Vec::new();
    for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
        meeting.clear();
        meeting.extend(alike.iter().map(|&(_, end)| end));
        let mut pair = |a: usize, b: usize| (partners[a], partners[b]) = (Some(b), Some(a));
        if meeting.len() > SEARCHED {
            meeting.sort_by(|&a, &b| direction(a).to_angle().total_cmp(&direction(b).to_angle()));
            let (first, second) = meeting.split_at(meeting.len() / 2);
            first.iter().zip(second).for_each(|(&a, &b)| pair(a, b));
            continue;
        }
        loop {
            let pairs = (0..meeting.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
            let bend = |[a, b]: [usize; 2]| direction(meeting[a]).dot(direction(meeting[b]));
            let Some([a, b]) = pairs.min_by(|&x, &y| bend(x).total_cmp(&bend(y))) else {
                break;
            };
            pair(meeting.remove(a), meeting.remove(b));
        }
    }
}

/// Pairs each end that is still free with the nearest other within `reach`.
fn pair_nearest(ends: &[End], reach: f64, partners: &mut [Option<usize>]) {
    let free: Vec<usize> = (0..ends.len()).filter(|&e| partners[e].is_none()).collect();
    let points: Vec<DVec2> = free.iter().map(|&end| ends[end].point).collect();
    let mut index = Index::new(points.len(), |item| (&points[item..=item], 0));
    for (item, &end) in free.iter().enumerate() {
        if partners[end].is_some() {
            continue;
        }
        index.set_key(item, None);
        let others = |other: usize| (free[other] != end ^ 1).then_some(points[other]);
        if let Some(other) = nearest(&index, points[item], reach, others) {
            index.set_key(other, None);
            (partners[end], partners[free[other]]) = (Some(free[other]), Some(end));
        }
    }
}

/// The item within `reach` of `center` whose point is nearest to it, among those that have key 0
/// and a point.
pub(super) fn nearest(
    index: &Index,
    center: DVec2,
    reach: f64,
    point: impl Fn(usize) -> Option<DVec2>,
) -> Option<usize> {
    let (mut best, mut distance) = (None, reach);
    let square = convex::rectangle(center - reach, center + reach);
    index.find(&square, 0..1, |item| {
        let own = point(item)?.distance(center);
        if own < distance {
            (best, distance) = (Some(item), own);
        }
        (distance == 0.0).then_some(())
    });
    best
}
