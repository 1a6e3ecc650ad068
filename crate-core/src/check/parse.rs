//! Reads the lines of a check file into cases.

use super::assertion::Assertion;
use super::stored::Kind;
use super::{CheckError, MAX_BYTES};
use crate::Release;
use crate::prelude::*;
use crate::text::{excerpt, is_invisible};
use alloc::rc::Rc;
use core::ops::Range;

const FORMAT: u32 = 1;
/// The settings that only say how an element shows the command. Each is one of its attributes.
pub(super) const SHOWN: [&str; 7] =
    ["view", "tool", "theme", "editable", "compare-clang", "compare-machine", "compare-command"];
const MAX_FILES: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct Settings {
    pub release: Option<Release>,
    pub files: Vec<(String, String)>,
    texts: Vec<(String, String)>,
}

/// A command and what is expected of it. Lines are counted from 0.
pub(super) struct Case {
    pub settings: Rc<Settings>,
    pub command: String,
    pub line: usize,
    /// The line after the command.
    pub end: usize,
    pub assertions: Vec<(usize, Assertion)>,
    pub stored: Vec<Stored>,
}

pub(super) struct Stored {
    pub kind: Kind,
    pub lines: Vec<String>,
    /// The heading and the lines under it.
    pub place: Range<usize>,
    pub indent: String,
}

impl Settings {
    /// Empty if it is not set.
    pub fn get(&self, name: &str) -> &str {
        self.texts.iter().find(|row| row.0 == name).map_or("", |row| &row.1)
    }
}

/// The lines, whichever of the three line ends they have.
pub(super) fn lines(text: &str) -> Result<Vec<&str>, CheckError> {
    if text.len() > MAX_BYTES {
        return Err(CheckError::at(0, format!("over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(text.parts(b'\n').flat_map(|line| line.trim_end_matches('\r').split('\r')).listed())
}

/// The text with some ranges of lines replaced, in the line ends that it had.
pub(super) fn splice(text: &str, lines: &[&str], edits: &[(Range<usize>, Vec<String>)]) -> String {
    let (mut out, mut at) = (Vec::new(), 0);
    for (place, new) in edits {
        out.extend(&lines[at..place.start]);
        out.extend(new.iter().map(String::as_str));
        at = place.end;
    }
    out.extend(&lines[at..]);
    out.join(if text.contains("\r\n") { "\r\n" } else { "\n" })
}

pub(super) fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

pub(super) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

pub(super) fn cases(lines: &[&str], range: Range<usize>) -> Result<Vec<Case>, CheckError> {
    let mut parser = Parser {
        lines: &lines[..range.end],
        next: range.start,
        settings: Rc::default(),
        unused_setting: None,
        cases: Vec::new(),
    };
    while let Some(line) = parser.lines.get(parser.next) {
        let at = parser.next;
        parser.next += 1;
        parser.line(at, trim(line)).map_err(|message| CheckError::at(at, message))?;
    }
    match parser.unused_setting {
        Some(at) => {
            Err(CheckError::at(at, "no command follows; a setting goes above its commands"))
        }
        None => Ok(parser.cases),
    }
}

struct Parser<'a> {
    lines: &'a [&'a str],
    next: usize,
    settings: Rc<Settings>,
    /// The line of a setting that no command has followed yet.
    unused_setting: Option<usize>,
    cases: Vec<Case>,
}

impl Parser<'_> {
    fn line(&mut self, at: usize, line: &str) -> Result<(), String> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if let Some(command) = line.strip_prefix('$') {
            self.command(at, command);
            return Ok(());
        }
        if line.starts_with('|') {
            return Err(
                "a line with | belongs under `jobs:`, `plan:`, `output:` or `file NAME:`".into()
            );
        }
        let file = line.strip_suffix(':').and_then(|line| line.split_once(char::is_whitespace));
        if let Some((_, path)) = file.filter(|file| file.0.eq_ignore_ascii_case("file")) {
            return self.file(at, unquote(path));
        }
        let is_name = |name: &str| trim(name).chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        match line.split_once(':').filter(|pair| is_name(pair.0)) {
            Some((name, value)) => self.field(at, &trim(name).to_ascii_lowercase(), value),
            None => {
                let assertion = Assertion::parse(line)?;
                self.case()?.assertions.push((at, assertion));
                Ok(())
            }
        }
    }

    fn case(&mut self) -> Result<&mut Case, String> {
        let case = self.cases.last_mut().filter(|_| self.unused_setting.is_none());
        case.ok_or_else(|| "an expectation goes under its command, which starts with $".into())
    }

    fn command(&mut self, line: usize, first: &str) {
        let mut command = String::from(trim(first));
        while let Some(more) = self.lines.get(self.next)
            && (command.ends_with('\\') || command.ends_with("&&"))
        {
            // A blank line or a comment inside a command is an editor's doing, not its end.
            if !trim(more).is_empty() && !trim(more).starts_with('#') {
                command = command + "\n  " + trim(more);
            }
            self.next += 1;
        }
        self.unused_setting = None;
        let (settings, end) = (self.settings.clone(), self.next);
        self.cases.push(Case { settings, command, line, end, assertions: vec![], stored: vec![] });
    }

    /// The lines with `|` that come next, without it. Blank lines and comments may part them.
    fn block(&mut self) -> Vec<String> {
        let mut block = Vec::new();
        for (at, line) in self.lines.iter().enumerate().skip(self.next) {
            match trim(line).strip_prefix('|') {
                Some(rest) => {
                    block.push(rest.strip_prefix(char::is_whitespace).unwrap_or(rest).into());
                    self.next = at + 1;
                }
                None if trim(line).is_empty() || trim(line).starts_with('#') => {}
                None => break,
            }
        }
        block
    }

    fn file(&mut self, at: usize, path: &str) -> Result<(), String> {
        let text = self.block().join("\n") + "\n";
        let files = &mut Rc::make_mut(&mut self.settings).files;
        files.retain(|file| file.0 != path);
        files.push((path.into(), text));
        self.unused_setting = Some(at);
        if files.len() > MAX_FILES {
            return Err(format!("over the limit of {MAX_FILES} files; put them in a machine file"));
        }
        Ok(())
    }

    fn field(&mut self, at: usize, name: &str, raw: &str) -> Result<(), String> {
        let value = unquote(raw.split(" #").next().unwrap_or(raw));
        if let Some(kind) = Kind::named(name) {
            if !value.is_empty() {
                return Err(format!(
                    "`{name}:` stands alone, and its lines follow, each after a |"
                ));
            }
            let (lines, indent) = (self.block(), indent_of(self.lines[at]).into());
            let stored = Stored { kind, lines, place: at..self.next, indent };
            self.case()?.stored.push(stored);
            return Ok(());
        }
        let settings = Rc::make_mut(&mut self.settings);
        match name {
            "format" => return check_format(value),
            "clang" => settings.release = Some(value.parse().map_err(|error| format!("{error}"))?),
            _ if name == "machine" || SHOWN.contains(&name) => {
                let value = if name == "compare-command" { trim(raw) } else { value };
                settings.texts.retain(|row| row.0 != name);
                settings.texts.push((name.into(), value.into()));
            }
            _ => {
                let (name, shown) = (excerpt(name), SHOWN.join(", "));
                return Err(format!(
                    "`{name}:` is not known; the names are format, clang, machine, jobs, plan, \
                     output, {shown}"
                ));
            }
        }
        self.unused_setting = Some(at);
        Ok(())
    }
}

fn unquote(text: &str) -> &str {
    trim(text).trim_matches(['"', '\'', '“', '”', '‘', '’'])
}

fn check_format(value: &str) -> Result<(), String> {
    match value.parse::<u32>() {
        Ok(FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => Err(format!("format {newer} needs a newer offplan")),
        _ => Err(format!("there is no format '{}'; the newest is {FORMAT}", excerpt(value))),
    }
}
