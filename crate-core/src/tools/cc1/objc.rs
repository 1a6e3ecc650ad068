//! Objective-C's options. Clang reads most of them whatever the language of the source.

use super::{Rule, Unit};
use crate::numbers::version;
use crate::prelude::*;
use crate::session::Line;

pub(super) const MIGRATION: &[Rule] = rules! {
    Part(|line, u| {
        let reason = "Asks the Objective-C migrator for one kind of rewrite.";
        let switches = "migrate-literals migrate-subscripting migrate-property migrate-all \
            migrate-readonly-property migrate-readwrite-property migrate-property-dot-syntax \
            migrate-annotation migrate-instancetype migrate-ns-macros migrate-protocol-conformance \
            atomic-property returns-innerpointer-property ns-nonatomic-iosonly \
            migrate-designated-init allowlist-dir-path=";
        if u.options.flags().any(|opt| opt.key().starts_with("-objcmt-")) {
            for name in switches.parts(b' ') {
                line.forward_last("cc1/objc-migration", reason, &*["-objcmt-", name].concat());
            }
        }
    });
};

const FOUNDATION_ABIS: &str = "standalone objc swift swift-5.0 swift-4.2 swift-4.1";

pub(super) const LITERALS: &[Rule] = rules! {
    "core-foundation-abi" Write(|u, args| {
        match u.last("-fcf-runtime-abi=") {
        Some(opt) if is_among(opt.value(), FOUNDATION_ABIS) => args.render(opt),
        Some(opt) => u.error(format!(
            "invalid CoreFoundation Runtime ABI '{}'; must be one of 'objc', 'standalone', \
             'swift', 'swift-5.0', 'swift-4.2', 'swift-4.1'",
            opt.value()
        )),
        None => {}
    }
    }) "The layout of CoreFoundation's constant strings.";
    "string-class" Value("-fconstant-string-class=", "-fconstant-string-class")
        "The class of Objective-C's string literals.";
    "array-class" Value("-fconstant-array-class=", "-fconstant-array-class")
        "The class of Objective-C's constant arrays.";
    "dictionary-class" Value("-fconstant-dictionary-class=", "-fconstant-dictionary-class")
        "The class of Objective-C's constant dictionaries.";
    "integer-class" Value("-fconstant-integer-number-class=", "-fconstant-integer-number-class")
        "The class of Objective-C's constant integers.";
    "float-class" Value("-fconstant-float-number-class=", "-fconstant-float-number-class")
        "The class of Objective-C's constant floats.";
    "double-class" Value("-fconstant-double-number-class=", "-fconstant-double-number-class")
        "The class of Objective-C's constant doubles.";
};

pub(super) const RULES: &[Rule] = rules! {
    Part(runtime_options);
    If(|u| u.enabled("-fobjc-arc", "-fno-objc-arc", false), rules! {
        "objc-arc" Always("-fobjc-arc")
            "Objective-C's objects are reference-counted by the compiler.";
        "objc-arc-exceptions" When("-fobjc-arc-exceptions", |u| {
            u.enabled("-fobjc-arc-exceptions", "-fno-objc-arc-exceptions", u.is_cxx())
        }) "Counted references are released when an exception passes.";
    });
    If(|u| u.given("-fno-objc-arc"), rules! {
        Claim(&["-fobjc-arc-exceptions", "-fno-objc-arc-exceptions"]);
    });
    "objc-indirect-methods" Last("-fobjc-disable-direct-methods-for-testing")
        "Direct methods are sent as messages, so tests can replace them.";
    "app-extension" On("-fapplication-extension", "-fno-application-extension")
        "Only the APIs that Apple allows in app extensions may be used.";
};

struct Runtime<'a> {
    name: &'a str,
    version: Vec<u32>,
}

fn runtime<'a>(u: &Unit<'a>) -> Runtime<'a> {
    let asked = u.last(["-fnext-runtime", "-fgnu-runtime", "-fobjc-runtime="]);
    if let Some(opt) = asked.filter(|opt| opt.is("-fobjc-runtime=")) {
        let is_number = |text: &str| text.bytes().next().is_none_or(|first| first.is_ascii_digit());
        let (name, parts) = match opt.value().rsplit_once('-').filter(|split| is_number(split.1)) {
            Some((name, number)) => (name, version(number)),
            None => (opt.value(), Some(if opt.value() == "gnustep" { vec![1, 6] } else { vec![] })),
        };
        let is_known = is_among(name, "macosx macosx-fragile ios watchos gnustep gcc objfw");
        if !is_known || parts.is_none() {
            u.error(format!("unknown or ill-formed Objective-C runtime '{}'", opt.value()));
        }
        return Runtime {
            name: if is_known { name } else { "macosx" },
            version: parts.unwrap_or_default(),
        };
    }
    let (name, version) = match (asked.map(|opt| opt.is("-fnext-runtime")), is_fragile(u)) {
        (Some(true), _) => ("macosx", vec![]),
        (_, true) => ("gcc", vec![]),
        (Some(false), false) => ("gnustep", vec![2, 0]),
        (None, false) => ("gnustep", vec![]),
    };
    Runtime { name, version }
}

fn is_fragile(u: &Unit) -> bool {
    let checked = |option, choices| {
        let value = u.value(option)?;
        if !is_among(value, choices) {
            u.not_supported(value);
        }
        Some(value)
    };
    if let Some(abi) = checked("-fobjc-abi-version=", "1 2 3") {
        return !is_among(abi, "2 3");
    }
    let is_fragile = !u.enabled("-fobjc-nonfragile-abi", "-fno-objc-nonfragile-abi", false);
    if !is_fragile {
        checked("-fobjc-nonfragile-abi-version=", "1 2");
    }
    is_fragile
}

fn runtime_options(line: &mut Line, u: &Unit) {
    let Runtime { name, version } = runtime(u);
    line.rule("cc1/objc-runtime", "The runtime that Objective-C code would call.", |args| {
        let opt = u.last(["-fnext-runtime", "-fgnu-runtime", "-fobjc-runtime="]);
        opt.filter(|opt| opt.is("-fobjc-runtime=")).inspect(|opt| args.render(opt));
    });
    let is_newer = match (name, &version[..]) {
        ("gnustep", version) if u.triple.is_x86() => version >= &[1, 6],
        ("gnustep", version) => u.triple.is_aarch64() && version >= &[1, 9],
        ("macosx", [10] | [10, 0..6, ..]) => u.triple.is_x86(),
        _ => false,
    };
    let reason = "Objective-C messages use the runtime's newer entry points.";
    line.add_if("cc1/objc-dispatch", reason, &["-fobjc-dispatch-method=non-legacy"], || {
        !is_among(name, "gcc macosx-fragile")
            && !u.enabled("-fobjc-legacy-dispatch", "-fno-objc-legacy-dispatch", !is_newer)
    });
    line.rule("cc1/objc-thunks", "Direct methods check their receiver in a thunk.", |args| {
        let opt = u.last_unless(
            &["-fobjc-direct-precondition-thunk"],
            "-fno-objc-direct-precondition-thunk",
        );
        let Some(opt) = opt else { return };
        if !is_among(name, "gcc gnustep objfw") {
            return args.render(opt);
        }
        if name == "objfw" || !version.is_empty() {
            u.not_modelled(format!("{} with a versioned GNU runtime", opt.text()));
        }
        let why = format!("it is not currently supported for runtime '{name}'");
        u.warn("option-ignored", format!("ignoring '{}' option as {why}", opt.text()));
    });
}
