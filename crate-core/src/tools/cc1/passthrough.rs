//! Plugins, by-products for other tools, and words that the command hands over as they are.

use super::{Rule, Unit, embedding};
use crate::Change;
use crate::actions::ActionKind;
use crate::options::Opt;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::session::Args;
use crate::tools::host;

pub(super) const RULES: &[Rule] = rules! {
    "summaries" Last("--ssaf-extract-summaries=")
        "The summaries to extract for whole-program analysis.";
    "summary-file" Last("--ssaf-tu-summary-file=") "Where this file's summaries are written.";
    "summary-unit" Last("--ssaf-compilation-unit-id=") "The name of this file in the summaries.";
    "summary-locals" Last("--ssaf-include-local-entities")
        "The summaries cover local entities too.";
    "diagnostics-file" Value("-serialize-diagnostics", "-serialize-diagnostic-file")
        "Diagnostics are also written to this file, for an IDE.";
    "system-comments" Last("-fretain-comments-from-system-headers")
        "Documentation comments in system headers are kept.";
    "variable-lifetimes" Write(|u, args| match u.last("-fextend-variable-liveness=") {
        Some(opt) => args.render(opt),
        None if u.value("O_Group") == Some("g") && u.has(Change::OgKeepsVariablesAlive) => {
            args.push("-fextend-variable-liveness=all");
        }
        None => {}
    }) "Variables stay alive to the end of their scope, so a debugger can show them.";
    "comment-commands" All(&["-fcomment-block-commands="])
        "More commands that documentation comments may use.";
    "all-comments" All(&["-fparse-all-comments"]) "Ordinary comments count as documentation too.";
    "plugin" Each(&["-fplugin="], |_, opt, args| args.add(&["-load", opt.value()]))
        "A plugin for the frontend.";
    "plugin-argument" Each(&["-fplugin-arg-"], plugin_argument)
        "An argument for one frontend plugin.";
    "pass-plugin" All(&["-fpass-plugin="]) "A plugin that adds passes to the optimiser.";
    "overlay" Each(&["-vfsoverlay"], |_, opt, args| args.add(&["--vfsoverlay", opt.value()]))
        "This file lays virtual paths over the real ones.";
    "buffer-suggestions" On("-fsafe-buffer-usage-suggestions", "-fno-safe-buffer-usage-suggestions")
        "Warnings about raw buffers come with fixes.";
    "late-attributes"
        On("-fexperimental-late-parse-attributes", "-fno-experimental-late-parse-attributes")
        "An attribute may name a member that is declared after it.";
    "source-identifier" Write(|u, args| {
        const OPTION: &str = "-funique-source-file-identifier=";
        if u.enabled("-funique-source-file-names", "-fno-unique-source-file-names", false) {
            args.push([OPTION, u.value(OPTION).unwrap_or_else(|| u.source())].concat());
        }
    }) "No other file of the program has this name, so it can make local symbols unique.";
    Table(POINTER_FIELDS);
    "statistics" Write(|u, args| {
        u.var("CC_PRINT_INTERNAL_STAT")
            .inspect(|_| u.not_modelled("statistics asked for by CC_PRINT_INTERNAL_STAT"));
        args.words.extend(
            host::stats_file(u.cx, u.step.output, u.input)
                .map(|file| format!("-stats-file={file}")),
        );
    }) "LLVM's counters of its own work are written here.";
    "xclang" Each(&["-Xclang"], |u, opt, args| {
        // The preprocessed file already holds that header.
        let is_repeat = opt.value() == "-finclude-default-header"
            && u.saves_temps()
            && !u.does(ActionKind::Preprocess);
        if !is_repeat {
            args.push(opt.value());
        }
    }) "-Xclang hands its word to the compiler as it is.";
    "mllvm" Each(&["-mllvm"], |_, opt, args| match opt.value() {
        "-disable-llvm-optzns" => args.push(opt.value()),
        _ => args.render(opt),
    }) "-mllvm hands its word to LLVM's passes as it is.";
    With(Change::SanitizersComeLate, rules! {
        Part(|line, u| u.sanitizers().write(line, u.step));
    });
    "allocation-tokens" Last("-falloc-token-max=")
        "The number of classes that allocations are sorted into.";
    "unoptimised-bitcode" When("-disable-llvm-passes", |u| {
        u.does(ActionKind::Compile)
            && (u.is_host(OffloadKind::OpenMp) || u.saves_temps())
            && !embedding::embeds(u)
    }) "This job only makes bitcode; the one that reads it runs the optimiser.";
    "no-predefined-macros" All(&["-undef"]) "No macros about the system are predefined.";
    "command-in-debug-info" Write(|u, args| {
        if u.enabled("-grecord-command-line", "-gno-record-command-line", false) {
            args.add(&["-dwarf-debug-flags", &command_line(u)]);
        }
    }) "The debug info records the command that made it.";
    "command-in-object" Write(|u, args| {
        if let Some(opt) = u.last_unless(&["-frecord-command-line"], "-fno-record-command-line") {
            u.requires(opt, u.is_elf());
            args.add(&["-record-command-line", &command_line(u)]);
        }
    }) "A section of the object records the command that made it.";
};

const PROTECTED_ABI: [&str; 2] = [
    "-fexperimental-pointer-field-protection-abi",
    "-fno-experimental-pointer-field-protection-abi",
];

const POINTER_FIELDS: &[Rule] = rules! {
    "pointer-field-attribute" When("-fexperimental-allow-pointer-field-protection-attr", |u| {
        let on = "-fexperimental-allow-pointer-field-protection-attr";
        u.enabled(on, "-fno-experimental-allow-pointer-field-protection-attr", false)
            || u.enabled(PROTECTED_ABI[0], PROTECTED_ABI[1], false)
    }) "A struct may ask for its pointers to be protected.";
    If(|u| !u.action.is_device(OffloadKind::Cuda), rules! {
        "pointer-fields" On(PROTECTED_ABI[0], PROTECTED_ABI[1])
            "Pointers in most classes are stored in encoded form.";
        "pointer-field-tags" On(
            "-fexperimental-pointer-field-protection-tagged",
            "-fno-experimental-pointer-field-protection-tagged"
        ) "The encoding of a pointer depends on its object's tag.";
    });
};

fn plugin_argument(u: &Unit, opt: &Opt, args: &mut Args) {
    let problem = match opt.value().split_once('-').unwrap_or((opt.value(), "")) {
        ("", "") => "name".to_owned(),
        (plugin, "") => format!("argument for plugin {plugin}"),
        (plugin, argument) => return args.add(&[&["-plugin-arg-", plugin].concat(), argument]),
    };
    u.warn("invalid-command-line-argument", format!("missing plugin {problem} in {}", opt.text()));
}

/// The command as this job sees it, after translation.
fn command_line(u: &Unit) -> String {
    let words = u.options.iter().inspect(|opt| u.cite(&opt.causes)).flat_map(Opt::render);
    let words = core::iter::once(u.driver.clang.clone()).chain(words);
    words.map(|word| word.replace('\\', "\\\\").replace(' ', "\\ ")).listed().join(" ")
}
