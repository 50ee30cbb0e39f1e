//! What a merge works on: flat lists of references into the bodies' trees.
//!
//! Part of a valid order is a valid order. So what some planes leave of a tree needs no nodes of its
//! own, only a list of the subtrees and fragments that remain, in the order that the tree stores them.
//!
//! ```text
//!        0               A plane takes away b and half of d:
//!      /   \
//!     1     2            reference   a    c    d'
//!    / \   / \           separator     0    2       (the lowest node above both neighbours)
//!   a   b c   d
//! ```
//!
//! The least separator in a list is the node that divides it first.

use std::hint::select_unpredictable;
use std::ops::Range;

use bsp_geom::glam::Vec3A;
use bsp_geom::{Aabb, Element, Precision, Tolerance};
use bsp_tree::internals::{
    BranchBoxes, Margins, PackedBox, Parts, RawTree, Slab, Vertex, index_count,
};
use bsp_tree::{Branch, Tree};

use super::body_fragment::{BodyFragment, first_fragment, leaf_slab, starts_with_mark};
use crate::body::{Bodies, Body, BodyId, joined};
use crate::memory::{Buffer, Buffers};

/// Some neighbouring entries of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slice {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Slice {
    #[inline]
    pub(crate) fn new(range: Range<usize>) -> Self {
        let (start, len) = (range.start as u32, range.len() as u32);
        Self { start, len }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// Adds to a buffer, and tells where.
    #[inline]
    pub(crate) fn append<T: Copy>(buffer: &mut Vec<T>, entries: &[T]) -> Self {
        buffer.extend_from_slice(entries);
        Self::new(buffer.len() - entries.len()..buffer.len())
    }
}

/// Set in the index of a corner that a merge has made. The other bits are a place in [`CutVertices`], or in
/// the block of a merged tree.
pub(crate) const NEW_VERTEX: u32 = 1 << 31;

/// For each vertex that the cuts of one merge have made, its index in the merged tree. So the fragments
/// that meet there share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct CutVertices(Vec<u32>);

impl CutVertices {
    /// Starts again with the vertices of some corners, and gives them their places.
    pub(super) fn reset(&mut self, corners: &mut [Vertex]) {
        // The first place takes the writes for corners that are not new, which spares a branch.
        self.0.clear();
        self.0.push(0);
        self.0.resize(corners.len() + 1, Vertex::UNNUMBERED);
        for (corner, place) in corners.iter_mut().zip(1..) {
            let is_new = corner.index >= NEW_VERTEX;
            corner.index = select_unpredictable(is_new, NEW_VERTEX | place, corner.index);
        }
    }

    /// The index that the next one will have.
    pub(super) fn next(&self) -> u32 {
        NEW_VERTEX | self.0.len() as u32
    }

    #[inline]
    pub(super) fn add(&mut self) -> u32 {
        let index = self.next();
        self.0.push(Vertex::UNNUMBERED);
        index
    }

    /// A corner's index in the merged tree, which is `vacant` if its vertex is met for the first time.
    #[inline(always)]
    pub(super) fn number(&mut self, index: u32, vacant: u32) -> u32 {
        let is_new = index >= NEW_VERTEX;
        let known = &mut self.0[select_unpredictable(is_new, index & !NEW_VERTEX, 0) as usize];
        *known = (*known).min(vacant);
        select_unpredictable(is_new, *known, index)
    }
}

/// The lowest node above two neighbours in a list: twice its number, and one more if both are on its
/// plane. Nodes nearer the root compare less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Separator(pub(crate) u32);

impl Separator {
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// Between parts that change places when the eye crosses the node's plane.
    #[inline]
    fn across(node: usize) -> Self {
        Self(2 * node as u32)
    }

    /// Between things that are both on the node's plane.
    #[inline]
    fn within(node: usize) -> Self {
        Self(2 * node as u32 + 1)
    }

    #[inline]
    pub(crate) fn node(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(crate) fn is_across(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// The least between any two of some references.
    #[inline]
    pub(crate) fn least<B>(list: &[Reference<B>]) -> Self {
        (list[1..].iter()).fold(Self::NONE, |least, next| least.min(next.separator))
    }
}

/// A branch of a body's tree, or what cuts have left of one fragment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference<Bounds = PackedBox> {
    pub(crate) bounds: Bounds,
    /// Between the one before it and itself.
    pub(crate) separator: Separator,
    pub(crate) branch: Branch,
    /// Its corners, in the body's space, if it has been cut.
    pub(crate) ring: Slice,
}

const _: () = assert!(size_of::<Reference>() == 48, "a merge mostly copies these");

/// A reference that will not be clipped again, and so needs no box.
pub(crate) type MergedReference = Reference<()>;

impl<Bounds> Reference<Bounds> {
    #[inline]
    pub(crate) fn is_cut(&self) -> bool {
        self.ring.len > 0
    }

    /// The element of its first fragment.
    #[inline]
    pub(crate) fn source<'a>(&self, tree: &'a Tree) -> Element<'a> {
        first_fragment(self.branch, tree).source()
    }

    /// The number of indices that draw it.
    #[inline]
    pub(crate) fn index_count(&self, tree: &Tree) -> u32 {
        match self.ring.len {
            0 => RawTree(tree).indices(self.branch).len() as u32,
            corners => index_count(corners as usize) as u32,
        }
    }
}

impl Reference {
    #[inline(always)]
    pub(crate) fn to(branch: Branch, separator: Separator, bounds: PackedBox) -> Self {
        Self {
            bounds,
            separator,
            branch,
            ring: Slice::default(),
        }
    }

    /// The shape of a reference to one fragment. Its corners are in `cut_corners`, or are put in `spare`.
    #[inline(always)]
    pub(crate) fn shape<'a>(
        &self,
        body: &'a Body,
        noise: &'a Tolerance,
        cut_corners: &'a [Vertex],
        spare: &'a mut Vec<Vertex>,
    ) -> BodyFragment<'a> {
        let ring = if self.is_cut() {
            &cut_corners[self.ring.range()]
        } else {
            RawTree(&body.tree).ring(self.branch, spare)
        };
        BodyFragment {
            body,
            fragment: self.branch,
            ring,
            noise,
        }
    }

    /// Pushes the references that it opens into, last first. It must have more than one fragment.
    #[inline(always)]
    pub(crate) fn open_backwards(
        &self,
        tree: &Tree,
        boxes: BranchBoxes<'_>,
        stack: &mut Vec<Self>,
    ) {
        if let Some(node) = self.branch.node() {
            let parts = RawTree(tree).parts(node);
            let (across, within) = (Separator::across(node), Separator::within(node));
            let before_marks = if parts.own.is_empty() { across } else { within };
            push_branch(parts.front, across, boxes, stack);
            push_branch(parts.marks, before_marks, boxes, stack);
            push_branch(parts.own, across, boxes, stack);
            push_branch(parts.back, across, boxes, stack);
        } else {
            let within = Separator::within(RawTree::parent(self.branch).map_or(0, |it| it.0));
            for offset in (0..self.branch.len() as u32).rev() {
                push_branch(self.branch.fragment(offset), within, boxes, stack);
            }
        }
        let first = stack.len() - 1;
        stack[first].separator = self.separator;
    }
}

#[inline(always)]
fn push_branch(
    branch: Branch,
    separator: Separator,
    boxes: BranchBoxes<'_>,
    stack: &mut Vec<Reference>,
) {
    if !branch.is_empty() {
        stack.push(Reference::to(branch, separator, boxes.of(branch)));
    }
}

/// Where the parts of a node are in a list, which is all below that node.
#[inline]
pub(crate) fn split_at_node<B>(
    list: &[Reference<B>],
    node: usize,
    tree: &Tree,
) -> Parts<Range<usize>> {
    let parts = RawTree(tree).parts(node);
    let before = |part: Branch| {
        let start = part.fragment_range().start;
        list.partition_point(|reference| reference.branch.fragment_range().start < start)
    };
    let (own, front) = (before(parts.own), before(parts.front));
    let has_marks = !parts.marks.is_empty();
    let marks = if has_marks {
        before(parts.marks)
    } else {
        front
    };
    Parts {
        back: 0..own,
        own: own..marks,
        marks: marks..front,
        front: front..list.len(),
    }
}

/// How much of a body an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Portion {
    /// A body that is placed as a point, with its descendants. It has no references.
    Container,
    /// All of a body's tree.
    Whole,
    /// What planes have left of its tree.
    Clipped,
}

/// What there is of one body in one convex part of space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MergeItem {
    pub(crate) body: BodyId,
    pub(crate) portion: Portion,
    pub(crate) references: Slice,
    /// The least separator between its references.
    pub(crate) separator: Separator,
    pub(crate) fragments: u32,
    /// In the body's space.
    pub(crate) bounds: PackedBox,
    /// In the world. It guides the choice of planes and decides nothing.
    pub(crate) world: Aabb,
}

impl MergeItem {
    #[inline]
    pub(crate) fn is_container(&self) -> bool {
        self.portion == Portion::Container
    }

    /// The item of some references that were taken from this one. Until it is [measured](Self::measure),
    /// its boxes are this one's, and its other figures mean nothing.
    #[inline]
    pub(crate) fn with_references(&self, references: Slice) -> Self {
        Self {
            portion: Portion::Clipped,
            references,
            fragments: 0,
            ..*self
        }
    }

    /// Works out its fragments, separator and boxes from its references, unless that has been done.
    #[inline]
    pub(crate) fn measure(&mut self, all: &[Reference], body: &Body) {
        if self.fragments > 0 {
            return;
        }
        let list = &all[self.references.range()];
        debug_assert!(list.is_sorted_by_key(|reference| reference.branch.fragment_range().start));
        let first = &list[0];
        let (mut min, mut max) = (Vec3A::from(first.bounds.min), Vec3A::from(first.bounds.max));
        let (mut fragments, mut separator) = (first.branch.len(), Separator::NONE);
        for reference in &list[1..] {
            min = min.min(reference.bounds.min.into());
            max = max.max(reference.bounds.max.into());
            fragments += reference.branch.len();
            separator = separator.min(reference.separator);
        }
        (self.fragments, self.separator) = (fragments as u32, separator);
        self.bounds.min = min.into();
        self.bounds.max = max.into();
        let center = RawTree(&body.tree).origin() + ((min + max) * 0.5).as_dvec3();
        let center = body.to_world().transform_point3(center);
        let half_size = body.to_world().matrix3.abs() * ((max - min) * 0.5).as_dvec3();
        self.world = (self.world).intersection(&Aabb::from_center(center, half_size));
    }

    /// Its box in the body's space, which is exact where it reaches the mesh's.
    #[inline]
    pub(crate) fn local_bounds(&self, body: &Body) -> Aabb {
        let (mesh, origin) = (body.tree.mesh().bounds(), RawTree(&body.tree).origin());
        match self.portion {
            Portion::Clipped => self.bounds.unpack(origin).intersection(&mesh),
            _ => mesh,
        }
    }

    /// The node that divides it first, unless it is one leaf.
    #[inline]
    pub(crate) fn node(&self, all: &[Reference]) -> Option<usize> {
        match self.references.len {
            1 => all[self.references.start as usize].branch.node(),
            _ => Some(self.separator.node()),
        }
    }

    /// The plane that divides it with no cut, in the body's space. Segments and points have none.
    #[inline]
    pub(crate) fn own_slab(&self, all: &[Reference], body: &Body) -> Option<Slab> {
        if self.is_container() || body.pose.loses_thickness {
            return None;
        }
        let Some(node) = self.node(all) else {
            return leaf_slab(all[self.references.start as usize].branch, &body.tree);
        };
        let tree = &body.tree;
        let holds_only_marks =
            tree.has_marks() && starts_with_mark(RawTree(tree).parts(node).own, tree);
        RawTree(tree)
            .kind(node)
            .slab()
            .filter(|_| !holds_only_marks)
    }
}

/// Items, with all that they refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) items: Vec<MergeItem>,
    pub(crate) references: Vec<Reference>,
    pub(crate) corners: Vec<Vertex>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.references.clear();
        self.corners.clear();
    }

    /// Its items from `start` on.
    #[inline]
    pub(super) fn set_from<'a>(&'a self, start: usize, bodies: &'a Bodies) -> ItemSet<'a> {
        ItemSet {
            items: &self.items[start..],
            batch: self,
            bodies,
        }
    }

    /// Adds a body as its placement says, if it is shown.
    pub(crate) fn push_placed(&mut self, body: &Body) {
        if body.is_container() && body.pose.shown {
            self.items.push(MergeItem {
                body: body.id,
                portion: Portion::Container,
                references: Slice::default(),
                separator: Separator::NONE,
                fragments: 1,
                bounds: PackedBox::default(),
                world: Aabb::around([body.sphere(true).center]),
            });
        } else {
            self.push_whole(body);
        }
    }

    /// Adds a body's own tree, if there is anything to show.
    pub(crate) fn push_whole(&mut self, body: &Body) {
        let root = body.tree.root();
        if body.pose.shown && !root.is_empty() {
            // The mesh's box will do, so a tree that meets nothing never needs those of its fragments.
            let bounds = PackedBox::new(&body.tree.mesh().bounds(), RawTree(&body.tree).origin());
            let reference = Reference::to(root, Separator::NONE, bounds);
            self.items.push(MergeItem {
                body: body.id,
                portion: Portion::Whole,
                references: Slice::append(&mut self.references, &[reference]),
                separator: Separator::NONE,
                fragments: root.len() as u32,
                bounds,
                world: body.pose.tight_bounds,
            });
        }
    }

    /// Copies in an item of another batch.
    #[inline]
    pub(crate) fn adopt(&mut self, item: &MergeItem, from: &Self) {
        let list = &from.references[item.references.range()];
        let references = Slice::append(&mut self.references, list);
        for cut in (self.references[references.range()].iter_mut()).filter(|it| it.is_cut()) {
            cut.ring = Slice::append(&mut self.corners, &from.corners[cut.ring.range()]);
        }
        self.items.push(MergeItem {
            references,
            ..*item
        });
    }

    /// Drops the references and corners that belong to no item, from a batch that was filled item by item.
    pub(super) fn compact(&mut self) {
        (self.items).sort_unstable_by_key(|item| (item.references.start, item.body));
        let (mut references, mut corners) = (0, 0);
        for item in &mut self.items {
            (self.references).copy_within(item.references.range(), references as usize);
            item.references.start = references;
            references += item.references.len;
            let list = &mut self.references[item.references.range()];
            for cut in list.iter_mut().filter(|it| it.is_cut()) {
                self.corners.copy_within(cut.ring.range(), corners as usize);
                cut.ring.start = corners;
                corners += cut.ring.len;
            }
        }
        self.references.truncate(references as usize);
        self.corners.truncate(corners as usize);
    }
}

impl Buffers for Batch {
    fn for_each_buffer(&mut self, visit: &mut impl FnMut(&mut dyn Buffer)) {
        visit(&mut self.items);
        visit(&mut self.references);
        visit(&mut self.corners);
    }
}

/// Some items to be put in order, with the batch and the bodies that they refer to.
#[derive(Clone, Copy)]
pub(super) struct ItemSet<'a> {
    pub(super) items: &'a [MergeItem],
    pub(super) batch: &'a Batch,
    pub(super) bodies: &'a Bodies,
}

impl ItemSet<'_> {
    /// A box around them, in the world.
    pub(super) fn bounds(&self) -> Aabb {
        (self.items.iter()).fold(Aabb::EMPTY, |all, item| all.union(&item.world))
    }

    /// The tolerances that hold for them, in the world.
    pub(super) fn margins(&self) -> Margins {
        let each = (self.items.iter()).map(|item| self.bodies[item.body].margins());
        let finest = each.clone().map(|it| it.widest).reduce(Tolerance::min);
        let mut margins = joined(each);
        // The guarantee adds the whole scene's bound to that of each body.
        let shared = Tolerance::of(&self.bounds(), Precision::Double);
        margins.widest = margins.widest + margins.noise;
        margins.allowance = finest.unwrap_or_default() + shared + shared;
        margins
    }
}

pub(crate) fn count_fragments(items: &[MergeItem]) -> usize {
    items.iter().map(|item| item.fragments as usize).sum()
}
