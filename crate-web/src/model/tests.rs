//! The model, driven as a user drives the page.

use super::controls::{self, CONTROLS, LANGUAGES, Language};
use super::*;
use offplan_core::catalog;
use offplan_core::export::graph::Item;
use offplan_core::plan::Severity;

fn model(text: &str) -> Model {
    Model::new(State { text: text.into(), release: Release::new(22).unwrap(), ..State::default() })
}

fn plan(model: &Model) -> Rc<offplan_core::Plan> {
    model.fresh().unwrap().plan.clone()
}

fn set(model: &mut Model, control: &str, label: &str) {
    let control = CONTROLS.iter().find(|known| known.name == control).unwrap();
    model.update(Msg::Words(control.write(&plan(model), label)));
}

#[test]
fn every_control_reads_what_it_wrote_from_every_choice() {
    for control in &CONTROLS {
        for (from, to) in
            control.labels().flat_map(|from| control.labels().map(move |to| (from, to)))
        {
            let mut model = model("clang++ a.cu");
            set(&mut model, control.name, from);
            set(&mut model, control.name, to);
            assert_eq!(control.read(&plan(&model)), to, "{}", model.state.text);
        }
    }
}

#[test]
fn controls_keep_the_text_around_their_words() {
    let mut model =
        model("$ cd /src && ccache clang++ -O1 \\\n  'a b.cu' -Xarch_host -O2 -c # why");
    set(&mut model, "Optimise", "-O3");
    set(&mut model, "Stop after", "link");
    set(&mut model, "RDC", "on");
    let expected = "$ cd /src && ccache clang++ -O3 \\\n  'a b.cu' -Xarch_host -O2 -fgpu-rdc # why";
    assert_eq!(&*model.state.text, expected);
}

#[test]
fn a_flag_in_a_response_file_is_overridden() {
    let mut model = model("clang++ @flags.rsp a.cu");
    assert_eq!(model.fresh().unwrap().missing_files, ["/home/user/project/flags.rsp"]);
    model.load("flags.rsp", b"-fgpu-rdc --offload-arch=sm_80", false);
    set(&mut model, "RDC", "off");
    model.update(Msg::Words(controls::toggle_arch(&plan(&model), "sm_80")));
    assert_eq!(&*model.state.text, "clang++ @flags.rsp a.cu -fno-gpu-rdc --no-offload-arch=sm_80");
}

#[test]
fn arches_come_and_go_and_languages_take_their_own() {
    let mut model = model("clang++ a.cu --offload-arch=sm_80,sm_90 -c");
    model.update(Msg::Words(controls::toggle_arch(&plan(&model), "sm_80")));
    assert_eq!(&*model.state.text, "clang++ a.cu --offload-arch=sm_90 -c");
    for language in LANGUAGES.iter().rev().chain(&LANGUAGES) {
        model.update(Msg::Words(language.write(&plan(&model))));
        assert_eq!(Language::of(&plan(&model)).label, language.label);
        assert_eq!(plan(&model).diagnostics, [], "{}", model.state.text);
    }
}

#[test]
fn a_run_of_keystrokes_is_one_step_to_undo() {
    let mut model = model("clang++ a.cu");
    for text in ["clang++ a.cu ", "clang++ a.cu -", "clang++ a.cu -c"] {
        model.update(Msg::Typed(text.into(), text.len()));
    }
    set(&mut model, "RDC", "on");
    let mut texts = Vec::new();
    for msg in [Msg::Undo, Msg::Undo, Msg::Redo] {
        model.update(msg);
        texts.push(model.state.text.to_string());
    }
    assert_eq!(texts, ["clang++ a.cu -c", "clang++ a.cu", "clang++ a.cu -c"]);
}

#[test]
fn an_open_quote_keeps_the_last_plan() {
    let mut model = model("clang++ -c a.cu");
    model.update(Msg::Typed("clang++ -c a.cu \"".into(), 0));
    assert!(model.stale && model.problem.unwrap().message.contains("quote"));
    assert_eq!(model.current.unwrap().plan.command, ["clang++", "-c", "a.cu"]);
}

#[test]
fn a_program_name_selects_its_release_and_follows_the_picker() {
    let mut model = model("clang++-19 -c a.cu");
    assert_eq!(model.release().major(), 19);
    model.update(Msg::Release(Release::new(20).unwrap()));
    assert_eq!(&*model.state.text, "clang++-20 -c a.cu");
}

#[test]
fn a_long_command_stays_in_the_box_until_it_is_planned() {
    let text = format!("clang++ -c a.cpp {}", "-Wall ".repeat(1000));
    let mut model = model("clang++ b.cpp");
    model.update(Msg::Typed(text.clone(), 0));
    assert!(model.listing.is_yet_to_start() && model.fresh().is_none());
    assert_eq!(*model.shown_text(), text);
    while model.work() {}
    assert_eq!(model.fresh().unwrap().command.words.len(), 1003);
}

#[test]
fn the_box_takes_a_huge_command_once_it_is_read_and_keeps_it_through_edits() {
    let text = format!("clang++ {}", "some/folder/unit.o ".repeat(3000));
    let mut model = model("clang++ b.cpp");
    model.update(Msg::Text(text.clone()));
    assert!(model.listing.is_yet_to_start() && model.shown_text().is_empty());
    while model.work() {}
    assert_eq!(*model.shown_text(), text);

    let edited = text + "-g";
    model.update(Msg::Typed(edited.clone(), 0));
    assert!(model.listing.is_yet_to_start());
    assert_eq!(*model.shown_text(), edited);
    while model.work() {
        assert_eq!(*model.shown_text(), edited);
    }
    assert_eq!(model.fresh().unwrap().command.words.last().unwrap(), "-g");
}

#[test]
fn a_long_log_is_planned_in_steps() {
    assert_eq!(model(&"clang++ -c a.cpp\n".repeat(20)).listing.rows.len(), FIRST_STEPS);
    let line = |n| format!("clang++ -c f{n}.cpp -o f{n}.o -DPADDING={}\n", "x".repeat(500));
    let mut model = model(&(0..120).map(line).collect::<String>());
    assert!(model.listing.is_yet_to_start() && model.is_abridged());
    model.update(Msg::Pick(100));
    assert!(model.stale);
    while model.work() {}
    assert_eq!(model.listing.rows[100].label, "f100.cpp → f100.o");
    assert!(model.is_abridged() && model.shown_text().starts_with("clang++ -c f100.cpp"));
}

#[test]
fn a_refused_file_or_edit_changes_nothing() {
    let mut model = model("clang++ -c a.cu");
    let before = model.state.clone();
    let assert_refused = |model: &Model, cause| {
        assert!(model.alert.as_ref().unwrap().contains(cause));
        assert_eq!(model.state, before);
    };
    model.load("m.json", br#"{"format": 9}"#, false);
    assert_refused(&model, "newer");
    model.update(Msg::Edit(Edit::new(EditKind::Setting, "cuda", "twelve")));
    assert_refused(&model, "twelve");
}

#[test]
fn a_flag_lights_its_jobs_and_a_job_its_actions() {
    let mut model = model("clang++ -c a.cu -Xcuda-ptxas -v --offload-arch=sm_80");
    model.update(Msg::Caret("clang++ -c a.cu -Xcuda-ptxas -".len()));
    let focus = model.focus.clone().unwrap();
    let lit = |job| focus.lights(&Item::Job(vec![job]));
    assert_eq!([0, 1, 2, 3].map(lit), [false, true, false, false]);
    let looks: Vec<String> = tokens::tokens(&model).into_iter().map(|token| token.look).collect();
    assert_eq!(looks, ["program", "flag", "input", "offload lit", "value lit", "offload"]);

    let focus = Focus::new(plan(&model), Selection::job(&[1]));
    let actions = focus.plan.actions.iter().enumerate();
    let lit: Vec<_> = actions.filter(|it| focus.lights(&Item::Action(it.0))).collect();
    assert!(lit.iter().any(|it| it.1.kind == "assembler" && it.1.lane.arch.is_some()));
}

#[test]
fn the_matrix_needs_both_a_release_and_a_cuda_that_know_the_arch() {
    let hopper = catalog::arches().into_iter().find(|arch| arch.name == "sm_90").unwrap();
    let matrix = arches::matrix(&hopper);
    let accepts =
        |sdk, at: usize| matrix.iter().find(|row| row.sdk == sdk).unwrap().errors[at].is_none();
    assert_eq!([accepts("CUDA 11.4", 6), accepts("CUDA 12.4", 6)], [false, true]);
    assert!(!accepts("CUDA 12.4", 0));
}

#[test]
fn the_tree_opens_one_directory_at_a_time_and_marks_what_was_found() {
    let model = model("clang++ -c a.cu");
    let is_open = |path: &str| "/usr/local".starts_with(path);
    let rows = files::tree(&model.machine, &plan(&model).probes, "", &is_open);
    let probed = |label| rows.iter().find(|row| row.label == label).map(|row| row.probed);
    assert_eq!(
        [probed("cuda-12.8/"), probed("dev/"), probed("nvvm/")],
        [Some(true), Some(false), None]
    );
}

#[test]
fn every_example_is_modelled_and_only_those_about_errors_have_any() {
    for example in gallery::EXAMPLES {
        let plan = plan(&Model::new(example.state()));
        assert_eq!(plan.unmodelled, [""; 0], "{}", example.title);
        let fails = plan.diagnostics.iter().any(|said| said.severity >= Severity::Error);
        assert!(!fails || example.lesson.contains("error"), "{}", example.title);
        assert!(fails || !plan.jobs.is_empty(), "{}", example.title);
    }
}
