//! Where code and symbols end up: alignment, sections and visibility.

use super::unit::is_cpu;
use super::{Rule, Unit};
use crate::Change;
use crate::numbers::decimal;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::Args;

const LARGEST_ALIGNMENT: u32 = 65536;

pub(super) const ALIGNMENT: &[Rule] = rules! {
    Check(|u| {
        if u.given("-static") && let Some(opt) = u.last(["-dynamic", "-mdynamic-no-pic"]) {
            u.not_allowed_with(&opt.text(), "-static");
        }
    });
    "function-alignment" Write(function_alignment)
        "Functions start on a multiple of 2 to this power.";
    "preferred-function-alignment" Write(|u, args| {
        if let Some(opt) = u.last("-fpreferred-function-alignment=") {
            args.push(format!("{}{}", opt.spelling(), alignment(u, opt, u32::is_power_of_two)));
        }
    }) "Functions are aligned to this many bytes where that is cheap.";
    "loop-alignment" Write(|u, args| {
        let bytes =
            u.last("-falign-loops=").map_or(0, |opt| alignment(u, opt, |n| n.count_ones() < 2));
        if bytes > 0 {
            args.push(format!("-falign-loops={bytes}"));
        }
    }) "Loops start on a multiple of this many bytes.";
};

/// The bytes that an option asks for, capped. A bad value is diagnosed, and still used.
fn alignment(u: &Unit, opt: &Opt, is_valid: fn(u32) -> bool) -> u32 {
    let bytes: Option<u32> = decimal(opt.value());
    match bytes {
        Some(bytes @ ..=LARGEST_ALIGNMENT) if !is_valid(bytes) => not_a_power_of_two(u, opt),
        Some(..=LARGEST_ALIGNMENT) => {}
        _ => u.invalid_integer(opt, opt.value()),
    }
    bytes.unwrap_or(0).min(LARGEST_ALIGNMENT)
}

pub(super) fn not_a_power_of_two(u: &Unit, opt: &Opt) {
    u.error(format!("alignment is not a power of 2 in '{}'", opt.text()));
}

fn function_alignment(u: &Unit, args: &mut Args) {
    let asked = u.last(["-falign-functions", "-falign-functions=", "-fno-align-functions"]);
    let Some(opt) = asked.filter(|opt| opt.is("-falign-functions=")) else { return };
    let power = alignment(u, opt, |_| true).next_power_of_two().trailing_zeros();
    if power > 0 {
        args.add(&["-function-alignment", &power.to_string()]);
    }
}

pub(super) const SECTIONS: &[Rule] = rules! {
    "function-sections" On("-ffunction-sections", "-fno-function-sections")
        "Each function gets its own section, so the linker can drop unused ones.";
    With(Change::DataSectionsFollowFunctionSections, DATA_SECTIONS);
    "block-address-map" Write(|u, args| {
        let opt = u.last(["-fbasic-block-address-map", "-fno-basic-block-address-map"]);
        let opt = opt.filter(|opt| u.requires(opt, is_cpu(u.triple)));
        opt.filter(|opt| opt.is("-fbasic-block-address-map")).inspect(|opt| args.render(opt));
    }) "A table maps addresses to basic blocks, for profile-guided layout.";
    "block-sections" Write(block_sections) "Basic blocks get sections that the linker can reorder.";
    Without(Change::DataSectionsFollowFunctionSections, DATA_SECTIONS);
    "section-names" Off("-funique-section-names", "-fno-unique-section-names")
        "Sections share one name, which keeps the string table small.";
    "named-sections" On("-fseparate-named-sections", "-fno-separate-named-sections")
        "Symbols placed in the same named section can still be dropped one by one.";
    "internal-names" On("-funique-internal-linkage-names", "-fno-unique-internal-linkage-names")
        "Static symbols get a suffix, so a profile can tell those of different files apart.";
    "block-section-names"
        On("-funique-basic-block-section-names", "-fno-unique-basic-block-section-names")
        "Each basic block's section gets a name of its own.";
    With(Change::OnlyConvergentFunctionsForwarded, rules! {
        "convergent-functions" On("-fconvergent-functions", "-fno-convergent-functions")
            "Any function may hold an operation that a group of threads must reach together.";
    });
    "split-functions" Write(split_functions)
        "The cold parts of functions move to their own section.";
    "partition-data" Write(|u, args| {
        let on = ["-fpartition-static-data-sections"];
        let opt = u.last_unless(&on, "-fno-partition-static-data-sections");
        if opt.is_some_and(|opt| u.requires(opt, is_cpu(u.triple))) {
            args.add(&[on[0], "-mllvm", "-memprof-annotate-static-data-prefix"]);
        }
    }) "A profile sorts static data into hot and cold sections.";
};

const DATA_SECTIONS: &[Rule] = rules! {
    "data-sections" On("-fdata-sections", "-fno-data-sections")
        "Each variable gets its own section, so the linker can drop unused ones.";
};

fn block_sections(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fbasic-block-sections=") else { return };
    let value = opt.value();
    if value == "labels" && u.has(Change::BlockLabelsDeprecated) {
        u.deprecated(opt, "-fbasic-block-address-map");
        return args.push("-fbasic-block-address-map");
    }
    let choices = match u.triple {
        triple if triple.is_x86() => "all labels none",
        triple if triple.is_aarch64() && u.has(Change::AArch64BlockSections) => "labels none",
        triple => {
            u.requires(opt, triple.is_nvptx() || value == "none");
            return;
        }
    };
    if is_among(value, choices) || value.starts_with("list=") {
        args.render(opt);
    } else {
        u.invalid_value(opt, value);
    }
}

fn split_functions(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last(["-fsplit-machine-functions", "-fno-split-machine-functions"]) else {
        return;
    };
    let (on, widely) = (opt.is("-fsplit-machine-functions"), u.has(Change::AArch64SplitsFunctions));
    let is_supported = if widely { !on || is_cpu(u.triple) } else { u.triple.is_x86() };
    if u.requires(opt, is_supported) && on {
        args.render(opt);
    }
}

pub(super) const VISIBILITY: &[Rule] = rules! {
    "layout-seed" Last("-frandomize-layout-seed=") "Marked structs are shuffled by this seed.";
    "layout-seed-file" Last("-frandomize-layout-seed-file=")
        "Marked structs are shuffled by the seed in this file.";
    "visibility" Write(visibility)
        "Who may see a symbol by default. OpenMP device symbols are never replaced at load time.";
    If(
        |u| {
            u.enabled(
                "-fvisibility-from-dllstorageclass",
                "-fno-visibility-from-dllstorageclass",
                false,
            )
        },
        rules! {
            "dll-visibility" Always("-fvisibility-from-dllstorageclass")
                "dllexport and dllimport decide a symbol's visibility.";
            "dll-exported" Last("-fvisibility-dllexport=")
                "The visibility of dllexport definitions.";
            "dll-unmarked" Last("-fvisibility-nodllstorageclass=")
                "The visibility of unmarked definitions.";
            "dll-imported" Last("-fvisibility-externs-dllimport=")
                "The visibility of dllimport declarations.";
            "dll-unmarked-externs" Last("-fvisibility-externs-nodllstorageclass=")
                "The visibility of unmarked declarations.";
        }
    );
    With(Change::XcoffVisibilityRefusedByCompile, rules! {
        Refuse(&["-mignore-xcoff-visibility"]);
    });
    "inline-visibility" On("-fvisibility-inlines-hidden", "-fno-visibility-inlines-hidden")
        "Inline member functions stay out of the dynamic symbol table.";
    "inline-static-visibility" Either(
        "-fvisibility-inlines-hidden-static-local-var",
        "-fno-visibility-inlines-hidden-static-local-var"
    ) "Whether the static variables of hidden inline functions are hidden too.";
    "allocator-visibility" Write(allocator_visibility) "Who may see the global new and delete.";
    "tls-model" Last("-ftls-model=") "How thread-local variables are reached by default.";
};

fn visibility(u: &Unit, args: &mut Args) {
    let mut set = |name: &str, value: &str| {
        if u.has(Change::ValuesJoinTheirOptions) {
            args.push([name, "=", value].concat());
        } else {
            args.add(&[name, value]);
        }
    };
    match u.last(["-fvisibility=", "-fvisibility-ms-compat"]) {
        Some(opt) if opt.is("-fvisibility=") => set("-fvisibility", opt.value()),
        Some(_) => {
            set("-fvisibility", "hidden");
            set("-ftype-visibility", "default");
        }
        None if u.is_openmp_device() => set("-fvisibility", "protected"),
        None => {}
    }
}

fn allocator_visibility(u: &Unit, args: &mut Args) {
    const OLD: &str = "-fvisibility-global-new-delete-hidden";
    const NEW: &str = "-fvisibility-global-new-delete=force-hidden";
    let old = u.last(OLD).filter(|_| u.has(Change::HiddenAllocatorsDeprecated));
    old.inspect(|opt| u.deprecated(opt, NEW));
    match u.last(["-fvisibility-global-new-delete=", OLD]) {
        Some(opt) if opt.is(OLD) && old.is_some() => args.push(NEW),
        Some(opt) => args.render(opt),
        None => {}
    }
}
