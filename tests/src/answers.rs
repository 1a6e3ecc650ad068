//! The files in which real clang's answers are stored.
//!
//! An answer takes two lines. The first names the question. The second holds the answer's words,
//! where `~` is a line break, `~120,35` repeats 35 words from 120 words back, and `~~x` is the word
//! `~x`. A repeat reaches only into the last few answers, so a change to one stays local in a diff.

use std::collections::HashMap;

/// How many earlier answers a repeat may reach into.
const REACH: usize = 8;
/// Shorter runs take no more room when spelled out.
const SHORTEST_REPEAT: usize = 2;

/// Each question with its answer, in the order of the file.
pub fn decode(stored: &str) -> Vec<(&str, String)> {
    let mut words: Vec<&str> = Vec::new();
    let mut answers = Vec::new();
    let mut lines = stored.lines();
    while let (Some(question), Some(body)) = (lines.next(), lines.next()) {
        let start = words.len();
        for token in body.split(' ') {
            match token.strip_prefix('~') {
                None => words.push(token),
                Some("") => words.push("\n"),
                Some(word) if word.starts_with('~') => words.push(word),
                Some(repeat) => {
                    let number = |text: &str| text.parse::<usize>().expect("a repeat has numbers");
                    let (back, count) = repeat.split_once(',').expect("a repeat has two parts");
                    let from = words.len() - number(back);
                    (from..from + number(count)).for_each(|at| words.push(words[at]));
                }
            }
        }
        answers.push((question, words[start..].join(" ").replace(" \n ", "\n")));
    }
    answers
}

pub fn encode(answers: &[(String, String)]) -> String {
    let spaced: Vec<String> = answers.iter().map(|(_, text)| text.replace('\n', " \n ")).collect();
    let mut history = History::default();
    let mut starts = Vec::new();
    let mut stored = String::new();
    for ((question, _), text) in answers.iter().zip(&spaced) {
        let mut at = history.words.len();
        starts.push(at);
        let earliest = starts[starts.len().saturating_sub(REACH + 1)];
        history.words.extend(text.split(' '));
        let mut tokens = Vec::new();
        while let Some(&word) = history.words.get(at) {
            let (token, count) = match history.longest_repeat(at, earliest) {
                Some((count, from)) => (format!("~{},{count}", at - from), count),
                None if word == "\n" => ("~".into(), 1),
                None if word.starts_with('~') => (format!("~{word}"), 1),
                None => (word.into(), 1),
            };
            tokens.push(token);
            (at..at + count).for_each(|at| history.remember(at));
            at += count;
        }
        stored += &format!("{question}\n{}\n", tokens.join(" "));
    }
    stored
}

#[derive(Default)]
struct History<'a> {
    words: Vec<&'a str>,
    places: HashMap<&'a str, Vec<usize>>,
}

impl History<'_> {
    fn remember(&mut self, at: usize) {
        self.places.entry(self.words[at]).or_default().push(at);
    }

    /// The length and start of the longest earlier run that equals the words from `at`.
    fn longest_repeat(&self, at: usize, earliest: usize) -> Option<(usize, usize)> {
        let rest = &self.words[at..];
        let length = |from: usize| rest.iter().zip(&self.words[from..]).take_while(|(a, b)| a == b);
        let places = self.places.get(rest[0])?.iter().rev().take_while(|&&from| from >= earliest);
        let (count, from) = places.map(|&from| (length(from).count(), from)).max()?;
        (count >= SHORTEST_REPEAT || rest[0].len() > 16).then_some((count, from))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_survive_storage() {
        let texts = ["a b c\n a b c  d\n", "", "\n\n ~ ~1,2 ~~\n", "a b c\n a b c  e", "x x x x x"];
        let answers = texts.map(|text| (format!("{} bytes", text.len()), text.to_owned()));
        let stored = encode(&answers);
        assert_eq!(stored.lines().count(), 2 * texts.len());
        assert_eq!(stored.lines().last(), Some("x ~1,4"));
        let decoded: Vec<_> = decode(&stored).into_iter().map(|(q, a)| (q.to_owned(), a)).collect();
        assert_eq!(decoded, answers);
    }
}
