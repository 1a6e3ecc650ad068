//! What was set aside or put right in a line.

use super::{Note, NoteKind};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub(super) enum Tidy {
    Colours,
    Continued,
    Wrapped,
    Spaces,
    Dashes,
    Quotes,
    Braces,
    Comment,
    Redirection,
    OtherCommands,
    Script,
}

/// In the order of [`Tidy`].
const SENTENCES: [&str; 11] = [
    "removed colour codes",
    "joined continued lines",
    "joined a line that starts with a flag to the line before it",
    "replaced no-break spaces or removed invisible characters",
    "replaced typographic dashes",
    "read typographic quotes as plain ones",
    "expanded braces as bash does",
    "ignored a comment",
    "ignored a pipe or a redirection",
    "ignored the line's other commands",
    "took the command out of a shell's -c",
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tidied(u16);

impl Tidied {
    pub(super) fn add(&mut self, tidy: Tidy) {
        self.0 |= 1 << tidy as u16;
    }

    pub(super) fn merge(&mut self, other: Tidied) {
        self.0 |= other.0;
    }

    pub(super) fn notes(self) -> Vec<Note> {
        let done = SENTENCES.iter().enumerate().filter(|(bit, _)| self.0 & (1 << bit) != 0);
        done.map(|(_, sentence)| Note::new(NoteKind::Tidied, *sentence, None)).listed()
    }
}
