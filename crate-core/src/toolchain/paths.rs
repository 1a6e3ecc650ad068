//! Where a toolchain looks for programs and libraries.

use super::Toolchain;
use crate::prelude::*;
use crate::session::Cx;
use crate::trace::Fact;

#[derive(Default)]
pub(crate) struct Paths {
    pub programs: Vec<Fact<String>>,
    pub files: Vec<Fact<String>>,
    pub libraries: Vec<Fact<String>>,
}

impl Toolchain {
    /// The path of a program, or its bare name if it is not found.
    pub fn program(&self, cx: Cx, name: &str) -> String {
        cx.find_on_path(name).unwrap_or_else(|| name.to_owned())
    }

    /// The path of a library or start file, or its bare name if it is not found.
    pub fn file(&self, _cx: Cx, name: &str) -> String {
        name.to_owned()
    }
}
