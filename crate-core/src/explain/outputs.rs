//! What a command leaves behind, found by following the GPU code from job to job.

use super::gpus::{self, Runs};
use super::read::{self, add_once, has_word, word_after};
use crate::arch::target_id;
use crate::compare::Noise;
use crate::plan::{Job, OffloadKind};
use crate::prelude::*;
use crate::{Plan, path};
use alloc::collections::{BTreeMap, BTreeSet};
use serde::Serialize;

/// A file that the command writes and no job of it reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// `-` is standard output.
    pub path: String,
    /// `executable`, `shared library`, `static library`, `object`, `bundle`, `fat binary`,
    /// `package`, `code object`, `cubin`, `PTX`, `SPIR-V`, `IR`, `assembly`, `preprocessed source`,
    /// `precompiled header` or `dependency list`.
    pub kind: &'static str,
    pub images: Vec<Image>,
    /// Inputs that this command did not make, whose GPU code is therefore not among the images.
    pub unknown_inputs: Vec<String>,
    /// Every known GPU of the images' vendors.
    pub gpus: Vec<Runs>,
}

/// The GPU code for one arch, in one form.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Image {
    /// None if the GPU is the command's own target.
    pub model: Option<OffloadKind>,
    pub triple: String,
    /// The arch or target ID; empty if the code is built for none.
    pub arch: String,
    pub code: Code,
    /// Whether it must go through a device link before it can run.
    pub needs_link: bool,
    pub arch_source: ArchSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Code {
    /// A cubin or an AMD code object.
    Native,
    Ptx,
    Spirv,
    /// LLVM IR, as bitcode or as text.
    Ir,
    Assembly,
    /// Preprocessed source.
    Source,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Code::Native => "machine code",
            Code::Ptx => "PTX",
            Code::Spirv => "SPIR-V",
            Code::Ir => "LLVM IR",
            Code::Assembly => "assembly",
            Code::Source => "source",
        }
    }
}

/// Who chose an arch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ArchSource {
    Named,
    /// Clang asked the machine for its GPUs.
    Detected,
    Default,
}

impl Output {
    /// How the output runs on a GPU such as `sm_86`, `gfx90a` or `gfx90a:xnack+`.
    pub fn runs_on(&self, gpu: &str) -> Runs {
        gpus::runs(&self.images, gpu)
    }
}

impl Image {
    /// The arch, or else the triple.
    pub fn target(&self) -> &str {
        if self.arch.is_empty() { &self.triple } else { &self.arch }
    }

    /// Such as "machine code for sm_52 (clang's default arch)".
    pub fn describe(&self) -> String {
        let source = match self.arch_source {
            ArchSource::Named => "",
            ArchSource::Detected => " (detected on this machine)",
            ArchSource::Default => " (clang's default arch)",
        };
        let link = if self.needs_link { ", still to be linked" } else { "" };
        format!("{} for {}{source}{link}", self.code.name(), self.target())
    }
}

/// The plan's outputs, with the images in each and the GPUs that they run on.
pub fn outputs(plan: &Plan) -> Vec<Output> {
    let mut flow = Flow { plan, named: named_arches(plan), files: BTreeMap::new() };
    let mut written = Vec::new();
    for job in &plan.jobs {
        let content = flow.content(job);
        for path in &job.outputs {
            written.push((path.as_str(), job));
            let file = flow.files.entry(path).or_default();
            // Only standard output gathers what several jobs write.
            if path != "-" {
                *file = Output::default();
            }
            file.absorb(&content);
        }
    }
    let (noise, mut done) = (Noise::of(plan), BTreeSet::new());
    done.extend(plan.jobs.iter().flat_map(inputs).filter(|&input| input != "-"));
    let mut outputs = Vec::new();
    for (path, job) in written {
        if !noise.is_temporary(path) && done.insert(path) {
            let content = flow.files.remove(path).unwrap_or_default();
            let (kind, gpus) = (kind(job, &content), gpus::table(&content.images, plan.release));
            outputs.push(Output { path: path.into(), kind, gpus, ..content });
        }
    }
    outputs
}

/// A job's inputs, with the GPU code that a host compile embeds.
fn inputs(job: &Job) -> impl Iterator<Item = &str> {
    let packages = job.words().filter_map(|word| word.strip_prefix("-fembed-offload-object="));
    let embedded = packages.chain(word_after(job, "-fcuda-include-gpubinary"));
    job.inputs.iter().map(String::as_str).chain(embedded)
}

struct Flow<'a> {
    plan: &'a Plan,
    named: BTreeSet<&'a str>,
    files: BTreeMap<&'a str, Output>,
}

impl Output {
    fn absorb(&mut self, other: &Output) {
        other.images.iter().for_each(|image| add_once(&mut self.images, image.clone()));
        self.unknown_inputs.extend_from_slice(&other.unknown_inputs);
    }
}

impl Flow<'_> {
    fn content(&self, job: &Job) -> Output {
        let mut content = Output::default();
        let is_unbundling = has_word(job, "-unbundle");
        for input in inputs(job) {
            match self.files.get(input) {
                Some(file) => content.absorb(file),
                None if matches!(job.tool, "ld" | "ar" | "linker-wrapper") => {
                    let is_object = matches!(path::extension(input), ".o" | ".a");
                    content.unknown_inputs.extend(is_object.then(|| input.into()));
                }
                None => {}
            }
        }
        if let Some((code, needs_link)) = code_made(job).filter(|_| !is_unbundling) {
            let inherited = content.images.first().map(|image| image.arch.as_str());
            let arch = read::arch(job).or(inherited).unwrap_or_default();
            content.images = vec![self.image(job, arch, code, needs_link)];
        } else if job.tool == "packager" {
            content.images.iter_mut().for_each(|image| image.needs_link = true);
        } else if job.tool == "linker-wrapper" {
            self.link_devices(job, &mut content);
        }
        content
    }

    fn link_devices(&self, job: &Job, content: &mut Output) {
        let mut images = core::mem::take(&mut content.images);
        // Inner jobs also know the code that earlier commands of a build put into the inputs.
        for inner in job.inner.iter().filter(|inner| inner.lane.device.is_some()) {
            if let Some(arch) = inner.lane.arch.as_deref()
                && !images.iter().any(|image| image.arch == arch)
            {
                let image = self.image(inner, arch, Code::Native, true);
                images.push(Image { arch_source: ArchSource::Named, ..image });
            }
        }
        let stays_ir = has_word(job, "--embed-bitcode");
        for mut image in images {
            if image.needs_link && !(stays_ir && image.code == Code::Ir) {
                image.code = final_code(&image.triple, &image.arch);
            }
            add_once(&mut content.images, Image { needs_link: false, ..image });
        }
    }

    fn image(&self, job: &Job, arch: &str, code: Code, needs_link: bool) -> Image {
        let was_asked = |probe: &crate::plan::Probe| probe.found && probe.path.ends_with("-arch");
        let arch_source =
            if arch.is_empty() || self.named.contains(target_id::without_features(arch)) {
                ArchSource::Named
            } else if self.named.contains("native") || self.plan.probes.iter().any(was_asked) {
                ArchSource::Detected
            } else {
                ArchSource::Default
            };
        let (model, triple) = (job.lane.device, job.lane.triple.clone());
        Image { model, triple, arch: arch.into(), code, needs_link, arch_source }
    }
}

/// The processors that the options name for a GPU.
fn named_arches(plan: &Plan) -> BTreeSet<&str> {
    let mut named = BTreeSet::new();
    for option in &plan.options {
        let is_passed_on =
            option.name.starts_with("-Xopenmp-target") || option.name.starts_with("-Xarch");
        let list = option.values.last().map_or("", String::as_str);
        let list = match option.name {
            "-march=" if list == "native" => continue,
            "--offload-arch=" | "--offload-arch" | "-march=" | "-mcpu=" => {
                option.values.iter().flat_map(|it| it.parts(b',')).listed()
            }
            _ if is_passed_on => list.split(['=', ',']).skip(1).listed(),
            _ => Vec::new(),
        };
        for id in list {
            named.insert(
                target_id::processor(id, plan.release).unwrap_or(target_id::without_features(id)),
            );
        }
    }
    named
}

fn final_code(triple: &str, arch: &str) -> Code {
    if triple.starts_with("spirv") || arch == "amdgcnspirv" { Code::Spirv } else { Code::Native }
}

/// The form of the image that a device job makes, and whether it still needs a link. Jobs that only
/// carry images make none.
fn code_made(job: &Job) -> Option<(Code, bool)> {
    let triple = job.lane.triple.as_str();
    let native = final_code(triple, read::arch(job).unwrap_or_default());
    let assembly =
        if triple.starts_with("nvptx") { (Code::Ptx, false) } else { (Code::Assembly, true) };
    let has = |word| has_word(job, word);
    Some(match job.tool {
        _ if !read::is_device(&job.lane) => return None,
        "cc1" if has("-E") || has("-Eonly") || has("-emit-pch") => (Code::Source, false),
        "cc1" if has("-emit-llvm-bc") || has("-emit-llvm") => (Code::Ir, true),
        "cc1" if has("-S") => (assembly.0, assembly.1 || has("-fgpu-rdc")),
        "cc1" | "cc1as" | "as" => (native, native == Code::Native),
        "llvm-link" | "opt" => (Code::Ir, true),
        "llc" if has("-filetype=asm") => assembly,
        "llc" => (native, true),
        "ptxas" => (Code::Native, has("-c")),
        "lld" if has("-plugin-opt=emit-llvm") || has("--lto-emit-llvm") => (Code::Ir, true),
        "lld" | "ld" | "nvlink" | "nvlink-wrapper" | "llvm-spirv" | "spirv-as" => {
            (native, has("-r"))
        }
        _ => return None,
    })
}

fn kind(job: &Job, content: &Output) -> &'static str {
    let has = |word| has_word(job, word);
    let code = code_made(job).map(|made| made.0);
    match job.tool {
        "fatbinary" => "fat binary",
        "bundler" if has("-bundle-align=4096") => "fat binary",
        "bundler" => "bundle",
        "packager" => "package",
        "ar" => "static library",
        "cc1" if has("-Eonly") => "dependency list",
        "cc1" if has("-E") => "preprocessed source",
        "cc1" if has("-emit-pch") || has("-emit-module-interface") => "precompiled header",
        "cc1" if has("-emit-llvm") || has("-emit-llvm-bc") => "IR",
        _ if code == Some(Code::Ir) => "IR",
        _ if code == Some(Code::Ptx) => "PTX",
        _ if code == Some(Code::Spirv) => "SPIR-V",
        _ if code == Some(Code::Assembly) || job.tool == "cc1" && has("-S") => "assembly",
        _ if code.is_some() && job.lane.triple.starts_with("nvptx") => "cubin",
        _ if code.is_some() && content.images.iter().all(|image| !image.needs_link) => {
            "code object"
        }
        "linker-wrapper" if has("--emit-fatbin-only") => "fat binary",
        "ld" | "linker-wrapper" if has("-shared") => "shared library",
        "ld" | "linker-wrapper" if !has("-r") => "executable",
        _ => "object",
    }
}
