//! Makes lines fit for a pen: nothing is drawn twice, and what meets end to end is one stroke.

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use super::chains::{End, chains};
use super::parallel::map_in_parallel;
use super::stretches::{self, Stretch, along};
use super::trace::Trace;
use crate::painting::index::Index;

/// What is left of `traces` once nothing is drawn over another line within `reach` pixels.
///
/// Of lines that coincide, the one nearest the front is kept, and then the longest. A hidden line
/// also gives way to the lines in `over`, and to any line that would cover a half of its width.
pub(super) fn drawn_once(mut traces: Vec<Trace>, over: &[&Trace], reach: f64) -> Vec<Trace> {
    traces.sort_by_cached_key(|trace| (trace.depth, std::cmp::Reverse(trace.length().to_bits())));
    let (mut segments, mut firsts) = (Vec::new(), Vec::new());
    segments.extend(over.iter().flat_map(|trace| trace.segments()));
    let own_start = segments.len() as u32;
    for trace in &traces {
        firsts.push((trace, segments.len() as u32));
        segments.extend(trace.segments());
    }
    let index = Index::new(segments.len(), |item| (&segments[item], item as u32));
    let trimmed = map_in_parallel(&firsts, |&(trace, first)| {
        let (reach, rivals_start) = match trace.is_hidden() {
            true => (reach.max(trace.pen.width / 2.0), 0),
            false => (reach, own_start),
        };
        let levels = trace.segments().map(|line| {
            let mut levels = vec![Stretch::new([0.0, 1.0], 0)];
            let keys = |level| rivals_start..if level == 0 { first } else { 0 };
            let cover = |item: usize| coincidence(line, segments[item], reach);
            stretches::raise(&mut levels, (line, reach), &index, keys, cover);
            (line, levels)
        });
        uncovered(trace, levels, reach)
    });
    trimmed.into_iter().flatten().collect()
}

/// The stretch of `line` along which `other` runs within `reach` of it.
fn coincidence([from, to]: [DVec2; 2], other: [DVec2; 2], reach: f64) -> Option<Stretch> {
    let (step, length) = (to - from, from.distance(to));
    let [a, b] = other.map(|end| (end - from).dot(step) / (length * length));
    let [aside_a, aside_b] = other.map(|end| step.perp_dot(end - from) / length);
    let shared = [a.min(b).max(0.0), a.max(b).min(1.0)];
    let aside = |share: f64| aside_a + (aside_b - aside_a) * (share - a) / (b - a);
    // Short lines can be wholly within reach of each other, and still cross or turn a corner.
    let parallel = (aside_b - aside_a).abs() < 0.5 * (b - a).abs() * length;
    let near = shared.iter().all(|&share| aside(share).abs() <= reach);
    (shared[0] < shared[1] && parallel && near).then_some(Stretch::new(shared, 1))
}

/// The parts of `trace` at level 0, less the crumbs that trimming leaves.
fn uncovered(
    trace: &Trace,
    levels: impl Iterator<Item = ([DVec2; 2], Vec<Stretch>)>,
    crumb: f64,
) -> SmallVec<[Trace; 1]> {
    let mut parts: SmallVec<[Trace; 1]> = SmallVec::new();
    let (mut distance, mut open, mut trimmed) = (trace.start, false, false);
    for (line, levels) in levels {
        let length = line[0].distance(line[1]);
        // A line that only leaves the end of another must still reach that end.
        for stretch in stretches::without_specks(&levels, crumb / length) {
            let [from, to] = [stretch.from, stretch.to].map(|share| along(line, share));
            match parts.last_mut() {
                _ if stretch.level > 0 => trimmed = true,
                Some(last) if open => last.points.push(to),
                _ => parts.push(Trace {
                    points: smallvec![from, to],
                    start: distance + stretch.from * length,
                    sources: trace.sources.clone(),
                    ..*trace
                }),
            }
            open = stretch.level == 0;
        }
        distance += length;
    }
    parts.retain(|part| !trimmed || part.length() >= crumb);
    parts
}

/// Joins traces of one pen whose ends are within `reach`. A chain is parted again where its depth
/// changes, and is left out if it is shorter than `shortest`.
pub(super) fn chained(traces: &[Trace], reach: f64, shortest: f64) -> Vec<Trace> {
    let ends = traces.iter().map(|trace| {
        let (points, last) = (&trace.points, trace.points.len() - 1);
        [
            End::of_segment([points[0], points[1]])[0],
            End::of_segment([points[last - 1], points[last]])[1],
        ]
    });
    let mut joined: Vec<Trace> = Vec::new();
    for chain in chains(&ends.collect::<Vec<_>>(), reach) {
        let (first, mut distance) = (joined.len(), 0.0);
        for link in &chain.links {
            let mut next = traces[link.line].clone();
            if link.reversed {
                next.points.reverse();
            }
            next.start = distance;
            distance += next.length();
            match joined[first..].last_mut() {
                Some(last) if last.depth == next.depth => {
                    last.points.extend_from_slice(&next.points[1..]);
                    last.sources.extend(next.sources);
                }
                _ => joined.push(next),
            }
        }
        if let [only] = &mut joined[first..]
            && let [start, _, _, .., end] = &mut only.points[..]
            && (chain.closed || start.distance(*end) < reach)
        {
            *end = *start;
        }
        if distance < shortest {
            joined.truncate(first);
        }
    }
    joined
}
