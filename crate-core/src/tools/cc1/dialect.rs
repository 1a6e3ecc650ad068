//! Other vendors' languages and extensions, as far as they show on a Linux build.

use super::{Rule, Unit, optimizer};
use crate::Change;
use crate::numbers::{decimal, version};
use crate::prelude::*;
use crate::session::Args;

pub(super) const OPENCL: &[Rule] = rules! {
    "opencl-standard" Last("-cl-std=") "The revision of OpenCL that the source follows.";
    If(|u| !u.options.contains("-cl-std="), rules! {
        "opencl-extensions" Value("-cl-ext=", "-cl-ext=") "OpenCL extensions to turn on or off.";
    });
    "opencl-finite-parts" When("-menable-no-infs -menable-no-nans", |u| {
        u.given("-cl-finite-math-only") && u.has(Change::FiniteMathFollowsItsParts)
    }) "OpenCL's finite maths rules out both infinities and NaNs.";
    "opencl-unoptimised" Last("-cl-opt-disable")
        "OpenCL code, which is optimised by default, is not.";
    "opencl-aliasing" Last("-cl-strict-aliasing") "OpenCL 1.0's switch for strict aliasing.";
    "opencl-float-constants" Last("-cl-single-precision-constant")
        "Floating-point literals are floats, not doubles.";
    "opencl-finite" Last("-cl-finite-math-only")
        "OpenCL's switch for ruling out infinities and NaNs.";
    "opencl-argument-info" Last("-cl-kernel-arg-info")
        "Kernels describe their arguments to the runtime.";
    "opencl-unsafe" Last("-cl-unsafe-math-optimizations")
        "OpenCL's switch for treating arithmetic as exact.";
    "opencl-fast" Last("-cl-fast-relaxed-math") "OpenCL's switch for fast maths.";
    "opencl-mad" Last("-cl-mad-enable")
        "A multiply and an add may become one less accurate instruction.";
    "opencl-zeros" Last("-cl-no-signed-zeros") "OpenCL's switch for ignoring the sign of zero.";
    "opencl-rounding" Last("-cl-fp32-correctly-rounded-divide-sqrt")
        "Float division and square root round correctly.";
    Without(Change::UniformBlocksForEveryLanguage, rules! {
        "opencl-uniform" Last("-foffload-uniform-block")
            "The grid is always a whole number of work-groups.";
    });
    "opencl-headers" When("-finclude-default-header -fdeclare-opencl-builtins", |u| {
        (is_opencl(u) || u.given("-cl-std=") && u.input.file_type.is_source())
            && !u.given("-cl-no-stdinc")
    }) "OpenCL's types and functions need no #include.";
    If(|u| u.given("-fopenacc"), rules! {
        "openacc" Always("-fopenacc") "OpenACC directives are parsed.";
        With(Change::OpenAccMacroOverride, rules! {
            "openacc-macro" Write(|u, args| match u.last("-fexperimental-openacc-macro-override") {
                Some(opt) if decimal::<i32>(opt.value()).is_some() => args.render(opt),
                Some(opt) => u.not_supported(opt.value()),
                None => {}
            }) "The value of _OPENACC.";
        });
    });
};

fn is_opencl(u: &Unit) -> bool {
    let language = u.input.file_type;
    language.is_opencl() && (language.is_source() || u.has(Change::PreprocessedOpenClKeepsDefaults))
}

pub(super) fn imitates_msvc(u: &Unit) -> bool {
    u.enabled("-fms-compatibility", "-fno-ms-compatibility", false)
}

pub(super) const MICROSOFT: &[Rule] = rules! {
    "ms-extensions" On("-fms-extensions", "-fno-ms-extensions")
        "Microsoft's extensions are accepted.";
    If(imitates_msvc, rules! {
        "ms-compatibility" Always("-fms-compatibility")
            "Code that only MSVC accepts is accepted too.";
        "ms-stdc" When("-fms-define-stdc", |u| !u.is_cxx() && u.given("-fms-define-stdc"))
            "__STDC__ is defined although MSVC leaves it out.";
    });
    With(Change::MsvcImpliesWrapping, rules! {
        Table(optimizer::WRAPPING);
        "ms-anonymous-structs" Write(anonymous_structs)
            "Whether a named struct may be an unnamed member, as in MSVC.";
    });
    "gcc-version" Write(gcc_version)
        "__GNUC__ claims this version of GCC, so that headers use GCC's extensions.";
    "msvc-version" Write(|u, args| {
        version_word("-fms-compatibility-version=", &msvc_version(u), args)
    }) "_MSC_VER claims this version of MSVC.";
    "borland-extensions" On("-fborland-extensions", "-fno-borland-extensions")
        "Borland's extensions are accepted.";
    "declspec" Either("-fdeclspec", "-fno-declspec") "Whether __declspec is a keyword.";
    "unguarded-statics" When("-fno-threadsafe-statics", |u| {
        !u.enabled(
            "-fthreadsafe-statics",
            "-fno-threadsafe-statics",
            !is_opencl(u),
        )
    }) "Local statics are initialised without a lock.";
    "ms-tls-guards" Off("-fms-tls-guards", "-fno-ms-tls-guards")
        "Thread-local variables are not initialised on demand.";
    Without(Change::DelayedParsingDeprecated, DELAYED_PARSING);
    "assumptions" Off("-fassumptions", "-fno-assumptions") "The optimiser ignores [[assume]].";
    "gnu-keywords" Either("-fgnu-keywords", "-fno-gnu-keywords")
        "Whether GNU's keywords exist, whatever the standard.";
    "gnu-inline" On("-fgnu89-inline", "-fno-gnu89-inline")
        "inline means what it did in GCC before C99.";
};

pub(super) const DELAYED_PARSING: &[Rule] = rules! {
    "delayed-templates" On("-fdelayed-template-parsing", "-fno-delayed-template-parsing")
        "A template's body is parsed only when it is used, as in MSVC.";
};

fn anonymous_structs(u: &Unit, args: &mut Args) {
    let own = ["-fms-anonymous-structs", "-fno-ms-anonymous-structs"];
    let wider = [
        ["-fms-extensions", "-fno-ms-extensions"],
        ["-fms-compatibility", "-fno-ms-compatibility"],
    ];
    if let Some(opt) = u.last(&[own, wider[0], wider[1]].concat()[..]) {
        args.push(own[usize::from(opt.key().starts_with("-fno-"))]);
    }
}

/// A version of all zeros is no version.
fn version_word(option: &str, parts: &[u32], args: &mut Args) {
    if parts.iter().any(|&part| part > 0) {
        let parts: Vec<String> = parts.iter().map(u32::to_string).listed();
        args.push([option, &parts.join(".")].concat());
    }
}

fn gcc_version(u: &Unit, args: &mut Args) {
    let parts = match u.last("-fgnuc-version=") {
        Some(opt) if opt.value().is_empty() => return,
        Some(opt) => {
            let parts = version(opt.value()).unwrap_or_default();
            if !matches!(parts[..], [_] | [_, 0..100] | [_, 0..100, 0..100]) {
                u.invalid_value(opt, opt.value());
            }
            parts
        }
        None if imitates_msvc(u) => return,
        None => vec![4, 2, 1],
    };
    version_word("-fgnuc-version=", &parts, args);
}

fn msvc_version(u: &Unit) -> Vec<u32> {
    let (opt, parts) = match (u.last("-fmsc-version="), u.last("-fms-compatibility-version=")) {
        (Some(packed), Some(dotted)) => {
            u.not_allowed_with(&packed.text(), &dotted.text());
            return Vec::new();
        }
        (Some(opt), None) => (opt, decimal(opt.value()).map(unpack)),
        (None, Some(opt)) => (opt, version(opt.value())),
        (None, None) => return Vec::new(),
    };
    if parts.is_none() {
        u.invalid_value(opt, opt.value());
    }
    parts.unwrap_or_default()
}

/// `_MSC_FULL_VER` runs two digits of major, two of minor and the build number together.
fn unpack(number: u32) -> Vec<u32> {
    let scale = 10u32.pow(number.checked_ilog10().unwrap_or(0).saturating_sub(3));
    let (front, build) = (number / scale, number % scale);
    match number {
        ..100 => vec![number],
        100..10000 => vec![front / 100, front % 100],
        _ => vec![front / 100, front % 100, build],
    }
}

pub(super) const WINDOWS_UNWINDING: &[Rule] = rules! {
    "windows-unwinding" Write(windows_unwinding) "The version of Windows unwind data to write.";
    "windows-guard" Last("-fwin-cfg-mechanism=")
        "How Windows' control flow guard checks an indirect call.";
};

fn windows_unwinding(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fwinx64-eh-unwind=").or_else(|| u.last("-fwinx64-eh-unwindv2="))
    else {
        return;
    };
    match opt.value() {
        _ if opt.is("-fwinx64-eh-unwind=") || !u.has(Change::WindowsUnwindOptionRenamed) => {
            args.render(opt)
        }
        mode @ ("best-effort" | "required") => args.push(["-fwinx64-eh-unwind=v2-", mode].concat()),
        "disabled" => {}
        other => u.invalid_value(opt, other),
    }
}
