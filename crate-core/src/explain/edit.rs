//! Changes to a command, to be tried by planning again.

use super::read::option_at;
use crate::Plan;
use crate::paste::join;
use crate::plan::ParsedOption;
use crate::prelude::*;

/// A changed command.
#[derive(Clone)]
pub(super) struct Edit<'a> {
    plan: &'a Plan,
    /// What stands in place of each word.
    slots: Vec<Vec<String>>,
    removed: Vec<String>,
    added: Vec<String>,
    purpose: &'static str,
    title: &'static str,
}

impl<'a> Edit<'a> {
    pub fn of(plan: &'a Plan) -> Edit<'a> {
        let slots = plan.command.iter().map(|word| vec![word.clone()]).listed();
        Edit { plan, slots, removed: Vec::new(), added: Vec::new(), purpose: "", title: "" }
    }

    /// Adds words at the end of the options.
    pub fn add(mut self, words: &[&str]) -> Self {
        let end =
            self.plan.command.iter().position(|word| word == "--").unwrap_or(self.slots.len());
        if let Some(slot) = self.slots.get_mut(end.saturating_sub(1)) {
            slot.extend(words.iter().map(|&word| word.to_owned()));
        }
        self.added.extend(words.iter().map(|&word| word.to_owned()));
        self
    }

    /// Puts words in place of `count` typed ones.
    pub fn splice(mut self, position: usize, count: usize, words: Vec<String>) -> Self {
        if let Some(slots) = self.slots.get_mut(position..position + count).filter(|_| count > 0) {
            slots.iter_mut().for_each(|slot| self.removed.append(slot));
            self.added.extend_from_slice(&words);
            slots[0] = words;
        }
        self
    }

    /// Puts words in place of the option at a position. One in a response file stays.
    pub fn replace(self, position: usize, words: &[&str]) -> Self {
        let count = option_at(self.plan, position).map_or(0, |option| option.words.len());
        self.splice(position, count, words.iter().map(|&word| word.to_owned()).listed())
    }

    pub fn remove_where(self, is_unwanted: &dyn Fn(&ParsedOption) -> bool) -> Self {
        let unwanted = self.plan.options.iter().filter(|option| is_unwanted(option));
        unwanted.filter_map(|option| option.position).fold(self, |edit, at| edit.replace(at, &[]))
    }

    /// Gives an option this value, in place of those that it has.
    pub fn set(self, name: &str, value: &str) -> Self {
        self.remove_where(&|option| option.name == name).add(&[&format!("{name}{value}")])
    }

    /// Builds for another arch, or for none, in place of this one. The other arches stay.
    pub fn swap_arch(self, old: &str, new: Option<&str>) -> Self {
        self.swap_arches(&|arch| arch == old, new)
    }

    pub fn swap_arches(mut self, is_old: &dyn Fn(&str) -> bool, new: Option<&str>) -> Self {
        let mut is_typed = false;
        for option in &self.plan.options {
            let (Some(position), None, Some(word)) =
                (option.position, &option.file, option.words.last())
            else {
                continue;
            };
            let Some((flag, list)) = word.rsplit_once('=') else { continue };
            let names_arches = flag.ends_with("arch") || flag.ends_with("-mcpu");
            if names_arches && list.parts(b',').any(is_old) {
                is_typed = true;
                let kept: Vec<&str> = list
                    .parts(b',')
                    .filter_map(|arch| if is_old(arch) { new } else { Some(arch) })
                    .listed();
                self = match kept[..] {
                    [] => self.replace(position, &[]),
                    _ => self.splice(
                        position + option.words.len() - 1,
                        1,
                        vec![format!("{flag}={}", kept.join(","))],
                    ),
                };
            }
        }
        match new {
            Some(new) if !is_typed => self.add(&[&format!("--offload-arch={new}")]),
            _ => self,
        }
    }

    /// Says what the edit is for, or what it costs.
    pub fn to(self, purpose: &'static str) -> Self {
        Edit { purpose, ..self }
    }

    /// A title in place of the list of words.
    pub fn titled(self, title: &'static str) -> Self {
        Edit { title, ..self }
    }

    pub fn words(&self) -> Vec<String> {
        self.slots.concat()
    }

    pub fn title(&self) -> String {
        let (removed, added) = (join(&self.removed), join(&self.added));
        let title = match (removed.is_empty(), added.is_empty()) {
            _ if !self.title.is_empty() => self.title.into(),
            (true, _) => format!("Add {added}"),
            (_, true) => format!("Remove {removed}"),
            _ => format!("Replace {removed} with {added}"),
        };
        if self.purpose.is_empty() { title } else { format!("{title}, to {}", self.purpose) }
    }
}
