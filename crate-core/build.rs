//! Marks the options that the planner covers, so that any other one is flagged as not modelled.
//!
//! An option is covered if the planner's source names it, or if a list in `src/options/covered/`
//! names it or one of its groups. Nobody has to remember to keep a second list in step.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

include!("src/options/name_hash.rs");

/// The folders whose code reads options, as opposed to describing them.
const PLANNER: [&str; 6] = ["actions", "driver", "jobs", "session", "toolchain", "tools"];

fn texts(folder: &Path, found: &mut Vec<String>) -> Result<(), Box<dyn Error>> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            texts(&path, found)?;
        } else {
            found.push(fs::read_to_string(path)?);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut sources, mut lists) = (Vec::new(), Vec::new());
    for folder in PLANNER {
        println!("cargo::rerun-if-changed=src/{folder}");
        texts(&Path::new("src").join(folder), &mut sources)?;
    }
    println!("cargo::rerun-if-changed=src/options");
    texts(Path::new("src/options/covered"), &mut lists)?;
    let named: HashSet<&str> = sources.iter().flat_map(|source| source.split('"')).collect();
    let lines = lists.iter().flat_map(|list| list.lines()).filter(|line| !line.starts_with('#'));
    let listed: HashSet<&str> = lines.flat_map(str::split_whitespace).collect();

    let (mut table, mut starts) = (String::new(), Vec::new());
    let mut names = BTreeSet::from(["<input>", "<unknown>"].map(name_hash));
    // Few lists of groups differ, so rows give theirs by number. The first is empty.
    let mut groups = vec![String::new()];
    let rows = fs::read_to_string("src/options/table.tsv")?;
    for line in rows.lines() {
        let mut columns: Vec<&str> = line.split('\t').collect();
        columns.resize(9, "");
        let key = if columns[7].is_empty() { columns[0] } else { columns[7] };
        let mut flags = columns[3].to_owned();
        if columns[5].is_empty() {
            let own_names = || columns[4].split(' ').chain([key]);
            names.extend(own_names().map(name_hash));
            if named.contains(key) || own_names().any(|name| listed.contains(name)) {
                flags.push('c');
            }
        }
        columns[3] = &flags;
        let known = groups.iter().position(|names| *names == columns[4]);
        let number = known.unwrap_or(groups.len()).to_string();
        groups.extend(known.is_none().then(|| columns[4].to_owned()));
        columns[4] = number.trim_start_matches('0');
        starts.push(table.len());
        table += columns.join("\t").trim_end_matches('\t');
        table.push('\n');
    }
    // In wasm, more starts would add more to the page than they save in time.
    let stride = if env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" { 8 } else { 1 };
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("table.tsv"), table)?;
    fs::write(
        out.join("line_starts.rs"),
        format!("&{:?}", Vec::from_iter(starts.iter().step_by(stride))),
    )?;
    let lists =
        groups.iter().map(|names| format!("&{:?}", Vec::from_iter(names.split_whitespace())));
    fs::write(out.join("groups.rs"), format!("&[{}]", Vec::from_iter(lists).join(", ")))?;
    fs::write(out.join("name_hashes.rs"), format!("&{:?}", Vec::from_iter(names)))?;
    Ok(())
}
