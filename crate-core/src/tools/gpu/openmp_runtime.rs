//! Finding OpenMP's device runtime, a bitcode library.

use super::{library_path, own_library_dir};
use crate::jobs::Step;
use crate::plan::Search;
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::toolchain::gpu::{require, try_candidate};
use crate::triple::Cpu;
use crate::{Change, path};

pub(super) fn link(line: &mut Line, step: &Step) {
    let cx = line.cx;
    line.rule(
        "openmp/device-runtime",
        "OpenMP's runtime for the GPU is bitcode, linked in here so that it is optimised with the code.",
        |args| {
            if let Some(file) = find(cx, step) {
                args.add(&["-mlink-builtin-bitcode", &file]);
            }
        },
    );
}

fn file_name(cx: Cx, mut vendor: &str) -> String {
    if cx.has(Change::OneOpenMpRuntimeForAllArches) {
        return format!("libomptarget-{vendor}.bc");
    }
    let mut generation = "";
    if cx.has(Change::TwoOpenMpDeviceRuntimes) {
        if cx.enabled("-fopenmp-target-new-runtime", "-fno-openmp-target-new-runtime", true) {
            generation = "new-";
        } else if vendor == "amdgpu" {
            vendor = "amdgcn";
        }
    }
    format!("libomptarget-{generation}{vendor}-{}.bc", cx.value("-march=").unwrap_or_default())
}

fn folders(cx: Cx, step: &Step) -> Vec<(String, &'static str)> {
    let listed = library_path(cx).into_iter().map(|folder| (folder, "listed in LIBRARY_PATH"));
    if !cx.has(Change::OpenMpRuntimeInHostPaths) {
        return [(own_library_dir(cx), "clang's own library folder")]
            .into_iter()
            .chain(listed)
            .listed();
    }
    let host = step.toolchains.host.paths.files.iter();
    let mut folders: Vec<_> = listed
        .chain(host.map(|folder| (folder.value.clone(), "a library folder of the host")))
        .listed();
    if cx.release.has(Change::OpenMpRuntimeInTargetFolder) {
        let own = path::join(&[&cx.driver.dir, "../lib", step.toolchain.triple.as_str()]);
        folders.push((own, "clang's library folder for the GPU"));
    }
    folders
}

/// The runtime's path, or none after an error.
fn find(cx: Cx, step: &Step) -> Option<String> {
    let [in_name, vendor, option] = match step.toolchain.triple.cpu {
        Cpu::Amdgcn => ["amdgpu", "amdgcn", "--libomptarget-amdgpu-bc-path="],
        Cpu::Spirv64 => ["spirv64", "spirv64", "--libomptarget-spirv-bc-path="],
        _ => ["nvptx", "nvptx", "--libomptarget-nvptx-bc-path="],
    };
    let name = file_name(cx, in_name);
    let named = cx.value(option).map(|path| match cx.is_directory(path) {
        true => path::join(&[path, &name]),
        false => path.to_owned(),
    });
    let files = match &named {
        Some(file) => vec![(file.clone(), "named on the command line")],
        None => (folders(cx, step).into_iter())
            .map(|(folder, origin)| (path::join(&[&folder, &name]), origin))
            .listed(),
    };
    let mut search = Search { subject: "OpenMP device runtime", ..Search::default() };
    let is_found = files.iter().any(|(file, origin)| {
        try_candidate(cx, &mut search, (file, origin), &mut || require(cx, file))
    });
    match named {
        _ if is_found => {}
        Some(file) => cx.error(format!("bitcode library '{file}' does not exist")),
        None => cx.error(format!(
            "no library '{name}' found in the default clang lib directory or in LIBRARY_PATH; \
             use '--libomptarget-{vendor}-bc-path' to specify {vendor} bitcode library"
        )),
    }
    let chosen = search.chosen.clone();
    cx.report(search);
    chosen
}
