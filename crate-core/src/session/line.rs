//! A command line in the making: named rules write groups of words, and each group keeps what
//! was read while its rule ran.

use super::Cx;
use crate::options::{Names, Opt};
use crate::plan::Group;
use crate::prelude::*;
use crate::trace;

/// A rule's name, or its one sentence of reason.
type Text = &'static str;

/// The words that one rule writes.
#[derive(Default)]
pub(crate) struct Args {
    pub words: Vec<String>,
}

impl Args {
    pub fn push(&mut self, word: impl Into<String>) {
        self.words.push(word.into());
    }

    pub fn add(&mut self, words: &[&str]) {
        self.words.extend(words.iter().map(|&word| word.to_owned()));
    }

    pub fn render(&mut self, opt: &Opt) {
        self.words.extend(opt.render());
    }
}

pub(crate) struct Line<'a> {
    pub cx: Cx<'a>,
    pub groups: Vec<Group>,
}

impl<'a> Line<'a> {
    pub fn new(cx: Cx<'a>) -> Line<'a> {
        Line { cx, groups: Vec::new() }
    }

    /// Runs a rule. If it writes words, they cite what it and the scopes around it read.
    #[inline]
    pub fn rule(&mut self, rule: Text, reason: Text, write: impl FnOnce(&mut Args)) {
        let scope = self.cx.open_scope();
        let mut args = Args::default();
        write(&mut args);
        self.close(rule, reason, args, scope);
    }

    #[inline(never)]
    fn close(&mut self, rule: Text, reason: Text, args: Args, scope: super::Scope) {
        if !args.words.is_empty() {
            let (flags, causes) = (self.cx)
                .with_open_traces(|traces| (trace::flags(traces), self.cx.other_causes(traces)));
            self.groups.push(Group { words: args.words, rule, reason, flags, causes });
        }
        self.cx.close_scope(scope);
    }

    /// Whatever `write` reads is cited by each group that it writes afterwards. What is read
    /// outside every scope and rule is cited by nothing.
    #[inline]
    pub fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.cx.open_scope();
        let result = write(self);
        self.cx.close_scope(scope);
        result
    }

    /// Fixed words. Arguments are evaluated before the call, so only a `scope` cites their reads.
    #[inline(never)]
    pub fn add(&mut self, rule: Text, reason: Text, words: &[&str]) {
        self.rule(rule, reason, |args| args.add(words));
    }

    /// Fixed words, if `condition` holds; they cite what it read.
    #[inline]
    pub fn add_if(
        &mut self,
        rule: Text,
        reason: Text,
        words: &[&str],
        condition: impl FnOnce() -> bool,
    ) {
        self.rule(rule, reason, |args| {
            if condition() {
                args.add(words);
            }
        });
    }

    /// Passes the last match on.
    pub fn forward_last(&mut self, rule: Text, reason: Text, names: impl Names) {
        self.forward_last_of(rule, reason, names.list());
    }

    fn forward_last_of(&mut self, rule: Text, reason: Text, names: &[&str]) {
        let cx = self.cx;
        self.rule(rule, reason, |args| cx.last(names).into_iter().for_each(|opt| args.render(opt)));
    }

    /// Passes every match on, each as a group of its own.
    pub fn forward_all(&mut self, rule: Text, reason: Text, names: impl Names) {
        self.each_of(rule, reason, names.list(), &mut |opt, args| args.render(opt));
    }

    /// Passes on the values of every match, without the option.
    pub fn forward_values(&mut self, rule: Text, reason: Text, names: impl Names) {
        let write = &mut |opt: &Opt, args: &mut Args| args.words.extend_from_slice(&opt.values);
        self.each_of(rule, reason, names.list(), write);
    }

    /// Claims every match and runs the rule once for each.
    pub fn each(
        &mut self,
        rule: Text,
        reason: Text,
        names: impl Names,
        mut write: impl FnMut(&Opt, &mut Args),
    ) {
        self.each_of(rule, reason, names.list(), &mut write);
    }

    fn each_of(
        &mut self,
        rule: Text,
        reason: Text,
        names: &[&str],
        write: &mut dyn FnMut(&Opt, &mut Args),
    ) {
        let cx = self.cx;
        for opt in cx.matching(names) {
            self.rule(rule, reason, |args| {
                cx.take(opt);
                write(opt, args);
            });
        }
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.groups.iter().flat_map(|group| &group.words).map(String::as_str)
    }
}
