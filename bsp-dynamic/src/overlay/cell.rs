//! The result of a merge: a small tree whose leaves are lists, each of one body.

use std::hint::select_unpredictable;

use bsp_geom::Sphere;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Slab, Vertex};

use super::batch::{Batch, Item, Reference, Slice};
use crate::body::{Bodies, BodyId};
use crate::storage::Buffers;

/// Marks the index of a corner that a merge has made. The rest counts among its cell's.
pub(crate) const NEW_VERTEX: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegionId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Empty,
    Node(u32),
    List(u32),
    Region(RegionId),
}

/// Where a link goes, among a cell's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LinkIndex(pub(crate) u32);

impl LinkIndex {
    pub(crate) const ROOT: Self = Self(0);

    #[inline]
    pub(crate) fn after(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

/// How a node's parts are put in order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    /// By a plane in the world. They are its back, own, marks and front.
    Plane(Slab),
    /// As they are listed.
    Fixed,
    /// By the sphere of the member that each stands for.
    Spheres(Spheres),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spheres {
    pub(crate) first_member: u32,
    pub(crate) widest_radius: f64,
    /// Whether every member is a ball.
    pub(crate) among_points: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) rule: Rule,
    pub(crate) links: Slice,
    /// The number of indices that draw it, other regions left out.
    pub(crate) indices: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    pub(crate) body: BodyId,
    pub(crate) references: Slice,
    pub(crate) indices: u32,
}

/// One of some whole bodies that are ordered by their spheres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) body: BodyId,
    pub(crate) is_ball: bool,
    pub(crate) sphere: Sphere,
}

/// A node always comes before those below it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub(crate) nodes: Vec<Node>,
    pub(crate) links: Vec<Link>,
    pub(crate) members: Vec<Member>,
    pub(crate) lists: Vec<List>,
    pub(crate) references: Vec<Reference>,
    pub(crate) corners: Vec<Vertex>,
    /// Their indices alone, which is all that drawing reads.
    pub(crate) corner_indices: Vec<u32>,
    /// The corners that are [`NEW_VERTEX`], as the pool holds them.
    pub(crate) new_positions: Vec<[f32; 3]>,
    pub(crate) new_owners: Vec<u32>,
    /// Where those start in the pool.
    pub(crate) first_vertex: u32,
    pub(crate) fragments: usize,
    pub(crate) cut_fragments: usize,
}

impl Cell {
    /// Empties it, leaving an empty root.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.links.push(Link::Empty);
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
    pub(crate) fn root(&self) -> Link {
        self.links.first().copied().unwrap_or(Link::Empty)
    }

    /// Puts a node with empty parts in a slot, and gives the slot of its first.
    #[inline]
    pub(crate) fn add_node(&mut self, slot: LinkIndex, rule: Rule, parts: usize) -> LinkIndex {
        let first = self.links.len();
        self.links.resize(first + parts, Link::Empty);
        self.links[slot.0 as usize] = Link::Node(self.nodes.len() as u32);
        self.nodes.push(Node {
            rule,
            links: Slice::new(first..first + parts),
            indices: 0,
        });
        LinkIndex(first as u32)
    }

    pub(crate) fn add_cluster(&mut self, slot: LinkIndex, members: &[Member]) -> LinkIndex {
        let spheres = Spheres {
            first_member: Slice::append(&mut self.members, members).start,
            widest_radius: (members.iter())
                .fold(0.0, |widest, member| member.sphere.radius.max(widest)),
            among_points: members.iter().all(|member| member.is_ball),
        };
        self.add_node(slot, Rule::Spheres(spheres), members.len())
    }

    /// Copies an item into a slot.
    #[inline]
    pub(crate) fn add_item(&mut self, slot: LinkIndex, item: &Item, from: &Batch, bodies: &Bodies) {
        let list = &from.references[item.references.range()];
        self.links[slot.0 as usize] = self.add_list(item.body, list, &from.corners, bodies);
    }

    /// Copies some references, and numbers the new corners of those that are cut.
    #[inline]
    pub(crate) fn add_list(
        &mut self,
        id: BodyId,
        list: &[Reference],
        corners: &[Vertex],
        bodies: &Bodies,
    ) -> Link {
        let (body, references, mut indices) =
            (&bodies[id], Slice::append(&mut self.references, list), 0);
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
        self.lists.push(List {
            body: id,
            references,
            indices,
        });
        Link::List(self.lists.len() as u32 - 1)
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

    /// The number of indices that draw a link, once the cell is [finished](Self::finish).
    #[inline]
    pub(crate) fn index_count(&self, link: Link) -> u32 {
        match link {
            Link::Node(node) => self.nodes[node as usize].indices,
            Link::List(list) => self.lists[list as usize].indices,
            Link::Empty | Link::Region(_) => 0,
        }
    }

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

    pub(crate) fn buffers(&mut self, buffers: &mut Buffers) {
        buffers
            .add(&mut self.nodes)
            .add(&mut self.links)
            .add(&mut self.members);
        buffers
            .add(&mut self.lists)
            .add(&mut self.references)
            .add(&mut self.corners)
            .add(&mut self.corner_indices);
        buffers
            .add(&mut self.new_positions)
            .add(&mut self.new_owners);
    }
}
