//! Translates an nvcc command to clang, and explains nvcc's flags when clang is given them.

mod options;

use super::compiler::Rewrite;
use super::{Command, Note, NoteKind, Origin, Span, join};
use crate::Machine;
use crate::prelude::*;
use crate::text::excerpt;
use options::Meaning;

/// The most hints for one command.
const MAX_HINTS: usize = 20;
/// How the flags start that clang takes as they are.
const PASSED: [&str; 13] =
    ["-I", "-L", "-l", "-D", "-U", "-O", "-f", "-W", "-m", "-M", "-pthread", "-###", "-ccc-"];

#[derive(Default)]
struct Translation {
    out: Rewrite,
    /// Each arch to build, and whether its PTX is embedded.
    arches: Vec<(String, bool, Span)>,
    /// The value of `-arch`, which only counts when there is no `-code`.
    architecture: Option<(String, Span)>,
    has_code: bool,
    runtime: Option<String>,
    not_needed: Vec<String>,
    no_equivalent: Vec<String>,
}

pub(super) fn translate(command: &mut Command, machine: &Machine) {
    let mut given = Rewrite::default();
    given.add(command.var("NVCC_PREPEND_FLAGS", machine).unwrap_or_default());
    command
        .words
        .iter()
        .zip(&command.spans)
        .skip(1)
        .for_each(|(word, span)| given.push(word, span));
    given.add(command.var("NVCC_APPEND_FLAGS", machine).unwrap_or_default());
    let mut translation = Translation::default();
    translation.read(&given);

    let has =
        |flags: &[&str]| translation.out.words.iter().any(|word| flags.contains(&word.as_str()));
    let has_cuda = has(&["cuda"]) || translation.out.words.iter().any(|word| word.ends_with(".cu"));
    let root = command.words[0]
        .strip_suffix("/bin/nvcc")
        .filter(|root| *root != "/usr" && machine.lookup(root).is_some());
    let mut out = Rewrite::default();
    out.push("clang++", &command.spans[0]);
    if has_cuda {
        root.iter().for_each(|root| out.push(format!("--cuda-path={root}"), &command.spans[0]));
        translation.add_arch_flags(&mut out, has(&["-fgpu-rdc"]));
    }
    // nvcc optimises device code unless -G is given. Not every release can set a level for the device alone.
    let has_level = translation.out.words.iter().any(|word| word.starts_with("-O"));
    let optimises = has_cuda && !has_level && !has(&["--cuda-noopt-device-debug"]);
    let links = !has(&["-c", "-S", "-E", "-M", "-MM"]);
    let links_devices = links && !has_cuda && has(&["-fgpu-rdc"]);
    out.append(translation.out);
    out.add(if optimises { "-O3" } else { "" });
    out.add(if links_devices { "--offload-link" } else { "" });
    if links && translation.runtime.as_deref() != Some("none") {
        out.push(format!("-L{}/lib64", root.unwrap_or("/usr/local/cuda")), &(0..0));
        let shared = translation.runtime.as_deref() == Some("shared");
        out.add(if shared { "-lcudart" } else { "-lcudart_static -ldl -lrt -pthread" });
    }
    out.replace(command);
    command.origin = Origin::Nvcc;
    let shown = excerpt(&join(&command.words));
    command.note(
        NoteKind::Approximate,
        format!("this is a translation of the nvcc command, not what nvcc runs: {shown}"),
    );
    for (list, what) in [
        (translation.no_equivalent, "has no equivalent of"),
        (translation.not_needed, "does not need"),
    ] {
        if !list.is_empty() {
            command.note(NoteKind::Approximate, format!("clang {what} {}", list.join(", ")));
        }
    }
}

impl Translation {
    fn read(&mut self, given: &Rewrite) {
        let forwards = given.words.iter().any(|word| word.contains("-forward-unknown-"));
        let mut at = 0;
        while let Some(word) = given.words.get(at) {
            let Some((row, value, count)) = options::parse(&given.words[at..]) else {
                if forwards
                    || !word.starts_with('-')
                    || PASSED.iter().any(|start| word.starts_with(start))
                {
                    self.out.push(word, &given.spans[at]);
                } else {
                    self.no_equivalent.push(excerpt(word));
                }
                at += 1;
                continue;
            };
            let span =
                given.spans[at].start..given.spans[at + count - 1].end.max(given.spans[at].start);
            self.apply(row.meaning, value, &given.words[at..at + count], &span);
            at += count;
        }
    }

    fn apply(&mut self, meaning: Meaning, value: &str, words: &[String], span: &Span) {
        match meaning {
            Meaning::Words(template) => self.fill(template, value, span),
            Meaning::Each(template) => {
                let separators: &[char] =
                    if template.contains("-X") || template == "{}" { &[',', ' '] } else { &[','] };
                let items = value
                    .split(separators)
                    .map(|item| item.trim_matches('"'))
                    .filter(|item| !item.is_empty());
                items.for_each(|item| self.fill(template, item, span));
            }
            Meaning::Choice(yes, no) => {
                self.fill(if value == "false" { no } else { yes }, value, span)
            }
            Meaning::Language => {
                self.fill("-x {}", if value == "cu" { "cuda" } else { value }, span)
            }
            Meaning::Runtime => self.runtime = Some(value.into()),
            Meaning::Architecture if value.starts_with("all") => {
                self.no_equivalent.push(excerpt(&words.join(" ")))
            }
            Meaning::Architecture => self.architecture = Some((value.into(), span.clone())),
            Meaning::Code => {
                self.has_code = true;
                self.add_codes(value, span);
            }
            Meaning::Gencode => {
                self.add_codes(value.split_once("code=").map_or("", |(_, codes)| codes), span)
            }
            Meaning::NotNeeded => self.not_needed.push(excerpt(&words.join(" "))),
            Meaning::NoEquivalent => self.no_equivalent.push(excerpt(&words.join(" "))),
        }
    }

    fn fill(&mut self, template: &str, value: &str, span: &Span) {
        template.split_whitespace().for_each(|word| self.out.push(word.replace("{}", value), span));
    }

    /// Reads a list such as `[sm_80,compute_80]`. Clang embeds an arch's PTX only beside its machine code.
    fn add_codes(&mut self, codes: &str, span: &Span) {
        for code in
            codes.parts(b',').map(|code| code.trim_matches(['[', ']', '"', '\'', '\\', ' ']))
        {
            if let Some((kind @ ("sm" | "compute" | "lto"), number)) = code.split_once('_') {
                self.arches.push((format!("sm_{number}"), kind == "compute", span.clone()));
            }
        }
    }

    /// The arches, each once, with whether its PTX is embedded.
    fn merged_arches(&self) -> Vec<(String, bool, Span)> {
        let mut arches = self.arches.clone();
        if let Some((arch, span)) = self.architecture.as_ref().filter(|_| !self.has_code) {
            arches.push((arch.replace("compute_", "sm_"), arch != "native", span.clone()));
        }
        sort_by(&mut arches, &|a, b| (a.0.len(), &a.0, !a.1).cmp(&(b.0.len(), &b.0, !b.1)));
        arches.dedup_by(|later, earlier| later.0 == earlier.0);
        arches
    }

    fn add_arch_flags(&self, out: &mut Rewrite, is_relocatable: bool) {
        let arches = self.merged_arches();
        arches.iter().for_each(|(arch, _, span)| out.push(format!("--offload-arch={arch}"), span));
        // With the new driver the device link makes the fat binary, and the PTX flags would be unused.
        if is_relocatable {
            return;
        }
        // Releases differ in their default, so say both what has PTX and what has none.
        out.add(if arches.iter().any(|(_, ptx, _)| !ptx) {
            "--no-cuda-include-ptx=all"
        } else {
            ""
        });
        for (arch, _, span) in arches.iter().filter(|(_, ptx, _)| *ptx) {
            out.push(format!("--cuda-include-ptx={arch}"), span);
        }
    }
}

/// One of nvcc's own flags in a clang command.
pub(crate) struct NvccFlag {
    /// Its positions among the words.
    pub place: core::ops::Range<usize>,
    /// Clang's words for it, if there are any.
    pub words: Vec<String>,
    pub hint: String,
}

/// For each of nvcc's own flags in a clang command, what clang calls it.
pub(super) fn hints(command: &Command) -> Vec<Note> {
    let note = |NvccFlag { place, hint, .. }| {
        let ends = command.spans.get(place.start).zip(command.spans.get(place.end - 1));
        Note::new(NoteKind::Hint, hint, ends.map(|(first, last)| first.start..last.end))
    };
    nvcc_flags(&command.words).into_iter().map(note).listed()
}

pub(crate) fn nvcc_flags(command: &[String]) -> Vec<NvccFlag> {
    let (mut flags, mut at) = (Vec::new(), 1);
    while at < command.len() && flags.len() < MAX_HINTS {
        let word = &command[at];
        let Some((row, value, count)) =
            options::parse(&command[at..]).filter(|(row, value, _)| is_nvcc_only(row, word, value))
        else {
            // The word after -Xcuda-ptxas and its like is another tool's.
            at += if word.starts_with("-X") || word == "-mllvm" { 2 } else { 1 };
            continue;
        };
        let (words, mut translation) = (&command[at..at + count], Translation::default());
        translation.apply(row.meaning, value, words, &(0..0));
        for (arch, ..) in translation.merged_arches() {
            translation.out.push(format!("--offload-arch={arch}"), &(0..0));
        }
        let advice = match row.meaning {
            _ if !translation.out.words.is_empty() => {
                format!("clang's is {}", excerpt(&join(&translation.out.words)))
            }
            Meaning::Runtime => "with clang, link -lcudart or -lcudart_static".into(),
            Meaning::NotNeeded | Meaning::Choice(..) => "clang does not need it".into(),
            _ => "clang has no equivalent".into(),
        };
        let hint = format!("{} is nvcc's flag; {advice}", excerpt(&join(words)));
        flags.push(NvccFlag { place: at..at + count, words: translation.out.words, hint });
        at += count;
    }
    flags
}

fn is_nvcc_only(row: &options::Row, word: &str, value: &str) -> bool {
    match row.meaning {
        Meaning::Language => value == "cu",
        // Clang has -arch for Apple's processors, and passes -t to the linker.
        Meaning::Architecture => {
            ["sm_", "compute_", "native", "all"].iter().any(|start| value.starts_with(start))
        }
        _ => !row.shared && word != "-t",
    }
}
