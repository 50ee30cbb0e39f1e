//! Joins crossings end to end: first those that meet exactly, and then the rest across their gaps.

use std::collections::HashMap;

use glam::DVec2;

use super::crossings::Crossing;
use crate::painting::convex;

/// A loop counts as closed if its gaps are at most this share of its length.
const MOST_GAPS: f64 = 0.1;

/// Crossings in order around a loop, with a straight line across any gap between two.
pub(super) struct Loop(pub(super) Vec<Crossing>);

impl Loop {
    pub(super) fn corners(&self) -> impl Iterator<Item = DVec2> {
        self.0.iter().flat_map(|crossing| crossing.ends)
    }

    pub(super) fn length(&self) -> f64 {
        self.0.iter().map(Crossing::length).sum()
    }

    pub(super) fn gaps(&self) -> impl Iterator<Item = f64> {
        convex::sides(&self.0).map(|[before, after]| before.ends[1].distance(after.ends[0]))
    }

    pub(super) fn is_closed(&self) -> bool {
        let gaps: f64 = self.gaps().sum();
        gaps <= MOST_GAPS * (gaps + self.length())
    }
}

/// Puts every crossing in one loop.
pub(super) fn join(crossings: &[Crossing], tolerance: f64) -> Vec<Loop> {
    let (mut loops, loose) = exact_loops(crossings);
    let mut ends = Ends::of(&loose);
    // Where solids touch, each keeps to its own crossings for as long as they meet.
    let reaches = (-10..).map(|power| tolerance * 2.0_f64.powi(power));
    (reaches.clone().take(11)).for_each(|reach| ends.pair(reach, |it| it.patch));
    for reach in reaches {
        if ends.free.is_empty() {
            break;
        }
        ends.pair(reach, |it| it.group);
    }
    loops.extend(ends.loops());
    loops
}

/// The loops of one patch that have no gap, and the crossings that are left over. The search is
/// depth first, so it backs out of a sheet that branches off a solid.
fn exact_loops(crossings: &[Crossing]) -> (Vec<Loop>, Vec<Crossing>) {
    // Adding zero makes -0 equal 0.
    let joint =
        |it: &Crossing, end: usize| (it.patch, (it.ends[end] + 0.0).to_array().map(f64::to_bits));
    let mut leaving = HashMap::<_, Vec<Crossing>>::new();
    for crossing in crossings {
        leaving
            .entry(joint(crossing, 0))
            .or_default()
            .push(*crossing);
    }
    let (mut loops, mut loose) = (Vec::new(), Vec::new());
    let (mut path, mut place_on_path) = (Vec::new(), HashMap::new());
    for mut at in crossings.iter().map(|it| joint(it, 0)) {
        loop {
            if let Some(start) = place_on_path.remove(&at) {
                let found = path.split_off(start);
                (found.iter()).for_each(|it| _ = place_on_path.remove(&joint(it, 0)));
                loops.push(Loop(found));
            } else if let Some(next) = leaving.get_mut(&at).and_then(Vec::pop) {
                place_on_path.insert(at, path.len());
                path.push(next);
                at = joint(&next, 1);
            } else if let Some(dead_end) = path.pop() {
                at = joint(&dead_end, 0);
                place_on_path.remove(&at);
                loose.push(dead_end);
            } else {
                break;
            }
        }
    }
    (loops, loose)
}

/// The ends of some crossings, as they are paired. Crossing n starts at end 2n, and stops at 2n + 1.
struct Ends<'a> {
    crossings: &'a [Crossing],
    partners: Vec<Option<usize>>,
    free: Vec<usize>,
}

impl<'a> Ends<'a> {
    fn of(crossings: &'a [Crossing]) -> Self {
        Self {
            crossings,
            partners: vec![None; 2 * crossings.len()],
            free: (0..2 * crossings.len()).collect(),
        }
    }

    /// Pairs each free end with the nearest that is within `reach` and of the same `class`.
    fn pair(&mut self, reach: f64, class: impl Fn(&Crossing) -> u32) {
        let at = |end: usize| self.crossings[end / 2].ends[end % 2];
        let cell = |end: usize, [right, up]: [i64; 2]| {
            let [x, y] = (at(end) / reach).floor().to_array().map(|it| it as i64);
            (class(&self.crossings[end / 2]), x + right, y + up)
        };
        let mut cells = HashMap::<_, Vec<usize>>::new();
        for &end in &self.free {
            cells.entry(cell(end, [0, 0])).or_default().push(end);
        }
        for &end in &self.free {
            if self.partners[end].is_some() {
                continue;
            }
            let around = (0..9).filter_map(|k| cells.get(&cell(end, [k % 3 - 1, k / 3 - 1])));
            let nearest = (around.flatten().copied())
                .filter(|&other| other != end && self.partners[other].is_none())
                .map(|other| (at(end).distance(at(other)), other))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, other)) = nearest.filter(|&(gap, _)| gap <= reach) {
                (self.partners[end], self.partners[other]) = (Some(other), Some(end));
            }
        }
        self.free.retain(|&end| self.partners[end].is_none());
    }

    /// Follows the pairs. Each loop runs the way that most of its length does.
    fn loops(mut self) -> Vec<Loop> {
        let mut loops = Vec::new();
        for mut end in (0..self.partners.len()).step_by(2) {
            let (mut found, mut agreement) = (Vec::new(), 0.0);
            while let Some(next) = self.partners[end ^ 1].take() {
                self.partners[next] = None;
                let mut crossing = self.crossings[end / 2];
                crossing.ends.rotate_left(end % 2);
                agreement += [1.0, -1.0][end % 2] * crossing.length();
                found.push(crossing);
                end = next;
            }
            if agreement < 0.0 {
                found.reverse();
                found.iter_mut().for_each(|it| it.ends.reverse());
            }
            loops.extend((!found.is_empty()).then_some(Loop(found)));
        }
        loops
    }
}
