//! The pipeline, from words to a plan. Each view flag stops it at its own stage.

mod config;
mod finish;
mod installation;
pub(crate) mod parse;
mod queries;
mod rewrite;
mod unused;

use crate::command::{Expander, Failure, ProgramName, Word};
use crate::limits::Stop;
use crate::options::Options;
use crate::prelude::*;
use crate::session::{Cx, Installation, Session};
use crate::toolchain::{devices, select};
use crate::triple::{Cpu, Triple};
use crate::{Change, Plan, actions, jobs, path, render, tools};
use alloc::rc::Rc;
use config::Configs;
use finish::Draft;
use parse::Parse;

/// Variables that change what the driver does in ways that no rule covers.
const UNMODELLED_VARIABLES: [&str; 6] = [
    "CCC_OVERRIDE_OPTIONS",
    "CC_PRINT_OPTIONS",
    "CC_PRINT_HEADERS",
    "CC_PRINT_PROC_STAT",
    "CC_LOG_DIAGNOSTICS",
    "CLANG_CRASH_DIAGNOSTICS_DIR",
];

/// A command whose words have all been read and parsed.
struct Invocation {
    driver: Installation,
    configs: Configs,
    working_directory: Option<String>,
}

/// Plans `command` within `session`.
pub(crate) fn run(session: &Session, command: Vec<String>) -> Plan {
    let mut draft = Draft::default();
    let invocation = read(session, &command, &mut draft).ok();
    let folder = invocation.as_ref().and_then(|read| read.working_directory.clone());
    let complete = |session: &Session| {
        if invocation.is_none_or(|read| build(session, &read, &mut draft).is_err()) {
            session.halt();
        }
        if session.is_halted() {
            draft.jobs.clear();
        }
        finish::plan(session, command, draft)
    };
    match folder {
        Some(folder) => session.moved_to(&folder, complete),
        None => complete(session),
    }
}

fn read(session: &Session, command: &[String], draft: &mut Draft) -> Result<Invocation, Stop> {
    let program = command.first().ok_or_else(|| session.refuse("an empty command"))?;
    let name = ProgramName::parse(program);
    let mut files = Expander::new(session);
    let words = words(session, command, &name, &mut files)?;
    let mut driver = installation::locate(session, program, &words);
    let parse = Parse::new(session, &words);
    let typed: Options = parse.opts().cloned().collect();
    let speaker = if session.has(Change::MessagesUseTypedName) { program } else { &driver.clang };
    session.configure_diagnostics(path::stem(speaker), &typed.seen_early(session.release));
    driver.mode = installation::mode(session, &words)?;

    let mut configs = Configs::default();
    let cx = Cx { session, driver: &driver, options: &typed };
    if !parse.diagnose(session) || configs.load(cx, &name, &mut files).is_err() {
        session.halt();
        (configs.head, configs.tail) = Default::default();
    }
    draft.typed = core::mem::take(&mut configs.head);
    driver.typed_options = Rc::new(match configs.paths.is_empty() || session.is_halted() {
        true => typed,
        false => {
            let own = typed.iter().filter(|opt| !opt.is("--config="));
            let head = draft.typed.iter().map(|typed| typed.opt.clone());
            head.chain(own.map(|opt| config::appended(session, opt))).collect()
        }
    });
    draft.typed.extend(parse.typed);
    draft.typed.extend(configs.tail.iter().cloned());
    let cx = Cx { session, driver: &driver, options: &driver.typed_options };
    let working_directory = installation::working_directory(cx);
    Ok(Invocation { driver, configs, working_directory })
}

/// The command's words with response files expanded, after those that the program's name implies.
fn words(
    session: &Session,
    command: &[String],
    name: &ProgramName,
    files: &mut Expander,
) -> Result<Vec<Word>, Stop> {
    let mut words = Vec::new();
    if Triple::new(name.prefix).cpu != Cpu::Unknown {
        words.extend(["-target", name.prefix].map(Word::implied));
    }
    if !name.mode.is_empty() {
        words.push(Word::implied(&format!("--driver-mode={}", name.mode)));
    }
    let typed = files.command(command).map_err(|failure| match failure {
        Failure::Limit(what) => session.refuse(what),
        Failure::Clang(message) => {
            session.print(&message);
            Stop
        }
    })?;
    if typed.first().is_some_and(|word| word.text.starts_with("-cc1")) {
        return Err(session.refuse("a -cc1 command, which bypasses the driver,"));
    }
    if command.iter().any(|word| word == "--rsp-quoting=windows")
        && typed.iter().any(|w| w.file.is_some())
    {
        session.not_modelled("Windows quoting in response files");
    }
    for variable in UNMODELLED_VARIABLES.into_iter().filter(|name| session.var(name).is_some()) {
        session.not_modelled(format!("the variable {variable}"));
    }
    session.machine.vendor().unmodelled.iter().for_each(|what| session.not_modelled(what));
    words.extend(typed);
    Ok(words)
}

fn build(session: &Session, invocation: &Invocation, draft: &mut Draft) -> Result<(), Stop> {
    let Invocation { driver, configs, .. } = invocation;
    let cx = Cx { session, driver, options: &driver.typed_options };
    draft.typed.iter().for_each(|typed| cx.require_covered(&typed.opt));
    installation::check_include_dirs(cx);
    let (shows_phases, shows_bindings) =
        (cx.given("-ccc-print-phases"), cx.given("-ccc-print-bindings"));
    let cx = Cx { driver: &installation::configure(cx), ..cx };
    let host = select::host(cx)?;
    let mut options = rewrite::rewrite(cx);
    if queries::answer(cx.with(&options), &host, configs) {
        return Ok(());
    }

    let mut inputs = actions::inputs(cx.with(&options))?;
    if !inputs.is_empty() && !configs.tail.is_empty() && actions::links(cx.with(&options)) {
        let tail = configs.tail.iter().map(|typed| typed.opt.clone()).collect();
        inputs.extend(actions::inputs(cx.with(&tail))?);
    }
    let languages = inputs.iter().map(|input| input.file_type.value);
    let toolchains = devices::create(cx, &mut options, host, languages)?;
    let graph = if inputs.is_empty() && !queries::shows_banner(cx.with(&options)) {
        cx.error("no input files");
        actions::Graph::default()
    } else {
        actions::build(cx, &mut options, &toolchains, &inputs)?
    };
    let cx = cx.with(&options);
    draft.actions = finish::actions(session, &graph, &toolchains.host);
    if shows_phases {
        render::phases(cx, &graph);
    } else {
        let tool = if shows_bindings { render::binding } else { tools::construct };
        draft.jobs = jobs::build(cx, &graph, &toolchains, tool)?;
        unused::report(cx, &draft.jobs, !graph.roots.is_empty());
    }
    if !session.is_halted() && cx.given(["-###", "-fdriver-only"]) {
        let only_checks = cx.given("-fdriver-only");
        if !only_checks || cx.given("-v") {
            render::jobs(cx, &draft.jobs);
        }
        draft.exits_zero_despite_errors = !only_checks && !cx.has(Change::DryRunReportsErrors);
    }
    Ok(())
}
