//! nvcc's options, and what stands for each in clang.

/// What an option becomes. In a template, `{}` is the value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Words(&'static str),
    /// The template, once for each item of a list.
    Each(&'static str),
    /// The first words for `true` and the second for `false`.
    Choice(&'static str, &'static str),
    /// Clang does it anyway, or it changes nothing that is built.
    NotNeeded,
    NoEquivalent,
    Architecture,
    Code,
    Gencode,
    Language,
    Runtime,
}

pub(super) struct Row {
    /// The name after one dash, and the name after two.
    short: &'static str,
    long: &'static str,
    pub(super) takes_value: bool,
    pub(super) meaning: Meaning,
    /// Whether clang has an option of this name that means the same.
    pub(super) shared: bool,
}

const fn flag(short: &'static str, long: &'static str, meaning: Meaning) -> Row {
    Row { short, long, takes_value: false, meaning, shared: false }
}

const fn valued(short: &'static str, long: &'static str, meaning: Meaning) -> Row {
    Row { takes_value: true, ..flag(short, long, meaning) }
}

const fn shared(row: Row) -> Row {
    Row { shared: true, ..row }
}

use Meaning::*;

const ROWS: &[Row] = &[
    valued("arch", "gpu-architecture", Architecture),
    valued("code", "gpu-code", Code),
    valued("gencode", "generate-code", Gencode),
    valued("rdc", "relocatable-device-code", Choice("-fgpu-rdc", "-fno-gpu-rdc")),
    flag("dc", "device-c", Words("-fgpu-rdc -c")),
    flag("dw", "device-w", Words("-c")),
    flag("dlink", "device-link", NoEquivalent),
    flag("dlto", "dlink-time-opt", Words("-foffload-lto")),
    flag("ptx", "ptx", Words("--cuda-device-only -S")),
    flag("cubin", "cubin", Words("--cuda-device-only -c")),
    flag("fatbin", "fatbin", NoEquivalent),
    flag("lib", "lib", NoEquivalent),
    flag("run", "run", NoEquivalent),
    flag("optix-ir", "optix-ir", NoEquivalent),
    flag("G", "device-debug", Words("-g --cuda-noopt-device-debug")),
    flag("lineinfo", "generate-line-info", Words("-gline-tables-only")),
    flag("use_fast_math", "use_fast_math", Words("-ffast-math")),
    valued("ftz", "ftz", Choice("-fgpu-flush-denormals-to-zero", "")),
    valued("fmad", "fmad", Choice("", "-ffp-contract=off")),
    valued("prec-div", "prec-div", NoEquivalent),
    valued("prec-sqrt", "prec-sqrt", NoEquivalent),
    valued("maxrregcount", "maxrregcount", Words("-Xcuda-ptxas --maxrregcount={}")),
    flag("res-usage", "resource-usage", Words("-Xcuda-ptxas -v")),
    valued("Xptxas", "ptxas-options", Each("-Xcuda-ptxas {}")),
    valued("Xfatbin", "fatbin-options", Each("-Xcuda-fatbinary {}")),
    valued("Xcompiler", "compiler-options", Each("{}")),
    valued("Xnvlink", "nvlink-options", NoEquivalent),
    valued("Xcudafe", "cudafe-options", NoEquivalent),
    valued("Xcicc", "cicc-options", NoEquivalent),
    valued("Xarchive", "archive-options", NoEquivalent),
    valued("ccbin", "compiler-bindir", NotNeeded),
    valued("cudart", "cudart", Runtime),
    valued("cudadevrt", "cudadevrt", NoEquivalent),
    valued("default-stream", "default-stream", Words("-fgpu-default-stream={}")),
    valued("optf", "options-file", Each("@{}")),
    valued("odir", "output-directory", NoEquivalent),
    valued("keep-dir", "keep-dir", NoEquivalent),
    valued("t", "threads", NoEquivalent),
    valued("split-compile", "split-compile", NoEquivalent),
    valued("compress-mode", "compress-mode", NoEquivalent),
    valued("dopt", "dopt", NoEquivalent),
    valued("diag-suppress", "diag-suppress", NoEquivalent),
    valued("diag-warn", "diag-warn", NoEquivalent),
    valued("diag-error", "diag-error", NoEquivalent),
    flag("keep", "keep", Words("-save-temps")),
    flag("dryrun", "dryrun", NotNeeded),
    flag("expt-relaxed-constexpr", "expt-relaxed-constexpr", NotNeeded),
    flag("expt-extended-lambda", "expt-extended-lambda", NotNeeded),
    flag("extended-lambda", "extended-lambda", NotNeeded),
    flag("allow-unsupported-compiler", "allow-unsupported-compiler", NotNeeded),
    flag("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", NotNeeded),
    flag("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", NotNeeded),
    flag("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", NotNeeded),
    flag("forward-unknown-opts", "forward-unknown-opts", NotNeeded),
    shared(valued("Werror", "Werror", NoEquivalent)),
    shared(valued("x", "x", Language)),
    shared(valued("o", "output-file", Words("-o {}"))),
    shared(valued("O", "optimize", Words("-O{}"))),
    shared(valued("std", "std", Words("-std={}"))),
    shared(valued("I", "include-path", Each("-I{}"))),
    shared(valued("L", "library-path", Each("-L{}"))),
    shared(valued("l", "library", Each("-l{}"))),
    shared(valued("D", "define-macro", Words("-D{}"))),
    shared(valued("U", "undefine-macro", Each("-U{}"))),
    shared(valued("isystem", "system-include", Each("-isystem {}"))),
    shared(valued("include", "pre-include", Each("-include {}"))),
    shared(valued("Xlinker", "linker-options", Each("-Xlinker {}"))),
    shared(valued("MF", "dependency-output", Words("-MF {}"))),
    shared(valued("MT", "dependency-target-name", Words("-MT {}"))),
    shared(valued("m", "machine", Words("-m{}"))),
    shared(flag("MD", "generate-dependencies-with-compile", Words("-MD"))),
    shared(flag("MMD", "generate-nonsystem-dependencies-with-compile", Words("-MMD"))),
    shared(flag("M", "generate-dependencies", Words("-M"))),
    shared(flag("c", "compile", Words("-c"))),
    shared(flag("E", "preprocess", Words("-E"))),
    shared(flag("g", "debug", Words("-g"))),
    shared(flag("w", "disable-warnings", Words("-w"))),
    shared(flag("v", "verbose", Words("-v"))),
    shared(flag("shared", "shared", Words("-shared"))),
    shared(flag("save-temps", "save-temps", Words("-save-temps"))),
];

/// The option that `words` starts with, its value, and how many words they take.
pub(super) fn parse(words: &[alloc::string::String]) -> Option<(&'static Row, &str, usize)> {
    let spelled = words.first()?.strip_prefix('-')?;
    let (name, joined) =
        spelled.split_once('=').map_or((spelled, None), |(name, value)| (name, Some(value)));
    let row = match name.strip_prefix('-') {
        Some(long) => ROWS.iter().find(|row| row.long == long),
        None => ROWS.iter().find(|row| row.short == name),
    }?;
    Some(match (joined, words.get(1)) {
        (Some(value), _) => (row, value, 1),
        // The host compiler's -Werror has no value.
        (None, Some(next))
            if row.takes_value && !(row.short == "Werror" && next.starts_with('-')) =>
        {
            (row, next, 2)
        }
        _ => (row, "", 1),
    })
}
