//! Divides a line on the page by what lies over it.

use std::ops::Range;

use glam::DVec2;

use crate::painting::convex;
use crate::painting::index::Index;

/// How many covers are gathered before the question is narrowed to what they leave.
const COVERS_AT_ONCE: usize = 64;

/// A part of a line, between two shares of its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stretch {
    pub(super) from: f64,
    pub(super) to: f64,
    /// The highest level of what lies over it; 0 if nothing does.
    pub(super) level: u32,
}

impl Stretch {
    pub(super) fn new([from, to]: [f64; 2], level: u32) -> Self {
        Self { from, to, level }
    }

    pub(super) fn share(&self) -> f64 {
        self.to - self.from
    }
}

/// The point a share of the way along a line; exactly its end for 0 and 1.
pub(super) fn along([from, to]: [DVec2; 2], share: f64) -> DVec2 {
    from * (1.0 - share) + to * share
}

/// Raises `stretches`, which tile `line` in order, to the level of each item that lies over them.
///
/// `keys` gives the keys of the items that could raise a level, and `cover` what one of them
/// covers. Items are looked for within `reach` pixels of the line.
pub(super) fn raise(
    stretches: &mut Vec<Stretch>,
    (line, reach): ([DVec2; 2], f64),
    index: &Index,
    keys: impl Fn(u32) -> Range<u32>,
    cover: impl Fn(usize) -> Option<Stretch>,
) {
    let mut open = std::mem::take(stretches);
    open.reverse();
    let (mut parts, mut scratch) = (Vec::new(), Vec::new());
    while let Some(stretch) = open.pop() {
        let keys = keys(stretch.level);
        if keys.is_empty() {
            append(stretches, stretch);
            continue;
        }
        let around = convex::around([stretch.from, stretch.to].map(|s| along(line, s)), reach);
        let mut covers = 0;
        parts.push(stretch);
        let interrupted = index.find(&around, keys, |item| {
            let over = cover(item).filter(|over| {
                over.level > stretch.level && over.from < stretch.to && over.to > stretch.from
            })?;
            overlay(&parts, over, &mut scratch);
            std::mem::swap(&mut parts, &mut scratch);
            covers += 1;
            let all_raised = parts.iter().all(|part| part.level > stretch.level);
            (all_raised || covers == COVERS_AT_ONCE).then_some(())
        });
        match interrupted {
            Some(()) => open.extend(parts.drain(..).rev()),
            None => parts.drain(..).for_each(|part| append(stretches, part)),
        }
    }
}

/// Sets `out` to `parts`, raised where `over` is higher.
fn overlay(parts: &[Stretch], over: Stretch, out: &mut Vec<Stretch>) {
    out.clear();
    for &Stretch { from, to, level } in parts {
        let [start, end] = [over.from, over.to].map(|share| share.clamp(from, to));
        append(out, Stretch::new([from, start], level));
        append(out, Stretch::new([start, end], level.max(over.level)));
        append(out, Stretch::new([end, to], level));
    }
}

/// Adds the stretch that follows the last of `stretches`, and joins the two if they have one level.
pub(super) fn append(stretches: &mut Vec<Stretch>, next: Stretch) {
    match stretches.last_mut() {
        _ if next.from >= next.to => {}
        Some(last) if last.level == next.level => last.to = next.to,
        _ => stretches.push(next),
    }
}

/// The lower of two tilings of one line, at each point.
pub(super) fn lower(first: &[Stretch], second: &[Stretch]) -> Vec<Stretch> {
    let (mut lower, mut from) = (Vec::new(), 0.0);
    let (mut first, mut second) = (first.iter().peekable(), second.iter().peekable());
    while let (Some(a), Some(b)) = (first.peek(), second.peek()) {
        let to = a.to.min(b.to);
        append(&mut lower, Stretch::new([from, to], a.level.min(b.level)));
        first.next_if(|a| a.to == to);
        second.next_if(|b| b.to == to);
        from = to;
    }
    lower
}

/// Gives each stretch that has less than the `least` share to a longer neighbour, if there is one.
pub(super) fn without_specks(stretches: &[Stretch], least: f64) -> Vec<Stretch> {
    let longest = stretches.iter().map(Stretch::share).fold(0.0, f64::max);
    let mut kept: Vec<Stretch> = Vec::new();
    for stretch in stretches
        .iter()
        .filter(|it| it.share() >= least.min(longest))
    {
        let from = kept.last().map_or(0.0, |last| last.to);
        append(&mut kept, Stretch { from, ..*stretch });
    }
    if let Some(last) = kept.last_mut() {
        last.to = 1.0;
    }
    kept
}
