//! The entry point on Linux with glibc.
//!
//! Rust's own reads `/proc/self/maps` and sets up a second stack, only to name a stack overflow.
//! That is a twentieth of a run. glibc hands the arguments to `std` by itself.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, Write};

// SAFETY: under `no_main` nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no handler is installed. As in any Rust program, a closed pipe is then a failed write.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let status = crate::exit_status();
    _ = io::stdout().flush();
    status.into()
}
