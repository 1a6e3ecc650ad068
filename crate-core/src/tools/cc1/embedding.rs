//! `-fembed-bitcode`: the backend gets few options, so that the bitcode alone gives the object.

use super::{Rule, Unit, action, codegen, float, optimizer};
use crate::Change;
use crate::actions::ActionKind;
use crate::prelude::*;
use crate::session::Args;
use crate::tools::gpu;

pub(super) fn is_wanted(u: &Unit) -> bool {
    embeds(u) && (u.does(ActionKind::Backend) || u.does(ActionKind::Assemble))
}

pub(super) fn embeds(u: &Unit) -> bool {
    *u.driver.embeds_bitcode.get(u.cx) && !u.uses_lto()
}

pub(super) const MARKER: &[Rule] = rules! {
    "bitcode-marker" When("-fembed-bitcode=marker", |u| {
        *u.driver.embeds_bitcode_marker.get(u.cx) && !u.uses_lto()
    }) "The object gets an empty section where its bitcode would be.";
};

pub(super) const RULES: &[Rule] = rules! {
    "embed-bitcode" Last("-fembed-bitcode=")
        "The object carries the bitcode that it was made from.";
    "embedded-is-optimised" When("-disable-llvm-passes", embeds)
        "The job that made the bitcode has already optimised it.";
    Part(|line, u| gpu::target_options(line, u.step));
    Check(refuse_unrecorded_options);
    Table(codegen::TAIL_CALLS);
    Table(float::RULES);
    "embedded-abi" Write(|u, args| {
        if u.triple.is_aarch64() {
            args.add(&["-target-abi", u.value("-mabi=").unwrap_or("aapcs")]);
        }
    }) "Bitcode does not record the calling convention's variant.";
    Without(Change::OptLevelComesEarly, optimizer::LEVEL);
    Table(action::OUTPUT);
    "embedded-inputs" Write(inputs) "The bitcode to turn into an object.";
};

fn inputs(u: &Unit, args: &mut Args) {
    for file in u.step.inputs {
        action::language(u, file, args);
        action::input(u, file, args);
    }
}

/// Options that change the object in ways that the embedded bitcode would not record.
const UNRECORDED: &str = "-mkernel -fapple-kext -ffunction-sections -fno-function-sections \
    -fdata-sections -fno-data-sections -fbasic-block-sections= -funique-internal-linkage-names \
    -fno-unique-internal-linkage-names -funique-section-names -fno-unique-section-names \
    -funique-basic-block-section-names -fno-unique-basic-block-section-names -mrestrict-it \
    -mno-restrict-it -mstackrealign -mno-stackrealign -mstack-alignment= -mcmodel= -mlong-calls \
    -mno-long-calls -ggnu-pubnames -gdwarf-aranges -fdebug-types-section -fno-debug-types-section \
    -fdwarf-directory-asm -fno-dwarf-directory-asm -mrelax-all -mno-relax-all -ftrap-function= \
    -ffixed-r9 -mfix-cortex-a53-835769 -mno-fix-cortex-a53-835769 -ffixed-x18 -mglobal-merge \
    -mno-global-merge -mred-zone -mno-red-zone -Wa, -Xassembler -mllvm";

fn refuse_unrecorded_options(u: &Unit) {
    for opt in u.options.flags().filter(|opt| is_among(opt.key(), UNRECORDED)) {
        u.error(format!("{} is not supported with -fembed-bitcode", opt.spelling()));
    }
}
