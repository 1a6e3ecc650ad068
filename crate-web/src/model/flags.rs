//! The offload flags that the explorer lists, each with a sentence of ours.

use offplan_core::{Release, catalog};

/// Lines of `example<tab>sentence`, under `# topic` lines.
const TABLE: &str = include_str!("flags.txt");

#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub topic: &'static str,
    /// The flag with a typical value.
    pub example: &'static str,
    pub sentence: &'static str,
}

pub fn all() -> impl Iterator<Item = Flag> {
    let mut topic = "";
    TABLE.lines().filter_map(move |line| {
        topic = line.strip_prefix("# ").unwrap_or(topic);
        let (example, sentence) = line.split_once('\t')?;
        Some(Flag { topic, example, sentence })
    })
}

/// Whether each word of the query stands in one of the texts, in any case.
pub fn has_all_words(query: &str, texts: &[&str]) -> bool {
    let text = texts.join(" ").to_ascii_lowercase();
    query.to_ascii_lowercase().split(' ').all(|word| text.contains(word))
}

impl Flag {
    /// As clang's option table spells it.
    pub fn name(&self) -> &'static str {
        let word = self.example.split(' ').next().unwrap_or_default();
        let end = if word.starts_with("-Xarch_sm") { word.find('_') } else { word.find('=') };
        end.map_or(word, |end| &word[..=end])
    }

    pub fn matches(&self, query: &str) -> bool {
        has_all_words(query, &[self.example, self.sentence, self.topic])
    }

    pub fn releases(&self) -> Vec<Release> {
        catalog::releases_with(self.name())
    }
}

/// Such as `all releases` or `clang 17–23`.
pub fn span_of(releases: &[Release]) -> String {
    match releases {
        [] => "no release".into(),
        _ if releases.len() == Release::all().count() => "all releases".into(),
        [only] => format!("clang {only}"),
        [first, .., last] => format!("clang {first}–{last}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_exists_in_an_unbroken_run_of_releases() {
        let known: Vec<Release> = Release::all().collect();
        for flag in all() {
            let releases = flag.releases();
            assert!(!releases.is_empty(), "{}", flag.example);
            assert!(known.windows(releases.len()).any(|run| run == releases), "{}", flag.example);
        }
    }

    #[test]
    fn flags_are_found_by_purpose() {
        let found = |query| all().filter(|flag| flag.matches(query)).map(|flag| flag.name()).next();
        assert_eq!(found("Registers spills"), Some("-Xcuda-ptxas"));
        assert_eq!(found("other files"), Some("-fgpu-rdc"));
    }
}
