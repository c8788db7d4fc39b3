//! Counts what each thread allocates, so that work which shares a process with other work is charged only its own.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system's allocator, with a count. A program has to make it its global allocator.
#[doc(hidden)]
pub struct CountingAllocator;

thread_local! {
    /// The bytes that no budget has been charged for yet. It has no destructor, so using it never allocates.
    static UNCHARGED: Cell<isize> = const { Cell::new(0) };
}

#[inline]
fn count(bytes: isize) {
    UNCHARGED.set(UNCHARGED.get().wrapping_add(bytes));
}

// SAFETY: each method passes its arguments on to the system's allocator, and returns what that gives.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }
}

/// What this thread has allocated since it was last charged, less what it has freed, if that is over `least`.
#[inline]
pub(super) fn take(least: usize) -> Option<isize> {
    (UNCHARGED.get().unsigned_abs() > least).then(|| UNCHARGED.take())
}
