//! The clang command that ROCm 6's hipcc runs.

use super::compiler::{Rewrite, rocm_clang};
use super::{Command, NoteKind, Origin, Span, join};
use crate::Machine;
use crate::prelude::*;
use crate::text::excerpt;

/// What hipcc learns from its arguments.
#[derive(Default)]
struct Request {
    /// The arguments that go on to clang.
    passed: Rewrite,
    /// The arch flags, which hipcc moves to the front.
    arches: Vec<(String, Span)>,
    has_source: bool,
    /// Whether a source is C++ or HIP.
    has_cxx: bool,
    has_hip: bool,
}

pub(super) fn expand(command: &mut Command, machine: &Machine) {
    let has = |flags: &[&str]| command.words.iter().any(|word| flags.contains(&word.as_str()));
    let links = !has(&["-c", "-E", "-M", "--genco"]);
    let rdc =
        command.words.iter().rfind(|word| matches!(word.as_str(), "-fgpu-rdc" | "-fno-gpu-rdc"));
    let default_level =
        if command.words.iter().any(|word| word.starts_with("-O")) { "" } else { "-O3" };
    let mut request = read(command, machine);
    if request.arches.is_empty() {
        request.arches =
            default_arches(command, machine).into_iter().map(|arch| (arch, 0..0)).listed();
    }
    // `rocm_agent_enumerator` lists the CPU under this name, and scripts pass its list on.
    request.arches.retain(|(arch, _)| arch != "gfx000");
    let add_arches = |out: &mut Rewrite| {
        request
            .arches
            .iter()
            .for_each(|(arch, span)| out.push(format!("--offload-arch={arch}"), span));
    };

    let mut out = Rewrite::default();
    out.push(rocm_clang(command, "clang++", machine), &command.spans[0]);
    if request.has_hip {
        add_arches(&mut out);
    }
    if request.has_source {
        out.add(if request.has_cxx && has(&["-M"]) { "--cuda-host-only" } else { "" });
        out.add(default_level);
    }
    if links {
        out.add("--driver-mode=g++");
        out.add(default_level);
        out.add("--hip-link");
        if rdc.is_some_and(|flag| flag == "-fgpu-rdc") {
            add_arches(&mut out);
        }
    }
    out.append(request.passed);
    for (applies, name) in
        [(request.has_source, "HIPCC_COMPILE_FLAGS_APPEND"), (links, "HIPCC_LINK_FLAGS_APPEND")]
    {
        out.add(command.var(name, machine).filter(|_| applies).unwrap_or_default());
    }
    out.replace(command);
    command.origin = Origin::Hipcc;
    let message =
        format!("hipcc is expanded as ROCm 6's does it: {}", excerpt(&join(&command.words)));
    command.note(
        NoteKind::Approximate,
        message + "; a log made with HIPCC_VERBOSE=1 holds the exact command",
    );
}

fn read(command: &Command, machine: &Machine) -> Request {
    let mut request = Request::default();
    let cxx_is_hip = command.var("HIP_COMPILE_CXX_AS_HIP", machine) != Some("0");
    let (mut explicit_language, mut openmp_targets) = (None, false);
    for (index, (word, span)) in command.words.iter().zip(&command.spans).enumerate().skip(1) {
        let previous = command.words[index - 1].as_str();
        if let Some(arches) =
            word.strip_prefix("--offload-arch=").or(word.strip_prefix("--amdgpu-target="))
        {
            request.arches.extend(arches.parts(b',').map(|arch| (arch.into(), span.clone())));
            continue;
        } else if word.starts_with("--hipcc")
            || matches!(word.as_str(), "-use-staticlib" | "-use-sharedlib")
        {
            continue;
        }
        openmp_targets |= word.starts_with("-fopenmp-targets=");
        if previous == "-x" || word.starts_with("-x") {
            explicit_language = Some(word.trim_start_matches("-x"));
        } else if !word.starts_with('-') && previous != "-o" {
            let implied = language(word, cxx_is_hip, openmp_targets);
            if let (None, Some(language @ ("c" | "hip"))) = (explicit_language, implied) {
                request.passed.add(&format!("-x {language}"));
            }
            request.has_source |= explicit_language.or(implied).is_some();
            request.has_cxx |= matches!(explicit_language.or(implied), Some("c++" | "hip"));
            request.has_hip |= explicit_language.or(implied) == Some("hip");
        }
        match word.strip_prefix("--amdhsa-code-object-version=") {
            Some(version) => request.passed.push(format!("-mcode-object-version={version}"), span),
            None if word == "--genco" => request.passed.push("--cuda-device-only", span),
            None => request.passed.push(word, span),
        }
    }
    request
}

/// hipcc compiles C++ and CUDA sources as HIP.
fn language(file: &str, cxx_is_hip: bool, openmp_targets: bool) -> Option<&'static str> {
    match file.rsplit_once('.')?.1 {
        "c" => Some("c"),
        "cpp" | "cxx" | "cc" | "C" if !cxx_is_hip || openmp_targets => Some("c++"),
        "cu" | "cuh" if !cxx_is_hip => None,
        "cpp" | "cxx" | "cc" | "C" | "cu" | "cuh" | "hip" => Some("hip"),
        _ => None,
    }
}

/// With no arch flag, hipcc builds for a variable's arches or else for the installed GPUs.
fn default_arches(command: &Command, machine: &Machine) -> Vec<String> {
    match command.var("HCC_AMDGPU_TARGET", machine).filter(|arches| !arches.is_empty()) {
        Some(arches) => arches.parts(b',').map(String::from).listed(),
        None => machine.list_gpus("gfx").unwrap_or_default(),
    }
}
