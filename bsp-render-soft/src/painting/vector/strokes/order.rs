//! Orders the marks between two layers among themselves, and parts lines as seldom as it can.
//!
//! Lines of one colour can go in any order, translucent ones too. Others are cut into *pieces* a pixel
//! deep, and each piece gets a *turn*: it is painted after the pieces of other colours that are under
//! it. A grid of pixels remembers what is there so far.
//!
//! ```text
//! red    0 0 0 0 0 2 2 2 2      The red line passes under the blue one and later over it,
//!              |     |          so it is two strokes. The blue one is whole.
//! blue   1 1 1 1 1 1 1 1 1
//! ```
//!
//! Three passes settle the turns. The first finds how soon each piece can go. The others part lines less
//! often, by moving a piece to its neighbour's turn where nothing is in the way.

use std::cmp::Ordering;
use std::collections::HashMap;

use glam::DVec2;
use smallvec::SmallVec;

use crate::Viewport;
use crate::painting::marks::{Footprint, Mark};
use crate::vector::page::Ink;

/// Past this many pieces, they are made deeper than a pixel.
const MOST_PIECES: f64 = 1e6;
/// A line that is seen nearly end-on is cut no finer than this on the page, in pixels.
const SHORTEST_PIECE: f64 = 0.25;
/// The grid has at most this many cells a side.
const MOST_CELLS: f64 = 2048.0;
/// Moves the cuts off the round depths at which data often lies.
const ODD_DEPTH: f64 = 0.381_966;
/// The cosine of an angle that is no corner.
const STRAIGHT: f64 = 1.0 - 1e-9;
/// Points share a look, since those of one turn are painted by depth.
const POINTS: u32 = u32::MAX;

/// A point, or a part of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) mark: u32,
    pub(super) turn: u32,
    /// Of the mark's length.
    pub(super) shares: [f64; 2],
}

/// The pieces of `marks`, in their order.
pub(super) fn pieces(marks: &[Mark], viewport: &Viewport) -> Vec<Piece> {
    let whole = |mark: usize| Piece {
        mark: mark as u32,
        turn: 0,
        shares: [0.0, 1.0],
    };
    let mut colors = (marks.iter().filter(|it| !it.is_hidden())).map(|it| Ink::new(it.color).rgb);
    let first = colors.next();
    let one_color = colors.all(|color| Some(color) == first) && !marks.iter().any(|it| it.varies);
    if one_color || !marks.iter().any(|it| it.is_line() && !it.is_hidden()) {
        return (0..marks.len()).map(whole).collect();
    }

    let heights = |mark: &Mark| mark.ends.map(|end| viewport.height_in_pixels(end.z));
    let most_cuts = |mark: &Mark| mark.length() / SHORTEST_PIECE;
    let cuts = marks.iter().map(|it| (heights(it), most_cuts(it)));
    let cuts: f64 = cuts
        .map(|([from, to], most)| (to - from).abs().min(most))
        .sum();
    let thickness = (cuts / MOST_PIECES).max(1.0);

    // All lines are cut at the same depths, so that those which run together keep their input order.
    let (mut pieces, mut by_depth, mut rank) = (Vec::new(), Vec::new(), 0);
    for (index, mark) in marks.iter().enumerate() {
        if mark.is_hidden() {
            pieces.push(whole(index));
            continue;
        }
        let look = |mark: &Mark| (mark.polyline, Ink::new(mark.color));
        if index == 0 || look(&marks[index - 1]) != look(mark) {
            rank = index as u32;
        }
        let [start, end] = heights(mark).map(|it| it / thickness + ODD_DEPTH);
        let [first, last] = [start, end].map(|it| it.floor() as i64);
        let stride = (first.abs_diff(last) as f64 / (most_cuts(mark) + 1.0)) as i64 + 1;
        let (mut slab, mut from) = (first, 0.0);
        loop {
            let next = slab.saturating_add(last.saturating_sub(slab).clamp(-stride, stride));
            let to = if next == slab {
                1.0
            } else {
                let border = next + i64::from(next < slab);
                let nearness = viewport.nearness_at_height((border as f64 - ODD_DEPTH) * thickness);
                ((nearness - mark.ends[0].z) / (mark.ends[1].z - mark.ends[0].z))
                    .max(from)
                    .min(1.0)
            };
            if from < to {
                // Within a slab, a polyline's own pieces go from far to near, so that each has a neighbour before it.
                let within =
                    (start + (end - start) * from.midpoint(to) - slab as f64) * f64::from(1 << 24);
                by_depth.push((slab, rank, within as i32, pieces.len() as u32));
                pieces.push(Piece {
                    shares: [from, to],
                    ..whole(index)
                });
            }
            if to == 1.0 {
                break;
            }
            (slab, from) = (next, to);
        }
    }
    by_depth.sort_unstable();
    let by_depth = Vec::from_iter(by_depth.into_iter().map(|(.., piece)| piece));
    take_turns(marks, &mut pieces, &by_depth, Grid::new(marks, viewport));
    pieces
}

/// Gives a turn to each of the pieces that `by_depth` lists from far to near.
fn take_turns(marks: &[Mark], pieces: &mut [Piece], by_depth: &[u32], mut grid: Grid<'_>) {
    let mark = |piece: &Piece| &marks[piece.mark as usize];
    // As soon as it can, but no sooner than its neighbours.
    grid.pass(
        pieces,
        by_depth.iter(),
        Ordering::Greater,
        |_, free, beside| beside.iter().map(|it| it.turn).fold(free, u32::max),
    );

    // From near to far, with turns counted from the end. Each waits for its neighbour, or else for the
    // last of its polyline. Points wait for everything, which leaves room for the lines under them.
    let line = |piece: &Piece| (mark(piece).polyline, mark(piece).level);
    let mut last_turns = HashMap::new();
    for run in pieces
        .chunk_by(|a, b| line(a) == line(b))
        .filter(|it| mark(&it[0]).is_line())
    {
        let last: &mut u32 = last_turns.entry(line(&run[0])).or_default();
        *last = run.iter().map(|piece| piece.turn).fold(*last, u32::max);
    }
    let end = pieces.iter().map(|piece| piece.turn).fold(0, u32::max) + 1;
    let reverse = |pieces: &mut [Piece]| pieces.iter_mut().for_each(|it| it.turn = end - it.turn);
    reverse(pieces);
    grid.pass(
        pieces,
        by_depth.iter().rev(),
        Ordering::Less,
        |piece, free, beside| {
            let fitting = beside
                .iter()
                .find(|it| (free..=piece.turn).contains(&it.turn));
            let wanted = || last_turns.get(&line(piece)).map_or(0, |last| end - last);
            fitting.map_or_else(|| wanted().max(free).min(piece.turn), |it| it.turn)
        },
    );
    reverse(pieces);

    // A line that must be parted is parted at a corner if it can be, which adds no point to it.
    grid.pass(
        pieces,
        by_depth.iter(),
        Ordering::Greater,
        |piece, free, beside| {
            let mut in_line = beside.iter().filter(|it| are_in_line(marks, it, piece));
            let fitting = in_line.find(|it| (free..=piece.turn).contains(&it.turn));
            fitting.unwrap_or(piece).turn
        },
    );
}

/// Whether the piece `next` goes on from the end of `last`, between the same layers.
pub(super) fn continues(marks: &[Mark], last: &Piece, next: &Piece) -> bool {
    let [a, b] = [last, next].map(|piece| &marks[piece.mark as usize]);
    last.mark == next.mark || (a.level == b.level && a.is_continued_by(b))
}

/// Whether two pieces have one direction on the picture.
pub(super) fn are_in_line(marks: &[Mark], a: &Piece, b: &Piece) -> bool {
    let direction = |piece: &Piece| marks[piece.mark as usize].direction();
    a.mark == b.mark || direction(a).dot(direction(b)) > STRAIGHT
}

/// What has been painted at one place.
#[derive(Clone, Copy)]
struct Cell {
    /// The level of those marks. Layers of faces part them from the marks of other levels.
    level: u32,
    /// The mark, the look and the turn of the topmost.
    mark: u32,
    look: u32,
    top: u32,
    /// The first turn after all that have another look.
    clear: u32,
}

impl Cell {
    const EMPTY: Self = Self {
        level: u32::MAX,
        mark: 0,
        look: 0,
        top: 0,
        clear: 0,
    };
}

struct Grid<'a> {
    viewport: &'a Viewport,
    marks: &'a [Mark],
    /// Each mark's look, and its footprint, widened to hold the centre of every cell that it crosses.
    footprints: Vec<(u32, Footprint)>,
    /// Of a cell, in pixels.
    side: f64,
    size: [usize; 2],
    cells: Vec<Cell>,
    /// The cells of the piece that was last asked about.
    covered: Vec<u32>,
}

impl<'a> Grid<'a> {
    fn new(marks: &'a [Mark], viewport: &'a Viewport) -> Self {
        let size = viewport.size();
        let side = (size.max_element() / MOST_CELLS).max(1.0);
        let size = (size / side).ceil().to_array().map(|cells| cells as usize);
        let footprint = |(index, mark): (usize, &Mark)| {
            let ([r, g, b], mut footprint) =
                (Ink::new(mark.color).rgb, Footprint::of(marks, index));
            footprint.reach += side * std::f64::consts::FRAC_1_SQRT_2;
            (
                if mark.is_line() {
                    u32::from_le_bytes([r, g, b, 0])
                } else {
                    POINTS
                },
                footprint,
            )
        };
        Self {
            viewport,
            marks,
            footprints: marks.iter().enumerate().map(footprint).collect(),
            side,
            size,
            cells: vec![Cell::EMPTY; size[0] * size[1]],
            covered: Vec::new(),
        }
    }

    /// Paints pieces on an empty grid, in some order. `choose` gives each its turn, from the first that is
    /// free and from the neighbours on its stroke that have been painted. Of two lines that meet, the one
    /// that is `after` the other in the input goes after it in this pass.
    fn pass<'o>(
        &mut self,
        pieces: &mut [Piece],
        order: impl Iterator<Item = &'o u32>,
        after: Ordering,
        choose: impl Fn(&Piece, u32, &[Piece]) -> u32,
    ) {
        self.cells.fill(Cell::EMPTY);
        let mut painted = vec![false; pieces.len()];
        for index in order.map(|&index| index as usize) {
            let mut beside = SmallVec::<[Piece; 2]>::new();
            for other in [index.wrapping_sub(1), index + 1] {
                if painted.get(other) == Some(&true)
                    && continues(
                        self.marks,
                        &pieces[index.min(other)],
                        &pieces[index.max(other)],
                    )
                {
                    beside.push(pieces[other]);
                }
            }
            let piece = &mut pieces[index];
            piece.turn = choose(piece, self.first_free_turn(piece, after), &beside);
            self.paint(piece);
            painted[index] = true;
        }
    }

    /// The first turn in which a piece goes over all that it must.
    fn first_free_turn(&mut self, piece: &Piece, after: Ordering) -> u32 {
        let (look, whole) = &self.footprints[piece.mark as usize];
        let (footprint, level) = (
            whole.part(piece.shares),
            self.marks[piece.mark as usize].level,
        );
        let mark = &self.marks[piece.mark as usize];
        self.covered.clear();
        let (side, scale) = (self.side, self.side.recip());
        // The cells whose centres lie between two coordinates.
        let between = |ends: [f64; 2], count: usize| {
            let [first, past] = ends.map(|it| (it * scale + 0.5) as u32);
            first..past.min(count as u32)
        };
        let mut turn = 0;
        for row in between(footprint.bounds().map(|it| it.y), self.size[1]) {
            let y = (f64::from(row) + 0.5) * side;
            for column in between(footprint.columns(y, y), self.size[0]) {
                if footprint.holds(DVec2::new((f64::from(column) + 0.5) * side, y)) {
                    let index = row * self.size[0] as u32 + column;
                    turn = turn.max(match self.cells[index as usize] {
                        cell if cell.level != level => 0,
                        cell if cell.look == *look && *look == POINTS => cell.top,
                        cell if cell.look == *look => cell.clear,
                        // The other side of the crossing puts these two in order.
                        cell if cell.mark.cmp(&piece.mark) == after
                            && mark.meets(&self.marks[cell.mark as usize], self.viewport) =>
                        {
                            continue;
                        }
                        cell => cell.top + 1,
                    });
                    self.covered.push(index);
                }
            }
        }
        turn
    }

    /// Paints the piece that was last asked about.
    fn paint(&mut self, piece: &Piece) {
        let (look, level) = (
            self.footprints[piece.mark as usize].0,
            self.marks[piece.mark as usize].level,
        );
        for &index in &self.covered {
            let cell = &mut self.cells[index as usize];
            let (top, clear) = match *cell {
                cell if cell.level != level => (piece.turn, 0),
                cell if cell.look != look => (cell.top.max(piece.turn), cell.top + 1),
                cell => (cell.top.max(piece.turn), cell.clear),
            };
            *cell = Cell {
                mark: piece.mark,
                level,
                look,
                top,
                clear,
            };
        }
    }
}
