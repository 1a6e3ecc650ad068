//! Device toolchains, and the SDKs that any toolchain may look for.

use super::Toolchain;
use crate::actions::BoundArch;
use crate::options::Options;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::Cx;

#[derive(Default)]
pub(crate) struct Sdks {}

/// Runs for every family, after the host's part.
pub(super) fn set_up(_cx: Cx, _toolchain: &mut Toolchain) {}

impl Toolchain {
    /// The "Found CUDA installation" and "Found HIP installation" lines under `-v`.
    pub fn print_sdks(&self, _cx: Cx) {}

    /// The machine's GPUs for `native`, or the text of the failure.
    pub fn system_gpus(&self, cx: Cx) -> Result<Vec<String>, String> {
        Ok(cx.machine.gpus().to_vec())
    }

    /// The toolchain's own translation of `cx.options`, after `-Xarch_` and `-Xopenmp-target`.
    pub fn translate(
        &self,
        _cx: Cx,
        _arch: Option<&BoundArch>,
        _device: Option<OffloadKind>,
    ) -> Option<Options> {
        None
    }
}
