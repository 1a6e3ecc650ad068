//! `offplan snapshot`: describes this machine, as far as clang's driver can see it.

mod compiler;
mod disk;
mod places;

use crate::output::{say, to_stdout};
use compiler::Compiler;
use disk::Disk;
use lexopt::prelude::*;
use offplan_core::machine::relevant_variables;
use offplan_core::{Machine, Plan};
use std::collections::BTreeSet;
use std::env;

/// Commands whose plans show what else the driver looks at. None needs an input file.
const SAMPLES: [&str; 7] = [
    "-x c++ /dev/null",
    "-x c++ /dev/null -stdlib=libc++ -fuse-ld=lld -flto -fsanitize=address -fprofile-generate",
    "-x c /dev/null -static --rtlib=compiler-rt -fuse-ld=gold -flto -fno-integrated-as -gsplit-dwarf",
    "-x cuda /dev/null --offload-arch=sm_80",
    "-x hip /dev/null --offload-arch=gfx90a",
    "-x c /dev/null -fopenmp -fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=sm_80",
    "-x c /dev/null -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=gfx90a",
];

/// Commands that the real compiler and the snapshot must agree on. None needs an SDK.
const CHECKS: [&str; 3] = [
    "-x c++ /dev/null",
    "-x cuda /dev/null -c -nogpulib -nogpuinc --offload-arch=sm_80 -fuse-cuid=none",
    "-x hip /dev/null -c -nogpulib -nogpuinc --offload-arch=gfx90a -fuse-cuid=none",
];

pub fn run(words: &[String]) -> Result<u8, String> {
    let (mut parser, mut compiler, mut sdks) = (lexopt::Parser::from_args(words), None, Vec::new());
    let usage = |error: lexopt::Error| format!("{error}; see offplan --help");
    while let Some(argument) = parser.next().map_err(usage)? {
        match argument {
            Long("compiler") => {
                compiler = Some(parser.value().and_then(ValueExt::string).map_err(usage)?)
            }
            Long("sdk") => sdks.push(parser.value().and_then(ValueExt::string).map_err(usage)?),
            Short('h') | Long("help") => {
                to_stdout(include_str!("../help.txt"));
                return Ok(0);
            }
            _ => return Err(usage(argument.unexpected())),
        }
    }
    let machine = take(compiler.as_deref(), &sdks)?;
    to_stdout(&machine.to_json());
    machine.vendor().unmodelled.iter().for_each(|what| say(&format!("{what} is not modelled")));
    Ok(0)
}

/// The machine that `compiler` runs on. `sdks` are directories that no search would find.
fn take(compiler: Option<&str>, sdks: &[String]) -> Result<Machine, String> {
    let compiler = Compiler::find(compiler)?;
    let mut machine = Machine::new(&compiler.target()?);
    machine.set_release(Some(compiler.release));
    machine.set_compiler(Some(&compiler.path));
    machine.set_vendor(compiler.vendor()?);
    machine.set_assumes_inputs(true);
    machine.set_gpus(compiler.gpus());
    machine.set_failing_tools(compiler.failing_tools());
    for name in relevant_variables() {
        env::var(name).iter().for_each(|value| machine.set_var(name, value));
    }
    let cwd = env::current_dir()
        .map_err(|error| format!("cannot tell the working directory: {error}"))?;
    let mut disk = Disk::new(machine, &cwd.to_string_lossy())?;
    places::record_all(&mut disk, &compiler, sdks)?;
    // Each thing that is found may send the driver on to the next.
    while follow_probes(&mut disk, &compiler) {}

    let mut machine = disk.into_machine();
    let mut vendor = machine.vendor().clone();
    vendor.unmodelled.extend(differences(&machine, &compiler)?);
    machine.set_vendor(vendor);
    Ok(machine)
}

fn plan(sample: &str, machine: &Machine, compiler: &Compiler) -> Plan {
    let words: Vec<&str> =
        [compiler.path.as_str(), "-###"].into_iter().chain(sample.split(' ')).collect();
    offplan_core::plan(&words, machine, compiler.release)
}

/// Records the paths that plans look for and the disk has. Says whether there were any.
fn follow_probes(disk: &mut Disk, compiler: &Compiler) -> bool {
    let probes = SAMPLES.iter().flat_map(|sample| plan(sample, disk.machine(), compiler).probes);
    let missing: BTreeSet<String> =
        probes.filter(|probe| !probe.found).map(|probe| probe.path).collect();
    let before = disk.recorded();
    missing.iter().for_each(|path| disk.record(path));
    disk.recorded() > before
}

/// What a vendor's patches or settings do that the snapshot does not describe.
fn differences(machine: &Machine, compiler: &Compiler) -> Result<Option<String>, String> {
    const NAMED: usize = 8;
    let mut differing = BTreeSet::new();
    for sample in CHECKS {
        let planned = plan(sample, machine, compiler);
        let real = compiler.jobs(&sample.split(' ').collect::<Vec<_>>())?;
        let planned = planned.jobs.iter().flat_map(|job| job.words().chain([job.program.as_str()]));
        let planned: BTreeSet<&str> = planned.filter(|word| !names_temporary(word)).collect();
        let real: BTreeSet<&str> = real
            .iter()
            .flatten()
            .map(String::as_str)
            .filter(|word| !names_temporary(word))
            .collect();
        differing.extend(real.symmetric_difference(&planned).map(|word| word.to_string()));
    }
    let named: Vec<String> = differing.into_iter().take(NAMED).collect();
    Ok((!named.is_empty())
        .then(|| format!("this vendor's build of clang (its jobs differ in {})", named.join(" "))))
}

/// The temporary files of /dev/null are called `null-…`.
fn names_temporary(word: &str) -> bool {
    word.contains("/null-")
}
