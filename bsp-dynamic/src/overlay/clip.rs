//! Clipping an item by a plane, in one pass that opens only the references that straddle it.

use bsp_geom::Plane;
use bsp_tree::internals::{BoxTest, Cutter, PackedBox, RawTree, Side, Sides, Vertex};

use super::batch::{Batch, CutVertices, MergeItem, Portion, Reference, Separator, Slice};
use super::classify::{ClipPlane, Grazed};
use crate::body::Body;

/// One unit of work sorts this many references, and a cut takes this many units.
const REFERENCES_PER_UNIT: usize = 2;
const WORK_PER_CUT: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Clipper {
    /// What it has made of the items so far.
    pub(super) sides: Sides<Vec<MergeItem>>,
    pub(super) grazed: Grazed,
    pub(super) cuts: usize,
    /// It adds up over planes.
    pub(super) work: usize,
    pub(super) vertices: CutVertices,
    lists: Sides<KeptReferences>,
    pending: Vec<Reference>,
    ring: Vec<Vertex>,
    cutter: Cutter,
}

impl Clipper {
    /// Starts on another plane.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.sides.each_mut().into_iter().for_each(Vec::clear);
        (self.grazed, self.cuts) = (Grazed::default(), 0);
    }

    /// Adds what is left of an item to each side. Their references and corners go into `batch`.
    #[inline]
    pub(super) fn clip(
        &mut self,
        item: &MergeItem,
        plane: &ClipPlane,
        body: &Body,
        batch: &mut Batch,
    ) {
        if item.portion != Portion::Clipped {
            let sphere = body.sphere(item.is_container());
            let distance = plane.split.plane.distance(sphere.center);
            if item.is_container() || distance.abs() > sphere.radius + plane.reach {
                return self.sides.beside(distance >= 0.0).push(*item);
            }
        }
        let (local, box_test) = plane.inside(body, item);
        if let (true, is_in_front) = box_test.test(&item.bounds) {
            return self.sides.beside(is_in_front).push(*item);
        }
        self.clip_references(item, plane, &local, &box_test, body, batch);
    }

    /// `local` is the plane in the body's space, and `box_test` tests boxes against it.
    fn clip_references(
        &mut self,
        item: &MergeItem,
        plane: &ClipPlane,
        local: &Plane,
        box_test: &BoxTest,
        body: &Body,
        batch: &mut Batch,
    ) {
        let (tree, lists) = (&body.tree, &mut self.lists);
        let (boxes, origin) = (RawTree(tree).boxes(), RawTree(tree).origin());
        for list in lists.each_mut() {
            list.references.clear();
            list.separator = Separator::NONE;
        }
        let mut rest = batch.references[item.references.range()].iter();
        while let Some(reference) = self.pending.pop().or_else(|| rest.next().copied()) {
            for list in lists.each_mut() {
                list.separator = list.separator.min(reference.separator);
            }
            if let (true, is_in_front) = box_test.test(&reference.bounds) {
                lists.beside(is_in_front).keep(reference);
                continue;
            }
            if reference.branch.len() > 1 {
                reference.open_backwards(tree, boxes, &mut self.pending);
                continue;
            }
            let shape = reference.shape(body, &plane.noise, &batch.corners, &mut self.ring);
            let (side, margin) = plane.side_of(shape, local, &mut self.grazed);
            match side {
                Side::On => lists.on.keep(reference),
                Side::Back | Side::Front => lists.beside(side == Side::Front).keep(reference),
                Side::Both => {
                    let halves =
                        (self.cutter).cut(shape.ring, local, margin, |_| self.vertices.add());
                    for (list, half) in [&mut lists.back, &mut lists.front].into_iter().zip(halves)
                    {
                        list.keep(Reference {
                            bounds: PackedBox::around(half, origin),
                            ring: Slice::append(&mut batch.corners, half),
                            ..reference
                        });
                    }
                    self.cuts += 1;
                    self.work += WORK_PER_CUT;
                }
            }
        }
        let lists = lists.each_mut().map(|list| &list.references);
        self.work += lists.iter().map(|list| list.len()).sum::<usize>() / REFERENCES_PER_UNIT;
        let is_undivided = lists.iter().filter(|list| !list.is_empty()).count() == 1;
        let sides = lists.into_iter().zip(self.sides.each_mut());
        for (list, side) in sides.filter(|(list, _)| !list.is_empty()) {
            side.push(if is_undivided {
                *item
            } else {
                item.with_references(Slice::append(&mut batch.references, list))
            });
        }
    }
}

/// The references on one side, as they are sorted out.
#[derive(Clone, Debug, Default)]
struct KeptReferences {
    references: Vec<Reference>,
    /// The least that has been passed since the last of them.
    separator: Separator,
}

impl KeptReferences {
    #[inline(always)]
    fn keep(&mut self, mut reference: Reference) {
        reference.separator = std::mem::replace(&mut self.separator, Separator::NONE);
        self.references.push(reference);
    }
}
