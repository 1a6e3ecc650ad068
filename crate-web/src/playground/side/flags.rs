//! The flag explorer.

use crate::model::flags::{self, Flag, span_of};
use crate::model::preview::{JobChange, preview};
use crate::model::{Msg, controls};
use crate::playground::Page;
use crate::view::{element, prose, text};
use yew::prelude::*;

const MAX_CHANGES: usize = 12;

pub fn view(page: &Page) -> Html {
    let query = page.model.field("flag-search");
    let found: Vec<Flag> = flags::all().filter(|flag| flag.matches(query)).collect();
    let mut parts = vec![page.search("flag-search", "Search flags", "Search by name or purpose")];
    for topic in found.chunk_by(|one, other| one.topic == other.topic) {
        parts.push(text("h2", "topic", topic[0].topic));
        parts.push(element("ul", "entries", topic.iter().map(|flag| entry(page, flag)).collect()));
    }
    if found.is_empty() {
        parts.push(text(
            "p",
            "empty",
            "No offload flag matches. The command box completes all of clang's flags.",
        ));
    }
    parts.into_iter().collect()
}

fn entry(page: &Page, flag: &Flag) -> Html {
    let summary = [
        text("code", "", flag.example),
        text("small", "aside", &span_of(&flag.releases())),
        element("span", "about", prose(flag.sentence)),
    ];
    let row = page.disclosure("flag", flag.example, summary.into_iter().collect());
    if page.model.field("flag") != flag.example {
        return element("li", "", row);
    }
    element("li", "open", [row, element("div", "detail", effect(page, flag))].into_iter().collect())
}

fn effect(page: &Page, flag: &Flag) -> Html {
    let Some(current) = page.model.fresh() else {
        return text(
            "p",
            "hint",
            "Once the command can be read, this shows what the flag would change.",
        );
    };
    let words = controls::with_words(&current.plan, &Vec::from_iter(flag.example.split(' ')));
    // Both sides are planned alike, without what earlier commands of a log would add.
    let changes =
        preview(&current.plan_instead(&current.plan.command), &current.plan_instead(&words));
    let mut lines: Vec<Html> =
        changes.messages.iter().map(|it| text("li", "failure", it)).collect();
    lines.extend(changes.jobs.iter().take(MAX_CHANGES).map(job_change));
    if changes.jobs.len() > MAX_CHANGES {
        lines.push(text("li", "", &format!("and {} more jobs", changes.jobs.len() - MAX_CHANGES)));
    }
    let heading =
        if lines.is_empty() { "It would change nothing in this plan" } else { "It would change" };
    let add = Msg::Batch(vec![Msg::Words(words), Msg::field("flag", "")]);
    let list = element("ul", "changes", lines.into_iter().collect());
    [text("h3", "", heading), list, page.button("primary", "Add to the command", add)]
        .into_iter()
        .collect()
}

fn job_change(change: &JobChange) -> Html {
    let fate = if change.is_new {
        ": a new job"
    } else if change.is_gone {
        ": no longer runs"
    } else {
        ""
    };
    let mut parts = vec![text("b", "", &change.job), fate.into()];
    parts.extend(change.removed.iter().map(|words| text("del", "", &format!("− {words}"))));
    parts.extend(change.added.iter().map(|words| text("ins", "", &format!("+ {words}"))));
    element("li", "", parts.into_iter().collect())
}
