//! Which C++ library, compiler runtime and unwinder a toolchain uses.

use crate::Change;
use crate::prelude::*;
use crate::session::Cx;
use crate::toolchain::Toolchain;
use crate::trace::Fact;
use core::cell::OnceCell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CxxLibrary {
    Libcxx,
    Libstdcxx,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RuntimeLibrary {
    CompilerRt,
    Libgcc,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unwinder {
    None,
    Libunwind,
    Libgcc,
}

/// Clang settles each choice for a toolchain when its first job asks, with that job's options.
#[derive(Default)]
pub(crate) struct Choices {
    cxx: OnceCell<Fact<CxxLibrary>>,
    runtime: OnceCell<Fact<RuntimeLibrary>>,
    unwinder: OnceCell<Fact<Unwinder>>,
}

/// The value of `option` if it is one of `names`. Any other value but `platform` is an error.
/// Without the option, it is the default that clang was built with, if any.
fn choice<'a>(cx: Cx<'a>, option: &str, names: &[&str], what: &str) -> Option<&'a str> {
    let Some(opt) = cx.last(option) else { return cx.machine.vendor().default_of(option) };
    if opt.value() == "platform" {
        return None;
    }
    if !names.contains(&opt.value()) {
        cx.error(format!("invalid {what} name in argument '{}'", opt.text()));
    }
    Some(opt.value())
}

impl Toolchain {
    pub fn cxx_library(&self, cx: Cx) -> CxxLibrary {
        let choose = || match choice(cx, "-stdlib=", &["libc++", "libstdc++"], "library") {
            Some("libc++") => CxxLibrary::Libcxx,
            _ => CxxLibrary::Libstdcxx,
        };
        *self.host_or_self().system.choices.cxx.get_or_init(|| cx.fact(choose)).get(cx)
    }

    pub fn runtime_library(&self, cx: Cx) -> RuntimeLibrary {
        let choose = || match choice(cx, "-rtlib=", &["compiler-rt", "libgcc"], "runtime library") {
            Some("compiler-rt") => RuntimeLibrary::CompilerRt,
            _ => RuntimeLibrary::Libgcc,
        };
        *self.system.choices.runtime.get_or_init(|| cx.fact(choose)).get(cx)
    }

    pub fn unwinder(&self, cx: Cx) -> Unwinder {
        let uses_libgcc = || self.runtime_library(cx) == RuntimeLibrary::Libgcc;
        let names = ["", "none", "libunwind", "libgcc"];
        let choose = || match choice(cx, "-unwindlib=", &names, "unwind library") {
            None | Some("") if uses_libgcc() => Unwinder::Libgcc,
            Some("libgcc") => Unwinder::Libgcc,
            Some("libunwind") => {
                if uses_libgcc() {
                    cx.error("--rtlib=libgcc requires --unwindlib=libgcc");
                }
                Unwinder::Libunwind
            }
            _ => Unwinder::None,
        };
        *self.system.choices.unwinder.get_or_init(|| cx.fact(choose)).get(cx)
    }

    /// `crtfastmath.o`, which flushes denormals to zero, if it is wanted and installed.
    pub fn fast_math_runtime(&self, cx: Cx) -> Option<String> {
        const SWITCHES: [&str; 5] = [
            "-ffast-math",
            "-fno-fast-math",
            "-funsafe-math-optimizations",
            "-fno-unsafe-math-optimizations",
            "-ffp-model=",
        ];
        let is_fast = |switches: &[&str]| {
            let level = cx.fact(|| cx.last("O_Group").is_some_and(|level| level.is("-Ofast")));
            level.value && *level.get(cx)
                || cx.last(switches).is_some_and(|opt| match opt.value() {
                    "" => opt.is([SWITCHES[0], SWITCHES[2]]),
                    "aggressive" => cx.has(Change::AggressiveModelFlushesDenormals),
                    model => model == "fast",
                })
        };
        let is_wanted = if cx.has(Change::SharedLibrariesKeepDenormals) {
            let by_default = cx.peek("-shared").is_none() && is_fast(&SWITCHES);
            cx.enabled("-mdaz-ftz", "-mno-daz-ftz", by_default)
        } else {
            is_fast(&SWITCHES[..4])
        };
        let name = "crtfastmath.o";
        is_wanted.then(|| self.file(cx, name)).filter(|path| path != name)
    }
}
