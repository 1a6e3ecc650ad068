//! Finds where the command starts in a line of a log, after prompts, timestamps and a tool's own labels.

use super::PasteError;
use super::lexer::{is_dash, name_length};
use super::line::Line;
use super::program::{Program, Tool};
use crate::prelude::*;
use crate::text::is_invisible;

/// A prefix is short, so only this many words of a line are looked at.
const MAX_PREFIX_WORDS: usize = 48;
const SHELL_WORDS: [&str; 7] = ["cd", "pushd", "popd", "export", "unset", "env", "declare"];
/// Words that a command may follow, besides those that end in punctuation.
const LEAD_INS: [&str; 14] = [
    "RUN",
    "Run",
    "Running",
    "running",
    "Executing",
    "command",
    "then",
    "do",
    "else",
    "if",
    "!",
    "{",
    "λ",
    "ERR!",
];
const SOURCE_SUFFIXES: &str =
    "c cc cpp cxx c++ C cu cuh hip cl cppm i ii cui hipi s S ll bc o obj a so cubin";

/// The position of the first shell command that can matter.
pub(super) fn command_start(line: &str) -> Option<usize> {
    let mut words = words(line).take(MAX_PREFIX_WORDS);
    let mut may_start = true;
    while let Some((at, word)) = words.next() {
        let (at, word) = (at + label_length(word), &word[label_length(word)..]);
        if may_start && starts_command(word, words.clone().map(|(_, word)| word), &line[at..]) {
            return Some(at);
        }
        // A dash is a bullet only where a command could stand too.
        may_start = ends_prefix(word) || may_start && matches!(word, "-" | "*" | "--");
    }
    None
}

/// GitHub Actions, Cargo, notebooks and hasty typists put their labels right against the command.
fn label_length(word: &str) -> usize {
    let label = ["##[group]", "##[command]", "[command]", "cargo:warning="]
        .into_iter()
        .find(|label| word.starts_with(label));
    let is_prompt = || {
        word.strip_prefix(['!', '$']).is_some_and(|name| {
            !name.contains(['/', '(', '{', '$'])
                && matches!(Program::named(name), Some(Program::Compiler(_)))
        })
    };
    label.map_or_else(|| usize::from(is_prompt()), str::len)
}

/// Windows shells quote in their own way, so their commands are told by the compiler's name, before any splitting.
pub(super) fn refuse_windows(line: &Line) -> Result<(), PasteError> {
    if !line.text.contains('\\') && !line.text.contains(".exe") {
        return Ok(());
    }
    let runs_on_windows = |word: &str| {
        let path = word.rsplit('>').next().unwrap_or(word).trim_matches(['"', '\'']);
        (path.ends_with(".exe") || path.contains('\\') && !path.contains('/'))
            && matches!(Program::named(path), Some(Program::Compiler(_)))
    };
    let found = words(&line.text).take(MAX_PREFIX_WORDS).find(|(_, word)| runs_on_windows(word));
    found.map_or(Ok(()), |(at, word)| {
        Err(PasteError::windows(word.trim_matches(['"', '\'']), line.source(at..at + word.len())))
    })
}

/// The words between spaces, with their positions.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let words = line
        .split(char::is_whitespace)
        .map(|word| word.trim_matches(is_invisible))
        .filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

fn starts_command<'a>(
    word: &str,
    mut following: impl Iterator<Item = &'a str>,
    rest: &str,
) -> bool {
    let word = word.trim_start_matches('(');
    let name = name_length(word);
    if name > 0 && word[name..].starts_with('=')
        || SHELL_WORDS.contains(&word)
        || word.ends_with("bin/env")
    {
        return true;
    }
    let Some(next) = following.next() else { return false };
    // A quoted path may hold spaces.
    let quoted = rest.strip_prefix(['"', '\'']).and_then(|inside| inside.split(['"', '\'']).next());
    let escaped = word.ends_with('\\').then_some(next).filter(|_| word.starts_with('/'));
    match Program::named(quoted.or(escaped).unwrap_or(word)) {
        _ if matches!(next, "version" | "failed:" | "-" | "--" | "=" | "->" | "is" | "(GCC)") => {
            false
        }
        Some(Program::Compiler(_)) => {
            next == "\\" || is_argument(next) || following.take(3).any(is_argument)
        }
        Some(Program::Tool(Tool::Archiver) | Program::Launcher | Program::Shell) => true,
        Some(Program::Tool(_)) => is_argument(next),
        None => {
            word.len() > 1
                && word.trim_start_matches('"').starts_with(['$', '`'])
                && !word.starts_with("```")
        }
    }
}

/// Whether a word looks like a compiler's argument rather than prose.
fn is_argument(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'']);
    is_flag(word) || word.starts_with(['@', '$']) || is_source(word)
}

pub(super) fn is_flag(word: &str) -> bool {
    let name = word.trim_start_matches(is_dash);
    name.len() < word.len() && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '#')
}

pub(super) fn is_source(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, suffix)| is_among(suffix, SOURCE_SUFFIXES))
}

fn ends_prefix(word: &str) -> bool {
    let ends = |c: char| "$#%>]):|+&;".contains(c) || is_symbol(c);
    word.ends_with(ends) || is_stamp(word) || is_directory(word) || LEAD_INS.contains(&word)
}

/// A date, a time, a line number, or Docker's `#12`.
fn is_stamp(word: &str) -> bool {
    let word = word.trim_start_matches(['[', '#']).trim_end_matches(']');
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.bytes().all(|byte| b"0123456789-+:.,/TZ".contains(&byte))
}

/// Some prompts end with the working directory.
fn is_directory(word: &str) -> bool {
    word.starts_with('~')
}

/// The length of the timestamps, or of Docker's step numbers, that a CI service puts on every line.
pub(super) fn stamp_length(line: &str) -> usize {
    let mut length = 0;
    for (at, word) in words(line).take(3) {
        let in_step = length > 0 || word.starts_with('#');
        if !(is_stamp(word) && (in_step || word.contains(':') || word.matches('-').count() == 2)) {
            break;
        }
        length = at + word.len() + usize::from(line[at + word.len()..].starts_with(' '));
    }
    length
}

/// Whether the text before a command is an interactive shell's, whose `cd` lasts.
pub(super) fn is_prompt(prefix: &str) -> bool {
    prefix.trim_end().ends_with(|c: char| "$#%>".contains(c) || !c.is_ascii())
}

/// Signs, arrows, dingbats, emoji and the private glyphs of prompt fonts.
fn is_symbol(c: char) -> bool {
    matches!(c, '\u{a1}'..='\u{bf}' | '\u{2010}'..='\u{2bff}' | '\u{e000}'..='\u{f8ff}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}' | '\u{f0000}'..)
}
