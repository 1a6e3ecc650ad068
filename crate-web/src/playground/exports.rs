//! The Export menu.

use super::Page;
use crate::embed;
use crate::view::{CopyButton, element, text};
use offplan_core::Plan;
use offplan_core::export::{self, graph::Graph, graph::View};
use yew::prelude::*;

struct Export {
    label: &'static str,
    file: &'static str,
    write: fn(&Plan, View) -> String,
}

const EXPORTS: [Export; 5] = [
    Export { label: "SVG", file: "plan.svg", write: |plan, view| Graph::new(plan, view).to_svg() },
    Export { label: "DOT", file: "plan.dot", write: |plan, _| export::dot(plan) },
    Export { label: "Mermaid", file: "plan.mmd", write: |plan, _| export::mermaid(plan) },
    Export {
        label: "JSON",
        file: "plan.json",
        write: |plan, _| serde_json::to_string(plan).unwrap_or_default() + "\n",
    },
    Export { label: "Shell script", file: "plan.sh", write: |plan, _| export::shell(plan) },
];

pub fn view(page: &Page) -> Html {
    let Some(current) = &page.model.current else { return text("li", "", "There is no plan yet.") };
    let view = page.model.state.view;
    let row = |&Export { label, file, write }: &Export| {
        let (plan, host) = (current.plan.clone(), page.host.clone());
        let text = Callback::from(move |()| Some(write(&plan, view)));
        let content = text.clone();
        let download = move |_| host.download(file, &content.emit(()).unwrap_or_default());
        html! {
            <li>
                <button class="row" onclick={download}>{label}{" "}{crate::view::text("small", "", file)}</button>
                <CopyButton label={format!("Copy as {label}")} {text} />
            </li>
        }
    };
    EXPORTS.iter().map(row).chain(embeds(page)).collect()
}

fn embeds(page: &Page) -> [Html; 2] {
    let address = page.host.address("");
    let path = address.split('?').next().unwrap_or_default();
    let site = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let codes = [
        ("Copy embed code", embed::element_code(page.model, site)),
        ("Copy iframe code", embed::iframe_code(page.model, site)),
    ];
    codes.map(|(caption, code)| {
        let text = Callback::from(move |()| Some(code.clone()));
        element("li", "embed", html! { <CopyButton label={caption} {caption} {text} /> })
    })
}
