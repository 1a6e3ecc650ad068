//! A plan as a piece of HTML that needs neither a script nor a style sheet.

use super::graph::lane_name;
use super::visible;
use crate::plan::{Job, Severity};
use crate::prelude::*;
use crate::{Plan, paste};

/// Text for an element or a quoted attribute, on one line of source.
pub fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '"' => out += "&quot;",
            '\n' => out += "&#10;",
            '\t' => out += "&#9;",
            '\r' => {}
            c => out.extend(visible(c.encode_utf8(&mut [0; 4]))),
        }
    }
    out
}

/// `<offload-plan>` with the attributes that are not empty, around a fallback that is HTML already.
pub fn element(attributes: &[(&str, String)], fallback: &str) -> String {
    let mut out = String::from("<offload-plan");
    for (name, value) in attributes.iter().filter(|row| !row.1.is_empty()) {
        out += &format!(" {name}=\"{}\"", escape(value));
    }
    out + ">" + fallback + "</offload-plan>"
}

pub(super) fn write(plan: &Plan) -> String {
    let (command, release) = (escape(&paste::join(&plan.command)), plan.release);
    let mut out = format!("<p><code>{command}</code> (clang {release})</p>\n");
    let mut say = |label: &str, text: &str| {
        out += &format!("<p><strong>{label}:</strong> {}</p>\n", escape(text));
    };
    plan.unmodelled.iter().for_each(|gap| say("Not modelled", gap));
    for said in plan.diagnostics.iter().filter(|said| said.severity >= Severity::Warning) {
        say(if said.severity == Severity::Warning { "Warning" } else { "Error" }, &said.message);
    }
    if !plan.jobs.is_empty() {
        out += &shrinking(&super::svg(plan));
        write_jobs(&mut out, &plan.jobs);
    }
    out
}

/// The picture at its own size, or smaller where the page is narrower.
fn shrinking(svg: &str) -> String {
    let (start, rest) = svg.split_once(" width=\"").unwrap_or((svg, "\""));
    let rest = rest.split_once('"').map_or(rest, |pair| pair.1);
    format!("{start} width=\"100%\" preserveAspectRatio=\"xMinYMin\"{rest}")
}

fn write_jobs(out: &mut String, jobs: &[Job]) {
    *out += "<ol>\n";
    for job in jobs {
        let words: Vec<&str> = [job.program.as_str()].into_iter().chain(job.words()).listed();
        let (lane, line) = (escape(&lane_name(&job.lane)), escape(&paste::join(&words)));
        let tool = job.tool;
        *out += &format!(
            "<li><details><summary>{tool} ({lane})</summary><code>{line}</code></details>"
        );
        if !job.inner.is_empty() {
            write_jobs(out, &job.inner);
        }
        *out += "</li>\n";
    }
    *out += "</ol>\n";
}
