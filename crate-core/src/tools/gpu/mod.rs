//! The GPU tools, and the device toolchains' part of the compiler's command line.

use crate::jobs::Step;
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::toolchain::Toolchain;
use crate::trace::Fact;
use crate::triple::Triple;

pub(super) fn construct(cx: Cx, step: &Step) {
    cx.not_modelled("the GPU tools");
    step.run(step.job("ptxas", "ptxas".into(), Line::new(cx)));
}

/// The step's toolchain's own options for `-cc1`, for any family: device libraries and the like.
pub(crate) fn target_options(line: &mut Line, step: &Step) {
    super::host::target_options(line, step.toolchain);
}

/// The warning options that the step's toolchain adds, for any family.
pub(crate) fn warning_options(_line: &mut Line, _step: &Step) {}

/// CUDA's include folders and forced header, for any family.
pub(crate) fn cuda_includes(_line: &mut Line, _step: &Step) {}

/// HIP's include folders and forced header, for any family.
pub(crate) fn hip_includes(_line: &mut Line, _step: &Step) {}

/// The value of `-target-sdk-version=` on the host side of a CUDA compile, if there is one.
pub(crate) fn cuda_sdk_version(_cx: Cx, _step: &Step) -> Option<String> {
    None
}

/// The value of `-target-cpu` for a GPU triple. `host::cpu_name` calls it.
pub(crate) fn cpu_name(_cx: Cx, _triple: &Triple) -> String {
    String::new()
}

/// The features of a GPU triple, as `+name` and `-name`. `host::target_features` calls it.
pub(crate) fn features(_cx: Cx, _triple: &Triple) -> Vec<Fact<String>> {
    Vec::new()
}

/// The AMDGPU code object version, for `-cc1` or `-cc1as`.
pub(crate) fn code_object_options(_line: &mut Line, _for_assembler: bool) {}

/// Whether 32-bit denormals are flushed on this step's device unless the command says otherwise.
pub(crate) fn flushes_f32_denormals(_cx: Cx, _step: &Step) -> bool {
    false
}

/// The HIP runtime on the host's link line.
pub(crate) fn hip_runtime(_line: &mut Line, _toolchain: &Toolchain) {}
