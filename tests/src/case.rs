//! The files of test commands. docs/development.md describes their format.

use offplan_core::{Machine, Release};
use serde_json::{Value, json};

/// The release on which a command is asked unless its file says otherwise.
const MAIN_RELEASE: &str = "22";

/// What every command finds in its directory, besides the archive `libkernels.a`.
const PROJECT_FILES: &str = "main.c util.c main.cpp util.cpp saxpy.cu reduce.cu saxpy.hip \
    reduce.hip main.o util.o module.bc module.ll start.s start.S common.h build/";

/// One command on one machine and one release.
#[derive(Clone)]
pub struct Case {
    pub release: Release,
    /// The `@` lines that describe the machine, without their `@`.
    pub settings: Vec<String>,
    pub command: String,
    /// Whether the plan is expected to say "not modelled".
    pub flagged: bool,
}

/// The cases of a file, with the releases of each command side by side.
pub fn parse(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for block in text.split("\n\n") {
        let mut template = Case::new(Release::default(), "");
        let mut releases = select_releases(MAIN_RELEASE);
        for line in block.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(list) = line.strip_prefix("@releases ") {
                releases = select_releases(list);
                assert!(!releases.is_empty(), "`{line}` names no release");
            } else if line == "@flagged" {
                template.flagged = true;
            } else if let Some(setting) = line.strip_prefix('@') {
                template.settings.push(setting.to_owned());
            } else {
                template.command = line.to_owned();
                cases.extend(releases.iter().map(|&release| template.on(release)));
            }
        }
    }
    cases
}

/// The releases in a list such as `all`, `14 22` or `17-21`.
pub fn select_releases(list: &str) -> Vec<Release> {
    let holds = |item: &str, major: u8| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let range = first.parse().unwrap_or(u8::MAX)..=last.parse().unwrap_or(0);
        item == "all" || range.contains(&major)
    };
    let listed =
        |release: &Release| list.split([' ', ',']).any(|item| holds(item, release.major()));
    Release::all().filter(listed).collect()
}

impl Case {
    pub fn new(release: Release, command: &str) -> Case {
        Case { release, settings: Vec::new(), command: command.to_owned(), flagged: false }
    }

    /// The same question for another release.
    pub fn on(&self, release: Release) -> Case {
        Case { release, ..self.clone() }
    }

    /// The line under which the answer is stored. It changes whenever the question does.
    pub fn question(&self) -> String {
        let settings: String = self.settings.iter().map(|line| format!("[{line}] ")).collect();
        format!("{} {settings}{}", self.release, self.command)
    }

    /// Whether the command is really run, to record the jobs that the wrappers start.
    pub fn is_build(&self) -> bool {
        self.settings.iter().any(|line| line == "build")
    }

    /// The words of each command, with `view` first among its arguments. Only a build has several
    /// commands, joined by `&&`. The reference builds default to their vendor's triple, so a command
    /// names its machine's unless the case sets `@target`.
    pub fn commands(&self, target: &str, view: Option<&str>) -> Vec<Vec<String>> {
        let words = shell_words::split(&self.command).expect("a case closes its quotes");
        let as_typed = self.settings.iter().any(|line| line.starts_with("target "));
        let target = (!as_typed).then(|| format!("--target={target}"));
        let added: Vec<String> = target.into_iter().chain(view.map(String::from)).collect();
        let commands = words.split(|word| word == "&&");
        commands.map(|words| [&words[..1], &added, &words[1..]].concat()).collect()
    }

    /// The machine file: a built-in machine with the project's files and this case's settings.
    pub fn machine(&self) -> Value {
        let name = self.settings.iter().find_map(|line| line.strip_prefix("machine "));
        let mut machine = built_in(name.unwrap_or("workstation"), self.release);
        let project = PROJECT_FILES.split(' ').map(|name| format!("file {name}"));
        let always = ["file libkernels.a !<arch>\\n", "file /tmp/", "file /dev/null"];
        for setting in project.chain(always.map(String::from)).chain(self.settings.clone()) {
            apply(&mut machine, &setting);
        }
        machine
    }
}

/// Only the fields that a real machine has too, so that the plan assumes no file.
fn built_in(name: &str, release: Release) -> Value {
    let machine = Machine::builtin(name, release.with_flipped(&[]))
        .expect("@machine names a built-in machine");
    let all: Value = serde_json::from_str(&machine.to_json()).expect("a machine file is JSON");
    let fields = ["format", "target", "cwd", "env", "gpus", "files"];
    fields.into_iter().filter_map(|field| Some((field, all.get(field)?.clone()))).collect()
}

fn apply(machine: &mut Value, setting: &str) {
    let (name, value) = setting.split_once(' ').unwrap_or((setting, ""));
    let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
    let cwd = machine["cwd"].as_str().unwrap_or_default();
    let path = if first.starts_with('/') { first.to_owned() } else { format!("{cwd}/{first}") };
    match name {
        "machine" => {}
        // The device runtime, without which a real OpenMP link fails.
        "build" => {
            for triple in ["nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"] {
                machine["files"][format!("/opt/llvm/lib/{triple}/libompdevice.a")] =
                    json!("!<arch>\n");
            }
        }
        "target" => machine["target"] = json!(value),
        "gpus" => machine["gpus"] = json!(value.split_whitespace().collect::<Vec<_>>()),
        "env" => {
            let (variable, value) = value.split_once('=').expect("@env takes NAME=VALUE");
            machine["env"][variable] = json!(value);
        }
        "file" => machine["files"][path] = json!(rest.replace("\\n", "\n")),
        "program" => machine["files"][path] = json!({ "executable": true }),
        "link" => machine["files"][path] = json!({ "link": rest }),
        "remove" => {
            let files = machine["files"].as_object_mut().expect("a machine has files");
            files.retain(|path, _| !path.contains(value));
        }
        _ => panic!("@{name} is no setting"),
    }
}
