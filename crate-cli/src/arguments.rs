//! offplan's own options.

use lexopt::prelude::*;
use offplan_core::{Machine, Release, paste};
use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The second side of a comparison.
#[derive(Clone, Default, PartialEq)]
pub struct To {
    pub release: Option<Release>,
    pub machine: Option<String>,
    pub command: Option<String>,
}

#[derive(Clone, Default)]
pub struct Arguments {
    /// Help or the version, which is printed in place of any work.
    pub notice: Option<&'static str>,
    pub release: Option<Release>,
    pub machine: Option<String>,
    pub format: Option<String>,
    /// A log or a compilation database, and which of its commands to show.
    pub from: Option<String>,
    pub pick: Option<usize>,
    /// Each is `NAME` or `NAME=LOCAL`.
    pub files: Vec<String>,
    /// The text of `from`, kept because standard input can be read only once.
    pub log: OnceCell<Result<String, String>>,
    /// `explain` or `compare`, which take the same options as a plain run.
    pub verb: Option<String>,
    pub why: Option<String>,
    pub gpus: Vec<String>,
    pub to: To,
    /// The compiler and its arguments.
    pub command: Vec<String>,
}

impl Arguments {
    pub fn parse(mut parser: lexopt::Parser) -> Result<Arguments, lexopt::Error> {
        let mut arguments = Arguments::default();
        while let Some(argument) = parser.next()? {
            let verb = arguments.verb.as_deref().unwrap_or_default();
            match argument {
                Long("clang") => arguments.release = Some(release(&parser.value()?.string()?)?),
                Long("machine") => arguments.machine = Some(parser.value()?.string()?),
                Long("format") => arguments.format = Some(parser.value()?.string()?),
                Long("from") => arguments.from = Some(parser.value()?.string()?),
                Long("pick") => arguments.pick = Some(parser.value()?.parse()?),
                Long("file") => arguments.files.push(parser.value()?.string()?),
                Short('h') | Long("help") => arguments.notice = Some(include_str!("help.txt")),
                Short('V') | Long("version") => {
                    arguments.notice = Some(concat!("offplan ", env!("CARGO_PKG_VERSION"), "\n"));
                }
                Long("why") if verb == "explain" => arguments.why = Some(parser.value()?.string()?),
                Long("gpu") if verb == "explain" => arguments.gpus.push(parser.value()?.string()?),
                Long("to") if verb == "compare" => {
                    arguments.to.command = Some(parser.value()?.string()?)
                }
                Long("to-machine") if verb == "compare" => {
                    arguments.to.machine = Some(parser.value()?.string()?)
                }
                Long("to-clang") if verb == "compare" => {
                    arguments.to.release = Some(release(&parser.value()?.string()?)?)
                }
                Value(word) if verb.is_empty() && (word == "explain" || word == "compare") => {
                    arguments.verb = Some(word.string()?)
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

    /// A verb's own words, if no option stands before it that it would ignore.
    pub fn none_for<'a>(&self, verb: &str, words: &'a [String]) -> Result<&'a [String], String> {
        if self.release.is_some() || self.machine.is_some() || self.format.is_some() {
            return Err(format!("{verb} takes the release and the machine from its files"));
        }
        Ok(words)
    }

    pub fn machine_name(&self) -> &str {
        self.machine.as_deref().unwrap_or("workstation")
    }

    /// The machine, and the release: the one asked for, else the machine's own, else the newest.
    pub fn machine(&self, wanted: Option<Release>) -> Result<(Machine, Release), String> {
        let name = self.machine_name();
        let release = wanted.unwrap_or_default();
        if let Some(machine) = Machine::builtin(name, release) {
            return Ok((machine, release));
        }
        let text = read_text(name, Machine::MAX_BYTES).map_err(|error| {
            let names: Vec<&str> = Machine::builtins().iter().map(|builtin| builtin.name).collect();
            if Path::new(name).exists() {
                error
            } else {
                format!("{error}. The built-in machines are {}", names.join(", "))
            }
        })?;
        let machine = Machine::from_json(&text).map_err(|error| format!("{name}: {error}"))?;
        let release = wanted.or(machine.release()).unwrap_or_default();
        Ok((machine, release))
    }
}

fn release(text: &str) -> Result<Release, String> {
    text.parse().map_err(|error: offplan_core::UnknownRelease| error.to_string())
}

/// The text of a file, or of standard input for `-`, in whatever encoding it was saved.
pub fn read_text(name: &str, limit: usize) -> Result<String, String> {
    let (mut bytes, most) = (Vec::new(), limit as u64 + 1);
    let read = match name {
        "-" => io::stdin().take(most).read_to_end(&mut bytes),
        _ => File::open(name).and_then(|file| {
            bytes.reserve(file.metadata()?.len().min(most) as usize + 1);
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    if read.map_err(|error| format!("cannot read {name}: {error}"))? > limit {
        return Err(format!("{name} is over the limit of {} MiB", limit >> 20));
    }
    paste::decode(bytes).map_err(|error| format!("{name}: {error}"))
}
