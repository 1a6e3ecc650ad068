//! Any text as an arch or a target ID, in each place that takes one.

#![no_main]

use offplan_core::{Machine, Release, plan};
use std::sync::LazyLock;

static MACHINE: LazyLock<Machine> =
    LazyLock::new(|| Machine::builtin("workstation", Release::default()).unwrap());

const COMMANDS: [&str; 6] = [
    "clang++ -c a.hip --offload-arch=%",
    "clang++ -fgpu-rdc a.hip --offload-arch=gfx90a:xnack+ --offload-arch=% --no-offload-arch=gfx908",
    "clang++ a.cu --offload-arch=% -Xarch_% -O1",
    "clang -fopenmp a.c --offload-arch=%",
    "clang -fopenmp a.c -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=%",
    "clang --target=amdgcn-amd-amdhsa -mcpu=% a.c",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, id)) = bytes.split_first() else { return };
    let (choice, id, releases) =
        (usize::from(choice), String::from_utf8_lossy(id), Release::all().count());
    let words: Vec<String> = COMMANDS[choice / releases % COMMANDS.len()]
        .split(' ')
        .map(|word| word.replace('%', &id))
        .collect();
    plan(&words, &MACHINE, Release::all().nth(choice % releases).unwrap());
});
