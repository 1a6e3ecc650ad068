//! Rules as rows of data, and the loop that applies them.

use super::Unit;
use crate::Change;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::{Args, Cx, Line};
use crate::triple::Triple;

/// An option's key, or a group.
type Name = &'static str;
/// Words to write, with spaces between them.
type Words = &'static str;

pub(super) struct Rule {
    /// The name and then the reason. As one text they make the tables shorter.
    pub text: &'static str,
    pub name_length: u8,
    pub how: How,
}

pub(super) enum How {
    Always(Words),
    /// Writes the words if the condition holds.
    When(Words, fn(&Unit) -> bool),
    /// Writes the words if the option is given.
    Given(Name, Words),
    /// Passes the last match on.
    Last(Name),
    LastOf(&'static [Name]),
    /// The same, on the targets that support the option. On others it is an error.
    LastFor(Name, fn(&Triple) -> bool),
    /// Passes every match on.
    All(&'static [Name]),
    /// Passes on the values of every match.
    Values(&'static [Name]),
    /// Writes the last match's value after a word, or joined to it if that ends in `=`.
    Value(Name, Words),
    /// Of a switch and its opposite, passes on the first if it came last.
    On(Name, Name),
    /// Of a switch and its opposite, passes on the second if it came last.
    Off(Name, Name),
    /// Of a switch and its opposite, passes on whichever came last.
    Either(Name, Name),
    /// As `On`, but writes other words.
    OnAs(Name, Name, Words),
    /// As `Off`, but writes other words.
    OffAs(Name, Name, Words),
    Write(fn(&Unit, &mut Args)),
    /// Writes a group for each match.
    Each(&'static [Name], fn(&Unit, &Opt, &mut Args)),

    // The rest write no words of their own, so their rows have no name or reason.
    Claim(&'static [Name]),
    /// An option that none of the modelled targets supports.
    Refuse(&'static [Name]),
    Check(fn(&Unit)),
    /// Code that runs rules of its own.
    Part(fn(&mut Line, &Unit)),
    Table(&'static [Rule]),
    If(fn(&Unit) -> bool, &'static [Rule]),
    With(Change, &'static [Rule]),
    Without(Change, &'static [Rule]),
}

/// A table whose rows are `"name" How(…) "Reason.";`.
macro_rules! rules {
    ($($($name:literal)? $how:ident ($($argument:expr),*) $($reason:literal)?;)*) => {
        &[$($crate::tools::cc1::Rule {
            text: concat!($("cc1/", $name,)? $($reason)?),
            name_length: concat!($("cc1/", $name)?).len() as u8,
            how: $crate::tools::cc1::rule::How::$how($($argument),*),
        }),*]
    };
}

impl How {
    /// Whether the row is about options that the command lacks, as nearly all are.
    #[inline(always)]
    fn is_idle(&self, cx: Cx) -> bool {
        use How::*;
        match *self {
            Given(name, _) | Last(name) | LastFor(name, _) | Value(name, _) => cx.lacks(&[name]),
            On(on, off) | Off(on, off) | Either(on, off) | OnAs(on, off, _) | OffAs(on, off, _) => {
                cx.lacks(&[on, off])
            }
            LastOf(names)
            | All(names)
            | Values(names)
            | Each(names, _)
            | Claim(names)
            | Refuse(names) => cx.lacks(names),
            _ => false,
        }
    }
}

pub(super) fn apply(rules: &[Rule], line: &mut Line, unit: &Unit) {
    for &Rule { text, name_length, ref how } in rules {
        if how.is_idle(line.cx) {
            continue;
        }
        let (name, reason) = text.split_at(name_length.into());
        let mut nested = |holds: &dyn Fn() -> bool, rules| {
            line.scope(|line| apply(if holds() { rules } else { &[] }, line, unit));
        };
        match *how {
            How::If(holds, rules) => nested(&|| holds(unit), rules),
            How::With(change, rules) => nested(&|| unit.has(change), rules),
            How::Without(change, rules) => nested(&|| !unit.has(change), rules),
            How::Table(rules) => apply(rules, line, unit),
            How::Part(run) => line.scope(|line| run(line, unit)),
            How::All(names) => line.forward_all(name, reason, names),
            How::Values(names) => line.forward_values(name, reason, names),
            How::Each(names, run) => line.each(name, reason, names, |o, args| run(unit, o, args)),
            _ => line.rule(name, reason, |args| write(how, unit, args)),
        }
    }
}

fn write(how: &How, unit: &Unit, args: &mut Args) {
    let mut passed = None;
    let mut words = None;
    match *how {
        How::Always(text) => words = Some(text),
        How::When(text, holds) => words = holds(unit).then_some(text),
        How::Given(name, text) => words = unit.given(name).then_some(text),
        How::OnAs(on, off, text) => words = unit.enabled(on, off, false).then_some(text),
        How::OffAs(on, off, text) => words = (!unit.enabled(on, off, true)).then_some(text),
        How::Last(name) => passed = unit.last(name),
        How::LastOf(names) => passed = unit.last(names),
        How::LastFor(name, fits) => {
            passed = unit.last(name).filter(|opt| unit.requires(opt, fits(unit.triple)));
        }
        How::Either(on, off) => passed = unit.last([on, off]),
        How::On(on, off) => passed = unit.last([on, off]).filter(|opt| opt.is(on)),
        How::Off(on, off) => passed = unit.last([on, off]).filter(|opt| opt.is(off)),
        How::Value(name, word) => match unit.value(name) {
            Some(value) if word.ends_with('=') => args.push([word, value].concat()),
            Some(value) => args.add(&[word, value]),
            None => {}
        },
        How::Write(run) => run(unit, args),
        How::Claim(names) => unit.claim(names),
        How::Refuse(names) => {
            if let Some(opt) = unit.last(names) {
                unit.requires(opt, false);
            }
        }
        How::Check(run) => run(unit),
        _ => {}
    }
    if let Some(opt) = passed {
        args.render(opt);
    }
    if let Some(words) = words {
        words.parts(b' ').for_each(|word| args.push(word));
    }
}
