//! `offplan explain`: offplan's own answers about one command.

use crate::arguments::Arguments;
use crate::colour::{self, BOLD, Stream};
use crate::output::{printable, say, to_stdout};
use crate::subject;
use offplan_core::Plan;
use offplan_core::explain::{self, Explanation, FlagTable, Output, Problem, ProblemKind, Support};
use offplan_core::export::graph::lane_name;
use offplan_core::paste::{Planned, join};
use offplan_core::plan::Job;
use serde_json::json;

pub fn run(arguments: &Arguments) -> Result<u8, String> {
    let as_json = subject::wants_json(arguments)?;
    let planned = subject::plan(arguments)?;
    let (plan, explanation) = (&planned.plan, Explanation::new(&planned.plan, &planned.machine));
    if as_json {
        let mut value = json!(explanation);
        (value["format"], value["plan"]) = (json!(1), json!(planned));
        to_stdout(&format!("{value}\n"));
        return Ok(0);
    }
    subject::tell_notes(&planned);
    let mut report = Report { plan, text: String::new() };
    match &arguments.why {
        Some(wanted) => report.reasons(wanted)?,
        None => report.all(&planned, &explanation, &arguments.gpus),
    }
    to_stdout(report.text.trim_start());
    if arguments.why.is_none() && !plan.jobs.is_empty() {
        say(
            "--why TEXT gives the reason for each argument that holds TEXT, and --why all for every one",
        );
    }
    let will_fail = explanation.problems.iter().any(|problem| problem.kind != ProblemKind::Warning);
    Ok(plan.exit_status.max(will_fail.into()))
}

struct Report<'a> {
    plan: &'a Plan,
    text: String,
}

impl Report<'_> {
    fn heading(&mut self, title: &str) {
        self.text += &format!("\n{}\n", Stream::Stdout.paint(BOLD, &printable(title)));
    }

    fn line(&mut self, depth: usize, text: &str) {
        if !text.is_empty() {
            self.text += &format!("{}{}\n", "  ".repeat(depth), printable(text).trim_end());
        }
    }

    fn all(&mut self, planned: &Planned, explanation: &Explanation, gpus: &[String]) {
        explanation.problems.iter().for_each(|problem| self.problem(problem));
        let gpus = if gpus.is_empty() { planned.machine.gpus() } else { gpus };
        explanation.outputs.iter().for_each(|output| self.output(output, gpus));
        self.flags(&explanation.flags);
        for (search, verdict) in self.plan.searches.iter().zip(&explanation.searches) {
            self.heading(&format!("The search for {}", search.subject));
            self.line(1, &verdict.summary);
            for candidate in &search.candidates {
                let outcome = candidate.ruled_out.as_deref().unwrap_or("chosen");
                self.line(2, &format!("{} ({}): {outcome}", candidate.path, candidate.origin));
            }
        }
    }

    fn problem(&mut self, problem: &Problem) {
        let (label, style) = match problem.kind {
            ProblemKind::Error => ("clang's error:", colour::RED),
            ProblemKind::Warning => ("clang's warning:", BOLD),
            _ => ("offplan warns:", colour::RED),
        };
        self.text +=
            &format!("\n{} {}\n", Stream::Stdout.paint(style, label), printable(&problem.message));
        if !problem.advice.is_empty() {
            self.line(1, &format!("offplan: {}", problem.advice));
        }
        for fix in &problem.fixes {
            self.line(1, &format!("fix: {}", fix.title));
            self.line(2, &join(&fix.command));
            fix.caveat.iter().for_each(|caveat| self.line(2, &format!("but then: {caveat}")));
        }
    }

    fn output(&mut self, output: &Output, gpus: &[String]) {
        let name = if output.path == "-" { "Standard output" } else { &output.path };
        self.heading(&format!("{name}: {}", output.kind));
        output.images.iter().for_each(|image| self.line(1, &image.describe()));
        if !output.unknown_inputs.is_empty() {
            self.line(1, &format!("and any GPU code in {}", output.unknown_inputs.join(", ")));
        } else if output.images.is_empty() {
            self.line(1, "no GPU code");
        }
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for runs in output.gpus.iter().filter(|runs| runs.support != Support::None) {
            match groups.iter_mut().find(|group| group.0 == runs.describe()) {
                Some(group) => group.1.push(&runs.gpu),
                None => groups.push((runs.describe(), vec![&runs.gpu])),
            }
        }
        groups.iter().for_each(|(how, gpus)| self.line(1, &format!("{how}: {}", gpus.join(" "))));
        if !output.gpus.is_empty() {
            self.line(1, "has no image: every other GPU");
            let mut gpus = gpus.to_vec();
            gpus.dedup();
            gpus.iter().for_each(|gpu| {
                self.line(1, &format!("on your {gpu}: {}", output.runs_on(gpu).describe()))
            });
        }
    }

    fn flags(&mut self, table: &FlagTable) {
        const WIDEST: usize = 36;
        if table.rows.is_empty() || table.columns.is_empty() {
            return;
        }
        self.heading("Where each flag went");
        let names: Vec<String> = table.rows.iter().map(|row| join(&row.words)).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST);
        self.line(1, &format!("{:width$}  {}", "", table.columns.join("  ")));
        for (row, name) in table.rows.iter().zip(&names) {
            let cell = |(column, words): (&String, &Vec<String>)| {
                format!("{:1$}", if words.is_empty() { "-" } else { "yes" }, column.chars().count())
            };
            let cells: Vec<String> = table.columns.iter().zip(&row.reached).map(cell).collect();
            let is_long = name.chars().count() > width;
            self.line(1, if is_long { name } else { "" });
            let note = if row.why.is_empty() {
                String::new()
            } else {
                format!("{}: {}", row.fate.name(), row.why)
            };
            self.line(
                1,
                &format!(
                    "{:width$}  {}  {note}",
                    if is_long { "" } else { name },
                    cells.join("  ")
                ),
            );
        }
    }

    fn reasons(&mut self, wanted: &str) -> Result<(), String> {
        let is_wanted = |text: &str| wanted == "all" || text.contains(wanted);
        for action in
            self.plan.actions.iter().filter(|action| wanted == "all" || wanted == action.kind)
        {
            let file = action.file.as_deref().unwrap_or(action.output_type);
            self.heading(&format!(
                "action {} for {}: {file}",
                action.kind,
                lane_name(&action.lane)
            ));
            self.line(1, action.reason);
            explain::causes(self.plan, &action.flags, &action.causes)
                .iter()
                .for_each(|cause| self.line(2, cause));
        }
        self.plan.jobs.iter().for_each(|job| self.job_reasons(job, &is_wanted));
        if self.text.is_empty() {
            return Err(format!(
                "no argument holds {wanted}, and none comes from a flag that does"
            ));
        }
        Ok(())
    }

    /// An argument is wanted for its own words, or for those of a flag that led to it.
    fn job_reasons(&mut self, job: &Job, is_wanted: &dyn Fn(&str) -> bool) {
        let mut is_first = true;
        for group in &job.args {
            let typed = group.flags.iter().filter_map(|&position| self.plan.command.get(position));
            if group.words.iter().chain(typed).any(|word| is_wanted(word)) {
                if std::mem::take(&mut is_first) {
                    self.heading(&format!("{} for {}", job.tool, lane_name(&job.lane)));
                }
                self.line(1, &join(&group.words));
                self.line(2, group.reason);
                explain::causes(self.plan, &group.flags, &group.causes)
                    .iter()
                    .for_each(|cause| self.line(3, cause));
            }
        }
        job.inner.iter().for_each(|inner| self.job_reasons(inner, is_wanted));
    }
}
