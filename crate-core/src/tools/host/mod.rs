//! The host's assemblers and linkers, and its part of the compiler's command line.

use crate::jobs::Step;
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::toolchain::Toolchain;
use crate::trace::Fact;

pub(super) fn construct(cx: Cx, step: &Step) {
    cx.not_modelled("the host's tools");
    step.run(step.job("ld", "ld".into(), Line::new(cx)));
}

/// The options of any family but the GPU ones for `-cc1`. `gpu::target_options` calls it.
pub(crate) fn target_options(_line: &mut Line, _toolchain: &Toolchain) {}

/// The C library's and clang's own include folders, for any family.
pub(crate) fn system_includes(_line: &mut Line, _toolchain: &Toolchain) {}

/// The C++ library's include folders, for any family.
pub(crate) fn cxx_includes(_line: &mut Line, _toolchain: &Toolchain) {}

/// The value of `-target-cpu`, or empty, for any triple.
pub(crate) fn cpu_name(_cx: Cx, _triple: &crate::triple::Triple) -> String {
    String::new()
}

/// `-target-feature`, or `-aux-target-feature`, for any triple.
pub(crate) fn target_features(_line: &mut Line, _triple: &crate::triple::Triple, _aux: bool) {}

/// What x86 and AArch64 add after the features: red zone, ABI, `-tune-cpu` and the like.
pub(crate) fn abi_options(_line: &mut Line, _toolchain: &Toolchain) {}

#[derive(Clone, Copy, Default)]
pub(crate) struct Pic {
    /// 0 for code that is not position-independent.
    pub level: u8,
    pub is_pie: bool,
    pub relocation_model: &'static str,
}

pub(crate) fn pic(_cx: Cx, _toolchain: &Toolchain) -> Fact<Pic> {
    Fact::default()
}

/// Parses the sanitizer options. The first call for a toolchain also diagnoses them.
pub(crate) fn sanitizers(_cx: Cx, _step: &Step) -> Sanitizers {
    Sanitizers {}
}

pub(crate) struct Sanitizers {}

impl Sanitizers {
    /// Whether one sanitizer, such as `address`, is on.
    pub fn has(&self, _cx: Cx, _name: &str) -> bool {
        false
    }

    pub fn write(&self, _line: &mut Line, _step: &Step) {}
}

pub(crate) fn xray(_line: &mut Line, _step: &Step) {}

/// The objcopy jobs that split debug info off an object.
pub(crate) fn split_debug_info(_cx: Cx, _step: &Step, _dwo: &str) {}

/// The step's inputs as a linker takes them, with `LIBRARY_PATH`.
pub(crate) fn linker_inputs(_line: &mut Line, _step: &Step) {}

/// The `-plugin-opt=` arguments of a link with LTO.
pub(crate) fn lto_options(_line: &mut Line, _step: &Step, _is_thin: bool) {}
