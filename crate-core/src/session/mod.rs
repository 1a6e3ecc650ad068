//! The state of one planning run: what was read, probed and said so far.

mod cx;
mod diagnostics;
mod files;
mod line;
mod probes;
mod warnings;
mod wrap;

use crate::limits::Stop;
use crate::plan::{Cause, Search};
use crate::prelude::*;
use crate::trace::{Causes, Fact, Trace};
use crate::{Change, Machine, Release};
use core::cell::{Cell, RefCell};
pub(crate) use cx::{Cx, Installation, Lto, Mode, SaveTemps};
pub(crate) use line::{Args, Line};

pub(crate) struct Session<'a> {
    pub release: Release,
    pub machine: &'a Machine,
    /// What has been read, innermost scope last. Only the first `trace_length` count.
    trace: RefCell<Vec<Trace>>,
    /// With this, the thousands of scopes of a plan open and close without a borrow.
    trace_length: Cell<usize>,
    /// How many scopes are open. With none, the trace is empty.
    depth: Cell<u32>,
    pub(crate) said: RefCell<diagnostics::Said>,
    pub(crate) probes: RefCell<probes::Probes>,
    pub(crate) searches: RefCell<Vec<Search>>,
    pub(crate) unmodelled: RefCell<Vec<String>>,
    temporaries: Cell<u32>,
}

impl<'a> Session<'a> {
    pub fn new(machine: &'a Machine, release: Release) -> Session<'a> {
        Session {
            release,
            machine,
            trace: RefCell::default(),
            trace_length: Cell::default(),
            depth: Cell::default(),
            said: RefCell::default(),
            probes: RefCell::default(),
            searches: RefCell::default(),
            unmodelled: RefCell::default(),
            temporaries: Cell::default(),
        }
    }

    pub fn has(&self, change: Change) -> bool {
        self.note_read(Trace::Change(change));
        self.release.has(change)
    }

    pub fn var(&self, name: &'static str) -> Option<&'a str> {
        self.machine.var(name).inspect(|_| self.note_read(Trace::Variable(name)))
    }

    /// Admits that the plan may differ from clang's. `what` is a noun phrase.
    pub fn not_modelled(&self, what: impl Into<String>) {
        let (what, mut unmodelled) = (what.into(), self.unmodelled.borrow_mut());
        // A few dozen say enough, and keep the search for repeats short.
        if unmodelled.len() < 50 && !unmodelled.contains(&what) {
            unmodelled.push(what);
        }
    }

    /// Gives up on a command that is beyond the model or its limits.
    pub fn refuse(&self, what: impl Into<String>) -> Stop {
        self.not_modelled(what);
        Stop
    }

    /// Carries the run on in another working directory. Nothing more may be said in this one.
    pub fn moved_to<T>(&self, folder: &str, work: impl FnOnce(&Session) -> T) -> T {
        let mut machine = self.machine.clone();
        // The folder was found on this machine, so it is a path that the machine accepts.
        _ = machine.set_cwd(folder);
        let session = Session::new(&machine, self.release);
        session.said.swap(&self.said);
        session.probes.swap(&self.probes);
        session.unmodelled.swap(&self.unmodelled);
        session.temporaries.swap(&self.temporaries);
        let result = work(&session);
        session.temporaries.swap(&self.temporaries);
        result
    }

    /// Runs `work` so that its diagnostics point at `causes`.
    pub fn about<T>(&self, causes: &Causes, work: impl FnOnce() -> T) -> T {
        self.uncited(|| {
            self.cite(causes);
            work()
        })
    }

    /// Records a search for the plan. Repeats, by other toolchains or jobs, are dropped.
    pub fn report(&self, search: Search) {
        let mut searches = self.searches.borrow_mut();
        if !searches.contains(&search) {
            searches.push(search);
        }
    }

    fn note_read(&self, trace: Trace) {
        self.note_all_read(&[trace]);
    }

    fn note_all_read(&self, traces: &[Trace]) {
        if self.depth.get() > 0 && !traces.is_empty() {
            let mut trace = self.trace.borrow_mut();
            trace.truncate(self.trace_length.get());
            trace.extend_from_slice(traces);
            self.trace_length.set(trace.len());
        }
    }

    /// Counts `causes` as read by the current rule or fact.
    pub fn cite(&self, causes: &Causes) {
        self.note_all_read(causes.traces());
    }

    /// Works out a value and keeps with it what was read meanwhile.
    pub fn fact<T>(&self, work: impl FnOnce() -> T) -> Fact<T> {
        let scope = self.open_scope();
        let value = work();
        Fact { value, causes: self.keep_scope(scope) }
    }

    /// Runs `work` without citing what it reads.
    pub fn uncited<T>(&self, work: impl FnOnce() -> T) -> T {
        let scope = self.open_scope();
        let value = work();
        self.close_scope(scope);
        value
    }

    /// What the open scopes have read so far.
    pub fn causes(&self) -> Causes {
        self.with_open_traces(Causes::new)
    }

    fn with_open_traces<T>(&self, work: impl FnOnce(&[Trace]) -> T) -> T {
        work(&self.trace.borrow()[..self.trace_length.get()])
    }

    #[inline(never)]
    fn open_scope(&self) -> Scope {
        self.depth.set(self.depth.get() + 1);
        Scope { start: self.trace_length.get() }
    }

    #[inline(never)]
    fn close_scope(&self, scope: Scope) {
        self.depth.set(self.depth.get() - 1);
        self.trace_length.set(scope.start);
    }

    /// Closes a scope, and gives what was read in it.
    fn keep_scope(&self, scope: Scope) -> Causes {
        let causes = self.with_open_traces(|traces| Causes::new(&traces[scope.start..]));
        self.close_scope(scope);
        causes
    }

    /// The causes among `traces` that are not typed flags, each once.
    pub fn other_causes(&self, traces: &[Trace]) -> Vec<Cause> {
        let (mut causes, probes) = (Vec::new(), self.probes.borrow());
        for trace in traces {
            let cause = match *trace {
                Trace::Flag(_) => continue,
                Trace::Config(at) => Cause::Config { path: probes.configs[at].clone() },
                Trace::Variable(name) => Cause::Variable { name },
                Trace::File(at) => Cause::File { path: probes.log[at].path.clone() },
                Trace::Change(change) => {
                    Cause::Change { change, present: self.release.has(change) }
                }
            };
            if causes.len() < MOST_CAUSES && !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        causes
    }
}

/// More would explain nothing, and would make the search for repeats quadratic.
const MOST_CAUSES: usize = 32;

struct Scope {
    start: usize,
}

impl<T> Fact<T> {
    pub fn get(&self, cx: Cx) -> &T {
        cx.cite(&self.causes);
        &self.value
    }
}
