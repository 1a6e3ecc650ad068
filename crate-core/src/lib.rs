//! Plans CUDA, HIP and OpenMP offload builds exactly as clang's driver would, without clang.

#![no_std]
#![allow(dead_code)]

#[macro_use]
extern crate alloc;

mod arch;
pub mod catalog;
pub mod machine;
pub mod plan;
mod release;

pub use machine::{Machine, MachineError};
pub use plan::Plan;
pub use release::{Change, Release, UnknownRelease};

/// What `std` would put in scope.
mod prelude {
    pub(crate) use alloc::borrow::ToOwned;
    pub(crate) use alloc::boxed::Box;
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::vec::Vec;
}
