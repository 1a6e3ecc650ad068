//! What a rule reads through: one job's options, the installation and the session.

use super::Session;
use crate::options::{Names, Opt, Options};
use crate::prelude::*;
use crate::trace::{Causes, Fact};
use crate::triple::Triple;
use core::ops::Deref;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    C,
    Cxx,
    Preprocessor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Lto {
    #[default]
    Off,
    Full,
    Thin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SaveTemps {
    #[default]
    Off,
    InCwd,
    BesideOutput,
}

/// Where this clang lives, and the settings that hold for all its jobs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Installation {
    /// The path of the clang program, which runs `-cc1`.
    pub clang: String,
    /// The folder of `clang`.
    pub dir: String,
    /// The folder that the command found clang in, before links were followed. It is `dir` in
    /// releases that no longer tell the two apart.
    pub installed_dir: String,
    pub resource_dir: Fact<String>,
    pub sysroot: Fact<String>,
    pub dyld_prefix: Fact<String>,
    /// From `-B` and `COMPILER_PATH`.
    pub prefix_dirs: Vec<Fact<String>>,
    /// The target as it was asked for, not normalised.
    pub target: Fact<Triple>,
    pub mode: Fact<Mode>,
    pub lto: Fact<Lto>,
    pub offload_lto: Fact<Lto>,
    pub save_temps: Fact<SaveTemps>,
    /// Whether `-fembed-bitcode` embeds the whole module, or only a marker.
    pub embeds_bitcode: Fact<bool>,
    pub embeds_bitcode_marker: Fact<bool>,
    pub device_only: Fact<bool>,
    pub host_only: Fact<bool>,
    /// Every option as it was typed or read from a file, before any translation.
    pub typed_options: alloc::rc::Rc<Options>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cx<'a> {
    pub session: &'a Session<'a>,
    pub driver: &'a Installation,
    pub options: &'a Options,
}

impl<'a> Deref for Cx<'a> {
    type Target = Session<'a>;

    fn deref(&self) -> &Session<'a> {
        self.session
    }
}

impl<'a> Cx<'a> {
    /// The same run, seen through other options.
    pub fn with(self, options: &'a Options) -> Cx<'a> {
        Cx { options, ..self }
    }

    /// The last match, cited. Every match is claimed.
    pub fn last(self, names: impl Names) -> Option<&'a Opt> {
        self.find_last(names.list(), true)
    }

    /// The last match, cited. Nothing is claimed.
    pub fn peek(self, names: impl Names) -> Option<&'a Opt> {
        self.find_last(names.list(), false)
    }

    #[inline(never)]
    fn find_last(self, names: &[&str], claim: bool) -> Option<&'a Opt> {
        if self.lacks(names) {
            return None;
        }
        let mut found = self.options.scan(names).rev();
        let last = found.next()?;
        if claim {
            last.claim();
            found.for_each(Opt::claim);
        }
        self.cite(&last.causes);
        Some(last)
    }

    pub fn given(self, names: impl Names) -> bool {
        self.last(names).is_some()
    }

    /// The value of the last match.
    pub fn value(self, names: impl Names) -> Option<&'a str> {
        self.last(names).map(Opt::value)
    }

    /// Whether the last of a pair of switches is `on`. Both are claimed.
    pub fn enabled(self, on: &str, off: &str, default: bool) -> bool {
        self.last([on, off]).map_or(default, |opt| opt.is(on))
    }

    /// The same, claiming nothing.
    pub fn peek_enabled(self, on: &str, off: &str, default: bool) -> bool {
        self.peek([on, off]).map_or(default, |opt| opt.is(on))
    }

    /// Whether GPU code is linked across files.
    pub fn is_relocatable(self) -> bool {
        self.enabled("-fgpu-rdc", "-fno-gpu-rdc", false)
    }

    /// Every match, neither claimed nor cited.
    pub fn matching(self, names: impl Names) -> Vec<&'a Opt> {
        self.find_all(names.list())
    }

    #[inline(never)]
    fn find_all(self, names: &[&str]) -> Vec<&'a Opt> {
        if self.lacks(names) { Vec::new() } else { self.options.scan(names).listed() }
    }

    /// Claims and cites one option.
    pub fn take(self, opt: &Opt) {
        opt.claim();
        self.cite(&opt.causes);
    }

    /// The values of every match, each claimed and cited.
    pub fn values(self, names: impl Names) -> Vec<&'a str> {
        self.find_values(names.list())
    }

    fn find_values(self, names: &[&str]) -> Vec<&'a str> {
        let found = self.find_all(names).into_iter().inspect(|opt| self.take(opt));
        found.flat_map(|opt| &opt.values).map(String::as_str).listed()
    }

    /// Claims every match without citing it.
    pub fn claim(self, names: impl Names) {
        self.find_all(names.list()).into_iter().for_each(Opt::claim);
    }

    /// An option that the driver makes up. Unlike a typed one, it is never reported as unused.
    pub fn make(self, spelling: &str, values: &[&str], causes: &Causes) -> Opt {
        Opt::made(spelling, values, causes.clone(), self.release)
    }

    /// Flags an option that no rule covers.
    pub fn require_covered(self, opt: &Opt) {
        use crate::options::Attribute::{Covered, Ignored, Unsupported};
        if ![Covered, Ignored, Unsupported].into_iter().any(|attribute| opt.has(attribute)) {
            self.not_modelled(format!("the option {}", opt.typed.spelling));
        }
    }

    /// A quick test that rules out most absent options.
    #[inline(always)]
    pub fn lacks(self, names: &[&str]) -> bool {
        // A misspelt name would never match, so debug builds show it.
        #[cfg(debug_assertions)]
        for name in names.iter().filter(|name| !crate::options::table::is_name(name)) {
            self.not_modelled(format!("{name}, which is not a key in the option table,"));
        }
        !self.options.may_contain(names)
    }

    pub fn unsupported_for_target(self, option: &str, triple: &Triple) {
        self.error(format!("unsupported option '{option}' for target '{triple}'"));
    }

    pub fn not_allowed_with(self, option: &str, other: &str) {
        self.error(format!("invalid argument '{option}' not allowed with '{other}'"));
    }

    pub fn only_allowed_with(self, option: &str, other: &str) {
        self.error(format!("invalid argument '{option}' only allowed with '{other}'"));
    }

    pub fn invalid_value(self, opt: &Opt, value: &str) {
        self.error(format!("invalid value '{value}' in '{}'", opt.text()));
    }

    pub fn invalid_integer(self, opt: &Opt, value: &str) {
        self.error(format!("invalid integral value '{value}' in '{}'", opt.text()));
    }

    pub fn unsupported_argument(self, opt: &Opt, value: &str) {
        let option = if self.has(crate::Change::BadArgumentErrorSpellsOption) {
            opt.spelling()
        } else {
            opt.spelling().trim_start_matches('-')
        };
        self.error(format!("unsupported argument '{value}' to option '{option}'"));
    }

    pub fn warn_unused(self, option: &str) {
        let message = format!("argument unused during compilation: '{option}'");
        self.warn("unused-command-line-argument", message);
    }
}
