//! A finished plan: plain values that serialise to the JSON of `offplan --format json`.

use crate::prelude::*;
use crate::{Change, Release};
use serde::Serialize;

/// All that clang would do for one command.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The version of this JSON format.
    pub format: u32,
    pub release: Release,
    /// The words as given. Each `flags` list in the plan holds positions in it.
    pub command: Vec<String>,
    /// The options and inputs that clang read from the command and its files.
    pub options: Vec<ParsedOption>,
    /// The host/device DAG. Each action comes after its inputs.
    pub actions: Vec<Action>,
    /// The programs that clang starts, in order.
    pub jobs: Vec<Job>,
    pub diagnostics: Vec<Diagnostic>,
    /// How GCC, the SDKs and the device runtime were looked for.
    pub searches: Vec<Search>,
    /// Each path that was looked at, once.
    pub probes: Vec<Probe>,
    /// Files that the machine lacks and the plan takes to exist.
    pub assumed: Vec<String>,
    /// What offplan does not model. Unless this is empty, the plan may differ from clang's.
    pub unmodelled: Vec<String>,
    /// The driver's exit status, if every job succeeds.
    pub exit_status: u8,
    /// What the driver itself prints to standard error.
    #[serde(skip)]
    pub stderr: String,
    /// What the driver itself prints to standard output.
    #[serde(skip)]
    pub stdout: String,
}

/// One option or input, as clang parsed it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ParsedOption {
    /// The option's usual spelling, the same for all its aliases, or `<input>` or `<unknown>`.
    pub name: &'static str,
    pub values: Vec<String>,
    /// The words that spell it.
    pub words: Vec<String>,
    /// Where its first word, or the `@file` that holds it, stands in the command.
    pub position: Option<usize>,
    /// The response or config file that holds it.
    pub file: Option<String>,
    /// Whether clang counts it as used.
    pub used: bool,
}

/// An offloading model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OffloadKind {
    Cuda,
    OpenMp,
    Hip,
}

impl OffloadKind {
    /// `cuda`, `openmp` or `hip`.
    pub fn name(self) -> &'static str {
        match self {
            OffloadKind::Cuda => "cuda",
            OffloadKind::OpenMp => "openmp",
            OffloadKind::Hip => "hip",
        }
    }
}

/// The processor that an action or a job works for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Lane {
    /// The model on the device side of an offload build; none on the host side.
    pub device: Option<OffloadKind>,
    pub triple: String,
    /// The GPU arch or target ID. A device step that merges arches has none.
    pub arch: Option<String>,
}

/// A node of the DAG, as `-ccc-print-phases` lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Action {
    /// Clang's name for it: `input`, `preprocessor`, `compiler`, `backend`, `offload` and so on.
    pub kind: &'static str,
    /// Positions in [`Plan::actions`].
    pub inputs: Vec<usize>,
    /// Clang's name for the type of its result: `cuda-cpp-output`, `ir`, `object` and so on.
    pub output_type: &'static str,
    /// The file that an `input` action stands for.
    pub file: Option<String>,
    pub lane: Lane,
    pub reason: &'static str,
    pub flags: Vec<usize>,
    pub causes: Vec<Cause>,
}

/// One run of one program.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Job {
    pub program: String,
    /// A short name: `cc1`, `ptxas`, `fatbinary`, `lld`, `bundler`, `linker-wrapper`, `ld`…
    pub tool: &'static str,
    pub args: Vec<Group>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub lane: Lane,
    /// The positions in [`Plan::actions`] of the actions that it carries out.
    pub actions: Vec<usize>,
    /// The jobs that this program starts in turn, which `-###` does not show.
    pub inner: Vec<Job>,
    /// What is unknown, or only inferred, about the inner jobs.
    pub inner_notes: Vec<String>,
}

impl Job {
    /// The arguments, without the program.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.args.iter().flat_map(|group| &group.words).map(String::as_str)
    }
}

/// Arguments that one rule wrote, with what led to them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    pub words: Vec<String>,
    /// The rule's name, such as `ptxas/opt-level`.
    pub rule: &'static str,
    pub reason: &'static str,
    /// The typed flags that led to the words.
    pub flags: Vec<usize>,
    /// What else led to them. Words with no flag and no cause are a default.
    pub causes: Vec<Cause>,
}

/// Something other than a typed flag that a rule looked at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// An environment variable that is set.
    Variable { name: &'static str },
    /// A config file that holds a flag.
    Config { path: String },
    /// A file that was found.
    File { path: String },
    /// A difference between releases, and whether this release has it.
    Change { change: Change, present: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    Note,
    Remark,
    Warning,
    Error,
    Fatal,
}

/// One of clang's own messages.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// The text after `error: `.
    pub message: String,
    /// The typed words that it is about.
    pub flags: Vec<usize>,
    /// What else was read on the way to it.
    pub causes: Vec<Cause>,
}

/// A look at the machine's filesystem.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Probe {
    pub path: String,
    pub found: bool,
}

/// The search for one installation.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Search {
    /// `GCC`, `CUDA`, `HIP runtime`, `ROCm device libraries` or `OpenMP device runtime`.
    pub subject: &'static str,
    /// In the order in which they were tried.
    pub candidates: Vec<Candidate>,
    pub chosen: Option<String>,
    pub version: Option<String>,
    /// The file, folder or flag that the version was read from.
    pub version_source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    pub path: String,
    /// Why clang looks here, such as "named by --cuda-path".
    pub origin: &'static str,
    /// What ruled it out, such as "/usr/local/cuda/bin is missing"; none for the chosen one.
    pub ruled_out: Option<String>,
}
