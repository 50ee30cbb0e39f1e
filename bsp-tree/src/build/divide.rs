//! The builder's main loop: divides a set of pieces by planes until each is alone.

use bsp_geom::internals::Blade;
use bsp_geom::{Kind, Mark, MarkSplit, Plane, Slab};

use super::batch;
use super::budget::{Budget, Tally};
use super::choose::{self, Chooser, Random};
use super::options::BuildOptions;
use super::partition::{Choice, Margins, Partition, Verdict};
use super::soup::{PieceId, Pieces};
use crate::layout::{NO_PLANE, Renumbering};
use crate::{Branch, Error, Fork, Tree};

/// Sets of segments and points up to this size are not worth scoring planes for.
const FEW_MARKS: usize = 8;
/// Segments in one plane need no order, but are grouped by this many so that each group has a box.
const SEGMENTS_IN_A_LEAF: usize = 16;
/// After this many planes in a row that leave a set as large as it was, the next must take a face
/// out of it. So every build ends.
const MOST_STALLS: u8 = 24;

/// The tree that is being added to.
#[derive(Clone, Copy)]
pub(super) struct Earlier<'a> {
    pub(super) tree: &'a Tree,
    /// Moves its cut vertices behind the new input.
    pub(super) cuts: Renumbering,
}

/// Where a [`Divider`] sends the tree, in the order that [`Writer`](crate::layout::Writer) takes it.
pub(super) trait Sink {
    fn open(&mut self, slab: Slab);
    fn end_part(&mut self);
    fn fragments(&mut self, soup: &impl Pieces, pieces: &[PieceId]);
    /// Takes a part of the earlier tree, as it is.
    fn keep(&mut self, _branch: Branch) {
        unreachable!("only the top of a tree meets the earlier one");
    }
    /// Offers a set of pieces to be divided later. Tells whether it was taken.
    fn defer(&mut self, _soup: &impl Pieces, _pieces: &[PieceId]) -> bool {
        false
    }
}

/// A part of a node that is yet to be written. Its pieces are the last `len` on the stack.
#[derive(Clone, Copy, Debug)]
struct Part {
    len: usize,
    /// What the earlier tree has here.
    earlier: Option<Branch>,
    /// Whether the pieces are a node's own, to be written as they are.
    is_own: bool,
    /// How many parts end with this one. A node's front also ends the part that the node is in.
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
    /// The pieces of all pending parts. Each part's are sorted by kind, then by input order.
    stack: Vec<PieceId>,
    pending: Vec<Part>,
    marks: Vec<Mark>,
    tally: Tally,
}

impl<P: Pieces> Divider<P> {
    pub(super) fn new(options: &BuildOptions, margins: Margins, soup: P) -> Self {
        let mut partition = Partition::default();
        partition.margins = margins;
        Self {
            soup,
            chooser: Chooser::new(options.strategy, options.simd()),
            partition,
            orders_coplanar_segments: options.is_2d,
            stack: Vec::new(),
            pending: Vec::new(),
            marks: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Writes the tree of some pieces of the soup, which come sorted by kind and then as they tie.
    pub(super) fn run(
        &mut self,
        pieces: impl IntoIterator<Item = PieceId>,
        earlier: Option<Earlier<'_>>,
        budget: &Budget<'_>,
        sink: &mut impl Sink,
    ) -> Result<(), Error> {
        self.stack.clear();
        self.stack.extend(pieces);
        self.pending.clear();
        self.pending.push(Part {
            len: self.stack.len(),
            earlier: earlier.map(|earlier| earlier.tree.root()),
            is_own: false,
            ends: 0,
            nesting: 0,
            stalls: 0,
            held: self.soup.soup().len(),
        });
        while let Some(part) = self.pending.pop() {
            if self.tally.is_due() {
                budget.report(&mut self.tally)?;
            }
            self.soup.soup().truncate(part.held);
            let start = self.stack.len() - part.len;
            match part
                .earlier
                .filter(|branch| !branch.is_empty())
                .zip(earlier)
            {
                Some((branch, _)) if part.len == 0 => sink.keep(branch),
                Some((branch, earlier)) => {
                    self.join(part, branch, earlier, sink);
                    continue;
                }
                None if part.is_own || part.len <= 1 => {
                    sink.fragments(&self.soup, &self.stack[start..]);
                    self.tally.finished += part.len;
                }
                None if part.nesting > 0 && self.may_stay_uncut(&self.stack[start..]) => {
                    self.group_segments(part, sink);
                    continue;
                }
                None if sink.defer(&self.soup, &self.stack[start..]) => {}
                None => {
                    self.divide(part, sink);
                    continue;
                }
            }
            self.stack.truncate(start);
            (0..part.ends).for_each(|_| sink.end_part());
        }
        budget.report(&mut self.tally)
    }

    /// Whether these are all segments, which need no order among themselves if they are in one plane.
    fn may_stay_uncut(&self, pieces: &[PieceId]) -> bool {
        let is_segment = |end: usize| self.soup.piece(pieces[end]).kind() == Kind::Segment;
        is_segment(0) && is_segment(pieces.len() - 1) && !self.orders_coplanar_segments
    }

    fn divide(&mut self, part: Part, sink: &mut impl Sink) {
        let start = self.stack.len() - part.len;
        let (soup, pieces) = (&self.soup, &self.stack[start..]);
        if self.may_stay_uncut(pieces)
            && let Some(plane) = choose::common_plane(soup, pieces)
            && let Verdict {
                blade,
                parted: None,
            } = self.partition.classify(soup, pieces, Choice::free(plane))
            && 2 * self.partition.held(pieces).count() > pieces.len()
        {
            return self.open_classified(part, &blade, sink);
        }

        let polygons = count_polygons(soup, pieces);
        let is_worth_scoring = polygons > 0 || pieces.len() > FEW_MARKS;
        let choice = is_worth_scoring
            .then(|| self.chooser.choose(soup, pieces, polygons))
            .flatten();
        let verdict = choice.map(|choice| self.partition.classify(soup, pieces, choice));
        let blade = match verdict {
            Some(Verdict {
                blade,
                parted: None,
            }) if self.partition.makes_progress(soup, pieces)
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

    fn divide_marks(&mut self, part: Part, sink: &mut impl Sink) {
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

    /// Halves some segments that lie in one plane, and keeps them in input order.
    fn group_segments(&mut self, part: Part, sink: &mut impl Sink) {
        let lens = match part.len {
            ..=SEGMENTS_IN_A_LEAF => [0, part.len, 0],
            len => [len / 2, 0, len - len / 2],
        };
        self.open_in_order(part, NO_PLANE, lens, sink);
    }

    /// Opens a node that divides nothing. Its back, own and marks take so many pieces each, in turn.
    fn open_in_order(&mut self, part: Part, plane: Plane, lens: [usize; 3], sink: &mut impl Sink) {
        let (start, [back, own, marks]) = (self.stack.len() - part.len, lens);
        self.stack[start..].rotate_left(back);
        self.stack[start..][..own + marks].rotate_left(own);
        self.push_parts(part, [back, own, marks, 0], None);
        sink.open(Slab::thin(plane));
    }

    /// Opens a node for the plane that the part has just been classified by.
    fn open_classified(&mut self, part: Part, blade: &Blade, sink: &mut impl Sink) {
        let pieces = &self.stack[self.stack.len() - part.len..];
        let slab = self.partition.slab(&self.soup, pieces, blade);
        self.open(part, blade, slab, None, sink);
    }

    fn open(
        &mut self,
        part: Part,
        blade: &Blade,
        slab: Slab,
        earlier: Option<Fork>,
        sink: &mut impl Sink,
    ) {
        let start = self.stack.len() - part.len;
        self.tally.classified += part.len;
        self.tally.cuts += (self.partition).distribute(&mut self.soup, &self.stack[start..], blade);
        if slab.depth > 0.0 && part.nesting < Slab::MOST_NESTED {
            self.tally.cuts += self.partition.fill_slab(&mut self.soup, &slab);
        }
        self.stack.truncate(start);
        let Partition {
            back, on, front, ..
        } = &mut self.partition;
        let polygons = count_polygons(&self.soup, on);
        let (own, marks) = on.split_at_mut(polygons);
        batch::group_by_material(&self.soup, &slab.plane, own);
        let lists = [&back[..], own, marks, front];
        lists
            .iter()
            .rev()
            .for_each(|list| self.stack.extend_from_slice(list));
        let lens = lists.map(<[_]>::len);
        self.push_parts(part, lens, earlier);
        sink.open(slab);
    }

    fn push_parts(&mut self, whole: Part, lens: [usize; 4], earlier: Option<Fork>) {
        let held = self.soup.soup().len();
        self.pending.extend([3, 2, 1, 0].map(|index| Part {
            len: lens[index],
            earlier: earlier.map(|fork| fork.parts()[index]),
            is_own: index == 1,
            nesting: whole.nesting.saturating_add(u8::from(index == 2)),
            stalls: u8::from(lens[index] >= whole.len) * whole.stalls.saturating_add(1),
            held,
            ends: if index == 3 { whole.ends + 1 } else { 1 },
        }));
    }

    /// Adds new pieces to a branch of the earlier tree.
    fn join(&mut self, part: Part, branch: Branch, earlier: Earlier<'_>, sink: &mut impl Sink) {
        let (tree, start) = (earlier.tree, self.stack.len() - part.len);
        let holds_polygons_only =
            |fork: &Fork| (tree.fragments(fork.own).take(1)).all(|own| own.kind() == Kind::Polygon);
        if let Some(fork) = tree.fork(branch).filter(holds_polygons_only)
            && let Some(plane) = fork.plane
            && let (blade, Some(slab)) =
                (self.partition).classify_at(&self.soup, &self.stack[start..], (tree, fork, plane))
        {
            return self.open(part, &blade, slab, Some(fork), sink);
        }
        // A leaf, or a plane that cannot stay: take the fragments back as pieces.
        for fragment in tree.fragments(branch) {
            let ring = fragment.ring().map(|mut vertex| {
                vertex.index = earlier.cuts.apply(vertex.index);
                vertex
            });
            let source = self.soup.piece(PieceId::whole(fragment.source().id()));
            let heritage = source.heritage();
            self.stack.push(self.soup.soup().add(heritage, ring));
        }
        self.stack[start..].sort_by_key(|&id| self.soup.piece(id).rank());
        self.pending.push(Part {
            len: part.len + branch.len(),
            earlier: None,
            held: self.soup.soup().len(),
            ..part
        });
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
