//! `cargo xtask serve` and `dist`, and the limit on what the page loads.

use crate::{manual, package, shell, shrink, split, tools, types};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// The most that the page may load for its first plan, in bytes after brotli.
pub const LOAD_LIMIT: u64 = 500_000;
const LOADED_KINDS: [&str; 6] = ["html", "js", "css", "wasm", "svg", "json"];
/// The files that only other pages load.
const FOR_EMBEDDING: [&str; 3] = [split::WHOLE, "embed.html", "offplan.js"];

/// Beside the profile `wasm`: inlining of the shortest functions, which makes plans a fifth
/// quicker, and none of the passes that make the compressed code longer.
const LLVM_FLAGS: [&str; 6] = [
    "-inline-threshold=40",
    "-disable-lsr",
    "-disable-machine-cse",
    "-disable-machine-licm",
    "-enable-load-pre=false",
    "-enable-pre=false",
];

/// Has the cargo that `command` runs compile as for the published page.
pub fn with_release_flags(command: &mut Command) -> Result<&mut Command> {
    let mut flags = LLVM_FLAGS.map(|flag| format!("-Cllvm-args={flag}")).to_vec();
    // Panics name their source files, and should not name the folders of whoever built the page.
    let sysroot = shell::read(shell::command("rustc").arg("--print=sysroot"))?;
    flags.push(format!("--remap-path-prefix={}/lib/rustlib/src=", sysroot.trim()));
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home =
        cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
    for registry in fs::read_dir(cargo_home.join("registry/src")).into_iter().flatten() {
        flags.push(format!("--remap-path-prefix={}=", registry?.path().display()));
    }
    Ok(command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}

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
    // wasm-opt warns of the relocations. It only passes them on, and `shrink` drops them.
    shell::run(
        with_release_flags(&mut trunk()?)?
            .args(["build", "--release"])
            .env("OFFPLAN_KEEP_RELOCATIONS", "1"),
    )?;
    package::declarations()?;
    let site = shell::root().join("dist");
    shrink::site(&site)?;
    split::write(
        &site,
        &shell::root().join(format!("target/{}/wasm/offplan_web.wasm", tools::WASM)),
    )?;
    manual::build()?;
    eprintln!("the site is in {}", site.display());
    Ok(())
}

/// What the playground loads, in bytes after brotli.
#[derive(Default)]
pub struct Load {
    pub for_first_plan: u64,
    pub afterwards: u64,
}

/// Weighs the pages, scripts, styles and data at the top of `dist/`, and shows each size.
pub fn load() -> Result<Load> {
    const BROTLI: &str = "zlib.brotliCompressSync(fs.readFileSync(process.argv[1])).length";
    let mut load = Load::default();
    for entry in fs::read_dir(shell::root().join("dist"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let kind = name.rsplit('.').next().unwrap_or_default();
        if LOADED_KINDS.contains(&kind) && !FOR_EMBEDDING.contains(&name.as_str()) {
            let mut node = shell::command("node");
            node.args(["--print", &format!("String({BROTLI})")]).arg(entry.path());
            let size: u64 = shell::read(&mut node)?.trim().parse()?;
            eprintln!("{size:>8}  {name}");
            match name.starts_with(split::REST) {
                true => load.afterwards += size,
                false => load.for_first_plan += size,
            }
        }
    }
    Ok(load)
}

pub fn check_size() -> Result<()> {
    let Load { for_first_plan: total, afterwards } = load()?;
    println!("{total:>8}  bytes with brotli for the first plan, of at most {LOAD_LIMIT}");
    println!("{afterwards:>8}  more once it is drawn");
    ensure!(total > 0, "dist/ holds no page");
    ensure!(total <= LOAD_LIMIT, "the page loads {} bytes too many", total - LOAD_LIMIT);
    Ok(())
}
