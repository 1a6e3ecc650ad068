//! The release and machine pickers, and the controls that rewrite the command.

use super::Page;
use crate::model::Msg;
use crate::model::controls::{self, CONTROLS, LANGUAGES, Language};
use crate::model::machine::MachineChoice;
use crate::view::{element, icon, icon_button, icons, text};
use offplan_core::{Machine, Plan, Release};
use std::rc::Rc;
use yew::prelude::*;

/// More arches than this are counted, not listed.
const MAX_CHIPS: usize = 4;

pub fn view(page: &Page) -> Html {
    let model = page.model;
    let travel =
        |path, label, can: bool, msg| icon_button(path, label, can.then(|| page.on_click(msg)));
    html! {
        <>
            <div class="pickers">
                {release_picker(page, "Release", model.release(), Rc::new(Msg::Release))}
                {machine_picker(page, "Machine", &model.state.machine, Rc::new(Msg::Machine))}
            </div>
            <div class="controls">
                <fieldset aria-label="Controls that rewrite the command" disabled={model.stale}>
                    {model.current.as_ref().map(|current| rewriters(page, &current.plan))}
                </fieldset>
                <div class="history">
                    {travel(icons::UNDO, "Undo", model.can_undo(), Msg::Undo)}
                    {travel(icons::REDO, "Redo", model.can_redo(), Msg::Redo)}
                </div>
            </div>
        </>
    }
}

pub fn release_picker(
    page: &Page,
    label: &str,
    chosen: Release,
    on: Rc<dyn Fn(Release) -> Msg>,
) -> Html {
    let name = |release: Release| format!("clang {release}");
    let names: Vec<String> = Release::all().rev().map(name).collect();
    let choose =
        move |chosen| on(Release::all().find(|&it| name(it) == chosen).unwrap_or_default());
    page.select(
        label,
        &Vec::from_iter(names.iter().map(String::as_str)),
        &name(chosen),
        Rc::new(choose),
    )
}

pub fn machine_picker(
    page: &Page,
    label: &str,
    chosen: &MachineChoice,
    on: Rc<dyn Fn(MachineChoice) -> Msg>,
) -> Html {
    let names: Vec<&str> = Machine::builtins().iter().map(|builtin| builtin.name).collect();
    page.select(
        label,
        &names,
        &chosen.label(),
        Rc::new(move |name| on(MachineChoice::builtin(&name))),
    )
}

fn rewriters(page: &Page, plan: &Rc<Plan>) -> Html {
    let shared = plan.clone();
    let set_language = move |label: String| {
        let language = LANGUAGES.iter().find(|language| language.label == label);
        Msg::Words(language.unwrap_or(&LANGUAGES[0]).write(&shared))
    };
    let labels = LANGUAGES.each_ref().map(|language| language.label);
    let language =
        page.select("Language", &labels, Language::of(plan).label, Rc::new(set_language));
    let control = |control: &'static controls::Control| {
        let shared = plan.clone();
        let set = move |label: String| Msg::Words(control.write(&shared, &label));
        page.select(
            control.name,
            &Vec::from_iter(control.labels()),
            control.read(plan),
            Rc::new(set),
        )
    };
    [language, arches(page, plan)].into_iter().chain(CONTROLS.iter().map(control)).collect()
}

fn arches(page: &Page, plan: &Rc<Plan>) -> Html {
    let names = controls::arches(plan);
    let chip = |&name: &&str| {
        let (plan, arch) = (plan.clone(), name.to_owned());
        let onclick = page.send.reform(move |_| Msg::Words(controls::toggle_arch(&plan, &arch)));
        html! {
            <button class="chip" aria-label={format!("Remove {name}")} {onclick}>{name}{icon(icons::CLOSE)}</button>
        }
    };
    let explore = Msg::Batch(vec![Msg::side("arches"), Msg::Focus("arch-search")]);
    let mut parts = vec![text("span", "", "Arches")];
    parts.extend(names.iter().take(MAX_CHIPS).map(chip));
    if names.len() > MAX_CHIPS {
        parts.push(page.button(
            "chip",
            &format!("{} more", names.len() - MAX_CHIPS),
            explore.clone(),
        ));
    }
    parts.push(icon_button(icons::PLUS, "Add an arch", Some(page.on_click(explore))));
    element("div", "field arches", parts.into_iter().collect())
}
