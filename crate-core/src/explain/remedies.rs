//! What lies behind each common message, and the edits that might mend it. None is offered untried.

use super::edit::Edit;
use super::gpus::capability;
use super::hazards::{Hazard, ptxas_range};
use super::read::{self, add_once, option_at};
use super::searches::{installations, searches};
use crate::arch::{self, target_id};
use crate::paste::nvcc_flags;
use crate::plan::{Candidate, Diagnostic, ParsedOption};
use crate::prelude::*;
use crate::{Machine, Plan, Release};

#[derive(Default)]
pub(super) struct Remedy<'a> {
    pub advice: String,
    pub edits: Vec<Edit<'a>>,
}

/// One problem, and the remedy that is being drawn up for it.
struct Case<'a> {
    plan: &'a Plan,
    machine: &'a Machine,
    message: &'a str,
    flags: &'a [usize],
    remedy: Remedy<'a>,
}

type Rule = fn(&mut Case);

/// Part of a message, and what to do about it. The first row that matches is used.
const RULES: &[(&str, Rule)] = &[
    ("cannot find CUDA installation", |case| case.missing("CUDA", &["-nogpuinc", "-nogpulib"])),
    ("cannot find libdevice", |case| case.missing("CUDA", &["-nogpulib"])),
    ("cannot find HIP runtime", |case| case.missing("HIP runtime", &["-nogpuinc", "-nogpulib"])),
    ("cannot find ROCm device library for", |case| case.old_device_libraries()),
    ("cannot find ROCm device library", |case| {
        case.missing("ROCm device libraries", &["-nogpulib"])
    }),
    ("no library 'libomptarget", |case| case.missing("OpenMP device runtime", &["-nogpulib"])),
    ("bitcode library '", |case| case.missing("OpenMP device runtime", &["-nogpulib"])),
    ("is supported by CUDA versions", |case| case.arch_outside_cuda()),
    ("CUDA version", |case| case.doubted_cuda()),
    ("will prefer GCC", |case| case.offer(case.edit().set("--gcc-install-dir=", case.quoted(0)))),
    (" gpu architecture: ", |case| {
        case.bad_arch(case.message.rsplit(' ').next().unwrap_or_default())
    }),
    ("invalid target ID", |case| case.bad_arch(case.quoted(0))),
    ("failed to deduce triple", |case| case.bad_arch(case.quoted(0))),
    ("invalid offload arch combinations", |case| case.conflicting_ids()),
    ("cannot determine ", |case| case.undetected_arch()),
    ("must pass in an explicit", |case| {
        case.advise("Machine code is always for one arch, and this target has no default.");
        case.offer(case.edit().add(&[&format!("-march={}", case.likely_arches(true)[0])]));
    }),
    ("cannot specify -o when", |case| case.several_outputs()),
    ("-emit-llvm cannot be used when linking", |case| case.offer(case.edit().add(&["-c"]))),
    ("must be used in conjunction with a '-fopenmp'", |case| {
        case.advise("Offloading needs LLVM's OpenMP runtime, which -fopenmp switches on.");
        case.offer(
            case.edit().remove_where(&|option| option.name == "-fopenmp=").add(&["-fopenmp"]),
        );
        case.offer(case.edit().remove_where(&names_openmp_target));
    }),
    ("mixed ", |case| {
        case.advise("One command builds for one offloading model. Compile the files apart, and link the objects.");
        case.offer(case.edit().remove_where(&names_openmp_target).to("keep OpenMP on the host"));
    }),
    ("did you mean '", |case| case.misspelt()),
    ("cannot be specified without", |case| case.offer(case.edit().add(&[case.quoted(1)]))),
    ("only allowed with", |case| case.offer(case.edit().add(&[case.quoted(1)]))),
    ("for target '", |case| case.wrong_side()),
    ("unknown argument", |case| case.unknown_option()),
    ("no such file or directory", |case| {
        case.advise("The machine lacks this file. If the word is the value of a flag, clang did not take it as one.")
    }),
    ("argument unused", |case| case.advise("No job of this command reads it.")),
];

/// Options of other clangs, whose they are, and the upstream option that takes their value.
const OTHER_CLANGS: [(&str, &str); 5] = [
    ("-parallel-jobs=", "--offload-jobs="),
    ("--amdgpu-target=", "--offload-arch="),
    ("-fopenmp-target-fast", ""),
    ("-famd-opt", ""),
    ("-fopenmp-gpu-threads-per-team=", ""),
];

fn is_gpu_name(name: &str) -> bool {
    name.starts_with("sm_") || name.starts_with("gfx")
}

fn names_openmp_target(option: &ParsedOption) -> bool {
    option.name.starts_with("-Xopenmp-target") || option.name == "--offload-targets="
}

pub(super) fn of_message<'a>(
    plan: &'a Plan,
    machine: &'a Machine,
    diagnostic: &'a Diagnostic,
) -> Remedy<'a> {
    let mut case = Case {
        plan,
        machine,
        message: &diagnostic.message,
        flags: &diagnostic.flags,
        remedy: Remedy::default(),
    };
    if case.nvcc_option() {
        return case.remedy;
    }
    if let Some((_, rule)) = RULES.iter().find(|row| case.message.contains(row.0)) {
        rule(&mut case);
    }
    for &position in case.flags.iter().take(3) {
        // Dropping an arch, an input or the output would quietly build something else.
        let is_essential =
            |name| ["<input>", "-o", "-x", "--offload-arch=", "-c", "-fopenmp"].contains(&name);
        if option_at(plan, position).is_some_and(|option| !is_essential(option.name)) {
            case.offer(case.edit().replace(position, &[]));
        }
    }
    case.remedy
}

pub(super) fn of_hazard<'a>(
    plan: &'a Plan,
    machine: &'a Machine,
    hazard: &'a Hazard,
) -> Vec<Edit<'a>> {
    let mut case = Case {
        plan,
        machine,
        message: &hazard.message,
        flags: &hazard.flags,
        remedy: Remedy::default(),
    };
    let subject = hazard.subject.as_str();
    let search_path = format!("-L{subject}");
    match hazard.check {
        "ptxas-arch" => {
            case.other_arches(subject, true);
            case.other_installations("CUDA");
        }
        "fatbinary-option" | "cuda-headers" | "missing-program" => case.other_installations("CUDA"),
        "ptx-version" => {
            case.other_installations("CUDA");
            case.offer(case.edit().add(&[&format!("--cuda-feature={subject}")]));
        }
        "host-option" => {
            let stem = subject.parts(b'=').next().unwrap_or_default();
            let is_meant = |option: &ParsedOption| option.words[0].starts_with(stem);
            let typed = plan.options.iter().filter(|option| is_meant(option));
            let on_host = |edit: Edit<'a>, option: &ParsedOption| {
                edit.replace(option.position.unwrap_or(0), &["-Xarch_host", &option.words[0]])
            };
            case.offer(typed.fold(case.edit(), on_host).to("keep it on the host"));
            case.offer(case.edit().remove_where(&is_meant));
            // One from a config file can only be overridden.
            case.offer(case.edit().add(&["-Xarch_device", &format!("{stem}=none")]));
        }
        "generic-target" => case.offer(case.edit().set("-mcode-object-version=", "6")),
        "cxx-headers" => {
            case.offer(case.edit().remove_where(&|option| option.name.starts_with("--gcc-")));
            case.other_installations("GCC");
        }
        "object-as-source" => {
            case.flags
                .iter()
                .for_each(|&at| case.offer(case.edit().replace(at, &["-x", "none", subject])));
        }
        "hip-link-arch" => case.other_arches(subject, false),
        "no-device-link" => {
            case.offer(
                case.edit()
                    .remove_where(&|option| option.name == "--no-offload-new-driver")
                    .add(&["--offload-new-driver"]),
            );
        }
        "cuda-runtime" if subject.is_empty() => case.offer(case.edit().add(&["-lcudart"])),
        "cuda-runtime" => case.offer(case.edit().add(&[&search_path, "-lcudart"])),
        _ => case.offer(case.edit().add(&[&search_path])),
    }
    case.remedy.edits
}

impl<'a> Case<'a> {
    fn edit(&self) -> Edit<'a> {
        Edit::of(self.plan)
    }

    fn offer(&mut self, edit: Edit<'a>) {
        self.remedy.edits.push(edit);
    }

    fn advise(&mut self, sentence: &str) {
        let advice = &mut self.remedy.advice;
        advice.extend([if advice.is_empty() { "" } else { " " }, sentence]);
    }

    fn quoted(&self, index: usize) -> &'a str {
        self.message.parts(b'\'').nth(2 * index + 1).unwrap_or_default()
    }

    fn other_installations(&mut self, subject: &str) {
        let (flag, places) = installations(self.machine, subject);
        let is_amd = self.message.contains("amdg");
        let flag =
            if is_amd && flag.contains("nvptx") { "--libomptarget-amdgpu-bc-path=" } else { flag };
        for place in places.iter().rev() {
            let is_whole = |root: &&str| {
                installations(self.machine, "HIP runtime").1.iter().any(|it| it == root)
            };
            if let Some(root) = place.strip_suffix("/amdgcn/bitcode").filter(is_whole) {
                self.offer(self.edit().set("--rocm-path=", root));
            }
            self.offer(self.edit().set(flag, place));
        }
    }

    fn missing(&mut self, subject: &str, doing_without: &[&str]) {
        let verdicts = searches(self.plan, self.machine);
        let mut found = self.plan.searches.iter().zip(&verdicts);
        if let Some((search, verdict)) = found.rfind(|(search, _)| search.subject == subject) {
            // A place that is there but incomplete is most likely the one that the user means.
            // For HIP's runtime clang also tries folders that every machine has.
            let is_meant = |it: &&Candidate| {
                self.machine.real_path(&it.path).is_some()
                    && (subject != "HIP runtime" || it.path.contains("rocm"))
            };
            let closest = search.candidates.iter().find(is_meant);
            if let Some((path, why)) =
                closest.and_then(|it| Some((&it.path, it.ruled_out.as_ref()?)))
            {
                self.advise(&format!("{path} is there, but {why}."));
            }
            if closest.is_none() || !verdict.untried.is_empty() {
                self.advise(&verdict.summary);
            }
            if search.chosen.is_none() && installations(self.machine, subject).1.is_empty() {
                self.advise("Nothing on this machine looks like an installation of it.");
            }
        }
        self.other_installations(subject);
        self.offer(self.edit().add(doing_without).to("build only code that does not need it"));
    }

    fn doubted_cuda(&mut self) {
        let search = read::search(self.plan, "CUDA");
        let has_header =
            search.and_then(|it| it.version_source.as_ref()).is_none_or(|it| it.ends_with(".h"));
        self.advise(match self.message.contains("newer") {
            _ if !has_header => "This CUDA has no include/cuda.h to tell its version, so clang takes it for a very new one.",
            true => "Clang builds as if for the newest CUDA that it knows, which mostly works.",
            false => "Clang knows this CUDA, but not all that is new in it.",
        });
        self.offer(self.edit().add(&["-Wno-unknown-cuda-version"]).titled("Silence the warning"));
    }

    fn old_device_libraries(&mut self) {
        let what = self
            .message
            .parts(b';')
            .next()
            .and_then(|head| head.split_once(" for "))
            .unwrap_or_default()
            .1;
        self.advise(&format!(
            "The device libraries were found, but they are too old to have a file for {what}."
        ));
        self.other_installations("ROCm device libraries");
        if what.starts_with("ABI") {
            for version in ["5", "4"] {
                self.offer(self.edit().set("-mcode-object-version=", version));
            }
        } else if self.arches().len() > 1 {
            self.offer(self.edit().swap_arch(what, None));
        }
        self.offer(self.edit().add(&["-nogpulib"]).to("build only code that does not need them"));
    }

    /// The arches that the command names.
    fn arches(&self) -> Vec<&'a str> {
        let options =
            self.plan.options.iter().filter(|option| option.name.starts_with("--offload-arch"));
        options.flat_map(|option| &option.values).flat_map(|list| list.parts(b',')).listed()
    }

    /// The machine's own GPUs of one vendor, and then a common one.
    fn likely_arches(&self, is_nvidia: bool) -> Vec<&'a str> {
        let mut arches = Vec::new();
        for gpu in self.machine.gpus().iter().filter(|gpu| gpu.starts_with("sm_") == is_nvidia) {
            add_once(&mut arches, gpu.as_str());
        }
        add_once(&mut arches, if is_nvidia { "sm_75" } else { "gfx90a" });
        arches
    }

    fn other_arches(&mut self, arch: &str, is_nvidia: bool) {
        let named = self.arches();
        if named.iter().any(|&other| other != arch) {
            return self.offer(self.edit().swap_arch(arch, None));
        }
        for other in self.likely_arches(is_nvidia) {
            let is_own = self.machine.gpus().iter().any(|gpu| gpu == other);
            let purpose =
                if is_own { "build for this machine's GPU" } else { "build for a common GPU" };
            self.offer(self.edit().swap_arch(arch, Some(other)).to(purpose));
        }
    }

    fn arch_outside_cuda(&mut self) {
        let arch = self.message.parts(b' ').nth(2).unwrap_or_default();
        let version = read::search(self.plan, "CUDA").and_then(|search| search.version.as_deref());
        if let Some((version, (first, _))) = version.zip(ptxas_range(arch)) {
            self.advise(&format!("The CUDA that was found is {version}. NVIDIA added {arch} in {first}, and drops old arches in major versions."));
        }
        if !self.arches().contains(&arch)
            && !read::given(self.plan, &["-march=", "-Xopenmp-target", "-Xopenmp-target="])
        {
            self.advise("The command does not name this arch, so clang chose it.");
        }
        self.other_installations("CUDA");
        self.other_arches(arch, true);
    }

    fn bad_arch(&mut self, id: &str) {
        let name = target_id::without_features(id);
        let is_nvidia = self.message.contains("CUDA")
            || !self.message.contains("HIP")
                && !self.message.contains("target ID")
                && !name.starts_with("gfx");
        let knowing = || Release::all().filter(|&release| arch::find(name, release).is_some());
        let digits = name.trim_start_matches(|c: char| !c.is_ascii_digit()).replace('.', "");
        let respelt =
            format!("{}{}", if is_nvidia { "sm_" } else { "gfx" }, digits.to_ascii_lowercase());
        let product = arch::ALL.iter().find(|row| {
            row.products.split([' ', ',']).any(|it| it.len() > 1 && it.eq_ignore_ascii_case(name))
        });
        if knowing().next().is_none() {
            self.advise("No release knows this name. Arches are spelt as in sm_86 and gfx90a.");
            for other in product.map(|row| row.name).into_iter().chain([respelt.as_str()]) {
                self.offer(self.edit().swap_arch(id, Some(other)));
            }
        } else if arch::find(name, self.plan.release).is_none() {
            self.advise(&format!("{name} is known to {}.", read::releases(knowing())));
            let is_older = |row: &&arch::Arch| {
                row.is_known_to(self.plan.release)
                    && capability(row.name)
                        .zip(capability(name))
                        .is_some_and(|(it, wanted)| it.1.is_empty() && it.0 <= wanted.0)
            };
            if let Some(older) = arch::ALL.iter().rfind(is_older) {
                let include = format!("--cuda-include-ptx={}", older.name);
                self.offer(
                    self.edit()
                        .swap_arch(id, Some(older.name))
                        .add(&[&include])
                        .to("run through the driver's JIT"),
                );
            }
        } else if name.starts_with("sm_") != is_nvidia {
            self.advise("This arch is the other vendor's: CUDA builds for sm_ arches, and HIP for gfx ones. The file's extension, or -x, sets the language.");
        } else {
            self.advise(&format!(
                "{name} does not have this feature, or the feature lacks its + or -."
            ));
            self.offer(self.edit().swap_arch(id, Some(&format!("{id}+"))));
            self.offer(self.edit().swap_arch(id, Some(name)));
        }
        self.other_arches(id, is_nvidia);
        // Clang stops at the first arch that it does not know, so the others must go with it.
        let is_known = |id: &&str| {
            *id == "native"
                || arch::find(target_id::without_features(id), self.plan.release).is_some()
        };
        let (known, unknown): (Vec<&str>, Vec<&str>) =
            self.arches().into_iter().partition(is_known);
        if !known.is_empty() {
            self.offer(
                self.edit().swap_arches(&|id| unknown.iter().take(32).any(|&it| it == id), None),
            );
        }
    }

    fn conflicting_ids(&mut self) {
        self.advise("A target ID that leaves a feature open runs either way, so it would overlap the one that names the feature.");
        let (first, second) = (self.quoted(0), self.quoted(1));
        self.offer(self.edit().swap_arch(second, None));
        self.offer(self.edit().swap_arch(first, None));
    }

    fn undetected_arch(&mut self) {
        self.advise("Clang asks a helper program for this machine's GPUs, and got none of this vendor. A build machine without a GPU must name the arch.");
        let has = |text| self.message.parts(b':').next().is_some_and(|head| head.contains(text));
        let is_nvidia = has("nvptx") || has("CUDA");
        self.other_arches("native", is_nvidia);
        if !is_nvidia && !has("amd") && !has("HIP") {
            self.other_arches("native", true);
        }
    }

    fn several_outputs(&mut self) {
        self.advise("Each input, each GPU arch and the host can get a file of their own here, and -o names only one.");
        self.offer(
            self.edit().remove_where(&|option| option.name == "-o").to("let clang name each file"),
        );
        if let [first, _, ..] = self.arches()[..] {
            self.offer(self.edit().swap_arches(&|arch| arch != first && is_gpu_name(arch), None));
        }
        self.offer(self.edit().add(&["--cuda-device-only"]).to("write only the GPU's file"));
        self.offer(self.edit().add(&["--cuda-host-only"]).to("write only the host's file"));
    }

    fn misspelt(&mut self) {
        let meant =
            self.message.rsplit_once("did you mean '").and_then(|end| end.1.parts(b'\'').next());
        let words: Vec<&str> = meant.unwrap_or_default().parts(b' ').listed();
        let position = self
            .flags
            .last()
            .copied()
            .or_else(|| self.plan.command.iter().position(|word| word == self.quoted(0)));
        position.into_iter().for_each(|position| self.offer(self.edit().replace(position, &words)));
    }

    fn wrong_side(&mut self) {
        let target = self.message.rsplit_once("for target '").map(|end| end.1);
        let is_for_host = target.is_none_or(|target| {
            ["nvptx", "amdg", "spirv"].iter().any(|gpu| target.starts_with(gpu))
        });
        if is_for_host && target.is_some() {
            self.advise("Clang hands the option to the GPU side too, which has no such thing.");
        }
        for &position in self.flags {
            let word = self.plan.command.get(position).map_or("", String::as_str);
            let (flag, purpose) = if is_for_host {
                ("-Xarch_host", "keep it on the host")
            } else {
                ("-Xarch_device", "keep it on the GPU")
            };
            if self.plan.actions.iter().any(|action| action.lane.device.is_some()) {
                self.offer(self.edit().replace(position, &[flag, word]).to(purpose));
            }
        }
    }

    fn unknown_option(&mut self) {
        let (word, position) = (self.quoted(0), self.flags.first().copied().unwrap_or(0));
        if let Some((value, ours)) =
            OTHER_CLANGS.iter().find_map(|row| Some((word.strip_prefix(row.0)?, row.1)))
        {
            self.advise(
                "This is an option of AMD's clang or of hipcc, which upstream clang lacks.",
            );
            if !ours.is_empty() {
                self.offer(self.edit().replace(position, &[&format!("{ours}{value}")]));
            }
            return;
        }
        let spelling = word.split_inclusive('=').next().unwrap_or_default();
        let knows = |&release: &Release| {
            crate::options::table::spelled(spelling, release)
                .any(|row| crate::options::parse::is_for_driver(&row))
        };
        if Release::all().any(|release| knows(&release)) {
            self.advise(&format!(
                "{spelling} is an option of {}.",
                read::releases(Release::all().filter(knows))
            ));
        }
    }

    /// Whether the message is about one of nvcc's options.
    fn nvcc_option(&mut self) -> bool {
        let all = nvcc_flags(&self.plan.command);
        let is_meant = |flag: &&crate::paste::NvccFlag| {
            flag.place
                .clone()
                .any(|at| self.flags.contains(&at) || self.plan.command[at] == self.quoted(0))
        };
        let Some(flag) = all.iter().find(is_meant) else { return false };
        self.advise(&format!("{}.", flag.hint));
        let translate = |edit: Edit<'a>, flag: &crate::paste::NvccFlag| {
            edit.splice(flag.place.start, flag.place.len(), flag.words.clone())
        };
        if all.len() > 1 {
            self.offer(
                all.iter().fold(self.edit(), translate).titled("Translate all of nvcc's flags"),
            );
        }
        self.offer(translate(self.edit(), flag));
        true
    }
}
