//! The C or C++ that the source is written in: its standard, limits, features and types.

use super::messages::limit;
use super::unit::is_cpu;
use super::{Rule, Unit, codegen, debug, preprocessor};
use crate::Change;
use crate::prelude::*;
use crate::session::Args;

pub(super) const STANDARD: &[Rule] = rules! {
    "fixed-point" On("-ffixed-point", "-fno-fixed-point")
        "Embedded C's fixed-point types are accepted.";
    "overflow-types"
        On("-fexperimental-overflow-behavior-types", "-fno-experimental-overflow-behavior-types")
        "An integer type may say whether it wraps or traps.";
    "cxx-abi" Last("-fc++-abi=") "The C++ ABI to use in place of the target's.";
    Table(codegen::VTABLE_FORMAT);
    "fuchsia-level" Last("-ffuchsia-api-level=")
        "The level of Fuchsia's API that the code may use.";
    "standard" Write(standard) "The revision of the language that the source follows.";
    "trigraphs" Write(|u, args| {
        let opt = u.last(["-std=", "-ansi", "-ftrigraphs", "-fno-trigraphs"]);
        opt.filter(|opt| !opt.is(["-std=", "-ansi"])).inspect(|opt| args.render(opt));
    }) "Whether ??= and its kin are replaced. A later -std= would decide instead.";
    "hip-standard" When("-std=c++11", |u| {
        u.is_hip() && u.has(Change::HipDefaultsToCxx11) && !u.given(["-std=", "-ansi"])
    }) "HIP's headers need at least C++11.";
    "const-strings" When("-fconst-strings", |u| {
        !u.is_cxx()
            && u.last(["-Wwrite-strings", "-Wno-write-strings", "-w"])
                .is_some_and(|o| o.is("-Wwrite-strings"))
    }) "As in GCC, this warning works by making C's string literals const.";
    "deprecated-macro" When("-fdeprecated-macro", |u| {
        u.is_cxx() && u.enabled("-Wdeprecated", "-Wno-deprecated", true)
    }) "As in GCC, C++ defines __DEPRECATED while the warning about deprecation is on.";
    "asm-keyword" Write(|u, args| {
        if let Some(opt) = u.last(["-fasm", "-fno-asm"]) {
            args.push(if opt.is("-fasm") { "-fgnu-keywords" } else { "-fno-gnu-keywords" });
        }
    }) "Whether asm and typeof are keywords.";
    "autolink" When("-fno-autolink", |u| {
        !u.enabled("-fautolink", "-fno-autolink", !u.is_cuda_or_hip_device())
    }) "The object names no libraries for the linker. Device code could not use the host's.";
    Without(Change::DebugPathsStayTogether, debug::PATHS);
};

fn standard(u: &Unit, args: &mut Args) {
    match u.last(["-std=", "-ansi"]) {
        Some(opt) if opt.is("-ansi") => {
            args.push(if u.is_cxx() { "-std=c++98" } else { "-std=c89" })
        }
        Some(opt) => args.render(opt),
        None if u.is_cxx() => {}
        None => {
            args.words.extend(u.values("-std-default=").iter().map(|name| ["-std=", name].concat()))
        }
    }
}

/// Whether `-std=` names C++20 or later.
pub(super) fn is_cxx20(u: &Unit) -> bool {
    let Some(name) = u.value(["-std=", "-ansi"]) else { return false };
    let Some(year) = name.strip_prefix("c++").or(name.strip_prefix("gnu++")) else { return false };
    if !u.has(Change::LaterStandardsHaveModules) {
        return is_among(name, "c++2a c++20 c++latest");
    }
    is_among(year, "2a 20 2b 23 2c 26 latest")
        || name == "c++23preview" && u.has(Change::Cxx23PreviewHasModules)
        || (year == "2d" || name == "c++26preview") && u.has(Change::Cxx29HasModules)
}

pub(super) const LIMITS: &[Rule] = rules! {
    "template-depth" Write(|u, args| limit(u, "-ftemplate-depth=", args))
        "How deeply templates may instantiate each other.";
    "arrow-depth" Write(|u, args| limit(u, "-foperator-arrow-depth=", args))
        "How long a chain of operator-> may be.";
    "constexpr-depth" Write(|u, args| limit(u, "-fconstexpr-depth=", args))
        "How deeply constexpr calls may nest.";
    "constexpr-steps" Write(|u, args| limit(u, "-fconstexpr-steps=", args))
        "How much work one constant expression may take.";
    "experimental-library" Last("-fexperimental-library")
        "libc++ offers the features that are not yet stable.";
    "constant-interpreter" Last("-fexperimental-new-constant-interpreter")
        "Constants are evaluated by the bytecode interpreter.";
    Claim(&["-fno-experimental-new-constant-interpreter"]);
    "bracket-depth" Value("-fbracket-depth=", "-fbracket-depth") "How deeply brackets may nest.";
    "large-copies" Write(|u, args| {
        match u.last(["-Wlarge-by-value-copy=", "-Wlarge-by-value-copy"]) {
            Some(opt) if opt.values.is_empty() => args.push("-Wlarge-by-value-copy=64"),
            Some(opt) => args.render(opt),
            None => {}
        }
    }) "Passing or returning more bytes than this by value gets a warning.";
    "relocatable-header" Given("-relocatable-pch", "-relocatable-pch")
        "The precompiled header stores paths relative to the sysroot.";
    Table(super::objc::LITERALS);
    "tab-stop" Value("-ftabstop=", "-ftabstop") "The width of a tab, for columns in diagnostics.";
};

pub(super) const KEYWORDS: &[Rule] = rules! {
    "infallible-new" On("-fnew-infallible", "-fno-new-infallible")
        "The global new is assumed never to fail.";
    "operator-names" Off("-foperator-names", "-fno-operator-names")
        "and, or and not are ordinary names.";
    "all-declarations" Last("-femit-all-decls") "Code is emitted even for unused declarations.";
    "heinous-extensions" Last("-fheinous-gnu-extensions")
        "Inline assembly may write to a cast, as GCC allows.";
    "digraphs" Either("-fdigraphs", "-fno-digraphs") "Whether <: and its kin stand for brackets.";
    "clear-registers" Last("-fzero-call-used-regs=")
        "Functions clear registers on return, leaving less for an exploit.";
    "raw-strings" Either("-fraw-string-literals", "-fno-raw-string-literals")
        "Whether raw string literals are accepted.";
    "emulated-tls" Write(|u, args| {
        let opt = u.last(["-femulated-tls", "-fno-emulated-tls"]);
        let opt =
            opt.filter(|opt| opt.is("-femulated-tls") || !u.has(Change::DriverDecidesEmulatedTls));
        opt.inspect(|opt| args.render(opt));
    }) "Whether thread-local variables are reached through a library call.";
    With(Change::CheckNewHonoured, rules! {
        "check-new" On("-fcheck-new", "-fno-check-new")
            "The result of new is tested for null before it is constructed.";
    });
    Check(|u| {
        if let Some(opt) = u.last("-fzero-call-used-regs=") {
            u.requires(opt, is_cpu(u.triple));
        }
    });
    If(|u| !u.input.file_type.is_source() || u.input.file_type.is_c_family(), rules! {
        "z-vectors" Last("-fzvector") "IBM Z's vector types are accepted.";
    });
    "template-tree" Last("-fdiagnostics-show-template-tree")
        "Template types that differ are shown as a tree.";
    "whole-types" Last("-fno-elide-type")
        "Diagnostics spell out the template arguments that agree too.";
};

pub(super) const FEATURES: &[Rule] = rules! {
    "no-builtins" When("-fno-builtin", |u| !knows_builtins(u))
        "Calls to memcpy and its kin are ordinary calls, which the optimiser leaves alone.";
    "no-builtin" Each(&["-fno-builtin-"], |u, opt, args| {
        if !u.given("-ffreestanding") && knows_builtins(u) {
            args.render(opt);
        }
    }) "Calls to this library function are ordinary calls.";
    Table(SANE_NEW);
    "api-notes" On("-fapinotes", "-fno-apinotes")
        "Annotations for headers are read from files beside them.";
    "module-api-notes" On("-fapinotes-modules", "-fno-apinotes-modules")
        "Annotations for modules are read from files beside them.";
    "api-notes-version" Last("-fapinotes-swift-version=")
        "The Swift version whose annotations apply.";
    "all-api-notes"
        On("-fswift-version-independent-apinotes", "-fno-swift-version-independent-apinotes")
        "The annotations for every Swift version are kept.";
    "blocks" When("-fblocks", |u| {
        u.enabled("-fblocks", "-fno-blocks", false)
            || u.given("-fgnu-runtime")
                && u.given("-fobjc-nonfragile-abi")
                && !u.given("-fno-blocks")
    }) "Apple's closures, written with ^, are accepted.";
    "coroutines" When("-fcoroutines-ts", |u| {
        u.enabled("-fcoroutines-ts", "-fno-coroutines-ts", false) && u.is_cxx()
    }) "Coroutines are accepted before C++20.";
    "aligned-coroutines" When("-fcoro-aligned-allocation", |u| {
        u.enabled("-fcoro-aligned-allocation", "-fno-coro-aligned-allocation", false) && u.is_cxx()
    }) "A coroutine's frame is allocated with the alignment that it needs.";
    "defer" On("-fdefer-ts", "-fno-defer-ts") "C's defer statement is accepted.";
    "bracket-attributes"
        Either("-fdouble-square-bracket-attributes", "-fno-double-square-bracket-attributes")
        "Whether [[attributes]] are accepted in every language.";
    "access-control" Off("-faccess-control", "-fno-access-control")
        "Private and protected are not enforced.";
    "copy-elision" Off("-felide-constructors", "-fno-elide-constructors")
        "Copies that the language lets a compiler skip are made.";
    "no-rtti" When("-fno-rtti", |u| u.is_for_kernel() || u.is_cxx() && !has_rtti(u))
        "Classes carry no type information, so typeid and dynamic_cast are unavailable.";
    "short-enums" On("-fshort-enums", "-fno-short-enums")
        "An enum takes only the bytes that its values need.";
    "unsigned-char" When("-fno-signed-char", |u| {
        let asked =
            u.last(["-fsigned-char", "-fno-unsigned-char", "-funsigned-char", "-fno-signed-char"]);
        asked.map_or_else(|| follows_arm(u), |opt| opt.is(["-funsigned-char", "-fno-signed-char"]))
    }) "Plain char is unsigned, as on AArch64. Device code follows its host.";
    "char8" Either("-fchar8_t", "-fno-char8_t") "Whether UTF-8 literals have a type of their own.";
    "wide-char" Write(|u, args| match u.last(["-fshort-wchar", "-fno-short-wchar"]) {
        Some(opt) if opt.is("-fshort-wchar") => {
            args.add(&["-fwchar-type=short", "-fno-signed-wchar"])
        }
        Some(_) if follows_arm(u) => args.add(&["-fwchar-type=int", "-fno-signed-wchar"]),
        Some(_) => args.add(&["-fwchar-type=int", "-fsigned-wchar"]),
        None => {}
    }) "The size and sign of wchar_t.";
    "plain-atexit" When("-fno-use-cxa-atexit", |u| {
        !u.enabled("-fuse-cxa-atexit", "-fno-use-cxa-atexit", true) || u.is_for_kernel()
    }) "Static destructors are registered without __cxa_atexit.";
    "destructors-at-exit"
        On("-fregister-global-dtors-with-atexit", "-fno-register-global-dtors-with-atexit")
        "Destructor functions are registered with atexit instead of being listed in a section.";
    Table(preprocessor::WHITESPACE);
};

const SANE_NEW: &[Rule] = rules! {
    "unusual-new" Off("-fassume-sane-operator-new", "-fno-assume-sane-operator-new")
        "The global new may return memory that something else points to.";
};

fn knows_builtins(u: &Unit) -> bool {
    u.enabled("-fbuiltin", "-fno-builtin", !u.given("-mkernel"))
}

/// The toolchain decides from the typed command, before any `-Xarch_` option applies.
fn has_rtti(u: &Unit) -> bool {
    u.with(&u.toolchain.options).enabled("-frtti", "-fno-rtti", true)
}

fn follows_arm(u: &Unit) -> bool {
    u.host_triple().unwrap_or_else(|| u.toolchain.target(u.cx)).is_aarch64()
}

const EXCEPTION_SWITCHES: [&str; 4] =
    ["-fexceptions", "-fno-exceptions", "-fcxx-exceptions", "-fno-cxx-exceptions"];

fn throws(u: &Unit) -> bool {
    let is_alone =
        || u.triple.is_gpu() && u.action.device.is_none() && u.has(Change::GpuTargetsDoNotThrow);
    u.is_cxx()
        && u.last(EXCEPTION_SWITCHES)
            .map_or_else(|| !is_alone(), |opt| !opt.key().starts_with("-fno-"))
}

pub(super) fn has_exceptions(u: &Unit) -> bool {
    !u.is_for_kernel()
        && (u.enabled("-fexceptions", "-fno-exceptions", false) | throws(u) | is_asynchronous(u))
}

fn is_asynchronous(u: &Unit) -> bool {
    u.has(Change::AsyncExceptionsEverywhere)
        && u.enabled("-fasync-exceptions", "-fno-async-exceptions", false)
}

pub(super) const EXCEPTIONS: &[Rule] = rules! {
    If(|u| u.is_for_kernel(), rules! {
        Claim(&EXCEPTION_SWITCHES);
        Claim(&[
            "-fobjc-exceptions",
            "-fno-objc-exceptions",
            "-fasync-exceptions",
            "-fno-async-exceptions",
        ]);
    });
    If(|u| !u.is_for_kernel(), rules! {
        "async-exceptions" When("-fasync-exceptions", is_asynchronous)
            "Hardware faults can be caught like exceptions.";
        "cxx-exceptions" When("-fcxx-exceptions", throws)
            "try and throw are accepted. A device compile needs that to parse the host's code.";
        "ignore-exceptions" Last("-fignore-exceptions")
            "Handlers are parsed, but nothing is assumed to throw.";
        "nothrow-exception-objects"
            On("-fassume-nothrow-exception-dtor", "-fno-assume-nothrow-exception-dtor")
            "Destroying a caught exception is assumed never to throw.";
        "exceptions" When("-fexceptions", has_exceptions)
            "Functions get the cleanups that run when an exception passes.";
    });
    "exception-model" Write(|u, args| {
        let opt = u.last([
            "-fsjlj-exceptions",
            "-fseh-exceptions",
            "-fdwarf-exceptions",
            "-fwasm-exceptions",
        ]);
        let model = opt.and_then(|opt| opt.key().strip_prefix("-f")?.strip_suffix("-exceptions"));
        args.words.extend(model.map(|model| ["-exception-model=", model].concat()));
    }) "The mechanism that unwinds the stack.";
    Table(super::dialect::WINDOWS_UNWINDING);
};

pub(super) const TYPES: &[Rule] = rules! {
    Table(SANE_NEW);
    "shared-vtables" Off("-fassume-unique-vtables", "-fno-assume-unique-vtables")
        "A class may have several vtables, so dynamic_cast cannot just compare them.";
    "template-template-arguments" Write(template_matching)
        "Whether a template argument may match a template parameter loosely, as in C++17.";
    "sized-delete" Write(|u, args| {
        let opt = u.last(["-fsized-deallocation", "-fno-sized-deallocation"]);
        opt.filter(|opt| opt.is("-fsized-deallocation") || u.has(Change::NewerCxxDefaults))
            .inspect(|opt| args.render(opt));
    }) "Whether delete is told the size of what it frees.";
    "aligned-new" Write(|u, args| {
        if let Some(opt) =
            u.last(["-faligned-allocation", "-fno-aligned-allocation", "-faligned-new="])
        {
            args.push(if opt.is("-faligned-new=") { "-faligned-allocation" } else { opt.key() });
        }
    }) "Whether new is told the alignment of an over-aligned type.";
    "new-alignment" Write(|u, args| {
        args.words.extend(
            u.value(["-fnew-alignment=", "-faligned-new="])
                .map(|n| ["-fnew-alignment=", n].concat()),
        );
    }) "The alignment that plain new guarantees.";
    "constant-cf-strings" When("-fno-constant-cfstrings", |u| {
        !u.enabled("-fconstant-cfstrings", "-fno-constant-cfstrings", true)
            || !u.enabled("-mconstant-cfstrings", "-mno-constant-cfstrings", true)
    }) "CoreFoundation strings are made at run time.";
    "pascal-strings" On("-fpascal-strings", "-fno-pascal-strings")
        "A string may start with its own length.";
    "packing" Write(|u, args| match u.last("-fpack-struct=") {
        Some(opt) => args.render(opt),
        None if u.enabled("-fpack-struct", "-fno-pack-struct", false) => {
            args.push("-fpack-struct=1")
        }
        None => {}
    }) "No member of a struct is aligned to more bytes than this.";
    "largest-alignment" Write(|u, args| {
        let is_off = u.given("-fno-max-type-align");
        u.last("-fmax-type-align=").filter(|_| !is_off).inspect(|opt| args.render(opt));
    }) "A pointer is never assumed to be aligned to more bytes than this.";
    "no-identification" Off("-Qy", "-Qn") "The object does not name the compiler that made it.";
    "common" On("-fcommon", "-fno-common")
        "A C variable may be defined in several files, and the linker merges them.";
    Check(refuse_old_dialects);
};

fn template_matching(u: &Unit, args: &mut Args) {
    let names = ["-frelaxed-template-template-args", "-fno-relaxed-template-template-args"];
    let Some(opt) = u.last(names) else { return };
    let (is_on, is_default) = (opt.is(names[0]), u.has(Change::NewerCxxDefaults));
    if is_default {
        let group =
            if is_on { "deprecated" } else { "deprecated-no-relaxed-template-template-args" };
        u.warn(group, format!("argument '{}' is deprecated", opt.text()));
    }
    if is_on != is_default {
        args.render(opt);
    }
}

fn refuse_old_dialects(u: &Unit) {
    if let Some(opt) = u.last_unless(&["-funsigned-bitfields"], "-fsigned-bitfields") {
        u.warn("", format!("the clang compiler does not support '{}'", opt.text()));
    }
    u.last_unless(&["-fno-for-scope"], "-ffor-scope").inspect(|opt| u.not_supported(&opt.text()));
    for opt in ["-finput-charset=", "-fexec-charset="].into_iter().filter_map(|name| u.last(name)) {
        if !opt.value().eq_ignore_ascii_case("utf-8") {
            u.invalid_value(opt, opt.value());
        }
    }
}
