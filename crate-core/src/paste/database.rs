//! Reads `compile_commands.json`, or entries cut out of it, one entry at a time.

use super::cursor::Cursor;
use super::expand::Arg;
use super::lexer::{self, Dialect, Token, Word};
use super::line::Line;
use super::reader::{Found, Role};
use super::shell::Shell;
use super::tidy::Tidied;
use super::{MAX_COMMAND_BYTES, MAX_WORDS, PasteError, Span};
use crate::prelude::*;
use crate::text::{json_cause, relax_json};
use serde::Deserialize;
use serde_json::value::RawValue;

/// Raw values keep their places in the text.
#[derive(Deserialize)]
#[serde(expecting = "an entry of a compilation database")]
struct Entry<'a> {
    directory: Option<String>,
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<Vec<&'a RawValue>>,
}

/// The text as strict JSON with every position kept, if it is a database or part of one.
pub(super) fn recognise(text: &str) -> Option<String> {
    let head =
        relax_json(text.get(..text.char_indices().nth(4096).map_or(text.len(), |(end, _)| end))?);
    let inside = head.trim_start_matches(|c: char| c.is_whitespace() || "[],}".contains(c));
    let is_key =
        |key: &str| inside.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let is_object =
        inside.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    let is_empty_list = inside.is_empty() && head.contains('[');
    let is_fields = ["\"directory\"", "\"command\"", "\"arguments\"", "\"file\"", "\"output\""]
        .into_iter()
        .any(is_key);
    (is_object || is_empty_list || is_fields).then(|| relax_json(text))
}

/// Reads the next entry. After an error in the JSON itself, nothing more is read.
pub(super) fn read(cursor: &mut Cursor, shell: &mut Shell) -> Result<Option<Found>, PasteError> {
    let (rest, offset) = (cursor.rest(), cursor.position());
    if rest.is_empty() {
        return Ok(None);
    }
    // Fields that were copied without their braces.
    let braced =
        rest.starts_with('"').then(|| format!("{{{}}}", rest.trim_end().trim_end_matches(',')));
    let json = braced.as_deref().unwrap_or(rest);
    let span_of = |raw: &RawValue| {
        let start = offset + raw.get().as_ptr().addr()
            - json.as_ptr().addr()
            - usize::from(braced.is_some());
        start..start + raw.get().len()
    };
    let mut entries = serde_json::Deserializer::from_str(json).into_iter::<Entry>();
    let (length, outcome) = match entries.next() {
        Some(Ok(entry)) => {
            let length = if braced.is_some() { rest.len() } else { entries.byte_offset() };
            (
                length,
                if length > MAX_COMMAND_BYTES {
                    Err(PasteError::too_long())
                } else {
                    run(entry, &span_of, shell)
                },
            )
        }
        Some(Err(error)) => {
            let line = cursor.line() + error.line().saturating_sub(1);
            let message = format!("not a valid compilation database: {}", json_cause(&error));
            (rest.len(), Err(PasteError { line: Some(line), span: None, message }))
        }
        None => (rest.len(), Ok(None)),
    };
    cursor.skip(length);
    outcome
}

fn run(
    entry: Entry,
    span_of: &dyn Fn(&RawValue) -> Span,
    shell: &mut Shell,
) -> Result<Option<Found>, PasteError> {
    let tokens = match (entry.arguments, entry.command) {
        (Some(arguments), _) if arguments.len() > MAX_WORDS => return Err(PasteError::too_long()),
        (Some(arguments), _) => {
            let word = |raw: &RawValue| {
                string(raw, "each of \"arguments\"").map(|text| Word::literal(text, span_of(raw)))
            };
            arguments.into_iter().map(|raw| word(raw).map(Token::Word)).collect::<Result<_, _>>()?
        }
        (None, Some(command)) => {
            let line =
                located(&string(command, "\"command\"")?, command.get(), span_of(command).start);
            let lexed = lexer::split(&line, Dialect::Database);
            lexed.problem.map_or(Ok(lexed.tokens), Err)?
        }
        (None, None) => {
            let message = "this JSON is no compilation database: it has neither \"command\" nor \"arguments\"";
            return Err(PasteError::new(message, None));
        }
    };
    let directory = entry.directory.map(|directory| Arg::known(&directory, 0..0));
    let invocations = shell.run(tokens, Tidied::default(), directory, false)?;
    Ok(Some(Found { invocations, role: Role::Plain }))
}

fn string(raw: &RawValue, what: &str) -> Result<String, PasteError> {
    serde_json::from_str(raw.get())
        .map_err(|_| PasteError::new(format!("{what} must be a string"), None))
}

/// Pairs a decoded string with the JSON that spells it, which starts at `offset`.
fn located(decoded: &str, json: &str, offset: usize) -> Line {
    let mut line = Line::default();
    let (mut rest, mut at) = (decoded, 1);
    while let (Some(first), Some(spelling)) = (rest.chars().next(), json.get(at..json.len() - 1)) {
        let (length, spelled) = match spelling.find('\\').unwrap_or(spelling.len()) {
            0 if spelling.starts_with("\\u") => (first.len_utf8(), 6 * first.len_utf16()),
            0 => (first.len_utf8(), 2),
            plain => (plain, plain),
        };
        let Some((piece, after)) = rest.split_at_checked(length) else { break };
        line.push(piece, offset + at..offset + at + spelled);
        (rest, at) = (after, at + spelled);
    }
    line
}
