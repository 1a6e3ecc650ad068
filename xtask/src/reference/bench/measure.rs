//! Times whole processes.

use anyhow::{Result, ensure};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    /// The peak of resident memory.
    pub megabytes: f64,
}

/// The median cost of each command. They take turns, so that a busy moment slows all alike.
pub fn side_by_side<const N: usize>(
    mut commands: [Command; N],
    rounds: usize,
) -> Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (command, costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(once(command)?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|one, other| one.milliseconds.total_cmp(&other.milliseconds));
        costs[costs.len() / 2]
    }))
}

fn once(command: &mut Command) -> Result<Cost> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let used = command.spawn()?.wait4()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    ensure!(used.status.success(), "{:?} failed ({})", command.get_program(), used.status);
    Ok(Cost { milliseconds, megabytes: used.rusage.maxrss as f64 / 1e6 })
}
