//! Real clang's answer to a case.

use super::sandbox::{Programs, Sandbox};
use super::wrappers;
use crate::conda;
use anyhow::{Result, ensure};
use offplan_tests::Case;
use offplan_tests::transcript::{self, VIEWS};
use std::collections::BTreeMap;
use std::io::{IsTerminal, stderr};
use std::sync::Mutex;
use std::thread;

/// One answer for each case, in order. An answer is an error where clang itself crashed.
pub fn ask(cases: &[Case]) -> Result<Vec<Result<String>>> {
    let mut by_machine = BTreeMap::<_, BTreeMap<_, Vec<usize>>>::new();
    for (index, case) in cases.iter().enumerate() {
        let machines = by_machine.entry((case.release.major(), case.is_build())).or_default();
        machines.entry(&case.settings).or_default().push(index);
    }
    let mut answers = BTreeMap::new();
    for ((release, is_build), machines) in by_machine {
        let programs = if is_build { wrappers::programs(release)? } else { driver(release)? };
        for indices in machines.into_values() {
            let group: Vec<&Case> = indices.iter().map(|&index| &cases[index]).collect();
            let found = match is_build {
                true => wrappers::build_all(&group, &programs)?,
                false => {
                    let sandbox = Sandbox::new(group[0].machine(), &programs)?;
                    in_parallel(&group, |case| views(case, &sandbox))
                }
            };
            answers.extend(indices.into_iter().zip(found));
            if stderr().is_terminal() {
                eprint!("asked clang {} of {} questions\r", answers.len(), cases.len());
            }
        }
    }
    Ok(answers.into_values().collect())
}

pub fn driver(release: u8) -> Result<Programs> {
    Programs::new([("clang", conda::clang(release)?.join(format!("bin/clang-{release}")))])
}

fn views(case: &Case, sandbox: &Sandbox) -> Result<String> {
    let mut text = String::new();
    for words in VIEWS.iter().flat_map(|view| case.commands(sandbox.target(), Some(view))) {
        let output = sandbox.clang(&words)?;
        let [stderr, stdout] = [&output.stderr, &output.stdout].map(|b| String::from_utf8_lossy(b));
        let status = output.status.code().unwrap_or(-1);
        ensure!(status == 0 || status == 1, "clang crashed ({})\n{stderr}", output.status);
        text += &transcript::of_run(&stderr, &stdout, status);
    }
    Ok(text)
}

/// Maps the items on every core, and keeps their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let results = Mutex::new(BTreeMap::new());
    let next = || queue.lock().expect("no worker panics").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    results.lock().expect("no worker panics").insert(index, result);
                }
            });
        }
    });
    results.into_inner().expect("no worker panics").into_values().collect()
}
