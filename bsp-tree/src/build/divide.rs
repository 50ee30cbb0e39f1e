//! The builder's main loop: divides a set of pieces by planes until each is alone.

use bsp_geom::internals::{Blade, Mark, MarkSplit, Slab};
use bsp_geom::{Kind, Plane, View};

use super::budget::{Budget, Tally};
use super::by_material;
use super::choose::{self, Chooser};
use super::options::BuildOptions;
use super::partition::{Choice, Margins, Partition, Verdict};
use super::random::Random;
use super::sheet::SheetTest;
use super::sink::Sink;
use super::soup::{PieceId, Pieces};
use crate::Error;
use crate::layout::NO_PLANE;

/// Sets of segments and points up to this size are not worth scoring planes for.
const FEW_MARKS: usize = 8;
/// After this many planes in a row that leave a set as large as it was, the next must take a face
/// out of it. So every build ends.
const MOST_STALLS: u8 = 24;

/// A part of a node that is yet to be written. Its pieces are the last `len` on the stack.
#[derive(Clone, Copy, Debug)]
struct PendingPart {
    len: usize,
    /// Whether the pieces are a node's own, to be written as they are.
    is_own: bool,
    /// How many parts end with this one: itself, the empty ones after it, and those that its node ends.
    ends: u32,
    /// How many pieces the soup held when it was made. Any since then are written or handed on.
    held: usize,
    /// How many slabs it is in.
    nesting: u8,
    /// How many planes in a row have left it no smaller.
    stalls: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Divider<P> {
    pub(super) soup: P,
    pub(super) chooser: Chooser,
    pub(super) partition: Partition,
    orders_coplanar_segments: bool,
    only_view: Option<View>,
    sheets: SheetTest,
    /// The pieces of all pending parts. Each part's are sorted by kind, then by input order.
    stack: Vec<PieceId>,
    pending: Vec<PendingPart>,
    marks: Vec<Mark>,
    tally: Tally,
}

impl<P: Pieces> Divider<P> {
    pub(super) fn new(options: &BuildOptions, margins: Margins, soup: P) -> Self {
        let mut partition = Partition::default();
        partition.margins = margins;
        Self {
            soup,
            chooser: Chooser::new(options),
            partition,
            orders_coplanar_segments: options.is_2d,
            only_view: options.only_view,
            sheets: SheetTest::default(),
            stack: Vec::new(),
            pending: Vec::new(),
            marks: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Writes the tree of some pieces of the soup, which come sorted by kind and then as they tie.
    /// They are inside `nesting` slabs.
    pub(super) fn run(
        &mut self,
        pieces: impl IntoIterator<Item = PieceId>,
        nesting: u8,
        budget: &Budget<'_>,
        sink: &mut impl Sink,
    ) -> Result<(), Error> {
        self.stack.clear();
        self.stack.extend(pieces);
        self.pending.clear();
        self.pending.push(PendingPart {
            len: self.stack.len(),
            is_own: false,
            ends: 0,
            nesting,
            stalls: 0,
            held: self.soup.soup().len(),
        });
        while let Some(part) = self.pending.pop() {
            if self.tally.is_due() {
                budget.report(&mut self.tally)?;
            }
            self.soup.soup().truncate(part.held);
            let start = self.stack.len() - part.len;
            let pieces = &self.stack[start..];
            if part.is_own || part.len <= 1 {
                sink.fragments(&self.soup, pieces);
                self.tally.finished += part.len;
            } else if part.nesting > 0 && self.may_stay_uncut(pieces)
                || (self.only_view).is_some_and(|view| self.sheets.holds(&self.soup, pieces, &view))
            {
                sink.unordered(&self.soup, pieces);
                self.tally.finished += part.len;
            } else if !sink.defer(&self.soup, pieces, part.nesting) {
                self.divide(part, sink);
                continue;
            }
            self.stack.truncate(start);
            (0..part.ends).for_each(|_| sink.end_part());
        }
        self.report(budget)
    }

    /// Tells the budget what has been done since the last time.
    pub(super) fn report(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        budget.report(&mut self.tally)
    }

    /// Whether these are all segments, which need no order among themselves if they are in one plane.
    pub(super) fn may_stay_uncut(&self, pieces: &[PieceId]) -> bool {
        let is_segment = |end: usize| self.soup.piece(pieces[end]).kind() == Kind::Segment;
        is_segment(0) && is_segment(pieces.len() - 1) && !self.orders_coplanar_segments
    }

    fn divide(&mut self, part: PendingPart, sink: &mut impl Sink) {
        let start = self.stack.len() - part.len;
        let (soup, pieces) = (&self.soup, &self.stack[start..]);
        let polygons = count_polygons(soup, pieces);
        if polygons == 0
            && self.may_stay_uncut(pieces)
            && let Some(plane) = choose::common_plane(soup, pieces)
            && let Verdict {
                blade,
                parted: None,
            } = self.partition.classify(soup, pieces, Choice::free(plane))
            && 2 * self.partition.held(pieces).count() > pieces.len()
        {
            return self.open_classified(part, &blade, sink);
        }

        let is_worth_scoring = polygons > 0 || pieces.len() > FEW_MARKS;
        let choice = is_worth_scoring
            .then(|| self.chooser.choose(&mut self.soup, pieces, polygons))
            .flatten();
        let soup = &self.soup;
        let verdict = choice.map(|choice| self.partition.classify(soup, pieces, choice));
        let is_face = choice.is_some_and(|choice| choice.face.is_some());
        let blade = match verdict {
            Some(Verdict {
                blade,
                parted: None,
            }) if is_face
                || self.partition.makes_progress(soup, pieces)
                    && !self.partition.strands_marks(soup, pieces, &blade.plane) =>
            {
                blade
            }
            _ if polygons > 0 => {
                let parted = verdict
                    .and_then(|verdict| verdict.parted)
                    .into_iter()
                    .flatten();
                let size = |id: PieceId| soup.piece(id).bounds().diagonal();
                let face = (parted.filter(|&id| soup.piece(id).is_polygon()))
                    .max_by(|&a, &b| size(a).total_cmp(&size(b)))
                    .unwrap_or_else(|| pieces[Random::for_node(soup, pieces).below(polygons)]);
                (self.partition).classify_around(soup, pieces, face, part.stalls < MOST_STALLS)
            }
            _ => return self.divide_marks(part, sink),
        };
        self.open_classified(part, &blade, sink);
    }

    fn divide_marks(&mut self, part: PendingPart, sink: &mut impl Sink) {
        let (soup, pieces) = (&self.soup, &self.stack[self.stack.len() - part.len..]);
        self.marks.clear();
        (self.marks).extend(pieces.iter().map(|&id| soup.piece(id).mark()));
        let turn = Random::for_node(soup, pieces).below(pieces.len());
        let (plane, behind) = match Mark::split(&self.marks, turn) {
            MarkSplit::Plane(plane) => {
                let blade = (self.partition.classify(soup, pieces, Choice::free(plane))).blade;
                if self.partition.makes_progress(soup, pieces) {
                    return self.open_classified(part, &blade, sink);
                }
                // Those that were off it lie on those that are on it.
                (blade.plane, 0)
            }
            MarkSplit::Stack(plane) => (plane, 0),
            MarkSplit::Knot => (NO_PLANE, self.marks.partition_point(|mark| !mark.is_point)),
        };
        self.open_in_order(part, plane, [behind, part.len - behind, 0], sink);
    }

    /// Opens a node that divides nothing. Its back, own and marks take so many pieces each, in turn.
    fn open_in_order(
        &mut self,
        part: PendingPart,
        plane: Plane,
        lens: [usize; 3],
        sink: &mut impl Sink,
    ) {
        let (start, [back, own, marks]) = (self.stack.len() - part.len, lens);
        self.stack[start..].rotate_left(back);
        self.stack[start..][..own + marks].rotate_left(own);
        self.open(part, Slab::thin(plane), [back, own, marks, 0], sink);
    }

    /// Opens a node for the plane that the part has just been classified by.
    #[inline]
    fn open_classified(&mut self, part: PendingPart, blade: &Blade, sink: &mut impl Sink) {
        let mut stack = std::mem::take(&mut self.stack);
        let start = stack.len() - part.len;
        let slab = self.partition.slab(&self.soup, &stack[start..], blade);
        let lists = self.distribute(&stack[start..], (blade, &slab), part.nesting);
        stack.truncate(start);
        for list in lists.iter().rev().filter(|list| !list.is_empty()) {
            stack.extend_from_slice(list);
        }
        let lens = lists.map(<[_]>::len);
        self.stack = stack;
        self.open(part, slab, lens, sink);
    }

    /// Cuts some pieces that have just been classified, and gives a node's back, own, marks and front.
    #[inline]
    pub(super) fn distribute(
        &mut self,
        pieces: &[PieceId],
        (blade, slab): (&Blade, &Slab),
        nesting: u8,
    ) -> [&[PieceId]; 4] {
        self.tally.classified += pieces.len();
        self.tally.cuts += self.partition.distribute(&mut self.soup, pieces, blade);
        if slab.depth > 0.0 && nesting < Slab::MOST_NESTED {
            self.tally.cuts += self.partition.fill_slab(&mut self.soup, slab);
        }
        let Partition {
            back, on, front, ..
        } = &mut self.partition;
        let polygons = count_polygons(&self.soup, on);
        let (own, marks) = on.split_at_mut(polygons);
        by_material::group_by_material(&self.soup, blade, own);
        [back, own, marks, front]
    }

    /// Opens a node whose parts are on the stack, with the back on top.
    #[inline]
    fn open(&mut self, whole: PendingPart, slab: Slab, lens: [usize; 4], sink: &mut impl Sink) {
        sink.open(slab);
        let (held, mut ends) = (self.soup.soup().len(), whole.ends);
        for (index, len) in lens.into_iter().enumerate().rev() {
            ends += 1;
            if len > 0 {
                self.pending.push(PendingPart {
                    len,
                    is_own: index == 1,
                    nesting: whole.nesting.saturating_add(u8::from(index == 2)),
                    stalls: u8::from(len >= whole.len) * whole.stalls.saturating_add(1),
                    held,
                    ends: std::mem::take(&mut ends),
                });
            }
        }
        (0..ends).for_each(|_| sink.end_part());
    }
}

fn count_polygons(soup: &impl Pieces, pieces: &[PieceId]) -> usize {
    match pieces.last() {
        Some(&last) if !soup.piece(last).is_polygon() => {
            pieces.partition_point(|&id| soup.piece(id).is_polygon())
        }
        _ => pieces.len(),
    }
}
