//! The jobs that clang's linker wrappers start, which `-###` does not show.
//!
//! This stage reads a finished plan. Like the real wrappers, it knows only their command lines and
//! what their input files hold.

mod device_link;
mod fat_binary;
mod images;
mod linker_wrapper;
mod made;
mod nvlink_wrapper;
mod wrapper;

use crate::plan::{Job, Probe};
use crate::prelude::*;
use crate::session::Session;
use crate::{Machine, Plan, Release, driver};
use alloc::collections::BTreeSet;
use made::Made;

/// Plans the commands of one build in order, so that a link knows what device code earlier
/// commands put into its objects.
///
/// ```
/// use offplan_core::{Build, Machine, Release};
///
/// let release = Release::new(22).unwrap();
/// let machine = Machine::builtin("workstation", release).unwrap();
/// let mut build = Build::default();
/// build.plan(&["clang", "-fopenmp", "--offload-arch=gfx90a", "-c", "a.c"], &machine, release);
/// let link = build.plan(&["clang", "--offload-link", "a.o"], &machine, release);
/// assert_eq!(link.jobs[0].inner[0].lane.arch.as_deref(), Some("gfx90a"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    made: Made,
}

impl Build {
    /// Like [`plan`](crate::plan()). What earlier commands wrote is taken to exist.
    pub fn plan(
        &mut self,
        command: &[impl AsRef<str>],
        machine: &Machine,
        release: Release,
    ) -> Plan {
        let command = command.iter().map(|word| word.as_ref().into()).collect();
        plan(command, machine, release, Some(&mut self.made))
    }
}

/// Runs the driver and unfolds its jobs. Without `made`, no later command needs to know of them.
pub(crate) fn plan(
    command: Vec<String>,
    machine: &Machine,
    release: Release,
    made: Option<&mut Made>,
) -> Plan {
    let session = Session::new(machine, release);
    if let Some(made) = made.as_deref().filter(|made| !made.is_empty()) {
        let is_made = |word: &&String| made.get(&session, word).is_some();
        command.iter().filter(is_made).for_each(|word| session.take_to_exist(word));
    }
    let mut plan = driver::run(&session, command);
    let only_prints = plan.options.iter().any(|option| VIEWS.contains(&option.name));
    if !only_prints && (made.is_some() || plan.jobs.iter().any(is_wrapper)) {
        let probes = session.nested(|session| {
            match made {
                Some(made) => {
                    unfold(session, &mut plan.jobs, made);
                    made.forget_flags(session, &plan.jobs);
                }
                None => unfold(session, &mut plan.jobs, &mut Made::default()),
            }
            session.probes.take().log
        });
        add_probes(&mut plan.probes, probes);
    }
    plan
}

const VIEWS: [&str; 3] = ["-###", "-ccc-print-phases", "-ccc-print-bindings"];

fn is_wrapper(job: &Job) -> bool {
    matches!(job.tool, "linker-wrapper" | "nvlink-wrapper")
}

fn unfold(session: &Session, jobs: &mut [Job], made: &mut Made) {
    for job in jobs {
        if is_wrapper(job) {
            (job.inner, job.inner_notes) = match job.tool {
                "linker-wrapper" => linker_wrapper::jobs(session, job, made),
                _ => nvlink_wrapper::jobs(session, job, made),
            };
        }
        made.learn(session, job);
    }
}

fn add_probes(probes: &mut Vec<Probe>, mut more: Vec<Probe>) {
    let known: BTreeSet<&str> = probes.iter().map(|probe| probe.path.as_str()).collect();
    more.retain(|probe| !known.contains(probe.path.as_str()));
    let mut added = BTreeSet::new();
    probes.extend(more.into_iter().filter(|probe| added.insert(probe.path.clone())));
}
