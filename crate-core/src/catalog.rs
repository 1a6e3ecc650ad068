//! Lists of what clang accepts, for pickers and completion.

use crate::Release;
use crate::arch::{self, Vendor};
use crate::options::table::{self, Attribute, Kind, Row};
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
            products: row.products.split_terminator(", ").listed(),
            releases: Release::all().filter(|&at| arch::find(row.name, at).is_some()).listed(),
        })
    };
    let mut arches: Vec<GpuArch> = arch::ALL.iter().filter_map(describe).listed();
    arches.dedup();
    arches
}

/// The driver's options that start with `prefix`, sorted. After an option's `=`, its known values.
///
/// ```
/// let options = offplan_core::catalog::complete("-fgpu-r", Default::default());
/// assert_eq!(options, ["-fgpu-rdc"]);
/// ```
pub fn complete(prefix: &str, release: Release) -> Vec<String> {
    let offered = |row: &Row| {
        row.is_in(release) && !row.has(Attribute::NotForDriver) && !row.has(Attribute::Unsupported)
    };
    let mut found: Vec<String> = match prefix.split_once('=') {
        Some((name, typed)) => {
            let name = format!("{name}=");
            let rows = table::spelled(&name, release).filter(offered);
            let values = rows.flat_map(|row| row.completions.split_terminator([' ', ',']));
            values
                .filter(|value| value.starts_with(typed))
                .map(|value| name.clone() + value)
                .listed()
        }
        None => {
            table::starting_with(prefix).filter(offered).map(|row| row.spelling.into()).listed()
        }
    };
    found.dedup();
    found
}

/// The releases whose driver takes an option, spelt alone or with its value.
///
/// ```
/// let releases = offplan_core::catalog::releases_with("--offload-jobs=4");
/// assert_eq!(releases[0].major(), 21);
/// ```
pub fn releases_with(option: &str) -> Vec<Release> {
    let spelling = table::prefixes_of(option).next().unwrap_or_default();
    let takes = |row: Row| {
        !row.has(Attribute::NotForDriver) && (spelling == option || row.kind != Kind::Flag)
    };
    Release::all().filter(|&release| table::spelled(spelling, release).any(takes)).listed()
}
