//! A witness of a named change is a recorded case whose plan the change alters, and whose command
//! is recorded on a release with the change and on one without.

use crate::{Case, Planner};
use offplan_core::{Change, Release};

/// The changes that a recording can show. One in the wrappers shows only between releases whose
/// wrappers can be installed.
pub fn recordable_changes() -> Vec<Change> {
    let is_recordable = |change: &Change| {
        let mut sides = Release::all().filter(|release| release.has_recorded_wrappers());
        let first = sides.next().map(|release| release.has(*change));
        !is_inner(*change) || sides.any(|release| Some(release.has(*change)) != first)
    };
    Change::all().filter(is_recordable).collect()
}

fn is_inner(change: Change) -> bool {
    change.area() == "Inside the linker wrapper"
}

/// Whether `other` asks what `case` asks, from the other side of the change.
pub fn is_other_side(change: Change, case: &Case, other: &Case) -> bool {
    other.command == case.command
        && other.settings == case.settings
        && other.release.has(change) != case.release.has(change)
}

pub fn alters(planner: &mut Planner, change: Change, case: &Case) -> bool {
    let flipped = case.on(case.release.with_flipped(vec![change].leak()));
    planner.answer(case) != planner.answer(&flipped)
}
