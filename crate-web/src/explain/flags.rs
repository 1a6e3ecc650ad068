//! Each flag against the host, device and link jobs.

use super::{Scene, cached, group, spaced, table};
use crate::model::Msg;
use crate::model::focus::Selection;
use crate::playground::Page;
use crate::view::{element, text};
use offplan_core::explain::{Fate, Flag, flags};
use offplan_core::paste::join;
use yew::prelude::*;

const MAX_ROWS: usize = 300;
const MAX_IN_A_CELL: usize = 3;

pub fn view(page: &Page) -> Html {
    cached(page, String::new(), Box::new(draw))
}

fn draw(scene: &Scene) -> Html {
    let mut all = flags(&scene.current.plan, &scene.current.machine);
    let heads: Vec<&str> =
        ["Flag", "Fate"].into_iter().chain(all.columns.iter().map(String::as_str)).collect();
    let mut hint = String::from(
        "Each cell holds the arguments that the flag led to. Select a flag to light them up in the plan.",
    );
    if all.rows.len() > MAX_ROWS {
        all.rows.sort_by_key(|flag| flag.fate == Fate::Applied);
        hint += &format!(
            " Of {} flags, {MAX_ROWS} are shown: first those that were not applied.",
            all.rows.len()
        );
    }
    let rows = all.rows.iter().take(MAX_ROWS).map(|flag| row(scene, flag)).collect();
    group(
        "div",
        "answer",
        vec![text("p", "hint", &hint), table("Where each flag went", &heads, rows)],
    )
}

fn row(scene: &Scene, flag: &Flag) -> Html {
    let name = join(&flag.words);
    let mut title = vec![match flag.position {
        Some(position) => scene.button("link code", &name, Msg::Select(Selection::Flag(position))),
        None => text("code", "", &name),
    }];
    title.extend(flag.file.iter().map(|file| text("small", "", &format!("from {file}"))));
    let mut fate = vec![text("b", flag.fate.name(), flag.fate.name())];
    fate.extend((!flag.why.is_empty()).then(|| text("small", "", &flag.why)));
    let mut cells = vec![group("th", "", spaced(title)), group("td", "fate", spaced(fate))];
    for words in &flag.reached {
        let mut shown: Vec<Html> =
            words.iter().take(MAX_IN_A_CELL).map(|words| text("code", "", words)).collect();
        match words.len() {
            0 => shown.push(text("small", "", "nothing")),
            count if count > MAX_IN_A_CELL => shown.push(text("small", "", "and more")),
            _ => {}
        }
        cells.push(group("td", "", spaced(shown)));
    }
    group("tr", "", cells)
}

/// For the side panel: why the flag at a position did not do all that it might.
pub fn fate(page: &Page, position: usize) -> Html {
    let draw = move |scene: &Scene| {
        let rows = flags(&scene.current.plan, &scene.current.machine).rows;
        let flag = rows.iter().find(|flag| {
            flag.position == Some(position) && flag.file.is_none() && !flag.why.is_empty()
        });
        let parts = |flag: &Flag| {
            vec![
                text("b", flag.fate.name(), &format!("{}:", flag.fate.name())),
                flag.why.as_str().into(),
            ]
        };
        flag.map(|flag| element("p", "fate", spaced(parts(flag)).into_iter().collect()))
            .unwrap_or_default()
    };
    cached(page, position.to_string(), Box::new(draw))
}
