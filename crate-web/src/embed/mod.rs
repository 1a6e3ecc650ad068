//! The wasm's half of the JavaScript API and of `<offload-plan>`. Their other half is `www/lib/`.
//!
//! Requests and answers cross as JSON, so that a script gets exactly what the CLI prints.

mod api;
mod code;
mod element;

pub use code::{element_code, iframe_code};

use offplan_core::paste::{Command, Planned};
use offplan_core::scenario::Scenario;
use serde_json::Value;

/// A command with its release, machine and files.
struct Side {
    scenario: Scenario,
    commands: Vec<Command>,
}

impl Side {
    /// Reads `{command, clang, machine, files}`, where all but an array of words is text.
    fn read(fields: &Value) -> Result<Side, String> {
        let release = fields["clang"].as_str().map(str::parse).transpose();
        let files = fields["files"].as_object().into_iter().flatten();
        let scenario = Scenario {
            release: release.map_err(|error| format!("{error}"))?,
            machine: string(&fields["machine"]).into(),
            files: files.map(|(path, text)| (path.clone(), string(text).into())).collect(),
        };
        let commands = match fields["command"].as_array() {
            Some(words) => {
                let machine = scenario.machine(scenario.release.unwrap_or_default())?;
                let words: Vec<&str> = words.iter().map(string).collect();
                vec![Command::from_words(&words, &machine).map_err(|error| error.message)?]
            }
            None => scenario.read(string(&fields["command"]))?,
        };
        Ok(Side { scenario, commands })
    }

    /// The plan of the last command.
    fn plan(&self) -> Result<Planned, String> {
        self.scenario.plan_last(&self.commands)
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn parse(request: &str) -> Result<Value, String> {
    serde_json::from_str(request).map_err(|error| error.to_string())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
