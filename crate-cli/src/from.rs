//! `--from`: plans the commands of a log or a compilation database, one at a time.

use crate::arguments::{Arguments, read_text};
use crate::output::{Progress, printable, say};
use crate::planner::Planner;
use crate::{USAGE_ERROR, plan};
use offplan_core::paste::{self, Command, NoteKind, Planned, Reader};
use offplan_core::plan::Severity;
use std::io::{self, BufWriter, Write};

/// The most inputs that a line of the list names.
const NAMED_INPUTS: usize = 3;

pub fn run(arguments: &Arguments, file: &str) -> Result<u8, String> {
    if !arguments.command.is_empty() {
        return Err("give either --from or a command, not both".into());
    }
    let mut planner = Planner::new(arguments)?;
    let mut reader = Reader::new(&read_text(file, paste::MAX_BYTES)?, planner.machine());
    let name = if file == "-" { "standard input" } else { file };
    let format = arguments.format.as_deref();
    let ahead: Vec<_> = reader.by_ref().take(2).collect();
    let status = match (arguments.pick, ahead.as_slice()) {
        (_, [Err(error)]) => return Err(format!("{name}: {error}")),
        (None, [Ok(command)]) => plan::print_planned(&planner.add(command)?, format)?,
        (Some(number), _) => {
            pick(&mut planner, ahead.into_iter().chain(&mut reader).flatten(), number, format)?
        }
        (None, _) if format.is_some_and(|format| format != "json") => {
            return Err(format!(
                "{name} holds several commands; choose one with --pick, or use --format json"
            ));
        }
        (None, _) => all(&mut planner, ahead, &mut reader, name, format.is_some())?,
    };
    reader
        .notes()
        .iter()
        .chain(&planner.advice())
        .for_each(|note| say(&format!("{}: {}", note.kind, note.message)));
    Ok(status)
}

fn pick(
    planner: &mut Planner,
    commands: impl Iterator<Item = Command>,
    number: usize,
    format: Option<&str>,
) -> Result<u8, String> {
    let mut count = 0;
    for command in commands {
        count += 1;
        let planned = planner.add(&command)?;
        if count == number {
            return plan::print_planned(&planned, format);
        }
    }
    Err(format!("--pick {number}: the commands are numbered from 1 to {count}"))
}

/// Prints each plan as it is made, and keeps none.
fn all(
    planner: &mut Planner,
    ahead: Vec<Result<Command, paste::PasteError>>,
    reader: &mut Reader,
    name: &str,
    as_json: bool,
) -> Result<u8, String> {
    let (mut out, mut progress) = (BufWriter::new(io::stdout().lock()), Progress::new());
    let (mut ahead, mut count, mut status) = (ahead.into_iter(), 0, 0);
    // JSON comes in thousands of pieces, which a `Vec` takes quicker than a writer does.
    let mut line = Vec::new();
    while let Some(item) = ahead.next().or_else(|| reader.next()) {
        let command = match item {
            Ok(command) => command,
            Err(error) => {
                say(&format!("{name}: {error}"));
                status = USAGE_ERROR;
                continue;
            }
        };
        let planned = planner.add(&command)?;
        count += 1;
        let written = if as_json {
            line.clear();
            serde_json::to_writer(&mut line, &planned).map_err(|error| error.to_string())?;
            line.push(b'\n');
            out.write_all(&line)
        } else {
            status = status.max(planned.plan.exit_status.min(1));
            out.write_all(entry(count, &command, &planned).as_bytes())
        };
        if !goes_on(written)? {
            return Ok(status);
        }
        progress.show(reader.progress(), count);
    }
    goes_on(out.flush())?;
    drop(progress);
    if !as_json && count > 0 {
        say(&format!(
            "{count} command{}; --pick N shows the plan of one",
            if count == 1 { "" } else { "s" }
        ));
    }
    Ok(status)
}

/// A reader that has seen enough, as `head` has, is no error.
fn goes_on(written: io::Result<()>) -> Result<bool, String> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the plans: {error}"))
        }
        _ => Ok(written.is_ok()),
    }
}

/// A command's lines in the list: what it makes from what, and all that is wrong with it.
fn entry(number: usize, command: &Command, planned: &Planned) -> String {
    let plan = &planned.plan;
    let inputs = plan
        .options
        .iter()
        .filter(|option| option.name == "<input>")
        .flat_map(|option| &option.values);
    let mut inputs: Vec<&str> = inputs.map(String::as_str).take(NAMED_INPUTS + 1).collect();
    inputs.iter_mut().skip(NAMED_INPUTS).for_each(|input| *input = "…");
    let output =
        plan.jobs.last().and_then(|job| job.outputs.first()).map(|output| format!(" -> {output}"));
    let arches = Some(planned.arches().join(" "))
        .filter(|arches| !arches.is_empty())
        .map(|arches| format!("  [{arches}]"));
    let title = [inputs.join(" "), output.unwrap_or_default(), arches.unwrap_or_default()].concat();
    let mut text = format!(
        "{number:>4}  line {}, clang {}: {}\n",
        command.line,
        plan.release,
        printable(&title)
    );

    let said =
        plan.diagnostics.iter().filter(|diagnostic| diagnostic.severity >= Severity::Warning).map(
            |diagnostic| {
                format!(
                    "{}: {}",
                    if diagnostic.severity == Severity::Warning { "warning" } else { "error" },
                    diagnostic.message
                )
            },
        );
    let notes = planned.notes.iter().filter(|note| note.kind != NoteKind::Tidied);
    let notes = notes.map(|note| format!("offplan: {}: {}", note.kind, note.message));
    let unmodelled = plan.unmodelled.iter().map(|what| format!("offplan: {what} is not modelled"));
    for line in said.chain(notes).chain(unmodelled) {
        text += &format!("        {}\n", printable(&line));
    }
    text
}
