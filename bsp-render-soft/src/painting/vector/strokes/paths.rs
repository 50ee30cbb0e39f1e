//! Joins pieces into strokes, and gathers the strokes of one pen and one turn into a path.

use std::cmp::Reverse;
use std::sync::OnceLock;

use bsp_geom::MaterialId;
use glam::DVec2;

use super::joints::{Joint, Place, joints};
use super::order::{Piece, continues};
use super::{points, travel};
use crate::painting::marks::{Dash, Form, Mark, Occluders};
use crate::painting::parallel::map_in_parallel;
use crate::vector::figure::{Cap, Contour, Item, Path, Stroke};
use crate::vector::page::{Ink, Page, sorted};
use crate::vector::straighten::straightened;

/// Where only their turns part two opaque strokes, their ends overlap, so that no seam shows. Up to this
/// width in pixels they do so by round caps. A wider cap would reach over marks that it should be under.
const WIDEST_CAPPED: f64 = 2.0;
/// With flat ends, the one that is painted first goes on for this many pixels.
const OVERLAP: f64 = 1.5;
/// The length of a stroke that stands for a cap, which gives it a direction.
const CAP_LENGTH: f64 = 0.5;

/// Pieces that are one stroke.
#[derive(Clone, Copy, Default)]
struct Run<'a> {
    pieces: &'a [Piece],
    /// For each end, the turn of the run that goes on from there, if that has another.
    beside: [Option<u32>; 2],
    /// For each end, the piece that starts where it meets another run of its polyline.
    joints: [Option<usize>; 2],
    /// If it stands only for the cap on one end, that end. A stroke has one kind of cap for both.
    cap_of: Option<usize>,
}

impl Run<'_> {
    fn piece(&self, end: usize) -> &Piece {
        &self.pieces[end * (self.pieces.len() - 1)]
    }
}

/// Equal for the strokes that share a path, and sorted as paths are painted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    level: Reverse<u32>,
    turn: u32,
    /// One more than a point's mark, since points go by depth; 0 for a line.
    point: u32,
    part: u64,
    /// An outline has none.
    material: Option<MaterialId>,
    ink: Ink,
    /// A translucent polyline has a path of its own, so that it darkens where it crosses others.
    polyline: Option<u32>,
    round: bool,
    /// How far into its dashes it starts, in the steps of the figure's digits.
    phase: i64,
}

/// The items for `pieces`, bottom first, each with its level.
pub(super) fn items(
    marks: &[Mark],
    pieces: &[Piece],
    occluders: &Occluders,
    page: &Page<'_>,
) -> Vec<(u32, Item)> {
    let joiner = Joiner {
        marks,
        pieces,
        joints: OnceLock::new(),
        page,
    };
    let one_stroke = |last: &Piece, next: &Piece| {
        let look = |piece| (Ink::new(joiner.mark(piece).color), joiner.part(piece));
        last.turn == next.turn
            && (last.mark == next.mark
                || (continues(marks, last, next) && look(last) == look(next)))
    };
    let runs = pieces.chunk_by(one_stroke).map(|pieces| Run {
        pieces,
        ..Run::default()
    });
    let mut runs: Vec<Run<'_>> = runs.collect();
    let mut index = 0;
    for next in 1..runs.len() {
        index += runs[next - 1].pieces.len();
        let (last, first) = (pieces[index - 1], pieces[index]);
        if !continues(marks, &last, &first) {
            continue;
        }
        if last.turn != first.turn {
            (runs[next - 1].beside[1], runs[next].beside[0]) = (Some(first.turn), Some(last.turn));
        }
        (runs[next - 1].joints[1], runs[next].joints[0]) = (Some(index), Some(index));
    }
    let caps = Vec::from_iter(runs.iter().filter_map(|run| joiner.lone_cap(run)));
    runs.extend(caps);
    let mut strokes = map_in_parallel(&runs, |run| (joiner.key(run), run));
    strokes.sort_by_key(|stroke| stroke.0);
    let paths = Vec::from_iter(strokes.chunk_by(|a, b| a.0 == b.0));
    let items = map_in_parallel(&paths, |alike| {
        let (key, first) = (alike[0].0, joiner.mark(&alike[0].1.pieces[0]));
        match first.is_line() {
            true => Vec::from_iter(joiner.path(key, alike.iter().map(|it| it.1))),
            false => points::items(first, occluders, page),
        }
    });
    let mut pen = DVec2::ZERO;
    let mut leveled = Vec::with_capacity(items.len());
    for (alike, items) in paths.iter().zip(items) {
        let key = alike[0].0;
        for mut item in items {
            if let Item::Path(path) = &mut item
                && page.options.lines_only
                && key.point == 0
                && key.phase == 0
            {
                path.contours = travel::shorten(std::mem::take(&mut path.contours), &mut pen);
            }
            leveled.push((key.level.0, item));
        }
    }
    leveled
}

fn overlaps_by_caps(line: &Mark) -> bool {
    line.is_opaque() && 2.0 * line.half.x <= WIDEST_CAPPED
}

struct Joiner<'a> {
    marks: &'a [Mark],
    pieces: &'a [Piece],
    /// One for each piece. Thin lines with round caps need none.
    joints: OnceLock<Vec<Joint>>,
    page: &'a Page<'a>,
}

impl Joiner<'_> {
    fn mark(&self, piece: &Piece) -> &Mark {
        &self.marks[piece.mark as usize]
    }

    fn part(&self, piece: &Piece) -> u64 {
        self.page.part(
            self.page
                .drawing
                .shape(self.mark(piece).shape as usize)
                .source,
        )
    }

    fn end(&self, run: &Run<'_>, end: usize) -> Place {
        let piece = run.piece(end);
        let goes_on = run.beside[end] > Some(piece.turn)
            && self.mark(piece).is_opaque()
            && !self.has_round_caps(run);
        let overlap = if goes_on { OVERLAP } else { 0.0 };
        match run.joints[end] {
            // Both runs ask the same piece, so that they agree on where they meet.
            Some(index) if goes_on || !overlaps_by_caps(self.mark(&self.pieces[index])) => {
                let joints = self.joints.get_or_init(|| joints(self.marks, self.pieces));
                joints[index].moved([-overlap, overlap][end])
            }
            _ => Place::of_end(self.marks, piece, end),
        }
    }

    fn dash(&self, mark: &Mark) -> Option<Dash> {
        let (dash, digits) = (mark.dash(&self.page.options.for_marks())?, self.page.digits);
        Some(Dash {
            on: digits.round_length(dash.on),
            off: digits.round_length(dash.off),
        })
    }

    fn is_round(&self, run: &Run<'_>, end: usize) -> bool {
        let mark = self.mark(run.piece(end));
        run.beside[end].map_or(mark.round[end], |_| overlaps_by_caps(mark))
    }

    fn has_round_caps(&self, run: &Run<'_>) -> bool {
        let are_both_round = self.is_round(run, 0) && self.is_round(run, 1);
        (run.cap_of.is_some() || are_both_round) && self.dash(self.mark(run.piece(0))).is_none()
    }

    /// The cap of a wide stroke that is round at only one end.
    fn lone_cap<'r>(&self, run: &Run<'r>) -> Option<Run<'r>> {
        let mark = self.mark(run.piece(0));
        let [start, end] = [0, 1].map(|end| self.is_round(run, end));
        let shows = !overlaps_by_caps(mark) && self.dash(mark).is_none();
        (start != end && shows && !self.page.options.lines_only).then(|| Run {
            pieces: &run.pieces[usize::from(end) * (run.pieces.len() - 1)..][..1],
            cap_of: Some(end.into()),
            ..Run::default()
        })
    }

    fn key(&self, run: &Run<'_>) -> Key {
        let first = run.piece(0);
        let (mark, dash) = (self.mark(first), self.dash(self.mark(first)));
        let is_own = mark.form != Form::Outline;
        let is_apart = is_own && !(mark.is_opaque() || mark.is_hidden());
        Key {
            level: Reverse(mark.level),
            turn: first.turn,
            point: if mark.is_line() { 0 } else { first.mark + 1 },
            part: self.part(first),
            material: is_own.then(|| self.page.drawing.shape(mark.shape as usize).material_id),
            ink: Ink::new(mark.color),
            polyline: is_apart.then_some(mark.polyline),
            round: self.has_round_caps(run),
            phase: dash.map_or(0, |it| {
                self.page
                    .digits
                    .steps(self.end(run, 0).along % (it.on + it.off))
            }),
        }
    }

    fn path<'s>(
        &self,
        key: Key,
        strokes: impl Iterator<Item = &'s Run<'s>> + Clone,
    ) -> Option<Item> {
        let (mark, digits) = (
            self.mark(&strokes.clone().next()?.pieces[0]),
            self.page.digits,
        );
        let pen = Stroke {
            color: key.ink.color(),
            width: digits.round_length(2.0 * mark.half.x),
            cap: if key.round { Cap::Round } else { Cap::Butt },
            dash: self.dash(mark),
            dash_offset: key.phase as f64 / digits.steps_per_pixel,
        };
        let mut scratch = Vec::new();
        let contours = strokes
            .clone()
            .filter_map(|it| self.contour(it, pen.cap, &mut scratch));
        let contours: Vec<Contour> = contours.collect();
        let stretches = strokes.flat_map(|run| run.pieces.chunk_by(|a, b| a.mark == b.mark));
        let shapes = stretches
            .map(|it| self.mark(&it[0]))
            .flat_map(|it| it.shape..it.shape + it.count);
        let sources = shapes.map(|shape| self.page.drawing.shape(shape as usize).source);
        (!contours.is_empty() && key.ink.opacity > 0).then(|| {
            Item::Path(Path {
                stroke: Some(pen),
                name: key.material.and_then(|material| self.page.name(material)),
                material: key.material,
                sources: sorted(sources),
                ..Path::new(contours)
            })
        })
    }

    /// `corners` is scratch space.
    fn contour(&self, run: &Run<'_>, cap: Cap, corners: &mut Vec<DVec2>) -> Option<Contour> {
        let stroke = run.pieces;
        let [from, to] = [0, 1].map(|end| self.end(run, end));
        let inner = (stroke.chunk_by(|a, b| a.mark == b.mark))
            .map(|it| Place::of_end(self.marks, &it[it.len() - 1], 1))
            .filter(|it| from.along < it.along && it.along < to.along);
        corners.clear();
        corners.push(from.position);
        corners.extend(inner.map(|it| it.position));
        corners.push(to.position);
        if let Some(end) = run.cap_of {
            corners[1 - end] = corners[end].move_towards(corners[1 - end], CAP_LENGTH);
        }
        let (digits, tolerance) = (self.page.digits, 0.5 / self.page.digits.steps_per_pixel);
        let mut points =
            Vec::from_iter(straightened(corners, tolerance).map(|it| digits.round_point(it)));
        points.dedup();
        let closed = points.len() > 3 && points.first() == points.last();
        if closed {
            points.pop();
            // The polyline may have started in the middle of a straight side.
            let joint = [points.len() - 1, 0, 1].map(|corner| DVec2::from(points[corner]));
            if points.len() > 3 && straightened(&joint, 2.0 * tolerance).count() == 2 {
                points.remove(0);
            }
        } else if let ([dot], Cap::Round) = (&points[..], cap) {
            points.push(*dot);
        }
        (points.len() > 1).then(|| Contour {
            points,
            closed,
            start: digits.round(from.along),
        })
    }
}
