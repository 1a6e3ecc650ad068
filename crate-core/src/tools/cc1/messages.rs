//! The compiler's own diagnostics: which warnings, how many, and how they look.

use super::{Rule, Unit};
use crate::Change;
use crate::numbers::any_radix;
use crate::prelude::*;
use crate::session::Args;

pub(super) const WARNINGS: &[Rule] = rules! {
    Check(warn_of_ignored_options);
    Claim(&["-flto=", "-fno-lto"]);
    "remarks" All(&["R_Group"]) "Chooses which optimisation remarks are printed.";
    "warnings" All(&["W_Group"]) "Warning options go to every compile, host and device alike.";
    "module-warnings" All(&["-Wsystem-headers-in-module="])
        "This system module's headers get warnings too.";
    "pedantic" OnAs("-pedantic", "-no-pedantic", "-pedantic")
        "Every extension to the standard gets a warning.";
    "pedantic-errors" Last("-pedantic-errors") "Every extension to the standard is an error.";
    "no-warnings" Last("-w") "All warnings are silenced.";
};

fn warn_of_ignored_options(u: &Unit) {
    for opt in u.matching("clang_ignored_gcc_optimization_f_Group") {
        opt.claim();
        u.warn(
            "ignored-optimization-argument",
            format!("optimization flag '{}' is not supported", opt.text()),
        );
    }
    for opt in u.matching("clang_ignored_legacy_options_Group") {
        opt.claim();
        let message = format!("the flag '{}' has been deprecated and will be ignored", opt.text());
        u.warn("unused-command-line-argument", message);
    }
}

/// Writes a limit, which older compilers take as a separate word.
pub(super) fn limit(u: &Unit, option: &str, args: &mut Args) {
    match u.last(option) {
        Some(opt) if u.has(Change::ValuesJoinTheirOptions) => args.render(opt),
        Some(opt) => args.add(&[option.trim_end_matches('='), opt.value()]),
        None => {}
    }
}

const CONSTEXPR_BACKTRACE: &[Rule] = rules! {
    "constexpr-backtrace" Write(|u, args| limit(u, "-fconstexpr-backtrace-limit=", args))
        "The most constexpr calls that one diagnostic lists.";
};

pub(super) const LIMITS: &[Rule] = rules! {
    "error-limit" Write(|u, args| {
        args.add(&["-ferror-limit", u.value("-ferror-limit=").unwrap_or("19")])
    })
        "The compile gives up after this many errors; later ones mostly follow from the first.";
    With(Change::ValuesJoinTheirOptions, CONSTEXPR_BACKTRACE);
    "macro-backtrace" Write(|u, args| limit(u, "-fmacro-backtrace-limit=", args))
        "The most macro expansions that one diagnostic lists.";
    "template-backtrace" Write(|u, args| limit(u, "-ftemplate-backtrace-limit=", args))
        "The most template instantiations that one diagnostic lists.";
    Without(Change::ValuesJoinTheirOptions, CONSTEXPR_BACKTRACE);
    "spelling-limit" Write(|u, args| limit(u, "-fspell-checking-limit=", args))
        "The most unknown names for which a correction is sought.";
    "snippet-lines" Last("-fcaret-diagnostics-max-lines=")
        "The most source lines that one diagnostic shows.";
    "message-width" Write(|u, args| {
        let Some(opt) = u.last("-fmessage-length=") else { return };
        match any_radix(opt.value()).and_then(|width| u32::try_from(width).ok()) {
            Some(0) => {}
            Some(width) => args.push(format!("-fmessage-length={width}")),
            None => u.invalid_argument(opt),
        }
    }) "Diagnostics are wrapped at this column.";
};

pub(super) const STYLE: &[Rule] = rules! {
    "carets" Off("-fcaret-diagnostics", "-fno-caret-diagnostics")
        "Diagnostics do not show the source line.";
    "fix-its" Off("-fdiagnostics-fixit-info", "-fno-diagnostics-fixit-info")
        "Diagnostics suggest no fixes.";
    "warning-names" Off("-fdiagnostics-show-option", "-fno-diagnostics-show-option")
        "Warnings do not name their -W option.";
    "categories" Value("-fdiagnostics-show-category=", "-fdiagnostics-show-category")
        "Diagnostics give their category, for an IDE to group them by.";
    "hotness" On("-fdiagnostics-show-hotness", "-fno-diagnostics-show-hotness")
        "Remarks say how often their code ran.";
    "hotness-threshold" Last("-fdiagnostics-hotness-threshold=")
        "Remarks about colder code are dropped.";
    "misexpect-tolerance" Last("-fdiagnostics-misexpect-tolerance=")
        "By how many percent a __builtin_expect may be wrong without a warning.";
    "inlining-chain"
        Either("-fdiagnostics-show-inlining-chain", "-fno-diagnostics-show-inlining-chain")
        "Whether the backend's diagnostics list the calls that were inlined.";
    "diagnostics-format" Write(|u, args| {
        let Some(format) = u.value("-fdiagnostics-format=") else { return };
        args.add(&["-fdiagnostics-format", format]);
        if is_among(format, "sarif SARIF") && u.has(Change::SarifDiagnostics) {
            u.warn(
                "sarif-format-unstable",
                "diagnostic formatting in SARIF mode is currently unstable",
            );
        }
    }) "Diagnostics are laid out for this kind of reader.";
    "note-includes"
        Either("-fdiagnostics-show-note-include-stack", "-fno-diagnostics-show-note-include-stack")
        "Whether notes say how their file was included.";
    "colour" Write(colour) "The driver decides on colour, and the compiler follows it.";
    "ansi-colours" Last("-fansi-escape-codes")
        "Colours use escape codes, even on a Windows console.";
    "locations" Off("-fshow-source-location", "-fno-show-source-location")
        "Diagnostics name no file or line.";
    "line-numbers" Off("-fdiagnostics-show-line-numbers", "-fno-diagnostics-show-line-numbers")
        "Quoted source has no line numbers in its margin.";
    "absolute-paths" Last("-fdiagnostics-absolute-paths") "Diagnostics give absolute paths.";
    "columns" Off("-fshow-column", "-fno-show-column") "Diagnostics name no column.";
    "spelling" Off("-fspell-checking", "-fno-spell-checking")
        "No corrections are sought for unknown names.";
    "suppressions" Last("--warning-suppression-mappings=")
        "This file silences warnings in chosen paths.";
};

fn colour(u: &Unit, args: &mut Args) {
    const WHEN: &str = "-fdiagnostics-color=";
    if let Some(opt) = u.last(WHEN).filter(|opt| !is_among(opt.value(), "always never auto")) {
        match u.has(Change::BadColourIsInvalidArgument) {
            true => u.invalid_argument(opt),
            false => u.not_supported(&opt.text()),
        }
    }
    let names = ["-fcolor-diagnostics", "-fno-color-diagnostics", WHEN];
    u.claim(names);
    // The driver made up its mind from the typed command, before any -Xarch_ option applied.
    let typed = u.driver.typed_options.seen_early(u.release);
    let Some(opt) = u.with(&typed).peek(names) else { return };
    if opt.is(names[0]) || opt.value() == "always" {
        args.push(names[0]);
    } else if (opt.is(names[1]) || opt.value() == "never") && u.has(Change::NoColourForwarded) {
        args.push(names[1]);
    }
}
