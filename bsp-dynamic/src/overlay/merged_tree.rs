//! The result of a merge: a small tree whose leaves are lists, each of one body.

use bsp_geom::Sphere;
use bsp_geom::glam::DVec3;
use bsp_tree::Tree;
use bsp_tree::internals::{NodeKind, Part, Parts, Slab, Vertex};

use super::batch::{CutVertices, MergedReference, NEW_VERTEX, Reference, Slice};
use crate::body::{Bodies, Body, BodyId};
use crate::memory::{Buffer, Buffers};
use crate::pool::{Block, Pool};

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
    /// Those that no earlier list uses.
    pub(crate) new_vertices: Slice,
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
    pub(crate) references: Vec<MergedReference>,
    /// For each corner of a cut reference: its vertex, and whether the edge to the next is the source's.
    pub(crate) corners: Vec<u32>,
    original_edges: Vec<bool>,
    /// The vertices that are [`NEW_VERTEX`], in their bodies' spaces and in the order that corners first use them.
    pub(crate) new_vertices: Vec<DVec3>,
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
        self.original_edges.clear();
        self.new_vertices.clear();
        (self.fragments, self.cut_fragments) = (0, 0);
    }

    #[inline]
    pub(crate) fn root(&self) -> MergedLink {
        self.links.first().copied().unwrap_or(MergedLink::Empty)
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

    /// Copies some references, with the corners of those that are cut.
    #[inline]
    pub(crate) fn add_list(
        &mut self,
        body: &Body,
        list: &[Reference],
        corners: &[Vertex],
        vertices: &mut CutVertices,
    ) -> MergedLink {
        let (first, first_vertex, mut indices) =
            (self.references.len(), self.new_vertices.len(), 0);
        for reference in list {
            indices += reference.index_count(&body.tree);
            self.fragments += reference.branch.len();
            let start = self.corners.len();
            if reference.is_cut() {
                self.add_corners(&corners[reference.ring.range()], vertices);
            }
            self.references.push(MergedReference {
                bounds: (),
                separator: reference.separator,
                branch: reference.branch,
                ring: Slice::new(start..self.corners.len()),
            });
        }
        self.lists.push(ReferenceList {
            body: body.id,
            references: Slice::new(first..self.references.len()),
            new_vertices: Slice::new(first_vertex..self.new_vertices.len()),
            indices,
        });
        MergedLink::List(self.lists.len() as u32 - 1)
    }

    #[inline]
    fn add_corners(&mut self, ring: &[Vertex], vertices: &mut CutVertices) {
        self.cut_fragments += 1;
        for corner in ring {
            // Every position is written, and most are dropped again, which leaves no branch to mispredict.
            let count = self.new_vertices.len();
            let vacant = NEW_VERTEX | count as u32;
            let index = vertices.number(corner.index, vacant);
            self.new_vertices.push(corner.position);
            (self.new_vertices).truncate(count + usize::from(index == vacant));
            self.corners.push(index);
            self.original_edges.push(corner.original_edge);
        }
    }

    /// One corner of a reference that is cut from a fragment of `tree`.
    #[inline]
    pub(crate) fn corner(&self, cut: &MergedReference, corner: usize, tree: &Tree) -> Vertex {
        let at = cut.ring.start as usize + corner;
        let index = self.corners[at];
        Vertex {
            position: match index.checked_sub(NEW_VERTEX) {
                Some(new) => self.new_vertices[new as usize],
                None => tree.vertices()[index as usize],
            },
            index,
            original_edge: self.original_edges[at],
        }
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
    pub(crate) fn store_vertices(&mut self, bodies: &Bodies, pool: &mut Pool) {
        // The next merge here will make about as many.
        let count = self.new_vertices.len();
        let (positions, owners) = pool.write(&mut self.block, count, count.div_ceil(8));
        for list in self.lists.iter().filter(|list| list.new_vertices.len > 0) {
            let body = &bodies[list.body];
            for at in list.new_vertices.range() {
                positions[at] = (self.new_vertices[at] - body.origin).as_vec3().to_array();
                owners[at] = body.index.0;
            }
        }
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
        visit(&mut self.original_edges);
        visit(&mut self.new_vertices);
    }
}
