//! What differs between two plans: first in meaning, then job by job and word by word.
//!
//! ```
//! use offplan_core::{Machine, Release, compare, plan};
//!
//! let on = |major| {
//!     let release = Release::new(major).unwrap();
//!     let machine = Machine::builtin("workstation", release).unwrap();
//!     plan(&["clang++", "-c", "a.cu", "--offload-arch=sm_80"], &machine, release)
//! };
//! let comparison = compare::compare(&on(19), &on(20));
//! assert!(comparison.findings.iter().any(|it| it.sentence.starts_with("PTX is no longer embedded")));
//! ```

mod findings;
mod noise;
mod pairs;
mod text;
mod words;

pub(crate) use noise::Noise;

use crate::explain::{hazards, read};
use crate::plan::Cause;
use crate::prelude::*;
use crate::{Change, Plan, Release};
use serde::Serialize;

/// Temporary names, CUIDs and the release's number in its own paths do not count as differences.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The weightiest first. It is empty only if the plans are the same.
    pub findings: Vec<Finding>,
    pub jobs: Vec<JobPair>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// `errors`, `hazards`, `images`, `gpus`, `outputs`, `installations`, `programs`,
    /// `settings`, `warnings` or `arguments`.
    pub topic: &'static str,
    /// What the second plan does, as against the first.
    pub sentence: String,
    /// The release changes behind it.
    pub changes: Vec<Change>,
}

/// A job of one plan with its counterpart in the other, if it has one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobPair {
    /// Such as `ptxas for sm_80, a.cu`.
    pub title: String,
    /// A position in [`Plan::jobs`], then positions in the inner jobs.
    pub before: Option<Vec<usize>>,
    pub after: Option<Vec<usize>>,
    /// The program and arguments of both, merged in order.
    pub words: Vec<Words>,
    /// The release changes behind the differences.
    pub changes: Vec<Change>,
}

impl JobPair {
    pub fn differs(&self) -> bool {
        self.words.iter().any(|words| words.status != Status::Same)
    }
}

/// One argument with its values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Words {
    pub status: Status,
    pub words: Vec<String>,
    pub rule: &'static str,
    pub reason: &'static str,
    /// The release changes that its rule read, if it differs.
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    Same,
    Removed,
    Added,
    /// Both have it, in different places. It is listed where the second has it.
    Moved,
}

pub fn compare(before: &Plan, after: &Plan) -> Comparison {
    let sides = Sides { before, after };
    let jobs = pairs::pairs(sides);
    Comparison { findings: findings::findings(sides, &jobs), jobs }
}

/// One command on one release, in a strip of all of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stop {
    pub release: Release,
    pub outcome: Outcome,
    /// The first error, hazard or thing that is not modelled.
    pub cause: Option<String>,
    /// How the plan differs from that of the release before.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    Works,
    /// The driver accepts it, and a later tool does not.
    Hazard,
    Fails,
    Unmodelled,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Works => "works",
            Outcome::Hazard => "fails later",
            Outcome::Fails => "fails",
            Outcome::Unmodelled => "not modelled",
        }
    }
}

/// Where a command fails and where its plan changes, given its plans from the oldest release on.
pub fn strip(plans: &[Plan]) -> Vec<Stop> {
    let stop = |(index, plan): (usize, &Plan)| {
        let (outcome, cause) = if let Some(what) = plan.unmodelled.first() {
            (Outcome::Unmodelled, Some(format!("{what} is not modelled")))
        } else if let Some(error) = read::errors(plan).next() {
            (Outcome::Fails, Some(error.message.clone()))
        } else if let Some(hazard) = hazards(plan).into_iter().next() {
            (Outcome::Hazard, Some(hazard.message))
        } else {
            (if plan.exit_status == 0 { Outcome::Works } else { Outcome::Fails }, None)
        };
        let earlier = index.checked_sub(1).map(|index| compare(&plans[index], plan).findings);
        Stop { release: plan.release, outcome, cause, findings: earlier.unwrap_or_default() }
    };
    plans.iter().enumerate().map(stop).listed()
}

#[derive(Clone, Copy)]
struct Sides<'a> {
    before: &'a Plan,
    after: &'a Plan,
}

impl Sides<'_> {
    /// Adds the changes among `causes` that one release has and the other lacks.
    fn add_changes(self, causes: &[Cause], changes: &mut Vec<Change>) {
        for cause in causes {
            if let &Cause::Change { change, .. } = cause
                && self.before.release.has(change) != self.after.release.has(change)
            {
                read::add_once(changes, change);
            }
        }
    }
}
