//! The builder's main loop: divides a set of pieces by planes until each is alone.
//!
//! [`advance`](TreeBuilder::advance) takes the top set off a stack, and either writes it as a leaf or makes
//! a node of it: `find_plane` classifies its pieces, `divide` cuts them and puts the node's parts on the
//! stack, and `open` starts the node. The back is on top, so the tree is written in stored order.
//!
//! Every set is sorted by kind, polygons first, and within a kind by what belongs underneath. Dividing
//! keeps that order, so things that coincide reach their node in the order that they are to be drawn in.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{ConvexShape, Margins, Mark, MarkSplit, Slab, SplitPlane};
use bsp_geom::{Kind, View};

use super::choose::{self, PlaneChooser};
use super::classify::{Candidate, Classifier};
use super::options::BuildOptions;
use super::pieces::{PieceId, PieceStore};
use super::progress::{BuildProgress, Unreported};
use super::random::Random;
use super::sheet::SheetTest;
use super::{by_material, unordered};
use crate::Error;
use crate::storage::layout::Layout;
use crate::storage::parts::{NodeKind, Part, Parts, Sides};
use crate::storage::writer::{LayoutWriter, TreeSink};

/// Sets of segments and points up to this size are not worth scoring planes for.
const FEW_MARKS: usize = 8;
/// After this many planes in a row that leave a set as large as it was, the next must take a face
/// out of it. So every build ends.
const MOST_STALLS: u8 = 24;
/// Progress is reported each time that this many pieces have been classified.
const REPORTED_EVERY: usize = 1 << 16;

/// A part of a node that is yet to be written. Its pieces are the last `len` on the stack.
#[derive(Clone, Copy, Debug, Default)]
struct PendingPart {
    len: usize,
    /// Whether the pieces are a node's own, to be written as they are.
    is_own: bool,
    /// How often to call `end_part` after it: for itself, for the empty parts that follow it, and, if it is
    /// the last of its node, for all that end with that node.
    ends: u32,
    /// How many pieces the store had copies of when it was made. Later ones are no longer needed.
    copies: usize,
    /// How many slabs it is in.
    nesting: u8,
    /// How many planes in a row have left it no smaller.
    stalls: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct TreeBuilder<P> {
    pub(crate) store: P,
    pub(crate) chooser: PlaneChooser,
    pub(crate) classifier: Classifier,
    orders_coplanar_segments: bool,
    only_view: Option<View>,
    sheet_test: SheetTest,
    /// The pieces of all pending parts.
    stack: Vec<PieceId>,
    pending: Vec<PendingPart>,
    marks: Vec<Mark>,
    pub(crate) unreported: Unreported,
}

impl<P: PieceStore> TreeBuilder<P> {
    pub(crate) fn new(options: &BuildOptions, margins: Margins, store: P) -> Self {
        let mut classifier = Classifier::default();
        classifier.margins = margins;
        Self {
            store,
            chooser: PlaneChooser::new(options),
            classifier,
            orders_coplanar_segments: options.is_2d,
            only_view: options.only_view,
            sheet_test: SheetTest::default(),
            stack: Vec::new(),
            pending: Vec::new(),
            marks: Vec::new(),
            unreported: Unreported::default(),
        }
    }

    /// The tree of some pieces of the store, which are inside `nesting` slabs, in arrays of its own.
    pub(super) fn subtree(
        &mut self,
        pieces: Vec<PieceId>,
        nesting: u8,
        origin: DVec3,
        progress: &BuildProgress<'_>,
    ) -> Result<Layout, Error> {
        let (mut writer, len) = (LayoutWriter::new(origin), pieces.len());
        writer.reserve(len * 3 / 2, len * 2, len * 9);
        self.run_or_defer(pieces, nesting, progress, &mut writer, |_, _, _, _| false)?;
        Ok(writer.finish())
    }

    /// Writes the tree of some pieces of the store, which are inside `nesting` slabs. Before a set is
    /// divided, `defer` is offered it and its nesting, and returns true if it has filled that part itself.
    pub(crate) fn run_or_defer<S: TreeSink>(
        &mut self,
        pieces: impl IntoIterator<Item = PieceId>,
        nesting: u8,
        progress: &BuildProgress<'_>,
        sink: &mut S,
        mut defer: impl FnMut(&P, &[PieceId], u8, &mut S) -> bool,
    ) -> Result<(), Error> {
        self.start(pieces, nesting);
        while !self.advance(usize::MAX, sink, &mut defer) {
            progress.report(&mut self.unreported)?;
        }
        progress.report(&mut self.unreported)
    }

    pub(crate) fn start(&mut self, pieces: impl IntoIterator<Item = PieceId>, nesting: u8) {
        self.stack.clear();
        self.stack.extend(pieces);
        self.pending.clear();
        self.pending.push(PendingPart {
            len: self.stack.len(),
            copies: self.store.copies().len(),
            nesting,
            ..PendingPart::default()
        });
    }

    /// Goes on until it has classified `work` pieces or a report is due, and tells whether the tree is complete.
    pub(crate) fn advance<S: TreeSink>(
        &mut self,
        work: usize,
        sink: &mut S,
        mut defer: impl FnMut(&P, &[PieceId], u8, &mut S) -> bool,
    ) -> bool {
        while self.unreported.classified < work.min(REPORTED_EVERY)
            && let Some(part) = self.pending.pop()
        {
            self.store.copies_mut().truncate(part.copies);
            let start = self.stack.len() - part.len;
            let (store, pieces) = (&self.store, &self.stack[start..]);
            if part.is_own || part.len <= 1 {
                store.write(pieces, sink);
                self.unreported.finished += part.len;
            } else if part.nesting > 0 && self.need_no_order_if_coplanar(pieces)
                || (self.only_view).is_some_and(|it| self.sheet_test.holds_for(store, pieces, &it))
            {
                unordered::write(store, pieces, sink);
                self.unreported.finished += part.len;
            } else if !defer(store, pieces, part.nesting, sink) {
                let (kind, sizes) = match self.find_plane(part) {
                    Some(split) => self.divide(part, &split),
                    None => self.divide_marks(part),
                };
                self.open(part, kind, sizes, sink);
                continue;
            }
            self.stack.truncate(start);
            (0..part.ends).for_each(|_| sink.end_part());
        }
        self.pending.is_empty()
    }

    /// Whether these are all segments. Only an eye in their plane could tell their order.
    pub(super) fn need_no_order_if_coplanar(&self, pieces: &[PieceId]) -> bool {
        let is_segment = |end: usize| self.store.piece(pieces[end]).kind() == Kind::Segment;
        is_segment(0) && is_segment(pieces.len() - 1) && !self.orders_coplanar_segments
    }

    /// Finds a plane for a part, and leaves its pieces classified by it. It fails only if all are marks.
    fn find_plane(&mut self, part: PendingPart) -> Option<SplitPlane> {
        let pieces = &self.stack[self.stack.len() - part.len..];
        let polygons = self.store.count_polygons(pieces);

        // A plane that holds most of some segments saves cutting those against each other.
        if polygons == 0
            && self.need_no_order_if_coplanar(pieces)
            && let Some(plane) = choose::common_plane(&self.store, pieces)
            && let Ok(split) =
                (self.classifier).classify(&self.store, pieces, Candidate::free(plane))
            && 2 * self.classifier.on_plane(pieces).count() > pieces.len()
        {
            return Some(split);
        }

        // The usual way: the plane that scores best, unless it parts a tie or gains nothing.
        let mut parted_pair = None;
        if (polygons > 0 || pieces.len() > FEW_MARKS)
            && let Some(candidate) = self.chooser.choose(&mut self.store, pieces, polygons)
        {
            let (store, classifier) = (&self.store, &mut self.classifier);
            match classifier.classify(store, pieces, candidate) {
                Ok(split)
                    if candidate.face.is_some()
                        || classifier.accepts(store, pieces, &split.plane) =>
                {
                    return Some(split);
                }
                Ok(_) => {}
                Err(parted) => parted_pair = Some(parted.pair),
            }
        }
        if polygons == 0 {
            return None;
        }

        // A face's own plane always takes that face out of the set.
        let store = &self.store;
        let size = |id: PieceId| store.piece(id).bounds().diagonal();
        let face = (parted_pair.into_iter().flatten())
            .filter(|&id| store.piece(id).is_polygon())
            .max_by(|&a, &b| size(a).total_cmp(&size(b)))
            .unwrap_or_else(|| pieces[Random::for_node(store, pieces).below(polygons)]);
        Some((self.classifier).classify_around(store, pieces, face, part.stalls < MOST_STALLS))
    }

    /// As [`divide`](Self::divide), for marks that scoring has found no plane for.
    fn divide_marks(&mut self, part: PendingPart) -> (NodeKind, Parts<usize>) {
        let start = self.stack.len() - part.len;
        let (store, pieces) = (&self.store, &self.stack[start..]);
        self.marks.clear();
        (self.marks).extend(pieces.iter().map(|&id| Mark::of(store.piece(id))));
        let first = Random::for_node(store, pieces).below(pieces.len());
        let mut sizes = Parts::default();
        let kind = match Mark::split(&self.marks, first) {
            MarkSplit::Plane(plane) => {
                let split =
                    (self.classifier).classify_anyway(store, pieces, Candidate::free(plane));
                if self.classifier.makes_progress(store, pieces) {
                    return self.divide(part, &split);
                }
                // Those that were off it lie on those that are on it, and have joined them.
                NodeKind::Split(Slab::thin(split.plane))
            }
            MarkSplit::Coincident(plane) => NodeKind::Split(Slab::thin(plane)),
            MarkSplit::Junction => {
                // The segments become the back, which is on top of the stack, and the points the own part.
                sizes.back = self.marks.partition_point(|mark| !mark.is_point);
                self.stack[start..].rotate_left(sizes.back);
                NodeKind::Fixed
            }
        };
        sizes.own = part.len - sizes.back;
        (kind, sizes)
    }

    /// Replaces a part on the stack, which has just been classified, with the parts of its node. Returns
    /// that node's kind, and how many pieces each of its parts has.
    #[inline]
    fn divide(&mut self, part: PendingPart, split: &SplitPlane) -> (NodeKind, Parts<usize>) {
        let mut stack = std::mem::take(&mut self.stack);
        let start = stack.len() - part.len;
        let slab = self.classifier.slab(&self.store, &stack[start..], split);
        let lists = self.distribute(&stack[start..], split, &slab, part.nesting);
        stack.truncate(start);
        for list in lists.into_array().iter().rev().filter(|it| !it.is_empty()) {
            stack.extend_from_slice(list);
        }
        let sizes = Parts::from_fn(|part| lists[part].len());
        self.stack = stack;
        (NodeKind::Split(slab), sizes)
    }

    /// Cuts some pieces that have just been classified, and sorts them into the parts of a node.
    #[inline]
    pub(super) fn distribute(
        &mut self,
        pieces: &[PieceId],
        split: &SplitPlane,
        slab: &Slab,
        nesting: u8,
    ) -> Parts<&[PieceId]> {
        self.unreported.classified += pieces.len();
        self.unreported.cuts += self.classifier.distribute(&mut self.store, pieces, split);
        if slab.depth > 0.0 && nesting < Slab::MOST_NESTED {
            self.unreported.cuts += self.classifier.fill_slab(&mut self.store, slab);
        }
        let Sides { back, on, front } = &mut self.classifier.lists;
        let polygons = self.store.count_polygons(on);
        let (own, marks) = on.split_at_mut(polygons);
        by_material::group_by_material(&self.store, split, own);
        Parts {
            back,
            own,
            marks,
            front,
        }
    }

    /// Opens a node whose parts are on the stack, with the back on top.
    #[inline]
    fn open(
        &mut self,
        whole: PendingPart,
        kind: NodeKind,
        sizes: Parts<usize>,
        sink: &mut impl TreeSink,
    ) {
        sink.open(kind);
        let (copies, mut ends) = (self.store.copies().len(), whole.ends);
        let stalls = whole.stalls.saturating_add(1);
        // An empty part gets no entry: the one before it ends it too. Those at the start are ended at once.
        for part in Part::ALL.into_iter().rev() {
            ends += 1;
            if sizes[part] > 0 {
                self.pending.push(PendingPart {
                    len: sizes[part],
                    is_own: part == Part::Own,
                    ends: std::mem::take(&mut ends),
                    copies,
                    nesting: whole.nesting.saturating_add(u8::from(part == Part::Marks)),
                    stalls: if sizes[part] < whole.len { 0 } else { stalls },
                });
            }
        }
        (0..ends).for_each(|_| sink.end_part());
    }
}
