//! The top bar: the name, and what takes a plan elsewhere.

use super::Page;
use crate::embed;
use crate::model::{Msg, link};
use crate::view::{CopyButton, aria, element, icon_button, icons, text};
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
    let (opener, themer) = (page.host.clone(), page.host.clone());
    let is_open = page.model.field("menu") == "export";
    let toggle_menu = page.on_click(Msg::field("menu", if is_open { "" } else { "export" }));
    html! {
        <header>
            <h1><img src="icon.svg" alt="" width="22" height="22" />{"offplan"}</h1>
            {text("p", "tagline", "What clang would run for CUDA, HIP and OpenMP, and why")}
            <nav aria-label="Page">
                <a href="manual/index.html">{"Manual"}</a>
                <button title="A build log, a compile_commands.json or a machine file"
                    onclick={move |_| opener.pick_file(false)}>{"Open file"}</button>
                <div class="menu">
                    <button aria-expanded={aria(is_open)} onclick={&toggle_menu}>{"Export"}</button>
                    if is_open {
                        <div class="backdrop" onclick={toggle_menu} />
                        {element("ul", "popup", exports(page))}
                    }
                </div>
                {share(page)}
                {icon_button(icons::THEME, "Switch theme", Some((move |_| themer.toggle_theme()).into()))}
            </nav>
        </header>
    }
}

fn share(page: &Page) -> Html {
    let (state, host, send) = (page.model.state.clone(), page.host.clone(), page.send.clone());
    let address = move |()| {
        let fragment = link::encode(&state);
        if fragment.is_none() {
            let limit = link::MAX_BYTES >> 20;
            let message = format!("This is too large to share: a link holds at most {limit} MiB.");
            send.emit(Msg::Alert(Some(message)));
        }
        fragment.map(|fragment| host.address(&fragment))
    };
    html! { <CopyButton label="Share: copy a link" caption="Share" text={address} /> }
}

fn exports(page: &Page) -> Html {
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
