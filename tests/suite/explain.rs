//! offplan's own advice: sentences, fixes, hazards, flags' fates, images and comparisons.

use crate::check;
use offplan_core::compare::{Outcome, Status, compare, strip};
use offplan_core::explain::{self, ArchSource, Fate, ProblemKind, Support};
use offplan_core::machine::Entry;
use offplan_core::plan::{Job, Severity};
use offplan_core::{Machine, Plan, Release, plan};
use offplan_tests::{Case, Planner, random};
use std::collections::BTreeMap;

fn on(major: u8, machine: &str, command: &str) -> (Plan, Machine) {
    let release = Release::new(major).unwrap();
    let machine = Machine::builtin(machine, release).unwrap();
    (plan(&shell_words::split(command).unwrap(), &machine, release), machine)
}

fn plain(major: u8, command: &str) -> Plan {
    on(major, "workstation", command).0
}

/// Some random cases for each release.
fn cases(seed: u64, count: usize) -> impl Iterator<Item = Case> {
    Release::all().flat_map(move |release| {
        random::cases(seed + u64::from(release.major()), release).take(count)
    })
}

fn add_reasons(jobs: &[Job], reasons: &mut BTreeMap<&'static str, &'static str>, case: &Case) {
    for job in jobs {
        for group in &job.args {
            let first = *reasons.entry(group.rule).or_insert(group.reason);
            assert!(
                is_sentence(first) && is_sentence(group.reason),
                "{}: {}",
                group.rule,
                case.question()
            );
        }
        add_reasons(&job.inner, reasons, case);
    }
}

fn is_sentence(text: &str) -> bool {
    text.ends_with('.') && text.split(' ').count() >= 3
}

#[check]
fn every_rule_and_action_has_its_sentence_and_none_is_a_catch_all() {
    let (mut planner, mut reasons) = (Planner::default(), BTreeMap::new());
    for case in cases(700, 80) {
        for plan in planner.plans(&case, None) {
            add_reasons(&plan.jobs, &mut reasons, &case);
            assert!(
                plan.actions.iter().all(|action| is_sentence(action.reason)),
                "{}",
                case.question()
            );
        }
    }
    assert!(reasons.len() > 300, "only {} rules ran", reasons.len());
    for reason in reasons.values() {
        let sharing: Vec<_> =
            reasons.iter().filter(|other| other.1 == reason).map(|other| other.0).collect();
        assert!(sharing.len() <= 4, "{sharing:?} share one sentence");
    }
}

#[check]
fn every_offered_fix_removes_its_problem_and_adds_no_error() {
    let errors = |plan: &Plan| -> Vec<String> {
        plan.diagnostics
            .iter()
            .filter(|it| it.severity >= Severity::Error)
            .map(|it| it.message.clone())
            .collect()
    };
    let (mut planner, mut fixes) = (Planner::default(), 0);
    for case in cases(800, 30) {
        let before = planner.plans(&case, None).remove(0);
        let machine = &planner.machine(&case).0;
        for problem in explain::problems(&before, machine) {
            for fix in &problem.fixes {
                let (after, title) = (plan(&fix.command, machine, case.release), &fix.title);
                let left = explain::problems(&after, machine);
                assert!(
                    left.iter().all(|it| it.message != problem.message),
                    "{title}: {}",
                    case.question()
                );
                assert!(
                    errors(&after).iter().all(|it| errors(&before).contains(it)),
                    "{title}: {}",
                    case.question()
                );
                fixes += 1;
            }
        }
    }
    assert!(fixes > 100, "only {fixes} fixes were offered");
}

/// A release, a machine, a command, part of its problem's message or check, and the first fix.
const COMMON_PROBLEMS: &str = "\
22 | no-sdk | clang++ -S a.cu | cannot find CUDA installation | Add -nogpuinc -nogpulib
22 | workstation | clang++ -c a.cu --cuda-path=/nowhere | cannot find libdevice | with --cuda-path=/usr/local/cuda-12.8
22 | workstation | clang++ -c a.hip --rocm-path=/nowhere | cannot find HIP runtime | with --rocm-path=/opt/rocm-6.4.3
22 | workstation | clang++ -c a.hip --offload-arch=gfx90a,gfx940,gfx941 | gfx940 | with --offload-arch=gfx90a
22 | old-sdks | clang++ -c a.cu --offload-arch=sm_70,sm_90 | GPU arch sm_90 | with --offload-arch=sm_70
22 | workstation | clang++ -c a.cu --offload-arch=compute_86 | unsupported CUDA gpu | with --offload-arch=sm_86
22 | workstation | clang++ -c a.hip --offload-arch=MI300X | MI300X | with --offload-arch=gfx942
22 | workstation | clang++ -c a.hip --offload-arch=gfx90a:xnack | gfx90a:xnack | gfx90a:xnack+
22 | workstation | clang++ -c a.hip --offload-arch=gfx90a,gfx90a:xnack+ | combinations | with --offload-arch=gfx90a
22 | half-installed | clang++ -c a.cu -nogpulib --offload-arch=native | cannot determine | with --offload-arch=sm_75
22 | workstation | clang++ -S a.cu b.cu -o a.s | cannot specify -o | Remove -o a.s
22 | workstation | clang++ -c a.cu -arch=sm_86 | -arch=sm_86 | with --offload-arch=sm_86
22 | workstation | clang++ -c a.cu -rdc=true -Xcompiler -fPIC | -rdc=true | Translate all
22 | workstation | clang++ -c a.cu --offload-arc=sm_80 | did you mean | with --offload-arch=sm_80
22 | workstation | clang++ -c a.cu -fzero-call-used-regs=all | for target | with -Xarch_host
19 | workstation | clang -c a.c -fopenmp-targets=nvptx64 | in conjunction | Add -fopenmp
22 | cuda-13 | clang++ -c a.cu | ptxas-arch | Add --offload-arch=sm_90
22 | workstation | clang++ -c a.cu -fcf-protection | host-option | with -Xarch_host -fcf-protection
22 | workstation | clang++ -x hip a.cpp b.o | object-as-source | with -x none b.o
22 | workstation | clang++ -fgpu-rdc --hip-link a.o | hip-link-arch | Add --offload-arch=gfx90a
22 | workstation | clang++ a.cu | cuda-runtime | Add -L/usr/local/cuda/lib64 -lcudart
22 | workstation | clang++ a.cu -lcudart | cuda-library-path | Add -L/usr/local/cuda/lib64
19 | workstation | clang++ a.cu -fgpu-rdc | no-device-link | Add --offload-new-driver
19 | workstation | clang++ -c a.hip --offload-arch=gfx9-generic -nogpulib | generic-target | Add -mcode-object-version=6
22 | no-sdk | clang++ -S a.cu --offload-arch=sm_80 -nogpuinc -nogpulib | ptx-version | Add --cuda-feature=+ptx70";

#[check]
fn each_common_problem_has_a_fix() {
    let mut wrong = Vec::new();
    for row in COMMON_PROBLEMS.lines() {
        let [release, machine, command, sign, fix] = row.split(" | ").collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let (plan, machine) = on(release.parse().unwrap(), machine, command);
        let problems = explain::problems(&plan, &machine);
        let problem =
            problems.iter().find(|it| it.check == Some(sign) || it.message.contains(sign));
        if !problem
            .and_then(|it| it.fixes.first())
            .is_some_and(|first| first.title.replace('\'', "").contains(fix))
        {
            wrong.push(format!("{row}\n{problems:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[check]
fn sound_commands_have_no_hazard() {
    let commands = [
        "clang++ a.cu --offload-arch=sm_80 -L/usr/local/cuda/lib64 -lcudart",
        "clang++ -c a.cu --offload-arch=sm_80 -Xarch_host -fcf-protection",
        "clang++ -x hip a.cpp -x none b.o --offload-arch=gfx90a",
        "clang++ -fgpu-rdc --hip-link a.o --offload-arch=gfx906",
        "clang++ --hip-link a.o",
        "clang++ -fgpu-rdc a.hip",
        "clang++ a.cpp",
    ];
    for (release, command) in Release::all().flat_map(|release| commands.map(|it| (release, it))) {
        let (plan, machine) = on(release.major(), "workstation", command);
        let mut problems = explain::problems(&plan, &machine);
        problems.retain(|problem| problem.kind == ProblemKind::Hazard);
        assert_eq!(problems, [], "clang {release}: {command}");
    }
}

#[check]
fn a_newer_gcc_without_headers_is_found_out() {
    let (before, mut machine) = on(22, "workstation", "clang++ -c a.cu");
    let old =
        before.searches.iter().find(|it| it.subject == "GCC").unwrap().chosen.as_ref().unwrap();
    let old = machine.real_path(old).unwrap();
    machine.insert("/usr/lib/gcc/x86_64-linux-gnu/99/crtbegin.o", Entry::text("")).unwrap();
    let problems = explain::problems(&plan(&before.command, &machine, before.release), &machine);
    let hazard = problems.iter().find(|it| it.check == Some("cxx-headers")).unwrap();
    assert_eq!(hazard.fixes[0].title, format!("Add --gcc-install-dir={old}"));
}

#[check]
fn a_search_names_the_installation_that_it_never_reached() {
    let (plan, machine) = on(22, "workstation", "clang++ -c a.cu --cuda-path=/nowhere");
    let verdicts = explain::searches(&plan, &machine);
    let cuda = verdicts.iter().find(|it| it.subject == "CUDA").unwrap();
    assert_eq!(cuda.untried, ["/usr/local/cuda-12.8"]);
    assert!(
        cuda.summary.starts_with("Not found: clang looks only at /nowhere"),
        "{}",
        cuda.summary
    );
}

#[check]
fn each_flag_has_its_fate_even_in_a_response_file() {
    let flags =
        "-O1 -O3 -DX -lm -fsanitize=address -fstack-clash-protection -fno-exceptions -fexceptions";
    let (typed, mut machine) =
        on(22, "workstation", &format!("clang++ -c a.cu --offload-arch=sm_80 {flags}"));
    machine.insert("flags.rsp", Entry::text(flags)).unwrap();
    let from_file = plan(
        &["clang++", "-c", "a.cu", "--offload-arch=sm_80", "@flags.rsp"],
        &machine,
        typed.release,
    );
    for plan in [typed, from_file] {
        use Fate::*;
        let table = explain::flags(&plan, &machine);
        assert_eq!(table.columns, ["host", "sm_80", "packing"]);
        let fates: Vec<Fate> = table.rows[3..].iter().map(|row| row.fate).collect();
        assert_eq!(
            fates,
            [Overridden, Applied, Applied, Unused, Dropped, Dropped, Overridden, Applied],
            "{table:?}"
        );
        assert_eq!(table.rows[3].why, "The later -O3 wins.");
        assert_eq!(table.rows[5].reached, [&["-D X"][..], &["-D X"], &[]]);
    }
}

/// A release, the flags, and then each output's kind and images.
const OUTPUTS: &str = "\
19 | -c a.cu --offload-arch=sm_80 | object: machine code for sm_80, PTX for sm_80
20 | -c a.cu --offload-arch=sm_80 | object: machine code for sm_80
22 | -c a.cu | object: machine code for sm_52 (clang's default arch)
22 | -c a.cu --offload-arch=native | object: machine code for sm_80 (detected on this machine)
22 | -c a.cu -fgpu-rdc --offload-arch=sm_80 | object: machine code for sm_80, still to be linked
22 | a.cu -fgpu-rdc --offload-arch=sm_80 | executable: machine code for sm_80
22 | -S a.cu --cuda-device-only --offload-arch=sm_80 | PTX: PTX for sm_80
22 | -c a.hip -fgpu-rdc --offload-arch=gfx90a | bundle: LLVM IR for gfx90a, still to be linked
22 | -c a.hip --cuda-device-only --offload-arch=gfx90a | fat binary: machine code for gfx90a
23 | -c a.hip --offload-arch=gfx90a | object: machine code for gfx90a
22 | -c a.hip --offload-arch=amdgcnspirv | object: SPIR-V for amdgcnspirv
22 | -shared a.hip --offload-arch=gfx90a | shared library: machine code for gfx90a
22 | -fopenmp a.c --offload-arch=gfx90a | executable: machine code for gfx90a
22 | -fopenmp -fopenmp-target-jit a.c --offload-arch=gfx90a | executable: LLVM IR for gfx90a
22 | -c a.c --target=nvptx64-nvidia-cuda -march=sm_80 | cubin: machine code for sm_80, still to be linked";

#[check]
fn each_output_has_its_kind_and_images() {
    let describe = |row: &str| {
        let [release, flags, _] = row.split(" | ").collect::<Vec<_>>()[..] else { panic!("{row}") };
        let outputs = explain::outputs(&plain(release.parse().unwrap(), &format!("clang {flags}")));
        let images = |output: &explain::Output| {
            output.images.iter().map(|it| it.describe()).collect::<Vec<_>>().join(", ")
        };
        let outputs: Vec<String> =
            outputs.iter().map(|it| format!("{}: {}", it.kind, images(it))).collect();
        format!("{release} | {flags} | {}", outputs.join("; "))
    };
    let wrong: Vec<String> =
        OUTPUTS.lines().filter(|row| describe(row) != *row).map(describe).collect();
    assert_eq!(wrong, [""; 0]);
}

/// What is built, and then the GPUs that run it natively, after JIT, and not at all.
const GPUS: [[&str; 4]; 9] = [
    ["a.cu --offload-arch=sm_80", "sm_80 sm_86 sm_89", "", "sm_75 sm_87 sm_90 gfx90a"],
    [
        "a.cu --offload-arch=sm_86 --cuda-include-ptx=all",
        "sm_86 sm_89",
        "sm_87 sm_90 sm_120",
        "sm_80",
    ],
    ["a.cu --offload-arch=sm_90a --cuda-include-ptx=all", "sm_90", "", "sm_89 sm_100"],
    ["a.cu --offload-arch=sm_100f --cuda-include-ptx=all", "sm_100 sm_103", "", "sm_110 sm_120"],
    ["a.cu --offload-arch=sm_100a", "sm_100", "", "sm_103"],
    [
        "a.hip --offload-arch=gfx90a",
        "gfx90a gfx90a:xnack+ gfx90a:sramecc-",
        "",
        "gfx908 gfx942 sm_80",
    ],
    ["a.hip --offload-arch=gfx90a:xnack+", "gfx90a:sramecc+:xnack+", "", "gfx90a:xnack-"],
    ["a.hip --offload-arch=gfx9-generic", "gfx900 gfx906 gfx90c", "", "gfx908 gfx90a"],
    ["a.hip --offload-arch=gfx942,amdgcnspirv", "gfx942", "gfx90a gfx1100", "sm_80"],
];

#[check]
fn gpus_load_images_by_their_vendors_rules() {
    let output = |flags: &str| {
        let command = format!("clang++ -c -nogpulib --no-cuda-version-check {flags}");
        explain::outputs(&plain(23, &command)).remove(0)
    };
    for [flags, native, jit, none] in GPUS {
        let output = output(flags);
        assert!(
            output.images.iter().all(|image| image.arch_source == ArchSource::Named),
            "{flags}"
        );
        for (gpus, support) in
            [(native, Support::Native), (jit, Support::Jit), (none, Support::None)]
        {
            gpus.split_whitespace().for_each(|gpu| {
                assert_eq!(output.runs_on(gpu).support, support, "{flags} on {gpu}")
            });
        }
    }
    let needs = |arches: &str| {
        output(&format!("a.hip --offload-arch={arches}")).runs_on("gfx90a").only_with
    };
    assert_eq!(needs("gfx90a:xnack+").as_deref(), Some("xnack+"));
    assert_eq!(needs("gfx90a:xnack+,gfx90a:xnack-"), None);
}

#[check]
fn an_upgrade_leads_with_the_lost_ptx_and_names_the_change() {
    let command = "clang++ -c a.cu --offload-arch=sm_80";
    let findings = compare(&plain(19, command), &plain(20, command)).findings;
    let ptx = findings.iter().find(|finding| finding.topic == "images").unwrap();
    assert_eq!(ptx.sentence, "PTX is no longer embedded for sm_80.");
    assert!(ptx.changes.iter().any(|change| change.name() == "CudaNewDriverByDefault"), "{ptx:?}");
    assert!(
        findings
            .iter()
            .any(|it| it.sentence.starts_with("It no longer runs on")
                && it.sentence.contains("sm_90"))
    );
}

#[check]
fn temporary_names_and_cuids_are_no_difference_but_the_users_words_are() {
    let before = plain(22, "clang++ -c a.cu -DREV=v-abc123");
    assert_eq!(
        compare(&before, &plain(22, "clang++ -DREV=v-abc123 -c a.cu -Qunused-arguments")).findings,
        []
    );
    let comparison = compare(&before, &plain(22, "clang++ -c a.cu -DREV=v-abc124"));
    let changed = comparison.jobs[0].words.iter().filter(|words| words.status != Status::Same);
    let changed: Vec<_> = changed.map(|words| (words.status, words.words.join(" "))).collect();
    assert_eq!(
        changed,
        [(Status::Removed, "-D REV=v-abc123".into()), (Status::Added, "-D REV=v-abc124".into())]
    );
}

#[check]
fn a_comparison_accounts_for_every_job_and_word() {
    let mut planner = Planner::default();
    let plans: Vec<Plan> = Release::all()
        .flat_map(|release| random::cases(900, release).take(12))
        .flat_map(|case| planner.plans(&case, None))
        .collect();
    fn words(jobs: &[Job]) -> usize {
        jobs.iter().map(|job| 1 + job.words().count() + words(&job.inner)).sum()
    }
    for (before, after) in plans.iter().zip(&plans[1..]).chain(plans.iter().zip(&plans[12..])) {
        let comparison = compare(before, after);
        let all = || comparison.jobs.iter().flat_map(|pair| &pair.words);
        let without =
            |status| all().filter(|it| it.status != status).map(|it| it.words.len()).sum::<usize>();
        assert_eq!(
            (without(Status::Added), without(Status::Removed)),
            (words(&before.jobs), words(&after.jobs))
        );
        assert!(
            !comparison.findings.is_empty() || comparison.jobs.iter().all(|pair| !pair.differs())
        );
        assert_eq!(compare(before, before).findings, []);
    }
}

#[check]
fn the_strip_shows_where_a_command_fails() {
    let plans: Vec<Plan> = Release::all()
        .map(|it| on(it.major(), "cuda-13", "clang++ -c a.cu --offload-arch=sm_90").0)
        .collect();
    let outcomes: Vec<Outcome> = strip(&plans).iter().map(|stop| stop.outcome).collect();
    use Outcome::*;
    assert_eq!(outcomes, [Fails, Hazard, Hazard, Hazard, Hazard, Hazard, Works, Works]);
}
