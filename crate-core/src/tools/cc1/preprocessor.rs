//! Where headers come from, macros, and the form of preprocessed output.

use super::{Rule, Unit, dependencies, objc, offload, optimizer};
use crate::actions::ActionKind;
use crate::options::Opt;
use crate::plan::OffloadKind::{Cuda, Hip, OpenMp};
use crate::prelude::*;
use crate::session::{Args, Line, Mode};
use crate::toolchain::Toolchain;
use crate::tools::host;
use crate::tools::shared::debug::prefix_map;
use crate::{Change, path};

pub(super) const RULES: &[Rule] = rules! {
    "no-standard-headers" Given("-nostdinc", "-nostdsysteminc -nobuiltininc")
        "Neither the system's headers nor clang's own are searched.";
    If(|u| !u.given("-nostdinc"), rules! {
        "no-system-headers" Given("-nostdlibinc", "-nostdsysteminc")
            "The system's headers are not searched.";
        "no-cxx-headers" Last("-nostdinc++") "The C++ library's headers are not searched.";
        "no-builtin-headers" Last("-nobuiltininc") "Clang's own headers are not searched.";
    });
    "resource-dir" Write(|u, args| args.add(&["-resource-dir", u.driver.resource_dir.get(u.cx)]))
        "The folder of clang's own headers and runtime libraries.";
    "working-folder" Last("-working-directory") "Relative paths start from here.";
    With(Change::ObjcMigrator, objc::MIGRATION);
    If(|u| u.input.file_type.is_source(), SOURCE);
    Claim(&["-D"]);
    Without(Change::OptLevelComesEarly, optimizer::LEVEL);
};

const SOURCE: &[Rule] = rules! {
    Check(check_stops_after_preprocessing);
    "keep-comments" Last("-C") "Preprocessed output keeps comments.";
    "keep-macro-comments" Last("-CC")
        "Preprocessed output keeps comments, even those inside macros.";
    Table(dependencies::RULES);
    Table(offload::HEADERS);
    Part(includes);
    Table(offload::ARCH_LIST);
    "macro-or-folder" All(&["-D", "-U", "I_Group", "-F", "-index-header-map", "--embed-dir="])
        "Macros and search folders go to host and device compiles alike, in the order typed.";
    "preprocessor-arguments" Values(&["-Wp,", "-Xpreprocessor"])
        "Words for the preprocessor pass through as they are.";
    Check(|u| {
        u.last("-I-").inspect(|_| u.error("'-I-' not supported, please use -iquote instead"));
    });
    "sysroot" Write(|u, args| {
        let sysroot = u.driver.sysroot.get(u.cx);
        if !sysroot.is_empty() && !u.given("-isysroot") {
            args.add(&["-isysroot", sysroot]);
        }
    }) "System headers are looked for under this root.";
    Part(folders_from_environment);
    If(|u| u.is_cxx(), rules! { Part(cxx_library); });
    With(Change::DeviceLibcHeadersComeLate, offload::LIBC_HEADERS);
    Part(|line, u| toolchains(u).for_each(|toolchain| host::system_includes(line, toolchain)));
    "macro-prefix-map" Each(&["-ffile-prefix-map=", "-fmacro-prefix-map="], |u, opt, args| {
        prefix_map(u.cx, opt, "-fmacro-prefix-map=", args);
    }) "Paths in __FILE__ are rewritten, so the output does not depend on the build folder.";
    "coverage-prefix-map" Each(&["-ffile-prefix-map=", "-fcoverage-prefix-map="], |u, opt, args| {
        prefix_map(u.cx, opt, "-fcoverage-prefix-map=", args);
    }) "Paths in coverage data are rewritten, so the output does not depend on the build folder.";
    "reproducible-paths" Either("-ffile-reproducible", "-fno-file-reproducible")
        "Whether __FILE__ uses the target's path separator instead of this machine's.";
    "source-date" Write(|u, args| {
        let time = u.var("SOURCE_DATE_EPOCH").filter(|_| u.has(Change::SourceDateEpoch));
        time.inspect(|time| args.add(&["-source-date-epoch", time]));
    }) "__DATE__ and __TIME__ give this moment, so the build is reproducible.";
    "os-macros" On("-fdefine-target-os-macros", "-fno-define-target-os-macros")
        "Apple's TARGET_OS_ macros are predefined.";
};

fn check_stops_after_preprocessing(u: &Unit) {
    let whitespace = ["-fminimize-whitespace", "-fno-minimize-whitespace"];
    let includes = ["-fkeep-system-includes", "-fno-keep-system-includes"];
    if let Some(opt) = u.last(&[["-C", "-CC"], whitespace, includes].concat()[..])
        && !u.given("-E")
        && u.driver.mode.value != Mode::Preprocessor
    {
        u.only_allowed_with(&opt.text(), "-E");
    }
}

fn includes(line: &mut Line, u: &Unit) {
    let mut is_first = true;
    for opt in u.matching("clang_i_Group") {
        // The toolchain places these itself.
        let is_placed = opt.is("-ibuiltininc") && u.release.has(Change::BuiltinIncludeSwitchIsKept);
        if is_placed || opt.is(["-isystem-after", "-stdlib++-isystem"]) {
            continue;
        }
        let precompiled =
            u.fact(|| opt.is("-include").then(|| precompiled_header(u, opt.value())).flatten());
        let may_be_precompiled = opt.is("-include") && core::mem::take(&mut is_first);
        match &precompiled.value {
            Some(file) if may_be_precompiled => {
                let reason =
                    "A precompiled form of the forced header lies beside it, and loads faster.";
                line.rule("cc1/precompiled-include", reason, |args| {
                    u.take(opt);
                    u.cite(&precompiled.causes);
                    args.add(&["-include-pch", file]);
                });
                continue;
            }
            Some(file) => {
                let why = format!("because '{}' is not first '-include'", opt.text());
                u.warn("", format!("precompiled header '{file}' was ignored {why}"));
            }
            None => {}
        }
        line.rule("cc1/include", "A header or a header folder that the command names.", |args| {
            u.take(opt);
            args.render(opt);
        });
    }
}

fn precompiled_header(u: &Unit, header: &str) -> Option<String> {
    let (ours, gcc) = ([header, ".pch"].concat(), [header, ".gch"].concat());
    if u.exists(&ours) {
        return Some(ours);
    }
    if !u.exists(&gcc) {
        return None;
    }
    let is_clangs = |file: &str| u.read(file).is_some_and(|text| text.starts_with("CPCH"));
    let holds_one = || u.list(&gcc).iter().any(|name| is_clangs(&path::join(&[&gcc, name])));
    if !u.has(Change::GccHeadersAreChecked) || is_clangs(&gcc) || holds_one() {
        return Some(gcc);
    }
    let message = match u.is_directory(&gcc) {
        true => format!("directory '{gcc}' was ignored because it contains no clang PCH files"),
        false => format!("'{gcc}' was ignored because it is not a clang PCH file"),
    };
    u.warn("ignored-gch", ["precompiled header ", &message].concat());
    None
}

fn folders_from_environment(line: &mut Line, u: &Unit) {
    const VARIABLES: [(&str, &str); 5] = [
        ("CPATH", "-I"),
        ("C_INCLUDE_PATH", "-c-isystem"),
        ("CPLUS_INCLUDE_PATH", "-cxx-isystem"),
        ("OBJC_INCLUDE_PATH", "-objc-isystem"),
        ("OBJCPLUS_INCLUDE_PATH", "-objcxx-isystem"),
    ];
    for (variable, option) in VARIABLES {
        line.rule(
            "cc1/environment-includes",
            "Header folders that an environment variable lists.",
            |args| {
                for folder in u
                    .var(variable)
                    .filter(|list| !list.is_empty())
                    .into_iter()
                    .flat_map(|l| l.parts(b':'))
                {
                    let folder = if folder.is_empty() { "." } else { folder };
                    if option == "-I" {
                        args.push([option, folder].concat())
                    } else {
                        args.add(&[option, folder])
                    }
                }
            },
        );
    }
}

/// This compile's toolchain, then those of the other side: all of them add their header folders.
fn toolchains<'a>(u: &Unit<'a>) -> impl Iterator<Item = &'a Toolchain> {
    let (all, action) = (u.step.toolchains, u.action);
    let kinds = [Cuda, Hip, OpenMp].into_iter().filter(|&kind| action.is_host(kind));
    let others = kinds.flat_map(|kind| all.of(kind)).chain(action.device.map(|_| &all.host));
    core::iter::once(u.toolchain).chain(others.map(|toolchain| &**toolchain))
}

fn cxx_library(line: &mut Line, u: &Unit) {
    for toolchain in toolchains(u) {
        if !u.options.contains("-stdlib++-isystem") {
            host::cxx_includes(line, toolchain);
            continue;
        }
        let reason = "The command names the C++ library's header folders itself.";
        line.each("cc1/cxx-library-folder", reason, "-stdlib++-isystem", |opt, args| {
            let is_off = !u.has(Change::NamedCxxFoldersSurviveNostdinc)
                && u.given(["-nostdinc", "-nostdlibinc"]);
            if !u.given("-nostdinc++") && !is_off {
                args.add(&["-internal-isystem", opt.value()]);
            }
        });
    }
}

pub(super) const WHITESPACE: &[Rule] = rules! {
    "line-directives" On("-fuse-line-directives", "-fno-use-line-directives")
        "Preprocessed output marks lines with #line.";
    "minimal-whitespace" Write(|u, args| {
        for_c_only(u, u.last_unless(&["-fminimize-whitespace"], "-fno-minimize-whitespace"), args);
    }) "Preprocessed output does not depend on the source's formatting, which helps caches.";
    "keep-system-includes" Write(|u, args| {
        for_c_only(
            u,
            u.last_unless(&["-fkeep-system-includes"], "-fno-keep-system-includes"),
            args,
        );
    }) "Preprocessed output keeps the #include lines of system headers instead of their text.";
};

fn for_c_only(u: &Unit, opt: Option<&Opt>, args: &mut Args) {
    let (Some(opt), language) = (opt, u.input.file_type) else { return };
    if !language.is_c_family() {
        u.error(format!("'{}' invalid for input of type {}", opt.spelling(), language.name()));
    }
    args.render(opt);
}

pub(super) const OUTPUT: &[Rule] = rules! {
    "rewrite-imports" On("-frewrite-imports", "-fno-rewrite-imports")
        "Preprocessed output holds the text of imported modules.";
    "directives-only" On("-fdirectives-only", "-fno-directives-only")
        "Directives are obeyed, but macros stay unexpanded.";
    "rewrite-includes" On("-frewrite-includes", "-fno-rewrite-includes")
        "Headers are pasted in and nothing else changes.";
    "zos-extensions" Either("-fzos-extensions", "-fno-zos-extensions")
        "Whether IBM's z/OS extensions are accepted.";
    "traditional" Write(|u, args| match u.last(["-traditional", "-traditional-cpp"]) {
        Some(_) if u.does(ActionKind::Preprocess) => args.push("-traditional-cpp"),
        Some(opt) => u.not_supported(&opt.text()),
        None => {}
    }) "The preprocessor imitates those from before the C standard.";
    "list-macros" Last("-dM") "The output is the list of macros instead of the source.";
    "keep-definitions" Last("-dD") "Preprocessed output keeps the #define lines.";
    "keep-includes" Last("-dI") "Preprocessed output keeps the #include lines.";
    "token-limit" Last("-fmax-tokens=") "A source that expands to more tokens gets a warning.";
};
