//! Under clang's messages: what lies behind them, what will fail later, and the fixes for both.

use super::{Scene, cached, group, spaced};
use crate::model::Msg;
use crate::playground::Page;
use crate::view::{notice, text};
use offplan_core::explain::{Problem, ProblemKind, problems};
use yew::prelude::*;

const MAX_NOTICES: usize = 24;
/// How much of a message is quoted, to say which one the advice is for.
const QUOTED_CHARS: usize = 44;

pub fn view(page: &Page) -> Html {
    cached(page, String::new(), Box::new(draw))
}

fn draw(scene: &Scene) -> Html {
    let mut all = problems(&scene.current.plan, &scene.current.machine);
    let has_several = all.iter().filter(|problem| problem.kind != ProblemKind::Hazard).count() > 1;
    all.retain(|problem| !problem.advice.is_empty() || !problem.fixes.is_empty());
    // One missing SDK, or a line of nvcc's flags, gives several errors and needs one answer.
    all.dedup_by(|later, first| {
        let is_same_sdk = later.advice == first.advice && later.message.starts_with("cannot find");
        let is_same_fix = later.fixes.first().is_some_and(|fix| Some(fix) == first.fixes.first());
        if is_same_sdk && later.message.contains("inc'") {
            first.fixes = std::mem::take(&mut later.fixes);
        }
        later.kind != ProblemKind::Hazard && (is_same_sdk || is_same_fix)
    });
    all.iter().take(MAX_NOTICES).map(|problem| line(scene, problem, has_several)).collect()
}

fn line(scene: &Scene, problem: &Problem, has_several: bool) -> Html {
    let is_hazard = problem.kind == ProblemKind::Hazard;
    let mut parts = Vec::new();
    if is_hazard {
        parts.push(text("b", "", &problem.message));
    } else if has_several && !problem.message.starts_with("cannot find") {
        let head = problem.message.split(';').next().unwrap_or_default();
        let cut = if head.chars().count() > QUOTED_CHARS { "…" } else { "" };
        parts.push(text(
            "i",
            "",
            &format!("On “{}{cut}”:", head.chars().take(QUOTED_CHARS).collect::<String>()),
        ));
    }
    parts.push(problem.advice.as_str().into());
    if problem.message.starts_with("cannot find") || problem.check == Some("cxx-headers") {
        parts.push(scene.button("link", "Show the search", Msg::Tab("searches")));
    }
    for fix in &problem.fixes {
        parts.push(scene.button("fix", &fix.title, Msg::Words(fix.command.clone())));
        parts.extend(
            fix.caveat.iter().map(|caveat| text("small", "", &format!("But then: {caveat}"))),
        );
    }
    let (kind, label) =
        if is_hazard { ("hazard", "offplan warns:") } else { ("advice", "offplan's advice:") };
    notice(kind, label, group("span", "", spaced(parts)))
}
