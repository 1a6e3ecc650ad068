//! The static analyzer.

use super::{Rule, Unit};
use crate::Change;
use crate::actions::ActionKind;
use crate::prelude::*;
use crate::session::Args;

pub(super) const RULES: &[Rule] = rules! {
    If(|u| u.does(ActionKind::Analyze) && u.options.contains("--analyze"), ANALYSIS);
    "analyzer-macro" When("-setup-static-analyzer", |u| {
        (u.does(ActionKind::Analyze) || u.does(ActionKind::Preprocess)) && u.given("--analyze")
    }) "Code can tell by __clang_analyzer__ that it is being analysed.";
    "analyzer-config" When("-analyzer-config-compatibility-mode=true", |u| {
        u.passes("-Xclang", "-analyzer-config") || u.passes("-Xanalyzer", "-analyzer-config")
    }) "An analyzer setting that this release does not know is ignored.";
};

const ANALYSIS: &[Rule] = rules! {
    With(Change::AnalyzerNamesItsStore, rules! {
        "analyzer-store" Always("-analyzer-store=region -analyzer-opt-analyze-nested-blocks")
            "The analyzer models memory by regions, and follows nested blocks.";
    });
    "analyzer-checkers" Write(checkers) "The checks that run unless the command opts out.";
    "analyzer-output" Write(|u, args| {
        args.add(&["-analyzer-output", u.value("--analyzer-output").unwrap_or("plist")]);
    }) "The format of the analyzer's report.";
    "analyzer-quiet" Always("-w") "Ordinary warnings would bury the analyzer's findings.";
    "analyzer-arguments" Values(&["-Xanalyzer"])
        "-Xanalyzer hands its word to the analyzer as it is.";
};

fn checkers(u: &Unit, args: &mut Args) {
    if u.given("--analyzer-no-default-checks") {
        return;
    }
    let mut add = |package: &str, names: &str| {
        names.parts(b' ').for_each(|name| args.push(format!("-analyzer-checker={package}{name}")));
    };
    add("", "core apiModeling unix deadcode");
    if u.is_cxx() {
        add("", "cplusplus");
    }
    add("security.insecureAPI.", "UncheckedReturn getpw gets mktemp mkstemp vfork");
    add("nullability.", "NullPassedToNonnull NullReturnedFromNonnull");
}
