//! What every part of the page draws from, and the few kinds of control that they all use.

use super::Host;
use super::rest::Rest;
use crate::dom;
use crate::model::{Model, Msg};
use crate::view::{aria, text};
use std::rc::Rc;
use yew::prelude::*;

pub struct Page<'a> {
    pub model: &'a Model,
    pub send: &'a Callback<Msg>,
    pub host: &'a Host,
    /// None until it has loaded.
    pub rest: Option<&'static Rest>,
}

/// Makes a message from a field's new value.
pub type OnValue = Rc<dyn Fn(String) -> Msg>;

impl Page<'_> {
    pub fn on_click(&self, msg: Msg) -> Callback<MouseEvent> {
        self.send.reform(move |_| msg.clone())
    }

    pub fn button(&self, class: &'static str, label: &str, msg: Msg) -> Html {
        html! { <button {class} onclick={self.on_click(msg)}>{label}</button> }
    }

    /// A button that opens or closes a part of a list, of which `field` names the open one.
    pub fn disclosure(&self, field: &str, value: &str, content: Html) -> Html {
        let is_open = self.model.field(field) == value;
        let onclick = self.on_click(Msg::field(field, if is_open { "" } else { value }));
        html! { <button class="row" aria-expanded={aria(is_open)} {onclick}>{content}</button> }
    }

    /// A labelled menu. The chosen value is listed even if the options lack it.
    pub fn select(&self, label: &str, options: &[&str], chosen: &str, on: OnValue) -> Html {
        let extra = (!options.contains(&chosen)).then_some(&chosen);
        // A new key for each choice remakes the options, since the browser ignores a changed `selected`.
        let option = |&name: &&str| {
            let key = [chosen, name].join("\n");
            html! { <option {key} selected={name == chosen} value={name.to_owned()}>{name}</option> }
        };
        let onchange = self.send.reform(move |event: Event| on(dom::control(&event).value()));
        html! {
            <label class="field">
                {text("span", "", label)}
                <select aria-label={label.to_owned()} {onchange}>
                    {Html::from_iter(options.iter().chain(extra).map(option))}
                </select>
            </label>
        }
    }

    /// A labelled text box that sends its value when the user is done with it.
    pub fn entry(&self, label: &str, value: &str, hint: &'static str, on: OnValue) -> Html {
        // The draft outlives a redraw, which would put the old value back while the user types.
        let draft =
            self.model.field("draft").strip_prefix(label).and_then(|it| it.strip_prefix('\n'));
        let name = label.to_owned();
        let oninput = self.send.reform(move |event: InputEvent| {
            Msg::field("draft", &format!("{name}\n{}", dom::control(&event).value()))
        });
        let onchange = self.send.reform(move |event: Event| {
            Msg::Batch(vec![Msg::field("draft", ""), on(dom::control(&event).value())])
        });
        html! {
            <label class="field">
                {text("span", "", label)}
                <input value={draft.unwrap_or(value).to_owned()} placeholder={hint} spellcheck="false"
                    autocapitalize="off" {oninput} {onchange} />
            </label>
        }
    }

    pub fn on_field(&self, field: &'static str) -> Callback<InputEvent> {
        self.send.reform(move |event: InputEvent| Msg::field(field, &dom::control(&event).value()))
    }

    /// A text box bound to one of the model's fields, whose name is also its id.
    pub fn search(&self, field: &'static str, label: &'static str, hint: &'static str) -> Html {
        html! {
            <input id={field} type="search" aria-label={label} placeholder={hint} spellcheck="false"
                autocapitalize="off" value={self.model.field(field).to_owned()}
                oninput={self.on_field(field)} />
        }
    }
}
