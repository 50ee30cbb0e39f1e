//! Writing a leaf's indices from far to near.

use std::hint::select_unpredictable;

use bsp_geom::View;
use bsp_tree::Branch;
use bsp_tree::internals::{Nodes, Shifts};

use smallvec::SmallVec;

use crate::body::Body;
use crate::overlay::batch::Reference;
use crate::overlay::cell::{Cell, Link, NEW_VERTEX, Node, RegionId, Rule};
use crate::overlay::walk::{Merged, Part, Walk};

/// Up to this many references are ranked each against each, which has no branch to mispredict.
const SHORT_LIST: usize = 16;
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
    let (cell, bodies) = (&merged.overlay.region(leaf).cell, merged.bodies);
    let (mut walk, mut pen) = (
        Walk::new(merged, view, Part::Empty),
        Pen { out, at: 0, shifts },
    );
    // Marks have slabs, and indices that do not come in threes, so they are walked to the end.
    let is_quick = |part: &Part<'_>| match *part {
        Part::List(_, body, list) => list.len() <= SHORT_LIST && !bodies[body].tree.has_marks(),
        _ => false,
    };
    // The cell's own planes are most of the nodes, and links are lighter than parts.
    let mut links = SmallVec::<[Link; 256]>::from_slice(&[cell.root()]);
    while let Some(link) = links.pop() {
        match Part::of_link(cell, link) {
            Part::Node(
                _,
                &Node {
                    rule: Rule::Plane(slab),
                    links: parts,
                    ..
                },
            ) => {
                for part in slab.arrange([0, 1, 2, 3], &view).into_iter().rev() {
                    let link = cell.links[parts.start as usize + part];
                    links.push(link);
                    links.truncate(links.len() - usize::from(link == Link::Empty));
                }
            }
            part @ Part::List(_, id, list) if is_quick(&part) => {
                pen.short_list(list, (cell, &bodies[id]), &bodies[id].view_inside(&view));
            }
            part => {
                walk.push(part);
                while let Some(part) = walk.next_part(is_quick) {
                    let id = part.body().expect("a walk ends in a body");
                    let body = &bodies[id];
                    match part {
                        Part::List(.., list) => {
                            pen.short_list(list, (cell, body), &walk.view_inside(id))
                        }
                        Part::Cut(.., cut) => pen.cut(cut, (cell, body)),
                        Part::Branch(_, branch) => pen.flat(branch, body),
                        _ => unreachable!("any other part is opened"),
                    }
                }
            }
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
        if let [only] = list {
            return self.reference(only, (cell, body), view);
        }
        // Two references change places if the eye is behind the least gap between them.
        let (mut keys, mut ranks, mut order) = ([0; SHORT_LIST], [0; SHORT_LIST], [0; SHORT_LIST]);
        for second in 1..list.len() {
            let gap = list[second].gap;
            let key = gap.0 << 1
                | u32::from(gap.is_across() & !view.is_in_front_of(nodes.plane(gap.node())));
            // Lane `first` holds the least key from there to here. All lanes are worked on at once.
            let mut rank = 0;
            for first in 0..SHORT_LIST {
                keys[first] = if first + 1 == second {
                    key
                } else {
                    key.min(keys[first])
                };
                let is_flipped = keys[first] & u32::from(first < second);
                (ranks[first], rank) = (ranks[first] + is_flipped, rank + is_flipped);
            }
            ranks[second] = second as u32 - rank;
        }
        for (index, &rank) in ranks[..list.len()].iter().enumerate() {
            order[rank as usize] = index as u8;
        }
        for &index in &order[..list.len()] {
            self.reference(&list[usize::from(index)], (cell, body), view);
        }
    }

    #[inline(always)]
    fn reference(&mut self, reference: &Reference, (cell, body): (&Cell, &Body), view: &View) {
        if reference.is_cut() {
            self.cut(reference, (cell, body));
        } else if let Some(node) = reference.branch.node() {
            let nodes = Nodes(&body.tree);
            let out = &mut self.out[self.at..][..nodes.indices(reference.branch).len()];
            nodes.write_triangles((node as u32, view), body.block.start, self.shifts, out);
            self.at += out.len();
        } else {
            self.flat(reference.branch, body);
        }
    }

    #[inline]
    fn flat(&mut self, branch: Branch, body: &Body) {
        let (nodes, base) = (Nodes(&body.tree), body.block.start);
        let (indices, out) = (nodes.indices(branch), &mut self.out[self.at..]);
        // A copy of fixed size has no branches. What comes next overwrites the excess.
        match (
            nodes.indices_from(branch).first_chunk::<COPY_WIDTH>(),
            out.first_chunk_mut::<COPY_WIDTH>(),
        ) {
            (Some(from), Some(to)) if indices.len() <= COPY_WIDTH => {
                (0..COPY_WIDTH).for_each(|index| to[index] = from[index] + base)
            }
            _ => (out.iter_mut().zip(indices)).for_each(|(to, index)| *to = index + base),
        }
        self.at += indices.len();
    }

    #[inline]
    fn cut(&mut self, cut: &Reference, (cell, body): (&Cell, &Body)) {
        let ring = &cell.corner_indices[cut.ring.range()];
        let (old, new) = (body.block.start, cell.first_vertex.wrapping_sub(NEW_VERTEX));
        let index = |corner: usize| {
            let index = ring[corner.min(ring.len() - 1)];
            index.wrapping_add(select_unpredictable(index >= NEW_VERTEX, new, old))
        };
        let (out, len) = (&mut self.out[self.at..], ring.len().max(3 * ring.len() - 6));
        match out.first_chunk_mut() {
            Some(out) if len <= 9 => {
                let (a, b, c, d, e) = (index(0), index(1), index(2), index(3), index(4));
                *out = [a, b, c, a, c, d, a, d, e];
            }
            _ => {
                let corner = |at: usize| {
                    if at.is_multiple_of(3) {
                        0
                    } else {
                        at / 3 + at % 3
                    }
                };
                (0..len).for_each(|at| out[at] = index(corner(at)));
            }
        }
        self.at += len;
    }
}
