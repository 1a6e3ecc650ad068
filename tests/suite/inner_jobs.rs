//! What a plan says of the inner jobs that it cannot know. `cases/builds.txt` holds those it can.

use crate::check;
use offplan_core::plan::Job;
use offplan_core::{Plan, Release};
use offplan_tests::{Case, Planner};

fn last_plan(release: u8, command: &str) -> Plan {
    let case = Case::new(Release::new(release).unwrap(), command);
    Planner::default().plans(&case, None).pop().unwrap()
}

fn wrapper(release: u8, command: &str) -> Job {
    last_plan(release, command).jobs.pop().unwrap()
}

fn tools(job: &Job) -> Vec<&str> {
    job.inner.iter().map(|job| job.tool).collect()
}

#[check]
fn a_file_that_no_plan_made_is_named_and_not_guessed_at() {
    let link = wrapper(22, "clang -fopenmp --offload-arch=gfx90a main.o -L. -lkernels -lm");
    assert_eq!(tools(&link), ["ld"]);
    assert!(link.inner_notes[0].starts_with("This plan cannot see into main.o, -lkernels. "));
}

#[check]
fn a_link_of_the_plans_own_objects_needs_no_note() {
    let link = wrapper(22, "clang -fopenmp --offload-arch=gfx90a main.c -lm");
    assert_eq!(tools(&link), ["clang", "ld"]);
    assert_eq!(link.inner_notes, [""; 0]);
}

#[check]
fn releases_without_packaged_wrappers_are_marked_as_inferred() {
    let link = wrapper(23, "clang -fopenmp --offload-arch=gfx90a main.c");
    assert_eq!(tools(&link), ["clang", "ld"]);
    assert!(link.inner_notes[0].contains("inferred"));
}

#[check]
fn the_device_link_of_openmps_spirv_is_not_guessed_at() {
    let link = wrapper(22, "clang -fopenmp --offload-arch=amdgcnspirv -nogpulib main.c");
    assert_eq!(tools(&link), [""; 0]);
    assert!(link.inner_notes[0].ends_with("is not modelled."), "{:?}", link.inner_notes);
}

#[check]
fn a_program_that_the_wrapper_would_not_find_is_reported() {
    let link = wrapper(22, "clang++ -fgpu-rdc --offload-arch=sm_80 saxpy.cu");
    assert!(link.inner_notes[0].contains("would stop at fatbinary"), "{:?}", link.inner_notes);
}

#[check]
fn inner_words_cite_the_flags_of_the_outer_command() {
    let plan = last_plan(22, "clang -fopenmp -O3 --offload-arch=gfx90a main.c");
    let lld = &plan.jobs.last().unwrap().inner[0].inner[0];
    for (word, flag) in
        [("-plugin-opt=O3", "-O3"), ("-plugin-opt=mcpu=gfx90a", "--offload-arch=gfx90a")]
    {
        let group = lld.args.iter().find(|group| group.words.contains(&word.into())).unwrap();
        assert!(
            group.flags.iter().any(|&at| plan.command[at] == flag),
            "{word} cites {:?}",
            group.flags
        );
    }
}

#[check]
fn a_later_command_does_not_cite_the_flags_of_an_earlier_one() {
    let compile =
        "clang -O2 -g -Wall -Wextra -fopenmp --offload-arch=gfx90a -c main.c -o ./build/../unit.o";
    let plan = last_plan(22, &format!("{compile} && clang --offload-link unit.o"));
    let clang = &plan.jobs[0].inner[0];
    assert_eq!(clang.lane.arch.as_deref(), Some("gfx90a"));
    assert!(clang.args.iter().flat_map(|group| &group.flags).all(|&at| at < plan.command.len()));
}
