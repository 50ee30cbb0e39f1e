//! The top of the overlay: planes that part the scene into cells of a few items each.
//!
//! The planes stay while most things do. A body that changes is taken out of its cells and passed
//! down the planes again, and only the cells that it left or entered are merged anew.

use std::ops::Range;

use bsp_geom::{Side, Slab, View};

use super::blade::Blade;
use super::budget::Budget;
use super::cluster;
use super::divide::{Divider, Workshop};
use super::store::{Arena, Item, Member};
use super::summary::Summary;
use crate::Error;
use crate::body::{Bodies, BodyId, Changed};

/// A cell with more items than this is divided.
const CELL_ITEMS: usize = 4;
/// When much is moving, cells will not be kept, and only need to be enough to share among threads.
const CELLS_IN_A_BUSY_SCENE: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CellId(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    Cell(CellId),
    Split(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Split {
    pub(super) blade: Blade,
    /// Behind, on and in front of the plane. What is on it is always one cell.
    pub(super) sides: [Link; 3],
}

/// A split and one of its sides, or the root.
type Slot = Option<(u32, usize)>;

#[derive(Clone, Debug)]
pub(super) struct Cell {
    items: Range<usize>,
    slot: Slot,
    /// The number of the frame in which its items last changed.
    pub(super) changed_in: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Top {
    pub(super) root: Link,
    pub(super) splits: Vec<Split>,
    pub(super) cells: Vec<Cell>,
    pub(super) arena: Arena,
    pub(super) summary: Summary,
    items: Vec<Item>,
    /// Its size when it was last built, or `None` if it has to be.
    built_size: Option<usize>,

    divider: Divider,
    stack: Vec<Item>,
    /// The last so many items on the stack, and where they go.
    tasks: Vec<(usize, Slot)>,
    arrivals: Vec<(CellId, usize, Item)>,
    members: Vec<Member>,
}

impl Default for Top {
    fn default() -> Self {
        Self {
            root: Link::Cell(CellId(0)),
            splits: Vec::new(),
            cells: Vec::new(),
            arena: Arena::default(),
            summary: Summary::default(),
            items: Vec::new(),
            built_size: None,
            divider: Divider::default(),
            stack: Vec::new(),
            tasks: Vec::new(),
            arrivals: Vec::new(),
            members: Vec::new(),
        }
    }
}

/// What bringing the top up to date works from.
#[derive(Clone, Copy)]
pub(super) struct Update<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) changed: &'a Changed,
    pub(super) budget: &'a Budget<'a>,
    pub(super) frame: u64,
}

fn is_busy(bodies: &Bodies, changed: &Changed) -> bool {
    4 * changed.list().len() > bodies.0.len()
}

impl Top {
    pub(super) fn items(&self, cell: &Cell) -> &[Item] {
        &self.items[cell.items.clone()]
    }

    /// The slab that a cell lies in, if it does.
    pub(super) fn slab_of(&self, cell: &Cell) -> Option<Slab> {
        cell.slot
            .filter(|&(_, side)| side == 1)
            .map(|(split, _)| self.splits[split as usize].blade.slab())
    }

    fn size(&self) -> usize {
        self.arena.len() + self.items.len() + self.cells.len()
    }

    /// Whether to start afresh: when much has moved, or when what is outdated takes much room.
    pub(super) fn is_due_for_rebuild(&self, bodies: &Bodies, changed: &Changed) -> bool {
        let moved = changed.list().len();
        self.built_size.is_none_or(|built| {
            moved > 0
                && (is_busy(bodies, changed)
                    || self.size() > 3 * built + 1024
                    || changed.contains(BodyId::STATIC))
        })
    }

    pub(super) fn rebuild(&mut self, update: Update<'_>) -> Result<(), Error> {
        self.splits.clear();
        self.cells.clear();
        self.arena.clear();
        self.items.clear();
        self.stack.clear();
        let free = update.bodies.iter().filter(|(_, body)| !body.pose.carried);
        free.for_each(|(id, body)| Item::push_placed(id, body, &mut self.stack));
        let share = if is_busy(update.bodies, update.changed) {
            self.stack.len() / CELLS_IN_A_BUSY_SCENE
        } else {
            0
        };
        self.subdivide(None, share.max(CELL_ITEMS), update)?;
        self.built_size = Some(self.size());
        Ok(())
    }

    /// Moves the changed bodies to their new cells. Returns `false` if that takes a rebuild.
    pub(super) fn reinsert(&mut self, update: Update<'_>) -> Result<bool, Error> {
        if update.changed.list().is_empty() {
            return Ok(true);
        }
        if !self.forget_hosts(update.changed) || !self.pass_down(update)? {
            return Ok(false);
        }
        self.arrivals
            .sort_unstable_by_key(|&(cell, turn, _)| (cell, turn));
        let mut next_arrival = 0;
        for index in 0..self.cells.len() {
            let Cell { items, slot, .. } = self.cells[index].clone();
            let stays = |item: &&Item| !update.changed.contains(item.piece.body);
            let arrived = self.arrivals[next_arrival..]
                .iter()
                .take_while(|arrival| arrival.0 == CellId(index as u32));
            if arrived.clone().next().is_none()
                && self.items[items.clone()].iter().all(|item| stays(&item))
            {
                continue;
            }
            next_arrival += arrived.clone().count();
            self.stack.clear();
            self.stack.extend(
                self.items[items]
                    .iter()
                    .filter(stays)
                    .chain(arrived.map(|(_, _, item)| item)),
            );
            self.cells[index] = Cell {
                items: 0..0,
                slot,
                changed_in: update.frame,
            };
            if self.slab_of(&self.cells[index]).is_some()
                || self.is_a_cell(0, CELL_ITEMS, update.bodies)
            {
                self.cells[index].items = self.keep(0);
            } else {
                self.subdivide(slot, CELL_ITEMS, update)?;
            }
        }
        Ok(true)
    }

    /// Takes the changed bodies' tolerance from the planes that they lent. Returns `false` if
    /// something else may have been put on such a plane by that tolerance.
    fn forget_hosts(&mut self, changed: &Changed) -> bool {
        for split in &mut self.splits {
            if split.blade.host.is_some_and(|host| changed.contains(host))
                && let Link::Cell(on) = split.sides[1]
            {
                let items = &self.items[self.cells[on.0 as usize].items.clone()];
                if items.iter().any(|item| !changed.contains(item.piece.body)) {
                    return false;
                }
                split.blade.forget_host();
            }
        }
        true
    }

    /// Finds the cells that the changed bodies now reach.
    fn pass_down(&mut self, update: Update<'_>) -> Result<bool, Error> {
        let free = update
            .changed
            .list()
            .iter()
            .filter(|&&id| !update.bodies[id].pose.carried);
        self.stack.clear();
        free.for_each(|&id| Item::push_placed(id, &update.bodies[id], &mut self.stack));
        self.arrivals.clear();
        self.tasks.clear();
        self.tasks.push((self.stack.len(), None));
        let nothing = Arena::default();
        while let Some((len, slot)) = self.tasks.pop() {
            let start = self.stack.len() - len;
            match *self.link_mut(slot) {
                Link::Cell(cell) => {
                    let turns = self.arrivals.len()..;
                    self.arrivals.extend(
                        self.stack
                            .drain(start..)
                            .zip(turns)
                            .map(|(item, turn)| (cell, turn, item)),
                    );
                }
                Link::Split(split) => {
                    let mut shop = Workshop {
                        bodies: update.bodies,
                        shared: &nothing,
                        own: &mut self.arena,
                        summary: &self.summary,
                    };
                    let mut blade = self.splits[split as usize].blade;
                    let better =
                        self.divider
                            .partition(&mut shop, &self.stack[start..], &blade, None);
                    self.divider.deepen_slab(&shop, &mut blade);
                    // What stays was divided by the slab as it was.
                    if better.is_some() || blade.depth != self.splits[split as usize].blade.depth {
                        return Ok(false);
                    }
                    self.divider.fill_slab(&mut shop, &blade);
                    update.budget.spend(self.divider.take_cuts())?;
                    self.push_sides(start, split, false);
                }
            }
        }
        Ok(true)
    }

    /// Divides the items on the stack into new cells, below `slot`.
    fn subdivide(
        &mut self,
        slot: Slot,
        cell_items: usize,
        update: Update<'_>,
    ) -> Result<(), Error> {
        self.tasks.clear();
        self.tasks.push((self.stack.len(), slot));
        let nothing = Arena::default();
        while let Some((len, slot)) = self.tasks.pop() {
            let start = self.stack.len() - len;
            let is_flat = slot.is_some_and(|(_, side)| side == 1);
            if !is_flat && !self.is_a_cell(start, cell_items, update.bodies) {
                let mut shop = Workshop {
                    bodies: update.bodies,
                    shared: &nothing,
                    own: &mut self.arena,
                    summary: &self.summary,
                };
                let blade = self.divider.divide(&mut shop, &mut self.stack, start);
                update.budget.spend(self.divider.take_cuts())?;
                if let Some(blade) = blade {
                    let split = self.splits.len() as u32;
                    self.splits.push(Split {
                        blade,
                        sides: [self.root; 3],
                    });
                    *self.link_mut(slot) = Link::Split(split);
                    self.push_sides(start, split, true);
                } else {
                    self.tasks.push((self.stack.len() - start, slot));
                }
                continue;
            }
            *self.link_mut(slot) = Link::Cell(CellId(self.cells.len() as u32));
            let items = self.keep(start);
            self.cells.push(Cell {
                items,
                slot,
                changed_in: update.frame,
            });
        }
        Ok(())
    }

    /// Whether the items on the stack from `start` are best merged as one cell.
    fn is_a_cell(&mut self, start: usize, cell_items: usize, bodies: &Bodies) -> bool {
        let items = &self.stack[start..];
        let is_mark = |item: &Item| {
            item.piece
                .source(&bodies[item.piece.body].tree)
                .is_some_and(|source| source.vertices().len() < 3)
        };
        items.len() <= cell_items
            || items.iter().all(is_mark)
            || cluster::gather(items, bodies, &mut self.members)
    }

    fn keep(&mut self, start: usize) -> Range<usize> {
        let first = self.items.len();
        self.items.extend(self.stack.drain(start..));
        first..self.items.len()
    }

    /// Replaces the items on the stack from `start` with what the divider holds.
    fn push_sides(&mut self, start: usize, split: u32, even_if_empty: bool) {
        self.stack.truncate(start);
        let Divider {
            back, on, front, ..
        } = &self.divider;
        for (side, items) in [back, on, front].into_iter().enumerate() {
            if even_if_empty || !items.is_empty() {
                self.stack.extend_from_slice(items);
                self.tasks.push((items.len(), Some((split, side))));
            }
        }
    }

    fn link_mut(&mut self, slot: Slot) -> &mut Link {
        slot.map_or(&mut self.root, |(split, side)| {
            &mut self.splits[split as usize].sides[side]
        })
    }

    /// Lists the cells from far to near.
    pub(super) fn order_cells(
        &self,
        view: &View,
        pending: &mut Vec<Link>,
        cells: &mut Vec<CellId>,
    ) {
        cells.clear();
        pending.push(self.root);
        while let Some(link) = pending.pop() {
            match link {
                Link::Cell(cell) => cells.push(cell),
                Link::Split(split) => {
                    let Split {
                        blade,
                        sides: [back, on, front],
                    } = &self.splits[split as usize];
                    let link = |side| match side {
                        Side::Back => *back,
                        Side::Front => *front,
                        _ => *on,
                    };
                    pending.extend(blade.slab().order(view).into_iter().rev().map(link));
                }
            }
        }
    }
}
