//! What adding a flag would change in a plan, in a few lines.

use super::arguments::without_noise;
use super::focus::all_jobs;
use offplan_core::Plan;
use offplan_core::export::graph::lane_name;
use offplan_core::plan::Job;

#[derive(Debug, Default, PartialEq)]
pub struct JobChange {
    /// Such as `ptxas, sm_80`.
    pub job: String,
    pub is_new: bool,
    pub is_gone: bool,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Preview {
    /// Diagnostics, and what is not modelled, that only the new plan has.
    pub messages: Vec<String>,
    pub jobs: Vec<JobChange>,
}

/// What `from` has beyond `other`, counting repeats.
fn beyond(from: &[String], other: &[String]) -> Vec<String> {
    let mut unmatched: Vec<&String> = other.iter().collect();
    let is_extra = |word: &&String| {
        let found = unmatched.iter().position(|known| known == word);
        found.map(|at| unmatched.remove(at)).is_none()
    };
    from.iter().filter(is_extra).cloned().collect()
}

pub fn preview(before: &Plan, after: &Plan) -> Preview {
    let messages = |plan: &Plan| -> Vec<String> {
        let gaps = plan.unmodelled.iter().map(|gap| format!("not modelled: {gap}"));
        plan.diagnostics.iter().map(|said| said.message.clone()).chain(gaps).collect()
    };
    let name = |job: &Job| format!("{}, {}", job.tool, lane_name(&job.lane));
    let groups = |job: &Job| -> Vec<String> {
        let words = job.args.iter().map(|group| group.words.iter().map(|word| without_noise(word)));
        words.map(|words| Vec::from_iter(words).join(" ")).collect()
    };
    let mut old: Vec<&Job> = all_jobs(before).into_iter().map(|(_, job)| job).collect();
    let mut jobs = Vec::new();
    for (_, job) in all_jobs(after) {
        let mut change = JobChange { job: name(job), ..JobChange::default() };
        match old.iter().position(|old| old.tool == job.tool && old.lane.arch == job.lane.arch) {
            Some(at) => {
                let (was, is) = (groups(old.remove(at)), groups(job));
                (change.added, change.removed) = (beyond(&is, &was), beyond(&was, &is));
            }
            None => change.is_new = true,
        }
        if change.is_new || change.added.len() + change.removed.len() > 0 {
            jobs.push(change);
        }
    }
    jobs.extend(old.iter().map(|job| JobChange {
        job: name(job),
        is_gone: true,
        ..JobChange::default()
    }));
    Preview { messages: beyond(&messages(after), &messages(before)), jobs }
}
