//! The result of a merge: a small tree whose leaves are lists, each of one body.

use std::hint::select_unpredictable;

use bsp_geom::Sphere;
use bsp_geom::glam::DVec3;
use bsp_tree::internals::{NodeKind, Part, Parts, Slab, Vertex};

use super::batch::{Batch, MergeItem, Reference, Slice};
use crate::body::{Bodies, Body, BodyId};
use crate::memory::{Buffer, Buffers};
use crate::pool::{Block, Pool};

/// Set in the index of a corner that a merge has made. The other bits count from its tree's block.
pub(crate) const NEW_VERTEX: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegionId(pub(crate) u32);

/// What fills one part of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MergedLink {
    Empty,
    Node(u32),
    List(u32),
    Region(RegionId),
}

/// A place in [`MergedTree::links`]: the *slot* that a subtree is to fill.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LinkIndex(u32);

impl LinkIndex {
    pub(crate) const ROOT: Self = Self(0);

    #[inline]
    pub(crate) fn after(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

/// How a node's parts are put in order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum NodeOrder {
    /// By a plane in the world. It has four [`Parts`].
    Plane(Slab),
    /// As they are listed.
    Fixed,
    /// By the sphere of the member that each stands for.
    Spheres(SphereOrder),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SphereOrder {
    pub(crate) members: Slice,
    pub(crate) widest_radius: f64,
    pub(crate) all_containers: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MergedNode {
    pub(crate) order: NodeOrder,
    pub(crate) links: Slice,
    /// The number of indices that draw it, other regions left out.
    pub(crate) indices: u32,
}

/// References of one body that nothing else comes between, and the number of indices that draw them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReferenceList {
    pub(crate) body: BodyId,
    pub(crate) references: Slice,
    pub(crate) indices: u32,
}

/// One of some whole bodies that are ordered by their spheres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClusterMember {
    pub(crate) body: BodyId,
    pub(crate) is_container: bool,
    pub(crate) sphere: Sphere,
}

/// What a merge has made of one region. A node is always stored before those below it.
#[derive(Clone, Debug, Default)]
pub(crate) struct MergedTree {
    pub(crate) nodes: Vec<MergedNode>,
    pub(crate) links: Vec<MergedLink>,
    pub(crate) members: Vec<ClusterMember>,
    pub(crate) lists: Vec<ReferenceList>,
    pub(crate) references: Vec<Reference>,
    pub(crate) corners: Vec<Vertex>,
    /// Their indices alone, which is all that drawing reads.
    pub(crate) corner_indices: Vec<u32>,
    /// The corners that are [`NEW_VERTEX`], as the pool holds them.
    new_positions: Vec<[f32; 3]>,
    new_owners: Vec<u32>,
    /// Where those are in the pool. It is written whenever the tree is made or emptied.
    pub(crate) block: Block,
    pub(crate) fragments: usize,
    pub(crate) cut_fragments: usize,
}

impl MergedTree {
    /// Empties it, leaving an empty root.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.links.push(MergedLink::Empty);
        self.members.clear();
        self.lists.clear();
        self.references.clear();
        self.corners.clear();
        self.corner_indices.clear();
        self.new_positions.clear();
        self.new_owners.clear();
        (self.fragments, self.cut_fragments) = (0, 0);
    }

    #[inline]
    pub(crate) fn root(&self) -> MergedLink {
        self.links.first().copied().unwrap_or(MergedLink::Empty)
    }

    /// The corners of one of its references that is cut.
    #[inline]
    pub(crate) fn ring(&self, cut: &Reference) -> &[Vertex] {
        &self.corners[cut.ring.range()]
    }

    /// Puts a node with four empty parts in a slot, and gives their slots.
    #[inline]
    pub(crate) fn add_fork(&mut self, slot: LinkIndex, kind: NodeKind) -> Parts<LinkIndex> {
        let order = kind.slab().map_or(NodeOrder::Fixed, NodeOrder::Plane);
        let first = self.add_node(slot, order, Part::ALL.len());
        Parts::from_fn(|part| first.after(part as usize))
    }

    /// The links of a node that has four parts.
    #[inline(always)]
    pub(crate) fn parts(&self, node: &MergedNode) -> Parts<MergedLink> {
        let links = &self.links[node.links.start as usize..][..Part::ALL.len()];
        Parts::from_fn(|part| links[part as usize])
    }

    /// Puts a node with empty parts in a slot, and gives the slot of its first.
    #[inline]
    fn add_node(&mut self, slot: LinkIndex, order: NodeOrder, parts: usize) -> LinkIndex {
        let first = self.links.len();
        self.links.resize(first + parts, MergedLink::Empty);
        self.set_link(slot, MergedLink::Node(self.nodes.len() as u32));
        self.nodes.push(MergedNode {
            order,
            links: Slice::new(first..first + parts),
            indices: 0,
        });
        LinkIndex(first as u32)
    }

    /// The first of so many slots that are drawn in turn, in place of one.
    #[inline]
    pub(crate) fn add_sequence(&mut self, slot: LinkIndex, count: usize) -> LinkIndex {
        match count {
            0 | 1 => slot,
            _ => self.add_node(slot, NodeOrder::Fixed, count),
        }
    }

    pub(crate) fn add_cluster(&mut self, slot: LinkIndex, members: &[ClusterMember]) -> LinkIndex {
        let spheres = SphereOrder {
            members: Slice::append(&mut self.members, members),
            widest_radius: (members.iter())
                .fold(0.0, |widest, member| member.sphere.radius.max(widest)),
            all_containers: members.iter().all(|member| member.is_container),
        };
        self.add_node(slot, NodeOrder::Spheres(spheres), members.len())
    }

    #[inline]
    pub(crate) fn set_link(&mut self, slot: LinkIndex, link: MergedLink) {
        self.links[slot.0 as usize] = link;
    }

    /// Copies an item into a slot.
    #[inline]
    pub(crate) fn add_item(
        &mut self,
        slot: LinkIndex,
        item: &MergeItem,
        from: &Batch,
        bodies: &Bodies,
    ) {
        let list = &from.references[item.references.range()];
        let link = self.add_list(&bodies[item.body], list, &from.corners);
        self.set_link(slot, link);
    }

    /// Copies some references, and numbers the new corners of those that are cut.
    #[inline]
    pub(crate) fn add_list(
        &mut self,
        body: &Body,
        list: &[Reference],
        corners: &[Vertex],
    ) -> MergedLink {
        let (references, mut indices) = (Slice::append(&mut self.references, list), 0);
        for reference in &mut self.references[references.range()] {
            indices += reference.index_count(&body.tree);
            self.fragments += reference.branch.len();
            if reference.is_cut() {
                self.cut_fragments += 1;
                reference.ring = Slice::append(&mut self.corners, &corners[reference.ring.range()]);
            }
        }
        self.number_corners(body.origin);
        (self.new_owners).resize(self.new_positions.len(), body.index.0);
        self.lists.push(ReferenceList {
            body: body.id,
            references,
            indices,
        });
        MergedLink::List(self.lists.len() as u32 - 1)
    }

    /// Numbers the corners that have just been added.
    #[inline]
    fn number_corners(&mut self, origin: DVec3) {
        let corners = &mut self.corners[self.corner_indices.len()..];
        let mut count = self.new_positions.len();
        self.new_positions.resize(count + corners.len(), [0.0; 3]);
        self.corner_indices.extend(corners.iter_mut().map(|corner| {
            // An old corner is written and then overwritten, which leaves no branch to mispredict.
            let is_new = corner.index == Vertex::UNNUMBERED;
            corner.index = select_unpredictable(is_new, NEW_VERTEX | count as u32, corner.index);
            self.new_positions[count] = (corner.position - origin).as_vec3().to_array();
            count += usize::from(is_new);
            corner.index
        }));
        self.new_positions.truncate(count);
    }

    /// The number of indices that draw a link, once the tree is [finished](Self::finish).
    #[inline]
    pub(crate) fn index_count(&self, link: MergedLink) -> u32 {
        match link {
            MergedLink::Node(node) => self.nodes[node as usize].indices,
            MergedLink::List(list) => self.lists[list as usize].indices,
            MergedLink::Empty | MergedLink::Region(_) => 0,
        }
    }

    /// Counts the indices of each node.
    pub(crate) fn finish(&mut self) {
        for node in (0..self.nodes.len()).rev() {
            let links = self.links[self.nodes[node].links.range()].iter();
            self.nodes[node].indices = links.map(|&link| self.index_count(link)).sum();
        }
        debug_assert_eq!(
            self.index_count(self.root()),
            self.lists.iter().map(|list| list.indices).sum::<u32>(),
            "every list is linked once"
        );
    }

    /// Copies its new vertices into the pool.
    pub(crate) fn store_vertices(&mut self, pool: &mut Pool) {
        // The next merge here will make about as many.
        let count = self.new_positions.len();
        let (positions, owners) = pool.write(&mut self.block, count, count.div_ceil(4));
        positions.copy_from_slice(&self.new_positions);
        owners.copy_from_slice(&self.new_owners);
    }
}

impl Buffers for MergedTree {
    fn for_each_buffer(&mut self, visit: &mut impl FnMut(&mut dyn Buffer)) {
        visit(&mut self.nodes);
        visit(&mut self.links);
        visit(&mut self.members);
        visit(&mut self.lists);
        visit(&mut self.references);
        visit(&mut self.corners);
        visit(&mut self.corner_indices);
        visit(&mut self.new_positions);
        visit(&mut self.new_owners);
    }
}
