//! The one-line assertions, such as `ptxas gets -O3`.

use super::messages;
use super::stored::{lane_name, title};
use crate::explain::{Code, outputs};
use crate::plan::{Job, Severity};
use crate::prelude::*;
use crate::text::{excerpt, is_invisible};
use crate::{Plan, Release, arch, paste};

const FORMS: &str = "`TOOL [for ARCH] gets WORDS`, `… lacks WORDS`, `… runs [N times]`, \
    `… never runs`, `embeds [KIND for] ARCH`, `omits [KIND for] ARCH`, `warns TEXT`, `fails TEXT`, \
    `quiet` and `unmodelled`";
/// Known names are required, so that a misspelt `never runs` cannot pass.
const TOOLS: &str = "ar as bundler cc1 cc1as clang fatbinary ld linker-wrapper llc lld llvm-link \
    llvm-mc llvm-spirv nvlink nvlink-wrapper objcopy offload-wrapper opt packager ptxas spirv-as";

const KINDS: [(&str, Code); 4] =
    [("native", Code::Native), ("ptx", Code::Ptx), ("spirv", Code::Spirv), ("ir", Code::Ir)];

pub(super) enum Assertion {
    /// Whether the jobs must have the words in a row, or must not.
    Words(Jobs, bool, Vec<String>),
    /// How often; at least once if no count is given.
    Runs(Jobs, Option<usize>),
    /// Whether an output must hold an image for the arch, or must not; of any kind if none is given.
    Image(bool, Option<Code>, String),
    Warns(String),
    Fails(String),
    Quiet,
    Unmodelled,
}

/// The jobs of one tool, inner ones too.
pub(super) struct Jobs {
    tool: String,
    lane: Option<String>,
}

impl Assertion {
    pub fn parse(line: &str) -> Result<Assertion, String> {
        let line = straighten(line);
        let (first, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let first = first.to_ascii_lowercase();
        match first.as_str() {
            "warns" => return Ok(Assertion::Warns(unquoted(rest))),
            "fails" => return Ok(Assertion::Fails(unquoted(rest))),
            _ => {}
        }
        let words = shell_words::split(rest).or(Err("a quote is never closed"))?;
        let words: Vec<&str> = words.iter().map(String::as_str).listed();
        let (lane, rest) = match words.as_slice() {
            ["for", lane, rest @ ..] => (Some(lane.to_string()), rest),
            rest => (None, rest),
        };
        let jobs = Jobs { tool: first.clone(), lane };
        Ok(match (first.as_str(), rest) {
            (verb @ ("embeds" | "omits"), [arch]) => {
                Assertion::Image(verb == "embeds", None, arch.to_string())
            }
            (verb @ ("embeds" | "omits"), [kind, "for", arch]) => {
                let kind = KINDS.iter().find(|row| row.0.eq_ignore_ascii_case(kind));
                let kind = kind.ok_or("the kinds of image are native, ptx, spirv and ir")?;
                Assertion::Image(verb == "embeds", Some(kind.1), arch.to_string())
            }
            ("quiet", []) => Assertion::Quiet,
            ("unmodelled" | "unmodeled", []) => Assertion::Unmodelled,
            (_, [verb @ ("gets" | "lacks"), words @ ..]) if !words.is_empty() => {
                Assertion::Words(jobs, *verb == "gets", words.iter().map(|&it| it.into()).listed())
            }
            (_, ["runs"]) => Assertion::Runs(jobs, None),
            (_, ["never", "runs"]) => Assertion::Runs(jobs, Some(0)),
            (_, ["runs", "once"]) => Assertion::Runs(jobs, Some(1)),
            (_, ["runs", count, "time" | "times"]) => {
                let count = count.parse().or(Err("`runs N times` takes a whole number"))?;
                Assertion::Runs(jobs, Some(count))
            }
            _ => {
                return Err(format!(
                    "cannot read `{}`. A command starts with $, a setting reads `NAME: VALUE`, and \
                     the assertions are {FORMS}",
                    excerpt(&line)
                ));
            }
        })
    }

    pub fn check(&self, plan: &Plan) -> Result<(), String> {
        match self {
            Assertion::Words(jobs, wanted, words) => check_words(plan, jobs, *wanted, words),
            Assertion::Runs(jobs, count) => match (jobs.find(plan)?.len(), *count) {
                (0, None | Some(1..)) => Err(jobs.none_in(plan)),
                (found, Some(count)) if found != count => {
                    Err(format!("the number of {} jobs is {found}, not {count}", jobs.name()))
                }
                _ => Ok(()),
            },
            Assertion::Image(wanted, code, arch) => check_image(plan, *wanted, *code, arch),
            Assertion::Warns(text) => check_said(plan, Severity::Warning, "warning", text),
            Assertion::Fails(text) => check_said(plan, Severity::Error, "error", text),
            Assertion::Quiet => {
                let first = plan.diagnostics.first();
                first.map_or(Ok(()), |said| Err(format!("clang is not quiet: {}", said.message)))
            }
            Assertion::Unmodelled => Ok(()),
        }
    }
}

/// Undoes a word processor's spaces, quotes and dashes.
fn straighten(line: &str) -> String {
    let plain = |c: char| match c {
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '‐' | '‑' | '–' | '−' => '-',
        c if c.is_whitespace() => ' ',
        c => c,
    };
    line.replace('—', "--").chars().filter(|&c| !is_invisible(c)).map(plain).collect()
}

/// Clang's messages hold single quotes, so only a pair of double ones around the text is dropped.
fn unquoted(text: &str) -> String {
    let text = text.trim();
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).into()
}

impl Jobs {
    fn name(&self) -> String {
        self.lane.as_ref().map_or(self.tool.clone(), |lane| format!("{} for {lane}", self.tool))
    }

    fn find<'p>(&self, plan: &'p Plan) -> Result<Vec<&'p Job>, String> {
        let mut jobs = all_jobs(&plan.jobs);
        jobs.retain(|job| job.tool == self.tool);
        if jobs.is_empty() && !is_among(&self.tool, TOOLS) {
            let tools = TOOLS.replace(' ', ", ");
            return Err(format!("there is no tool '{}'; the tools are {tools}", self.tool));
        }
        match self.lane.as_deref() {
            None => {}
            Some("host") => jobs.retain(|job| lane_name(&job.lane) == "host"),
            Some("device") => jobs.retain(|job| lane_name(&job.lane) != "host"),
            Some(wanted) => {
                jobs.retain(|job| is_arch(lane_name(&job.lane), wanted));
                if jobs.is_empty() {
                    check_arch(wanted)?;
                }
            }
        }
        Ok(jobs)
    }

    fn none_in(&self, plan: &Plan) -> String {
        let titles: Vec<String> = all_jobs(&plan.jobs).into_iter().map(title).listed();
        format!("{} does not run; the jobs are: {}", self.name(), list(&titles))
    }
}

fn all_jobs(jobs: &[Job]) -> Vec<&Job> {
    let mut all = Vec::new();
    for job in jobs {
        all.push(job);
        all.extend(all_jobs(&job.inner));
    }
    all
}

/// A bare processor stands for each of its target IDs.
fn is_arch(found: &str, wanted: &str) -> bool {
    found == wanted || found.parts(b':').next() == Some(wanted)
}

fn check_arch(name: &str) -> Result<(), String> {
    let processor = name.parts(b':').next().unwrap_or(name);
    let is_known = Release::all().any(|release| arch::find(processor, release).is_some());
    if is_known { Ok(()) } else { Err(format!("there is no GPU arch '{}'", excerpt(name))) }
}

fn list(items: &[String]) -> String {
    const MOST: usize = 12;
    match items.len() {
        0 => "none".into(),
        count if count > MOST => items[..MOST].join(", ") + ", …",
        _ => items.join(", "),
    }
}

fn check_words(plan: &Plan, jobs: &Jobs, wanted: bool, pattern: &[String]) -> Result<(), String> {
    let found = jobs.find(plan)?;
    if found.is_empty() {
        return Err(jobs.none_in(plan));
    }
    for job in found {
        let words: Vec<&str> = job.words().listed();
        let fits = |run: &&[&str]| run.iter().zip(pattern).all(|(word, it)| matches(word, it));
        match (words.windows(pattern.len()).find(fits), wanted) {
            (Some(run), false) => return Err(format!("{} gets {}", title(job), paste::join(run))),
            (None, true) => {
                let (missing, near) = (pattern.join(" "), nearest(&words, pattern));
                return Err(format!("{} does not get {missing}{near}", title(job)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Names what the job has of the same option, such as `-O0` for `-O3`.
fn nearest(words: &[&str], pattern: &[String]) -> String {
    let first = &pattern[0];
    let stem = match first.split_once('=') {
        Some((name, _)) => name,
        None => first.trim_end_matches(|c: char| c.is_ascii_digit() || c == '*'),
    };
    let runs =
        words.windows(pattern.len()).filter(|run| stem.len() > 1 && run[0].starts_with(stem));
    let near: Vec<String> = runs.map(paste::join).listed();
    if near.is_empty() { String::new() } else { format!("; it gets {}", list(&near)) }
}

/// Whether a word fits a pattern in which `*` stands for any text.
fn matches(word: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return word == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = word.strip_prefix(start).and_then(|word| word.strip_suffix(end));
    let after = |rest, part| str::split_once(rest, part).map(|pair| pair.1);
    inside.and_then(|inside| middle.parts(b'*').try_fold(inside, after)).is_some()
}

fn check_image(plan: &Plan, wanted: bool, code: Option<Code>, arch: &str) -> Result<(), String> {
    let outputs = outputs(plan);
    let images = || outputs.iter().flat_map(|output| &output.images);
    let found =
        images().find(|it| is_arch(&it.arch, arch) && code.is_none_or(|code| code == it.code));
    if let Some(image) = found {
        return if wanted { Ok(()) } else { Err(format!("the output holds {}", image.describe())) };
    }
    check_arch(arch)?;
    if let Some(input) = outputs.iter().flat_map(|output| &output.unknown_inputs).next() {
        return Err(format!("this command does not make {input}, so its images are not known"));
    }
    if !wanted && !outputs.is_empty() {
        return Ok(());
    }
    let held: Vec<String> = images().map(|image| image.describe()).listed();
    Err(format!(
        "no output holds {} for {arch}; the images are: {}",
        code.map_or("an image", Code::name),
        list(&held)
    ))
}

fn check_said(plan: &Plan, severity: Severity, noun: &str, text: &str) -> Result<(), String> {
    let said: Vec<String> = messages(plan, severity).map(String::from).listed();
    match said.iter().any(|message| message.contains(text)) {
        true => Ok(()),
        false if said.is_empty() => Err(format!("clang gives no {noun}")),
        false => Err(format!("no {noun} holds \"{text}\"; clang says: {}", list(&said))),
    }
}
