//! The machine's file tree, and the form that adds, edits or deletes one file.

use crate::model::Msg;
use crate::model::files::{self, FileRow, MAX_ROWS};
use crate::model::machine::{Edit, EditKind};
use crate::playground::Page;
use crate::view::{aria, element, icon_button, icons, text};
use offplan_core::machine::Entry;
use std::rc::Rc;
use yew::prelude::*;

const FILTERS: [&str; 3] = ["all files", "found by clang", "missed by clang"];
const KINDS: [EditKind; 4] =
    [EditKind::File, EditKind::Program, EditKind::Link, EditKind::Directory];

/// Opens the form on a path.
pub fn edit(kind: EditKind, path: &str, content: &str) -> Msg {
    Msg::Batch(vec![
        Msg::side("machine"),
        Msg::field("file-kind", kind.name()),
        Msg::field("file-path", path),
        Msg::field("file-text", content),
        Msg::Focus(if path.is_empty() || kind == EditKind::Directory {
            "file-path"
        } else {
            "file-text"
        }),
    ])
}

pub fn view(page: &Page) -> Html {
    let model = page.model;
    let probes = model.current.as_ref().map_or(&[][..], |current| &current.plan.probes);
    let (query, filter) = (model.field("file-search"), model.field("file-filter"));
    let filter = FILTERS.iter().position(|&name| name == filter).unwrap_or(0);
    // A path is its own field's name, and no other name starts with a slash.
    let rows = match filter {
        0 => files::tree(&model.machine, probes, query, &|path| model.field(path) == "open"),
        _ => files::probed(probes, query, filter == 1),
    };
    let lines = rows.iter().take(MAX_ROWS).map(|row| line(page, row));
    let hint = match rows.len() {
        0 => "No path matches.",
        1..=MAX_ROWS => "",
        _ => "Search to reach the rest.",
    };
    html! {
        <>
            <div class="buttons">
                {page.select("Show", &FILTERS, FILTERS[filter], Rc::new(|it| Msg::field("file-filter", &it)))}
                {page.button("", "New file", edit(EditKind::File, "", ""))}
            </div>
            if let Some(kind) = EditKind::named(model.field("file-kind")) {
                {form(page, kind)}
            }
            {page.search("file-search", "Search paths", "Search paths")}
            {element("ul", "tree", lines.collect())}
            {text("p", "hint", hint)}
        </>
    }
}

fn line(page: &Page, row: &FileRow) -> Html {
    let is_open = page.model.field(&row.path) == "open";
    let msg = match page.model.machine.entry(&row.path) {
        _ if row.is_directory => Msg::field(&row.path, if is_open { "" } else { "open" }),
        Some(Entry::File { text, executable: true }) => edit(EditKind::Program, &row.path, text),
        Some(Entry::File { text, .. }) => edit(EditKind::File, &row.path, text),
        Some(Entry::Link(target)) => edit(EditKind::Link, &row.path, target),
        None if row.missing => edit(EditKind::File, &row.path, ""),
        _ => edit(EditKind::Directory, &row.path, ""),
    };
    let delete = page.on_click(Msg::Edit(Edit::new(EditKind::Delete, &row.path, "")));
    html! {
        <li key={row.path.as_str()} style={format!("--depth:{}", row.depth)}>
            <button class="row" aria-expanded={row.is_directory.then_some(aria(is_open))} onclick={page.on_click(msg)}>
                {text("code", "", &row.label)}{" "}
                {row.probed.then(|| text("small", "probed", "probed"))}
                {row.missing.then(|| text("small", "missed", "missing"))}
            </button>
            if !row.missing {
                {icon_button(icons::CLOSE, &format!("Delete {}", row.path), Some(delete))}
            }
        </li>
    }
}

fn form(page: &Page, kind: EditKind) -> Html {
    let (path, content) = (page.model.field("file-path"), page.model.field("file-text"));
    let close = Msg::Batch(vec![Msg::field("file-kind", ""), Msg::Focus("file-search")]);
    let save = Msg::Batch(vec![
        Msg::Edit(Edit::new(kind, path, content)),
        Msg::IfAccepted(close.clone().into()),
    ]);
    html! {
        <div class="form file-form">
            <label class="field">
                {text("span", "", "Path")}
                <input id="file-path" value={path.to_owned()} spellcheck="false" autocapitalize="off"
                    oninput={page.on_field("file-path")} />
            </label>
            {page.select("Kind", &KINDS.map(EditKind::name), kind.name(), Rc::new(|it| Msg::field("file-kind", &it)))}
            if kind != EditKind::Directory {
                <label class="field">
                    {text("span", "", if kind == EditKind::Link { "Target" } else { "Text" })}
                    <textarea id="file-text" rows="4" value={content.to_owned()} spellcheck="false"
                        oninput={page.on_field("file-text")} />
                </label>
            }
            <div class="buttons">{page.button("primary", "Save", save)}{page.button("", "Cancel", close)}</div>
        </div>
    }
}
