//! Finds offplan's fenced blocks in a Markdown page.

use super::CheckError;
use super::parse::trim;
use crate::prelude::*;
use core::ops::Range;

pub(super) struct Block {
    /// The lines between the fences.
    pub inside: Range<usize>,
    /// Whether it becomes an element. Otherwise it is checked, and shown as text.
    pub is_live: bool,
}

/// A line's run of backticks or tildes, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = trim(line);
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !info.contains('`')).then_some((marks, info.trim()))
}

/// A block inside another block is only quoted there, and is left alone.
pub(super) fn blocks(lines: &[&str]) -> Result<Vec<Block>, CheckError> {
    let (mut blocks, mut rest) = (Vec::new(), lines.iter().enumerate());
    while let Some((start, line)) = rest.next() {
        let Some((marks, info)) = fence(line) else { continue };
        let closes =
            |line| fence(line).is_some_and(|end| end.0.starts_with(marks) && end.1.is_empty());
        let end = rest.find(|row| closes(row.1)).map(|row| row.0);
        let is_live = info.eq_ignore_ascii_case("offplan");
        if is_live || info.eq_ignore_ascii_case("offplan-check") {
            let end = end.ok_or_else(|| CheckError::at(start, "this block is never closed"))?;
            blocks.push(Block { inside: start + 1..end, is_live });
        }
    }
    Ok(blocks)
}
