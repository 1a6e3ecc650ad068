//! Clang's options: the table, the parser, and lists of parsed options.

mod filter;
mod opt;
pub(crate) mod parse;
pub(crate) mod suggest;
pub(crate) mod table;

use crate::prelude::*;
use crate::{Change, Release};
use alloc::borrow::Cow;
use filter::Filter;
pub(crate) use opt::{Names, Opt};
pub(crate) use table::Attribute;

/// Options in command order. Looking at them here neither claims nor cites them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    list: Vec<Opt>,
    /// The same without the inputs, of which a link may have tens of thousands.
    flags: Vec<Opt>,
    /// Their keys and groups.
    present: Filter,
}

impl Options {
    pub fn push(&mut self, opt: Opt) {
        for name in opt.row.groups.iter().chain([&opt.key()]) {
            self.present.add(name);
        }
        if opt.key() != "<input>" {
            self.flags.push(opt.clone());
        }
        self.list.push(opt);
    }

    pub fn remove(&mut self, names: impl Names) {
        for list in [&mut self.list, &mut self.flags] {
            list.retain(|opt| !opt.is_any(names.list()));
        }
    }

    pub fn iter(&self) -> core::slice::Iter<'_, Opt> {
        self.list.iter()
    }

    /// All but the inputs. A rule that runs for each input should look no further.
    pub fn flags(&self) -> core::slice::Iter<'_, Opt> {
        self.flags.iter()
    }

    /// The options that clang's first look at the command finds, which sets up its own messages.
    pub fn seen_early(&self, release: Release) -> Cow<'_, Options> {
        if !self.contains("-E") || !release.has(Change::PreprocessFlagHidesNextOption) {
            return Cow::Borrowed(self);
        }
        let mut hides_next = false;
        let is_seen = |opt: &&Opt| {
            let is_seen = !hides_next;
            hides_next = is_seen && opt.spelling() == "-E";
            is_seen
        };
        Cow::Owned(self.iter().filter(is_seen).cloned().collect())
    }

    pub fn contains(&self, names: impl Names) -> bool {
        self.matching(names.list()).next().is_some()
    }

    /// False only if there is surely no match.
    #[inline(never)]
    pub fn may_contain(&self, mut names: &[&str]) -> bool {
        while let [name, others @ ..] = names {
            if self.present.may_contain(name) {
                return true;
            }
            names = others;
        }
        false
    }

    pub fn matching<'a>(&'a self, names: &[&str]) -> impl DoubleEndedIterator<Item = &'a Opt> {
        self.scan(if self.may_contain(names) { names } else { &[] })
    }

    /// [`Options::matching`] for those who have asked the filter.
    pub fn scan<'a>(&'a self, names: &[&str]) -> impl DoubleEndedIterator<Item = &'a Opt> {
        let candidates = match names {
            [] => &[],
            _ if names.contains(&"<input>") => &self.list[..],
            _ => &self.flags,
        };
        let mark = filter::mark(names);
        candidates.iter().filter(move |opt| opt.mark & mark != 0 && opt.is_any(names))
    }
}

impl FromIterator<Opt> for Options {
    fn from_iter<I: IntoIterator<Item = Opt>>(opts: I) -> Options {
        let mut options = Options::default();
        opts.into_iter().for_each(|opt| options.push(opt));
        options
    }
}
