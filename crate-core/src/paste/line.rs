//! A command's text, put together from pieces that remember where they stood.

use super::Span;
use super::tidy::{Tidied, Tidy};
use crate::prelude::*;

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub(super) text: String,
    /// Where each piece ends in `text`, and what it stands for in the source.
    pieces: Vec<(usize, Span)>,
    pub(super) tidied: Tidied,
}

impl Line {
    /// A line of a terminal's output, which starts at `offset`, without its escape sequences.
    pub(super) fn without_colours(source: &str, offset: usize) -> Line {
        let mut line = Line::default();
        let (mut kept, mut at) = (0, 0);
        while let Some(skipped) =
            source.as_bytes()[at..].iter().position(|byte| matches!(byte, 0x1b | b'^' | 0xe2))
        {
            at += skipped;
            let Some(length) = escape_length(&source[at..]) else {
                at += 1;
                continue;
            };
            line.push(&source[kept..at], offset + kept..offset + at);
            line.tidied.add(Tidy::Colours);
            at += length;
            kept = at;
        }
        line.push(&source[kept..], offset + kept..offset + source.len());
        line
    }

    pub(super) fn push(&mut self, text: &str, source: Span) {
        if !text.is_empty() {
            self.text.push_str(text);
            self.pieces.push((self.text.len(), source));
        }
    }

    /// Adds part of another line.
    pub(super) fn append(&mut self, other: &Line, part: Span) {
        let mut start = part.start;
        for (end, _) in other.pieces.iter().filter(|(end, _)| *end > part.start) {
            let end = part.end.min(*end);
            if start < end {
                self.push(&other.text[start..end], other.source(start..end));
                start = end;
            }
        }
        self.tidied.merge(other.tidied);
    }

    /// Where part of the text stands in the source.
    pub(super) fn source(&self, part: Span) -> Span {
        let first = self.pieces.partition_point(|(end, _)| *end <= part.start);
        let last = self.pieces.partition_point(|(end, _)| *end < part.end);
        let (start, end) = (self.position(first, part.start), self.position(last, part.end));
        start..end.max(start)
    }

    fn position(&self, piece: usize, at: usize) -> usize {
        let Some((end, source)) = self.pieces.get(piece) else {
            return self.pieces.last().map_or(0, |(_, source)| source.end);
        };
        let start = piece.checked_sub(1).map_or(0, |before| self.pieces[before].0);
        match at {
            _ if at >= *end => source.end,
            // Only a piece that was copied as it is has positions inside it.
            _ if end - start == source.len() => source.start + at.saturating_sub(start),
            _ => source.start,
        }
    }
}

/// The length of the escape sequence that `text` starts with. Pagers and web pages show its first byte as `^[` or `␛`.
fn escape_length(text: &str) -> Option<usize> {
    const LONGEST: usize = 2048;
    let body = ["\x1b", "^[", "␛"].iter().find_map(|escape| text.strip_prefix(escape))?;
    let length = match body.as_bytes() {
        [b'[', rest @ ..] => {
            let parameters = rest
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b';' | b':' | b'?'))
                .count();
            rest.get(parameters)
                .filter(|byte| byte.is_ascii_alphabetic())
                .map(|_| parameters + 2)?
        }
        _ if !text.starts_with('\x1b') => return None,
        [b']', rest @ ..] => {
            match rest.iter().take(LONGEST).position(|byte| matches!(byte, 0x07 | 0x1b))? {
                end if rest[end..].starts_with(b"\x1b\\") => end + 3,
                end => end + 2,
            }
        }
        [b'(', b'A'..=b'Z', ..] => 2,
        _ => return None,
    };
    Some(text.len() - body.len() + length)
}
