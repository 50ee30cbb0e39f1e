//! Rejoins the parts into which cuts and covers have divided each line.

use std::ops::Range;

use glam::DVec2;

use super::faces::Ink;
use crate::Source;
use crate::convex::{self, Polygon};
use crate::index::Index;
use crate::marks::{Form, Mark};

/// Parts of a line whose ends are within this many pixels join up. A shorter part cannot be seen.
pub(super) const GAP: f64 = 0.05;

/// Where a mark goes among the layers of faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// Behind this many translucent layers.
    Behind(usize),
    /// Behind an opaque face.
    Hidden,
}

/// A mark on its way into the figure.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub(super) mark: &'a Mark,
    pub(super) form: Form,
    pub(super) source: Source,
    pub(super) ink: Ink,
    pub(super) depth: Depth,
    /// How many pixels along its line it starts.
    pub(super) offset: f64,
    /// Whether it is all of its line that is in view.
    pub(super) whole: bool,
}

impl Placed<'_> {
    pub(super) fn ends(&self) -> [DVec2; 2] {
        self.form.centre_line().map(|end| end.position)
    }

    pub(super) fn is_stroke(&self) -> bool {
        matches!(self.form, Form::Stroke { .. })
    }

    fn length(&self) -> f64 {
        let [from, to] = self.ends();
        from.distance(to)
    }

    /// A rectangle that holds it.
    fn footprint(&self) -> Polygon {
        let reach = match self.form {
            Form::Stroke { width, .. } => width / 2.0,
            Form::Disc { radius, .. } => radius,
            Form::Rectangle { half, .. } => half.max_element(),
        };
        convex::around(self.ends(), reach)
    }

    /// Whether the order of this mark and `stroke` can show, given that their footprints overlap.
    fn clashes_with(&self, stroke: &Self) -> bool {
        let clear = match (self.form, stroke.form) {
            (Form::Disc { centre, radius }, Form::Stroke { width, .. }) => {
                let [from, to] = stroke.ends();
                let share = (centre.position - from).dot(to - from) / from.distance_squared(to);
                let closest = from.lerp(to, share.clamp(0.0, 1.0));
                closest.distance(centre.position) > radius + width / 2.0
            }
            _ => false,
        };
        self.ink != stroke.ink && self.depth == stroke.depth && !clear
    }

    fn extend(&mut self, next: &Self) {
        if let (
            Form::Stroke { ends, round, .. },
            Form::Stroke {
                ends: to,
                round: cap,
                ..
            },
        ) = (&mut self.form, next.form)
        {
            (ends[1], round[1]) = (to[1], cap[1]);
        }
    }
}

/// Joins the parts of each line wherever that leaves the order of differently coloured marks as it
/// was. `marks` and the result are in the order of painting.
pub(super) fn rejoin(mut marks: Vec<Placed<'_>>) -> Vec<Placed<'_>> {
    let lines = lines(&mut marks);
    let contested = !lines.is_empty() && marks.iter().any(|mark| mark.ink != marks[0].ink);
    let footprints: Vec<Polygon> = marks
        .iter()
        .filter(|_| contested)
        .map(Placed::footprint)
        .collect();
    let mut rivals = Rivals {
        index: Index::new(footprints.len(), |mark| (&footprints[mark], mark as u32)),
        footprints: &footprints,
    };
    // The turn at which each mark is painted; none for a part that has joined another.
    let mut turns: Vec<Option<u32>> = (0..marks.len() as u32).map(Some).collect();
    for line in &lines {
        let span = |(low, high): (u32, u32), &part| (low.min(part as u32), high.max(part as u32));
        let (low, high) = line.iter().fold((u32::MAX, 0), span);
        let mut rest = line.as_slice();
        while let [first, ..] = *rest {
            let mut window = rivals.window(&marks, first, low..high + 1);
            let mut count = 1;
            while let Some(&part) = rest.get(count)
                && continues(&marks[first], &marks[part])
            {
                let own = rivals.window(&marks, part, low..high + 1);
                let common = window.start.max(own.start)..window.end.min(own.end);
                if common.is_empty() {
                    break;
                }
                (window, turns[part], count) = (common, None, count + 1);
                let next = marks[part].clone();
                marks[first].extend(&next);
            }
            let turn = (first as u32).clamp(window.start, window.end - 1);
            turns[first] = Some(turn);
            marks[first].whole = count == line.len();
            rivals.move_to(&rest[..count], turn);
            rest = &rest[count..];
        }
    }
    let mut kept: Vec<_> = (turns.into_iter().zip(marks))
        .filter(|(_, mark)| mark.whole || mark.length() >= GAP)
        .filter_map(|(turn, mark)| Some((turn?, mark)))
        .collect();
    kept.sort_by_key(|&(turn, _)| turn);
    kept.into_iter().map(|(_, mark)| mark).collect()
}

/// Whether `next` may join `run`. Rounding leaves specks of another depth at the edges of faces.
fn continues(run: &Placed<'_>, next: &Placed<'_>) -> bool {
    let alike = run.depth == next.depth && run.ink == next.ink;
    run.ends()[1].distance(next.ends()[0]) < GAP && (alike || next.length() < GAP)
}

/// The parts of each divided line, from its start to its end. Sets their offsets.
fn lines(marks: &mut [Placed<'_>]) -> Vec<Vec<usize>> {
    let mut strokes: Vec<usize> = (0..marks.len()).filter(|&i| marks[i].is_stroke()).collect();
    strokes.sort_by_key(|&part| marks[part].source);
    let mut lines: Vec<Vec<usize>> = (strokes
        .chunk_by(|&a, &b| marks[a].source == marks[b].source))
    .filter(|line| line.len() > 1)
    .map(<[usize]>::to_vec)
    .collect();
    for line in &mut lines {
        let steps = line
            .iter()
            .map(|&part| marks[part].ends())
            .map(|[from, to]| to - from);
        let direction = steps.sum::<DVec2>().normalize_or_zero();
        for &part in line.iter() {
            marks[part].offset = marks[part].ends()[0].dot(direction);
        }
        line.sort_by(|&a, &b| marks[a].offset.total_cmp(&marks[b].offset));
        let start = marks[line[0]].offset;
        line.iter().for_each(|&part| marks[part].offset -= start);
    }
    lines
}

/// The marks, keyed by their turns. Empty if all have one colour, since their order is then free.
struct Rivals<'a> {
    index: Index,
    footprints: &'a [Polygon],
}

impl Rivals<'_> {
    /// The turns within `window` that `part` can take without passing a mark of another colour.
    fn window(&self, marks: &[Placed<'_>], part: usize, mut window: Range<u32>) -> Range<u32> {
        let Some(footprint) = self.footprints.get(part) else {
            return window;
        };
        let rival_in = |turns: Range<u32>| {
            self.index.find(footprint, turns, |other| {
                let rival = marks[other].clashes_with(&marks[part])
                    && convex::overlap(&self.footprints[other], footprint);
                rival.then(|| self.index.key(other))
            })
        };
        let turn = part as u32;
        while let Some(earlier) = rival_in(window.start..turn) {
            window.start = earlier + 1;
        }
        while let Some(later) = rival_in(turn + 1..window.end) {
            window.end = later;
        }
        window
    }

    fn move_to(&mut self, parts: &[usize], turn: u32) {
        for &part in parts.iter().filter(|&&part| part < self.footprints.len()) {
            self.index.set_key(part, Some(turn));
        }
    }
}
