//! Lists the files of cases, so that a new one needs no entry in a shared list, and so that the
//! tests carry their data into wasm, where there are no files.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=answers");
    let mut topics = Vec::new();
    for entry in fs::read_dir("cases")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        topics.extend(name.strip_suffix(".txt").map(str::to_owned));
    }
    topics.sort();
    let text = |folder: &str, topic: &str| {
        let file = format!("{folder}/{topic}.txt");
        match Path::new(&file).exists() {
            true => format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{file}"))"#),
            false => r#""""#.to_owned(),
        }
    };
    let row = |topic: &String| {
        let name = topic.replace('-', "_");
        format!("{name}: {}, {};\n", text("cases", topic), text("answers", topic))
    };
    let rows: String = topics.iter().map(row).collect();
    let out = env::var("OUT_DIR").map_err(io::Error::other)?;
    fs::write(Path::new(&out).join("topics.rs"), format!("topics! {{\n{rows}}}\n"))
}
