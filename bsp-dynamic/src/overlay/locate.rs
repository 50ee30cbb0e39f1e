//! Finding the leaf that a particle lives in, by a descent that cuts nothing.
//!
//! A leaf is only an address, so there is nothing to free when its last particle leaves.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Kind, Mark, Plane, Tolerance, View};
use bsp_tree::Order;

use super::blade::{self, Blade};
use super::cluster;
use super::store::{BACK, FRONT, ForkId, MARKS, OWN, Piece, Shape, Store};
use super::top::{CellId, Link};
use super::{Overlay, Tolerances};
use crate::body::Bodies;

/// The angle under which a plane is seen edge-on, so that marks in it may line up.
const EDGE_ON: f64 = 1e-3;
/// The angle under which a polygon as large as the scene is thinner on screen than the bound.
const INVISIBLE: f64 = 1e-6;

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

/// A particle on its way down.
struct Descent<'a> {
    point: DVec3,
    tolerance: Tolerance,
    scene: Tolerances,
    view: &'a View,
    is_tied: bool,
}

impl Overlay {
    pub(super) fn locate(
        &self,
        point: DVec3,
        tolerance: Tolerance,
        view: &View,
        bodies: &Bodies,
    ) -> Address {
        let tolerance = tolerance + self.tolerances.widest.residue();
        let mut descent = Descent {
            point,
            tolerance,
            scene: self.tolerances,
            view,
            is_tied: false,
        };
        let mut link = self.top.root;
        let cell = loop {
            match link {
                Link::Cell(cell) => break cell,
                Link::Split(split) => {
                    let split = &self.top.splits[split as usize];
                    let near = if view.is_in_front_of(&split.blade.plane) {
                        FRONT
                    } else {
                        BACK
                    };
                    let part = descent
                        .part_to_take(&split.blade, near, || self.top.has_marks_on(split, bodies));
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
                    let widest = (tolerance + body.pose.rounding + self.tolerances.widest)
                        .transformed(&body.pose.to_local);
                    local.insert((
                        piece.body,
                        body.pose.to_local.transform_point3(point),
                        widest,
                    ))
                }
            };
            let clear_side = |plane: Option<Plane>| {
                let plane = plane?;
                let distance = plane.distance(inside);
                (distance.abs() > widest.along(plane.normal)).then_some(distance > 0.0)
            };
            if let Shape::Branch(branch) = &mut piece.shape {
                while let Some(fork) = body.tree.fork(*branch)
                    && let Some(in_front) = clear_side(fork.plane)
                {
                    *branch = if in_front { fork.front } else { fork.back };
                }
            }
            let Some(fork) = store.open(piece) else { break };
            let part = match (clear_side(fork.plane), fork.plane) {
                (Some(in_front), _) => {
                    if in_front {
                        FRONT
                    } else {
                        BACK
                    }
                }
                (None, Some(plane)) => {
                    let is_in_front = body.view_inside(view).is_in_front_of(&plane);
                    let sides = if is_in_front {
                        [BACK, FRONT]
                    } else {
                        [FRONT, BACK]
                    };
                    descent.part_at_fork(body.plane_in_world(&plane), &fork.parts, sides, store)
                }
                (None, None) => descent.part_at_knot(fork.parts[OWN], store),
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

impl Descent<'_> {
    /// The side that the particle is on, or [`MARKS`] if it is on the plane.
    #[inline]
    fn part_at(&self, blade: &Blade) -> usize {
        let plane = &blade.plane;
        let own_margin = self.tolerance.along(plane.normal);
        let distance = plane.distance(self.point);
        let margin = own_margin + blade.host_margin;
        let rests = || {
            Aabb::from_center(self.point, self.tolerance.per_axis()).overlaps(&blade.host_bounds)
        };
        if distance.abs() > margin || (distance.abs() > own_margin && !rests()) {
            return if distance > 0.0 { FRONT } else { BACK };
        }
        MARKS
    }

    /// A particle on a plane goes down the near side, and so after all that it lies on, even what
    /// has just missed the plane. Only among marks that are seen edge-on does it have to stay.
    fn part_to_take(&mut self, blade: &Blade, near: usize, has_marks: impl Fn() -> bool) -> usize {
        let (part, plane) = (self.part_at(blade), &blade.plane);
        // An object's mark at the same place may be on the plane by its transform's rounding.
        let margin = (self.tolerance + self.scene.rounding).along(plane.normal) + blade.host_margin;
        if part != MARKS && plane.distance(self.point).abs() > margin {
            return part;
        }
        self.is_tied = true;
        if has_marks() {
            return if self.sees_under(EDGE_ON, plane) {
                part
            } else {
                near
            };
        }
        // Seen edge-on, a plane shows nothing to lie on, and what lines up should keep to its true
        // side. That is sure if the plane is an axis plane, or if only a polygon had put it there.
        let (distance, is_axis) = (
            plane.distance(self.point),
            plane.normal.abs().max_element() == 1.0,
        );
        let is_sure = distance.abs()
            > if is_axis {
                0.0
            } else {
                self.tolerance.along(plane.normal)
            };
        let angle = if blade.host.is_some() {
            INVISIBLE
        } else {
            EDGE_ON
        };
        match part {
            MARKS if !is_sure || !self.sees_under(angle, plane) => near,
            _ if distance > 0.0 => FRONT,
            _ => BACK,
        }
    }

    /// Whether the ray meets a plane under at most this angle. Lengths count in tolerances, so that
    /// scaling an axis changes nothing.
    fn sees_under(&self, angle: f64, plane: &Plane) -> bool {
        let (ray, unit) = (
            self.view.ray_direction(self.point),
            self.tolerance + self.scene.widest,
        );
        let length = (ray.abs() / unit.per_axis())
            .to_array()
            .into_iter()
            .fold(0.0, f64::max);
        let rise = ray.dot(plane.normal).abs();
        rise == 0.0 || rise / unit.along(plane.normal) <= angle * length
    }

    /// Marks that are a fork's own come before its other marks, so what they hide goes to the far side.
    fn part_at_fork(
        &mut self,
        plane: Plane,
        parts: &[Piece; 4],
        [far, near]: [usize; 2],
        store: Store<'_>,
    ) -> usize {
        let own = parts[OWN];
        let owns_marks = store.kind(own) > Some(Kind::Polygon);
        let has_marks = || owns_marks || !parts[MARKS].is_empty();
        let part = self.part_to_take(&Blade::hosting(plane, own, store), near, has_marks);
        if part != MARKS || !owns_marks {
            return part;
        }
        let (point, tolerance, view) = (self.point, self.tolerance, self.view);
        let marks = || {
            store
                .singles(own)
                .filter_map(|single| blade::mark_of(single, store))
        };
        let touches = |mark: Mark| mark.touches(point, tolerance);
        let particle = Mark {
            ends: [point; 2],
            is_point: true,
            tolerance,
        };
        let covers_it = |mark: Mark| {
            !touches(mark)
                && mark
                    .ends
                    .iter()
                    .all(|&end| particle.is_covered_by(end, mark.tolerance, view))
        };
        // It goes after a segment that it lies on, unless that is seen end-on with a mark before it.
        let is_hidden = marks().any(covers_it)
            || !marks().any(touches)
                && store.singles(own).any(|mark| {
                    self.facing(mark, store)
                        .is_some_and(|facing| !view.is_in_front_of(&facing))
                });
        if is_hidden { far } else { MARKS }
    }

    fn part_at_knot(&mut self, points: Piece, store: Store<'_>) -> usize {
        self.is_tied = true;
        let knot = store
            .singles(points)
            .next()
            .and_then(|point| blade::mark_of(point, store));
        if knot.is_some_and(|knot| knot.is_covered_by(self.point, self.tolerance, self.view)) {
            FRONT
        } else {
            BACK
        }
    }

    /// The plane of a leaf's fragment, turned to the particle's side.
    fn facing(&mut self, leaf: Piece, store: Store<'_>) -> Option<Plane> {
        let mark = blade::mark_of(leaf, store);
        self.is_tied |= mark.is_some();
        let plane = (mark.and_then(|mark| mark.plane_facing(self.view)))
            .or_else(|| blade::plane_of(leaf, &Aabb::EMPTY, Tolerance::default(), store))?;
        let body = &store.bodies[leaf.body];
        let widest = (self.tolerance + body.pose.widest_in_world).along(plane.normal);
        let is_clear = plane.distance(self.point).abs() > widest;
        let blade = if is_clear {
            Blade::free(plane)
        } else {
            Blade::hosting(plane, leaf, store)
        };
        let part = self.part_at(&blade);
        self.is_tied |= part == MARKS;
        let is_behind = part == BACK || (part == MARKS && !self.view.is_in_front_of(&plane));
        Some(if is_behind {
            Plane {
                normal: -plane.normal,
                offset: -plane.offset,
            }
        } else {
            plane
        })
    }
}
