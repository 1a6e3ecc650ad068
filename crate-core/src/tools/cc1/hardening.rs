//! Defences against exploits: guards on the stack, initialised variables and checked branches.

use super::layout::not_a_power_of_two;
use super::unit::{bare_name, is_cpu};
use super::{Rule, Unit};
use crate::Change;
use crate::numbers::decimal;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::{Args, Line};

pub(super) const STACK: &[Rule] = rules! {
    "load-hardening" On("-mspeculative-load-hardening", "-mno-speculative-load-hardening")
        "Loads on a mispredicted path yield nothing, which defeats Spectre.";
    If(|u| !u.triple.is_nvptx(), rules! {
        "stack-protector" Write(|u, args| {
            args.words.extend(
                protection(u)
                    .into_iter()
                    .flat_map(|level| ["-stack-protector".to_owned(), level.to_owned()]),
            )
        })
            "A canary guards functions with buffers (1), with any array too (2), or all (3).";
        Part(buffer_size);
        Part(guard);
    });
    If(
        |u| {
            u.triple.is_x86() || u.triple.is_aarch64() && u.has(Change::AArch64StackClashProtection)
        },
        rules! {
            "stack-clash" On("-fstack-clash-protection", "-fno-stack-clash-protection")
                "A large frame touches each page as it grows, so it cannot jump the guard page.";
        }
    );
    "initialise-locals" Write(initialise_locals)
        "Local variables never start with what the stack held before.";
    "initialise-first" Write(|u, args| {
        initialisation_limit(u, "-ftrivial-auto-var-init-stop-after=", "", args)
    }) "Only this many variables are initialised, to find the one that matters.";
    "initialise-small" Write(|u, args| {
        initialisation_limit(u, "-ftrivial-auto-var-init-max-size=", " (in bytes)", args)
    }) "Larger variables stay uninitialised, to save time.";
    "swift-frames" Last("-fswift-async-fp=")
        "Whether frames of Swift's async functions are marked.";
    "realign-stack" On("-mstackrealign", "-mno-stackrealign")
        "Every function aligns the stack itself, whoever called it.";
    "stack-alignment" Write(stack_alignment)
        "The stack is assumed to be aligned to this many bytes.";
    "probe-size" Write(|u, args| {
        let size =
            u.value("-mstack-probe-size=").map(|size| if size.is_empty() { "0" } else { size });
        args.words.extend(size.map(|size| ["-mstack-probe-size=", size].concat()));
    }) "A growing stack is touched at this interval.";
    "no-probes" Off("-mstack-arg-probe", "-mno-stack-arg-probe")
        "Large frames do not touch the stack as they grow.";
    "arm-it-blocks" Write(|u, args| match u.last(["-mrestrict-it", "-mno-restrict-it"]) {
        Some(opt) if opt.is("-mrestrict-it") => args.add(&["-mllvm", "-arm-restrict-it"]),
        Some(_) if u.has(Change::CompilerTakesDriverSpellings) => {
            args.add(&["-mllvm", "-arm-default-it"])
        }
        Some(_) => args.add(&["-mllvm", "-arm-no-restrict-it"]),
        None => {}
    }) "Whether 32-bit Arm code avoids complex conditional blocks. Other targets ignore it.";
};

fn protection(u: &Unit) -> Option<&'static str> {
    const LEVELS: [&str; 3] =
        ["-fstack-protector", "-fstack-protector-strong", "-fstack-protector-all"];
    let opt = u.last_unless(&LEVELS, "-fno-stack-protector")?;
    LEVELS.into_iter().zip(["1", "2", "3"]).find(|level| opt.is(level.0)).map(|level| level.1)
}

fn buffer_size(line: &mut Line, u: &Unit) {
    for opt in u.matching("--param") {
        let Some(size) = opt.value().strip_prefix("ssp-buffer-size=") else { continue };
        line.rule("cc1/protected-buffers", "Buffers of at least this size get a canary.", |args| {
            u.take(opt);
            protection(u).inspect(|_| args.add(&["-stack-protector-buffer-size", size]));
        });
    }
}

/// Where the canary's value comes from. The first bad value hides the options after it.
fn guard(line: &mut Line, u: &Unit) {
    const OPTIONS: [&str; 6] = [
        "-mstack-protector-guard=",
        "-mstack-protector-guard-offset=",
        "-mstack-protector-guard-reg=",
        "-mstack-protector-guard-symbol=",
        "-mstack-protector-guard-value-width=",
        "-mstack-protector-guard-record",
    ];
    let mut is_valid = true;
    for name in OPTIONS {
        line.rule("cc1/stack-guard", "Says where the stack canary's value is kept.", |args| {
            if is_valid && let Some(opt) = u.last(name) {
                is_valid = check_guard(u, opt);
                if is_valid && name != OPTIONS[4] {
                    args.render(opt);
                }
            }
        });
    }
}

fn check_guard(u: &Unit, opt: &Opt) -> bool {
    let (value, name, is_x86) = (opt.value(), bare_name(opt), u.triple.is_x86());
    let one_of = |choices: &str, shown: &str| {
        let is_valid = is_among(value, choices);
        if !is_valid {
            u.error(format!("invalid value '{value}' in '{name}', expected one of: {shown}"));
        }
        is_valid
    };
    let plainly = |is_valid: bool| {
        if !is_valid {
            u.invalid_value_of(opt, value);
        }
        is_valid
    };
    match name.trim_start_matches("mstack-protector-guard") {
        "-record" => u.requires(opt, false),
        "-symbol=" => {
            let is_name = value.starts_with(|first: char| !first.is_ascii_digit())
                && value.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            if !is_name {
                u.only_allowed_with(name, "legal symbol name");
            }
            is_name
        }
        "-value-width=" => {
            u.requires(opt, u.triple.is_aarch64());
            let width = decimal::<u32>(value);
            if width.is_some_and(|bytes| bytes != 4 && bytes != 8) {
                u.error(format!("invalid integral value '{value}' in '{name}'"));
            }
            plainly(width.is_some())
        }
        "-offset=" => {
            u.requires(opt, is_cpu(u.triple));
            plainly(decimal::<i32>(value).is_some())
        }
        _ if !u.requires(opt, is_cpu(u.triple)) => true,
        "=" if is_x86 => one_of("tls global", "tls global"),
        "=" => one_of("sysreg global", "sysreg global"),
        _ if is_x86 => one_of("fs gs", "fs gs"),
        _ if u.has(Change::MoreGuardRegisters) => one_of(
            "sp_el0 tpidrro_el0 tpidr_el0 tpidr_el1 tpidr_el2 far_el1 far_el2",
            "{sp_el0, tpidrro_el0, tpidr_el[012], far_el[12]}",
        ),
        _ => plainly(value == "sp_el0"),
    }
}

fn initialise_locals(u: &Unit, args: &mut Args) {
    let all = u.matching("-ftrivial-auto-var-init=").into_iter().inspect(|opt| opt.claim());
    let valid = all.filter(|opt| u.choice(opt, "uninitialized zero pattern").is_some());
    let Some(opt) = valid.fold(None, |_, opt| Some(opt)) else { return };
    const CONSENT: &str =
        "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";
    if opt.value() == "zero" && u.has(Change::ZeroInitialisationNeedsConsent) && !u.given(CONSENT) {
        u.error(format!(
            "'-ftrivial-auto-var-init=zero' hasn't been enabled; enable it at your own peril for \
             benchmarking purpose only with '{CONSENT}'"
        ));
    }
    u.take(opt);
    args.render(opt);
}

fn initialisation_limit(u: &Unit, option: &str, unit: &str, args: &mut Args) {
    let Some(opt) = u.last(option) else { return };
    if u.value("-ftrivial-auto-var-init=").is_none_or(|how| how == "uninitialized") {
        let needed = "'-ftrivial-auto-var-init=zero' or '-ftrivial-auto-var-init=pattern'";
        u.error(format!("'{option}*' is used without {needed}"));
    }
    match decimal::<i32>(opt.value()) {
        Some(1..) => {}
        Some(_) => u.error(format!("'{option}*' only accepts positive integers{unit}")),
        None => u.not_modelled(format!(
            "{option} with a value that is no number, which may crash clang,"
        )),
    }
    args.render(opt);
}

fn stack_alignment(u: &Unit, args: &mut Args) {
    let Some(opt) = u.last("-mstack-alignment=") else { return };
    match decimal::<u64>(opt.value()) {
        _ if !u.has(Change::StackAlignmentChecked) => args.render(opt),
        Some(bytes) if bytes.count_ones() < 2 => args.render(opt),
        Some(_) => not_a_power_of_two(u, opt),
        None => u.invalid_argument(opt),
    }
}

pub(super) const BRANCHES: &[Rule] = rules! {
    If(|u| u.given("-fcf-protection="), rules! {
        "branch-protection" Last("-fcf-protection=")
            "The processor checks where indirect branches and returns land.";
        "branch-labels" Last("-mcf-branch-label-scheme=")
            "How the landing places of indirect branches are labelled.";
    });
    "sealed-branches" When("-mibt-seal", |u| {
        u.options.contains("-mibt-seal") && u.uses_lto() && u.given("-mibt-seal")
    }) "The link removes landing marks from functions whose address is never taken.";
    "return-thunk" Last("-mfunction-return=")
        "Whether functions return through a thunk that defeats speculation.";
    "branch-prefix" Last("-mindirect-branch-cs-prefix")
        "Calls to branch thunks get a prefix, leaving room to patch them.";
};
