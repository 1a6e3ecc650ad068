//! Code generation: calls and frames, what the optimiser may assume, and the backend.

use super::unit::{bare_name, is_cpu};
use super::{Rule, Unit, debug, language};
use crate::Change;
use crate::numbers::{decimal, version};
use crate::prelude::*;
use crate::session::Args;
use crate::toolchain::host::{Distro, RuntimeLibrary};
use crate::tools::host;
use crate::triple::Triple;

pub(super) const CALLS: &[Rule] = rules! {
    "vector-library" Write(vector_library)
        "Vectorised loops may call this library's maths functions.";
    "merge-constants" On("-fmerge-all-constants", "-fno-merge-all-constants")
        "Equal constants may share an address, which the language forbids.";
    "null-checks" Off("-fdelete-null-pointer-checks", "-fno-delete-null-pointer-checks")
        "Address zero may be valid, so a null check after a use must stay.";
    "lifetime-stores" Off("-flifetime-dse", "-fno-lifetime-dse")
        "Stores just before an object's life ends are kept.";
    With(Change::SymbolRewriteMaps, rules! {
        "rewrite-map" Each(&["-frewrite-map-file="], super::profile::existing_file)
            "Symbols are renamed as this file says.";
    });
    "aix-abi" Write(|u, args| {
        let names = ["-mabi=vec-extabi", "-mabi=vec-default", "-mabi=quadword-atomics"];
        if let Some(opt) = u.last(names) {
            u.requires(opt, false);
            args.render(opt);
        }
    }) "A variant of the AIX ABI, which is passed on although the target lacks it.";
    "frame-size-warning" Write(frame_size) "The backend warns of a stack frame above this size.";
    "jump-tables" Off("-fjump-tables", "-fno-jump-tables")
        "A switch uses branches, never an indirect jump.";
    "accurate-samples" On("-fprofile-sample-accurate", "-fno-profile-sample-accurate")
        "Code without samples is taken to be cold rather than unknown.";
    "assembly-comments" Off("-fpreserve-as-comments", "-fno-preserve-as-comments")
        "Comments in inline assembly are left out of the output.";
    "register-parameters" Value("-mregparm=", "-mregparm")
        "This many arguments travel in registers.";
    Refuse(&["-maix-struct-return", "-msvr4-struct-return"]);
    Refuse(&["-fpcc-struct-return", "-freg-struct-return"]);
    "stdcall" OnAs("-mrtd", "-mno-rtd", "-fdefault-calling-conv=stdcall")
        "A function pops its own arguments.";
    If(|u| u.given("-fenable-matrix"), rules! {
        "matrix" Always("-fenable-matrix -mllvm -enable-matrix")
            "Matrix types need both the language extension and the pass that lowers them.";
        "matrix-layout" Write(matrix_layout) "Whether a matrix is stored by rows or by columns.";
    });
    "frame-pointer" Write(|u, args| args.push(["-mframe-pointer=", frame_pointer(u)].concat()))
        "Which functions keep a frame pointer: it eases unwinding and costs a register.";
    "zeroes-in-bss" Off("-fzero-initialized-in-bss", "-fno-zero-initialized-in-bss")
        "Variables that start as zero are stored in the file like any other.";
};

fn vector_library(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fveclib=") else { return };
    let is_supported = match opt.value() {
        _ if !u.has(Change::VectorLibraryChecked) => true,
        "SVML" => u.triple.is_x86(),
        "SLEEF" | "ArmPL" => u.triple.is_aarch64(),
        "LIBMVEC-X86" => u.triple.is_x86() || u.has(Change::MoreVectorLibrariesChecked),
        "AMDLIBM" => u.triple.is_x86() || !u.has(Change::MoreVectorLibrariesChecked),
        "libmvec" => is_cpu(u.triple) || !u.has(Change::MoreVectorLibrariesChecked),
        _ => true,
    };
    if !is_supported {
        u.unsupported_for_target(opt.value(), &Triple::new(u.triple.arch_name()));
    }
    args.render(opt);
}

fn frame_size(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-Wframe-larger-than=") else { return };
    let is_checked = u.has(Change::FrameSizeChecked);
    if is_checked && decimal::<u32>(opt.value()).is_none() {
        u.invalid_argument(opt);
    } else if opt.value().is_empty() {
        u.error("argument to '-Wframe-larger-than=' is missing (expected 1 value)");
    } else {
        args.push(["-fwarn-stack-size=", opt.value()].concat());
    }
}

fn matrix_layout(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fmatrix-memory-layout=") else { return };
    if is_among(opt.value(), "row-major column-major") {
        args.render(opt);
        args.add(&["-mllvm", &["-matrix-default-layout=", opt.value()].concat()]);
    } else {
        u.invalid_value(opt, opt.value());
    }
}

fn frame_pointer(u: &Unit) -> &'static str {
    let profiles = u.given("-pg") && !u.given("-mfentry");
    let by_default =
        profiles || !(u.triple.is_x86() || u.toolchain.triple.is_amdgcn()) || !u.optimises();
    let kept = u.enabled("-fno-omit-frame-pointer", "-fomit-frame-pointer", by_default);
    let on_arm = u.triple.is_aarch64();
    let in_leaves = !u.enabled("-momit-leaf-frame-pointer", "-mno-omit-leaf-frame-pointer", on_arm);
    let reserved =
        u.enabled("-mreserve-frame-pointer-reg", "-mno-reserve-frame-pointer-reg", false);
    match (kept, in_leaves) {
        (true, true) => "all",
        (true, false) if reserved || !u.has(Change::LeavesMayReuseFramePointer) => "non-leaf",
        (true, false) => "non-leaf-no-reserve",
        (false, _) if reserved => "reserved",
        (false, _) => "none",
    }
}

pub(super) fn check_profiling_has_frames(u: &Unit) {
    if u.given("-pg") && frame_pointer(u) == "none" && !u.given("-mfentry") {
        u.not_allowed_with("-fomit-frame-pointer", "-pg");
    }
}

pub(super) const ASSUMPTIONS: &[Rule] = rules! {
    Check(deprecate_ofast);
    "aliasing" When("-relaxed-aliasing", |u| {
        let names = ["-fstrict-aliasing", "-fno-strict-aliasing", "-Ofast"];
        let ofast = u.uncited(|| u.is_ofast());
        u.last(&names[..2 + usize::from(ofast)]).is_some_and(|opt| opt.is(names[1]))
    }) "Pointers of unrelated types may point to the same memory.";
    With(Change::PointerTypesAliasStrictly, rules! {
        "no-pointer-aliasing" OffAs("-fpointer-tbaa", "-fno-pointer-tbaa", "-no-pointer-tbaa")
            "Alias analysis treats all pointer types as one.";
    });
    Without(Change::PointerTypesAliasStrictly, rules! {
        "pointer-aliasing" OnAs("-fpointer-tbaa", "-fno-pointer-tbaa", "-pointer-tbaa")
            "Alias analysis tells pointer types apart.";
    });
    "member-aliasing" OffAs("-fstruct-path-tbaa", "-fno-struct-path-tbaa", "-no-struct-path-tbaa")
        "Alias analysis ignores which struct a member belongs to.";
    "bool-loads" Write(bool_loads) "What a bool means when its byte is neither 0 nor 1.";
    "strict-enums" On("-fstrict-enums", "-fno-strict-enums")
        "An enum is assumed to stay within its range.";
    "strict-return" Off("-fstrict-return", "-fno-strict-return")
        "Falling off the end of a function is not taken to be unreachable.";
    "placeholders" On("-fallow-editor-placeholders", "-fno-allow-editor-placeholders")
        "An editor's <#placeholder#> is accepted in source.";
    "strict-vtables" On("-fstrict-vtable-pointers", "-fno-strict-vtable-pointers")
        "An object's vtable is assumed never to change.";
    "emit-vtables" On("-fforce-emit-vtables", "-fno-force-emit-vtables")
        "More vtables are visible here, which helps devirtualisation.";
    Table(TAIL_CALLS);
    "block-tail-calls" Off("-fescaping-block-tail-calls", "-fno-escaping-block-tail-calls")
        "Blocks that escape keep their frames during their last call.";
    "bitfield-accesses"
        Either("-ffine-grained-bitfield-accesses", "-fno-fine-grained-bitfield-accesses")
        "Whether a bit-field that fills whole bytes is accessed by itself.";
    Table(VTABLE_FORMAT);
    "block-signatures"
        Either("-fdisable-block-signature-string", "-fno-disable-block-signature-string")
        "Whether blocks go without the string that describes their type.";
    "split-stack" On("-fsplit-stack", "-fno-split-stack") "The stack grows in separate segments.";
    "protect-parentheses" On("-fprotect-parens", "-fno-protect-parens")
        "Even fast maths may not reorder across parentheses.";
};

pub(super) const TAIL_CALLS: &[Rule] = rules! {
    "tail-calls" Write(|u, args| {
        if !u.enabled("-foptimize-sibling-calls", "-fno-optimize-sibling-calls", true) {
            let renamed = u.has(Change::CompilerTakesDriverSpellings);
            args.push(if renamed { "-fno-optimize-sibling-calls" } else { "-mdisable-tail-calls" });
        }
    }) "A last call never becomes a jump, so every frame shows in a backtrace.";
};

pub(super) const VTABLE_FORMAT: &[Rule] = rules! {
    "relative-vtables" Either(
        "-fexperimental-relative-c++-abi-vtables",
        "-fno-experimental-relative-c++-abi-vtables"
    ) "Whether vtables hold offsets, which need no relocation, instead of addresses.";
    "vtable-rtti" Either("-fexperimental-omit-vtable-rtti", "-fno-experimental-omit-vtable-rtti")
        "Whether vtables drop their slot for type information.";
};

fn deprecate_ofast(u: &Unit) {
    let advice = if u.has(Change::AnyOfastIsDeprecated) && u.given("-Ofast") {
        "use '-O3' to enable only conforming optimizations, or consult the documentation for the \
         same behavior"
    } else if u.has(Change::OfastDeprecated) && u.is_ofast() {
        "use '-O3 -ffast-math' for the same behavior, or '-O3' to enable only conforming \
         optimizations"
    } else {
        return;
    };
    u.warn("deprecated-ofast", format!("argument '-Ofast' is deprecated; {advice}"));
}

fn bool_loads(u: &Unit, args: &mut Args) {
    let meaning = match u.last(["-fstrict-bool", "-fno-strict-bool", "-fno-strict-bool="]) {
        Some(opt) if opt.is("-fstrict-bool") => "strict",
        Some(opt) if opt.is("-fno-strict-bool") => "nonstrict",
        Some(opt) if is_among(opt.value(), "truncate nonzero") => opt.value(),
        Some(opt) => {
            u.invalid_value(opt, opt.value());
            ""
        }
        None if u.is_for_kernel() && u.has(Change::KernelsTruncateBools) => "truncate",
        None => return,
    };
    args.push(["-load-bool-from-mem=", meaning].concat());
}

pub(super) const ABI: &[Rule] = rules! {
    "remote-atomics" On("-fatomic-remote-memory", "-fno-atomic-remote-memory")
        "Atomics must also work on another device's memory.";
    "fine-grained-atomics" On("-fatomic-fine-grained-memory", "-fno-atomic-fine-grained-memory")
        "Atomics must also work on memory that the host shares while the kernel runs.";
    With(Change::AtomicsAreTunedOnEveryTarget, rules! {
        "denormal-atomics" On("-fatomic-ignore-denormal-mode", "-fno-atomic-ignore-denormal-mode")
            "Floating-point atomics may use instructions that flush denormals.";
    });
    "extend-arguments" Write(extend_arguments) "Small integer arguments are widened to 64 bits.";
    Refuse(&["-mdouble="]);
    "long-double" LastFor("LongDouble_Group", Triple::is_x86) "The size of long double.";
    "plain-assembly" When("-fno-verbose-asm", |u| {
        let default = !u.triple.is_nvptx() || u.has(Change::PtxHasComments);
        !u.enabled("-fverbose-asm", "-fno-verbose-asm", default)
    }) "Assembly is written without comments.";
    "binutils-version" Write(binutils_version) "The output must suit GNU tools of this version.";
    "external-assembler" When("-no-integrated-as", |u| !u.uses_integrated_assembler())
        "Another program assembles the output, so inline assembly passes through unparsed.";
    "pass-structure" Given("-fdebug-pass-structure", "-mdebug-pass Structure")
        "The backend prints the tree of its passes.";
    "pass-arguments" Given("-fdebug-pass-arguments", "-mdebug-pass Arguments")
        "The backend prints the names of its passes.";
    "constructor-aliases" When("-mconstructor-aliases", |u| !u.triple.is_nvptx())
        "Identical constructors and destructors share one body. PTX has no such aliases.";
    "bitfield-layout" Write(bitfield_layout) "Whose rules lay out bit-fields.";
    With(Change::MsVolatileForwarded, rules! {
        "ms-volatile" On("-fms-volatile", "-fno-ms-volatile")
            "Volatile accesses also order memory.";
    });
    "external-data" Write(|u, args| {
        let opt = u.last(["-fdirect-access-external-data", "-fno-direct-access-external-data"]);
        let differs =
            opt.filter(|opt| opt.is("-fdirect-access-external-data") != (u.pic().level == 0));
        differs.inspect(|opt| args.render(opt));
    }) "Whether another module's data is reached without the offset table.";
    If(|u| is_cpu(u.triple) || !u.has(Change::PltChoiceOnlyForCpus), rules! {
        "plt" Off("-fplt", "-fno-plt")
            "Calls to shared libraries go straight through the offset table.";
    });
    "freestanding" When("-ffreestanding", is_freestanding) "No hosted C library may be assumed.";
    "prototypes-only" Last("-fno-knr-functions") "Every C function needs a prototype.";
    Check(|u| { u.sanitizers(); });
    "hot-check-cutoff" Last("-fallow-runtime-check-skip-hot-cutoff=")
        "Optional run-time checks are dropped from this share of the hottest code.";
    "unwind-tables" Write(|u, args| {
        if let level @ 1.. = unwind_tables(u) {
            args.push(format!("-funwind-tables={level}"));
        }
    }) "The stack can be unwound from calls (1), or from any instruction (2).";
    "sframe" Write(|u, args| match u.last("--gsframe") {
        Some(opt) if u.triple.is_x86() => args.render(opt),
        Some(opt) => u.unsupported_for_target(bare_name(opt), u.triple),
        None => {}
    }) "Unwind data is also written in the compact SFrame format.";
};

fn extend_arguments(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fextend-arguments=") else { return };
    match opt.value() {
        _ if !u.triple.is_x86() => u.unsupported_for_target(bare_name(opt), u.triple),
        "64" => args.render(opt),
        "32" => {}
        _ => u.invalid_argument(opt),
    }
}

fn binutils_version(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-fbinutils-version=") else { return };
    if opt.value() == "none"
        || matches!(version(opt.value()).as_deref(), Some([1..=u32::MAX] | [1..=u32::MAX, _]))
    {
        args.render(opt);
    } else {
        u.invalid_argument(opt);
    }
}

fn bitfield_layout(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last(["-mms-bitfields", "-mno-ms-bitfields"]) else { return };
    match (u.has(Change::LayoutCompatibilityOption), opt.is("-mms-bitfields")) {
        (true, true) => args.push("-fms-layout-compatibility=microsoft"),
        (true, false) => args.push("-fms-layout-compatibility=itanium"),
        (false, true) => args.render(opt),
        (false, false) => {}
    }
}

fn is_freestanding(u: &Unit) -> bool {
    u.enabled("-ffreestanding", "-fhosted", false) | u.is_for_kernel()
}

fn unwind_tables(u: &Unit) -> u8 {
    let by_target = is_cpu(u.triple) || u.triple.is_amdgcn() && u.has(Change::AmdgpuUnwindTables);
    let default = (by_target || u.sanitizers().needs_unwind_tables(u.cx)) && !is_freestanding(u);
    let anywhere =
        u.enabled("-fasynchronous-unwind-tables", "-fno-asynchronous-unwind-tables", default);
    let at_calls = u.enabled("-funwind-tables", "-fno-unwind-tables", false);
    if anywhere { 2 } else { u8::from(at_calls) }
}

pub(super) const BACKEND: &[Rule] = rules! {
    "global-isel" Write(global_isel) "Chooses between LLVM's two instruction selectors.";
    Table(super::profile::ORDER_FILE);
    "int128" On("-fforce-enable-int128", "-fno-force-enable-int128")
        "__int128 exists even where the target has no such type.";
    "keep-constants" On("-fkeep-static-consts", "-fno-keep-static-consts")
        "Static constants are emitted even if nothing uses them.";
    "keep-variables"
        On("-fkeep-persistent-storage-variables", "-fno-keep-persistent-storage-variables")
        "Every static, global and thread-local variable is emitted, used or not.";
    "member-pointers" On("-fcomplete-member-pointers", "-fno-complete-member-pointers")
        "A pointer to member needs its class to be complete, as on Windows.";
    "no-static-destructors" Off("-fc++-static-destructors", "-fno-c++-static-destructors")
        "Static objects are not destroyed at exit.";
    "static-destructors" Last("-fc++-static-destructors=")
        "Which static objects are destroyed at exit.";
    Part(|line, u| host::machine_outliner(line, u.triple, ""));
    Part(|line, u| host::outline_atomics(line, u.toolchain));
    "no-multiversioning" When("-target-feature -fmv", |u| {
        u.triple.is_aarch64()
            && u.has(Change::AArch64Multiversioning)
            && (u.given("-mno-fmv")
                || u.toolchain.runtime_library(u.cx) != RuntimeLibrary::CompilerRt)
    }) "Function multiversioning needs compiler-rt to detect the processor.";
    "address-significance" When("-faddrsig", |u| {
        let is_gentoo = || u.triple.is_linux() && *Distro::detect(u.cx).get(u.cx) == Distro::Gentoo;
        let default = !u.toolchain.triple.is_spirv()
            && !u.uncited(is_gentoo)
            && u.uses_integrated_assembler();
        u.enabled("-faddrsig", "-fno-addrsig", default)
    }) "A table of symbols whose address matters lets the linker fold the others safely.";
    "cfi-directives" Write(cfi_directives)
        "Call frames are being described, so inline assembly may use .cfi directives.";
    "symbol-partition" Write(|u, args| {
        let Some(opt) = u.last("-fsymbol-partition=") else { return };
        u.requires(opt, u.is_elf());
        args.render(opt);
    }) "This file's symbols belong to a part of the program that loads separately.";
};

fn global_isel(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last(["-fglobal-isel", "-fno-global-isel"]) else { return };
    if opt.is("-fno-global-isel") {
        return args.add(&["-mllvm", "-global-isel=0"]);
    }
    args.add(&["-mllvm", "-global-isel=1"]);
    let gap = match (u.triple.is_aarch64(), u.triple.arch_name()) {
        (true, _) if !u.optimises() => return,
        (true, _) => "is incomplete for this architecture at the current optimization level".into(),
        (false, arch) => format!("for the '{arch}' architecture is incomplete"),
    };
    args.add(&["-mllvm", "-global-isel-abort=2"]);
    u.warn("global-isel", format!("-fglobal-isel support {gap}"));
}

fn cfi_directives(u: &Unit, args: &mut Args) {
    let has_debug_info = || *u.debug().level.get(u.cx) != debug::Level::Nothing;
    let default =
        u.is_elf() && (unwind_tables(u) > 0 || language::has_exceptions(u) || has_debug_info());
    if !u.has(Change::CfiDirectivesOption) {
        args.add(if default { &["-D__GCC_HAVE_DWARF2_CFI_ASM=1"] } else { &[] });
    } else if u.enabled("-fdwarf2-cfi-asm", "-fno-dwarf2-cfi-asm", default) {
        args.push("-fdwarf2-cfi-asm");
    }
}
