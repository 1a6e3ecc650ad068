//! The banner, and the options that ask clang a question instead of building.

use super::config::Configs;
use crate::prelude::*;
use crate::session::Cx;
use crate::toolchain::Toolchain;
use crate::trace::Fact;

fn banner(cx: Cx, host: &Toolchain, configs: &Configs) -> String {
    let threads = match cx.value("-mthread-model").unwrap_or("posix") {
        "posix" => "Thread model: posix",
        _ => "",
    };
    let upstream = format!("clang version {}", cx.release.version());
    let mut text = format!(
        "{}\nTarget: {}\n{threads}\nInstalledDir: {}",
        cx.machine.vendor().banner_for(cx.release).unwrap_or(upstream),
        host.triple,
        cx.driver.installed_dir,
    );
    text.extend(configs.paths.iter().flat_map(|path| ["\nConfiguration file: ", path]));
    text
}

/// Prints what is asked for. True if that was all that the command does.
pub(super) fn answer(cx: Cx, host: &Toolchain, configs: &Configs) -> bool {
    let answer = answer_before_banner(cx, host, configs).or_else(|| {
        if shows_banner(cx) {
            cx.print(&banner(cx, host, configs));
        }
        if cx.given("-v") {
            let folders = [("System", &configs.system_dir), ("User", &configs.user_dir)];
            for (whose, folder) in folders.into_iter().filter(|row| !row.1.is_empty()) {
                cx.print(&format!("{whose} configuration file directory: {folder}"));
            }
            host.print_verbose(cx);
        }
        answer_after_banner(cx, host)
    });
    answer.inspect(|text| cx.print_to_stdout(text)).is_some()
}

/// With the banner, a command needs no inputs.
pub(super) fn shows_banner(cx: Cx) -> bool {
    cx.given("-v") || cx.given("-###")
}

fn answer_before_banner(cx: Cx, host: &Toolchain, configs: &Configs) -> Option<String> {
    if cx.given("-dumpmachine") {
        Some(host.triple.to_string())
    } else if cx.given("-dumpversion") {
        Some(cx.release.version().to_owned())
    } else {
        cx.given("--version").then(|| banner(cx, host, configs))
    }
}

fn answer_after_banner(cx: Cx, host: &Toolchain) -> Option<String> {
    if cx.given("-print-resource-dir") {
        Some(cx.driver.resource_dir.value.clone())
    } else if cx.given("-print-search-dirs") {
        Some(search_dirs(cx, host))
    } else if let Some(name) = cx.value("-print-file-name=") {
        Some(host.file(cx, name))
    } else if let Some(name) = cx.value("-print-prog-name=") {
        Some(if name.is_empty() { String::new() } else { host.program(cx, name) })
    } else {
        cx.given(["-print-target-triple", "-print-effective-triple"])
            .then(|| host.triple.to_string())
    }
}

fn search_dirs(cx: Cx, host: &Toolchain) -> String {
    let list = |first: &[Fact<String>], then: &[Fact<String>]| {
        Vec::from_iter(first.iter().chain(then).map(|dir| dir.value.as_str())).join(":")
    };
    let programs = list(&cx.driver.prefix_dirs, &host.paths.programs);
    let libraries = list(core::slice::from_ref(&cx.driver.resource_dir), &host.paths.files);
    format!("programs: ={programs}\nlibraries: ={libraries}")
}
