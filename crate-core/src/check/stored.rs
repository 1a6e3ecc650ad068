//! Plans as check files store them. The text holds only what clang decides, never offplan's own
//! reasons or grouping, so that it stays the same from one version of offplan to the next.

use crate::Plan;
use crate::paste::quote;
use crate::plan::{Job, Lane, Severity};
use crate::prelude::*;

/// The most pairs of lines that are compared to find the smallest difference.
const MAX_PAIRS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Jobs,
    Plan,
    Output,
}

impl Kind {
    pub fn named(name: &str) -> Option<Kind> {
        [Kind::Jobs, Kind::Plan, Kind::Output].into_iter().find(|kind| kind.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Kind::Jobs => "jobs",
            Kind::Plan => "plan",
            Kind::Output => "output",
        }
    }

    pub fn noun(self) -> &'static str {
        if self == Kind::Jobs { "list of jobs" } else { self.name() }
    }

    pub fn write(self, plan: &Plan) -> Vec<String> {
        let mut text = String::new();
        match self {
            Kind::Output => text = [&*plan.stderr, &plan.stdout].concat(),
            Kind::Jobs => write_jobs(&mut text, &plan.jobs, "", false),
            Kind::Plan => {
                for said in &plan.diagnostics {
                    text += &format!("{}: {}\n", severity_name(said.severity), said.message);
                }
                write_jobs(&mut text, &plan.jobs, "", true);
            }
        }
        // What the parser would trim from a line is not stored.
        let end = |c: char| c.is_whitespace() || crate::text::is_invisible(c);
        text.split_terminator(['\n', '\r']).map(|line| line.trim_end_matches(end).into()).listed()
    }

    /// The heading and the lines as they stand in the file.
    pub fn block(self, indent: &str, lines: &[String]) -> Vec<String> {
        let line = |line| format!("{indent}| {line}").trim_end().into();
        [format!("{indent}{}:", self.name())].into_iter().chain(lines.iter().map(line)).listed()
    }
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Note => "note",
        Severity::Remark => "remark",
        Severity::Warning => "warning",
        Severity::Error | Severity::Fatal => "error",
    }
}

/// `host`, an arch, or `device` for a step that works for all arches.
pub(super) fn lane_name(lane: &Lane) -> &str {
    lane.arch.as_deref().unwrap_or(if lane.device.is_some() { "device" } else { "host" })
}

pub(super) fn title(job: &Job) -> String {
    format!("{} for {}", job.tool, lane_name(&job.lane))
}

/// Each option has a line of its own, so that version control shows just what changed.
fn write_jobs(out: &mut String, jobs: &[Job], indent: &str, with_words: bool) {
    for job in jobs {
        *out += &format!("{indent}{}", title(job));
        if with_words {
            *out += &format!(": {}", quote(&job.program));
            let mut awaits_value = false;
            for word in job.words() {
                let is_option = word.starts_with('-');
                *out += &if awaits_value && !is_option {
                    " ".into()
                } else {
                    format!("\n{indent}    ")
                };
                *out += &quote(word);
                awaits_value = is_option;
            }
        }
        out.push('\n');
        write_jobs(out, &job.inner, &format!("{indent}> "), with_words);
    }
}

/// The lines that differ, each run of them under the job that it belongs to.
pub(super) fn difference(stored: &[String], planned: &[String]) -> Vec<String> {
    let (mut out, mut heading) = (Vec::new(), None);
    for (mark, line) in align(stored, planned) {
        let is_heading = !line.trim_start_matches("> ").starts_with("    ");
        if mark == ' ' {
            heading = Some(line).filter(|_| is_heading).or(heading);
        } else {
            let above = heading.take().filter(|_| !is_heading);
            out.extend(above.map(|heading| format!("  {heading}")));
            out.push(format!("{mark} {line}"));
        }
    }
    out
}

/// Every line of both, marked `-`, `+` or with a space, along their longest common subsequence.
fn align<'a>(old: &'a [String], new: &'a [String]) -> Vec<(char, &'a String)> {
    let start = old.iter().zip(new).take_while(|pair| pair.0 == pair.1).count();
    let (same, old, new) = (&old[..start], &old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|pair| pair.0 == pair.1).count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);

    let width = new.len() + 1;
    let mut common = Vec::new();
    if width.saturating_mul(old.len() + 1) <= MAX_PAIRS {
        common.resize(width * (old.len() + 1), 0u16);
        for i in (0..old.len()).rev() {
            for j in (0..new.len()).rev() {
                let at = i * width + j;
                let skipping = common[at + 1].max(common[at + width]);
                common[at] = if old[i] == new[j] { common[at + width + 1] + 1 } else { skipping };
            }
        }
    }
    let left = |i: usize, j| common.get(i.saturating_mul(width).saturating_add(j));
    let mut out: Vec<_> = same.iter().map(|line| (' ', line)).listed();
    let (mut i, mut j) = (0, 0);
    while i < old.len() || j < new.len() {
        if old.get(i) == new.get(j) {
            out.push((' ', &old[i]));
            (i, j) = (i + 1, j + 1);
        } else if j == new.len() || i < old.len() && left(i + 1, j) >= left(i, j + 1) {
            out.push(('-', &old[i]));
            i += 1;
        } else {
            out.push(('+', &new[j]));
            j += 1;
        }
    }
    out
}
