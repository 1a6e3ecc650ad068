//! What clang says about the options that nothing claimed.

use crate::Change;
use crate::options::table::Kind;
use crate::options::{Attribute, Opt};
use crate::plan::Job;
use crate::prelude::*;
use crate::session::Cx;

pub(super) fn report(cx: Cx, jobs: &[Job], has_actions: bool) {
    let warns = cx.error_count() == 0 && !cx.given("-Qunused-arguments");
    if !warns && !cx.has(Change::TargetOptionErrorsAlways) {
        return;
    }
    cx.claim(["-fdriver-only", "-###", "--driver-mode=", "--rsp-quoting="]);
    // Assembly files are often built with a compiler's flags, so those only get a warning.
    let refuses_foreign = !jobs.iter().any(|job| matches!(job.tool, "cc1as" | "as"))
        && (has_actions || !cx.has(Change::TargetOptionsNeedAnInput));
    let claimed_flags =
        cx.options.iter().filter(|opt| opt.row.kind == Kind::Flag && opt.is_claimed());
    let claimed_flags: Set<&str> = claimed_flags.map(Opt::key).collect();
    for opt in cx.options.iter().filter(|opt| !opt.is_claimed()) {
        if opt.has(Attribute::NeverUnused)
            || opt.row.kind == Kind::Flag && claimed_flags.contains(opt.key())
        {
            continue;
        }
        let is_foreign = opt.has(Attribute::TargetSpecific);
        cx.about(&opt.causes, || {
            if is_foreign && refuses_foreign {
                cx.unsupported_for_target(opt.spelling(), &cx.driver.target.value);
            } else if warns {
                cx.warn_unused(&opt.text());
            }
        });
    }
}
