//! Divides a line on the picture by what lies over it.

use std::ops::Range;

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use super::mark::HIDDEN;
use crate::painting::convex;
use crate::painting::index::Index;

/// How many covers are gathered before the search is narrowed to what they leave.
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
}

/// Stretches that tile a line, in order.
pub(super) type Stretches = SmallVec<[Stretch; 4]>;

/// A line that nothing lies over.
pub(super) fn uncovered() -> Stretches {
    smallvec![Stretch::new([0.0, 1.0], 0)]
}

/// Where to look for what may lie over a line.
pub(super) struct Search<'a> {
    pub(super) line: [DVec2; 2],
    /// How many pixels from the line.
    pub(super) reach: f64,
    pub(super) index: &'a Index,
    pub(super) keys: Range<u32>,
}

impl Search<'_> {
    /// Raises `stretches` to the level of each item over them. `cover` tells what an item covers,
    /// and is given the level that it must pass to count.
    /// Nothing more is looked for over a stretch that is [`HIDDEN`].
    pub(super) fn raise(
        &self,
        mut open: Stretches,
        mut cover: impl FnMut(usize, u32) -> Option<Stretch>,
    ) -> Stretches {
        open.reverse();
        let mut raised = Stretches::new();
        while let Some(stretch) = open.pop() {
            if stretch.level == HIDDEN {
                append(&mut raised, stretch);
                continue;
            }
            let ends = [stretch.from, stretch.to].map(|it| self.line[0].lerp(self.line[1], it));
            let (mut parts, mut covers): (Stretches, _) = (smallvec![stretch], 0);
            let area = convex::around(ends, self.reach);
            let interrupted = self.index.find(&area, self.keys.clone(), |item| {
                let over = cover(item, stretch.level).filter(|over| {
                    over.level > stretch.level && over.from < stretch.to && over.to > stretch.from
                })?;
                let [first, last] = [over.from, over.to].map(|share| split_at(&mut parts, share));
                (parts[first..last].iter_mut()).for_each(|it| it.level = it.level.max(over.level));
                covers += 1;
                let is_hidden = over.level == HIDDEN && parts.iter().all(|it| it.level == HIDDEN);
                (is_hidden || covers == COVERS_AT_ONCE).then_some(())
            });
            match interrupted {
                Some(()) => open.extend(parts.into_iter().rev()),
                None => parts.into_iter().for_each(|it| append(&mut raised, it)),
            }
        }
        raised
    }
}

/// Makes a stretch start at `share`, if that is within one. Returns how many end at or before it.
fn split_at(parts: &mut Stretches, share: f64) -> usize {
    let index = parts.partition_point(|part| part.to <= share);
    let Some(&part) = parts.get(index).filter(|part| part.from < share) else {
        return index;
    };
    parts[index].to = share;
    parts.insert(index + 1, Stretch::new([share, part.to], part.level));
    index + 1
}

/// Adds the stretch that follows the last of `stretches`, and joins the two if they have one level.
pub(super) fn append(stretches: &mut Stretches, next: Stretch) {
    match stretches.last_mut() {
        _ if next.from >= next.to => {}
        Some(last) if last.level == next.level => last.to = next.to,
        _ => stretches.push(next),
    }
}

/// The lower of two tilings of one line, at each point.
pub(super) fn lower(first: &[Stretch], second: &[Stretch]) -> Stretches {
    let (mut lower, mut from) = (Stretches::new(), 0.0);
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

/// Gives each stretch that has less than the `least` share to a neighbour. Rounding leaves such specks.
pub(super) fn without_specks(stretches: &[Stretch], least: f64) -> Stretches {
    let mut kept = Stretches::new();
    for stretch in stretches {
        let from = kept.last().map_or(0.0, |last| last.to);
        if stretch.to - from >= least.min(0.5) {
            append(&mut kept, Stretch { from, ..*stretch });
        }
    }
    if let Some(last) = kept.last_mut() {
        last.to = 1.0;
    }
    kept
}
