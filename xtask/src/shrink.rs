//! Takes out of trunk's output what a browser has no use for.

use crate::{shell, split};
use anyhow::{Result, bail};
use std::fs;
use std::path::Path;
use wasm_encoder::{EntityType, ImportSection, RawSection};
use wasmparser::{ImportSectionReader, Parser, Payload, TypeRef};

const BINDINGS: &str = "offplan-web.js";

pub fn site(site: &Path) -> Result<()> {
    let mut script = fs::read_to_string(site.join(BINDINGS))?;
    let wasm = lean_wasm(&fs::read(site.join(split::WHOLE))?, &mut script)?;
    fs::write(site.join(split::WHOLE), wasm)?;
    fs::write(site.join(BINDINGS), script)?;
    [BINDINGS, "playground.js"].iter().try_for_each(|name| minify(&site.join(name)))
}

/// Trunk's own minifier gives up on wasm-bindgen's script, and skips files that are only copied.
fn minify(script: &Path) -> Result<()> {
    let mut terser = shell::command("node");
    terser.arg("node_modules/terser/bin/terser").arg(script).arg("--output").arg(script);
    shell::run(terser.args(["--module", "--compress", "--mangle"]))
}

/// Without custom sections, such as the relocations.
fn lean_wasm(bytes: &[u8], script: &mut String) -> Result<Vec<u8>> {
    let mut module = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        if let Payload::ImportSection(imports) = payload {
            module.section(&with_short_names(imports, script)?);
        } else if let Some((id @ 1.., range)) = payload.as_section() {
            module.section(&RawSection { id, data: &bytes[range] });
        }
    }
    Ok(module.finish())
}

/// Most imports' names end in a hash, which does not compress and stands in both files.
fn with_short_names(imports: ImportSectionReader, script: &mut String) -> Result<ImportSection> {
    let mut section = ImportSection::new();
    for (index, import) in imports.into_imports().enumerate() {
        let import = import?;
        let (TypeRef::Func(signature), true) = (import.ty, script.contains(import.name)) else {
            bail!("{} is not a function of wasm-bindgen's script", import.name);
        };
        let mut name = import.name.to_owned();
        if has_hash(&name) {
            name = format!("wbg{index}");
            *script = script.replace(import.name, &name);
        }
        section.import(import.module, &name, EntityType::Function(signature));
    }
    Ok(section)
}

/// Such a name is part of no other word.
fn has_hash(name: &str) -> bool {
    name.rsplit('_')
        .next()
        .is_some_and(|end| end.len() == 16 && u64::from_str_radix(end, 16).is_ok())
}
