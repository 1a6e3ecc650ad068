//! The machines that come with offplan.

use super::{Distribution, Machine, Recipe, Sdk};
use crate::Release;
use crate::prelude::*;

/// One of the machines that come with offplan.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Builtin {
    pub name: &'static str,
    /// One line.
    pub description: &'static str,
    recipe: fn() -> Recipe,
    /// What a broken installation lacks.
    missing: &'static [&'static str],
}

impl Builtin {
    /// The choices that it is made from, as a start for a machine of one's own.
    pub fn recipe(&self) -> Recipe {
        (self.recipe)()
    }
}

impl Machine {
    /// The built-in machines. The first, `workstation`, is the default.
    pub fn builtins() -> &'static [Builtin] {
        BUILTINS
    }

    /// A built-in machine, with this release of LLVM installed.
    pub fn builtin(name: &str, release: Release) -> Option<Machine> {
        let builtin = BUILTINS.iter().find(|builtin| builtin.name == name)?;
        let mut machine = builtin.recipe().build(release).ok()?;
        for path in builtin.missing {
            machine.remove(path);
        }
        Some(machine)
    }
}

const fn row(name: &'static str, description: &'static str, recipe: fn() -> Recipe) -> Builtin {
    Builtin { name, description, recipe, missing: &[] }
}

const BUILTINS: &[Builtin] = &[
    row("workstation", "Ubuntu with CUDA 12.8, ROCm 6.4 and one GPU of each vendor", || {
        ubuntu(Some("12.8"), Some("6.4.3"), "sm_80 gfx90a")
    }),
    row("old-sdks", "Ubuntu with CUDA 11.4, ROCm 5.7 and a V100", || {
        ubuntu(Some("11.4"), Some("5.7.1"), "sm_70")
    }),
    row("cuda-13", "Ubuntu with CUDA 13.0 and two H100s", || {
        ubuntu(Some("13.0"), None, "sm_90 sm_90")
    }),
    row("no-sdk", "Ubuntu with neither CUDA nor ROCm, and no GPU", Recipe::default),
    Builtin {
        missing: &["/usr/local/cuda/nvvm", "/opt/rocm/amdgcn/bitcode/ockl.bc"],
        ..row(
            "half-installed",
            "Ubuntu with a CUDA that lacks libdevice and a ROCm that lacks ockl.bc",
            || ubuntu(Some("12.4"), Some("6.2.4"), ""),
        )
    },
    row("grace", "An Arm host with Ubuntu, CUDA 12.6 and an H100", || Recipe {
        arch: "aarch64".into(),
        ..ubuntu(Some("12.6"), None, "sm_90")
    }),
    row(
        "cluster",
        "Rocky Linux with LLVM, CUDA 12.2 and ROCm 6.3 as modules under /sw, and an MI300",
        cluster,
    ),
];

fn ubuntu(cuda: Option<&str>, rocm: Option<&str>, gpus: &str) -> Recipe {
    Recipe {
        cuda: cuda.map(|version| Sdk::new(version, None)),
        rocm: rocm.map(|version| Sdk::new(version, None)),
        gpus: gpus.split_whitespace().map(String::from).collect(),
        ..Recipe::default()
    }
}

fn cluster() -> Recipe {
    Recipe {
        distribution: Distribution::Rocky,
        llvm_prefix: "/sw/llvm".into(),
        cuda: Some(Sdk::new("12.2", Some("/sw/cuda/12.2"))),
        rocm: Some(Sdk::new("6.3.1", Some("/sw/rocm/6.3.1"))),
        vars: vars(&[
            ("PATH", "/sw/llvm/bin:/sw/cuda/12.2/bin:/usr/bin"),
            ("ROCM_PATH", "/sw/rocm/6.3.1"),
            ("CPATH", "/sw/mpi/include"),
            ("LIBRARY_PATH", "/sw/mpi/lib"),
        ]),
        ..ubuntu(None, None, "gfx942")
    }
}

fn vars(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}
