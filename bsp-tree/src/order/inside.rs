//! The rare view from inside a node's slab, where what is on the plane is nearer than both sides.
//! Flips cannot give that order. It is put right after them, so that other views pay nothing for it.

use bsp_geom::View;
use fearless_simd::Simd;

use super::{Order, deadline};
use crate::FragmentId;
use crate::storage::links::Shift;

impl Order {
    /// A plane that near the eye is almost due, so the deadlines rule out nearly all of them.
    #[inline(always)]
    pub(super) fn is_in_a_slab<S: Simd>(&self, simd: S, view: &View) -> bool {
        let (layout, reached) = (self.tree.layout(), self.flips.reached(self.deepest_slab));
        for first in (0..layout.depths.len()).step_by(64) {
            let mut near = deadline::due_among(simd, &self.flips.deadlines[first..], reached);
            while near != 0 {
                let kind = layout.kind(first + near.trailing_zeros() as usize);
                if kind.slab().is_some_and(|slab| slab.holds(view)) {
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
        let (layout, shifts) = (self.tree.layout(), &mut self.flips.shifts);
        let mut has_changed = false;
        for (number, node) in layout.nodes.iter().enumerate() {
            let mut position = shifts[number].apply(node.start) as usize;
            for part in layout.kind(number).far_to_near(layout.parts(number), view) {
                let stored = part.fragment_range();
                if let Some(child) = part.node() {
                    shifts[child] = Shift::unmoved(shifts[child].is_flipped());
                    shifts[child].advance(position as i32 - stored.start as i32);
                } else {
                    for (place, id) in self.fragments[position..].iter_mut().zip(stored) {
                        has_changed |= std::mem::replace(place, FragmentId(id)).0 != id;
                    }
                }
                position += part.len();
            }
        }
        if has_changed {
            self.write_all_indices();
        }
    }
}
