//! The jobs as a shell script.

use super::graph::lane_name;
use super::visible;
use crate::Plan;
use crate::plan::Severity;
use crate::prelude::*;

pub(super) fn write(plan: &Plan) -> String {
    let mut out = String::from("#!/bin/sh\n");
    comment(&mut out, &format!("The jobs that clang {} runs for:", plan.release.version()));
    comment(&mut out, &format!("  {}", shell_words::join(&plan.command)));
    for gap in &plan.unmodelled {
        comment(&mut out, &format!("Not modelled, so clang's jobs may differ: {gap}"));
    }
    for error in plan.diagnostics.iter().filter(|said| said.severity >= Severity::Error) {
        comment(&mut out, &format!("Clang would run nothing, and report: {}", error.message));
    }
    out.push_str("set -e\n");
    for job in &plan.jobs {
        out.push('\n');
        comment(&mut out, &format!("{} for {}", job.tool, lane_name(&job.lane)));
        // A quoted first word is never a keyword or an assignment.
        out += &always_quoted(&job.program);
        for word in job.words() {
            let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:,+@%".contains(c);
            out.push(' ');
            let bare = !word.is_empty() && !word.starts_with('=') && word.chars().all(plain);
            out += &if bare { word.into() } else { always_quoted(word) };
        }
        out.push('\n');
    }
    out
}

fn always_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn comment(out: &mut String, text: &str) {
    out.push_str("# ");
    out.extend(visible(text));
    out.push('\n');
}
