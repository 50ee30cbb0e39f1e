//! Rejoins the parts into which cuts and covers have divided each polyline.

use std::ops::Range;

use bsp_geom::Kind;
use glam::{DVec2, DVec3};
use smallvec::{SmallVec, smallvec};

use super::page::Page;
use super::placing::{GAP, Placed};
use super::trace::{Depth, Pen, Trace};
use crate::Source;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::marks::Form;

/// How far past the picture a polyline is measured, in pixels.
const MEASURED_MARGIN: f64 = 1e6;

/// One of a drawing's own lines or points, ready to be drawn.
pub(super) enum Drawn<'a> {
    Line(Trace),
    Point(Placed<'a>),
}

impl Drawn<'_> {
    pub(super) fn depth(&self) -> Depth {
        match self {
            Self::Line(trace) => trace.depth,
            Self::Point(point) => point.depth,
        }
    }
}

impl Placed<'_> {
    fn ends(&self) -> [DVec2; 2] {
        self.form.center_line().map(|end| end.position)
    }

    fn length(&self) -> f64 {
        let [from, to] = self.ends();
        from.distance(to)
    }

    /// A rectangle that holds it.
    fn footprint(&self) -> [DVec2; 4] {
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
            (Form::Disc { center, radius }, Form::Stroke { width, .. }) => {
                let [from, to] = stroke.ends();
                let share = (center.position - from).dot(to - from) / from.distance_squared(to);
                let closest = from.lerp(to, share.clamp(0.0, 1.0));
                closest.distance(center.position) > radius + width / 2.0
            }
            _ => false,
        };
        self.ink != stroke.ink && self.depth == stroke.depth && !clear
    }
}

/// Joins the parts of each polyline wherever that leaves the order of differently coloured marks as
/// it was. `marks` and the result are in the order of painting.
pub(super) fn rejoin<'a>(mut marks: Vec<Placed<'a>>, page: &Page<'_>) -> Vec<Drawn<'a>> {
    if marks.is_empty() {
        return Vec::new();
    }
    let parts = parts(&marks, page);
    let same_line = |a: &Leg, b: &Leg| a.polyline == b.polyline;
    (parts.chunk_by(same_line)).for_each(|line| absorb_specks(line, &mut marks));
    let contested = parts.windows(2).any(|pair| same_line(&pair[0], &pair[1]))
        && marks.iter().any(|mark| mark.ink != marks[0].ink);
    let footprints = marks.iter().filter(|_| contested).map(Placed::footprint);
    let footprints: Vec<[DVec2; 4]> = footprints.collect();
    let mut rivals = Rivals {
        index: Index::new(footprints.len(), |mark| (&footprints[mark], mark as u32)),
        footprints: &footprints,
        marks: &marks,
    };

    // Each with its *turn*: its place in the order of painting.
    let mut drawn: Vec<(u32, Drawn<'a>)> = ((0..).zip(&marks))
        .filter(|(_, mark)| !matches!(mark.form, Form::Stroke { .. }))
        .map(|(turn, &point)| (turn, Drawn::Point(point)))
        .collect();
    for line in parts.chunk_by(same_line) {
        let turns = line.iter().map(|part| part.mark as u32);
        let span = turns.clone().fold(u32::MAX, u32::min)..turns.fold(0, u32::max) + 1;
        let mut rest = line;
        while let [first, ..] = rest {
            let (mut window, mut count) = (span.clone(), 0);
            // A run ends where a mark of another colour must go between two of its parts. It is
            // then cut back to its last corner, where the break does not show.
            let mut corner = None;
            while let Some(part) = rest.get(count)
                && (count == 0 || continues(&marks[rest[count - 1].mark], &marks[part.mark]))
            {
                if count > 0 && part.segment != rest[count - 1].segment {
                    corner = Some((window.clone(), count));
                }
                match rivals.window(part.mark, &window) {
                    Some(common) => (window, count) = (common, count + 1),
                    None => {
                        (window, count) = corner.unwrap_or((window, count));
                        break;
                    }
                }
            }
            let run;
            (run, rest) = rest.split_at(count);
            let turn = (first.mark as u32).clamp(window.start, window.end - 1);
            run.iter().for_each(|part| rivals.move_to(part.mark, turn));
            drawn.extend(trace(run, &marks, page).map(|trace| (turn, Drawn::Line(trace))));
        }
    }
    drawn.sort_by_key(|&(turn, _)| turn);
    drawn.into_iter().map(|(_, drawn)| drawn).collect()
}

/// A stroke among the marks, and where it lies on its polyline.
struct Leg {
    mark: usize,
    polyline: u32,
    segment: u32,
    /// How many pixels along the polyline it starts.
    start: f64,
}

/// A whole segment of the input.
struct Segment {
    source: Source,
    polyline: u32,
    /// Where it starts on the page, and how many pixels along its polyline that is.
    origin: DVec2,
    start: f64,
}

/// The drawing's segments, sorted by source. One that starts where the one before it ends, and has
/// the same material, continues its polyline.
fn segments(page: &Page<'_>) -> Vec<Segment> {
    let shapes = page.drawing.shapes();
    let mut fragments: Vec<_> = shapes.filter(|it| it.kind() == Kind::Segment).collect();
    fragments.sort_by_key(|shape| shape.source);
    let (mut segments, mut before) = (Vec::new(), None);
    let (mut polyline, mut distance) = (0, 0.0);
    for fragments in fragments.chunk_by(|a, b| a.source == b.source) {
        let ends = |k: usize| {
            fragments
                .iter()
                .map(move |shape| shape.vertices[k].position)
        };
        let direction: DVec3 = ends(1).zip(ends(0)).map(|(to, from)| to - from).sum();
        let (first, origin) = (&fragments[0], fragments[0].vertices[0].position);
        let progress = |point: &DVec3| (*point - origin).dot(direction);
        let by_progress = |a: &DVec3, b: &DVec3| progress(a).total_cmp(&progress(b));
        let [from, to] = [ends(0).min_by(by_progress), ends(1).max_by(by_progress)];
        let joint = |point| Some((first.source.object, first.material_id, point));
        if std::mem::replace(&mut before, joint(to)) != joint(from) {
            (polyline, distance) = (polyline + 1, 0.0);
        }
        let ends = [from, to].map(|end| end.unwrap_or(origin));
        let on_page = page.viewport.clip_segment(ends, MEASURED_MARGIN);
        let [from, to] = on_page.map_or([DVec2::ZERO; 2], |ends| ends.map(|end| end.position));
        segments.push(Segment {
            source: first.source,
            polyline,
            origin: from,
            start: distance,
        });
        distance += from.distance(to);
    }
    segments
}

/// The strokes among `marks`, from the start of each polyline to its end.
fn parts(marks: &[Placed<'_>], page: &Page<'_>) -> Vec<Leg> {
    let segments = segments(page);
    let strokes =
        (marks.iter().enumerate()).filter(|(_, it)| matches!(it.form, Form::Stroke { .. }));
    let part = |(mark, placed): (usize, &Placed<'_>)| {
        let source = page.drawing.shape(placed.mark.shape).source;
        let number = segments.partition_point(|segment| segment.source < source);
        let segment = &segments[number];
        Leg {
            mark,
            polyline: segment.polyline,
            segment: number as u32,
            start: segment.start + segment.origin.distance(placed.ends()[0]),
        }
    };
    let mut parts: Vec<Leg> = strokes.map(part).collect();
    parts.sort_by(|a, b| (a.segment.cmp(&b.segment)).then(a.start.total_cmp(&b.start)));
    parts
}

/// Rounding leaves specks of another depth at the edges of faces. Each takes the depth of the
/// stretch before it, or at the start of a line, of the one after it.
fn absorb_specks(line: &[Leg], marks: &mut [Placed<'_>]) {
    let runs = line.chunk_by(|a, b| marks[a.mark].depth == marks[b.mark].depth);
    let depth = |run: &[Leg]| {
        let length: f64 = run.iter().map(|part| marks[part.mark].length()).sum();
        (length >= GAP).then_some(marks[run[0].mark].depth)
    };
    let runs: Vec<(&[Leg], Option<Depth>)> = runs.map(|run| (run, depth(run))).collect();
    let Some(mut depth) = runs.iter().find_map(|run| run.1) else {
        return;
    };
    for (run, own) in runs {
        depth = own.unwrap_or(depth);
        run.iter().for_each(|part| marks[part.mark].depth = depth);
    }
}

fn continues(last: &Placed<'_>, next: &Placed<'_>) -> bool {
    last.depth == next.depth
        && last.ink == next.ink
        && last.ends()[1].distance(next.ends()[0]) < GAP
}

/// The trace through a run of parts.
fn trace(run: &[Leg], marks: &[Placed<'_>], page: &Page<'_>) -> Option<Trace> {
    let [first, last] = [run.first()?, run.last()?].map(|part| &marks[part.mark]);
    let (Form::Stroke { width, round, .. }, Form::Stroke { round: end, .. }) =
        (first.form, last.form)
    else {
        return None;
    };
    let (mut points, mut sources) = (smallvec![first.ends()[0]], SmallVec::new());
    for parts in run.chunk_by(|a, b| a.segment == b.segment) {
        let last = &marks[parts[parts.len() - 1].mark];
        SmallVec::push(&mut points, last.ends()[1]);
        sources.push(page.drawing.shape(last.mark.shape).source);
    }
    Some(Trace {
        points,
        pen: Pen {
            ink: first.ink,
            width,
            dash: None,
            // A round cap on an end that a face hides would show through that face.
            round: round[0] && end[1],
            material: Some(page.drawing.shape(first.mark.shape).material_id),
        },
        depth: first.depth,
        start: run[0].start,
        sources,
    })
}

/// The marks, keyed by their turns. Empty if all have one colour, since their order is then free.
struct Rivals<'a> {
    index: Index,
    footprints: &'a [[DVec2; 4]],
    marks: &'a [Placed<'a>],
}

impl Rivals<'_> {
    /// The turns within `wanted` that `part` can take without passing a mark of another colour.
    fn window(&self, part: usize, wanted: &Range<u32>) -> Option<Range<u32>> {
        let mut window = wanted.clone();
        let Some(footprint) = self.footprints.get(part) else {
            return Some(window);
        };
        let rival_in = |turns: Range<u32>| {
            self.index.find(footprint, turns, |other| {
                let rival = self.marks[other].clashes_with(&self.marks[part])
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
        (!window.is_empty()).then_some(window)
    }

    fn move_to(&mut self, part: usize, turn: u32) {
        if part < self.footprints.len() {
            self.index.set_key(part, Some(turn));
        }
    }
}
