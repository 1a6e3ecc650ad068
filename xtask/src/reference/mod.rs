//! The tasks that set the planner beside real clang.

mod clang;
mod record;
mod sandbox;
mod wrappers;

use anyhow::{Result, bail};

pub fn run(task: &str, args: &[String]) -> Result<()> {
    match (task, args) {
        ("record", _) => record::run(args),
        _ => bail!("`{task}` takes other arguments\n\n{}", crate::USAGE),
    }
}
