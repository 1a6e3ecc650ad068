//! Merges two command lines into one list of what stayed, went, came and moved.

use super::{Noise, Sides, Status, Words};
use crate::plan::Job;
use crate::prelude::*;
use alloc::collections::BTreeMap;

/// The program, and then each option with its values.
pub(super) fn units(sides: Sides, job: &Job, noise: &Noise) -> Vec<Words> {
    let unit = |word: &str, rule, reason, changes| Words {
        status: Status::Same,
        words: vec![noise.mask(word)],
        rule,
        reason,
        changes,
    };
    let mut units = vec![unit(&job.program, "program", "The program that runs.", Vec::new())];
    for group in &job.args {
        let mut changes = Vec::new();
        sides.add_changes(&group.causes, &mut changes);
        let mut takes_value = false;
        for word in &group.words {
            match units.last_mut() {
                Some(last)
                    if takes_value && (!word.starts_with('-') || passes_on(&last.words[0])) =>
                {
                    last.words.push(noise.mask(word));
                    takes_value = false;
                }
                _ => {
                    units.push(unit(word, group.rule, group.reason, changes.clone()));
                    takes_value = word.starts_with('-') && !word.contains('=');
                }
            }
        }
    }
    units
}

/// Whether the option's value may start with a dash.
fn passes_on(option: &str) -> bool {
    option.starts_with("-X")
        || matches!(option, "-mllvm" | "-target-feature" | "-aux-target-feature")
}

/// Matches each unit with its equal of the same rank, and keeps the longest run that is in order
/// on both sides. That takes n log n steps, however long the lines are.
pub(super) fn merge(before: Vec<Words>, after: Vec<Words>) -> Vec<Words> {
    let mut waiting: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, unit) in before.iter().enumerate().rev() {
        waiting.entry(unit.words.join("\0")).or_default().push(index);
    }
    let partners: Vec<Option<usize>> =
        after.iter().map(|unit| waiting.get_mut(&unit.words.join("\0"))?.pop()).listed();
    let mut is_gone = vec![true; before.len()];
    partners.iter().flatten().for_each(|&index| is_gone[index] = false);
    let stays = longest_rising(&partners);
    // What went stands before what came in its place, so each unit looks ahead to the next that stays.
    let mut limits = vec![usize::MAX; after.len() + 1];
    for index in (0..after.len()).rev() {
        limits[index] = partners[index].filter(|_| stays[index]).unwrap_or(limits[index + 1]);
    }
    let mut gone = before.into_iter().enumerate().filter(|unit| is_gone[unit.0]).peekable();
    let mut merged = Vec::new();
    let mut after = after.into_iter();
    for (index, limit) in limits.into_iter().enumerate() {
        while let Some((_, unit)) = gone.next_if(|unit| unit.0 < limit) {
            merged.push(Words { status: Status::Removed, ..unit });
        }
        merged.extend(after.next().map(|unit| match (partners[index], stays[index]) {
            (None, _) => Words { status: Status::Added, ..unit },
            (_, false) => Words { status: Status::Moved, ..unit },
            (_, true) => Words { changes: Vec::new(), ..unit },
        }));
    }
    merged
}

/// Marks a longest rising subsequence.
fn longest_rising(numbers: &[Option<usize>]) -> Vec<bool> {
    // The last member of the best run of each length, and each member's predecessor.
    let (mut ends, mut previous) = (Vec::<usize>::new(), vec![None; numbers.len()]);
    for index in (0..numbers.len()).filter(|&index| numbers[index].is_some()) {
        let length = ends.partition_point(|&end| numbers[end] < numbers[index]);
        previous[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut is_member = vec![false; numbers.len()];
    core::iter::successors(ends.last().copied(), |&index| previous[index])
        .for_each(|index| is_member[index] = true);
    is_member
}
