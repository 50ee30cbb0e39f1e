//! Handing items to the builder, fragment by fragment, where no plane of the merge will do.
//!
//! The builder has the last word on near misses, and on marks that share a plane. It also chooses
//! better planes where many small things overlap.

use bsp_geom::internals::{SharedSort, Slab, Vertex};
use bsp_geom::{Aabb, Kind, Plane};
use bsp_tree::internals::{Listener, Margins, NO_PLANE, Nodes, PackedBox, Workshop};

use super::batch::{Batch, Gap, Item, Reference, Slice, count_fragments};
use super::cell::{Cell, Link, LinkIndex, Rule};
use crate::body::{Bodies, BodyId};
use crate::handle::Rank;

/// The most fragments that the builder is shown in order to propose a plane.
const SAMPLE: usize = 96;

/// One fragment, or a ball as the point that stands for it.
#[derive(Clone, Copy, Debug)]
struct Entrant {
    body: BodyId,
    reference: Option<Reference>,
    /// Its place among things that coincide.
    tie: (Kind, Rank, usize, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rebuilder {
    workshop: Workshop,
    entrants: Vec<Entrant>,
    /// The entrants' corners in their bodies' spaces. The builder knows each by its place here.
    corners: Vec<Vertex>,
    ring: Vec<Vertex>,
    /// The slot of the part that is being written, for each node that is open, and how many are left.
    open: Vec<(LinkIndex, u8)>,
    /// What that part holds so far.
    links: Vec<Link>,
    /// The balls of the last build, and the slots that they are to fill.
    pub(super) balls: Vec<(BodyId, LinkIndex)>,
    pub(super) cuts: usize,
}

impl Rebuilder {
    /// Gives the builder one in every `stride` of the items' fragments.
    fn load(
        &mut self,
        (items, batch): (&[Item], &Batch),
        stride: usize,
        (bodies, margins): (&Bodies, &Margins),
    ) {
        self.entrants.clear();
        let mut skip = stride / 2;
        for item in items {
            let (id, body) = (item.body, &bodies[item.body]);
            if item.is_ball() {
                let tie = (Kind::Point, body.rank, 0, 0);
                self.entrants.push(Entrant {
                    body: id,
                    reference: None,
                    tie,
                });
            }
            for reference in &batch.references[item.references.range()] {
                while skip < reference.branch.len() {
                    let single = match reference.branch.len() {
                        1 => *reference,
                        _ => Reference::to(
                            reference.branch.fragment(skip as u32),
                            Gap::NONE,
                            &body.tree,
                        ),
                    };
                    let source = single.source(&body.tree);
                    let tie = (
                        source.kind(),
                        body.rank,
                        source.id().index(),
                        self.entrants.len(),
                    );
                    self.entrants.push(Entrant {
                        body: id,
                        reference: Some(single),
                        tie,
                    });
                    skip += stride;
                }
                skip -= reference.branch.len();
            }
        }
        self.entrants.shared_sort_by_key(|entrant| entrant.tie);
        let bounds = items.iter().fold(Aabb::EMPTY, |all, item| {
            all.union(&item.world).union(&bodies[item.body].pose.bounds)
        });
        self.workshop.reset(*margins, &bounds);
        self.corners.clear();
        for entrant in &self.entrants {
            let body = &bodies[entrant.body];
            let Some(reference) = entrant.reference else {
                let point = Vertex {
                    position: body.ball().center,
                    index: 0,
                    original_edge: true,
                };
                self.workshop
                    .add((margins.noise, NO_PLANE), [point].into_iter());
                continue;
            };
            let ring = reference.corners(&body.tree, &batch.corners, &mut self.ring);
            let numbered = ring
                .iter()
                .zip(Slice::append(&mut self.corners, ring).start..);
            let in_world = numbered.map(|(corner, index)| Vertex {
                position: body.to_world().transform_point3(corner.position),
                index,
                ..*corner
            });
            (self.workshop).add(
                body.tolerance_and_plane(reference.source(&body.tree), margins.noise),
                in_world,
            );
        }
    }

    /// The plane that the builder would divide a sample of the items by.
    pub(super) fn propose(
        &mut self,
        (items, batch): (&[Item], &Batch),
        setting: (&Bodies, &Margins),
    ) -> Option<Plane> {
        self.load(
            (items, batch),
            count_fragments(items).div_ceil(SAMPLE),
            setting,
        );
        self.workshop.propose()
    }

    /// Puts the tree of the items in a slot of a cell. Returns false if that takes over `most_cuts`.
    pub(super) fn build(
        &mut self,
        input: (&[Item], &Batch),
        (cell, slot): (&mut Cell, LinkIndex),
        (bodies, margins): (&Bodies, &Margins),
        most_cuts: usize,
    ) -> bool {
        self.load(input, 1, (bodies, margins));
        self.balls.clear();
        self.links.clear();
        self.open.clear();
        self.open.push((slot, 1));
        let (mut workshop, before) = (std::mem::take(&mut self.workshop), cell.fragments);
        let mut scribe = Scribe {
            from: self,
            cell,
            bodies,
        };
        let is_built = workshop.build(most_cuts, &mut scribe).is_ok();
        if is_built {
            scribe.end_part();
        }
        self.workshop = workshop;
        self.cuts =
            (cell.fragments + self.balls.len() - before).saturating_sub(self.entrants.len());
        is_built
    }
}

/// Writes the builder's tree into a cell.
struct Scribe<'a> {
    from: &'a mut Rebuilder,
    cell: &'a mut Cell,
    bodies: &'a Bodies,
}

impl Listener for Scribe<'_> {
    fn open(&mut self, slab: Slab) {
        let &(slot, _) = self.from.open.last().expect("the root stays open");
        let first = self.cell.add_node(slot, Rule::Plane(slab), 4);
        self.from.open.push((first, 4));
    }

    fn end_part(&mut self) {
        let Rebuilder {
            open, links, balls, ..
        } = &mut *self.from;
        let (mut slot, left) = open.pop().expect("a part belongs to an open node");
        open.extend((left > 1).then_some((slot.after(1), left - 1)));
        if links.len() > 1 {
            slot = self.cell.add_node(slot, Rule::Fixed, links.len());
        }
        // A ball has left an empty link, and awaits its slot.
        let waiting = links.iter().filter(|&&link| link == Link::Empty).count();
        let mut waiting = balls.len() - waiting..;
        for (offset, link) in links.drain(..).enumerate() {
            self.cell.links[slot.after(offset).0 as usize] = link;
            if let (Link::Empty, ball) = (link, waiting.start) {
                balls[ball].1 = slot.after(offset);
                waiting.next();
            }
        }
    }

    fn fragment(&mut self, entrant: usize, ring: impl ExactSizeIterator<Item = Vertex>) {
        let Rebuilder {
            entrants,
            corners,
            ring: local,
            links,
            balls,
            ..
        } = &mut *self.from;
        let Entrant {
            body: id,
            reference,
            ..
        } = entrants[entrant];
        let Some(mut reference) = reference else {
            balls.push((id, LinkIndex::ROOT));
            return links.push(Link::Empty);
        };
        let body = &self.bodies[id];
        local.clear();
        local.extend(ring.map(|corner| match corners.get(corner.index as usize) {
            Some(&known) => Vertex {
                original_edge: corner.original_edge,
                ..known
            },
            None => Vertex {
                position: body.pose.to_local.transform_point3(corner.position),
                index: Vertex::UNNUMBERED,
                ..corner
            },
        }));
        let whole = body
            .tree
            .fragments(reference.branch)
            .flat_map(|fragment| fragment.ring());
        if reference.is_cut()
            || !whole
                .map(|corner| corner.index)
                .eq(local.iter().map(|corner| corner.index))
        {
            reference.bounds = PackedBox::around(local, Nodes(&body.tree).origin());
            reference.ring = Slice::new(0..local.len());
        }
        links.push(self.cell.add_list(id, &[reference], local, self.bodies));
    }
}
