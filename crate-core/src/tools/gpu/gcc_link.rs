//! The link for a target that clang has no toolchain for, which it leaves to `gcc`.

use super::add_output;
use crate::jobs::Step;
use crate::options::Attribute;
use crate::session::{Cx, Line, Mode};

pub(super) fn construct(cx: Cx, step: &Step) {
    let mut line = Line::new(cx);
    for opt in cx.options.iter().filter(|opt| !opt.has(Attribute::LinkerInput)) {
        if opt.is("Link_Group") || opt.has(Attribute::LinkOption) {
            line.rule(
                "gcc/link-option",
                "gcc runs the linker, so it gets every option for linking.",
                |args| {
                    cx.take(opt);
                    args.render(opt);
                },
            );
        }
    }
    add_output(&mut line, "gcc/output", "The linked program.", step);
    let reason = "Clang hands the assembler's options to every gcc that it runs.";
    line.forward_values("gcc/assembler-option", reason, ["-Wa,", "-Xassembler"]);
    for input in step.inputs {
        if input.file_type.is_llvm_ir() {
            super::nvlink::refuse_bitcode(cx, step);
        }
        line.rule(
            "gcc/input",
            "An object, a library or a linker option, in the command's order.",
            |args| {
                match &input.option {
                    Some(opt) if opt.is("-Z-reserved-lib-stdc++") => args.push("-lstdc++"),
                    Some(opt) => args.render(opt),
                    None => args.push(input.name(cx)),
                }
                input.option.iter().for_each(|opt| cx.cite(&opt.causes));
            },
        );
    }
    let usual = if cx.driver.mode.value == Mode::Cxx { "g++" } else { "gcc" };
    let name = cx.value("-ccc-gcc-name").filter(|name| !name.is_empty()).unwrap_or(usual);
    step.run(step.job("ld", step.toolchain.program(cx, name), line));
}
