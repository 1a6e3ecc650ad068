//! What `<offload-plan>` draws under its command. `www/lib/element.js` draws the rest.

use super::{Side, json, parse, string};
use crate::explain::comparison;
use crate::model::arguments::purpose;
use crate::model::focus::{Focus, Selection, all_jobs, job_at};
use crate::model::link;
use crate::model::machine::MachineChoice;
use crate::model::state::{Other, State};
use crate::view::{Dag, Jobs, element, notice, prose, said, text};
use offplan_core::Plan;
use offplan_core::export::graph::{Item, View};
use offplan_core::paste::{Note, NoteKind, Planned, join};
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::AppHandle;
use yew::prelude::*;

const PARTS: [&str; 5] = ["dag", "actions", "jobs", "tool", "compare"];
const MAX_NOTES: usize = 10;

/// The styles travel in the wasm, so that no bundler or content policy stands in their way.
#[wasm_bindgen(js_name = elementStyles)]
pub fn element_styles() -> String {
    concat!(
        include_str!("../../../www/plan.css"),
        include_str!("../../../www/explain.css"),
        include_str!("../../../www/element.css")
    )
    .into()
}

/// One element's picture. It is not part of the JavaScript API.
#[wasm_bindgen]
pub struct Picture(AppHandle<Figure>);

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element) -> Picture {
        console_error_panic_hook::set_once();
        Picture(yew::Renderer::with_root(root).render())
    }

    /// Draws what the attributes ask for. Answers with the plan and the playground's fragment.
    pub fn show(&self, request: &str) -> Result<String, String> {
        let request = &parse(request)?;
        let (side, planned) = plan(request)?;
        let parts = parts(request)?;
        let mut state = state(request, &side, &planned.plan);
        state.view.actions = parts.contains(&"actions");
        let tool = string(&request["tool"]);
        let second = parts.contains(&"compare").then(|| second(&request["other"], &mut state));
        let second = second.transpose()?;
        let fragment = link::encode(&state).unwrap_or_default();
        let answer = format!("[{},\"{fragment}\"]", json(&planned));
        let focus = Focus::new(Rc::new(planned.plan), Selection::None);
        self.0.send_message(Msg::Show(Shown {
            focus,
            notes: planned.notes,
            parts,
            second,
            tool: tool.into(),
        }));
        Ok(answer)
    }

    pub fn destroy(self) {
        self.0.destroy();
    }
}

/// As in the playground, a name such as `clang++-19` outranks the chosen release.
fn plan(request: &Value) -> Result<(Side, Planned), String> {
    let mut side = Side::read(request)?;
    let named = side.commands.last().and_then(|command| command.release);
    side.scenario.release = named.or(side.scenario.release);
    let planned = side.plan()?;
    Ok((side, planned))
}

fn parts(request: &Value) -> Result<Vec<&'static str>, String> {
    let named = string(&request["view"]).split([' ', ',']).filter(|name| !name.is_empty());
    let part = |name: &str| {
        let known = PARTS.into_iter().find(|part| part.eq_ignore_ascii_case(name));
        known
            .ok_or_else(|| format!("there is no view '{name}'; the views are {}", PARTS.join(", ")))
    };
    let parts = named.map(part).collect::<Result<Vec<_>, _>>()?;
    if parts.contains(&"tool") && string(&request["tool"]).is_empty() {
        return Err("the view 'tool' needs a tool's name, as in tool=\"ptxas\"".into());
    }
    Ok(parts)
}

/// The playground's state for the same plan.
fn state(request: &Value, side: &Side, plan: &Plan) -> State {
    let machine = match side.scenario.machine.as_str() {
        "" => MachineChoice::default(),
        file if side.scenario.has_machine_file() => MachineChoice {
            file: Some(file.into()),
            ..MachineChoice::builtin("the page's machine")
        },
        name => MachineChoice::builtin(name),
    };
    let (text, pick) = (string(&request["command"]).into(), side.commands.len().saturating_sub(1));
    State { text, pick, release: plan.release, machine, ..State::default() }
}

/// Plans the second side of a comparison, and puts it in the first side's state.
fn second(request: &Value, first: &mut State) -> Result<Second, String> {
    let (side, planned) = plan(request)?;
    let other = state(request, &side, &planned.plan);
    let (same_text, same_machine) = (other.text == first.text, other.machine == first.machine);
    let name = |state: &State| {
        let machine =
            if same_machine { String::new() } else { format!(" on {}", state.machine.name) };
        format!("clang {}{machine}", state.release)
    };
    let command = if same_text { String::new() } else { format!(" with {}", other.text) };
    let names = [name(first), name(&other) + &command];
    first.tab = "compare".into();
    first.other = Other {
        text: (!same_text).then_some(other.text),
        release: (other.release != first.release).then_some(other.release),
        machine: (!same_machine).then_some(other.machine),
    };
    Ok(Second { plan: Rc::new(planned.plan), names })
}

struct Second {
    plan: Rc<Plan>,
    /// What each side is called.
    names: [String; 2],
}

pub struct Shown {
    second: Option<Second>,
    focus: Focus,
    notes: Vec<Note>,
    parts: Vec<&'static str>,
    tool: String,
}

pub enum Msg {
    Show(Shown),
    Select(Selection),
}

pub struct Figure(Option<Shown>);

impl Component for Figure {
    type Message = Msg;
    type Properties = ();

    fn create(_: &Context<Self>) -> Figure {
        Figure(None)
    }

    fn update(&mut self, _: &Context<Self>, msg: Msg) -> bool {
        match (msg, &mut self.0) {
            (Msg::Show(shown), slot) => *slot = Some(shown),
            (Msg::Select(selection), Some(Shown { focus, .. })) => {
                let selection =
                    if selection == focus.selection { Selection::None } else { selection };
                *focus = Focus::new(focus.plan.clone(), selection);
            }
            (Msg::Select(_), None) => {}
        }
        true
    }

    fn view(&self, cx: &Context<Self>) -> Html {
        let Some(shown) = &self.0 else { return Html::default() };
        let on_select = cx.link().callback(Msg::Select);
        let notes =
            shown.notes.iter().filter(|note| note.kind != NoteKind::Unknown).take(MAX_NOTES);
        let notes =
            notes.map(|note| notice("note", &format!("{}:", note.kind), prose(&note.message)));
        let notices = [said(&shown.focus.plan)].into_iter().chain(notes).collect();
        let parts = shown.parts.iter().map(|part| shown.part(part, on_select.clone())).collect();
        let why = html! { <p class="why" aria-live="polite">{reason(&shown.focus)}</p> };
        [element("ul", "notices", notices), parts, why].into_iter().collect()
    }
}

impl Shown {
    fn part(&self, part: &str, on_select: Callback<Selection>) -> Html {
        let focus = self.focus.clone();
        let has_tool = || all_jobs(&focus.plan).iter().any(|job| job.1.tool == self.tool);
        match part {
            "dag" | "actions" => {
                let view = View { actions: part == "actions", ..View::default() };
                html! { <Dag {focus} {view} {on_select} /> }
            }
            "compare" => self.second.as_ref().map_or(Html::default(), |Second { plan, names }| {
                comparison::view(&focus.plan, plan, [&names[0], &names[1]])
            }),
            "tool" if !has_tool() => text("p", "empty", &format!("No job runs {}.", self.tool)),
            _ => {
                let only = (part == "tool").then(|| AttrValue::from(self.tool.clone()));
                html! { <Jobs {focus} {on_select} {only} /> }
            }
        }
    }
}

/// The selection's name, its reason, and the typed flags behind it.
fn reason(Focus { plan, selection, .. }: &Focus) -> Option<Html> {
    let (name, sentence, flags) = match selection {
        Selection::Group(place, index) => {
            let group = job_at(plan, place)?.args.get(*index)?;
            (join(&group.words), group.reason, &group.flags[..])
        }
        Selection::Items(items) => match items.first()? {
            Item::Job(place) => {
                let tool = job_at(plan, place)?.tool;
                (tool.into(), purpose(tool)?, &[][..])
            }
            Item::Action(index) => {
                let action = plan.actions.get(*index)?;
                (action.kind.into(), action.reason, &action.flags[..])
            }
            Item::File(_) => return None,
        },
        _ => return None,
    };
    let typed: Vec<&str> = flags.iter().filter_map(|&at| Some(&**plan.command.get(at)?)).collect();
    let from =
        if typed.is_empty() { String::new() } else { format!(" From `{}`.", typed.join("`, `")) };
    Some(
        [text("code", "subject", &name), prose(&format!(" {sentence}{from}"))]
            .into_iter()
            .collect(),
    )
}
