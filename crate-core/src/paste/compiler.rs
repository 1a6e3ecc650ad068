//! Turns a compiler's invocation into the clang command that is planned for it.

use super::expand::{Arg, settle_unknowns};
use super::program::{Compiler, Program, file_name, split_version};
use super::shell::Invocation;
use super::{Command, Note, NoteKind, PasteError, Span, hipcc, nvcc};
use crate::prelude::*;
use crate::{Machine, Release};

pub(super) fn command(invocation: Invocation, machine: &Machine) -> Result<Command, PasteError> {
    let Invocation { program, mut args, cwd, vars, mut notes, .. } = invocation;
    let span = whole_span(&args);
    let (Program::Compiler(compiler), Some(name)) = (program, args.first_mut()) else {
        return Err(PasteError::new("there is no compiler", Some(span)));
    };
    if name.text.ends_with(".exe") || name.text.ends_with(".bat") || name.text.contains('\\') {
        return Err(PasteError::windows(&name.text, name.span.clone()));
    }
    if let Some(why) = name.unknown.take() {
        name.text = file_name(&name.text).into();
        let message = format!("{why}, so the compiler is taken to be the machine's {}", name.text);
        notes.push(Note::new(NoteKind::Unknown, message, Some(name.span.clone())));
    }
    let (words, spans) =
        settle_unknowns(args, &mut notes).into_iter().map(|arg| (arg.text, arg.span)).unzip();
    let mut command = Command { words, spans, span, cwd, vars, notes, ..Command::default() };
    as_clang(&mut command, compiler, machine);
    select_release(&mut command, machine);
    Ok(command)
}

pub(super) fn whole_span(args: &[Arg]) -> Span {
    args.first().zip(args.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

fn as_clang(command: &mut Command, compiler: Compiler, machine: &Machine) {
    match compiler {
        Compiler::Clang => {}
        Compiler::Hipcc
            if matches!(command.var("HIP_PLATFORM", machine), Some("nvidia" | "nvcc")) =>
        {
            command.note(NoteKind::Approximate, "with HIP_PLATFORM=nvidia, hipcc runs nvcc");
            command.words[0] = "nvcc".into();
            nvcc::translate(command, machine);
        }
        Compiler::Hipcc => hipcc::expand(command, machine),
        Compiler::Nvcc => nvcc::translate(command, machine),
        Compiler::AmdClang => {
            let name = String::from(file_name(&command.words[0]));
            command.words[0] =
                rocm_clang(command, if name.contains("++") { "clang++" } else { "clang" }, machine);
            command.note(
                NoteKind::Approximate,
                format!("{name} is planned as upstream clang; AMD's fork has defaults of its own"),
            );
        }
        Compiler::Mpi => unwrap_mpi(command, machine),
    }
}

/// ROCm's own clang where the machine has it, or else the one on `PATH`.
pub(super) fn rocm_clang(command: &Command, name: &str, machine: &Machine) -> String {
    let beside = command.words[0].rsplit_once("/bin/").map(|(root, _)| root);
    let root = command.var("ROCM_PATH", machine).or(beside).unwrap_or("/opt/rocm");
    let named = command.var("HIP_CLANG_PATH", machine).map(String::from);
    let directories =
        named.into_iter().chain([format!("{root}/lib/llvm/bin"), format!("{root}/llvm/bin")]);
    directories
        .map(|directory| format!("{directory}/{name}"))
        .find(|path| machine.lookup(path).is_some())
        .unwrap_or(name.into())
}

/// Open MPI and MPICH run the compiler that a variable or `-cxx=` names.
fn unwrap_mpi(command: &mut Command, machine: &Machine) {
    let wrapper = String::from(file_name(&command.words[0]));
    let (default, flag, variables) =
        match ["xx", "++", "CC"].iter().any(|mark| wrapper.contains(mark)) {
            true => ("clang++", "-cxx=", ["OMPI_CXX", "MPICH_CXX"]),
            false => ("clang", "-cc=", ["OMPI_CC", "MPICH_CC"]),
        };
    let by_flag = command.words.iter().position(|word| word.starts_with(flag)).map(|at| {
        command.spans.remove(at);
        command.words.remove(at).split_off(flag.len())
    });
    let named = by_flag
        .or_else(|| variables.iter().find_map(|name| command.var(name, machine)).map(String::from));
    let (name, compiler) = match named.as_deref().map(|name| (name, Program::named(name))) {
        Some((name, Some(Program::Compiler(compiler)))) if compiler != Compiler::Mpi => {
            (name, compiler)
        }
        _ => (default, Compiler::Clang),
    };
    let shown = if compiler == Compiler::Clang { "upstream clang" } else { file_name(name) };
    command.note(
        NoteKind::Approximate,
        format!("{wrapper} is planned as {shown}, without the paths and libraries that MPI adds"),
    );
    command.words[0] = name.into();
    as_clang(command, compiler, machine);
}

fn select_release(command: &mut Command, machine: &Machine) {
    let (_, version) = split_version(file_name(&command.words[0]));
    match version.parse::<Release>() {
        Ok(release) => command.release = Some(release),
        Err(_) if version.is_empty() || machine.find_program(&command.words[0]).is_some() => {}
        Err(error) => command.note(NoteKind::Unknown, error.to_string()),
    }
}

/// Collects the words of a translation, each with the place of the word that it stands for.
#[derive(Default)]
pub(super) struct Rewrite {
    pub(super) words: Vec<String>,
    pub(super) spans: Vec<Span>,
}

impl Rewrite {
    pub(super) fn push(&mut self, word: impl Into<String>, span: &Span) {
        self.words.push(word.into());
        self.spans.push(span.clone());
    }

    /// Adds spaced words that stand for nothing in the text.
    pub(super) fn add(&mut self, words: &str) {
        words.split_whitespace().for_each(|word| self.push(word, &(0..0)));
    }

    pub(super) fn append(&mut self, mut other: Rewrite) {
        self.words.append(&mut other.words);
        self.spans.append(&mut other.spans);
    }

    pub(super) fn replace(self, command: &mut Command) {
        (command.words, command.spans) = (self.words, self.spans);
    }
}
