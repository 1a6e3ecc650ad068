//! The log of the paths that a run has looked at.

use crate::plan::Probe;
use crate::prelude::*;
use core::hash::BuildHasher;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Room for the looks of a usual plan.
const USUAL: usize = 160;

#[derive(Default)]
pub(crate) struct Probes {
    /// Each path once, in the order of the first looks.
    pub log: Vec<Probe>,
    /// Positions in the log, by path.
    positions: HashTable<usize>,
    pub assumed: Vec<String>,
    /// Inputs that a wrapper writes, or that are already assumed.
    pub(super) promised: Set<String>,
    /// The config files that words came from.
    pub(super) configs: Vec<String>,
}

impl Probes {
    /// Gives the path's position in the log. Only for a new path is `is_found` asked.
    pub fn note(&mut self, path: &str, is_found: &dyn Fn() -> bool) -> usize {
        let Probes { log, positions, .. } = self;
        let hash = FxBuildHasher.hash_one(path);
        if let Some(&known) = positions.find(hash, |&at| log[at].path == path) {
            return known;
        }
        if log.is_empty() {
            (*log, *positions) = (Vec::with_capacity(USUAL), HashTable::with_capacity(USUAL));
        }
        positions
            .insert_unique(hash, log.len(), |&at| FxBuildHasher.hash_one(log[at].path.as_str()));
        log.push(Probe { path: path.to_owned(), found: is_found() });
        log.len() - 1
    }
}
