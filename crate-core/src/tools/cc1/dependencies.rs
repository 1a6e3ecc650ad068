//! The list of headers that `-M` and its relatives write for make.

use super::{Rule, Unit, reports};
use crate::actions::ActionKind;
use crate::file_type::FileType;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::Args;
use crate::{Change, path};

pub(super) const RULES: &[Rule] = rules! {
    "dependencies-quiet" When("-w", |u| only_list(u).is_some())
        "A run that only lists dependencies has no use for warnings.";
    If(|u| request(u).is_some(), rules! {
        If(|u| !u.is_hip_device() || !u.has(Change::HipHostAloneListsDependencies), rules! {
            "dependency-file" Write(|u, args| args.add(&["-dependency-file", &file(u)]))
                "The files that the source includes are listed here, for make or ninja.";
        });
        If(|u| u.is_hip() && u.has(Change::HipHostAloneListsDependencies), rules! {
            Claim(&["--offload-compress", "--no-offload-compress", "--offload-jobs="]);
        });
        "dependency-target" Each(&["-MT", "-MQ"], |_, opt, args| match opt.is("-MT") {
            true => args.render(opt),
            false => args.add(&["-MT", &quoted(opt.value())]),
        }) "The target of the make rule.";
        "default-dependency-target" Write(default_target) "The make rule is for the object file.";
        "system-dependencies" When("-sys-header-deps", |u| {
            request(u).is_some_and(|opt| opt.is(["-M", "-MD"]))
        }) "System headers are listed too; -MM and -MMD leave them out.";
        "module-dependencies" Write(module_files) "Compiled modules are listed too.";
    });
    "missing-headers" Write(|u, args| {
        let Some(opt) = u.last("-MG") else { return };
        if only_list(u).is_none() {
            u.error("option '-MG' requires '-M' or '-MM'");
        }
        args.render(opt);
    }) "A missing header is listed as one that the build will make.";
    "phony-targets" Last("-MP") "Each header gets an empty rule, so make survives its removal.";
    "nmake-quoting" Last("-MV") "File names are quoted for NMake.";
};

fn only_list<'a>(u: &Unit<'a>) -> Option<&'a Opt> {
    u.last("-MM").or_else(|| u.last("-M"))
}

fn list_beside<'a>(u: &Unit<'a>) -> Option<&'a Opt> {
    u.last("-MMD").or_else(|| u.last("-MD"))
}

fn request<'a>(u: &Unit<'a>) -> Option<&'a Opt> {
    only_list(u).or(list_beside(u))
}

fn file(u: &Unit) -> String {
    if !u.options.contains("-MF") {
        u.step.graph.cite_naming(u.cx, u.action, u.step.at_top_level);
    }
    match u.value("-MF") {
        Some(file) => file.to_owned(),
        None if u.action.file_type == FileType::Dependencies => u.step.output.name(u.cx).to_owned(),
        None if list_beside(u).is_none() => "-".to_owned(),
        None => reports::beside_output(u, "d"),
    }
}

fn default_target(u: &Unit, args: &mut Args) {
    if u.options.contains(["-MT", "-MQ"]) {
        return;
    }
    let target = match u.value("-o").filter(|_| u.action.file_type != FileType::Dependencies) {
        Some(output) => output.to_owned(),
        None => path::with_extension(path::file_name(u.source()), "o"),
    };
    args.add(&["-MT", &quoted(&target)]);
}

/// A target as make reads it.
fn quoted(target: &str) -> String {
    let (mut text, mut backslashes) = (String::new(), 0);
    for letter in target.chars() {
        match letter {
            ' ' | '\t' => text += &"\\".repeat(backslashes + 1),
            '$' => text.push('$'),
            '#' => text.push('\\'),
            _ => {}
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
        text.push(letter);
    }
    text
}

fn module_files(u: &Unit, args: &mut Args) {
    let (on, off, precompiles) =
        ("-fmodule-file-deps", "-fno-module-file-deps", u.does(ActionKind::Precompile));
    if !u.has(Change::ModuleDependenciesHaveScope) {
        if precompiles && !u.given(off) || u.given(on) {
            args.push("-module-file-deps");
        }
        return;
    }
    let scope = match u.last([on, off, "-fmodule-file-deps="]) {
        Some(opt) if !opt.is(on) => opt.value(),
        None if !precompiles => "",
        _ => "all",
    };
    if !matches!(scope, "" | "none") {
        args.push(["-module-file-deps=", scope].concat());
    }
}
