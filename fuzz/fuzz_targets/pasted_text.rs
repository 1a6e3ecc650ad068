//! Any bytes, read as a dropped file and planned as a build.

#![no_main]

use offplan_core::paste::{self, Build, Reader};
use offplan_core::{Machine, Release};
use std::sync::LazyLock;

static MACHINE: LazyLock<Machine> =
    LazyLock::new(|| Machine::builtin("workstation", Release::default()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = paste::decode(bytes) else { return };
    let mut build = Build::default();
    for item in Reader::new(&text, &MACHINE).take(8) {
        let spans = match item {
            Ok(command) => {
                assert_eq!(command.words.len(), command.spans.len());
                // Planning takes far longer than reading, and has a target of its own.
                let notes = match bytes.len() % 16 {
                    0 => build.add(&command, &MACHINE, command.release.unwrap_or_default()).notes,
                    _ => command.notes,
                };
                let noted = notes.into_iter().filter_map(|note| note.span);
                noted.chain(command.spans).chain([command.span]).collect()
            }
            Err(error) => Vec::from_iter(error.span),
        };
        // The page slices the text by these.
        assert!(spans.into_iter().all(|span| text.get(span).is_some()));
    }
    build.advice();
});
