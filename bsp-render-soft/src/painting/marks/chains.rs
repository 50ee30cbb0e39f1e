//! Joins lines that meet end to end.

use glam::DVec2;

use super::duplicates::SAME_LINE;
use super::mark::{Form, Mark};
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::picture::Picture;

/// One end of a line.
#[derive(Clone, Copy, Debug)]
struct End {
    point: DVec2,
    /// The direction in which the line leaves it.
    inward: DVec2,
}

/// `lines`, turned and reordered into polylines of one pen each, with hidden lines first and outlines
/// next. Where several meet, a polyline goes on as straight as it can. One that is only a speck is left
/// out, and for a plotter so is one that is shorter than its width.
pub(super) fn chained(mut lines: Vec<Mark>, picture: &Picture<'_>, for_plotter: bool) -> Vec<Mark> {
    let reach = SAME_LINE * picture.slack;
    let pen = |line: &Mark| {
        let material = || picture.drawing.shape(line.shape as usize).material_id;
        (!line.is_hidden(), (line.form == Form::Line).then(material))
    };
    lines.sort_by_cached_key(pen);
    let mut chained: Vec<Mark> = Vec::with_capacity(lines.len());
    // Numbered after the polylines of the drawing, which are numbered by their shapes.
    let mut polyline = picture.drawing.len() as u32;
    for alike in lines.chunk_by(|a, b| pen(a) == pen(b)) {
        let shortest = if for_plotter {
            2.0 * alike[0].half.x
        } else {
            reach
        };
        // End `k` of line `n` is numbered `2n + k`.
        let ends = alike.iter().map(Mark::positions).flat_map(|[from, to]| {
            [(from, to - from), (to, from - to)].map(|(point, inward)| End { point, inward })
        });
        let ends: Vec<End> = ends.collect();
        let mut partners = vec![None; ends.len()];
        pair_coincident(&ends, reach / 16.0, &mut partners);
        pair_nearest(&ends, reach, &mut partners);

        let mut used = vec![false; alike.len()];
        let free_ends = (0..ends.len()).filter(|&end| partners[end].is_none());
        for first_end in free_ends.chain((0..ends.len()).step_by(2)) {
            let (first, mut start, mut entry) = (chained.len(), 0.0, Some(first_end));
            while let Some(end) = entry.filter(|end| !std::mem::replace(&mut used[end / 2], true)) {
                let mut next = Mark {
                    polyline,
                    start,
                    ..alike[end / 2]
                };
                if end % 2 == 1 {
                    next.ends.reverse();
                    next.round.reverse();
                }
                if let Some(last) = chained[first..].last() {
                    next.ends[0] = last.ends[1].with_z(next.ends[0].z);
                }
                start += next.length();
                chained.push(next);
                entry = partners[end ^ 1];
            }
            if let [head, _, .., tail] = &mut chained[first..]
                && (entry.is_some() || head.positions()[0].distance(tail.positions()[1]) < reach)
            {
                tail.ends[1] = head.ends[0].with_z(tail.ends[1].z);
            }
            match start < shortest {
                true => chained.truncate(first),
                false => polyline += 1,
            }
        }
    }
    chained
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
pub(crate) fn nearest(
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
