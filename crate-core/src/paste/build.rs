//! Plans commands on the machine as each finds it: in its directory, with what earlier ones made.

use super::advice::Products;
use super::program::file_name;
use super::{Command, Note, NoteKind, nvcc};
use crate::inner::{self, Made};
use crate::machine::{Entry, MachineError, Node};
use crate::prelude::*;
use crate::text::excerpt;
use crate::{Machine, Plan, Release};
use serde::Serialize;

/// The most response files that are looked at for one command. The planner has its own limits on them.
const MAX_RESPONSE_FILES: usize = 256;

/// Commands that belong together. It keeps a few words about each output, and no plans.
#[derive(Clone, Debug, Default)]
pub struct Build {
    products: Products,
}

/// A command's plan, with what was said and assumed on the way to it.
///
/// Its JSON is the plan's, with `notes` if there are any.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Planned {
    #[serde(flatten)]
    pub plan: Plan,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// The absolute paths of response files that the machine lacks, which were planned as empty.
    #[serde(skip)]
    pub missing_files: Vec<String>,
    /// The machine with the command's directory, variables and assumed files.
    #[serde(skip)]
    pub machine: Machine,
    #[serde(skip)]
    pub(super) made: Made,
}

impl Build {
    /// Plans the next command, and remembers what it makes.
    pub fn add(&mut self, command: &Command, machine: &Machine, release: Release) -> Planned {
        command.before.iter().for_each(|step| self.products.add_step(step, machine));
        let planned = self.plan(command, machine, release);
        self.products.add_plan(command, &planned);
        command.after.iter().for_each(|step| self.products.add_step(step, machine));
        planned
    }

    /// Plans a command with what was made before its place in the text, and remembers nothing.
    pub fn plan(&self, command: &Command, machine: &Machine, release: Release) -> Planned {
        let mut scene = Scene {
            command,
            machine: machine.clone(),
            notes: command.notes.clone(),
            missing_files: Vec::new(),
        };
        if let Err(error) = scene.prepare(&self.products, release) {
            scene.notes.push(Note::new(
                NoteKind::Unknown,
                format!("the machine cannot hold {error}"),
                None,
            ));
        }
        let Scene { machine, mut notes, missing_files, .. } = scene;
        let mut made = self.products.made_for(command, &machine);
        let mut plan = inner::plan(command.words.clone(), &machine, release, Some(&mut made));
        plan.assumed.extend(missing_files.iter().cloned());
        if notes.iter().any(|note| note.kind == NoteKind::Unknown) {
            plan.unmodelled.push("the part of the command that cannot be known".into());
        }
        if !command.is_translated() {
            notes.extend(nvcc::hints(command));
        }
        notes.extend(missing_installations(&plan, command, &machine));
        Planned { plan, notes, missing_files, machine, made }
    }

    /// What is wrong with the build as a whole: relocatable device code that no device link fits.
    pub fn advice(&self) -> Vec<Note> {
        self.products.advice()
    }
}

impl Planned {
    /// The GPU arches that the plan builds for, in its order.
    pub fn arches(&self) -> Vec<&str> {
        let mut seen = Set::default();
        let arches = self.plan.actions.iter().filter_map(|action| action.lane.arch.as_deref());
        arches.filter(|arch| !arch.is_empty() && seen.insert(*arch)).listed()
    }
}

/// The machine, on its way to what one command finds.
struct Scene<'a> {
    command: &'a Command,
    machine: Machine,
    notes: Vec<Note>,
    missing_files: Vec<String>,
}

impl Scene<'_> {
    fn prepare(&mut self, products: &Products, release: Release) -> Result<(), MachineError> {
        self.enter()?;
        self.assume_compiler(release)?;
        if !self.command.exact || self.machine.assumes_inputs() {
            self.assume_response_files()?;
        }
        products.put_on(&mut self.machine, self.command)
    }

    fn enter(&mut self) -> Result<(), MachineError> {
        let mut settings = Vec::new();
        for (name, value) in &self.command.vars {
            match value {
                Some(value) => self.machine.set_var(name, value),
                None => self.machine.remove_var(name),
            }
            settings.push(
                value
                    .as_ref()
                    .map_or(format!("no {name}"), |value| format!("{name}={}", excerpt(value))),
            );
        }
        if !settings.is_empty() {
            self.notes.push(Note::new(
                NoteKind::Tidied,
                format!("planned with {}", settings.join(", ")),
                None,
            ));
        }
        let Some(cwd) = self.command.cwd.as_ref().filter(|cwd| *cwd != self.machine.cwd()) else {
            return Ok(());
        };
        self.notes.push(Note::new(NoteKind::Tidied, format!("planned in {}", excerpt(cwd)), None));
        self.machine.set_cwd(cwd)
    }

    /// A bare name is taken to be the machine's own clang, and a path to be an LLVM of its own.
    fn assume_compiler(&mut self, release: Release) -> Result<(), MachineError> {
        let Some(program) = self.command.words.first() else { return Ok(()) };
        if self.machine.find_program(program).is_some() {
            return Ok(());
        }
        let (name, shown) = (file_name(program), excerpt(program));
        let message = if program.contains('/') {
            self.machine.install_clang(program, release)?;
            format!(
                "{shown} is not on this machine; it is taken to be upstream clang {release}, installed there"
            )
        } else if let Some(own) = self.machine.own_clang() {
            let folder = self
                .machine
                .var("PATH")
                .and_then(|path| path.parts(b':').find(|folder| folder.starts_with('/')));
            let beside = crate::path::parent(&own);
            let on_path = self
                .machine
                .var("PATH")
                .is_some_and(|path| path.parts(b':').any(|folder| folder == beside));
            let folder = String::from(folder.filter(|_| !on_path).unwrap_or(beside));
            self.machine.insert(&format!("{folder}/{name}"), Entry::Link(own.clone()))?;
            format!("{shown} is not on this machine's PATH; it is taken to be {own}")
        } else {
            return Ok(());
        };
        self.notes.push(Note::new(NoteKind::Assumed, message, self.command.spans.first().cloned()));
        Ok(())
    }

    fn assume_response_files(&mut self) -> Result<(), MachineError> {
        let named = self.command.words.iter().zip(&self.command.spans).skip(1);
        let mut files: Vec<_> = named
            .filter_map(|(word, span)| Some((response_file(word)?, span)))
            .take(MAX_RESPONSE_FILES)
            .listed();
        let (mut at, mut seen) = (0, Set::default());
        while let Some((file, span)) = files.get(at).cloned() {
            at += 1;
            match self.machine.lookup(&file) {
                Some(Node::File { text, .. }) if seen.insert(self.machine.real_path(&file)) => {
                    let nested = text
                        .split_whitespace()
                        .filter_map(|word| response_file(word.trim_matches(['"', '\''])));
                    let room = MAX_RESPONSE_FILES.saturating_sub(files.len());
                    files.extend(nested.take(room).map(|file| (file, span)));
                }
                Some(_) => {}
                None => {
                    self.machine.insert(&file, Entry::text(""))?;
                    let message = format!(
                        "the response file {} is not there, so its flags are not in the plan",
                        excerpt(&file)
                    );
                    self.notes.push(Note::new(NoteKind::Assumed, message, Some(span.clone())));
                    self.missing_files.extend(self.machine.real_path(&file));
                }
            }
        }
        Ok(())
    }
}

fn response_file(word: &str) -> Option<String> {
    word.strip_prefix('@').filter(|file| !file.is_empty()).map(String::from)
}

/// A log from another machine names installations that this one lacks, and clang's error would not say why.
fn missing_installations(plan: &Plan, command: &Command, machine: &Machine) -> Vec<Note> {
    const NAMING: [&str; 6] = [
        "--cuda-path=",
        "--rocm-path=",
        "--hip-path=",
        "--gcc-toolchain=",
        "--gcc-install-dir=",
        "--sysroot=",
    ];
    let note = |name: &str| {
        let option = plan.options.iter().rfind(|option| option.name == name)?;
        let path = option
            .values
            .first()
            .filter(|path| !path.is_empty() && machine.lookup(path).is_none())?;
        let message = format!(
            "this machine has no {}; if yours has, plan on a snapshot taken with --sdk and that path",
            excerpt(path)
        );
        Some(Note::new(
            NoteKind::Hint,
            message,
            option.position.and_then(|at| command.spans.get(at).cloned()),
        ))
    };
    NAMING.into_iter().filter(|_| machine.assumes_inputs()).filter_map(note).listed()
}
