//! Small questions about a finished plan, and the phrases that answers share.

use crate::plan::{Diagnostic, Group, Job, Lane, ParsedOption, Search, Severity};
use crate::prelude::*;
use crate::{Plan, Release};

/// Every job, each before those that it starts.
pub(crate) fn all_jobs(jobs: &[Job]) -> Vec<&Job> {
    let mut found = Vec::new();
    for job in jobs {
        found.push(job);
        found.extend(all_jobs(&job.inner));
    }
    found
}

pub(crate) fn has_word(job: &Job, wanted: &str) -> bool {
    job.words().any(|word| word == wanted)
}

/// The word after the last `option`.
pub(crate) fn word_after<'a>(job: &'a Job, option: &str) -> Option<&'a str> {
    job.words().zip(job.words().skip(1)).filter(|pair| pair.0 == option).last().map(|pair| pair.1)
}

/// The last word that starts with `prefix`, and its group.
pub(crate) fn word_starting<'a>(job: &'a Job, prefix: &str) -> Option<(&'a str, &'a Group)> {
    job.args.iter().rev().find_map(|group| {
        Some((group.words.iter().rfind(|word| word.starts_with(prefix))?.as_str(), group))
    })
}

/// Whether it is an offload device, or a GPU that is the command's own target.
pub(crate) fn is_device(lane: &Lane) -> bool {
    let is_gpu = ["nvptx", "amdgcn", "amdgpu"].iter().any(|name| lane.triple.starts_with(name));
    lane.device.is_some() || is_gpu
}

/// The arch that a device job works for.
pub(crate) fn arch(job: &Job) -> Option<&str> {
    let named = || word_after(job, "-target-cpu").or_else(|| word_after(job, "--gpu-name"));
    let bound = job.lane.arch.as_deref().filter(|arch| !arch.is_empty());
    bound.or_else(named).filter(|_| is_device(&job.lane))
}

pub(crate) fn given(plan: &Plan, names: &[&str]) -> bool {
    plan.options.iter().any(|option| names.contains(&option.name))
}

pub(crate) fn option_at(plan: &Plan, position: usize) -> Option<&ParsedOption> {
    // Typed options stand in order, between those of config files.
    let first = plan.options.iter().position(|option| option.position.is_some())?;
    let typed = &plan.options[first..];
    let index = typed.partition_point(|option| option.position.is_some_and(|at| at < position));
    typed.get(index).filter(|option| option.position == Some(position) && option.file.is_none())
}

/// The option at a position of the command, with its values.
pub(crate) fn typed_at(plan: &Plan, position: usize) -> String {
    match option_at(plan, position) {
        Some(option) => option.words.join(" "),
        None => plan.command.get(position).cloned().unwrap_or_default(),
    }
}

pub(crate) fn errors(plan: &Plan) -> impl Iterator<Item = &Diagnostic> {
    plan.diagnostics.iter().filter(|diagnostic| diagnostic.severity >= Severity::Error)
}

pub(crate) fn search<'a>(plan: &'a Plan, subject: &str) -> Option<&'a Search> {
    plan.searches.iter().find(|search| search.subject == subject)
}

/// Adds an item to a short list, unless it is there.
pub(crate) fn add_once<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

/// "a, b and c", cut short if there are many.
pub(crate) fn list(items: &[String]) -> String {
    const MOST: usize = 8;
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > MOST + 1 => {
            format!("{} and {} more", items[..MOST].join(", "), items.len() - MOST)
        }
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// "clang 19", "clang 17 to 21" or "clang 20 and later", for a run of releases.
pub(crate) fn releases(mut run: impl Iterator<Item = Release>) -> String {
    match (run.next(), run.last()) {
        (None, _) => "no release".into(),
        (Some(only), None) => format!("clang {only}"),
        (Some(first), Some(last)) if last == Release::default() => {
            format!("clang {first} and later")
        }
        (Some(first), Some(last)) => format!("clang {first} to {last}"),
    }
}
