//! The page's state and all that follows from it, in plain Rust. Nothing here touches the browser.

pub mod arches;
pub mod arguments;
pub mod complete;
pub mod controls;
pub mod files;
pub mod flags;
pub mod focus;
pub mod gallery;
pub mod link;
pub mod listing;
pub mod machine;

mod rewrite;
pub mod state;
pub mod tokens;

use complete::{Completer, Completion};
use focus::{Focus, Selection};
use listing::{Current, Listing};
use machine::{Edit, EditKind, MachineChoice};
use offplan_core::export::graph::View;
use offplan_core::paste::{self, PasteError};
use offplan_core::{Machine, Release};
use state::{Other, State, with_plain_line_ends};
use std::rc::Rc;

/// A longer text would make the command box slow, so the box shows only the picked command.
pub const MAX_EDITED_BYTES: usize = 50_000;
/// How many commands are planned at once, before the page first draws.
const FIRST_STEPS: usize = 8;
/// A longer text may take long to plan, so the page first draws and waits for further keys.
const MAX_PROMPT_BYTES: usize = 5_000;
const MAX_UNDO: usize = 200;

/// All that a user can do.
#[derive(Clone, Debug)]
pub enum Msg {
    /// The command box's text, and the caret's byte in it.
    Typed(String, usize),
    /// The same, after a completion was accepted.
    Completed(String, usize),
    /// The caret was moved to this byte.
    Caret(usize),
    /// A whole new text.
    Text(String),
    /// New words for the shown command.
    Words(Vec<String>),
    Pick(usize),
    Release(Release),
    Machine(MachineChoice),
    Edit(Edit),
    Other(Other),
    Tab(&'static str),
    View(View),
    Example(usize),
    /// A link's state, or why it cannot be opened.
    Open(Result<State, String>),
    Undo,
    Redo,
    Select(Selection),
    /// Sets a value that one panel keeps and no link stores, such as a search box's text.
    Field(String, String),
    Complete(Option<Completion>),
    Alert(Option<String>),
    /// Moves the keyboard's focus to the element with this id, once it is drawn.
    Focus(&'static str),
    Batch(Vec<Msg>),
    /// Only if nothing was refused.
    IfAccepted(Box<Msg>),
}

impl Msg {
    pub fn field(name: &str, value: &str) -> Msg {
        Msg::Field(name.into(), value.into())
    }

    /// Opens one of the side panels. On a phone it rises over the page as a sheet.
    pub fn side(id: &str) -> Msg {
        Msg::Batch(vec![Msg::field("side", id), Msg::field("sheet", "open")])
    }
}

/// How the browser's history should take the latest change.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Save {
    Replace,
    Push,
}

pub struct Model {
    pub state: State,
    pub listing: Listing,
    /// The machine that is chosen, before any command's directory and variables.
    pub machine: Machine,
    /// The last command that could be planned.
    pub current: Option<Current>,
    /// Its plan and the selection.
    pub focus: Option<Focus>,
    /// Whether `current` is of an earlier text.
    pub stale: bool,
    /// Why the text could not be read.
    pub problem: Option<PasteError>,
    /// Why a link, a file or an edit was refused.
    pub alert: Option<String>,
    pub completion: Option<Completion>,
    /// It offers nothing until the page has loaded its lists.
    pub completer: Completer,
    pub unsaved: Option<Save>,
    pub focus_request: Option<&'static str>,
    fields: Vec<(String, String)>,
    past: Vec<State>,
    future: Vec<State>,
    /// Whether the last change was a keystroke, which the next one joins.
    typing: bool,
    /// The longest text that the box holds before it is known to be one command: a little more than
    /// it held last, so that an edit stays and a pasted log does not enter.
    box_room: usize,
}

impl Model {
    pub fn new(state: State) -> Model {
        let mut listing = Listing::default();
        let mut model = Model {
            machine: listing.machine(&state),
            state,
            listing,
            current: None,
            focus: None,
            stale: true,
            problem: None,
            alert: None,
            completion: None,
            completer: |_, _, _| None,
            unsaved: None,
            focus_request: None,
            fields: Vec::new(),
            past: Vec::new(),
            future: Vec::new(),
            typing: false,
            box_room: 0,
        };
        model.read_again();
        model.show_lesson();
        model
    }

    pub fn field(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.0 == name).map_or("", |field| &field.1)
    }

    /// The shown command, unless the text has moved on from it.
    pub fn fresh(&self) -> Option<&Current> {
        self.current.as_ref().filter(|_| !self.stale)
    }

    /// The release in force: a name such as `clang++-19` overrides the chosen one.
    pub fn release(&self) -> Release {
        self.fresh().map_or(self.state.release, |current| current.plan.release)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Whether the text is a log too long for the command box.
    pub fn is_abridged(&self) -> bool {
        let length = self.state.text.len();
        length > MAX_EDITED_BYTES
            && match (self.listing.rows.len(), self.listing.progress()) {
                (2.., _) => true,
                (_, Some(_)) => length > self.box_room,
                (_, None) => self.is_padded(),
            }
    }

    fn is_padded(&self) -> bool {
        self.fresh().is_none_or(|current| current.command.span.len() <= MAX_EDITED_BYTES)
            && self.state.text.contains('\n')
    }

    /// What the command box holds.
    pub fn shown_text(&self) -> Rc<str> {
        if !self.is_abridged() {
            return self.state.text.clone();
        }
        let alone = |it: &Current| rewrite::alone(&it.command, &it.command.words);
        self.fresh().map(alone).unwrap_or_default().into()
    }

    /// The text, or of several commands the picked one alone.
    pub fn picked_text(&self) -> String {
        match self.fresh().filter(|_| self.listing.rows.len() > 1) {
            Some(Current { command, .. }) => rewrite::alone(command, &command.words),
            None => self.state.text.trim().into(),
        }
    }

    pub fn update(&mut self, msg: Msg) {
        let mut next = self.state.clone();
        match msg {
            Msg::Typed(text, caret) => return self.typed(text, caret),
            Msg::Completed(text, caret) => return self.completed(text, caret),
            Msg::Caret(caret) => return self.move_caret(caret),
            Msg::Text(text) => (next.text, next.pick) = (with_plain_line_ends(&text), 0),
            Msg::Words(words) => self.rewrite(&mut next, &words),
            Msg::Pick(pick) => next.pick = pick,
            Msg::Release(release) => self.choose_release(&mut next, release),
            Msg::Machine(machine) => next.machine = machine,
            Msg::Edit(edit) => next.machine = next.machine.with(edit),
            Msg::Other(other) => next.other = other,
            Msg::Tab(tab) => return self.look(State { tab: tab.into(), ..next }),
            Msg::View(view) => return self.look(State { view, ..next }),
            Msg::Example(index) => return self.open_example(index),
            Msg::Open(state) => return self.open(state),
            Msg::Undo => return self.travel(true),
            Msg::Redo => return self.travel(false),
            Msg::Select(selection) => return self.select(selection, true),
            Msg::Field(name, value) => return self.set_field(&name, value),
            Msg::Complete(completion) => return self.completion = completion,
            Msg::Alert(alert) => return self.alert = alert,
            Msg::Focus(id) => return self.focus_request = Some(id),
            Msg::IfAccepted(msg) if self.alert.is_none() => return self.update(*msg),
            Msg::IfAccepted(_) => return,
            Msg::Batch(all) => return all.into_iter().for_each(|msg| self.update(msg)),
        }
        self.commit(next, false);
    }

    /// Plans one more command of a long text, and says whether more are left.
    pub fn work(&mut self) -> bool {
        if let Some(picked) = self.listing.step(&self.state) {
            self.show(picked);
        }
        let is_done = self.listing.progress().is_none();
        if is_done && self.state.pick >= self.listing.rows.len() {
            self.state.pick = 0;
            self.show_picked();
        }
        !is_done
    }

    fn set_field(&mut self, name: &str, value: String) {
        self.fields.retain(|field| field.0 != name);
        self.fields.push((name.into(), value));
    }

    /// Makes a change that can be undone.
    fn commit(&mut self, next: State, typing: bool) {
        if next == self.state {
            return;
        }
        if next.machine != self.state.machine
            && let Err(error) = next.machine.build(next.release)
        {
            return self.alert = Some(format!("The machine was not changed: {error}."));
        }
        let joins = typing && self.typing;
        if !joins {
            self.past.push(self.state.clone());
            self.past.drain(..self.past.len().saturating_sub(MAX_UNDO));
        }
        self.future.clear();
        self.mark_unsaved(if joins { Save::Replace } else { Save::Push });
        self.enter(next);
        self.typing = typing;
    }

    fn mark_unsaved(&mut self, how: Save) {
        self.unsaved = Some(self.unsaved.filter(|&old| old > how).unwrap_or(how));
    }

    /// Changes only how the plan is shown.
    fn look(&mut self, next: State) {
        self.state = next;
        self.mark_unsaved(Save::Replace);
    }

    fn enter(&mut self, next: State) {
        self.box_room = self.shown_text().len() + MAX_EDITED_BYTES;
        let old = std::mem::replace(&mut self.state, next);
        (self.typing, self.alert, self.completion) = (false, None, None);
        if !old.same_build(&self.state) {
            self.read_again();
        } else if old.pick != self.state.pick {
            self.stale = true;
            self.show_picked();
        }
    }

    fn travel(&mut self, back: bool) {
        let (from, to) = if back {
            (&mut self.past, &mut self.future)
        } else {
            (&mut self.future, &mut self.past)
        };
        if let Some(state) = from.pop() {
            to.push(self.state.clone());
            self.mark_unsaved(Save::Replace);
            self.enter(state);
        }
    }

    fn read_again(&mut self) {
        self.listing.restart(&self.state);
        self.machine = self.listing.machine(&self.state);
        (self.stale, self.problem) = (true, None);
        if self.state.text.len() < MAX_PROMPT_BYTES {
            (0..FIRST_STEPS).all(|_| self.work());
        }
    }

    fn show_picked(&mut self) {
        if let Some(picked) = self.listing.picked(&self.state) {
            self.show(picked);
        }
    }

    fn show(&mut self, picked: Result<Current, PasteError>) {
        self.stale = picked.is_err();
        match picked {
            Ok(current) => {
                self.focus = Some(Focus::new(current.plan.clone(), Selection::None));
                (self.current, self.problem) = (Some(current), None);
            }
            Err(error) => self.problem = Some(error),
        }
    }

    fn select(&mut self, selection: Selection, insist: bool) {
        if selection != Selection::None && insist {
            self.update(Msg::side("why"));
        } else if selection != Selection::None && self.field("side").is_empty() {
            self.set_field("side", "why".into());
        }
        self.focus = self.focus.take().map(|focus| Focus::new(focus.plan, selection));
    }

    fn typed(&mut self, text: String, caret: usize) {
        // A run of keystrokes is one step to undo, and a paste starts another.
        let is_keystroke = text.len().abs_diff(self.state.text.len()) <= 4;
        let pick = if is_keystroke && !self.is_abridged() { self.state.pick } else { 0 };
        self.typing &= is_keystroke;
        self.commit(State { text: text.as_str().into(), pick, ..self.state.clone() }, true);
        if is_keystroke {
            self.completion = (self.completer)(&text, caret, self.release());
        }
    }

    /// A flag that ends in `=` goes on to its values.
    fn completed(&mut self, text: String, caret: usize) {
        self.commit(State { text: text.as_str().into(), ..self.state.clone() }, true);
        self.completion = (self.completer)(&text, caret, self.release());
    }

    fn move_caret(&mut self, caret: usize) {
        (self.typing, self.completion) = (false, None);
        let Some(current) = self.fresh().filter(|_| !self.is_abridged()) else { return };
        let holds = |span: &std::ops::Range<usize>| span.start <= caret && caret < span.end;
        let word = current.command.spans.iter().position(holds).filter(|&position| position > 0);
        self.select(word.map_or(Selection::None, Selection::Flag), false);
    }

    /// Keeps the text around the words if it then still reads as they do.
    fn rewrite(&self, next: &mut State, words: &[String]) {
        let Some(Current { command, .. }) = self.fresh() else { return };
        let reads_back = |text: &String| {
            let read = paste::Reader::new(text, &self.machine).nth(next.pick);
            read.is_some_and(|read| read.is_ok_and(|read| read.words == words))
        };
        let edited = (!self.is_abridged()).then(|| rewrite::in_place(&next.text, command, words));
        match edited.flatten().filter(reads_back) {
            Some(text) => next.text = text.into(),
            None => (next.text, next.pick) = (rewrite::alone(command, words).into(), 0),
        }
    }

    fn choose_release(&self, next: &mut State, release: Release) {
        next.release = release;
        let Some(Current { command, .. }) = self.fresh() else { return };
        if let Some(named) = command.release {
            let mut words = command.words.clone();
            if let Some((before, after)) = words[0].rsplit_once(&named.to_string()) {
                words[0] = format!("{before}{release}{after}");
            }
            self.rewrite(next, &words);
        }
    }

    fn open_example(&mut self, index: usize) {
        if let Some(example) = gallery::EXAMPLES.get(index) {
            self.commit(example.state(), false);
            self.set_field("example", example.title.into());
        }
    }

    fn show_lesson(&mut self) {
        let example = gallery::EXAMPLES.iter().find(|it| it.state().same_build(&self.state));
        self.set_field("example", example.map_or("", |example| example.title).into());
    }

    fn open(&mut self, state: Result<State, String>) {
        match state {
            Ok(state) => {
                self.commit(state, false);
                self.show_lesson();
                self.unsaved = None;
            }
            Err(error) => self.alert = Some(error),
        }
    }

    /// A dropped file is a response file that the command lacks, a machine, or commands.
    pub fn load(&mut self, name: &str, bytes: &[u8], as_machine: bool) {
        let text = match paste::decode(bytes) {
            Ok(text) => text,
            Err(error) => return self.alert = Some(format!("{name} was not loaded: {error}.")),
        };
        let missing = self.fresh().map_or(&[][..], |current| &current.missing_files);
        let wanted = missing.iter().find(|path| path.rsplit('/').next() == Some(name));
        if let Some(path) = wanted.filter(|_| !as_machine) {
            self.update(Msg::Edit(Edit::new(EditKind::File, path, &text)));
        } else if as_machine || machine::is_machine_file(&text) {
            self.load_machine(name, text);
        } else {
            self.update(Msg::Text(text));
        }
    }

    fn load_machine(&mut self, name: &str, text: String) {
        match Machine::from_json(&text) {
            Ok(read) => {
                let machine =
                    MachineChoice { file: Some(text.into()), ..MachineChoice::builtin(name) };
                let release = read.release().unwrap_or(self.state.release);
                self.commit(State { machine, release, ..self.state.clone() }, false);
            }
            Err(error) => self.alert = Some(format!("{name} was not loaded: {error}.")),
        }
    }
}

#[cfg(test)]
mod tests;
