//! `cargo xtask witness`: finds a recorded case for each named change, and records new ones where
//! there is none. `tests/witnesses.tsv` lists them, so that the test need not search.

use super::{clang, each_option, record};
use crate::shell;
use anyhow::{Result, ensure};
use offplan_core::{Change, Release};
use offplan_tests::{Answer, Case, Planner, random, witness};
use std::collections::BTreeMap;
use std::fs;

/// The topic that gets the new cases.
const TOPIC: &str = "witnesses";
const RANDOM_COMMANDS: usize = 1500;
/// How often a change's witness may turn out to be planned wrongly before the search gives it up.
const ATTEMPTS: usize = 5;

pub fn run() -> Result<()> {
    let file = shell::root().join("tests/witnesses.tsv");
    let mut search = Search { open: witness::recordable_changes().leak(), ..Search::default() };
    let mut recorded = Vec::new();
    for topic in record::topics()? {
        recorded.extend(record::cases(&topic)?);
    }
    search.keep(&fs::read_to_string(&file)?, &recorded);
    search.among_recorded(&recorded);
    let mut releases: Vec<Release> = Release::all().collect();
    releases.reverse();
    for &release in &releases {
        for build in each_option::BUILDS {
            let options = each_option::options(release, 1)?;
            search.among_new(
                options.iter().map(|option| each_option::case(release, option, build)),
            )?;
        }
        search.among_new(random::cases(release.major().into(), release).take(RANDOM_COMMANDS))?;
        eprintln!(
            "after the commands for {release}, {} changes have no witness",
            search.open.len()
        );
    }
    let rows = search.found.iter().map(|(name, question)| format!("{name}\t{question}\n"));
    fs::write(file, rows.collect::<String>())?;
    if !search.new_cases.is_empty() {
        let cases = record::path("cases", TOPIC);
        let heading = "# Found by `cargo xtask witness`.\n".to_owned();
        fs::write(&cases, fs::read_to_string(&cases).unwrap_or(heading) + &search.new_cases)?;
        record::record(TOPIC, false)?;
    }
    let names = witness::recordable_changes().into_iter().map(Change::name);
    let missing: Vec<&str> = names.filter(|name| !search.found.contains_key(name)).collect();
    ensure!(
        missing.is_empty(),
        "write a case, on releases of both sides, for {}",
        missing.join(" ")
    );
    Ok(())
}

#[derive(Default)]
struct Search {
    planner: Planner,
    /// The changes that are still looked for.
    open: &'static [Change],
    found: BTreeMap<&'static str, String>,
    failures: BTreeMap<&'static str, usize>,
    new_cases: String,
}

impl Search {
    fn close(&mut self, change: Change) {
        self.open =
            self.open.iter().copied().filter(|&open| open != change).collect::<Vec<_>>().leak();
    }

    fn accept(&mut self, change: Change, case: &Case) {
        self.found.insert(change.name(), case.question());
        self.close(change);
    }

    /// Keeps the rows of the last search that still hold.
    fn keep(&mut self, index: &str, recorded: &[Case]) {
        let cases: BTreeMap<String, &Case> =
            recorded.iter().map(|case| (case.question(), case)).collect();
        for (name, question) in index.lines().filter_map(|line| line.split_once('\t')) {
            let change = self.open.iter().find(|change| change.name() == name);
            if let (Some(&change), Some(case)) = (change, cases.get(question))
                && recorded.iter().any(|other| witness::is_other_side(change, case, other))
                && witness::alters(&mut self.planner, change, case)
            {
                self.accept(change, case);
            }
        }
    }

    fn among_recorded(&mut self, recorded: &[Case]) {
        for case in recorded {
            for change in self.altering(case, Planner::answer) {
                if recorded.iter().any(|other| witness::is_other_side(change, case, other)) {
                    self.accept(change, case);
                }
            }
        }
    }

    fn among_new(&mut self, cases: impl Iterator<Item = Case>) -> Result<()> {
        for case in cases {
            let mut sides = vec![case.clone()];
            for change in self.altering(&case, Planner::glance) {
                let known = sides.iter().any(|other| witness::is_other_side(change, &case, other));
                let other = nearest_other_side(change, &case).filter(|_| !known);
                if known
                    || self.are_exact(
                        &[case.clone()].into_iter().chain(other.clone()).collect::<Vec<_>>(),
                    )?
                {
                    sides.extend(other);
                    self.accept(change, &case);
                    continue;
                }
                let failures = self.failures.entry(change.name()).or_default();
                *failures += 1;
                if *failures == ATTEMPTS {
                    self.close(change);
                }
            }
            if sides.len() > 1 {
                let releases: Vec<String> =
                    sides.iter().map(|side| side.release.to_string()).collect();
                let settings: String =
                    case.settings.iter().map(|line| format!("@{line}\n")).collect();
                self.new_cases +=
                    &format!("\n@releases {}\n{settings}{}\n", releases.join(" "), case.command);
            }
        }
        Ok(())
    }

    fn are_exact(&mut self, cases: &[Case]) -> Result<bool> {
        let mut are_exact = true;
        for (case, clang) in cases.iter().zip(clang::ask(cases)?) {
            let ours = self.planner.answer(case);
            let is_comparable = ours.unmodelled.is_empty() && clang.is_ok();
            let is_exact = is_comparable && clang.is_ok_and(|clang| clang == ours.text);
            if is_comparable && !is_exact {
                eprintln!("planned wrongly: {}", case.question());
            }
            are_exact &= is_exact;
        }
        Ok(are_exact)
    }

    /// The open changes that alter a case. Most cases show none, which two plans can tell.
    fn altering(&mut self, case: &Case, ask: fn(&mut Planner, &Case) -> Answer) -> Vec<Change> {
        let mut suspects = Vec::new();
        let mut sets = vec![self.open];
        let mut usual = None;
        while let Some(set) = sets.pop().filter(|set| !set.is_empty()) {
            let mut answer =
                |flipped| ask(&mut self.planner, &case.on(case.release.with_flipped(flipped)));
            if answer(set) == *usual.get_or_insert_with(|| answer(&[])) {
                continue;
            }
            match set {
                [change] => suspects.push(*change),
                _ => sets.extend(<[_; 2]>::from(set.split_at(set.len() / 2))),
            }
        }
        suspects
    }
}

fn nearest_other_side(change: Change, case: &Case) -> Option<Case> {
    let others = Release::all().map(|release| case.on(release));
    let others = others.filter(|other| witness::is_other_side(change, case, other));
    others.min_by_key(|other| other.release.major().abs_diff(case.release.major()))
}
