//! Errors and hazards, each with the fixes that planning again has shown to work.

use super::edit::Edit;
use super::hazards::{Hazard, hazards};
use super::read::errors;
use super::remedies;
use crate::plan::Severity;
use crate::prelude::*;
use crate::{Machine, Plan};
use alloc::collections::BTreeSet;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    pub kind: ProblemKind,
    /// The name of the check that found a hazard, such as `ptxas-arch`.
    pub check: Option<&'static str>,
    /// Clang's message for an error or a warning, and offplan's for a hazard.
    pub message: String,
    /// What lies behind it; empty if offplan has nothing to add.
    pub advice: String,
    /// The typed words that it is about.
    pub flags: Vec<usize>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProblemKind {
    Error,
    Warning,
    /// The driver accepts the command, but a later tool rejects it or the result cannot run.
    Hazard,
}

/// A command whose plan lacks the problem, and has no error that the first plan lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    pub title: String,
    pub command: Vec<String>,
    /// A hazard that the new command has and the old one did not show.
    pub caveat: Option<String>,
}

const MOST_FIXES: usize = 3;
/// How many options or actions may be planned again in all. A very large plan gets no fixes.
const BUDGET: usize = 6000;
/// Problems beyond these are listed without advice.
const MOST_ADVISED: usize = 24;

/// Each distinct error and warning in clang's order, and then the hazards.
pub fn problems(plan: &Plan, machine: &Machine) -> Vec<Problem> {
    let found = hazards(plan);
    let mut trial = Trial { plan, machine, hazards: &found, budget: BUDGET };
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for diagnostic in plan.diagnostics.iter().filter(|it| it.severity >= Severity::Warning) {
        if !seen.insert(diagnostic.message.as_str()) {
            continue;
        }
        let kind = if diagnostic.severity == Severity::Warning {
            ProblemKind::Warning
        } else {
            ProblemKind::Error
        };
        let is_advised = problems.len() < MOST_ADVISED;
        let remedy = if is_advised {
            remedies::of_message(plan, machine, diagnostic)
        } else {
            Default::default()
        };
        let (message, flags) = (diagnostic.message.clone(), diagnostic.flags.clone());
        let problem =
            Problem { kind, check: None, message, advice: remedy.advice, flags, fixes: Vec::new() };
        problems.push(trial.with_fixes(problem, remedy.edits));
    }
    for hazard in &found {
        let Hazard { check, message, advice, flags, .. } = hazard.clone();
        let problem = Problem {
            kind: ProblemKind::Hazard,
            check: Some(check),
            message,
            advice,
            flags,
            fixes: Vec::new(),
        };
        let edits = if problems.len() < MOST_ADVISED {
            remedies::of_hazard(plan, machine, hazard)
        } else {
            Vec::new()
        };
        problems.push(trial.with_fixes(problem, edits));
    }
    problems
}

struct Trial<'a> {
    plan: &'a Plan,
    machine: &'a Machine,
    hazards: &'a [Hazard],
    budget: usize,
}

impl Trial<'_> {
    fn with_fixes(&mut self, mut problem: Problem, edits: Vec<Edit>) -> Problem {
        for edit in edits {
            let command = edit.words();
            let is_new = command != self.plan.command
                && problem.fixes.iter().all(|fix| fix.command != command);
            let cost = self.plan.options.len().max(self.plan.actions.len()).max(50);
            if is_new && problem.fixes.len() < MOST_FIXES && self.budget >= cost {
                self.budget -= cost;
                let fix = self.outcome(&problem, &command).map(|caveat| Fix {
                    title: edit.title(),
                    command,
                    caveat,
                });
                let sound = problem.fixes.partition_point(|fix| fix.caveat.is_none());
                match fix {
                    Some(fix) if fix.caveat.is_none() => problem.fixes.insert(sound, fix),
                    fix => problem.fixes.extend(fix),
                }
            }
        }
        problem
    }

    /// The fix's caveat, if the command is a fix.
    fn outcome(&self, problem: &Problem, command: &[String]) -> Option<Option<String>> {
        let after = crate::plan(command, self.machine, self.plan.release);
        let is_old = |message: &str| errors(self.plan).any(|old| old.message == message);
        let is_sound = errors(&after).all(|error| is_old(&error.message))
            && after.unmodelled.iter().all(|what| self.plan.unmodelled.contains(what))
            && after.exit_status <= self.plan.exit_status
            && after.diagnostics.iter().all(|said| said.message != problem.message);
        let mut left = hazards(&after);
        let remains = left.iter().any(|hazard| hazard.message == problem.message);
        left.retain(|hazard| self.hazards.iter().all(|old| old.message != hazard.message));
        let caveat = left.into_iter().next().map(|hazard| hazard.message);
        // Only an error can have hidden a hazard that was there all along.
        let is_worse = caveat.is_some() && problem.kind != ProblemKind::Error;
        (is_sound && !remains && !is_worse).then_some(caveat)
    }
}
