//! Changes a command's words in place, and keeps the rest of the text as it was typed.

use offplan_core::paste::{Command, join, quote};
use std::ops::Range;

/// The text with this command's words changed. None if a changed word has no place in the text.
pub fn in_place(text: &str, command: &Command, words: &[String]) -> Option<String> {
    if command.is_translated() {
        return None;
    }
    let old = &command.words;
    let span = |index: usize| command.spans.get(index).filter(|span| !span.is_empty()).cloned();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let (mut from, mut to, mut end) = (0, 0, 0);
    while from < old.len() || to < words.len() {
        let (was, is) = (old.get(from), words.get(to));
        let goes = was != is && was.is_some_and(|word| !words[to..].contains(word));
        let is_new = was != is && is.is_some_and(|word| !old[from..].contains(word));
        if was == is || goes && is_new {
            edits.extend(if goes { Some((span(from)?, quote(is?).to_string())) } else { None });
            end = span(from).map_or(end, |span| span.end);
            (from, to) = (from + 1, to + 1);
        } else if goes || is.is_none() {
            let span = span(from)?;
            edits.push((end..span.end, String::new()));
            (from, end) = (from + 1, span.end);
        } else {
            edits.push((end..end, format!(" {}", quote(is?))));
            to += 1;
        }
    }
    let (mut changed, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        changed += text.get(done..range.start)?;
        changed += &replacement;
        done = range.end;
    }
    Some(changed + text.get(done..)?)
}

/// The words as a command of their own, in this command's directory and with its variables.
pub fn alone(command: &Command, words: &[String]) -> String {
    let mut text =
        command.cwd.as_ref().map_or(String::new(), |cwd| format!("cd {} && ", quote(cwd)));
    for (name, _) in command.vars.iter().filter(|var| var.1.is_none()) {
        text += &format!("unset {name} && ");
    }
    for (name, value) in &command.vars {
        text.extend(value.iter().map(|value| format!("{name}={} ", quote(value))));
    }
    text + &join(words)
}
