//! Hands out a text's commands one at a time, so that a long log never has to be held as plans.

use super::cursor::Cursor;
use super::lexer::{Token, Word};
use super::log::Log;
use super::program::{Program, Tool, file_name};
use super::shell::{Invocation, Shell};
use super::tidy::Tidied;
use super::{
    Command, MAX_BYTES, MAX_COMMAND_BYTES, MAX_WORDS, Note, NoteKind, Origin, PasteError, Step,
};
use super::{compiler, database};
use crate::Machine;
use crate::prelude::*;
use crate::text::excerpt;
use alloc::collections::VecDeque;

/// In a parallel build, a wrapper's expansion may stand this many commands after the wrapper.
const LOOKAHEAD: usize = 128;
const MAX_COMMANDS: usize = 250_000;
const MAX_PROBLEMS: usize = 1000;
const COMPILERS: &str = "clang, clang++, hipcc, amdclang++, mpicxx or nvcc";

/// The commands of a log, a script or a compilation database, and the problems between them.
///
/// It yields at least one item: a text with no command gives an error that says why.
#[derive(Clone, Debug)]
pub struct Reader {
    cursor: Cursor,
    /// None for a compilation database.
    log: Option<Log>,
    shell: Shell,
    /// Commands wait here for the lines that may replace or follow them.
    queue: VecDeque<Queued>,
    lookahead: usize,
    /// Steps that no command has come before.
    early_steps: Vec<Step>,
    yielded: bool,
    accepted: usize,
    refused: usize,
    other_compilers: usize,
    other_compiler: String,
    frontend_jobs: usize,
}

#[derive(Clone, Debug)]
struct Queued {
    item: Result<Command, PasteError>,
    /// The kind of line that would replace it.
    awaits: Option<Role>,
}

/// What one line or entry starts.
pub(super) struct Found {
    pub(super) invocations: Vec<Invocation>,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Plain,
    /// A failed command, which the build tool may have printed before.
    Repeat,
    HipccExpansion,
    LibtoolExpansion,
}

impl Reader {
    /// The machine supplies the variables and the directory that the text starts with.
    pub fn new(text: &str, machine: &Machine) -> Reader {
        let too_large = text.len() > MAX_BYTES;
        let text = if too_large { "" } else { text };
        let json = database::recognise(text);
        let has_expansions =
            json.is_none() && (text.contains("hipcc-cmd:") || text.contains("libtool: "));
        Reader {
            log: json.is_none().then(Log::default),
            cursor: Cursor::new(json.unwrap_or_else(|| text.into())),
            shell: Shell::new(machine),
            queue: too_large
                .then(|| Queued { item: Err(PasteError::too_large()), awaits: None })
                .into_iter()
                .collect(),
            lookahead: if has_expansions { LOOKAHEAD } else { 1 },
            early_steps: Vec::new(),
            yielded: false,
            accepted: 0,
            refused: 0,
            other_compilers: 0,
            other_compiler: String::new(),
            frontend_jobs: 0,
        }
    }

    /// How much of the text has been read, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.cursor.rest().is_empty() {
            1.0
        } else {
            self.cursor.position() as f32 / self.cursor.text.len() as f32
        }
    }

    /// What has been skipped so far.
    pub fn notes(&self) -> Vec<Note> {
        let skipped = [
            (self.other_compilers, format!("for other compilers, such as {}", self.other_compiler)),
            (self.frontend_jobs, "that clang printed as its own jobs".into()),
        ];
        let note = |(count, what)| {
            let message =
                format!("skipped {count} command{} {what}", if count == 1 { "" } else { "s" });
            Note::new(NoteKind::Tidied, message, None)
        };
        skipped.into_iter().filter(|(count, _)| *count > 0).map(note).listed()
    }

    fn read_more(&mut self) {
        let mut line = self.cursor.line();
        self.shell.start_line();
        let found = match &mut self.log {
            Some(log) => log.read(&mut self.cursor, &mut self.shell),
            None => {
                self.cursor.skip_to_entry();
                line = self.cursor.line();
                database::read(&mut self.cursor, &mut self.shell)
            }
        };
        match found {
            Ok(None) => {}
            Ok(Some(Found { invocations, role })) => {
                invocations.into_iter().for_each(|one| self.accept(one, role, line))
            }
            Err(error) => self.refuse(error, line),
        }
        if let Err(error) = self.check_limits() {
            self.queue.retain(|queued| {
                !queued.item.as_ref().is_err_and(|earlier| earlier.message == error.message)
            });
            self.refuse(error, line);
            self.cursor.skip(self.cursor.rest().len());
        }
    }

    fn check_limits(&self) -> Result<(), PasteError> {
        for (count, limit, what) in
            [(self.accepted, MAX_COMMANDS, "commands"), (self.refused, MAX_PROBLEMS, "problems")]
        {
            if count > limit {
                return Err(PasteError::new(
                    format!("the text is over the limit of {limit} {what}; the rest is not read"),
                    None,
                ));
            }
        }
        self.shell.check_growth()
    }

    fn refuse(&mut self, error: PasteError, line: usize) {
        self.refused += 1;
        self.queue.push_back(Queued {
            item: Err(PasteError { line: error.line.or(Some(line)), ..error }),
            awaits: None,
        });
    }

    fn accept(&mut self, invocation: Invocation, role: Role, line: usize) {
        self.accepted += 1;
        if let Program::Tool(tool) = invocation.program {
            return self.accept_step(tool, invocation, line);
        } else if invocation.args.get(1).is_some_and(|arg| arg.text.starts_with("-cc1")) {
            self.frontend_jobs += 1;
            return;
        }
        let through_libtool = invocation.through_libtool;
        let mut command = match compiler::command(invocation, &self.shell.machine) {
            Ok(command) => {
                Command { line, before: core::mem::take(&mut self.early_steps), ..command }
            }
            Err(error) => return self.refuse(error, line),
        };
        let same = |queued: &Queued| {
            queued.item.as_ref().is_ok_and(|earlier| earlier.words == command.words)
        };
        if role == Role::Repeat && self.queue.iter().rev().take(LOOKAHEAD).any(same) {
            return;
        }
        let hipcc = (command.origin == Origin::Hipcc).then_some(Role::HipccExpansion);
        let awaits = if through_libtool { Some(Role::LibtoolExpansion) } else { hipcc };
        if role == Role::HipccExpansion {
            command.note(NoteKind::Tidied, "planned from hipcc's own expansion in the log");
        }
        match self.wrapper_of(&command, role) {
            Some(Queued { item: Ok(wrapper), awaits: awaited }) => {
                (*wrapper, *awaited) = (inherit(command, wrapper), awaits)
            }
            _ => self.queue.push_back(Queued { item: Ok(command), awaits }),
        }
    }

    /// The waiting command that this one is the expansion of: the first with the same sources, or else the last.
    fn wrapper_of(&mut self, expansion: &Command, role: Role) -> Option<&mut Queued> {
        let source = |command: &Command| {
            command.words.iter().rfind(|word| super::prefix::is_source(word)).cloned()
        };
        let waits = |queued: &Queued| queued.awaits == Some(role);
        // One line of many commands can make the queue far longer than the lookahead.
        let recent = self.queue.len().saturating_sub(LOOKAHEAD)..self.queue.len();
        let last = recent.clone().rfind(|&index| waits(&self.queue[index]))?;
        let wanted = source(expansion);
        let matches = |queued: &Queued| {
            waits(queued) && queued.item.as_ref().is_ok_and(|other| source(other) == wanted)
        };
        let index = recent.into_iter().find(|&index| matches(&self.queue[index]));
        self.queue.get_mut(index.unwrap_or(last))
    }

    fn accept_step(&mut self, tool: Tool, invocation: Invocation, line: usize) {
        let span = compiler::whole_span(&invocation.args);
        let words: Vec<String> = invocation.args.into_iter().map(|arg| arg.text).listed();
        if tool == Tool::OtherCompiler {
            self.other_compilers += 1;
            self.other_compiler = excerpt(words.first().map_or("", |word| file_name(word)));
        }
        let step = Step { tool, words, cwd: invocation.cwd, line, span }.without_flags();
        match self.queue.iter_mut().rev().find_map(|queued| queued.item.as_mut().ok()) {
            Some(command) => command.after.push(step),
            None => self.early_steps.push(step),
        }
    }

    fn nothing_found(&self) -> PasteError {
        let message = if self.other_compilers > 0 {
            format!("{} is not clang; offplan plans commands for {COMPILERS}", self.other_compiler)
        } else if self.frontend_jobs > 0 {
            "these are the -cc1 jobs that clang printed; give the command that printed them".into()
        } else if self.cursor.text.trim().is_empty() {
            "there is no command; try clang++ -c a.cu".into()
        } else if self.log.is_none() {
            format!("the compilation database has no entry for {COMPILERS}")
        } else if self.cursor.text.contains("] Building ") {
            "the log shows no command lines; build again with `ninja -v` or `make VERBOSE=1`".into()
        } else {
            format!("found no command that starts with {COMPILERS}")
        };
        PasteError::new(message, None)
    }
}

impl Iterator for Reader {
    type Item = Result<Command, PasteError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.queue.len() <= self.lookahead && !self.cursor.rest().is_empty() {
            self.read_more();
        }
        let is_first = !core::mem::replace(&mut self.yielded, true);
        match (self.queue.pop_front(), &mut self.log) {
            (Some(queued), _) => Some(queued.item),
            (None, _) if !is_first => None,
            // With no other command, `# clang++ …` was typed at a root shell's prompt.
            (None, Some(log)) if log.commented_command && !log.root_prompts => {
                log.root_prompts = true;
                *self = Reader {
                    log: self.log.take(),
                    ..Reader::new(&self.cursor.text, &self.shell.machine)
                };
                self.next()
            }
            (None, _) => Some(Err(self.nothing_found())),
        }
    }
}

/// An expansion runs where its wrapper was started.
fn inherit(expansion: Command, wrapper: &mut Command) -> Command {
    let Command { cwd, vars, before, after, .. } = core::mem::take(wrapper);
    Command { cwd: cwd.or(expansion.cwd), vars, before, after, ..expansion }
}

pub(super) fn from_words(words: Vec<String>, machine: &Machine) -> Result<Command, PasteError> {
    let Some(name) = words.first().map(|name| excerpt(name)) else {
        return Err(PasteError::new("there is no command; try clang++ -c a.cu", None));
    };
    if words.len() > MAX_WORDS || words.iter().map(String::len).sum::<usize>() > MAX_COMMAND_BYTES {
        return Err(PasteError::too_long());
    }
    let tokens = words.into_iter().map(|word| Token::Word(Word::literal(word, 0..0))).listed();
    match Shell::new(machine).run(tokens, Tidied::default(), None, false)?.into_iter().next() {
        Some(invocation) if matches!(invocation.program, Program::Compiler(_)) => {
            Ok(Command { exact: true, line: 1, ..compiler::command(invocation, machine)? })
        }
        _ => Err(PasteError::new(
            format!("a command starts with {COMPILERS}, but this one starts with '{name}'"),
            None,
        )),
    }
}
