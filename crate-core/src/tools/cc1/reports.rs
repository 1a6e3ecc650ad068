//! Side outputs: traces of the compile, stack usage, timings and optimisation remarks.

use super::{Rule, Unit};

use crate::prelude::*;
use crate::session::Args;
use crate::tools::host;
use crate::{Change, path};

pub(super) const TRACING: &[Rule] = rules! {
    "linker-version" Value("-mlinker-version=", "-target-linker-version")
        "The code may rely on what a linker of this version can do.";
    Check(refuse_altivec);
    "verbose" All(&["-v"]) "The compiler prints its version and where it looks for headers.";
    "header-tree" Given("-H", "-H -sys-header-deps")
        "Every header is printed as it is read, system ones too.";
    "skipped-headers" All(&["-fshow-skipped-includes"])
        "The list of headers shows those that a guard skipped.";
    Check(|u| {
        for name in ["CC_PRINT_HEADERS", "CC_PRINT_HEADERS_FORMAT", "CC_LOG_DIAGNOSTICS"] {
            u.var(name).inspect(|_| u.not_modelled(format!("logging asked for by {name}")));
        }
    });
    "no-line-markers" Last("-P") "Preprocessed output has no line markers.";
    "ivar-layout" Last("-print-ivar-layout")
        "The layout of Objective-C instance variables is printed.";
    "crash-folder" Write(|u, args| {
        if let Some(folder) = u.value("-fcrash-diagnostics-dir=") {
            args.add(&["-mllvm", &["-crash-diagnostics-dir=", folder].concat()]);
        }
    }) "If the backend crashes, its report goes here.";
};

fn refuse_altivec(u: &Unit) {
    let advice = [
        ("-faltivec", "-maltivec and include altivec.h explicitly"),
        ("-fno-altivec", "-mno-altivec"),
    ];
    if u.given("-fallow-unsupported") {
        return;
    }
    for (option, instead) in advice.into_iter().filter(|row| u.given(row.0)) {
        u.error(format!(
            "the clang compiler does not support '{}', please use {instead}",
            &option[1..]
        ));
    }
}

pub(super) const STACK: &[Rule] = rules! {
    "call-graph" On("-fexperimental-call-graph-section", "-fno-experimental-call-graph-section")
        "A section lists each function's callees.";
    "stack-sizes" On("-fstack-size-section", "-fno-stack-size-section")
        "A section lists each function's frame size.";
    "stack-usage" Write(|u, args| {
        if u.given("-fstack-usage") {
            args.add(&["-stack-usage-file", &beside_output(u, "su")]);
        }
    }) "Each function's frame size is written to this file.";
};

/// A name after the command's `-o`, or else after the source, in the current folder.
pub(super) fn beside_output(u: &Unit, extension: &str) -> String {
    path::with_extension(u.value("-o").unwrap_or_else(|| path::file_name(u.source())), extension)
}

pub(super) const TIMING: &[Rule] = rules! {
    "kernel-extension" When("-fapple-kext", |u| {
        u.given("-fapple-kext") || u.given("-mkernel") && u.is_cxx()
    }) "C++ follows the ABI of Apple's kernel extensions.";
    "altivec-compatibility" Last("-faltivec-src-compat=")
        "Whose rules give the type of a vector comparison.";
    "vector-conversions" Last("-flax-vector-conversions=")
        "Which vector types convert to each other unasked.";
    "sender-dispatch" Last("-fobjc-sender-dependent-dispatch")
        "An Objective-C message also names its sender.";
    "source-ranges" Last("-fdiagnostics-print-source-range-info")
        "Diagnostics give ranges that a tool can read.";
    "parseable-fixes" Last("-fdiagnostics-parseable-fixits")
        "Suggested fixes are printed for a tool to apply.";
    "time-report" Last("-ftime-report") "The time that each phase took is printed.";
    "time-report-detail" Last("-ftime-report=")
        "Times are summed for each pass, or listed for each run of one.";
    "time-report-json" Last("-ftime-report-json") "The times are printed as JSON.";
    Without(Change::DriverNamesTimeTrace, rules! {
        "time-trace-switch" Last("-ftime-trace")
            "A timeline of the compile is written beside the output.";
        Table(TRACE_DETAIL);
    });
    "trap-overflow" Last("-ftrapv") "Signed overflow stops the program.";
    "align-double" Last("-malign-double") "Doubles in structs lie on 8-byte boundaries.";
    "no-temporary" Last("-fno-temp-file")
        "The output is written in place instead of being renamed into it.";
    If(|u| u.step.time_trace.as_ref().inspect(|file| u.cite(&file.causes)).is_some(), rules! {
        "time-trace" Write(|u, args| {
            args.words.extend(
                u.step.time_trace.iter().map(|file| format!("-ftime-trace={}", file.value)),
            );
        }) "A timeline of the compile is written to this file.";
        Table(TRACE_DETAIL);
    });
};

const TRACE_DETAIL: &[Rule] = rules! {
    "time-trace-granularity" Last("-ftime-trace-granularity=")
        "Shorter events, in microseconds, are left out.";
    "time-trace-verbose" Last("-ftime-trace-verbose")
        "Events carry more detail, such as file names.";
};

pub(super) const REMARKS: &[Rule] = rules! {
    If(|u| host::emits_remarks(u.cx), rules! {
        "remarks-file" Write(|u, args| args.add(&["-opt-record-file", &remarks_file(u)]))
            "What the optimiser did and missed is recorded here. Each GPU arch gets its own file.";
        "remarks-passes" Value("-foptimization-record-passes=", "-opt-record-passes")
            "Only the passes that match are recorded.";
        "remarks-format" Write(remarks_format) "The format of the optimisation record.";
    });
};

fn format_name<'a>(u: &Unit<'a>) -> &'a str {
    u.value("-fsave-optimization-record=").unwrap_or("yaml")
}

fn remarks_format(u: &Unit, args: &mut Args) {
    if !format_name(u).is_empty() {
        args.add(&["-opt-record-format", format_name(u)]);
    }
}

fn remarks_file(u: &Unit) -> String {
    if let Some(file) = u.value("-foptimization-record-file=") {
        return file.to_owned();
    }
    let named = (u.given("-c") || u.given("-S")).then(|| u.value("-o")).flatten();
    let stem = match (named.filter(|output| !output.is_empty()), u.action.device) {
        (Some(output), _) => output.to_owned(),
        (None, None) => path::stem(u.source()).to_owned(),
        (None, Some(model)) => {
            let (source, arch) =
                (path::stem(path::stem(u.source())), u.step.arch(u.cx).unwrap_or(""));
            format!("{source}-{}-{}-{arch}", model.name(), u.triple.normalized())
        }
    };
    path::with_extension(&stem, &["opt.", format_name(u)].concat())
}
