//! With LTO the linker generates the code, so it must be told what the compiler would have been.

use super::cpu;
use crate::jobs::{File, Step};
use crate::options::Opt;
use crate::prelude::*;
use crate::session::{Cx, Line};
use crate::triple::Triple;
use crate::{Change, path};

const PREFIX: &str = "-plugin-opt=";

fn option(
    line: &mut Line,
    rule: &'static str,
    reason: &'static str,
    text: &dyn Fn() -> Option<String>,
) {
    line.rule(rule, reason, |args| args.words.extend(text().map(|text| [PREFIX, &text].concat())));
}

/// An option of the code generator that the compiler takes as a switch.
fn switch(line: &mut Line, since: Option<Change>, [on, off]: [&str; 2], text: &str) {
    let cx = line.cx;
    let reason = "Code is generated at link time, so this switch of the code generator is repeated for the linker.";
    let applies = || since.is_none_or(|change| cx.has(change)) && cx.enabled(on, off, false);
    option(line, "lto/switch", reason, &|| applies().then(|| text.into()));
}

/// The same, for one whose "off" is passed on too.
fn two_way_switch(line: &mut Line, since: Change, [on, off]: [&str; 2], text: &str) {
    let cx = line.cx;
    let reason = "Code is generated at link time, so the linker is told whether this is on or off.";
    option(line, "lto/setting", reason, &|| {
        let opt = cx.has(since).then(|| cx.last([on, off]))??;
        Some(format!("{text}={}", u8::from(opt.is(on))))
    });
}

/// The `-plugin-opt=` arguments of a link with LTO.
pub(crate) fn lto_options(line: &mut Line, step: &Step, is_thin: bool) {
    let (cx, triple) = (line.cx, &step.toolchain.triple);
    let (since_17, since_18) =
        (Some(Change::LtoRepeatsCodegenSwitches), Change::LtoRepeatsVectorOptions);
    let is_fat = plugin(line, step);
    switch(line, since_17, ["-gdwarf-aranges"; 2], "-generate-arange-section");
    option(line, "lto/vector-library", "Vectorised loops may call this math library.", &|| {
        vector_library(cx)
    });
    option(line, "lto/cpu", "The linker generates code for this processor.", &|| {
        Some(cpu::cpu_name(cx, triple))
            .filter(|name| !name.is_empty())
            .map(|name| format!("mcpu={name}"))
    });
    opt_level(line, triple);
    option(
        line,
        "lto/split-dwarf",
        "The debug info that the linker generates goes into .dwo files in this folder.",
        &|| {
            cx.last("-gsplit-dwarf")?;
            Some(format!("dwo_dir={}dwo", side_file_prefix(cx, step, "_")))
        },
    );
    option(
        line,
        "lto/thin",
        "Each module is optimised apart and in parallel, from summaries of the others.",
        &|| is_thin.then(|| "thinlto".into()),
    );
    if is_thin || is_fat || cx.release.has(since_18) && cx.given("-funified-lto") {
        switch(line, Some(since_18), ["-fenable-matrix"; 2], "-enable-matrix");
    }
    option(line, "lto/jobs", "Limits the threads that generate code.", &|| {
        lto_jobs(cx).filter(|jobs| !jobs.is_empty()).map(|jobs| format!("jobs={jobs}"))
    });
    two_way_switch(
        line,
        Change::LtoRepeatsSlpSwitch,
        ["-fslp-vectorize", "-fno-slp-vectorize"],
        "-vectorize-slp",
    );
    two_way_switch(line, since_18, ["-fglobal-isel", "-fno-global-isel"], "-global-isel");
    option(
        line,
        "lto/debugger",
        "The debug info that the linker generates is tuned for this debugger.",
        &|| {
            let opt = cx.last(["gTune_Group", "ggdbN_Group"])?;
            let debugger =
                if opt.is(["-glldb", "-gsce", "-gdbx"]) { &opt.key()[2..] } else { "gdb" };
            Some(format!("-debugger-tune={debugger}"))
        },
    );
    sections(line, triple);
    profiles(line);
    switch(line, None, ["-fjmc", "-fno-jmc"], "-enable-jmc-instrument");
    switch(line, since_17, ["-femulated-tls", "-fno-emulated-tls"], "-emulated-tls");
    option(line, "lto/tls", "Thread-local variables are reached through descriptors.", &|| {
        cpu::uses_tls_descriptors(cx, triple).then(|| "-enable-tlsdesc".into())
    });
    switch(
        line,
        since_17,
        ["-fstack-size-section", "-fno-stack-size-section"],
        "-stack-size-section",
    );
    let call_graph = ["-fexperimental-call-graph-section", "-fno-experimental-call-graph-section"];
    switch(line, None, call_graph, "-call-graph-section");
    reports(line, step);
    cpu::machine_outliner(line, triple, PREFIX);
    assembler_options(line, triple);
    switch(line, Some(Change::LtoReportsTime), ["-ftime-report"; 2], "-time-passes");
    distribution(line);
}

/// Loads the plugin unless the linker is lld. Says whether objects hold both code and bitcode.
fn plugin(line: &mut Line, step: &Step) -> bool {
    let cx = line.cx;
    let is_lld = cx.fact(|| {
        let linker = step.toolchain.linker(cx);
        [path::file_name(&linker), path::stem(&linker)].contains(&"ld.lld")
            || cx
                .value("-fuse-ld=")
                .is_some_and(|name| name == "lld" && cx.has(Change::LldByNameNeedsNoPlugin))
    });
    let is_fat = cx.fact(|| match cx.has(Change::FatLtoCanBeTurnedOff) {
        true => cx.enabled("-ffat-lto-objects", "-fno-fat-lto-objects", false),
        false => cx.has(Change::LtoRepeatsVectorOptions) && cx.given("-ffat-lto-objects"),
    });
    let plugin = format!("{}/../lib/LLVMgold.so", cx.driver.dir);
    let reason = "A linker other than lld reads bitcode only through LLVM's plugin.";
    line.add_if("lto/plugin", reason, &["-plugin", &plugin], || !is_lld.get(cx));
    let reason = "Of objects that hold both machine code and bitcode, lld takes the bitcode.";
    line.add_if("lto/fat-objects", reason, &["--fat-lto-objects"], || {
        *is_lld.get(cx) && *is_fat.get(cx)
    });
    line.rule(
        "lto/partitions",
        "lld splits the merged module, to generate code in parallel.",
        |args| {
            let Some(Some(opt)) = is_lld.get(cx).then(|| cx.last("-flto-partitions=")) else {
                return;
            };
            if !opt.value().parse::<i32>().is_ok_and(|count| count > 0) {
                cx.invalid_integer(opt, opt.value());
            }
            args.push(format!("--lto-partitions={}", opt.value()));
        },
    );
    is_fat.value
}

fn vector_library(cx: Cx) -> Option<String> {
    let name = cx.has(Change::LtoRepeatsVectorOptions).then(|| cx.value("-fveclib="))??;
    let name = match name {
        "SLEEF" => "sleefgnuabi",
        "Accelerate" | "MASSV" | "SVML" | "Darwin_libsystem_m" | "ArmPL" | "none" => name,
        "libmvec" if cx.has(Change::LtoKnowsLibmvec) => "LIBMVEC",
        "AMDLIBM" if cx.has(Change::LtoKnowsLibmvec) => name,
        "LIBMVEC" if !cx.has(Change::LtoKnowsLibmvec) => "LIBMVEC-X86",
        _ => return None,
    };
    Some(format!("-vector-library={name}"))
}

fn opt_level(line: &mut Line, triple: &Triple) {
    let cx = line.cx;
    let reason = "The linker optimises at the command's level; it knows only the numbered ones.";
    line.rule("lto/opt-level", reason, |args| {
        let Some(opt) = cx.last("O_Group") else { return };
        let level = match (opt.key(), opt.value()) {
            ("-O0", _) => "0",
            ("-O4", _) if cx.has(Change::LtoLevelIsReadLikeCompilers) => {
                if cx.options.contains("-O") {
                    cx.not_modelled("-O4 after another level, with LTO,");
                }
                "0"
            }
            ("-O4" | "-Ofast", _) => "3",
            (_, "g") => "1",
            (_, "s" | "z") => "2",
            (_, level @ ("0" | "1" | "2" | "3")) => level,
            (_, "") if !cx.has(Change::LtoLevelIsReadLikeCompilers) => return,
            (_, level) if !cx.has(Change::LtoLevelIsReadLikeCompilers) => level,
            (_, level) if level.parse::<i32>().is_ok() => {
                let message = format!(
                    "optimization level '{}' is not supported; using '-O3' instead",
                    opt.text()
                );
                cx.warn("invalid-command-line-argument", message);
                "3"
            }
            (_, level) => {
                cx.invalid_integer(opt, level);
                "0"
            }
        };
        args.push(format!("{PREFIX}O{level}"));
        if triple.is_amdgcn() && cx.has(Change::AmdgpuLtoSetsCodegenLevel) {
            args.push(format!("--lto-CGO{level}"));
        }
    });
}

/// How the names of the link's side files start.
fn side_file_prefix(cx: Cx, step: &Step, separator: &str) -> String {
    match cx.has(Change::LtoFilesFollowDumpdir).then(|| cx.value("-dumpdir")) {
        Some(Some(prefix)) => prefix.to_owned(),
        _ => [step.output.name(cx), separator].concat(),
    }
}

/// The value of `-flto-jobs=`. Each call diagnoses a bad one anew.
fn lto_jobs(cx: Cx<'_>) -> Option<&str> {
    let opt = cx.last("-flto-jobs=")?;
    if !matches!(opt.value(), "" | "all") && opt.value().parse::<u32>().is_err() {
        cx.invalid_integer(opt, opt.value());
    }
    Some(opt.value())
}

fn sections(line: &mut Line, triple: &Triple) {
    let cx = line.cx;
    let kinds = [
        ["-ffunction-sections", "-fno-function-sections"],
        ["-fdata-sections", "-fno-data-sections"],
    ];
    for (names, text) in kinds.into_iter().zip(["-function-sections", "-data-sections"]) {
        if cx.release.has(Change::LtoSectionsHaveValues) {
            two_way_switch(line, Change::LtoSectionsHaveValues, names, text);
        } else {
            switch(line, None, names, text);
        }
    }
    if cx.given(["-mxcoff-roptr", "-mno-xcoff-roptr"]) {
        cx.not_modelled(format!("AIX's -mxcoff-roptr with LTO for {triple}"));
    }
    let split = ["-fsplit-machine-functions", "-fno-split-machine-functions"];
    switch(line, Some(Change::LtoRepeatsCodegenSwitches), split, "-split-machine-functions");
    let partition = ["-fpartition-static-data-sections", "-fno-partition-static-data-sections"];
    switch(line, None, partition, "-partition-static-data-sections");
}

fn last_unless<'a>(cx: Cx<'a>, names: &[&str]) -> Option<&'a Opt> {
    cx.last(names).filter(|opt| !opt.key().starts_with("-fno-"))
}

pub(crate) fn last_sample_profile(cx: Cx<'_>) -> Option<&Opt> {
    last_unless(cx, &["-fprofile-sample-use", "-fprofile-sample-use=", "-fno-profile-sample-use"])?;
    cx.last("-fprofile-sample-use=")
}

pub(crate) fn last_cs_profile_generate(cx: Cx<'_>) -> Option<&Opt> {
    last_unless(cx, &["-fcs-profile-generate", "-fcs-profile-generate=", "-fno-profile-generate"])
}

pub(crate) fn last_profile_use(cx: Cx<'_>) -> Option<&Opt> {
    let uses =
        ["-fprofile-instr-use", "-fprofile-instr-use=", "-fprofile-use=", "-fno-profile-instr-use"];
    last_unless(cx, &uses)
}

fn profiles(line: &mut Line) {
    let cx = line.cx;
    option(
        line,
        "lto/sample-profile",
        "The linker's optimiser reads the sampled profile too.",
        &|| {
            let file = last_sample_profile(cx)?.value();
            if !cx.input_exists(file) {
                cx.error(format!("no such file or directory: '{file}'"));
                return None;
            }
            Some(format!("sample-profile={file}"))
        },
    );
    let reason = "A context-sensitive profile is gathered or used after inlining, which with LTO is in the linker.";
    line.rule("lto/context-profile", reason, |args| {
        let file = if let Some(opt) = last_cs_profile_generate(cx) {
            args.push(format!("{PREFIX}cs-profile-generate"));
            path::join(&[opt.value(), "default_%m.profraw"])
        } else {
            match last_profile_use(cx).map(Opt::value) {
                Some(file) if file.is_empty() || cx.is_directory(file) => {
                    path::join(&[file, "default.profdata"])
                }
                Some(file) => file.to_owned(),
                None => return,
            }
        };
        args.push(format!("{PREFIX}cs-profile-path={file}"));
    });
    option(
        line,
        "lto/pass-manager",
        "The linker uses the same pass manager as the compiler.",
        &|| {
            let opt = cx.last(["-flegacy-pass-manager", "-fno-legacy-pass-manager"])?;
            Some(
                if opt.is("-flegacy-pass-manager") {
                    "legacy-pass-manager"
                } else {
                    "new-pass-manager"
                }
                .into(),
            )
        },
    );
}

/// Where `-save-stats` writes. Each call diagnoses a bad value anew.
pub(crate) fn stats_file(cx: Cx, output: &File, input: &File) -> Option<String> {
    let opt = cx.last("-save-stats=")?;
    let folder = match opt.value() {
        "obj" if output.is_file() => path::parent(output.name(cx)),
        "cwd" => "",
        value => {
            cx.invalid_value(opt, value);
            return None;
        }
    };
    Some(path::with_extension(
        &path::join(&[folder, path::file_name(input.base_input.get(cx))]),
        "stats",
    ))
}

/// Whether optimisation remarks are saved to a file.
pub(crate) fn emits_remarks(cx: Cx) -> bool {
    let requests = [
        "-fsave-optimization-record",
        "-fsave-optimization-record=",
        "-foptimization-record-file=",
        "-foptimization-record-passes=",
    ];
    requests.iter().any(|request| cx.enabled(request, "-fno-save-optimization-record", false))
}

fn reports(line: &mut Line, step: &Step) {
    let cx = line.cx;
    option(
        line,
        "lto/statistics",
        "The linker's optimiser writes its statistics to a file.",
        &|| {
            let input = step.inputs.iter().find(|input| input.is_file()).or(step.inputs.first())?;
            Some(format!("stats-file={}", stats_file(cx, step.output, input)?))
        },
    );
    option(
        line,
        "lto/crash-folder",
        "If the linker's code generator crashes, it reports to the same folder.",
        &|| {
            let folder = cx
                .has(Change::LtoRepeatsCodegenSwitches)
                .then(|| cx.value("-fcrash-diagnostics-dir="))??;
            Some(format!("-crash-diagnostics-dir={folder}"))
        },
    );
    cpu::branch_alignment(line, PREFIX);
    let mut remark = |text: &dyn Fn() -> Option<String>| {
        let reason =
            "Most optimisation happens in the linker, so that is where remarks about it come from.";
        line.rule("lto/remarks", reason, |args| {
            let Some(text) = text() else { return };
            let dash = if cx.has(Change::LtoRemarksHaveOneDash) { "" } else { "-" };
            args.push([dash, PREFIX, &text].concat());
        });
    };
    let valued = |key: &str, text: &str| Some([text, cx.value(key)?].concat());
    remark(&|| valued("-Rpass=", "-pass-remarks="));
    remark(&|| valued("-Rpass-missed=", "-pass-remarks-missed="));
    remark(&|| valued("-Rpass-analysis=", "-pass-remarks-analysis="));
    let format =
        || emits_remarks(cx).then(|| cx.value("-fsave-optimization-record=").unwrap_or("yaml"));
    remark(&|| {
        let format = format()?;
        let named = cx.value("-foptimization-record-file=").map(|file| format!("{file}."));
        let prefix = named.unwrap_or_else(|| side_file_prefix(cx, step, "."));
        Some(format!("opt-remarks-filename={prefix}opt.ld.{format}"))
    });
    remark(&|| {
        format().and_then(|_| valued("-foptimization-record-passes=", "opt-remarks-passes="))
    });
    remark(&|| Some(format!("opt-remarks-format={}", format()?)));
    remark(&|| {
        let shows_hotness =
            cx.enabled("-fdiagnostics-show-hotness", "-fno-diagnostics-show-hotness", false);
        shows_hotness.then(|| "opt-remarks-with-hotness".into())
    });
    remark(&|| valued("-fdiagnostics-hotness-threshold=", "opt-remarks-hotness-threshold="));
}

fn assembler_options(line: &mut Line, triple: &Triple) {
    let cx = line.cx;
    option(
        line,
        "lto/compact-relocations",
        "The objects that the linker generates use compact relocations too.",
        &|| {
            let mut is_compact = false;
            for opt in
                cx.matching("-Wa,").into_iter().filter(|_| cx.has(Change::LtoReadsAssemblerOptions))
            {
                for value in &opt.values {
                    if value.starts_with("-mmapsyms") {
                        cx.not_modelled(format!("-Wa,-mmapsyms with LTO for {triple}"));
                    } else if value == "--crel" || value == "--no-crel" {
                        cx.take(opt);
                        is_compact = value == "--crel";
                    }
                }
            }
            is_compact.then(|| "-crel".into())
        },
    );
}

fn distribution(line: &mut Line) {
    let cx = line.cx;
    let reason =
        "ThinLTO's code generation is handed to a distributor, which runs this clang elsewhere.";
    line.rule("lto/distributor", reason, |args| {
        let Some(distributor) = cx.value("-fthinlto-distributor=") else { return };
        args.push(format!("--thinlto-distributor={distributor}"));
        args.push(format!("--thinlto-remote-compiler={}", cx.driver.clang));
        for value in cx.values("-Xthinlto-distributor=") {
            args.push(format!("--thinlto-distributor-arg={value}"));
        }
    });
}
