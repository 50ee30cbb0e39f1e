//! Finding an order from nothing, in a few passes that have no branches to mispredict.

use bsp_geom::View;

use super::Order;
use crate::FragmentId;

/// The indices of all but the rare fragment with more than six corners.
const COPY_WIDTH: usize = 12;

impl Order {
    #[inline(always)]
    pub(super) fn start_afresh(&mut self, view: &View, is_first: bool) {
        let (data, size) = (self.tree.data(), self.tree.sphere().radius);
        if (self.flips).restart(&data.layout.planes, data.fragment_links(), view, size) || is_first
        {
            self.place_fragments();
            self.write_all_indices();
        }
    }

    #[inline(always)]
    pub(super) fn write_all_indices(&mut self) {
        match self.only_index_count {
            Some(3) => self.write_even_indices::<3>(),
            Some(6) => self.write_even_indices::<6>(),
            _ => self.write_indices(),
        }
        self.changes.set_all(true);
    }

    #[inline(always)]
    fn place_fragments(&mut self) {
        let (shifts, fragments) = (&self.flips.shifts[..], &mut self.fragments[..]);
        for (link, id) in self.tree.data().fragment_links().entries.iter().zip(0..) {
            fragments[link.inherited(0, shifts).apply(id) as usize] = FragmentId(id);
        }
    }

    /// Where every fragment has `N` indices, they start at the same places in every order.
    #[inline(always)]
    fn write_even_indices<const N: usize>(&mut self) {
        let source = self.tree.layout().indices.as_chunks::<N>().0;
        let targets = self.indices.as_chunks_mut().0;
        for (target, id) in targets.iter_mut().zip(&self.fragments) {
            *target = source[id.index()];
        }
    }

    #[inline(always)]
    fn write_indices(&mut self) {
        let layout = self.tree.layout();
        let (source, target) = (&layout.indices[..], &mut self.indices[..]);
        let (starts, mut at) = (&layout.index_starts[..], 0_u32);
        for (id, index_start) in self.fragments.iter().zip(&mut self.index_starts) {
            *index_start = at;
            let (end, start) = (starts[id.index() + 1], starts[id.index()]);
            let (from, to, len) = (start as usize, at as usize, (end - start) as usize);
            // A copy of fixed size has no branches. The next fragment overwrites the excess.
            match (
                source.get(from..from + COPY_WIDTH),
                target.get_mut(to..to + COPY_WIDTH),
            ) {
                (Some(from), Some(to)) if len <= COPY_WIDTH => to.copy_from_slice(from),
                _ => copy_rare(&source[from..][..len], &mut target[to..]),
            }
            at += end - start;
        }
    }
}

#[cold]
#[inline(never)]
fn copy_rare(indices: &[u32], target: &mut [u32]) {
    target[..indices.len()].copy_from_slice(indices);
}
