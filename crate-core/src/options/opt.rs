//! One parsed option.

use super::filter::mark;
use super::table::{self, Attribute, Kind, Row};
use crate::Release;
use crate::prelude::*;
use crate::trace::Causes;
use alloc::rc::Rc;
use core::cell::Cell;
use core::ops::Deref;

/// One key or group, or several: `"-o"`, `["-fpic", "-fno-pic"]`, `"W_Group"`.
pub(crate) trait Names {
    fn list(&self) -> &[&str];
}

impl Names for &str {
    fn list(&self) -> &[&str] {
        core::slice::from_ref(self)
    }
}

impl<const N: usize> Names for [&str; N] {
    fn list(&self) -> &[&str] {
        self
    }
}

impl Names for &[&str] {
    fn list(&self) -> &[&str] {
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    /// The row of the option itself, never of an alias.
    pub row: Row,
    /// The row of the spelling that was typed.
    pub typed: Row,
    pub values: Vec<String>,
    /// Shared with the options that are derived from this one.
    claimed: Rc<Cell<bool>>,
    pub causes: Causes,
}

/// An option or an input. Cloning is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Opt {
    parsed: Rc<Parsed>,
    /// Of its key and groups. A search through a long list then fetches few of the options.
    pub(super) mark: u64,
}

impl Deref for Opt {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}

impl Opt {
    pub fn new(typed: Row, mut values: Vec<String>, causes: Causes, release: Release) -> Opt {
        let row = typed.unaliased(release);
        if typed.kind == Kind::Flag && !typed.alias_values.is_empty() {
            values = typed.alias_values.parts(b',').map(String::from).listed();
        } else if typed.kind == Kind::Flag && row.kind == Kind::Joined {
            values.push(String::new());
        }
        let mark = mark(&[row.key]) | mark(row.groups);
        Opt { parsed: Rc::new(Parsed { row, typed, values, claimed: Rc::default(), causes }), mark }
    }

    /// An option that the driver makes up, by its spelling in this release.
    pub fn made(spelling: &str, values: &[&str], causes: Causes, release: Release) -> Opt {
        let fits = |row: &Row| (row.kind == Kind::Flag) == values.is_empty();
        let row = table::spelled(spelling, release).find(fits);
        // A test that flips a change may ask for an option of another release.
        let is_known =
            || Release::all().any(|other| table::spelled(spelling, other).next().is_some());
        debug_assert!(row.is_some() || spelling == "<input>" || is_known(), "no option {spelling}");
        let values = values.iter().map(|&value| value.to_owned()).listed();
        Opt::new(row.unwrap_or(Row::INPUT), values, causes, release)
    }

    /// This option as a translation of `base`: a claim on either is a claim on both.
    pub fn derived_from(self, base: &Opt) -> Opt {
        let mut parsed = Rc::unwrap_or_clone(self.parsed);
        parsed.claimed = base.claimed.clone();
        parsed.causes = parsed.causes.and(&base.causes);
        Opt { parsed: Rc::new(parsed), mark: self.mark }
    }

    /// This option as if it had been typed by its own name.
    pub fn without_alias(&self) -> Opt {
        Opt { parsed: Rc::new(Parsed { typed: self.row, ..Parsed::clone(self) }), mark: self.mark }
    }

    /// Whether one is a translation of the other, or both of the same typed option.
    pub fn shares_origin(&self, other: &Opt) -> bool {
        Rc::ptr_eq(&self.claimed, &other.claimed)
    }

    pub fn key(&self) -> &'static str {
        self.row.key
    }

    pub fn is(&self, names: impl Names) -> bool {
        self.is_any(names.list())
    }

    pub(super) fn is_any(&self, names: &[&str]) -> bool {
        for name in names {
            let is_key = matches!(name.as_bytes(), [b'-' | b'<', ..]);
            if if is_key { *name == self.row.key } else { self.row.groups.contains(name) } {
                return true;
            }
        }
        false
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.row.has(attribute)
    }

    /// The first value, or nothing.
    pub fn value(&self) -> &str {
        self.value_at(0)
    }

    pub fn value_at(&self, index: usize) -> &str {
        self.values.get(index).map_or("", String::as_str)
    }

    /// The spelling of the option itself, even if an alias was typed.
    pub fn spelling(&self) -> &'static str {
        self.row.spelling
    }

    pub fn claim(&self) {
        self.claimed.set(true);
    }

    pub fn is_claimed(&self) -> bool {
        self.claimed.get()
    }

    /// The words that pass it on to a tool.
    pub fn render(&self) -> Vec<String> {
        render(&self.row, &self.values)
    }

    /// The words that pass it on to a linker as an input.
    pub fn render_as_input(&self) -> Vec<String> {
        if self.has(Attribute::RenderAsInput) { self.values.clone() } else { self.render() }
    }

    /// How diagnostics quote it.
    pub fn text(&self) -> String {
        let values = if self.typed.kind == Kind::Flag { &[][..] } else { &self.values };
        render(&self.typed, values).join(" ")
    }
}

fn render(row: &Row, values: &[String]) -> Vec<String> {
    let joined = row.has(Attribute::RenderJoined)
        || !row.has(Attribute::RenderSeparate)
            && matches!(row.kind, Kind::Joined | Kind::JoinedAndSeparate);
    let (first, rest) = match (row.kind, values) {
        (Kind::Bare, _) => return values.to_vec(),
        (_, [first, rest @ ..]) if joined => ([row.spelling, first].concat(), rest),
        (Kind::CommaJoined, _) if !row.has(Attribute::RenderSeparate) => {
            ([row.spelling, &values.join(",")].concat(), &[][..])
        }
        _ => (row.spelling.to_owned(), values),
    };
    core::iter::once(first).chain(rest.iter().cloned()).listed()
}
