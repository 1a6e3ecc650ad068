//! Debug info: how much, in which format, and for which debugger.

use super::{Rule, Unit};
use crate::Change;
use crate::options::Opt;
use crate::session::Args;
use crate::tools::gpu::{self, NvptxDebug};
use crate::tools::host;
use crate::tools::shared::debug::{self as shared, Fission};
use crate::trace::Fact;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Nothing,
    Directives,
    Lines,
    /// A class is described only where one of its constructors is emitted.
    Constructor,
    Standalone,
    UnusedTypes,
}

pub(super) struct Debug {
    pub level: Fact<Level>,
    fission: Fact<Fission>,
    splits_inlining: Fact<bool>,
    debugger: Fact<&'static str>,
    codeview: Fact<bool>,
    /// The DWARF version that was asked for, or 0 without DWARF.
    dwarf: Fact<u32>,
    modules: Fact<bool>,
}

fn supports(u: &Unit, opt: &Opt) -> bool {
    shared::is_supported(u.cx, u.toolchain, opt)
}

/// Whether the option is given and the target can honour it.
fn honours(u: &Unit, name: &str) -> bool {
    u.last(name).is_some_and(|opt| supports(u, opt))
}

fn honours_switch(u: &Unit, on: &str, off: &str) -> bool {
    u.enabled(on, off, false) && honours(u, on)
}

impl Debug {
    /// The order of the steps is that of clang's warnings about them.
    pub fn new(u: &Unit) -> Debug {
        let mut splits_inlining =
            u.fact(|| u.enabled("-fsplit-dwarf-inlining", "-fno-split-dwarf-inlining", false));
        let mut fission = u.fact(|| {
            let may_split = u.input.file_type.is_llvm_ir() || u.given("g_Group");
            if may_split { shared::fission(u.cx) } else { Fission::Off }
        });
        if fission.value != Fission::Off
            && !u.peek(shared::FISSION_OPTIONS).is_some_and(|o| supports(u, o))
        {
            (fission.value, splits_inlining.value) = (Fission::Off, false);
        }
        let typed = u.fact(|| typed_level(u));
        match typed.value {
            Some(Level::Nothing | Level::Directives) => fission.value = Fission::Off,
            Some(Level::Lines) if splits_inlining.value => fission.value = Fission::Off,
            _ => {}
        }
        let typed = typed.with(typed.value.unwrap_or(Level::Nothing));
        let debugger = u.fact(|| debugger(u));
        let names_dwarf = u.fact(|| shared::dwarf_option(u.cx).is_some_and(|opt| supports(u, opt)));
        let codeview = u.fact(|| honours(u, "-gcodeview"));
        let dwarf = u.fact(|| {
            if *names_dwarf.get(u.cx) || !*codeview.get(u.cx) && *typed.get(u.cx) > Level::Nothing {
                return shared::dwarf_version(u.cx, u.toolchain);
            }
            if u.has(Change::DefaultDwarfVersionAlwaysChecked) {
                shared::default_dwarf_version(u.cx);
            }
            u.claim("-fdebug-default-version=");
            0
        });
        honours(u, "-gstrict-dwarf");
        let mut asked = typed;
        if dwarf.value == 0 && asked.value == Level::Directives {
            asked.value = Level::Nothing;
        }
        let modules = u.fact(|| {
            honours_switch(u, "-gmodules", "-gno-modules")
                && !matches!(asked.get(u.cx), Level::Lines | Level::Directives)
        });
        if modules.value {
            asked = modules.with(Level::Constructor);
        }
        let asked = u.fact(|| widened(u, *asked.get(u.cx), &debugger));
        let level = u.fact(|| final_level(u, *asked.get(u.cx)));
        Debug { level, fission, splits_inlining, debugger, codeview, dwarf, modules }
    }
}

fn typed_level(u: &Unit) -> Option<Level> {
    let opt = u.last("g_Group")?;
    Some(match opt.key() {
        _ if !supports(u, opt) => Level::Constructor,
        "-g0" | "-ggdb0" => Level::Nothing,
        "-gline-directives-only" => Level::Directives,
        "-gline-tables-only" | "-ggdb1" => Level::Lines,
        _ => Level::Constructor,
    })
}

fn debugger(u: &Unit) -> &'static str {
    match u.last(["gTune_Group", "ggdbN_Group"]).filter(|opt| supports(u, opt)).map(Opt::key) {
        Some("-glldb") => "lldb",
        Some("-gsce") => "sce",
        Some("-gdbx") => "dbx",
        _ => "gdb",
    }
}

fn widened(u: &Unit, level: Level, debugger: &Fact<&str>) -> Level {
    let alone = u.fact(|| {
        u.enabled("-fstandalone-debug", "-fno-standalone-debug", *debugger.get(u.cx) == "lldb")
    });
    u.uncited(|| honours(u, "-fstandalone-debug"));
    if level != Level::Constructor {
        level
    } else if u.enabled(
        "-fno-eliminate-unused-debug-types",
        "-feliminate-unused-debug-types",
        false,
    ) {
        Level::UnusedTypes
    } else if *alone.get(u.cx) {
        Level::Standalone
    } else {
        level
    }
}

fn final_level(u: &Unit, asked: Level) -> Level {
    // A remark must name its line.
    let level =
        if host::emits_remarks(u.cx) && asked < Level::Lines { Level::Lines } else { asked };
    match u.toolchain.uses_ptxas().then(|| gpu::nvptx_debug(u.cx)) {
        Some(NvptxDebug::Off) => Level::Nothing,
        Some(NvptxDebug::LinesOnly) => Level::Directives,
        _ => level,
    }
}

fn tunes_for(u: &Unit, debugger: &str) -> bool {
    *u.debug().debugger.get(u.cx) == debugger
}

fn emits_codeview(u: &Unit) -> bool {
    *u.debug().codeview.get(u.cx)
}

/// The DWARF version that is written, or 0.
fn dwarf_version(u: &Unit) -> u32 {
    let asked = *u.debug().dwarf.get(u.cx);
    if u.toolchain.uses_ptxas() { asked.min(2) } else { asked }
}

pub(super) const RULES: &[Rule] = rules! {
    "debug-for-profiling" When("-fdebug-info-for-profiling", |u| {
        honours_switch(u, "-fdebug-info-for-profiling", "-fno-debug-info-for-profiling")
    }) "Debug info gets the detail that makes a sampled profile accurate.";
    "debug-sysroot" Off("-fdebug-record-sysroot", "-fno-debug-record-sysroot")
        "The sysroot's path stays out of debug info.";
    Check(|u| { u.debug(); });
    Claim(&["g_flags_Group"]);
    "strict-dwarf" When("-gstrict-dwarf", |u| {
        u.enabled("-gstrict-dwarf", "-gno-strict-dwarf", tunes_for(u, "dbx"))
    }) "Nothing newer than the chosen DWARF version is used.";
    "no-columns" When("-gno-column-info", |u| {
        !u.enabled("-gcolumn-info", "-gno-column-info", wants_columns(u))
    }) "Locations have a line but no column; some debuggers do better without.";
    "call-sites" Off("-gcall-site-info", "-gno-call-site-info")
        "Calls are not described, which saves space.";
    "debug-modules" When("-dwarf-ext-refs -fmodule-format=obj", |u| *u.debug().modules.get(u.cx))
        "Types from a module are described once, in the module's own file.";
    "split-inlining" When("-fsplit-dwarf-inlining", |u| {
        u.is_elf() && *u.debug().splits_inlining.get(u.cx)
    }) "The object keeps enough about inlining to symbolise a backtrace without the .dwo file.";
    "embed-source" When("-gembed-source", embeds_source)
        "The source text travels in the debug info.";
    "key-instructions" When("-gkey-instructions", marks_key_instructions)
        "A debugger stops only where a line takes effect, so optimised code steps smoothly.";
    "constructor-names" Off("-gstructor-decl-linkage-names", "-gno-structor-decl-linkage-names")
        "Declarations of constructors and destructors carry no mangled name.";
    If(emits_codeview, rules! {
        "codeview" Always("-gcodeview") "Debug info is written in Microsoft's CodeView format.";
        "codeview-hashes" On("-gcodeview-ghash", "-gno-codeview-ghash")
            "Type records carry hashes, so the linker merges them faster.";
        "codeview-command" Off("-gcodeview-command-line", "-gno-codeview-command-line")
            "The command line stays out of CodeView.";
    });
    "inline-lines" Off("-ginline-line-tables", "-gno-inline-line-tables")
        "Inlined code is attributed to the line of its call.";
    "debug-level" Write(level)
        "How much is described. Optimised PTX gets lines only, since ptxas cannot keep more.";
    "dwarf-version" Write(|u, args| {
        if let version @ 1.. = dwarf_version(u) {
            args.push(format!("-dwarf-version={version}"));
        }
    }) "The revision of DWARF to write. PTX supports only 2.";
    "debugger" Write(|u, args| {
        args.push(["-debugger-tuning=", u.debug().debugger.get(u.cx)].concat())
    }) "Debug info, if there is any, suits this debugger.";
    "debug-macros" When("-debug-info-macro", |u| {
        honours_switch(u, "-fdebug-macro", "-fno-debug-macro")
    }) "Macro definitions are described too.";
    "name-index" Write(name_index)
        "An index of names lets a debugger start without reading all the DWARF.";
    "simple-template-names" When("-gsimple-template-names=simple", |u| {
        let opt = u.last(["-gsimple-template-names", "-gno-simple-template-names"]);
        let checks_off = u.uncited(|| !u.has(Change::SimpleTemplateNamesOffIsSilent));
        let is_on = opt.is_some_and(|opt| opt.is("-gsimple-template-names"));
        opt.is_some_and(|opt| (is_on || checks_off) && supports(u, opt)) && is_on
    }) "Template arguments are left out of names; the debugger rebuilds them.";
    "template-aliases" When("-gtemplate-alias", describes_aliases)
        "Alias templates get entries of their own.";
    "range-base" On("-fdebug-ranges-base-address", "-fno-debug-ranges-base-address")
        "Address ranges are relative to a base, which needs fewer relocations.";
    "address-ranges" When("-mllvm -generate-arange-section", |u| {
        honours(u, "-gdwarf-aranges") || tunes_for(u, "sce") && u.has(Change::SceWantsAddressRanges)
    }) "A table maps addresses to compilation units.";
    "debug-frames" On("-fforce-dwarf-frame", "-fno-force-dwarf-frame")
        "Call frames are described in .debug_frame even without debug info.";
    "type-units" When("-mllvm -generate-type-units", |u| {
        let opt = u.last_unless(&["-fdebug-types-section"], "-fno-debug-types-section");
        opt.is_some_and(|opt| u.requires(opt, u.is_elf()) && supports(u, opt))
    }) "Each type gets its own section, so the linker drops the copies.";
    "unused-methods" When("-gomit-unreferenced-methods", omits_methods)
        "Member functions that this file never uses are not described.";
    "file-directives" When("-fno-dwarf-directory-asm", |u| {
        let default = u.uses_integrated_assembler() || dwarf_version(u) >= 5;
        !u.enabled("-fdwarf-directory-asm", "-fno-dwarf-directory-asm", default)
    }) "An external assembler may not know the .file directive that has a separate folder.";
    "template-parameters" When("-debug-forward-template-params", |u| {
        let is_simple = u.enabled("-gsimple-template-names", "-gno-simple-template-names", false);
        is_simple && !u.triple.is_nvptx() || tunes_for(u, "sce")
    }) "Declarations list their template arguments, which the debugger needs to rebuild names.";
    "explicit-import" When("-dwarf-explicit-import", |u| tunes_for(u, "sce"))
        "This debugger needs anonymous namespaces to be imported explicitly.";
    "dwarf-format" Write(|u, args| {
        let version = u.uncited(|| dwarf_version(u));
        if version >= 3 && !u.is_elf() && u.peek_enabled("-gdwarf64", "-gdwarf32", false) {
            u.only_allowed_with("-gdwarf64", "ELF platforms");
        }
        shared::dwarf_format(u.cx, version, args);
    }) "The width of offsets within the debug info.";
    "debug-compression" Write(|u, args| shared::compression(u.cx, u.toolchain, args))
        "How the debug sections are compressed.";
    "just-my-code" When("-fjmc", steps_through_own_code)
        "Each function calls a hook, so a debugger can step over library code.";
    With(Change::DebugPathsStayTogether, rules! {
        Table(PATHS);
        Table(OBJECT_NAME);
    });
    If(splits, rules! {
        "split-dwarf" Write(|u, args| {
            let name = shared::split_name(u.cx, u.step);
            args.add(&["-split-dwarf-file", &name]);
            if u.debug().fission.value == Fission::Split {
                args.add(&["-split-dwarf-output", &name]);
            }
        }) "Most debug info goes where the linker need not copy it; the object records the name.";
    });
};

pub(super) const PATHS: &[Rule] = rules! {
    "debug-folder" Write(|u, args| {
        args.push(["-fdebug-compilation-dir=", shared::compilation_dir(u.cx)].concat());
    }) "A debugger looks for relative source paths from this folder.";
    Part(|line, _| shared::prefix_maps(line));
};

const OBJECT_NAME: &[Rule] = rules! {
    "object-name" Write(|u, args| {
        if emits_codeview(u) && u.step.output.is_file() {
            args.words.extend(shared::object_name(u.cx, u.step.output.name(u.cx)));
        }
    }) "CodeView records the path of the object.";
};

fn splits(u: &Unit) -> bool {
    *u.debug().fission.get(u.cx) != Fission::Off
        && !u.toolchain.triple.is_spirv()
        && u.generates_code()
}

fn level(u: &Unit, args: &mut Args) {
    let name = match u.debug().level.get(u.cx) {
        Level::Nothing => return,
        Level::Directives => "line-directives-only",
        Level::Lines => "line-tables-only",
        Level::Constructor => "constructor",
        Level::Standalone => "standalone",
        Level::UnusedTypes => "unused-types",
    };
    args.push(["-debug-info-kind=", name].concat());
}

fn wants_columns(u: &Unit) -> bool {
    let samples = || host::last_sample_profile(u.cx).is_some() && u.has(Change::SamplesAreRepaired);
    (!emits_codeview(u) || samples()) && !tunes_for(u, "sce") && !tunes_for(u, "dbx")
}

fn embeds_source(u: &Unit) -> bool {
    let Some(opt) = u.last_unless(&["-gembed-source"], "-gno-embed-source") else { return false };
    if *u.debug().dwarf.get(u.cx) < 5 {
        u.only_allowed_with("-gembed-source", "-gdwarf-5");
    } else if u.triple.is_nvptx() {
        let message = format!(
            "debug information option '{}' is not supported; requires DWARF-5 but target '{}' only \
             provides DWARF-2",
            opt.text(),
            u.triple
        );
        u.warn("unsupported-target-opt", message);
    }
    dwarf_version(u) >= 5
}

fn marks_key_instructions(u: &Unit) -> bool {
    let language = u.input.file_type;
    let is_plain = language.is_c_family()
        && !language.is_cuda()
        && !language.is_hip()
        && !language.is_opencl();
    let default = is_plain
        && dwarf_version(u) > 0
        && u.optimises()
        && u.has(Change::KeyInstructionsByDefault);
    u.enabled("-gkey-instructions", "-gno-key-instructions", default)
}

fn name_index(u: &Unit, args: &mut Args) {
    let asked = u.last(["-ggnu-pubnames", "-gpubnames", "-gno-gnu-pubnames", "-gno-pubnames"]);
    let is_split = *u.debug().fission.get(u.cx) != Fission::Off;
    match asked {
        Some(opt) if (is_split || supports(u, opt)) && !opt.key().starts_with("-gno-") => {
            args.render(opt)
        }
        None if is_split && !(tunes_for(u, "lldb") && u.has(Change::NewerDebuggerDefaults)) => {
            args.push("-ggnu-pubnames");
        }
        _ => {}
    }
}

fn describes_aliases(u: &Unit) -> bool {
    match u.last(["-gtemplate-alias", "-gno-template-alias"]).filter(|opt| supports(u, opt)) {
        Some(opt) => opt.is("-gtemplate-alias"),
        None => {
            tunes_for(u, "sce") && dwarf_version(u) >= 4 && u.has(Change::NewerDebuggerDefaults)
        }
    }
}

fn omits_methods(u: &Unit) -> bool {
    let opt = u.last(["-gomit-unreferenced-methods", "-gno-omit-unreferenced-methods"]);
    opt.is_some_and(|opt| {
        supports(u, opt);
        let has_type_units =
            u.peek_enabled("-fdebug-types-section", "-fno-debug-types-section", false)
                && u.is_elf()
                && !u.triple.is_nvptx();
        opt.is("-gomit-unreferenced-methods")
            && *u.debug().level.get(u.cx) == Level::Constructor
            && !has_type_units
    })
}

fn steps_through_own_code(u: &Unit) -> bool {
    let problem = if !u.enabled("-fjmc", "-fno-jmc", false) {
        return false;
    } else if !u.is_elf() {
        "works only for ELF"
    } else if *u.debug().level.get(u.cx) < Level::Constructor {
        "requires debug info. Use -g or debug options that enable debugger's stepping function"
    } else {
        return true;
    };
    u.warn("option-ignored", format!("-fjmc {problem}; option ignored"));
    false
}
