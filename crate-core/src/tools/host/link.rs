//! The host's link, with GNU ld or a linker that takes its options, and static libraries.

use super::{lto, pic, runtimes};
use crate::Change;
use crate::jobs::Step;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::{Cx, Line, Lto};
use crate::toolchain::host::{Distro, RuntimeLibrary};
use crate::toolchain::{RuntimeFile, Toolchain};
use crate::trace::Fact;
use crate::triple::{Cpu, Triple};

const STRIP: &str = "The output keeps no symbol table.";

/// What kind of file the link makes. Several of these can hold at once.
pub(super) struct Shape {
    pub is_shared: Fact<bool>,
    pub is_static: Fact<bool>,
    pub is_static_pie: Fact<bool>,
    is_relocatable: Fact<bool>,
    is_pie: Fact<bool>,
}

impl Shape {
    fn read(cx: Cx, toolchain: &Toolchain) -> Shape {
        let has_one_place = cx.has(Change::LinkModeFollowsEmulation);
        let no_pie = if has_one_place { "-no-pie" } else { "-nopie" };
        let is_static_pie = cx.fact(|| cx.given("-static-pie"));
        if is_static_pie.value && cx.given(no_pie) {
            cx.error("cannot specify 'nopie' along with 'static-pie'");
        }
        let is_pie = cx.fact(|| {
            !cx.given(["-shared", "-static", "-static-pie", "-r"])
                && match cx.last(["-pie", no_pie]) {
                    Some(opt) => opt.is("-pie"),
                    None => pic::is_pie_by_default(cx, toolchain),
                }
        });
        Shape {
            is_shared: cx.fact(|| cx.given("-shared")),
            is_static: cx.fact(|| cx.given("-static") && !is_static_pie.get(cx)),
            is_relocatable: cx.fact(|| cx.given("-r")),
            is_static_pie,
            is_pie,
        }
    }

    fn is_position_independent(&self, cx: Cx) -> bool {
        *self.is_shared.get(cx) || *self.is_pie.get(cx) || *self.is_static_pie.get(cx)
    }

    /// The C library's file that calls `main`. A shared library has none.
    fn entry_file(&self, cx: Cx) -> Option<&'static str> {
        if *self.is_shared.get(cx) {
            None
        } else if cx.given("-pg") {
            Some("gcrt1.o")
        } else if *self.is_pie.get(cx) {
            Some("Scrt1.o")
        } else if *self.is_static_pie.get(cx) {
            Some("rcrt1.o")
        } else {
            Some("crt1.o")
        }
    }
}

pub(crate) fn link(cx: Cx, step: &Step) {
    let toolchain = step.toolchain;
    cx.claim(["g_Group", "-emit-llvm", "-w"]);
    let shape = Shape::read(cx, toolchain);
    let mut whole = Line::new(cx);
    let line = &mut whole;
    header(line, toolchain, &shape);
    line.rule("ld/output", "Names the program or library to write.", |args| {
        args.add(&["-o", step.output.name(cx)]);
    });
    let is_grouped = cx.has(Change::StripAndTraceFollowOutput);
    if is_grouped {
        pass_on(line, &["-s", "-t", "-u"]);
    }
    if !cx.given(["-nostdlib", "-nostartfiles", "-r"]) {
        start_files(line, toolchain, &shape);
    }
    if is_grouped {
        pass_on(line, &["-L"]);
    } else if cx.has(Change::SearchPathsAndSymbolsKeepOrder) {
        pass_on(line, &["-L", "-u"]);
    } else {
        pass_on(line, &["-L"]);
        pass_on(line, &["-u"]);
    }
    library_paths(line, toolchain);
    line.scope(|line| match toolchain.lto(cx, None) {
        Lto::Off => {}
        mode => lto::lto_options(line, step, mode == Lto::Thin),
    });
    let reason = "The linker reports symbols by their mangled names.";
    line.add_if("ld/no-demangle", reason, &["--no-demangle"], || {
        cx.given("-Z-Xlinker-no-demangle")
    });
    let needs_system = runtimes::SystemNeeds {
        sanitizers: runtimes::sanitizer_runtimes(line, step),
        xray: runtimes::xray_runtimes(line, toolchain),
    };
    linker_compression(line);
    linker_inputs(line, step);
    runtimes::hip_runtime(line, step);
    runtimes::profile_runtime(line, toolchain);
    runtimes::default_libraries(line, step, &shape, &needs_system);
    if !cx.given(["-nostdlib", "-r"]) && !cx.given("-nostartfiles") {
        end_files(line, toolchain, &shape);
    }
    let traces = !is_grouped && cx.has(Change::LinkerTraceIsPassedOn);
    pass_on(line, if traces { &["-T", "-t"] } else { &["-T"] });
    step.run(step.job("ld", toolchain.linker(cx), whole));
}

/// Passes on some of the linker's own options, in the command's order.
fn pass_on(line: &mut Line, names: &[&str]) {
    let cx = line.cx;
    for opt in cx.matching(names) {
        let (rule, reason) = match opt.key() {
            "-L" => (
                "ld/user-path",
                "The command's library folders are searched before the toolchain's.",
            ),
            "-u" => {
                ("ld/required-symbol", "This symbol is linked in even if nothing refers to it.")
            }
            "-T" => ("ld/script", "This linker script lays out the output."),
            "-t" => ("ld/trace", "The linker lists each file that it opens."),
            _ => ("ld/strip", STRIP),
        };
        line.rule(rule, reason, |args| {
            cx.take(opt);
            args.render(opt);
        });
    }
}

/// Everything before the output's name.
fn header(line: &mut Line, toolchain: &Toolchain, shape: &Shape) {
    let cx = line.cx;
    line.rule(
        "ld/sysroot",
        "Absolute paths in linker scripts are taken to lie in the sysroot.",
        |args| {
            let sysroot = cx.driver.sysroot.get(cx);
            args.words.extend((!sysroot.is_empty()).then(|| format!("--sysroot={sysroot}")));
        },
    );
    let has_one_place = cx.has(Change::LinkModeFollowsEmulation);
    if !has_one_place {
        position_independence(line, shape);
        export_dynamic(line);
    }
    if !cx.has(Change::StripAndTraceFollowOutput) {
        line.add_if("ld/strip", STRIP, &["-s"], || cx.given("-s"));
    }
    let is_arm = toolchain.triple.is_aarch64();
    line.add_if(
        "ld/endianness",
        "AArch64 has both byte orders, and this one is little-endian.",
        &["-EL"],
        || is_arm,
    );
    distribution_options(line, toolchain);
    let reason = "Builds the index that lets a thrown exception find its unwind tables quickly.";
    line.add("ld/unwind-index", reason, &["--eh-frame-hdr"]);
    line.rule(
        "ld/emulation",
        "Tells the linker which processor and file format to link for.",
        |args| {
            args.add(&[
                "-m",
                if toolchain.target(cx).is_aarch64() { "aarch64linux" } else { "elf_x86_64" },
            ]);
        },
    );
    line.add_if("ld/shared", "The output is a shared library.", &["-shared"], || {
        *shape.is_shared.get(cx)
    });
    let reason = "Every library is linked into the program, which then needs no loader.";
    line.add_if("ld/static", reason, &["-static"], || *shape.is_static.get(cx));
    let is_dynamic = !shape.is_static.value && !shape.is_static_pie.value;
    let is_final = !shape.is_relocatable.value;
    let may_export = if has_one_place { is_dynamic && is_final } else { !shape.is_static.value };
    if may_export {
        export_dynamic(line);
    }
    if has_one_place {
        position_independence(line, shape);
    }
    line.rule(
        "ld/loader",
        "The program names the loader that maps its shared libraries when it starts.",
        |args| {
            if is_dynamic
                && !shape.is_shared.value
                && (is_final || !cx.has(Change::PartialLinkHasNoLoader))
            {
                args.add(&[
                    "-dynamic-linker",
                    &(cx.driver.dyld_prefix.get(cx).clone() + &loader(cx, toolchain)),
                ]);
            }
        },
    );
}

fn export_dynamic(line: &mut Line) {
    let cx = line.cx;
    let reason = "All the program's symbols are exported, for plugins and backtraces.";
    line.add_if("ld/export-dynamic", reason, &["-export-dynamic"], || cx.given("-rdynamic"));
}

fn position_independence(line: &mut Line, shape: &Shape) {
    let cx = line.cx;
    let reason = "The program is position-independent, so that it can load at a random address.";
    line.add_if("ld/pie", reason, &["-pie"], || *shape.is_pie.get(cx));
    let reason =
        "The program is static and yet loads at a random address, so it must relocate itself.";
    let words = ["-static", "-pie", "--no-dynamic-linker", "-z", "text"];
    line.add_if("ld/static-pie", reason, &words, || *shape.is_static_pie.get(cx));
}

fn distribution_options(line: &mut Line, toolchain: &Toolchain) {
    use Distro::{Alpine, Debian, RedHat, Suse, Ubuntu};
    let cx = line.cx;
    let is = |family: &[Distro]| family.contains(toolchain.system.distro.get(cx));
    let reason = "Alpine resolves every symbol at start-up, as its GCC does.";
    line.add_if("ld/bind-now", reason, &["-z", "now"], || is(&[Alpine]));
    let reason = "This distribution's GCC makes relocated data read-only, so clang does too.";
    line.add_if("ld/relro", reason, &["-z", "relro"], || is(&[Suse, Ubuntu, Alpine]));
    let reason = "Chooses the symbol hash tables that this distribution's loader reads.";
    line.rule("ld/hash-style", reason, |args| {
        let is_uniform = cx.has(Change::GnuHashStyleEverywhere);
        let reads_gnu = if is_uniform { !is(&[Suse]) } else { is(&[RedHat, Suse, Alpine, Ubuntu]) };
        if reads_gnu {
            args.push("--hash-style=gnu");
        }
        if is(&[Suse]) || !is_uniform && is(&[Debian]) {
            args.push("--hash-style=both");
        }
    });
    let reason = "This clang was built to have a unique identifier stamped into all that it links.";
    line.add_if("ld/build-id", reason, &["--build-id"], || cx.machine.vendor().build_id);
    let reason = "SUSE records search paths as RUNPATH, which LD_LIBRARY_PATH overrides.";
    line.add_if("ld/new-dtags", reason, &["--enable-new-dtags"], || {
        is(&[Suse]) && cx.has(Change::SuseAsksForRunpath)
    });
}

fn loader(cx: Cx, toolchain: &Toolchain) -> String {
    let triple = toolchain.target(cx);
    if toolchain.is_musl() {
        return format!("/lib/ld-musl-{}.so.1", triple.arch_name());
    }
    let (folder, name) = if triple.is_aarch64() {
        ("lib", "ld-linux-aarch64.so.1")
    } else {
        ("lib64", "ld-linux-x86-64.so.2")
    };
    let has_plain_vendor = !triple.has_known_vendor() || triple.vendor() == "pc";
    if toolchain.system.distro.value == Distro::Exherbo && has_plain_vendor {
        return format!("/usr/{triple}/lib/{name}");
    }
    format!("/{folder}/{name}")
}

fn start_files(line: &mut Line, toolchain: &Toolchain, shape: &Shape) {
    let cx = line.cx;
    let reason =
        "The C library's entry point, which calls main, in the variant for this kind of program.";
    line.rule("ld/entry", reason, |args| {
        args.words.extend(shape.entry_file(cx).map(|name| toolchain.file(cx, name)));
    });
    line.rule(
        "ld/init",
        "The C library's opening of the code that runs before and after main.",
        |args| {
            args.push(toolchain.file(cx, "crti.o"));
        },
    );
    line.rule(
        "ld/constructors",
        "The compiler runtime's opening of the constructor and unwind tables.",
        |args| {
            args.push(compiler_start_file(cx, toolchain, shape, "crtbegin"));
        },
    );
    line.rule(
        "ld/fast-math",
        "With fast math, the whole process flushes denormal numbers to zero.",
        |args| {
            args.words.extend(toolchain.fast_math_runtime(cx));
        },
    );
}

fn end_files(line: &mut Line, toolchain: &Toolchain, shape: &Shape) {
    let cx = line.cx;
    line.rule(
        "ld/constructors-end",
        "The compiler runtime's close of the constructor and unwind tables.",
        |args| {
            args.push(compiler_start_file(cx, toolchain, shape, "crtend"));
        },
    );
    line.rule(
        "ld/init-end",
        "The C library's close of the code that runs before and after main.",
        |args| {
            args.push(toolchain.file(cx, "crtn.o"));
        },
    );
}

/// compiler-rt's `crtbegin` or `crtend` if it is asked for and installed; else GCC's.
fn compiler_start_file(cx: Cx, toolchain: &Toolchain, shape: &Shape, stem: &str) -> String {
    let own = cx.fact(|| {
        let is_wanted = toolchain.runtime_library(cx) == RuntimeLibrary::CompilerRt;
        is_wanted
            .then(|| toolchain.compiler_rt(cx, stem, RuntimeFile::Object))
            .filter(|path| cx.exists(path))
    });
    if let Some(path) = &own.value {
        cx.cite(&own.causes);
        return path.clone();
    }
    let variant = if shape.is_position_independent(cx) {
        "S"
    } else if stem == "crtbegin" && *shape.is_static.get(cx) {
        "T"
    } else {
        ""
    };
    toolchain.file(cx, &format!("{stem}{variant}.o"))
}

/// `-L` for each of the toolchain's library folders.
pub(crate) fn library_paths(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    let reason =
        "One of the library folders of clang, GCC and the system that exist on this machine.";
    for folder in &toolchain.paths.files {
        line.rule("ld/library-path", reason, |args| args.push(format!("-L{}", folder.get(cx))));
    }
}

pub(crate) fn linker_compression(line: &mut Line) {
    let cx = line.cx;
    line.rule("ld/compress-debug", "The linker compresses the debug info of its output.", |args| {
        args.words.extend(compression_option(cx));
    });
}

/// `-gz` as GNU's tools spell it.
pub(super) fn compression_option(cx: Cx) -> Option<String> {
    let opt = cx.last("-gz=")?;
    let method = opt.value();
    if matches!(method, "none" | "zlib") || method == "zstd" && cx.has(Change::GnuToolsTakeZstd) {
        return Some(format!("--compress-debug-sections={method}"));
    }
    cx.unsupported_argument(opt, method);
    None
}

/// Whether clang runs on another processor than the target's. A machine file does not say where
/// clang runs, so it is taken to be native. That is in doubt where a target is named and no vendor's
/// banner identifies the build: an x86-64 clang stands in for others in just that way.
fn is_cross_compiling(cx: Cx, toolchain: &Toolchain) -> bool {
    let own = Triple::new(cx.machine.target()).cpu;
    let is_named = cx.driver.typed_options.contains("--target=");
    if own != Cpu::X86_64 && is_named && cx.machine.vendor().banner.is_none() {
        cx.not_modelled("LIBRARY_PATH with --target=, where clang's own processor is unknown,");
    }
    toolchain.triple.cpu != own
}

/// The step's inputs as a linker takes them, with `LIBRARY_PATH`.
pub(crate) fn linker_inputs(line: &mut Line, step: &Step) {
    let (cx, toolchain) = (line.cx, step.toolchain);
    let reason = "A linker input that an -Xarch_ option meant for this link alone.";
    line.forward_values("ld/arch-input", reason, "-Zlinker-input");
    line.rule(
        "ld/environment-path",
        "Each folder in LIBRARY_PATH is searched for libraries.",
        |args| {
            let list = cx
                .var("LIBRARY_PATH")
                .filter(|list| !list.is_empty() && !is_cross_compiling(cx, toolchain));
            for folder in list.iter().flat_map(|list| list.parts(b':')) {
                args.push(format!("-L{}", if folder.is_empty() { "." } else { folder }));
            }
        },
    );
    for input in step.inputs {
        let is_device_image =
            input.action.is_some_and(|id| step.graph[id].is_device(OffloadKind::OpenMp));
        if is_device_image && step.action.is_host(OffloadKind::OpenMp) {
            continue;
        }
        let reason = "Files, libraries and linker options keep the command's order, which decides how symbols resolve.";
        line.rule("ld/input", reason, |args| {
            let Some(opt) = &input.option else {
                return args.words.extend(input.is_file().then(|| input.name(cx).to_owned()));
            };
            cx.cite(&opt.causes);
            match opt.key() {
                "-Z-reserved-lib-stdc++" => runtimes::cxx_library(cx, toolchain, args),
                "-Z-reserved-lib-cckext" => args.push("-lcc_kext"),
                "-b" if cx.has(Change::LinkerRejectsAixOption) => {
                    cx.unsupported_for_target("-b", &toolchain.triple);
                    args.render(opt);
                }
                "-z" => args.render(opt),
                _ => args.words = opt.render_as_input(),
            }
        });
    }
    runtimes::vector_library(line, toolchain);
}

pub(super) fn archive(cx: Cx, step: &Step) {
    cx.claim(["g_Group", "-emit-llvm", "-w", "-stdlib="]);
    let mut line = Line::new(cx);
    let reason =
        "Creates the archive with a symbol index, and without timestamps so that builds repeat.";
    line.add("ar/mode", reason, &["rcsD"]);
    line.rule("ar/output", "Names the static library to write.", |args| {
        args.push(step.output.name(cx))
    });
    for input in step.inputs.iter().filter(|input| input.is_file()) {
        line.rule("ar/input", "Each object becomes a member of the archive.", |args| {
            args.push(input.name(cx))
        });
    }
    step.run(step.job("ar", step.toolchain.program(cx, "llvm-ar"), line));
}
