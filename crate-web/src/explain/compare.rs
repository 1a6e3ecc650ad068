//! The Compare tab: the command on every release, and against a second release, machine or command.

use super::{Scene, cached, comparison, group, spaced};
use crate::model::Msg;
use crate::model::machine::MachineChoice;
use crate::model::state::{Other, State};
use crate::playground::Page;
use crate::playground::controls::{machine_picker, release_picker};
use crate::view::{aria, text};
use offplan_core::compare::{Outcome, Stop, strip};
use offplan_core::paste::{self, Build, Command};
use offplan_core::plan::Job;
use offplan_core::{Plan, Release};
use std::rc::Rc;
use yew::prelude::*;

/// With more arguments than this in its jobs, a plan for each release would hold the page up.
const MAX_WORDS_UNASKED: usize = 10_000;

pub fn view(page: &Page) -> Html {
    let (state, release) = (&page.model.state, page.model.release());
    let other = &state.other;
    let [for_release, for_machine, for_text] = [other.clone(), other.clone(), other.clone()];
    let set_release = move |to| Msg::Other(Other { release: Some(to), ..for_release.clone() });
    let set_machine = move |to| Msg::Other(Other { machine: Some(to), ..for_machine.clone() });
    let set_text = move |to: String| {
        Msg::Other(Other { text: (!to.trim().is_empty()).then(|| to.into()), ..for_text.clone() })
    };
    let own = page
        .model
        .current
        .as_ref()
        .map(|current| paste::join(&current.plan.command))
        .unwrap_or_default();
    let mut controls = vec![
        release_picker(
            page,
            "Second release",
            other.release.unwrap_or(release),
            Rc::new(set_release),
        ),
        machine_picker(
            page,
            "Second machine",
            other.machine.as_ref().unwrap_or(&state.machine),
            Rc::new(set_machine),
        ),
        page.entry("Second command", other.text.as_deref().unwrap_or(&own), "", Rc::new(set_text)),
    ];
    if *other != Other::default() {
        controls.push(page.button("quiet", "Reset", Msg::Other(Other::default())));
    }
    let machine = other.machine.as_ref().map(|machine| (machine.label(), machine.edits.len()));
    let (machine, edits) = machine.unwrap_or_default();
    let detail = format!(
        "{} {machine} {edits} {}",
        other.release.map_or(0, Release::major),
        other.text.as_deref().unwrap_or_default()
    );
    let (for_strip, for_sides) = (state.clone(), state.clone());
    let strip = question(page, &own).unwrap_or_else(|| {
        cached(page, detail.clone(), Box::new(move |scene| releases(scene, &for_strip)))
    });
    Html::from_iter([
        strip,
        group("div", "second", controls),
        cached(page, detail, Box::new(move |scene| sides(scene, &for_sides))),
    ])
}

/// Asks before a large command is planned on every release.
fn question(page: &Page, command: &str) -> Option<Html> {
    let jobs = &page.model.current.as_ref()?.plan.jobs;
    let is_large = jobs.iter().flat_map(Job::words).nth(MAX_WORDS_UNASKED).is_some();
    (is_large && page.model.field("every-release") != command).then(|| {
        let warning =
            "This plan is large, and the page may pause while it is made for every release.";
        let go =
            page.button("fix", "Plan it on every release", Msg::field("every-release", command));
        group("div", "answer", vec![group("p", "", spaced(vec![warning.into(), go]))])
    })
}

fn plan(command: &Command, machine: &MachineChoice, release: Release) -> Result<Plan, String> {
    Ok(Build::default().plan(command, &machine.build(release)?, release).plan)
}

fn releases(scene: &Scene, state: &State) -> Html {
    let own = scene.current.plan.release;
    let plans = Release::all()
        .filter_map(|release| plan(&scene.current.command, &state.machine, release).ok());
    let stops = strip(&plans.collect::<Vec<_>>());
    let (mut cells, mut story) = (Vec::new(), Vec::new());
    for (index, stop) in stops.iter().enumerate() {
        let weighty: Vec<_> = stop
            .findings
            .iter()
            .filter(|finding| !["arguments", "warnings"].contains(&finding.topic))
            .cloned()
            .collect();
        let step = match (index, stop.findings.len(), weighty.len()) {
            (0, ..) => "the oldest",
            (_, 0, _) => "same plan",
            (_, _, 0) => "details differ",
            _ => "plan changes",
        };
        cells.push(cell(scene, stop, step, stop.release == own, &state.other));
        if !weighty.is_empty() || index == 0 && stop.cause.is_some() {
            let lead = stop.cause.as_ref().filter(|_| index == 0).map(|cause| text("p", "", cause));
            story.extend([
                text("h3", "", &format!("clang {}", stop.release)),
                lead.unwrap_or_else(|| comparison::findings(&weighty)),
            ]);
        }
    }
    let mut parts = vec![text("h2", "", "On every release"), group("ol", "strip", cells)];
    if !story.is_empty() {
        story.insert(0, text("summary", "", "What changes from each release to the next"));
        parts.push(group("details", "", story));
    }
    group("div", "answer", parts)
}

fn cell(scene: &Scene, stop: &Stop, step: &str, is_own: bool, other: &Other) -> Html {
    let class = match stop.outcome {
        Outcome::Works => "applied",
        Outcome::Fails => "rejected",
        _ => "dropped",
    };
    let msg = Msg::Other(Other { release: Some(stop.release), ..other.clone() });
    let name = format!("{}{}", stop.release, if is_own { " (yours)" } else { "" });
    let content = spaced(vec![
        text("span", "", &name),
        text("b", class, stop.outcome.name()),
        text("small", "", step),
    ]);
    html! {
        <li>
            <button aria-pressed={aria(other.release == Some(stop.release))} title={stop.cause.clone()}
                onclick={scene.send.reform(move |_| msg.clone())}>
                {Html::from_iter(content)}
            </button>
        </li>
    }
}

fn sides(scene: &Scene, state: &State) -> Html {
    if state.other == Other::default() {
        return text(
            "p",
            "empty",
            "Choose a second release, machine or command to see what changes.",
        );
    }
    match second(scene, state) {
        Ok((before, after)) => {
            let machines = [&state.machine, state.other.machine.as_ref().unwrap_or(&state.machine)];
            let name = |side: usize, plan: &Plan| {
                let mut name = format!("clang {}", plan.release);
                name.extend(
                    (machines[0] != machines[1]).then(|| format!(" on {}", machines[side].label())),
                );
                name.extend(
                    (before.command != after.command)
                        .then_some([" with the first command", " with the second"][side]),
                );
                name
            };
            let names = [name(0, &before), name(1, &after)];
            comparison::view(&Rc::new(before), &Rc::new(after), [&names[0], &names[1]])
        }
        Err(error) => text("p", "empty", &format!("The second side cannot be read: {error}.")),
    }
}

/// Both sides, each planned by itself, so that earlier commands of a log count for neither.
fn second(scene: &Scene, state: &State) -> Result<(Plan, Plan), String> {
    let (current, other) = (&scene.current, &state.other);
    let typed = other.text.as_ref().map(|text| paste::read(text, &current.machine));
    let typed = typed.transpose().map_err(|error| error.message)?.unwrap_or_default();
    let command = typed.first().unwrap_or(&current.command);
    let release = other.release.or(command.release).unwrap_or(current.plan.release);
    let after = plan(command, other.machine.as_ref().unwrap_or(&state.machine), release)?;
    Ok((plan(&current.command, &state.machine, current.plan.release)?, after))
}
