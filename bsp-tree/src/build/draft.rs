//! A tree that is being added to.
//!
//! Flat arrays cannot take an insertion without being copied. So the nodes that insertions have passed
//! through are kept apart, linked by number, and the rest is referred to where it is in the *base*: the
//! tree as it was. [`Draft::flatten`] makes flat arrays of it all again.

use std::ops::ControlFlow;
use std::sync::Arc;

use bsp_geom::internals::{Slab, Vertex};
use bsp_geom::{Aabb, ElementId, Mesh};

use super::job::FIRST_CUT;
use crate::branch::Branch;
use crate::data::{Cuts, Data, Summary};
use crate::layout::{Renumbering, Writer};

/// A fragment that the base does not have. Its cut vertices are numbered from [`FIRST_CUT`], which
/// leaves room for the mesh to grow.
#[derive(Clone, Debug)]
pub(super) struct Shard {
    pub(super) source: ElementId,
    pub(super) ring: Box<[Vertex]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct JointId(u32);

/// One part of a node.
#[derive(Clone, Debug)]
pub(super) enum Limb {
    Base(Branch),
    /// Fragments whose order is fixed.
    Shards(Vec<Shard>),
    Joint(JointId),
}

impl Default for Limb {
    fn default() -> Self {
        Self::Shards(Vec::new())
    }
}

/// A node that can be edited.
#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub(super) slab: Slab,
    /// Its back, own, marks and front.
    pub(super) parts: [Limb; 4],
    pub(super) bounds: Aabb,
    /// Its fragments now, and when its plane was chosen.
    pub(super) len: usize,
    pub(super) first_len: usize,
}

/// Where a limb is held: in a part of a joint, or with `None`, at the root.
pub(super) type LimbAddress = Option<(JointId, usize)>;

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(super) base: Arc<Data>,
    /// The base's input, and all that has been added.
    pub(super) mesh: Mesh,
    /// The cut vertices that insertions have made.
    pub(super) cuts: Cuts,
    pub(super) joints: Joints,
    built_elements: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Joints {
    root: Limb,
    all: Vec<Joint>,
    vacant: Vec<JointId>,
}

impl Draft {
    /// A subtree is built anew once it is this many times as large as it was built. Less would build each
    /// fragment more often, and more would let the tree get deeper.
    pub(super) const MOST_GROWTH: usize = 5;
    /// The whole tree is built anew sooner, from its mesh, which also undoes the cuts that insertions made.
    /// A tree that grows evenly is thus built whole before any subtree is due.
    pub(crate) const MOST_GROWTH_OF_ALL: usize = 2;

    /// Starts from a tree that had `built_elements` when it was last built whole.
    pub(crate) fn new(base: Arc<Data>, built_elements: usize) -> Self {
        Self {
            mesh: base.mesh.clone(),
            cuts: Cuts::default(),
            joints: Joints {
                root: Limb::Base(base.layout.root()),
                ..Joints::default()
            },
            base,
            built_elements,
        }
    }

    pub(crate) fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub(crate) fn built_elements(&self) -> usize {
        self.built_elements
    }

    /// False if a face crosses itself. Appending renumbers the corners that were added there, and shards
    /// hold those numbers, so the draft must be flattened first.
    pub(crate) fn can_go_on(&self) -> bool {
        self.mesh.positions().len() == self.mesh.all_positions().len()
    }

    pub(crate) fn flatten(&self) -> Data {
        let _span = tracing::debug_span!("flatten").entered();
        let (base, inputs) = (&*self.base, self.mesh.all_positions().len());
        let mut writer = Writer::new(base.layout.origin);
        let renumbering = Renumbering {
            from: FIRST_CUT,
            to: inputs as u32,
        };
        // A stack of limbs to write, in which `None` closes the current part.
        let mut pending = vec![Some(&self.joints.root)];
        while let Some(next) = pending.pop() {
            match next {
                None => writer.end_part(),
                Some(&Limb::Base(branch)) => {
                    let renumbering = base_renumbering(base, &self.mesh);
                    writer.subtree(&base.layout, branch, &base.bounds(branch), renumbering);
                }
                Some(Limb::Shards(shards)) => {
                    for Shard { source, ring } in shards {
                        let ring = ring.iter().map(|&vertex| renumbering.move_vertex(vertex));
                        writer.fragment(*source, ring);
                    }
                }
                Some(&Limb::Joint(id)) => {
                    let joint = self.joints.get(id);
                    writer.open(joint.slab);
                    pending.extend(joint.parts.iter().rev().flat_map(|part| [None, Some(part)]));
                }
            }
        }
        let base_cuts = Cuts {
            positions: base.vertices[base.mesh.all_positions().len()..].to_vec(),
            sources: base.cut_sources.clone(),
        };
        let (cuts, summary) = ([base_cuts, self.cuts.clone()], Summary::of(&self.mesh));
        Data::new(
            self.mesh.clone(),
            writer.finish().0,
            &cuts,
            summary,
            base.simd,
        )
    }
}

/// Moves the base's crossings and cuts behind what `mesh` has gained.
fn base_renumbering(base: &Data, mesh: &Mesh) -> Renumbering {
    let (from, gained) = (
        base.mesh.positions().len(),
        mesh.all_positions().len() - base.mesh.all_positions().len(),
    );
    Renumbering {
        from: from as u32,
        to: (from + gained) as u32,
    }
}

impl Joints {
    pub(super) fn get(&self, id: JointId) -> &Joint {
        &self.all[id.0 as usize]
    }

    pub(super) fn get_mut(&mut self, id: JointId) -> &mut Joint {
        &mut self.all[id.0 as usize]
    }

    pub(super) fn limb(&self, slot: LimbAddress) -> &Limb {
        slot.map_or(&self.root, |(id, part)| &self.get(id).parts[part])
    }

    pub(super) fn limb_mut(&mut self, slot: LimbAddress) -> &mut Limb {
        match slot {
            Some((id, part)) => &mut self.get_mut(id).parts[part],
            None => &mut self.root,
        }
    }

    /// Puts a joint in a slot, which is empty or stands for the same fragments.
    pub(super) fn put(&mut self, slot: LimbAddress, joint: Joint) -> JointId {
        let id = self.vacant.pop().unwrap_or(JointId(self.all.len() as u32));
        match self.all.get_mut(id.0 as usize) {
            Some(vacancy) => *vacancy = joint,
            None => self.all.push(joint),
        }
        *self.limb_mut(slot) = Limb::Joint(id);
        id
    }

    pub(super) fn clear(&mut self, slot: LimbAddress) {
        let mut pending = vec![std::mem::take(self.limb_mut(slot))];
        while let Some(limb) = pending.pop() {
            if let Limb::Joint(id) = limb {
                pending.extend(std::mem::take(&mut self.get_mut(id).parts));
                self.vacant.push(id);
            }
        }
    }

    /// The joint in a slot, unless that is a leaf. A node of the base becomes one.
    pub(super) fn open(&mut self, slot: LimbAddress, base: &Data) -> Option<JointId> {
        match *self.limb(slot) {
            Limb::Joint(id) => Some(id),
            Limb::Shards(_) => None,
            Limb::Base(branch) => {
                let node = branch.node()?;
                let joint = Joint {
                    slab: base.layout.slab(node),
                    parts: base.layout.parts(node).map(Limb::Base),
                    bounds: base.bounds(branch),
                    len: branch.len(),
                    first_len: branch.len(),
                };
                Some(self.put(slot, joint))
            }
        }
    }

    pub(super) fn len(&self, slot: LimbAddress) -> usize {
        match self.limb(slot) {
            Limb::Base(branch) => branch.len(),
            Limb::Shards(shards) => shards.len(),
            &Limb::Joint(id) => self.get(id).len,
        }
    }

    /// Calls `visit` with the source and corners of each fragment in a slot, in stored order. It passes
    /// over the subtrees whose boxes are not `wanted`. Vertices are numbered as a shard's are in `mesh`.
    pub(super) fn for_fragments(
        &self,
        slot: LimbAddress,
        (base, mesh): (&Data, &Mesh),
        wanted: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(ElementId, &[Vertex]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut limbs, mut branches) = (vec![self.limb(slot)], Vec::new());
        let (mut ring, moved) = (Vec::new(), base_renumbering(base, mesh));
        let cuts = Renumbering {
            from: mesh.all_positions().len() as u32,
            to: FIRST_CUT,
        };
        while let Some(limb) = limbs.pop() {
            match limb {
                Limb::Shards(shards) => {
                    (shards.iter()).try_for_each(|shard| visit(shard.source, &shard.ring))?;
                }
                &Limb::Joint(id) if wanted(&self.get(id).bounds) => {
                    limbs.extend(self.get(id).parts.iter().rev());
                }
                Limb::Joint(_) => {}
                &Limb::Base(branch) => branches.push(branch),
            }
            while let Some(branch) = branches.pop() {
                match branch.node() {
                    Some(node) if wanted(&base.bounds(branch)) => {
                        branches.extend(base.layout.parts(node).into_iter().rev());
                    }
                    Some(_) => {}
                    None => base.fragments(branch).try_for_each(|fragment| {
                        ring.clear();
                        ring.extend(
                            (fragment.ring()).map(|it| cuts.move_vertex(moved.move_vertex(it))),
                        );
                        visit(fragment.source().id(), &ring)
                    })?,
                }
            }
        }
        ControlFlow::Continue(())
    }
}
