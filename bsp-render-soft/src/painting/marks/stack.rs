//! The order of marks among themselves.
//!
//! Points go by depth. A stroke has a range of depths, and long ones can overlap in a cycle, so
//! strokes are cut short wherever their order can show. Then comes Newell's sort: marks go by their
//! far ends, and before one is placed, those that share its depths and pass under it are placed.

use std::f64::consts::SQRT_2;

use super::depth::{STEEPEST, TOUCHING, lead, raised};
use super::form::{along, closest};
use super::grid::Grid;
use super::mark::Mark;
use crate::painting::convex::bounds;
use crate::{Drawing, ScreenPoint, Source, Viewport};

/// The side of a cell, and the least length to which a stroke is cut, in pixels.
const SHORT: f64 = 8.0;
/// How many marks of a cell a mark is compared with, for each pixel of its length and one more. So
/// a blot of marks costs what it covers, and not n². Far ends give it a good enough order.
const CROWD: f64 = 24.0;

/// The indices of `marks`, bottom first, after cutting some strokes.
pub(super) fn sort(marks: &mut Vec<Mark>, drawing: &Drawing, viewport: &Viewport) -> Vec<u32> {
    let grid = Grid::new(viewport.size(), SHORT);
    let mut looks = Vec::new();
    let mut contested = vec![false; grid.cell_count()];
    if marks.iter().any(|mark| mark.form.is_stroke()) {
        looks.extend(marks.iter().map(|mark| Look::of(mark, drawing)));
        find_contested(marks, &looks, grid, &mut contested);
    }
    let any_contested = contested.contains(&true);
    if any_contested {
        cut_short(marks, &mut looks, grid, &contested);
    }
    let far_end = |mark: &Mark| raised(viewport, mark.form.nearness_range()[0], mark.lift.into());
    let mut by_depth: Vec<(f64, u32)> = marks.iter().map(far_end).zip(0..).collect();
    by_depth.sort_unstable_by(|&(a_far, a), &(b_far, b)| {
        let rank = |index: u32| (tie_rank(&marks[index as usize], drawing), index);
        a_far.total_cmp(&b_far).then_with(|| rank(a).cmp(&rank(b)))
    });
    if !any_contested {
        return by_depth.into_iter().map(|(_, index)| index).collect();
    }
    let mut sorter = Sorter {
        marks,
        drawing,
        viewport,
        grid,
        entries: Vec::with_capacity(marks.len()),
        cells: vec![Queue::default(); grid.cell_count()],
        rivals: Vec::new(),
    };
    for (far, index) in by_depth {
        sorter.enqueue(index, far, looks[index as usize], &contested);
    }
    sorter.run()
}

/// Of two marks that touch, the one with the greater rank goes on top.
fn tie_rank(mark: &Mark, drawing: &Drawing) -> (bool, Source) {
    (!mark.form.is_stroke(), drawing.shape(mark.shape).source)
}

/// How far from its centre line a mark has rivals. A stroke's reach takes in the corners of square
/// caps: parts of a line that are in order with all so near can be joined again.
fn reach(mark: &Mark) -> f64 {
    mark.form.reach() * if mark.form.is_stroke() { SQRT_2 } else { 1.0 }
}

fn cells_of(mark: &Mark, grid: Grid, visit: impl FnMut(usize)) {
    if !mark.hidden {
        let line = mark.form.center_line();
        grid.under(&line, reach(mark)).for_each(visit);
    }
}

/// The order of two marks with one look, such as a wireframe's, cannot show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    /// Its colour, and how many polygons tint it.
    Plain([u8; 4], u16),
    /// Its shape, whose colour varies.
    Own(u32),
}

impl Look {
    fn of(mark: &Mark, drawing: &Drawing) -> Self {
        let shape = drawing.shape(mark.shape);
        let (material, tint) = (shape.material, shape.vertices[0].color);
        if material.texture.is_none() && shape.vertices.iter().all(|end| end.color == tint) {
            let color = material.color * tint;
            let color = color.with_alpha(material.opacity_of(color.a));
            Self::Plain(color.to_rgba8(), mark.covers.len() as u16)
        } else {
            Self::Own(mark.shape as u32)
        }
    }
}

/// Finds the cells that hold marks of more than one look.
fn find_contested(marks: &[Mark], looks: &[Look], grid: Grid, contested: &mut [bool]) {
    if looks.iter().all(|&look| look == looks[0]) {
        return;
    }
    let mut first = vec![None; grid.cell_count()];
    for (mark, &look) in marks.iter().zip(looks) {
        cells_of(mark, grid, |cell| {
            contested[cell] |= *first[cell].get_or_insert(look) != look;
        });
    }
}

/// Cuts strokes into short parts where they pass through contested cells.
fn cut_short(marks: &mut Vec<Mark>, looks: &mut Vec<Look>, grid: Grid, contested: &[bool]) {
    for index in 0..marks.len() {
        let [from, to] = marks[index].form.center_line().map(|end| end.position);
        let count = (from.distance(to) / SHORT) as u32;
        if count < 2 || marks[index].hidden {
            continue;
        }
        let whole = marks[index].clone();
        let share = |joint: u32| f64::from(joint) / f64::from(count);
        let is_contested = |part: u32| {
            let line = [part, part + 1].map(|joint| along(whole.form.center_line(), share(joint)));
            (grid.under(&line, reach(&whole))).any(|cell| contested[cell])
        };
        let (mut start, mut before) = (0.0, is_contested(0));
        for joint in 1..count {
            let after = is_contested(joint);
            if before || after {
                let form = whole.form.part([start, share(joint)]);
                marks.push(Mark {
                    form,
                    ..whole.clone()
                });
                looks.push(looks[index]);
                start = share(joint);
            }
            before = after;
        }
        marks[index].form = whole.form.part([start, 1.0]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// Waiting, and not to be brought forward for the sake of a tie.
    Held,
    /// Waiting for the marks under it.
    Open,
    Placed,
}

/// A mark in the list by far ends.
struct Entry {
    mark: u32,
    far: f64,
    look: Look,
    state: State,
}

/// The entries in one cell, by far end, without a leading run that has been placed.
#[derive(Clone, Default)]
struct Queue {
    entries: Vec<u32>,
    start: usize,
}

/// Why one mark goes under another.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Depth,
    Tie,
}

/// An open entry.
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
    grid: Grid,
    entries: Vec<Entry>,
    cells: Vec<Queue>,
    /// Scratch space.
    rivals: Vec<u32>,
}

impl<'a> Sorter<'a> {
    fn enqueue(&mut self, mark: u32, far: f64, look: Look, contested: &[bool]) {
        cells_of(&self.marks[mark as usize], self.grid, |cell| {
            if contested[cell] {
                self.cells[cell].entries.push(self.entries.len() as u32);
            }
        });
        self.entries.push(Entry {
            mark,
            far,
            look,
            state: State::Waiting,
        });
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
        // Ties chain: each segment of a curve waits for the one before, all the way round to where
        // the curve passes over itself. Depth matters more, so the last tie gives way.
        if !self.list_under(entry, pending)
            && let Some(tie) = path.iter().rposition(|visit| visit.reason == Reason::Tie)
        {
            pending.truncate(path[tie].pending);
            for visit in path.drain(tie..) {
                self.entries[visit.entry as usize].state = State::Held;
            }
        }
    }

    /// Lists the waiting entries that go under `entry`. Returns whether it is sure to end up over
    /// all that is behind it: not if such a mark is open, or lost in a crowd.
    fn list_under(&mut self, entry: u32, pending: &mut Vec<(u32, Reason)>) -> bool {
        let (mark, look) = (self.mark(entry), self.entries[entry as usize].look);
        let ahead = f64::from(mark.lift) + TOUCHING + STEEPEST * 2.0 * reach(mark);
        let horizon = raised(self.viewport, mark.form.nearness_range()[1], ahead);
        let [from, to] = mark.form.center_line().map(|end| end.position);
        let crowd = (CROWD * (1.0 + from.distance(to).min(2.0 * SHORT))) as usize;
        let (mut rivals, mut sure) = (std::mem::take(&mut self.rivals), true);
        cells_of(mark, self.grid, |cell| {
            let Queue { entries, start } = &mut self.cells[cell];
            let of = |other: &u32| &self.entries[*other as usize];
            let placed = |other: &&u32| of(other).state == State::Placed;
            *start += entries[*start..].iter().take_while(placed).count();
            let (few, rest) = entries[*start..].split_at(crowd.min(entries.len() - *start));
            sure &= rest.first().is_none_or(|&other| other > entry);
            let reached = few.iter().take_while(|other| of(other).far <= horizon);
            rivals.extend(reached.filter(|other| !placed(other) && of(other).look != look));
        });
        rivals.sort_unstable();
        rivals.dedup();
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
