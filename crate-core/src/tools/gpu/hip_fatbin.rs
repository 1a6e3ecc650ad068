//! HIP's fat binary, and the host object that holds one after a relocatable link.

use super::bundler::{self, bundle_triple};
use super::{add_output, paths, run_part, scratch_file};
use crate::file_type::FileType;
use crate::jobs::{File, Step};
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::toolchain::gpu::code_object_version;
use crate::trace::Fact;
use crate::triple::Triple;
use crate::{Change, path};
use md5::{Digest, Md5};

pub(super) fn bundle(cx: Cx, step: &Step, output: &Fact<String>) {
    let mut line = Line::new(cx);
    line.add(
        "bundler/fat-binary-type",
        "A fat binary is bundled in the format for objects.",
        &["-type=o"],
    );
    line.add(
        "bundler/alignment",
        "Each code object starts on a page, so that the runtime can load it where it lies.",
        &["-bundle-align=4096"],
    );
    line.rule(
        "bundler/fat-binary-targets",
        "The runtime picks a code object by these names. The bundler insists on a host entry, which stays empty.",
        |args| {
            let environment = if cx.has(Change::FatBinaryHostHasEnvironment) { "-gnu" } else { "" };
            let is_v4 = step.toolchain.triple.is_amdgcn() && code_object_version(cx) >= 4;
            let kind = if is_v4 { "hipv4" } else { "hip" };
            let mut targets = format!("-targets=host-x86_64-unknown-linux{environment}");
            // The drivers take the arches in different orders.
            cx.cite(&step.graph.driver);
            for input in step.inputs {
                targets += &format!(",{kind}-{}", entry_name(cx, step, input));
            }
            args.push(targets);
        },
    );
    let inputs = step.inputs.iter().map(|input| input.path.clone());
    let inputs: Vec<_> = [Fact::plain("/dev/null".to_owned())].into_iter().chain(inputs).listed();
    bundler::inputs(&mut line, &inputs);
    bundler::outputs(&mut line, core::slice::from_ref(output));
    bundler::compression(&mut line);
    run_part(step, "bundler", bundler::PROGRAM, line, (paths(step.inputs), &output.value));
}

fn entry_name(cx: Cx, step: &Step, input: &File) -> String {
    let action = input.action.map(|action| &step.graph[action]);
    let own = action.and_then(|action| action.toolchain.as_deref());
    let toolchain =
        own.filter(|_| cx.release.has(Change::OneAmdToolchain)).unwrap_or(step.toolchain);
    let spirv = Triple::new("spirv64-amd-amdhsa");
    let (triple, arch) = match action
        .and_then(|action| action.arch.as_ref())
        .map(|arch| arch.get(cx))
    {
        Some(arch) if arch == "amdgcnspirv" && cx.has(Change::SpirvBesideAmdgpu) => (&spirv, arch),
        Some(arch) if !arch.is_empty() => (&toolchain.triple, arch),
        _ => return bundle_triple(cx, &toolchain.triple),
    };
    [triple.arch_name(), triple.vendor(), triple.os(), triple.environment(), arch].join("-")
}

/// The driver writes an assembly file that includes the fat binary, and has it assembled.
pub(super) fn object(cx: Cx, step: &Step) {
    let file =
        |extension| cx.fact(|| scratch_file(cx, path::stem(step.output.name(cx)), extension));
    let (script, fatbin) = (file("mcin"), file("hipfb"));
    bundle(cx, step, &fatbin);
    let suffixes = symbol_suffixes(cx, step);
    if cx.with(&cx.driver.typed_options).given("-fhip-dump-offload-linker-script") {
        admit_unread_objects(cx, step);
        assembly(cx, &suffixes, &fatbin.value).lines().for_each(|text| cx.print(text));
    }
    let uses_clang = cx.fact(|| cx.has(Change::ClangAssemblesFatBinary));
    let mut line = Line::new(cx);
    line.rule("fatbin-object/target", "The object is linked into the host's program.", |args| {
        let host = step.toolchains.host.target(cx).normalized();
        args.add(&[if *uses_clang.get(cx) { "-target" } else { "-triple" }, host.as_str()]);
    });
    add_output(
        &mut line,
        "fatbin-object/output",
        "A host object whose only content is the fat binary.",
        step,
    );
    line.rule(
        "fatbin-object/input",
        "The driver itself writes this assembly file, which includes the fat binary.",
        |args| match *uses_clang.get(cx) {
            true => args.add(&["-x", "assembler", script.get(cx), "-c"]),
            false => args.add(&[script.get(cx), "--filetype=obj"]),
        },
    );
    let (tool, program) =
        if uses_clang.value { ("clang", &*cx.driver.clang) } else { ("llvm-mc", "llvm-mc") };
    run_part(step, tool, program, line, (vec![fatbin.value], &step.output.path.value));
}

/// Clang reads the symbols of the user's objects, which a machine file does not hold.
fn admit_unread_objects(cx: Cx, step: &Step) {
    let mut inputs =
        step.graph.actions.iter().filter_map(|action| Some((action.input.as_ref()?, action)));
    let is_unread = |(opt, action): (&crate::options::Opt, &crate::actions::Action)| {
        opt.is("<input>") && action.file_type == FileType::Object && !cx.exists(opt.value())
    };
    if cx.release.has(Change::FatBinarySymbolForEachUnit) && inputs.any(is_unread) {
        cx.not_modelled("the list of fat binary symbols that object files need");
    }
}

/// What each compilation unit appends to the names of the fat binary's symbols, sorted.
fn symbol_suffixes(cx: Cx, step: &Step) -> Vec<String> {
    if !cx.has(Change::FatBinarySymbolForEachUnit) {
        return vec![String::new()];
    }
    let ids =
        step.graph.actions.iter().map(|action| &action.cuid.value).filter(|id| !id.is_empty());
    let hash = |id: &String| {
        Md5::digest(id).iter().take(8).rfold(0, |hash, &byte| hash << 8 | u64::from(byte))
    };
    let mut suffixes: Vec<String> = ids.map(|id| format!("_{:x}", hash(id))).listed();
    sort(&mut suffixes);
    suffixes.dedup();
    if cx.with(&cx.driver.typed_options).given("-v") {
        admit_unread_objects(cx, step);
        if cx.has(Change::FatBinarySymbolsFromLibraries) {
            print_library_search(cx);
        }
        for (what, symbol) in [("fatbin", FATBIN), ("gpubin handle", HANDLE)] {
            for suffix in &suffixes {
                cx.print(&format!("Found undefined HIP {what} symbol: {symbol}{suffix}"));
            }
        }
    }
    suffixes
}

fn print_library_search(cx: Cx) {
    let say = |text: String| cx.print(&format!("HIP fatbin symbol search {text}"));
    let folders = cx.matching("-L");
    folders.iter().for_each(|folder| say(format!("uses library path:  {}", folder.value())));
    let libraries = cx.matching("-l");
    let exact = libraries.iter().filter_map(|opt| opt.value().strip_prefix(':')).map(String::from);
    let plain = libraries.iter().filter(|opt| !opt.value().starts_with(':'));
    for name in exact.chain(plain.map(|opt| format!("lib{}.a", opt.value()))) {
        let mut files = folders.iter().map(|folder| path::join(&[folder.value(), &name]));
        say(match files.find(|file| cx.exists(file)) {
            Some(file) => format!("found library: {file}"),
            None => format!("could not find library: {name}"),
        });
    }
}

const FATBIN: &str = "__hip_fatbin";
const HANDLE: &str = "__hip_gpubin_handle";

/// The text of the assembly file. The first unit's symbols are defined, and the others' alias them.
fn assembly(cx: Cx, suffixes: &[String], fatbin: &str) -> String {
    let mut text =
        "#       HIP Object Generator\n# *** Automatically generated by Clang ***\n".to_owned();
    if let Some((first, others)) = suffixes.split_first() {
        let declare = |symbol: &str, section: &str, alignment: u8| {
            let name = [symbol, first].concat();
            format!(
                "  .protected {name}\n  .type {name},@object\n  .section {section}\n  .globl {name}\n  .p2align {alignment}\n"
            )
        };
        let aliases = |symbol: &str| -> String {
            let alias = |other| {
                format!("  .globl {symbol}{other}\n  .set {symbol}{other},{symbol}{first}\n")
            };
            others.iter().map(alias).collect()
        };
        if cx.has(Change::FatBinarySymbolForEachUnit) {
            text += &declare(HANDLE, ".hip_gpubin_handle,\"aw\"", 3);
            text += &format!("{HANDLE}{first}:\n  .zero 8\n{}", aliases(HANDLE));
        }
        text += &declare(FATBIN, ".hip_fatbin,\"a\",@progbits", 12);
        let quoted = fatbin.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
        text += &format!("{}{FATBIN}{first}:\n  .incbin \"{quoted}\"\n", aliases(FATBIN));
    }
    if cx.has(Change::FatBinaryObjectMarksStack) {
        text += "  .section .note.GNU-stack, \"\", @progbits\n";
    }
    text
}
