//! Writing a leaf's indices from far to near.

use bsp_geom::{Vertex, View};
use bsp_tree::Branch;
use bsp_tree::internals::{Nodes, Shifts};

use crate::body::Body;
use crate::overlay::batch::Reference;
use crate::overlay::cell::{Cell, NEW_VERTEX, RegionId};
use crate::overlay::walk::{Merged, Part, Walk};

/// Up to this many references are ranked each against each, which has no branch to guess.
const SHORT_LIST: usize = 10;
/// The indices of all but the rare fragment with more than six corners.
const COPY_WIDTH: usize = 12;

/// Fills `out`, which has just the room for the leaf.
pub(super) fn draw(
    merged: Merged<'_>,
    leaf: RegionId,
    view: View,
    shifts: &mut Shifts,
    out: &mut [u32],
) {
    let (mut walk, mut pen) = (
        Walk::new(merged, view, Part::Region(leaf)),
        Pen { out, at: 0, shifts },
    );
    // Marks have slabs, and indices that do not come in threes, so they are walked to the end.
    let is_quick = |part: &Part<'_>| match *part {
        Part::List(_, body, list) => {
            list.len() <= SHORT_LIST && !merged.bodies[body].tree.has_marks()
        }
        _ => false,
    };
    while let Some(part) = walk.next_part(is_quick) {
        let id = part.body().expect("a walk ends in a body");
        let (body, view) = (&merged.bodies[id], walk.view_inside(id));
        match part {
            Part::List(cell, _, list) => pen.short_list(list, (cell, body), &view),
            Part::Cut(cell, _, reference) => {
                pen.cut(&cell.corners[reference.ring.range()], (cell, body))
            }
            Part::Branch(_, branch) => pen.flat(branch, body),
            _ => unreachable!("any other part is opened"),
        }
    }
    debug_assert_eq!(pen.at, pen.out.len());
}

struct Pen<'a> {
    out: &'a mut [u32],
    at: usize,
    shifts: &'a mut Shifts,
}

impl Pen<'_> {
    #[inline]
    fn short_list(&mut self, list: &[Reference], (cell, body): (&Cell, &Body), view: &View) {
        let nodes = Nodes(&body.tree);
        // Two references change places if the eye is behind the least gap between them.
        let (mut keys, mut ranks, mut order) = ([0; SHORT_LIST], [0; SHORT_LIST], [0; SHORT_LIST]);
        for (key, Reference { gap, .. }) in keys.iter_mut().zip(list).skip(1) {
            let is_flipped = gap.is_across() & !view.is_in_front_of(nodes.plane(gap.node()));
            *key = gap.0 << 1 | u32::from(is_flipped);
        }
        for first in 0..list.len() {
            let mut least = u32::MAX;
            for second in first + 1..list.len() {
                least = least.min(keys[second]);
                ranks[first] += least & 1;
                ranks[second] += !least & 1;
            }
            order[ranks[first] as usize] = first;
        }
        for reference in order[..list.len()].iter().map(|&index| &list[index]) {
            if reference.is_cut() {
                self.cut(&cell.corners[reference.ring.range()], (cell, body));
            } else if let Some(node) = reference.branch.node() {
                let len = nodes.indices(reference.branch).len();
                let out = &mut self.out[self.at..][..len];
                nodes.write_triangles((node as u32, view), body.block.start, self.shifts, out);
                self.at += len;
            } else {
                self.flat(reference.branch, body);
            }
        }
    }

    #[inline]
    fn flat(&mut self, branch: Branch, body: &Body) {
        let (nodes, base) = (Nodes(&body.tree), body.block.start);
        let (indices, out) = (nodes.indices(branch), &mut self.out[self.at..]);
        // A copy of fixed size has no branches. What comes next overwrites the excess.
        match (
            nodes.indices_from(branch).first_chunk::<COPY_WIDTH>(),
            out.first_chunk_mut(),
        ) {
            (Some(from), Some(to)) if indices.len() <= COPY_WIDTH => {
                *to = from.map(|index| index + base)
            }
            _ => (out.iter_mut().zip(indices)).for_each(|(to, index)| *to = index + base),
        }
        self.at += indices.len();
    }

    #[inline]
    fn cut(&mut self, ring: &[Vertex], (cell, body): (&Cell, &Body)) {
        let bases = [body.block.start, cell.first_vertex.wrapping_sub(NEW_VERTEX)];
        let index = |corner: &Vertex| {
            corner
                .index
                .wrapping_add(bases[usize::from(corner.index >= NEW_VERTEX)])
        };
        if let [start, end] = ring {
            self.out[self.at..][..2].copy_from_slice(&[index(start), index(end)]);
            self.at += 2;
            return;
        }
        let (first, mut last) = (index(&ring[0]), index(&ring[1]));
        for corner in ring[2..].iter().map(index) {
            self.out[self.at..][..3].copy_from_slice(&[first, last, corner]);
            (self.at, last) = (self.at + 3, corner);
        }
    }
}
