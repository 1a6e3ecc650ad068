//! The table of changes is true, complete in its sentences, and mirrored in the docs.

use crate::{check, recorded};
use offplan_core::{Change, Release};
use offplan_tests::{Case, Planner, releases_page, witness};
use std::collections::HashMap;

#[check]
fn every_change_alters_a_case_that_is_recorded_on_both_sides() {
    let index = include_str!("../witnesses.tsv").lines().filter_map(|line| line.split_once('\t'));
    let index: HashMap<&str, &str> = index.collect();
    let cases = recorded::all().into_iter().map(|(case, _)| (case.question(), case));
    let cases: HashMap<String, Case> = cases.collect();
    let mut planner = Planner::default();
    let mut is_witnessed = |change: Change| {
        index.get(change.name()).and_then(|&question| cases.get(question)).is_some_and(|case| {
            cases.values().any(|other| witness::is_other_side(change, case, other))
                && witness::alters(&mut planner, change, case)
        })
    };
    let changes = witness::recordable_changes().into_iter();
    let missing: Vec<_> =
        changes.filter(|&change| !is_witnessed(change)).map(Change::name).collect();
    assert!(missing.is_empty(), "run `cargo xtask witness` for {missing:?}");
}

#[check]
fn every_change_parts_the_releases_and_has_a_sentence() {
    for change in Change::all() {
        let (name, count) = (change.name(), change.releases().count());
        assert!(0 < count && count < Release::all().count(), "{name} tells no releases apart");
        assert!(change.sentence().ends_with('.'), "{name} has no full sentence");
    }
}

#[check]
fn the_page_of_releases_is_current() {
    let is_current = include_str!("../../docs/releases.md") == releases_page::write();
    assert!(is_current, "run `cargo xtask docs`");
}
