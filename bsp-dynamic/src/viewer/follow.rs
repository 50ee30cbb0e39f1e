//! Keeping an unchanged leaf in order after a small step of the eye, by swapping the sides of the planes
//! that the eye crossed.
//!
//! This is only a quicker way to what drawing the leaf would give. It works from copies of the planes in
//! the world, so it gives up where rounding could make a copy disagree with its original.

use std::ops::Range;

use bsp_geom::{Aabb, View};
use bsp_tree::internals::{DueNodes, OrderFollower, Parts};
use smallvec::SmallVec;

use super::contents::ViewerUpdate;
use crate::overlay::merged_tree::RegionId;
use crate::overlay::walk::{Opened, SceneBranch, SceneTree};

/// After a step of more than this angle, drawing is the quicker way.
const LONGEST_STEP: f64 = 0.1;
/// The rounding of a distance in a body's space, as a share of the terms in it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum FollowerState {
    /// The planes that it has are not the leaf's.
    #[default]
    NotCopied,
    /// The leaf has a cluster, which planes do not order.
    HasCluster,
    /// It does not know which view the indices are in order for.
    Copied,
    Following,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LeafFollower {
    state: FollowerState,
    planes: OrderFollower,
    /// The deepest of its slabs, and how much the worst of its transforms magnifies rounding.
    depth: f64,
    condition: f64,
}

impl LeafFollower {
    /// The indices have been drawn anew, for a leaf that `is_new` or for another view.
    pub(super) fn note_drawn(&mut self, is_new: bool) {
        if is_new {
            self.state = FollowerState::NotCopied;
        } else if self.state == FollowerState::Following {
            self.state = FollowerState::Copied;
        }
    }

    /// Re-orders a leaf's indices from one view to the next, and notes the ranges that change.
    /// Returns false if they must be drawn instead.
    #[inline]
    pub(super) fn follow(
        &mut self,
        update: &ViewerUpdate<'_>,
        leaf: RegionId,
        due: &mut DueNodes,
        indices: &mut [u32],
        changed: &mut Vec<Range<usize>>,
    ) -> bool {
        let (tree, last, view) = (update.contents.tree, update.last_view, update.view);
        let (bounds, step) = (tree.overlay.region(leaf).bounds, last.step_to(&view));
        let size = bounds.diagonal();
        let distance =
            (view.eye_point()).map_or(1.0, |eye| eye.distance(bounds.center()).max(size));
        if step > LONGEST_STEP * distance {
            return false;
        }
        if self.state == FollowerState::NotCopied {
            self.state = self.copy_planes(tree, leaf);
        }
        if self.state == FollowerState::Copied
            && self.planes.start(&last, size) > self.margin(&last, &bounds)
        {
            self.state = FollowerState::Following;
        }
        let margin = self.margin(&view, &bounds);
        self.state == FollowerState::Following
            && (self.planes).follow(&view, step, margin, due, indices, changed)
    }

    /// How far the eye must keep from every plane.
    #[inline]
    fn margin(&self, view: &View, bounds: &Aabb) -> f64 {
        view.eye_point().map_or(ROUNDING * self.condition, |eye| {
            let magnitude = eye.abs() + bounds.min.abs().max(bounds.max.abs());
            self.depth + ROUNDING * self.condition * magnitude.element_sum()
        })
    }

    /// Copies the leaf's planes, in the world.
    fn copy_planes(&mut self, tree: SceneTree<'_>, leaf: RegionId) -> FollowerState {
        self.planes.clear();
        let lists = tree.overlay.region(leaf).merged.lists.iter();
        let conditions = lists.map(|list| tree.bodies[list.body].condition());
        (self.condition, self.depth) = (conditions.fold(1.0, f64::max), 0.0);
        // Branches in stored order, the last first. `None` ends a part of a node.
        let mut pending = SmallVec::<[Option<SceneBranch<'_>>; 128]>::new();
        pending.push(Some(SceneBranch::Region(leaf)));
        while let Some(next) = pending.pop() {
            let Some(branch) = next else {
                self.planes.end_part();
                continue;
            };
            match tree.open(branch) {
                Opened::Same(same) => pending.push(Some(same)),
                Opened::Leaf(..) | Opened::Cut(..) => {
                    self.planes.add(branch.index_count(tree.bodies))
                }
                Opened::Cluster(merged, cluster) if cluster.links.len() == 1 => {
                    pending.push(Some(SceneBranch::of_link(merged, cluster.links[0])));
                }
                Opened::Cluster(..) => return FollowerState::HasCluster,
                Opened::Fork(kind, space, parts) => {
                    // A plane that has things on only one of its three sides orders nothing.
                    let has = Parts::from_fn(|it| u8::from(!parts[it].is_empty()));
                    let sides = has.back + (has.own | has.marks) + has.front;
                    let slab = kind.slab().filter(|_| sides > 1);
                    if let Some(slab) = slab.map(|it| tree.bodies[space].slab_in_world(&it)) {
                        self.planes.open(slab.plane);
                        self.depth = self.depth.max(slab.depth);
                    }
                    for branch in parts.into_array().into_iter().rev() {
                        if slab.is_some() {
                            pending.push(None);
                        }
                        if !branch.is_empty() {
                            pending.push(Some(branch));
                        }
                    }
                }
            }
        }
        FollowerState::Copied
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.planes.heap_bytes()
    }
}
