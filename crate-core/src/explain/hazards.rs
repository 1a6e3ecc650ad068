//! What the driver lets through and a later tool rejects. `cargo xtask hazards` shows each with the
//! real tools.

use super::gpus::capability;
use super::outputs::{ArchSource, outputs};
use super::read::{self, all_jobs, given, has_word, word_after, word_starting};
use crate::arch::{self, CudaVersion};
use crate::plan::{Cause, Job, OffloadKind};
use crate::prelude::*;
use crate::{Change, Plan, Release, path};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hazard {
    pub check: &'static str,
    pub message: String,
    pub advice: String,
    pub flags: Vec<usize>,
    /// The arch, file or folder that a fix must deal with.
    pub subject: String,
}

/// More would say nothing new, and would make the search for repeats quadratic.
const MOST_HAZARDS: usize = 40;

/// The oldest PTX that can describe each range of arches, by the first arch of the range.
const OLDEST_PTX: [(u16, u16); 16] = [
    (0, 42),
    (60, 50),
    (70, 60),
    (72, 61),
    (75, 63),
    (80, 70),
    (86, 71),
    (87, 74),
    (88, 90),
    (89, 78),
    (100, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
    (u16::MAX, 0),
];

/// Options for the host's processor that a GPU compile refuses, and what it says.
const HOST_ONLY: [(&str, &str); 3] = [
    ("-fcf-protection=", "option 'cf-protection=…' cannot be specified on this target"),
    ("-mfunction-return=", "invalid argument '-mfunction-return=' not allowed with …"),
    ("-mfpmath", "unknown FP unit"),
];

/// The first CUDA without Maxwell, Pascal and Volta, and without fatbinary's `--image`.
const CUDA_13: CudaVersion = CudaVersion(130);

pub(crate) fn hazards(plan: &Plan) -> Vec<Hazard> {
    let mut checks = Checks { plan, cuda: cuda_version(plan), found: Vec::new() };
    let jobs = all_jobs(&plan.jobs);
    let runs_ptxas = jobs.iter().any(|job| job.tool == "ptxas");
    for job in jobs {
        checks.program(job);
        match job.tool {
            "ptxas" => checks.ptxas(job),
            "fatbinary" => checks.fatbinary(job),
            "cc1" if read::is_device(&job.lane) => {
                checks.host_options(job);
                checks.ptx_version(job, runs_ptxas);
                checks.generic_target(job);
                checks.cuda_headers(job);
                checks.cxx_headers(job);
            }
            "cc1" => checks.cxx_headers(job),
            _ => {}
        }
    }
    checks.objects_as_source();
    checks.links();
    checks.found
}

/// The true version of the CUDA that was found, which may be newer than clang knows.
fn cuda_version(plan: &Plan) -> Option<CudaVersion> {
    let (major, minor) = read::search(plan, "CUDA")?.version.as_ref()?.split_once('.')?;
    let (major, minor) = (major.parse::<u8>().ok()?, minor.parse::<u8>().ok()?);
    Some(CudaVersion(u16::from(major) * 10 + u16::from(minor.min(9))))
}

/// The first and last CUDA whose ptxas takes an arch.
pub(super) fn ptxas_range(name: &str) -> Option<(CudaVersion, CudaVersion)> {
    let (first, last) = arch::find(name, Release::default())?.cuda_range(Release::default());
    Some((
        first,
        if capability(name)?.0 < 75 { last.min(CudaVersion(CUDA_13.0 - 1)) } else { last },
    ))
}

fn oldest_ptx(name: &str) -> Option<u16> {
    let (number, suffix) = capability(name)?;
    let plain = OLDEST_PTX.iter().rfind(|row| row.0 <= number)?.1;
    Some(plain.max(match suffix {
        "a" => 80,
        "f" => 88,
        _ => 0,
    }))
}

struct Checks<'a> {
    plan: &'a Plan,
    cuda: Option<CudaVersion>,
    found: Vec<Hazard>,
}

impl Checks<'_> {
    fn report(
        &mut self,
        check: &'static str,
        subject: &str,
        flags: &[usize],
        message: String,
        advice: impl Into<String>,
    ) {
        if self.found.len() < MOST_HAZARDS && self.found.iter().all(|old| old.message != message) {
            self.found.push(Hazard {
                check,
                message,
                advice: advice.into(),
                flags: flags.into(),
                subject: subject.into(),
            });
        }
    }

    /// The typed options that name an arch.
    fn naming(&self, arch: &str) -> Vec<usize> {
        let names = |word: &String| word.split(['=', ',']).skip(1).any(|part| part == arch);
        let options = self.plan.options.iter().filter(|option| option.words.iter().any(names));
        options.filter_map(|option| option.position).listed()
    }

    /// Clang leaves a name bare only when its search found nothing.
    fn program(&mut self, job: &Job) {
        let name = job.program.as_str();
        // An SDK that is not found has its error already.
        let is_new =
            || read::errors(self.plan).next().is_none() && !given(self.plan, &["--ptxas-path="]);
        if !name.contains('/') && job.tool != "cc1" && is_new() {
            let advice = "Clang looks beside itself, in the SDK and on PATH.";
            self.report(
                "missing-program",
                name,
                &[],
                format!("{name} is not installed, so its job cannot start."),
                advice,
            );
        }
    }

    fn ptxas(&mut self, job: &Job) {
        let name = word_after(job, "--gpu-name").or_else(|| read::arch(job)).unwrap_or_default();
        let (Some(cuda), Some((first, last))) = (self.cuda, ptxas_range(name)) else { return };
        let is_refused = read::errors(self.plan)
            .any(|error| error.message.starts_with(&format!("GPU arch {name} ")));
        if (first..=last).contains(&cuda) || is_refused || given(self.plan, &["--ptxas-path="]) {
            return;
        }
        let flags = self.naming(name);
        let mut advice = match cuda < first {
            true => format!("{name} needs CUDA {first} or later."),
            false => format!(
                "CUDA {last} is the last that builds for {name}, and this clang does not check that."
            ),
        };
        if flags.is_empty() {
            advice += " The command does not name it, so clang chose it.";
        }
        self.report(
            "ptxas-arch",
            name,
            &flags,
            format!("The ptxas of CUDA {cuda} will reject {name}."),
            advice,
        );
    }

    fn fatbinary(&mut self, job: &Job) {
        if let Some(cuda) =
            self.cuda.filter(|&cuda| cuda >= CUDA_13 && word_starting(job, "--image=").is_some())
        {
            let able = read::releases(Change::FatbinaryTakesImage3.releases());
            let advice = format!(
                "CUDA 13 takes only --image3, which {able} pass. Use such a clang, or CUDA 12."
            );
            self.report(
                "fatbinary-option",
                "",
                &[],
                format!("The fatbinary of CUDA {cuda} will reject --image."),
                advice,
            );
        }
    }

    fn cuda_headers(&mut self, job: &Job) {
        let is_too_new =
            |&cuda: &CudaVersion| cuda >= CUDA_13 && self.plan.release.is_within(0, 21);
        if let Some(cuda) = self.cuda.filter(is_too_new)
            && has_word(job, "__clang_cuda_runtime_wrapper.h")
        {
            let message =
                format!("This clang includes texture_fetch_functions.h, which CUDA {cuda} lacks.");
            self.report("cuda-headers", "", &[], message, "Use clang 22 or later, or CUDA 12.");
        }
    }

    fn host_options(&mut self, job: &Job) {
        for (prefix, complaint) in HOST_ONLY {
            let Some((word, group)) = word_starting(job, prefix) else { continue };
            if !word.ends_with("=none") && !word.ends_with("=keep") {
                let mut typed =
                    group.flags.last().map_or(word.into(), |&at| read::typed_at(self.plan, at));
                for cause in &group.causes {
                    if let Cause::Config { path } = cause {
                        typed += &format!(", from {path},");
                    }
                }
                let advice = format!(
                    "It is for the host's processor, but clang hands it to both sides. The compiler then says: {complaint}."
                );
                self.report(
                    "host-option",
                    word,
                    &group.flags,
                    format!("{typed} reaches the GPU compile, which will reject it."),
                    advice,
                );
            }
        }
    }

    fn ptx_version(&mut self, job: &Job, runs_ptxas: bool) {
        let version =
            job.words().filter_map(|word| word.strip_prefix("+ptx")?.parse::<u16>().ok()).max();
        let name = read::arch(job).unwrap_or_default();
        let (Some(version), Some(oldest)) = (version, oldest_ptx(name)) else { return };
        // Before 22 the backend raises the version by itself.
        let backend_checks = self.plan.release.is_within(22, u8::MAX)
            && has_word(job, "-S")
            && !has_word(job, "-emit-llvm");
        let is_reported =
            self.cuda.zip(ptxas_range(name)).is_some_and(|(cuda, range)| cuda < range.0)
                && runs_ptxas;
        if version < oldest
            && backend_checks
            && !is_reported
            && read::errors(self.plan).next().is_none()
        {
            let (version, oldest) = (CudaVersion(version), CudaVersion(oldest));
            let advice = "Clang picks the PTX version from the CUDA that it finds, and never one newer than it knows. With no CUDA it picks the oldest.";
            let message =
                format!("The compile asks for PTX {version}, but {name} needs PTX {oldest}.");
            self.report(
                "ptx-version",
                &format!("+ptx{}", oldest.0),
                &self.naming(name),
                message,
                advice,
            );
        }
    }

    fn generic_target(&mut self, job: &Job) {
        let Some(name) = read::arch(job).filter(|name| name.contains("-generic")) else { return };
        let asked = word_starting(job, "-mcode-object-version=")
            .and_then(|found| found.0.rsplit('=').next()?.parse().ok());
        let by_default = if self.plan.release.is_within(0, 19) { 5 } else { 6 };
        if asked.unwrap_or(by_default) < 6
            && !has_word(job, "-E")
            && !has_word(job, "-fsyntax-only")
        {
            let message =
                format!("{name} needs code object version 6, so code generation will fail.");
            self.report(
                "generic-target",
                name,
                &self.naming(name),
                message,
                "Older code objects cannot say that they are generic.",
            );
        }
    }

    fn cxx_headers(&mut self, job: &Job) {
        let is_cxx = matches!(word_after(job, "-x"), Some("c++" | "cuda" | "hip" | "c++-header"));
        // As a last resort clang takes `include/c++` itself, which holds only other GCCs' folders.
        let is_versioned = |word: &str| match word.split_once("/../include/c++") {
            Some((_, rest)) => rest.chars().nth(1).is_some_and(|c| c.is_ascii_digit() || c == 'v'),
            None => word.contains("/c++") || word.contains("/g++"),
        };
        let has_headers = || job.words().any(is_versioned);
        let opts_out =
            ["-nostdinc", "-nostdinc++", "-nostdlibinc", "-stdlib=", "-stdlib++-isystem"];
        let is_direct = job.lane.device.is_none() && read::is_device(&job.lane);
        if !is_cxx || is_direct || has_headers() || given(self.plan, &opts_out) {
            return;
        }
        let Some(search) = read::search(self.plan, "GCC") else { return };
        let (message, advice) = match &search.version {
            Some(version) => (
                format!("GCC {version} has no C++ headers, so including one will fail."),
                "Clang takes the newest GCC, whether or not its libstdc++ is installed. Install that GCC's g++ or libstdc++ development package, or name another GCC.",
            ),
            None => (
                "No GCC was found, so including a C++ header will fail.".into(),
                "Clang takes libstdc++ from GCC. --gcc-toolchain, if given, must name the prefix that holds lib/gcc.",
            ),
        };
        self.report("cxx-headers", "", &[], message, advice);
    }

    fn objects_as_source(&mut self) {
        for action in self.plan.actions.iter().filter(|action| action.output_type != "object") {
            let Some(file) = action.file.as_deref() else { continue };
            let is_binary =
                matches!(path::extension(file), ".o" | ".a" | ".so") || file.contains(".so.");
            if is_binary && self.found.len() < MOST_HAZARDS {
                let position = self.plan.command.iter().position(|word| word == file);
                let message = format!("{file} will be compiled as {} source.", action.output_type);
                let advice = "-x holds for every input after it, whatever its name, until -x none.";
                self.report("object-as-source", file, position.as_slice(), message, advice);
            }
        }
    }

    fn links(&mut self) {
        let Some(link) =
            self.plan.jobs.last().filter(|job| matches!(job.tool, "ld" | "ar" | "linker-wrapper"))
        else {
            return;
        };
        let Some(output) = outputs(self.plan).pop() else { return };
        let unbundles = self.plan.jobs.iter().any(|job| has_word(job, "-unbundle"));
        for image in &output.images {
            if unbundles
                && image.model == Some(OffloadKind::Hip)
                && image.arch_source == ArchSource::Default
                && !self.compiles_for_gpu()
            {
                let message = format!(
                    "The device link is for the default arch, {}, whatever the objects hold.",
                    image.arch
                );
                let advice = "The link does not look inside its inputs. Code for other arches is dropped without a word, and the program finds no kernel when it runs. Repeat the compiles' --offload-arch here.";
                self.report("hip-link-arch", &image.arch, &[], message, advice);
            }
        }
        let cuda: Vec<_> =
            output.images.iter().filter(|image| image.model == Some(OffloadKind::Cuda)).listed();
        if output.kind != "executable"
            || cuda.is_empty()
            || given(self.plan, &["-foffload-via-llvm"])
        {
            return;
        }
        if cuda.iter().any(|image| image.needs_link) {
            let advice = "Only the new driver runs nvlink for CUDA. Without it the link lacks __cudaRegisterLinkedBinary.";
            self.report(
                "no-device-link",
                "",
                &[],
                "The relocatable CUDA code gets no device link, so the link will fail.".into(),
                advice,
            );
        }
        self.cuda_runtime(link);
    }

    fn compiles_for_gpu(&self) -> bool {
        self.plan.jobs.iter().any(|job| job.tool == "cc1" && job.lane.device.is_some())
    }

    fn cuda_runtime(&mut self, link: &Job) {
        let root = read::search(self.plan, "CUDA")
            .and_then(|search| search.chosen.as_deref())
            .unwrap_or_default();
        // A distribution's packages put the library where the linker looks anyway.
        let is_packaged = matches!(root, "" | "/usr" | "/usr/lib/cuda");
        let folder = if is_packaged { String::new() } else { format!("{root}/lib64") };
        let names_folder = || {
            link.words().any(|word| {
                word.starts_with("-L") && (word.contains("cuda") || word.contains(root))
            }) || given(self.plan, &["-L"])
        };
        let advice = "Unlike nvcc, clang adds neither CUDA's runtime nor its folder to the link.";
        if !link.words().any(|word| word.contains("cudart")) {
            let message =
                "The link lacks CUDA's runtime, so __cudaRegisterFatBinary will be undefined.";
            self.report("cuda-runtime", &folder, &[], message.into(), advice);
        } else if !is_packaged && word_starting(link, "-lcudart").is_some() && !names_folder() {
            self.report(
                "cuda-library-path",
                &folder,
                &[],
                format!("The linker will not look for libcudart in {folder}."),
                advice,
            );
        }
    }
}
