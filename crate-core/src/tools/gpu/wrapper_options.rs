//! How the linker wrapper learns what the command wants of the GPU code.

use super::hip_link::THIN_LTO_OPTIONS;
use super::opt_level;
use crate::Change;
use crate::actions::Target;
use crate::file_type::FileType;
use crate::jobs::Step;
use crate::options::Opt;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::{Cx, Line, Lto};
use crate::toolchain::{Family, RuntimeFile, Toolchain};

/// Their direct members go on to the clang that links a device, as the options below do.
const FORWARDED_GROUPS: &str = "O_Group g_Group g_flags_Group R_value_Group R_Group";
const FORWARDED: &str = "-v -Xcuda-ptxas -ftime-report \
    -ftime-trace -ftime-trace= -ftime-trace-granularity= -ftime-trace-verbose \
    -opt-record-file -opt-record-format -opt-record-passes -fsave-optimization-record \
    -fsave-optimization-record= -fno-save-optimization-record -foptimization-record-file= \
    -foptimization-record-passes= -save-temps= -mcode-object-version= -load -fno-lto \
    -flto-partitions= -flto= -use-spirv-backend";
const FORWARDED_SDKS: &str = "--cuda-path= --rocm-path=";
const FORWARDED_LATER: &str = "--hip-path= -no-canonical-prefixes --hipspv-pass-plugin= \
    -no-use-spirv-backend -fmultilib-flag= -fsanitize-trap= -fno-sanitize-trap= -fslp-vectorize \
    -fno-slp-vectorize --hipstdpar";
/// These go on only if the device has the runtime that they need.
const FORWARDED_WITH_RUNTIME: [(&str, &str); 2] = [
    (
        "profile",
        "-fprofile-generate -fprofile-generate= -fprofile-instr-generate -fprofile-instr-generate= \
         -fcoverage-mapping -fno-coverage-mapping -fcoverage-compilation-dir= \
         -ffile-compilation-dir= -fcoverage-prefix-map=",
    ),
    (
        "ubsan_minimal",
        "-fsanitize= -fno-sanitize= -fsanitize-minimal-runtime -fno-sanitize-minimal-runtime",
    ),
];

fn makes_fat_binary(step: &Step) -> bool {
    step.action.file_type == FileType::HipFatbin
}

fn is_for_device_compiler(cx: Cx, step: &Step, toolchain: &Toolchain, opt: &Opt) -> bool {
    let is_in_group = opt.row.groups.first().is_some_and(|group| is_among(group, FORWARDED_GROUPS));
    let is_in = |list| is_among(opt.key(), list);
    let gets_more = || cx.has(Change::WrapperGetsMoreDriverOptions);
    let has_runtime = |name| cx.exists(&toolchain.compiler_rt(cx, name, RuntimeFile::Static));
    is_in_group
        || is_in(FORWARDED) && !(opt.is("-v") && makes_fat_binary(step))
        || is_in(FORWARDED_SDKS) && !gets_more()
        || is_in(FORWARDED_LATER) && gets_more()
        || FORWARDED_WITH_RUNTIME
            .iter()
            .any(|row| is_in(row.1) && gets_more() && has_runtime(row.0))
}

/// The newer way: the command's own options go on to a clang that the wrapper runs for each device.
pub(super) fn forwarded(line: &mut Line, step: &Step) {
    let cx = line.cx;
    for (kind, toolchain) in &step.toolchains.devices {
        let target = Target { toolchain: toolchain.clone(), arch: None, device: Some(*kind) };
        let options = step.options_for(cx, &target);
        let mut device = Line::new(cx.with(&options));
        device.scope(|device| {
            cx.cite(&toolchain.causes);
            for_device(device, step, toolchain, *kind);
        });
        line.groups.extend(device.groups);
    }
    host_triple(line, step);
    let gets_more = || cx.has(Change::WrapperGetsMoreDriverOptions);
    line.rule(
        "linker-wrapper/named-cuda",
        "The wrapper's NVIDIA tools come from the CUDA that the command names.",
        |args| {
            if let Some(path) = cx.value("--cuda-path=") {
                args.push(format!("--cuda-path={path}"));
                args.words
                    .extend(gets_more().then(|| format!("--device-compiler=--cuda-path={path}")));
            }
        },
    );
    line.rule(
        "linker-wrapper/named-rocm",
        "The device link uses the ROCm that the command names.",
        |args| {
            let path = gets_more().then(|| cx.value("--rocm-path=")).flatten();
            args.words.extend(path.map(|path| format!("--device-compiler=--rocm-path={path}")));
        },
    );
}

fn for_device(line: &mut Line, step: &Step, toolchain: &Toolchain, kind: OffloadKind) {
    let (cx, triple) = (line.cx, &toolchain.triple);
    let word = |tool: &str, option: &str| format!("--device-{tool}={triple}={option}");
    let pass_on = |opt: &Opt| {
        cx.cite(&opt.causes);
        if cx.release.has(Change::WrapperGetsMoreDriverOptions) {
            opt.claim();
        }
        opt.render()
    };
    line.each(
        "linker-wrapper/arch",
        "Code for this arch is taken out of static libraries even if nothing refers to it.",
        "--offload-arch=",
        |opt, args| {
            opt.values.iter().for_each(|arch| args.push(format!("--should-extract={arch}")))
        },
    );
    for opt in cx.options.flags() {
        line.rule(
            "linker-wrapper/device-compiler",
            "The device link is a clang run of its own, which needs this option too.",
            |args| {
                if is_for_device_compiler(cx, step, toolchain, opt) {
                    pass_on(opt).iter().for_each(|option| args.push(word("compiler", option)));
                }
            },
        );
    }
    for opt in cx.matching(["-Zlinker-input", "-mllvm"]) {
        line.rule(
            "linker-wrapper/device-linker",
            "The command means this for the GPU's linker.",
            |args| {
                if opt.is("-Zlinker-input") {
                    cx.cite(&opt.causes);
                    args.push(word("linker", opt.value()));
                } else if toolchain.family != Family::Cuda
                    || !cx.has(Change::NvlinkGetsNoLlvmOptions)
                {
                    pass_on(opt).iter().for_each(|option| args.push(word("linker", option)));
                }
            },
        );
    }
    line.rule("linker-wrapper/openmp-runtime", "OpenMP's runtime for the GPU.", |args| {
        let is_gpu = triple.is_amdgcn() || triple.is_nvptx();
        if kind == OffloadKind::OpenMp && !cx.given("--no-offloadlib") && is_gpu {
            args.push(word("linker", "-lompdevice"));
        }
    });
    line.rule(
        "linker-wrapper/lto",
        "The GPU code is still bitcode, so the device link optimises and compiles it.",
        |args| {
            let mode = toolchain.lto(cx, Some(kind));
            if mode != Lto::Off {
                args.push(word(
                    "compiler",
                    if mode == Lto::Thin { "-flto=thin" } else { "-flto=full" },
                ));
            }
            if mode == Lto::Thin && triple.is_amdgcn() {
                args.words.extend(THIN_LTO_OPTIONS.map(|option| word("linker", option)));
                if kind == OffloadKind::OpenMp {
                    args.push(word("linker", "-plugin-opt=-amdgpu-internalize-symbols"));
                }
            }
        },
    );
}

fn host_triple(line: &mut Line, step: &Step) {
    let cx = line.cx;
    let reason = "The wrapper builds a host object that holds the linked GPU code.";
    line.rule("linker-wrapper/host-triple", reason, |args| {
        let host =
            step.toolchain.host.as_deref().filter(|_| cx.has(Change::WrapperGetsMoreDriverOptions));
        args.push(format!("--host-triple={}", host.unwrap_or(step.toolchain).target(cx)));
    });
    let reason = "Makes the wrapper print the commands that it runs.";
    line.add_if("linker-wrapper/verbose", reason, &["--wrapper-verbose"], || {
        cx.given("-v") && !makes_fat_binary(step)
    });
}

pub(super) fn save_temps(line: &mut Line) {
    let cx = line.cx;
    let reason = "The command keeps intermediate files, so the wrapper keeps its own.";
    line.add_if("linker-wrapper/save-temps", reason, &["--save-temps"], || {
        cx.given("-save-temps=")
    });
}

/// The older way: a few of the command's options become options of the wrapper's own.
pub(super) fn translated(line: &mut Line, step: &Step) {
    let cx = line.cx;
    for kind in [OffloadKind::Cuda, OffloadKind::OpenMp] {
        let reason = "The wrapper runs ptxas and nvlink from the CUDA that was found.";
        line.rule("linker-wrapper/found-cuda", reason, |args| {
            let mut toolchains = step.toolchains.of(kind);
            let Some(nvidia) = toolchains.find(|toolchain| toolchain.triple.is_nvptx()) else {
                return;
            };
            cx.cite(&nvidia.causes);
            let cuda = nvidia.cuda(cx);
            args.words.extend(cuda.is_valid.then(|| format!("--cuda-path={}", cuda.root)));
        });
    }
    let reason = "The wrapper compiles GPU code itself, at the command's level.";
    line.rule("linker-wrapper/opt-level", reason, |args| {
        let is_told =
            cx.has(Change::WrapperAlwaysGetsOptLevel) || *cx.driver.offload_lto.get(cx) != Lto::Off;
        let level = match is_told.then(|| opt_level(cx)).flatten() {
            None | Some("") => return,
            Some("g") => "1",
            Some("s" | "z") => "2",
            Some(level) => level,
        };
        args.push(format!("--opt-level=O{level}"));
    });
    host_triple(line, step);
    device_settings(line);
    save_temps(line);
}

fn device_settings(line: &mut Line) {
    let cx = line.cx;
    let reason = "The GPU's tools must keep debug information too.";
    line.add_if("linker-wrapper/debug", reason, &["--device-debug"], || {
        cx.last("g_Group").is_some_and(|opt| !opt.is("-g0"))
    });
    let reason = "The device link writes the code object, in the format that the command chose.";
    line.rule("linker-wrapper/code-object-version", reason, |args| {
        if cx.has(Change::WrapperAlwaysGetsOptLevel)
            && let Some(version) = cx.value("-mcode-object-version=")
        {
            args.add(&["-mllvm", &format!("--amdhsa-code-object-version={version}")]);
        }
    });
    let reason = "The wrapper may run ptxas, so what the command hands to ptxas comes here too.";
    line.each("linker-wrapper/ptxas", reason, "-Xcuda-ptxas", |opt, args| {
        args.push(format!("--ptxas-arg={}", opt.value()));
    });
    let reason = "The wrapper optimises GPU code, so it can make remarks too.";
    for (option, kind) in
        [("-Rpass=", ""), ("-Rpass-missed=", "-missed"), ("-Rpass-analysis=", "-analysis")]
    {
        line.rule("linker-wrapper/remarks", reason, |args| {
            let word = |passes| format!("--offload-opt=-pass-remarks{kind}={passes}");
            args.words.extend(cx.value(option).map(word));
        });
    }
    line.add_if(
        "linker-wrapper/time-report",
        "The device link reports its times too.",
        &["--device-compiler=-ftime-report"],
        || cx.has(Change::WrapperLinksGpuLibc) && cx.given("-ftime-report"),
    );
}
