//! The arch explorer.

use crate::model::arches::{describe, matches, matrix};
use crate::model::{Msg, controls};
use crate::playground::Page;
use crate::view::{element, icon_button, icons, text};
use offplan_core::Release;
use offplan_core::catalog::{self, GpuArch};
use yew::prelude::*;

pub fn view(page: &Page) -> Html {
    let query = page.model.field("arch-search");
    let typed = page.model.fresh().map(|it| controls::arches(&it.plan)).unwrap_or_default();
    let mut found = catalog::arches();
    found.retain(|arch| matches(arch, query));
    let mut parts = Vec::new();
    for vendor in found.chunk_by(|one, other| one.vendor == other.vendor) {
        let newest_first =
            vendor.iter().rev().map(|arch| entry(page, arch, typed.contains(&arch.name)));
        parts.push(text("h2", "topic", vendor[0].vendor));
        parts.push(element("ul", "entries arch-list", newest_first.collect()));
    }
    if found.is_empty() {
        parts.push(text("p", "empty", "No arch, family or product matches."));
    }
    Html::from_iter([
        page.search("arch-search", "Search arches", "sm_90, Ampere, H100, MI300…"),
        Html::from_iter(parts),
    ])
}

fn entry(page: &Page, arch: &GpuArch, is_typed: bool) -> Html {
    let name = arch.name;
    let toggle = page.model.fresh().map(|current| {
        let plan = current.plan.clone();
        page.send.reform(move |_| Msg::Words(controls::toggle_arch(&plan, name)))
    });
    let (path, verb) = if is_typed { (icons::CHECK, "Drop") } else { (icons::PLUS, "Add") };
    let summary = [text("code", "", name), " ".into(), text("small", "", &describe(arch))];
    let is_open = page.model.field("arch") == name;
    html! {
        <li class={classes!(is_open.then_some("open"), is_typed.then_some("typed"))}>
            {icon_button(path, &format!("{verb} {name}"), toggle)}
            {page.disclosure("arch", name, summary.into_iter().collect())}
            if is_open {
                <Matrix arch={arch.clone()} />
            }
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    arch: GpuArch,
}

/// A component, so that its many plans are made once and not at each keystroke.
#[function_component]
fn Matrix(Props { arch }: &Props) -> Html {
    let cell = |error: &Option<String>| {
        let (class, mark) = if error.is_some() { ("no", "–") } else { ("yes", "✓") };
        let title = error.clone().unwrap_or("accepted".into());
        html! { <td {class} {title}>{mark}</td> }
    };
    let row =
        |name: &str, cells: Html| element("tr", "", Html::from_iter([text("th", "", name), cells]));
    let head =
        row("clang", Release::all().map(|release| text("th", "", &release.to_string())).collect());
    let rows =
        matrix(arch).into_iter().map(|it| row(&it.sdk, it.errors.iter().map(cell).collect()));
    let limit = match arch.vendor {
        "AMD" => {
            "The driver checks no ROCm version, but that ROCm must hold the arch's bitcode library."
        }
        _ => "CUDA's own ptxas may still refuse an arch that the driver lets through.",
    };
    let caption = text("caption", "", &format!("Where clang accepts {}", arch.name));
    let table = [caption, element("thead", "", head), element("tbody", "", rows.collect())];
    let table = element("table", "matrix", table.into_iter().collect());
    element("div", "detail", Html::from_iter([table, text("p", "hint", limit)]))
}
