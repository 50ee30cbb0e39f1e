//! Reading the overlay and the bodies' trees as one tree.

use std::ops::Range;

use bsp_geom::View;
use bsp_geom::internals::{SharedSort, Slab, Vertex};
use bsp_tree::Branch;
use bsp_tree::internals::{NO_PLANE, Nodes};
use smallvec::SmallVec;

use super::batch::{Gap, Reference, split_at_node};
use super::cell::{Cell, Link, Node, RegionId, Rule};
use super::cluster::Cluster;
use super::regions::Overlay;
use crate::body::{Bodies, BodyId};

/// Something whose fragments stay together in every order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part<'a> {
    Empty,
    Region(RegionId),
    Node(&'a Cell, &'a Node),
    /// Links whose order is fixed.
    Links(&'a Cell, &'a [Link]),
    /// A member of a cluster, and the slot of its link.
    Member(&'a Cell, u32, u32),
    List(&'a Cell, BodyId, &'a [Reference]),
    /// References on one plane, whose order is fixed.
    Row(&'a Cell, BodyId, &'a [Reference]),
    Branch(BodyId, Branch),
    Cut(&'a Cell, BodyId, &'a Reference),
}

impl<'a> Part<'a> {
    #[inline]
    pub(crate) fn of_link(cell: &'a Cell, link: Link) -> Self {
        match link {
            Link::Empty => Self::Empty,
            Link::Node(node) => Self::Node(cell, &cell.nodes[node as usize]),
            Link::List(list) => {
                let list = &cell.lists[list as usize];
                Self::List(cell, list.body, &cell.references[list.references.range()])
            }
            Link::Region(region) => Self::Region(region),
        }
    }

    #[inline]
    pub(crate) fn of_reference(cell: &'a Cell, body: BodyId, reference: &'a Reference) -> Self {
        if reference.is_cut() {
            Self::Cut(cell, body, reference)
        } else {
            Self::Branch(body, reference.branch)
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Empty | Self::Links(_, []) | Self::List(.., []) | Self::Row(.., []) => true,
            Self::Branch(_, branch) => branch.is_empty(),
            _ => false,
        }
    }

    /// The body that all of it belongs to, if it is below the overlay's own nodes.
    #[inline]
    pub(crate) fn body(&self) -> Option<BodyId> {
        match *self {
            Self::List(_, body, _)
            | Self::Row(_, body, _)
            | Self::Cut(_, body, _)
            | Self::Branch(body, _) => Some(body),
            _ => None,
        }
    }

    /// The number of indices that draw it, other regions left out.
    #[inline]
    pub(crate) fn index_count(&self, bodies: &Bodies) -> u32 {
        match *self {
            Self::Empty | Self::Region(_) => 0,
            Self::Node(_, node) => node.indices,
            Self::Links(cell, links) => links.iter().map(|&link| cell.index_count(link)).sum(),
            Self::Member(cell, _, slot) => cell.index_count(cell.links[slot as usize]),
            Self::List(_, body, list) | Self::Row(_, body, list) => (list
                .iter()
                .map(|reference| reference.index_count(&bodies[body].tree)))
            .sum(),
            Self::Branch(body, branch) => Nodes(&bodies[body].tree).indices(branch).len() as u32,
            Self::Cut(_, body, reference) => reference.index_count(&bodies[body].tree),
        }
    }
}

pub(crate) enum Opened<'a> {
    /// It is only another name for this.
    Same(Part<'a>),
    /// Its back, own, marks and front, at a plane in a body's space. They never change places if the
    /// plane has no normal.
    Fork(Slab, BodyId, [Part<'a>; 4]),
    /// With the slot of the first member's link.
    Cluster(&'a Cell, Cluster<'a>, u32),
    /// Fragments whose order is fixed, or none.
    Flat(BodyId, Branch),
    /// What is left of a fragment, with its corners.
    Cut(BodyId, Branch, &'a [Vertex]),
}

/// What parts refer to.
#[derive(Clone, Copy)]
pub(crate) struct Merged<'a> {
    pub(crate) overlay: &'a Overlay,
    pub(crate) bodies: &'a Bodies,
}

impl<'a> Merged<'a> {
    pub(crate) fn root(&self) -> Part<'a> {
        self.overlay.root().map_or(Part::Empty, Part::Region)
    }

    #[inline(always)]
    pub(crate) fn open(&self, part: Part<'a>) -> Opened<'a> {
        let in_turn = |first, second| {
            Opened::Fork(
                Slab::thin(NO_PLANE),
                BodyId::STATIC,
                [first, Part::Empty, second, Part::Empty],
            )
        };
        match part {
            Part::Empty | Part::Links(_, []) | Part::List(.., []) | Part::Row(.., []) => {
                Opened::Flat(BodyId::STATIC, Branch::EMPTY)
            }
            Part::Region(id) => {
                let cell = &self.overlay.region(id).cell;
                Opened::Same(Part::of_link(cell, cell.root()))
            }
            Part::Node(cell, node) => {
                let links = &cell.links[node.links.range()];
                match node.rule {
                    Rule::Plane(slab) => {
                        let part = |index: usize| Part::of_link(cell, links[index]);
                        let parts = [part(0), part(1), part(2), part(3)];
                        Opened::Fork(slab, BodyId::STATIC, parts)
                    }
                    Rule::Fixed => Opened::Same(Part::Links(cell, links)),
                    Rule::Spheres(spheres) => {
                        let members = &cell.members[spheres.first_member as usize..][..links.len()];
                        Opened::Cluster(cell, Cluster { members, spheres }, node.links.start)
                    }
                }
            }
            Part::Links(cell, &[only]) => Opened::Same(Part::of_link(cell, only)),
            Part::Links(cell, links) => {
                let (first, second) = links.split_at(links.len() / 2);
                in_turn(Part::Links(cell, first), Part::Links(cell, second))
            }
            Part::Member(cell, _, slot) => {
                Opened::Same(Part::of_link(cell, cell.links[slot as usize]))
            }
            Part::List(cell, body, [only]) | Part::Row(cell, body, [only]) => {
                Opened::Same(Part::of_reference(cell, body, only))
            }
            Part::List(cell, body, list) => {
                let (node, tree) = (Gap::least(list).node(), &self.bodies[body].tree);
                let [back, own, marks, front] = split_at_node(list, node, tree);
                let (own, side) = (Part::Row(cell, body, &list[own]), |range: Range<usize>| {
                    Part::List(cell, body, &list[range])
                });
                Opened::Fork(
                    Nodes(tree).slab(node),
                    body,
                    [side(back), own, side(marks), side(front)],
                )
            }
            Part::Row(cell, body, list) => {
                let (first, second) = list.split_at(list.len() / 2);
                in_turn(Part::Row(cell, body, first), Part::Row(cell, body, second))
            }
            Part::Branch(body, branch) => match branch.node() {
                Some(node) => {
                    let nodes = Nodes(&self.bodies[body].tree);
                    let ([back, own, marks, front], part) =
                        (nodes.parts(node as u32), |part| Part::Branch(body, part));
                    let parts = [part(back), part(own), part(marks), part(front)];
                    Opened::Fork(nodes.slab(node as u32), body, parts)
                }
                None => Opened::Flat(body, branch),
            },
            Part::Cut(cell, body, reference) => Opened::Cut(
                body,
                reference.branch,
                &cell.corners[reference.ring.range()],
            ),
        }
    }
}

/// Parts from far to near, opened as far as the caller wants.
#[derive(Clone)]
pub(crate) struct Walk<'a> {
    merged: Merged<'a>,
    view: View,
    /// The view in the space of the body that was last met.
    inside: (BodyId, View),
    /// The last is next.
    pending: SmallVec<[Part<'a>; 128]>,
}

impl<'a> Walk<'a> {
    #[inline]
    pub(crate) fn new(merged: Merged<'a>, view: View, start: Part<'a>) -> Self {
        let mut pending = SmallVec::new();
        pending.push(start);
        Self {
            merged,
            view,
            inside: (BodyId::STATIC, view),
            pending,
        }
    }

    /// Makes a part the next.
    #[inline]
    pub(crate) fn push(&mut self, part: Part<'a>) {
        self.pending.push(part);
    }

    #[inline]
    pub(crate) fn view_inside(&mut self, body: BodyId) -> View {
        if body.is_static() {
            return self.view;
        }
        if self.inside.0 != body {
            self.inside = (body, self.merged.bodies[body].view_inside(&self.view));
        }
        self.inside.1
    }

    /// The next part that the caller `takes` as it is, or that is a flat branch or a cut fragment.
    #[inline]
    pub(crate) fn next_part(&mut self, takes: impl Fn(&Part<'a>) -> bool) -> Option<Part<'a>> {
        let mut part = self.pending.pop()?;
        loop {
            if takes(&part) {
                return Some(part);
            }
            match self.merged.open(part) {
                Opened::Same(same) => {
                    part = same;
                    continue;
                }
                Opened::Flat(_, branch) if branch.is_empty() => {}
                Opened::Flat(..) | Opened::Cut(..) => return Some(part),
                Opened::Fork(slab, space, parts) => {
                    let parts = slab.arrange(parts, &self.view_inside(space));
                    for part in parts.into_iter().rev().filter(|part| !part.is_empty()) {
                        self.pending.push(part);
                    }
                }
                Opened::Cluster(cell, cluster, first_slot) => {
                    let start = self.pending.len();
                    self.pending.extend(members(cell, cluster, first_slot));
                    sort_near_first(&mut self.pending[start..], cluster, self.view);
                }
            }
            part = self.pending.pop()?;
        }
    }
}

/// The parts of a cluster.
pub(crate) fn members<'a>(
    cell: &'a Cell,
    cluster: Cluster<'_>,
    first_slot: u32,
) -> impl Iterator<Item = Part<'a>> + use<'a> {
    (0..cluster.members.len() as u32)
        .map(move |member| Part::Member(cell, member, first_slot + member))
}

pub(crate) fn sort_near_first(members: &mut [Part<'_>], cluster: Cluster<'_>, view: View) {
    let distance = cluster.distances(view);
    let key = |part: &Part<'_>| match *part {
        Part::Member(_, member, _) => (distance(&cluster.members[member as usize].sphere), member),
        _ => unreachable!("only members are sorted"),
    };
    members.shared_sort_by(|a, b| {
        let (a, b) = (key(a), key(b));
        a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
    });
}
