//! Cuts the page's wasm in two: what the first plan needs, and the rest.
//!
//! The rest is all code and data that only [`LATER_EXPORTS`] lead to. Both halves share one memory
//! and one table, so loading the rest fills the gaps that were left in the first.

mod linked;
mod module;

use crate::{shell, tools};
use anyhow::{Result, ensure};
use module::Module;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use wasm_encoder::{ConstExpr, DataSection, Section};

pub const WHOLE: &str = "offplan-web_bg.wasm";
/// How the halves' names start. A hash follows, so that no cache can pair those of two versions.
const FIRST: &str = "page-first";
pub const REST: &str = "page-rest";

/// How the exports start that `www/playground.js` calls only after it has loaded the rest, or never.
const LATER_EXPORTS: [&str; 6] = [
    "playground_addRest",
    "playground_loadFile",
    "answer",
    "elementStyles",
    "picture_",
    "__wbg_picture_",
];
/// What rustc's wasm target takes for granted.
const FEATURES: [&str; 6] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

fn is_later(export: &str) -> bool {
    LATER_EXPORTS.iter().any(|start| export.starts_with(start))
}

/// Which of a graph's nodes the roots lead to.
fn reached(edges: &[Vec<usize>], mut roots: Vec<usize>) -> Vec<bool> {
    let mut seen = vec![false; edges.len()];
    while let Some(node) = roots.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            roots.extend(&edges[node]);
        }
    }
    seen
}

/// Writes the halves beside [`WHOLE`], and has the page load them.
/// `linked` is the linker's output that it came from.
pub fn write(site: &Path, linked: &Path) -> Result<()> {
    let unneeded = linked::unneeded(&fs::read(linked)?)?;
    let mut bytes = fs::read(site.join(WHOLE))?;
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((&bytes, LATER_EXPORTS));
    let module = Module::read(&bytes)?;
    let functions = module.later_functions(&unneeded.slots);
    ensure!(!functions.is_empty(), "nothing in {WHOLE} can wait; were its exports renamed?");

    let (segments, mut data) = (module.segments, DataSection::new());
    for addresses in &unneeded.data {
        let mut moved = vec![0; addresses.len()];
        for (address, byte) in addresses.clone().zip(&mut moved) {
            if let Some(offset) = module::offset_of(&segments, address) {
                *byte = std::mem::take(&mut bytes[offset]);
            }
        }
        data.active(0, &ConstExpr::i32_const(addresses.start.try_into()?), moved);
    }

    let names = [FIRST, REST].map(|start| format!("{start}-{hash:016x}.wasm"));
    let page = site.join("index.html");
    fs::write(&page, fs::read_to_string(&page)?.replace(WHOLE, &names[0]))?;
    let ([first, rest], list) = (names.map(|name| site.join(name)), linked.with_extension("later"));
    fs::write(&first, bytes)?;
    fs::write(&list, functions.iter().map(|index| format!("{index}\n")).collect::<String>())?;
    let mut split = shell::command(tools::wasm_opt()?.with_file_name("wasm-split"));
    split.args(FEATURES).args(["--no-placeholders", "--import-namespace=first"]).arg(&first);
    split.arg(format!("--split-funcs=@{}", list.display()));
    shell::run(split.arg("-o1").arg(&first).arg("-o2").arg(&rest))?;

    let mut bytes = fs::read(&rest)?;
    data.append_to(&mut bytes);
    Ok(fs::write(&rest, bytes)?)
}
