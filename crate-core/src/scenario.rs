//! A command with its release and machine named in text, as files, pages and scripts give them.

use crate::machine::Entry;
use crate::paste::{Build, Command, Planned, Reader};
use crate::prelude::*;
use crate::text::excerpt;
use crate::{Machine, Release};

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub release: Option<Release>,
    /// A built-in machine's name, or the text of a machine file. Empty for the default.
    pub machine: String,
    /// Paths and texts to add to the machine. A relative path is in its working directory.
    pub files: Vec<(String, String)>,
}

impl Scenario {
    /// The machine as it is for a release.
    pub fn machine(&self, release: Release) -> Result<Machine, String> {
        let mut machine = if self.has_machine_file() {
            Machine::from_json(&self.machine).map_err(|error| format!("the machine: {error}"))?
        } else {
            let names: Vec<&str> = Machine::builtins().iter().map(|builtin| builtin.name).listed();
            let name = if self.machine.is_empty() { names[0] } else { &self.machine };
            Machine::builtin(name, release).ok_or_else(|| {
                let (name, names) = (excerpt(name), names.join(", "));
                format!("there is no machine '{name}'; the built-in ones are {names}")
            })?
        };
        for (path, text) in &self.files {
            let path = crate::machine::absolute(machine.cwd(), path);
            machine.insert(&path, Entry::text(text)).map_err(|error| error.to_string())?;
        }
        Ok(machine)
    }

    pub fn has_machine_file(&self) -> bool {
        self.machine.contains('{')
    }

    /// Every command in a text, or the first reason why one cannot be read.
    pub fn read(&self, text: &str) -> Result<Vec<Command>, String> {
        let reader = Reader::new(text, &self.machine(self.release.unwrap_or_default())?);
        let has_lines = text.trim().contains('\n');
        reader
            .collect::<Result<_, _>>()
            .map_err(|error| if has_lines { error.to_string() } else { error.message })
    }

    /// Plans commands as one build, and hands each result on. The release is the scenario's, else
    /// the one in the program's name, else the machine's, else the newest.
    pub fn plan(&self, commands: &[Command], each: &mut dyn FnMut(Planned)) -> Result<(), String> {
        let first = self.release.unwrap_or_default();
        let mut machines = vec![(first, self.machine(first)?)];
        let usual = machines[0].1.release().filter(|_| self.has_machine_file()).unwrap_or(first);
        let mut build = Build::default();
        for command in commands {
            let release = self.release.or(command.release).unwrap_or(usual);
            let at = machines.iter().position(|row| row.0 == release).unwrap_or(machines.len());
            if at == machines.len() {
                machines.push((release, self.machine(release)?));
            }
            each(build.add(command, &machines[at].1, release));
        }
        Ok(())
    }

    /// The plan of the last command, which sees what the others made.
    pub fn plan_last(&self, commands: &[Command]) -> Result<Planned, String> {
        let mut last = None;
        self.plan(commands, &mut |planned| last = Some(planned))?;
        last.ok_or_else(|| "there is no command to plan".into())
    }
}
