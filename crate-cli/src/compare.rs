//! `offplan compare`: two plans side by side, or one command across all releases.

use crate::arguments::Arguments;
use crate::colour::{BOLD, GREEN, RED, Stream};
use crate::output::{printable, to_stdout};
use crate::subject;
use offplan_core::compare::{self, Outcome};
use offplan_core::{Plan, Release};
use serde_json::json;

/// Like `diff`, it gives 1 if the plans differ.
pub fn run(arguments: &Arguments) -> Result<u8, String> {
    let as_json = subject::wants_json(arguments)?;
    if arguments.to == Default::default() {
        return strip(arguments, as_json);
    }
    let before = subject::plan(arguments)?;
    let after = subject::plan(&other_side(arguments))?;
    let comparison = compare::compare(&before.plan, &after.plan);
    if as_json {
        let mut value = json!(comparison);
        (value["format"], value["before"], value["after"]) =
            (json!(1), json!(before), json!(after));
        to_stdout(&format!("{value}\n"));
        return Ok(0);
    }
    [&before, &after].into_iter().for_each(subject::tell_notes);
    for line in comparison.to_string().lines() {
        let style = match line.get(..2) {
            Some("- ") => RED,
            Some("+ ") => GREEN,
            _ => "",
        };
        to_stdout(&(Stream::Stdout.paint(style, line) + "\n"));
    }
    Ok((!comparison.findings.is_empty()).into())
}

/// What the second side does not name, it shares with the first.
fn other_side(arguments: &Arguments) -> Arguments {
    let (to, mut other) = (&arguments.to, arguments.clone());
    other.release = to.release.or(other.release);
    other.machine = to.machine.clone().or(other.machine);
    if let Some(text) = &to.command {
        (other.from, other.pick, other.command) = (Some("--to".into()), None, Vec::new());
        other.log = Ok(text.clone()).into();
    }
    other
}

fn strip(arguments: &Arguments, as_json: bool) -> Result<u8, String> {
    if arguments.release.is_some() {
        return Err("--clang needs a second side: --to-clang, --to-machine or --to".into());
    }
    let (mut side, mut plans) = (arguments.clone(), Vec::<Plan>::new());
    for release in Release::all() {
        side.release = Some(release);
        plans.push(subject::plan(&side)?.plan);
    }
    let stops = compare::strip(&plans);
    if as_json {
        to_stdout(&format!("{}\n", json!({ "format": 1, "releases": stops })));
        return Ok(0);
    }
    for (index, stop) in stops.iter().enumerate() {
        let style = if stop.outcome == Outcome::Works { GREEN } else { RED };
        let title = Stream::Stdout.paint(BOLD, &format!("clang {}", stop.release));
        let cause =
            stop.cause.as_ref().map_or(String::new(), |cause| format!(": {}", printable(cause)));
        let same = if index > 0 && stop.findings.is_empty() { " (the same plan)" } else { "" };
        to_stdout(&format!(
            "{title}  {}{cause}{same}\n",
            Stream::Stdout.paint(style, stop.outcome.name())
        ));
        for finding in &stop.findings {
            finding.to_string().lines().for_each(|line| to_stdout(&format!("    {line}\n")));
        }
    }
    Ok(stops.iter().any(|stop| !stop.findings.is_empty()).into())
}
