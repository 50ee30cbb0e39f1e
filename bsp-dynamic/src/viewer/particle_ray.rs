//! The ray from the eye through a particle, and where each fragment that it meets puts the particle.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Plane, Tolerance, View};
use bsp_tree::Branch;
use bsp_tree::internals::{
    ConvexShape, Mark, NodeKind, RawTree, Sides, Slab, Vertex, plane_rounding,
};
use smallvec::SmallVec;

use crate::body::{Bodies, Body, BodyId};
use crate::overlay::body_fragment::{BodyFragment, first_fragment, leaf_slab};
use crate::overlay::walk::SceneBranch;
use crate::particle::Particle;

/// How many tolerances from a plane count as near it. A fragment, what lies on that, and the plane's slab may
/// each be off by one or so.
pub(super) const NEAR: f64 = 4.0;

/// Where a particle belongs beside a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Belongs {
    Before,
    After,
    Anywhere,
}

/// A part of the ray, as distances in the world from the particle towards the eye.
#[derive(Clone, Copy)]
pub(super) struct RayInterval {
    far: f64,
    near: f64,
}

impl RayInterval {
    /// What is within `reach` of the particle.
    pub(super) fn within(self, reach: f64) -> Self {
        let (far, near) = (self.far.max(-reach), self.near.min(reach));
        Self { far, near }
    }
}

/// The particle and its ray, in the world or in one body's space.
#[derive(Clone, Copy)]
pub(super) struct LocalRay {
    space: BodyId,
    pub(super) point: DVec3,
    /// A step along it is one unit in the world.
    pub(super) to_eye: DVec3,
    /// The steps that it takes to move one unit along each axis.
    per_unit: DVec3,
    pub(super) view: View,
    /// How far the particle may be from anything in the scene that it lies on.
    widest: Tolerance,
    /// What arithmetic may add to a distance.
    pub(super) noise: Tolerance,
}

impl LocalRay {
    /// The distance from a slab's plane within which things may be on its other side.
    #[inline]
    pub(super) fn tie_band(&self, slab: &Slab) -> f64 {
        NEAR * self.widest.along(slab.plane.normal) + slab.depth
    }

    /// Whether an interval keeps clear of a box.
    #[inline]
    pub(super) fn misses(&self, bounds: &Aabb, interval: RayInterval) -> bool {
        let bounds = bounds.grown(NEAR * self.widest.per_axis());
        let (low, high) = (bounds.min - self.point, bounds.max - self.point);
        let (a, b) = (low * self.per_unit, high * self.per_unit);
        // Along an axis that the ray does not move on, only where it starts counts.
        let moves = self.per_unit.is_finite_mask();
        let is_beside = !moves & (low.cmpgt(DVec3::ZERO) | high.cmplt(DVec3::ZERO));
        let enters = DVec3::select(moves, a.min(b), DVec3::NEG_INFINITY).max_element();
        let leaves = DVec3::select(moves, a.max(b), DVec3::INFINITY).min_element();
        is_beside.any() | (enters > leaves) | (enters > interval.near) | (leaves < interval.far)
    }

    /// What of an interval may meet each side of a node. They overlap by the tie band.
    #[inline]
    pub(super) fn divide(
        &self,
        interval: RayInterval,
        kind: NodeKind,
    ) -> Sides<Option<RayInterval>> {
        let NodeKind::Split(slab) = kind else {
            let [back, on, front] = [Some(interval); 3];
            return Sides { back, on, front };
        };
        let (distance, tie_band) = (slab.plane.distance(self.point), self.tie_band(&slab));
        let slope = slab.plane.normal.dot(self.to_eye);
        let between = |low: f64, high: f64| {
            if slope == 0.0 {
                return (low <= distance && distance <= high).then_some(interval);
            }
            let (a, b) = ((low - distance) / slope, (high - distance) / slope);
            let (far, near) = (interval.far.max(a.min(b)), interval.near.min(a.max(b)));
            (far <= near).then_some(RayInterval { far, near })
        };
        let (back, front) = (
            between(-f64::INFINITY, tie_band),
            between(-tie_band, f64::INFINITY),
        );
        let on = between(-tie_band, tie_band);
        Sides { back, on, front }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ParticleRay {
    pub(super) world: LocalRay,
    /// In the space of the body that was last met.
    local: LocalRay,
    /// The particle's own.
    tolerance: Tolerance,
    /// All of it: from beyond the scene, to the eye or out of the scene again.
    pub(super) extent: RayInterval,
    /// Whether a polygon counts where the ray only touches its boundary.
    counts_edges: bool,
}

impl ParticleRay {
    /// For a scene within `bounds`, whose tolerances are all within `widest`.
    #[inline]
    pub(super) fn new(particle: &Particle, view: View, bounds: &Aabb, widest: Tolerance) -> Self {
        let (point, tolerance) = (particle.position, particle.tolerance());
        let bounds = bounds.union(&Aabb::around([point]));
        let noise = Tolerance::of_arithmetic(&bounds) + plane_rounding(widest);
        let to_eye = -view.ray_direction(point).normalize_or_zero();
        let world = LocalRay {
            space: BodyId::STATIC,
            point,
            to_eye,
            per_unit: to_eye.recip(),
            view,
            widest: widest + tolerance + noise,
            noise,
        };
        let beyond = 2.0 * bounds.diagonal();
        let near = (view.eye_point()).map_or(beyond, |eye| eye.distance(point).min(beyond));
        Self {
            world,
            local: world,
            tolerance,
            extent: RayInterval { far: -beyond, near },
            counts_edges: false,
        }
    }

    /// The same ray, which cannot slip between two polygons that share an edge.
    pub(super) fn counting_edges(mut self) -> Self {
        self.counts_edges = true;
        self
    }

    #[inline]
    pub(super) fn inside(&mut self, space: BodyId, bodies: &Bodies) -> &LocalRay {
        let world = &self.world;
        if space.is_static() {
            return world;
        }
        if space != self.local.space {
            let to_local = &bodies[space].pose.to_local;
            let to_eye = to_local.transform_vector3(world.to_eye);
            self.local = LocalRay {
                space,
                point: to_local.transform_point3(world.point),
                to_eye,
                per_unit: to_eye.recip(),
                view: bodies[space].view_inside(&world.view),
                widest: world.widest.transformed(to_local),
                noise: world.noise.transformed(to_local),
            };
        }
        &self.local
    }

    /// Whether the boxes that a branch has show that an interval meets none of it.
    #[inline]
    pub(super) fn misses(
        &mut self,
        branch: SceneBranch<'_>,
        interval: RayInterval,
        bodies: &Bodies,
    ) -> bool {
        match branch {
            SceneBranch::Branch(id, subtree) if !subtree.is_leaf() => {
                (self.inside(id, bodies)).misses(&bodies[id].tree.bounds(subtree), interval)
            }
            SceneBranch::List(_, id, list) | SceneBranch::Coplanar(_, id, list)
                if list.len() > 1 =>
            {
                let (whole, tree) = (self.extent, RawTree(&bodies[id].tree));
                let (boxes, origin) = (tree.boxes(), tree.origin());
                let local = self.inside(id, bodies);
                (list.iter()).all(|it| local.misses(&boxes.of(it.branch).unpack(origin), whole))
            }
            _ => false,
        }
    }

    /// Whether a leaf is several polygons, with the particle on their plane or on the eye's side of it.
    /// None can cover it then, so it may go after them all with no search for the one that it is over.
    pub(super) fn is_over_plane_of(&self, body: &Body, leaf: Branch) -> bool {
        let slab = (leaf.len() > 1).then(|| leaf_slab(leaf, &body.tree));
        slab.flatten().is_some_and(|slab| {
            let tolerance = body.tolerance_of(first_fragment(leaf, &body.tree).source());
            self.judge_plane(&body.plane_in_world(&slab.plane), tolerance) == Belongs::After
        })
    }

    /// The rule for one fragment. What the ray only touches at its boundary does not count, since
    /// fragments that meet there may be in any order.
    pub(super) fn judge(&self, body: &Body, fragment: Branch, ring: &[Vertex]) -> Belongs {
        let noise = &self.world.noise;
        let shape = BodyFragment {
            body,
            fragment,
            ring,
            noise,
        };
        let Some(plane) = shape.plane() else {
            return self.judge_mark(Mark::of(shape));
        };
        let corners = SmallVec::<[DVec3; 8]>::from_iter(shape.corners());
        self.judge_polygon(&corners, &plane, shape.tolerance())
    }

    /// The rule for a polygon of this plane, if the ray passes through it. It is `RayDepth::covers`, with
    /// distances measured across the plane, so that a ray along the plane divides nothing by zero.
    fn judge_plane(&self, plane: &Plane, tolerance: Tolerance) -> Belongs {
        let margin = (self.tolerance + tolerance + self.world.noise).along(plane.normal);
        let distance = plane.distance(self.world.point);
        if distance * plane.normal.dot(self.world.to_eye).signum() >= -margin {
            Belongs::After
        } else if distance * self.world.view.distance(plane) < 0.0 {
            Belongs::Before
        } else {
            // The ray reaches the eye first.
            Belongs::Anywhere
        }
    }

    fn judge_polygon(&self, corners: &[DVec3], plane: &Plane, tolerance: Tolerance) -> Belongs {
        let belongs = self.judge_plane(plane, tolerance);
        // Covering wins a conflict, so to cover the particle it must be hit well inside its edges.
        let inset = match belongs {
            Belongs::Before => tolerance,
            _ => self.world.noise,
        };
        let (mut lefts, mut rights) = (0, 0);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let across = self.world.to_eye.cross(to - from);
            let turn = across.dot(self.world.point - from);
            lefts += usize::from(turn > inset.along(across));
            rights += usize::from(turn < -inset.along(across));
        }
        let is_hit =
            lefts.max(rights) == corners.len() || self.counts_edges && lefts.min(rights) == 0;
        if is_hit { belongs } else { Belongs::Anywhere }
    }

    fn judge_mark(&self, mark: Mark) -> Belongs {
        let (point, to_eye, noise) = (self.world.point, self.world.to_eye, self.world.noise);
        let RayInterval { far, near } = self.extent;
        let segment = |from: f64, to: f64, width: Tolerance| Mark {
            ends: [point + to_eye * from, point + to_eye * to],
            is_point: false,
            tolerance: width + noise + noise,
        };
        let (zero, mut exact) = (Tolerance::default(), mark);
        exact.tolerance = zero;
        let [at_start, at_end] = (mark.ends).map(|end| segment(far, near, zero).touches(end, zero));
        if at_start != at_end {
            // The ray touches only one end, which is a segment's boundary.
            Belongs::Anywhere
        } else if mark.touches(point, self.tolerance) {
            Belongs::After
        } else if segment(0.0, near, zero).meets(&exact) {
            Belongs::Before
        } else if segment(far, 0.0, self.tolerance).meets(&mark) {
            // The ray is as wide as a particle here, so this one follows any behind it that lies on the mark.
            Belongs::After
        } else {
            Belongs::Anywhere
        }
    }
}
