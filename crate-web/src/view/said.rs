//! Clang's diagnostics, and what offplan does not model.

use super::{count, element, text};
use offplan_core::Plan;
use offplan_core::plan::Severity;
use yew::prelude::*;

const MAX_SHOWN: usize = 30;

/// One line of a list of notices. `kind` is `error`, `warning` or `note`, and `label` says so in words.
pub fn notice(kind: &'static str, label: &str, body: Html) -> Html {
    html! {
        <li class={classes!("notice", kind)}>
            {text("strong", "", label)}{" "}{element("div", "", body)}
        </li>
    }
}

/// Clang's own words, in its own order, then the gaps in the model. Each is a [`notice`].
pub fn said(plan: &Plan) -> Html {
    let mut lines = Vec::new();
    for said in plan.diagnostics.iter().take(MAX_SHOWN) {
        let (kind, label) = match said.severity {
            Severity::Fatal | Severity::Error => ("error", "clang error:"),
            Severity::Warning => ("warning", "clang warning:"),
            _ => ("note", "clang note:"),
        };
        lines.push(notice(kind, label, text("samp", "", &said.message)));
    }
    if let Some(more) = plan.diagnostics.len().checked_sub(MAX_SHOWN).filter(|&more| more > 0) {
        lines.push(notice("note", "And", count(more, "more message").into()));
    }
    if !plan.unmodelled.is_empty() {
        let gaps = plan.unmodelled[..plan.unmodelled.len().min(MAX_SHOWN)].join("; ");
        let body = format!("{gaps}. The plan may differ from clang's.");
        lines.push(notice("warning", "Not modelled:", body.into()));
    }
    lines.into_iter().collect()
}
