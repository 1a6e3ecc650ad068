//! What small blocks are cut from. Chunks are never given back.

/// On Linux, one holds the small blocks of a usual run of the CLI.
pub const BYTES: usize = if cfg!(target_os = "linux") { 160 << 10 } else { 32 << 10 };

/// Null if there is no memory. Its pages come at once, in half the time of a fault for each.
#[cfg(target_os = "linux")]
pub fn new() -> *mut u8 {
    use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_POPULATE, MAP_PRIVATE, PROT_READ, PROT_WRITE};
    use std::ptr::null_mut;

    let kind = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    // SAFETY: the kernel chooses the address, so no other memory is touched.
    let chunk = unsafe { libc::mmap(null_mut(), BYTES, PROT_READ | PROT_WRITE, kind, -1, 0) };
    if chunk == MAP_FAILED { null_mut() } else { chunk.cast() }
}

/// Null if there is no memory.
#[cfg(not(target_os = "linux"))]
pub fn new() -> *mut u8 {
    use std::alloc::{GlobalAlloc, Layout, System};

    const LAYOUT: Layout = match Layout::from_size_align(BYTES, crate::STEP) {
        Ok(layout) => layout,
        Err(_) => unreachable!(),
    };
    // SAFETY: the layout is not empty.
    unsafe { System.alloc(LAYOUT) }
}
