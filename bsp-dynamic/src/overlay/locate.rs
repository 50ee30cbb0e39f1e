//! Finding the leaf that a particle lives in, by a descent that cuts nothing.
//!
//! A leaf is only an address, so there is nothing to free when its last particle leaves.

use bsp_geom::glam::DVec3;
use bsp_geom::{Kind, Plane, Slab, Tolerance, View};
use bsp_tree::Order;

use super::Overlay;
use super::blade::Blade;
use super::cluster;
use super::side::{Descent, Eye};
use super::store::{BACK, FRONT, ForkId, OWN, Piece, Shape};
use super::top::{CellId, Link};
use crate::body::Bodies;

/// A place in a merged cell that holds one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site(u64);

impl Site {
    pub(super) const ROOT: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn part(fork: ForkId, part: usize) -> Self {
        Self(u64::from(fork.0) << 3 | part as u64)
    }

    pub(super) fn member(index: u32) -> Self {
        Self(u64::from(index) << 3 | 4)
    }
}

/// Where a particle is, in every view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub(crate) cell: CellId,
    /// The cell that it was in before.
    pub(super) left: Option<CellId>,
    pub(super) site: Site,
    /// What it is beside: nothing, or one fragment.
    pub(super) leaf: Piece,
    /// That fragment's plane, facing the particle.
    pub(super) facing: Option<Plane>,
    /// Whether it holds only until the view or a body changes, as when the particle is on a plane.
    pub(super) is_tied: bool,
    /// The number of the frame that found it.
    pub(super) found_in: u64,
}

/// A particle's place in one view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(super) cell: CellId,
    pub(super) site: Site,
    /// The position in the body's order that it goes before. Beside a cut fragment, 0 or 1.
    pub(super) position: u32,
    pub(super) depth: f64,
    pub(super) particle: u32,
}

impl Address {
    pub(super) fn entry(
        &self,
        particle: u32,
        point: DVec3,
        view: &View,
        orders: &[Order],
    ) -> Entry {
        let start = match self.leaf.shape {
            Shape::Branch(branch) => orders[self.leaf.body.0 as usize].place(branch).start,
            _ => 0,
        };
        let is_after = self.facing.is_some_and(|plane| view.is_in_front_of(&plane));
        Entry {
            cell: self.cell,
            site: self.site,
            position: start + u32::from(is_after),
            depth: view.depth(point),
            particle,
        }
    }
}

impl Overlay {
    pub(super) fn locate(
        &self,
        point: DVec3,
        tolerance: Tolerance,
        view: &View,
        bodies: &Bodies,
    ) -> Address {
        let tolerance = tolerance + self.top.summary.widest.residue();
        let mut descent = Descent {
            point,
            tolerance,
            view,
            top: &self.top,
            bodies,
            is_tied: false,
        };
        let mut link = self.top.root;
        let cell = loop {
            match link {
                Link::Cell(cell) => break cell,
                Link::Split(split) => {
                    let split = &self.top.splits[split as usize];
                    let part = descent.part_at(&split.blade, Eye::at(&split.blade.slab(), view));
                    link = split.sides[part.saturating_sub(1)];
                }
            }
        };
        let (merged, store) = self.cell(cell, bodies);
        let (mut piece, mut site) = (merged.root, Site::ROOT);
        // The point in the space of a body, and a margin that covers every tolerance there.
        let mut local = None;
        loop {
            if let Shape::Cluster(cluster) = piece.shape {
                let members = store.members(cluster);
                let index = cluster::nearest(members, point);
                (piece, site) = (
                    members[index].content,
                    Site::member(cluster.start + index as u32),
                );
                continue;
            }
            let body = &bodies[piece.body];
            let (_, inside, widest) = *match local {
                Some(ref known @ (id, _, _)) if id == piece.body => known,
                _ => {
                    let widest = (tolerance + body.pose.rounding + self.top.summary.widest)
                        .transformed(&body.pose.to_local);
                    local.insert((
                        piece.body,
                        body.pose.to_local.transform_point3(point),
                        widest,
                    ))
                }
            };
            let clear_side = |plane: Option<Plane>, depth: f64| {
                let plane = plane?;
                let distance = plane.distance(inside);
                (distance.abs() > widest.along(plane.normal) + depth).then_some(distance > 0.0)
            };
            if let Shape::Branch(branch) = &mut piece.shape {
                while let Some(fork) = body.tree.fork(*branch)
                    && (!body.tree.has_marks() || fork.back.len() + fork.front.len() > 0)
                    && let Some(in_front) = clear_side(fork.plane, fork.depth)
                {
                    *branch = if in_front { fork.front } else { fork.back };
                }
            }
            let Some(fork) = store.open(piece) else { break };
            let own = fork.parts[OWN];
            let eye = |slab: &Slab| Eye::at(slab, &body.view_inside(view));
            let part = match (fork.slab(), clear_side(fork.plane, fork.depth)) {
                (None, _) => descent.part_at_knot(own, store),
                (Some(slab), _)
                    if self.top.summary.has_marks && store.kind(own) > Some(Kind::Polygon) =>
                {
                    descent.part_at_stack(own, eye(&slab), store)
                }
                (_, Some(true)) => FRONT,
                (_, Some(false)) => BACK,
                (Some(slab), None) => {
                    let Slab { plane, depth } = body.slab_in_world(&slab);
                    let mut blade = Blade::hosting(plane, own, store);
                    blade.depth = depth;
                    descent.part_at(&blade, eye(&slab))
                }
            };
            if let Shape::Fork(id) = piece.shape {
                site = Site::part(id, part);
            }
            piece = fork.parts[part];
        }
        let facing = descent.facing(piece, store);
        Address {
            cell,
            left: None,
            site,
            leaf: piece,
            facing,
            is_tied: descent.is_tied,
            found_in: self.frame,
        }
    }
}
