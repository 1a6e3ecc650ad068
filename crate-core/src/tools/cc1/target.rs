//! What the code is for: the triples, the relocation and code models, and the processor.

use super::unit::bare_name;
use super::{Rule, Unit, offload, optimizer};
use crate::Change;
use crate::numbers::decimal;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::{Args, Line};
use crate::tools::{gpu, host};

pub(super) const TRIPLES: &[Rule] = rules! {
    "triple" Write(|u, args| args.add(&["-triple", u.step.target(u.cx).as_str()]))
        "The processor and system that this compile makes code for.";
    Claim(&["-MJ", "-gen-cdb-fragment-path"]);
    With(Change::EveryDeviceCompileKnowsItsHost, rules! {
        Table(OTHER_TRIPLE);
        If(|u| u.triple.is_amdgcn() || u.triple.is_spirv(), offload::PRINTF);
        Table(offload::CUDA_HOST);
    });
    Without(Change::EveryDeviceCompileKnowsItsHost, rules! {
        Table(offload::CUDA_HOST);
        If(|u| u.is_cuda_or_hip(), OTHER_TRIPLE);
        If(|u| u.is_hip_device(), offload::PRINTF);
    });
    With(Change::OptLevelComesEarly, optimizer::LEVEL);
    Claim(&["-mprintf-kind="]);
    With(Change::NewDriverExists, rules! { Claim(&["-fgpu-rdc", "-fno-gpu-rdc"]); });
    If(|u| u.peek_enabled("-fsycl", "-fno-sycl", false), rules! {
        With(Change::SyclInDriver, rules! { Check(|u| u.not_modelled("SYCL")); });
        "sycl-device" Always("-fsycl-is-device") "The source is parsed as SYCL device code.";
        "sycl-standard" Write(|u, args| {
            args.push(["-sycl-std=", u.value("-sycl-std=").unwrap_or("2020")].concat());
        }) "The revision of SYCL that the source follows.";
    });
    Claim(&["-fsycl", "-fno-sycl"]);
    With(Change::ClangIrForwarded, rules! {
        "clangir" Last("-fclangir") "Code generation goes through ClangIR before LLVM IR.";
    });
    If(|u| u.is_openmp_device(), rules! {
        "openmp-host-triple" Write(|u, args| {
            args.add(&["-aux-triple", u.step.toolchains.host.target(u.cx).normalized().as_str()]);
        }) "Target regions must lay out data as the host does.";
    });
    Part(|line, u| gpu::warning_options(line, u.step));
    "spir-warnings" When("-Wspir-compat", |u| u.triple.is_spirv())
        "Constructs that SPIR-V cannot express are worth a warning.";
};

const OTHER_TRIPLE: &[Rule] = rules! {
    "aux-triple" Write(other_triple)
        "Each side also parses the other's code, so it needs the other's types and builtins.";
};

fn other_triple(u: &Unit, args: &mut Args) {
    let (kinds, devices) = (u.action.host_kinds, &u.step.toolchains.devices);
    let device = devices.iter().find(|(kind, _)| {
        let is_first = u.has(Change::EveryDeviceCompileKnowsItsHost) && !kinds.is_empty();
        is_first || *kind != OffloadKind::OpenMp && kinds.contains(*kind)
    });
    if let Some(triple) = u.host_triple().or_else(|| Some(device?.1.target(u.cx))) {
        u.step.offloading(u.cx, true);
        args.add(&["-aux-triple", triple.normalized().as_str()]);
    }
}

pub(super) const RELOCATION: &[Rule] = rules! {
    Check(check_data_addressing);
    "relocation-model" Write(|u, args| args.add(&["-mrelocation-model", u.pic().relocation_model]))
        "Whether the code may be loaded at any address.";
    If(|u| u.pic().level > 0, rules! {
        "pic-level" Write(|u, args| args.add(&["-pic-level", &u.pic().level.to_string()]))
            "The offset table of position-independent code is small (1) or of any size (2).";
        "pie" When("-pic-is-pie", |u| u.pic().is_pie)
            "The code is for an executable, so nothing can replace its symbols at load time.";
        "data-not-text-relative" OffAs(
            "-mpic-data-is-text-relative",
            "-mno-pic-data-is-text-relative",
            "-mcmodel=medium"
        ) "Data may lie at any distance from the code.";
    });
    "read-only-pic" When("-fropi", |u| u.pic().relocation_model.contains("ropi"))
        "Code and constants are addressed relative to the program counter.";
    "writable-pic" When("-frwpi", |u| u.pic().relocation_model.contains("rwpi"))
        "Writable data is addressed relative to a base register.";
    "eabi" Value("-meabi", "-meabi") "The revision of the embedded ABI to follow.";
    "interposition" Write(interposition)
        "In a shared library, says how far a function may be assumed not to be replaced.";
    "thread-model" Write(thread_model) "Atomics are lowered for this threading model.";
};

fn check_data_addressing(u: &Unit) {
    let pic = *u.pic();
    if let Some(opt) = u.last(["-mpic-data-is-text-relative", "-mno-pic-data-is-text-relative"]) {
        if pic.level == 0 && opt.is("-mno-pic-data-is-text-relative") {
            u.only_allowed_with(opt.spelling(), "-fpic/-fpie");
        }
        u.requires(opt, false);
    }
    let (secure, ropi) = (u.given("-mcmse"), pic.relocation_model.contains("ropi"));
    if u.given("-fallow-unsupported") {
        return;
    }
    for model in ["ropi", "rwpi"] {
        if secure && pic.relocation_model.contains(model) {
            u.error(format!("cmse is not compatible with {}", model.to_ascii_uppercase()));
        }
    }
    if ropi && u.is_cxx() {
        u.error("ROPI is not compatible with c++");
    }
}

fn interposition(u: &Unit, args: &mut Args) {
    if !u.is_elf() {
        return;
    }
    let asked = u.last(["-fsemantic-interposition", "-fno-semantic-interposition"]);
    if u.pic().relocation_model == "static" || u.pic().is_pie {
        return;
    }
    match asked {
        Some(opt) if opt.is("-fsemantic-interposition") => args.render(opt),
        Some(_) if !u.triple.is_gpu() => {}
        _ => args.push("-fhalf-no-semantic-interposition"),
    }
}

fn thread_model(u: &Unit, args: &mut Args) {
    if let Some(opt) = u.last("-mthread-model").filter(|opt| opt.value() != "posix") {
        let (model, text) = (opt.value(), opt.text());
        u.error(format!("invalid thread model '{model}' in '{text}' for this target"));
        args.render(opt);
    }
}

pub(super) const PROCESSOR: &[Rule] = rules! {
    Part(host_processor);
    Part(|line, u| gpu::target_options(line, u.step));
    With(Change::TuneIsAlwaysClaimed, rules! { Claim(&["-mtune="]); });
    "code-model" Write(code_model) "Bounds how far apart code and data may lie.";
    "large-data" Write(large_data) "Objects above this size go in sections that may lie far away.";
    "tls-size" Write(tls_size) "The number of bits in an offset to a thread-local variable.";
    "tls-descriptors" When("-enable-tlsdesc", |u| host::uses_tls_descriptors(u.cx, u.triple))
        "Thread-local variables are reached through descriptors, which is faster.";
    "target-cpu" Write(|u, args| {
        let cpu = host::cpu_name(u.cx, u.triple);
        if !cpu.is_empty() {
            args.add(&["-target-cpu", &cpu]);
        }
    }) "The processor or GPU arch whose instructions may be used.";
    Part(|line, u| host::target_features(line, u.triple, false));
    Part(|line, u| host::abi_options(line, u.toolchain));
    With(Change::ScalableVectorErrorIsWarning, rules! {
        "scalable-vectors" When("-mllvm -treat-scalable-fixed-error-as-warning", |u| {
            u.generates_code()
        }) "Asking for the fixed size of a scalable vector does not stop the backend.";
    });
};

/// A device compile sees the host's code too, so it is told which processor that is for.
fn host_processor(line: &mut Line, u: &Unit) {
    let triple = u.uncited(|| u.host_triple());
    if triple.is_none() && u.uncited(|| u.has(Change::EveryDeviceCompileKnowsItsHost)) {
        return;
    }
    let (false, Some(triple)) = (u.given("--gpu-use-aux-triple-only"), triple) else { return };
    let (command, all) = (u.with(u.step.command_options), u.step.toolchains);
    let translated = u.uncited(|| all.translate(command, &all.host, None, None));
    let mut host_line = Line::new(command.with(translated.as_deref().unwrap_or(command.options)));
    let cx = host_line.cx;
    let reason = "Host code in the same file must see the macros of the host's processor.";
    host_line.rule("cc1/aux-target-cpu", reason, |args| {
        let cpu = host::cpu_name(cx, triple);
        if !cpu.is_empty() {
            args.add(&["-aux-target-cpu", &cpu]);
        }
    });
    host::target_features(&mut host_line, triple, true);
    line.groups.append(&mut host_line.groups);
}

fn code_model(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-mcmodel=") else { return };
    let model = opt.value();
    let by_target = u.has(Change::CodeModelCheckedByTarget);
    let is_valid = if u.triple.is_aarch64() && u.has(Change::AArch64CodeModelsChecked) {
        if by_target && model == "large" && u.pic().relocation_model != "static" {
            u.only_allowed_with(&opt.text(), "-fno-pic");
        }
        is_among(model, "tiny small large")
    } else if by_target && !u.triple.is_x86() {
        true
    } else {
        is_among(model, "small kernel medium large")
            || model == "tiny" && !u.has(Change::X86RefusesTinyCodeModel)
    };
    match (is_valid, by_target) {
        (true, _) => args.render(opt),
        (false, true) => unsupported_here(u, opt),
        (false, false) => u.invalid_argument(opt),
    }
}

fn unsupported_here(u: &Unit, opt: &crate::options::Opt) {
    let (value, name, triple) = (opt.value(), opt.spelling(), u.triple);
    u.error(format!("unsupported argument '{value}' to option '{name}' for target '{triple}'"));
}

fn large_data(u: &Unit, args: &mut Args) {
    if !u.triple.is_x86() || !u.has(Change::CodeModelCheckedByTarget) {
        return;
    }
    let default = match u.value("-mcmodel=") {
        Some("medium") => Some("65536"),
        Some("large") => Some("0"),
        _ => None,
    };
    match (u.value("-mlarge-data-threshold="), default) {
        (Some(_), None) => u.warn(
            "unused-command-line-argument",
            "'mlarge-data-threshold=' only applies to medium and large code models",
        ),
        (Some(size), _) | (None, Some(size)) => {
            args.push(["-mlarge-data-threshold=", size].concat())
        }
        (None, None) => {}
    }
}

fn tls_size(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-mtls-size=") else { return };
    if !u.triple.is_aarch64() {
        u.unsupported_for_target(bare_name(opt), u.triple);
    }
    if !matches!(decimal(opt.value()), Some(12 | 24 | 32 | 48)) {
        u.error(format!("invalid integral value '{}' in '{}'", opt.value(), bare_name(opt)));
    }
    args.render(opt);
}
