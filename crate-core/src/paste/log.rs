//! Reads a log, a script or a terminal's text, line by line.

use super::cursor::Cursor;
use super::expand::Arg;
use super::lexer::{self, Dialect, Lexed, Part, Token};
use super::line::Line;
use super::prefix::{self, command_start, stamp_length};
use super::program::{Program, file_name};
use super::reader::{Found, Role};
use super::shell::Shell;
use super::tidy::Tidy;
use super::{MAX_COMMAND_BYTES, Note, NoteKind, PasteError};
use crate::prelude::*;
use crate::text::{excerpt, is_invisible};

/// A quote may stay open for this many lines.
const MAX_QUOTED_LINES: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Log {
    /// Whether `# ` is a root shell's prompt rather than the start of a comment.
    pub(super) root_prompts: bool,
    /// Whether a comment looked like a command.
    pub(super) commented_command: bool,
    /// What the line before said about this one: ninja's `FAILED:`, and clangd's `[directory]`.
    failed: bool,
    directory: Option<Arg>,
}

impl Log {
    /// Reads the next line, with those that continue it.
    pub(super) fn read(
        &mut self,
        cursor: &mut Cursor,
        shell: &mut Shell,
    ) -> Result<Option<Found>, PasteError> {
        let is_first = cursor.is_at_start();
        let Some(first) = cursor.next_line() else { return Ok(None) };
        let (failed, directory) = (core::mem::take(&mut self.failed), self.directory.take());
        let first = without_backticks(first);
        let stamp = stamp_length(&first.text);
        // A command that is typed alone need not look like one yet.
        let alone = (is_first && (cursor.is_at_end() || first.text.contains('\'')))
            .then(|| first_program(&first.text))
            .flatten();
        prefix::refuse_windows(&first)?;
        let Some(start) = command_start(&first.text).or(alone) else {
            return self.read_message(&first, stamp, shell).map(|()| None);
        };
        let prefix = first
            .text
            .get(stamp..start)
            .unwrap_or_default()
            .trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        if prefix.starts_with('#') && !prefix.starts_with("##[") && !self.root_prompts {
            self.commented_command = true;
            return Ok(None);
        }

        // GitHub Actions titles a step with its first line, and then prints all its lines.
        if prefix.ends_with("##[group]Run") && repeats(cursor, &first.text[start..]) {
            return Ok(None);
        }

        let (mut lexed, mut notes) = read_command(cursor, &first, start)?;
        if let Some(problem) = lexed.problem.take() {
            return if names_compiler(&lexed.tokens) { Err(problem) } else { Ok(None) };
        }
        let shown =
            first.text[..start].trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        if !shown.is_empty() {
            let message = format!("ignored \"{}\" before the command", excerpt(shown));
            notes.insert(0, Note::new(NoteKind::Tidied, message, Some(first.source(0..start))));
        }
        let directory =
            directory.or_else(|| bracketed_directory(prefix.rsplit(": ").next().unwrap_or(prefix)));
        let mut invocations =
            shell.run(lexed.tokens, lexed.tidied, directory, prefix::is_prompt(prefix))?;
        invocations
            .iter_mut()
            .for_each(|invocation| drop(invocation.notes.splice(0..0, notes.iter().cloned())));
        let role = match prefix {
            _ if prefix.ends_with("hipcc-cmd:") => Role::HipccExpansion,
            _ if prefix.ends_with("libtool: compile:") || prefix.ends_with("libtool: link:") => {
                Role::LibtoolExpansion
            }
            _ if failed || prefix.ends_with("failed to execute:") => Role::Repeat,
            _ => Role::Plain,
        };
        Ok(Some(Found { invocations, role }))
    }

    /// Takes note of what build tools say about the commands that follow.
    fn read_message(
        &mut self,
        line: &Line,
        stamp: usize,
        shell: &mut Shell,
    ) -> Result<(), PasteError> {
        let text = line.text[stamp..].trim();
        self.failed = text.starts_with("FAILED: ");
        self.directory = bracketed_directory(text);
        if let Some((_, quoted)) = text.split_once(": Entering directory ") {
            let path = quoted.trim_matches(['\'', '`', '"', '‘', '’']);
            shell.push_directory(Arg::known(path, line.source(0..line.text.len())))?;
        } else if text.contains(": Leaving directory ") {
            shell.pop_directory();
        }
        Ok(())
    }
}

/// The inside of a line that is all inline code, as Markdown writes it.
fn without_backticks(line: Line) -> Line {
    let inside = line.text.trim().trim_matches('`');
    if !line.text.trim_start().starts_with('`') || inside.contains('`') {
        return line;
    }
    let (start, mut bare) = (inside.as_ptr().addr() - line.text.as_ptr().addr(), Line::default());
    bare.append(&line, start..start + inside.len());
    bare
}

/// Where the line's first word is, if it names a program that is known.
fn first_program(line: &str) -> Option<usize> {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let mut words = text.split_whitespace();
    words.next().and_then(|word| Program::named(word.trim_matches(['"', '\''])))?;
    (words.next() != Some("version")).then_some(line.len() - text.len())
}

fn repeats(cursor: &mut Cursor, text: &str) -> bool {
    let resume = cursor.mark();
    let next = cursor.next_line();
    cursor.return_to(resume);
    next.is_some_and(|next| next.text.ends_with(text))
}

fn bracketed_directory(text: &str) -> Option<Arg> {
    let path = text.strip_prefix('[')?.strip_suffix(']')?;
    (path.starts_with('/') && !path.contains(']')).then(|| Arg::known(path, 0..0))
}

/// Whether words that cannot be split were meant for a compiler, or are just some program's output.
fn names_compiler(tokens: &[Token]) -> bool {
    let last_text = |token: &Token| match token {
        Token::Word(word) => match word.parts.last() {
            Some(Part::Bare(text) | Part::Quoted(text)) => Program::named(file_name(text)),
            _ => None,
        },
        _ => None,
    };
    tokens.iter().any(|token| matches!(last_text(token), Some(Program::Compiler(_))))
}

/// Splits the command that starts in `first`, taking further lines while it is unfinished.
fn read_command(
    cursor: &mut Cursor,
    first: &Line,
    start: usize,
) -> Result<(Lexed, Vec<Note>), PasteError> {
    let (mut line, mut notes) = (Line::default(), Vec::new());
    let end = first
        .text
        .rfind(" (remaining ")
        .filter(|end| *end > start && first.text.trim_end().ends_with(" skipped)"));
    if let Some(end) = end {
        let message = "Bazel left out part of the command; build again with --verbose_failures";
        notes.push(Note::new(
            NoteKind::Unknown,
            message,
            Some(first.source(end..first.text.len())),
        ));
        line.append(first, start..end);
    } else {
        append_continued(&mut line, cursor, first.clone(), start)?;
    }
    let lexed = lexer::split(&line, Dialect::Shell);
    if lexed.problem.as_ref().is_none_or(|problem| problem.span.is_none()) {
        return Ok((lexed, notes));
    }
    let resume = cursor.mark();
    for _ in 0..MAX_QUOTED_LINES {
        let Some(next) = cursor.next_line().filter(|next| command_start(&next.text).is_none())
        else {
            break;
        };
        let stamp = stamp_length(&next.text);
        let joint = line.source(0..line.text.len()).end;
        line.push("\n", joint..joint);
        append_continued(&mut line, cursor, next, stamp)?;
        let longer = lexer::split(&line, Dialect::Shell);
        if longer.problem.is_none() {
            return Ok((longer, notes));
        }
    }
    cursor.return_to(resume);
    Ok((lexed, notes))
}

/// Appends a line from `start`, and each line that continues it.
fn append_continued(
    line: &mut Line,
    cursor: &mut Cursor,
    mut piece: Line,
    mut start: usize,
) -> Result<(), PasteError> {
    let mut quote = open_quote(None, &line.text);
    loop {
        let backslash = continuation(&piece.text[start..]);
        quote = open_quote(quote, &piece.text[start..]);
        let is_literal = backslash.is_some() && quote == Some(b'\'');
        let resume = cursor.mark();
        let next = continuing_line(cursor, backslash.is_some());
        let end = backslash.or(next.as_ref().and_then(|_| comment_start(&piece.text[start..])));
        let end = end.filter(|_| !is_literal);
        line.append(&piece, start..end.map_or(piece.text.len(), |at| start + at));
        if line.text.len() > MAX_COMMAND_BYTES {
            return Err(PasteError::too_long());
        }
        let Some((next, next_start)) = next else {
            cursor.return_to(resume);
            return Ok(());
        };
        line.tidied.add(if backslash.is_some() { Tidy::Continued } else { Tidy::Wrapped });
        if is_literal || backslash.is_none() {
            let joint = line.source(0..line.text.len()).end;
            line.push(if is_literal { "\n" } else { " " }, joint..joint);
        }
        (piece, start) = (next, next_start);
    }
}

/// The quote that is open after `text`, with `$` for `$'`.
fn open_quote(mut quote: Option<u8>, text: &str) -> Option<u8> {
    let (mut bytes, mut previous) = (text.bytes(), 0);
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(b'\'' | b'$'), b'\'') | (Some(b'"'), b'"') => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (None, b'#') if previous == b' ' => break,
            (None, b'\'') if previous == b'$' => quote = Some(previous),
            (None, b'\'' | b'"') => quote = Some(byte),
            _ => {}
        }
        previous = byte;
    }
    quote
}

/// Where a comment starts, if no quote before it leaves any doubt.
fn comment_start(text: &str) -> Option<usize> {
    text.find(" #").filter(|at| !text[..*at].contains(['"', '\'']))
}

/// The position of a backslash that continues the line. People leave spaces and comments after it.
fn continuation(text: &str) -> Option<usize> {
    let text = text[..comment_start(text).unwrap_or(text.len())].trim_end();
    let backslashes = text.bytes().rev().take_while(|byte| *byte == b'\\').count();
    (backslashes % 2 == 1).then(|| text.len() - 1)
}

/// The next line and where its own text starts, if it belongs to the command.
fn continuing_line(cursor: &mut Cursor, after_backslash: bool) -> Option<(Line, usize)> {
    let mut next = cursor.next_line()?;
    let mut continues = after_backslash;
    // Converting line ends twice leaves a blank line after each.
    if after_backslash && next.text.trim().is_empty() {
        next = cursor.next_line()?;
        continues = command_start(&next.text).is_none();
    }
    let stamp = stamp_length(&next.text);
    let text = &next.text[stamp..];
    let start = stamp + if after_backslash && text.starts_with("> ") { 2 } else { 0 };
    let word = text.split_whitespace().next().unwrap_or_default();
    let wrapped = prefix::is_flag(word)
        && !word.ends_with(':')
        && !word.starts_with("-rw")
        && !word.starts_with("---");
    (continues && !text.starts_with("```") || wrapped).then_some((next, start))
}
