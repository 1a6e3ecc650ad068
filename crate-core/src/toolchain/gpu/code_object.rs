//! The version of AMD's code object format.

use crate::Change;
use crate::numbers::any_radix;
use crate::options::Opt;
use crate::session::Cx;

const OLD_SPELLINGS: [(&str, u32); 2] = [("-mno-code-object-v3", 2), ("-mcode-object-v3", 3)];

/// The option that chooses the version, if there is one.
pub(crate) fn code_object_option<'a>(cx: Cx<'a>) -> Option<&'a Opt> {
    cx.last(["-mcode-object-version=", "-mcode-object-v3", "-mno-code-object-v3"])
}

fn requested(opt: &Opt) -> Option<u32> {
    let old = OLD_SPELLINGS.iter().find(|row| opt.is(row.0));
    old.map(|row| row.1).or_else(|| any_radix(opt.value())?.try_into().ok())
}

pub(crate) fn code_object_version(cx: Cx) -> u32 {
    code_object_option(cx).and_then(requested).unwrap_or_else(|| {
        if cx.has(Change::CodeObjectV6ByDefault) {
            6
        } else if cx.has(Change::CodeObjectV5ByDefault) {
            5
        } else {
            4
        }
    })
}

pub(super) fn check(cx: Cx) {
    for (name, version) in OLD_SPELLINGS.into_iter().filter(|row| cx.given(row.0)) {
        let better = format!("-mcode-object-version={version}");
        cx.warn("deprecated", format!("argument '{name}' is deprecated, use '{better}' instead"));
    }
    cx.uncited(|| {
        let Some(opt) = code_object_option(cx) else { return };
        let version = requested(opt);
        let is_known = match version {
            Some(2 | 3) => cx.has(Change::AcceptsCodeObjectV2AndV3),
            Some(4) => true,
            Some(5) => cx.has(Change::AcceptsCodeObjectV5),
            Some(6) => cx.has(Change::AcceptsCodeObjectV6),
            _ => false,
        };
        if !is_known {
            cx.invalid_integer(opt, opt.value());
        }
        if matches!(version, None | Some(6)) && cx.has(Change::WarnsOfCodeObjectV6) {
            let message = "code object v6 is still in development and not ready for production use \
                           yet; use at your own risk";
            cx.warn("", message);
        }
    });
}
