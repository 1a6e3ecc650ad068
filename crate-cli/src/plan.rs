//! The default verb: plan a command and print the plan.

use crate::arguments::Arguments;
use crate::output::{say, to_stderr, to_stdout};
use crate::planner::Planner;
use offplan_core::paste::{self, Command, NoteKind, Planned};
use offplan_core::{Plan, export};

pub const VIEWS: [&str; 3] = ["-###", "-ccc-print-phases", "-ccc-print-bindings"];

pub fn run(arguments: &Arguments) -> Result<u8, String> {
    if arguments.command.is_empty() {
        return Err("no command to plan; try: offplan -- clang++ -c a.cu".into());
    }
    if arguments.pick.is_some() {
        return Err("--pick chooses among the commands of --from".into());
    }
    let mut planner = Planner::new(arguments)?;
    let command = Command::from_words(&arguments.command, planner.machine())
        .map_err(|error| error.message)?;
    let planned = planner.finish(&command)?;
    let status = print_planned(&planned, arguments.format.as_deref());
    // The process ends next, which frees them quicker.
    std::mem::forget((planned, planner));
    status
}

/// Prints a plan with offplan's notes, and gives the exit status.
pub fn print_planned(planned: &Planned, format: Option<&str>) -> Result<u8, String> {
    if format == Some("json") {
        to_stdout(&(serde_json::to_string(planned).map_err(|error| error.to_string())? + "\n"));
        return Ok(0);
    }
    // Under a view flag, a plain clang command prints what clang prints and nothing more.
    let is_shown = |kind| kind != NoteKind::Hint || !shows_view(&planned.plan);
    for note in planned.notes.iter().filter(|note| is_shown(note.kind)) {
        say(&format!("{}: {}", note.kind, note.message));
    }
    for path in &planned.missing_files {
        say(&format!("hint: supply it with --file {}=LOCAL", paste::quote(path)));
    }
    print(&planned.plan, format)
}

fn shows_view(plan: &Plan) -> bool {
    plan.options.iter().any(|option| VIEWS.contains(&option.name))
}

fn print(plan: &Plan, format: Option<&str>) -> Result<u8, String> {
    let text = match format {
        None if shows_view(plan) => String::new(),
        None | Some("summary") => export::outline(plan),
        Some("html") => export::html(plan),
        Some("svg") => export::svg(plan),
        Some("dot") => export::dot(plan),
        Some("mermaid") => export::mermaid(plan),
        Some("shell") => export::shell(plan),
        Some(other) => return Err(format!("there is no format {other}; see offplan --help")),
    };
    to_stderr(&crate::colour::diagnostics(&plan.stderr));
    to_stdout(&(plan.stdout.clone() + &text));
    for what in &plan.unmodelled {
        say(&format!("{what} is not modelled"));
    }
    Ok(plan.exit_status)
}
