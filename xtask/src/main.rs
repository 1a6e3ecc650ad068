//! The project's own tasks: `cargo xtask TASK`.

mod conda;
mod options;
mod shell;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.first().map(String::as_str) {
        Some("options") => options::regenerate(),
        _ => bail!("usage: cargo xtask options"),
    }
}
