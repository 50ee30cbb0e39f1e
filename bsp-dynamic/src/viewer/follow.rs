//! What has stopped moving is a tree: it follows a small step of the eye by swaps in place.
//!
//! This is only a quicker way to what drawing the leaf would give. It works from copies of the planes in
//! the world, so it gives up where rounding could make a copy disagree with its original.

use std::ops::Range;

use bsp_geom::{Aabb, View};
use bsp_tree::internals::{Level, NO_PLANE, Skeleton, Sweep};
use smallvec::SmallVec;

use crate::overlay::cell::RegionId;
use crate::overlay::walk::{Merged, Opened, Part, members};
use crate::storage::Buffers;

/// After a step of more than this angle, drawing is the quicker way.
const LONGEST_STEP: f64 = 0.1;
/// The rounding of a distance in a body's space, as a share of the terms in it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    /// The skeleton is not that of the leaf.
    #[default]
    Blank,
    /// The leaf has a cluster, which planes do not order.
    Unable,
    /// The skeleton does not know which view the indices are in order for.
    Lost,
    Following,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Follower {
    state: State,
    skeleton: Skeleton,
    /// The deepest of its slabs, and how much the worst of its transforms magnifies rounding.
    depth: f64,
    condition: f64,
}

impl Follower {
    /// The indices have been drawn anew, for a leaf that `is_new` or for another view.
    pub(super) fn lose(&mut self, is_new: bool) {
        if is_new {
            self.state = State::Blank;
        } else if self.state == State::Following {
            self.state = State::Lost;
        }
    }

    /// Re-orders a leaf's indices from one view to the next, and notes the ranges that change.
    /// Returns false if they must be drawn instead.
    #[inline]
    pub(super) fn follow(
        &mut self,
        (merged, leaf): (Merged<'_>, RegionId),
        [last, view]: [View; 2],
        sweep: &mut Sweep,
        (indices, changed): (&mut [u32], &mut Vec<Range<usize>>),
    ) -> bool {
        if indices.is_empty() {
            return true;
        }
        let (bounds, step) = (merged.overlay.region(leaf).bounds, last.step_to(&view));
        let size = bounds.diagonal();
        let distance =
            (view.eye_point()).map_or(1.0, |eye| eye.distance(bounds.center()).max(size));
        if step > LONGEST_STEP * distance {
            return false;
        }
        if self.state == State::Blank {
            self.state = self.copy_planes(merged, leaf);
        }
        if self.state == State::Lost
            && self.skeleton.start(&last, size) > self.margin(&last, &bounds)
        {
            self.state = State::Following;
        }
        let margin = self.margin(&view, &bounds);
        self.state == State::Following
            && (self.skeleton).follow(
                (&view, step, margin),
                (Level::new(), sweep),
                indices,
                changed,
            )
    }

    /// How far the eye must keep from every plane.
    #[inline]
    fn margin(&self, view: &View, bounds: &Aabb) -> f64 {
        view.eye_point().map_or(ROUNDING * self.condition, |eye| {
            let magnitude = eye.abs() + bounds.min.abs().max(bounds.max.abs());
            self.depth + ROUNDING * self.condition * magnitude.element_sum()
        })
    }

    fn copy_planes(&mut self, merged: Merged<'_>, leaf: RegionId) -> State {
        self.skeleton.clear();
        let lists = merged.overlay.region(leaf).cell.lists.iter();
        self.condition = lists.fold(1.0, |worst, list| {
            merged.bodies[list.body].condition().max(worst)
        });
        self.depth = 0.0;
        // Parts in stored order, the last first. `None` ends a part of the skeleton's node.
        let mut pending = SmallVec::<[Option<Part<'_>>; 128]>::new();
        pending.push(Some(Part::Region(leaf)));
        while let Some(next) = pending.pop() {
            let Some(part) = next else {
                self.skeleton.end_part();
                continue;
            };
            match merged.open(part) {
                Opened::Same(same) => pending.push(Some(same)),
                Opened::Flat(..) | Opened::Cut(..) => {
                    self.skeleton.add(part.index_count(merged.bodies))
                }
                Opened::Cluster(cell, cluster, slot) if cluster.members.len() == 1 => {
                    pending.extend(members(cell, cluster, slot).map(Some));
                }
                Opened::Cluster(..) => return State::Unable,
                Opened::Fork(slab, space, parts) => {
                    let [back, own, marks, front] =
                        parts.map(|part| Some(part).filter(|part| !part.is_empty()));
                    let filled = [back, own.or(marks), front].iter().flatten().count();
                    let flips = filled > 1 && slab.plane.normal != NO_PLANE.normal;
                    if flips {
                        let slab = merged.bodies[space].slab_in_world(&slab);
                        self.skeleton.open(slab.plane);
                        self.depth = self.depth.max(slab.depth);
                    }
                    for (part, ends) in [(front, true), (marks, true), (own, false), (back, true)] {
                        pending.extend((flips && ends).then_some(None));
                        pending.extend(part.map(Some));
                    }
                }
            }
        }
        State::Lost
    }

    pub(super) fn buffers(&mut self, buffers: &mut Buffers) {
        if buffers.is_shrinking() && self.state == State::Blank {
            *self = Self::default();
        }
        buffers.add_bytes(self.skeleton.heap_bytes());
    }
}
