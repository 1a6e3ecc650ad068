//! The top bar: the name, and what takes a plan elsewhere.

use super::Page;
use crate::model::{Msg, link};
use crate::view::{CopyButton, aria, element, icon_button, icons, text};
use yew::prelude::*;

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
                        {element("ul", "popup", page.rest.map_or_else(|| text("li", "", "This has not loaded yet."), |rest| (rest.exports)(page)))}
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
    let rest = page.rest;
    let address = move |()| {
        let Some(rest) = rest else {
            send.emit(Msg::Alert(Some("The page is still loading; share it in a moment.".into())));
            return None;
        };
        let fragment = (rest.link)(&state);
        if fragment.is_none() {
            let limit = link::MAX_BYTES >> 20;
            let message = format!("This is too large to share: a link holds at most {limit} MiB.");
            send.emit(Msg::Alert(Some(message)));
        }
        fragment.map(|fragment| host.address(&fragment))
    };
    html! { <CopyButton label="Share: copy a link" caption="Share" text={address} /> }
}
