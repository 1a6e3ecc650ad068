//! What the compiler and the assemblers share about debug info.

use crate::jobs::Step;
use crate::numbers::decimal;
use crate::options::Opt;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::{Args, Cx, Line, SaveTemps};
use crate::toolchain::Toolchain;
use crate::{Change, path};

const DWARF_OPTIONS: [&str; 6] =
    ["-gdwarf", "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gdwarf-6"];

/// Warns of a debug option that the target cannot honour. PTX carries little more than lines.
pub(crate) fn is_supported(cx: Cx, toolchain: &Toolchain, opt: &Opt) -> bool {
    let is_supported = !toolchain.uses_ptxas()
        || opt.is(["gN_Group", "-g", "-ggdb", "-gcolumn-info"]) && !opt.is("-gmodules")
        || opt.is(&DWARF_OPTIONS[..5]);
    if !is_supported {
        let (text, triple) = (opt.text(), &toolchain.triple);
        let message =
            format!("debug information option '{text}' is not supported for target '{triple}'");
        cx.warn("unsupported-target-opt", message);
    }
    is_supported
}

pub(crate) fn dwarf_option<'a>(cx: Cx<'a>) -> Option<&'a Opt> {
    cx.last(DWARF_OPTIONS)
}

/// The version that the command asks for, or else the target's own.
pub(crate) fn dwarf_version(cx: Cx, toolchain: &Toolchain) -> u32 {
    let default = default_dwarf_version(cx);
    let named = dwarf_option(cx).and_then(|opt| decimal(opt.key().strip_prefix("-gdwarf-")?));
    named.or(default).unwrap_or(if toolchain.uses_ptxas() { 2 } else { 5 })
}

/// A bad value is diagnosed, and still used.
pub(crate) fn default_dwarf_version(cx: Cx) -> Option<u32> {
    let opt = cx.last("-fdebug-default-version=")?;
    let version = decimal(opt.value()).unwrap_or(0);
    if !(2..=5).contains(&version) && (version != 6 || !cx.has(Change::Dwarf6)) {
        cx.invalid_integer(opt, opt.value());
    }
    (version > 0).then_some(version)
}

/// Where the bulk of the DWARF goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fission {
    Off,
    /// In a `.dwo` file.
    Split,
    /// In sections of the object that the linker skips.
    Single,
}

pub(crate) const FISSION_OPTIONS: [&str; 3] =
    ["-gsplit-dwarf", "-gsplit-dwarf=", "-gno-split-dwarf"];

pub(crate) fn fission(cx: Cx) -> Fission {
    match cx.last(FISSION_OPTIONS).filter(|opt| !opt.is("-gno-split-dwarf")) {
        Some(opt) if opt.is("-gsplit-dwarf") || opt.value() == "split" => Fission::Split,
        Some(opt) if opt.value() == "single" => Fission::Single,
        Some(opt) => {
            cx.unsupported_argument(opt, opt.value());
            Fission::Off
        }
        None => Fission::Off,
    }
}

/// The file that holds the split DWARF.
pub(crate) fn split_name(cx: Cx, step: &Step) -> String {
    let output = step.output;
    if cx.value("-gsplit-dwarf=") == Some("single") && output.is_file() {
        return output.name(cx).to_owned();
    }
    // Only a link names a folder for side files.
    cx.cite(&step.graph.stop);
    let source = || step.inputs.first().map_or("", |input| path::stem(input.base_input.get(cx)));
    let stem = if let Some(prefix) = cx.value("-dumpdir") {
        [prefix, source()].concat()
    } else if let Some(named) = cx.value("-o").filter(|_| cx.given("-c")) {
        let follows = output.is_file() && cx.has(Change::SplitDwarfFollowsEachOutput);
        let object = if follows { output.name(cx) } else { named };
        let is_temporary = object != named && cx.driver.save_temps.value == SaveTemps::Off;
        if is_temporary && step.action.is_device(OffloadKind::Hip) {
            cx.not_modelled("the random name under which the device's .dwo file is kept");
        }
        path::join(&[path::parent(object), path::stem(object)])
    } else if cx.has(Change::SplitDwarfInCompilationDir) {
        [cx.value(DIRECTORY_OPTIONS).unwrap_or(""), source()].concat()
    } else {
        source().to_owned()
    };
    match step.action.is_device(OffloadKind::Hip) {
        true => format!("{stem}_{}.dwo", step.arch(cx).unwrap_or("")),
        false => stem + ".dwo",
    }
}

const DIRECTORY_OPTIONS: [&str; 2] = ["-ffile-compilation-dir=", "-fdebug-compilation-dir="];

/// The folder that relative paths in debug info start from.
pub(crate) fn compilation_dir<'a>(cx: Cx<'a>) -> &'a str {
    directory_or_cwd(cx, cx.value(DIRECTORY_OPTIONS))
}

pub(crate) fn directory_or_cwd<'a>(cx: Cx<'a>, directory: Option<&'a str>) -> &'a str {
    let is_usable = |name: &&str| !name.is_empty() || !cx.has(Change::EmptyCompilationDirIsCwd);
    directory.filter(is_usable).unwrap_or(cx.session.machine.cwd())
}

/// The word that records the object's path, unless the command gives one itself.
pub(crate) fn object_name(cx: Cx, output: &str) -> Option<String> {
    let is_passed = |opt: &&Opt| opt.value().starts_with("-object-file-name");
    if cx.matching("-Xclang").iter().any(is_passed) || cx.given("-object-file-name=") {
        return None;
    }
    let is_anchored = output != "-" && path::is_absolute(compilation_dir(cx));
    let mut name = if is_anchored { cx.absolute(output) } else { output.to_owned() };
    if cx.has(Change::ObjectNameIsTidied) {
        name = path::remove_dots(&name, true);
        if !path::is_absolute(&name) {
            name = name.replace('/', "\\");
        }
    }
    Some(["-object-file-name=", &name].concat())
}

pub(crate) fn prefix_maps(line: &mut Line) {
    let (cx, option) = (line.cx, "-fdebug-prefix-map=");
    let reason =
        "Paths in debug info are rewritten, so the output does not depend on the build folder.";
    line.each("debug/prefix-map", reason, ["-ffile-prefix-map=", option], |opt, args| {
        prefix_map(cx, opt, option, args);
    });
}

/// Writes an `old=new` pair after `option`.
pub(crate) fn prefix_map(cx: Cx, opt: &Opt, option: &str, args: &mut Args) {
    if opt.value().contains('=') {
        args.push([option, opt.value()].concat());
    } else {
        cx.error(format!("invalid argument '{}' to {}", opt.value(), opt.spelling()));
    }
}

/// `-gdwarf32` or `-gdwarf64`.
pub(crate) fn dwarf_format(cx: Cx, version: u32, args: &mut Args) {
    let Some(opt) = cx.last(["-gdwarf64", "-gdwarf32"]) else { return };
    if opt.is("-gdwarf64") && version < 3 {
        cx.only_allowed_with("-gdwarf64", "DWARFv3 or greater");
    }
    args.render(opt);
}

pub(crate) fn compression(cx: Cx, toolchain: &Toolchain, args: &mut Args) {
    let Some(opt) = cx.last("-gz=").filter(|opt| is_supported(cx, toolchain, opt)) else { return };
    let format = opt.value();
    if matches!(format, "none" | "zlib") || format == "zstd" && cx.has(Change::ZstdDebugSections) {
        args.push(["--compress-debug-sections=", format].concat());
    } else {
        cx.unsupported_argument(opt, format);
    }
}
