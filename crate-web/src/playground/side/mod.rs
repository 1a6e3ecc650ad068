//! The side panel: the reason for what is selected, and the explorers.

pub mod arches;
pub mod examples;
pub mod files;
pub mod flags;
pub mod machine;
pub mod why;

use super::{Page, panels};
use crate::model::Msg;
use crate::model::focus::Selection;
use crate::view::{icon_button, icons};
use yew::prelude::*;

pub fn view(page: &Page) -> Html {
    let open = page.model.field("side");
    // On a phone the reason rises over the page, but not while the user is in the command box.
    let selection = page.model.focus.as_ref().map(|focus| &focus.selection);
    let is_sheet =
        open == "why" && matches!(selection, Some(Selection::Items(_) | Selection::Group(..)));
    let close = page.on_click(Msg::Select(Selection::None));
    html! {
        <section class={classes!("side", is_sheet.then_some("sheet"))} aria-label="Reasons and explorers">
            {panels::tabbed(page, "Panels", panels::SIDE, open, Msg::side)}
            if is_sheet {
                <div class="close">{icon_button(icons::CLOSE, "Clear the selection", Some(close))}</div>
            }
        </section>
    }
}
