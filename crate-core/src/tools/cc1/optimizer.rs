//! The optimisation level, and the switches for single optimisations.

use super::{Rule, Unit, dialect};
use crate::Change;
use crate::numbers::decimal;
use crate::session::Args;

pub(super) const LEVEL: &[Rule] = rules! {
    "opt-level" Write(|u, args| match u.last("O_Group") {
        Some(opt) if opt.is("-O4") => {
            u.warn("deprecated", "-O4 is equivalent to -O3");
            args.push("-O3");
        }
        Some(opt) => args.render(opt),
        None => {}
    }) "The last -O wins, for host and device alike unless an -Xarch_ option says otherwise.";
};

pub(super) const LOOPS: &[Rule] = rules! {
    "overflow-handler" Value("-ftrapv-handler=", "-ftrapv-handler")
        "Signed overflow calls this function.";
    "trap-function" Last("-ftrap-function=")
        "A trap calls this function instead of being an instruction.";
    Without(Change::MsvcImpliesWrapping, WRAPPING);
    With(Change::LoopRerolling, rules! {
        "reroll" On("-freroll-loops", "-fno-reroll-loops")
            "Loops that were unrolled by hand are rolled up again.";
    });
    "finite-loops" Either("-ffinite-loops", "-fno-finite-loops")
        "Whether every loop is assumed to end.";
    "writable-strings" Last("-fwritable-strings") "String literals lie in writable memory.";
    "unroll" Either("-funroll-loops", "-fno-unroll-loops")
        "Whether loops are unrolled, whatever the -O level.";
    "interchange" Either("-floop-interchange", "-fno-loop-interchange")
        "Whether nested loops may swap places.";
    "fusion" On("-fexperimental-loop-fusion", "-fno-experimental-loop-fusion")
        "Neighbouring loops may be merged.";
    "flexible-arrays" Last("-fstrict-flex-arrays=")
        "Which arrays at the end of a struct may be longer than declared.";
    "threads" Last("-pthread") "Defines _REENTRANT for code that uses POSIX threads.";
};

pub(super) const WRAPPING: &[Rule] = rules! {
    "wrapping" Write(wrapping) "Whether signed overflow wraps around instead of being undefined.";
    "pointer-wrapping" When("-fwrapv-pointer", |u| {
        u.has(Change::PointerOverflowIsSeparate)
            && wraps(u, "-fwrapv-pointer", "-fno-wrapv-pointer") == Some(true)
    }) "Pointer arithmetic wraps around instead of being undefined.";
};

fn wraps(u: &Unit, on: &str, off: &str) -> Option<bool> {
    let last = if u.has(Change::PointerOverflowIsSeparate) || !u.options.contains([on, off]) {
        u.last([on, off, "-fno-strict-overflow", "-fstrict-overflow"])
    } else {
        u.last([on, off])
    };
    last.map(|opt| opt.is([on, "-fno-strict-overflow"]))
}

fn wrapping(u: &Unit, args: &mut Args) {
    let default = u.has(Change::MsvcImpliesWrapping) && dialect::imitates_msvc(u);
    if wraps(u, "-fwrapv", "-fno-wrapv").unwrap_or(default) {
        args.push("-fwrapv");
    } else if default {
        args.push("-fno-wrapv");
    }
}

pub(super) const INLINING: &[Rule] = rules! {
    "no-inlining" When("-fno-inline", |u| match u.has(Change::InlineSwitchWins) {
        true => !u.enabled("-finline", "-fno-inline", true),
        false => u.given("-fno-inline"),
    }) "Only functions marked always_inline are inlined.";
    "inlining" Write(|u, args| {
        let opt =
            u.last(["-finline-functions", "-finline-hint-functions", "-fno-inline-functions"]);
        let is_overridden =
            || u.has(Change::InlineSwitchWins) && u.given(["-finline", "-fno-inline"]);
        opt.filter(|_| !is_overridden()).inspect(|opt| args.render(opt));
    }) "Which functions the optimiser may inline.";
    "inline-stack" Last("-finline-max-stacksize=")
        "Functions with a larger frame are never inlined.";
};

pub(super) const VECTORS: &[Rule] = rules! {
    "asm-blocks" On("-fasm-blocks", "-fno-asm-blocks")
        "Inline assembly may be written in Microsoft's style.";
    "no-inline-assembly" Off("-fgnu-inline-asm", "-fno-gnu-inline-asm")
        "Inline assembly in GNU's style is refused.";
    "vectorise-loops" When("-vectorize-loops", |u| {
        vectorises(u, "-fvectorize", "-fno-vectorize", false)
    }) "From -O2 on, loops work on several elements at once.";
    "vectorise-statements" When("-vectorize-slp", |u| {
        vectorises(u, "-fslp-vectorize", "-fno-slp-vectorize", true)
    }) "From -O2 on, similar neighbouring statements merge into vector instructions.";
    "vector-width" Write(|u, args| match u.last("-mprefer-vector-width=") {
        Some(opt) if opt.value() == "none" || decimal::<u32>(opt.value()).is_some() => {
            args.render(opt)
        }
        Some(opt) => u.invalid_value_of(opt, opt.value()),
        None => {}
    }) "The vectoriser avoids wider registers, which may slow the processor down.";
    "overload-notes" Last("-fshow-overloads=") "How many candidates a failed call lists.";
    "sanitizer-paths" Last("-fsanitize-undefined-strip-path-components=")
        "Sanitizer reports shorten their file names.";
    "dollars" Either("-fdollars-in-identifiers", "-fno-dollars-in-identifiers")
        "Whether names may hold a dollar sign.";
    With(Change::UnitAtATimeIsRead, rules! {
        Check(|u| {
            if !u.enabled("-funit-at-a-time", "-fno-unit-at-a-time", true) {
                u.warn("", "the clang compiler does not support '-fno-unit-at-a-time'");
            }
        });
    });
    "apple-packing" On("-fapple-pragma-pack", "-fno-apple-pragma-pack")
        "#pragma pack works as in Apple's GCC.";
    With(Change::XcoffVisibilityRefusedByCompile, rules! {
        "xl-packing" On("-fxl-pragma-pack", "-fno-xl-pragma-pack")
            "#pragma pack works as in IBM's XL compiler.";
    });
};

fn vectorises(u: &Unit, on: &str, off: &str, even_for_size: bool) -> bool {
    let by_level = u.last("O_Group").is_some_and(|level| match level.value() {
        _ if level.is(["-O4", "-Ofast"]) => true,
        "s" => true,
        "z" => even_for_size,
        number => decimal::<u32>(number) > Some(1),
    });
    match u.last([on, off]) {
        Some(_) if by_level && !u.has(Change::VectoriserSwitchBeatsLevel) => {
            u.last([on, off, "O_Group"]).is_some_and(|opt| !opt.is(off))
        }
        Some(opt) => opt.is(on),
        None => by_level,
    }
}
