//! One test program, so that it is linked once. It runs natively and under wasm-bindgen-test.

mod changes;
mod check_files;
mod citations;
mod explain;
mod inner_jobs;
mod limits;
mod properties;
mod recorded;

/// `#[test]` on whichever platform this is.
#[cfg(not(target_arch = "wasm32"))]
use std::prelude::v1::test as check;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as check;
