//! Seeded random commands of the kind that builds hold.

use crate::Case;
use fastrand::Rng;
use offplan_core::Release;

/// Groups of words to draw from, under `[headings]`.
const POOLS: &str = include_str!("pools.txt");

/// An endless run of cases, the same for the same seed on every platform.
pub fn cases(seed: u64, release: Release) -> impl Iterator<Item = Case> {
    let mut draw = Draw::new(seed);
    std::iter::repeat_with(move || {
        let mut case = Case::new(release, &draw.command());
        if draw.chance(40) {
            case.settings.push(format!("machine {}", draw.one("machine")));
        }
        case
    })
}

/// A source of seeded choices.
pub struct Draw {
    rng: Rng,
    pools: Vec<(&'static str, Vec<&'static str>)>,
}

impl Draw {
    pub fn new(seed: u64) -> Draw {
        let pool = |text: &'static str| {
            let (name, items) = text.split_once(']')?;
            let items = items.trim().split(['\n', '|']).map(str::trim);
            Some((name, items.collect()))
        };
        Draw { rng: Rng::with_seed(seed), pools: POOLS.split("\n[").filter_map(pool).collect() }
    }

    /// Drawn as 32 bits, since the generator's `usize` differs in wasm.
    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.u32(0..limit as u32) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn shuffle(&mut self, items: &mut [String]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }

    fn one(&mut self, pool: &str) -> &'static str {
        let index =
            self.pools.iter().position(|row| row.0 == pool).expect("pools.txt has the pool");
        let item = self.below(self.pools[index].1.len());
        self.pools[index].1[item]
    }

    fn some(&mut self, pool: &str, most: usize) -> Vec<String> {
        (0..self.below(most + 1)).map(|_| self.one(pool).to_owned()).collect()
    }

    fn command(&mut self) -> String {
        let kinds = ["cuda", "cuda", "hip", "hip", "hip", "openmp", "openmp", "host", "direct"];
        let kind = self.pick(&kinds);
        let mut groups =
            vec![self.one("stop").to_owned(), self.one(&format!("{kind} input")).into()];
        groups.extend(self.some("common", 4));
        groups.extend(self.some(kind, 2));
        if kind != "host" && kind != "direct" {
            groups.extend(self.some("offload", 2));
            groups.extend(self.arches(kind));
        }
        groups.retain(|group| !group.is_empty());
        self.shuffle(&mut groups);
        format!("{} {}", self.pick(&["clang", "clang++"]), groups.join(" "))
    }

    fn arches(&mut self, kind: &str) -> Vec<String> {
        let is_amd = kind == "hip" || kind == "openmp" && self.chance(50);
        let family = if is_amd { "amd arch" } else { "nvidia arch" };
        let mut arches = self.some(family, 2);
        if self.chance(60) {
            let pool = if self.chance(10) { "odd arch" } else { family };
            arches.push(self.one(pool).to_owned());
        }
        if kind == "openmp" && self.chance(40) {
            let triple = if is_amd { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" };
            let arch = self.one(family);
            return vec![format!("-fopenmp-targets={triple} -Xopenmp-target -march={arch}")];
        }
        if arches.len() > 1 && self.chance(30) {
            arches = vec![arches.join(",")];
        }
        arches.iter().map(|arch| format!("--offload-arch={arch}")).collect()
    }
}
