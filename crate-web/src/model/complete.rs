//! Completes the flag or value before the caret.

use super::{arches, flags};
use offplan_core::{Release, catalog};
use std::ops::Range;

const MAX_ITEMS: usize = 40;
const ARCH_FLAGS: [&str; 4] =
    ["--offload-arch=", "--no-offload-arch=", "--cuda-gpu-arch=", "--cuda-include-ptx="];

/// Values that clang's own table does not list.
const VALUES: [(&str, &str); 7] = [
    ("-x ", "cuda hip c c++ ir assembler none"),
    ("-flto=", "full thin"),
    ("-fopenmp-targets=", "nvptx64-nvidia-cuda amdgcn-amd-amdhsa x86_64-unknown-linux-gnu"),
    ("--target=", "x86_64-linux-gnu aarch64-linux-gnu nvptx64-nvidia-cuda amdgcn-amd-amdhsa"),
    ("-fuse-cuid=", "hash random none"),
    ("-fuse-ld=", "lld bfd gold"),
    ("-fgpu-default-stream=", "legacy per-thread"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    /// The bytes that an item replaces.
    pub span: Range<usize>,
    /// Each item, with a hint of what it means.
    pub items: Vec<(String, String)>,
    /// The item that the arrow keys have reached.
    pub active: Option<usize>,
}

/// As [`Completion::at`].
pub type Completer = fn(&str, usize, Release) -> Option<Completion>;

impl Completion {
    /// None unless the caret ends a word that could go on.
    pub fn at(text: &str, caret: usize, release: Release) -> Option<Completion> {
        let (before, after) = text.split_at_checked(caret)?;
        let word = before.rsplit(char::is_whitespace).next()?;
        if after.starts_with(|next: char| !next.is_whitespace()) {
            return None;
        }
        let value = word.rsplit(['=', ',']).next()?;
        let flag = word.find('=').map_or("", |equals| &word[..=equals]);
        let follows_x = before[..before.len() - word.len()].ends_with(" -x ");
        let listed = VALUES.iter().find(|row| row.0 == if follows_x { "-x " } else { flag });
        let (typed, mut items) = if ARCH_FLAGS.contains(&flag) {
            (value, arch_items(value, release))
        } else if let Some((_, values)) = listed {
            let values = values.split(' ').filter(|known| known.starts_with(value));
            (value, values.map(|known| (known.into(), String::new())).collect())
        } else if word.starts_with('-') && word.len() > 1 {
            (word, flag_items(word, release))
        } else {
            return None;
        };
        items.truncate(MAX_ITEMS);
        let is_whole = items.iter().any(|item| item.0 == typed);
        let span = caret - typed.len()..caret;
        (!items.is_empty() && !is_whole).then_some(Completion { span, items, active: None })
    }

    pub fn moved(&self, down: bool) -> Completion {
        let count = self.items.len();
        let active = match (self.active, down) {
            (None, true) => 0,
            (Some(active), true) => (active + 1) % count,
            (active, false) => (active.unwrap_or(0) + count - 1) % count,
        };
        Completion { active: Some(active), ..self.clone() }
    }
}

fn arch_items(typed: &str, release: Release) -> Vec<(String, String)> {
    let mut items = Vec::new();
    for arch in catalog::arches().iter().filter(|arch| arch.releases.contains(&release)) {
        let by_product = typed.len() > 1 && arches::matches(arch, typed);
        if arch.name.starts_with(typed) || by_product {
            items.push((arch.name.into(), arches::describe(arch)));
        }
    }
    if !typed.is_empty() && "native".starts_with(typed) {
        items.push(("native".into(), "the machine's own GPUs".into()));
    }
    items
}

/// The offload flags come first.
fn flag_items(typed: &str, release: Release) -> Vec<(String, String)> {
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    for name in catalog::complete(typed, release) {
        match flags::all().find(|flag| flag.name() == name) {
            Some(flag) => ours.push((name, flag.sentence.replace('`', ""))),
            None if others.len() < MAX_ITEMS => others.push((name, String::new())),
            None => {}
        }
    }
    ours.extend(others);
    ours
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str, release: u8) -> Vec<String> {
        let found = Completion::at(text, text.len(), Release::new(release).unwrap());
        found.into_iter().flat_map(|found| found.items).map(|item| item.0).collect()
    }

    #[test]
    fn flags_and_arches_are_those_of_the_release() {
        assert_eq!(items("clang --offload-job", 22), ["--offload-jobs="]);
        assert!(items("clang --offload-job", 17).is_empty());
        assert_eq!(items("clang --offload-arch=sm_80,gfx95", 22), ["gfx950"]);
        assert!(items("clang --offload-arch=gfx95", 17).is_empty());
    }

    #[test]
    fn products_and_listed_values_complete() {
        assert!(items("clang --offload-arch=h100", 22).contains(&"sm_90".into()));
        assert_eq!(items("clang -x h", 22), ["hip"]);
    }

    #[test]
    fn a_whole_word_or_a_caret_inside_one_gets_nothing() {
        assert!(items("clang -c", 22).is_empty());
        assert_eq!(Completion::at("clang --offload-arch=é", 10, Release::default()), None);
        assert_eq!(Completion::at("é", 1, Release::default()), None);
    }
}
