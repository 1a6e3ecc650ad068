//! From words to options, with clang's complaints about those that it does not accept.

use crate::Change;
use crate::command::Word;
use crate::limits::SUGGESTIONS;
use crate::options::parse::{self, MissingValues, is_for_driver};
use crate::options::table::{self, Row};
use crate::options::{Attribute, Opt, suggest};
use crate::plan::ParsedOption;
use crate::prelude::*;
use crate::session::Session;

/// An option, with its entry for the plan.
#[derive(Clone)]
pub(super) struct Typed {
    pub opt: Opt,
    pub entry: ParsedOption,
}

#[derive(Default)]
pub(super) struct Parse {
    pub typed: Vec<Typed>,
    /// The last word, if it wants this many values that are not there.
    incomplete: Option<(Word, usize)>,
}

impl Parse {
    pub fn new(session: &Session, mut words: &[Word]) -> Parse {
        let mut result = Parse::default();
        while let [first, rest @ ..] = words {
            words = rest;
            if first.text.is_empty() {
                continue;
            }
            let (opt, taken) = match parse::one(&first.text, rest, first.causes(), session.release)
            {
                Ok(parsed) => parsed,
                Err(MissingValues(count)) => {
                    result.incomplete = Some((first.clone(), count));
                    break;
                }
            };
            words = &rest[taken..];
            let entry = ParsedOption {
                name: opt.key(),
                values: opt.values.clone(),
                words: [first].into_iter().chain(&rest[..taken]).map(|w| w.text.clone()).listed(),
                position: first.position,
                file: first.file.as_deref().map(String::from),
                used: false,
            };
            result.typed.push(Typed { opt, entry });
        }
        result
    }

    pub fn opts(&self) -> impl Iterator<Item = &Opt> {
        self.typed.iter().map(|typed| &typed.opt)
    }

    /// Reports what is wrong. Any error here keeps clang from running or printing jobs.
    pub fn diagnose(&self, session: &Session) -> bool {
        let errors = session.error_count();
        if let Some((word, count)) = &self.incomplete {
            let values = if *count == 1 { "value" } else { "values" };
            let message =
                format!("argument to '{}' is missing (expected {count} {values})", word.text);
            session.about(&word.causes(), || session.error(message));
        }
        for opt in self.opts() {
            session.about(&opt.causes, || refuse_unsupported(session, opt));
        }
        let mut unknown = self.opts().filter(|opt| opt.is("<unknown>"));
        for opt in unknown.by_ref().take(SUGGESTIONS) {
            session.about(&opt.causes, || session.error(unknown_message(session, opt.value())));
        }
        if unknown.next().is_some() {
            session.not_modelled(format!("a command with more than {SUGGESTIONS} unknown options"));
        }
        let is_sound = session.error_count() == errors;
        for Typed { opt, entry } in self.typed.iter().filter(|typed| typed.opt.is("-o")) {
            session.about(&opt.causes, || doubt_joined_output(session, opt, &entry.words[0]));
        }
        is_sound
    }
}

fn refuse_unsupported(session: &Session, opt: &Opt) {
    if opt.has(Attribute::Unsupported) {
        let text = opt.text();
        let supported = |row: &Row| is_for_driver(row) && !row.has(Attribute::Unsupported);
        let suggests = session.has(Change::UnsupportedOptionsGetSuggestions);
        session.error(
            match suggest::nearest(&text, 1, session.release, supported).filter(|_| suggests) {
                Some(near) => format!("unsupported option '{text}'; did you mean '{near}'?"),
                None => format!("unsupported option '{text}'"),
            },
        );
    } else if opt.is("-mcpu=") && opt.value().is_empty() {
        session.warn_empty_value(opt);
    }
}

fn unknown_message(session: &Session, word: &str) -> String {
    let for_cc1 = || {
        let exact = suggest::nearest(word, 0, session.release, |row| row.has(Attribute::ForCc1))?;
        session.has(Change::SuggestsXclang).then(|| format!("-Xclang {exact}"))
    };
    match suggest::nearest(word, 1, session.release, is_for_driver).or_else(for_cc1) {
        Some(near) => format!("unknown argument '{word}'; did you mean '{near}'?"),
        None => format!("unknown argument: '{word}'"),
    }
}

/// `-offload-arch=x` is `-o ffload-arch=x`, which is seldom what was meant.
fn doubt_joined_output(session: &Session, opt: &Opt, word: &str) {
    let long = format!("-{word}");
    if word == "-o" || table::prefixes_of(&long).all(|spelling| spelling == "--") {
        return;
    }
    if let Some(meant) = suggest::nearest(&long, 0, session.release, is_for_driver)
        && session.has(Change::DoubtsJoinedOutput)
    {
        let message =
            format!("joined argument treated as '{}'; did you mean '{meant}'?", opt.text());
        session.warn("unknown-argument", message);
    }
}
