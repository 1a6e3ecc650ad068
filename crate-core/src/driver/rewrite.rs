//! The few options that the driver rewrites before any toolchain sees them.

use crate::options::table::Kind;
use crate::options::{Opt, Options};
use crate::session::Cx;

pub(super) fn rewrite(cx: Cx) -> Options {
    let without_libraries = ["-nostdlib", "-nostdlib++", "-nodefaultlibs"].map(|key| cx.given(key));
    let mut options = Options::default();
    let mut excused = false;
    for opt in cx.options.iter() {
        if excused {
            opt.claim();
        }
        let mut add =
            |spelling: &str, values: &[&str]| options.push(made_from(cx, opt, spelling, values));
        match (opt.key(), opt.value()) {
            ("--start-no-unused-arguments", _) => excused = true,
            ("--end-no-unused-arguments", _) => excused = false,
            ("-Wl," | "-Xlinker", _) if opt.values.iter().any(|value| value == "--no-demangle") => {
                add("-Z-Xlinker-no-demangle", &[]);
                let others = opt.values.iter().filter(|value| *value != "--no-demangle");
                others.for_each(|value| add("-Xlinker", &[value]));
            }
            ("-Wp,", dependencies @ ("-MD" | "-MMD")) => {
                add(dependencies, &[]);
                if let [_, file] = &opt.values[..] {
                    add("-MF", &[file]);
                }
            }
            ("-l", "stdc++") if !without_libraries.contains(&true) => {
                add("-Z-reserved-lib-stdc++", &[])
            }
            ("-l", "cc_kext") => add("-Z-reserved-lib-cckext", &[]),
            ("--", _) if opt.row.kind == Kind::Remaining => {
                opt.claim();
                opt.values
                    .iter()
                    .for_each(|file| options.push(cx.make("<input>", &[file], &opt.causes)));
            }
            _ => options.push(opt.clone()),
        }
    }
    options
}

fn made_from(cx: Cx, base: &Opt, spelling: &str, values: &[&str]) -> Opt {
    cx.make(spelling, values, &Default::default()).derived_from(base)
}
