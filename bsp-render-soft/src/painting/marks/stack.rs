//! The order of marks among themselves.
//!
//! Points go by depth. A stroke has a range of depths, and long ones can overlap in a cycle, so
//! strokes are cut short wherever their order can show. Then comes Newell's sort: marks go by their
//! far ends, and before one is placed, those that share its depths and pass under it are placed.

use super::contest::{self, SHORT, Tint, footprint, reach};
use super::depth::{STEEPEST, TOUCHING, lead, raised};
use super::form::{along, closest};
use super::mark::Mark;
use crate::painting::convex::bounds;
use crate::painting::index::{Index, key_of};
use crate::{Drawing, ScreenPoint, Source, Viewport};

/// The most marks that a mark is compared with, for each pixel of its length and one more. So a blot
/// of marks costs what it covers, and not n². Far ends give it a good enough order.
const CROWD: f64 = 24.0;

/// The indices of `marks`, bottom first, after cutting some strokes.
pub(super) fn sort(marks: &mut Vec<Mark>, drawing: &Drawing, viewport: &Viewport) -> Vec<u32> {
    let mut contested = contest::contested(marks, drawing);
    contest::cut_short(marks, &mut contested);
    let far_end = |mark: &Mark| raised(viewport, mark.form.nearness_range()[0], mark.lift.into());
    let mut by_depth: Vec<(f64, u32)> = marks.iter().map(far_end).zip(0..).collect();
    by_depth.sort_unstable_by(|&(a_far, a), &(b_far, b)| {
        let rank = |index: u32| (tie_rank(&marks[index as usize], drawing), index);
        a_far.total_cmp(&b_far).then_with(|| rank(a).cmp(&rank(b)))
    });
    if contested.iter().all(Option::is_none) {
        return by_depth.into_iter().map(|(_, index)| index).collect();
    }
    let entry = |(far, mark): (f64, u32)| Queued {
        mark,
        far,
        tint: contested[mark as usize],
        state: State::Waiting,
        item: 0,
    };
    Sorter::new(
        marks,
        drawing,
        viewport,
        by_depth.into_iter().map(entry).collect(),
    )
    .run()
}

/// Of two marks that touch, the one with the greater rank goes on top.
fn tie_rank(mark: &Mark, drawing: &Drawing) -> (bool, Source) {
    (!mark.form.is_stroke(), drawing.shape(mark.shape).source)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// Waiting, after a tie with it was given up. Only depth can now bring it forward.
    Held,
    /// Waiting for the marks under it.
    Open,
    Placed,
}

/// A mark in the list by far ends.
struct Queued {
    mark: u32,
    far: f64,
    /// None unless it is contested.
    tint: Option<Tint>,
    /// Its number in the sorter's index, if it is contested.
    item: u32,
    state: State,
}

/// Why one mark goes under another.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Depth,
    Tie,
}

/// An entry on the path of the depth-first search, which waits for those under it.
struct Visit {
    entry: u32,
    reason: Reason,
    /// Where the entries that go under it start in the list of those pending.
    pending: usize,
}

struct Sorter<'a> {
    marks: &'a [Mark],
    drawing: &'a Drawing,
    viewport: &'a Viewport,
    entries: Vec<Queued>,
    /// The contested entries that are not yet placed, keyed by their far ends.
    index: Index,
    /// The entry of each item of the index.
    indexed: Vec<u32>,
    /// Scratch space.
    rivals: Vec<u32>,
}

impl<'a> Sorter<'a> {
    /// `entries` run by far ends, from far to near.
    fn new(
        marks: &'a [Mark],
        drawing: &'a Drawing,
        viewport: &'a Viewport,
        mut entries: Vec<Queued>,
    ) -> Self {
        let (mut indexed, mut areas) = (Vec::new(), Vec::new());
        for (entry, number) in entries.iter_mut().zip(0..).filter(|it| it.0.tint.is_some()) {
            entry.item = indexed.len() as u32;
            indexed.push(number);
            areas.push((footprint(&marks[entry.mark as usize]), key_of(entry.far)));
        }
        let index = Index::new(areas.len(), |item| (&areas[item].0, areas[item].1));
        Self {
            marks,
            drawing,
            viewport,
            entries,
            index,
            indexed,
            rivals: Vec::new(),
        }
    }

    fn mark(&self, entry: u32) -> &'a Mark {
        &self.marks[self.entries[entry as usize].mark as usize]
    }

    fn run(mut self) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.entries.len());
        let (mut path, mut pending) = (Vec::<Visit>::new(), Vec::new());
        for first in 0..self.entries.len() as u32 {
            pending.push((first, Reason::Depth));
            loop {
                if let Some(done) = path.pop_if(|visit| visit.pending == pending.len()) {
                    let entry = &mut self.entries[done.entry as usize];
                    entry.state = State::Placed;
                    order.push(entry.mark);
                    if entry.tint.is_some() {
                        self.index.set_key(entry.item as usize, None);
                    }
                } else if let Some((entry, reason)) = pending.pop() {
                    self.open(entry, reason, &mut path, &mut pending);
                } else {
                    break;
                }
            }
        }
        order
    }

    /// Starts on an entry that must be placed before those on `path`.
    fn open(
        &mut self,
        entry: u32,
        reason: Reason,
        path: &mut Vec<Visit>,
        pending: &mut Vec<(u32, Reason)>,
    ) {
        match (self.entries[entry as usize].state, reason) {
            (State::Waiting, _) | (State::Held, Reason::Depth) => {}
            _ => return,
        }
        self.entries[entry as usize].state = State::Open;
        path.push(Visit {
            entry,
            reason,
            pending: pending.len(),
        });
        // Each segment of a curve touches the one before, and by the rule for ties goes over it. Where
        // the curve crosses over itself, depth may demand the opposite, which makes a cycle. Depth
        // matters more, so the last tie on the path is given up.
        if !self.list_under(entry, pending)
            && let Some(tie) = path.iter().rposition(|visit| visit.reason == Reason::Tie)
        {
            pending.truncate(path[tie].pending);
            for visit in path.drain(tie..) {
                self.entries[visit.entry as usize].state = State::Held;
            }
        }
    }

    /// Lists the waiting entries that go under `entry`. Returns false if a mark that is behind it may
    /// yet be painted over it: one that is open, or that was not looked at in a crowd.
    fn list_under(&mut self, entry: u32, pending: &mut Vec<(u32, Reason)>) -> bool {
        let (mark, tint) = (self.mark(entry), self.entries[entry as usize].tint);
        if tint.is_none() {
            return true;
        }
        let ahead = f64::from(mark.lift) + TOUCHING + STEEPEST * 2.0 * reach(mark);
        let horizon = raised(self.viewport, mark.form.nearness_range()[1], ahead);
        let [from, to] = mark.form.center_line().map(|end| end.position);
        let crowd = (CROWD * (1.0 + from.distance(to).min(2.0 * SHORT))) as usize;
        let (mut rivals, area) = (std::mem::take(&mut self.rivals), footprint(mark));
        let mut list_up_to = |far: f64| {
            let mut seen = 0;
            rivals.clear();
            let crowded = self.index.find(&area, 0..key_of(far) + 1, |item| {
                let other = self.indexed[item];
                rivals.extend((self.entries[other as usize].tint != tint).then_some(other));
                seen += 1;
                (seen > crowd).then_some(())
            });
            crowded.is_none()
        };
        // In a crowd, the marks that start farther away matter most.
        let mut sure = list_up_to(horizon) || list_up_to(self.entries[entry as usize].far);
        rivals.sort_unstable();
        for other in rivals.drain(..).rev() {
            let open = self.entries[other as usize].state == State::Open;
            match self.goes_under(self.mark(other), mark) {
                Some(Reason::Depth) if open => sure = false,
                Some(reason) => pending.push((other, reason)),
                None => {}
            }
        }
        self.rivals = rivals;
        sure
    }

    /// Why `a` must be painted before `b`, if it must.
    fn goes_under(&self, a: &Mark, b: &Mark) -> Option<Reason> {
        let [a_line, b_line] = [a, b].map(|mark| mark.form.center_line());
        let [[a_min, a_max], [b_min, b_max]] =
            [a_line, b_line].map(|line| bounds(line.map(|end| end.position)));
        let reaches = reach(a) + reach(b);
        if (a_min - b_max).max(b_min - a_max).max_element() > reaches {
            return None;
        }
        let [on_a, on_b] = closest_pair(a_line, b_line);
        let gap = on_a.position.distance(on_b.position);
        if gap > reaches {
            return None;
        }
        let a_leads =
            lead(self.viewport, on_a.nearness, on_b.nearness) + f64::from(a.lift - b.lift);
        // Marks that meet in space are at different depths where they are side by side.
        let tie = match (a.form.is_stroke(), b.form.is_stroke()) {
            (true, true) if are_skew(self.viewport, a_line, b_line) => TOUCHING + gap,
            (false, false) => 0.0,
            _ => TOUCHING + STEEPEST * gap,
        };
        if a_leads.abs() <= tie {
            (tie_rank(a, self.drawing) < tie_rank(b, self.drawing)).then_some(Reason::Tie)
        } else {
            (a_leads < 0.0).then_some(Reason::Depth)
        }
    }
}

/// Whether two lines lie in no one plane.
fn are_skew(viewport: &Viewport, a: [ScreenPoint; 2], b: [ScreenPoint; 2]) -> bool {
    let place = |point: ScreenPoint| {
        (point.position - a[0].position).extend(lead(viewport, point.nearness, a[0].nearness))
    };
    let across = place(a[1]).cross(place(b[1]) - place(b[0]));
    across.dot(place(b[0])).abs() > TOUCHING * across.length()
}

/// The points at which two lines on the picture cross or come closest. If one runs along the other,
/// they are in the middle of the stretch that they share.
fn closest_pair(a: [ScreenPoint; 2], b: [ScreenPoint; 2]) -> [ScreenPoint; 2] {
    let gap = |[p, q]: &[ScreenPoint; 2]| p.position.distance_squared(q.position);
    let [first, second] = a.map(|on_a| [on_a, closest(b, on_a.position)]);
    let [third, fourth] = b.map(|on_b| [closest(a, on_b.position), on_b]);
    let mut pairs = [first, second, third, fourth];
    pairs.sort_unstable_by(|x, y| gap(x).total_cmp(&gap(y)));
    let touching = pairs.partition_point(|pair| gap(pair) < TOUCHING * TOUCHING);
    if touching > 1 {
        let shared = pairs[1..touching].iter().map(|pair| pair[0]);
        let span = |end: &ScreenPoint| end.position.distance_squared(pairs[0][0].position);
        let end = shared.max_by(|x, y| span(x).total_cmp(&span(y)));
        let middle = along([pairs[0][0], end.unwrap_or(pairs[0][0])], 0.5);
        if span(&middle) > 0.0 {
            return [middle, closest(b, middle.position)];
        }
    }
    let [step_a, step_b] = [a, b].map(|[from, to]| to.position - from.position);
    let offset = b[0].position - a[0].position;
    let shares = [step_b, step_a].map(|step| offset.perp_dot(step) / step_a.perp_dot(step_b));
    if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
        [along(a, shares[0]), along(b, shares[1])]
    } else {
        pairs[0]
    }
}
