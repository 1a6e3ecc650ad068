//! Any text as a share link, and as the JSON inside one, which the checksum would otherwise hide.

#![no_main]
// The page's crate is only built as wasm, so its files are included here, with parts that go unused.
#![allow(dead_code)]

#[path = "../../crate-web/src/model/link.rs"]
mod link;
#[path = "../../crate-web/src/model/machine.rs"]
mod machine;
#[path = "../../crate-web/src/model/state.rs"]
mod state;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for state in [link::decode(text), link::from_json(text)].into_iter().flatten() {
        assert_eq!(link::decode(&link::encode(&state).unwrap()), Ok(state));
    }
});
