//! Clang's options: the table, the parser, and lists of parsed options.

mod opt;
pub(crate) mod parse;
pub(crate) mod suggest;
pub(crate) mod table;

use crate::prelude::*;
use crate::{Change, Release};
use alloc::borrow::Cow;
pub(crate) use opt::{Names, Opt};
pub(crate) use table::Attribute;

/// Options in command order. Looking at them here neither claims nor cites them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    list: Vec<Opt>,
    /// The same without the inputs, of which a link may have tens of thousands.
    flags: Vec<Opt>,
    /// A Bloom filter of the keys and groups, since nearly every question is about an absent one.
    present: [u64; 32],
}

fn filter_bit(name: &str) -> (usize, u64) {
    let bytes = name.as_bytes();
    let at = |index: usize| usize::from(bytes.get(index).copied().unwrap_or(0));
    let length = bytes.len();
    let hash = length * 97 + at(length / 2) * 31 + at(length.wrapping_sub(2)) * 7 + at(2) * 211;
    let hash = hash + at(length.wrapping_sub(1)) * 557;
    (hash / 64 % 32, 1 << (hash % 64))
}

impl Options {
    pub fn push(&mut self, opt: Opt) {
        for (word, bit) in opt.row.groups().chain([opt.key()]).map(filter_bit) {
            self.present[word] |= bit;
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

    pub fn matching<'a>(&'a self, names: &[&str]) -> impl DoubleEndedIterator<Item = &'a Opt> {
        let may_be_present = names.iter().any(|name| {
            let (word, bit) = filter_bit(name);
            self.present[word] & bit != 0
        });
        let candidates = match may_be_present {
            true if names.contains(&"<input>") => &self.list[..],
            true => &self.flags,
            false => &[],
        };
        candidates.iter().filter(move |opt| opt.is_any(names))
    }
}

impl FromIterator<Opt> for Options {
    fn from_iter<I: IntoIterator<Item = Opt>>(opts: I) -> Options {
        let mut options = Options::default();
        opts.into_iter().for_each(|opt| options.push(opt));
        options
    }
}
