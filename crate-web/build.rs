//! For `cargo xtask dist`, keeps the linker's relocations in the wasm: they say what refers to what.

const ASKED: &str = "OFFPLAN_KEEP_RELOCATIONS";

fn main() {
    println!("cargo::rerun-if-env-changed={ASKED}");
    if std::env::var_os(ASKED).is_some() {
        println!("cargo::rustc-link-arg-cdylib=--emit-relocs");
    }
}
