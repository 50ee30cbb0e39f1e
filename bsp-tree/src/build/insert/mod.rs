//! Adding a mesh to a finished tree.
//!
//! Its pieces go down the planes that exist. Where they reach a leaf, a plane that cannot take them or
//! a subtree that has outgrown its planes, the builder makes a new subtree of them and all that was
//! there. Those changes are listed first, and made once none has been refused.

mod linked;

use std::sync::{Arc, OnceLock};

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{
    Claim, ConvexShape, Margins, Side, Slab, Span, SplitPlane, Vertex, append_if,
};
use bsp_geom::{Aabb, Mesh};
use fearless_simd::Level;

use super::classify::Candidate;
use super::divide::TreeBuilder;
use super::options::BuildOptions;
use super::pieces::{MeshPieces, Piece, PieceBuffer, PieceId, PieceStore};
use super::progress::BuildProgress;
use crate::error::Error;
use crate::storage::branch::Branch;
use crate::storage::data::{Built, Cuts, MeshSummary, TreeData};
use crate::storage::parts::{NodeKind, Part};
use crate::storage::writer::LayoutWriter;
use linked::{LinkedId, LinkedTree, Slot, StoredBranch};

/// A tree that is being added to.
#[derive(Clone, Debug)]
pub(crate) struct GrowingTree {
    pub(crate) mesh: Mesh,
    /// How many elements it had when it was last built whole.
    pub(crate) built_elements: usize,
    tree: LinkedTree,
    cuts: Cuts,
    origin: DVec3,
    simd: Level,
    /// Made when the tree is first read after an insertion.
    flat: OnceLock<Arc<TreeData>>,
}

impl GrowingTree {
    /// A subtree is built anew once it is this many times as large as it was built. Less would build each
    /// fragment more often, and more would let the tree get deeper.
    const MOST_GROWTH: usize = 5;
    /// The whole tree is built anew sooner, from its mesh, which also undoes the cuts that insertions made.
    /// A tree that grows evenly is thus built whole before any subtree is due.
    pub(crate) const MOST_GROWTH_OF_ALL: usize = 2;

    pub(crate) fn new(data: &TreeData) -> Self {
        let TreeData { mesh, layout, .. } = data;
        Self {
            mesh: mesh.clone(),
            built_elements: mesh.elements().len(),
            tree: LinkedTree::new(StoredBranch::new(layout.root(), layout.clone(), mesh)),
            cuts: Cuts {
                positions: data.vertices[mesh.all_positions().len()..].to_vec(),
                sources: data.cut_sources.clone(),
            },
            origin: layout.origin,
            simd: data.simd,
            flat: OnceLock::new(),
        }
    }

    pub(crate) fn insert(&mut self, added: &Mesh, options: &BuildOptions) -> Result<(), Error> {
        let (first, count) = (self.mesh.elements().len(), added.elements().len());
        let (kept, cuts) = (self.tree.len(Slot::Root), &self.cuts);
        let (changes, new_cuts) = append_if(&mut self.mesh, added, |mesh| {
            let mut store = PieceBuffer::default();
            store.reset(cuts.next_index(mesh), count, &mesh.bounds());
            let mut insertion = Insertion {
                tree: &mut self.tree,
                origin: self.origin,
                mesh,
                cuts,
                elements: MeshPieces::new(mesh),
                builder: TreeBuilder::new(options, Margins::of(mesh), store),
                progress: BuildProgress::new(options, first + count, kept + count, kept),
                pending: Vec::new(),
                changes: Vec::new(),
            };
            insertion.run(first)?;
            Ok::<_, Error>((insertion.changes, insertion.builder.store.cuts))
        })?;
        self.flat.take();
        self.cuts.append(&new_cuts);
        for change in changes {
            match change {
                TreeChange::Deepen(id, slab) => self.tree.node_mut(id).kind = NodeKind::Split(slab),
                TreeChange::Put(slot, stored) => self.tree.put(slot, stored),
            }
        }
        Ok(())
    }

    /// The same tree as flat arrays.
    #[cold]
    pub(crate) fn data(&self) -> &Arc<TreeData> {
        self.flat.get_or_init(|| {
            let _span = tracing::debug_span!("flatten").entered();
            let (mesh, cuts) = (self.mesh.clone(), self.cuts.clone());
            let layout = self.tree.flatten(self.origin, &mesh, &cuts);
            let summary = MeshSummary::of(&mesh);
            TreeData::new(mesh, Built { layout, cuts }, summary, self.simd).into()
        })
    }
}

enum TreeChange {
    /// A node's slab must hold new marks.
    Deepen(LinkedId, Slab),
    Put(Slot, StoredBranch),
}

/// Works out the changes for some new elements.
struct Insertion<'a> {
    tree: &'a mut LinkedTree,
    origin: DVec3,
    mesh: &'a Mesh,
    /// Those that the tree had before.
    cuts: &'a Cuts,
    elements: MeshPieces<'a>,
    builder: TreeBuilder<PieceBuffer>,
    progress: BuildProgress<'a>,
    pending: Vec<PendingPieces>,
    changes: Vec<TreeChange>,
}

/// Some new pieces on their way into a slot.
struct PendingPieces {
    slot: Slot,
    pieces: Vec<PieceId>,
    bounds: Aabb,
    /// How many slabs the slot is in.
    nesting: u8,
}

impl Insertion<'_> {
    /// Adds the mesh's elements from `first` on.
    fn run(&mut self, first: usize) -> Result<(), Error> {
        let added = self.elements.by_kind(first);
        let pieces = self.builder.store.copy_all(&self.elements, &added);
        self.send(pieces, Slot::Root, 0);
        while let Some(set) = self.pending.pop() {
            let Some(id) = self.tree.open(set.slot) else {
                self.rebuild(set)?;
                continue;
            };
            let node = self.tree.node_mut(id);
            node.bounds = node.bounds.union(&set.bounds);
            if node.len + set.pieces.len() > GrowingTree::MOST_GROWTH * node.first_len {
                self.rebuild(set)?;
            } else if let Some(part) = self.part_for_all(id, &set) {
                let slot = Slot::In(id, part);
                self.pending.push(PendingPieces { slot, ..set });
            } else if let Some((split, slab)) = self.classify(id, &set.pieces) {
                self.distribute(id, &split, slab, &set)?;
            } else {
                self.rebuild(set)?;
            }
        }
        self.progress.report(&mut self.builder.unreported)
    }

    fn send(&mut self, pieces: Vec<PieceId>, slot: Slot, nesting: u8) {
        let store = &self.builder.store;
        let bounds =
            (pieces.iter()).fold(Aabb::EMPTY, |all, &id| all.union(&store.piece(id).bounds()));
        if !pieces.is_empty() {
            self.pending.push(PendingPieces {
                slot,
                pieces,
                bounds,
                nesting,
            });
        }
    }

    /// The part of a node that all the pieces go to, if that can be told without classifying them.
    fn part_for_all(&self, id: LinkedId, set: &PendingPieces) -> Option<Part> {
        let NodeKind::Split(Slab { plane, depth }) = self.tree.node(id).kind else {
            // Segments can join a group of segments that need no order. Only such a node has a front.
            let is_group = self.tree.len(Slot::In(id, Part::Front)) > 0;
            return (is_group && self.builder.need_no_order_if_coplanar(&set.pieces))
                .then_some(Part::Front);
        };
        let margins = &self.builder.classifier.margins;
        let tie_band = SplitPlane::new(plane, margins.widest, margins.noise).tie_band;
        match Span::of_box(&set.bounds, &plane).clear_side(tie_band + depth) {
            Side::Back => Some(Part::Back),
            Side::Front => Some(Part::Front),
            _ => None,
        }
    }

    /// Classifies pieces by a node's plane, and gives the slab that it then needs, unless it must go.
    fn classify(&mut self, id: LinkedId, pieces: &[PieceId]) -> Option<(SplitPlane, Slab)> {
        let old = self.tree.node(id).kind.slab()?;
        let (store, classifier) = (&self.builder.store, &mut self.builder.classifier);
        let split = classifier.label(store, pieces, Candidate::free(old.plane));
        if self.upsets_a_tie(id, pieces, &split, old.depth > 0.0) {
            return None;
        }
        let (tree, mesh, cuts) = (&*self.tree, self.mesh, self.cuts);
        let (store, classifier) = (&self.builder.store, &self.builder.classifier);
        let slab = classifier.slab(store, pieces, &split);
        if slab.depth <= old.depth {
            return Some((split, old));
        }
        // A deeper slab must not reach a mark that is already beside it.
        let may_reach = |bounds: &Aabb| {
            Span::of_box(bounds, &slab.plane).clear_side(slab.depth + split.tie_band) == Side::Both
        };
        let mut reaches_a_mark = false;
        for part in [Part::Back, Part::Front] {
            tree.for_fragments(Slot::In(id, part), mesh, cuts, may_reach, |_, ring| {
                let ends = [ring[0].position, ring[ring.len() - 1].position];
                reaches_a_mark |=
                    ring.len() < 3 && slab.claim(ends, classifier.margins.widest) != Claim::Nothing;
            });
        }
        (!reaches_a_mark).then_some((split, slab))
    }

    /// Whether a node's plane would part one of the pieces, which have just been labelled by it, from a fragment
    /// that it lies on, or should have taken that fragment.
    fn upsets_a_tie(
        &mut self,
        id: LinkedId,
        pieces: &[PieceId],
        split: &SplitPlane,
        has_slab: bool,
    ) -> bool {
        let (store, classifier) = (&self.builder.store, &mut self.builder.classifier);
        let corners = (classifier.grazing(pieces)).flat_map(|id| store.piece(id).corners());
        let around = Aabb::around(corners).grown(2.0 * classifier.margins.widest.per_axis());
        if around.is_empty() {
            return false;
        }
        let is_near = |bounds: &Aabb| {
            bounds.overlaps(&around) && split.touches(Span::of_box(bounds, &split.plane))
        };
        classifier.collect_grazers(store, pieces, split);
        let grazers = &mut classifier.grazers;
        let new = grazers.shapes().len();
        for (part, side) in [
            (Part::Back, Side::Back),
            (Part::Front, Side::Front),
            (Part::Own, Side::On),
            (Part::Marks, Side::On),
        ] {
            // Nothing can be parted while all is on the plane, and what is there may be very much.
            if part == Part::Own && grazers.shapes().iter().all(|it| it.side == Side::On) {
                return false;
            }
            let add = |source, ring: &[Vertex]| {
                if is_near(&Aabb::around(ring.iter().map(|vertex| vertex.position))) {
                    let old = Piece::Copied(&self.elements.inherited(source), ring);
                    if side == Side::On || split.is_grazed_by(old, old.span(&split.plane)) {
                        grazers.push(split, side as u32, side, old);
                    }
                }
            };
            (self.tree).for_fragments(Slot::In(id, part), self.mesh, self.cuts, is_near, add);
        }
        // An old fragment's tag is the side that it had.
        classifier.settle(split, has_slab).is_some()
            || (classifier.grazers.shapes()[new..].iter()).any(|old| old.tag != old.side as u32)
    }

    /// Sends pieces that have just been classified into a node's parts.
    fn distribute(
        &mut self,
        id: LinkedId,
        split: &SplitPlane,
        slab: Slab,
        set: &PendingPieces,
    ) -> Result<(), Error> {
        if slab.depth > 0.0 {
            self.changes.push(TreeChange::Deepen(id, slab));
        }
        let lists = (self.builder).distribute(&set.pieces, split, &slab, set.nesting);
        let [back, own, marks, front] = lists.into_array().map(<[_]>::to_vec);
        let in_slab = set.nesting.saturating_add(1);
        self.send(back, Slot::In(id, Part::Back), set.nesting);
        self.send(marks, Slot::In(id, Part::Marks), in_slab);
        self.send(front, Slot::In(id, Part::Front), set.nesting);
        if !own.is_empty() {
            let mut writer = LayoutWriter::new(self.origin);
            self.builder.store.write(&own, &mut writer);
            let leaf = Branch::leaf(0..own.len() as u32);
            let stored = StoredBranch::new(leaf, writer.finish(), self.mesh);
            (self.changes).push(TreeChange::Put(Slot::In(id, Part::Own), stored));
        }
        self.progress.report(&mut self.builder.unreported)
    }

    /// Builds a subtree of the pieces and all that is in their slot.
    fn rebuild(&mut self, mut set: PendingPieces) -> Result<(), Error> {
        let (store, mesh) = (&mut self.builder.store, self.mesh);
        let copies = store.len();
        let add = |source, ring: &[Vertex]| {
            let inherited = self.elements.inherited(source);
            set.pieces.push(store.add(inherited, ring.iter().copied()));
        };
        (self.tree).for_fragments(set.slot, mesh, self.cuts, |_| true, add);
        set.pieces.sort_by_cached_key(|&id| store.piece(id).rank());
        let layout =
            (self.builder).subtree(set.pieces, set.nesting, self.origin, &self.progress)?;
        let stored = StoredBranch::new(layout.root(), layout, mesh);
        self.changes.push(TreeChange::Put(set.slot, stored));
        self.builder.store.truncate(copies);
        Ok(())
    }
}
