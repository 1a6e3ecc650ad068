//! The libraries that clang adds to a link by itself.

use super::link::Shape;
use super::sanitizers::Sanitizers;
use super::xray::XRay;
use crate::jobs::Step;
use crate::plan::OffloadKind;
use crate::session::{Args, Cx, Line, Mode};
use crate::toolchain::host::{CxxLibrary, RuntimeLibrary, Unwinder};
use crate::toolchain::{RuntimeFile, Toolchain};
use crate::tools::gpu;
use crate::trace::Fact;
use crate::{Change, path};

/// The runtimes that were linked statically, and so need the system's libraries named.
pub(super) struct SystemNeeds {
    pub sanitizers: Fact<bool>,
    pub xray: Fact<bool>,
}

fn is_cxx(cx: Cx) -> bool {
    *cx.driver.mode.get(cx) == Mode::Cxx
}

pub(super) fn cxx_library(cx: Cx, toolchain: &Toolchain, args: &mut Args) {
    if toolchain.cxx_library(cx) == CxxLibrary::Libstdcxx {
        return args.push("-lstdc++");
    }
    args.push("-lc++");
    if cx.given("-fexperimental-library") {
        args.push("-lc++experimental");
    }
}

/// Libraries that `option` asks to link statically into a program that is not static itself.
fn statically_if(cx: Cx, option: &str, args: &mut Args, write: &dyn Fn(&mut Args)) {
    let is_static = cx.given(option) && !cx.given("-static");
    args.add(if is_static { &["-Bstatic"] } else { &[] });
    write(args);
    args.add(if is_static { &["-Bdynamic"] } else { &[] });
}

pub(super) fn whole_cxx_library(cx: Cx, toolchain: &Toolchain, args: &mut Args) {
    if !cx.given("-nostdlib++") {
        statically_if(cx, "-static-libstdc++", args, &|args| cxx_library(cx, toolchain, args));
    }
}

/// The run-time search path for shared runtimes, if the command asks for one.
pub(super) fn runtime_search_path(cx: Cx, toolchain: &Toolchain, args: &mut Args) {
    if !cx.enabled("-frtlib-add-rpath", "-fno-rtlib-add-rpath", false) {
        return;
    }
    let folders = toolchain.arch_runtime_dirs(cx).into_iter().map(|folder| folder.get(cx).clone());
    let own = cx.has(Change::RpathCoversTargetLibraries).then(|| toolchain.target_library_dir(cx));
    for folder in folders.filter(|folder| cx.exists(folder)).chain(own.flatten()) {
        args.add(&["-rpath", &folder]);
    }
}

pub(super) fn vector_library(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    let reason = "Arm's vector math library replaces functions of libm, and also calls them.";
    line.rule("ld/vector-library", reason, |args| {
        if cx.has(Change::ArmPlIsLinked) && cx.value("-fveclib=") == Some("ArmPL") {
            let all = ["--push-state", "--as-needed", "-lm", "-lamath", "-lm", "--pop-state"];
            let has_libm = !cx.given("-nostdlib");
            all.into_iter()
                .filter(|&word| has_libm || word != "-lm")
                .for_each(|word| args.push(word));
            runtime_search_path(cx, toolchain, args);
        }
    });
}

pub(crate) fn sanitizer_runtimes(line: &mut Line, step: &Step) -> Fact<bool> {
    Sanitizers::parse(line.cx, step.toolchain, None).link(line, step.toolchain)
}

pub(super) fn xray_runtimes(line: &mut Line, toolchain: &Toolchain) -> Fact<bool> {
    let cx = line.cx;
    let parts = cx.fact(|| XRay::runtimes(cx, toolchain));
    let reason =
        "XRay's runtime and its logging modes are linked whole, since nothing refers to them.";
    line.rule("ld/xray", reason, |args| {
        if parts.get(cx).is_empty() {
            return;
        }
        let dashes = if cx.has(Change::XRayFlagsAreForwarded) { "--" } else { "-" };
        args.push(format!("{dashes}whole-archive"));
        args.words.extend(
            parts.value.iter().map(|part| toolchain.compiler_rt(cx, part, RuntimeFile::Static)),
        );
        args.push(format!("{dashes}no-whole-archive"));
    });
    parts.with(!parts.value.is_empty())
}

/// Whether the program writes an instrumentation profile.
fn needs_profile_runtime(cx: Cx) -> bool {
    let options = [
        "-fprofile-generate",
        "-fprofile-generate=",
        "-fcs-profile-generate",
        "-fcs-profile-generate=",
        "-fprofile-instr-generate",
        "-fprofile-instr-generate=",
        "-fcreate-profile",
        "-forder-file-instrumentation",
        "-fprofile-generate-cold-function-coverage",
        "-fprofile-generate-cold-function-coverage=",
    ];
    !cx.given("-noprofilelib") && options.iter().any(|&option| cx.given(option))
}

pub(crate) fn needs_gcov(cx: Cx) -> bool {
    cx.given("-coverage") || cx.enabled("-fprofile-arcs", "-fno-profile-arcs", false)
}

pub(crate) fn profile_runtime(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    line.rule(
        "ld/profile",
        "The profiling runtime writes the counters to a file when the program ends.",
        |args| {
            let is_instrumented = needs_profile_runtime(cx);
            if is_instrumented && toolchain.triple.is_linux() {
                args.push("-u__llvm_profile_runtime");
            }
            if is_instrumented || needs_gcov(cx) {
                args.push(toolchain.compiler_rt(cx, "profile", RuntimeFile::Static));
            }
        },
    );
}

pub(super) fn hip_runtime(line: &mut Line, step: &Step) {
    let (cx, toolchain) = (line.cx, step.toolchain);
    if !cx.release.has(Change::LinksHipRuntime) {
        return;
    }
    cx.claim("-no-hip-rt");
    line.scope(|line| {
        let follows_sources = cx.has(Change::HipSourcesLinkTheRuntime);
        let is_hip = follows_sources && step.active_kinds.contains(OffloadKind::Hip);
        let has_own_profiler = cx.release.has(Change::HipRuntimeIsAnOffloadLibrary);
        let is_refused = has_own_profiler && !cx.enabled("--offloadlib", "--no-offloadlib", true)
            || cx.given(["-nostdlib", "-no-hip-rt"])
            || cx.peek("-r").is_some() && cx.has(Change::PartialLinkSkipsHipRuntime);
        if is_refused || !(is_hip || !follows_sources && cx.given("--hip-link")) {
            return;
        }
        cx.peek("--hip-link");
        step.toolchains.of(OffloadKind::Hip).for_each(|device| cx.cite(&device.causes));
        gpu::hip_runtime(line, toolchain);
        line.rule(
            "ld/hip-profile",
            "A profiled HIP program also collects the counters of its kernels.",
            |args| {
                let library = || toolchain.compiler_rt(cx, "profile_rocm", RuntimeFile::Static);
                if has_own_profiler && needs_profile_runtime(cx) && cx.exists(&library()) {
                    args.add(&[&library(), "-u", "__llvm_profile_offload_register_dynamic_module"]);
                }
            },
        );
    });
}

/// From the C++ library to the C library.
pub(super) fn default_libraries(line: &mut Line, step: &Step, shape: &Shape, needs: &SystemNeeds) {
    let (cx, toolchain) = (line.cx, step.toolchain);
    line.scope(|line| {
        if is_cxx(cx) && !cx.given(["-nostdlib", "-nodefaultlibs", "-r"]) {
            let reason = "clang++, unlike clang, links the C++ library.";
            line.rule("ld/c++-library", reason, |args| whole_cxx_library(cx, toolchain, args));
            line.add("ld/math-library", "The C++ library calls the math library.", &["-lm"]);
        }
    });
    cx.claim("-stdlib=");
    if cx.given(["-nostdlib", "-r"]) || cx.given("-nodefaultlibs") {
        return;
    }
    let is_static = || *shape.is_static.get(cx) || *shape.is_static_pie.get(cx);
    let reason = "The static C library and compiler runtime need each other, so they are searched in a loop.";
    line.add_if("ld/group", reason, &["--start-group"], is_static);
    let why = "A static runtime needs these system libraries, even if the program does not.";
    line.rule("ld/runtime-needs", why, |args| {
        let libraries = ["--no-as-needed", "-lpthread", "-lrt", "-lm", "-ldl"];
        if *needs.sanitizers.get(cx) {
            args.add(&libraries);
            if !toolchain.is_musl() && cx.has(Change::SanitizersNeedResolver) {
                args.push("-lresolv");
            }
        }
        if *needs.xray.get(cx) {
            args.add(&libraries);
        }
    });
    let has_openmp = openmp_runtime(line, step);
    compiler_runtime(line, toolchain);
    line.add_if(
        "ld/threads",
        "-pthread and OpenMP need the POSIX threads library.",
        &["-lpthread"],
        || {
            let is_asked_for = cx.given("-pthread") || cx.given("-pthreads");
            *has_openmp.get(cx) || is_asked_for
        },
    );
    let why = "With split stacks, each new thread has to set up its own.";
    line.add_if("ld/split-stack", why, &["--wrap=pthread_create"], || cx.given("-fsplit-stack"));
    line.add_if("ld/c-library", "Every program links the C library.", &["-lc"], || {
        !cx.given("-nolibc")
    });
    if toolchain.is_musl() && cx.has(Change::MuslLinksStackProtectorHelper) {
        stack_protector_helper(line, toolchain);
    }
    line.add_if("ld/group", reason, &["--end-group"], is_static);
    if !cx.uncited(is_static) {
        compiler_runtime(line, toolchain);
    }
}

fn stack_protector_helper(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    let reason = "musl leaves a helper of the stack protector to a small library of its own.";
    line.add_if("ld/stack-protector", reason, &["-lssp_nonshared"], || {
        let levels = [
            "-fno-stack-protector",
            "-fstack-protector",
            "-fstack-protector-all",
            "-fstack-protector-strong",
        ];
        let name = "libssp_nonshared.a";
        cx.last(levels).is_some_and(|opt| !opt.is(levels[0])) && toolchain.file(cx, name) != name
    });
}

fn compiler_runtime(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    let reason = "Compiled code and the C library both call the compiler's helpers and the unwinder, so these stand on both sides of -lc.";
    line.rule("ld/compiler-runtime", reason, |args| {
        let uses_libgcc = toolchain.runtime_library(cx) == RuntimeLibrary::Libgcc;
        let unwinder = toolchain.unwinder(cx);
        if !uses_libgcc {
            args.push(toolchain.compiler_rt(cx, "builtins", RuntimeFile::Static));
            if unwinder == Unwinder::None {
                return;
            }
        }
        let is_static =
            cx.given("-static-libgcc") || cx.given("-static") || cx.given("-static-pie");
        let is_shared = !is_static && cx.given("-shared-libgcc");
        // C++ throws across libraries, which must then share one unwinder.
        let prefers_shared = is_shared || !is_static && is_cxx(cx);
        let leaves_it_open = || !is_shared && cx.has(Change::LibunwindIsLinkedAsNeeded);
        let (library, if_needed) = match unwinder {
            Unwinder::None => (None, false),
            Unwinder::Libgcc if is_static => (Some("-lgcc_eh"), false),
            Unwinder::Libgcc => (Some("-lgcc_s"), !prefers_shared),
            Unwinder::Libunwind if is_static => (Some("-l:libunwind.a"), false),
            Unwinder::Libunwind if leaves_it_open() => (Some("-lunwind"), true),
            Unwinder::Libunwind => (Some("-l:libunwind.so"), !prefers_shared),
        };
        let words = [
            (uses_libgcc && !prefers_shared).then_some("-lgcc"),
            if_needed.then_some("--as-needed"),
            library,
            if_needed.then_some("--no-as-needed"),
            (uses_libgcc && prefers_shared).then_some("-lgcc"),
        ];
        words.into_iter().flatten().for_each(|word| args.push(word));
    });
}

/// The linker's name for the OpenMP runtime that `-fopenmp` asks for.
fn openmp_library(cx: Cx) -> Option<&'static str> {
    let switches = ["-fopenmp", "-fopenmp=", "-fno-openmp"];
    cx.last(switches).filter(|opt| !opt.is("-fno-openmp"))?;
    let Some(choice) = cx.last("-fopenmp=") else { return Some("-lomp") };
    let library = ["-lomp", "-lgomp", "-liomp5"]
        .into_iter()
        .find(|library| choice.value().strip_prefix("lib") == library.strip_prefix("-l"));
    if library.is_none() {
        cx.unsupported_argument(choice, choice.value());
    }
    library
}

fn openmp_runtime(line: &mut Line, step: &Step) -> Fact<bool> {
    let (cx, toolchain) = (line.cx, step.toolchain);
    cx.claim("-static-openmp");
    let library = cx.fact(|| openmp_library(cx));
    let offload_reason = "libomptarget loads the device images and launches their kernels.";
    line.scope(|line| {
        let Some(library) = *library.get(cx) else {
            return line.add_if("ld/openmp-offload", offload_reason, &["-lomptarget"], || {
                cx.enabled("-foffload-via-llvm", "-fno-offload-via-llvm", false)
            });
        };
        line.rule(
            "ld/openmp",
            "The OpenMP runtime runs parallel regions on the host's threads.",
            |args| {
                statically_if(cx, "-static-openmp", args, &|args| args.push(library));
                args.add(if library == "-lgomp" { &["-lrt"] } else { &[] });
            },
        );
        if step.action.is_host(OffloadKind::OpenMp) {
            line.scope(|line| {
                step.toolchains.of(OffloadKind::OpenMp).for_each(|device| cx.cite(&device.causes));
                line.add("ld/openmp-offload", offload_reason, &["-lomptarget"]);
                device_runtimes(line, step);
            });
        }
        let folder = path::join(&[path::parent(&cx.driver.dir), "lib"]);
        line.rule(
            "ld/openmp-rpath",
            "The program will look for the OpenMP runtime where clang keeps it.",
            |args| {
                runtime_search_path(cx, toolchain, args);
                if library == "-lomp"
                    && cx.has(Change::OpenMpAddsRpath)
                    && cx.enabled("-fopenmp-implicit-rpath", "-fno-openmp-implicit-rpath", true)
                {
                    args.add(&["-rpath", &folder]);
                }
            },
        );
        line.add(
            "ld/openmp-path",
            "The OpenMP runtime is installed beside clang.",
            &[&format!("-L{folder}")],
        );
    });
    library.with(library.value.is_some())
}

/// Archives of device code, which the linker wrapper picks out of the host's link line.
fn device_runtimes(line: &mut Line, step: &Step) {
    let cx = line.cx;
    let reason = "The OpenMP device runtime is an archive of bitcode, which the linker wrapper takes from here.";
    line.add_if("ld/openmp-device-runtime", reason, &["-lomptarget.devicertl"], || {
        cx.has(Change::DeviceRuntimeOnHostLink) && !cx.given("--no-offloadlib")
    });
    line.rule(
        "ld/gpu-c-library",
        "LLVM's C and math libraries for the GPU, for the linker wrapper to take.",
        |args| {
            if !cx.has(Change::GpuLibcOnHostLink)
                || cx.given("--no-offloadlib")
                || cx.given("-nolibc")
            {
                return;
            }
            let headers = path::join(&[
                cx.driver.resource_dir.get(cx),
                "include/llvm_libc_wrappers/llvm-libc-decls",
            ]);
            if !cx.enabled("-gpulibc", "-nogpulibc", cx.is_directory(&headers)) {
                return;
            }
            if !cx.has(Change::GpuLibcForEachVendor) {
                return args.add(&["-lcgpu", "-lmgpu"]);
            }
            let triples = || step.toolchains.of(OffloadKind::OpenMp).map(|device| &device.triple);
            if triples().any(|triple| triple.is_amdgcn()) {
                args.add(&["-lcgpu-amdgpu", "-lmgpu-amdgpu"]);
            }
            if triples().any(|triple| triple.is_nvptx()) {
                args.add(&["-lcgpu-nvptx", "-lmgpu-nvptx"]);
            }
        },
    );
}
