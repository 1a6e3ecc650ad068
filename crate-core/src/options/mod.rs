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
    present: Filter,
    /// A bit for each of their lengths, which rules out most names without fetching their text.
    lengths: u64,
}

#[derive(Clone, Debug)]
struct Filter([u32; 64]);

impl Default for Filter {
    fn default() -> Filter {
        Filter([0; 64])
    }
}

// Rules ask some thousand times in each plan, and the wasm's profile inlines nothing by itself.
#[inline(always)]
fn filter_bit(name: &str) -> (usize, u32) {
    let bytes = name.as_bytes();
    let hash = match *bytes {
        [_, _, third, .., before, last] => {
            let middle = bytes[bytes.len() / 2];
            third as usize * 211 + middle as usize * 31 + before as usize * 7 + last as usize * 557
        }
        [_, second, .., last] => second as usize * 211 + last as usize * 557,
        [.., last] => last as usize * 557,
        [] => 0,
    };
    let hash = hash + bytes.len() * 97;
    (hash / 32 % 64, 1 << (hash % 32))
}

#[inline(always)]
fn length_bit(name: &str) -> u64 {
    1 << (name.len() % 64)
}

impl Options {
    pub fn push(&mut self, opt: Opt) {
        for name in opt.row.groups.iter().chain([&opt.key()]) {
            let (word, bit) = filter_bit(name);
            self.present.0[word] |= bit;
            self.lengths |= length_bit(name);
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
            if self.lengths & length_bit(name) != 0 {
                let (word, bit) = filter_bit(name);
                if self.present.0[word] & bit != 0 {
                    return true;
                }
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
