//! The one vertex buffer of a scene. Each body, particle and region has a block of it.

use std::ops::Range;

use bsp_geom::glam::DVec3;

use crate::memory::{bytes_of, resize};

/// Counts a scene's frames, from one. An edit has the number of the frame that will first show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FrameNumber(u64);

/// The part of the pool that holds the vertices of one body, particle or region.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub(crate) start: u32,
    len: u32,
    capacity: u32,
    pub(crate) written: FrameNumber,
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
    /// The ranges that no block has. They ascend, and touch neither each other nor the end.
    holes: Vec<Range<u32>>,
    frames: u64,
    pub(crate) last_written: FrameNumber,
    pub(crate) last_body_written: FrameNumber,
    /// When it was last emptied, which outdates every index.
    pub(crate) cleared: FrameNumber,
}

impl Pool {
    pub(crate) fn now(&self) -> FrameNumber {
        FrameNumber(self.frames + 1)
    }

    pub(crate) fn end_frame(&mut self) {
        self.frames += 1;
    }

    /// Gives back all its memory. No block that it gave out may be used again.
    pub(crate) fn clear(&mut self) {
        (self.positions, self.owners, self.holes) = Default::default();
        self.cleared = self.now();
    }

    /// Resizes a block, with `spare` room if it has to move, as it does if it is too small or half empty.
    /// Returns its positions and owners, to be filled.
    pub(crate) fn write(
        &mut self,
        block: &mut Block,
        len: usize,
        spare: usize,
    ) -> (&mut [[f32; 3]], &mut [u32]) {
        if !(len..=2 * len).contains(&(block.capacity as usize)) {
            self.free(block);
            block.capacity = u32::try_from(len + spare).expect("memory runs out before indices do");
            block.start = self.allocate(block.capacity);
        }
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
        let fits = |hole: &Range<u32>| hole.len() >= len as usize;
        let Some(index) = self.holes.iter().rposition(fits) else {
            let start = self.positions.len();
            resize(&mut self.positions, start + len as usize);
            resize(&mut self.owners, start + len as usize);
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
        let freed = std::mem::take(block);
        let mut hole = freed.start..freed.start + freed.capacity;
        if hole.is_empty() {
            return;
        }
        let mut index = self.holes.partition_point(|it| it.start < hole.start);
        if index < self.holes.len() && self.holes[index].start == hole.end {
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

    pub(crate) fn heap_bytes(&self) -> usize {
        bytes_of(&self.positions) + bytes_of(&self.owners) + bytes_of(&self.holes)
    }
}
