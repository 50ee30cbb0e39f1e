//! Finding where in the order a particle goes. It cuts nothing.
//!
//! There is one rule. Along the ray from the eye through it, a particle goes **after every fragment that
//! is behind it or that it lies on, and before every fragment that is nearer**. Two steps keep that rule:
//!
//! 1. [`descend`](Locator::descend) passes the particle down the planes to a gap in the order. A plane that
//!    it is clear of keeps the rule for everything on its other side, so most particles are then done.
//! 2. A plane cannot do so if the particle is within tolerance of it, and some branches have no plane. There
//!    [`cast`](Locator::cast) follows the ray and asks each fragment, and the particle moves as little as it must.
//!    A sheet has no plane, and [counts as one fragment](Locator::is_after_sheet).

use bsp_geom::{Aabb, Plane, Tolerance, View};
use bsp_tree::Branch;
use bsp_tree::internals::{Mark, NodeKind, Part, Parts, RawTree};
use smallvec::{SmallVec, smallvec};

use super::leaves::Leaves;
use super::particle_ray::{Belongs, NEAR, ParticleRay, RayInterval};
use crate::overlay::batch::MergedReference;
use crate::overlay::body_fragment::{leaf_slab, starts_with_mark};
use crate::overlay::merged_tree::{MergedLink, RegionId};
use crate::overlay::walk::{Opened, SceneBranch, SceneTree};
use crate::particle::Particle;

/// A place so many indices into a leaf. It holds for as long as the leaf and the view stay as they are.
#[derive(Clone, Copy, Debug)]
pub(super) struct LeafOffset {
    pub(super) leaf: RegionId,
    pub(super) offset: u32,
}

/// A branch, and the position of its first index.
#[derive(Clone, Copy)]
struct BranchAt<'a> {
    branch: SceneBranch<'a>,
    start: u32,
}

/// Where the planes took a particle.
struct ParticleDescent<'a> {
    /// An empty branch, or one that has no plane.
    end: BranchAt<'a>,
    /// The leaf that this is in, unless spheres had a say.
    leaf: Option<RegionId>,
    /// The first branch whose plane the particle was near. Nothing outside it is in doubt.
    doubtful: Option<BranchAt<'a>>,
    /// How far from the particle its ray stays near any such plane.
    reach: f64,
}

/// The positions that the rule leaves a particle.
struct AllowedPositions {
    earliest: u32,
    latest: u32,
}

impl AllowedPositions {
    fn narrow(&mut self, belongs: Belongs, start: u32, len: u32) {
        match belongs {
            Belongs::Before => self.latest = self.latest.min(start),
            Belongs::After => self.earliest = self.earliest.max(start + len),
            Belongs::Anywhere => {}
        }
    }
}

pub(super) struct Locator<'a> {
    tree: SceneTree<'a>,
    leaves: &'a Leaves,
    view: View,
    /// Of all that is shown.
    bounds: Aabb,
    widest: Tolerance,
}

impl<'a> Locator<'a> {
    pub(super) fn new(tree: SceneTree<'a>, leaves: &'a Leaves, view: View) -> Self {
        let (mut bounds, mut widest) = (Aabb::EMPTY, Tolerance::default());
        for body in tree.bodies.iter().filter(|body| body.pose.shown) {
            bounds = bounds.union(&body.pose.bounds);
            widest = widest.max(body.pose.widest);
        }
        Self {
            tree,
            leaves,
            view,
            bounds,
            widest,
        }
    }

    /// The position of the index that a particle goes before; and the same within a leaf, if only that
    /// leaf and the view can change it.
    pub(super) fn locate(&self, particle: &Particle) -> (u32, Option<LeafOffset>) {
        let ray = &mut ParticleRay::new(particle, self.view, &self.bounds, self.widest);
        let mut descent = self.descend(ray);
        let (end, mut position) = (descent.end, descent.end.start);
        if let Some(after_sheet) = self.is_after_sheet(end, ray) {
            position += end.branch.index_count(self.tree.bodies) * u32::from(after_sheet);
            descent.leaf = None;
        } else if !end.branch.is_empty() {
            // These are marks with no plane, so the ray is followed through all of them.
            (descent.doubtful, descent.reach) = (descent.doubtful.or(Some(end)), f64::INFINITY);
        }
        let Some(doubtful) = descent.doubtful else {
            let in_leaf = descent.leaf.map(|leaf| LeafOffset {
                leaf,
                offset: position - self.leaves.start_of(leaf),
            });
            return (position, in_leaf);
        };
        let allowed = self.cast(doubtful, ray, descent.reach);
        // Where the two conflict, what covers the particle wins, so that it never shows through anything.
        (position.max(allowed.earliest).min(allowed.latest), None)
    }

    #[inline]
    fn descend(&self, ray: &mut ParticleRay) -> ParticleDescent<'a> {
        let (bodies, mut branch, mut start) = (self.tree.bodies, self.tree.root(), 0);
        let (mut leaf, mut is_in_cluster, mut doubtful, mut reach) = (None, false, None, 0.0_f64);
        loop {
            if let SceneBranch::Region(id) = branch {
                (leaf, start) = (Some(id), self.leaves.start_of(id));
            }
            let (slab, space, parts) = match self.tree.open(branch) {
                Opened::Same(same) => {
                    branch = same;
                    continue;
                }
                Opened::Cluster(merged, cluster) => {
                    let nearest = cluster.nearest(ray.world.point);
                    // A region knows its own start.
                    if !matches!(cluster.links[nearest], MergedLink::Region(_)) {
                        let farther = cluster.farther_than(nearest, self.view);
                        start += farther.map(|link| merged.index_count(link)).sum::<u32>();
                    }
                    branch = SceneBranch::of_link(merged, cluster.links[nearest]);
                    is_in_cluster = true;
                    continue;
                }
                Opened::Fork(NodeKind::Fixed, ..) => break,
                Opened::Fork(NodeKind::Split(slab), space, parts) => (slab, space, parts),
                Opened::Leaf(_, leaf_branch) if leaf_branch.is_empty() => break,
                // Polygons on one plane are a node with nothing on either side.
                Opened::Leaf(space, leaf_branch)
                | Opened::Cut(
                    _,
                    space,
                    &MergedReference {
                        branch: leaf_branch,
                        ..
                    },
                ) => {
                    let Some(slab) = leaf_slab(leaf_branch, &bodies[space].tree) else {
                        break;
                    };
                    let mut parts = Parts::from_fn(|_| SceneBranch::Empty);
                    parts.own = branch;
                    (slab, space, parts)
                }
            };
            let (local, plane) = (ray.inside(space, bodies), &slab.plane);
            let (distance, tie_band) = (plane.distance(local.point), local.tie_band(&slab));
            if distance.abs() <= tie_band {
                doubtful = doubtful.or(Some(BranchAt { branch, start }));
                // The tie band is twice this thick, and the ray crosses it at a slant.
                reach = reach.max(2.0 * tie_band / plane.normal.dot(local.to_eye).abs());
            }
            // The eye's side begins a little beyond the plane. Particles that are exactly on the plane then
            // all go there, whatever noise is in their distances, and are sorted against each other by depth.
            let beyond = Mark::ODD_FRACTION * NEAR * local.noise.along(plane.normal);
            let is_in_front = if local.view.is_in_front_of(plane) {
                distance >= -beyond
            } else {
                distance > beyond
            };
            let chosen = if is_in_front { Part::Front } else { Part::Back };
            let order = NodeKind::Split(slab).far_to_near(Parts::NAMES, &local.view);
            for earlier in order.into_iter().take_while(|&part| part != chosen) {
                start += parts[earlier].index_count(bodies);
            }
            branch = parts[chosen];
        }
        ParticleDescent {
            end: BranchAt { branch, start },
            leaf: leaf.filter(|_| !is_in_cluster),
            doubtful,
            reach,
        }
    }

    /// Whether a particle goes after a branch with no plane, if that is a sheet of polygons.
    ///
    /// A ray meets a sheet once, so the rule can take it as one fragment. Then no face beside the one
    /// that the particle is over is drawn across its billboard.
    #[inline]
    fn is_after_sheet(&self, at: BranchAt<'a>, ray: &mut ParticleRay) -> Option<bool> {
        let body = at.branch.body()?;
        let tree = &self.tree.bodies[body].tree;
        let is_polygon = |first: Branch| !first.is_empty() && !starts_with_mark(first, tree);
        let bounds = match at.branch {
            SceneBranch::Branch(_, branch) if is_polygon(branch) => tree.bounds(branch),
            SceneBranch::List(.., list @ [first, ..]) if is_polygon(first.branch) => {
                let boxes = list.iter().map(|it| tree.bounds(it.branch));
                boxes.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
            }
            _ => return None,
        };
        let allowed = self.cast(at, &mut ray.counting_edges(), f64::INFINITY);
        if allowed.earliest > 0 || allowed.latest < u32::MAX {
            return Some(allowed.earliest > 0);
        }
        // The ray misses it, so the rule is silent. The billboard may not miss, so take the sheet as flat.
        let axis = bounds.size().min_position();
        let local = ray.inside(body, self.tree.bodies);
        let middle = Plane::on_axis(axis, bounds.center()[axis]);
        Some((middle.distance(local.point) >= 0.0) == local.view.is_in_front_of(&middle))
    }

    /// Applies the rule to the fragments of a branch that the ray meets within `reach` of the particle.
    fn cast(&self, from: BranchAt<'a>, ray: &mut ParticleRay, reach: f64) -> AllowedPositions {
        let (bodies, whole) = (self.tree.bodies, ray.extent);
        let mut allowed = AllowedPositions {
            earliest: 0,
            latest: u32::MAX,
        };
        let mut pending: SmallVec<[_; 64]> = smallvec![(from, whole.within(reach))];
        while let Some((BranchAt { branch, mut start }, interval)) = pending.pop() {
            if let SceneBranch::Region(id) = branch {
                start = self.leaves.start_of(id);
            } else if ray.misses(branch, interval, bodies) {
                continue;
            }
            // Takes the parts of the branch in drawing order, each with what the ray has in it.
            let mut visit = |branch: SceneBranch<'a>, interval: Option<RayInterval>| {
                if let Some(interval) = interval.filter(|_| !branch.is_empty()) {
                    pending.push((BranchAt { branch, start }, interval));
                }
                start += branch.index_count(bodies);
            };
            match self.tree.open(branch) {
                Opened::Same(branch) => pending.push((BranchAt { branch, start }, interval)),
                Opened::Cluster(merged, cluster) => {
                    for link in cluster.near_first(self.view).rev() {
                        visit(SceneBranch::of_link(merged, link), Some(interval));
                    }
                }
                Opened::Fork(kind, space, parts) => {
                    let local = ray.inside(space, bodies);
                    let mut intervals = local.divide(interval, kind);
                    for part in kind.far_to_near(Parts::NAMES, &local.view) {
                        visit(parts[part], *intervals.of(part));
                    }
                }
                Opened::Cut(merged, id, cut) => {
                    let corners = 0..cut.ring.len as usize;
                    let ring = corners.map(|corner| merged.corner(cut, corner, &bodies[id].tree));
                    let ring = SmallVec::<[_; 8]>::from_iter(ring);
                    let belongs = ray.judge(&bodies[id], cut.branch, &ring);
                    allowed.narrow(belongs, start, branch.index_count(bodies));
                }
                Opened::Leaf(id, leaf_branch) if ray.is_over_plane_of(&bodies[id], leaf_branch) => {
                    allowed.narrow(Belongs::After, start, branch.index_count(bodies));
                }
                Opened::Leaf(id, leaf_branch) => {
                    let (body, local) = (&bodies[id], *ray.inside(id, bodies));
                    let (boxes, origin) =
                        (RawTree(&body.tree).boxes(), RawTree(&body.tree).origin());
                    for (fragment, offset) in body.tree.fragments(leaf_branch).zip(0..) {
                        let (one, len) = (
                            leaf_branch.fragment(offset),
                            fragment.indices().len() as u32,
                        );
                        if leaf_branch.len() == 1
                            || !local.misses(&boxes.of(one).unpack(origin), whole)
                        {
                            let corners = 0..fragment.positions().len();
                            let ring = corners.map(|corner| RawTree::vertex(fragment, corner));
                            let ring = SmallVec::<[_; 8]>::from_iter(ring);
                            allowed.narrow(ray.judge(body, one, &ring), start, len);
                        }
                        start += len;
                    }
                }
            }
        }
        allowed
    }
}
