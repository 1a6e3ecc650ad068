//! The assemblers, and the programs that split debug info off their objects.

use crate::jobs::Step;
use crate::prelude::*;
use crate::session::{Cx, Line};

pub(super) fn with_clang(cx: Cx, step: &Step) {
    cx.not_modelled("the integrated assembler's own job");
    step.run(step.job("cc1as", cx.driver.clang.clone(), Line::new(cx)));
}

pub(super) fn with_gnu_as(cx: Cx, step: &Step) {
    cx.not_modelled("the GNU assembler");
    step.run(step.job("as", step.toolchain.program(cx, "as"), Line::new(cx)));
}

/// The objcopy jobs that split debug info off an object.
pub(crate) fn split_debug_info(cx: Cx, step: &Step, dwo: &str) {
    let object = step.output;
    let run = |rule, reason, option, output: Option<&str>| {
        let mut line = Line::new(cx);
        line.rule(rule, reason, |args| {
            cx.peek("-gsplit-dwarf");
            args.add(&[option, object.name(cx)]);
            args.add(output.as_slice());
        });
        let mut job = step.job("objcopy", step.toolchain.program(cx, "objcopy"), line);
        job.inputs = vec![object.path.value.clone()];
        job.outputs = vec![output.unwrap_or(&object.path.value).to_owned()];
        step.run(job);
    };
    let reason =
        "The GNU assembler cannot split debug info itself, so it is copied out of the object.";
    run("objcopy/extract", reason, "--extract-dwo", Some(dwo));
    run(
        "objcopy/strip",
        "The debug info that was copied out is removed from the object.",
        "--strip-dwo",
        None,
    );
}
