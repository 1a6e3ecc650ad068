//! offplan's own options.

use lexopt::prelude::*;
use offplan_core::{Machine, Release};
use std::fs;

#[derive(Default)]
pub struct Arguments {
    /// Help or the version, which is printed in place of any work.
    pub notice: Option<&'static str>,
    pub release: Option<Release>,
    pub machine: Option<String>,
    pub format: Option<String>,
    /// The compiler and its arguments.
    pub command: Vec<String>,
}

impl Arguments {
    pub fn parse(mut parser: lexopt::Parser) -> Result<Arguments, lexopt::Error> {
        let mut arguments = Arguments::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("clang") => arguments.release = Some(release(&parser.value()?.string()?)?),
                Long("machine") => arguments.machine = Some(parser.value()?.string()?),
                Long("format") => arguments.format = Some(parser.value()?.string()?),
                Short('h') | Long("help") => arguments.notice = Some(include_str!("help.txt")),
                Short('V') | Long("version") => {
                    arguments.notice = Some(concat!("offplan ", env!("CARGO_PKG_VERSION"), "\n"));
                }
                Value(program) => {
                    let words = [program].into_iter().chain(parser.raw_args()?);
                    arguments.command = words.map(ValueExt::string).collect::<Result<_, _>>()?;
                }
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(arguments)
    }

    /// The machine, and the release: the one asked for, else the machine's own, else the newest.
    pub fn machine(&self, wanted: Option<Release>) -> Result<(Machine, Release), String> {
        let name = self.machine.as_deref().unwrap_or("workstation");
        let release = wanted.unwrap_or_default();
        if let Some(machine) = Machine::builtin(name, release) {
            return Ok((machine, release));
        }
        let text = fs::read_to_string(name).map_err(|error| {
            let names: Vec<&str> = Machine::builtins().iter().map(|builtin| builtin.name).collect();
            format!(
                "cannot read the machine file {name}: {error}. The built-in machines are {}",
                names.join(", ")
            )
        })?;
        let machine = Machine::from_json(&text).map_err(|error| format!("{name}: {error}"))?;
        let release = wanted.or(machine.release()).unwrap_or_default();
        Ok((machine, release))
    }
}

fn release(text: &str) -> Result<Release, String> {
    text.parse().map_err(|error: offplan_core::UnknownRelease| error.to_string())
}
