//! Plans CUDA, HIP and OpenMP offload builds exactly as clang's driver would, without clang.

#![no_std]

#[macro_use]
extern crate alloc;

/// As the standard one, but with room from the start: most texts here are paths that begin with a
/// variable, for which the standard one grows its buffer several times.
macro_rules! format {
    ($($argument:tt)*) => { $crate::text::formatted(format_args!($($argument)*)) };
}

mod actions;
mod arch;
pub mod catalog;
pub mod check;
// The page sorts with this too; it is not part of the stable API.
#[doc(hidden)]
pub mod collections;
mod command;
pub mod compare;
mod driver;
pub mod explain;
pub mod export;
mod file_type;
mod inner;
mod jobs;
// The page reads its links with this too; it is not part of the stable API.
#[doc(hidden)]
pub mod json;
mod limits;
pub mod machine;
mod numbers;
mod options;
pub mod paste;
mod path;
pub mod plan;
mod release;
mod render;
// The JavaScript API plans through this; it is not part of the stable API.
#[doc(hidden)]
pub mod scenario;
mod session;
mod text;
mod toolchain;
mod tools;
mod trace;
mod triple;

pub use machine::{Machine, MachineError};
pub use plan::Plan;
pub use release::{Change, Release, UnknownRelease};

/// Plans one command, whose first word names the compiler, on a machine and a release.
///
/// It never fails: clang's diagnostics, and anything that is not modelled, are part of the plan.
///
/// ```
/// use offplan_core::{Machine, Release, plan};
///
/// let release = Release::default();
/// let machine = Machine::builtin("workstation", release).unwrap();
/// let plan = plan(&["clang++", "-c", "a.cu", "--offload-arch=sm_80"], &machine, release);
/// let tools: Vec<_> = plan.jobs.iter().map(|job| job.tool).collect();
/// assert_eq!(tools, ["cc1", "ptxas", "fatbinary", "cc1"]);
/// ```
pub fn plan(command: &[impl AsRef<str>], machine: &Machine, release: Release) -> Plan {
    let command = command.iter().map(|word| word.as_ref().into()).collect();
    inner::plan(command, machine, release, None)
}

/// What `std` would put in scope, and a few of our own.
mod prelude {
    pub(crate) use crate::collections::{Listed as _, Map, Set, sort, sort_by, sort_unique};
    pub(crate) use crate::text::{Split as _, is_among};
    pub(crate) use alloc::borrow::ToOwned;
    pub(crate) use alloc::boxed::Box;
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::vec::Vec;
}
