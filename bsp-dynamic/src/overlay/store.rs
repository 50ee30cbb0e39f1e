//! What the overlay is made of, and the append-only arenas that hold it.

use std::ops::Range;

use bsp_geom::{Aabb, Element, ElementId, Kind, Plane, Side, Slab, Sphere, Vertex, View};
use bsp_tree::{Branch, Tree};
use smallvec::{SmallVec, smallvec};

use crate::body::{Bodies, Body, BodyId};

/// Entries of a lane's arena are numbered from here, and those of the shared one from zero.
pub(super) const LANE_BASE: u32 = 1 << 31;

/// Consecutive entries of an arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slice {
    pub(super) start: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ForkId(pub(super) u32);

/// Some geometry that stays together in every order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Piece {
    /// Whose geometry it is. A piece that mixes bodies is in the static body's space.
    pub(crate) body: BodyId,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Empty,
    /// Part of the body's tree, by reference.
    Branch(Branch),
    /// A fragment that the overlay has cut.
    Cut {
        source: ElementId,
        ring: Slice,
    },
    /// A node of the body's tree that has lost some of its contents, or a plane between bodies.
    Fork(ForkId),
    /// Flat pieces in one plane, in drawing order.
    List(Slice),
    /// A body placed as a point, before its cluster is made.
    Ball,
    /// Whole bodies, ordered by their spheres.
    Cluster(Slice),
}

impl Piece {
    pub(super) const EMPTY: Self = Self::mixed(Shape::Empty);

    pub(super) const fn mixed(shape: Shape) -> Self {
        Self {
            body: BodyId::STATIC,
            shape,
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        match self.shape {
            Shape::Empty => true,
            Shape::Branch(branch) => branch.is_empty(),
            _ => false,
        }
    }

    /// The source of a flat piece's first fragment.
    #[inline]
    pub(super) fn source<'t>(&self, tree: &'t Tree) -> Option<Element<'t>> {
        match self.shape {
            Shape::Branch(branch) if branch.is_flat() => {
                tree.fragments(branch).next().map(|first| first.source())
            }
            Shape::Cut { source, .. } => Some(tree.mesh().element(source)),
            _ => None,
        }
    }
}

/// See [`bsp_tree::Fork`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Fork {
    /// In the space of the piece's body.
    pub(super) plane: Option<Plane>,
    pub(super) depth: f64,
    /// Back, own, marks and front.
    pub(super) parts: [Piece; 4],
}

impl Fork {
    #[inline]
    pub(super) fn slab(&self) -> Option<Slab> {
        let depth = self.depth;
        self.plane.map(|plane| Slab { plane, depth })
    }

    /// The indices of its parts, for a view in the same space.
    #[inline]
    pub(super) fn near_to_far(&self, view: &View) -> [usize; 4] {
        match self.slab().map(|slab| slab.order(view)) {
            None | Some([Side::Back, Side::On, _]) => [FRONT, MARKS, OWN, BACK],
            Some([Side::Back, ..]) => [MARKS, OWN, FRONT, BACK],
            Some([_, Side::On, _]) => [BACK, MARKS, OWN, FRONT],
            Some(_) => [MARKS, OWN, BACK, FRONT],
        }
    }
}

pub(super) const BACK: usize = 0;
pub(super) const OWN: usize = 1;
pub(super) const MARKS: usize = 2;
pub(super) const FRONT: usize = 3;

/// One body of a cluster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) body: BodyId,
    pub(super) ball: Sphere,
    /// The largest radius in the cluster, whose members are sorted by the x of their centres.
    pub(super) widest_radius: f64,
    /// Whether the whole cluster is placed as points.
    pub(super) among_points: bool,
    /// The body, merged with what it carries.
    pub(super) content: Piece,
}

/// A piece waiting to be merged with others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) piece: Piece,
    /// In the world, and including the tolerance. For a ball, just its centre.
    pub(super) bounds: Aabb,
    /// About how many fragments a plane through it would cut.
    pub(super) weight: f32,
}

impl Item {
    /// Appends a body's whole tree, or each of its fragments if it is loose.
    pub(super) fn push_whole(id: BodyId, body: &Body, items: &mut Vec<Self>) {
        let (root, first) = (body.tree.root(), items.len());
        let item = |branch: Branch, bounds| Self {
            piece: Piece {
                body: id,
                shape: Shape::Branch(branch),
            },
            bounds,
            weight: (branch.len() as f32).sqrt(),
        };
        if !body.is_loose {
            return items.extend((!root.is_empty()).then(|| item(root, body.pose.bounds)));
        }
        let mut pending: SmallVec<[Branch; 32]> = smallvec![root];
        while let Some(branch) = pending.pop() {
            match body.tree.fork(branch) {
                Some(fork) => pending.extend(fork.parts()),
                None => items.extend((0..branch.len()).map(|index| {
                    let single = branch.slice(index..index + 1);
                    item(single, body.bounds_in_world(&body.tree.bounds(single)))
                })),
            }
        }
        // Polygons that coincide are drawn in the order that they come in.
        items[first..]
            .sort_unstable_by_key(|item| item.piece.source(&body.tree).map(|source| source.id()));
    }

    /// Appends what stands for a body among others.
    pub(super) fn push_placed(id: BodyId, body: &Body, items: &mut Vec<Self>) {
        match (body.pose.shown, body.is_point()) {
            (false, _) => {}
            (true, false) => Self::push_whole(id, body, items),
            (true, true) => items.push(Self {
                piece: Piece {
                    body: id,
                    shape: Shape::Ball,
                },
                bounds: Aabb::around([body.ball().center]),
                weight: 0.0,
            }),
        }
    }

    #[inline]
    pub(super) fn is_ball(&self) -> bool {
        matches!(self.piece.shape, Shape::Ball)
    }
}

/// The box and the fragment count of a piece, in its body's space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub(super) bounds: Aabb,
    pub(super) fragments: u32,
}

impl Extent {
    #[inline]
    pub(super) fn add(&mut self, other: &Self) {
        self.bounds = self.bounds.union(&other.bounds);
        self.fragments += other.fragments;
    }
}

/// How full each of an [`Arena`]'s lists was at some time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Level([u32; 4]);

#[derive(Clone, Debug, Default)]
pub(super) struct Arena {
    base: u32,
    forks: Vec<Fork>,
    /// One per fork. They are kept apart, since drawing does not read them.
    extents: Vec<Extent>,
    vertices: Vec<Vertex>,
    lists: Vec<Piece>,
    members: Vec<Member>,
}

impl Arena {
    pub(super) fn for_lane() -> Self {
        Self {
            base: LANE_BASE,
            ..Self::default()
        }
    }

    pub(super) fn clear(&mut self) {
        self.truncate(Level::default());
    }

    #[inline]
    pub(super) fn level(&self) -> Level {
        let lens = [
            self.forks.len(),
            self.vertices.len(),
            self.lists.len(),
            self.members.len(),
        ];
        Level(lens.map(|len| len as u32))
    }

    /// Forgets all that was added since it was at `level`.
    pub(super) fn truncate(&mut self, level: Level) {
        let [forks, vertices, lists, members] = level.0.map(|len| len as usize);
        self.forks.truncate(forks);
        self.extents.truncate(forks);
        self.vertices.truncate(vertices);
        self.lists.truncate(lists);
        self.members.truncate(members);
    }

    /// The number of entries, to tell when garbage has built up.
    pub(super) fn len(&self) -> usize {
        self.forks.len() + self.vertices.len() + self.lists.len() + self.members.len()
    }

    #[inline]
    pub(super) fn add_fork(&mut self, fork: Fork, extent: Extent) -> ForkId {
        self.forks.push(fork);
        self.extents.push(extent);
        ForkId(self.base + self.forks.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn add_ring(&mut self, ring: &[Vertex]) -> Slice {
        append(&mut self.vertices, self.base, ring.iter().copied())
    }

    /// A piece that draws some flat pieces in the order given.
    #[inline]
    pub(super) fn add_list(
        &mut self,
        body: BodyId,
        mut pieces: impl ExactSizeIterator<Item = Piece>,
    ) -> Piece {
        match pieces.len() {
            0 | 1 => pieces.next().unwrap_or(Piece::EMPTY),
            _ => Piece {
                body,
                shape: Shape::List(append(&mut self.lists, self.base, pieces)),
            },
        }
    }

    pub(super) fn add_members(&mut self, members: impl Iterator<Item = Member>) -> Slice {
        append(&mut self.members, self.base, members)
    }

    pub(super) fn fork_mut(&mut self, id: ForkId) -> &mut Fork {
        &mut self.forks[(id.0 - self.base) as usize]
    }

    pub(super) fn member_mut(&mut self, index: u32) -> &mut Member {
        &mut self.members[(index - self.base) as usize]
    }

    #[inline]
    fn range(&self, slice: Slice) -> Range<usize> {
        let start = (slice.start - self.base) as usize;
        start..start + slice.len as usize
    }
}

#[inline]
fn append<T>(to: &mut Vec<T>, base: u32, entries: impl Iterator<Item = T>) -> Slice {
    let start = to.len();
    to.extend(entries);
    Slice {
        start: base + start as u32,
        len: (to.len() - start) as u32,
    }
}

/// Reads pieces, wherever they are held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Store<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(super) shared: &'a Arena,
    pub(super) own: &'a Arena,
}

impl<'a> Store<'a> {
    #[inline]
    fn holder(&self, index: u32) -> &'a Arena {
        if index >= self.own.base {
            self.own
        } else {
            self.shared
        }
    }

    #[inline]
    pub(super) fn fork(&self, id: ForkId) -> &'a Fork {
        let arena = self.holder(id.0);
        &arena.forks[(id.0 - arena.base) as usize]
    }

    #[inline]
    pub(super) fn extent_of_fork(&self, id: ForkId) -> &'a Extent {
        let arena = self.holder(id.0);
        &arena.extents[(id.0 - arena.base) as usize]
    }

    #[inline]
    pub(crate) fn ring(&self, ring: Slice) -> &'a [Vertex] {
        let arena = self.holder(ring.start);
        &arena.vertices[arena.range(ring)]
    }

    #[inline]
    pub(super) fn list(&self, list: Slice) -> &'a [Piece] {
        let arena = self.holder(list.start);
        &arena.lists[arena.range(list)]
    }

    pub(super) fn members(&self, cluster: Slice) -> &'a [Member] {
        &self.own.members[self.own.range(cluster)]
    }

    /// Opens a subtree or a fork.
    #[inline]
    pub(super) fn open(&self, piece: Piece) -> Option<Fork> {
        match piece.shape {
            Shape::Fork(id) => Some(*self.fork(id)),
            Shape::Branch(branch) => {
                let fork = self.bodies[piece.body].tree.fork(branch)?;
                let part = |part: Branch| Piece {
                    shape: Shape::Branch(part),
                    ..piece
                };
                Some(Fork {
                    plane: fork.plane,
                    depth: fork.depth,
                    parts: [
                        part(fork.back),
                        part(fork.own),
                        part(fork.marks),
                        part(fork.front),
                    ],
                })
            }
            _ => None,
        }
    }

    /// Measures a piece of one body.
    #[inline]
    pub(super) fn extent(&self, piece: Piece) -> Extent {
        let of_flat = |piece: &Piece| match piece.shape {
            Shape::Branch(branch) => Extent {
                bounds: self.bodies[piece.body].tree.bounds(branch),
                fragments: branch.len() as u32,
            },
            Shape::Cut { ring, .. } => Extent {
                bounds: Aabb::around(self.ring(ring).iter().map(|vertex| vertex.position)),
                fragments: 1,
            },
            _ => Extent::default(),
        };
        match piece.shape {
            Shape::Fork(id) => *self.extent_of_fork(id),
            Shape::List(list) => {
                self.list(list)
                    .iter()
                    .fold(Extent::default(), |mut sum, piece| {
                        sum.add(&of_flat(piece));
                        sum
                    })
            }
            _ => of_flat(&piece),
        }
    }

    /// The fragments of a flat piece, each as a piece.
    #[inline]
    pub(super) fn singles(&self, flat: Piece) -> impl Iterator<Item = Piece> + use<'a> {
        let (listed, only) = match flat.shape {
            Shape::List(list) => (self.list(list), None),
            _ => (&[][..], Some(flat)),
        };
        listed.iter().copied().chain(only).flat_map(|piece| {
            let count = match piece.shape {
                Shape::Branch(branch) => branch.len(),
                _ => usize::from(!piece.is_empty()),
            };
            (0..count).map(move |index| match piece.shape {
                Shape::Branch(branch) => Piece {
                    shape: Shape::Branch(branch.slice(index..index + 1)),
                    ..piece
                },
                _ => piece,
            })
        })
    }

    /// The corners of a piece that is one fragment.
    #[inline]
    pub(crate) fn corners(&self, single: Piece) -> impl Iterator<Item = Vertex> + Clone + use<'a> {
        let (whole, cut) = match single.shape {
            Shape::Branch(branch) => (
                self.bodies[single.body].tree.fragments(branch).next(),
                &[][..],
            ),
            Shape::Cut { ring, .. } => (None, self.ring(ring)),
            _ => (None, &[][..]),
        };
        whole
            .into_iter()
            .flat_map(|fragment| fragment.ring())
            .chain(cut.iter().copied())
    }

    /// The kind of a flat piece's first fragment.
    pub(super) fn kind(&self, flat: Piece) -> Option<Kind> {
        let first = match flat.shape {
            Shape::List(list) => self.list(list)[0],
            _ => flat,
        };
        first
            .source(&self.bodies[first.body].tree)
            .map(|source| source.kind())
    }
}
