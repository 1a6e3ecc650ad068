//! Maps, sets and sorting that are cheap in the wasm, where each further `BTreeMap` type or call
//! of `sort` adds one or two kilobytes.

use crate::prelude::*;
use core::cmp::Ordering;
use rustc_hash::FxBuildHasher;

/// Its order differs between platforms, so no plan may depend on it.
pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, FxBuildHasher>;
pub(crate) type Set<T> = hashbrown::HashSet<T, FxBuildHasher>;

pub(crate) trait Listed: Iterator + Sized {
    /// `collect` into a `Vec`, in a third of the code.
    fn listed(self) -> Vec<Self::Item> {
        let mut list = Vec::new();
        for item in self {
            push(&mut list, item);
        }
        list
    }
}

impl<I: Iterator> Listed for I {}

#[inline(never)]
fn push<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
}

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, &T::cmp);
}

/// Sorts and drops repeats.
pub(crate) fn sort_unique<T: Ord>(items: &mut Vec<T>) {
    sort(items);
    items.dedup();
}

/// A stable sort. Only the positions are sorted, by code that all types share.
pub(crate) fn sort_by<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    let mut sources = order(items.len(), &|one, other| compare(&items[one], &items[other]));
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = core::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            items.swap(at, source);
            at = source;
        }
    }
}

/// The position that each place takes its item from; nothing if all are in order.
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_unstable_by(|&one, &other| compare(one, other).then(one.cmp(&other)));
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_every_short_list_as_the_standard_stable_sort_does() {
        for digits in 0..4usize.pow(6) {
            let mut ours: Vec<_> = (0..6).map(|at| (digits >> (2 * at) & 3, at)).collect();
            let mut standard = ours.clone();
            sort_by(&mut ours, &|one, other| one.0.cmp(&other.0));
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
