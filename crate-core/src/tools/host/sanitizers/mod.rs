//! Which sanitizers a job has, after groups, exclusions and what its target supports.

mod coverage;
mod kinds;
mod runtimes;
mod settings;

use crate::Change;
use crate::jobs::Step;
use crate::options::Opt;
use crate::plan::Group;
use crate::prelude::*;
use crate::session::{Cx, Line, Lto};
use crate::toolchain::{Family, Toolchain};
use crate::trace::Fact;
use crate::triple::Triple;
use kinds::{CFI, CHECKS, Set, set};

#[derive(Default)]
pub(crate) struct Sanitizers {
    kinds: Fact<Set>,
    trapping: Fact<Set>,
    has_coverage: Fact<bool>,
    /// The compiler's options for coverage, which stand even if no sanitizer is on.
    coverage: Vec<Group>,
    settings: Vec<Group>,
}

const UNREPORTED: &str = "-fsanitize-ignore-for-ubsan-feature=";

/// Reads one job's options. Only the first reading for a toolchain reports mistakes.
#[derive(Clone, Copy)]
struct Reader<'a> {
    cx: Cx<'a>,
    toolchain: &'a Toolchain,
    reports: bool,
    /// The GPU arch, and whether this is the first reading for it.
    arch: Option<(&'a str, bool)>,
}

/// What `-fsanitize=` and `-fno-sanitize=` add up to.
#[derive(Clone, Copy, Default)]
struct Selection {
    on: Set,
    /// All that was asked for, even if it was removed later.
    asked: Set,
    removed: Set,
}

/// Parses the sanitizer options. The first call for a toolchain also diagnoses them.
pub(crate) fn sanitizers(cx: Cx, step: &Step) -> Sanitizers {
    Sanitizers::parse(cx, step.toolchain, step.action.arch.as_ref().map(|arch| arch.value.as_str()))
}

impl Sanitizers {
    pub(crate) fn parse(cx: Cx, toolchain: &Toolchain, arch: Option<&str>) -> Sanitizers {
        let is_first =
            |name: &str| toolchain.system.sanitizers_checked.borrow_mut().insert(name.into());
        let arch = arch.map(|arch| (arch, is_first(arch)));
        let reader = Reader { cx, toolchain, reports: is_first(""), arch };
        cx.claim("O_Group");
        runtimes::claim_options(cx);
        if arch.is_some()
            && toolchain.triple.is_gpu()
            && cx.release.has(Change::AmdgpuChecksSanitizersByArch)
        {
            cx.claim(["-fgpu-sanitize", "-fno-gpu-sanitize"]);
        }
        if !cx.options.flags().any(|opt| opt.key().contains("sanitize")) {
            return Sanitizers::default();
        }
        let trapping = cx.fact(|| reader.trapping());
        let selection = cx.fact(|| reader.select(&trapping));
        let kinds = selection.with(selection.value.on);
        let settings = settings::read(reader, &selection, &trapping);
        let (has_coverage, coverage) = coverage::read(reader, &selection);
        Sanitizers { kinds, trapping, has_coverage, coverage, settings }
    }

    /// Whether any of `wanted` is on. The options that chose them are cited if so.
    fn any(&self, cx: Cx, wanted: Set) -> bool {
        self.kinds.value & wanted != 0 && *self.kinds.get(cx) != 0
    }

    /// Whether one sanitizer, such as `address`, is on.
    pub fn has(&self, cx: Cx, name: &str) -> bool {
        self.kinds.value != 0 && self.any(cx, kinds::find(cx, name))
    }

    pub fn needs_lto(&self, cx: Cx) -> bool {
        self.any(cx, CFI)
    }

    pub fn needs_unwind_tables(&self, cx: Cx) -> bool {
        self.any(cx, set!("address hwaddress type thread memory dataflow numerical"))
    }

    pub(super) fn needs_pie(&self, cx: Cx, triple: &Triple) -> bool {
        self.any(cx, set!("dataflow hwaddress scudo"))
            || !triple.is_x86() && self.any(cx, set!("memory"))
            || self.any(cx, CFI) && runtimes::is_cross_dso(cx)
    }

    pub fn write(&self, line: &mut Line, step: &Step) {
        let (cx, triple) = (line.cx, &step.toolchain.triple);
        if triple.is_nvptx()
            || triple.is_amdgcn() && !cx.enabled("-fgpu-sanitize", "-fno-gpu-sanitize", true)
        {
            return;
        }
        let suits = |group: &&Group| !triple.is_amdgcn() || group.rule != coverage::METADATA;
        line.groups.extend(self.coverage.iter().filter(suits).cloned());
        if self.kinds.value == 0 {
            return;
        }
        line.groups.extend_from_slice(&self.settings);
        let classes = self.kinds.value & CFI & !set!("cfi-icall");
        if classes != 0 && !cx.given("-fvisibility=") {
            cx.only_allowed_with(&culprit(cx, classes), "-fvisibility=");
        }
    }
}

/// The part of an `-fsanitize=` that asks for any of `wanted`.
fn describe(cx: Cx, opt: &Opt, wanted: Set) -> String {
    let asks = |name: &&str| kinds::expand(cx, kinds::find(cx, name)) & wanted != 0;
    let names: Vec<&str> = opt.values.iter().map(String::as_str).filter(asks).listed();
    format!("-fsanitize={}", names.join(","))
}

/// The last `-fsanitize=` that is the reason for any of `wanted`.
fn culprit(cx: Cx, mut wanted: Set) -> String {
    for opt in cx.matching(["-fsanitize=", "-fno-sanitize="]).into_iter().rev() {
        let named =
            kinds::expand(cx, opt.values.iter().fold(0, |set, name| set | kinds::find(cx, name)));
        if opt.is("-fno-sanitize=") {
            wanted &= !named;
        } else if named & wanted != 0 {
            return describe(cx, opt, wanted);
        }
    }
    String::new()
}

impl Reader<'_> {
    fn report(self, say: &dyn Fn()) {
        if self.reports {
            self.cx.uncited(say);
        }
    }

    /// Takes an option whose values name sanitizers and groups.
    fn names(self, opt: &Opt) -> Set {
        self.cx.take(opt);
        opt.values.iter().fold(0, |set, name| {
            let is_forbidden = name == "all" && opt.is("-fsanitize=");
            let kind = if is_forbidden { 0 } else { kinds::find(self.cx, name) };
            if kind == 0
                && opt.is("-fsanitize-trap=")
                && !self.cx.has(Change::SanitizerErrorsNameGroups)
            {
                self.cx.not_modelled(
                    "how often this release reports an unknown check in -fsanitize-trap=",
                );
            }
            if kind == 0 {
                self.report(&|| self.cx.unsupported_argument(opt, name));
            }
            set | kind
        })
    }

    /// Applies a pair of options such as `-fsanitize-recover=` and its negation to a default.
    /// Naming one of `never` in the first, or one of `always` in the second, is an error.
    fn adjust(self, names: [&str; 2], default: Set, [never, always]: [Set; 2]) -> Set {
        let cx = self.cx;
        let (mut set, mut reported) = (default | always, 0);
        for opt in cx.matching(names) {
            let (named, adds) = (self.names(opt), opt.is(names[0]));
            let wrong = named & !reported & if adds { never } else { always };
            reported |= wrong;
            if wrong != 0 {
                let wrong = kinds::quote(cx, wrong);
                if opt.is("-fsanitize-trap=")
                    && !cx.release.has(Change::BadArgumentErrorSpellsOption)
                {
                    self.report(&|| {
                        cx.error(format!(
                            "unsupported argument '{wrong}' to option '-fsanitize-trap'"
                        ))
                    });
                } else {
                    self.report(&|| cx.unsupported_argument(opt, &wrong));
                }
            }
            set =
                if adds { set | kinds::expand(cx, named) } else { set & !kinds::expand(cx, named) };
        }
        set
    }

    /// The checks that stop the program with a trap instead of calling the runtime.
    fn trapping(self) -> Set {
        let cx = self.cx;
        let can_trap = kinds::with_groups(CHECKS | CFI | set!("local-bounds"));
        let bounds =
            if cx.release.has(Change::LocalBoundsHasRuntime) { set!("local-bounds") } else { 0 };
        let trapping =
            self.adjust(["-fsanitize-trap=", "-fno-sanitize-trap="], CFI | bounds, [!can_trap, 0]);
        if cx.release.has(Change::UndefinedIncludesVptr) { trapping } else { trapping & can_trap }
    }

    /// What the toolchain supports, whatever the arch.
    fn supported(self) -> Set {
        let (cx, host) = (self.cx, self.toolchain.host_or_self());
        let has_own_list =
            self.toolchain.is_amd() && cx.release.has(Change::AmdgpuChecksSanitizersByArch);
        kinds::with_groups(match host.family {
            _ if has_own_list => kinds::PORTABLE | set!("address"),
            Family::Linux => kinds::supported_on_linux(cx, &host.triple),
            Family::Amdgpu
                if cx.release.has(Change::AmdgpuTargetSupportsOnlyAddress)
                    && host.links_rocm_libraries(cx) =>
            {
                set!("address")
            }
            _ if cx.release.has(Change::FunctionSanitizerIsPortable) => kinds::PORTABLE,
            _ => kinds::PORTABLE & !set!("function"),
        })
    }

    fn select(self, trapping: &Fact<Set>) -> Selection {
        let cx = self.cx;
        let mut selection = Selection::default();
        let mut reported = 0;
        for opt in cx.matching(["-fsanitize=", "-fno-sanitize=", UNREPORTED]).into_iter().rev() {
            if opt.is(UNREPORTED) {
                // It selects nothing, but its mistakes are reported in this pass.
                cx.uncited(|| self.names(opt));
            } else if opt.is("-fno-sanitize=") {
                selection.removed |= kinds::expand(cx, self.names(opt));
            } else {
                self.add(opt, trapping, &mut selection, &mut reported);
            }
        }
        selection.on = kinds::without_groups(selection.on);
        if selection.on != 0 {
            self.settle_conflicts(&mut selection.on);
        }
        selection
    }

    /// Adds one `-fsanitize=`. What it names and cannot have is an error, but what comes with a
    /// group is dropped in silence.
    fn add(self, opt: &Opt, trapping: &Fact<Set>, selection: &mut Selection, reported: &mut Set) {
        let cx = self.cx;
        let mut named = self.names(opt);
        let wanted = kinds::expand(cx, named);
        selection.asked |= wanted;
        if wanted & set!("object-size") != 0
            && cx.last("O_Group").is_none_or(|level| level.is("-O0"))
        {
            selection.removed |= set!("object-size");
            if named & set!("object-size") != 0 {
                let message =
                    "the object size sanitizer has no effect at -O0, but is explicitly enabled";
                self.report(&|| {
                    cx.warn("invalid-command-line-argument", format!("{message}: {}", opt.text()))
                });
            }
        }
        named &= !selection.removed;
        let mut barred = 0;
        let mut bar = |kinds: Set, applies: &dyn Fn() -> bool, say: &dyn Fn(Set)| {
            if wanted & kinds != 0 && applies() {
                let wrong = named & kinds & !*reported;
                if wrong != 0 {
                    self.report(&|| say(wrong));
                }
                (*reported, barred) = (*reported | wrong, barred | kinds);
            }
        };
        let clashes = |other: &'static str| {
            move |wrong| cx.not_allowed_with(&describe(cx, opt, wrong), other)
        };
        let vptr = set!("vptr");
        bar(vptr, &|| trapping.get(cx) & vptr != 0, &clashes("-fsanitize-trap=undefined"));
        let needs_full_runtime = if cx.release.has(Change::FunctionSanitizerIsPortable) {
            vptr
        } else {
            set!("vptr function")
        };
        bar(
            needs_full_runtime,
            &|| runtimes::is_minimal(cx),
            &clashes("-fsanitize-minimal-runtime"),
        );
        let is_far = || {
            cx.has(Change::FunctionSanitizerIsPortable)
                && cx.value("-mcmodel=").is_some_and(|model| model != "small")
        };
        bar(named & set!("function"), &is_far, &|_| {
            cx.only_allowed_with("-fsanitize=function", "-mcmodel=small")
        });
        bar(
            set!("cfi-mfcall"),
            &|| runtimes::is_cross_dso(cx),
            &clashes("-fsanitize-cfi-cross-dso"),
        );
        let has_no_xnack = || self.lacks_xnack();
        let supported = self.supported();
        bar(!supported, &|| true, &|wrong| self.reject(opt, wrong));
        bar(set!("address"), &has_no_xnack, &|_| {});
        let typed = cx.with(&self.toolchain.options);
        let no_rtti = || {
            typed
                .last(["-mkernel", "-fapple-kext", "-fno-rtti", "-frtti"])
                .filter(|opt| !opt.is("-frtti"))
        };
        bar(vptr, &|| no_rtti().is_some(), &|_| {
            no_rtti().iter().for_each(|opt| cx.not_allowed_with("-fsanitize=vptr", &opt.text()));
        });
        if named & set!("address") != 0 && self.lacks_xnack() {
            self.ask_for_xnack(opt);
        }
        let mut added = kinds::expand(cx, named & !barred) & !(barred | selection.removed);
        if added & set!("undefined") != 0 {
            added &= !defined_overflows(cx);
        }
        selection.on |=
            added | if added & set!("fuzzer") != 0 { set!("fuzzer-no-link") } else { 0 };
    }

    fn is_for_device_alone(self, opt: &Opt) -> bool {
        let typed = self.toolchain.options.matching(&["-Xarch_device"]);
        typed.into_iter().any(|base| base.shares_origin(opt))
    }

    fn reject(self, opt: &Opt, unsupported: Set) {
        let (cx, triple) = (self.cx, &self.toolchain.triple);
        if self.toolchain.host.is_none() || !cx.has(Change::AmdgpuChecksSanitizersByArch) {
            return cx.unsupported_for_target(&describe(cx, opt, unsupported), triple);
        }
        let part = format!(
            "'{}' in '{}' option",
            kinds::spell(kinds::without_groups(unsupported)),
            opt.text()
        );
        let problem = format!("is not currently supported for target '{triple}'");
        if self.is_for_device_alone(opt) {
            cx.error(format!("{part} {problem}"));
        } else {
            cx.warn("option-ignored", format!("ignoring {part} as it {problem}"));
        }
    }

    /// AddressSanitizer on an AMD GPU needs page faults that can be retried.
    fn lacks_xnack(self) -> bool {
        let lacks = |arch: &str| !arch.contains(":xnack+") && !arch.starts_with("gfx125");
        self.toolchain.is_amd()
            && self.arch.is_some_and(|(arch, _)| lacks(arch))
            && self.cx.has(Change::AmdgpuChecksSanitizersByArch)
    }

    fn ask_for_xnack(self, opt: &Opt) {
        let cx = self.cx;
        let Some((arch, true)) = self.arch else { return };
        if !cx.enabled("-fgpu-sanitize", "-fno-gpu-sanitize", true) {
            return;
        }
        let part = format!("'{}' option for offload arch '{arch}'", opt.text());
        let problem = "is not currently supported there. Use it with an offload arch containing 'xnack+' instead";
        if self.is_for_device_alone(opt) {
            cx.error(format!("{part} {problem}"));
        } else {
            cx.warn("option-ignored", format!("ignoring {part} as it {problem}"));
        }
    }

    fn settle_conflicts(self, on: &mut Set) {
        let (cx, triple) = (self.cx, &self.toolchain.triple);
        if *on & CFI != 0 && cx.uncited(|| self.toolchain.lto(cx, None)) == Lto::Off {
            self.report(&|| cx.only_allowed_with(&culprit(cx, *on & CFI), "-flto"));
        }
        let shadow_stack = set!("shadow-call-stack");
        if *on & shadow_stack != 0 && triple.is_aarch64() && !cx.given("-ffixed-x18") {
            self.report(&|| cx.only_allowed_with(&culprit(cx, shadow_stack), "-ffixed-x18"));
        }
        for (winner, rivals) in kinds::RIVALS {
            let losers = *on & rivals;
            if *on & winner != 0 && losers != 0 {
                self.report(&|| cx.not_allowed_with(&culprit(cx, winner), &culprit(cx, losers)));
                *on &= !losers;
            }
        }
        if *on & set!("realtime") != 0 && *on & set!("type vptr") != 0 {
            cx.not_modelled("-fsanitize=realtime with type or vptr");
        }
        if *on & set!("function kcfi") != 0 && cx.options.contains("-mexecute-only") {
            cx.not_modelled("sanitizers with -mexecute-only");
        }
    }
}

/// The overflows that other options define, which `-fsanitize=undefined` then leaves alone.
fn defined_overflows(cx: Cx) -> Set {
    let wraps = cx.peek_enabled("-fno-strict-overflow", "-fstrict-overflow", false);
    let signed =
        cx.peek_enabled("-fwrapv", "-fno-wrapv", wraps) && cx.has(Change::WrappingIsNotUndefined);
    let pointers = cx.peek_enabled("-fwrapv-pointer", "-fno-wrapv-pointer", wraps)
        && cx.has(Change::PointerWrappingIsNotUndefined);
    (if signed { set!("signed-integer-overflow") } else { 0 })
        | if pointers { set!("pointer-overflow") } else { 0 }
}
