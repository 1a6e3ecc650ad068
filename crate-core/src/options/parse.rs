//! Reads one option from the front of a list of words.

use super::Opt;
use super::table::{self, Attribute, Kind, Row};
use crate::Release;
use crate::prelude::*;
use crate::trace::Causes;

/// An option whose values run past the last word.
pub(crate) struct MissingValues(pub usize);

/// The option that starts at `first`, and how many words of `rest` it takes as values.
pub(crate) fn one(
    first: &str,
    rest: &[impl AsRef<str>],
    causes: Causes,
    release: Release,
) -> Result<(Opt, usize), MissingValues> {
    let Some(row) = row_for(first, release, is_for_driver) else {
        let is_input = first == "-" || !first.starts_with('-');
        let row = if is_input { Row::INPUT } else { Row::UNKNOWN };
        return Ok((Opt::new(row, vec![first.to_owned()], causes, release), 0));
    };
    let joined = &first[row.spelling.len()..];
    let (mut values, following): (Vec<String>, _) = match row.kind {
        Kind::Flag | Kind::Bare => (vec![], 0),
        Kind::JoinedOrSeparate if joined.is_empty() => (vec![], 1),
        Kind::Joined | Kind::JoinedOrSeparate => (vec![joined.into()], 0),
        Kind::CommaJoined => {
            (joined.parts(b',').filter(|value| !value.is_empty()).map(String::from).listed(), 0)
        }
        Kind::JoinedAndSeparate => (vec![joined.into()], 1),
        Kind::Separate(count) => (vec![], count),
        Kind::Remaining => (vec![], rest.len()),
    };
    let taken = rest.get(..following).ok_or(MissingValues(following))?;
    values.extend(taken.iter().map(|word| word.as_ref().to_owned()));
    Ok((Opt::new(row, values, causes, release), following))
}

/// The option in one word, as `-Xarch_` and its like carry it, unless it needs further words.
pub(crate) fn single(word: &str, release: Release) -> Option<Opt> {
    one(word, &[] as &[&str], Causes::default(), release).ok().map(|(opt, _)| opt)
}

pub(crate) fn is_for_driver(row: &Row) -> bool {
    !row.has(Attribute::NotForDriver)
}

/// The visible option with the longest spelling that accepts `word`.
pub(crate) fn row_for(word: &str, release: Release, visible: fn(&Row) -> bool) -> Option<Row> {
    if !word.starts_with('-') {
        return None;
    }
    table::prefixes_of(word).find_map(|spelling| {
        table::spelled(spelling, release).filter(visible).find(|row| {
            let whole_word = matches!(row.kind, Kind::Flag | Kind::Separate(_) | Kind::Remaining);
            !whole_word || spelling.len() == word.len()
        })
    })
}
