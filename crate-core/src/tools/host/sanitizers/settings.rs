//! The compiler's options for the sanitizers that are on.

use super::kinds::{self, CFI, CHECKS, MEMTAG, Set, UNDEFINED, set};
use super::{Reader, Selection, UNREPORTED, culprit, runtimes};
use crate::plan::Group;
use crate::prelude::*;
use crate::session::{Args, Line};
use crate::trace::Fact;
use crate::{Change, path};

const IGNORELISTS: [(&str, Set); 11] = [
    ("asan_ignorelist", set!("address")),
    ("hwasan_ignorelist", set!("hwaddress")),
    ("memtag_ignorelist", MEMTAG),
    ("msan_ignorelist", set!("memory")),
    ("nsan_ignorelist", set!("numerical")),
    ("tsan_ignorelist", set!("thread")),
    ("tysan_blacklist", set!("type")),
    ("dfsan_abilist", set!("dataflow")),
    ("cfi_ignorelist", CFI),
    ("alloc_token_ignorelist", set!("alloc-token")),
    ("ubsan_ignorelist", CHECKS & !set!("objc-cast implicit-bitfield-conversion") | set!("vptr")),
];

struct Writer<'a> {
    reader: Reader<'a>,
    line: Line<'a>,
    selection: &'a Fact<Selection>,
}

pub(super) fn read(
    reader: Reader,
    selection: &Fact<Selection>,
    trapping: &Fact<Set>,
) -> Vec<Group> {
    let mut writer = Writer { reader, line: Line::new(reader.cx), selection };
    writer.checks(trapping);
    writer.lists();
    writer.memory_and_threads();
    writer.control_flow();
    writer.address();
    writer.others();
    writer.line.groups
}

impl Writer<'_> {
    /// Runs a rule if any of `kinds` was asked for; always, if `kinds` is everything.
    fn rule(
        &mut self,
        rule: &'static str,
        reason: &'static str,
        kinds: Set,
        write: &dyn Fn(&mut Args),
    ) {
        let (cx, selection) = (self.line.cx, self.selection);
        if kinds == Set::MAX || selection.value.asked & kinds != 0 {
            self.line.rule(rule, reason, |args| {
                cx.cite(&selection.causes);
                write(args);
            });
        }
    }

    fn tune(&mut self, kinds: Set, write: &dyn Fn(&mut Args)) {
        let reason = "A setting of one of the sanitizers, passed on because it differs from the compiler's own default.";
        self.rule("sanitize/setting", reason, kinds, write);
    }

    /// Writes `words`, or else the first switch, if that switch is on.
    fn switch(&mut self, kinds: Set, [on, off]: [&str; 2], default: bool, words: &[&str]) {
        let cx = self.line.cx;
        self.tune(kinds, &|args| {
            if cx.enabled(on, off, default) {
                args.add(if words.is_empty() { core::slice::from_ref(&on) } else { words });
            }
        });
    }

    /// A level from 0 to 2, passed on unless it is 0.
    fn level(&mut self, kinds: Set, names: &[&str]) {
        let (cx, reader) = (self.line.cx, self.reader);
        self.tune(kinds, &|args| {
            let Some(opt) = cx.last(names).filter(|opt| !opt.key().starts_with("-fno-")) else {
                return;
            };
            let level = if opt.values.is_empty() { Ok(2) } else { opt.value().parse::<i32>() };
            if !matches!(level, Ok(0..=2)) {
                reader.report(&|| cx.invalid_value(opt, opt.value()));
            }
            args.words.extend(
                level.ok().filter(|&level| level != 0).map(|level| format!("{}{level}", names[0])),
            );
        });
    }

    fn checks(&mut self, trapping: &Fact<Set>) {
        let (cx, reader, on) = (self.line.cx, self.reader, self.selection.value.on);
        let mut list = |rule, reason, option: &str, find: &dyn Fn() -> Set| {
            let among = if option == UNREPORTED { Set::MAX } else { on };
            self.rule(rule, reason, Set::MAX, &|args| match find() & among {
                0 => {}
                kinds => args.push([option, &kinds::spell(kinds)].concat()),
            });
        };
        let reason = "The checks to build in, with groups spelled out and without those that cannot work here.";
        list("sanitize/checks", reason, "-fsanitize=", &|| on);
        let reason = "These checks do not make __has_feature report UBSan.";
        list("sanitize/feature-test", reason, UNREPORTED, &|| {
            let silent = Reader { reports: false, ..reader };
            kinds::without_groups(silent.adjust([UNREPORTED; 2], 0, [0, 0]))
        });
        let reason = "After one of these checks fails, the program reports it and carries on.";
        list("sanitize/recover", reason, "-fsanitize-recover=", &|| {
            let (never, always) = (
                set!("unreachable return alloc-token"),
                set!("kernel-address kernel-hwaddress kcfi"),
            );
            let names = ["-fsanitize-recover=", "-fno-sanitize-recover="];
            let recovering = reader.adjust(names, CHECKS | set!("vptr"), [never, always]) & !never;
            let forced = if cx.release.has(Change::SanitizerErrorsNameGroups) { always } else { 0 };
            (recovering | forced) & !trapping.get(cx)
        });
        let reason = "These checks stop the program with a trap, and need no runtime library.";
        list("sanitize/trap", reason, "-fsanitize-trap=", &|| *trapping.get(cx));
        let reason = "The handlers of these checks may be merged, which saves code and blurs where one failed.";
        list("sanitize/merge", reason, "-fsanitize-merge=", &|| {
            let default =
                if cx.has(Change::SanitizerHandlersMerge) { UNDEFINED | set!("vptr") } else { 0 };
            reader.adjust(["-fsanitize-merge=", "-fno-sanitize-merge="], default, [0, 0])
        });
        for opt in cx.matching("-fsanitize-skip-hot-cutoff=") {
            opt.claim();
            for value in &opt.values {
                match value.contains('=') {
                    true => cx.not_modelled("-fsanitize-skip-hot-cutoff="),
                    false => reader.report(&|| cx.unsupported_argument(opt, value)),
                }
            }
        }
        let reason =
            "The debug info marks the code of these checks, so that a profiler can tell it apart.";
        list("sanitize/annotate", reason, "-fsanitize-annotate-debug-info=", &|| {
            reader.adjust(
                ["-fsanitize-annotate-debug-info=", "-fno-sanitize-annotate-debug-info="],
                0,
                [0, 0],
            )
        });
        if on != 0 && !reader.toolchain.triple.is_nvptx() {
            self.tune(on, &|args| {
                cx.last("-fsanitize-debug-trap-reasons=").iter().for_each(|opt| args.render(opt))
            });
        }
    }

    fn lists(&mut self) {
        let (cx, reader, on) = (self.line.cx, self.reader, self.selection.value.on);
        let mut system = Vec::new();
        for (name, kinds) in IGNORELISTS.iter().filter(|list| on & list.1 != 0) {
            let file = cx.fact(|| {
                let file =
                    path::join(&[cx.driver.resource_dir.get(cx), "share", &format!("{name}.txt")]);
                let is_wanted = cx.peek("-fno-sanitize-ignorelist").is_none();
                if is_wanted && *kinds == CFI && !cx.exists(&file) {
                    let problem = match cx.has(Change::MissingIgnorelistIsNamed) {
                        true => "missing sanitizer ignorelist",
                        false => "no such file or directory",
                    };
                    reader.report(&|| cx.error(format!("{problem}: '{file}'")));
                }
                (is_wanted && cx.exists(&file))
                    .then(|| format!("-fsanitize-system-ignorelist={file}"))
            });
            system.push(file);
        }
        let reason = "The functions and files in this list are not instrumented.";
        self.rule("sanitize/ignorelist", reason, Set::MAX, &|args| {
            args.words = reader.list_files(&["-fsanitize-ignorelist=", "-fno-sanitize-ignorelist"]);
        });
        let reason = "Clang ships a list of library code that this sanitizer must leave alone.";
        for file in &system {
            self.rule("sanitize/system-ignorelist", reason, on, &|args| {
                args.words.extend(file.get(cx).clone())
            });
        }
        self.tune(Set::MAX, &|args| {
            let patterns = "none all add-unsigned-overflow-test add-signed-overflow-test negated-unsigned-const unsigned-post-decr-while";
            for opt in cx.matching("-fsanitize-undefined-ignore-overflow-pattern=") {
                cx.take(opt);
                let unknown = opt.values.iter().filter(|value| !is_among(value, patterns));
                unknown.for_each(|value| cx.unsupported_argument(opt, value));
                args.render(opt);
            }
        });
    }

    fn memory_and_threads(&mut self) {
        let (cx, asked) = (self.line.cx, self.selection.value.asked);
        let (memory, thread) = (set!("memory"), set!("thread"));
        let origins = [
            "-fsanitize-memory-track-origins=",
            "-fsanitize-memory-track-origins",
            "-fno-sanitize-memory-track-origins",
        ];
        self.level(memory, &origins);
        self.switch(
            memory,
            ["-fsanitize-memory-use-after-dtor", "-fno-sanitize-memory-use-after-dtor"],
            true,
            &[],
        );
        let eager = ["-fsanitize-memory-param-retval", "-fno-sanitize-memory-param-retval"];
        self.default_of(
            asked & set!("memory kernel-memory") != 0,
            eager,
            Change::MsanChecksArgumentsByDefault,
        );
        let accesses = [
            "-mllvm",
            "-tsan-instrument-memory-accesses=0",
            "-mllvm",
            "-tsan-instrument-memintrinsics=0",
        ];
        self.switch(
            thread,
            ["-fno-sanitize-thread-memory-access", "-fsanitize-thread-memory-access"],
            false,
            &accesses,
        );
        let calls = ["-mllvm", "-tsan-instrument-func-entry-exit=0"];
        self.switch(
            thread,
            ["-fno-sanitize-thread-func-entry-exit", "-fsanitize-thread-func-entry-exit"],
            false,
            &calls,
        );
        let atomics = ["-mllvm", "-tsan-instrument-atomics=0"];
        self.switch(
            thread,
            ["-fno-sanitize-thread-atomics", "-fsanitize-thread-atomics"],
            false,
            &atomics,
        );
        let toolchain = self.reader.toolchain;
        self.tune(set!("hwaddress"), &|args| {
            if runtimes::uses_page_aliases(cx, toolchain) {
                args.add(&["-mllvm", "-hwasan-experimental-use-page-aliases=1"]);
            }
        });
        if self.selection.value.on & MEMTAG != 0
            || asked & set!("memtag") != 0 && toolchain.triple.is_aarch64()
        {
            cx.not_modelled("-fsanitize=memtag");
        }
        cx.claim(if asked & MEMTAG != 0 { &["-fsanitize-memtag-mode="][..] } else { &[] });
    }

    /// A switch of one sanitizer that `change` turned on by default. Since then the compiler is
    /// told that it is off whenever that sanitizer is not in use.
    fn default_of(&mut self, is_in_use: bool, [on, off]: [&str; 2], change: Change) {
        let cx = self.line.cx;
        let reason = "Overrides the compiler's default for one sanitizer's switch; clang says so even when another sanitizer is in use.";
        self.rule("sanitize/default", reason, Set::MAX, &|args| {
            let default = cx.has(change);
            if (is_in_use && cx.enabled(on, off, default)) != default {
                args.push(if default { off } else { on });
            }
        });
    }

    fn control_flow(&mut self) {
        let (cx, reader, Selection { on, asked, .. }) =
            (self.line.cx, self.reader, self.selection.value);
        let (all, kcfi) = (Set::MAX, set!("kcfi"));
        self.switch(all, ["-fsanitize-cfi-cross-dso", "-fno-sanitize-cfi-cross-dso"], false, &[]);
        let generalize = "-fsanitize-cfi-icall-generalize-pointers";
        let generalized =
            if cx.release.has(Change::KcfiGeneralizesPointers) { CFI | kcfi } else { CFI };
        self.switch(generalized, [generalize; 2], false, &[]);
        if asked & CFI != 0 && runtimes::is_cross_dso(cx) && cx.given(generalize) {
            reader.report(&|| cx.not_allowed_with("-fsanitize-cfi-cross-dso", generalize));
        }
        if asked & CFI != 0 && asked & kcfi != 0 {
            reader.report(&|| cx.not_allowed_with("-fsanitize=kcfi", &culprit(cx, CFI)));
        }
        self.switch(
            CFI | kcfi,
            ["-fsanitize-cfi-icall-experimental-normalize-integers"; 2],
            false,
            &[],
        );
        self.switch(kcfi, ["-fsanitize-kcfi-arity"; 2], false, &[]);
        let tables =
            ["-fsanitize-cfi-canonical-jump-tables", "-fno-sanitize-cfi-canonical-jump-tables"];
        self.switch(CFI, tables, true, &[]);
        self.switch(all, ["-fsanitize-stats", "-fno-sanitize-stats"], false, &[]);
        self.switch(
            all,
            ["-fsanitize-minimal-runtime", "-fno-sanitize-minimal-runtime"],
            false,
            &[],
        );
        self.switch(all, ["-fsanitize-trap-loop", "-fno-sanitize-trap-loop"], false, &[]);
        self.tune(all, &|args| {
            let preserve = "-fsanitize-handler-preserve-all-regs";
            let is_on = cx.enabled(preserve, "-fno-sanitize-handler-preserve-all-regs", false);
            args.words.extend(
                (is_on && runtimes::is_minimal(cx) && !reader.toolchain.triple.is_gpu())
                    .then(|| preserve.into()),
            );
        });
        if on != 0 && runtimes::is_minimal(cx) {
            let fitting = CHECKS
                | CFI
                | MEMTAG
                | set!("local-bounds scudo shadow-call-stack kcfi alloc-token");
            if on & set!("safe-stack") != 0
                || on & CFI != 0 && cx.options.contains("-fno-sanitize-trap=")
            {
                cx.not_modelled(
                    "the minimal sanitizer runtime with safe-stack or with CFI that does not trap",
                );
            } else if on & !fitting != 0 {
                reader.report(&|| {
                    cx.not_allowed_with("-fsanitize-minimal-runtime", &culprit(cx, on & !fitting))
                });
            }
        }
    }

    fn address(&mut self) {
        let (cx, reader, Selection { asked, removed, .. }) =
            (self.line.cx, self.reader, self.selection.value);
        let address = set!("address");
        self.level(address, &["-fsanitize-address-field-padding="]);
        let scoped = if cx.release.has(Change::KernelAsanChecksScopes) {
            set!("address kernel-address")
        } else {
            address
        };
        self.switch(
            scoped,
            ["-fsanitize-address-use-after-scope", "-fno-sanitize-address-use-after-scope"],
            true,
            &[],
        );
        let cookie = [
            "-fsanitize-address-poison-custom-array-cookie",
            "-fno-sanitize-address-poison-custom-array-cookie",
        ];
        self.switch(address, cookie, false, &[]);
        self.tune(address, &|args| {
            let strip = "-fsanitize-address-globals-dead-stripping";
            let default = cx.has(Change::AsanStripsDeadGlobals);
            args.words.extend(
                cx.enabled(strip, "-fno-sanitize-address-globals-dead-stripping", default)
                    .then(|| strip.into()),
            );
        });
        let odr =
            ["-fsanitize-address-use-odr-indicator", "-fno-sanitize-address-use-odr-indicator"];
        self.default_of(asked & address != 0, odr, Change::AsanUsesOdrIndicators);
        let pairs = asked & !removed & set!("pointer-compare pointer-subtract");
        if pairs != 0 && asked & address == 0 {
            reader.report(&|| cx.only_allowed_with(&culprit(cx, pairs), "-fsanitize=address"));
        }
        for (kind, name) in [(set!("pointer-compare"), "cmp"), (set!("pointer-subtract"), "sub")] {
            if pairs & kind != 0 {
                self.tune(address, &|args| {
                    args.add(&["-mllvm", &format!("-asan-detect-invalid-pointer-{name}")])
                });
            }
        }
        let calls = ["-mllvm", "-asan-instrumentation-with-call-threshold=0"];
        let outline = [
            "-fsanitize-address-outline-instrumentation",
            "-fno-sanitize-address-outline-instrumentation",
        ];
        self.switch(address, outline, false, &calls);
        let inline = [
            "-fno-sanitize-type-outline-instrumentation",
            "-fsanitize-type-outline-instrumentation",
        ];
        self.switch(
            set!("type"),
            inline,
            false,
            &["-mllvm", "-tysan-outline-instrumentation=false"],
        );
        self.tune(address, &|args| {
            if cx.enabled("-fsanitize-stable-abi", "-fno-sanitize-stable-abi", false) {
                args.add(&calls);
                args.add(&["-mllvm", "-asan-max-inline-poisoning-size=0"]);
                if cx.has(Change::StableAsanSkipsVersionCheck) {
                    args.add(&["-mllvm", "-asan-guard-against-version-mismatch=0"]);
                }
            }
        });
        let choices = [
            ("-fsanitize-address-destructor=", &["none", "global"][..]),
            ("-fsanitize-address-use-after-return=", &["never", "runtime", "always"]),
        ];
        for (option, values) in choices {
            self.tune(address, &|args| match cx.last(option) {
                Some(opt) if values.contains(&opt.value()) => args.render(opt),
                Some(opt) => reader.report(&|| cx.unsupported_argument(opt, opt.value())),
                None => {}
            });
        }
    }

    fn others(&mut self) {
        let (cx, reader, on) = (self.line.cx, self.reader, self.selection.value.on);
        let reason =
            "HWASan keeps a tag in the top byte of each pointer, those to globals included.";
        self.rule("sanitize/tags", reason, set!("hwaddress"), &|args| {
            let opt = cx.last("-fsanitize-hwaddress-abi=");
            if let Some(opt) = opt.filter(|opt| !matches!(opt.value(), "platform" | "interceptor"))
            {
                reader.report(&|| cx.invalid_value(opt, opt.value()));
            }
            let abi = opt.map_or("interceptor", |opt| opt.value());
            args.add(&["-default-function-attr", &format!("hwasan-abi={abi}")]);
            if on & set!("hwaddress") != 0 && !runtimes::uses_page_aliases(cx, reader.toolchain) {
                args.add(&["-target-feature", "+tagged-globals"]);
            }
        });
        let reason = "The optimiser may not assume that new returns fresh memory, or it would hide the bugs to be found.";
        self.rule("sanitize/operator-new", reason, on & set!("address memory"), &|args| {
            args.push("-fno-assume-sane-operator-new");
        });
        let token = set!("alloc-token");
        self.switch(
            token,
            ["-fsanitize-alloc-token-fast-abi", "-fno-sanitize-alloc-token-fast-abi"],
            false,
            &[],
        );
        self.switch(
            token,
            ["-fsanitize-alloc-token-extended", "-fno-sanitize-alloc-token-extended"],
            false,
            &[],
        );
        let reason = "The fuzzer learns from calls that compare memory, so they must stay calls.";
        let fuzzers =
            if on & set!("fuzzer-no-link") == 0 { 0 } else { set!("fuzzer fuzzer-no-link") };
        self.rule("sanitize/fuzzer", reason, fuzzers, &|args| {
            let names =
                "bcmp memcmp strncmp strcmp strncasecmp strcasecmp strstr strcasestr memmem";
            args.words.extend(names.parts(b' ').map(|name| format!("-fno-builtin-{name}")));
        });
    }
}

impl Reader<'_> {
    /// The options `names[0]` whose files exist, since the last of the other names.
    pub(super) fn list_files(self, names: &[&str]) -> Vec<String> {
        let (cx, mut words) = (self.cx, Vec::new());
        for opt in cx.matching(names) {
            cx.take(opt);
            let file = opt.value();
            if !opt.is(names[0]) {
                words.clear();
            } else if cx.input_exists(file) {
                let mut lines = cx.read(file).unwrap_or_default().lines().map(str::trim);
                if lines.any(|line| {
                    !(line.is_empty() || line.starts_with(['#', '[']) || line.contains(':'))
                }) {
                    cx.not_modelled("a malformed sanitizer list");
                }
                words.push([names[0], file].concat());
            } else {
                self.report(&|| cx.error(format!("no such file or directory: '{file}'")));
            }
        }
        words
    }
}
