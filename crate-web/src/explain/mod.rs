//! The panels that answer what `-###` cannot. Their styles are in `www/explain.css`.

pub mod advice;
pub mod compare;
pub mod comparison;
pub mod flags;
pub mod outputs;
pub mod searches;

use crate::model::Msg;
use crate::model::listing::Current;
use crate::playground::Page;
use crate::view::{element, text};
use offplan_core::Plan;
use std::rc::Rc;
use yew::prelude::*;

/// What a panel draws from.
pub struct Scene {
    current: Current,
    send: Callback<Msg>,
}

impl Scene {
    fn button(&self, class: &'static str, label: &str, msg: Msg) -> Html {
        html! { <button {class} onclick={self.send.reform(move |_| msg.clone())}>{label}</button> }
    }
}

#[derive(Properties)]
struct CachedProps {
    plan: Rc<Plan>,
    /// All else that the drawing depends on.
    detail: String,
    draw: Rc<dyn Fn() -> Html>,
}

impl PartialEq for CachedProps {
    fn eq(&self, other: &CachedProps) -> bool {
        Rc::ptr_eq(&self.plan, &other.plan) && self.detail == other.detail
    }
}

#[component]
fn Cached(props: &CachedProps) -> Html {
    (props.draw)()
}

/// Draws only when the plan or `detail` has changed, since most answers take several plans.
fn cached(page: &Page, detail: String, draw: Box<dyn Fn(&Scene) -> Html>) -> Html {
    let Some(current) = page.model.current.clone() else { return Html::default() };
    let plan = current.plan.clone();
    let scene = Scene { current, send: page.send.clone() };
    let draw: Rc<dyn Fn() -> Html> = Rc::new(move || draw(&scene));
    html! { <Cached {plan} {detail} {draw} /> }
}

fn group(tag: &'static str, class: &'static str, children: Vec<Html>) -> Html {
    element(tag, class, children.into_iter().collect())
}

/// A table that scrolls sideways by itself.
fn table(label: &str, heads: &[&str], rows: Vec<Html>) -> Html {
    let heads = group("tr", "", heads.iter().map(|head| text("th", "", head)).collect());
    let table = group("table", "", vec![element("thead", "", heads), group("tbody", "", rows)]);
    html! { <div class="scrolls" role="group" aria-label={label.to_owned()} tabindex="0">{table}</div> }
}

/// Spaces part the items, for those who copy or hear the text.
fn spaced(items: Vec<Html>) -> Vec<Html> {
    items.into_iter().flat_map(|item| [item, " ".into()]).collect()
}
