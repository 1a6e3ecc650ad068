//! XRay, which leaves patchable gaps in functions for tracing at run time.

use super::pic;
use crate::Change;
use crate::jobs::Step;
use crate::prelude::*;
use crate::session::{Args, Cx, Line};
use crate::toolchain::Toolchain;

const LISTS: [&str; 3] =
    ["-fxray-always-instrument=", "-fxray-never-instrument=", "-fxray-attr-list="];

pub(super) struct XRay<'a> {
    is_shared: bool,
    links_runtime: bool,
    /// The kinds of event to instrument, as the compiler spells them.
    bundle: String,
    /// Each option that names a list of functions, with the file.
    lists: Vec<(&'static str, &'a str)>,
    modes: Vec<&'a str>,
}

impl<'a> XRay<'a> {
    /// Nothing, unless XRay is on.
    fn parse(cx: Cx<'a>, toolchain: &'a Toolchain) -> Option<XRay<'a>> {
        // Older releases read the options once, before they are translated for any job.
        let is_per_job = cx.release.has(Change::XRayIsReadForEachJob);
        let cx = if is_per_job { cx } else { cx.with(&toolchain.options) };
        if !cx.enabled("-fxray-instrument", "-fno-xray-instrument", false) {
            return None;
        }
        let is_first = !toolchain.system.xray_checked.replace(true) || is_per_job;
        let triple = &toolchain.triple;
        if triple.is_gpu() && is_first {
            if cx.has(Change::XRayFlagsAreForwarded) {
                cx.unsupported_for_target("-fxray-instrument", triple);
            } else {
                cx.error(format!(
                    "the clang compiler does not support '-fxray-instrument on {triple}'"
                ));
            }
        }
        let is_shared = cx.enabled("-fxray-shared", "-fno-xray-shared", false);
        if is_shared && is_first {
            if triple.is_gpu() {
                cx.unsupported_for_target("-fxray-shared", triple);
            }
            if pic::pic(cx, toolchain).value.level == 0 {
                cx.error("option '-fxray-shared' cannot be specified without '-fPIC'");
            }
        }
        if let Some(opt) =
            cx.uncited(|| cx.last("-fpatchable-function-entry=")).filter(|_| is_first)
        {
            cx.not_allowed_with("-fxray-instrument", opt.spelling());
        }
        let links = cx.last(["-fxray-link-deps", "-fno-xray-link-deps", "-fnoxray-link-deps"]);
        let mut lists = Vec::new();
        let bundle = bundle(cx);
        for (option, file) in LISTS
            .into_iter()
            .flat_map(|option| cx.values(option).into_iter().map(move |file| (option, file)))
        {
            if cx.input_exists(file) {
                lists.push((option, file));
            } else if is_first {
                cx.error(format!("no such file or directory: '{file}'"));
            }
        }
        let links_runtime = links.is_none_or(|opt| opt.is("-fxray-link-deps"));
        Some(XRay { is_shared, links_runtime, bundle, lists, modes: modes(cx) })
    }

    /// The parts of compiler-rt that a link needs.
    pub fn runtimes(cx: Cx<'a>, toolchain: &'a Toolchain) -> Vec<&'a str> {
        let Some(xray) = XRay::parse(cx, toolchain).filter(|xray| xray.links_runtime) else {
            return Vec::new();
        };
        match (cx.given("-shared"), xray.is_shared) {
            (true, true) => vec!["xray-dso"],
            (true, false) => Vec::new(),
            (false, _) => ["xray"].into_iter().chain(xray.modes).listed(),
        }
    }
}

fn listed<'a>(cx: Cx<'a>, option: &str) -> Vec<&'a str> {
    let values = cx.values(option);
    let all = if values.is_empty() { vec!["all"] } else { values };
    all.into_iter().flat_map(|list| list.parts(b',')).filter(|item| !item.is_empty()).listed()
}

fn modes(cx: Cx<'_>) -> Vec<&str> {
    let mut modes = Vec::new();
    for mode in listed(cx, "-fxray-modes=") {
        match mode {
            "none" => modes.clear(),
            "all" => modes.extend(["xray-fdr", "xray-basic"]),
            _ => modes.push(mode),
        }
    }
    sort_unique(&mut modes);
    modes
}

fn bundle(cx: Cx) -> String {
    let option = "-fxray-instrumentation-bundle=";
    let (mut entry, mut exit, mut custom) = (false, false, false);
    let items = listed(cx, option);
    for &item in &items {
        match item {
            "all" | "none" if items.len() == 1 => return item.into(),
            "all" | "none" => cx.not_modelled("a list of XRay events that holds all or none"),
            "function" => (entry, exit) = (true, true),
            "function-entry" => entry = true,
            "function-exit" => exit = true,
            "custom" => custom = true,
            _ => cx.error(format!("invalid value '{item}' in '{option}'")),
        }
    }
    let functions = match (entry, exit) {
        (true, true) => "function",
        (true, false) => "function-entry",
        (false, true) => "function-exit",
        (false, false) if custom => "",
        (false, false) => "none",
    };
    [functions, if custom { "custom" } else { "" }].concat()
}

/// The value of a numeric option, which is an error outside `range`.
fn number(cx: Cx, option: &str, range: core::ops::Range<i64>) -> Option<i64> {
    let opt = cx.last(option)?;
    let number = opt.value().parse().ok().filter(|number| range.contains(number));
    if number.is_none() {
        cx.not_modelled(format!("the value in {}", opt.text()));
    }
    number
}

fn limits(cx: Cx, args: &mut Args) {
    let most = i64::from(i32::MAX);
    let threshold = number(cx, "-fxray-instruction-threshold=", 0..most);
    let write = |args: &mut Args, option: &str, value: Option<i64>| {
        args.words.extend(value.map(|value| format!("{option}{value}")));
    };
    let is_forwarded = cx.has(Change::XRayFlagsAreForwarded);
    write(args, "-fxray-instruction-threshold=", threshold.filter(|_| is_forwarded));
    let groups = number(cx, "-fxray-function-groups=", 1..most);
    write(args, "-fxray-function-groups=", groups.filter(|&groups| groups > 1));
    let selected = number(cx, "-fxray-selected-function-group=", 0..groups.unwrap_or(1));
    write(args, "-fxray-selected-function-group=", selected.filter(|&selected| selected > 0));
    write(args, "-fxray-instruction-threshold=", (!is_forwarded).then(|| threshold.unwrap_or(200)));
}

pub(crate) fn xray(line: &mut Line, step: &Step) {
    let cx = line.cx;
    let reason = "Functions get gaps that XRay can patch at run time, to trace the calls that these settings select.";
    line.rule("xray/instrument", reason, |args| {
        let Some(xray) = XRay::parse(cx, step.toolchain) else { return };
        args.push("-fxray-instrument");
        let switches = [
            ["-fxray-always-emit-customevents", "-fno-xray-always-emit-customevents"],
            ["-fxray-always-emit-typedevents", "-fno-xray-always-emit-typedevents"],
            ["-fxray-ignore-loops", "-fno-xray-ignore-loops"],
            ["-fno-xray-function-index", "-fxray-function-index"],
        ];
        switches
            .iter()
            .filter(|[on, off]| cx.enabled(on, off, false))
            .for_each(|[on, _]| args.push(*on));
        if xray.is_shared {
            args.push("-fxray-shared");
        }
        limits(cx, args);
        args.words.extend(xray.lists.iter().map(|&(option, file)| [option, file].concat()));
        args.words.extend(xray.lists.iter().map(|(_, file)| format!("-fdepfile-entry={file}")));
        args.words.extend(xray.modes.iter().map(|mode| format!("-fxray-modes={mode}")));
        args.push(format!("-fxray-instrumentation-bundle={}", xray.bundle));
    });
}
