//! The items that a region keeps, in a form where replacing a few costs little however many there are.

use bsp_tree::internals::Margins;
use smallvec::SmallVec;

use super::batch::{Batch, ItemSet, MergeItem};
use crate::body::{Bodies, BodyId, Changed, joined};
use crate::memory::{Buffer, Buffers};

/// Margins are kept for this many items at a time, so that a change reads only a few bodies again.
const CHUNK: usize = 64;

/// To change them: [`clear`](Self::clear) or [`remove`](Self::remove), and then [`add`](Self::add).
#[derive(Clone, Debug, Default)]
pub(super) struct RegionItems {
    pub(super) batch: Batch,
    /// The body of each item, which is all that a search for changes reads.
    bodies: Vec<BodyId>,
    /// For each chunk. They are missing only during a change.
    margins: SmallVec<[Option<Margins>; 1]>,
    pub(super) fragments: usize,
    /// How many items the last change left alone. They come first.
    unchanged: usize,
    /// How many of the batch's references belong to no item.
    unused: usize,
}

impl RegionItems {
    pub(super) fn len(&self) -> usize {
        self.batch.items.len()
    }

    /// The items that the last change added.
    pub(super) fn arrivals(&self) -> &[MergeItem] {
        &self.batch.items[self.unchanged..]
    }

    pub(super) fn set<'a>(&'a self, bodies: &'a Bodies) -> ItemSet<'a> {
        self.batch.set_from(0, bodies)
    }

    /// The tolerances that hold for all of them.
    pub(super) fn margins(&self) -> Margins {
        let mut margins = joined(self.margins.iter().flatten().copied());
        margins.widest = margins.widest + margins.noise;
        margins
    }

    pub(super) fn clear(&mut self) {
        self.batch.clear();
        self.bodies.clear();
        self.margins.clear();
        (self.fragments, self.unused) = (0, 0);
    }

    /// Removes the items of the bodies that have changed, and tells whether there were any.
    pub(super) fn remove(&mut self, changed: &Changed) -> bool {
        let before = self.len();
        let mut end = before;
        while let Some(index) = (self.bodies[..end].iter()).rposition(|&it| changed.contains(it)) {
            let item = self.batch.items.swap_remove(index);
            self.bodies.swap_remove(index);
            self.margins[index / CHUNK] = None;
            self.margins[self.bodies.len() / CHUNK] = None;
            self.fragments -= item.fragments as usize;
            self.unused += item.references.len as usize;
            end = index;
        }
        if 4 * self.unused > self.batch.references.len() {
            self.batch.compact();
            (self.bodies.iter_mut().zip(&self.batch.items)).for_each(|(id, it)| *id = it.body);
            self.margins.clear();
            self.unused = 0;
        }
        self.len() < before
    }

    /// Copies in some items of another batch.
    pub(super) fn add(&mut self, items: &[MergeItem], from: &Batch, bodies: &Bodies) {
        (items.iter()).for_each(|item| self.batch.adopt(item, from));
        self.settle(bodies);
    }

    /// Takes note of the items that have been put in the batch.
    pub(super) fn settle(&mut self, bodies: &Bodies) {
        self.unchanged = self.bodies.len();
        if self.unchanged < self.len() {
            self.margins.truncate(self.unchanged / CHUNK);
        }
        for item in &mut self.batch.items[self.unchanged..] {
            item.measure(&self.batch.references, &bodies[item.body]);
            self.bodies.push(item.body);
            self.fragments += item.fragments as usize;
        }
        (self.margins).resize(self.bodies.len().div_ceil(CHUNK), None);
        for (margins, chunk) in self.margins.iter_mut().zip(self.bodies.chunks(CHUNK)) {
            margins.get_or_insert_with(|| joined(chunk.iter().map(|&id| bodies[id].margins())));
        }
    }
}

impl Buffers for RegionItems {
    fn for_each_buffer(&mut self, visit: &mut impl FnMut(&mut dyn Buffer)) {
        self.batch.for_each_buffer(visit);
        visit(&mut self.bodies);
    }
}
