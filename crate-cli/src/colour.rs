//! Colour, for a terminal only.

use std::borrow::Cow;
use std::env;
use std::io::{self, IsTerminal};

pub const BOLD: &str = "1";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
const LABELS: [(&str, &str); 4] =
    [("fatal error:", "1;31"), ("error:", "1;31"), ("warning:", "1;35"), ("note:", "1;36")];

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    fn has_colour(self) -> bool {
        let is_terminal = match self {
            Stream::Stdout => io::stdout().is_terminal(),
            Stream::Stderr => io::stderr().is_terminal(),
        };
        is_terminal
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_some_and(|name| name != "dumb")
    }

    /// `style` is one of this module's constants, or empty for plain text.
    pub fn paint(self, style: &str, text: &str) -> String {
        let is_plain = style.is_empty() || !self.has_colour();
        if is_plain { text.into() } else { format!("\x1b[{style}m{text}\x1b[0m") }
    }
}

/// The driver's messages for standard error, with `error:` and the like in clang's colours.
pub fn diagnostics(text: &str) -> Cow<'_, str> {
    if !Stream::Stderr.has_colour() {
        return text.into();
    }
    let paint = |line: &str| {
        let (program, rest) = line.split_once(": ").filter(|pair| !pair.0.contains(' '))?;
        let (label, style) = LABELS.into_iter().find(|row| rest.starts_with(row.0))?;
        Some(format!("{program}: {}{}", Stream::Stderr.paint(style, label), &rest[label.len()..]))
    };
    text.split_inclusive('\n').map(|line| paint(line).unwrap_or_else(|| line.into())).collect()
}
