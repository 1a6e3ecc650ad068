//! `cargo xtask serve` and `dist`, and the limit on what the page loads.

use crate::{manual, package, shell, split, tools, types};
use anyhow::{Result, ensure};
use std::process::Command;
use std::{env, fs};

/// The most that the page may load for its first plan, in bytes after brotli.
pub const LOAD_LIMIT: u64 = 500_000;
const LOADED_KINDS: [&str; 6] = ["html", "js", "css", "wasm", "svg", "json"];

/// Trunk, with the tools that it calls on its `PATH` so that it downloads nothing.
fn trunk() -> Result<Command> {
    tools::wasm_target()?;
    let mut trunk = shell::command(tools::trunk()?);
    trunk.env("PATH", manual::path_with(&[tools::wasm_bindgen()?, tools::wasm_opt()?])?);
    trunk.env("TRUNK_SKIP_VERSION_CHECK", "true");
    // Trunk reads this common variable as a flag of its own, and refuses the common value 1.
    if env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    Ok(trunk)
}

pub fn serve(trunk_args: &[String]) -> Result<()> {
    shell::run(trunk()?.arg("serve").args(trunk_args))
}

pub fn dist() -> Result<()> {
    types::write()?;
    // wasm-opt warns of the relocations. It only passes them on, and the cut drops them.
    shell::run(trunk()?.args(["build", "--release"]).env("OFFPLAN_KEEP_RELOCATIONS", "1"))?;
    let linked = format!("target/{}/wasm/offplan_web.wasm", tools::WASM);
    split::write(&shell::root().join("dist"), &shell::root().join(linked))?;
    package::declarations()?;
    manual::build()?;
    eprintln!("the site is in {}", shell::root().join("dist").display());
    Ok(())
}

/// Every page, script, style and data file at the top of `dist/`, with its size after brotli.
pub fn loaded_files() -> Result<Vec<(String, u64)>> {
    const BROTLI: &str = "zlib.brotliCompressSync(fs.readFileSync(process.argv[1])).length";
    let mut files = Vec::new();
    for entry in fs::read_dir(shell::root().join("dist"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|kind| LOADED_KINDS.iter().any(|loaded| kind == *loaded)) {
            let mut node = shell::command("node");
            node.args(["--print", &format!("String({BROTLI})")]).arg(&path);
            let name = path.strip_prefix(shell::root())?.display().to_string();
            files.push((name, shell::read(&mut node)?.trim().parse()?));
        }
    }
    Ok(files)
}

pub fn check_size() -> Result<()> {
    let files = loaded_files()?;
    files.iter().for_each(|(name, size)| println!("{size:>8}  {name}"));
    let total: u64 = files.iter().map(|file| file.1).sum();
    println!("{total:>8}  bytes with brotli, of at most {LOAD_LIMIT}");
    ensure!(total > 0, "dist/ holds no page");
    ensure!(total <= LOAD_LIMIT, "the page loads {} bytes too many", total - LOAD_LIMIT);
    Ok(())
}
