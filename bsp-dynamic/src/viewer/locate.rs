//! Finding where in the order a particle goes, by a descent that cuts nothing.
//!
//! A particle that keeps clear of every plane belongs in the gap that the descent ends in. One that
//! comes near a plane, or ends beside segments and points, casts its own ray, and is
//! moved as little as it takes to come after what it lies on or covers, and before what covers it.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Mark, Slab};
use bsp_geom::{Aabb, Kind, Plane, Tolerance, View};
use bsp_tree::internals::{NO_PLANE, Nodes};
use smallvec::SmallVec;

use super::leaves::Leaves;
use super::particle_ray::{Belongs, ParticleRay};
use crate::body::{Body, BodyId};
use crate::overlay::batch::{Reference, flat_slab, source_of};
use crate::overlay::cell::RegionId;
use crate::overlay::walk::{Merged, Opened, Part, members, sort_near_first};

/// A ray is not tested against each polygon of a larger flat branch, only against their plane.
const FEW_POLYGONS: usize = 32;
/// A fragment, what lies on it and a slab may each be off a plane by a tolerance or so.
const NEAR: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// So many indices into a leaf, for as long as that and the view stay as they are.
    InLeaf(RegionId, u32),
    /// It is near a plane, in a cluster or beside a sheet, so any change may move it.
    UntilAnyChange,
}

#[derive(Clone, Copy)]
pub(super) struct Locator<'a> {
    merged: Merged<'a>,
    leaves: &'a Leaves,
    view: View,
    /// Of all that is shown.
    bounds: Aabb,
    widest: Tolerance,
}

/// A part, and where its indices start.
type Placed<'a> = (Part<'a>, u32);

/// A particle and its ray, in the world or in one body's space.
#[derive(Clone, Copy)]
struct Probe {
    space: BodyId,
    point: DVec3,
    /// A step along it is one unit in the world.
    to_eye: DVec3,
    /// The steps that it takes to move one unit along each axis.
    per_unit: DVec3,
    view: View,
    /// How far it may be from what it lies on, and what arithmetic may add to a distance.
    near: Tolerance,
    noise: Tolerance,
}

impl Probe {
    #[inline]
    fn enter(&mut self, space: BodyId, world: &Self, body: &Body) -> &Self {
        if space.is_static() {
            *self = *world;
        } else if space != self.space {
            let to_local = &body.pose.to_local;
            let to_eye = to_local.transform_vector3(world.to_eye);
            *self = Self {
                space,
                point: to_local.transform_point3(world.point),
                to_eye,
                per_unit: to_eye.recip(),
                view: body.view_inside(&world.view),
                near: world.near.transformed(to_local),
                noise: world.noise.transformed(to_local),
            };
        }
        self
    }

    /// Whether a stretch of the ray keeps clear of a box.
    #[inline]
    fn misses(&self, bounds: &Aabb, stretch: [f64; 2]) -> bool {
        let bounds = bounds.grown(NEAR * self.near.per_axis());
        let (low, high) = (bounds.min - self.point, bounds.max - self.point);
        let (a, b) = (low * self.per_unit, high * self.per_unit);
        // Along an axis that the ray does not move on, only where it starts counts.
        let moves = self.per_unit.is_finite_mask();
        let is_beside = !moves & (low.cmpgt(DVec3::ZERO) | high.cmplt(DVec3::ZERO));
        let enters = DVec3::select(moves, a.min(b), DVec3::NEG_INFINITY).max_element();
        let leaves = DVec3::select(moves, a.max(b), DVec3::INFINITY).min_element();
        is_beside.any() | (enters > leaves) | (enters > stretch[1]) | (leaves < stretch[0])
    }

    #[inline]
    fn band(&self, slab: &Slab) -> f64 {
        NEAR * self.near.along(slab.plane.normal) + slab.depth
    }
}

impl<'a> Locator<'a> {
    pub(super) fn new(merged: Merged<'a>, leaves: &'a Leaves, view: View) -> Self {
        let (mut bounds, mut widest) = (Aabb::EMPTY, Tolerance::default());
        for body in (merged.bodies.iter()).filter(|body| body.pose.shown) {
            (bounds, widest) = (
                bounds.union(&body.pose.bounds),
                widest.max(body.pose.widest),
            );
        }
        Self {
            merged,
            leaves,
            view,
            bounds,
            widest,
        }
    }

    /// The position of the index that a particle goes before.
    pub(super) fn locate(&self, point: DVec3, tolerance: Tolerance) -> (u32, Place) {
        let all = self.bounds.union(&Aabb::around([point]));
        let noise = Tolerance::of_arithmetic(&all) + self.widest.residue();
        let to_eye = -self.view.ray_direction(point).normalize_or_zero();
        let world = Probe {
            space: BodyId::STATIC,
            point,
            to_eye,
            per_unit: to_eye.recip(),
            view: self.view,
            near: self.widest + tolerance + noise,
            noise,
        };
        let ray = || {
            let (beyond, eye) = (2.0 * all.diagonal(), self.view.eye_point());
            ParticleRay {
                point,
                tolerance,
                view: self.view,
                to_eye: world.to_eye,
                ends: [
                    -beyond,
                    eye.map_or(beyond, |eye| eye.distance(point).min(beyond)),
                ],
                noise,
                counts_edges: false,
            }
        };
        let (bodies, mut probe) = (self.merged.bodies, world);
        let (mut part, mut position, mut leaf) = (self.merged.root(), 0, RegionId::default());
        // Where it first came near a plane, and how far along its ray that may matter.
        let (mut first_near, mut reach, mut holds_until_any_change) = (None, 0.0_f64, false);
        loop {
            if let Part::Region(id) = part {
                (leaf, position) = (id, self.leaves.start_of(id));
            }
            let (slab, space, parts) = match self.merged.open(part) {
                Opened::Same(same) => {
                    part = same;
                    continue;
                }
                Opened::Cluster(cell, cluster, slot) => {
                    let nearest = cluster.nearest(point);
                    part = Part::Member(cell, nearest as u32, slot + nearest as u32);
                    // Leaves have starts of their own.
                    if self.merged.overlay.region(leaf).is_leaf() {
                        let distance = cluster.distances(self.view);
                        let key =
                            |member: usize| (distance(&cluster.members[member].sphere), member);
                        let farther = members(cell, cluster, slot)
                            .enumerate()
                            .filter(|&(other, _)| key(other) > key(nearest));
                        position += farther
                            .map(|(_, other)| other.index_count(bodies))
                            .sum::<u32>();
                    }
                    holds_until_any_change = true;
                    continue;
                }
                Opened::Fork(slab, space, parts) => (slab, space, parts),
                Opened::Flat(_, branch) if branch.is_empty() => break,
                Opened::Flat(space, branch) | Opened::Cut(space, branch, _) => {
                    let slab =
                        flat_slab(branch, &bodies[space].tree).unwrap_or(Slab::thin(NO_PLANE));
                    (slab, space, [Part::Empty, part, Part::Empty, Part::Empty])
                }
            };
            if slab.plane.normal == NO_PLANE.normal && self.is_sheet(part) {
                // A ray meets a sheet once, so a particle goes before or after all of it. Then no face
                // beside the one that it is over is drawn across its billboard.
                let ray = ParticleRay {
                    counts_edges: true,
                    ..ray()
                };
                let is_after = match self.cast((part, position), &world, &ray, ray.ends) {
                    (0, u32::MAX) => {
                        self.is_on_near_side(part, probe.enter(space, &world, &bodies[space]))
                    }
                    (after, _) => after > 0,
                };
                position += part.index_count(bodies) * u32::from(is_after);
                holds_until_any_change = true;
                break;
            }
            if slab.plane.normal == NO_PLANE.normal {
                (first_near, reach) = (first_near.or(Some((part, position))), f64::INFINITY);
                break;
            }
            let probe = probe.enter(space, &world, &bodies[space]);
            let (distance, band) = (slab.plane.distance(probe.point), probe.band(&slab));
            if distance.abs() <= band {
                first_near = first_near.or(Some((part, position)));
                reach = reach.max(2.0 * band / slab.plane.normal.dot(probe.to_eye).abs());
            }
            // Noise must not part particles whose ray lies in the plane, so the test is a little beyond it.
            let beyond = Mark::ODD_FRACTION * NEAR * probe.noise.along(slab.plane.normal);
            let is_in_front = if probe.view.is_in_front_of(&slab.plane) {
                distance >= -beyond
            } else {
                distance > beyond
            };
            let chosen = if is_in_front { 3 } else { 0 };
            let before = slab
                .arrange([0, 1, 2, 3], &probe.view)
                .into_iter()
                .take_while(|&other| other != chosen);
            position += before
                .map(|other| parts[other].index_count(bodies))
                .sum::<u32>();
            part = parts[chosen];
        }
        let Some(start) = first_near else {
            let place = Place::InLeaf(leaf, position - self.leaves.start_of(leaf));
            return (
                position,
                if holds_until_any_change {
                    Place::UntilAnyChange
                } else {
                    place
                },
            );
        };
        let ray = ray();
        let (after, before) = self.cast(
            start,
            &world,
            &ray,
            ray.ends.map(|end| end.max(-reach).min(reach)),
        );
        (position.max(after).min(before), Place::UntilAnyChange)
    }

    /// Whether a part that has no plane is of polygons.
    fn is_sheet(&self, part: Part<'_>) -> bool {
        let (Part::Branch(body, branch) | Part::List(_, body, &[Reference { branch, .. }, ..])) =
            part
        else {
            return false;
        };
        source_of(branch, &self.merged.bodies[body].tree).kind() == Kind::Polygon
    }

    /// Whether a particle is on the eye's side of a sheet that its ray misses, taking the sheet as flat.
    fn is_on_near_side(&self, sheet: Part<'_>, probe: &Probe) -> bool {
        let tree = &self.merged.bodies[probe.space].tree;
        let bounds = match sheet {
            Part::Branch(_, branch) => tree.bounds(branch),
            Part::List(.., list) => (list.iter()).fold(Aabb::EMPTY, |all, it| {
                all.union(&it.bounds.unpack(Nodes(tree).origin()))
            }),
            _ => unreachable!("nothing else is a sheet"),
        };
        let axis = bounds.size().min_position();
        let middle = Plane::on_axis(axis, bounds.center()[axis]);
        (middle.distance(probe.point) >= 0.0) == probe.view.is_in_front_of(&middle)
    }

    /// The positions that a particle must be between, for what a stretch of its ray meets in a part.
    fn cast(
        &self,
        start: Placed<'a>,
        world: &Probe,
        ray: &ParticleRay,
        stretch: [f64; 2],
    ) -> (u32, u32) {
        let (bodies, mut probe, mut limits) = (self.merged.bodies, *world, (0, u32::MAX));
        let mut pending = SmallVec::<[(Placed<'a>, [f64; 2]); 64]>::new();
        pending.push((start, stretch));
        let mut judge = |belongs: Belongs, start: u32, len: u32| match belongs {
            Belongs::Before => limits.1 = limits.1.min(start),
            Belongs::After => limits.0 = limits.0.max(start + len),
            Belongs::Anywhere => {}
        };

        while let Some(((part, mut position), stretch)) = pending.pop() {
            let is_missed = match part {
                Part::Region(id) => {
                    position = self.leaves.start_of(id);
                    false
                }
                Part::Branch(space, branch) if !branch.is_flat() => {
                    let body = &bodies[space];
                    (probe.enter(space, world, body)).misses(&body.tree.bounds(branch), stretch)
                }
                Part::List(_, space, list) | Part::Row(_, space, list) => {
                    let (body, origin) = (&bodies[space], Nodes(&bodies[space].tree).origin());
                    let probe = probe.enter(space, world, body);
                    (list.iter()).all(|it| probe.misses(&it.bounds.unpack(origin), ray.ends))
                }
                _ => false,
            };
            if is_missed {
                continue;
            }
            match self.merged.open(part) {
                Opened::Same(same) => pending.push(((same, position), stretch)),
                Opened::Cluster(cell, cluster, slot) => {
                    let mut members =
                        SmallVec::<[Part<'a>; 16]>::from_iter(members(cell, cluster, slot));
                    sort_near_first(&mut members, cluster, self.view);
                    for member in members.into_iter().rev() {
                        pending.push(((member, position), stretch));
                        position += member.index_count(bodies);
                    }
                }
                Opened::Fork(slab, space, parts) => {
                    let probe = probe.enter(space, world, &bodies[space]);
                    let (distance, band) = (slab.plane.distance(probe.point), probe.band(&slab));
                    let within = |low: f64, high: f64| {
                        narrowed(
                            stretch,
                            slab.plane.normal.dot(probe.to_eye),
                            [low - distance, high - distance],
                        )
                    };
                    let (back, middle, front) = (
                        within(f64::NEG_INFINITY, band),
                        within(-band, band),
                        within(-band, f64::INFINITY),
                    );
                    let parts = [
                        (parts[0], back),
                        (parts[1], middle),
                        (parts[2], middle),
                        (parts[3], front),
                    ];
                    for (part, stretch) in slab.arrange(parts, &probe.view) {
                        pending.extend(
                            stretch
                                .filter(|_| !part.is_empty())
                                .map(|stretch| ((part, position), stretch)),
                        );
                        position += part.index_count(bodies);
                    }
                }
                Opened::Cut(space, branch, ring) => {
                    let len = part.index_count(bodies);
                    judge(
                        ray.judge(&bodies[space], branch, ring.iter().copied()),
                        position,
                        len,
                    );
                }
                Opened::Flat(space, branch) => {
                    let body = &bodies[space];
                    if let Some(slab) = (branch.len() > FEW_POLYGONS)
                        .then(|| flat_slab(branch, &body.tree))
                        .flatten()
                    {
                        let plane = body.slab_in_world(&slab).plane;
                        if ray.judge_plane(&plane, body.pose.widest) == Belongs::After {
                            judge(Belongs::After, position, part.index_count(bodies));
                        }
                        continue;
                    }
                    let (probe, nodes) = (probe.enter(space, world, body), Nodes(&body.tree));
                    let (boxes, origin) = (nodes.boxes(), nodes.origin());
                    for (fragment, offset) in body.tree.fragments(branch).zip(0..) {
                        let (single, len) =
                            (branch.fragment(offset), fragment.indices().len() as u32);
                        if branch.len() == 1
                            || !probe.misses(&boxes.of(single).unpack(origin), ray.ends)
                        {
                            judge(ray.judge(body, single, fragment.ring()), position, len);
                        }
                        position += len;
                    }
                }
            }
        }
        limits
    }
}

/// The part of a stretch over which `slope` times the way along it is within `bounds`.
fn narrowed(stretch: [f64; 2], slope: f64, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    if slope == 0.0 {
        return (low <= 0.0 && 0.0 <= high).then_some(stretch);
    }
    let (a, b) = (low / slope, high / slope);
    Some([stretch[0].max(a.min(b)), stretch[1].min(a.max(b))]).filter(|[start, end]| start <= end)
}
