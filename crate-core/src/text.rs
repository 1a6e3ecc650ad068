//! Undoes what editors and operating systems do to a saved file.

use crate::prelude::*;
use core::fmt;

/// The characters that Windows-1252 has at 0x80 to 0x9f, where Latin-1 has controls.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Bytes that are not UTF-8 are Windows-1252.
pub(crate) fn decode(file: Vec<u8>) -> String {
    let bytes = &file[..];
    let mut text: String = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0xff, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0xff, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8(file).unwrap_or_else(|error| mixed(error.as_bytes())),
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    text
}

fn mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(windows_1252));
    }
    text
}

fn windows_1252(byte: u8) -> char {
    WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(char::from(byte))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|result| result.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Characters that take no room, and that web pages and editors slip into copied text.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\0' | '\x1a')
}

/// Blanks what people leave in JSON: comments, trailing commas, code fences and odd spaces. Positions stay.
pub(crate) fn relax_json(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut open_comma = None;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (length, keep) = match first {
            '"' => (string_length(rest), true),
            '/' if rest.starts_with("/*") => {
                (rest.find("*/").map_or(rest.len(), |end| end + 2), false)
            }
            '/' | '`' if rest.starts_with("//") || rest.starts_with("```") => {
                (rest.find(['\n', '\r']).unwrap_or(rest.len()), false)
            }
            _ => (first.len_utf8(), !first.is_whitespace() && !is_invisible(first)),
        };
        let (piece, after) = rest.split_at(length);
        if keep {
            if let (Some(comma), ']' | '}') = (open_comma, first) {
                out.replace_range(comma..=comma, " ");
            }
            open_comma = (first == ',').then_some(out.len());
            out.push_str(piece);
        } else {
            out.extend(
                piece
                    .bytes()
                    .map(|byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' }),
            );
        }
        rest = after;
    }
    out
}

/// The length of the JSON string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let closes = |byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    text.bytes().position(closes).map_or(text.len(), |end| end + 1)
}

/// What serde_json objects to, without the position that it appends.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(" at line ") {
        _ if error.is_eof() => "the JSON ends early, as if it was cut off".into(),
        Some((cause, _)) => cause.into(),
        None => message,
    }
}

/// The user's text, cut short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 160;
    text.chars().take(SHOWN).chain(text.chars().nth(SHOWN).map(|_| '…')).collect()
}

#[inline(never)]
pub(crate) fn formatted(arguments: fmt::Arguments) -> String {
    let mut text = String::with_capacity(96);
    // Writing to a string cannot fail.
    _ = fmt::write(&mut text, arguments);
    text
}

/// `text.split(separator)` for an ASCII separator. It is quicker on short parts, and less code.
pub(crate) trait Split {
    fn parts(&self, separator: u8) -> Parts<'_>;
}

impl Split for str {
    fn parts(&self, separator: u8) -> Parts<'_> {
        Parts { rest: Some(self), separator }
    }
}

/// Whether a list with spaces between its words has this one.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    let (mut rest, word) = (list.as_bytes(), word.as_bytes());
    loop {
        let length = length_before(rest, b' ');
        if length == word.len() && rest.starts_with(word) {
            return true;
        }
        let Some(after) = rest.get(length + 1..) else { return false };
        rest = after;
    }
}

#[inline(always)]
pub(crate) fn length_before(bytes: &[u8], separator: u8) -> usize {
    let mut length = 0;
    while length < bytes.len() && bytes[length] != separator {
        length += 1;
    }
    length
}

#[derive(Clone)]
pub(crate) struct Parts<'a> {
    rest: Option<&'a str>,
    separator: u8,
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest?;
        let length = length_before(rest.as_bytes(), self.separator);
        if length == rest.len() {
            return self.rest.take();
        }
        self.rest = rest.get(length + 1..);
        rest.get(..length)
    }
}
