//! The project's own tasks: `cargo xtask TASK`.

mod checks;
mod conda;
mod options;
mod shell;
mod site;
mod tools;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask TASK

  serve [TRUNK FLAGS]   serve the page, and rebuild it when a file changes
  dist                  write the static site to dist/
  test [STEP...]        run every check, or the named ones

These ask real clang releases, which they install with micromamba:

  options               regenerate the option table

docs/development.md says more.";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (task, args) = args.split_first().map_or(("help", &[][..]), |(task, rest)| (task, rest));
    match (task, args) {
        ("serve", _) => site::serve(args),
        ("dist", []) => site::dist(),
        ("test", _) => checks::run(args),
        ("options", []) => options::regenerate(),
        ("help" | "--help" | "-h", _) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("no such task, or it takes other arguments\n\n{USAGE}"),
    }
}
