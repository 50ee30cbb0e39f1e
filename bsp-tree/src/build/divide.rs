//! The builder's main loop: divides a set of pieces by planes until each is alone.

use bsp_geom::{Aabb, Kind, Mark, MarkSplit, Plane, Slab};

use super::budget::Tally;
use super::choose::{Chooser, Random};
use super::partition::{Choice, Partition};
use super::soup::{PieceId, Pieces};
use super::{Context, batch};
use crate::layout::NO_PLANE;
use crate::{Branch, Error, Fork};

/// Sets of segments and points up to this size are not worth scoring planes for.
const FEW_MARKS: usize = 8;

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
}

pub(super) struct Divider<'a, P> {
    context: &'a Context<'a>,
    pub(super) soup: P,
    chooser: Chooser,
    partition: Partition<'a>,
    /// The pieces of all pending parts. Each part's are sorted by kind, then by input order.
    stack: Vec<PieceId>,
    pending: Vec<Part>,
    marks: Vec<Mark>,
    tally: Tally,
}

impl<'a, P: Pieces> Divider<'a, P> {
    pub(super) fn new(context: &'a Context<'a>, soup: P) -> Self {
        Self {
            context,
            soup,
            chooser: Chooser::new(context.strategy, context.simd),
            partition: Partition::new(context.mesh),
            stack: Vec::new(),
            pending: Vec::new(),
            marks: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Writes the tree of some pieces of the soup, added to a branch of the earlier tree.
    pub(super) fn run(
        &mut self,
        pieces: Vec<PieceId>,
        earlier: Option<Branch>,
        sink: &mut impl Sink,
    ) -> Result<(), Error> {
        self.pending.clear();
        self.pending.push(Part {
            len: pieces.len(),
            earlier,
            is_own: false,
            ends: 0,
            nesting: 0,
            held: self.soup.soup().len(),
        });
        self.stack = pieces;
        while let Some(part) = self.pending.pop() {
            if self.tally.is_due() {
                self.context.budget.report(&mut self.tally)?;
                if self.context.budget.is_rehearsal {
                    self.soup.soup().cuts.clear();
                }
            }
            self.soup.soup().truncate(part.held);
            let start = self.stack.len() - part.len;
            let earlier = part.earlier.filter(|branch| !branch.is_empty());
            match earlier {
                Some(branch) if part.len == 0 => sink.keep(branch),
                Some(branch) => {
                    self.join(part, branch, sink);
                    continue;
                }
                None if part.is_own || part.len <= 1 => {
                    sink.fragments(&self.soup, &self.stack[start..]);
                    self.tally.finished += part.len;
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
        self.context.budget.report(&mut self.tally)
    }

    fn divide(&mut self, part: Part, sink: &mut impl Sink) {
        let start = self.stack.len() - part.len;
        let (soup, pieces) = (&self.soup, &self.stack[start..]);
        let polygons = count_polygons(soup, pieces);

        let is_worth_scoring = polygons > 0 || pieces.len() > FEW_MARKS;
        let choice = is_worth_scoring
            .then(|| self.chooser.choose(soup, pieces, polygons))
            .flatten();
        let plane = choice.map(|choice| self.partition.classify(soup, pieces, choice));
        let is_useful = |plane: &Plane| {
            self.partition.makes_progress(soup, pieces)
                && !(polygons < pieces.len() && self.partition.strands_marks(soup, pieces, plane))
        };
        let plane = match plane.filter(is_useful) {
            Some(plane) => plane,
            None if polygons > 0 => {
                let face = pieces[Random::for_node(soup, pieces).below(polygons)];
                self.partition
                    .classify(soup, pieces, Choice::face(soup, face))
            }
            None => {
                self.marks.clear();
                self.marks
                    .extend(pieces.iter().map(|&id| soup.piece(id).mark()));
                match Mark::split(
                    &self.marks,
                    Random::for_node(soup, pieces).below(pieces.len()),
                ) {
                    MarkSplit::Plane(plane) => {
                        self.partition.classify(soup, pieces, Choice::free(plane))
                    }
                    MarkSplit::Stack(plane) => {
                        return self.open_leaf(part, plane, 0, sink);
                    }
                    MarkSplit::Knot => {
                        let segments =
                            pieces.partition_point(|&id| soup.piece(id).kind() == Kind::Segment);
                        return self.open_leaf(part, NO_PLANE, segments, sink);
                    }
                }
            }
        };
        let slab = self.partition.slab(soup, pieces, plane);
        self.open(part, slab, None, sink);
    }

    /// Opens a node for marks that no plane divides. The first `behind` are drawn before the rest.
    fn open_leaf(&mut self, part: Part, plane: Plane, behind: usize, sink: &mut impl Sink) {
        let start = self.stack.len() - part.len;
        self.stack[start..].rotate_left(behind);
        self.push_parts(part, [behind, part.len - behind, 0, 0], None);
        sink.open(Slab::thin(plane));
    }

    /// Opens a node for the plane that the part has just been classified by.
    fn open(&mut self, part: Part, slab: Slab, earlier: Option<Fork>, sink: &mut impl Sink) {
        let start = self.stack.len() - part.len;
        self.tally.classified += part.len;
        self.tally.cuts +=
            self.partition
                .distribute(&mut self.soup, &self.stack[start..], &slab.plane);
        if slab.depth > 0.0 && part.nesting < Slab::MOST_NESTED {
            self.tally.cuts += self.partition.fill_slab(&mut self.soup, &slab);
        }
        self.stack.truncate(start);
        let Partition {
            back, on, front, ..
        } = &mut self.partition;
        let polygons = count_polygons(&self.soup, on);
        let (own, marks) = on.split_at_mut(polygons);
        batch::group_by_material(&self.soup, self.context.mesh, &slab.plane, own);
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
            held,
            ends: if index == 3 { whole.ends + 1 } else { 1 },
        }));
    }

    /// Adds new pieces to a branch of the earlier tree.
    fn join(&mut self, part: Part, branch: Branch, sink: &mut impl Sink) {
        let tree = self.context.earlier;
        let start = self.stack.len() - part.len;
        let fork = tree.fork(branch).filter(|fork| {
            tree.fragments(fork.own)
                .take(1)
                .all(|own| own.kind() == Kind::Polygon)
        });
        if let Some(
            fork @ Fork {
                plane: Some(plane), ..
            },
        ) = fork
        {
            let resident =
                tree.fragments(fork.own)
                    .fold((Aabb::EMPTY, 0.0_f64), |(bounds, margin), own| {
                        let tolerance = own.source().tolerance();
                        let around = Aabb::around(own.positions()).grown(tolerance.per_axis());
                        (
                            bounds.union(&around),
                            margin.max(tolerance.along(plane.normal)),
                        )
                    });
            self.partition
                .classify_at(&self.soup, &self.stack[start..], plane, resident);
            let mut slab = self.partition.slab(&self.soup, &self.stack[start..], plane);
            let mut beside = tree.fragments(fork.back).chain(tree.fragments(fork.front));
            if slab.depth <= fork.depth || !beside.any(|old| self.partition.is_claimed(&slab, old))
            {
                slab.depth = slab.depth.max(fork.depth);
                return self.open(part, slab, Some(fork), sink);
            }
        }
        // A leaf, a node's own polygons, or a slab that has grown: take the fragments back as pieces.
        for fragment in tree.fragments(branch) {
            let ring = fragment.ring().map(|mut vertex| {
                vertex.index = self.context.earlier_cuts.apply(vertex.index);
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
