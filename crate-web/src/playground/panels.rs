//! The tabs of the main area and of the side panel. A new panel is one row here.

use super::{Page, side, tabs};
use crate::model::Msg;
use crate::view::aria;
use crate::{dom, explain};
use yew::prelude::*;

pub struct Panel {
    /// Share links store the ids of the main tabs. The first panel's is empty.
    pub id: &'static str,
    pub label: &'static str,
    pub view: fn(&Page) -> Html,
}

pub const MAIN: &[Panel] = &[
    Panel { id: "", label: "Plan", view: tabs::plan },
    Panel { id: "output", label: "Output", view: explain::outputs::view },
    Panel { id: "fates", label: "Where flags go", view: explain::flags::view },
    Panel { id: "searches", label: "Searches", view: explain::searches::view },
    Panel { id: "compare", label: "Compare", view: explain::compare::view },
    Panel { id: "commands", label: "-###", view: |page| tabs::raw(page, "-###") },
    Panel { id: "phases", label: "Phases", view: |page| tabs::raw(page, "-ccc-print-phases") },
    Panel {
        id: "bindings",
        label: "Bindings",
        view: |page| tabs::raw(page, "-ccc-print-bindings"),
    },
];

pub const SIDE: &[Panel] = &[
    Panel { id: "", label: "Examples", view: side::examples::view },
    Panel { id: "why", label: "Why", view: side::why::view },
    Panel { id: "flags", label: "Flags", view: side::flags::view },
    Panel { id: "arches", label: "Arches", view: side::arches::view },
    Panel { id: "machine", label: "Machine", view: side::machine::view },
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
