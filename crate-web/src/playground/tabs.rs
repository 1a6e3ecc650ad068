//! The main area: the plan, and clang's three raw views.

use super::{Page, panels};
use crate::model::Msg;
use crate::view::{CopyButton, Dag, Jobs, element, prose, text};
use std::rc::Rc;
use yew::prelude::*;

/// A raw view is cut here on the page. Its copy button gives all of it.
const MAX_SHOWN_BYTES: usize = 200_000;

pub fn view(page: &Page) -> Html {
    let class = classes!("views", page.model.stale.then_some("stale"));
    html! {
        <section {class} aria-label="What clang would do">
            {panels::tabbed(page, "Views", panels::MAIN, &page.model.state.tab, Msg::Tab)}
        </section>
    }
}

pub fn plan(page: &Page) -> Html {
    let Some(focus) = &page.model.focus else {
        return text("p", "empty", "Type a clang command, or paste a build log.");
    };
    let (view, on_select) = (page.model.state.view, page.send.reform(Msg::Select));
    html! {
        <div class="plan">
            <Dag focus={focus.clone()} {view} on_select={&on_select} on_view={page.send.reform(Msg::View)} />
            <Jobs focus={focus.clone()} inner={view.inner} {on_select} />
            if !focus.plan.stdout.is_empty() {
                {text("pre", "raw", &focus.plan.stdout)}
            }
        </div>
    }
}

/// Plans again, because each view flag changes what clang diagnoses and hashes.
pub fn raw(page: &Page, flag: &'static str) -> Html {
    let Some(current) = &page.model.current else { return plan(page) };
    let plan = current.plan_instead(&crate::model::controls::with_words(&current.plan, &[flag]));
    let output: Rc<str> = (plan.stderr + &plan.stdout).into();
    let end = (0..=MAX_SHOWN_BYTES.min(output.len())).rfind(|&end| output.is_char_boundary(end));
    let shown = &output[..end.unwrap_or(0)];
    let cut = if shown.len() < output.len() {
        " Only its start is shown; copy it to get it all."
    } else {
        ""
    };
    let about = format!("What clang {} prints with `{flag}`.{cut}", plan.release.version());
    let whole = output.clone();
    html! {
        <>
            <div class="toolbar">
                {element("p", "", prose(&about))}
                <CopyButton label="Copy the output" caption="Copy" text={move |()| Some(whole.to_string())} />
            </div>
            {text("pre", if flag == "-ccc-print-phases" { "raw" } else { "raw wrapped" }, shown)}
        </>
    }
}
