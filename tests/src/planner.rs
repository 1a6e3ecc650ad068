//! Offplan's answer to a case, in the form in which clang's is recorded.

use crate::Case;
use crate::transcript::{self, VIEWS};
use offplan_core::{Machine, Plan, paste, plan, plan::Job};
use std::collections::HashMap;

#[derive(PartialEq)]
pub struct Answer {
    pub text: String,
    /// What the plans said is not modelled.
    pub unmodelled: Vec<String>,
}

/// Plans cases, and reads each machine only once.
#[derive(Default)]
pub struct Planner {
    machines: HashMap<(u8, Vec<String>), (Machine, String)>,
}

impl Planner {
    /// The case's machine, and its default triple.
    pub fn machine(&mut self, case: &Case) -> &(Machine, String) {
        self.machines.entry((case.release.major(), case.settings.clone())).or_insert_with(|| {
            let file = case.machine();
            let machine = Machine::from_json(&file.to_string()).expect("the settings make sense");
            (machine, file["target"].as_str().unwrap_or_default().to_owned())
        })
    }

    /// One plan for each command of the case.
    pub fn plans(&mut self, case: &Case, view: Option<&str>) -> Vec<Plan> {
        let (machine, target) = self.machine(case);
        let mut build = paste::Build::default();
        match &case.commands(target, view)[..] {
            [words] => vec![plan(words, machine, case.release)],
            commands => {
                let script: String =
                    commands.iter().map(|words| paste::join(words) + "\n").collect();
                let commands = paste::read(&script, machine).expect("the script holds commands");
                commands
                    .iter()
                    .map(|command| build.add(command, machine, case.release).plan)
                    .collect()
            }
        }
    }

    pub fn answer(&mut self, case: &Case) -> Answer {
        self.answer_in(case, &VIEWS.map(Some))
    }

    /// The part of the answer that `-###` gives, for a third of the work.
    pub fn glance(&mut self, case: &Case) -> Answer {
        self.answer_in(case, &[Some(VIEWS[0])])
    }

    fn answer_in(&mut self, case: &Case, views: &[Option<&str>]) -> Answer {
        let views = if case.is_build() { &[None] } else { views };
        let plans: Vec<Plan> = views.iter().flat_map(|&view| self.plans(case, view)).collect();
        let text = if case.is_build() {
            let mut commands = Vec::new();
            plans.iter().for_each(|plan| list_commands(&plan.jobs, &mut commands));
            transcript::of_build(&commands)
        } else {
            let run = |plan: &Plan| {
                transcript::of_run(&plan.stderr, &plan.stdout, plan.exit_status.into())
            };
            plans.iter().map(run).collect()
        };
        Answer { text, unmodelled: plans.into_iter().flat_map(|plan| plan.unmodelled).collect() }
    }
}

fn list_commands(jobs: &[Job], commands: &mut Vec<Vec<String>>) {
    for job in jobs {
        let words = std::iter::once(job.program.as_str()).chain(job.words());
        commands.push(words.map(str::to_owned).collect());
        list_commands(&job.inner, commands);
    }
}
