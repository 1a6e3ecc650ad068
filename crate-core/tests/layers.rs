//! No stage of the planner imports a later one.

use std::fs;
use std::path::Path;

const ORDER: [&str; 12] = [
    "machine",
    "options",
    "session",
    "command",
    "toolchain",
    "actions",
    "jobs",
    "tools",
    "render",
    "driver",
    "inner",
    "explain",
];

fn source(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| if path.is_dir() { source(&path) } else { fs::read_to_string(path).unwrap() })
        .collect()
}

/// The first name of each path from the crate's root, and every name in a group of them.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    source.split("crate::").skip(1).flat_map(|path| {
        let is_break = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let end = if path.starts_with('{') { path.find(';') } else { path.find(is_break) };
        path[..end.unwrap_or(path.len())].split(is_break)
    })
}

#[test]
fn stages_import_only_earlier_ones() {
    for (position, stage) in ORDER.into_iter().enumerate() {
        let text = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(stage));
        let later = imports(&text).find(|name| ORDER[position + 1..].contains(name));
        assert_eq!(later, None, "{stage} imports a later stage");
    }
}
