//! Merging the items of one cell into a single piece.

use bsp_geom::{Kind, Mark, MarkSplit, Slab, Tolerance};

use super::blade::{self, Blade};
use super::budget::Budget;
use super::cluster;
use super::divide::{Divider, Workshop};
use super::store::{
    BACK, Extent, FRONT, Fork, ForkId, Item, Level, MARKS, Member, OWN, Piece, Shape,
};
use crate::Error;
use crate::body::BodyId;
use crate::handle::Rank;

/// Where a merged piece goes.
#[derive(Clone, Copy, Debug)]
enum Target {
    Root,
    Part(ForkId, usize),
    Content(u32),
}

/// Items to merge: the last `len` on the stack.
#[derive(Clone, Copy, Debug)]
struct Task {
    len: usize,
    target: Target,
    /// How many slabs they are in.
    nesting: u8,
    /// The arena's when it was made. No task that is left needs anything newer.
    level: Level,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Merger {
    divider: Divider,
    stack: Vec<Item>,
    tasks: Vec<Task>,
    /// That of the task in hand.
    nesting: u8,
    members: Vec<Member>,
    family: Vec<BodyId>,
    marks: Vec<Mark>,
    /// Flat pieces, with the keys that put them in drawing order.
    ties: Vec<((Kind, Rank, usize), Piece)>,
}

impl Merger {
    /// Merges some items, which all lie `on` a slab if one is given.
    pub(super) fn merge(
        &mut self,
        shop: &mut Workshop<'_>,
        items: &[Item],
        on: Option<Slab>,
        budget: &Budget,
    ) -> Result<Piece, Error> {
        self.stack.clear();
        self.tasks.clear();
        self.nesting = 0;
        let mut root = Piece::EMPTY;
        if on.is_some() && !items.is_empty() {
            self.divider.back.clear();
            self.divider.front.clear();
            self.divider.on.clear();
            self.divider.on.extend_from_slice(items);
            root = self.fork(shop, on);
        } else {
            self.stack.extend_from_slice(items);
            self.tasks.push(Task {
                len: items.len(),
                target: Target::Root,
                nesting: 0,
                level: shop.own.level(),
            });
        }
        while let Some(task) = self.tasks.pop() {
            if budget.is_only_counting() {
                shop.own.truncate(task.level);
            }
            self.nesting = task.nesting;
            let piece = self.step(shop, self.stack.len() - task.len);
            match task.target {
                Target::Root => root = piece,
                Target::Part(fork, part) => shop.own.fork_mut(fork).parts[part] = piece,
                Target::Content(member) => shop.own.member_mut(member).content = piece,
            }
            budget.spend(self.divider.take_cuts())?;
        }
        Ok(root)
    }

    /// Takes the items from `start` off the stack and returns their piece, with tasks for its parts.
    fn step(&mut self, shop: &mut Workshop<'_>, start: usize) -> Piece {
        loop {
            let items = &self.stack[start..];
            if items.is_empty() || (items.len() == 1 && !items[0].is_ball()) {
                return self
                    .stack
                    .drain(start..)
                    .next()
                    .map_or(Piece::EMPTY, |item| item.piece);
            }
            if cluster::gather(items, shop.bodies, &mut self.members) {
                self.stack.truncate(start);
                return self.cluster(shop);
            }
            self.marks.clear();
            self.marks.extend(
                items
                    .iter()
                    .map_while(|item| blade::mark_of(item.piece, shop.store())),
            );
            if self.marks.len() == items.len() {
                return self.order_marks(shop, start);
            }
            if let Some(blade) = self.divider.divide(shop, &mut self.stack, start) {
                self.stack.truncate(start);
                return self.fork(shop, Some(blade.slab()));
            }
        }
    }

    /// Makes the fork of what the divider holds.
    fn fork(&mut self, shop: &mut Workshop<'_>, slab: Option<Slab>) -> Piece {
        let store = shop.store();
        self.ties.clear();
        self.divider.on.retain(|&Item { piece, .. }| {
            let is_polygon = store.kind(piece) == Some(Kind::Polygon);
            if is_polygon {
                // A body's own polygons are in order already.
                let listed = if let Shape::List(list) = piece.shape {
                    store.list(list)
                } else {
                    std::slice::from_ref(&piece)
                };
                for &piece in listed {
                    self.ties.push((
                        (
                            Kind::Polygon,
                            store.bodies[piece.body].rank,
                            self.ties.len(),
                        ),
                        piece,
                    ));
                }
            }
            !is_polygon
        });
        self.fork_with_ties(shop, slab)
    }

    fn fork_with_ties(&mut self, shop: &mut Workshop<'_>, slab: Option<Slab>) -> Piece {
        self.ties.sort_unstable_by_key(|&(key, _)| key);
        let mut parts = [Piece::EMPTY; 4];
        parts[OWN] = shop
            .own
            .add_list(BodyId::STATIC, self.ties.iter().map(|&(_, piece)| piece));
        let (plane, depth) = (
            slab.map(|slab| slab.plane),
            slab.map_or(0.0, |slab| slab.depth),
        );
        let fork = shop.own.add_fork(
            Fork {
                plane,
                depth,
                parts,
            },
            Extent::default(),
        );
        let Divider {
            back, on, front, ..
        } = &self.divider;
        for (part, items) in [(BACK, back), (MARKS, on), (FRONT, front)] {
            match items[..] {
                [] => {}
                [only] if !only.is_ball() => shop.own.fork_mut(fork).parts[part] = only.piece,
                _ => {
                    self.stack.extend_from_slice(items);
                    self.tasks.push(Task {
                        len: items.len(),
                        target: Target::Part(fork, part),
                        nesting: self.nesting.saturating_add(u8::from(part == MARKS)),
                        level: shop.own.level(),
                    });
                }
            }
        }
        Piece::mixed(Shape::Fork(fork))
    }

    /// Takes a step among items that are each one segment or point.
    fn order_marks(&mut self, shop: &mut Workshop<'_>, start: usize) -> Piece {
        let count = self.marks.len();
        // A point at the origin has no tolerance, yet must be on a plane that is put through it.
        let noises = self.stack[start..]
            .iter()
            .map(|item| shop.bodies[item.piece.body].noise());
        let noise = noises.fold(Tolerance::default(), Tolerance::max);
        self.marks
            .iter_mut()
            .for_each(|mark| mark.tolerance = mark.tolerance + noise);
        let (slab, behind) = match Mark::split(&self.marks, count.wrapping_mul(0x9e37_79b9) >> 8) {
            MarkSplit::Plane(plane) => {
                let mut blade = Blade::free(plane);
                blade.noise = noise.along(plane.normal);
                self.divider
                    .partition(shop, &self.stack[start..], &blade, None);
                let Divider {
                    back, on, front, ..
                } = &self.divider;
                // Sides are decided in each body's space, where rounding may fall the other way.
                if [back, on, front].iter().all(|items| items.len() < count) {
                    self.divider.deepen_slab(shop, &mut blade);
                    if self.nesting < Slab::MOST_NESTED {
                        self.divider.fill_slab(shop, &blade);
                    }
                    self.stack.truncate(start);
                    return self.fork(shop, Some(blade.slab()));
                }
                (Some(Slab::thin(plane)), None)
            }
            MarkSplit::Stack(plane) => (Some(Slab::thin(plane)), None),
            MarkSplit::Knot => (None, Some(Kind::Segment)),
        };
        self.divider.back.clear();
        self.divider.on.clear();
        self.divider.front.clear();
        self.ties.clear();
        for item in self.stack.drain(start..) {
            let body = &shop.bodies[item.piece.body];
            match item.piece.source(&body.tree) {
                Some(source) if Some(source.kind()) != behind => {
                    self.ties
                        .push(((source.kind(), body.rank, source.id().index()), item.piece));
                }
                _ => self.divider.back.push(item),
            }
        }
        self.fork_with_ties(shop, slab)
    }

    /// Makes the cluster of `self.members`, with a task for each ball's contents.
    fn cluster(&mut self, shop: &mut Workshop<'_>) -> Piece {
        let (bodies, cluster) = (
            shop.bodies,
            shop.own.add_members(self.members.iter().copied()),
        );
        for (member, index) in self.members.iter().zip(cluster.start..) {
            if member.content.shape == Shape::Ball {
                let start = self.stack.len();
                bodies.family(member.body, &mut self.family, |body| !body.is_point());
                Item::push_whole(member.body, &bodies[member.body], &mut self.stack);
                for &id in &self.family[1..] {
                    Item::push_placed(id, &bodies[id], &mut self.stack);
                }
                self.tasks.push(Task {
                    len: self.stack.len() - start,
                    target: Target::Content(index),
                    nesting: self.nesting,
                    level: shop.own.level(),
                });
            }
        }
        Piece::mixed(Shape::Cluster(cluster))
    }
}
