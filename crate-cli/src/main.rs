//! The `offplan` command: reads files, calls the core, prints.

mod arguments;
mod check;
mod colour;
mod compare;
mod completions;
mod embed;
mod explain;
mod from;
mod output;
mod plan;
mod planner;
mod snapshot;
mod subject;

use arguments::Arguments;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: offplan_alloc::Recycler = offplan_alloc::Recycler;

/// The exit status of offplan's own errors. 0 and 1 are clang's.
const USAGE_ERROR: u8 = 2;

fn main() -> ExitCode {
    match run() {
        Ok(status) => ExitCode::from(status),
        Err(message) => {
            output::to_stderr(&format!("offplan: {message}\n"));
            ExitCode::from(USAGE_ERROR)
        }
    }
}

fn run() -> Result<u8, String> {
    let arguments = Arguments::parse(lexopt::Parser::from_env())
        .map_err(|error| format!("{error}; see offplan --help"))?;
    if let Some(text) = arguments.notice {
        output::to_stdout(text);
        return Ok(0);
    }
    match (arguments.command.split_first(), &arguments.from) {
        _ if arguments.verb.as_deref() == Some("explain") => explain::run(&arguments),
        _ if arguments.verb.is_some() => compare::run(&arguments),
        (Some((verb, words)), _) if verb == "snapshot" => snapshot::run(words),
        (Some((verb, words)), _) if verb == "check" => check::run(arguments.none_for(verb, words)?),
        (Some((verb, words)), _) if verb == "embed" => embed::run(arguments.none_for(verb, words)?),
        (Some((verb, words)), _) if verb == "completions" => completions::run(words),
        (_, Some(file)) => from::run(&arguments, file),
        _ => plan::run(&arguments),
    }
}
