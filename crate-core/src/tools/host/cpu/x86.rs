//! x86-64.

use super::{Features, backend_option, named_processor};
use crate::Change;
use crate::options::Opt;
use crate::prelude::*;
use crate::session::{Args, Cx, Line};
use crate::triple::Triple;

pub(super) fn features(features: &mut Features, triple: &Triple) {
    let cx = features.cx;
    if cx.value("-mabi=").is_some_and(|abi| abi != "sysv") && cx.has(Change::X86ChecksAbi) {
        cx.unsupported_for_target("-mabi=", triple);
    }
    named_processor(cx, "-march=");
    speculation_features(features);
    let switches = cx.matching("m_x86_AVX10_Features_Group").into_iter();
    for opt in switches.chain(cx.matching(["m_x86_Features_Group", "-mgeneral-regs-only"])) {
        features.add(&|| {
            cx.take(opt);
            switched_features(cx, opt)
        });
    }
    features.add(&|| straight_line_hardening(cx).into());
    features.add_if_given("-mno-gather", "+prefer-no-gather");
    features.add_if_given("-mno-scatter", "+prefer-no-scatter");
    features.add_if_given("-mapx-inline-asm-use-gpr32", "+inline-asm-use-gpr32");
    if cx.release.has(Change::ThreeDNowIsGone) {
        for names in [&["-m3dnowa", "-mno-3dnowa", "-mno-3dnow"][..], &["-m3dnow", "-mno-3dnow"]] {
            if let Some(opt) = cx.last(names).filter(|opt| opt.is(names[0])) {
                cx.warn("", format!("the clang compiler does not support '{}'", opt.text()));
            }
        }
    }
    reserved_registers(features, triple);
}

/// The features that one `-m` switch names.
fn switched_features(cx: Cx, opt: &Opt) -> String {
    let name = opt.spelling().strip_prefix("-m").unwrap_or_default();
    let (sign, feature) = name.strip_prefix("no-").map_or(("+", name), |feature| ("-", feature));
    let signed = |names: &[&str]| names.iter().flat_map(|name| [sign, name, " "]).collect();
    match feature {
        "general-regs-only" => "-x87 -mmx -sse".into(),
        "apxf" => signed(&["egpr", "ndd", "ccmp", "nf", "zu", "push2pop2", "ppx"]),
        "apx-features=" => {
            let names = opt.values.iter().map(String::as_str);
            signed(&Vec::from_iter(names.filter(|name| passes_apx_feature(cx, opt, name))))
        }
        "evex512" | "avx10.1-256" | "avx10.2-256" if cx.has(Change::Avx10WidthsAreDeprecated) => {
            let message = format!(
                "argument '{}' is deprecated, no alternative argument provided because \
                 AVX10/256 is not supported and will be removed",
                if feature == "evex512" { name } else { feature }
            );
            cx.warn("deprecated", message);
            signed(&[feature])
        }
        "avx10.1-512" | "avx10.2-512" if cx.has(Change::Avx10WidthsAreDeprecated) => {
            let plain = feature.trim_end_matches("-512");
            cx.warn(
                "deprecated",
                format!("argument '{feature}' is deprecated, use '{plain}' instead"),
            );
            signed(&[feature])
        }
        "avx10.1" | "avx10.2" if opt.is("m_x86_AVX10_Features_Group") => {
            format!("{sign}{feature}-{}", if sign == "+" { 512 } else { 256 })
        }
        _ => signed(&[feature]),
    }
}

/// The parts of APX, each group with the first release that knows it.
const APX: [(u8, &[&str]); 3] = [
    (18, &["egpr", "push2pop2", "ppx", "ndd", "ccmp", "cf"]),
    (19, &["nf", "zu"]),
    (23, &["jmpabs"]),
];

fn passes_apx_feature(cx: Cx, opt: &Opt, name: &str) -> bool {
    let mut known = APX.iter().filter(|group| cx.release.is_within(group.0, u8::MAX));
    known.any(|group| group.1.contains(&name)) || {
        cx.unsupported_argument(opt, name);
        cx.has(Change::UnknownApxFeatureIsPassedOn)
    }
}

/// The defences against Spectre and load value injection, which exclude each other.
fn speculation_features(features: &mut Features) {
    const RETPOLINE: &str = "+retpoline-indirect-calls +retpoline-indirect-branches";
    let cx = features.cx;
    let first_on = |choices: &[[&'static str; 3]]| {
        cx.fact(|| choices.iter().find(|[on, off, _]| cx.enabled(on, off, false)).copied())
    };
    let direct = [
        ["-mretpoline", "-mno-retpoline", RETPOLINE],
        [
            "-mspeculative-load-hardening",
            "-mno-speculative-load-hardening",
            "+retpoline-indirect-calls",
        ],
    ];
    let thunk = [["-mretpoline-external-thunk", "-mno-retpoline-external-thunk", RETPOLINE]];
    let is_direct = direct.iter().any(|&[on, off, _]| cx.options.contains([on, off]));
    let spectre = first_on(if is_direct { &direct } else { &thunk });
    let injection = first_on(&[
        ["-mlvi-hardening", "-mno-lvi-hardening", "+lvi-load-hardening +lvi-cfi"],
        ["-mlvi-cfi", "-mno-lvi-cfi", "+lvi-cfi"],
    ]);
    for defence in [&spectre, &injection] {
        features.add(&|| defence.get(cx).map_or("", |choice| choice[2]).into());
    }
    let (spectre, mut injection) = (spectre.value.map(|it| it[0]), injection.value.map(|it| it[0]));
    let clash = |one: &str, other: &str| {
        cx.not_allowed_with(one.trim_start_matches('-'), other.trim_start_matches('-'));
    };
    let suppression = cx.fact(|| cx.enabled("-mseses", "-mno-seses", false));
    if suppression.value {
        let others = [injection.filter(|&option| option == "-mlvi-hardening"), spectre];
        others.into_iter().flatten().for_each(|other| clash(other, "-mseses"));
        features.list.push(suppression.with("+seses".into()));
        if !cx.given("-mno-lvi-cfi") {
            features.list.push(suppression.with("+lvi-cfi".into()));
            injection = Some("-mlvi-cfi");
        }
    }
    if let (Some(spectre), Some(injection)) = (spectre, injection) {
        clash(spectre, injection);
    }
}

fn straight_line_hardening(cx: Cx) -> &'static str {
    let opt = cx.has(Change::X86StraightLineHardening).then(|| cx.last("-mharden-sls="));
    let Some(Some(opt)) = opt else { return "" };
    match opt.value() {
        "all" => "+harden-sls-ijmp +harden-sls-ret",
        "return" => "+harden-sls-ret",
        "indirect-jmp" => "+harden-sls-ijmp",
        "none" => "",
        scope => {
            cx.unsupported_argument(opt, scope);
            ""
        }
    }
}

fn reserved_registers(features: &mut Features, triple: &Triple) {
    let cx = features.cx;
    if !cx.release.has(Change::X86ReservesRegisters) {
        return;
    }
    if cx.given("-ffixed-edi") {
        cx.unsupported_for_target("-ffixed-edi", triple);
    }
    let switch = features.list.iter().rfind(|feature| feature.value.get(1..) == Some("egpr"));
    let has_32_registers = switch.map(|feature| feature.value.starts_with('+'));
    for (number, opt) in super::numbered(cx, "-ffixed-r").filter(|(number, _)| *number >= 8) {
        if number >= 16 && has_32_registers.is_none() && cx.options.contains("-march=") {
            cx.not_modelled("whether the processor of -march= has APX's registers");
        }
        features.add(&|| {
            cx.take(opt);
            cx.has(Change::X86ReservesRegisters);
            if number < 16 || has_32_registers == Some(true) {
                return format!("+reserve-r{number}");
            }
            cx.unsupported_for_target(opt.spelling(), triple);
            String::new()
        });
    }
}

pub(super) fn abi_options(line: &mut Line) {
    let cx = line.cx;
    branch_alignment(line, "");
    super::red_zone(line);
    let reason = "Thread-local data is not reached straight through the segment register.";
    line.add_if("x86/tls-segment", reason, &["-mno-tls-direct-seg-refs"], || {
        !cx.enabled("-mtls-direct-seg-refs", "-mno-tls-direct-seg-refs", true)
    });
    super::implicit_float(line, &|| {
        let is_kernel_code = super::is_kernel_code(cx);
        let last =
            cx.last(["-msoft-float", "-mno-implicit-float", "-mno-soft-float", "-mimplicit-float"]);
        last.map_or(is_kernel_code, |opt| opt.is(["-msoft-float", "-mno-implicit-float"]))
    });
    assembly_syntax(line, true);
    let reason = "A call to a variadic function need not count its vector arguments in RAX.";
    line.add_if("x86/skip-rax", reason, &["-mskip-rax-setup"], || {
        cx.enabled("-mskip-rax-setup", "-mno-skip-rax-setup", false)
    });
    if cx.enabled("-miamcu", "-mno-iamcu", false) {
        cx.not_modelled("Intel's MCU ABI");
    }
    let reason = "The processor to schedule for: the one of -mtune, or a generic one if -march is not given either.";
    line.rule("x86/tune", reason, |args| {
        let by_default = if cx.given("-march=") { "" } else { "generic" };
        match named_processor(cx, "-mtune=").unwrap_or(by_default) {
            "" => {}
            name => args.add(&["-tune-cpu", name]),
        }
    });
}

pub(crate) fn assembly_syntax(line: &mut Line, has_inline_assembly: bool) {
    let cx = line.cx;
    line.rule("x86/syntax", "Chooses between AT&T and Intel assembly syntax.", |args| {
        let Some(opt) = cx.last("-masm=") else { return };
        let syntax = opt.value();
        if !matches!(syntax, "intel" | "att") {
            return cx.unsupported_argument(opt, syntax);
        }
        args.add(&["-mllvm", &format!("-x86-asm-syntax={syntax}")]);
        if has_inline_assembly {
            args.push(format!("-inline-asm={syntax}"));
        }
    });
}

/// For the compiler and assembler, or with a plugin's `prefix` for the linker.
pub(crate) fn branch_alignment(line: &mut Line, prefix: &str) {
    const KINDS: [&str; 6] = ["fused", "jcc", "jmp", "call", "ret", "indirect"];
    let cx = line.cx;
    let mut rule = |key: &str, option: &dyn Fn(&Opt) -> Option<String>| {
        let reason = "Branches are padded away from cache line boundaries, which some Intel processors handle slowly.";
        line.rule("x86/align-branches", reason, |args: &mut Args| {
            args.words.extend(
                cx.last(key).and_then(option).iter().flat_map(|it| backend_option(prefix, it)),
            );
        });
    };
    let number = |opt: &Opt, fits: fn(&u32) -> bool| {
        let number = opt.value().parse().ok().filter(fits);
        if number.is_none() {
            cx.error(format!("invalid argument '{}' to {}", opt.value(), opt.spelling()));
        }
        number
    };
    rule("-mbranches-within-32B-boundaries", &|_| {
        Some("-x86-branches-within-32B-boundaries".into())
    });
    rule("-malign-branch-boundary=", &|opt| {
        let size = number(opt, |size| *size >= 16 && size.is_power_of_two())?;
        Some(format!("-x86-align-branch-boundary={size}"))
    });
    rule("-malign-branch=", &|opt| {
        for kind in opt.values.iter().filter(|kind| !KINDS.contains(&kind.as_str())) {
            let kinds = KINDS.join(", ");
            cx.error(format!(
                "invalid argument '{kind}' to -malign-branch=; each element must be one of: {kinds}"
            ));
        }
        Some(format!("-x86-align-branch={}", opt.values.join("+")))
    });
    rule("-mpad-max-prefix-size=", &|opt| {
        Some(format!("-x86-pad-max-prefix-size={}", number(opt, |_| true)?))
    });
}
