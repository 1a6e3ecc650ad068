//! Linux hosts, and what every toolchain shares with them.

use super::Toolchain;
use crate::session::Cx;

#[derive(Default)]
pub(crate) struct System {}

/// Finds the distribution, GCC and search paths. Runs for every family.
pub(super) fn set_up(_cx: Cx, _toolchain: &mut Toolchain) {}

impl Toolchain {
    /// The lines under `-v`, after the version: GCC, then the SDKs.
    pub fn print_verbose(&self, cx: Cx) {
        self.print_sdks(cx);
    }

    pub fn uses_integrated_assembler(&self, _cx: Cx) -> bool {
        !self.triple.is_nvptx()
    }
}
