//! `check`, `embed`, `completions` and colour, through the real program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Runs a line of bash with offplan on its `PATH`, and gives the status and all that was printed.
fn bash(folder: &Path, line: &str) -> (i32, String) {
    let programs = Path::new(env!("CARGO_BIN_EXE_offplan")).parent().unwrap().display();
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("PATH='{programs}':$PATH; exec 2>&1; {line}")]).current_dir(folder);
    let output = bash.env("TERM", "xterm").env_remove("NO_COLOR").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn folder_with(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(folder.join("plans")).unwrap();
    files.iter().for_each(|(path, text)| fs::write(folder.join(path), text).unwrap());
    folder
}

#[test]
fn check_fails_then_updates_then_passes() {
    let text = "clang: 22\n$ clang -c a.c\njobs:\n| ld for host\n";
    let folder = folder_with("check", &[("plans/a.offplan", text), ("plans/other.txt", "?")]);
    let (status, said) = bash(&folder, "offplan check plans");
    assert_eq!(status, 1);
    assert!(said.starts_with("plans/a.offplan:3: the stored list of jobs differs\n"), "{said}");
    assert!(said.contains("  - ld for host\n  + cc1 for host\n") && said.contains("--update"));
    let done = "1 command checked, 1 stored plan updated, 0 failures\n";
    assert_eq!(bash(&folder, "offplan check --update plans"), (0, done.into()));
    assert_eq!(bash(&folder, "offplan check - < plans/a.offplan").0, 0);
}

#[test]
fn an_update_never_mends_an_assertion() {
    let text = "clang: 22\n$ clang -c a.c\nld runs\n";
    let folder = folder_with("assertion", &[("a.offplan", text), ("page.md", "No example.")]);
    assert_eq!(bash(&folder, "offplan check -u a.offplan").0, 1);
    assert_eq!(fs::read_to_string(folder.join("a.offplan")).unwrap(), text);
    for nothing in ["", "plans", "page.md", "absent.offplan"] {
        assert_eq!(bash(&folder, &format!("offplan check {nothing}")).0, 2, "{nothing}");
    }
}

#[test]
fn a_machine_file_lies_beside_its_check_file() {
    let machine = r#"{"format": 1, "release": 19, "target": "aarch64-unknown-linux-gnu",
        "assume_inputs": true, "env": {"PATH": "/bin"}, "files": {"/bin/clang": {"executable": true}}}"#;
    let text = "machine: arm.json\n$ clang -c a.c\ncc1 gets -triple aarch64-*\n";
    let folder = folder_with("machine", &[("plans/arm.json", machine), ("plans/a.offplan", text)]);
    let passed = "1 command checked, 0 failures\n";
    assert_eq!(bash(&folder, "offplan check plans/a.offplan"), (0, passed.into()));
}

#[test]
fn the_manual_and_the_examples_are_true() {
    let (status, said) = bash(Path::new(".."), "offplan check docs examples/regression/plans");
    assert_eq!(status, 0, "{said}");
}

#[test]
fn embed_writes_an_element_only_for_a_true_example() {
    let embed = |lines| bash(Path::new("."), &format!("printf '{lines}' | offplan embed"));
    let (_, html) = embed(r"clang: 19\ntool: cc1\n$ clang -c a.c");
    assert!(html.starts_with(r#"<offload-plan command="clang -c a.c" clang="19" tool="cc1">"#));
    assert!(html.contains("<svg") && html.contains("-main-file-name a.c"), "{html}");
    let (status, said) = embed(r"$ clang -c a.c\nld runs");
    assert!(status == 2 && said.starts_with("offplan: line 2: ld does not run"), "{said}");
}

#[test]
fn bash_completes_verbs_flags_and_values() {
    let complete = |line: &str| {
        let call = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _offplan offplan "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
        let start = r#"eval "$(offplan completions bash)""#;
        bash(Path::new("."), &format!("{start}; COMP_WORDS=(offplan {line}); {call}")).1
    };
    assert_eq!(complete("che"), "check\n");
    assert_eq!(complete("--mac"), "--machine\n");
    assert_eq!(complete("--clang 1"), "14 17 18 19\n");
    assert_eq!(complete("--machine work"), "workstation\n");
    assert_eq!(complete("check --"), "--update\n");
    assert_eq!(complete("-- clang++ --"), "\n");
    for format in complete("--format ''").split_whitespace() {
        assert_eq!(bash(Path::new("."), &format!("offplan --format {format} -- clang a.c")).0, 0);
    }
}

/// util-linux's `script` gives a command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn only_a_terminal_gets_colour() {
    let folder = folder_with("colour", &[("a.offplan", "clang: 22\n$ clang -c a.c\njobs:\n")]);
    for command in ["offplan check a.offplan", "offplan -- clang -fno-such-flag a.c"] {
        let has_colour = |line: String| bash(&folder, &line).1.contains('\x1b');
        assert!(has_colour(format!("script -qc '{command}' /dev/null")), "{command}");
        assert!(!has_colour(format!("NO_COLOR=1 script -qc '{command}' /dev/null")));
        assert!(!has_colour(command.into()));
    }
}
