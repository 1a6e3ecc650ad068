//! Printing that survives a closed pipe, as in `offplan … | head`.

use std::io::{self, Write};

pub fn to_stdout(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}

pub fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
