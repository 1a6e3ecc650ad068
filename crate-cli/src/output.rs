//! Printing that survives a closed pipe, as in `offplan … | head`.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

pub fn to_stdout(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}

pub fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// One line of offplan's own, apart from clang's.
pub fn say(message: &str) {
    to_stderr(&format!("offplan: {}\n", printable(message)));
}

/// Text from a log, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Shows how far long work has come: in place on a terminal, and in a line now and then elsewhere.
pub struct Progress {
    last: Instant,
    in_place: bool,
    shown: bool,
}

impl Progress {
    pub fn new() -> Progress {
        // Results that scroll by on the same terminal would be torn by it.
        let in_place = io::stderr().is_terminal() && !io::stdout().is_terminal();
        Progress { last: Instant::now(), in_place, shown: false }
    }

    pub fn show(&mut self, fraction: f32, commands: usize) {
        let (pause, end) = if self.in_place { (200, '\r') } else { (1000, '\n') };
        if self.last.elapsed() >= Duration::from_millis(pause)
            && (self.in_place || !io::stdout().is_terminal())
        {
            to_stderr(&format!(
                "offplan: {:.0}%, {commands} commands planned{end}",
                fraction * 100.0
            ));
            (self.last, self.shown) = (Instant::now(), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.in_place && self.shown {
            to_stderr("\x1b[K");
        }
    }
}
