//! The `offplan` command: reads files, calls the core, prints.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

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
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;
mod subject;

use arguments::Arguments;

#[global_allocator]
static ALLOCATOR: offplan_alloc::Recycler = offplan_alloc::Recycler;

/// The exit status of offplan's own errors. 0 and 1 are clang's.
const USAGE_ERROR: u8 = 2;

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    exit_status().into()
}

fn exit_status() -> u8 {
    run().unwrap_or_else(|message| {
        output::to_stderr(&format!("offplan: {message}\n"));
        USAGE_ERROR
    })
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
