//! The tabs of the main area and of the side panel. A new panel is one row here.

use super::{Page, side, tabs};
use crate::dom;
use crate::model::Msg;
use crate::view::aria;
use yew::prelude::*;

pub struct Panel {
    /// Share links store the ids of the main tabs. The first panel's is empty.
    pub id: &'static str,
    pub label: &'static str,
    pub view: fn(&Page) -> Html,
}

pub const MAIN: &[Panel] = &[
    Panel { id: "", label: "Plan", view: tabs::plan },
    Panel { id: "output", label: "Output", view: |page| page.later(|rest| rest.outputs) },
    Panel { id: "fates", label: "Where flags go", view: |page| page.later(|rest| rest.fates) },
    Panel { id: "searches", label: "Searches", view: |page| page.later(|rest| rest.searches) },
    Panel { id: "compare", label: "Compare", view: |page| page.later(|rest| rest.compare) },
    Panel { id: "commands", label: "-###", view: |page| page.later(|rest| rest.commands) },
    Panel { id: "phases", label: "Phases", view: |page| page.later(|rest| rest.phases) },
    Panel { id: "bindings", label: "Bindings", view: |page| page.later(|rest| rest.bindings) },
];

pub const SIDE: &[Panel] = &[
    Panel { id: "", label: "Examples", view: side::examples::view },
    Panel { id: "why", label: "Why", view: |page| page.later(|rest| rest.why) },
    Panel { id: "flags", label: "Flags", view: |page| page.later(|rest| rest.flags) },
    Panel { id: "arches", label: "Arches", view: |page| page.later(|rest| rest.arches) },
    Panel { id: "machine", label: "Machine", view: |page| page.later(|rest| rest.machine) },
];

/// A row of tabs and the open one's panel. An unknown id opens the first.
pub fn tabbed(
    page: &Page,
    name: &'static str,
    panels: &[Panel],
    id: &str,
    choose: fn(&'static str) -> Msg,
) -> Html {
    let open = panels.iter().find(|panel| panel.id == id).unwrap_or(&panels[0]);
    let tab = |panel: &Panel| {
        let is_open = panel.id == open.id;
        html! {
            <button role="tab" id={format!("{name}-{}", panel.id)} aria-selected={aria(is_open)}
                tabindex={if is_open { "0" } else { "-1" }} onclick={page.on_click(choose(panel.id))}>
                {panel.label}
            </button>
        }
    };
    html! {
        <>
            <div role="tablist" key="tabs" aria-label={name} data-rove="" onkeydown={dom::rove}>
                {Html::from_iter(panels.iter().map(tab))}
            </div>
            <div role="tabpanel" key={open.label} tabindex="0" aria-labelledby={format!("{name}-{}", open.id)}>
                {(open.view)(page)}
            </div>
        </>
    }
}
