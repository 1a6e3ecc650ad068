//! `offplan embed`: turns an author's examples into `<offload-plan>` elements, for doc tools.

use crate::arguments::read_text;
use crate::check::machine_files;
use crate::output::to_stdout;
use offplan_core::check::{self, MAX_BYTES};
use serde_json::Value;
use std::path::Path;

pub fn run(words: &[String]) -> Result<u8, String> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (input, read) = (|| read_text("-", MAX_BYTES), machine_files(Path::new("")));
    to_stdout(&match words[..] {
        [] => check::embed(&input()?, &read).map_err(|error| error.to_string())?,
        ["--markdown"] => check::embed_markdown(&input()?, &read).map_err(|it| it.to_string())?,
        ["--mdbook"] => mdbook(&input()?)?,
        ["--mdbook", "supports", renderer] => return Ok(u8::from(renderer != "html")),
        _ => return Err("usage: offplan embed [--markdown | --mdbook] < INPUT".into()),
    });
    Ok(0)
}

/// A preprocessor is given `[context, book]`, and prints the book.
fn mdbook(input: &str) -> Result<String, String> {
    let [context, mut book]: [Value; 2] = serde_json::from_str(input)
        .map_err(|error| format!("--mdbook reads the JSON that mdBook sends: {error}"))?;
    let root = Path::new(context["root"].as_str().unwrap_or("."));
    let sources = root.join(context["config"]["book"]["src"].as_str().unwrap_or("src"));
    // mdBook 0.4 says "sections" where 0.5 says "items".
    let list = if book.get("items").is_some() { "items" } else { "sections" };
    embed_chapters(book.get_mut(list), &sources)?;
    Ok(book.to_string())
}

fn embed_chapters(items: Option<&mut Value>, sources: &Path) -> Result<(), String> {
    let items = items.and_then(Value::as_array_mut).into_iter().flatten();
    for chapter in items.filter_map(|item| item.get_mut("Chapter")) {
        let path = sources.join(chapter["source_path"].as_str().unwrap_or_default());
        if let Some(Value::String(content)) = chapter.get_mut("content") {
            *content =
                check::embed_markdown(content, &machine_files(path.parent().unwrap_or(sources)))
                    .map_err(|error| {
                        format!("{}:{}: {}", path.display(), error.line, error.message)
                    })?;
        }
        embed_chapters(chapter.get_mut("sub_items"), sources)?;
    }
    Ok(())
}
