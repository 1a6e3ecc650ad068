//! A byte for the release and the machine, then a command's words between spaces.

#![no_main]

use offplan_core::machine::Entry;
use offplan_core::{Machine, Release, plan};
use std::sync::LazyLock;

static SETUPS: LazyLock<Vec<(Release, Machine)>> = LazyLock::new(|| {
    let on = |name| {
        Release::all().map(move |release| (release, Machine::builtin(name, release).unwrap()))
    };
    Machine::builtins().iter().flat_map(|builtin| on(builtin.name)).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let (release, machine) = &SETUPS[usize::from(choice) % SETUPS.len()];
    let text = String::from_utf8_lossy(rest);
    // Further lines are the text of `@f` and `--config=./f`.
    let (command, file) = text.split_once('\n').unwrap_or((&text, ""));
    let mut machine = machine.clone();
    machine.insert("f", Entry::text(file)).unwrap();
    plan(&command.split(' ').collect::<Vec<_>>(), &machine, *release);
});
