//! Where each typed flag went: the jobs that it reached, or why it reached none.

use super::edit::Edit;
use super::read::{self, add_once, all_jobs, list};
use crate::compare::compare;
use crate::options::{Attribute, table};
use crate::plan::{Cause, Job, ParsedOption, Severity};
use crate::prelude::*;
use crate::{Machine, Plan};
use serde::Serialize;

/// Each option of the command against the host, device and link jobs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlagTable {
    /// `host`, each GPU arch, `packing` and `link`, as far as the plan has such jobs.
    pub columns: Vec<String>,
    pub rows: Vec<Flag>,
}

/// One option or input. All the options of a config file are one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flag {
    pub words: Vec<String>,
    /// Where it, or the `@file` that holds it, stands in the command.
    pub position: Option<usize>,
    /// The response or config file that holds it.
    pub file: Option<String>,
    pub fate: Fate,
    /// Why it has this fate, or why it misses some jobs; empty if there is nothing to say.
    pub why: String,
    /// For each column, the arguments that it led to.
    pub reached: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fate {
    /// It led to arguments, or decided which jobs run.
    Applied,
    /// It reached the host's compile but not the GPU's, or clang accepts it and does nothing.
    Dropped,
    /// A later option won.
    Overridden,
    /// No job reads it, or the plan is the same without it.
    Unused,
    Rejected,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Fate::Applied => "applied",
            Fate::Dropped => "dropped",
            Fate::Overridden => "overridden",
            Fate::Unused => "unused",
            Fate::Rejected => "rejected",
        }
    }
}

/// How many options may be planned again in all, so that time stays linear in the command.
const OPTION_BUDGET: usize = 1500;
/// A cell shows what a flag did, not every argument that it bears on.
const MOST_IN_A_CELL: usize = 12;
/// How far a later option is looked for that overrides an earlier one.
const MOST_RIVALS: usize = 500;

pub fn flags(plan: &Plan, machine: &Machine) -> FlagTable {
    let typed = || plan.options.iter().filter(|option| option.position.is_some());
    if typed().all(|option| option.file.is_none()) {
        return table_of(plan, machine);
    }
    // Citations name only the `@file`, so its options are spelt out to be told apart.
    let words: Vec<&String> =
        plan.command.iter().take(1).chain(typed().flat_map(|option| &option.words)).listed();
    let words: Vec<String> = words.into_iter().cloned().listed();
    let mut table = table_of(&crate::plan(&words, machine, plan.release), machine);
    for (row, option) in table.rows.iter_mut().filter(|row| row.position.is_some()).zip(typed()) {
        (row.position, row.file) = (option.position, option.file.clone());
    }
    table
}

fn column(job: &Job) -> &str {
    match (job.tool, read::arch(job)) {
        ("fatbinary" | "bundler" | "packager" | "offload-wrapper" | "llvm-mc", _) => "packing",
        (_, Some(arch)) => arch,
        ("cc1" | "cc1as", _) if read::is_device(&job.lane) => &job.lane.triple,
        ("cc1" | "cc1as" | "as" | "objcopy", _) => "host",
        _ => "link",
    }
}

fn table_of(plan: &Plan, machine: &Machine) -> FlagTable {
    let jobs = all_jobs(&plan.jobs);
    let mut columns: Vec<&str> = Vec::new();
    let is_listed = |name: &str| jobs.iter().any(|job| column(job) == name);
    columns.extend(is_listed("host").then_some("host"));
    for name in
        jobs.iter().map(|job| column(job)).filter(|name| !["packing", "link"].contains(name))
    {
        add_once(&mut columns, name);
    }
    columns.extend(["packing", "link"].into_iter().filter(|name| is_listed(name)));

    let mut rows: Vec<Flag> = Vec::new();
    let mut row_at = vec![usize::MAX; plan.command.len()];
    for option in &plan.options {
        match rows.last_mut() {
            Some(row)
                if option.position.is_none()
                    && row.position.is_none()
                    && row.file == option.file =>
            {
                row.words.extend_from_slice(&option.words);
            }
            _ if option.position.is_none() && option.file.is_none() => {}
            _ => {
                if let Some(slot) = option.position.and_then(|at| row_at.get_mut(at)) {
                    *slot = rows.len();
                }
                let ParsedOption { words, position, file, .. } = option.clone();
                let reached = vec![Vec::new(); columns.len()];
                rows.push(Flag {
                    words,
                    position,
                    file,
                    fate: Fate::Applied,
                    why: String::new(),
                    reached,
                });
            }
        }
    }
    for job in &jobs {
        let index = columns.iter().position(|&name| name == column(job)).unwrap_or(0);
        for group in job
            .args
            .iter()
            .filter(|group| !group.words[0].starts_with("-cuid=") || group.flags.len() == 1)
        {
            let mut cited: Vec<usize> =
                group.flags.iter().filter_map(|&at| row_at.get(at).copied()).listed();
            for cause in &group.causes {
                if let Cause::Config { path } = cause {
                    cited.extend(rows.iter().position(|row| row.file.as_ref() == Some(path)));
                }
            }
            for row in cited {
                if let Some(cell) = rows
                    .get_mut(row)
                    .map(|row| &mut row.reached[index])
                    .filter(|cell| cell.len() < MOST_IN_A_CELL)
                {
                    add_once(cell, group.words.join(" "));
                }
            }
        }
    }
    let mut judge = Judge { plan, machine, columns: &columns, budget: OPTION_BUDGET };
    for index in 0..rows.len() {
        if let Some(option) = rows[index].position.and_then(|at| read::option_at(plan, at)) {
            (rows[index].fate, rows[index].why) =
                judge.fate(option, &rows[index], &rows[index + 1..]);
        }
    }
    FlagTable { columns: columns.into_iter().map(String::from).listed(), rows }
}

struct Judge<'a> {
    plan: &'a Plan,
    machine: &'a Machine,
    columns: &'a [&'a str],
    budget: usize,
}

impl Judge<'_> {
    fn fate(&mut self, option: &ParsedOption, row: &Flag, later: &[Flag]) -> (Fate, String) {
        let position = option.position.unwrap_or(0);
        let said = |severity: Severity| {
            let mut all = self.plan.diagnostics.iter().take(MOST_RIVALS);
            let is_about = |it: &&crate::plan::Diagnostic| {
                it.flags.contains(&position)
                    && (it.flags.len() == 1 || it.message.contains(option.name))
            };
            all.find(|it| it.severity >= severity && is_about(it))
                .map(|it| format!("Clang says: {}", it.message))
        };
        let is_cited = row.reached.iter().any(|cell| !cell.is_empty());
        let entry = table::spelled(option.name, self.plan.release).next();
        if let Some(why) = said(Severity::Error).filter(|_| option.name != "<input>" || !is_cited) {
            (Fate::Rejected, why)
        } else if is_cited {
            self.partly(option, row, later, said(Severity::Warning))
        } else if self.plan.jobs.is_empty() {
            (Fate::Unused, "The command runs no job.".into())
        } else if !option.used || said(Severity::Warning).is_some_and(|why| why.contains("unused"))
        {
            (Fate::Unused, self.why_unused(option, entry))
        } else if let Some(why) = said(Severity::Warning) {
            (Fate::Dropped, why)
        } else if entry.is_some_and(|entry| {
            entry.has(Attribute::Ignored)
                || entry.groups.iter().copied().any(|group| group.contains("ignored"))
        }) {
            (
                Fate::Dropped,
                "Clang accepts it for other compilers' sake, and does nothing with it.".into(),
            )
        } else if let Some(winner) = self.rival(option, later, &|_| true) {
            (Fate::Overridden, format!("The later {winner} wins."))
        } else {
            self.without(position)
        }
    }

    /// A flag that led to arguments may still have missed the GPU.
    fn partly(
        &self,
        option: &ParsedOption,
        row: &Flag,
        later: &[Flag],
        warning: Option<String>,
    ) -> (Fate, String) {
        let is_gpu = |index: usize| !["host", "packing", "link"].contains(&self.columns[index]);
        // An option that the host gets by its own name is missed wherever only its side effects show.
        let is_passed =
            |index: usize| row.reached[index].iter().any(|words| words.starts_with(option.name));
        let is_lacking =
            |index: usize| row.reached[index].is_empty() || is_passed(0) && !is_passed(index);
        let is_missed = |index: &usize| is_gpu(*index) && is_lacking(*index);
        let missed: Vec<usize> = (0..self.columns.len()).filter(is_missed).listed();
        let on_host = self.columns.first() == Some(&"host") && !row.reached[0].is_empty();
        let is_aimed = option.name.starts_with("-X")
            || ["<input>", "-o", "-x", "-c", "-S", "--offload-arch="].contains(&option.name);
        let compiles_for_gpu =
            self.plan.jobs.iter().any(|job| job.tool == "cc1" && job.lane.device.is_some());
        let names = list(&missed.iter().map(|&index| self.columns[index].to_owned()).listed());
        if is_aimed {
            (Fate::Applied, String::new())
        } else if let Some((index, winner)) = (0..self.columns.len())
            .filter(|&at| row.reached[at].is_empty() && (at == 0 || is_gpu(at)))
            .find_map(|at| Some((at, self.rival(option, later, &|it| !it.reached[at].is_empty())?)))
        {
            match on_host || missed.len() < (0..self.columns.len()).filter(|&at| is_gpu(at)).count()
            {
                true => (
                    Fate::Applied,
                    format!("For {}, the later {winner} wins.", self.columns[index]),
                ),
                false => (Fate::Overridden, format!("The later {winner} wins.")),
            }
        } else if let Some(why) = warning.clone().filter(|why| why.contains("ignoring")) {
            (Fate::Dropped, why)
        } else if missed.is_empty() || !on_host || !compiles_for_gpu {
            (Fate::Applied, warning.unwrap_or_default())
        } else {
            (
                Fate::Dropped,
                warning.unwrap_or_else(|| {
                    format!("It acts on the host, but the compile for {names} does not get it.")
                }),
            )
        }
    }

    /// The last later option that sets the same thing and took effect.
    fn rival(
        &self,
        option: &ParsedOption,
        later: &[Flag],
        counts: &dyn Fn(&Flag) -> bool,
    ) -> Option<String> {
        let ours = setting(option.words.first()?);
        let is_rival = |row: &&Flag| {
            let word = if row.words[0].starts_with("-Xarch_") {
                row.words.last()
            } else {
                row.words.first()
            };
            let theirs =
                row.position.and_then(|at| read::option_at(self.plan, at)).map(|it| it.name);
            let is_same = theirs == Some(option.name) && !option.name.starts_with("-X")
                || word.is_some_and(|word| setting(word) == ours);
            is_same
                && option.name != "<input>"
                && !option.name.starts_with("--offload-arch")
                && counts(row)
        };
        let is_additive = ["-I", "-D", "-U", "-L", "-l", "-W", "-isystem"].contains(&option.name);
        later
            .iter()
            .take(MOST_RIVALS)
            .rfind(is_rival)
            .filter(|_| !is_additive)
            .map(|row| row.words.join(" "))
    }

    fn why_unused(&self, option: &ParsedOption, entry: Option<table::Row>) -> String {
        let has = |name| self.columns.contains(&name);
        let is_for_link = entry.is_some_and(|entry| {
            entry.has(Attribute::LinkerInput)
                || entry.groups.iter().copied().any(|group| group.starts_with("Link"))
        });
        let offloads = self.plan.actions.iter().any(|action| action.lane.device.is_some());
        let is_for_gpu = ["offload", "cuda", "hip", "gpu", "rocm", "openmp"]
            .iter()
            .any(|part| option.name.contains(part));
        match () {
            _ if (is_for_link || option.name == "<input>") && !has("link") => "It is for the link, and this command does not link.",
            _ if is_for_gpu && !offloads => "It is for offloading, and no input is built for a GPU: that takes a .cu or .hip file, -x, or -fopenmp.",
            _ if !self.plan.jobs.iter().any(|job| job.tool == "cc1") => "It is for compiling, and this command compiles nothing.",
            _ => "Nothing reads it for this language, target and pipeline.",
        }
        .into()
    }

    /// What a flag that no argument cites does, found by planning without it.
    fn without(&mut self, position: usize) -> (Fate, String) {
        if self.budget < self.plan.options.len() {
            return (Fate::Applied, "The driver reads it, and no argument comes from it.".into());
        }
        self.budget = self.budget.saturating_sub(self.plan.options.len().max(25));
        let other = crate::plan(
            &Edit::of(self.plan).replace(position, &[]).words(),
            self.machine,
            self.plan.release,
        );
        match compare(self.plan, &other).findings.first() {
            Some(finding) => {
                (Fate::Applied, format!("It steers the driver. Without it: {}", finding.sentence))
            }
            None if other.stderr != self.plan.stderr || other.stdout != self.plan.stdout => {
                (Fate::Applied, "It changes only what the driver prints.".into())
            }
            None => (Fate::Unused, "The plan is the same without it.".into()),
        }
    }
}

/// What an option sets: the same for `-fx`, `-fno-x` and `-fx=1`, and for all of `-O` and of `-g`.
fn setting(word: &str) -> String {
    let name = word.parts(b'=').next().unwrap_or_default();
    let is_level = name.starts_with("-O")
        || name.strip_prefix("-g").is_some_and(|level| level.bytes().all(|c| c.is_ascii_digit()));
    match name {
        _ if is_level => name[..2].into(),
        "-fPIC" | "-fpic" | "-fPIE" | "-fpie" => "-fpic".into(),
        _ => name.replacen("no-", "", 1),
    }
}
