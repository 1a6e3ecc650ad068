//! Where a command stops, and the action that each phase adds.

use super::{ActionId, ActionKind, Builder, Input};
use crate::Change;
use crate::file_type::{FileType, Phase};
use crate::options::Options;
use crate::plan::OffloadKind::{self, Hip, OpenMp};
use crate::prelude::*;
use crate::session::{Cx, Lto, Mode};
use crate::toolchain::Toolchain;

const ALL: [(Phase, &str); 6] = [
    (Phase::Preprocess, "preprocessor"),
    (Phase::Precompile, "precompiler"),
    (Phase::Compile, "compiler"),
    (Phase::Backend, "backend"),
    (Phase::Assemble, "assembler"),
    (Phase::Link, "linker"),
];

/// The options that stop a command. The first row that matches wins, wherever it was typed.
const STOPS: [(&[&str], Phase); 10] = [
    (&["-E"], Phase::Preprocess),
    (&["-M", "-MM"], Phase::Preprocess),
    (&["--precompile", "--precompile-reduced-bmi"], Phase::Precompile),
    (&["-fsyntax-only"], Phase::Compile),
    (&["-module-file-info"], Phase::Compile),
    (&["-verify-pch"], Phase::Compile),
    (&["--analyze"], Phase::Compile),
    (&["-emit-ast"], Phase::Compile),
    (&["-S"], Phase::Backend),
    (&["-c"], Phase::Assemble),
];

pub(super) fn last(cx: Cx) -> Phase {
    if cx.driver.mode.value == Mode::Preprocessor {
        return Phase::Preprocess;
    }
    STOPS.into_iter().find(|stop| cx.given(stop.0)).map_or(Phase::Link, |stop| stop.1)
}

pub(crate) fn links(cx: Cx) -> bool {
    last(cx) == Phase::Link
}

pub(super) fn of(file_type: FileType, last: Phase) -> Vec<Phase> {
    ALL.into_iter()
        .map(|row| row.0)
        .filter(|&phase| phase <= last && file_type.goes_through(phase))
        .listed()
}

/// What a link adds to the options, and what it forbids.
pub(super) fn prepare_link(cx: Cx, options: &mut Options) {
    let snapshot = options.clone();
    let cx = cx.with(&snapshot);
    if let Some(parallel) = cx.peek("--hipstdpar") {
        for implied in ["--hip-link", "-frtlib-add-rpath"] {
            options.push(cx.make(implied, &[], &parallel.causes));
        }
    }
    let may_emit_ir = || cx.has(Change::HipLinkEmitsIr) && cx.with(options).given("--hip-link");
    cx.uncited(|| {
        if cx.given("-emit-llvm") && !may_emit_ir() {
            cx.error("-emit-llvm cannot be used when linking");
            if cx.driver.target.value.is_spirv() {
                cx.not_modelled("linking IR for SPIR-V");
            }
        }
    });
    if cx.has(Change::LinkSetsDumpDir) && !cx.given("-dumpdir") {
        let prefix = cx.fact(|| {
            cx.has(Change::LinkSetsDumpDir);
            format!("{}-", cx.value("-o").unwrap_or("a"))
        });
        let dump_dir = cx.make("-dumpdir", &[&prefix.value], &prefix.causes);
        dump_dir.claim();
        options.push(dump_dir);
    }
}

/// Warns of inputs whose first phase the command never reaches.
pub(super) fn check_inputs(cx: Cx, inputs: &[Input], last: Phase) {
    for Input { opt, file_type } in inputs {
        let Some((first, name)) = ALL.into_iter().find(|row| file_type.value.goes_through(row.0))
        else {
            continue;
        };
        if first <= last || opt.is_claimed() {
            continue;
        }
        opt.claim();
        if cx.given("-Qunused-arguments") {
            continue;
        }
        let text = opt.text();
        let message = match first {
            _ if cx.driver.mode.value == Mode::Preprocessor => {
                format!("{text}: '{name}' input unused in cpp mode")
            }
            Phase::Compile if last == Phase::Preprocess => {
                format!("{text}: previously preprocessed input")
            }
            _ => format!("{text}: '{name}' input unused"),
        };
        cx.about(&opt.causes, || cx.warn("unused-command-line-argument", message));
    }
    // Build systems pass compile flags to the link as well, so those are excused there.
    let has_one_phase = |input: &Input| of(input.file_type.value, Phase::Link).len() == 1;
    let only_links = match cx.has(Change::CompileFlagsExcusedOnlyInPureLinks) {
        true => {
            !inputs.is_empty()
                && inputs.iter().all(|input| input.file_type.value == FileType::Object)
        }
        false => inputs.last().is_some_and(has_one_phase),
    };
    if last == Phase::Link && only_links {
        cx.claim("CompileOnly_Group");
    }
}

impl Builder<'_> {
    /// The action for one phase of `input`, or `input` itself if the phase has nothing to do.
    pub(super) fn phase(&mut self, phase: Phase, input: ActionId, side: Side) -> ActionId {
        let cx = self.cx;
        let from = self.graph[input].file_type;
        // Clang asks for the LTO mode in every phase, which claims its options.
        cx.uncited(|| side.lto.map(|toolchain| toolchain.lto(cx, side.device)));
        cx.uncited(|| {
            let made = match phase {
                Phase::Preprocess => Some(preprocess(cx, from)),
                Phase::Precompile => precompile(cx, from),
                Phase::Compile => Some(compile(cx)),
                Phase::Backend => {
                    self.backend(input, side).map(|(to, why)| (ActionKind::Backend, to, why))
                }
                Phase::Assemble if from == FileType::Asm => Some((
                    ActionKind::Assemble,
                    FileType::Object,
                    "Turns assembly, which for NVIDIA is PTX, into machine code.",
                )),
                Phase::Assemble | Phase::Link => None,
            };
            made.map_or(input, |(kind, to, reason)| self.add(kind, vec![input], to, reason))
        })
    }

    fn backend(&self, input: ActionId, side: Side) -> Option<(FileType, &'static str)> {
        let cx = self.cx;
        let device_only = || *cx.driver.device_only.get(cx);
        let asks_new_driver =
            || cx.enabled("--offload-new-driver", "--no-offload-new-driver", false);
        if side.device == Some(Hip)
            && cx.has(Change::HipLeavesBackendToLink)
            && asks_new_driver()
            && !device_only()
        {
            return None;
        }
        if side.lto.is_some_and(|toolchain| toolchain.lto(cx, side.device) != Lto::Off)
            && (side.device != Some(Hip) && side.device != Some(OffloadKind::Cuda)
                || cx.has(Change::OffloadLtoInBackend))
        {
            let reason = "With link-time optimisation the backend only optimises; code is generated at the link.";
            return Some((lto_output(cx, side.device.is_some()), reason));
        }
        let toolchain = self.graph[input].toolchain.as_deref().filter(|_| side.device.is_some());
        let is_spirv = side.device == Some(Hip)
            && toolchain.is_some_and(|toolchain| toolchain.triple.is_spirv());
        let amd_rules = !cx.uncited(|| cx.has(Change::LtoModePerToolchain));
        let spirv_backend =
            amd_rules && cx.enabled("-use-spirv-backend", "-no-use-spirv-backend", false);
        let emits_spirv = spirv_backend && is_spirv && device_only() && !cx.is_relocatable();
        let is_amd = side.device == Some(Hip)
            || toolchain.is_some_and(|toolchain| toolchain.triple.is_amdgcn());
        let links_as_ir = || {
            cx.is_relocatable()
                || cx.has(Change::HipNewDriverLinksIr)
                    && asks_new_driver()
                    && (!device_only() || is_spirv && cx.has(Change::HipLeavesBackendToLink))
                || side.device == Some(OpenMp)
        };
        let reason = if cx.given("-emit-llvm") {
            "Optimises the IR and, as -emit-llvm asks, stops short of machine code."
        } else if amd_rules
            && side.device.is_none()
            && self.toolchains.host.triple.is_spirv()
            && cx.has(Change::AmdSpirvTargetStaysIr)
            && !cx.given("-S")
        {
            "SPIR-V is translated from IR at the link, so the backend only optimises."
        } else if amd_rules && is_amd && !emits_spirv && links_as_ir() {
            "AMD device code that is linked later stays IR, since that link works on bitcode."
        } else if emits_spirv && !cx.given("-S") {
            return Some((
                FileType::Image,
                "LLVM's own SPIR-V backend writes the finished module.",
            ));
        } else {
            return Some((
                FileType::Asm,
                "Optimises the IR and generates assembly for the target.",
            ));
        };
        let may_be_text = || {
            side.device.is_none()
                || !amd_rules
                || !cx.has(Change::NewDriverExists)
                || device_only()
                || side.device == Some(Hip) && !asks_new_driver()
        };
        Some((
            if cx.given("-S") && may_be_text() { FileType::IrText } else { FileType::Bitcode },
            reason,
        ))
    }
}

/// Whom a phase works for.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub device: Option<OffloadKind>,
    /// The toolchain whose LTO mode applies, if any does.
    pub lto: Option<&'a Toolchain>,
}

type Made = (ActionKind, FileType, &'static str);

fn preprocess(cx: Cx, from: FileType) -> Made {
    if cx.given(["-M", "-MM"]) && !cx.given(["-MD", "-MMD"]) {
        return (
            ActionKind::Preprocess,
            FileType::Dependencies,
            "Lists the headers that the source includes, in place of its text.",
        );
    }
    let stays_source = cx.enabled("-frewrite-includes", "-fno-rewrite-includes", false)
        || cx.enabled("-frewrite-imports", "-fno-rewrite-imports", false)
        || cx.enabled("-fdirectives-only", "-fno-directives-only", false);
    let to = match from {
        FileType::OpenCl if !cx.has(Change::PreprocessedOpenClType) => {
            Some(FileType::PreprocessedC)
        }
        _ => from.preprocessed(),
    };
    let to = to.filter(|_| !stays_source).unwrap_or(from);
    (
        ActionKind::Preprocess,
        to,
        "Expands includes and macros. Each target does so itself, since macros such as __CUDA_ARCH__ differ.",
    )
}

fn precompile(cx: Cx, from: FileType) -> Option<Made> {
    let is_reduced = match cx.has(Change::ReducedModulesByDefault) {
        true => !cx.given("-fno-modules-reduced-bmi") && from.is_module(),
        false => cx.given("-fmodules-reduced-bmi"),
    };
    if is_reduced && !cx.given(["--precompile", "--precompile-reduced-bmi"]) {
        return None;
    }
    if !from.is_module() && cx.given("-fmodule-name=") {
        cx.not_modelled("a header built as a module");
    }
    let to = if from.is_module() { FileType::ModuleFile } else { FileType::Pch };
    let to = if cx.given("-fsyntax-only") { FileType::Nothing } else { to };
    Some((
        ActionKind::Precompile,
        to,
        "Saves the parsed header or module interface for other compiles to load.",
    ))
}

fn compile(cx: Cx) -> Made {
    let others: [(&str, Made); 5] = [
        (
            "-fsyntax-only",
            (ActionKind::Compile, FileType::Nothing, "Checks the source and writes nothing."),
        ),
        (
            "--analyze",
            (
                ActionKind::Analyze,
                FileType::Plist,
                "Runs the static analyser in place of code generation.",
            ),
        ),
        (
            "-emit-ast",
            (ActionKind::Compile, FileType::Ast, "Parses the source and saves its syntax tree."),
        ),
        (
            "-module-file-info",
            (ActionKind::Compile, FileType::ModuleFile, "Describes a module file."),
        ),
        (
            "-verify-pch",
            (
                ActionKind::VerifyPch,
                FileType::Nothing,
                "Checks that a precompiled header is still current.",
            ),
        ),
    ];
    let usual =
        (ActionKind::Compile, FileType::Bitcode, "Parses the source and turns it into LLVM IR.");
    others.into_iter().find(|other| cx.given(other.0)).map_or(usual, |other| other.1)
}

fn lto_output(cx: Cx, is_device: bool) -> FileType {
    let is_text = || cx.given("-S");
    if !is_device
        && cx.has(Change::FatLtoObjects)
        && cx.given("-ffat-lto-objects")
        && !cx.given("-emit-llvm")
    {
        return FileType::Asm;
    }
    if is_device && cx.has(Change::LtoModePerToolchain) {
        if cx.given("-emit-llvm") {
            return if is_text() { FileType::IrText } else { FileType::Bitcode };
        }
        if is_text() && *cx.driver.device_only.get(cx) && !cx.is_relocatable() {
            return FileType::Asm;
        }
    }
    if is_text() { FileType::LtoIrText } else { FileType::LtoBitcode }
}
