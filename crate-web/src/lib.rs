//! The offplan playground, the `<offload-plan>` element and the JavaScript API.
//!
//! `model` is plain Rust, `view` draws a plan anywhere, and `playground` is the page around it.
//! Loading the wasm starts nothing: the page calls `startPlayground`.

mod dom;
mod explain;
mod model;
mod playground;
mod view;
