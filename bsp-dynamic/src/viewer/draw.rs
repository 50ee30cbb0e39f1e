//! Writing a leaf's indices from far to near.

use std::hint::select_unpredictable;

use bsp_geom::View;
use bsp_tree::Branch;
use bsp_tree::internals::{NodeKind, RawTree, Shifts, index_count};
use smallvec::SmallVec;

use crate::body::Body;
use crate::overlay::batch::{MergedReference, NEW_VERTEX};
use crate::overlay::merged_tree::{MergedLink, MergedTree, NodeOrder, RegionId};
use crate::overlay::walk::{SceneBranch, SceneTree, Walk};

/// Up to this many references are put in order by comparing every pair, which has no branch to mispredict.
const SHORT_LIST: usize = 16;
/// The indices of all but the rare fragment with more than six corners.
const COPY_WIDTH: usize = 12;

/// Fills `out`, which has just the room for the leaf.
pub(super) fn draw(
    tree: SceneTree<'_>,
    leaf: RegionId,
    view: View,
    shifts: &mut Shifts,
    out: &mut [u32],
) {
    let (merged, bodies) = (&tree.overlay.region(leaf).merged, tree.bodies);
    let mut walk = Walk::new(tree, view, SceneBranch::Empty);
    let mut writer = IndexWriter {
        merged,
        out,
        at: 0,
        shifts,
    };
    // Marks have slabs, and indices that do not come in threes, so they are walked to the end.
    let is_quick = |branch: &SceneBranch<'_>| match *branch {
        SceneBranch::List(_, id, list) => list.len() <= SHORT_LIST && !bodies[id].tree.has_marks(),
        _ => false,
    };
    // Most branches are the merge's own planes and short lists. This loop takes those from a stack of
    // links, which is quicker than a walk, and leaves the rest to one.
    let mut links = SmallVec::<[MergedLink; 256]>::from_slice(&[merged.root()]);
    while let Some(link) = links.pop() {
        let branch = SceneBranch::of_link(merged, link);
        if let SceneBranch::Node(_, node) = branch
            && let NodeOrder::Plane(slab) = node.order
        {
            let far_first = NodeKind::Split(slab).far_to_near(merged.parts(node), &view);
            for link in far_first.into_iter().rev() {
                links.push(link);
                links.truncate(links.len() - usize::from(link == MergedLink::Empty));
            }
        } else if let SceneBranch::List(_, id, list) = branch
            && is_quick(&branch)
        {
            writer.short_list(list, &bodies[id], &bodies[id].view_inside(&view));
        } else {
            walk.push(branch);
            while let Some(branch) = walk.next(is_quick) {
                match branch {
                    SceneBranch::List(_, id, list) => {
                        writer.short_list(list, &bodies[id], &walk.view_inside(id))
                    }
                    SceneBranch::Cut(_, id, cut) => writer.cut(cut, &bodies[id]),
                    SceneBranch::Branch(id, leaf_branch) => {
                        writer.leaf_branch(leaf_branch, &bodies[id])
                    }
                    _ => unreachable!("any other branch is opened"),
                }
            }
        }
    }
    debug_assert_eq!(writer.at, writer.out.len());
}

/// Writes indices one after another. The views that it takes are in the body's space.
struct IndexWriter<'a> {
    merged: &'a MergedTree,
    out: &'a mut [u32],
    at: usize,
    shifts: &'a mut Shifts,
}

impl IndexWriter<'_> {
    #[inline]
    fn short_list(&mut self, list: &[MergedReference], body: &Body, view: &View) {
        let raw = RawTree(&body.tree);
        if let [only] = list {
            return self.reference(only, body, view);
        }
        // Two references change places if the eye is behind the plane of the least separator between them.
        // A key is a separator, with a low bit that tells whether it is. A rank is a place in the output.
        let (mut keys, mut ranks, mut order) = ([0; SHORT_LIST], [0; SHORT_LIST], [0; SHORT_LIST]);
        for second in 1..list.len() {
            let separator = list[second].separator;
            let is_behind = raw.is_flipped(separator.node(), view);
            let key = separator.0 << 1 | u32::from(separator.is_across() & is_behind);
            // `keys[first]` becomes the least key between `first` and `second`. The fixed length lets this vectorise.
            let mut rank = 0;
            for first in 0..SHORT_LIST {
                let is_last = first + 1 == second;
                keys[first] = if is_last { key } else { key.min(keys[first]) };
                let is_flipped = keys[first] & u32::from(first < second);
                (ranks[first], rank) = (ranks[first] + is_flipped, rank + is_flipped);
            }
            ranks[second] = second as u32 - rank;
        }
        for (index, &rank) in ranks[..list.len()].iter().enumerate() {
            order[rank as usize] = index as u8;
        }
        for &index in &order[..list.len()] {
            self.reference(&list[usize::from(index)], body, view);
        }
    }

    #[inline(always)]
    fn reference(&mut self, reference: &MergedReference, body: &Body, view: &View) {
        if reference.is_cut() {
            self.cut(reference, body);
        } else if let Some(node) = reference.branch.node() {
            let raw = RawTree(&body.tree);
            let out = &mut self.out[self.at..][..raw.indices(reference.branch).len()];
            raw.write_triangles(node, view, body.block.start, self.shifts, out);
            self.at += out.len();
        } else {
            self.leaf_branch(reference.branch, body);
        }
    }

    #[inline]
    fn leaf_branch(&mut self, branch: Branch, body: &Body) {
        let (raw, base) = (RawTree(&body.tree), body.block.start);
        let (indices, out) = (raw.indices(branch), &mut self.out[self.at..]);
        // A copy of fixed size has no branches. What comes next overwrites the excess.
        let from = raw.indices_from(branch).first_chunk::<COPY_WIDTH>();
        match (from, out.first_chunk_mut::<COPY_WIDTH>()) {
            (Some(from), Some(to)) if indices.len() <= COPY_WIDTH => {
                (0..COPY_WIDTH).for_each(|index| to[index] = from[index] + base)
            }
            _ => (out.iter_mut().zip(indices)).for_each(|(to, index)| *to = index + base),
        }
        self.at += indices.len();
    }

    #[inline]
    fn cut(&mut self, cut: &MergedReference, body: &Body) {
        let ring = &self.merged.corners[cut.ring.range()];
        // What to add to the index of a corner that the body has, and to one that the merge made.
        let old = body.block.start;
        let new = self.merged.block.start.wrapping_sub(NEW_VERTEX);
        let index = |corner: usize| {
            let index = ring[corner.min(ring.len() - 1)];
            index.wrapping_add(select_unpredictable(index >= NEW_VERTEX, new, old))
        };
        let len = index_count(ring.len());
        let out = &mut self.out[self.at..];
        // Up to five corners are written as five, with no branch. What comes next overwrites the excess.
        match out.first_chunk_mut() {
            Some(out) if len <= 9 => {
                let (a, b, c, d, e) = (index(0), index(1), index(2), index(3), index(4));
                *out = [a, b, c, a, c, d, a, d, e];
            }
            _ => {
                for (at, out) in out[..len].iter_mut().enumerate() {
                    let (triangle, corner) = (at / 3, at % 3);
                    *out = index(if corner == 0 { 0 } else { triangle + corner });
                }
            }
        }
        self.at += len;
    }
}
