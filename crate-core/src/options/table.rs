//! The options of all releases: sorted text, bisected in place so that start-up parses nothing.
//!
//! Columns: spelling, kind, releases (a hex mask), attributes, groups, the alias's target, the
//! alias's values, the key if it is not the spelling, and the values that completion offers.

use crate::prelude::*;
use crate::{Release, text};

const TABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/table.tsv"));
/// Where lines start: in wasm, only every few of them.
static LINE_STARTS: &[u32] = include!(concat!(env!("OUT_DIR"), "/line_starts.rs"));

/// The lists of groups that rows name by number, each list's innermost group first.
static GROUPS: &[&[&str]] = include!(concat!(env!("OUT_DIR"), "/groups.rs"));

/// How an option takes its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Flag,
    Joined,
    CommaJoined,
    JoinedOrSeparate,
    JoinedAndSeparate,
    /// This many words follow.
    Separate(usize),
    Remaining,
    /// An input, or an unknown option: the word is the value.
    Bare,
}

/// The letters of the attribute column.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Attribute {
    NotForDriver = b'x',
    ForCc1 = b'1',
    Unsupported = b'u',
    NeverUnused = b'n',
    LinkerInput = b'l',
    LinkOption = b'k',
    NoXarch = b'a',
    TargetSpecific = b't',
    Ignored = b'g',
    RenderAsInput = b'i',
    RenderJoined = b'j',
    RenderSeparate = b's',
    Covered = b'c',
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub spelling: &'static str,
    /// The name that rules ask for, the same in every release.
    pub key: &'static str,
    pub kind: Kind,
    releases: u8,
    attributes: &'static str,
    pub groups: &'static [&'static str],
    pub alias: &'static str,
    pub alias_values: &'static str,
    pub completions: &'static str,
}

impl Row {
    pub const INPUT: Row = Row::bare("<input>");
    pub const UNKNOWN: Row = Row::bare("<unknown>");

    const fn bare(key: &'static str) -> Row {
        Row {
            spelling: "",
            key,
            kind: Kind::Bare,
            releases: u8::MAX,
            attributes: "c",
            groups: &[],
            alias: "",
            alias_values: "",
            completions: "",
        }
    }

    fn parse(line: &'static str) -> Row {
        let mut columns = line.parts(b'\t');
        let [spelling, kind, releases, attributes, groups, alias, alias_values, key, completions] =
            core::array::from_fn(|_| columns.next().unwrap_or_default());
        let kind = match kind {
            "F" => Kind::Flag,
            "J" => Kind::Joined,
            "C" => Kind::CommaJoined,
            "E" => Kind::JoinedOrSeparate,
            "B" => Kind::JoinedAndSeparate,
            "R" => Kind::Remaining,
            count => Kind::Separate(count.parse().unwrap_or(1)),
        };
        let key = if key.is_empty() { spelling } else { key };
        let releases = u8::from_str_radix(releases, 16).unwrap_or_default();
        let groups = GROUPS[groups.parse().unwrap_or(0)];
        Row { spelling, key, kind, releases, attributes, groups, alias, alias_values, completions }
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes.as_bytes().contains(&(attribute as u8))
    }

    pub fn is_in(&self, release: Release) -> bool {
        self.releases & release.bit() != 0
    }

    /// The option that an alias stands for; any other option itself.
    pub fn unaliased(self, release: Release) -> Row {
        if self.alias.is_empty() {
            return self;
        }
        let targets = spelled(self.alias, release).filter(|row| row.alias.is_empty());
        targets.last().unwrap_or(self)
    }
}

/// The offset of the first line whose spelling is not less than `word`.
fn lower_bound(word: &[u8]) -> usize {
    let later = LINE_STARTS.partition_point(|&start| is_before(start as usize, word));
    let mut start = LINE_STARTS[later.saturating_sub(1)] as usize;
    while start < TABLE.len() && is_before(start, word) {
        start += text::length_before(&TABLE.as_bytes()[start..], b'\n') + 1;
    }
    start
}

/// Whether a line's spelling sorts before `word`. Most differ within a few bytes.
fn is_before(start: usize, word: &[u8]) -> bool {
    let (line, mut at) = (&TABLE.as_bytes()[start..], 0);
    while at < word.len() && at < line.len() {
        if line[at] == b'\t' || line[at] != word[at] {
            return line[at] == b'\t' || line[at] < word[at];
        }
        at += 1;
    }
    false
}

fn line_start(offset: usize) -> usize {
    TABLE.as_bytes()[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)
}

fn spelling_at(start: usize) -> &'static [u8] {
    let line = &TABLE.as_bytes()[start..];
    &line[..text::length_before(line, b'\t')]
}

/// The rows of all releases whose spelling starts with `prefix`.
pub(crate) fn starting_with(prefix: &str) -> impl Iterator<Item = Row> {
    let lines = TABLE[lower_bound(prefix.as_bytes())..].parts(b'\n');
    lines.take_while(move |line| !line.is_empty() && line.starts_with(prefix)).map(Row::parse)
}

pub(crate) fn spelled(spelling: &str, release: Release) -> impl Iterator<Item = Row> {
    let is_spelled =
        move |line: &&str| line.strip_prefix(spelling).is_some_and(|rest| rest.starts_with('\t'));
    let lines = TABLE[lower_bound(spelling.as_bytes())..].parts(b'\n').take_while(is_spelled);
    lines.map(Row::parse).filter(move |row| row.is_in(release))
}

/// The spellings, of any release, that `word` starts with, longest first.
pub(crate) fn prefixes_of(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word.as_bytes();
    core::iter::from_fn(move || {
        while !rest.is_empty() {
            let at = lower_bound(rest);
            if spelling_at(at) == rest {
                let length = rest.len();
                rest = &rest[..length - 1];
                return word.get(..length);
            }
            let before = spelling_at(line_start(at.checked_sub(1)?));
            rest = &rest[..before.iter().zip(rest).take_while(|(a, b)| a == b).count()];
        }
        None
    })
}

#[cfg(debug_assertions)]
include!("name_hash.rs");

/// Whether some release has a key or a group of this name.
#[cfg(debug_assertions)]
pub(crate) fn is_name(name: &str) -> bool {
    const HASHES: &[u32] = include!(concat!(env!("OUT_DIR"), "/name_hashes.rs"));
    HASHES.binary_search(&name_hash(name)).is_ok()
}
