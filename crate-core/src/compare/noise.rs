//! The parts of an argument that differ between two runs without meaning anything.

use crate::Plan;
use crate::explain::read;
use crate::prelude::*;
use alloc::collections::BTreeSet;

/// A dash and six hex digits.
const TAG_LENGTH: usize = 7;
pub(super) const TAG_MASK: &str = "-XXXXXX";

pub(crate) struct Noise<'a> {
    /// What looks like a temporary name's tag, but is the user's own text.
    own_tags: BTreeSet<&'a str>,
    keeps_cuid: bool,
    /// How the release's number shows in its own paths, and what stands for it.
    numbered: [(String, &'static str); 4],
}

impl<'a> Noise<'a> {
    pub fn of(plan: &'a Plan) -> Noise<'a> {
        let typed = plan.options.iter().flat_map(|option| &option.words);
        let texts =
            typed.chain(plan.probes.iter().filter(|probe| probe.found).map(|probe| &probe.path));
        let mut own_tags = BTreeSet::new();
        for text in texts {
            own_tags.extend(tags(text).map(|at| &text[at..at + TAG_LENGTH]));
        }
        let (major, version) = (plan.release.major(), plan.release.version());
        let numbered = [
            (version.into(), "N"),
            (format!("/clang/{major}"), "/clang/N"),
            (format!("/llvm-{major}"), "/llvm-N"),
            (format!("/clang-{major}"), "/clang-N"),
        ];
        Noise { own_tags, keeps_cuid: read::given(plan, &["-cuid="]), numbered }
    }

    fn temporary_tags(&self, word: &'a str) -> impl Iterator<Item = usize> {
        tags(word).filter(move |&at| !self.own_tags.contains(&word[at..at + TAG_LENGTH]))
    }

    pub fn is_temporary(&self, path: &'a str) -> bool {
        self.temporary_tags(path).next().is_some()
    }

    pub fn mask(&self, word: &'a str) -> String {
        if word.starts_with("-cuid=") && !self.keeps_cuid {
            return "-cuid=XXXX".into();
        }
        let (mut masked, mut done) = (String::new(), 0);
        for at in self.temporary_tags(word) {
            masked.extend([&word[done..at], TAG_MASK]);
            done = at + TAG_LENGTH;
        }
        masked += &word[done..];
        if masked.contains("clang") || masked.contains("llvm") {
            for (text, stand_in) in &self.numbered {
                masked = masked.replace(text, stand_in);
            }
        }
        masked
    }
}

/// Where each tag starts.
fn tags(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    (1..bytes.len()).filter(move |&at| {
        let is_hex = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        bytes[at] == b'-'
            && bytes.get(at + 1..at + TAG_LENGTH).is_some_and(|digits| digits.iter().all(is_hex))
            && !bytes.get(at + TAG_LENGTH).is_some_and(u8::is_ascii_alphanumeric)
    })
}
