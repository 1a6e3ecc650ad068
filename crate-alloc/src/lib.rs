//! The allocator of offplan's CLI and page. It is not part of offplan's API.
//!
//! A plan is some thousand small, short-lived strings and lists, on which the system's allocator
//! spends a quarter of its time. This one keeps a list of freed blocks for each small size. The
//! usual crates fit less well: mimalloc takes as long to start as a plan takes to make, and talc
//! is no quicker than the default in wasm that is built for size.
//!
//! It is meant for one thread. With more it is sound, but a block is reused only by the thread
//! that freed it.

#![allow(unsafe_code)]

mod chunk;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{copy_nonoverlapping, null_mut};

/// Small blocks are multiples of this, in size and in address.
const STEP: usize = 16;
const CLASSES: usize = 32;

struct Pool {
    /// For each class, the last block that was freed. It starts with the address of the one before.
    freed: [Cell<*mut u8>; CLASSES],
    /// The part of the newest chunk that is still whole.
    uncut: Cell<*mut u8>,
    uncut_bytes: Cell<usize>,
}

thread_local! {
    // It has no destructor, so it is there for as long as its thread runs.
    static POOL: Pool = const {
        Pool {
            freed: [const { Cell::new(null_mut()) }; CLASSES],
            uncut: Cell::new(null_mut()),
            uncut_bytes: Cell::new(0),
        }
    };
}

/// A block of class `n` has `(n + 1) * STEP` bytes. None for what is left to the system.
#[inline(always)]
fn class(size: usize, align: usize) -> Option<usize> {
    let class = size.wrapping_sub(1) / STEP;
    if class < CLASSES && align <= STEP { Some(class) } else { None }
}

impl Pool {
    #[inline(always)]
    fn take(&self, class: usize) -> *mut u8 {
        let block = self.freed[class].get();
        if block.is_null() {
            return self.cut((class + 1) * STEP);
        }
        // SAFETY: `dealloc` wrote this link, and nobody has owned the block since.
        self.freed[class].set(unsafe { *block.cast() });
        block
    }

    fn cut(&self, size: usize) -> *mut u8 {
        if self.uncut_bytes.get() < size {
            let chunk = chunk::new();
            if chunk.is_null() {
                return chunk;
            }
            self.uncut.set(chunk);
            self.uncut_bytes.set(chunk::BYTES);
        }
        self.uncut_bytes.set(self.uncut_bytes.get() - size);
        self.uncut.replace(self.uncut.get().wrapping_add(size))
    }
}

/// For `#[global_allocator]`.
pub struct Recycler;

// SAFETY: a layout always has the same class, so each block goes back to where it came from. A
// small block is on at most one list, and only while it is free. It may be another thread's list,
// since chunks outlive all threads.
unsafe impl GlobalAlloc for Recycler {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class(layout.size(), layout.align()) {
            Some(class) => POOL.with(|pool| pool.take(class)),
            // SAFETY: the caller's promises are passed on.
            None => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class(layout.size(), layout.align()) {
            // SAFETY: the block is ours again, and is large and aligned enough for an address.
            Some(class) => {
                POOL.with(|pool| unsafe { *block.cast() = pool.freed[class].replace(block) })
            }
            // SAFETY: with this layout, the block is the system's.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (class(layout.size(), layout.align()), class(size, layout.align())) {
            // SAFETY: the block is the system's, before and after.
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            // SAFETY: the caller promises a valid size, and both blocks hold what is copied.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    copy_nonoverlapping(block, moved, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
