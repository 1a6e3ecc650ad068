//! Turns the examples in a page into `<offload-plan>` elements, once they are checked.

use super::parse::{self, Case, SHOWN};
use super::{CheckError, ReadFile, Run, markdown};
use crate::export::{self, element};
use crate::prelude::*;
use crate::scenario::Scenario;
use crate::{Machine, Release};
use core::ops::Range;

/// One element for each command in the text of a block, with the static plan as its fallback.
pub fn embed(text: &str, read: ReadFile) -> Result<String, CheckError> {
    let lines = parse::lines(text)?;
    elements(&lines, 0..lines.len(), read)
}

/// The page with each `offplan` block replaced by its elements.
pub fn embed_markdown(text: &str, read: ReadFile) -> Result<String, CheckError> {
    let (lines, mut edits) = (parse::lines(text)?, Vec::new());
    for block in markdown::blocks(&lines)?.into_iter().filter(|block| block.is_live) {
        let place = block.inside.start - 1..block.inside.end + 1;
        let mut html = format!("{}<div>", parse::indent_of(lines[place.start]));
        // Some Markdown readers look for their own marks inside HTML.
        for c in elements(&lines, block.inside, read)?.chars() {
            match c {
                '\n' => {}
                '*' | '_' | '`' | '[' | '\\' | '{' => html += &format!("&#{};", u32::from(c)),
                c => html.push(c),
            }
        }
        edits.push((place, vec![String::new(), html + "</div>", String::new()]));
    }
    Ok(parse::splice(text, &lines, &edits))
}

fn elements(lines: &[&str], range: Range<usize>, read: ReadFile) -> Result<String, CheckError> {
    let (cases, mut run) = (parse::cases(lines, range.clone())?, Run::new(read));
    if cases.is_empty() {
        return Err(CheckError::at(range.start, "there is no command; its line starts with $"));
    }
    let mut out = String::new();
    for case in &cases {
        let (scenario, planned) = run.check(case)?;
        if let Some(failure) = run.report.failures.pop() {
            return Err(CheckError { line: failure.line, message: failure.message });
        }
        let attributes = attributes(&run, case, &scenario, planned.plan.release)
            .map_err(|message| CheckError::at(case.line, message))?;
        out += &element(&attributes, &export::html(&planned.plan));
        out.push('\n');
    }
    Ok(out)
}

fn attributes(
    run: &Run,
    case: &Case,
    scenario: &Scenario,
    release: Release,
) -> Result<Vec<(&'static str, String)>, String> {
    let machine = match scenario.files.is_empty() {
        true => scenario.machine.clone(),
        false => Machine::to_json(&scenario.machine(release)?),
    };
    let mut attributes = vec![
        ("command", case.command.clone()),
        ("clang", release.to_string()),
        ("machine", machine),
    ];
    for name in SHOWN {
        let value = match (name, case.settings.get(name)) {
            (_, "") | ("editable", "no" | "false") => continue,
            ("compare-machine", name) => {
                let other = Scenario { machine: run.machine(name)?, ..Scenario::default() };
                other.machine(release)?;
                other.machine
            }
            ("compare-clang", other) => {
                other.parse::<Release>().map_err(|error| error.to_string())?.to_string()
            }
            (_, value) => value.into(),
        };
        attributes.push((name, value));
    }
    Ok(attributes)
}
