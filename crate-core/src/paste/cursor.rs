//! A text, and how far it has been read.

use super::MAX_COMMAND_BYTES;
use super::line::Line;
use crate::prelude::*;

/// A place in the text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    position: usize,
    lines_before: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Cursor {
    pub(super) text: String,
    mark: Mark,
}

impl Cursor {
    pub(super) fn new(text: String) -> Cursor {
        Cursor { text, mark: Mark::default() }
    }

    pub(super) fn position(&self) -> usize {
        self.mark.position
    }

    /// Counted from 1.
    pub(super) fn line(&self) -> usize {
        self.mark.lines_before + 1
    }

    pub(super) fn rest(&self) -> &str {
        &self.text[self.mark.position..]
    }

    pub(super) fn is_at_start(&self) -> bool {
        self.position() < 64 && self.text[..self.position()].trim_start().is_empty()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest().trim_start().is_empty()
    }

    pub(super) fn mark(&self) -> Mark {
        self.mark
    }

    pub(super) fn return_to(&mut self, mark: Mark) {
        self.mark = mark;
    }

    pub(super) fn skip(&mut self, length: usize) {
        self.mark.lines_before +=
            self.rest().as_bytes()[..length].iter().filter(|byte| **byte == b'\n').count();
        self.mark.position += length;
    }

    /// Skips what stands between the entries of a database.
    pub(super) fn skip_to_entry(&mut self) {
        self.skip(
            self.rest()
                .find(|c: char| !c.is_whitespace() && !"[],}".contains(c))
                .unwrap_or(self.rest().len()),
        );
    }

    /// The next line, which any of LF, CRLF and CR may end.
    pub(super) fn next_line(&mut self) -> Option<Line> {
        let rest = Some(self.rest()).filter(|rest| !rest.is_empty())?;
        let length =
            rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        // What is kept of a longer line is enough to have it refused, if it is a command.
        let kept = (0..=length.min(2 * MAX_COMMAND_BYTES))
            .rfind(|&end| rest.is_char_boundary(end))
            .unwrap_or(0);
        let line = Line::without_colours(&rest[..kept], self.position());
        let end = match &rest.as_bytes()[length..] {
            [b'\r', b'\r', b'\n', ..] => 3,
            [b'\r', b'\n', ..] => 2,
            other => other.len().min(1),
        };
        self.mark = Mark { position: self.position() + length + end, lines_before: self.line() };
        Some(line)
    }
}
