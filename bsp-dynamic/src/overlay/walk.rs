//! Reading the overlay and the bodies' trees as one tree.

use bsp_geom::View;
use bsp_tree::Branch;
use bsp_tree::internals::{NodeKind, Part, Parts, RawTree};
use smallvec::{SmallVec, smallvec};

use super::batch::{MergedReference, Separator, split_at_node};
use super::cluster::Cluster;
use super::merged_tree::{MergedLink, MergedNode, MergedTree, NodeOrder, RegionId};
use super::regions::Overlay;
use crate::body::{Bodies, BodyId};

/// A branch of the [`SceneTree`]: something whose fragments stay together in every order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SceneBranch<'a> {
    Empty,
    Region(RegionId),
    Node(&'a MergedTree, &'a MergedNode),
    /// Links whose order is fixed.
    Links(&'a MergedTree, &'a [MergedLink]),
    /// References of one body, which its own tree orders.
    List(&'a MergedTree, BodyId, &'a [MergedReference]),
    /// References on one plane, whose order is fixed.
    Coplanar(&'a MergedTree, BodyId, &'a [MergedReference]),
    /// A branch of a body's tree that nothing has cut.
    Branch(BodyId, Branch),
    /// What is left of one fragment.
    Cut(&'a MergedTree, BodyId, &'a MergedReference),
}

impl<'a> SceneBranch<'a> {
    #[inline]
    pub(crate) fn of_link(merged: &'a MergedTree, link: MergedLink) -> Self {
        match link {
            MergedLink::Empty => Self::Empty,
            MergedLink::Node(node) => Self::Node(merged, &merged.nodes[node as usize]),
            MergedLink::List(list) => {
                let list = &merged.lists[list as usize];
                let references = &merged.references[list.references.range()];
                Self::List(merged, list.body, references)
            }
            MergedLink::Region(region) => Self::Region(region),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Empty | Self::Links(_, []) | Self::List(.., []) | Self::Coplanar(.., []) => true,
            Self::Branch(_, branch) => branch.is_empty(),
            _ => false,
        }
    }

    /// The body that all of it belongs to, if it is below the overlay's own nodes.
    #[inline]
    pub(crate) fn body(&self) -> Option<BodyId> {
        match *self {
            Self::List(_, body, _)
            | Self::Coplanar(_, body, _)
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
            Self::Links(merged, links) => links.iter().map(|&link| merged.index_count(link)).sum(),
            Self::List(_, body, list) | Self::Coplanar(_, body, list) => {
                let tree = &bodies[body].tree;
                list.iter().map(|it| it.index_count(tree)).sum()
            }
            Self::Branch(body, branch) => RawTree(&bodies[body].tree).indices(branch).len() as u32,
            Self::Cut(_, body, reference) => reference.index_count(&bodies[body].tree),
        }
    }
}

/// What a branch is made of.
pub(crate) enum Opened<'a> {
    /// It is only another name for this.
    Same(SceneBranch<'a>),
    /// A node, whose plane is in that body's space.
    Fork(NodeKind, BodyId, Parts<SceneBranch<'a>>),
    /// Members, whose links are into that tree.
    Cluster(&'a MergedTree, Cluster<'a>),
    /// Fragments whose order is fixed, or none.
    Leaf(BodyId, Branch),
    /// What is left of a fragment.
    Cut(&'a MergedTree, BodyId, &'a MergedReference),
}

/// The overlay, with the bodies' trees below it.
#[derive(Clone, Copy)]
pub(crate) struct SceneTree<'a> {
    pub(crate) overlay: &'a Overlay,
    pub(crate) bodies: &'a Bodies,
}

impl<'a> SceneTree<'a> {
    pub(crate) fn root(&self) -> SceneBranch<'a> {
        self.overlay
            .root()
            .map_or(SceneBranch::Empty, SceneBranch::Region)
    }

    #[inline(always)]
    pub(crate) fn open(&self, branch: SceneBranch<'a>) -> Opened<'a> {
        use SceneBranch::{Coplanar, Cut, Empty, Links, List};
        // Sequences are halved, so that every fork has four parts.
        let in_turn = |back, front| {
            let (own, marks) = (Empty, Empty);
            Opened::Fork(
                NodeKind::Fixed,
                BodyId::STATIC,
                Parts {
                    back,
                    own,
                    marks,
                    front,
                },
            )
        };
        match branch {
            Empty | Links(_, []) | List(.., []) | Coplanar(.., []) => {
                Opened::Leaf(BodyId::STATIC, Branch::default())
            }
            SceneBranch::Region(id) => {
                let merged = &self.overlay.region(id).merged;
                Opened::Same(SceneBranch::of_link(merged, merged.root()))
            }
            SceneBranch::Node(merged, node) => {
                let links = &merged.links[node.links.range()];
                match node.order {
                    NodeOrder::Plane(slab) => {
                        let links = merged.parts(node);
                        let parts =
                            Parts::from_fn(|part| SceneBranch::of_link(merged, links[part]));
                        Opened::Fork(NodeKind::Split(slab), BodyId::STATIC, parts)
                    }
                    NodeOrder::Fixed => Opened::Same(Links(merged, links)),
                    NodeOrder::Spheres(spheres) => {
                        let members = &merged.members[spheres.members.range()];
                        let cluster = Cluster {
                            members,
                            links,
                            spheres,
                        };
                        Opened::Cluster(merged, cluster)
                    }
                }
            }
            Links(merged, &[only]) => Opened::Same(SceneBranch::of_link(merged, only)),
            Links(merged, links) => {
                let (first, second) = links.split_at(links.len() / 2);
                in_turn(Links(merged, first), Links(merged, second))
            }
            List(merged, body, [only]) | Coplanar(merged, body, [only]) if only.is_cut() => {
                Opened::Same(Cut(merged, body, only))
            }
            List(_, body, [only]) | Coplanar(_, body, [only]) => {
                Opened::Same(SceneBranch::Branch(body, only.branch))
            }
            List(merged, body, list) => {
                let (node, tree) = (Separator::least(list).node(), &self.bodies[body].tree);
                let ranges = split_at_node(list, node, tree);
                let parts = Parts::from_fn(|part| match part {
                    Part::Own => Coplanar(merged, body, &list[ranges.own.clone()]),
                    _ => List(merged, body, &list[ranges[part].clone()]),
                });
                Opened::Fork(RawTree(tree).kind(node), body, parts)
            }
            Coplanar(merged, id, list) => {
                let (first, second) = list.split_at(list.len() / 2);
                in_turn(Coplanar(merged, id, first), Coplanar(merged, id, second))
            }
            SceneBranch::Branch(body, branch) => match branch.node() {
                Some(node) => {
                    let tree = RawTree(&self.bodies[body].tree);
                    let branches = tree.parts(node);
                    let parts = Parts::from_fn(|part| SceneBranch::Branch(body, branches[part]));
                    Opened::Fork(tree.kind(node), body, parts)
                }
                None => Opened::Leaf(body, branch),
            },
            Cut(merged, body, cut) => Opened::Cut(merged, body, cut),
        }
    }
}

/// Branches from far to near, opened as far as the caller wants.
#[derive(Clone)]
pub(crate) struct Walk<'a> {
    tree: SceneTree<'a>,
    view: View,
    /// The view in the space of the body that was last met.
    inside: (BodyId, View),
    /// The last is next.
    pending: SmallVec<[SceneBranch<'a>; 128]>,
}

impl<'a> Walk<'a> {
    #[inline]
    pub(crate) fn new(tree: SceneTree<'a>, view: View, start: SceneBranch<'a>) -> Self {
        Self {
            tree,
            view,
            inside: (BodyId::STATIC, view),
            pending: smallvec![start],
        }
    }

    /// Makes a branch the next.
    #[inline]
    pub(crate) fn push(&mut self, branch: SceneBranch<'a>) {
        self.pending.push(branch);
    }

    #[inline]
    pub(crate) fn view_inside(&mut self, body: BodyId) -> View {
        if body.is_static() {
            return self.view;
        }
        if self.inside.0 != body {
            self.inside = (body, self.tree.bodies[body].view_inside(&self.view));
        }
        self.inside.1
    }

    /// The next branch that the caller `takes` as it is, or that is a leaf or a cut fragment.
    #[inline]
    pub(crate) fn next(
        &mut self,
        takes: impl Fn(&SceneBranch<'a>) -> bool,
    ) -> Option<SceneBranch<'a>> {
        let mut branch = self.pending.pop()?;
        loop {
            if takes(&branch) {
                return Some(branch);
            }
            match self.tree.open(branch) {
                Opened::Same(same) => {
                    branch = same;
                    continue;
                }
                Opened::Leaf(_, branch) if branch.is_empty() => {}
                Opened::Leaf(..) | Opened::Cut(..) => return Some(branch),
                Opened::Fork(kind, space, parts) => {
                    let parts = kind.far_to_near(parts, &self.view_inside(space));
                    for branch in parts.into_iter().rev().filter(|branch| !branch.is_empty()) {
                        self.pending.push(branch);
                    }
                }
                Opened::Cluster(merged, cluster) => {
                    let links = cluster.near_first(self.view);
                    (self.pending).extend(links.map(|link| SceneBranch::of_link(merged, link)));
                }
            }
            branch = self.pending.pop()?;
        }
    }
}
