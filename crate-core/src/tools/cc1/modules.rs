//! Clang's header modules, C++20 modules and precompiled headers.

use super::language::is_cxx20;
use super::{Rule, Unit, dialect};
use crate::file_type::FileType;
use crate::prelude::*;
use crate::session::Args;
use crate::{Change, path};

fn allows_cxx_modules(u: &Unit) -> bool {
    u.enabled("-fcxx-modules", "-fno-cxx-modules", true)
}

fn has_header_modules(u: &Unit) -> bool {
    u.enabled("-fmodules", "-fno-modules", false) && (allows_cxx_modules(u) || !u.is_cxx())
}

fn has_modules(u: &Unit) -> bool {
    has_header_modules(u)
        || u.given("-fmodules-ts")
        || is_cxx20(u) && (u.is_cxx() || !u.has(Change::LaterStandardsHaveModules))
}

fn builds_on_demand(u: &Unit) -> bool {
    u.enabled("-fimplicit-modules", "-fno-implicit-modules", has_header_modules(u))
}

pub(super) const RULES: &[Rule] = rules! {
    "header-modules" When("-fmodules", has_header_modules)
        "Headers with a module map are imported instead of pasted in.";
    "modules-ts" Last("-fmodules-ts") "C++ modules are accepted before C++20.";
    "no-cxx-modules" When("-fno-cxx-modules", |u| {
        u.has(Change::ReducedModulesByDefault) && !allows_cxx_modules(u) && has_modules(u)
    }) "import and module are ordinary names, although the standard has modules.";
    "find-module-maps" When("-fimplicit-module-maps", |u| {
        u.enabled("-fimplicit-module-maps", "-fno-implicit-module-maps", has_header_modules(u))
    }) "Module maps are looked for beside the headers.";
    "declared-use" On("-fmodules-decluse", "-fno-modules-decluse")
        "A module may use only the modules that it declares.";
    "strict-declared-use" On("-fmodules-strict-decluse", "-fno-strict-modules-decluse")
        "Every header that a module uses must belong to a module that it declares.";
    "module-map-search"
        Off("-fmodulemap-allow-subdirectory-search", "-fno-modulemap-allow-subdirectory-search")
        "Module maps are not looked for in subfolders.";
    "explicit-modules" When("-fno-implicit-modules", |u| !builds_on_demand(u) && has_modules(u))
        "The build system compiles modules; the compiler never builds a missing one.";
    If(|u| builds_on_demand(u) && has_modules(u), rules! {
        "module-cache" Write(|u, args| {
            args.words.extend(cache(u).map(|folder| format!("-fmodules-cache-path={folder}")))
        }) "Modules that are built on demand are kept here.";
        "module-lock" Last("-fimplicit-modules-lock-timeout=")
            "How long to wait for another compile that builds the same module.";
    });
    If(has_modules, rules! {
        Without(Change::ModuleOptionsNeedModules, PREBUILT);
        "prebuilt-implicit-modules"
            On("-fprebuilt-implicit-modules", "-fno-prebuilt-implicit-modules")
            "The folders of prebuilt modules are also searched as caches.";
        "module-content-check" OnAs(
            "-fmodules-validate-input-files-content",
            "-fno_modules-validate-input-files-content",
            "-fvalidate-ast-input-files-content"
        ) "A module stays valid if its headers were touched but not changed.";
    });
    "module-name" Last("-fmodule-name=") "The module that this file belongs to.";
    "module-map" All(&["-fmodule-map-file="]) "A module map to read before any header.";
    "builtin-module-map" Write(|u, args| {
        if u.given("-fbuiltin-module-map") {
            let map = path::join(&[u.driver.resource_dir.get(u.cx), "include/module.modulemap"]);
            args.words.extend(u.exists(&map).then(|| format!("-fmodule-map-file={map}")));
        }
    }) "The module map of clang's own headers.";
    Claim(&["-fmodule-file="]);
    If(
        |u| {
            has_modules(u)
                || u.input.file_type == FileType::ModuleFile
                    && u.has(Change::ModuleOptionsNeedModules)
        },
        rules! {
            "module-file" All(&["-fmodule-file="]) "A compiled module that the source may import.";
            With(Change::ModuleOptionsNeedModules, PREBUILT);
        }
    );
    If(has_header_modules, rules! {
        "user-module-folder" Last("-fmodules-user-build-path")
            "Where the user's own modules are built.";
    });
    "module-ignored-macro" All(&["-fmodules-ignore-macro="])
        "This macro does not cause modules to be rebuilt.";
    "module-prune-interval" Last("-fmodules-prune-interval=")
        "The seconds between two sweeps of the module cache.";
    "module-prune-age" Last("-fmodules-prune-after=")
        "The seconds after which an unused module is deleted.";
    If(|u| has_header_modules(u) || !u.has(Change::ModuleOptionsNeedModules), VALIDATION);
    Claim(&[
        "-fbuild-session-timestamp=",
        "-fbuild-session-file=",
        "-fmodules-validate-once-per-build-session",
        "-fmodules-validate-system-headers",
        "-fno-modules-validate-system-headers",
        "-fmodules-disable-diagnostic-validation",
    ]);
    With(Change::GlobalFragmentIsTrusted, rules! {
        "trust-global-fragment" Always("-fskip-odr-check-in-gmf")
            "Headers that several modules include are not compared, to avoid false errors.";
    });
    Table(INTERFACE);
    "embed-module-sources" Given("-fmodules-embed-all-files", "-fmodules-embed-all-files")
        "The compiled module holds its sources, so it can move alone.";
    With(Change::DelayedParsingDeprecated, rules! {
        Table(dialect::DELAYED_PARSING);
        Check(|u| {
            if u.enabled("-fdelayed-template-parsing", "-fno-delayed-template-parsing", false)
                && is_cxx20(u)
            {
                let message = "-fdelayed-template-parsing is deprecated after C++20";
                u.warn("delayed-template-parsing-in-cxx20", message);
            }
        });
    });
    "header-content-check" OnAs(
        "-fpch-validate-input-files-content",
        "-fno_pch-validate-input-files-content",
        "-fvalidate-ast-input-files-content"
    ) "A precompiled header stays valid if its sources were touched but not changed.";
    "header-templates" On("-fpch-instantiate-templates", "-fno-pch-instantiate-templates")
        "Templates are instantiated once, in the precompiled header.";
    "header-code" OnAs("-fpch-codegen", "-fno-pch-codegen", "-fmodules-codegen")
        "The precompiled header's inline functions get one object of their own.";
    "header-debug-info" OnAs("-fpch-debuginfo", "-fno-pch-debuginfo", "-fmodules-debuginfo")
        "The precompiled header's types are described once, in an object of their own.";
    With(Change::PassManagerChoice, rules! {
        "pass-manager" Either("-flegacy-pass-manager", "-fno-legacy-pass-manager")
            "Which of LLVM's two pass managers runs.";
    });
};

const PREBUILT: &[Rule] = rules! {
    "prebuilt-modules" All(&["-fprebuilt-module-path="])
        "A folder in which compiled modules are found by name.";
};

fn cache(u: &Unit) -> Option<String> {
    if let Some(folder) = u.value("-fmodules-cache-path=").filter(|folder| !folder.is_empty()) {
        return Some(folder.to_owned());
    }
    if let Some(folder) =
        u.var("CLANG_MODULE_CACHE_PATH").filter(|_| u.has(Change::ModuleOptionsNeedModules))
    {
        return (!folder.is_empty()).then(|| folder.to_owned());
    }
    let base = u
        .var("XDG_CACHE_HOME")
        .map(str::to_owned)
        .or_else(|| Some(path::join(&[u.var("HOME")?, ".cache"])));
    if base.is_none() && u.exists("/etc/passwd") {
        u.not_modelled("the module cache of a user without HOME");
    }
    Some(path::join(&[&base?, "clang/ModuleCache"]))
}

const VALIDATION: &[Rule] = rules! {
    "build-session" Last("-fbuild-session-timestamp=") "When the current build began.";
    "build-session-file" Write(|u, args| {
        let Some(opt) = u.last("-fbuild-session-file=") else { return };
        if u.given("-fbuild-session-timestamp=") {
            u.not_allowed_with(&opt.text(), "-fbuild-session-timestamp");
        }
        match u.input_exists(opt.value()) {
            true => u.not_modelled(format!("the time at which {} last changed", opt.value())),
            false => u.no_such_file(opt.value()),
        }
        args.push("-fbuild-session-timestamp=0");
    }) "The current build began when that file last changed.";
    "validate-once" Write(|u, args| {
        let Some(opt) = u.last("-fmodules-validate-once-per-build-session") else { return };
        if !u.given(["-fbuild-session-timestamp=", "-fbuild-session-file="]) {
            let needed = "'-fbuild-session-timestamp=<seconds since Epoch>' or \
                '-fbuild-session-file=<file>'";
            u.error(format!("option '{}' requires {needed}", opt.spelling()));
        }
        args.render(opt);
    }) "A module's headers are checked for changes only once in each build.";
    "validate-system-headers" When("-fmodules-validate-system-headers", |u| {
        let default = builds_on_demand(u) && has_modules(u);
        u.enabled(
            "-fmodules-validate-system-headers",
            "-fno-modules-validate-system-headers",
            default,
        )
    }) "A cached module is rebuilt when a system header changes, too.";
    "ignore-module-warnings" Last("-fmodules-disable-diagnostic-validation")
        "A module built with other warning options is still accepted.";
};

const INTERFACE: &[Rule] = rules! {
    Claim(&["-fmodules-reduced-bmi", "-fno-modules-reduced-bmi"]);
    If(|u| u.input.file_type.is_module(), rules! {
        "reduced-interface" Write(|u, args| match u.has(Change::ReducedModulesByDefault) {
            true if u.given("-fno-modules-reduced-bmi") => {}
            true => args.push("-fmodules-reduced-bmi"),
            false => drop(u.last("-fmodules-reduced-bmi").inspect(|opt| args.render(opt))),
        })
            "The compiled interface omits what importers cannot use, so they rebuild less.";
        "interface-file" Write(interface_file)
            "The compiled interface is written here, beside the job's own output.";
    });
    Check(warn_of_overwriting);
    If(
        |u| {
            let language = u.input.file_type;
            language.is_module()
                || language == FileType::ModuleFile
                || !u.has(Change::ModuleOutputOnlyForModules)
        },
        rules! {
            Claim(&["-fmodule-output", "-fmodule-output="]);
        }
    );
};

fn interface_path(u: &Unit) -> String {
    if let Some(named) = u.value("-fmodule-output=") {
        return named.to_owned();
    }
    let beside = match u.value("-o").filter(|_| u.given("-c")) {
        Some(output) => output.to_owned(),
        None if u.has(Change::ReducedModulesByDefault) => u.absolute(path::file_name(u.source())),
        None => u.source().to_owned(),
    };
    path::with_extension(&beside, "pcm")
}

fn interface_file(u: &Unit, args: &mut Args) {
    let is_wanted = if u.has(Change::ReducedModulesByDefault) {
        u.given(["-fmodule-output", "-fmodule-output="])
            || !u.given(["--precompile", "--precompile-reduced-bmi"])
    } else {
        u.given("-fmodules-reduced-bmi")
    };
    if is_wanted {
        args.push(["-fmodule-output=", &interface_path(u)].concat());
    }
}

fn warn_of_overwriting(u: &Unit) {
    let is_implicit = || u.input.file_type.is_module() && !u.options.contains("-fmodule-output=");
    if u.given("-fmodules-reduced-bmi")
        && u.has(Change::OverwrittenInterfaceWarning)
        && (u.has(Change::ReducedModulesByDefault) || is_implicit())
        && u.given("--precompile")
        && u.value("-o").is_none_or(|output| output == interface_path(u))
    {
        let message = "the implicit output of reduced BMI may be overrided by the output file \
            specified by '--precompile'. please consider use '-fmodule-output=' to specify the \
            output file for reduced BMI explicitly";
        u.warn("reduced-bmi-output-overrided", message);
    }
}
