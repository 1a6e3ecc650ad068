//! The default verb: plan a command and print the plan.

use crate::arguments::Arguments;
use crate::output::{to_stderr, to_stdout};
use offplan_core::{Plan, export};

const VIEWS: [&str; 3] = ["-###", "-ccc-print-phases", "-ccc-print-bindings"];

pub fn run(arguments: &Arguments) -> Result<u8, String> {
    if arguments.command.is_empty() {
        return Err("no command to plan; try: offplan -- clang++ -c a.cu".into());
    }
    let (machine, release) = arguments.machine(arguments.release)?;
    let plan = offplan_core::plan(&arguments.command, &machine, release);
    print(&plan, arguments.format.as_deref())
}

/// Prints a plan and gives the exit status.
pub fn print(plan: &Plan, format: Option<&str>) -> Result<u8, String> {
    let shows_view = plan.options.iter().any(|option| VIEWS.contains(&option.name));
    let text = match format {
        Some("json") => {
            to_stdout(&(serde_json::to_string(plan).map_err(|error| error.to_string())? + "\n"));
            return Ok(0);
        }
        None if shows_view => String::new(),
        None | Some("summary") => export::outline(plan),
        Some("svg") => export::svg(plan),
        Some("dot") => export::dot(plan),
        Some("mermaid") => export::mermaid(plan),
        Some("shell") => export::shell(plan),
        Some(other) => return Err(format!("there is no format {other}; see offplan --help")),
    };
    to_stderr(&plan.stderr);
    to_stdout(&(plan.stdout.clone() + &text));
    for what in &plan.unmodelled {
        to_stderr(&format!("offplan: {} is not modelled\n", what.replace(['\n', '\r'], " ")));
    }
    Ok(plan.exit_status)
}
