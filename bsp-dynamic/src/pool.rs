//! The one vertex buffer of a scene. Each body, particle and cell has a block of it.

use std::ops::Range;

use bsp_geom::glam::DVec3;

use crate::storage::Buffers;

/// Counts a scene's frames, from one. An edit has the number of the frame that will first show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Clock(u64);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub(crate) start: u32,
    len: u32,
    capacity: u32,
    pub(crate) written: Clock,
}

impl Block {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) owners: Vec<u32>,
    /// What [`Scene::set_origin`](crate::Scene::set_origin) was last given.
    pub(crate) origin: Option<DVec3>,
    /// They ascend, and touch neither each other nor the end.
    holes: Vec<Range<u32>>,
    /// The vertices of all blocks.
    used: usize,
    frames: u64,
    pub(crate) last_written: Clock,
    /// When blocks last moved, which outdates every index.
    pub(crate) compacted: Clock,
}

impl Pool {
    pub(crate) fn now(&self) -> Clock {
        Clock(self.frames + 1)
    }

    pub(crate) fn end_frame(&mut self) {
        self.frames += 1;
    }

    /// Makes a block so long, with `spare` room if it has to move, and gives it out to be filled.
    pub(crate) fn write(
        &mut self,
        block: &mut Block,
        len: usize,
        spare: usize,
    ) -> (&mut [[f32; 3]], &mut [u32]) {
        if (block.capacity as usize) < len {
            self.free(block);
            block.capacity = u32::try_from(len + spare).expect("memory runs out before indices do");
            block.start = self.allocate(block.capacity);
        }
        self.used = self.used + len - block.len as usize;
        (block.len, block.written, self.last_written) = (len as u32, self.now(), self.now());
        (
            &mut self.positions[block.range()],
            &mut self.owners[block.range()],
        )
    }

    fn allocate(&mut self, len: u32) -> u32 {
        if len == 0 {
            return 0;
        }
        let Some(index) = self
            .holes
            .iter()
            .rposition(|hole| hole.len() >= len as usize)
        else {
            let start = self.positions.len();
            self.positions.resize(start + len as usize, [0.0; 3]);
            self.owners.resize(start + len as usize, 0);
            return start as u32;
        };
        let start = self.holes[index].start;
        self.holes[index].start += len;
        if self.holes[index].is_empty() {
            self.holes.remove(index);
        }
        start
    }

    pub(crate) fn free(&mut self, block: &mut Block) {
        let Block {
            start,
            len,
            capacity,
            ..
        } = std::mem::take(block);
        self.used -= len as usize;
        if capacity == 0 {
            return;
        }
        let (mut hole, mut index) = (
            start..start + capacity,
            self.holes.partition_point(|hole| hole.start < start),
        );
        if self
            .holes
            .get(index)
            .is_some_and(|next| next.start == hole.end)
        {
            hole.end = self.holes.remove(index).end;
        }
        if index > 0 && self.holes[index - 1].end == hole.start {
            index -= 1;
            hole.start = self.holes.remove(index).start;
        }
        if hole.end as usize == self.positions.len() {
            self.positions.truncate(hole.start as usize);
            self.owners.truncate(hole.start as usize);
        } else {
            self.holes.insert(index, hole);
        }
    }

    /// Packs the blocks together, if most of it is unused.
    pub(crate) fn compact<'a>(&mut self, blocks: impl Iterator<Item = &'a mut Block>) {
        if 2 * self.used < self.positions.len() {
            let (positions, owners) = (
                std::mem::take(&mut self.positions),
                std::mem::take(&mut self.owners),
            );
            (self.holes, self.used, self.compacted) = (Vec::new(), 0, self.now());
            for block in blocks {
                let range = std::mem::take(block).range();
                let moved = self.write(block, range.len(), 0);
                moved.0.copy_from_slice(&positions[range.clone()]);
                moved.1.copy_from_slice(&owners[range]);
            }
        }
    }

    pub(crate) fn buffers(&mut self, buffers: &mut Buffers) {
        buffers
            .add(&mut self.positions)
            .add(&mut self.owners)
            .add(&mut self.holes);
    }
}
