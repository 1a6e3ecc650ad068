//! Where clang looked for GCC, the SDKs and the device runtime, in order.

use super::{Scene, cached, group, spaced, table};
use crate::model::Msg;
use crate::playground::Page;
use crate::view::{element, text};
use offplan_core::explain::{Verdict, searches};
use offplan_core::plan::{Candidate, Search};
use yew::prelude::*;

const MAX_CANDIDATES: usize = 60;

pub fn view(page: &Page) -> Html {
    cached(page, String::new(), Box::new(draw))
}

fn draw(scene: &Scene) -> Html {
    let plan = &scene.current.plan;
    let verdicts = searches(plan, &scene.current.machine);
    let mut sections = Vec::new();
    // What was not found comes first, and GCC last.
    for rank in 0..3 {
        let rank_of = |search: &Search| {
            usize::from(search.chosen.is_some()) * (1 + usize::from(search.subject == "GCC"))
        };
        let found = plan.searches.iter().zip(&verdicts).filter(|pair| rank_of(pair.0) == rank);
        sections.extend(found.map(|(search, verdict)| section(scene, search, verdict)));
    }
    if sections.is_empty() {
        sections.push(text("p", "empty", "Clang stopped before it looked for anything."));
    }
    group("div", "answer", sections)
}

fn section(scene: &Scene, search: &Search, verdict: &Verdict) -> Html {
    let outcome = match &search.chosen {
        Some(_) => text("b", "applied", search.version.as_deref().unwrap_or("found")),
        None => text("b", "rejected", "not found"),
    };
    let mut summary = vec![Html::from(verdict.summary.as_str())];
    for path in &verdict.untried {
        let (word, mut words) = ([verdict.flag, path].concat(), scene.current.plan.command.clone());
        words.retain(|word| !word.starts_with(verdict.flag));
        words.insert(
            words.iter().position(|word| word == "--").unwrap_or(words.len()),
            word.clone(),
        );
        summary.push(scene.button("fix", &format!("Try {word}"), Msg::Words(words)));
    }
    let row = |candidate: &Candidate| {
        let outcome = match &candidate.ruled_out {
            Some(why) => text("td", "", why),
            None => element("td", "", text("b", "applied", "chosen")),
        };
        group(
            "tr",
            "",
            vec![
                element("th", "", text("code", "", &candidate.path)),
                text("td", "", candidate.origin),
                outcome,
            ],
        )
    };
    let rows = search.candidates.iter().take(MAX_CANDIDATES).map(row).collect();
    group(
        "section",
        "",
        vec![
            group("h2", "", spaced(vec![search.subject.into(), outcome])),
            group("p", "", spaced(summary)),
            table(
                search.subject,
                &["Place, in order", "Why clang looks there", "What it found"],
                rows,
            ),
        ],
    )
}
