//! Times whole processes, and finds their peak of memory.

use crate::shell;
use anyhow::{Context, Result, ensure};
use std::env;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// The word after `bench` that has this program run [`print_peak`].
pub const PEAK: &str = "--peak-of";

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    /// The peak of resident memory.
    pub megabytes: f64,
}

pub fn costs<const N: usize>(commands: [Command; N], rounds: usize) -> Result<[Cost; N]> {
    let peaks = commands.iter().map(peak).collect::<Result<Vec<_>>>()?;
    let times = side_by_side(commands, rounds)?;
    Ok(std::array::from_fn(|at| Cost { milliseconds: times[at], megabytes: peaks[at] }))
}

/// The median milliseconds of each command. They take turns, so that a busy moment slows all alike.
pub fn side_by_side<const N: usize>(mut commands: [Command; N], rounds: usize) -> Result<[f64; N]> {
    medians(rounds, || {
        let mut times = [0.0; N];
        for (command, time) in commands.iter_mut().zip(&mut times) {
            *time = once(command)?.milliseconds;
        }
        Ok(times)
    })
}

/// The median of each figure that a round gives.
pub fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let rounds = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|at| {
        let mut figures: Vec<f64> = rounds.iter().map(|round| round[at]).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    }))
}

/// A process inherits its parent's peak, so a fresh and small parent starts it.
pub fn peak(command: &Command) -> Result<f64> {
    let mut parent = Command::new(env::current_exe()?);
    parent.args(["bench", PEAK]).arg(command.get_program()).args(command.get_args());
    parent.current_dir(command.get_current_dir().unwrap_or(shell::root()));
    Ok(shell::read(&mut parent)?.trim().parse()?)
}

pub fn print_peak(words: &[String]) -> Result<()> {
    let (program, arguments) = words.split_first().context("no program to measure")?;
    println!("{}", once(Command::new(program).args(arguments))?.megabytes);
    Ok(())
}

fn once(command: &mut Command) -> Result<Cost> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let used = command.spawn()?.wait4()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    ensure!(used.status.success(), "{:?} failed ({})", command.get_program(), used.status);
    Ok(Cost { milliseconds, megabytes: used.rusage.maxrss as f64 / 1e6 })
}
