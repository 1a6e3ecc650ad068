//! AArch64.

use super::{Features, named_processor};
use crate::Change;
use crate::prelude::*;
use crate::session::{Args, Cx, Line};

/// What each `-march=` and `-mcpu=` stands for, recorded from clang by `cargo xtask aarch64`.
/// The columns are the option, the first and last release, the processor and the features.
const TABLE: &str = include_str!("aarch64.tsv");

/// The processor's name and its features.
fn look_up(cx: Cx, option: &str, name: &str) -> Option<(&'static str, &'static str)> {
    let key = [option, &name.to_ascii_lowercase(), "\t"].concat();
    TABLE.lines().filter_map(|row| row.strip_prefix(&key)).find_map(|row| {
        let mut columns = row.parts(b'\t');
        let (first, last) = (columns.next()?.parse().ok()?, columns.next()?.parse().ok()?);
        cx.release.is_within(first, last).then_some((columns.next()?, columns.next()?))
    })
}

pub(super) fn cpu_name(cx: Cx) -> String {
    let Some(value) = named_processor(cx, "-mcpu=") else { return "generic".into() };
    let name = value.parts(b'+').next().unwrap_or_default();
    look_up(cx, "-mcpu=", name).map_or_else(|| name.to_ascii_lowercase(), |row| row.0.into())
}

/// The features of the architecture or processor that the command names.
fn base_features(cx: Cx, for_assembler: bool) -> String {
    let passed = if for_assembler { cx.matching(["-Wa,", "-Xassembler"]) } else { Vec::new() };
    let passed = passed.into_iter().rev().find_map(|opt| {
        let name = opt.values.iter().rev().find_map(|value| value.strip_prefix("-march="))?;
        cx.take(opt);
        Some(("-march=", name))
    });
    let named = |option| Some((option, named_processor(cx, option)?));
    let chosen = passed.or_else(|| named("-march=")).or_else(|| named("-mcpu="));
    let (option, value) = chosen.unwrap_or(("-march=", "armv8-a"));
    let Some(features) = features_or_error(cx, [option; 2], value) else {
        // Older releases start every list with Neon.
        return if cx.has(Change::ArmFeaturesComeFromExtensions) { "" } else { "+neon" }.into();
    };
    // Clang also checks the name that it tunes for.
    cx.uncited(|| {
        let (option, value) = named("-mtune=").or_else(|| named("-mcpu="))?;
        features_or_error(cx, [option, "-mcpu="], value)
    });
    features
}

/// The features for `value` of the option that was `typed`, which takes the same names as `kind`.
fn features_or_error(cx: Cx, [typed, kind]: [&str; 2], value: &str) -> Option<String> {
    let features = recorded_features(cx, kind, value);
    if features.is_some() {
        return features;
    }
    let name = value.to_ascii_lowercase();
    let is_too_new = TABLE.contains(&[kind, &name, "\t"].concat());
    let is_foreign = FOREIGN.parts(b' ').any(|start| name.starts_with(start));
    if name.contains('+') || !is_too_new && !is_foreign {
        cx.not_modelled(format!("the AArch64 processor or extension in '{value}'"));
    } else if cx.has(Change::BadArgumentErrorSpellsOption) {
        cx.error(format!("unsupported argument '{value}' to option '{typed}'"));
    } else {
        cx.error(format!("the clang compiler does not support '{typed}{value}'"));
    }
    None
}

/// How the names of x86 processors and of GPUs start, which a build script may bring along.
const FOREIGN: &str = "x86 znver core nehalem sandybridge ivybridge haswell broadwell skylake \
    cascadelake icelake sapphirerapids alderlake sm_ gfx";

fn recorded_features(cx: Cx, option: &str, value: &str) -> Option<String> {
    if let Some((_, features)) = look_up(cx, option, value) {
        return Some(features.into());
    }
    // Where the list is sorted, an extension simply adds itself and all that it builds on.
    let (name, extensions) =
        value.split_once('+').filter(|_| cx.has(Change::ArmFeaturesAreSorted))?;
    let (architecture, rest) = look_up(cx, option, name)?.1.split_once(' ')?;
    let mut features: Vec<&str> = rest.parts(b' ').listed();
    let had_fp16 = features.contains(&"+fullfp16");
    for extension in extensions.parts(b'+') {
        features.extend(look_up(cx, "-march=armv8-a+", extension)?.1.parts(b' ').skip(1));
    }
    // From Armv8.4 on, two extensions bring more along.
    if !matches!(architecture, "+v8a" | "+v8.1a" | "+v8.2a" | "+v8.3a") {
        if !had_fp16 && features.contains(&"+fullfp16") && architecture.starts_with("+v8") {
            features.push("+fp16fml");
        }
        if features.contains(&"+crypto") {
            features.extend(["+sha3", "+sm4"]);
        }
    }
    sort(&mut features);
    features.dedup();
    Some(format!("{architecture} {}", features.join(" ")))
}

const RESERVABLE: [u8; 24] =
    [1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 18, 20, 21, 22, 23, 24, 25, 26, 27, 28];

pub(super) fn features(features: &mut Features, for_assembler: bool) {
    let cx = features.cx;
    features.add(&|| base_features(cx, for_assembler));
    if let Some(opt) =
        cx.last(["-mgeneral-regs-only", "-mcrc", "-mnocrc", "-mharden-sls=", "-mtp="])
    {
        cx.not_modelled(format!("{} on AArch64", opt.spelling()));
    }
    features.add(&|| if is_strictly_aligned(cx) { "+strict-align" } else { "" }.into());
    if !for_assembler && cx.options.contains(["-mexecute-only", "-mno-execute-only"]) {
        cx.not_modelled("execute-only code on AArch64");
    }
    let registers = |features: &mut Features, prefix: &str, feature: &str, all: &[u8]| {
        for (number, opt) in super::numbered(cx, prefix).filter(|(number, _)| all.contains(number))
        {
            features.add_if_given(opt.key(), &format!("{feature}{number}"));
        }
    };
    registers(features, "-ffixed-x", "+reserve-x", &RESERVABLE);
    features.add_if_given("-mlr-for-calls-only", "+reserve-lr-for-ra");
    registers(features, "-fcall-saved-x", "+call-saved-x", &[8, 9, 10, 11, 12, 13, 14, 15, 18]);
    features.add_if_given("-mno-neg-immediates", "+no-neg-immediates");
    features.add(&|| match cx.last(["-mfix-cortex-a53-835769", "-mno-fix-cortex-a53-835769"]) {
        Some(opt) if opt.is("-mfix-cortex-a53-835769") => "+fix-cortex-a53-835769".into(),
        Some(_) => "-fix-cortex-a53-835769".into(),
        None => String::new(),
    });
    features.add_if_given("-mno-bti-at-return-twice", "+no-bti-at-return-twice");
}

pub(super) fn abi_options(line: &mut Line) {
    let cx = line.cx;
    super::red_zone(line);
    super::implicit_float(line, &|| !cx.enabled("-mimplicit-float", "-mno-implicit-float", true));
    line.rule(
        "aarch64/abi",
        "The calling convention, which on Linux is Arm's standard one.",
        |args| {
            let abi = cx.value("-mabi=").unwrap_or("aapcs");
            if abi == "pauthtest" {
                cx.not_modelled("the pauthtest ABI");
            }
            args.add(&["-target-abi", abi]);
        },
    );
    let reason = "Decides whether globals are merged, so that one base address reaches several.";
    line.rule("aarch64/global-merge", reason, |args| {
        if let Some(opt) = cx.last(["-mglobal-merge", "-mno-global-merge"]) {
            args.add(&[
                "-mllvm",
                &format!("-aarch64-enable-global-merge={}", opt.is("-mglobal-merge")),
            ]);
        }
    });
    let protects_last = cx.release.has(Change::BranchProtectionComesLast);
    if !protects_last {
        branch_protection(line);
    }
    for (option, stem) in
        [("-msve-vector-bits=", "-mvscale"), ("-msve-streaming-vector-bits=", "-mvscale-streaming")]
    {
        let reason = "Bounds the width of SVE vectors, in multiples of 128 bits.";
        line.rule("aarch64/vector-width", reason, |args| vector_width(cx, option, stem, args));
    }
    line.rule(
        "aarch64/bit-fields",
        "Changes how volatile bit-fields are read and written.",
        |args| {
            if !cx.enabled("-faapcs-bitfield-width", "-fno-aapcs-bitfield-width", true) {
                args.push("-fno-aapcs-bitfield-width");
            }
            cx.last("-faapcs-bitfield-load").into_iter().for_each(|opt| args.render(opt));
        },
    );
    line.rule(
        "aarch64/tune",
        "The processor to schedule for, apart from the features that may be used.",
        |args| {
            cx.value("-mtune=").into_iter().for_each(|name| args.add(&["-tune-cpu", name]));
        },
    );
    if cx.has(Change::AlignmentWarningFollowsAbi) {
        strict_alignment_warning(line);
    }
    let is_authentication =
        |key: &str| key.contains("ptrauth") || key.contains("aarch64-jump-table");
    if cx.options.flags().any(|opt| is_authentication(opt.key())) {
        cx.not_modelled("pointer authentication");
    }
    if protects_last {
        branch_protection(line);
    }
    let reason = "On Arm, functions may take and return half-precision values.";
    line.add_if("aarch64/half-floats", reason, &["-fallow-half-arguments-and-returns"], || {
        cx.has(Change::ArmHalfArgumentsNeedFlag)
    });
}

pub(super) fn strict_alignment_warning(line: &mut Line) {
    let cx = line.cx;
    let reason = "Under strict alignment, packed members that would need unaligned access are worth a warning.";
    line.add_if("aarch64/alignment-warning", reason, &["-Wunaligned-access"], || {
        is_strictly_aligned(cx)
    });
}

fn is_strictly_aligned(cx: Cx) -> bool {
    let switches =
        ["-mstrict-align", "-mno-unaligned-access", "-mno-strict-align", "-munaligned-access"];
    cx.last(switches).is_some_and(|opt| opt.is(&switches[..2]))
}

fn vector_width(cx: Cx, option: &str, stem: &str, args: &mut Args) {
    let Some(opt) = cx.last(option).filter(|opt| opt.value() != "scalable") else { return };
    let least = opt.value().strip_suffix('+');
    let widths = ["128", "256", "512", "1024", "2048"];
    let Some(power) = widths.iter().position(|&bits| bits == least.unwrap_or(opt.value())) else {
        return cx.unsupported_argument(opt, opt.value());
    };
    if least.is_none() {
        args.push(format!("{stem}-max={}", 1 << power));
    }
    args.push(format!("{stem}-min={}", 1 << power));
}

fn branch_protection(line: &mut Line) {
    let cx = line.cx;
    let reason =
        "Return addresses are signed and branch targets marked, against code reuse attacks.";
    line.rule("aarch64/branch-protection", reason, |args| {
        let Some(opt) = cx.last(["-msign-return-address=", "-mbranch-protection="]) else { return };
        let (scope, marks_targets) = match (opt.is("-mbranch-protection="), opt.value()) {
            (_, "none") => ("none", false),
            (false, "non-leaf") | (true, "pac-ret") => ("non-leaf", false),
            (false, "all") | (true, "pac-ret+leaf") => ("all", false),
            (true, "bti") => ("none", true),
            (true, "standard" | "pac-ret+bti" | "bti+pac-ret") => ("non-leaf", true),
            (true, "pac-ret+leaf+bti" | "bti+pac-ret+leaf") => ("all", true),
            _ => return cx.not_modelled(opt.text()),
        };
        args.push(format!("-msign-return-address={scope}"));
        if scope != "none" {
            args.push("-msign-return-address-key=a_key");
        }
        if marks_targets {
            args.push("-mbranch-target-enforce");
        }
        if opt.value() == "standard" && cx.has(Change::StandardProtectionGuardsStack) {
            args.push("-mguarded-control-stack");
        }
    });
}
