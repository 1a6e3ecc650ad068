//! `cargo xtask bench`: offplan beside real clang, on the same commands in one run.

mod limits;
mod measure;

use super::workshop::{MACHINE_FILE, Workshop};
use crate::{shell, site, tools};
use anyhow::{Context, Result, bail};
use measure::{Cost, costs, medians, peak, side_by_side};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const TWO_ARCHES: &str = "-O3 a.cu --offload-arch=sm_80 --offload-arch=sm_90";
const EIGHT_ARCHES: &str =
    "-O3 a.cu --offload-arch=sm_60,sm_61,sm_70,sm_75,sm_80,sm_86,sm_89,sm_90";
/// Conda's clang has defaults of its own, which a user's would not.
const PLAIN: &str = "--no-default-config --target=x86_64-unknown-linux-gnu";
const ENTRIES: usize = 10_000;
const ROUNDS: usize = 101;
/// For work that takes seconds, in turn with [`ROUNDS`] runs of clang.
const LONG_ROUNDS: usize = 5;
/// A virtual machine has slow spells of some seconds, which would decide a shorter race.
const PROCESS_ROUNDS: usize = 501;

type Part = (&'static str, fn(&Bench) -> Result<()>);
const PARTS: [Part; 7] = [
    ("process", Bench::process),
    ("wasm", Bench::wasm),
    ("page", Bench::page),
    ("database", Bench::database),
    ("growth", Bench::growth),
    ("limits", Bench::limits),
    ("size", |_| size()),
];

/// Measures the named parts, or all, and prints the rows of a Markdown table.
pub fn run(names: &[String]) -> Result<()> {
    if names.first().is_some_and(|first| first == measure::PEAK) {
        return measure::print_peak(&names[1..]);
    }
    let known = PARTS.map(|part| part.0);
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no part `{unknown}`; the parts are {}", known.join(", "));
    }
    let wanted = |part: &str| names.is_empty() || names.iter().any(|name| name == part);
    if wanted("page") || wanted("size") {
        site::dist()?;
    }
    if wanted("wasm") {
        tools::wasm_target()?;
        let example = ["build", "--quiet", "--example", "many_plans", "--profile", "wasm"];
        let mut cargo = shell::command("cargo");
        shell::run(site::with_release_flags(cargo.args(example).args(["--target", tools::WASM]))?)?;
    }
    if wanted("process") {
        let mut cargo = shell::command("cargo");
        cargo.args(["build", "--quiet", "--package", "offplan", "--profile", "dynamic"]);
        shell::run(cargo.env("OFFPLAN_LINK_DYNAMICALLY", "1"))?;
    }
    let bench = Bench(Workshop::new("bench", "release")?);
    bench.write("a.cu", "")?;
    println!("| Work | offplan | clang | Result | Target |\n|---|---|---|---|---|");
    PARTS.into_iter().filter(|part| wanted(part.0)).try_for_each(|part| part.1(&bench))
}

fn row(work: &str, ours: &str, clang: &str, result: &str, target: &str, holds: bool) {
    println!(
        "| {work} | {ours} | {clang} | {result} | {target}{} |",
        if holds { "" } else { " (**missed**)" }
    );
}

fn speed_row(work: &str, ours: f64, clang: f64, target: Option<f64>) {
    let ratio = clang / ours;
    let [ours, clang] = [format!("{ours:.2} ms"), format!("{clang:.1} ms")];
    row(
        work,
        &ours,
        &clang,
        &format!("{ratio:.1}× as fast"),
        &target.map(|target| format!("{target}×")).unwrap_or_default(),
        target.is_none_or(|target| ratio >= target),
    );
}

fn size() -> Result<()> {
    let site::Load { for_first_plan, afterwards } = site::load()?;
    let [first, rest, limit] =
        [for_first_plan, afterwards, site::LOAD_LIMIT].map(|bytes| format!("{} KB", bytes / 1000));
    let work = "All that the page loads for its first plan, with brotli";
    row(work, &first, "", "", &limit, for_first_plan <= site::LOAD_LIMIT);
    row("What it loads once that plan is drawn", &rest, "", "", "", true);
    Ok(())
}

struct Bench(Workshop);

impl Bench {
    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.0.folder.join(name), text)?)
    }

    fn clang(&self, arguments: &str) -> Command {
        let mut clang = self.0.command(&self.0.clang);
        clang.arg("-###").args(PLAIN.split(' ')).args(arguments.split(' '));
        clang
    }

    fn clang_time(&self, arguments: &str) -> Result<f64> {
        Ok(side_by_side([self.clang(arguments)], ROUNDS)?[0])
    }

    fn offplan(&self, machine: &str, arguments: &str) -> Command {
        let mut offplan = self.0.command(&self.0.offplan);
        offplan.args(["--machine", machine]).args(arguments.split(' '));
        offplan
    }

    /// Offplan's imitation of [`Bench::clang`].
    fn imitation(&self, machine: &str, arguments: &str) -> Command {
        let (mut offplan, clang) = (self.offplan(machine, "--"), self.clang(arguments));
        offplan.arg(clang.get_program()).args(clang.get_args());
        offplan
    }

    /// The imitation by a copy of a profile's CLI, since `cargo install` copies it too. Linux maps
    /// the linker's own output in smaller pieces.
    fn installed(&self, profile: &str) -> Result<Command> {
        let copy = self.0.folder.join(format!("offplan-{profile}"));
        fs::copy(shell::root().join(format!("target/{profile}/offplan")), &copy)?;
        let mut offplan = self.0.command(copy);
        offplan.args(self.imitation(MACHINE_FILE, TWO_ARCHES).get_args());
        Ok(offplan)
    }

    fn process(&self) -> Result<()> {
        let usual = self.installed("release")?;
        let dynamic = self.installed("dynamic")?;
        // Each follows clang, so that neither finds the caches warmed by the other.
        let all = [self.clang(TWO_ARCHES), usual, self.clang(TWO_ARCHES), dynamic];
        let [clang, usual, _, dynamic] = side_by_side(all, PROCESS_ROUNDS)?;
        speed_row("The CLI as a process; two arches, compile and link", usual, clang, Some(15.0));
        speed_row("The same, where it must be linked dynamically", dynamic, clang, None);
        Ok(())
    }

    fn wasm(&self) -> Result<()> {
        let built = format!("target/{}/wasm/examples/many_plans.wasm", tools::WASM);
        let [ours, clang] = medians(LONG_ROUNDS, || {
            let ours = node(shell::command("node").args(["tests/bench/wasm.js", &built]))?;
            Ok([ours, self.clang_time(TWO_ARCHES)?])
        })?;
        let work = "The same plan, with reasons and inner jobs, inside wasm";
        speed_row(work, ours, clang, Some(50.0));
        Ok(())
    }

    fn page(&self) -> Result<()> {
        tools::node_modules()?;
        let mut script = shell::command("node");
        script.args(["tests/bench/page.js", &format!("clang++ {EIGHT_ARCHES}")]);
        let ours = node(script.env("CHROMIUM", tools::browser()?.chromium))?;
        let work = "Input event to updated DOM; eight arches, 95th percentile";
        speed_row(work, ours, self.clang_time(EIGHT_ARCHES)?, Some(3.0));
        Ok(())
    }

    /// Writes a compilation database, and returns the command that plans it.
    fn with_database(&self, entries: usize) -> Result<Command> {
        let entry = |index: usize| {
            let file = format!("unit{index}.cu");
            let command = format!("{} {PLAIN} {}", self.0.clang.display(), compile(&file));
            json!({ "directory": self.0.folder, "command": command, "file": file }).to_string()
        };
        let name = format!("database-{entries}.json");
        self.write(
            &name,
            &format!("[{}]", (0..entries).map(entry).collect::<Vec<_>>().join(",\n")),
        )?;
        Ok(self.offplan(MACHINE_FILE, &format!("--from {name}")))
    }

    fn database(&self) -> Result<()> {
        let both = || {
            let mut as_json = self.with_database(ENTRIES)?;
            as_json.args(["--format", "json"]);
            anyhow::Ok([self.with_database(ENTRIES)?, as_json])
        };
        let [listed, json, clang] = medians(LONG_ROUNDS, || {
            let [listed, json] = side_by_side(both()?, 1)?;
            Ok([listed, json, self.clang_time(&compile("a.cu"))?])
        })?;
        for (form, time) in [("listed", listed), ("as JSON", json)] {
            let work = format!("A database of {ENTRIES} entries {form}, for each");
            speed_row(&work, time / ENTRIES as f64, clang, Some(100.0));
        }
        let [listed, json] = both()?;
        let peak = peak(&listed)?.max(peak(&json)?);
        row("That database's memory", &format!("{peak:.0} MB"), "", "", "200 MB", peak < 200.0);
        Ok(())
    }

    fn with_words(&self, name: &str, count: usize, word: fn(usize) -> String) -> Result<Command> {
        let file = format!("{name}-{count}.rsp");
        self.write(&file, &(0..count).map(word).collect::<Vec<_>>().join("\n"))?;
        let mut machine = self.machine()?;
        let path = self.0.folder.join(&file);
        machine["files"][&*path.to_string_lossy()] = json!(fs::read_to_string(&path)?);
        self.write(&format!("{file}.json"), &machine.to_string())?;
        Ok(self.imitation(&format!("{file}.json"), &format!("{TWO_ARCHES} @{file}")))
    }

    fn with_files(&self, count: usize) -> Result<Command> {
        let mut machine = self.machine()?;
        for index in 0..count {
            machine["files"][format!("/opt/package{}/lib/file{index}", index / 100)] = json!("");
        }
        let name = format!("files-{count}.json");
        self.write(&name, &machine.to_string())?;
        Ok(self.imitation(&name, TWO_ARCHES))
    }

    fn machine(&self) -> Result<Value> {
        Ok(serde_json::from_str(&fs::read_to_string(self.0.folder.join(MACHINE_FILE))?)?)
    }

    fn growth(&self) -> Result<()> {
        let compare = |what: &str, count: usize, command: &dyn Fn(usize) -> Result<Command>| {
            let [small, large] = costs([command(count)?, command(10 * count)?], 5)?;
            let (time, memory) =
                (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
            let Cost { milliseconds, megabytes } = large;
            row(
                &format!("{} {what}, beside {count}", 10 * count),
                &format!("{milliseconds:.0} ms, {megabytes:.0} MB"),
                "",
                &format!("{time:.1}× the time, {memory:.1}× the memory"),
                "12×",
                time.max(memory) <= 12.0,
            );
            Ok::<(), anyhow::Error>(())
        };
        compare("entries", 1000, &|count| self.with_database(count))?;
        compare("inputs", 100, &|count| {
            self.with_words("inputs", count, |n| format!("unit{n}.cu"))
        })?;
        compare("words", 3000, &|count| self.with_words("words", count, |n| format!("-DNAME{n}")))?;
        compare("machine files", 5000, &|count| self.with_files(count))
    }
}

/// A command such as CMake writes.
fn compile(file: &str) -> String {
    format!(
        "-DUSE_GPU -DNDEBUG -Iinclude -isystem /opt/eigen -O3 -std=gnu++17 -fPIC -Wall \
         --offload-arch=sm_80 -MD -MT {file}.o -MF {file}.o.d -x cuda -c {file} -o {file}.o"
    )
}

/// The number that a script prints.
fn node(script: &mut Command) -> Result<f64> {
    let printed = shell::read(script)?;
    printed.lines().find_map(|line| line.parse().ok()).context("the script printed no number")
}
