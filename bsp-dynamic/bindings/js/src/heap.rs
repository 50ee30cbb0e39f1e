//! Grows the module's memory in large steps, and counts how much of it is in use.
//!
//! The standard allocator adds only the pages that it needs at that moment. V8 counts each growth
//! as a whole new buffer and answers with a garbage collection, so a scene that grows a little in
//! each frame would spend most of its time there.

#![allow(unsafe_code, reason = "an allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use wasm_bindgen::prelude::*;

/// A quarter of one of the pages in which memory is measured, in bytes.
const SPARE_PER_PAGE: usize = (1 << 16) / 4;

/// The standard allocator, which takes a quarter more memory whenever it has had to take any.
struct Roomy;

#[global_allocator]
static ALLOCATOR: Roomy = Roomy;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// Unlike the size of the module's memory, this falls when something is freed.
#[wasm_bindgen]
pub fn bytes_in_use() -> usize {
    IN_USE.load(Relaxed)
}

/// Makes a block of `size` bytes, in place of one of `old_size`.
fn with_room(old_size: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if !block.is_null() {
        IN_USE.store(bytes_in_use() - old_size + size, Relaxed);
    }
    if memory_size::<0>() != pages {
        make_room();
    }
    block
}

/// Memory is never given back, so a block that is taken and freed stays for later ones.
#[cold]
fn make_room() {
    if let Ok(layout) = Layout::array::<u8>(memory_size::<0>() * SPARE_PER_PAGE) {
        // SAFETY: memory has just grown, so the size is not zero. The block is freed as it was taken.
        unsafe {
            let spare = black_box(System.alloc(layout));
            if !spare.is_null() {
                System.dealloc(spare, layout);
            }
        }
    }
}

// SAFETY: each call goes to `System` unchanged, under the contract that the caller has accepted.
unsafe impl GlobalAlloc for Roomy {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_room(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_room(layout.size(), size, || unsafe {
            System.realloc(block, layout, size)
        })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
