//! Whether arguments cite the flags that they really come from, tried by taking each flag away.

use crate::check;
use offplan_core::compare::Status;
use offplan_core::plan::{Group, Job};
use offplan_core::{Plan, Release, compare, plan};
use offplan_tests::{Case, Planner, random};
use std::collections::BTreeMap;

const LEAST_NAMED_PERCENT: usize = 90;
const LEAST_TELLING_PERCENT: usize = 70;

/// `CITATIONS=300` in the environment tries more.
fn commands_per_release() -> usize {
    std::env::var("CITATIONS").map_or(30, |count| count.parse().unwrap())
}

#[derive(Default)]
struct Tally {
    /// For each rule and flag that it fails to cite, an example.
    missed: BTreeMap<(&'static str, &'static str), String>,
    /// For each rule, its citations that tell and those that are idle.
    cited: BTreeMap<&'static str, (usize, usize)>,
    vanished: usize,
}

/// A CUID or a temporary name, which changes with any flag.
fn is_noise(word: &str) -> bool {
    let is_tag = |part: &str| {
        let digits = part.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    word.starts_with("-cuid=") || word.split('-').skip(1).any(is_tag)
}

fn job_at<'a>(plan: &'a Plan, place: &[usize]) -> &'a Job {
    place[1..].iter().fold(&plan.jobs[place[0]], |job, &index| &job.inner[index])
}

/// The jobs that both plans have. One that is split, merged or moved into a wrapper vanishes whole.
fn surviving<'a>(before: &'a Plan, after: &'a Plan) -> Vec<(&'a Job, &'a Job)> {
    let pairs = compare::compare(before, after).jobs;
    let is_lone = |pair: &&compare::JobPair| pair.before.is_none() || pair.after.is_none();
    let lone: Vec<&str> = pairs.iter().filter(is_lone).map(|pair| pair.title.as_str()).collect();
    let both = pairs
        .iter()
        .filter(|pair| !pair.title.contains('→') && !lone.contains(&pair.title.as_str()));
    let places = both.filter_map(|pair| pair.before.as_ref().zip(pair.after.as_ref()));
    let jobs = places
        .filter(|(old, new)| old.len() == new.len())
        .map(|(old, new)| (job_at(before, old), job_at(after, new)));
    jobs.filter(|(old, new)| old.lane == new.lane).collect()
}

impl Tally {
    fn add(
        &mut self,
        old: &Job,
        new: &Job,
        (position, name): (usize, &'static str),
        example: &str,
    ) {
        let count = |job: &Job, word: &str| job.words().filter(|&other| other == word).count();
        let cites = |group: &Group| group.flags.contains(&position);
        for group in old.args.iter().filter(|group| !group.words.iter().any(|word| is_noise(word)))
        {
            for word in group.words.iter().filter(|word| count(new, word) == 0) {
                self.vanished += 1;
                if !cites(group) {
                    let example = || format!("{word} of {}: {example}", old.tool);
                    self.missed.entry((group.rule, name)).or_insert_with(example);
                }
            }
            if cites(group) {
                let copies =
                    |job: &Job| job.args.iter().filter(|other| other.words == group.words).count();
                let (telling, idle) = self.cited.entry(group.rule).or_default();
                *if copies(new) < copies(old) { telling } else { idle } += 1;
            }
        }
    }
}

/// `--nocapture` lists the rules with the most idle citations.
#[check]
fn a_word_that_vanishes_with_a_flag_cites_it_and_few_citations_are_idle() {
    let (mut planner, mut tally) = (Planner::default(), Tally::default());
    for release in Release::all() {
        for case in
            random::cases(600 + u64::from(release.major()), release).take(commands_per_release())
        {
            let words = shell_words::split(&case.command).unwrap();
            let machine = &planner.machine(&case).0;
            let before = plan(&words, machine, release);
            for option in before.options.iter().filter(|option| option.name != "<input>") {
                let Some(position) = option
                    .position
                    .filter(|_| before.unmodelled.is_empty() && before.exit_status == 0)
                else {
                    continue;
                };
                let rest = [&words[..position], &words[position + option.words.len()..]].concat();
                let after = plan(&rest, machine, release);
                let example = format!("{} in {}", option.words.join(" "), case.question());
                for (old, new) in surviving(&before, &after) {
                    tally.add(old, new, (position, option.name), &example);
                }
            }
        }
    }
    let (telling, idle) = tally.cited.values().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let percent = 100 * telling / (telling + idle);
    println!(
        "{} words vanished; {percent}% of {} citations tell. The most idle:",
        tally.vanished,
        telling + idle
    );
    let mut rules: Vec<_> = tally.cited.iter().collect();
    rules.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.1));
    rules
        .iter()
        .take(20)
        .for_each(|(rule, (telling, idle))| println!("{idle:6} of {:6} {rule}", telling + idle));
    let missed: Vec<String> =
        tally.missed.iter().map(|((rule, _), example)| format!("{rule}: {example}")).collect();
    assert!(missed.is_empty(), "{} rules miss a flag:\n{}", missed.len(), missed.join("\n"));
    assert!(tally.vanished > 1000 && percent >= LEAST_TELLING_PERCENT);
}

/// Moved words are left out, since either of two rules that swap places may be the one that moved.
#[check]
fn most_words_that_differ_between_releases_name_their_change() {
    let (mut planner, mut named, mut unnamed) = (Planner::default(), 0, BTreeMap::new());
    for case in random::cases(650, Release::default()).take(commands_per_release()) {
        let plan_on = |release| planner.plans(&Case { release, ..case.clone() }, None).remove(0);
        let plans: Vec<Plan> = Release::all().map(plan_on).collect();
        for pair in plans.windows(2).filter(|pair| pair.iter().all(|plan| plan.exit_status == 0)) {
            let jobs = compare::compare(&pair[0], &pair[1]).jobs;
            let matched = jobs.iter().filter(|job| job.before.is_some() && job.after.is_some());
            for words in matched.flat_map(|job| &job.words) {
                match words.status {
                    Status::Same | Status::Moved => {}
                    _ if !words.changes.is_empty() => named += 1,
                    _ => {
                        let example = format!(
                            "{:?} {} in {}: {}",
                            words.status,
                            words.words.join(" "),
                            pair[1].release,
                            case.command
                        );
                        unnamed.entry(words.rule).or_insert((0, example)).0 += 1;
                    }
                }
            }
        }
    }
    let all = named + unnamed.values().map(|it| it.0).sum::<usize>();
    println!("{}% of {all} differing arguments name a change. The others:", 100 * named / all);
    unnamed.iter().for_each(|(rule, (count, example))| println!("{count:6} {rule}: {example}"));
    assert!(100 * named >= LEAST_NAMED_PERCENT * all);
}
