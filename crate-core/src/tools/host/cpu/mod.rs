//! What depends on the processor: its name, its features and its ABI.

mod aarch64;
mod x86;

use crate::Change;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::toolchain::Toolchain;
use crate::toolchain::host::RuntimeLibrary;
use crate::tools::gpu;
use crate::trace::Fact;
use crate::triple::{Cpu, Triple};
pub(super) use x86::{assembly_syntax, branch_alignment};

/// Features as `+name` and `-name`, each with what led to it.
struct Features<'a> {
    cx: Cx<'a>,
    list: Vec<Fact<String>>,
}

impl Features<'_> {
    /// Adds the features, separated by spaces, that `find` gives. They cite what it read.
    fn add(&mut self, find: &dyn Fn() -> String) {
        let found = self.cx.fact(find);
        self.list.extend(found.value.split_whitespace().map(|name| found.with(name.to_owned())));
    }

    fn add_if_given(&mut self, option: &str, feature: &str) {
        let cx = self.cx;
        self.add(&|| if cx.given(option) { feature.into() } else { String::new() });
    }
}

/// The value of an option that names a processor. `native` depends on the real one.
fn named_processor<'a>(cx: Cx<'a>, option: &str) -> Option<&'a str> {
    cx.value(option).inspect(|name| {
        if name.parts(b'+').next() == Some("native") {
            cx.not_modelled(format!("{option}native, which reads the real processor,"));
        }
    })
}

/// The value of `-target-cpu`, or empty, for any triple.
pub(crate) fn cpu_name(cx: Cx, triple: &Triple) -> String {
    match triple.cpu {
        Cpu::X86_64 => named_processor(cx, "-march=").unwrap_or("x86-64").to_owned(),
        Cpu::AArch64 => aarch64::cpu_name(cx),
        _ => gpu::cpu_name(cx, triple),
    }
}

/// `-target-feature`, or `-aux-target-feature`, for any triple.
pub(crate) fn target_features(line: &mut Line, triple: &Triple, aux: bool) {
    if aux {
        let reason = "The device side is told the host's features, so that host headers parse alike on both.";
        write_features(line, triple, false, ["cpu/host-feature", reason, "-aux-target-feature"]);
    } else {
        write_features(line, triple, false, FEATURE);
    }
}

pub(super) fn assembler_features(line: &mut Line, triple: &Triple) {
    write_features(line, triple, true, FEATURE);
}

const FEATURE: [&str; 3] = [
    "cpu/feature",
    "Turns one feature of the processor on or off; of several mentions the last one counts.",
    "-target-feature",
];

fn write_features(line: &mut Line, triple: &Triple, for_assembler: bool, how: [&'static str; 3]) {
    let (cx, [rule, reason, option]) = (line.cx, how);
    let mut features = Features { cx, list: Vec::new() };
    match triple.cpu {
        Cpu::X86_64 => x86::features(&mut features, triple),
        Cpu::AArch64 => aarch64::features(&mut features, for_assembler),
        _ => features.list = gpu::features(cx, triple),
    }
    if triple.is_aarch64() && !for_assembler && !cx.release.has(Change::AlignmentWarningFollowsAbi)
    {
        aarch64::strict_alignment_warning(line);
    }
    let mut seen = Set::default();
    let last_mentions: Vec<_> = features
        .list
        .iter()
        .rev()
        .filter(|feature| seen.insert(feature.value.get(1..).unwrap_or_default()))
        .listed();
    for feature in last_mentions.into_iter().rev() {
        line.rule(rule, reason, |args| args.add(&[option, feature.get(cx)]));
    }
}

/// What x86 and AArch64 add after the features: red zone, ABI, `-tune-cpu` and the like.
pub(crate) fn abi_options(line: &mut Line, toolchain: &Toolchain) {
    match toolchain.triple.cpu {
        Cpu::X86_64 => x86::abi_options(line),
        Cpu::AArch64 => aarch64::abi_options(line),
        _ => {}
    }
}

fn is_kernel_code(cx: Cx) -> bool {
    cx.given("-mkernel") || cx.given("-fapple-kext")
}

fn red_zone(line: &mut Line) {
    let cx = line.cx;
    let reason = "Code that interrupts can enter must not keep data below the stack pointer.";
    line.add_if("cpu/red-zone", reason, &["-disable-red-zone"], || {
        !cx.enabled("-mred-zone", "-mno-red-zone", true) || is_kernel_code(cx)
    });
}

fn implicit_float(line: &mut Line, is_forbidden: &dyn Fn() -> bool) {
    let reason = "The compiler may not use floating-point registers unless the source does.";
    line.add_if("cpu/implicit-float", reason, &["-no-implicit-float"], is_forbidden);
}

pub(crate) fn outline_atomics(line: &mut Line, toolchain: &Toolchain) {
    let (cx, triple) = (line.cx, &toolchain.triple);
    let reason = "Atomics call helpers in the runtime library, which pick the best instructions when the program starts.";
    line.rule("cpu/outline-atomics", reason, |args| {
        let feature = match cx.last(["-moutline-atomics", "-mno-outline-atomics"]) {
            Some(opt) if !triple.is_aarch64() => return ignore(cx, triple, opt.spelling()),
            Some(opt) if opt.is("-mno-outline-atomics") => "-outline-atomics",
            None if !triple.is_aarch64() || !has_atomic_helpers(cx, toolchain) => return,
            _ => "+outline-atomics",
        };
        args.add(&["-target-feature", feature]);
    });
}

fn has_atomic_helpers(cx: Cx, toolchain: &Toolchain) -> bool {
    toolchain.runtime_library(cx) == RuntimeLibrary::CompilerRt
        || toolchain.gcc(cx).is_some_and(|gcc| gcc.version.numbers >= [9, 3, 1])
}

fn ignore(cx: Cx, triple: &Triple, option: &str) {
    let message = format!("'{}' does not support '{option}'; flag ignored", triple.arch_name());
    cx.warn("option-ignored", message);
}

/// An option for LLVM's code generator: after `-mllvm`, or joined to a linker plugin's `prefix`.
fn backend_option(prefix: &str, option: &str) -> Vec<String> {
    if prefix.is_empty() {
        vec!["-mllvm".into(), option.into()]
    } else {
        vec![[prefix, option].concat()]
    }
}

/// The options of the pass that folds repeated machine code into functions.
pub(crate) fn machine_outliner(line: &mut Line, triple: &Triple, prefix: &str) {
    let cx = line.cx;
    let reason =
        "Decides whether repeated runs of machine code are folded into functions, to save space.";
    line.rule("cpu/outliner", reason, |args| {
        let Some(opt) = cx.last(["-moutline", "-mno-outline"]) else { return };
        let is_general = cx.has(Change::OutlinerServesX86);
        if opt.is("-mno-outline") {
            if is_general && prefix.is_empty() {
                args.push("-mno-outline");
            }
            args.words.extend(backend_option(prefix, "-enable-machine-outliner=never"));
        } else if triple.is_aarch64() || triple.is_x86() && is_general {
            args.words = backend_option(prefix, "-enable-machine-outliner");
        } else {
            ignore(cx, triple, "-moutline");
        }
    });
    let reason = "One build records which machine code repeats across files, and the next one uses the record.";
    line.rule("cpu/codegen-data", reason, |args| {
        let (generate, reuse) =
            (cx.last("-fcodegen-data-generate="), cx.last("-fcodegen-data-use="));
        if let (Some(generate), Some(reuse)) = (generate, reuse) {
            cx.not_allowed_with(&generate.text(), &reuse.text());
        }
        if generate.is_some() {
            args.words = backend_option(prefix, "-codegen-data-generate");
        }
        if let Some(reuse) = reuse {
            let option = format!("-codegen-data-use-path={}", reuse.value());
            args.words.extend(backend_option(prefix, &option));
        }
    });
}

/// Whether `-mtls-dialect` asks for TLS descriptors. Each call diagnoses a bad value anew.
pub(crate) fn uses_tls_descriptors(cx: Cx, triple: &Triple) -> bool {
    let Some(opt) = cx.last("-mtls-dialect=") else {
        return triple.is_aarch64() && cx.has(Change::AArch64AsksForTlsDescriptors);
    };
    match opt.value() {
        _ if !triple.is_x86() => cx.unsupported_for_target(opt.spelling(), triple),
        "gnu" => {}
        "gnu2" if cx.has(Change::X86TlsDescriptors) => return true,
        value => cx.error(format!(
            "unsupported argument '{value}' to option '{}' for target '{triple}'",
            opt.spelling()
        )),
    }
    false
}

/// The options that are `prefix` and a register's number, by number.
fn numbered<'a>(cx: Cx<'a>, prefix: &str) -> impl Iterator<Item = (u8, &'a Opt)> + use<'a> {
    let number = |opt: &'a Opt| Some((opt.key().strip_prefix(prefix)?.parse().ok()?, opt));
    let mut last_first: Vec<(u8, &Opt)> = cx.options.flags().rev().filter_map(number).listed();
    sort_by(&mut last_first, &|one, other| one.0.cmp(&other.0));
    last_first.dedup_by_key(|(number, _)| *number);
    last_first.into_iter()
}
