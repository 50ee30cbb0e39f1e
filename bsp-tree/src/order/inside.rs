//! The rare view from inside a node's slab, where what is on the plane is nearer
//! than both sides. It is put right after the flips, so that other views pay nothing for it.

use bsp_geom::View;
use fearless_simd::Simd;

use super::{Order, deadline};
use crate::FragmentId;
use crate::layout::Layout;
use crate::links::{Shift, movements};

/// How far a node's back, middle and front are from where they are stored, in any view.
fn movements_for(layout: &Layout, node: usize, view: &View) -> [i32; 3] {
    let (slab, sizes) = (layout.slab(node), layout.nodes[node].sizes());
    let (mut by, near) = if view.is_in_front_of(&slab.plane) {
        ([0; 3], 2)
    } else {
        (movements(sizes), 0)
    };
    if slab.holds(view) {
        by[1] += sizes[near] as i32;
        by[near] -= sizes[1] as i32;
    }
    by
}

impl Order {
    /// A plane that near the eye is almost due, so the deadlines rule out nearly all of them.
    #[inline(always)]
    pub(super) fn is_in_a_slab<S: Simd>(&self, simd: S, view: &View) -> bool {
        let (layout, deepest) = (self.tree.layout(), self.tree.data().links().deepest);
        let reached = self.watch.reached(deepest);
        for first in (0..layout.depths.len()).step_by(64) {
            let mut near = deadline::due_among(simd, &self.watch.deadlines[first..], reached);
            while near != 0 {
                if (layout.slab(first + near.trailing_zeros() as usize)).holds(view) {
                    return true;
                }
                near &= near - 1;
            }
        }
        false
    }

    /// Places everything anew, parents first. It also serves for the first view from outside.
    #[cold]
    pub(super) fn sort_from_inside(&mut self, view: &View) {
        let layout = self.tree.layout();
        let mut has_changed = false;
        for node in 0..layout.nodes.len() {
            let [back, middle, front] = movements_for(layout, node, view);
            let parts = self.tree.fork_at(node).parts();
            for (part, by) in parts.into_iter().zip([back, middle, middle, front]) {
                let shift = self.watch.shifts[node].of_part(by);
                if let Some(child) = part.node() {
                    self.watch.shifts[child] =
                        Shift::unmoved(self.watch.shifts[child].is_flipped());
                    self.watch.shifts[child].add(shift);
                    continue;
                }
                for stored in part.fragment_range() {
                    let place = &mut self.fragments[shift.apply(stored) as usize];
                    has_changed |= std::mem::replace(place, FragmentId(stored)).0 != stored;
                }
            }
        }
        if has_changed {
            self.write_all_indices();
        }
    }
}
