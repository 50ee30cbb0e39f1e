//! Counts heap use across all threads, only while asked, so that timings do not pay for it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(old_size: usize, new_size: usize) {
    if IS_COUNTING.load(Relaxed) {
        let change = new_size as isize - old_size as isize;
        PEAK.fetch_max(LIVE.fetch_add(change, Relaxed) + change, Relaxed);
        ALLOCATIONS.fetch_add(usize::from(new_size > 0), Relaxed);
    }
}

// SAFETY: every call goes to the system allocator with its arguments unchanged.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Heap use, over what was in use before.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) kept_bytes: f64,
    pub(crate) peak_bytes: f64,
    pub(crate) allocations: usize,
}

/// Runs `work`. What it returns counts as kept.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    ALLOCATIONS.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    let result = work();
    IS_COUNTING.store(false, Relaxed);
    let usage = Usage {
        kept_bytes: LIVE.load(Relaxed) as f64,
        peak_bytes: PEAK.load(Relaxed) as f64,
        allocations: ALLOCATIONS.load(Relaxed),
    };
    (result, usage)
}
