//! Offplan prints what real clang printed, for every case under `cases/`.

use crate::check;
use offplan_tests::{Answer, Case, Planner, answers, case, transcript};
use std::collections::HashMap;

/// How many misses of a topic, and differences of a miss, are shown in full.
const SHOWN: usize = 8;

macro_rules! topics {
    ($($name:ident: $cases:expr, $answers:expr;)*) => {
        #[allow(non_upper_case_globals)]
        mod topic {
            $(pub static $name: [&str; 2] = [$cases, $answers];)*
        }

        /// Every recorded case, with clang's answer.
        pub fn all() -> Vec<(Case, String)> {
            [$(topic::$name),*].into_iter().flat_map(load).collect()
        }

        $(#[check]
        fn $name() {
            compare(topic::$name);
        })*
    };
}

include!(concat!(env!("OUT_DIR"), "/topics.rs"));

/// Each case of a topic, with clang's answer.
fn load([cases, answers]: [&str; 2]) -> Vec<(Case, String)> {
    let recorded: HashMap<&str, String> = answers::decode(answers).into_iter().collect();
    let answered = |case: Case| match recorded.get(case.question().as_str()) {
        Some(answer) => (case, answer.clone()),
        None => panic!("run `cargo xtask record`: there is no answer to {}", case.question()),
    };
    case::parse(cases).into_iter().map(answered).collect()
}

fn compare(topic: [&str; 2]) {
    let cases = load(topic);
    assert!(!cases.is_empty(), "the file holds no case");
    let mut planner = Planner::default();
    let mut misses = Vec::new();
    for (case, clang) in &cases {
        if let Some(fault) = fault(case, clang, &planner.answer(case), misses.len() < SHOWN) {
            misses.push(format!("{}{fault}", case.question()));
        }
    }
    assert!(misses.is_empty(), "{} of {} cases:\n{}", misses.len(), cases.len(), misses.join("\n"));
}

fn fault(case: &Case, clang: &str, ours: &Answer, in_full: bool) -> Option<String> {
    match (case.flagged, ours.unmodelled.first()) {
        (true, Some(_)) => None,
        (true, None) => Some("\n  is marked @flagged, but the plan is not flagged".to_owned()),
        (false, Some(what)) => Some(format!("\n  is flagged: {what}")),
        (false, None) if ours.text == clang => None,
        (false, None) if in_full => {
            let runs = transcript::differences(clang, &ours.text);
            Some(runs.iter().take(SHOWN).map(|run| format!("\n{run}\n")).collect())
        }
        (false, None) => Some(String::new()),
    }
}
