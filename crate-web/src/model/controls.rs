//! The controls under the command. Each reads its value from the plan and writes new words.

use super::focus::positions;
use offplan_core::plan::{OffloadKind, ParsedOption};
use offplan_core::{Plan, catalog};

pub struct Control {
    pub name: &'static str,
    /// Each is a label, and the ways to spell it between bars. The first is what no flag means.
    choices: &'static [(&'static str, &'static str)],
    /// Whether the last flag decides. If not, the choice that is listed last does.
    last_wins: bool,
}

pub static CONTROLS: [Control; 6] = [
    Control {
        name: "Stop after",
        choices: &[
            ("link", ""),
            ("object", "-c"),
            ("assembly", "-S"),
            ("LLVM IR", "-S -emit-llvm"),
            ("syntax check", "-fsyntax-only"),
            ("preprocess", "-E"),
        ],
        last_wins: false,
    },
    Control {
        name: "Side",
        choices: &[
            ("both", "|--offload-host-device|--cuda-compile-host-device"),
            ("device", "--offload-device-only|--cuda-device-only"),
            ("host", "--offload-host-only|--cuda-host-only"),
        ],
        last_wins: true,
    },
    Control {
        name: "Driver",
        choices: &[
            ("default", ""),
            ("new", "--offload-new-driver|-fopenmp-new-driver"),
            ("legacy", "--no-offload-new-driver"),
        ],
        last_wins: true,
    },
    Control {
        name: "RDC",
        choices: &[("off", "|-fno-gpu-rdc|-fno-cuda-rdc"), ("on", "-fgpu-rdc|-fcuda-rdc")],
        last_wins: true,
    },
    Control {
        name: "LTO",
        choices: &[
            ("off", "|-fno-offload-lto"),
            ("full", "-foffload-lto|-foffload-lto=full"),
            ("thin", "-foffload-lto=thin"),
        ],
        last_wins: true,
    },
    Control {
        name: "Optimise",
        choices: &[
            ("default", ""),
            ("-O0", "-O0"),
            ("-O1", "-O1|-O"),
            ("-O2", "-O2"),
            ("-O3", "-O3|-O4"),
            ("-Os", "-Os"),
            ("-Oz", "-Oz"),
            ("-Og", "-Og"),
            ("-Ofast", "-Ofast"),
        ],
        last_wins: true,
    },
];

/// The command's words, each of which may be dropped or replaced by several.
struct Draft<'a>(Vec<Vec<String>>, &'a Plan);

impl<'a> Draft<'a> {
    fn new(plan: &'a Plan) -> Draft<'a> {
        Draft(plan.command.iter().map(|word| vec![word.clone()]).collect(), plan)
    }

    /// Replaces each typed option for which `change` gives words.
    fn change(&mut self, change: &mut dyn FnMut(&ParsedOption) -> Option<Vec<String>>) {
        for option in self.1.options.iter().filter(|option| option.file.is_none()) {
            if let Some([first, rest @ ..]) = self.0.get_mut(positions(option))
                && let Some(words) = change(option)
            {
                *first = words;
                rest.iter_mut().for_each(Vec::clear);
            }
        }
    }

    /// The words, with more at the end of the options.
    fn finish(self, more: &[&str]) -> Vec<String> {
        let mut words = self.0.concat();
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end..end, more.iter().map(|&word| word.into()));
        words
    }
}

pub fn with_words(plan: &Plan, more: &[&str]) -> Vec<String> {
    Draft::new(plan).finish(more)
}

fn spelling(option: &ParsedOption) -> &str {
    option.words.first().map_or("", String::as_str)
}

impl Control {
    pub fn labels(&self) -> impl Iterator<Item = &'static str> {
        self.choices.iter().map(|choice| choice.0)
    }

    fn choice_spelt(&self, word: &str) -> Option<usize> {
        let spells = |ways: &str| ways.split(['|', ' ']).any(|way| way == word && !way.is_empty());
        self.choices.iter().position(|choice| spells(choice.1))
    }

    pub fn read(&self, plan: &Plan) -> &'static str {
        let mut typed = plan.options.iter().map(spelling);
        let chosen = if self.last_wins {
            typed.rev().find_map(|word| self.choice_spelt(word))
        } else {
            let typed: Vec<&str> = typed.by_ref().collect();
            self.choices
                .iter()
                .rposition(|choice| choice.1.split(' ').all(|word| typed.contains(&word)))
        };
        self.choices[chosen.unwrap_or(0)].0
    }

    pub fn write(&self, plan: &Plan, label: &str) -> Vec<String> {
        let ways =
            self.choices.iter().find(|choice| choice.0 == label).map_or("", |choice| choice.1);
        let is_ours = |option: &ParsedOption| self.choice_spelt(spelling(option)).is_some();
        // A flag in a response file cannot be removed, only overridden.
        let in_file = plan.options.iter().any(|option| option.file.is_some() && is_ours(option));
        let known = |way: &&str| match *way {
            "" => !in_file,
            way => catalog::releases_with(way).contains(&plan.release),
        };
        let way = ways.split('|').find(known).or(ways.split('|').next()).unwrap_or_default();
        let mut words: Vec<&str> = way.split_terminator(' ').collect();
        let mut draft = Draft::new(plan);
        draft.change(&mut |option| {
            let count = if in_file { 0 } else { words.len() };
            is_ours(option).then(|| words.drain(..count).map(String::from).collect())
        });
        draft.finish(&words)
    }
}

fn is_arch_flag(option: &ParsedOption, prefixes: [&str; 2]) -> bool {
    prefixes.iter().any(|prefix| spelling(option).starts_with(prefix))
}

const ADDING: [&str; 2] = ["--offload-arch=", "--cuda-gpu-arch="];
const REMOVING: [&str; 2] = ["--no-offload-arch=", "--no-cuda-gpu-arch="];

fn arch_values(option: &ParsedOption) -> impl Iterator<Item = &str> {
    option.values.iter().flat_map(|value| value.split(',')).filter(|name| !name.is_empty())
}

/// The arches that the command names.
pub fn arches(plan: &Plan) -> Vec<&str> {
    let mut arches = Vec::new();
    for option in &plan.options {
        for name in arch_values(option) {
            if is_arch_flag(option, ADDING) && !arches.contains(&name) {
                arches.push(name);
            } else if is_arch_flag(option, REMOVING) {
                arches.retain(|&arch| arch != name && name != "all");
            }
        }
    }
    arches
}

fn drop_arches(draft: &mut Draft, goes: &dyn Fn(&str) -> bool) {
    draft.change(&mut |option| {
        let (flag, _) =
            spelling(option).split_once('=').filter(|_| is_arch_flag(option, ADDING))?;
        let kept: Vec<&str> = arch_values(option).filter(|name| !goes(name)).collect();
        Some(Vec::from_iter((!kept.is_empty()).then(|| format!("{flag}={}", kept.join(",")))))
    });
}

/// Adds the arch, or removes it if the command has it.
pub fn toggle_arch(plan: &Plan, name: &str) -> Vec<String> {
    if !arches(plan).contains(&name) {
        return with_words(plan, &[&format!("--offload-arch={name}")]);
    }
    let in_file = |option: &ParsedOption| {
        option.file.is_some()
            && is_arch_flag(option, ADDING)
            && arch_values(option).any(|it| it == name)
    };
    if plan.options.iter().any(in_file) {
        return with_words(plan, &[&format!("--no-offload-arch={name}")]);
    }
    let mut draft = Draft::new(plan);
    drop_arches(&mut draft, &|arch| arch == name);
    draft.finish(&[])
}

pub struct Language {
    pub label: &'static str,
    model: Option<OffloadKind>,
    extension: &'static str,
    /// Its name for `-x`.
    name: &'static str,
    /// How the names of its arches start, and one of them.
    arches: (&'static [&'static str], &'static str),
}

const fn language(
    label: &'static str,
    model: Option<OffloadKind>,
    [extension, name]: [&'static str; 2],
    arches: (&'static [&'static str], &'static str),
) -> Language {
    Language { label, model, extension, name, arches }
}

pub static LANGUAGES: [Language; 4] = [
    language("CUDA", Some(OffloadKind::Cuda), ["cu", "cuda"], (&["sm_", "native"], "sm_80")),
    language("HIP", Some(OffloadKind::Hip), ["hip", "hip"], (&["gfx", "amd", "native"], "gfx90a")),
    language("OpenMP", Some(OffloadKind::OpenMp), ["cpp", "c++"], (&[""], "sm_80")),
    language("C/C++", None, ["cpp", "c++"], (&[], "")),
];

impl Language {
    pub fn of(plan: &Plan) -> &'static Language {
        let by_lane = |language: &&Language| {
            language.model.is_some()
                && plan.actions.iter().any(|it| it.lane.device == language.model)
        };
        let by_input = |language: &&Language| {
            language.model != Some(OffloadKind::OpenMp)
                && plan.actions.iter().any(|action| action.output_type == language.name)
        };
        let found = LANGUAGES.iter().find(by_lane).or_else(|| LANGUAGES.iter().find(by_input));
        found.unwrap_or(&LANGUAGES[3])
    }

    /// Renames the sources, or changes `-x`, and keeps only the arches that this language can use.
    pub fn write(&self, plan: &Plan) -> Vec<String> {
        const SOURCES: [&str; 6] = ["cu", "hip", "c", "cc", "cpp", "cxx"];
        let is_openmp = self.model == Some(OffloadKind::OpenMp);
        let mut draft = Draft::new(plan);
        let mut named = false;
        draft.change(&mut |option| match (option.name, spelling(option)) {
            ("-x", _) => {
                named = option.values.iter().any(|it| ["c", "c++", "cuda", "hip"].contains(&&**it));
                named.then(|| vec!["-x".into(), self.name.into()])
            }
            ("<input>", file) if !named => {
                let (stem, _) = file.rsplit_once('.').filter(|it| SOURCES.contains(&it.1))?;
                Some(vec![format!("{stem}.{}", self.extension)])
            }
            (_, "-fopenmp" | "--hip-link") => Some(Vec::new()),
            (_, word) => word.starts_with("-fopenmp-targets=").then(Vec::new),
        });
        let suits = |arch: &str| self.arches.0.iter().any(|start| arch.starts_with(start));
        drop_arches(&mut draft, &|arch| !suits(arch));
        let arch = format!("--offload-arch={}", self.arches.1);
        let needs_arch = self.model.is_some() && !arches(plan).into_iter().any(suits);
        let more = [is_openmp.then_some("-fopenmp"), needs_arch.then_some(&arch)];
        draft.finish(&Vec::from_iter(more.into_iter().flatten()))
    }
}
