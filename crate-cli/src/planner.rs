//! Plans commands in order, each on the machine and the release that it calls for.

use crate::arguments::{Arguments, read_text};
use offplan_core::machine::Entry;
use offplan_core::paste::{self, Command, Note, Planned};
use offplan_core::{Machine, Release};
use std::path::Path;

/// The size of the largest response or config file that is read from the disk.
const MAX_FILE_BYTES: usize = 4 << 20;
/// How deep response files on the disk may name further ones.
const MAX_NESTING: usize = 8;

pub struct Planner<'a> {
    arguments: &'a Arguments,
    /// The machine for each release so far. The first is for commands that name none.
    machines: Vec<(Machine, Release)>,
    /// What `--file` gave: paths as commands name them, and their texts.
    files: Vec<(&'a str, Entry)>,
    /// Whether the machine is a snapshot of this one, so that its response files are at hand.
    is_local: bool,
    build: paste::Build,
}

impl<'a> Planner<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Planner<'a>, String> {
        let (machine, release) = arguments.machine(arguments.release)?;
        let file = |given: &'a String| {
            let (name, local) = given.split_once('=').unwrap_or((given, given));
            Ok((name, Entry::text(read_text(local, MAX_FILE_BYTES)?)))
        };
        Ok(Planner {
            arguments,
            files: arguments.files.iter().map(file).collect::<Result<_, String>>()?,
            is_local: machine.compiler().is_some_and(|compiler| Path::new(compiler).exists()),
            machines: vec![(machine, release)],
            build: paste::Build::default(),
        })
    }

    pub fn machine(&self) -> &Machine {
        &self.machines[0].0
    }

    pub fn add(&mut self, command: &Command) -> Result<Planned, String> {
        let (machine, release) = self.setting(command)?;
        Ok(self.build.add(command, &machine, release))
    }

    /// Plans a command that no other follows.
    pub fn finish(&mut self, command: &Command) -> Result<Planned, String> {
        let (machine, release) = self.setting(command)?;
        Ok(self.build.plan(command, &machine, release))
    }

    pub fn advice(&self) -> Vec<Note> {
        self.build.advice()
    }

    fn setting(&mut self, command: &Command) -> Result<(Machine, Release), String> {
        let release = self.arguments.release.or(command.release).unwrap_or(self.machines[0].1);
        let mut machine = self.machine_for(release);
        let cwd = Path::new(command.cwd.as_deref().unwrap_or(machine.cwd())).to_owned();
        for (name, text) in &self.files {
            machine
                .insert(&cwd.join(name).to_string_lossy(), text.clone())
                .map_err(|error| format!("--file {error}"))?;
        }
        if self.is_local && command.words.iter().any(|word| word.starts_with('@')) {
            self.fetch_response_files(command, &mut machine, release)?;
        }
        Ok((machine, release))
    }

    /// A built-in machine has the release installed that is asked for.
    fn machine_for(&mut self, release: Release) -> Machine {
        if let Some((machine, _)) = self.machines.iter().find(|(_, other)| *other == release) {
            return machine.clone();
        }
        let machine = Machine::builtin(self.arguments.machine_name(), release)
            .unwrap_or_else(|| self.machine().clone());
        self.machines.push((machine.clone(), release));
        machine
    }

    fn fetch_response_files(
        &self,
        command: &Command,
        machine: &mut Machine,
        release: Release,
    ) -> Result<(), String> {
        for _ in 0..MAX_NESTING {
            let mut missing = self.build.plan(command, machine, release).missing_files;
            missing.retain(|path| Path::new(path).is_file());
            if missing.is_empty() {
                break;
            }
            for path in missing {
                let text = Entry::text(read_text(&path, MAX_FILE_BYTES)?);
                machine.insert(&path, text).map_err(|error| error.to_string())?;
            }
        }
        Ok(())
    }
}
