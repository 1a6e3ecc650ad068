//! Runs the check files under `cargo test`, natively or with wasm-bindgen-test.

use offplan_core::check;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn cuda() {
    check::assert(include_str!("../plans/cuda.offplan"), &[]);
}

#[test]
fn hip() {
    check::assert(include_str!("../plans/hip.offplan"), &[]);
}
