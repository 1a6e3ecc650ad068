//! Lists of what clang accepts, for pickers and completion.

use crate::Release;
use crate::arch::{self, Vendor};
use crate::prelude::*;
use serde::Serialize;

/// A value of `--offload-arch`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GpuArch {
    pub name: &'static str,
    /// `NVIDIA` or `AMD`.
    pub vendor: &'static str,
    /// Such as `Hopper` or `CDNA 3`.
    pub family: &'static str,
    /// Some well-known GPUs, such as `H100`.
    pub products: Vec<&'static str>,
    /// The releases that know the name, oldest first.
    pub releases: Vec<Release>,
}

/// Every NVIDIA and AMD arch that some release knows: NVIDIA's first, each vendor's oldest first.
///
/// ```
/// let arches = offplan_core::catalog::arches();
/// let hopper = arches.iter().find(|arch| arch.products.contains(&"H100")).unwrap();
/// assert_eq!(hopper.name, "sm_90");
/// ```
pub fn arches() -> Vec<GpuArch> {
    let describe = |row: &arch::Arch| {
        let vendor = match row.vendor {
            Vendor::Nvidia => "NVIDIA",
            Vendor::Amd => "AMD",
            Vendor::Intel | Vendor::None => return None,
        };
        Some(GpuArch {
            name: row.name,
            vendor,
            family: row.family,
            products: row.products.split_terminator(", ").collect(),
            releases: Release::all().filter(|&at| arch::find(row.name, at).is_some()).collect(),
        })
    };
    let mut arches: Vec<GpuArch> = arch::ALL.iter().filter_map(describe).collect();
    arches.dedup();
    arches
}
