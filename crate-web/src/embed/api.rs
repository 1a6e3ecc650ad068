//! What `www/lib/index.js` asks for.

use super::{Side, json, parse, string};
use crate::model::controls::with_words;
use offplan_core::paste::Planned;
use offplan_core::{Machine, Release, check, compare, export};
use serde_json::Value;
use wasm_bindgen::prelude::*;

/// Answers with JSON, or with the text that `render` asks for. An error is a message for the user.
#[wasm_bindgen]
pub fn answer(verb: &str, request: &str) -> Result<String, String> {
    console_error_panic_hook::set_once();
    let request = &parse(request)?;
    match verb {
        "plan" => Ok(json(&only_plan(request)?)),
        "planBuild" => {
            let (side, mut plans) = (Side::read(request)?, Vec::new());
            side.scenario.plan(&side.commands, &mut |planned| plans.push(json(&planned)))?;
            Ok(format!("[{}]", plans.join(",")))
        }
        "render" => render(&only_plan(request)?, string(&request["format"])),
        "compare" => {
            let (first, second) = (only_plan(request)?, only_plan(&request["other"])?);
            let comparison = compare::compare(&first.plan, &second.plan);
            Ok(with_text(json(&comparison), comparison.to_string()))
        }
        "check" => run_checks(request),
        "releases" => Ok(json(&Value::from_iter(Release::all().map(Release::major)))),
        "machines" => Ok(json(&Value::from_iter(Machine::builtins().iter().map(|it| it.name)))),
        _ => Err(format!("there is no function {verb}")),
    }
}

fn only_plan(request: &Value) -> Result<Planned, String> {
    let side = Side::read(request)?;
    match side.commands.len() {
        ..=1 => side.plan(),
        count => Err(format!("the text holds {count} commands; planBuild plans them all")),
    }
}

fn render(Planned { plan, machine, .. }: &Planned, format: &str) -> Result<String, String> {
    let (text, gaps) = match format {
        "html" => return Ok(export::html(plan)),
        "svg" => return Ok(export::svg(plan)),
        "dot" => return Ok(export::dot(plan)),
        "mermaid" => return Ok(export::mermaid(plan)),
        "shell" => return Ok(export::shell(plan)),
        "summary" => (plan.stderr.clone() + &export::outline(plan), plan.unmodelled.clone()),
        "commands" | "phases" | "bindings" => {
            let flag = if format == "commands" { "-###" } else { &format!("-ccc-print-{format}") };
            let plan = offplan_core::plan(&with_words(plan, &[flag]), machine, plan.release);
            (plan.stderr + &plan.stdout, plan.unmodelled)
        }
        _ => {
            return Err(format!(
                "there is no format '{format}'; the formats are summary, commands, phases, \
                 bindings, html, svg, dot, mermaid and shell"
            ));
        }
    };
    Ok(gaps.iter().fold(text, |text, gap| format!("{text}offplan: {gap} is not modelled\n")))
}

fn run_checks(request: &Value) -> Result<String, String> {
    let read = |name: &str| {
        let text = request["files"][name].as_str().map(String::from);
        text.ok_or_else(|| format!("{name} is not among the given files"))
    };
    let run = if request["markdown"] == true { check::run_markdown } else { check::run };
    let report = run(string(&request["text"]), &read).map_err(|error| error.to_string())?;
    Ok(with_text(json(&report), report.to_string()))
}

fn with_text(value: String, text: String) -> String {
    format!("[{value},{}]", Value::from(text))
}
