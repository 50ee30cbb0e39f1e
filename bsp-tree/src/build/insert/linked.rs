//! A tree that can be changed in place.
//!
//! Flat arrays cannot take an insertion without being copied. So each node that an insertion passes
//! through is *opened* into a [`LinkedNode`], whose parts still refer to the arrays. A subtree that is
//! built anew gets small arrays of its own. [`LinkedTree::flatten`] copies them all into one again.

use std::sync::Arc;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::Vertex;
use bsp_geom::{Aabb, ElementId, Mesh};

use crate::storage::branch::Branch;
use crate::storage::data::Cuts;
use crate::storage::layout::Layout;
use crate::storage::parts::{NodeKind, Part, Parts};
use crate::storage::writer::{LayoutWriter, Renumbering};

/// A branch of some arrays, which were written when the mesh may have been smaller.
#[derive(Clone, Debug)]
pub(super) struct StoredBranch {
    layout: Arc<Layout>,
    branch: Branch,
    /// The lengths of [`Mesh::positions`] and [`Mesh::all_positions`] at that time.
    inputs: u32,
    mesh_vertices: u32,
}

impl StoredBranch {
    pub(super) fn new(branch: Branch, layout: Layout, mesh: &Mesh) -> Self {
        Self {
            layout: Arc::new(layout),
            branch,
            inputs: mesh.positions().len() as u32,
            mesh_vertices: mesh.all_positions().len() as u32,
        }
    }

    /// What a mesh gains goes right after its input positions, and moves every later vertex up.
    fn renumbering(&self, mesh: &Mesh) -> Renumbering {
        Renumbering {
            from: self.inputs,
            to: self.inputs + (mesh.all_positions().len() as u32 - self.mesh_vertices),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkedId(usize);

/// What fills a part of a node.
#[derive(Clone, Debug)]
enum Subtree {
    /// One branch or none, or in a node's own part, any number of leaves.
    Stored(Vec<StoredBranch>),
    Linked(LinkedId),
}

impl Default for Subtree {
    fn default() -> Self {
        Self::Stored(Vec::new())
    }
}

/// A place for a subtree.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Root,
    In(LinkedId, Part),
}

#[derive(Clone, Debug)]
pub(super) struct LinkedNode {
    pub(super) kind: NodeKind,
    /// It may be larger than need be.
    pub(super) bounds: Aabb,
    /// Its fragments now, and when its plane was chosen.
    pub(super) len: usize,
    pub(super) first_len: usize,
    parts: Parts<Subtree>,
    slot: Slot,
}

#[derive(Clone, Debug)]
pub(super) struct LinkedTree {
    root: Subtree,
    nodes: Vec<LinkedNode>,
    vacant: Vec<LinkedId>,
}

impl LinkedTree {
    pub(super) fn new(root: StoredBranch) -> Self {
        Self {
            root: Subtree::Stored(vec![root]),
            nodes: Vec::new(),
            vacant: Vec::new(),
        }
    }

    pub(super) fn node(&self, id: LinkedId) -> &LinkedNode {
        &self.nodes[id.0]
    }

    pub(super) fn node_mut(&mut self, id: LinkedId) -> &mut LinkedNode {
        &mut self.nodes[id.0]
    }

    fn subtree(&self, slot: Slot) -> &Subtree {
        match slot {
            Slot::Root => &self.root,
            Slot::In(id, part) => &self.node(id).parts[part],
        }
    }

    fn subtree_mut(&mut self, slot: Slot) -> &mut Subtree {
        match slot {
            Slot::Root => &mut self.root,
            Slot::In(id, part) => &mut self.node_mut(id).parts[part],
        }
    }

    /// The number of fragments in a slot.
    pub(super) fn len(&self, slot: Slot) -> usize {
        match self.subtree(slot) {
            Subtree::Stored(list) => list.iter().map(|stored| stored.branch.len()).sum(),
            &Subtree::Linked(id) => self.node(id).len,
        }
    }

    /// The node in a slot, unless nothing can be passed through it: it is a leaf, or its own part holds
    /// marks that coincide, which new pieces could not join.
    pub(super) fn open(&mut self, slot: Slot) -> Option<LinkedId> {
        let stored = match self.subtree(slot) {
            &Subtree::Linked(id) => return Some(id),
            Subtree::Stored(list) => list.first()?,
        };
        let (layout, number) = (&stored.layout, stored.branch.node()?);
        let parts = layout.parts(number);
        if !parts.own.is_empty() && layout.ring(parts.own.fragment_range().start).len() < 3 {
            return None;
        }
        let node = LinkedNode {
            kind: layout.kind(number),
            bounds: layout.boxes[number].unpack(layout.origin),
            len: stored.branch.len(),
            first_len: stored.branch.len(),
            parts: Parts::from_fn(|part| match parts[part] {
                branch if branch.is_empty() => Subtree::default(),
                branch => Subtree::Stored(vec![StoredBranch {
                    branch,
                    ..stored.clone()
                }]),
            }),
            slot,
        };
        let id = self.vacant.pop().unwrap_or(LinkedId(self.nodes.len()));
        match self.nodes.get_mut(id.0) {
            Some(vacancy) => *vacancy = node,
            None => self.nodes.push(node),
        }
        *self.subtree_mut(slot) = Subtree::Linked(id);
        Some(id)
    }

    /// Puts a leaf after those in a node's own part, or a branch in place of what any other slot has.
    pub(super) fn put(&mut self, mut slot: Slot, stored: StoredBranch) {
        let mut gained = stored.branch.len();
        if let (Slot::In(_, Part::Own), Subtree::Stored(list)) = (slot, self.subtree_mut(slot)) {
            list.push(stored);
        } else {
            gained -= self.len(slot);
            let old = std::mem::replace(self.subtree_mut(slot), Subtree::Stored(vec![stored]));
            let mut dropped = vec![old];
            while let Some(subtree) = dropped.pop() {
                if let Subtree::Linked(id) = subtree {
                    dropped.extend(std::mem::take(&mut self.node_mut(id).parts).into_array());
                    self.vacant.push(id);
                }
            }
        }
        while let Slot::In(parent, _) = slot {
            self.node_mut(parent).len += gained;
            slot = self.node(parent).slot;
        }
    }

    /// Calls `visit` with the source and corners of each fragment in a slot, in stored order. It passes
    /// over the subtrees whose boxes are not `wanted`.
    pub(super) fn for_fragments(
        &self,
        slot: Slot,
        mesh: &Mesh,
        cuts: &Cuts,
        wanted: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(ElementId, &[Vertex]),
    ) {
        let (mut subtrees, mut branches, mut corners) = (vec![self.subtree(slot)], vec![], vec![]);
        while let Some(subtree) = subtrees.pop() {
            let list = match subtree {
                Subtree::Stored(list) => list,
                &Subtree::Linked(id) => {
                    if wanted(&self.node(id).bounds) {
                        subtrees.extend(Part::ALL.iter().rev().map(|&it| &self.node(id).parts[it]));
                    }
                    continue;
                }
            };
            for stored in list {
                let (layout, by) = (&*stored.layout, stored.renumbering(mesh));
                branches.push(stored.branch);
                while let Some(branch) = branches.pop() {
                    if let Some(node) = branch.node() {
                        if wanted(&layout.boxes[node].unpack(layout.origin)) {
                            branches.extend(layout.parts(node).into_array().into_iter().rev());
                        }
                        continue;
                    }
                    for fragment in branch.fragment_range() {
                        let ring = layout.ring(fragment);
                        corners.clear();
                        corners.extend((0..ring.len()).map(|corner| {
                            let vertex =
                                ring.vertex(corner, |it| cuts.position(mesh, by.apply(it)));
                            let index = by.apply(vertex.index);
                            Vertex { index, ..vertex }
                        }));
                        visit(layout.sources[fragment as usize], &corners);
                    }
                }
            }
        }
    }

    /// Copies it all into one set of arrays. `origin` is that of the arrays that it has.
    pub(super) fn flatten(&self, origin: DVec3, mesh: &Mesh, cuts: &Cuts) -> Layout {
        let mut writer = LayoutWriter::new(origin);
        writer.write_tree(&self.root, |writer, subtree| match subtree {
            &Subtree::Linked(id) => {
                let node = self.node(id);
                Some((node.kind, Parts::from_fn(|part| &node.parts[part])))
            }
            Subtree::Stored(list) => {
                for stored in list {
                    let by = stored.renumbering(mesh);
                    writer.copy(&stored.layout, stored.branch, by, |it| {
                        cuts.position(mesh, it)
                    });
                }
                None
            }
        });
        writer.finish()
    }
}
