//! What a merge works on: flat lists of references into the bodies' trees.
//!
//! Part of a valid order is a valid order. So what some planes leave of a tree needs no nodes of its
//! own, only a list of the subtrees and fragments that remain, in the order that the tree stores them.
//!
//! ```text
//!        0               A plane takes away b and half of d:
//!      /   \
//!     1     2            reference   a    c    d'
//!    / \   / \           gap           0    2       (the lowest node above both neighbours)
//!   a   b c   d
//! ```
//!
//! The least gap in a list is the node that divides it first.

use std::ops::Range;

use bsp_geom::glam::{DVec3, Vec3A};
use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, Element, Kind};
use bsp_tree::internals::{Boxes, NO_PLANE, Nodes, PackedBox};
use bsp_tree::{Branch, Tree};

use crate::body::{Body, BodyId};
use crate::storage::Buffers;

/// Some neighbouring entries of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slice {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Slice {
    #[inline]
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            len: range.len() as u32,
        }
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

/// The lowest node above two neighbours in a list. Nodes nearer the root compare less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Gap(pub(crate) u32);

impl Gap {
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// Between parts that change places when the eye crosses the node's plane.
    #[inline]
    fn across(node: u32) -> Self {
        Self(2 * node)
    }

    /// Between things that are both on the node's plane.
    #[inline]
    fn within(node: u32) -> Self {
        Self(2 * node + 1)
    }

    #[inline]
    pub(crate) fn node(self) -> u32 {
        self.0 / 2
    }

    #[inline]
    pub(crate) fn is_across(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// The least between any two of some references.
    #[inline]
    pub(crate) fn least(list: &[Reference]) -> Self {
        (list[1..].iter()).fold(Self::NONE, |least, next| least.min(next.gap))
    }
}

/// A branch of a body's tree, or what cuts have left of one fragment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub(crate) bounds: PackedBox,
    /// Between the one before it and itself.
    pub(crate) gap: Gap,
    pub(crate) branch: Branch,
    /// Its corners, in the body's space, if it has been cut. New ones are [`Vertex::UNNUMBERED`].
    pub(crate) ring: Slice,
}

const _: () = assert!(size_of::<Reference>() == 48, "a merge mostly copies these");

impl Reference {
    #[inline]
    pub(crate) fn to(branch: Branch, gap: Gap, tree: &Tree) -> Self {
        Self {
            bounds: Nodes(tree).boxes().of(branch),
            gap,
            branch,
            ring: Slice::default(),
        }
    }

    #[inline]
    pub(crate) fn is_cut(&self) -> bool {
        self.ring.len > 0
    }

    /// The element of its first fragment.
    #[inline]
    pub(crate) fn source<'a>(&self, tree: &'a Tree) -> Element<'a> {
        source_of(self.branch, tree)
    }

    /// The number of indices that draw it.
    #[inline]
    pub(crate) fn index_count(&self, tree: &Tree) -> u32 {
        match self.ring.len {
            0 => Nodes(tree).indices(self.branch).len() as u32,
            corners => corners.max((3 * corners).saturating_sub(6)),
        }
    }

    /// The corners of a reference to one fragment.
    #[inline(always)]
    pub(crate) fn corners<'a>(
        &self,
        tree: &Tree,
        cut_corners: &'a [Vertex],
        spare: &'a mut Vec<Vertex>,
    ) -> &'a [Vertex] {
        if self.is_cut() {
            return &cut_corners[self.ring.range()];
        }
        let count = Nodes(tree).ring(self.branch, spare);
        &spare[..count]
    }

    /// Gives the references that one of several fragments opens into, last first.
    #[inline(always)]
    pub(crate) fn open_backwards(&self, (tree, boxes): (&Tree, Boxes<'_>), stack: &mut Vec<Self>) {
        if let Some(node) = self.branch.node() {
            let [back, own, marks, front] = Nodes(tree).parts(node as u32);
            let (across, within) = (Gap::across(node as u32), Gap::within(node as u32));
            push_branch(front, across, boxes, stack);
            if !marks.is_empty() {
                push_branch(
                    marks,
                    if own.is_empty() { across } else { within },
                    boxes,
                    stack,
                );
            }
            push_branch(own, across, boxes, stack);
            push_branch(back, across, boxes, stack);
        } else {
            let within = Gap::within(self.branch.parent().map_or(0, |(parent, _)| parent as u32));
            for offset in (0..self.branch.len() as u32).rev() {
                push_branch(self.branch.fragment(offset), within, boxes, stack);
            }
        }
        let first = stack.len() - 1;
        stack[first].gap = self.gap;
    }
}

#[inline(always)]
fn push_branch(branch: Branch, gap: Gap, boxes: Boxes<'_>, stack: &mut Vec<Reference>) {
    if !branch.is_empty() {
        stack.push(Reference {
            bounds: boxes.of(branch),
            gap,
            branch,
            ring: Slice::default(),
        });
    }
}

#[inline]
pub(crate) fn source_of(branch: Branch, tree: &Tree) -> Element<'_> {
    let first = tree.fragments(branch).next();
    first.expect("a reference is never empty").source()
}

/// The plane that a flat branch of polygons lies on, in its tree's space. Those of a sheet have none.
pub(crate) fn flat_slab(branch: Branch, tree: &Tree) -> Option<Slab> {
    let plane = match branch.parent() {
        Some((node, 1)) if *Nodes(tree).plane(node as u32) == NO_PLANE => return None,
        // The node's plane may have been fitted to them all.
        Some((node, 1)) if !tree.has_marks() || source_of(branch, tree).kind() == Kind::Polygon => {
            *Nodes(tree).plane(node as u32)
        }
        _ => source_of(branch, tree).plane()?,
    };
    Some(Slab::thin(plane))
}

/// Where a list's back, own, marks and front are, at a node that is above all of it.
#[inline]
pub(crate) fn split_at_node(list: &[Reference], node: u32, tree: &Tree) -> [Range<usize>; 4] {
    let parts = Nodes(tree).parts(node);
    let before = |part: usize| {
        let start = parts[part].fragment_range().start;
        list.partition_point(|reference| reference.branch.fragment_range().start < start)
    };
    let (own, front) = (before(1), before(3));
    let marks = if parts[2].is_empty() {
        front
    } else {
        before(2)
    };
    [0..own, own..marks, marks..front, front..list.len()]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Portion {
    /// A body that is placed as a point, with its descendants. It has no references.
    Ball,
    /// All of a body's tree.
    Whole,
    Clipped,
}

/// What there is of one body in one convex part of space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) body: BodyId,
    pub(crate) form: Portion,
    pub(crate) references: Slice,
    /// The least between its references.
    pub(crate) gap: Gap,
    pub(crate) fragments: u32,
    /// In the body's space.
    pub(crate) bounds: PackedBox,
    /// In the world. It guides the choice of planes and decides nothing.
    pub(crate) world: Aabb,
}

impl Item {
    #[inline]
    pub(crate) fn is_ball(&self) -> bool {
        self.form == Portion::Ball
    }

    /// The item of some references that were taken from this one. Until it is [measured](Self::measure),
    /// its boxes are this one's, and its other figures mean nothing.
    #[inline]
    pub(crate) fn with_references(&self, references: Slice) -> Self {
        Self {
            form: Portion::Clipped,
            references,
            fragments: 0,
            ..*self
        }
    }

    #[inline]
    pub(crate) fn measure(&mut self, all: &[Reference], body: &Body) {
        if self.fragments > 0 {
            return;
        }
        let list = &all[self.references.range()];
        debug_assert!(list.is_sorted_by_key(|reference| reference.branch.fragment_range().start));
        let first = &list[0];
        let (mut min, mut max) = (Vec3A::from(first.bounds.min), Vec3A::from(first.bounds.max));
        let (mut fragments, mut gap) = (first.branch.len(), Gap::NONE);
        for reference in &list[1..] {
            (min, max) = (
                min.min(reference.bounds.min.into()),
                max.max(reference.bounds.max.into()),
            );
            (fragments, gap) = (fragments + reference.branch.len(), gap.min(reference.gap));
        }
        (self.fragments, self.gap) = (fragments as u32, gap);
        self.bounds = PackedBox {
            min: min.into(),
            max: max.into(),
        };
        let center = Nodes(&body.tree).origin() + ((min + max) * 0.5).as_dvec3();
        let (to_world, half_size) = (body.to_world(), ((max - min) * 0.5).as_dvec3());
        let world = Aabb::from_center(
            to_world.transform_point3(center),
            to_world.matrix3.abs() * half_size,
        );
        self.world = self.world.intersection(&world);
    }

    /// Its box in the body's space, which is exact where it reaches the mesh's.
    #[inline]
    pub(crate) fn local_bounds(&self, body: &Body) -> Aabb {
        let mesh = body.tree.mesh().bounds();
        match self.form {
            Portion::Clipped => self
                .bounds
                .unpack(Nodes(&body.tree).origin())
                .intersection(&mesh),
            _ => mesh,
        }
    }

    /// The node that divides it first, unless it is one flat branch.
    #[inline]
    pub(crate) fn node(&self, all: &[Reference]) -> Option<u32> {
        match self.references.len {
            1 => (all[self.references.start as usize].branch.node()).map(|node| node as u32),
            _ => Some(self.gap.node()),
        }
    }

    /// The plane that divides it with no cut, in the body's space. Segments and points have none.
    #[inline]
    pub(crate) fn own_slab(&self, all: &[Reference], body: &Body) -> Option<Slab> {
        if self.is_ball() || body.pose.is_blurred {
            return None;
        }
        let Some(node) = self.node(all) else {
            return flat_slab(all[self.references.start as usize].branch, &body.tree);
        };
        let nodes = Nodes(&body.tree);
        let holds_only_marks = || {
            let own = nodes.parts(node)[1];
            !own.is_empty() && source_of(own, &body.tree).kind() != Kind::Polygon
        };
        let slab = nodes.slab(node);
        (slab.plane.normal != DVec3::ZERO && !(body.tree.has_marks() && holds_only_marks()))
            .then_some(slab)
    }
}

/// Items, with all that they refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) items: Vec<Item>,
    pub(crate) references: Vec<Reference>,
    pub(crate) corners: Vec<Vertex>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.references.clear();
        self.corners.clear();
    }

    /// Adds a body as its placement says, if it is shown.
    pub(crate) fn push_placed(&mut self, id: BodyId, body: &Body) {
        if body.is_point() && body.pose.shown {
            let ball = body.ball();
            self.items.push(Item {
                body: id,
                form: Portion::Ball,
                references: Slice::default(),
                gap: Gap::NONE,
                fragments: 1,
                bounds: PackedBox::default(),
                world: Aabb::around([ball.center]),
            });
        } else {
            self.push_whole(id, body);
        }
    }

    /// Adds a body's own tree, if there is anything to show.
    pub(crate) fn push_whole(&mut self, id: BodyId, body: &Body) {
        let root = body.tree.root();
        if body.pose.shown && !root.is_empty() {
            // A tree that meets nothing never needs the boxes of its fragments.
            let reference = Reference {
                bounds: PackedBox::new(&body.tree.mesh().bounds(), Nodes(&body.tree).origin()),
                gap: Gap::NONE,
                branch: root,
                ring: Slice::default(),
            };
            self.items.push(Item {
                body: id,
                form: Portion::Whole,
                references: Slice::append(&mut self.references, &[reference]),
                gap: Gap::NONE,
                fragments: root.len() as u32,
                bounds: reference.bounds,
                world: body.pose.tight_bounds,
            });
        }
    }

    /// Copies in an item of another batch.
    #[inline]
    pub(crate) fn adopt(&mut self, item: &Item, from: &Self) {
        let references = Slice::append(
            &mut self.references,
            &from.references[item.references.range()],
        );
        for reference in (self.references[references.range()].iter_mut()).filter(|r| r.is_cut()) {
            reference.ring =
                Slice::append(&mut self.corners, &from.corners[reference.ring.range()]);
        }
        self.items.push(Item {
            references,
            ..*item
        });
    }

    /// Removes the items of some bodies, from a batch that was filled item by item. Tells whether
    /// there were any.
    pub(crate) fn remove(&mut self, is_gone: impl Fn(BodyId) -> bool) -> bool {
        let before = self.items.len();
        self.items.retain(|item| !is_gone(item.body));
        if self.items.len() == before {
            return false;
        }
        let (mut references, mut corners) = (0, 0);
        for item in &mut self.items {
            let from = std::mem::replace(&mut item.references.start, references);
            self.references.copy_within(
                from as usize..(from + item.references.len) as usize,
                references as usize,
            );
            references += item.references.len;
            for reference in
                (self.references[item.references.range()].iter_mut()).filter(|r| r.is_cut())
            {
                self.corners
                    .copy_within(reference.ring.range(), corners as usize);
                reference.ring.start = corners;
                corners += reference.ring.len;
            }
        }
        self.references.truncate(references as usize);
        self.corners.truncate(corners as usize);
        true
    }

    pub(crate) fn buffers(&mut self, buffers: &mut Buffers) {
        buffers
            .add(&mut self.items)
            .add(&mut self.references)
            .add(&mut self.corners);
    }
}

pub(crate) fn count_fragments(items: &[Item]) -> usize {
    items.iter().map(|item| item.fragments as usize).sum()
}
