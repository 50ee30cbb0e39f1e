//! A share of the cells, with the memory for merging and drawing them.
//!
//! Lanes are what threads work on. There are a fixed number, so that the result does not depend on
//! the threads, and so that their buffers soon stop growing.

use std::ops::Range;

use super::budget::Budget;
use super::divide::Workshop;
use super::emit::{Emitter, Output, Scenery};
use super::merge::Merger;
use super::store::{Arena, Piece, Store};
use super::top::{CellId, Top};
use crate::Error;
use crate::body::Bodies;

pub(super) const LANES: usize = 16;

impl CellId {
    /// Its lane, and its place there.
    #[inline]
    pub(super) fn split(self) -> (usize, usize) {
        (self.0 as usize % LANES, self.0 as usize / LANES)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MergedCell {
    pub(super) root: Piece,
    /// The number of the frame that made `root`. Zero is never.
    pub(super) merged_in: u64,
    pub(super) is_drawn: bool,
    pub(crate) drawn: Drawn,
}

/// A cell's part of its lane's [`Output`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Drawn {
    pub(crate) runs: Range<usize>,
    pub(crate) loose: Range<usize>,
    pub(crate) indices: Range<usize>,
    pub(crate) vertices: u32,
    pub(crate) fragments: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub(super) cells: Vec<MergedCell>,
    pub(super) arena: Arena,
    pub(super) output: Output,
    /// The sizes of `arena` and `output` when they last held nothing outdated.
    fresh_sizes: [usize; 2],
    merger: Merger,
    emitter: Emitter,
    /// The cells merged in this frame, or why merging stopped.
    pub(super) merged: Result<usize, Error>,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            arena: Arena::for_lane(),
            output: Output::default(),
            fresh_sizes: [0; 2],
            merger: Merger::default(),
            emitter: Emitter::default(),
            merged: Ok(0),
        }
    }
}

/// Whether a buffer that is only appended to should start over. The work of that is paid for by
/// the work that filled it.
fn is_cluttered(size: usize, fresh_size: usize) -> bool {
    size > 3 * fresh_size + 256
}

impl Lane {
    pub(super) fn store<'a>(&'a self, bodies: &'a Bodies, top: &'a Top) -> Store<'a> {
        Store {
            bodies,
            shared: &top.arena,
            own: &self.arena,
        }
    }

    /// Merges those of its cells that have changed.
    pub(super) fn merge(
        &mut self,
        lane: usize,
        top: &Top,
        bodies: &Bodies,
        budget: &Budget,
        frame: u64,
    ) -> Result<usize, Error> {
        let afresh = self.cells.is_empty() || is_cluttered(self.arena.len(), self.fresh_sizes[0]);
        if afresh {
            self.cells.clear();
            self.arena.clear();
        }
        let cells = top.cells.iter().skip(lane).step_by(LANES);
        let unmerged = MergedCell {
            root: Piece::EMPTY,
            merged_in: 0,
            is_drawn: false,
            drawn: Drawn::default(),
        };
        self.cells.resize(cells.len(), unmerged);
        let mut shop = Workshop {
            bodies,
            shared: &top.arena,
            own: &mut self.arena,
            summary: &top.summary,
        };
        let mut count = 0;
        for (cell, merged) in cells
            .zip(&mut self.cells)
            .filter(|(cell, merged)| merged.merged_in < cell.changed_in)
        {
            merged.root =
                self.merger
                    .merge(&mut shop, top.items(cell), top.slab_of(cell), budget)?;
            (merged.merged_in, merged.is_drawn) = (frame, false);
            count += 1;
        }
        if afresh {
            self.fresh_sizes[0] = self.arena.len();
        }
        Ok(count)
    }

    /// Draws those of its cells that are not drawn, or all if the view has `moved`.
    pub(super) fn emit(&mut self, lane: usize, top: &Top, scenery: &Scenery<'_>, moved: bool) {
        let afresh = moved
            || is_cluttered(self.output.len(), self.fresh_sizes[1])
            || self.cells.iter().all(|cell| !cell.is_drawn);
        if afresh {
            self.output.clear();
        }
        let store = Store {
            bodies: scenery.bodies,
            shared: &top.arena,
            own: &self.arena,
        };
        for (cell, id) in self.cells.iter_mut().zip((lane as u32..).step_by(LANES)) {
            if afresh || !cell.is_drawn {
                cell.drawn =
                    self.emitter
                        .emit(cell.root, CellId(id), store, scenery, &mut self.output);
                cell.is_drawn = true;
            }
        }
        if afresh {
            self.fresh_sizes[1] = self.output.len();
        }
    }
}
