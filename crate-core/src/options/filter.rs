//! Quick tests that rule out keys and groups, since nearly every question is about an absent one.
//!
//! Rules ask some thousand times in each plan, and the wasm's profile inlines nothing by itself.

/// A Bloom filter of names.
#[derive(Clone, Debug)]
pub(super) struct Filter {
    /// A bit for each length, which rules out most names without fetching their text.
    lengths: u64,
    hashes: [u32; 64],
}

impl Default for Filter {
    fn default() -> Filter {
        Filter { lengths: 0, hashes: [0; 64] }
    }
}

impl Filter {
    pub fn add(&mut self, name: &str) {
        let hash = hash(name);
        self.lengths |= 1 << (name.len() % 64);
        self.hashes[hash / 32 % 64] |= 1 << (hash % 32);
    }

    #[inline(always)]
    pub fn may_contain(&self, name: &str) -> bool {
        self.lengths & 1 << (name.len() % 64) != 0 && {
            let hash = hash(name);
            self.hashes[hash / 32 % 64] & 1 << (hash % 32) != 0
        }
    }
}

/// A filter in one word: two lists share no name if their marks share no bit.
pub(super) fn mark(names: &[&str]) -> u64 {
    names.iter().fold(0, |mark, name| mark | 1 << (hash(name) % 64))
}

#[inline(always)]
fn hash(name: &str) -> usize {
    let bytes = name.as_bytes();
    let hash = match *bytes {
        [_, _, third, .., before, last] => {
            let middle = bytes[bytes.len() / 2];
            third as usize * 211 + middle as usize * 31 + before as usize * 7 + last as usize * 557
        }
        [_, second, .., last] => second as usize * 211 + last as usize * 557,
        [.., last] => last as usize * 557,
        [] => 0,
    };
    hash + bytes.len() * 97
}
