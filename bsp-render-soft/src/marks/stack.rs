//! The order of marks among themselves.
//!
//! This is Newell's sort: marks go by their far ends, and before one is placed, those that share its
//! range of depths and pass under it are placed first. A cycle is broken where it is met.

use std::cmp::Ordering;

use super::grid::Grid;
use super::{Form, Mark, TIED, TOUCHING, along, closest, lead};
use crate::{Drawing, ScreenPoint, Source, Viewport};

/// Finer cells cost long strokes more than they save.
const MARKS_PER_CELL: usize = 16;

pub(super) fn sort(marks: &mut Vec<Mark>, drawing: &Drawing, viewport: &Viewport) {
    marks.sort_by(|a, b| {
        let by_depth = a.form.nearness_range()[0].total_cmp(&b.form.nearness_range()[0]);
        by_depth.then_with(|| tie_rank(a, drawing).cmp(&tie_rank(b, drawing)))
    });
    if !marks.iter().any(is_stroke) || marks.iter().all(|mark| alike(mark, &marks[0], drawing)) {
        return;
    }
    let order = Sorter::new(marks, drawing, viewport).run();
    *marks = order.iter().map(|&index| marks[index].clone()).collect();
}

fn is_stroke(mark: &Mark) -> bool {
    matches!(mark.form, Form::Stroke { .. })
}

fn tie_rank(mark: &Mark, drawing: &Drawing) -> (bool, Source) {
    (!is_stroke(mark), drawing.shape(mark.shape).source)
}

/// Whether two marks have one colour, as a wireframe's do, so that their order cannot show.
fn alike(a: &Mark, b: &Mark, drawing: &Drawing) -> bool {
    let (a, b) = (drawing.shape(a.shape), drawing.shape(b.shape));
    let tint = a.vertices[0].color;
    a.material_id == b.material_id
        && a.material.texture.is_none()
        && (a.vertices.iter().chain(b.vertices)).all(|vertex| vertex.color == tint)
}

/// Marks in one cell of the picture, by far end, without a leading run that no longer waits.
#[derive(Clone, Default)]
struct Queue {
    marks: Vec<usize>,
    start: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Open,
    Placed,
}

struct Sorter<'a> {
    marks: &'a [Mark],
    drawing: &'a Drawing,
    viewport: &'a Viewport,
    grid: Grid,
    /// Each cell's strokes, then its points.
    cells: Vec<[Queue; 2]>,
    states: Vec<State>,
}

impl<'a> Sorter<'a> {
    fn new(marks: &'a [Mark], drawing: &'a Drawing, viewport: &'a Viewport) -> Self {
        let grid = Grid::new(viewport.size(), marks.len() / MARKS_PER_CELL);
        let mut cells = vec![<[Queue; 2]>::default(); grid.cell_count()];
        for (index, mark) in marks.iter().enumerate().filter(|(_, mark)| !mark.hidden) {
            for cell in grid.under_form(&mark.form) {
                cells[cell][usize::from(!is_stroke(mark))].marks.push(index);
            }
        }
        Self {
            marks,
            drawing,
            viewport,
            grid,
            cells,
            states: vec![State::Waiting; marks.len()],
        }
    }

    fn run(mut self) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::with_capacity(self.marks.len()), Vec::new());
        for first in 0..self.marks.len() {
            pending.push((first, State::Waiting));
            while let Some((index, expected)) = pending.pop() {
                match (self.states[index], expected) {
                    (State::Waiting, _) => {
                        self.states[index] = State::Open;
                        pending.push((index, State::Open));
                        let under = self.waiting_under(index).into_iter().rev();
                        pending.extend(under.map(|under| (under, State::Waiting)));
                    }
                    (State::Open, State::Open) => {
                        self.states[index] = State::Placed;
                        order.push(index);
                    }
                    _ => {}
                }
            }
        }
        order
    }

    /// The waiting marks that go under this one. They start behind its near end, give or take a tie.
    fn waiting_under(&mut self, index: usize) -> Vec<usize> {
        let mark = &self.marks[index];
        let near = mark.form.nearness_range()[1];
        let within_reach = |other: &usize| {
            let far = self.marks[*other].form.nearness_range()[0];
            lead(self.viewport, far, near) <= TIED + 2.0 * mark.form.reach()
        };
        // The first sort has already put points in order.
        let queues = if is_stroke(mark) { 2 } else { 1 };
        let mut rivals = Vec::new();
        for cell in self.grid.under_form(&mark.form).filter(|_| !mark.hidden) {
            for Queue { marks, start } in &mut self.cells[cell][..queues] {
                let waiting = |other: &usize| self.states[*other] == State::Waiting;
                *start += marks[*start..]
                    .iter()
                    .take_while(|other| !waiting(other))
                    .count();
                let reached = marks[*start..].iter().copied().take_while(within_reach);
                rivals.extend(reached.filter(waiting));
            }
        }
        rivals.sort_unstable();
        rivals.dedup();
        rivals.retain(|&other| self.goes_under(&self.marks[other], mark));
        rivals
    }

    /// Whether `a` overlaps `b` and must be painted first.
    fn goes_under(&self, a: &Mark, b: &Mark) -> bool {
        let ([a_min, a_max], [b_min, b_max]) = (a.form.bounds(), b.form.bounds());
        if a_min.cmpgt(b_max).any() || b_min.cmpgt(a_max).any() || alike(a, b, self.drawing) {
            return false;
        }
        let [on_a, on_b] = closest_pair(a.form.centre_line(), b.form.centre_line());
        let gap = on_a.position.distance(on_b.position);
        if gap > a.form.reach() + b.form.reach() {
            return false;
        }
        let by_rank = tie_rank(a, self.drawing).cmp(&tie_rank(b, self.drawing));
        let a_leads = lead(self.viewport, on_a.nearness, on_b.nearness);
        let (misses_centre, tie) = match (is_stroke(a), is_stroke(b)) {
            (true, true) => (false, TOUCHING + gap),
            (true, false) => (gap > a.form.reach(), TIED + gap),
            (false, _) => (gap > b.form.reach(), TIED + gap),
        };
        match by_rank {
            // Parts of one segment only meet end to end.
            Ordering::Equal => false,
            _ if misses_centre || a_leads.abs() <= tie => by_rank.is_lt(),
            _ => a_leads < 0.0,
        }
    }
}

/// The points at which two lines on the picture cross or come closest.
fn closest_pair(a: [ScreenPoint; 2], b: [ScreenPoint; 2]) -> [ScreenPoint; 2] {
    let [step_a, step_b] = [a, b].map(|[from, to]| to.position - from.position);
    let offset = b[0].position - a[0].position;
    let share = offset.perp_dot(step_b) / step_a.perp_dot(step_b);
    let crossing = (0.0..=1.0).contains(&share).then(|| along(a, share));
    let from_a = (crossing.into_iter().chain(a)).map(|on_a| [on_a, closest(b, on_a.position)]);
    let from_b = b.map(|on_b| [closest(a, on_b.position), on_b]);
    let gap = |[p, q]: &[ScreenPoint; 2]| p.position.distance_squared(q.position);
    let best = from_a
        .chain(from_b)
        .min_by(|x, y| gap(x).total_cmp(&gap(y)));
    best.unwrap_or(from_b[0])
}
