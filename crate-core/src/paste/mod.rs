//! Finds the compiler commands in pasted text, and plans them as one build.
//!
//! ```
//! use offplan_core::{Machine, Release, paste};
//!
//! let machine = Machine::builtin("workstation", Release::default()).unwrap();
//! let commands = paste::read("[1/2] cd build && ccache clang++-19 -c ../a.cu 2>&1 | tee log", &machine).unwrap();
//! assert_eq!(commands[0].words, ["clang++-19", "-c", "../a.cu"]);
//! assert_eq!(commands[0].cwd.as_deref(), Some("/home/user/project/build"));
//! assert_eq!(commands[0].release, Release::new(19));
//! ```

mod advice;
mod build;
mod compiler;
mod cursor;
mod database;
mod expand;
mod hipcc;
mod lexer;
mod line;
mod log;
mod nvcc;
mod prefix;
mod program;
mod reader;
mod shell;
mod tidy;

pub use build::{Build, Planned};
pub(crate) use nvcc::{NvccFlag, nvcc_flags};
pub use reader::Reader;

use crate::prelude::*;
use crate::{Machine, Release, text};
use alloc::borrow::Cow;
use core::fmt;
use core::ops::Range;
use serde::Serialize;

/// The size of the largest text that is read.
pub const MAX_BYTES: usize = 128 << 20;
/// The size of the longest command, with its continued lines. Linux's usual limit is half of it.
const MAX_COMMAND_BYTES: usize = 4 << 20;
/// The most words in one line or entry, once variables and braces are expanded.
const MAX_WORDS: usize = 200_000;

/// Bytes of the text that was read.
pub type Span = Range<usize>;

/// One run of clang that the text asks for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// The clang command, as its program would receive it.
    pub words: Vec<String>,
    /// Where each word came from. A word that a translation added has an empty span.
    pub spans: Vec<Span>,
    /// From the compiler's name to its last argument.
    pub span: Span,
    /// The line where it starts, counted from 1.
    pub line: usize,
    /// The absolute working directory, where the text names one.
    pub cwd: Option<String>,
    /// The variables that the text sets or unsets for it, of those that can change a plan.
    pub vars: Vec<(String, Option<String>)>,
    /// The release that the program's name selects, as `clang++-19` does.
    pub release: Option<Release>,
    pub notes: Vec<Note>,
    origin: Origin,
    /// Whether it was given as words, which are then planned with no allowance for missing files.
    exact: bool,
    /// The steps of other tools that stand just before it and just after it.
    before: Vec<Step>,
    after: Vec<Step>,
}

/// The program that the text named.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Origin {
    #[default]
    Clang,
    Hipcc,
    Nvcc,
}

/// A run of a tool other than clang that uses what clang made.
#[derive(Clone, Debug, PartialEq)]
struct Step {
    tool: program::Tool,
    words: Vec<String>,
    cwd: Option<String>,
    line: usize,
    span: Span,
}

impl Command {
    /// A command that a shell has already split. Launchers and other compilers' names are handled as in text.
    pub fn from_words(words: &[impl AsRef<str>], machine: &Machine) -> Result<Command, PasteError> {
        reader::from_words(words.iter().map(|word| word.as_ref().into()).listed(), machine)
    }

    /// Whether the words are a translation from hipcc or nvcc, and so not those of the text.
    pub fn is_translated(&self) -> bool {
        self.origin != Origin::Clang
    }

    /// Where in the text the outputs end that it can see. A command with no text sees them all.
    fn horizon(&self) -> usize {
        if self.exact { usize::MAX } else { self.span.start }
    }

    /// A variable as the command sees it.
    fn var<'a>(&'a self, name: &str, machine: &'a Machine) -> Option<&'a str> {
        let own = self.vars.iter().find(|(other, _)| other == name);
        own.map_or_else(|| machine.var(name), |(_, value)| value.as_deref())
            .filter(|value| !value.is_empty())
    }

    fn note(&mut self, kind: NoteKind, message: impl Into<String>) {
        self.notes.push(Note::new(kind, message, self.spans.first().cloned()));
    }
}

/// Something that offplan says about the text, apart from what clang says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Note {
    pub kind: NoteKind,
    pub message: String,
    /// The text that it is about.
    #[serde(skip)]
    pub span: Option<Span>,
}

impl Note {
    fn new(kind: NoteKind, message: impl Into<String>, span: Option<Span>) -> Note {
        Note { kind, message: message.into(), span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NoteKind {
    /// Text that is no part of the command was set aside or put right.
    Tidied,
    /// Something that the machine lacks was taken to be there.
    Assumed,
    /// Part of the command cannot be known, so the plan is marked as not modelled.
    Unknown,
    /// Another compiler's command is planned as upstream clang's.
    Approximate,
    /// Advice.
    Hint,
}

impl fmt::Display for NoteKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            NoteKind::Tidied => "tidied",
            NoteKind::Assumed => "assumed",
            NoteKind::Unknown => "unknown",
            NoteKind::Approximate => "approximate",
            NoteKind::Hint => "hint",
        })
    }
}

/// Why a command, or the whole text, could not be read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PasteError {
    /// Counted from 1.
    pub line: Option<usize>,
    pub span: Option<Span>,
    pub message: String,
}

impl PasteError {
    fn new(message: impl Into<String>, span: Option<Span>) -> PasteError {
        PasteError { line: None, span, message: message.into() }
    }

    fn windows(program: &str, span: Span) -> PasteError {
        let name = text::excerpt(program::file_name(program));
        PasteError::new(
            format!("{name} runs on Windows, and Windows hosts are not modelled; only Linux is"),
            Some(span),
        )
    }

    fn too_large() -> PasteError {
        PasteError::new(format!("the text is over the limit of {} MiB", MAX_BYTES >> 20), None)
    }

    fn too_long() -> PasteError {
        let limits = format!("{} MiB or {MAX_WORDS} words", MAX_COMMAND_BYTES >> 20);
        PasteError::new(format!("the command is over the limit of {limits}"), None)
    }
}

impl fmt::Display for PasteError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(out, "line {line}: "))?;
        out.write_str(&self.message)
    }
}

impl core::error::Error for PasteError {}

/// The text of a saved file, whatever its encoding. A `Vec` of UTF-8 is not copied.
pub fn decode<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Result<String, PasteError> {
    let bytes = bytes.into();
    let kind = match bytes[..] {
        _ if bytes.len() > MAX_BYTES => return Err(PasteError::too_large()),
        [0x1f, 0x8b, ..]
        | [b'P', b'K', 3, 4, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..] => "compressed; unpack it first",
        [0x7f, b'E', b'L', b'F', ..] => "a program or an object file",
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => "a picture",
        _ => return Ok(text::decode(bytes.into_owned())),
    };
    Err(PasteError::new(format!("this file is not text: it is {kind}"), None))
}

/// Every command in the text, or the first problem if none can be read. [`Reader`] gives each problem.
pub fn read(text: &str, machine: &Machine) -> Result<Vec<Command>, PasteError> {
    let (mut commands, mut problem) = (Vec::new(), None);
    for item in Reader::new(text, machine) {
        match item {
            Ok(command) => commands.push(command),
            Err(error) => problem = problem.or(Some(error)),
        }
    }
    problem.filter(|_| commands.is_empty()).map_or(Ok(commands), Err)
}

/// The word as bash, and [`Reader`], would read it back.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_=+/.,:@%#".contains(c);
    if !word.is_empty() && word.chars().all(plain) && !word.starts_with('#') && word != "..." {
        word.into()
    } else if word.contains(|c: char| c.is_ascii_control() && c != '\t') {
        // Line ends and escape codes are tidied before quotes are read, so they are spelled out.
        let escape = |c: char| match c {
            '\n' => r"\n".into(),
            '\\' | '\'' => format!("\\{c}"),
            _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
            _ => c.to_string(),
        };
        format!("$'{}'", word.chars().map(escape).collect::<String>())
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The words as one line for a shell.
pub fn join(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| quote(word.as_ref())).listed().join(" ")
}
