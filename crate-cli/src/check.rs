//! `offplan check`: runs check files and the examples in Markdown pages.

use crate::arguments::read_text;
use crate::colour::{self, Stream};
use crate::output::{printable, say, to_stdout};
use offplan_core::Machine;
use offplan_core::check::{self, Failure};
use std::fs;
use std::path::{Path, PathBuf};

const USAGE: &str = "usage: offplan check [--update] FILE|FOLDER...";

#[derive(Default)]
struct Totals {
    commands: usize,
    failures: usize,
    updatable: usize,
    updated: usize,
    unreadable: usize,
}

pub fn run(words: &[String]) -> Result<u8, String> {
    let (mut update, mut files) = (false, Vec::new());
    for word in words {
        match word.as_str() {
            "--update" | "-u" => update = true,
            "--help" | "-h" => {
                to_stdout(&format!("{USAGE}\n"));
                return Ok(0);
            }
            flag if flag.starts_with("--") => return Err(format!("{flag} is not known; {USAGE}")),
            path if Path::new(path).is_dir() => gather(Path::new(path), &mut files)?,
            path => files.push(path.into()),
        }
    }
    if files.is_empty() {
        return Err(format!("there is no .offplan or .md file to check; {USAGE}"));
    }
    let mut totals = Totals::default();
    for file in &files {
        if let Err(message) = check_file(file, update, &mut totals) {
            say(&message);
            totals.unreadable += 1;
        }
    }
    if totals.commands == 0 && totals.unreadable == 0 {
        return Err("these files hold no command to check".into());
    }
    to_stdout(&totals.summary());
    Ok(if totals.unreadable > 0 { crate::USAGE_ERROR } else { u8::from(totals.failures > 0) })
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Hidden folders, installed packages and links to folders are left out.
fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), String> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries =
        entries.map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (name, path) = (entry.file_name(), entry.path());
        if name.to_string_lossy().starts_with('.') || name == "node_modules" {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            gather(&path, files)?;
        } else if has_extension(&path, &["offplan", "md", "markdown"]) {
            files.push(path);
        }
    }
    Ok(())
}

/// Reads the machine files that a text names, from the folder that the text lies in.
pub fn machine_files(folder: &Path) -> impl Fn(&str) -> Result<String, String> {
    |name| read_text(&folder.join(name.replace('\\', "/")).to_string_lossy(), Machine::MAX_BYTES)
}

fn check_file(path: &Path, update: bool, totals: &mut Totals) -> Result<(), String> {
    let name = path.to_string_lossy();
    let text = read_text(&name, check::MAX_BYTES)?;
    let run =
        if has_extension(path, &["md", "markdown"]) { check::run_markdown } else { check::run };
    let mut report = run(&text, &machine_files(path.parent().unwrap_or(path)))
        .map_err(|error| format!("{name}:{}: {}", error.line, error.message))?;
    if let Some(updated) = report.updated.filter(|_| update) {
        if name == "-" {
            return Err("--update needs a file to write to, not standard input".into());
        }
        fs::write(path, updated).map_err(|error| format!("cannot write {name}: {error}"))?;
        totals.updated += report.failures.iter().filter(|failure| failure.updatable).count();
        // Checked again, since the failures that remain have moved to other lines.
        return check_file(path, false, totals);
    }
    totals.commands += report.commands;
    totals.failures += report.failures.len();
    for failure in report.failures.drain(..) {
        totals.updatable += usize::from(failure.updatable);
        print_failure(&name, &failure);
    }
    Ok(())
}

fn print_failure(name: &str, failure: &Failure) {
    let mut text = String::new();
    for (index, line) in format!("{name}:{failure}").lines().map(printable).enumerate() {
        let style = match line.get(..3) {
            _ if index == 0 => colour::BOLD,
            Some("  -") => colour::RED,
            Some("  +") => colour::GREEN,
            _ => "",
        };
        text += &(Stream::Stdout.paint(style, &line) + "\n");
    }
    to_stdout(&(text + "\n"));
}

impl Totals {
    fn summary(&self) -> String {
        let count = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let mut parts = vec![count(self.commands, "command") + " checked"];
        parts.extend((self.updated > 0).then(|| count(self.updated, "stored plan") + " updated"));
        parts.extend((self.unreadable > 0).then(|| count(self.unreadable, "file") + " not read"));
        let style = if self.failures + self.unreadable > 0 { colour::RED } else { colour::GREEN };
        parts.push(Stream::Stdout.paint(style, &count(self.failures, "failure")));
        let hint =
            if self.updatable > 0 { "; --update stores the plans as they are now" } else { "" };
        parts.join(", ") + hint + "\n"
    }
}
