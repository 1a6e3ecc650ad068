//! How the linker wrapper learns what the command wants of the GPU code.

use super::hip_link::THIN_LTO_OPTIONS;
use super::{openmp_runtime, opt_level};
use crate::Change;
use crate::actions::Target;
use crate::file_type::FileType;
use crate::jobs::Step;
use crate::options::Opt;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::{Cx, Line, Lto};
use crate::toolchain::{Family, RuntimeFile, Toolchain};

/// The options, and the groups whose direct members, go on to the clang that links a device.
const FORWARDED: &str = "-v O_Group g_Group g_flags_Group R_value_Group R_Group -Xcuda-ptxas \
    -ftime-report -ftime-trace -ftime-trace= -ftime-trace-granularity= -ftime-trace-verbose \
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
    let group = opt.row.groups().next();
    let is_in = |list: &str| list.split(' ').any(|name| name == opt.key() || Some(name) == group);
    let gets_more = || cx.has(Change::WrapperGetsMoreDriverOptions);
    let has_runtime = |name| cx.exists(&toolchain.compiler_rt(cx, name, RuntimeFile::Static));
    is_in(FORWARDED) && !(opt.is("-v") && makes_fat_binary(step))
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
    for opt in cx.options.iter() {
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
    let is_modern = || cx.has(Change::WrapperOptionsHaveTwoDashes);
    line.rule(
        "linker-wrapper/host-triple",
        "The wrapper builds a host object that holds the linked GPU code.",
        |args| {
            let host = step
                .toolchain
                .host
                .as_deref()
                .filter(|_| cx.has(Change::WrapperGetsMoreDriverOptions));
            let triple = host.unwrap_or(step.toolchain).target(cx);
            match is_modern() {
                true => args.push(format!("--host-triple={triple}")),
                false => args.add(&["-host-triple", triple.as_str()]),
            }
        },
    );
    line.rule(
        "linker-wrapper/verbose",
        "Makes the wrapper print the commands that it runs.",
        |args| {
            if cx.given("-v") && !makes_fat_binary(step) {
                args.push(if is_modern() { "--wrapper-verbose" } else { "-v" });
            }
        },
    );
}

fn dashes(cx: Cx) -> &'static str {
    if cx.has(Change::WrapperOptionsHaveTwoDashes) { "--" } else { "-" }
}

pub(super) fn save_temps(line: &mut Line) {
    let cx = line.cx;
    line.rule(
        "linker-wrapper/save-temps",
        "The command keeps intermediate files, so the wrapper keeps its own.",
        |args| {
            if cx.given("-save-temps=") {
                args.push(format!("{}save-temps", dashes(cx)));
            }
        },
    );
}

/// The older way: a few of the command's options become options of the wrapper's own.
pub(super) fn translated(line: &mut Line, step: &Step) {
    let cx = line.cx;
    let is_modern = cx.has(Change::WrapperOptionsHaveTwoDashes);
    for kind in [OffloadKind::Cuda, OffloadKind::OpenMp].into_iter().skip(usize::from(!is_modern)) {
        line.rule(
            "linker-wrapper/found-cuda",
            "The wrapper runs ptxas and nvlink from the CUDA that was found.",
            |args| {
                let nvidia = step.toolchains.of(kind).find(|toolchain| toolchain.triple.is_nvptx());
                let cuda = nvidia.map(|toolchain| (toolchain.target(cx), toolchain.cuda(cx)).1);
                args.words.extend(
                    cuda.filter(|cuda| cuda.is_valid)
                        .map(|cuda| format!("--cuda-path={}", cuda.root)),
                );
            },
        );
    }
    let uses_lto = || *cx.driver.offload_lto.get(cx) != Lto::Off;
    line.scope(|line| {
        if !is_modern && uses_lto() {
            lto_inputs(line, step);
        }
    });
    line.rule(
        "linker-wrapper/opt-level",
        "The wrapper compiles GPU code itself, at the command's level.",
        |args| {
            let level =
                (cx.has(Change::WrapperAlwaysGetsOptLevel) || uses_lto()).then(|| opt_level(cx));
            let level = match level.flatten() {
                None | Some("") => return,
                Some("g") => "1",
                Some("s" | "z") => "2",
                Some(level) => level,
            };
            args.push(format!("{}opt-level=O{level}", dashes(cx)));
        },
    );
    host_triple(line, step);
    device_settings(line, is_modern);
    save_temps(line);
}

fn device_settings(line: &mut Line, is_modern: bool) {
    let cx = line.cx;
    line.rule("linker-wrapper/debug", "The GPU's tools must keep debug information too.", |args| {
        match cx.last("g_Group") {
            Some(opt) if is_modern && !opt.is("-g0") => args.push("--device-debug"),
            Some(opt) if opt.is(["-gline-directives-only", "-gline-tables-only"]) => {
                args.push("-gline-directives-only")
            }
            Some(opt) if !opt.is("gN_Group") => args.push("-g"),
            _ => {}
        }
    });
    line.rule(
        "linker-wrapper/code-object-version",
        "The device link writes the code object, in the format that the command chose.",
        |args| {
            if cx.has(Change::WrapperAlwaysGetsOptLevel)
                && let Some(version) = cx.value("-mcode-object-version=")
            {
                args.add(&["-mllvm", &format!("--amdhsa-code-object-version={version}")]);
            }
        },
    );
    let reason = "The wrapper may run ptxas, so what the command hands to ptxas comes here too.";
    line.each("linker-wrapper/ptxas", reason, "-Xcuda-ptxas", |opt, args| {
        args.push([if is_modern { "--ptxas-arg=" } else { "-ptxas-args=" }, opt.value()].concat());
    });
    for (option, kind) in
        [("-Rpass=", ""), ("-Rpass-missed=", "-missed"), ("-Rpass-analysis=", "-analysis")]
    {
        line.rule(
            "linker-wrapper/remarks",
            "The wrapper optimises GPU code, so it can make remarks too.",
            |args| {
                let prefix = if is_modern { "--offload-opt=" } else { "" };
                args.words.extend(
                    cx.value(option).map(|passes| format!("{prefix}-pass-remarks{kind}={passes}")),
                );
            },
        );
    }
    line.add_if(
        "linker-wrapper/time-report",
        "The device link reports its times too.",
        &["--device-compiler=-ftime-report"],
        || cx.has(Change::WrapperLinksGpuLibc) && cx.given("-ftime-report"),
    );
}

/// What the first wrapper had to be told, since its packages did not say it.
fn lto_inputs(line: &mut Line, step: &Step) {
    let cx = line.cx;
    let devices = || step.toolchains.of(OffloadKind::OpenMp);
    for toolchain in devices() {
        line.rule(
            "linker-wrapper/ptx-version",
            "The PTX that LTO generates must suit this CUDA's ptxas.",
            |args| {
                let is_nvidia = toolchain.triple.is_nvptx() && !cx.given("--no-offloadlib");
                match is_nvidia
                    .then(|| toolchain.cuda(cx))
                    .filter(|cuda| cuda.is_valid)
                    .and_then(|cuda| cuda.ptx_feature(cx))
                {
                    Some(feature) => {
                        args.push(format!("-target-feature={}={feature}", toolchain.target(cx)))
                    }
                    // Clang reads past the end of a list here.
                    None => cx.not_modelled(
                        "offload LTO without libdevice in this release's linker wrapper",
                    ),
                }
            },
        );
    }
    for toolchain in devices() {
        let target =
            Target { toolchain: toolchain.clone(), arch: None, device: Some(OffloadKind::OpenMp) };
        let options = step.options_for(cx, &target);
        let cx = cx.with(&options);
        line.rule(
            "linker-wrapper/device-runtime",
            "OpenMP's runtime for the GPU joins the program during LTO.",
            |args| {
                let arch = cx.value("-march=").unwrap_or_default();
                let file = openmp_runtime::find(cx, toolchain, true);
                args.words.extend(
                    file.map(|file| {
                        format!("-target-library={}-{arch}={file}", toolchain.target(cx))
                    }),
                );
            },
        );
    }
}
