//! Any text as a machine file. One that is accepted survives a round trip, and can be planned on.

#![no_main]

use offplan_core::{Machine, plan};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(machine) = Machine::from_json(text) else { return };
    assert_eq!(Machine::from_json(&machine.to_json()).as_ref(), Ok(&machine));
    for language in ["cuda", "hip"] {
        let words = ["clang++", "--offload-arch=native", "-x", language, "/dev/null"];
        plan(&words, &machine, machine.release().unwrap_or_default());
    }
});
