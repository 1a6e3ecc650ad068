//! Components that draw a plan, in the playground or in a shadow root. Their styles are in
//! `www/plan.css`, and they set no inline style, so they work under a strict content policy.

mod copy;
mod dag;
mod jobs;
mod said;

pub use copy::CopyButton;
pub use dag::Dag;
pub use jobs::{Jobs, number};
pub use said::{notice, said};

use offplan_core::export::graph::{lane_name, lane_tone};
use offplan_core::plan::Lane;
use yew::prelude::*;

/// An element that holds only text. One function for all of them keeps the wasm small.
pub fn text(tag: &'static str, class: &'static str, content: &str) -> Html {
    element(tag, class, Html::from(content))
}

pub fn element(tag: &'static str, class: &'static str, children: Html) -> Html {
    html! { <@{tag} {class}>{children}</@> }
}

/// Text in which code stands between backticks.
pub fn prose(sentence: &str) -> Html {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => Html::from(part),
        _ => text("code", "", part),
    };
    sentence.split('`').enumerate().map(part).collect()
}

pub fn lane_chip(lane: &Lane) -> Html {
    html! { <span class={classes!("lane", lane_tone(lane))}>{lane_name(lane)}</span> }
}

/// `1 job`, `2 jobs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn aria(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// Strokes on a grid of 16.
pub mod icons {
    pub const COPY: &str = "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8";
    pub const CHECK: &str = "M3 8.5l3.5 3.5 6.5-8";
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const UNDO: &str = "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7";
    pub const REDO: &str = "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9";
    pub const PLUS: &str = "M8 3v10M3 8h10";
    pub const MINUS: &str = "M3 8h10";
    pub const THEME: &str = "M8 2a6 6 0 100 12A6 6 0 008 2v12M8 5h5M8 8h6M8 11h5";
}

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn icon_button(path: &'static str, label: &str, onclick: Option<Callback<MouseEvent>>) -> Html {
    let (label, disabled) = (AttrValue::from(label.to_owned()), onclick.is_none());
    html! {
        <button class="quiet square" aria-label={&label} title={label} {disabled} {onclick}>
            {icon(path)}
        </button>
    }
}

/// A button that is on or off.
pub fn toggle(label: &str, on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="toggle" aria-pressed={aria(on)} {onclick}>{label}</button> }
}
