//! The commands in the text, read and planned a few at a time so that the page never freezes.

use super::machine::MachineChoice;
use super::state::State;
use offplan_core::paste::{Build, Command, Note, PasteError, Planned, Reader};
use offplan_core::plan::Severity;
use offplan_core::{Machine, Plan, Release};
use std::rc::Rc;

/// A command with its plan.
#[derive(Clone, Debug)]
pub struct Current {
    pub command: Command,
    pub plan: Rc<Plan>,
    /// The machine as planned on, with the command's directory and variables.
    pub machine: Machine,
    pub notes: Vec<Note>,
    /// Response files that were planned as empty.
    pub missing_files: Vec<String>,
}

impl Current {
    fn new(command: &Command, planned: Planned) -> Current {
        Current {
            command: command.clone(),
            plan: Rc::new(planned.plan),
            machine: planned.machine,
            notes: planned.notes,
            missing_files: planned.missing_files,
        }
    }

    /// Plans other words on the same machine and release.
    pub fn plan_instead(&self, words: &[String]) -> Plan {
        offplan_core::plan(words, &self.machine, self.plan.release)
    }
}

/// One line of the list of commands.
pub struct Row {
    pub command: Result<Command, PasteError>,
    /// Such as `a.cu → a.o`.
    pub label: String,
    pub arches: String,
    pub error: Option<String>,
}

/// One machine choice, built once for each release that is asked for.
#[derive(Clone, Default)]
pub struct Machines {
    choice: MachineChoice,
    built: Vec<(Release, Machine)>,
}

impl Machines {
    pub fn get(&mut self, choice: &MachineChoice, release: Release) -> Machine {
        if self.choice != *choice {
            *self = Machines { choice: choice.clone(), built: Vec::new() };
        }
        if let Some((_, machine)) = self.built.iter().find(|built| built.0 == release) {
            return machine.clone();
        }
        // A choice is checked before it enters the state.
        let machine = choice.build(release).unwrap_or_else(|_| Machine::new(""));
        self.built.push((release, machine.clone()));
        machine
    }
}

#[derive(Default)]
pub struct Listing {
    reader: Option<Reader>,
    build: Build,
    machines: Machines,
    pub rows: Vec<Row>,
    /// What was skipped in the text, and advice on the build as a whole.
    pub notes: Vec<Note>,
}

impl Listing {
    pub fn restart(&mut self, state: &State) {
        let mut machines = std::mem::take(&mut self.machines);
        let reader = Reader::new(&state.text, &machines.get(&state.machine, state.release));
        *self = Listing { reader: Some(reader), machines, ..Listing::default() };
    }

    pub fn machine(&mut self, state: &State) -> Machine {
        self.machines.get(&state.machine, state.release)
    }

    /// How much of the text is done, from 0 to 1, while some is left.
    pub fn progress(&self) -> Option<f32> {
        self.reader.as_ref().map(Reader::progress)
    }

    pub fn is_yet_to_start(&self) -> bool {
        self.reader.is_some() && self.rows.is_empty()
    }

    /// Plans the next command, and gives it if it is the picked one.
    pub fn step(&mut self, state: &State) -> Option<Result<Current, PasteError>> {
        let Some(command) = self.reader.as_mut()?.next() else {
            self.notes = self.reader.take()?.notes();
            self.notes.extend(self.build.advice());
            return None;
        };
        let mut row = Row { command, label: String::new(), arches: String::new(), error: None };
        let is_picked = self.rows.len() == state.pick;
        let picked = match &row.command {
            Ok(command) => {
                let release = command.release.unwrap_or(state.release);
                let machine = self.machines.get(&state.machine, release);
                let planned = self.build.add(command, &machine, release);
                let mut said = planned.plan.diagnostics.iter();
                row.error =
                    said.find(|it| it.severity >= Severity::Error).map(|it| it.message.clone());
                row.label = label(&planned.plan);
                row.arches = planned.arches().join(" ");
                is_picked.then(|| Ok(Current::new(command, planned)))
            }
            Err(error) => {
                (row.label, row.error) = ("not read".into(), Some(error.to_string()));
                is_picked.then(|| Err(error.clone()))
            }
        };
        self.rows.push(row);
        picked
    }

    /// Plans the picked command again, if it has been read.
    pub fn picked(&mut self, state: &State) -> Option<Result<Current, PasteError>> {
        Some(self.rows.get(state.pick)?.command.clone().map(|command| {
            let release = command.release.unwrap_or(state.release);
            let machine = self.machines.get(&state.machine, release);
            Current::new(&command, self.build.plan(&command, &machine, release))
        }))
    }
}

fn label(plan: &Plan) -> String {
    let name = |path: &String| path.rsplit('/').next().unwrap_or_default().to_owned();
    let inputs = plan.options.iter().filter(|option| option.name == "<input>");
    let mut inputs = inputs.filter_map(|option| option.values.first());
    let first = inputs.next().or(plan.command.first()).map(name).unwrap_or_default();
    let more = Some(inputs.count()).filter(|&count| count > 0).map(|count| format!(" +{count}"));
    let output = plan.jobs.last().and_then(|job| job.outputs.first());
    let output = output.map(|file| format!(" → {}", name(file)));
    first + &more.unwrap_or_default() + &output.unwrap_or_default()
}
