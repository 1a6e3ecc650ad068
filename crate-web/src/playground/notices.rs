//! What stands between the command and its plan: the list of commands, and every message.

use super::{Page, side};
use crate::model::Msg;
use crate::model::listing::Row;
use crate::model::machine::EditKind;
use crate::view::{aria, count, element, notice, prose, said, text, toggle};
use offplan_core::paste::{Note, NoteKind};
use yew::prelude::*;

const MAX_ROWS: usize = 100;
const MAX_NOTES: usize = 20;

pub fn view(page: &Page) -> Html {
    let model = page.model;
    let mut lines = Vec::new();
    if let Some(alert) = &model.alert {
        let dismiss = page.button("link", "Dismiss", Msg::Alert(None));
        lines.push(notice(
            "error",
            "offplan:",
            html! { <span role="alert">{alert}{" "}{dismiss}</span> },
        ));
    }
    if model.listing.is_yet_to_start() {
        lines.push(notice("note", "Planning…", "The last plan is still shown.".into()));
    }
    if let Some(problem) = &model.problem {
        let kept = if model.current.is_some() { " The last plan is still shown." } else { "" };
        let message = if model.state.text.contains('\n') {
            problem.to_string()
        } else {
            problem.message.clone()
        };
        lines.push(notice("error", "Cannot read this:", format!("{message}.{kept}").into()));
    }
    if let Some(current) = model.fresh() {
        lines.push(said(&current.plan));
        lines.extend(page.rest.map(|rest| (rest.advice)(page)));
        lines.extend(
            current.missing_files.iter().take(MAX_NOTES).map(|path| missing_file(page, path)),
        );
        lines.push(notes(current.notes.iter().chain(&model.listing.notes).collect()));
    }
    html! {
        <>
            if model.listing.rows.len() > 1 {
                {commands(page)}
            }
            <div class="messages" role="log" aria-label="Messages" tabindex="0">
                {element("ul", "notices", lines.into_iter().collect())}
            </div>
        </>
    }
}

/// What was only tidied shares one line.
fn notes(notes: Vec<&Note>) -> Html {
    let (mut lines, mut tidied) = (Vec::new(), Vec::new());
    for note in notes.into_iter().take(MAX_NOTES) {
        let (kind, label) = match note.kind {
            NoteKind::Tidied => {
                tidied.push(note.message.as_str());
                continue;
            }
            NoteKind::Assumed => ("note", "Assumed:"),
            NoteKind::Unknown => ("warning", "Unknown:"),
            NoteKind::Approximate => ("warning", "Approximate:"),
            _ => ("note", "offplan's hint:"),
        };
        lines.push(notice(kind, label, prose(&note.message)));
    }
    lines
        .extend((!tidied.is_empty()).then(|| notice("note", "Tidied:", prose(&tidied.join("; ")))));
    lines.into_iter().collect()
}

fn missing_file(page: &Page, path: &str) -> Html {
    let supply = page.button("link", "type its text", side::files::edit(EditKind::File, path, ""));
    let body = html! { <>{text("code", "", path)}{": drop it on the page, or "}{supply}{"."}</> };
    notice("warning", "Missing file:", body)
}

fn commands(page: &Page) -> Html {
    let (model, rows) = (page.model, &page.model.listing.rows);
    let (query, only_errors) = (model.field("command-search"), model.field("errors") == "only");
    let wanted = |(_, row): &(usize, &Row)| {
        (row.error.is_some() || !only_errors)
            && (row.label.contains(query) || row.arches.contains(query))
    };
    let line = |(index, row): (usize, &Row)| {
        html! {
            <li>
                <button class="row" aria-pressed={aria(index == model.state.pick)} onclick={page.on_click(Msg::Pick(index))}>
                    {text("span", "number", &(index + 1).to_string())}{" "}
                    {text("code", "", &row.label)}{" "}
                    {text("small", "", &row.arches)}{" "}
                    {row.error.as_ref().map(|error| text("span", "failure", &format!("error: {error}")))}
                </button>
            </li>
        }
    };
    let mut lines: Vec<Html> =
        rows.iter().enumerate().filter(wanted).take(MAX_ROWS).map(line).collect();
    if lines.len() == MAX_ROWS {
        lines.push(text("li", "empty", "Filter the list to reach the rest."));
    }
    let errors = rows.iter().filter(|row| row.error.is_some()).count();
    let flip = page.on_click(Msg::field("errors", if only_errors { "" } else { "only" }));
    let percent = model.listing.progress().map(|done| ((done * 100.0) as u32).to_string());
    html! {
        <section class="commands" aria-label="Commands in the text">
            <div class="toolbar">
                {text("h2", "", &count(rows.len(), "command"))}
                if percent.is_some() {
                    <progress aria-label="Planning" max="100" value={percent} />
                }
                if errors > 0 || only_errors {
                    {toggle(&format!("{errors} with errors"), only_errors, flip)}
                }
                if model.is_abridged() {
                    {text("p", "", "The box shows only the picked one. Editing it replaces the log.")}
                }
                {page.search("command-search", "Filter the list", "Filter by file or arch")}
            </div>
            {element("ol", "", lines.into_iter().collect())}
        </section>
    }
}
