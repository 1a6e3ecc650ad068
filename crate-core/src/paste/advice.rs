//! Follows objects from the commands that make them to those that link them.

use super::program::{Tool, file_name};
use super::{Command, MAX_WORDS, Note, NoteKind, Origin, Planned, Span, Step};
use crate::command::response_file;
use crate::inner::{self, Made};
use crate::machine::{Entry, MachineError, Node, absolute, tidy_path};
use crate::plan::{Job, OffloadKind};
use crate::prelude::*;
use crate::text::excerpt;
use crate::{Machine, Plan};

/// The most objects that one sentence names.
const NAMED: usize = 3;

/// What the build has made so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Products {
    all: Vec<Product>,
    /// The positions in `all` of each path's versions, oldest first.
    by_path: Map<String, Vec<usize>>,
    /// The newest archive of each file name, for `-l`.
    archives: Map<String, usize>,
    links: Vec<Link>,
}

#[derive(Clone, Debug)]
struct Product {
    /// As its command spelled it.
    name: String,
    /// Where its command stands in the text.
    position: usize,
    content: Content,
    /// What a linker wrapper would find in it, where a plan made it.
    images: Option<inner::Content>,
}

#[derive(Clone, Debug)]
enum Content {
    /// Host code, and any device code that needs no link.
    Finished,
    Relocatable(DeviceCode),
    /// The objects in it, and the earlier archive that they were added to.
    Archive(Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct DeviceCode {
    kind: OffloadKind,
    arches: Vec<String>,
    /// Whether the new driver embedded it, rather than the legacy driver.
    embedded: bool,
}

#[derive(Clone, Debug)]
struct Link {
    line: usize,
    span: Span,
    /// Objects and archives.
    inputs: Vec<usize>,
    device: DeviceLink,
}

#[derive(Clone, Debug, PartialEq)]
enum DeviceLink {
    None,
    /// Clang's linker wrapper, which links whatever the new driver embedded.
    Wrapper,
    /// The legacy HIP driver's, for these arches.
    Hip(Vec<String>),
    /// NVIDIA's own tools, which are not followed.
    Vendor,
}

impl Products {
    pub(super) fn add_plan(&mut self, command: &Command, planned: &Planned) {
        let (plan, cwd) = (&planned.plan, planned.machine.cwd());
        let is_link =
            |job: &Job| job.lane.device.is_none() && matches!(job.tool, "ld" | "linker-wrapper");
        let links = plan.jobs.iter().any(is_link);
        if links {
            let words = plan.options.iter().flat_map(|option| &option.words);
            let inputs = self.named_by(words, cwd, command.horizon());
            let device =
                if command.origin == Origin::Nvcc { DeviceLink::Vendor } else { device_link(plan) };
            self.links.push(Link {
                line: command.line,
                span: command.span.clone(),
                inputs,
                device,
            });
        }
        let content =
            device_code(planned).filter(|_| !links).map_or(Content::Finished, Content::Relocatable);
        let consumed: Set<&str> =
            plan.jobs.iter().flat_map(|job| &job.inputs).map(String::as_str).collect();
        for output in plan
            .jobs
            .iter()
            .flat_map(|job| &job.outputs)
            .filter(|output| !consumed.contains(output.as_str()))
        {
            let images = planned.made.hand_on(cwd, output);
            self.add(output, cwd, command.span.start, content.clone(), images);
        }
    }

    pub(super) fn add_step(&mut self, step: &Step, machine: &Machine) {
        let (cwd, position) = (step.cwd.as_deref().unwrap_or(machine.cwd()), step.span.start);
        let words = expanded(&step.words, machine, cwd);
        let output = words.iter().skip_while(|word| *word != "-o").nth(1);
        let inputs =
            self.named_by(words.iter().filter(|word| Some(*word) != output), cwd, position);
        let device = match step.tool {
            Tool::Archiver => {
                if let Some(archive) = words.iter().find(|word| word.ends_with(".a")) {
                    self.archives.insert(file_name(archive).into(), self.all.len());
                    self.add(archive, cwd, position, Content::Archive(inputs), None);
                }
                return;
            }
            Tool::DeviceLinker => DeviceLink::Vendor,
            Tool::OtherCompiler | Tool::Linker => DeviceLink::None,
        };
        let compiles = words.iter().any(|word| word == "-c");
        if !inputs.is_empty() && !compiles {
            self.links.push(Link { line: step.line, span: step.span.clone(), inputs, device });
        }
        if let Some(output) = output {
            // Another compiler's object holds none of clang's device code.
            self.add(
                output,
                cwd,
                position,
                Content::Finished,
                compiles.then(inner::Content::default),
            );
        }
    }

    fn add(
        &mut self,
        name: &str,
        cwd: &str,
        position: usize,
        content: Content,
        images: Option<inner::Content>,
    ) {
        if !matches!(name, "-" | "/dev/null") {
            self.by_path.entry(tidy_path(&absolute(cwd, name))).or_default().push(self.all.len());
            self.all.push(Product { name: name.into(), position, content, images });
        }
    }

    /// The last version of a file that was made before `position`.
    fn find(&self, name: &str, cwd: &str, position: usize) -> Option<usize> {
        let versions = self.by_path.get(&tidy_path(&absolute(cwd, name)))?;
        versions[..versions.partition_point(|&version| self.all[version].position < position)]
            .last()
            .copied()
    }

    fn named_by<'a>(
        &self,
        words: impl Iterator<Item = &'a String>,
        cwd: &str,
        position: usize,
    ) -> Vec<usize> {
        let product = |word: &String| match word.strip_prefix("-l") {
            Some(library) => self.archives.get(&format!("lib{library}.a")).copied(),
            None if word.starts_with('-') => None,
            None => self.find(word, cwd, position),
        };
        words.filter_map(product).listed()
    }

    /// The products, and all that is inside the archives among them.
    fn objects(&self, products: &[usize]) -> Vec<usize> {
        let (mut seen, mut open) = (Set::default(), products.to_vec());
        while let Some(product) = open.pop() {
            if let (true, Content::Archive(members)) =
                (seen.insert(product), &self.all[product].content)
            {
                open.extend(members);
            }
        }
        let mut objects = Vec::from_iter(seen);
        sort(&mut objects);
        objects
    }

    /// What the earlier commands put into the files that this one names.
    pub(super) fn made_for(&self, command: &Command, machine: &Machine) -> Made {
        let (mut made, cwd) = (Made::default(), machine.cwd());
        for word in expanded(&command.words, machine, cwd)
            .iter()
            .skip(1)
            .filter(|word| !word.starts_with('-'))
        {
            let product = self.find(word, cwd, command.horizon());
            if let Some(images) = product.and_then(|product| self.all[product].images.clone()) {
                made.insert(cwd, word, images);
            }
        }
        made
    }

    /// Adds the earlier commands' files that this one names.
    pub(super) fn put_on(
        &self,
        machine: &mut Machine,
        command: &Command,
    ) -> Result<(), MachineError> {
        let words = expanded(&command.words, machine, machine.cwd());
        for word in words.iter().skip(1).filter(|word| !word.starts_with('-')) {
            if let Some(product) = self.find(word, machine.cwd(), command.horizon()) {
                let is_archive = matches!(self.all[product].content, Content::Archive(_));
                machine.insert(word, Entry::text(if is_archive { "!<arch>\n" } else { "" }))?;
            }
        }
        Ok(())
    }

    pub(super) fn advice(&self) -> Vec<Note> {
        if !self.all.iter().any(|product| matches!(product.content, Content::Relocatable(_))) {
            return Vec::new();
        }
        let code = |object: usize| match &self.all[object].content {
            Content::Relocatable(code) => Some((object, code)),
            _ => None,
        };
        let relocatable =
            |link: &Link| self.objects(&link.inputs).into_iter().filter_map(code).listed();
        let mut linked = Set::default();
        for link in &self.links {
            linked.extend(
                relocatable(link)
                    .into_iter()
                    .filter(|(_, code)| link.device.takes(code))
                    .map(|(object, _)| object),
            );
        }
        let mut notes = Vec::new();
        for link in &self.links {
            let mut objects = relocatable(link);
            objects.retain(|(object, code)| link.device.takes(code) || !linked.contains(object));
            sort_by(&mut objects, &|one, other| one.1.cmp(other.1));
            let sentences = objects.chunk_by(|one, other| one.1 == other.1).filter_map(|group| {
                let names: Vec<&str> = group.iter().map(|it| &*self.all[it.0].name).listed();
                link.complaint(group[0].1, &names)
            });
            notes.extend(
                sentences
                    .map(|sentence| Note::new(NoteKind::Hint, sentence, Some(link.span.clone()))),
            );
        }
        notes
    }
}

/// The words with those of their response files. A file is read once, so a cycle ends.
fn expanded(words: &[String], machine: &Machine, cwd: &str) -> Vec<String> {
    let (mut all, mut seen) = (Vec::new(), Set::default());
    let mut open: Vec<String> = words.iter().rev().cloned().listed();
    while let Some(word) = open.pop().filter(|_| all.len() < MAX_WORDS) {
        let file = word.strip_prefix('@').and_then(|name| machine.real_path(&absolute(cwd, name)));
        match file.as_ref().and_then(|file| machine.lookup(file)) {
            Some(Node::File { text, .. }) if seen.insert(file) => {
                open.extend(response_file(text.trim_start_matches('\u{feff}')).into_iter().rev())
            }
            _ => all.push(word),
        }
    }
    all
}

impl DeviceLink {
    fn takes(&self, code: &DeviceCode) -> bool {
        match self {
            DeviceLink::None => false,
            DeviceLink::Wrapper => code.embedded,
            DeviceLink::Hip(_) => code.kind == OffloadKind::Hip && !code.embedded,
            DeviceLink::Vendor => code.kind == OffloadKind::Cuda,
        }
    }
}

impl Link {
    fn complaint(&self, code: &DeviceCode, names: &[&str]) -> Option<String> {
        let more = if names.len() > NAMED {
            format!(" and {} more", names.len() - NAMED)
        } else {
            String::new()
        };
        let objects =
            names.iter().take(NAMED).map(|name| excerpt(name)).listed().join(", ") + &more;
        let flag =
            if code.kind == OffloadKind::OpenMp { "for OpenMP offload" } else { "with -fgpu-rdc" };
        let (line, arches) = (self.line, code.arches.join(","));
        let fix = match (code.kind, code.embedded) {
            (OffloadKind::OpenMp, _) => format!("link with clang and -fopenmp --offload-arch={arches}"),
            (OffloadKind::Hip, false) => format!("link with clang and -fgpu-rdc --hip-link --offload-arch={arches}, on the legacy driver"),
            (_, true) => "link with clang and --offload-link".into(),
            (_, false) => "the legacy CUDA driver has none, so run nvcc -dlink, or build and link with --offload-new-driver".into(),
        };
        match &self.device {
            device if !device.takes(code) => Some(format!(
                "the link on line {line} takes {objects}, built {flag}, but their device code never gets a device link; {fix}"
            )),
            DeviceLink::Hip(linked) if !same_processors(linked, &code.arches) => Some(format!(
                "the link on line {line} takes {objects}, built {flag} for {arches}, but its device link is for {}; give both the same --offload-arch",
                linked.join(",")
            )),
            _ => None,
        }
    }
}

/// Code for `gfx90a` also serves `gfx90a:xnack+`, but not the reverse.
fn same_processors(linked: &[String], built: &[String]) -> bool {
    let serves = |built: &String, linked: &String| {
        built.parts(b':').next() == linked.parts(b':').next()
            && built.parts(b':').all(|part| linked.parts(b':').any(|other| other == part))
    };
    linked.iter().all(|linked| built.iter().any(|built| serves(built, linked)))
        && built.iter().all(|built| linked.iter().any(|linked| serves(built, linked)))
}

fn has_rdc(plan: &Plan) -> bool {
    let last =
        plan.options.iter().rfind(|option| matches!(option.name, "-fgpu-rdc" | "-fno-gpu-rdc"));
    last.is_some_and(|option| option.name == "-fgpu-rdc")
}

/// The device code in a compile's objects that still needs a link.
fn device_code(planned: &Planned) -> Option<DeviceCode> {
    let plan = &planned.plan;
    let kind = plan.jobs.iter().find_map(|job| job.lane.device)?;
    let embedded = plan
        .actions
        .iter()
        .any(|action| action.kind.ends_with("packager") || action.kind == "llvm-offload-binary");
    let arches = planned.arches().into_iter().map(String::from).listed();
    (has_rdc(plan) || kind == OffloadKind::OpenMp && embedded).then_some(DeviceCode {
        kind,
        arches,
        embedded,
    })
}

fn device_link(plan: &Plan) -> DeviceLink {
    let hip = plan.jobs.iter().filter(|job| job.lane.device == Some(OffloadKind::Hip));
    let mut arches: Vec<&str> = hip.filter_map(|job| job.lane.arch.as_deref()).listed();
    sort_unique(&mut arches);
    if plan.jobs.iter().any(|job| job.tool == "linker-wrapper") {
        DeviceLink::Wrapper
    } else if has_rdc(plan) && !arches.is_empty() {
        DeviceLink::Hip(arches.into_iter().map(String::from).listed())
    } else {
        DeviceLink::None
    }
}

impl Step {
    /// Keeps only the words that can name a file, since a log may hold many thousands of steps.
    pub(super) fn without_flags(mut self) -> Step {
        self.words.retain(|word| {
            !word.starts_with('-') || word.starts_with("-l") || word == "-o" || word == "-c"
        });
        self.words.shrink_to_fit();
        self
    }
}
