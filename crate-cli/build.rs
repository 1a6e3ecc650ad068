//! Links the CLI statically where that works. Loading shared libraries takes a fifth of a run.
//!
//! `-Ctarget-feature=+crt-static` would do it, but a package cannot ask for that flag.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;

const OPT_OUT: &str = "OFFPLAN_LINK_DYNAMICALLY";
/// The shared libraries that rustc names for `std` on Linux with glibc.
const SHARED: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
/// A linker script that stands in for each of them.
const ARCHIVES: &str = "GROUP(-l:libc.a -l:libm.a -lgcc_eh -lgcc)\n";

fn main() {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let is_wanted = env::var_os(OPT_OUT).is_none()
        && var("TARGET").ends_with("-linux-gnu")
        && var("TARGET") == var("HOST");
    let folder = var("OUT_DIR");
    let arguments = ["-static".to_owned(), format!("-L{folder}")];
    if is_wanted && works(Path::new(&folder), &arguments).unwrap_or(false) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Whether a trial program links and runs. It does not where the static archives are missing.
fn works(folder: &Path, arguments: &[String]) -> std::io::Result<bool> {
    for name in SHARED {
        fs::write(folder.join(format!("lib{name}.so")), ARCHIVES)?;
    }
    fs::write(folder.join("trial.rs"), "fn main() { std::thread::spawn(|| ()).join().unwrap() }")?;
    let mut rustc = Command::new(var("RUSTC"));
    rustc.current_dir(folder).arg("trial.rs");
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(rustc.output()?.status.success()
        && Command::new(folder.join("trial")).output()?.status.success())
}
